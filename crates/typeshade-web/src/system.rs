//! Node's files and terminal, which `package/src/node/system.ts` supplies.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, anyhow};
use typeshade::{Host, limits};
use typeshade_commands::{Named, Route, Shell};
use wasm_bindgen::prelude::*;

#[wasm_bindgen(typescript_custom_section)]
const SYSTEM: &str = "
export interface System {
  read(path: string, mostBytes: number): Uint8Array;
  identity(pathOrDescriptor: string | number): string | undefined;
  isSpecial(path: string): boolean;
  linkTarget(path: string): string | undefined;
  overwrite(path: string, contents: Uint8Array): void;
  replace(path: string, contents: Uint8Array): void;
  remove(path: string): void;
  list(folder: string): string[];
  folder(): string;
  print(output: Uint8Array): void;
  tell(line: string): void;
  hasColour(): boolean;
  sleep(milliseconds: number): void;
  clock(): number;
}";

#[wasm_bindgen]
extern "C" {
    /// The process that the module runs in.
    #[derive(Clone)]
    #[wasm_bindgen(typescript_type = "System")]
    pub type System;

    #[wasm_bindgen(method, catch, js_name = read)]
    fn read_bytes(this: &System, path: &str, most_bytes: usize) -> Result<Vec<u8>, Failure>;
    #[wasm_bindgen(method, js_name = identity)]
    fn identify(this: &System, path_or_descriptor: JsValue) -> Option<String>;
    #[wasm_bindgen(method, catch, js_name = isSpecial)]
    fn is_special_file(this: &System, path: &str) -> Result<bool, Failure>;
    #[wasm_bindgen(method, catch, js_name = linkTarget)]
    fn read_link(this: &System, path: &str) -> Result<Option<String>, Failure>;
    #[wasm_bindgen(method, catch)]
    fn overwrite(this: &System, path: &str, contents: &[u8]) -> Result<(), Failure>;
    #[wasm_bindgen(method, catch)]
    fn replace(this: &System, path: &str, contents: &[u8]) -> Result<(), Failure>;
    #[wasm_bindgen(method, catch, js_name = remove)]
    fn remove_file(this: &System, path: &str) -> Result<(), Failure>;
    #[wasm_bindgen(method, catch)]
    fn list(this: &System, folder: &str) -> Result<Vec<String>, Failure>;
    #[wasm_bindgen(method)]
    fn folder(this: &System) -> String;
    #[wasm_bindgen(method, catch, js_name = print)]
    fn print_bytes(this: &System, output: &[u8]) -> Result<(), Failure>;
    #[wasm_bindgen(method, catch, js_name = tell)]
    fn tell_line(this: &System, line: &str) -> Result<(), Failure>;
    #[wasm_bindgen(method, js_name = hasColour)]
    fn shows_colour(this: &System) -> bool;
    #[wasm_bindgen(method, js_name = sleep)]
    fn sleep_milliseconds(this: &System, milliseconds: f64);
    #[wasm_bindgen(method, js_name = clock)]
    fn milliseconds(this: &System) -> f64;

    /// An error of Node's.
    type Failure;
    #[wasm_bindgen(method, getter)]
    fn code(this: &Failure) -> Option<String>;
    #[wasm_bindgen(method, getter)]
    fn message(this: &Failure) -> String;
}

impl Failure {
    /// Node's message without its code, its system call and its path, which may be a staged file's.
    fn reason(&self) -> String {
        let (code, message) = (self.code().unwrap_or_default(), self.message());
        match (code.as_str(), message.strip_prefix(&format!("{code}: "))) {
            ("EISDIR", _) => "it is a folder; name a file in it".to_owned(),
            (_, Some(rest)) => rest.split(", ").next().unwrap_or(rest).to_owned(),
            (_, None) => message,
        }
    }
}

impl From<Failure> for io::Error {
    fn from(failure: Failure) -> io::Error {
        let kind = match failure.code().as_deref() {
            Some("ENOENT") => io::ErrorKind::NotFound,
            Some("EPIPE") => io::ErrorKind::BrokenPipe,
            _ => io::ErrorKind::Other,
        };
        io::Error::new(kind, failure.reason())
    }
}

impl System {
    pub(crate) fn remove(&self, path: &str) -> Result<()> {
        self.remove_file(path).map_err(|why| anyhow!("cannot remove `{path}`: {}", why.reason()))
    }

    /// The files in and below a folder, without packages and hidden folders.
    pub(crate) fn files_below(&self, folder: &str) -> Result<Vec<String>> {
        self.list(folder).map_err(|why| anyhow!("cannot list `{folder}`: {}", why.reason()))
    }
}

impl Host for System {
    fn read(&self, path: &Path) -> io::Result<String> {
        // One byte past the limit is enough for the parser to refuse the file.
        let bytes = self.read_bytes(&path.to_string_lossy(), limits::FILE_BYTES + 1)?;
        io::read_to_string(&bytes[..])
    }

    fn current_dir(&self) -> PathBuf {
        self.folder().into()
    }
}

impl Shell for System {
    const COMMAND: &'static str = "typeshade-rs";

    type Identity = String;

    fn print(&self, output: &[u8]) -> Result<()> {
        match self.print_bytes(output).map_err(io::Error::from) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                Err(anyhow!("cannot write the output: {error}"))
            }
            _ => Ok(()),
        }
    }

    fn tell(&self, line: &str) {
        // There is nowhere left to report a failure to report.
        _ = self.tell_line(line);
    }

    fn has_colour(&self) -> bool {
        self.shows_colour()
    }

    fn identity(&self, file: Named<'_>) -> Option<String> {
        self.identify(match file {
            Named::Path(path) => path.to_string_lossy().as_ref().into(),
            Named::Input => 0.into(),
            Named::Output => 1.into(),
        })
    }

    fn is_special(&self, path: &Path) -> io::Result<bool> {
        Ok(self.is_special_file(&path.to_string_lossy())?)
    }

    fn link_target(&self, link: &Path) -> Option<PathBuf> {
        Some(self.read_link(&link.to_string_lossy()).ok()??.into())
    }

    fn put(&self, route: Route, contents: &[u8]) -> io::Result<()> {
        Ok(match route {
            Route::Output => self.print_bytes(contents),
            Route::InPlace(path) => self.overwrite(&path.to_string_lossy(), contents),
            Route::Replacing(path) => self.replace(&path.to_string_lossy(), contents),
        }?)
    }

    /// Its paths start from the folder's name already, so they follow a folder that is replaced.
    fn enter(&self, _folder: &Path) {}

    fn sleep(&self, time: Duration) {
        self.sleep_milliseconds(time.as_secs_f64() * 1e3);
    }

    fn clock(&self) -> Duration {
        Duration::from_secs_f64(self.milliseconds() / 1e3)
    }
}
