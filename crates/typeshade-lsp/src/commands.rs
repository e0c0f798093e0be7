//! Showing a function's output, and running it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::mpsc;
use std::time::Duration;
use std::{fs, io, thread};

use lsp_server::{ErrorCode, RequestId};
use lsp_types as lsp;
use serde_json::{Value as Json, json};
use typeshade::runtime::{Cancel, Runtime, Tier};
use typeshade_ide::{Language, Report, Run};

use crate::capabilities::{RUN, SHOW_GLSL, SHOW_WGSL};
use crate::documents::file_uri;
use crate::inbox::Event;
use crate::session::{Answer, Failure, Session};

/// A run that takes longer is stopped, and shows what it has logged.
const LONGEST_RUN: Duration = Duration::from_secs(10);

impl Session<'_> {
    /// Each command takes a document and a position in a function. A run answers later.
    pub fn execute(
        &mut self,
        id: &RequestId,
        params: lsp::ExecuteCommandParams,
    ) -> Answer<Option<Json>> {
        let argument = params.arguments.into_iter().flatten().next().unwrap_or_default();
        let (path, _, offset) = self.cursor(&serde_json::from_value(argument)?)?;
        let (language, extension) = match params.command.as_str() {
            RUN => {
                let run = self.ide.run(&path, offset)?;
                self.start_run(id.clone(), run);
                return Ok(None);
            }
            SHOW_WGSL => (Language::Wgsl, "wgsl"),
            SHOW_GLSL => (Language::Glsl, "glsl"),
            other => {
                return Err(Failure(
                    ErrorCode::InvalidParams,
                    format!("there is no command `{other}`"),
                ));
            }
        };
        let text = self.ide.output(&path, offset, language)?;
        if self.client.shows_documents {
            let name = self.ide.function_name(&path, offset).unwrap_or_default();
            // A method's name may be any string.
            let name = name.replace(|letter: char| !letter.is_alphanumeric(), "_");
            self.show_file(&Path::new(&name).with_extension(extension), &text).map_err(
                |error| {
                    Failure(
                        ErrorCode::RequestFailed,
                        format!("cannot write a temporary file: {error}"),
                    )
                },
            )?;
        }
        Ok(Some(json!({ "language": language, "text": text })))
    }

    fn show_file(&mut self, name: &Path, text: &str) -> io::Result<()> {
        let folder = match &self.scratch {
            Some(folder) => folder,
            None => self.scratch.insert(tempfile::tempdir()?),
        };
        let path = folder.path().join(name);
        fs::write(&path, text)?;
        self.ask::<lsp::ShowDocumentRequest>(json!({ "uri": file_uri(&path), "takeFocus": true }));
        Ok(())
    }

    fn start_run(&mut self, id: RequestId, run: Run) {
        self.stop_run();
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

    pub fn stop_run(&mut self) {
        if let Some((id, cancel)) = self.running.take() {
            cancel.cancel();
            self.respond(
                id,
                Err(Failure(ErrorCode::RequestCanceled, "the run was stopped".into())),
            );
        }
    }

    pub fn finish_run(&mut self, id: RequestId, report: Option<Report>) {
        if self.running.take_if(|(own, _)| *own == id).is_none() {
            return;
        }
        let Some(report) = report else {
            let reason = "the run ended with a fault in TypeShade itself".to_owned();
            return self.respond(id, Err(Failure(ErrorCode::InternalError, reason)));
        };
        let kind = if report.finished { lsp::MessageType::Info } else { lsp::MessageType::Warning };
        self.show(kind, report.summary.clone());
        self.notes = report.notes.clone();
        self.refresh_hints();
        self.respond(id, serde_json::to_value(report).map_err(Failure::from));
    }
}
