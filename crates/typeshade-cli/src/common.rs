//! This process as the shell of the shared commands, and the reporting that the others use too.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use same_file::Handle;
use typeshade::{Diagnostic, Disk, Host};
pub use typeshade_commands::{CompileArgs, Format, WRONG_CALL, diagnostics_json, outcome};
use typeshade_commands::{Named, Route, Shell};

use crate::staging;

#[derive(Clone, Copy)]
pub struct Process;

impl Host for Process {
    fn read(&self, path: &Path) -> io::Result<String> {
        Disk.read(path)
    }

    fn current_dir(&self) -> PathBuf {
        Disk.current_dir()
    }
}

impl Shell for Process {
    const COMMAND: &'static str = "typeshade";

    type Identity = Handle;

    fn print(&self, output: &[u8]) -> Result<()> {
        print(output)
    }

    fn tell(&self, line: &str) {
        // There is nowhere left to report a failure to report.
        _ = writeln!(io::stderr(), "{line}");
    }

    fn has_colour(&self) -> bool {
        io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none()
    }

    fn identity(&self, file: Named<'_>) -> Option<Handle> {
        match file {
            // Opening a pipe might wait.
            Named::Path(path) => path.is_file().then(|| Handle::from_path(path).ok()).flatten(),
            Named::Input => Handle::stdin().ok(),
            Named::Output => Handle::stdout().ok(),
        }
    }

    fn is_special(&self, path: &Path) -> io::Result<bool> {
        Ok(!path.metadata()?.is_file())
    }

    fn link_target(&self, link: &Path) -> Option<PathBuf> {
        Some(link.parent()?.join(link.read_link().ok()?))
    }

    fn put(&self, route: Route, contents: &[u8]) -> io::Result<()> {
        let (mut out, staged) = staging::open(route)?;
        out.write_all(contents)?;
        out.flush()?;
        staged.commit()
    }

    fn enter(&self, folder: &Path) {
        _ = std::env::set_current_dir(folder);
    }

    fn sleep(&self, time: Duration) {
        std::thread::sleep(time);
    }

    fn clock(&self) -> Duration {
        static START: LazyLock<Instant> = LazyLock::new(Instant::now);
        START.elapsed()
    }
}

/// Prints diagnostics for people, on standard error.
pub fn report(diagnostics: &[Diagnostic]) {
    typeshade_commands::report(&Process, diagnostics);
}

/// Writes to standard output. A reader that has stopped listening is no fault.
pub fn print(output: impl AsRef<[u8]>) -> Result<()> {
    let mut out = io::stdout().lock();
    match out.write_all(output.as_ref()).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(error).context("cannot write the output")
        }
        _ => Ok(()),
    }
}
