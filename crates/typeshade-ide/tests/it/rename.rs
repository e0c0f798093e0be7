use std::path::Path;

use crate::editor::Editor;

fn renamed(mut editor: Editor, name: &str) -> Result<Vec<String>, String> {
    let edits = editor
        .ide
        .rename(editor.path, editor.offset, name, Vec::new)
        .map_err(|refusal| refusal.0)?;
    Ok(editor.all_edited(&edits))
}

/// Each `§` is `old` before and `fresh` after. `‹` and `›` enclose what only the result has.
fn renames(source: &str) {
    let before: String = source.split(['‹', '›']).step_by(2).collect();
    let after = source.replace(['‹', '›', '‸'], "").replace('§', "fresh");
    assert_eq!(renamed(Editor::new(&before.replace('§', "old")), "fresh"), Ok(vec![after]));
}

#[test]
fn every_use_is_renamed_and_no_namesake() {
    renames("function f(‸§: f32) { { const old = 1; } const g = () => § * 2; return g() + §; }");
    renames("const ‸§ = 4; function f(xs: array<f32, §>) { return xs[§ - 1]; }");
    renames("function f() { const ‸§ = 4; let xs: array<f32, §>; }");
    renames(
        "class ‸§<T> { v: T; } class B extends §<f32> {} function f(a: §<u32>[]) { return new §<f32>(); }",
    );
    renames("interface ‸§ { a: f32 } interface J extends § {} class C implements § { a = 1.; }");
    renames(
        "namespace ‸§ { export interface I { a: f32 } export const K = 1; } function f(i: §.I) { return §.K; }",
    );
    renames("function f<‸§>(a: §): § { const b: § = a; return b; }");
    renames(
        "class C { constructor(public ‸§: f32) { this.§ = § * 2; } } function f(c: C) { return c.§; }",
    );
    renames(
        "function ‸§(x: f32): f32 { return x; } export { § as other }; export const g = grad(§);",
    );
}

#[test]
fn a_shorthand_is_spelled_out() {
    renames("function f(‸§: f32) { return { ‹old: ›§ }; }");
    renames("interface P { old: f32 } function f(p: P) { const { ‹old: ›§ } = p; return ‸§; }");
    renames("interface P { ‸§: f32 } function f(old: f32): P { return { §‹: old› }; }");
    renames(
        "interface P { ‸§: f32 } function f(ps: array<P, 2>) { for (const { §‹: old› } of ps) console.log(old); }",
    );
    renames(
        "interface P { ‸§: f32 } interface Q { p: P } function f({ p: { §‹: old› } }: Q) { return old; }",
    );
}

#[test]
fn members_that_must_agree_are_renamed_together() {
    renames(
        "interface I { §(): f32 } class A implements I { §(): f32 { return 1; } }
         class B extends A { ‸§(): f32 { return super.§(); } } class C { old(): f32 { return 2; } }",
    );
    renames(
        "class A { v = 1.; get ‸§() { return this.v; } set §(v: f32) { this.v = v; } } function f(a: A) { a.§ += 1; }",
    );
    renames(
        "class A { ‸§ = 1.; } class B { § = 2.; } function get<T>(it: T): f32 { return it.§; }
         export function f(): f32 { return get(new A()) + get(new B()); }",
    );
}

#[test]
fn a_rename_crosses_files_and_stops_at_an_alias() {
    let library = "export function ‸half(x: f32): f32 { return x / 2; }";
    let main = "import { half, half as halve } from './lib.shade.ts'; function f() { return half(halve(1)); }";
    let expected = [library.replace("‸half", "mid"), main.replace("half", "mid")];
    assert_eq!(renamed(Editor::with_library(main, library), "mid").unwrap(), expected);
    let at_alias =
        Editor::with_library(&main.replace("(halve", "(‸halve"), &library.replace('‸', ""));
    assert_eq!(renamed(at_alias, "mid").unwrap(), [main.replace("halve", "mid")]);
}

#[test]
fn a_rename_that_would_change_the_program_is_refused() {
    for (source, name, reason) in [
        (
            "const K = 2.; function f(‸x: f32) { return x * K; }",
            "K",
            "would then mean something else at main.shade.ts:2",
        ),
        (
            "const ‸K = 2.; function f(x: f32) { return x * K; }",
            "x",
            "would then mean something else",
        ),
        (
            "function ‸g(x: f32) { return x; } function f() { return sin(1.); }",
            "sin",
            "would then mean",
        ),
        ("function f(‸a: f32, b: f32) { return a; }", "b", "would make an error"),
        ("function f(‸a: f32) { return a; }", "class", "would make an error"),
        ("function f(‸a: f32) { return a; }", "a b", "is not a name"),
        (
            "function f(‸a: f32) {\n const b = a + ;\n return a; }",
            "c",
            "main.shade.ts:3 may hide a use",
        ),
        ("function f(‸a: f32) {\n console.log(`${a}` + );\n}", "c", "may hide a use"),
        (
            "interface P { ‸old: f32 }\nexport function get<T extends P>(p: T) { return p.old; }",
            "fresh",
            "main.shade.ts:3 has no types",
        ),
        ("function f(a: f32) { return s‸in(a); }", "c", "part of the language"),
        (
            "import { hash32 } from 'typeshade/random'; function f() { return ‸hash32(1); }",
            "h",
            "belongs to a package",
        ),
    ] {
        let refusal = renamed(Editor::new(source), name).unwrap_err();
        assert!(refusal.contains(reason), "{source}: {refusal}");
    }
}

#[test]
fn a_swizzle_is_no_hidden_use_of_a_field() {
    let editor = Editor::new("class P { ‸x = 1.; } function f(v: vec2) { return v.x; }");
    assert!(renamed(editor, "y").unwrap()[0].ends_with("v.x; }"));
}

#[test]
fn packages_and_plain_files_are_never_edited() {
    for (file, text, source, owner) in [
        (
            "/app/node_modules/pkg/shape.shade.ts",
            "'use typeshade'; export interface Shape { area(): f32 }",
            "import { Shape } from './node_modules/pkg/shape.shade.ts';
             class C implements Shape { ‸area(): f32 { return 1; } }",
            "a package",
        ),
        (
            "/app/gain.ts",
            "export const GAIN = 2;",
            "import { GAIN } from './gain.ts'; function f() { return ‸GAIN; }",
            "a plain TypeScript file",
        ),
    ] {
        let mut editor = Editor::new(source);
        editor.ide.set_file(Path::new(file), text);
        let refusal = renamed(editor, "fresh").unwrap_err();
        assert!(refusal.contains(owner), "{refusal}");
    }
}

#[test]
fn an_abandoned_rename_gives_no_edits() {
    struct Abandoned;
    impl typeshade_ide::Project for Abandoned {
        fn shaders(&self) -> Vec<std::path::PathBuf> {
            Vec::new()
        }
        fn is_abandoned(&self) -> bool {
            true
        }
    }
    let mut editor = Editor::new("export function ‸f() {}");
    assert!(editor.ide.rename(editor.path, editor.offset, "g", Abandoned).is_err());
}

#[test]
fn a_parameter_is_renamed_in_the_inputs_of_its_run() {
    renames("// typeshade: run {\"p\": {\"old\": 1}, \"§\": 5}\nfunction f(‸§: f32) { return §; }");
}
