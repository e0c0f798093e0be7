//! A file that a command writes.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use same_file::Handle;
use tempfile::NamedTempFile;

/// The most symbolic links that are followed, as on Linux.
const LINK_LIMIT: usize = 40;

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

/// What tells a regular file from all others, under whatever name. Opening a pipe might wait.
fn identity(path: &Path) -> Option<Handle> {
    path.is_file().then(|| Handle::from_path(path).ok()).flatten()
}

impl<'a> Destination<'a> {
    /// Fails if `path` names one of the files that are read, among which `-` is standard input.
    pub fn new<'i>(path: &'a Path, inputs: impl IntoIterator<Item = &'i Path>) -> Result<Self> {
        let Some(existing) = identity(path) else { return Ok(Destination(path)) };
        for input in inputs {
            let read = if input == "-" { Handle::stdin().ok() } else { identity(input) };
            ensure!(
                read.as_ref() != Some(&existing),
                "writing `{}` would destroy the input `{}`; name another output",
                path.display(),
                input.display()
            );
        }
        Ok(Destination(path))
    }

    /// Writes the whole file, or leaves things as they were.
    pub fn write(&self, contents: &[u8]) -> Result<()> {
        self.write_with(|out| Ok(out.write_all(contents)?))
    }

    /// The same for contents that come piece by piece.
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
        format!("cannot write `{}`", self.0.display())
    }

    /// Where to write the contents, and what then puts them in place.
    pub fn open(&self) -> io::Result<(Box<dyn Write>, Staged)> {
        // A shell may have opened it to append to.
        if identity(self.0).is_some_and(|file| Handle::stdout().is_ok_and(|out| out == file)) {
            return Ok((Box::new(BufWriter::new(io::stdout())), Staged(None)));
        }
        let old = match self.0.metadata() {
            Ok(special) if !special.is_file() => {
                return Ok((Box::new(BufWriter::new(File::create(self.0)?)), Staged(None)));
            }
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
            old => old.ok(),
        };
        let target = self.behind_links();
        let folder = target.parent().unwrap_or(Path::new(""));
        // `create_new` gives it the permissions of any new file.
        let staged = tempfile::Builder::new().make_in(folder, |at| File::create_new(at))?;
        old.map_or(Ok(()), |old| staged.as_file().set_permissions(old.permissions()))?;
        Ok((
            Box::new(BufWriter::new(staged.as_file().try_clone()?)),
            Staged(Some((staged, target))),
        ))
    }

    /// The path that a chain of symbolic links ends at, which need not exist.
    fn behind_links(&self) -> PathBuf {
        let follow = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
        let chain = std::iter::successors(Some(self.0.to_owned()), follow);
        chain.take(LINK_LIMIT + 1).last().unwrap_or_default()
    }
}
