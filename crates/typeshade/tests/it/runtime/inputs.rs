//! What a call takes, and where its events go (Rule 11.9).

use std::sync::{Arc, Mutex};

use serde_json::json;
use typeshade::runtime::{CallError, Cancel, Resume, Runtime, Tier};

use super::{agreed, compile, report, tiers};

const SOURCE: &str = "
    interface Ball { at: vec3; hits: u32 }
    declare const unreached: storage<array<f32>>;
    export function main(balls: array<Ball>, turn: mat2, on: bool, k: i32): void {
      for (let i: u32 = 0; i < balls.length; i++) { balls[i].hits++; console.log(`ball ${i} at ${balls[i].at}`); }
    }
    export function scale(xs: array<vec3>, k: f32): void { for (let i: u32 = 0; i < xs.length; i++) xs[i] *= k; }";

#[test]
fn a_json_error_names_the_part_at_fault() {
    let program = compile(SOURCE);
    let good = json!({ "balls": [{ "at": [1, 2, "NaN"], "hits": 0 }], "turn": [1, 0, 0, 1], "on": true, "k": -1, "unreached": [] });
    assert_eq!(agreed(&program, good.clone())["console"][0]["args"], json!(["ball 0 at 1,2,NaN"]));
    let faults = [
        (
            "balls",
            json!([{ "at": [1, 2], "hits": 0 }]),
            "`balls[0].at`: expected a list of 3 for vec3, but found a list of 2",
        ),
        ("balls", json!([{ "at": [1, 2, 3], "hits": -1 }]), "`balls[0].hits`: expected a u32"),
        ("balls", json!([{ "at": [1, 2, 3] }]), "`balls[0].hits`: it is missing"),
        (
            "balls",
            json!([{ "at": [1, 2, 3], "hits": 0, "x": 0 }]),
            "`balls[0].x`: Ball has no such field",
        ),
        ("balls", json!({ "zeros": 4_000_000_000u32 }), "`balls`: it would take 64000000000 bytes"),
        ("turn", json!([[1, 0], [0, 1]]), "`turn`: expected a list of 4 for mat2"),
        ("on", json!(1), "`on`: expected true or false, but found 1"),
        ("k", json!(0.5), "`k`: expected an i32"),
        ("k", json!("NaN"), "`k`: expected an i32"),
        (
            "typo",
            json!(0),
            "`typo`: there is no such parameter, binding or override; the inputs are `balls`, `turn`",
        ),
    ];
    let oracle = Runtime::new(Tier::Oracle);
    for (name, value, message) in faults {
        let mut input = good.clone();
        input[name] = value;
        let error = report(&oracle, &program, "main", &input, None).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
    let error = report(&oracle, &program, "main", &json!({ "balls": [] }), None).unwrap_err();
    assert_eq!(error.to_string(), "input `turn`: it is missing; expected mat2");
}

#[test]
fn a_slice_must_have_the_arrays_layout_and_access() {
    let (program, runtime) = (compile(SOURCE), Runtime::new(Tier::Cpu));
    let scale = || runtime.call(&program, "scale").arg("k", 2f32);
    let problem = |outcome: Result<_, CallError>| outcome.map(drop).unwrap_err().to_string();
    assert!(
        problem(scale().arg("xs", &mut [[1f32; 3]; 4]).run())
            .contains("takes 16 bytes, but these take 12")
    );
    assert!(problem(scale().arg("xs", &mut vec![1u32; 4]).run()).contains("the elements are u32"));
    assert!(problem(scale().arg("xs", &mut vec![1f32; 6]).run()).contains("no whole number"));
    assert!(problem(scale().arg("xs", &[[1f32; 4]]).run()).contains("lent mutably"));
    assert!(
        problem(
            runtime.call(&program, "scale").arg("k", 2.0).arg("xs", &mut Vec::<f32>::new()).run()
        )
        .contains("this is f64")
    );
    assert!(
        problem(runtime.call(&program, "scael").run()).contains("choose one of `main`, `scale`")
    );
    let mut xs = [[1f32, 2.0, 3.0, 0.0]];
    scale().arg("xs", &mut xs).run().unwrap();
    assert_eq!(xs, [[2.0, 4.0, 6.0, 0.0]]);
}

const CHATTY: &str = r#"
    @compute([2]) export function main(@builtin("global_invocation_id") id: vec3u) {
      console.log("first", id.x);
      workgroupBarrier();
      console.log("second", id.x);
    }"#;

#[test]
fn a_sink_takes_the_events_and_a_limit_counts_the_rest() {
    let program = compile(CHATTY);
    for runtime in tiers() {
        let heard = Arc::new(Mutex::new(Vec::new()));
        let ear = heard.clone();
        let listening = runtime
            .clone()
            .with_sink(move |event| ear.lock().unwrap().push(event.args[0].to_string()));
        assert!(listening.call(&program, "main").run().unwrap().events.is_empty());
        assert_eq!(*heard.lock().unwrap(), ["first", "second", "first", "second"]);

        let limited = runtime.with_event_limit(3);
        let output = limited.call(&program, "main").workgroups([4, 1, 1]).run().unwrap();
        assert_eq!((output.events.len(), output.dropped), (3, 13), "{}", limited.tier());
    }
}

#[test]
fn a_stepped_run_has_the_events_of_a_plain_one() {
    let (program, runtime) = (compile(CHATTY), Runtime::new(Tier::Cpu));
    let call = || runtime.call(&program, "main").workgroups([2, 1, 1]);
    let mut lines = Vec::new();
    let stepped = call().debug([3, 0, 0], |stop| {
        lines.push(stop.location().line);
        Resume::Over
    });
    assert_eq!((stepped.unwrap().events, lines), (call().run().unwrap().events, vec![3, 4, 5]));
}

#[test]
fn another_thread_cancels_a_run_that_would_not_end() {
    let program =
        compile("export function main(x: u32): u32 { while (x !== 1) x *= 2; return x; }");
    for tier in [Tier::Oracle, Tier::Cpu] {
        let cancel = Cancel::default();
        let runtime = Runtime::new(tier).with_cancel(cancel.clone());
        let outcome = std::thread::scope(|scope| {
            scope.spawn(|| cancel.cancel());
            runtime.call(&program, "main").arg("x", 2u32).run()
        });
        assert!(matches!(outcome, Err(CallError::Cancelled)));
    }
}
