//! An editor's side of the protocol.

use std::io::{BufReader, Write};
use std::process::{Child, ChildStdin};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use lsp_server::Message;
use serde_json::{Value as Json, json};

use crate::project::Project;

/// Only a server that has hung takes this long.
const DEADLINE: Duration = Duration::from_secs(120);

pub struct Client {
    pub project: Project,
    pub child: Child,
    input: ChildStdin,
    messages: Receiver<Json>,
    /// What has arrived and was not asked for yet.
    unread: Vec<Json>,
    /// The last number of a request or a version.
    count: i64,
}

pub fn frame(mut message: Json) -> String {
    message["jsonrpc"] = "2.0".into();
    let body = message.to_string();
    format!("Content-Length: {}\r\n\r\n{body}", body.len())
}

pub fn position(line: u32, character: u32) -> Json {
    json!({ "line": line, "character": character })
}

pub fn range(line: u32, start: u32, end: u32) -> Json {
    json!({ "start": position(line, start), "end": position(line, end) })
}

impl Client {
    /// A server that has had no message.
    pub fn spawn(project: Project) -> Client {
        let mut child =
            project.command("lsp").stderr(std::process::Stdio::inherit()).spawn().unwrap();
        let input = child.stdin.take().unwrap();
        let mut output = BufReader::new(child.stdout.take().unwrap());
        let (sender, messages) = mpsc::channel();
        std::thread::spawn(move || {
            loop {
                // An error with a null `id` is valid, but has no type in `lsp_server`.
                let message = match Message::read(&mut output) {
                    Ok(None) => return,
                    Ok(Some(message)) => json!(message),
                    Err(error) => json!({ "untyped": error.to_string() }),
                };
                _ = sender.send(message);
            }
        });
        Client { project, child, input, messages, unread: Vec::new(), count: 0 }
    }

    pub fn start(project: Project) -> Client {
        let mut client = Client::spawn(project);
        let capabilities = json!({
            "window": { "showDocument": { "support": true } },
            "workspace": { "inlayHint": { "refreshSupport": true } },
        });
        client.result(
            "initialize",
            json!({ "rootUri": client.uri(""), "capabilities": capabilities }),
        );
        client.notify("initialized", json!({}));
        client
    }

    /// With one file open, `a.shade.ts`, whose first line is the directive.
    pub fn editing(source: &str) -> Client {
        let mut client = Client::start(Project::new(source));
        client.open("a.shade.ts", &client.project.read("a.shade.ts"));
        client
    }

    pub fn uri(&self, name: &str) -> String {
        let path = self.project.path(name).to_string_lossy().into_owned();
        let escaped = path.bytes().map(|byte| match byte {
            b' ' | 0x80.. => format!("%{byte:02X}"),
            _ => char::from(byte).to_string(),
        });
        format!("file://{}", escaped.collect::<String>())
    }

    pub fn write(&mut self, bytes: impl AsRef<[u8]>) {
        self.input.write_all(bytes.as_ref()).unwrap();
    }

    pub fn notify(&mut self, method: &str, params: Json) {
        self.write(frame(json!({ "method": method, "params": params })));
    }

    /// The first message that passes a test.
    pub fn expect(&mut self, is_wanted: impl Fn(&Json) -> bool) -> Json {
        loop {
            if let Some(at) = self.unread.iter().position(&is_wanted) {
                return self.unread.remove(at);
            }
            let message = self.messages.recv_timeout(DEADLINE);
            let message =
                message.unwrap_or_else(|error| panic!("{error}, after {:?}", self.unread));
            self.unread.push(message);
        }
    }

    pub fn reply(&mut self, id: i64) -> Json {
        self.expect(|message| message["id"] == id && message["method"].is_null())
    }

    pub fn send(&mut self, method: &str, params: Json) -> i64 {
        self.count += 1;
        self.write(frame(json!({ "id": self.count, "method": method, "params": params })));
        self.count
    }

    pub fn ask(&mut self, method: &str, params: Json) -> Json {
        let id = self.send(method, params);
        self.reply(id)
    }

    pub fn result(&mut self, method: &str, params: Json) -> Json {
        let mut reply = self.ask(method, params);
        assert!(reply["error"].is_null(), "{method}: {reply}");
        reply["result"].take()
    }

    /// Parameters that suit every request about a place in `a.shade.ts`.
    pub fn at(&self, line: u32, character: u32) -> Json {
        json!({
            "textDocument": { "uri": self.uri("a.shade.ts") },
            "position": position(line, character),
            "range": { "start": position(line, character), "end": position(9999, 0) },
            "context": { "includeDeclaration": true, "diagnostics": [], "triggerKind": 1, "isRetrigger": false },
        })
    }

    pub fn query(&mut self, method: &str, line: u32, character: u32) -> Json {
        self.result(&format!("textDocument/{method}"), self.at(line, character))
    }

    fn diagnostics_of_last_version(&mut self) -> Json {
        let version = self.count;
        self.expect(|message| message["params"]["version"] == version)["params"]["diagnostics"]
            .take()
    }

    /// Opens a file, and gives its diagnostics.
    pub fn open(&mut self, name: &str, text: &str) -> Json {
        self.count += 1;
        let item = json!({ "uri": self.uri(name), "languageId": "typeshade", "version": self.count, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": item }));
        self.diagnostics_of_last_version()
    }

    /// The message that replaces a range, or all of a file if that is null.
    pub fn change(&mut self, name: &str, range: Json, text: &str) -> String {
        self.count += 1;
        let change = if range.is_null() {
            json!({ "text": text })
        } else {
            json!({ "range": range, "text": text })
        };
        let document = json!({ "uri": self.uri(name), "version": self.count });
        let params = json!({ "textDocument": document, "contentChanges": [change] });
        frame(json!({ "method": "textDocument/didChange", "params": params }))
    }

    /// Makes such a change, and gives the file's diagnostics.
    pub fn edit(&mut self, name: &str, range: Json, text: &str) -> Json {
        let message = self.change(name, range, text);
        self.write(message);
        self.diagnostics_of_last_version()
    }

    /// The next diagnostics of a file that were not a reply to opening or editing it.
    pub fn published(&mut self, name: &str) -> Json {
        let uri = self.uri(name);
        self.expect(|message| message["params"]["uri"] == uri)["params"]["diagnostics"].take()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
