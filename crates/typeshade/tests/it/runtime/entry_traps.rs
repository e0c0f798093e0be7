//! An entry traps on the GPU as it does on the CPU (Rule 11.21).

use serde_json::{Value as Json, json};
use typeshade::runtime::CallError;

use super::{compile, report, tiers};

/// The trap's message and the ids of the invocations that logged, which all tiers must agree on.
fn dispatched(source: &str, workgroups: [u32; 3]) -> (Json, Vec<Json>) {
    let program =
        compile(&format!("declare const xs: storage<array<u32>, 'read_write'>; {source}"));
    let input = json!({ "xs": { "zeros": 10 } });
    let run = |runtime| report(&runtime, &program, "main", &input, Some(workgroups)).unwrap();
    let reports: Vec<_> = tiers().into_iter().map(run).collect();
    assert!(reports.iter().all(|report| *report == reports[0]), "{reports:#?}");
    let events = reports[0]["console"].as_array().unwrap();
    (
        reports[0]["trap"]["message"].clone(),
        events.iter().map(|it| it["invocation"].clone()).collect(),
    )
}

#[test]
fn the_first_invocation_in_z_y_x_order_is_reported() {
    let (message, logged) = dispatched(
        "@compute([2, 2]) export function main(@builtin('global_invocation_id') id: vec3u) {
           xs[id.x * 4 + id.y * 9] = 1;
           console.log(id.x);
         }",
        [2, 2, 1],
    );
    assert_eq!(message, "index 12 is out of range for length 10, in invocation [3, 0, 0]");
    assert_eq!(logged, [json!([0, 0, 0]), json!([1, 0, 0]), json!([2, 0, 0])]);
}

#[test]
fn a_trap_ends_its_workgroup_at_the_next_barrier() {
    let (message, logged) = dispatched(
        "@compute([4]) export function main(@builtin('local_invocation_index') lane: u32) {
           for (let round: u32 = 0; round < 3; round++) {
             console.log(round);
             xs[round === 1 && lane === 2 ? 11 : round === 2 ? 12 : lane] = 1;
             workgroupBarrier();
           }
         }",
        [1, 1, 1],
    );
    assert_eq!(message, "index 11 is out of range for length 10, in invocation [2, 0, 0]");
    assert_eq!(logged, [0, 0, 1, 1, 2, 2].map(|lane| json!([lane, 0, 0])));
}

#[test]
fn a_fragment_traps_even_if_it_is_then_discarded_but_not_afterwards() {
    let program = compile(
        "const SHADES = [0.25, 0.5];
         @fragment export function main(@builtin('position') at: vec4): vec4 {
           if (at.y < 1) discard;
           const shade = SHADES[i32(at.x)];
           if (at.x > 2) discard;
           return vec4(shade);
         }",
    );
    for runtime in tiers() {
        let drawn = runtime.call(&program, "main").draw([4, 4]);
        let Err(CallError::Trap { trap, .. }) = drawn else { panic!("{}", runtime.tier()) };
        assert_eq!(trap.message, "index 2 is out of range for length 2, in invocation [2, 1, 0]");
    }
}

#[test]
fn a_trap_ends_an_endless_loop_that_has_a_barrier_or_a_derivative() {
    let (message, _) = dispatched(
        "@compute([4]) export function main(@builtin('local_invocation_index') lane: u32) {
           for (let round: u32 = 0; round < 9; round = min(round + 1, 5)) {
             workgroupBarrier();
             xs[lane * 5] += 1;
           }
         }",
        [1, 1, 1],
    );
    assert_eq!(message, "index 10 is out of range for length 10, in invocation [2, 0, 0]");

    let program = compile(
        "const STEPS = [1, 1];
         @fragment export function main(@builtin('position') at: vec4): vec4 {
           let slope = at;
           for (let i: i32 = 0; i >= 0; i = min(i + 1, 5)) slope += dpdx(slope) * f32(STEPS[i]);
           return slope;
         }",
    );
    for runtime in tiers() {
        let drawn = runtime.call(&program, "main").draw([2, 2]);
        assert!(matches!(drawn, Err(CallError::Trap { .. })), "{}", runtime.tier());
    }
}

#[test]
fn a_trap_names_its_array_its_iteration_and_the_calls_on_every_tier() {
    let program = compile(
        "const WEIGHTS = [1.5, 2.5, 3.5];
         function weight(at: i32): f32 { return WEIGHTS[at]; }
         function both(at: i32): f32 {
           const low = weight(at % 2);
           return low + weight(at);
         }
         export function main(xs: array<f32>) {
           for (let i = 1; i < xs.length; i++) xs[i] = both(i);
         }",
    );
    for runtime in tiers() {
        let outcome = runtime.call(&program, "main").arg("xs", &mut [0f32; 9][..]).run();
        let Err(CallError::Trap { trap, .. }) = outcome else { panic!("{outcome:?}") };
        assert_eq!(
            trap.sentence(),
            "index 3 is out of range for length 3 of `WEIGHTS`, in iteration 2 of the loop on line 8, where i = 3"
        );
        let calls = trap.scene.calls.iter().map(|call| (&*call.function, call.location.line));
        assert_eq!(Vec::from_iter(calls), [("weight", 5), ("both", 8)], "{}", runtime.tier());
    }
}

#[test]
fn a_trap_names_a_square_grid_a_receiver_and_the_call_of_an_array_method() {
    let program = compile(
        "class Grid {
           cells = array<array<f32, 2>, 2>();
           at(row: i32): f32 { return this.cells[row][0]; }
         }
         export function main(row: i32): f32 {
           return [0, 1].map((k) => new Grid().at(row))[0];
         }",
    );
    for runtime in tiers() {
        let outcome = runtime.call(&program, "main").arg("row", 5).run();
        let Err(CallError::Trap { trap, .. }) = outcome else { panic!("{outcome:?}") };
        assert_eq!(trap.scene.array.as_deref(), Some("this.cells"));
        assert_eq!(Vec::from_iter(trap.scene.calls.iter().map(|call| call.location.line)), [6, 6]);
    }
}
