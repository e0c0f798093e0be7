use serde_json::{Value as Json, json};

use super::client::{Client, position, range};
use crate::project::Project;

const SOURCE: &str = "export function grow(xs: f32[], v: vec2) {
  let count = 0;
  for (let i = 0; i < xs.length; i++) xs[i] *= length(v.yx);
  console.log('first', xs[count]);
}";

fn labels(list: &Json) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|item| item["label"].as_str().unwrap()).collect()
}

fn execute(client: &mut Client, command: &str) -> i64 {
    client.send(
        "workspace/executeCommand",
        json!({ "command": command, "arguments": [client.at(2, 2)] }),
    )
}

#[test]
fn each_query_answers_in_the_protocols_terms() {
    let mut client = Client::editing(SOURCE);
    assert_eq!(
        client.query("hover", 2, 7)["contents"]["value"],
        "```typescript\nlet count: i32\n```"
    );
    let hints = client.query("inlayHint", 0, 0);
    assert_eq!(labels(&hints), [": i32", ": u32", "parallel"]);
    assert_eq!(hints[0]["position"], position(2, 11));
    let completions = client.query("completion", 3, 57);
    assert!(labels(&completions["items"]).contains(&"yy") && completions["isIncomplete"] == true);
    assert_eq!(completions["items"][0]["textEdit"]["range"], range(3, 56, 57));
    let help = client.query("signatureHelp", 3, 54);
    assert_eq!(help["signatures"][0]["parameters"][0]["label"], json!([7, 11]));
    assert_eq!(client.query("definition", 4, 28)[0]["range"], range(2, 6, 11));
    assert_eq!(client.query("documentHighlight", 2, 7).as_array().unwrap().len(), 2);
    assert_eq!(client.query("documentSymbol", 0, 0)[0]["selectionRange"], range(1, 16, 20));
    // `grow` is a declared function, and `xs` a declared parameter 5 columns on.
    let tokens = client.query("semanticTokens/full", 0, 0);
    assert_eq!(tokens["data"].as_array().unwrap()[..10], [1, 16, 4, 0, 1, 0, 5, 2, 11, 1]);
    assert_eq!(client.query("codeLens", 0, 0)[0]["command"]["command"], "typeshade.run");
}

#[test]
fn references_and_a_rename_reach_importers_that_are_not_open() {
    let project = Project::new("export const GAIN = 2;");
    project.write(
        "deep/user.ts",
        "\u{feff}'use typeshade'; import { GAIN } from '../a.shade.ts';\r\nconst K = GAIN;",
    );
    project.write(
        "node_modules/other/x.shade.ts",
        "'use typeshade'; import { GAIN } from '../../a.shade.ts';",
    );
    let mut client = Client::start(project);
    client.open("a.shade.ts", &client.project.read("a.shade.ts"));
    assert_eq!(client.query("references", 1, 14).as_array().unwrap().len(), 3);
    assert_eq!(client.query("prepareRename", 1, 14), range(1, 13, 17));
    let mut params = client.at(1, 14);
    params["newName"] = "BOOST".into();
    let edits = client.result("textDocument/rename", params.clone());
    let expected = [range(0, 26, 30), range(1, 10, 14)]
        .map(|range| json!({ "range": range, "newText": "BOOST" }));
    assert_eq!(edits["changes"][client.uri("deep/user.ts")], json!(expected));
    params["newName"] = "K".into();
    let refusal = client.ask("textDocument/rename", params);
    assert!(refusal["error"]["message"].as_str().unwrap().contains("user.ts:2"), "{refusal}");
    let symbols = client.result("workspace/symbol", json!({ "query": "k" }));
    assert_eq!(symbols[0]["location"]["uri"], client.uri("deep/user.ts"));
}

#[test]
fn a_quick_fix_mends_its_diagnostic() {
    let mut client = Client::editing("export function f(a: f32) { return lerp(a, 1, 0.5); }");
    let actions = client.query("codeAction", 1, 36);
    assert_eq!(actions[0]["kind"], "quickfix");
    let edit = &actions[0]["edit"]["changes"][client.uri("a.shade.ts")][0];
    assert_eq!(
        client.edit("a.shade.ts", edit["range"].clone(), edit["newText"].as_str().unwrap()),
        json!([])
    );
}

#[test]
fn the_wgsl_of_a_function_is_shown_as_a_document() {
    let mut client = Client::editing("export function f(a: f32) {\n  return a * 2;\n}");
    let id = execute(&mut client, "typeshade.showWgsl");
    let text = client.reply(id)["result"]["text"].take();
    assert_eq!(text, "fn f(a: f32) -> f32 {\n  return a * 2.0;\n}\n");
    let shown = client.expect(|message| message["method"] == "window/showDocument");
    let path = shown["params"]["uri"].as_str().unwrap().strip_prefix("file://").unwrap();
    assert_eq!(std::fs::read_to_string(path).unwrap(), text);
    client.result("shutdown", Json::Null);
    client.notify("exit", Json::Null);
    assert!(client.child.wait().unwrap().success());
    assert!(!std::fs::exists(path).unwrap());
}

#[test]
fn the_logs_of_a_run_are_hints_until_the_next_edit() {
    let mut client =
        Client::editing(&format!("// typeshade: run {{\"xs\": [2], \"v\": [3, 4]}}\n{SOURCE}"));
    let id = execute(&mut client, "typeshade.run");
    assert_eq!(client.reply(id)["result"]["finished"], true);
    client.expect(|message| message["method"] == "workspace/inlayHint/refresh");
    let hints = client.query("inlayHint", 0, 0);
    assert_eq!(labels(&hints), ["⇒ xs = [10]", ": i32", ": u32", "parallel", "first 10"]);
    assert_eq!(hints[4]["position"], position(5, 34));
    client.edit("a.shade.ts", range(0, 0, 0), " ");
    assert_eq!(labels(&client.query("inlayHint", 0, 0)).len(), 3);
}

#[test]
fn a_run_without_end_blocks_nothing_and_can_be_stopped() {
    let mut client =
        Client::editing("export function f(n: u32) {\n  while (n != 1) n += 2;\n  return n;\n}");
    let id = execute(&mut client, "typeshade.run");
    assert!(client.query("hover", 2, 9).is_object());
    client.notify("$/cancelRequest", json!({ "id": id }));
    assert_eq!(client.reply(id)["error"]["code"], -32800);
}
