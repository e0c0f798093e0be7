//! What the client tells of documents, files and folders.

use std::path::PathBuf;
use std::sync::Arc;

use lsp_server::Notification;
use lsp_types::{self as lsp, TextDocumentContentChangeEvent as Change};
use serde_json::from_value;
use typeshade_ide::{Lines, TextEdit};

use crate::capabilities;
use crate::convert;
use crate::documents::path_of;
use crate::session::Session;

impl Session<'_> {
    /// One that the server does not know is dropped, as the protocol says.
    pub fn take_notice(
        &mut self,
        Notification { method, params }: Notification,
    ) -> serde_json::Result<()> {
        match method.as_str() {
            "initialized" if self.connection.client.watches_files => {
                self.connection.ask::<lsp::RegistrationRequest>(capabilities::watchers());
            }
            "textDocument/didOpen" => self.open(from_value(params)?),
            "textDocument/didChange" => self.change(from_value(params)?),
            "textDocument/didClose" => self.close(from_value(params)?),
            "textDocument/didSave" if !self.connection.client.watches_files => {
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
                if self.runner.is_for(&id) {
                    self.runner.stop(&mut self.connection);
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn set_document(&mut self, uri: lsp::Uri, version: i32, text: Arc<str>) {
        let path = path_of(&uri);
        if self.ide.text(&path).as_ref() != Some(&text) {
            self.runner.forget(&mut self.connection);
        }
        self.documents.set(path.clone(), uri, version);
        self.ide.set_file(&path, text);
        self.publisher.edited(path);
    }

    fn open(&mut self, params: lsp::DidOpenTextDocumentParams) {
        let lsp::TextDocumentItem { uri, version, text, .. } = params.text_document;
        self.set_document(uri, version, text.into());
    }

    fn change(&mut self, params: lsp::DidChangeTextDocumentParams) {
        let document = params.text_document;
        let Ok((_, mut lines)) = self.document(&document.text_document_identifier) else { return };
        for change in params.content_changes {
            lines = Lines::new(match change {
                Change::TextDocumentContentChangeWholeDocument(whole) => whole.text.into(),
                Change::TextDocumentContentChangePartial(part) => {
                    let edit =
                        TextEdit { span: convert::span(&lines, part.range), text: part.text };
                    TextEdit::apply(lines.text(), &[edit]).into()
                }
            });
        }
        let uri = document.text_document_identifier.uri;
        self.set_document(uri, document.version, lines.text().clone());
    }

    fn close(&mut self, params: lsp::DidCloseTextDocumentParams) {
        let path = path_of(&params.text_document.uri);
        self.publisher.closing(path.clone(), &self.documents, &mut self.connection);
        self.documents.close(&path);
        let (text, was_in_a_program) = (self.ide.text(&path), self.ide.is_reached(&path));
        self.ide.close_file(&path);
        if was_in_a_program && self.ide.text(&path) != text {
            self.runner.forget(&mut self.connection);
        }
    }

    fn changed_on_disk(&mut self, paths: impl IntoIterator<Item = PathBuf>) {
        for path in paths.into_iter().filter(|path| self.documents.version(path).is_none()) {
            if self.ide.is_reached(&path) {
                self.runner.forget(&mut self.connection);
            }
            self.ide.file_changed(&path);
        }
        self.publisher.fall_behind();
    }
}
