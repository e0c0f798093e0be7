//! The text form: the corners that no golden has, and its errors.

use typeshade_ir::*;

fn error(text: &str) -> String {
    Module::parse("test.ir", text).unwrap_err().to_string()
}

#[test]
fn odd_names_numbers_and_effects_read_back() {
    let text = r#"enable clip_distances
derivative_uniformity off
struct `vec2` {  }
struct `vec2`'2 as "a\u{22}b\u{a}" { x: f32 align(16) size(32), x: mat2x3<f64>, `0`: bool }
workgroup tile: array<atomic<u32>> of length `length`
override `length`: u32 = 4u
const odd: vec4 = [bits<f32>(0xffc00001), bits<f32>(0x7f800000), -0.0f, 1e-45f]
generated private `call`: `vec2` = []

fn f(let.0: `vec2`'2 as "this", inout let ref.1: i32) -> bool effects(logs, uses tile) {
  var generated generated.2: i32 = -(1i)
  generated.2 <<= known(1u, -5..=5, non_zero, within tile)
  generated.2 = -1i - -2147483648i
  let.0.#1[0i].zyx
  console.table("`", template("", Math.round(1.5d)))
  return let.0.`0` == (`length` < 2u)
}

generated fn f'2(s.0: `vec2`'2, inout n.1: i32) {
  call f(s.0, n.1) effects()
}

export `two words` = f'2
"#;
    let module = Module::parse("test.ir", text).unwrap();
    assert_eq!(module.to_string(), text);
    assert_eq!(module.functions[1].id(), FuncId::generated("f"));
    assert!(!module.functions[0].id().is_generated());
}

#[test]
fn a_struct_still_stands_for_what_it_stood_for() {
    let text = "struct Pair { item0: f32, item1: i32 } tuple
generated struct Maybe { value: Pair, present: bool } optional
generated struct Few { items: array<Maybe, 4>, count: u32 } stack
generated struct Plain { value: f32, present: bool }

fn f(a.0: Pair, b.1: Maybe, c.2: Few, d.3: Plain) {
}
";
    let module = Module::parse("test.ir", text).unwrap();
    assert_eq!(module.to_string(), text);
    let params = module.functions[0].signature.params.iter();
    assert_eq!(
        Vec::from_iter(params.map(|param| param.ty.wrapper())),
        [Some(Wrapper::Tuple), Some(Wrapper::Optional), Some(Wrapper::Stack), None]
    );
    assert!(error("struct Odd { value: f32 } optional").contains("this is no optional"));
}

#[test]
fn locals_keep_the_order_of_their_numbers() {
    let module = Module::parse("", "fn f(a.70: u32) { let b.5: u32 = a.70 }").unwrap();
    assert_eq!(module.to_string(), "fn f(a.1: u32) {\n  let b.0: u32 = a.1\n}\n");
}

#[test]
fn the_verifier_points_into_the_text_and_stored_text_into_the_source() {
    let module =
        Module::parse("test.ir", "fn f() {\n  // why\n  let a.0: u32 = 1u\n  a.0 = 2u\n}").unwrap();
    let stored = Module::parse("", &module.to_stored([])).unwrap();
    for module in [module, stored] {
        let fault = verify(&module, Sugar::Allowed).unwrap_err();
        assert_eq!(module.sources.locate(fault.origin).unwrap().to_string(), "test.ir:4:9");
    }
}

#[test]
fn errors_have_their_line_and_column() {
    for (text, expected) in [
        ("fn f() {\n  x.0 = 1u\n}", "line 2, column 3: `x.0` is not declared before this"),
        ("fn f() {\n\n  1u + 1i\n}", "line 3, column 3: `+` does not take (u32, i32)"),
        ("fn f() { sin() }", "line 1, column 10: `sin` does not take ()"),
        ("fn f() { 1u + 2u + 3u }", "line 1, column 10: an operator inside another needs brackets"),
        ("fn f() { 1 }", "line 1, column 10: a number ends in its type: `i`, `u`, `f` or `d`"),
        ("fn f() { call f() }", "line 1, column 15: no function `f` is declared before this"),
        ("fn f() {}\nfn f() {}", "line 2, column 4: `f` is declared twice"),
        ("fn f() {\n", "line 2, column 1: expected an expression, but the line ends"),
        ("uniform é: vec5", "line 1, column 12: no type `vec5` is declared before this"),
        ("function f() {}", "line 1, column 1: expected a declaration, but found `function`"),
    ] {
        assert_eq!(error(text), expected);
    }
    assert!(error("stored \"0.0.0\"").contains("version 0.0.0 stored this"));
}

#[test]
fn nesting_without_end_is_an_error() {
    for (start, level) in
        [("fn f() ", "{"), ("fn f() {", "("), ("uniform u: ", "array<"), ("const c: f32 = ", "[")]
    {
        assert!(error(&format!("{start}{}", level.repeat(100_000))).contains("nested more than"));
    }
    let deepest = format!("fn f() {}{}", "{".repeat(2049), "}".repeat(2049));
    verify(&Module::parse("", &deepest).unwrap(), Sugar::Removed).unwrap();
}
