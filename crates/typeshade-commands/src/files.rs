//! How a command writes a file without losing another.

use std::io;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::shell::{Named, Route, Shell};

/// The most symbolic links that are followed, as on Linux.
const LINK_LIMIT: usize = 40;

/// The route to a path.
pub fn route(shell: &impl Shell, path: &Path) -> io::Result<Route> {
    let existing = shell.identity(Named::Path(path));
    if existing.is_some() && existing == shell.identity(Named::Output) {
        return Ok(Route::Output);
    }
    match shell.is_special(path) {
        Ok(true) => return Ok(Route::InPlace(path.to_owned())),
        Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
        _ => {}
    }
    let links = std::iter::successors(Some(path.to_owned()), |link| shell.link_target(link));
    Ok(Route::Replacing(links.take(LINK_LIMIT + 1).last().unwrap_or_default()))
}

/// Fails if `path` is one of the inputs under any name. Among them, `-` is standard input.
pub fn spare_inputs<'i>(
    shell: &impl Shell,
    path: &Path,
    inputs: impl IntoIterator<Item = &'i Path>,
) -> Result<()> {
    let Some(existing) = shell.identity(Named::Path(path)) else { return Ok(()) };
    for input in inputs {
        let read = shell.identity(if input == "-" { Named::Input } else { Named::Path(input) });
        ensure!(
            read.as_ref() != Some(&existing),
            "writing `{}` would destroy the input `{}`; name another output",
            path.display(),
            input.display()
        );
    }
    Ok(())
}

/// What an error in writing to a path starts with.
pub fn failure(path: &Path) -> String {
    format!("cannot write `{}`", path.display())
}

/// Writes the whole file, or leaves the old one.
pub fn write(shell: &impl Shell, path: &Path, contents: &[u8]) -> Result<()> {
    let written = route(shell, path).and_then(|to| shell.put(to, contents));
    let explain = |error: io::Error| match error.kind() {
        io::ErrorKind::NotFound => io::Error::other("its folder does not exist; make that first"),
        _ => error,
    };
    written.map_err(explain).with_context(|| failure(path))
}
