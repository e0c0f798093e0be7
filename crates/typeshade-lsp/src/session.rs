//! All that the server knows.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::mpsc::Sender;

use lsp_server::ErrorCode;
use lsp_types as lsp;
use rustc_hash::FxHashMap;
use tempfile::TempDir;
use typeshade::{Disk, Options};
use typeshade_ide::{FileSpan, Ide, Lines};

use crate::connection::{Answer, Connection, Failure};
use crate::convert;
use crate::documents::{Documents, path_of};
use crate::inbox::{Event, Inbox};
use crate::project::Search;
use crate::publisher::Publisher;
use crate::runner::Runner;

pub struct Session<'o> {
    pub connection: Connection<'o>,
    pub inbox: Inbox,
    pub folders: Vec<PathBuf>,
    pub documents: Documents,
    pub ide: Ide,
    pub publisher: Publisher,
    pub runner: Runner,
    /// Holds the WGSL and GLSL that the client is asked to show.
    pub scratch: Option<TempDir>,
}

impl<'o> Session<'o> {
    pub fn new(
        options: Options,
        output: &'o mut dyn Write,
        (inbox, events): (Inbox, Sender<Event>),
    ) -> Session<'o> {
        Session {
            connection: Connection::new(output),
            inbox,
            folders: Vec::new(),
            documents: Documents::default(),
            ide: Ide::with_host(options, Disk),
            publisher: Publisher::default(),
            runner: Runner::new(events),
            scratch: None,
        }
    }

    pub fn check_next(&mut self) {
        self.publisher.check_next(&mut self.ide, &self.documents, &mut self.connection);
    }

    /// The path and text of a document that a request names.
    pub fn document(&self, document: &lsp::TextDocumentIdentifier) -> Answer<(PathBuf, Lines)> {
        let path = path_of(&document.uri);
        let lines = self.documents.version(&path).and_then(|_| self.ide.lines(&path));
        let unknown = || Failure(ErrorCode::InvalidParams, format!("{} is not open", document.uri));
        Ok((path, lines.ok_or_else(unknown)?))
    }

    pub fn cursor(&self, at: &lsp::TextDocumentPositionParams) -> Answer<(PathBuf, Lines, u32)> {
        let (path, lines) = self.document(&at.text_document)?;
        let offset = convert::offset(&lines, at.position);
        Ok((path, lines, offset))
    }

    /// The project that a file is in, for the request in hand.
    pub fn project(&self, file: Option<&Path>) -> Search {
        Search::new(&self.folders, file, self.inbox.clone())
    }

    /// One for each place, unless its file cannot be read.
    pub fn locations(
        &self,
        places: impl IntoIterator<Item = FileSpan>,
    ) -> Vec<Option<lsp::Location>> {
        let mut files = FxHashMap::default();
        let location = |place: FileSpan| {
            let file = files
                .entry(place.path)
                .or_insert_with_key(|path| self.documents.uri(path).zip(self.ide.lines(path)));
            let (uri, lines) = file.as_ref()?;
            Some(lsp::Location { uri: uri.clone(), range: convert::range(lines, place.span) })
        };
        places.into_iter().map(location).collect()
    }
}
