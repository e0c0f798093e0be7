//! Why a program was not compiled.

use std::path::PathBuf;

use crate::Diagnostic;

/// Why a program was not compiled.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum CompileError {
    /// The program has errors.
    #[error("{}", diagnostics.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n\n"))]
    Refused {
        /// Its errors and warnings, in source order.
        diagnostics: Vec<Diagnostic>,
        /// The files that were read or looked for. A change to one may mend the program.
        files: Vec<PathBuf>,
    },
    /// The root file could not be read.
    #[error("cannot read `{}`: {source}", path.display())]
    Unreadable {
        /// The root file.
        path: PathBuf,
        /// What the host said.
        source: std::io::Error,
    },
}

impl CompileError {
    /// The errors and warnings; none if the root file could not be read.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        match self {
            CompileError::Refused { diagnostics, .. } => diagnostics,
            CompileError::Unreadable { .. } => &[],
        }
    }

    /// The files that were read or looked for.
    pub fn files(&self) -> &[PathBuf] {
        match self {
            CompileError::Refused { files, .. } => files,
            CompileError::Unreadable { path, .. } => std::slice::from_ref(path),
        }
    }
}
