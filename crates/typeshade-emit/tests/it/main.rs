//! Names, brackets, folding and struct order, on IR text and a made-up target.

use typeshade_emit::{Binding, Lexicon, Names, StructSet, folded, is_short_shift};
use typeshade_ir::*;

static LEXICON: Lexicon = Lexicon {
    is_keyword: |name| name == "loop",
    is_reserved: |name| matches!(name, "loop" | "sin"),
    allows: |character, _| character == 'é',
    is_malformed: |name| name.starts_with("__"),
};

fn module(text: &str) -> Module {
    let module = Module::parse("test.ir", text).unwrap();
    verify(&module, Sugar::Removed).unwrap();
    module
}

/// Asks something of an expression, which may use `n.0` and `TABLE`.
fn ask<T>(expression: &str, question: impl FnOnce(&Function, ExprId) -> T) -> T {
    let table = "const TABLE: array<u32, 2> = [5u, 7u]";
    let module = module(&format!("{table}\nfn f(n.0: u32) {{ {expression} }}"));
    let function = &module.functions[0];
    let StmtKind::Eval(id) = function.body[0].kind else { panic!("{function}") };
    question(function, id)
}

fn function_names(text: &str) -> Vec<String> {
    let module = module(text);
    let names = Names::new(&module, &LEXICON);
    module
        .functions
        .values()
        .map(|function| names.function(&function.signature).to_string())
        .collect()
}

#[test]
fn only_names_that_the_target_forbids_change() {
    let names = function_names("fn café() {}\nfn sin() {}\nfn __a() {}\nfn a$b() {}\nfn λ() {}");
    assert_eq!(names, ["café", "sin_", "_a_", "a_b_", "u03bb_"]);
}

#[test]
fn an_export_keeps_its_name_in_a_clash_and_new_names_are_free() {
    let names = function_names("fn f() {}\nfn f_1() {}\nfn f'2() {}\nexport f = f'2");
    assert_eq!(names, ["f_2", "f_1", "f"]);
}

#[test]
fn a_field_may_have_a_reserved_name_but_no_keyword() {
    let module = module("struct S { sin: f32, loop: f32 }\nprivate s: S");
    let Type::Struct(def) = &module.globals[0].global.ty else { panic!("{module}") };
    let names = Names::new(&module, &LEXICON);
    assert_eq!([0, 1].map(|position| names.field(def, position).as_str()), ["sin", "loop_"]);
}

#[test]
fn a_struct_comes_once_and_after_those_that_it_holds() {
    let module =
        module("struct A { x: f32 }\nstruct B { a: array<A, 2>, b: A }\nprivate b: array<B, 3>");
    let mut structs = StructSet::default();
    structs.add(&module.globals[0].global.ty);
    assert!(structs.iter().map(|def| def.name.as_str()).eq(["A", "B"]));
}

#[test]
fn operations_on_constants_fold_as_the_cpu_computes_them() {
    let fold = |expression| ask(expression, folded).map(|value| value.to_string());
    assert_eq!(fold("2147483647i + 1i").unwrap(), "-2147483648i");
    assert_eq!(fold("TABLE[9i] * 2u").unwrap(), "14u");
    assert_eq!(fold("max(vec2(1.0f, 4.0f), vec2(2.0f))").unwrap(), "[2.0f, 4.0f]");
    assert_eq!(["n.0 + 1u", "TABLE[1i]", "vec2(1.0f)"].map(fold), [None, None, None]);
}

#[test]
fn a_shift_count_is_short_only_if_its_form_proves_it() {
    assert_eq!(
        ["31u", "n.0 & 31u", "n.0 % 32u"].map(|count| ask(count, is_short_shift)),
        [true; 3]
    );
    assert_eq!(
        ["32u", "n.0 & 32u", "n.0 % 33u"].map(|count| ask(count, is_short_shift)),
        [false; 3]
    );
}

#[test]
fn a_bitwise_operator_chains_only_with_itself() {
    let left_is_bare = |function: &Function, id: ExprId| {
        let ExprKind::Binary(op, left, _) = function[id].kind else { panic!("{function}") };
        let [_, needed, _] = Binding::of(function, op, left);
        needed <= Binding::Logical
    };
    assert!(ask("(n.0 & 1u) & 2u", left_is_bare));
    assert!(!ask("(n.0 | 1u) & 2u", left_is_bare));
    assert!(!ask("(n.0 << 1u) << 2u", left_is_bare));
}
