//! The run of a function on another thread, and the notes that it leaves.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::Duration;

use lsp_server::{ErrorCode, RequestId};
use lsp_types as lsp;
use typeshade::runtime::{Cancel, Runtime, Tier};
use typeshade_ide::{Note, Report, Run};

use crate::connection::{Connection, Failure};
use crate::inbox::Event;

/// A run that takes longer is stopped, and shows what it has logged.
const LONGEST_RUN: Duration = Duration::from_secs(10);

pub struct Runner {
    events: Sender<Event>,
    /// The request whose run is still wanted.
    running: Option<(RequestId, Cancel)>,
    notes: Vec<Note>,
}

impl Runner {
    pub fn new(events: Sender<Event>) -> Runner {
        Runner { events, running: None, notes: Vec::new() }
    }

    /// What the last run logged, until the next change.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    pub fn is_for(&self, id: &RequestId) -> bool {
        self.running.as_ref().is_some_and(|(own, _)| own == id)
    }

    pub fn start(&mut self, id: RequestId, run: Run, client: &mut Connection) {
        self.stop(client);
        let cancel = Cancel::default();
        self.running = Some((id.clone(), cancel.clone()));
        let runtime = Runtime::new(Tier::Cpu).with_cancel(cancel.clone());
        let events = self.events.clone();
        let (is_running, until_done) = mpsc::channel::<()>();
        thread::spawn(move || {
            let report = catch_unwind(AssertUnwindSafe(|| run.perform(runtime)));
            drop(is_running);
            _ = events.send(Event::Ran(id, report.ok()));
        });
        thread::spawn(move || {
            _ = until_done.recv_timeout(LONGEST_RUN);
            cancel.cancel();
        });
    }

    pub fn stop(&mut self, client: &mut Connection) {
        if let Some((id, cancel)) = self.running.take() {
            cancel.cancel();
            let stopped = Failure(ErrorCode::RequestCanceled, "the run was stopped".into());
            client.respond(id, Err(stopped));
        }
    }

    /// Stops the run and drops its notes, which belong to a text that is gone.
    pub fn forget(&mut self, client: &mut Connection) {
        self.stop(client);
        if !std::mem::take(&mut self.notes).is_empty() {
            client.refresh_hints();
        }
    }

    pub fn finish(&mut self, id: RequestId, report: Option<Report>, client: &mut Connection) {
        if self.running.take_if(|(own, _)| *own == id).is_none() {
            return;
        }
        let Some(report) = report else {
            let reason = "the run ended with a fault in TypeShade itself".to_owned();
            return client.respond(id, Err(Failure(ErrorCode::InternalError, reason)));
        };
        let kind = if report.finished { lsp::MessageType::Info } else { lsp::MessageType::Warning };
        client.show(kind, report.summary.clone());
        self.notes = report.notes.clone();
        client.refresh_hints();
        client.respond(id, serde_json::to_value(report).map_err(Failure::from));
    }
}
