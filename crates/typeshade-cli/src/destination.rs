//! A file that a command writes.

use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result};
use typeshade_commands::files;

use crate::common::Process;
use crate::staging::{self, Staged};

/// A path that is known to be none of the command's inputs.
pub struct Destination<'a>(&'a Path);

impl<'a> Destination<'a> {
    /// Fails if `path` names one of the files that are read, among which `-` is standard input.
    pub fn new<'i>(path: &'a Path, inputs: impl IntoIterator<Item = &'i Path>) -> Result<Self> {
        files::spare_inputs(&Process, path, inputs).map(|()| Destination(path))
    }

    /// Writes the whole file piece by piece, or leaves things as they were.
    pub fn write_with(&self, fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
        let write = || {
            let (mut out, staged) = self.open()?;
            fill(&mut out)?;
            out.flush()?;
            anyhow::Ok(staged.commit()?)
        };
        write().with_context(|| self.failure())
    }

    pub fn failure(&self) -> String {
        files::failure(self.0)
    }

    /// [Opens](staging::open) its route.
    pub fn open(&self) -> io::Result<(Box<dyn Write>, Staged)> {
        staging::open(files::route(&Process, self.0)?)
    }
}
