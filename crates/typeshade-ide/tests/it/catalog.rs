//! The documented names against those that the compiler knows.

use typeshade::Code;
use typeshade::ir::Builtin;
use typeshade_ide::{Completion, Kind};

use crate::editor::Editor;

fn offered(source: &str) -> Vec<Completion> {
    let mut editor = Editor::new(source);
    let found = editor.ide.completions(editor.path, editor.offset, Vec::new).items;
    found
        .into_iter()
        .filter(|item| item.kind != Kind::Keyword && !item.documentation.is_empty())
        .collect()
}

#[test]
fn every_builtin_and_every_method_of_an_array_is_documented() {
    let values = offered("function f() { ‸ }");
    for name in Builtin::predeclared().map(Builtin::name) {
        assert!(values.iter().any(|item| item.label == name), "{name}");
    }
    let mut editor = Editor::new("export function f(xs: f32[]) { xs.nothing(); }");
    let listing = editor.ide.check(editor.path)[0].remedy.clone();
    let methods = offered("function f(xs: f32[]) { xs.‸ }");
    let known: Vec<_> = listing.split_once("one of ").unwrap().1.split(", ").collect();
    assert!(known.len() > 20, "{listing}");
    known.iter().for_each(|name| assert!(methods.iter().any(|item| item.label == *name), "{name}"));
}

#[test]
fn the_compiler_knows_every_name_that_is_offered() {
    for (form, least) in [
        ("function f() { ‸; }", 200),
        ("function f() { Math.‸; }", 40),
        ("function f() { Number.‸; }", 12),
        ("function f(x: ‸) {}", 80),
    ] {
        let items = offered(form);
        assert!(items.len() >= least, "{form}: {}", items.len());
        // `AnyClass` only bounds the base of a mixin.
        let uses =
            items.iter().filter(|item| item.label != "AnyClass").enumerate().map(|(at, item)| {
                form.replace('‸', &item.label).replace(" f(", &format!(" g{at}("))
            });
        let mut editor = Editor::new(&uses.collect::<Vec<_>>().join("\n"));
        for problem in editor.ide.check(editor.path).to_vec() {
            let is_unknown = matches!(
                problem.code,
                Code::UnknownName | Code::UnknownFunction | Code::UnknownType
            );
            let said = &problem.message;
            assert!(
                !(is_unknown && (said.contains("not declared") || said.contains("has no"))),
                "{said}"
            );
        }
    }
}
