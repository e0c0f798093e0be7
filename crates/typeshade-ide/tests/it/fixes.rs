use typeshade_ide::{Ide, Span, TextEdit};

use crate::editor::{Editor, main_path};

/// The program after the first fix, which must leave no problem.
fn fixed(source: &str) -> String {
    let mut editor =
        Editor::with_library(source, "export function blur(x: f32): f32 { return x; }");
    let fixes = editor.ide.fixes(editor.path, Span { start: 0, end: u32::MAX }, Vec::new);
    let edits = &fixes.first().unwrap_or_else(|| panic!("no fix for {source}")).edits;
    let after = editor.edited(editor.path, edits);
    editor.ide.set_file(editor.path, format!("'use typeshade';\n{after}"));
    assert_eq!(editor.ide.check(editor.path), [], "{after}");
    after
}

#[test]
fn a_fix_mends_its_problem() {
    for (source, part) in [
        ("export function f(a: f32) { return lerp(a, 1, 0.5); }", "return mix(a"),
        ("export function f(größe: f32) { /* 😀 */ return grösse; }", "return größe;"),
        ("export function f(a: float) {}", "a: f32"),
        ("interface P { mass: f32 } export function f(p: P) { return p.mas; }", "p.mass;"),
        ("interface P { mass: f32 } export function f(): P { return { mas: 1 }; }", "{ mass: 1 }"),
        (
            "@compute([1]) export function f(@builtin('global_invocation_i') id: vec3u) {}",
            "'global_invocation_id'",
        ),
        (
            "interface A { speed: f32 } function f(sped: f32): A { return { sped }; }",
            "{ speed: sped }",
        ),
        (
            "interface A { speed: f32 } function f(a: A) { const { sped } = a; return sped; }",
            "{ speed: sped }",
        ),
        ("function f(speed: f32) { const o = { sped }; return o.sped; }", "{ sped: speed }"),
        ("function f(x: f32) { const y = x; y = 2; return y; }", "let y"),
        ("const SIZE = 2; function f(xs: array<f32, SIZ>) {}", "SIZE>"),
        (
            "import { blur as b } from './lib.shade'; function f() { return blur(1); }",
            "{ blur, blur as b }",
        ),
        ("import { blor } from './lib.shade.ts';", "{ blur }"),
        ("export function f(a: i32, b: u32) { return a + b; }", "32("),
        (
            "export function f(a: f32) { return blur(a); }",
            "import { blur } from \"./lib.shade.ts\";\n",
        ),
        ("export function f(a: u32) { return hash32(a); }", "from \"typeshade/random\""),
        (
            "export function f(a: f32[]) {\n  for (let i = 1; i < a.length; i++) a[i] = sin(a[i - 1]);\n}",
            "  // typeshade: serial\n  for",
        ),
    ] {
        assert!(fixed(source).contains(part), "{}", fixed(source));
    }
}

#[test]
fn a_missing_directive_goes_after_a_byte_order_mark_with_the_line_break_of_the_file() {
    let (mut ide, source) = (Ide::new(Default::default()), "\u{feff}export const K = 1;\r\n");
    ide.set_file(main_path(), source);
    let fixes = ide.fixes(main_path(), Span { start: 0, end: 9 }, Vec::new);
    assert_eq!(
        TextEdit::apply(source, &fixes[0].edits),
        "\u{feff}\"use typeshade\";\r\nexport const K = 1;\r\n"
    );
}
