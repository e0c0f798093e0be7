use crate::editor::Editor;

fn hover(source: &str) -> String {
    hover_in(Editor::new(source))
}

fn hover_in(mut editor: Editor) -> String {
    let hover = editor.ide.hover(editor.path, editor.offset);
    hover.map(|hover| [vec![hover.code], hover.notes].concat().join("\n")).unwrap_or_default()
}

#[test]
fn a_name_shows_the_type_that_the_compiler_gave_it() {
    for (source, expected) in [
        ("export function f(xs: vec4u) { let n = 0; n += xs.x; return ‸n; }", "let n: u32"),
        ("export function f(v: vec3) { return v.x‸y; }", "xy: vec2"),
        ("export function f(v: vec3) { return v ‸* 2; }", "vec3"),
        (
            "export function ‸f(x: number, up = true) { return x / 2; }",
            "function f(x: f32, up?: bool): f32",
        ),
        ("class C { ‸hits = 0; bump() { this.hits++; } }", "C.hits: i32"),
        ("class C { constructor(public ‸size: f32) {} }", "C.size: f32"),
        ("class C { static ‸make<T>(x: T): T { return x; } }", "static C.make<T>(x: T): T"),
        ("enum Kind { Solid, ‸Glass }", "Kind.Glass = 1"),
        ("type ‸Colour = vec3;", "type Colour = vec3"),
        (
            "function f(xs: array<f32, 4>) { const ‸g = (x: f32) => x > 0; return xs.some(g); }",
            "function g(x: f32): bool",
        ),
        ("function f(xs: array<u32, 4>) { return xs.map(‸x => x + 1); }", "x: u32"),
        ("function f() { const o = { far: 2.5 }; return o.f‸ar; }", "far: f32"),
        ("function f(v: vec2) { const broken = ; const ‸w = v.x; }", "const w: f32"),
        ("function f(v: vec2) { ret‸urn v; }", ""),
    ] {
        assert_eq!(hover(source), expected, "{source}");
    }
}

#[test]
fn a_helper_of_numbers_shows_what_its_calls_make_of_it() {
    let helper = "function twice(‸n: number) { return n * 2; }";
    assert_eq!(
        hover(&format!("{helper} export function f(i: i32): i32 {{ return twice(i); }}")),
        "n: i32"
    );
    let both = format!(
        "{helper} export function f(i: i32, x: f32): f32 {{ return f32(twice(i)) + twice(x); }}"
    );
    assert!(hover(&both).starts_with("n: i32 | f32"), "{}", hover(&both));
}

#[test]
fn a_library_has_the_types_of_the_open_program_that_imports_it() {
    let main = "import { half } from './lib.shade.ts'; export function f(v: vec2): vec2 { return half(v); }";
    let library = "export function half<T>(whole: T): T { const ‸part = whole / 2; return part; }";
    assert_eq!(hover_in(Editor::with_library(main, library)), "const part: vec2");
}

#[test]
fn a_constant_number_says_what_it_is_at_this_use() {
    let source =
        "/** Cells on a side. */\nconst N = 64;\nexport function f(i: u32): u32 { return i % ‸N; }";
    assert_eq!(
        hover(source),
        "const N = 64\nCells on a side.\nEach use gives this number its type. Here it is `u32`."
    );
}

#[test]
fn a_comment_above_a_decorator_belongs_to_the_function() {
    let source = "// Unrelated.\n\n// Paints\n// it red.\n@fragment\nexport function ‸paint(): vec4 { return vec4(1); }";
    assert_eq!(hover(source), "function paint(): vec4\nPaints\nit red.");
}

#[test]
fn a_builtin_shows_its_form_its_meaning_and_its_accuracy() {
    let text = hover("export function f(v: vec3): vec3 { return Math.sq‸rt(v); }");
    let expected = "Math.sqrt(x: T): T\nHere it gives `vec3`.\nThe square root.\nAccuracy on a GPU: 10 ULP (Rule 9.20).";
    assert_eq!(text, expected);
    assert!(hover("function f(v: ve‸c3) {}").starts_with("type vec3\nA vector of 3"));
    assert!(hover("@comp‸ute([1]) export function f() {}").starts_with("@compute("));
    assert!(
        hover("function f(xs: array<f32, 2>) { return xs.inde‸xOf(1); }")
            .starts_with("array.indexOf(")
    );
}

#[test]
fn a_buffer_shows_its_binding_and_layout() {
    let text = hover(
        "interface Light { at: vec3; power: f32 }
         interface Scene { time: f32; sun: Light; tints: array<f32, 2> }
         declare const first: storage<array<f32>>;
         declare const ‸scene: uniform<Scene>;
         @compute([1]) export function f() { first[0] = scene.time; }",
    );
    // WGSL aligns a `vec3` to 16 bytes, and pads the elements of a uniform array to that.
    for line in [
        "A uniform buffer at group 0, binding 1: 64 bytes, aligned to 16.",
        "| 16 | 16 | `sun` | `Light` |",
        "| 28 | 4 | `sun.power` | `f32` |",
        "| 32 | 2 × 16 | `tints` | `array<f32, 2>` |",
    ] {
        assert!(text.contains(line), "{text}");
    }
    assert!(hover("export function f(‸ps: vec3[]) {}").contains("n × 16 bytes"));
}

#[test]
fn a_function_keeps_its_types_while_a_block_and_its_statement_are_unfinished() {
    let source =
        "function f(v: vec2) {\n  const ‸w = v * 2;\n  if (w.x > 0) { w.y -\n  return w;\n}";
    let mut editor = Editor::new(source);
    assert_eq!(editor.ide.hover(editor.path, editor.offset).unwrap().code, "const w: vec2");
    assert_eq!(editor.ide.check(editor.path).len(), 1);
}

#[test]
fn a_plain_comment_and_a_type_stay_text() {
    let mut editor = Editor::new("// an array<f32> of a*b, as in `a*b`\ninterface ‸P { x?: f32 }");
    let notes = editor.ide.hover(editor.path, editor.offset).unwrap().notes;
    assert_eq!(notes[0], r"an array\<f32\> of a\*b, as in `a*b`");
    assert!(notes[1].contains(r"`f32 \| undefined`"), "{notes:?}");
}
