use serde_json::{Value as Json, json};

use super::client::{Client, frame, position, range};
use crate::project::Project;

const SOURCE: &str = "export function f(x: f32): f32 { return x; }";

fn still_answers(client: &mut Client) {
    assert!(client.query("hover", 1, 18).is_object());
}

#[test]
fn requests_out_of_turn_are_refused_and_exit_tells_how_it_went() {
    let mut client = Client::spawn(Project::new(""));
    assert_eq!(client.ask("textDocument/hover", json!({}))["error"]["code"], -32002);
    assert!(client.result("initialize", json!(7))["capabilities"].is_object());
    assert_eq!(client.ask("initialize", json!({}))["error"]["code"], -32600);
    client.result("shutdown", Json::Null);
    assert_eq!(client.ask("workspace/symbol", json!({ "query": "" }))["error"]["code"], -32600);
    client.notify("exit", Json::Null);
    assert_eq!(client.child.wait().unwrap().code(), Some(0));

    let mut client = Client::start(Project::new(""));
    client.notify("exit", Json::Null);
    assert_eq!(client.child.wait().unwrap().code(), Some(1));
    assert_eq!(Project::new("").typeshade("lsp --stdio", "Content-Length: 99\r\n\r\n{").0, 1);
}

#[test]
fn no_damaged_message_ends_the_server() {
    let mut client = Client::editing(SOURCE);
    let deep = "[".repeat(100_000);
    let deep = format!("Content-Length: {}\r\n\r\n{deep}", deep.len());
    for bytes in [
        &b"Content-Length: 5\r\n\r\n{nope"[..],
        b"Content-Length: 2\r\n\r\n\xff\xfe",
        b"Content-Length: 2\r\n\r\n[]",
        b"Content-Length: 4\r\n\r\nnull",
        b"Content-Length: 0\r\n\r\n",
        b"Content-Length: 3\r\n\r\n{\"longer\": \"than announced\"}",
        b"Content-Length: -1\r\n\r\n{}",
        b"Content-Length: 99999999999999\r\n\r\n{}",
        b"Content-Type: text\r\n\r\n{}",
        b"\xff\x00 noise\n\n",
        deep.as_bytes(),
    ] {
        client.write(bytes);
        still_answers(&mut client);
    }
    let error = client.expect(|message| message["untyped"].is_string());
    assert!(error["untyped"].as_str().unwrap().contains("-32700"), "{error}");
}

#[test]
fn no_wrong_request_or_notification_ends_the_server() {
    let mut client = Client::editing(SOURCE);
    assert_eq!(client.ask("no/such", json!({}))["error"]["code"], -32601);
    let mut elsewhere = client.at(0, 0);
    elsewhere["textDocument"]["uri"] = "not a uri".into();
    let queries = "hover inlayHint completion signatureHelp definition references documentHighlight \
        prepareRename rename documentSymbol semanticTokens/full codeAction codeLens";
    for method in queries.split(' ').map(|query| format!("textDocument/{query}")) {
        for params in [Json::Null, json!([1]), json!({ "textDocument": 1 }), elsewhere.clone()] {
            assert_eq!(client.ask(&method, params)["error"]["code"], -32602, "{method}");
        }
        let far = client.ask(&method, client.at(u32::MAX, u32::MAX));
        assert_ne!(far["error"]["code"], -32603, "{method}");
    }
    for method in [
        "textDocument/didOpen",
        "textDocument/didChange",
        "textDocument/didClose",
        "$/cancelRequest",
    ] {
        client.notify(method, json!({ "textDocument": { "uri": 3 }, "id": [] }));
    }
    client.write(
        frame(json!({ "id": 999, "result": 1 })) + &frame(json!({ "id": 1.5, "method": "x" })),
    );
    let backwards = json!({ "start": position(77, 9), "end": position(1, 9999) });
    assert_eq!(client.edit("a.shade.ts", backwards, " "), json!([]));
    still_answers(&mut client);
}

#[test]
fn a_document_that_was_never_saved_is_served() {
    let mut client = Client::start(Project::new(""));
    let item = json!({ "uri": "untitled:Untitled-1", "languageId": "typeshade", "version": 1, "text": "'use typeshade'; const a = b;" });
    client.notify("textDocument/didOpen", json!({ "textDocument": item }));
    let published = client.expect(|message| message["params"]["uri"] == "untitled:Untitled-1");
    assert_eq!(published["params"]["diagnostics"][0]["range"], range(0, 27, 28));
}

#[test]
fn a_stale_request_is_cancelled() {
    let mut client = Client::editing(SOURCE);
    // The server is still checking this when the rest has arrived.
    let long: String = (0..3000)
        .map(|at| format!("export function g{at}(x: f32) {{ return x * {at}; }}\n"))
        .collect();
    let hover = |id, client: &Client| {
        frame(json!({ "id": id, "method": "textDocument/hover", "params": client.at(1, 18) }))
    };
    let messages = [
        client.change("a.shade.ts", range(9, 0, 0), &long),
        hover(100, &client),
        client.change("a.shade.ts", range(1, 18, 19), "y"),
        hover(101, &client),
        frame(json!({ "method": "$/cancelRequest", "params": { "id": 101 } })),
        hover(102, &client),
    ];
    client.write(messages.concat());
    assert_eq!(client.reply(100)["error"]["code"], -32801);
    assert_eq!(client.reply(101)["error"]["code"], -32800);
    assert!(client.reply(102)["result"]["contents"]["value"].as_str().unwrap().contains("y: f32"));
}

#[test]
fn edits_carry_their_version_if_the_client_takes_that() {
    let mut client = Client::spawn(Project::new(SOURCE));
    let capabilities = json!({ "workspace": { "workspaceEdit": { "documentChanges": true } } });
    client.result("initialize", json!({ "capabilities": capabilities }));
    client.open("a.shade.ts", &client.project.read("a.shade.ts"));
    let mut params = client.at(1, 18);
    params["newName"] = "y".into();
    let edit = client.result("textDocument/rename", params)["documentChanges"][0].take();
    assert_eq!(edit["textDocument"], json!({ "uri": client.uri("a.shade.ts"), "version": 2 }));
    assert_eq!(edit["edits"].as_array().unwrap().len(), 2);
}
