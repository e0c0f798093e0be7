//! The shaders on disk that the editor's folders hold.

use std::cell::OnceCell;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use typeshade_ide::Project;
use walkdir::{DirEntry, WalkDir};

use crate::inbox::Inbox;

/// The directive is looked for in so many bytes, which leaves room for a licence above it.
const HEAD_BYTES: u64 = 8 << 10;

fn is_shader(path: &Path) -> bool {
    let mut head = Vec::new();
    path.extension().is_some_and(|extension| extension == "ts")
        && File::open(path).and_then(|file| file.take(HEAD_BYTES).read_to_end(&mut head)).is_ok()
        && typeshade_ide::is_shader(path, &String::from_utf8_lossy(&head))
}

/// Packages, hidden folders and build caches, such as cargo's, are not the author's.
fn is_foreign(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    entry.depth() > 0
        && entry.file_type().is_dir()
        && (name.starts_with('.')
            || name == "node_modules"
            || entry.path().join("CACHEDIR.TAG").exists())
}

/// The shaders under some folders. If none of those holds `file`, also the ones beside it.
fn shaders(folders: &[PathBuf], file: Option<&Path>) -> Vec<PathBuf> {
    let stray = file.filter(|file| !folders.iter().any(|folder| file.starts_with(folder)));
    let beside = stray.and_then(Path::parent).map(|folder| WalkDir::new(folder).max_depth(1));
    let walks = folders.iter().map(WalkDir::new).chain(beside);
    let entries = walks.flat_map(|walk| walk.into_iter().filter_entry(|entry| !is_foreign(entry)));
    let files = entries.flatten().filter(|entry| entry.file_type().is_file());
    files.map(DirEntry::into_path).filter(|path| is_shader(path)).collect()
}

/// The project for one request. It walks the disk once, if at all.
pub struct Search {
    folders: Vec<PathBuf>,
    file: Option<PathBuf>,
    found: OnceCell<Vec<PathBuf>>,
    inbox: Inbox,
}

impl Search {
    pub fn new(folders: &[PathBuf], file: Option<&Path>, inbox: Inbox) -> Search {
        let (folders, file) = (folders.to_vec(), file.map(Path::to_owned));
        Search { folders, file, found: OnceCell::new(), inbox }
    }
}

impl Project for Search {
    fn shaders(&self) -> Vec<PathBuf> {
        self.found.get_or_init(|| shaders(&self.folders, self.file.as_deref())).clone()
    }

    fn is_abandoned(&self) -> bool {
        self.inbox.freshness().is_err()
    }
}
