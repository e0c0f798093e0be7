//! What has arrived and is not handled yet. Looking ahead in it tells which requests are stale.

use std::collections::VecDeque;
use std::io::BufRead;
use std::sync::mpsc::{self, Receiver, Sender};

use lsp_server::{ErrorCode, Message, Request, RequestId};
use serde_json::Value as Json;
use typeshade_ide::Report;

use crate::transport::{Unreadable, decode, read_frame};

pub enum Event {
    Message(Message),
    Unreadable(Unreadable),
    /// The run that a request started is over. It has no report if it panicked.
    Ran(RequestId, Option<Report>),
    /// The client is gone.
    Closed,
}

pub struct Inbox {
    receiver: Receiver<Event>,
    waiting: VecDeque<Event>,
}

impl Inbox {
    /// Starts to read a stream. The sender adds other events.
    pub fn reading(mut input: impl BufRead + Send + 'static) -> (Inbox, Sender<Event>) {
        let (sender, receiver) = mpsc::channel();
        let own = sender.clone();
        std::thread::spawn(move || {
            while let Ok(Some(body)) = read_frame(&mut input) {
                if own.send(decode(&body).map_or_else(Event::Unreadable, Event::Message)).is_err() {
                    return;
                }
            }
            _ = own.send(Event::Closed);
        });
        (Inbox { receiver, waiting: VecDeque::new() }, sender)
    }

    pub fn poll(&mut self) -> Option<Event> {
        self.waiting.pop_front().or_else(|| self.receiver.try_recv().ok())
    }

    pub fn wait(&mut self) -> Event {
        self.poll().unwrap_or_else(|| self.receiver.recv().unwrap_or(Event::Closed))
    }

    /// Why nobody wants the answer to a request: it was cancelled, or its document has changed since.
    pub fn staleness(
        &mut self,
        id: &RequestId,
        document: &Json,
    ) -> Option<(ErrorCode, &'static str)> {
        self.waiting.extend(self.receiver.try_iter());
        let id = serde_json::to_value(id).ok()?;
        let later = || {
            self.waiting.iter().filter_map(|event| match event {
                Event::Message(Message::Notification(later)) => Some(later),
                _ => None,
            })
        };
        if later().any(|it| it.method == "$/cancelRequest" && it.params["id"] == id) {
            return Some((ErrorCode::RequestCanceled, "the request was cancelled"));
        }
        let is_changed = !document.is_null()
            && later().any(|it| {
                it.method == "textDocument/didChange"
                    && it.params["textDocument"]["uri"] == *document
            });
        is_changed.then_some((ErrorCode::ContentModified, "the document has changed"))
    }
}

/// The URI of the document that a request is about, or null.
pub fn document_of(request: &Request) -> Json {
    request.params["textDocument"]["uri"].clone()
}
