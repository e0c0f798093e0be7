//! Compiles TypeShade files in a build script and generates typed Rust bindings.
//!
//! ```no_run
//! // In `main` of build.rs:
//! typeshade_build::compile(["shaders/blur.shade.ts"]);
//! ```
//!
//! ```ignore
//! mod blur {
//!     typeshade::include_shader!("blur");
//! }
//!
//! blur::blur(&runtime, &source, &mut target, 2.0)?;
//! ```
//!
//! The module has the WGSL, a padded struct for each struct that the host sees, the layouts
//! and pipelines of the entries, and a typed function for each export that a host can run.

mod code;
mod functions;
mod layouts;
mod module;
mod names;
mod pipelines;
mod types;
mod vertices;

use std::path::{Path, PathBuf};
use std::{env, fs, io};

pub use typeshade::Options;
use typeshade::{CompileError, Compiler, Diagnostic, Disk, Program};

/// Generates `$OUT_DIR/NAME.shade.rs` for each `NAME.shade.ts`, with the default settings. On an
/// error it fails the build at the line of the `.shade.ts` file.
pub fn compile(files: impl IntoIterator<Item = impl AsRef<Path>>) {
    Generator::new().compile(files);
}

/// The Rust module for a program, with the default settings.
pub fn generate(program: &Program) -> String {
    Generator::new().generate(program)
}

/// Why a module could not be generated.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The file has errors, or cannot be read.
    #[error(transparent)]
    Compile(#[from] CompileError),
    /// There is no folder to write to.
    #[error("`OUT_DIR` is not set; call this from a build script, or set `Generator::out_dir`")]
    NoOutDir,
    /// Two files would have one module.
    #[error("`{0}` and `{1}` would both generate one module; rename one of them")]
    SameName(PathBuf, PathBuf),
    /// The module cannot be written.
    #[error("cannot write `{path}`: {source}")]
    Write {
        /// The module's file.
        path: PathBuf,
        /// What the system says.
        source: io::Error,
    },
}

/// The settings of the generated code.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Generator {
    options: Options,
    out_dir: Option<PathBuf>,
    wgpu: Option<String>,
    uses_glam: bool,
}

impl Generator {
    /// The default settings.
    pub fn new() -> Generator {
        Generator::default()
    }

    /// Compiles with these options.
    pub fn options(self, options: Options) -> Generator {
        Generator { options, ..self }
    }

    /// Writes into this folder instead of `$OUT_DIR`.
    pub fn out_dir(self, folder: impl Into<PathBuf>) -> Generator {
        Generator { out_dir: Some(folder.into()), ..self }
    }

    /// Writes the layouts and pipelines for the host's own wgpu, such as `::wgpu`. By default they use
    /// that of `typeshade`, and exist only with its `gpu` feature.
    pub fn wgpu_path(self, path: impl Into<String>) -> Generator {
        Generator { wgpu: Some(path.into()), ..self }
    }

    /// Uses glam's vectors and matrices, which needs the `glam` feature of `typeshade`.
    pub fn glam(self) -> Generator {
        Generator { uses_glam: true, ..self }
    }

    /// The Rust module for a program.
    #[must_use]
    pub fn generate(&self, program: &Program) -> String {
        module::generate(program, self.wgpu.as_deref(), self.uses_glam)
    }

    /// Does what [`compile`] does, with these settings.
    pub fn compile(&self, files: impl IntoIterator<Item = impl AsRef<Path>>) {
        let Err(error) = self.write(files, &mut |line| println!("{line}")) else { return };
        for line in error.to_string().lines() {
            println!("cargo::error={line}");
        }
    }

    /// Writes the module of each file, and gives `tell` each line that cargo should hear: the files
    /// that were read, and the warnings.
    pub fn write(
        &self,
        files: impl IntoIterator<Item = impl AsRef<Path>>,
        tell: &mut impl FnMut(&str),
    ) -> Result<(), Error> {
        let folder = self.out_dir.clone().or_else(|| env::var_os("OUT_DIR").map(PathBuf::from));
        let folder = folder.ok_or(Error::NoOutDir)?;
        let mut compiler = Compiler::with_host(self.options.clone(), Disk);
        let mut written: Vec<(PathBuf, PathBuf)> = Vec::new();
        for file in files {
            let file = file.as_ref();
            let path = folder.join(format!("{}.shade.rs", stem(file)));
            if let Some((other, _)) = written.iter().find(|(_, taken)| *taken == path) {
                return Err(Error::SameName(other.clone(), file.to_owned()));
            }
            let compiled = compiler.compile(file);
            // Naming a file that was only looked for would make cargo run the script every time.
            let read = compiled.as_ref().map_or_else(CompileError::files, Program::files);
            for read in read.iter().filter(|read| read.is_file()) {
                tell(&format!(
                    "cargo::rerun-if-changed={}",
                    read.to_string_lossy().replace('\n', " ")
                ));
            }
            let program = compiled?;
            for line in program.warnings().iter().map(Diagnostic::to_string).flat_map(lines) {
                tell(&format!("cargo::warning={line}"));
            }
            fs::write(&path, self.generate(&program))
                .map_err(|source| Error::Write { path: path.clone(), source })?;
            written.push((file.to_owned(), path));
        }
        Ok(())
    }
}

fn lines(text: String) -> Vec<String> {
    text.lines().map(str::to_owned).collect()
}

/// A file's name without `.shade.ts` or `.ts`.
fn stem(file: &Path) -> String {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let name = name.strip_suffix(".ts").unwrap_or(&name);
    name.strip_suffix(".shade").unwrap_or(name).to_owned()
}
