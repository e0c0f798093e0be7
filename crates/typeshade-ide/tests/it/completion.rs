use crate::editor::Editor;

const LIBRARY: &str = "export function blur(x: f32): f32 { return x; } export interface Tap { at: vec2 } function hidden() {}";
const SCENE: &str = "import { blur } from './lib.shade.ts';
import * as lib from './lib.shade.ts';
const GAIN = 2.;
enum Kind { Solid, Glass }
interface Hit { distance: f32; normal: vec3 }
class Ray {
  static made = 0;
  private secret = 1.;
  constructor(public from: vec3, public way: vec3) {}
  at(t: f32): vec3 { return this.from + this.way * t; }
}
";

fn labels(source: &str) -> Vec<String> {
    let mut editor = Editor::with_library(source, LIBRARY);
    let before = editor.ide.check(editor.path).to_vec();
    let found = editor.ide.completions(editor.path, editor.offset, Vec::new);
    editor.ide.file_changed(editor.path);
    assert_eq!(editor.ide.check(editor.path), before, "asking changed the program");
    found.items.into_iter().map(|item| item.label).collect()
}

/// A name after `!` must not be offered.
fn offers(source: &str, expected: &str) {
    let labels = labels(source);
    for name in expected.split(' ') {
        let is_offered = labels.iter().any(|label| label == name.trim_start_matches('!'));
        assert_eq!(is_offered, !name.starts_with('!'), "{name} in {source}\n{labels:?}");
    }
}

fn in_function(code: &str) -> String {
    format!(
        "{SCENE}export function f(ray: Ray, rays: array<Ray, 2>, v: vec2) {{\n  const near = 1.5 * v.x;\n  {code}\n  const later = 2;\n}}\nfunction after() {{}}"
    )
}

#[test]
fn members_are_offered_however_broken_the_statement_is() {
    for code in [
        "ray.‸",
        "ray.‸;",
        "ray.fr‸",
        "const d = length(ray.‸",
        "const d = length(ray.‸);",
        "const d = mix(unknown, ray.‸, ",
        "if (ray.‸",
        "if (near > ray.‸) {\n  }",
        "if (near > ray.‸ {\n  }",
        "for (let i = 0; i < rays[i].‸",
        "for (const each of rays) { each.‸ }",
        "while (near < rays[0].‸",
        "const c = near > 0 ? ray.‸",
        "const hit: Hit = { distance: 1, normal: ray.‸",
        "const hit: Hit = {\n distance: 1,\n normal: ray.‸\n };",
        "rays.map(each => each.‸",
        "rays.forEach((each) => { const t = each.‸ });",
        "return ray.‸",
        "const x = 1 + + * new Ray(vec3(0), vec3(1)).‸",
        "const other = (;\n ray.‸",
        "console.log(`at ${ray.‸}`);",
        "rays.find(each => each.way.x > 0)?.‸",
        "switch (1) { case 1: ray.‸",
    ] {
        offers(&in_function(code), "from way at !secret !made !constructor !near");
    }
}

#[test]
fn an_argument_has_the_fields_of_its_parameter() {
    let takers =
        "function h(n: f32, hit: Hit) {} class K { constructor(hit: Hit) {} m(hit: Hit) {} }";
    for code in ["h(1, { ‸ })", "h(1, { distance: 1, ‸", "new K({ ‸ })", "k.m({ ‸ })"] {
        offers(&format!("{SCENE}{takers}\nfunction f(k: K) {{\n {code}\n}}"), "normal !GAIN");
    }
}

#[test]
fn the_parameters_of_a_function_that_nothing_calls_have_members() {
    offers("function g<T>(v: vec3, t: T) { return v.‸ }", "xyz");
    offers("function g(v: vec3, f: (x: f32) => f32) { return v.‸ }", "xyz");
}

#[test]
fn a_function_that_is_not_closed_yet_has_completions() {
    offers(
        &format!("{SCENE}function f(ray: Ray) {{\n  if (true) {{\n    return dot(ray.‸"),
        "from at",
    );
    offers(
        &format!("{SCENE}function f(ray: Ray) {{\n  const t = ra‸\nfunction g() {{}}"),
        "ray GAIN",
    );
}

#[test]
fn each_kind_of_receiver_has_its_own_members() {
    offers(&in_function("Ray.‸"), "made !from");
    offers(&in_function("Kind.‸"), "Solid Glass");
    offers(&in_function("lib.‸"), "blur Tap !hidden");
    offers(&in_function("Math.‸"), "sqrt PI imul !dot");
    offers(&in_function("console.‸"), "log table");
    offers(&in_function("rays.‸"), "length map !from");
    offers(&in_function("const o = { far: near }; o.‸"), "far");
    offers(&in_function("const { ‸ } = ray;"), "from way !at");
    offers(&in_function("const hit: Hit = { ‸ };"), "distance normal");
    offers("class C { private a = 1.; #b = 2.; f() { return this.‸ } }", "a #b f");
}

#[test]
fn swizzles_fit_the_vector_and_go_on_from_what_is_typed() {
    offers(&in_function("v.‸"), "x y xy r g rg !z !xyz");
    offers(&in_function("ray.at(1).zy‸"), "zy zyx zyz xyz !zyw");
}

#[test]
fn names_are_those_in_scope() {
    offers(
        &in_function("const d = ‸"),
        "near ray GAIN blur after Ray dot vec3 Math return !later !Hit",
    );
    offers(&in_function("{ const inner = 1; } ‸"), "near !inner");
    offers(&in_function("for (let i = 0; i < ‸"), "i near");
    offers(&in_function("if (near > 0) { const a = 1; } else { const b = mix(‸ }"), "near !a");
    offers(&in_function("rays.map(each => ‸"), "each near");
    offers(&in_function("let t: ‸"), "Hit Ray f32 vec3 !near !dot");
    offers(&format!("{SCENE}function g(a: array<‸"), "Hit f32 !GAIN");
    offers(&format!("{SCENE}exp‸"), "export function");
    assert_eq!(labels(&in_function("const d = ‸"))[0], "ray");
}

#[test]
fn imports_offer_files_and_their_exports() {
    offers("import { ‸ } from './lib.shade.ts';", "blur Tap !hidden !dot");
    offers("import { blur, T‸ } from './lib.shade.ts';", "Tap");
    offers("import { ‸ } from 'typeshade/random';", "hash32");
    offers("import { blur } from './‸", "./lib.shade.ts typeshade/algorithms !./main.shade.ts");
    offers("import { blur } from \"‸\";", "./lib.shade.ts");
}

#[test]
fn decorators_and_their_strings_are_offered() {
    offers("@‸\nexport function f() {}", "compute vertex !dot");
    offers("@compute([1]) export function f(@builtin('‸') id: vec3u) {}", "global_invocation_id");
}

#[test]
fn nothing_is_offered_in_comments_labels_numbers_or_new_names() {
    for code in [
        "// ray.‸",
        "/* r‸ */",
        "console.log('r‸');",
        "const x = 1.‸",
        "const x = 2‸",
        "const fre‸ = 1;",
        "unknown.‸",
    ] {
        assert_eq!(labels(&in_function(code)), [""; 0], "{code}");
    }
}
