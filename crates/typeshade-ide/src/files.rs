//! The text of each file: the editor's if it is open, and else the host's.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;
use serde::Serialize;
use typeshade::Host;
use typeshade::analysis::Span;

use crate::lexical::directives;
use crate::lines::Lines;

/// A span in some file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct FileSpan {
    /// The file.
    pub path: PathBuf,
    /// The bytes.
    pub span: Span,
}

/// A text to put in place of a span.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct TextEdit {
    /// What it replaces.
    pub span: Span,
    /// The new text.
    pub text: String,
}

impl TextEdit {
    pub(crate) fn insert(offset: u32, text: String) -> TextEdit {
        TextEdit { span: Span { start: offset, end: offset }, text }
    }

    /// A text after some edits, which are in source order and do not overlap.
    pub fn apply(text: &str, edits: &[TextEdit]) -> String {
        let mut edited = text.to_owned();
        edits.iter().rev().for_each(|edit| edited.replace_range(edit.span.range(), &edit.text));
        edited
    }
}

/// Whether a file is meant to be a shader, by its name or its directive (Rule 3.1).
pub fn is_shader(path: &Path, text: &str) -> bool {
    let is_directive = |(_, token)| matches!(token, "\"use typeshade\"" | "'use typeshade'");
    path.to_string_lossy().ends_with(".shade.ts") || directives(text).any(is_directive)
}

/// Clones share the open files.
#[derive(Clone, Default)]
pub struct Files {
    open: Arc<Mutex<FxHashMap<PathBuf, Arc<str>>>>,
    host: Option<Arc<dyn Host>>,
}

impl Files {
    pub fn over(host: Arc<dyn Host>) -> Files {
        Files { host: Some(host), ..Files::default() }
    }

    /// The same files, whose changes the original does not see.
    pub fn fork(&self) -> Files {
        Files { open: Arc::new(Mutex::new(self.open().clone())), host: self.host.clone() }
    }

    pub fn open(&self) -> MutexGuard<'_, FxHashMap<PathBuf, Arc<str>>> {
        self.open.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn text(&self, path: &Path) -> Option<Arc<str>> {
        let open = self.open().get(path).cloned();
        open.or_else(|| self.read(path).ok().map(Arc::from))
    }

    pub fn lines(&self, path: &Path) -> Option<Lines> {
        self.text(path).map(Lines::new)
    }
}

impl Host for Files {
    fn read(&self, path: &Path) -> io::Result<String> {
        if let Some(text) = self.open().get(path) {
            return Ok(text.to_string());
        }
        let text = self.host.as_ref().ok_or(io::ErrorKind::NotFound)?.read(path)?;
        // An editor that opens the file will not count its byte order mark.
        Ok(text.strip_prefix('\u{feff}').map(str::to_owned).unwrap_or(text))
    }

    fn resolve(&self, importer: &Path, specifier: &str) -> Option<PathBuf> {
        self.host.as_ref()?.resolve(importer, specifier)
    }

    /// None, so that the paths of packages stay as absolute as those of their importers.
    fn current_dir(&self) -> PathBuf {
        PathBuf::new()
    }
}
