//! What the client tells of documents, files and folders.

use std::path::PathBuf;

use lsp_server::Notification;
use lsp_types::{self as lsp, TextDocumentContentChangeEvent as Change};
use serde_json::from_value;
use typeshade_ide::{Lines, TextEdit};

use crate::capabilities;
use crate::convert;
use crate::documents::{Document, path_of};
use crate::session::Session;

impl Session<'_> {
    /// One that the server does not know is dropped, as the protocol says.
    pub fn take_notice(
        &mut self,
        Notification { method, params }: Notification,
    ) -> serde_json::Result<()> {
        match method.as_str() {
            "initialized" if self.client.watches_files => {
                self.ask::<lsp::RegistrationRequest>(capabilities::watchers());
            }
            "textDocument/didOpen" => self.open(from_value(params)?),
            "textDocument/didChange" => self.change(from_value(params)?),
            "textDocument/didClose" => self.close(from_value(params)?),
            "textDocument/didSave" if !self.client.watches_files => {
                // Nothing else will tell of changes on disk.
                self.changed_on_disk([PathBuf::new()]);
            }
            "workspace/didChangeWatchedFiles" => {
                let params: lsp::DidChangeWatchedFilesParams = from_value(params)?;
                self.changed_on_disk(params.changes.iter().map(|change| path_of(&change.uri)));
            }
            "workspace/didChangeWorkspaceFolders" => {
                let lsp::DidChangeWorkspaceFoldersParams { event } = from_value(params)?;
                self.folders.retain(|own| event.removed.iter().all(|it| path_of(&it.uri) != *own));
                self.folders.extend(event.added.iter().map(|folder| path_of(&folder.uri)));
            }
            "$/cancelRequest" => {
                let id = from_value(params["id"].clone())?;
                if self.running.as_ref().is_some_and(|(own, _)| *own == id) {
                    self.stop_run();
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn open(&mut self, params: lsp::DidOpenTextDocumentParams) {
        let lsp::TextDocumentItem { uri, version, text, .. } = params.text_document;
        let path = path_of(&uri);
        self.documents.0.insert(path.clone(), Document { uri, version });
        self.ide.set_file(&path, text);
        self.published.edited.insert(path);
        self.published.is_behind = true;
    }

    fn change(&mut self, params: lsp::DidChangeTextDocumentParams) {
        let path = path_of(&params.text_document.text_document_identifier.uri);
        let Some(document) = self.documents.0.get_mut(&path) else { return };
        let Some(mut text) = self.ide.text(&path) else { return };
        document.version = params.text_document.version;
        for change in params.content_changes {
            text = match change {
                Change::TextDocumentContentChangeWholeDocument(whole) => whole.text.into(),
                Change::TextDocumentContentChangePartial(part) => {
                    let span = convert::span(&Lines::new(text.clone()), part.range);
                    TextEdit::apply(&text, &[TextEdit { span, text: part.text }]).into()
                }
            };
        }
        self.ide.set_file(&path, text);
        self.published.edited.insert(path);
        self.published.is_behind = true;
        self.stop_run();
        if !std::mem::take(&mut self.notes).is_empty() {
            self.refresh_hints();
        }
    }

    fn close(&mut self, params: lsp::DidCloseTextDocumentParams) {
        let path = path_of(&params.text_document.uri);
        // While its URI is still known.
        self.publish(path.clone(), Vec::new());
        self.documents.0.remove(&path);
        self.ide.close_file(&path);
        self.notes.retain(|note| note.path != path);
        self.published.is_behind = true;
    }

    fn changed_on_disk(&mut self, paths: impl IntoIterator<Item = PathBuf>) {
        let closed = paths.into_iter().filter(|path| !self.documents.0.contains_key(path));
        closed.for_each(|path| self.ide.file_changed(&path));
        self.published.is_behind = true;
    }
}
