//! Rule 7.9: operands are evaluated left to right, whatever moves out of an expression.

use typeshade_ir::{Literal, Module, Value};

use crate::lowering::{call, compile, desugared, function};

const DICE: &str = "
    class Dice { n: i32 = 0; roll(): i32 { this.n += 1; console.log(this.n); return this.n; } }
    let spent: i32 = 0;
    function spend(amount: i32): i32 { spent += amount; console.log(amount); return spent; }";

fn program(body: &str) -> Module {
    desugared(&compile(&format!(
        "{DICE} export function f(a: i32, hot: bool): i32 {{
           let d = new Dice(); let xs: array<i32, 4> = [10, 20, 30, 40]; {body} }}"
    )))
}

fn result(body: &str, a: i32, hot: bool) -> i64 {
    let args = [Literal::I32(a), Literal::Bool(hot)].map(Value::from);
    call(&program(body), "f", &args).values[0].literal().unwrap().as_integer().unwrap()
}

#[test]
fn an_earlier_read_sees_the_old_value() {
    assert_eq!(result("return d.n * 1000 + d.roll() * 100 + d.roll() * 10 + d.n;", 0, true), 122);
    assert_eq!(result("return spent * 100 + spend(3) * 10 + spent;", 0, true), 33);
}

#[test]
fn an_assignment_takes_its_index_and_old_value_first() {
    assert_eq!(result("xs[d.n] = d.roll(); return xs[0];", 0, true), 1);
    assert_eq!(result("d.n += d.roll() * 10; return d.n;", 0, true), 10);
    assert_eq!(result("xs[d.roll()] += d.roll(); return xs[1] * 10 + d.n;", 0, true), 222);
}

#[test]
fn an_unchosen_arm_does_not_run() {
    let body =
        "const p: i32 = hot ? d.roll() : a > 0 ? d.roll() + d.roll() : 7; return p * 10 + d.n;";
    assert_eq!(
        [result(body, 0, true), result(body, 1, false), result(body, 0, false)],
        [11, 32, 70]
    );
    let body =
        "const p = (hot && d.roll() > 0) || d.roll() + d.roll() > 9; return i32(p) * 10 + d.n;";
    assert_eq!([result(body, 0, true), result(body, 0, false)], [11, 2]);
}

#[test]
fn a_condition_that_writes_runs_before_its_arms() {
    assert_eq!(result("return d.roll() > 0 ? d.n * 5 : -1;", 0, true), 5);
}

#[test]
fn loop_clauses_run_on_every_trip() {
    let body = "let sum: i32 = 0;
        for (let i: i32 = d.roll() + 1; i + spend(1) < 20; i += d.roll()) { if (i === 4) continue; sum += i; }
        return sum;";
    assert_eq!(result(body, 0, true), 2 + 7 + 11);
    let body =
        "do { if (d.n === 1) continue; xs[0] += 1; } while (d.roll() < 3 && hot); return xs[0];";
    assert_eq!(result(body, 0, true), 12);
}

#[test]
fn a_trap_stays_before_a_later_event_and_after_an_earlier_one() {
    let args = [Literal::I32(9), Literal::Bool(true)].map(Value::from);
    for (body, events) in [
        ("return xs[a] + d.roll();", 0),
        ("return d.roll() + xs[a];", 1),
        ("xs[a] += d.roll(); return 0;", 0),
        ("xs[a] = d.roll(); return 0;", 1),
        ("console.log(xs[a], d.roll()); return 0;", 0),
    ] {
        let outcome = call(&program(body), "f", &args);
        assert_eq!((outcome.events.len(), outcome.trap.is_some()), (events, true), "{body}");
    }
}

#[test]
fn operands_that_nothing_disturbs_get_no_temporary() {
    let module = program("return a * xs[1] + d.roll();");
    let made = function(&module, "f").locals.values().filter(|local| local.generated).count();
    assert_eq!(made, 1, "{module}");
}

#[test]
fn a_composite_conditional_takes_its_turn() {
    let body = "let ys: array<i32, 4> = [1, 2, 3, 4]; return d.roll() + (hot ? xs : a > 0 ? ys : xs)[d.roll()];";
    assert_eq!([result(body, 0, true), result(body, 1, false)], [31, 4]);
}

#[test]
fn a_sum_of_many_writing_calls_fits_a_small_stack() {
    let body = format!("return {};", vec!["d.roll()"; 500].join(" + "));
    assert_eq!(result(&body, 0, true), 500 * 501 / 2);
}
