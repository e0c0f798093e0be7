//! Clients of the three servers. Each waits for the diagnostics of the file that it has edited.

use std::io::{BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::{Value as Json, json};

use super::program::Keystroke;

#[derive(Clone, Copy, PartialEq)]
pub enum Protocol {
    /// The Language Server Protocol, in which the server publishes diagnostics.
    Pushing,
    /// The same, in which the client asks for them.
    Pulling,
    /// tsserver's own. Its synchronous requests spare it the delay that editors add.
    Tsserver,
}

pub struct Server {
    pub process: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    protocol: Protocol,
    /// The last request's number, and the last version of any document.
    count: u64,
}

fn document(path: &Path) -> Json {
    json!({ "uri": format!("file://{}", path.display()) })
}

impl Server {
    pub fn start(mut command: Command, protocol: Protocol, folder: &Path) -> Result<Server> {
        command.current_dir(folder).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = command.spawn().with_context(|| format!("cannot start {command:?}"))?;
        let input = process.stdin.take().context("it has no input")?;
        let output = BufReader::new(process.stdout.take().context("it has no output")?);
        let mut server = Server { process, input, output, protocol, count: 0 };
        if protocol != Protocol::Tsserver {
            let refreshes = protocol == Protocol::Pushing;
            let capabilities =
                json!({ "workspace": { "inlayHint": { "refreshSupport": refreshes } } });
            let root = &document(folder)["uri"];
            server.ask(
                "initialize",
                json!({ "processId": null, "rootUri": root, "capabilities": capabilities }),
            )?;
            server.notify("initialized", json!({}))?;
        }
        Ok(server)
    }

    fn send(&mut self, mut message: Json) -> Result<()> {
        let text = if self.protocol == Protocol::Tsserver {
            format!("{message}\n")
        } else {
            message["jsonrpc"] = "2.0".into();
            let body = message.to_string();
            format!("Content-Length: {}\r\n\r\n{body}", body.len())
        };
        Ok(self.input.write_all(text.as_bytes())?)
    }

    fn notify(&mut self, method: &str, params: Json) -> Result<()> {
        self.send(json!({ "method": method, "params": params }))
    }

    fn until(&mut self, is_wanted: impl Fn(&Json) -> bool) -> Result<Json> {
        loop {
            let body = typeshade_lsp::read_frame(&mut self.output)?.context("the server ended")?;
            let message: Json = serde_json::from_slice(&body)?;
            if message["method"].is_string() && !message["id"].is_null() {
                self.send(json!({ "id": message["id"], "result": null }))?;
            }
            if is_wanted(&message) {
                return Ok(message);
            }
        }
    }

    fn ask(&mut self, method: &str, params: Json) -> Result<Json> {
        self.count += 1;
        let id = self.count;
        if self.protocol == Protocol::Tsserver {
            self.send(
                json!({ "seq": id, "type": "request", "command": method, "arguments": params }),
            )?;
            let mut reply = self.until(|message| message["request_seq"] == id)?;
            ensure!(reply["success"] == true, "{reply}");
            return Ok(reply["body"].take());
        }
        self.send(json!({ "id": id, "method": method, "params": params }))?;
        let mut reply = self.until(|message| message["id"] == id && message["method"].is_null())?;
        ensure!(reply["error"].is_null(), "{reply}");
        Ok(reply["result"].take())
    }

    /// The number of a file's diagnostics, after it was opened or edited.
    fn diagnostics(&mut self, path: &Path) -> Result<usize> {
        let count = |list: &Json| list.as_array().map_or(0, Vec::len);
        let version = self.count;
        Ok(match self.protocol {
            Protocol::Pushing => count(
                &self.until(|message| message["params"]["version"] == version)?["params"]["diagnostics"],
            ),
            Protocol::Pulling => count(
                &self.ask("textDocument/diagnostic", json!({ "textDocument": document(path) }))?["items"],
            ),
            Protocol::Tsserver => {
                count(&self.ask("syntacticDiagnosticsSync", json!({ "file": path }))?)
                    + count(&self.ask("semanticDiagnosticsSync", json!({ "file": path }))?)
            }
        })
    }

    pub fn open(&mut self, path: &Path, text: &str) -> Result<usize> {
        self.count += 1;
        if self.protocol == Protocol::Tsserver {
            self.ask(
                "updateOpen",
                json!({ "openFiles": [{ "file": path, "fileContent": text }] }),
            )?;
        } else {
            let item = json!({ "uri": document(path)["uri"], "languageId": "typescript", "version": self.count, "text": text });
            self.notify("textDocument/didOpen", json!({ "textDocument": item }))?;
        }
        self.diagnostics(path)
    }

    pub fn press(&mut self, path: &Path, key: &Keystroke) -> Result<usize> {
        self.count += 1;
        let ends = [key.column, key.column + key.deleted];
        if self.protocol == Protocol::Tsserver {
            let [start, end] =
                ends.map(|column| json!({ "line": key.line + 1, "offset": column + 1 }));
            let changes = [json!({ "start": start, "end": end, "newText": key.text })];
            self.ask(
                "updateOpen",
                json!({ "changedFiles": [{ "fileName": path, "textChanges": changes }] }),
            )?;
        } else {
            let [start, end] = ends.map(|column| json!({ "line": key.line, "character": column }));
            let changes = [json!({ "range": { "start": start, "end": end }, "text": key.text })];
            let edited = json!({ "uri": document(path)["uri"], "version": self.count });
            self.notify(
                "textDocument/didChange",
                json!({ "textDocument": edited, "contentChanges": changes }),
            )?;
        }
        self.diagnostics(path)
    }

    /// Waits until our server has checked the open importers of the edited file.
    pub fn await_importers(&mut self) -> Result<()> {
        self.until(|message| message["method"] == "workspace/inlayHint/refresh").map(drop)
    }

    /// One request of the Language Server Protocol, at the end of a keystroke.
    pub fn query(&mut self, method: &str, path: &Path, key: &Keystroke) -> Result<()> {
        let [start, end] = [0, u32::MAX >> 1].map(|line| json!({ "line": line, "character": 0 }));
        let params = json!({
            "textDocument": document(path),
            "position": { "line": key.line, "character": key.column + key.text.len() },
            "range": { "start": start, "end": end },
        });
        self.ask(method, params).map(drop)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}
