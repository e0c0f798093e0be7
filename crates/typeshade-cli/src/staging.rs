//! Opens a route to a file, whose old contents stay until the new ones are whole.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;
use typeshade_commands::Route;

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
