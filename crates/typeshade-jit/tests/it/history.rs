//! The code of an edited module keeps the units that the edit leaves alone.

use std::sync::Arc;

use typeshade_ir::{ExprKind, Literal, Module, Type, Value};
use typeshade_jit::{History, Jit, JitOptions, Statistics};
use typeshade_oracle::Oracle;
use typeshade_passes::desugar;
use typeshade_runtime::{Bindings, Executor, Job, OutOfRange, RunError, RunOptions};

fn compile(source: &str) -> Module {
    let compiled = typeshade_frontend::compile_source(&format!("'use typeshade';{source}"));
    desugar(&compiled.unwrap_or_else(|errors| panic!("{}", errors[0])))
}

/// Three functions that are called too often to be inlined, each with a number of its own.
fn three_units() -> Module {
    let function = |name: &str, number: u32| {
        let steps = "s = s * 0.5 + row[u32(s) % 5];".repeat(12);
        format!(
            "function {name}(x: f32): f32 {{
               let row: array<f32, 5> = [x, 1., 2., 3., {number}.]; let s = x; {steps}
               return s + row[4]; }}"
        )
    };
    let calls = "s += a(s * 0.01) - b(x) + c(x);".repeat(45);
    let functions = [function("a", 101), function("b", 102), function("c", 103)].concat();
    compile(&format!(
        "{functions} export function main(x: f32): f32 {{ let s = x + 104.; {calls} return s; }}"
    ))
}

fn replace_number(module: &mut Module, old: f32, new: f32) {
    let old = ExprKind::Literal(Literal::F32(old));
    for function in module.functions.values_mut() {
        let found = function.exprs.iter().find(|(_, expr)| expr.kind == old).map(|(id, _)| id);
        if let Some(id) = found {
            Arc::make_mut(function)[id].kind = ExprKind::Literal(Literal::F32(new));
        }
    }
}

/// Runs `main`, and holds its result to the oracle's.
fn run(module: &Module, jit: &Jit) -> Statistics {
    let args = [Value::from(Literal::F32(3.0))];
    let job = || Job::Call { function: module.exports["main"], args: &args };
    let values = |tier: &dyn Executor| {
        tier.run(job(), &mut Bindings::default(), &RunOptions::default()).unwrap().values
    };
    assert_eq!(values(jit), values(&Oracle::new(module.clone(), OutOfRange::Trap)));
    jit.compile(&job(), &Bindings::default()).unwrap()
}

fn next_version(module: &Module, history: &History) -> (usize, usize) {
    let jit = Jit::with_history(module.clone(), JitOptions::default(), history.clone());
    let Statistics { kept_units, units, .. } = run(module, &jit);
    (kept_units, units)
}

#[test]
fn only_the_edited_unit_is_generated_again() {
    let history = History::default();
    let mut module = three_units();
    assert_eq!(next_version(&module, &history), (0, 4));
    assert_eq!(next_version(&module, &history), (4, 4));
    for edited in [102.0, 104.0, 101.0] {
        replace_number(&mut module, edited, edited + 100.0);
        assert_eq!(next_version(&module, &history), (3, 4), "{edited}");
    }
}

#[test]
fn code_is_built_anew_once_edits_have_used_up_its_room() {
    let history = History::default();
    let mut module = three_units();
    let mut kept = Vec::new();
    for edit in 0..70 {
        kept.push(next_version(&module, &history).0);
        replace_number(&mut module, 103.0 + edit as f32 * 10.0, 113.0 + edit as f32 * 10.0);
    }
    let anew = kept.iter().filter(|units| **units == 0).count();
    assert!((2..10).contains(&anew), "{kept:?}");
}

#[test]
fn the_history_of_another_program_changes_no_result() {
    let history = History::default();
    next_version(&three_units(), &history);
    for body in ["return x * 2.;", "return x + 7.;"] {
        let module = compile(&format!("export function main(x: f32): f32 {{ {body} }}"));
        assert_eq!(next_version(&module, &history), (0, 1));
    }
}

#[test]
fn an_edit_that_breaks_a_body_is_refused() {
    let history = History::default();
    let mut module = three_units();
    next_version(&module, &history);
    let function = Arc::make_mut(&mut module.functions[1]);
    function.exprs.values_mut().for_each(|expr| expr.ty = Type::U32);
    let main = module.exports["main"];
    let jit = Jit::with_history(module, JitOptions::default(), history);
    assert!(matches!(jit.prepare(main), Err(RunError::Invalid(_))));
}

#[test]
fn code_grows_no_faster_than_the_early_returns() {
    let code_bytes = |returns: usize| {
        let exit = |number| format!("if (x < -{number}.5) return s; s += x;");
        let body: String = (0..returns).map(exit).collect();
        let module = compile(&format!(
            "export function main(x: f32): f32 {{ let s = x; {body} return s; }}"
        ));
        run(&module, &Jit::new(module.clone(), JitOptions::default())).code_bytes
    };
    assert!(code_bytes(300) < 12 * code_bytes(30));
}
