//! The verifier, on which the other tests rest, notices a broken module; and the IR's text form.

use std::sync::Arc;

use typeshade_ir::*;

use crate::lowering::compile;

const SOURCE: &str = "
    let calls: u32 = 0;
    function tick(): u32 { calls += 1; return calls; }
    export function f(n: u32): u32 { const twice = n * 2; return twice + tick(); }";

fn fault_after(damage: impl FnOnce(&mut Function)) -> String {
    let mut module = compile(SOURCE);
    damage(Arc::make_mut(&mut module.functions[1]));
    verify(&module, Sugar::Allowed).unwrap_err().fault
}

#[test]
fn each_kind_of_damage_is_named() {
    let retype = |f: &mut Function| f.locals.values_mut().last().unwrap().ty = Type::I32;
    assert_eq!(fault_after(retype), "`u32` stands where `i32` must");
    assert_eq!(fault_after(|f| f.body.swap(0, 1)), "`twice` is out of scope");
    assert_eq!(fault_after(|f| f.body.push(f.body[1].clone())), "an expression has two parents");
    assert_eq!(fault_after(|f| f.body[1].kind = StmtKind::Break(0)), "a jump has no target");
    let forget = |f: &mut Function| f.signature_mut().effects = Effects::default();
    assert!(fault_after(forget).starts_with("its signature lacks"));
}

#[test]
fn sugar_and_the_order_of_functions_are_checked() {
    let mut module = compile(SOURCE);
    assert_eq!(verify(&module, Sugar::Removed).unwrap_err().fault, "a nested writing call remains");
    module.functions.reverse();
    let fault = verify(&module, Sugar::Allowed).unwrap_err().fault;
    assert_eq!(fault, "`tick` does not come before its caller");
}

#[test]
fn the_text_form_numbers_locals_and_types_literals() {
    let expected = "\
fn f(n.0: u32) -> u32 {
  let twice.1: u32 = n.0 * 2u
  return twice.1 + call tick()
}
";
    assert_eq!(compile(SOURCE).functions[1].to_string(), expected);
}

#[test]
fn narrow_lanes_are_only_moved_and_converted() {
    for (result, value) in [("f16", "x.0 + x.0"), ("i32", "convert<i32>(x.0)")] {
        let text = format!("fn f(x.0: f16) -> {result} {{\n  return {value}\n}}\n");
        let module = Module::parse("narrow.ir", &text).unwrap();
        assert!(verify(&module, Sugar::Allowed).unwrap_err().fault.contains("does not give"));
    }
}
