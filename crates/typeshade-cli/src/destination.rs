//! A file that a command writes.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::NamedTempFile;
use typeshade_commands::files::{self, Route};

use crate::common::Process;

/// A path that is known to be none of the command's inputs.
pub struct Destination<'a>(&'a Path);

/// New contents beside the file that they will replace. Dropping it removes them.
pub struct Staged(Option<(NamedTempFile, PathBuf)>);

impl Staged {
    pub fn commit(self) -> io::Result<()> {
        let Some((staged, target)) = self.0 else { return Ok(()) };
        if target.exists() {
            staged.as_file().sync_data()?;
        }
        staged.persist(&target).map(drop).map_err(|failed| failed.error)
    }
}

/// Where to write the contents, and what then puts them in place.
pub fn open(route: Route) -> io::Result<(Box<dyn Write>, Staged)> {
    Ok(match route {
        Route::Output => (Box::new(BufWriter::new(io::stdout())), Staged(None)),
        Route::InPlace(path) => (Box::new(BufWriter::new(File::create(path)?)), Staged(None)),
        Route::Replacing(target) => {
            let folder = target.parent().unwrap_or(Path::new(""));
            // `create_new` gives it the permissions of any new file.
            let staged = tempfile::Builder::new().make_in(folder, |at| File::create_new(at))?;
            if let Ok(old) = target.metadata() {
                staged.as_file().set_permissions(old.permissions())?;
            }
            let out = BufWriter::new(staged.as_file().try_clone()?);
            (Box::new(out), Staged(Some((staged, target))))
        }
    })
}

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

    /// [Opens](open) its route.
    pub fn open(&self) -> io::Result<(Box<dyn Write>, Staged)> {
        open(Route::to(&Process, self.0)?)
    }
}
