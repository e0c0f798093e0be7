//! Keeps `NAME.shade.d.ts` in step with `NAME.shade.ts`.

use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Result, ensure};
use typeshade::{Host, Program};
use typeshade_commands::{Shell, files};

use crate::host::{HEADER, declarations};
use crate::system::System;

const SHADER: &str = ".shade.ts";
const DECLARATIONS: &str = ".shade.d.ts";

/// Git may have changed the ends of its lines.
fn read(system: &System, path: &str) -> std::io::Result<String> {
    Ok(system.read(Path::new(path))?.trim_start_matches('\u{feff}').replace("\r\n", "\n"))
}

/// Writes a shader's declarations, unless they are current or belong to a package.
pub fn write_declarations(system: &System, shader: &str, program: &Program) -> Result<()> {
    let Some(stem) = shader.strip_suffix(SHADER) else { return Ok(()) };
    if shader.split('/').any(|step| step == "node_modules") {
        return Ok(());
    }
    let path = format!("{stem}{DECLARATIONS}");
    let text = declarations(program);
    let is_ours = match read(system, &path) {
        Ok(old) if old == text => return Ok(()),
        Ok(old) => old.starts_with(HEADER),
        Err(error) => error.kind() == ErrorKind::NotFound,
    };
    ensure!(
        is_ours,
        "`{path}` was not generated, so it is kept; remove it to get the shader's types"
    );
    files::write(system, Path::new(&path), text.as_bytes())
}

/// Removes the generated declarations of a shader that is gone.
pub fn remove_declarations(system: &System, shader: &str) -> Result<()> {
    let Some(stem) = shader.strip_suffix(SHADER) else { return Ok(()) };
    let path = format!("{stem}{DECLARATIONS}");
    let is_gone = read(system, shader).is_err_and(|error| error.kind() == ErrorKind::NotFound);
    if is_gone && read(system, &path).is_ok_and(|old| old.starts_with(HEADER)) {
        system.remove(&path)?;
    }
    Ok(())
}

/// The shaders in and below a folder, after removing the declarations that have lost theirs.
/// A shader's own path gives that shader.
pub fn shaders_below(system: &System, folder: &str) -> Result<Vec<String>> {
    if folder.ends_with(SHADER) && !system.is_special(Path::new(folder)).unwrap_or(false) {
        return Ok(vec![folder.to_owned()]);
    }
    let mut files = system.files_below(folder)?;
    for stem in files.iter().filter_map(|file| file.strip_suffix(DECLARATIONS)) {
        remove_declarations(system, &format!("{stem}{SHADER}"))?;
    }
    files.retain(|file| file.ends_with(SHADER));
    files.sort();
    Ok(files)
}
