//! The open documents, and the way between their URIs and the compiler's paths.

use std::path::{Path, PathBuf};

use lsp_types::Uri;
use rustc_hash::FxHashMap;
use typeshade::analysis::normalised;
use url::Url;

struct Document {
    /// As the client spelled it, since clients compare URIs as text.
    uri: Uri,
    version: i32,
}

#[derive(Default)]
pub struct Documents(FxHashMap<PathBuf, Document>);

/// A document that is no file, such as one never saved, gets a path that no file has.
pub fn path_of(uri: &Uri) -> PathBuf {
    let text = uri.to_string();
    let file = Url::parse(&text).ok().filter(|url| url.scheme() == "file");
    let path = file.and_then(|url| url.to_file_path().ok());
    path.map_or_else(
        || Path::new("<unsaved>").join(text.replace(['/', '\\'], "|")),
        |it| normalised(&it),
    )
}

pub fn file_uri(path: &Path) -> Option<Uri> {
    Url::from_file_path(path).ok().map(|url| Uri::from(url.as_str()))
}

impl Documents {
    /// Opens a document, or gives it a new version.
    pub fn set(&mut self, path: PathBuf, uri: Uri, version: i32) {
        self.0.insert(path, Document { uri, version });
    }

    pub fn close(&mut self, path: &Path) {
        self.0.remove(path);
    }

    pub fn uri(&self, path: &Path) -> Option<Uri> {
        self.0.get(path).map(|open| open.uri.clone()).or_else(|| file_uri(path))
    }

    pub fn version(&self, path: &Path) -> Option<i32> {
        self.0.get(path).map(|open| open.version)
    }
}
