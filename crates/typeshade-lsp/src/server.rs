//! The main loop, from `initialize` to `exit`.

use std::io::{BufRead, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};

use lsp_server::{ErrorCode, Message, Request};
use lsp_types as lsp;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value as Json;
use typeshade::Options;

use crate::capabilities::{self, Client};
use crate::connection::{Answer, Failure};
use crate::documents::path_of;
use crate::inbox::{Event, Inbox};
use crate::session::Session;

const INTERNAL_FAULT: &str = "TypeShade met a fault of its own; the server's log has the details";

/// How the server came to stop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The client asked it to shut down first.
    Orderly,
    /// The client did not, or went away.
    Abrupt,
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Starting,
    Serving,
    ShutDown,
}

struct Server<'o> {
    session: Session<'o>,
    phase: Phase,
}

/// Serves one client until it says `exit` or closes a stream. Programs are checked with `options`.
pub fn serve(
    options: Options,
    input: impl BufRead + Send + 'static,
    mut output: impl Write,
) -> Ending {
    let session = Session::new(options, &mut output, Inbox::reading(input));
    let mut server = Server { session, phase: Phase::Starting };
    while !server.session.connection.is_broken() && server.step() {}
    server.session.runner.stop(&mut server.session.connection);
    if server.phase == Phase::ShutDown { Ending::Orderly } else { Ending::Abrupt }
}

fn call<'o, P: DeserializeOwned, R: Serialize>(
    session: &mut Session<'o>,
    params: Json,
    handler: fn(&mut Session<'o>, P) -> Answer<R>,
) -> Answer<Option<Json>> {
    Ok(Some(serde_json::to_value(handler(session, serde_json::from_value(params)?)?)?))
}

/// `None` if the answer comes later.
fn route(
    session: &mut Session<'_>,
    Request { id, method, params }: Request,
) -> Answer<Option<Json>> {
    match method.as_str() {
        "textDocument/hover" => call(session, params, Session::hover),
        "textDocument/inlayHint" => call(session, params, Session::inlay_hints),
        "textDocument/completion" => call(session, params, Session::completion),
        "textDocument/signatureHelp" => call(session, params, Session::signature_help),
        "textDocument/definition" => call(session, params, Session::definition),
        "textDocument/references" => call(session, params, Session::references),
        "textDocument/documentHighlight" => call(session, params, Session::document_highlights),
        "textDocument/prepareRename" => call(session, params, Session::prepare_rename),
        "textDocument/rename" => call(session, params, Session::rename),
        "textDocument/documentSymbol" => call(session, params, Session::document_symbols),
        "textDocument/semanticTokens/full" => call(session, params, Session::semantic_tokens),
        "textDocument/codeAction" => call(session, params, Session::code_actions),
        "textDocument/codeLens" => call(session, params, Session::code_lenses),
        "workspace/symbol" => call(session, params, Session::workspace_symbols),
        "workspace/executeCommand" => session.execute(&id, serde_json::from_value(params)?),
        _ => Err(Failure(ErrorCode::MethodNotFound, format!("there is no method `{method}`"))),
    }
}

impl<'o> Server<'o> {
    /// Handles one event, or checks one program if none waits. It tells whether to go on.
    fn step(&mut self) -> bool {
        let Session { inbox, publisher, runner, connection, .. } = &mut self.session;
        let is_behind = self.phase == Phase::Serving && publisher.is_behind();
        match if is_behind { inbox.poll() } else { Some(inbox.wait()) } {
            None => self.check_next(),
            Some(Event::Closed) => return false,
            Some(Event::Ran(id, report)) => runner.finish(id, report, connection),
            Some(Event::Unreadable(message)) => connection.refuse(message),
            Some(Event::Message(Message::Request(request))) => self.request(request),
            Some(Event::Message(Message::Notification(notice))) => match self.phase {
                _ if notice.method == "exit" => return false,
                Phase::Serving => {
                    let method = notice.method.clone();
                    if let Some(Err(error)) = self.guarded(|session| session.take_notice(notice)) {
                        self.session
                            .connection
                            .log(format!("dropped a malformed `{method}`: {error}"));
                    }
                }
                Phase::Starting | Phase::ShutDown => {}
            },
            Some(Event::Message(Message::Response(_))) => {}
        }
        true
    }

    /// A panic costs one answer, and all that was cached.
    fn guarded<R>(&mut self, work: impl FnOnce(&mut Session<'o>) -> R) -> Option<R> {
        let outcome = catch_unwind(AssertUnwindSafe(|| work(&mut self.session)));
        outcome.inspect_err(|_| self.session.ide.reset()).ok()
    }

    fn check_next(&mut self) {
        if self.guarded(Session::check_next).is_none() {
            self.session.connection.show(lsp::MessageType::Error, INTERNAL_FAULT.to_owned());
        }
    }

    fn request(&mut self, request: Request) {
        let id = request.id.clone();
        let refusal = |code, reason: &str| Err(Failure(code, reason.to_owned()));
        let answer = match (self.phase, request.method.as_str()) {
            (Phase::Starting, "initialize") => Ok(Some(self.initialize(&request.params))),
            (Phase::Starting, _) => {
                refusal(ErrorCode::ServerNotInitialized, "send `initialize` first")
            }
            (Phase::ShutDown, _) => refusal(ErrorCode::InvalidRequest, "the server is shut down"),
            (Phase::Serving, "initialize") => {
                refusal(ErrorCode::InvalidRequest, "the server is running")
            }
            (Phase::Serving, "shutdown") => {
                self.phase = Phase::ShutDown;
                self.session.runner.stop(&mut self.session.connection);
                Ok(Some(Json::Null))
            }
            (Phase::Serving, _) => self.answer(request),
        };
        if let Some(answer) = answer.transpose() {
            self.session.connection.respond(id, answer);
        }
    }

    /// A request that is stale before its work is not worked on, and one that is after it gets no result.
    fn answer(&mut self, request: Request) -> Answer<Option<Json>> {
        self.session.inbox.take_in_hand(&request);
        self.session.inbox.freshness()?;
        if self.session.publisher.owes_an_author(&self.session.ide) {
            self.check_next();
        }
        let fault = || Err(Failure(ErrorCode::InternalError, INTERNAL_FAULT.to_owned()));
        match self.guarded(|session| route(session, request)).unwrap_or_else(fault) {
            Ok(None) => Ok(None),
            answer => self.session.inbox.freshness().and(answer),
        }
    }

    fn initialize(&mut self, params: &Json) -> Json {
        let listed = params["workspaceFolders"].as_array().into_iter().flatten();
        let uris = listed.map(|folder| &folder["uri"]).chain([&params["rootUri"]]);
        self.session.folders =
            uris.filter_map(Json::as_str).map(|uri| path_of(&uri.into())).collect();
        self.session.folders.dedup();
        self.session.connection.client = Client::of(&params["capabilities"]);
        self.phase = Phase::Serving;
        capabilities::of_server()
    }
}
