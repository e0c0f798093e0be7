//! The way to the client.

use std::io::Write;

use lsp_server::{ErrorCode, Message, Notification, Request, RequestId, Response};
use lsp_types as lsp;
use serde::Serialize;
use serde_json::{Value as Json, json};
use typeshade_ide::Refusal;

use crate::capabilities::Client;
use crate::transport::Unreadable;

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

pub struct Connection<'o> {
    output: &'o mut dyn Write,
    requests_sent: i32,
    is_broken: bool,
    pub client: Client,
}

impl<'o> Connection<'o> {
    pub fn new(output: &'o mut dyn Write) -> Connection<'o> {
        Connection { output, requests_sent: 0, is_broken: false, client: Client::default() }
    }

    /// Whether the client has stopped listening.
    pub fn is_broken(&self) -> bool {
        self.is_broken
    }

    fn send(&mut self, message: impl Into<Message>) {
        // In one piece, so that the client never wakes for half of it.
        let mut bytes = Vec::new();
        _ = message.into().write(&mut bytes);
        self.write(&bytes);
    }

    fn write(&mut self, bytes: &[u8]) {
        self.is_broken |= self.output.write_all(bytes).and_then(|()| self.output.flush()).is_err();
    }

    pub fn respond(&mut self, id: RequestId, answer: Answer<Json>) {
        self.send(match answer {
            Ok(result) => Response { id, response_result: Ok(result) },
            Err(Failure(code, message)) => Response::new_err(id, code as i32, message),
        });
    }

    /// Answers with an `id`, such as null, that `lsp_server` has no type for.
    pub fn refuse(&mut self, Unreadable { id, code, reason }: Unreadable) {
        let error = json!({ "code": code as i32, "message": reason });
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

    pub fn log(&mut self, message: String) {
        let kind = lsp::MessageType::Warning;
        self.notify::<lsp::LogMessageNotification>(lsp::LogMessageParams { kind, message });
    }

    pub fn refresh_hints(&mut self) {
        if self.client.refreshes_hints {
            self.ask::<lsp::InlayHintRefreshRequest>(());
        }
    }

    /// Has the client ask again for all that it shows in documents which were not edited.
    pub fn refresh_all(&mut self) {
        self.refresh_hints();
        if self.client.refreshes_lenses {
            self.ask::<lsp::CodeLensRefreshRequest>(());
        }
        if self.client.refreshes_tokens {
            self.ask::<lsp::SemanticTokensRefreshRequest>(());
        }
    }
}
