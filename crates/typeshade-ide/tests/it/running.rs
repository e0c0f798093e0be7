use typeshade::runtime::{Runtime, Tier};

use crate::editor::Editor;

/// The lines of the notes count from the first of the source, as 1.
fn notes(source: &str) -> Result<Vec<(u32, String)>, String> {
    let mut editor = Editor::new(source);
    let run = editor.ide.run(editor.path, editor.offset).map_err(|refusal| refusal.0)?;
    let notes = run.perform(Runtime::new(Tier::Oracle)).notes;
    Ok(notes.into_iter().map(|note| (note.line, note.label)).collect())
}

fn has_notes(source: &str, expected: &[(u32, &str)]) {
    let expected = expected.iter().map(|(line, label)| (*line, label.to_string()));
    assert_eq!(notes(source), Ok(expected.collect()));
}

#[test]
fn logs_and_the_result_stand_beside_their_lines() {
    has_notes(
        "// typeshade: run {\"xs\": [3, 4]}
         export function ‸f(xs: f32[], k: f32): f32 {
           for (let i = 0; i < xs.length; i++) {
             xs[i] *= k;
             console.log('x', xs[i]);
           }
           console.warn('done');
           return xs[0];
         }",
        &[(5, "2× x 6 │ x 8"), (7, "warn: done"), (2, "⇒ 6, xs = [6, 8]")],
    );
}

#[test]
fn a_function_that_is_not_exported_runs_on_samples() {
    has_notes(
        "interface P { at: vec2; n: u32 }\nfunction ‸f(p: P) { return p.at.y + f32(p.n); }",
        &[(2, "⇒ 4")],
    );
}

#[test]
fn a_function_runs_whatever_name_it_is_exported_by() {
    let source = "function ‸f() { return 1; } function g() { return 2; }";
    has_notes(&format!("{source} export {{ g as f }};"), &[(1, "⇒ 1")]);
    has_notes(&format!("{source} export {{ f as h }};"), &[(1, "⇒ 1")]);
}

#[test]
fn a_trap_stands_at_its_line() {
    let found = notes("// typeshade: run {\"i\": 99}\nexport function ‸f(xs: f32[], i: i32) {\n  return xs[i];\n}").unwrap();
    assert!(
        matches!(&found[..], [(3, label)] if label.contains("trap") && label.contains("99")),
        "{found:?}"
    );
}

#[test]
fn what_cannot_run_says_why() {
    assert!(
        notes("// typeshade: run {x}\nfunction ‸f(x: f32) {}")
            .unwrap_err()
            .contains("not one JSON object")
    );
    assert!(notes("function ‸f<T>(x: T) {}").unwrap_err().contains("run a caller"));
    assert!(notes("function ‸f() { return y; }").unwrap_err().contains("has errors"));
}

#[test]
fn the_samples_can_be_written_above_the_function() {
    let source = "@compute([1])\nexport function ‸f() { xs[0] = 1; }\ndeclare const xs: storage<array<u32, 2>>;";
    let mut editor = Editor::new(source);
    let edit = editor.ide.write_inputs(editor.path, editor.offset).unwrap();
    assert!(
        editor
            .edited(editor.path, &[edit])
            .starts_with("// typeshade: run {\"xs\":[0,1]}\n@compute")
    );
}

#[test]
fn samples_are_values_that_the_declaration_allows() {
    for (parameter, result) in
        [("m: 'a' | 'b'", "⇒ 0"), ("m: Mode", "⇒ 0"), ("m: E", "⇒ 10"), ("m = 7", "⇒ 7")]
    {
        let types = "type Mode = 'a' | 'b'; enum E { A = 10, B = 20 }";
        has_notes(&format!("{types} function ‸f({parameter}) {{ return m; }}"), &[(1, result)]);
    }
}

#[test]
fn a_long_array_is_cut_and_lost_logs_are_counted() {
    let mut editor = Editor::new(
        "// typeshade: run {\"xs\": {\"zeros\": 20000000}}\n
         export function ‸f(xs: f32[]) { xs[0] = 1; console.log(1); console.log(2); }",
    );
    let run = editor.ide.run(editor.path, editor.offset).unwrap();
    let report = run.perform(Runtime::new(Tier::Oracle).with_event_limit(1));
    let label = &report.notes.last().unwrap().label;
    assert!(label.starts_with("⇒ (the last 1 logs are left out), xs = [1, 0, 0"), "{label}");
}
