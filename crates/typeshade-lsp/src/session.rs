//! All that the server knows, and its way to the client.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::mpsc::Sender;

use lsp_server::{ErrorCode, Message, Notification, Request, RequestId, Response};
use lsp_types as lsp;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;
use serde_json::{Value as Json, json};
use tempfile::TempDir;
use typeshade::runtime::Cancel;
use typeshade::{Disk, Options};
use typeshade_ide::{FileSpan, Ide, Lines, Note, Refusal};

use crate::capabilities::Client;
use crate::convert;
use crate::documents::{Documents, path_of};
use crate::inbox::Event;
use crate::project;

/// Why a request has no result.
pub struct Failure(pub ErrorCode, pub String);

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Failure {
        Failure(ErrorCode::RequestFailed, refusal.0)
    }
}

impl From<serde_json::Error> for Failure {
    fn from(error: serde_json::Error) -> Failure {
        Failure(ErrorCode::InvalidParams, error.to_string())
    }
}

pub type Answer<T> = Result<T, Failure>;

/// What the client has been told of problems.
#[derive(Default)]
pub struct Published {
    pub diagnostics: FxHashMap<PathBuf, Vec<lsp::Diagnostic>>,
    /// The documents with a version that has had no diagnostics yet.
    pub edited: FxHashSet<PathBuf>,
    /// The files in which only an importer's program found some problem.
    pub faulted_by_others: FxHashSet<PathBuf>,
    /// Whether anything has changed since all programs were last checked.
    pub is_behind: bool,
    /// Whether that has reached a document that was not edited.
    pub reached_others: bool,
}

pub struct Session<'o> {
    output: &'o mut dyn Write,
    requests_sent: i32,
    /// Whether the client has stopped listening.
    pub is_deaf: bool,
    pub events: Sender<Event>,
    pub client: Client,
    pub folders: Vec<PathBuf>,
    pub documents: Documents,
    pub ide: Ide,
    pub published: Published,
    /// The request whose run is still wanted.
    pub running: Option<(RequestId, Cancel)>,
    /// What the last run logged, until the next edit.
    pub notes: Vec<Note>,
    /// Holds the WGSL and GLSL that the client is asked to show.
    pub scratch: Option<TempDir>,
}

impl<'o> Session<'o> {
    pub fn new(options: Options, output: &'o mut dyn Write, events: Sender<Event>) -> Session<'o> {
        Session {
            output,
            requests_sent: 0,
            is_deaf: false,
            events,
            client: Client::default(),
            folders: Vec::new(),
            documents: Documents::default(),
            ide: Ide::with_host(options, Disk),
            published: Published::default(),
            running: None,
            notes: Vec::new(),
            scratch: None,
        }
    }

    fn send(&mut self, message: impl Into<Message>) {
        // In one piece, so that the client never wakes for half of it.
        let mut bytes = Vec::new();
        _ = message.into().write(&mut bytes);
        self.write(&bytes);
    }

    fn write(&mut self, bytes: &[u8]) {
        self.is_deaf |= self.output.write_all(bytes).and_then(|()| self.output.flush()).is_err();
    }

    pub fn respond(&mut self, id: RequestId, answer: Answer<Json>) {
        self.send(match answer {
            Ok(result) => Response { id, response_result: Ok(result) },
            Err(Failure(code, message)) => Response::new_err(id, code as i32, message),
        });
    }

    /// Answers with an `id`, such as null, that `lsp_server` has no type for.
    pub fn refuse(&mut self, id: Json, code: ErrorCode, message: String) {
        let error = json!({ "code": code as i32, "message": message });
        let body = json!({ "jsonrpc": "2.0", "id": id, "error": error }).to_string();
        self.write(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes());
    }

    pub fn notify<N: lsp::Notification>(&mut self, params: N::Params) {
        self.send(Notification::new(N::METHOD.as_str().to_owned(), params));
    }

    /// Sends a request whose answer does not matter.
    pub fn ask<R: lsp::Request>(&mut self, params: impl Serialize) {
        self.requests_sent += 1;
        self.send(Request::new(self.requests_sent.into(), R::METHOD.into(), params));
    }

    pub fn show(&mut self, kind: lsp::MessageType, message: String) {
        self.notify::<lsp::ShowMessageNotification>(lsp::ShowMessageParams { kind, message });
    }

    pub fn refresh_hints(&mut self) {
        if self.client.refreshes_hints {
            self.ask::<lsp::InlayHintRefreshRequest>(());
        }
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

    /// Lists the shaders of the project that a file is in.
    pub fn project(&self, file: &Path) -> impl Fn() -> Vec<PathBuf> + use<> {
        let (folders, file) = (self.folders.clone(), file.to_owned());
        move || project::shaders(&folders, Some(&file))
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
