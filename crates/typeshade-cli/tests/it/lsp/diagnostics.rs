use serde_json::{Value as Json, json};

use super::client::{Client, range};
use crate::project::Project;

const MAIN: &str = "import { half } from './grüße lib.shade.ts';\nexport function f(v: vec2): vec2 { return half(v); }";
const LIBRARY: &str = "grüße lib.shade.ts";
const HALF: &str = "'use typeshade';\nexport function half<T>(x: T): T { return x / 2; }";

fn with_library() -> Client {
    let project = Project::new(MAIN);
    project.write(LIBRARY, HALF);
    let mut client = Client::start(project);
    assert_eq!(client.open("a.shade.ts", &client.project.read("a.shade.ts")), json!([]));
    client
}

#[test]
fn diagnostics_are_those_of_check() {
    let source = "export function f(a: f32[], n: i32, m: u32) {\n  const x = nothing;\n  a[0] = f32(n + m);\n}";
    let project = Project::new(source);
    let (_, output, _) = project.typeshade("check a.shade.ts --format json", "");
    let expected: Json = serde_json::from_str(&output).unwrap();
    let mut client = Client::start(project);
    let found = client.open("a.shade.ts", &client.project.read("a.shade.ts"));
    let (found, expected) =
        (found.as_array().unwrap(), expected["diagnostics"].as_array().unwrap());
    assert_eq!((found.len(), expected.len()), (2, 2));
    for (found, expected) in found.iter().zip(expected) {
        let start = &found["range"]["start"];
        assert_eq!(found["code"], expected["code"]);
        assert_eq!(start["line"].as_u64().unwrap() + 1, expected["line"]);
        assert_eq!(start["character"].as_u64().unwrap() + 1, expected["column"]);
        assert!(
            found["message"].as_str().unwrap().starts_with(expected["message"].as_str().unwrap())
        );
    }
}

#[test]
fn an_unsaved_edit_reaches_the_importer_and_closing_undoes_it() {
    let mut client = with_library();
    client.open(LIBRARY, HALF);
    assert_eq!(client.edit(LIBRARY, range(1, 16, 20), "third"), json!([]));
    assert_eq!(client.published("a.shade.ts")[0]["range"], range(1, 9, 13));
    client
        .notify("textDocument/didClose", json!({ "textDocument": { "uri": client.uri(LIBRARY) } }));
    assert_eq!(client.published("a.shade.ts"), json!([]));
}

#[test]
fn a_closed_file_gets_the_problems_that_an_open_program_finds_in_it() {
    let mut client = with_library();
    client
        .project
        .write(LIBRARY, format!("\u{feff}{}", HALF.replace('\n', "").replace("x / 2", "x.zz")));
    let change = json!({ "uri": client.uri(LIBRARY), "type": 2 });
    client.notify("workspace/didChangeWatchedFiles", json!({ "changes": [change] }));
    assert_eq!(client.published(LIBRARY)[0]["range"], range(0, 60, 62));
    client.edit("a.shade.ts", Json::Null, "'use typeshade';");
    assert_eq!(client.published(LIBRARY), json!([]));
}

#[test]
fn positions_count_utf16_units_with_any_line_break() {
    let mut client = Client::start(Project::new(""));
    for line_break in ["\n", "\r\n", "\r"] {
        let line = "export function f(速さ: f32) { /* 😀𝑥 */ return 速さ + größe; }";
        let column = |word| line[..line.rfind(word).unwrap()].encode_utf16().count() as u32;
        let found =
            client.open("a.shade.ts", &["'use typeshade';", "// 😀", line].join(line_break));
        let unknown = range(2, column("größe"), column("größe") + 5);
        assert_eq!(found[0]["range"], unknown);
        assert_eq!(
            client.query("hover", 2, column("速さ") + 1)["range"],
            range(2, column("速さ"), column("速さ") + 2)
        );
        assert_eq!(client.edit("a.shade.ts", unknown, "速さ"), json!([]));
    }
}

#[test]
fn a_file_that_is_no_shader_is_left_alone() {
    let mut client = Client::start(Project::new(""));
    assert_eq!(client.open("app.ts", "document.title = await fetch('x');"), json!([]));
    assert_eq!(client.open("b.shade.ts", "export const K = 1;")[0]["code"], "TS8001");
}

#[test]
fn a_program_typed_key_by_key_ends_without_diagnostics() {
    let source = include_str!("../../../../../goldens/examples/heat.shade.ts");
    let mut client = Client::start(Project::new(""));
    let mut found = client.open("a.shade.ts", "");
    let mut faulty = 0;
    for (line, text) in (0..).zip(source.split_inclusive('\n')) {
        for (column, key) in (0..).zip(text.chars()) {
            found = client.edit("a.shade.ts", range(line, column, column), &key.to_string());
            faulty += usize::from(found != json!([]));
        }
    }
    assert_eq!(found, json!([]));
    assert!(faulty > source.len() / 2);
}

#[test]
fn an_edit_to_an_importer_refreshes_the_hints_of_an_open_library() {
    let mut client = with_library();
    client.open(LIBRARY, HALF);
    let is_refresh = |message: &Json| message["method"] == "workspace/inlayHint/refresh";
    client.expect(is_refresh);
    client.edit(
        "a.shade.ts",
        Json::Null,
        &format!("'use typeshade';{MAIN}").replace("vec2", "f32"),
    );
    client.expect(is_refresh);
}
