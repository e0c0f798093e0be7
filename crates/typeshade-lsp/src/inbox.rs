//! What has arrived and is not handled yet. Looking ahead in it tells which requests are stale.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::io::BufRead;
use std::rc::Rc;
use std::sync::mpsc::{self, Receiver, Sender};

use lsp_server::{ErrorCode, Message, Request, RequestId};
use serde_json::Value as Json;
use typeshade_ide::Report;

use crate::connection::{Answer, Failure};
use crate::transport::{Unreadable, decode, read_frame};

pub enum Event {
    Message(Message),
    Unreadable(Unreadable),
    /// The run that a request started is over. It has no report if it panicked.
    Ran(RequestId, Option<Report>),
    /// The client is gone.
    Closed,
}

/// The request in hand.
struct Subject {
    id: Json,
    /// The URI of its document. Null stands for all documents.
    document: Json,
}

struct Queue {
    receiver: Receiver<Event>,
    waiting: VecDeque<Event>,
    subject: Option<Subject>,
}

/// Clones share their events.
#[derive(Clone)]
pub struct Inbox(Rc<RefCell<Queue>>);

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
        let queue = Queue { receiver, waiting: VecDeque::new(), subject: None };
        (Inbox(Rc::new(RefCell::new(queue))), sender)
    }

    pub fn poll(&self) -> Option<Event> {
        let mut queue = self.0.borrow_mut();
        queue.waiting.pop_front().or_else(|| queue.receiver.try_recv().ok())
    }

    pub fn wait(&self) -> Event {
        self.poll().unwrap_or_else(|| self.0.borrow().receiver.recv().unwrap_or(Event::Closed))
    }

    /// Makes a request the one that [`Self::freshness`] is about.
    pub fn take_in_hand(&self, Request { id, method, params }: &Request) {
        let document = match method.as_str() {
            "textDocument/rename" | "textDocument/references" => &Json::Null,
            "workspace/executeCommand" => &params["arguments"][0]["textDocument"]["uri"],
            _ => &params["textDocument"]["uri"],
        };
        let id = serde_json::to_value(id).unwrap_or_default();
        self.0.borrow_mut().subject = Some(Subject { id, document: document.clone() });
    }

    /// Fails if nobody wants the answer: the request was cancelled, or its document has changed since.
    pub fn freshness(&self) -> Answer<()> {
        let Queue { receiver, waiting, subject } = &mut *self.0.borrow_mut();
        let Some(Subject { id, document }) = subject else { return Ok(()) };
        waiting.extend(receiver.try_iter());
        let later = |method: &'static str| {
            waiting.iter().filter_map(move |event| match event {
                Event::Message(Message::Notification(it)) if it.method == method => {
                    Some(&it.params)
                }
                _ => None,
            })
        };
        let is_about = |it: &Json| document.is_null() || it["textDocument"]["uri"] == *document;
        if later("$/cancelRequest").any(|params| params["id"] == *id) {
            Err(Failure(ErrorCode::RequestCanceled, "the request was cancelled".into()))
        } else if later("textDocument/didChange").any(is_about) {
            Err(Failure(ErrorCode::ContentModified, "the document has changed".into()))
        } else {
            Ok(())
        }
    }
}
