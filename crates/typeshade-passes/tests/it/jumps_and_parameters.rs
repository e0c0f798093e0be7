//! Rule 7.5 (labelled jumps), Rule 8.8 (written parameters) and the limits on nesting.

use std::sync::Arc;

use typeshade_ir::layout::Rules;
use typeshade_ir::{Literal, Sugar, Value};
use typeshade_passes::limit_nesting;

use crate::lowering::{call, check, compile, desugared, function, observe};

fn int(number: i32) -> Value {
    Literal::I32(number).into()
}

#[test]
fn a_written_parameter_is_a_copy() {
    let source = compile(
        "function halve(n: i32, by: i32): i32 { n /= by; return n; }
         export function f(n: i32): i32 { return halve(n, 2) * 100 + n; }",
    );
    let module = desugared(&source);
    assert_eq!(call(&module, "f", &[int(8)]).values, [int(408)]);
    assert_eq!(function(&module, "halve").locals.len(), 3, "only `n` is copied");
    assert!(Arc::ptr_eq(&source.functions[1], &module.functions[1]));
}

#[test]
fn labelled_jumps_cross_loops_and_switches() {
    let module = desugared(&compile(
        "export function f(stop: i32): i32 {
           let trail: i32 = 0;
           rows: for (let y: i32 = 0; y < 4; y++) {
             cells: for (let x: i32 = 0; x < 3; x++) {
               switch (x + y) {
                 case 1: continue rows;
                 case 2: while (true) { if (y === stop) break rows; break cells; } break;
                 case 4: for (let k: i32 = 0; k < 2; k++) { continue cells; } break;
               }
               trail = trail * 10 + x + y + 1;
             }
             trail = trail * 10 + 9;
           }
           return trail;
         }",
    ));
    assert_eq!(call(&module, "f", &[int(2)]).values, [int(1)]);
    assert_eq!(call(&module, "f", &[int(7)]).values, [int(19469)]);
}

#[test]
fn cutting_long_sums_and_chains_keeps_their_meaning() {
    let sum: Vec<_> = (0..300).map(|k| format!("n * {k}")).collect();
    let arms: String =
        (0..100).map(|k| format!("if (tick() * 20 + n * 19 < {k} * 21) r = {k}; else ")).collect();
    let picks: String = (0..100).map(|k| format!("n * 23 === {k} ? {k} : ")).collect();
    let source = compile(&format!(
        "let ticks: i32 = 0;
         function tick(): i32 {{ ticks += 1; return ticks; }}
         export function sum(n: i32): i32 {{ return {}; }}
         export function pick(n: i32): i32 {{ return {picks} -1; }}
         export function chain(n: i32): i32 {{ let r: i32 = 0; {arms} r = -1; return r * 1000 + ticks; }}",
        sum.join(" + ")
    ));
    let mut module = desugared(&source);
    module
        .functions
        .values_mut()
        .for_each(|function| *function = Arc::new(limit_nesting(function)));
    check(&module, Sugar::Removed);
    assert_eq!(
        observe(&source, &module, Rules::Storage),
        observe(&source, &source, Rules::Storage)
    );
    let indent = |line: &str| line.len() - line.trim_start().len();
    assert!(module.to_string().lines().all(|line| indent(line) < 2 * 40));
}
