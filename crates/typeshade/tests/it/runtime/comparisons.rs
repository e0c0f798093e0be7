//! Finding where the GPU parts from the oracle (Rule 11.26).

use serde_json::{Value as Json, json};
use typeshade::runtime::{CallError, Comparison, Difference, JsonInputs, Runtime, Value};
use typeshade::{Options, Program};

use super::{compile, compile_with, gpu};

fn compared(gpu: &Runtime, program: &Program, input: Json, tolerance: f64) -> Option<Difference> {
    let inputs = JsonInputs::parse(&[program.callable("main").unwrap()], &input).unwrap();
    Comparison::new(program, gpu, inputs, tolerance).call("main", None).unwrap()
}

const WAVES: &str = "function wave(x: f32): vec2 {
      const half = x * 0.5;
      const both = vec2(half, sin(half));
      return both;
    }
    export function main(xs: array<f32>) {
      for (let i = 0; i < xs.length; i++) xs[i] = wave(xs[i]).y;
    }";

#[test]
fn a_rounding_is_traced_to_its_line_and_row_unless_it_is_tolerated_or_exact() {
    let Some(gpu) = gpu() else { return };
    let input = || json!({ "xs": Json::from_iter((0..200).map(|at| f64::from(at) * 0.03)) });
    let found = compared(&gpu, &compile(WAVES), input(), 0.0).expect("no driver has our sine");
    assert_eq!((found.location.unwrap().line, &*found.variable), (3, "both[1]"));
    assert_eq!(found.rows[0].op, "sin");
    let half = found.iteration.unwrap() as f32 * 0.015;
    let near = |value: &Option<Value>| matches!(value, Some(Value::F32(y)) if (y - half.sin()).abs() < 1e-3);
    assert!(near(&found.oracle) && near(&found.other) && found.oracle != found.other);

    assert_eq!(compared(&gpu, &compile(WAVES), input(), 1e-3), None);
    let exact = compile_with(WAVES, &Options { exact: true, ..Options::default() });
    assert_eq!(compared(&gpu, &exact, input(), 0.0), None);
}

#[test]
fn a_planted_fault_is_found_in_its_invocation_past_the_roundings() {
    let Some(gpu) = gpu() else { return };
    // A subgroup is one invocation on the oracle, and at least four on a device.
    let program = compile(
        "declare const xs: storage<array<f32>, 'read_write'>;
         @compute([8]) export function main(@builtin('global_invocation_id') id: vec3u, @builtin('subgroup_size') size: u32) {
           const wave = sin(f32(id.x) * 0.3);
           let weight = 1.;
           if (id.x >= 5) weight = f32(size);
           xs[id.x] = wave * weight;
         }",
    );
    let found = compared(&gpu, &program, json!({ "xs": { "zeros": 8 } }), 1e-3).unwrap();
    assert_eq!((found.location.unwrap().line, &*found.variable), (5, "weight"));
    assert_eq!((found.invocation, found.oracle), (Some([5, 0, 0]), Some(Value::F32(1.0))));
}

#[test]
fn operands_that_no_variable_holds_are_named_by_their_text() {
    let Some(gpu) = gpu() else { return };
    let bodies = [
        "for (let i = 0; i < 200; i++) textureStore(t, vec2i(i, 0), vec4(sin(i * 0.03)));",
        "for (let i = 0; i < xs.length; i++) xs[i % 3] += sin(i * 0.03);",
    ];
    let texture = json!({ "size": [200, 1], "texels": vec![[0; 4]; 200] });
    let input = || json!({ "xs": { "zeros": 200 }, "t": texture });
    for body in bodies {
        let program = compile(&format!(
            "export function main(xs: array<f32>, t: texture_storage_2d<'r32float', 'write'>) {{ {body} }}"
        ));
        let found = compared(&gpu, &program, input(), 0.0).expect(body);
        assert!(found.variable.contains("sin(") && found.rows[0].op == "sin", "{found}");
        assert_eq!(compared(&gpu, &program, input(), 1e-2), None, "{body}");
    }
}

#[test]
fn a_loop_that_ends_elsewhere_is_blamed_on_its_test_and_named_by_its_counter() {
    let Some(gpu) = gpu() else { return };
    // The oracle's sines are all equal to those that its own serial step has stored.
    let program = compile(
        "export function main(xs: array<f32>) {
           let k = 0;
           while (k < xs.length) { xs[k] = sin(k * 0.03); k += 1 + i32(xs[k] > 2); }
           for (let i = 100; i < xs.length; i++) {
             let trips = 0;
             while (trips < 1 && sin(i * 0.03) === xs[i]) trips++;
             xs[i] = trips;
           }
         }",
    );
    let found = compared(&gpu, &program, json!({ "xs": { "zeros": 200 } }), 1e-3).unwrap();
    assert_eq!(found.variable, "trips < 1 && sin(i * 0.03) === xs[i]");
    let (name, value) = found.counter.unwrap();
    assert_eq!((&*name, value.to_string()), ("i", (100 + found.iteration.unwrap()).to_string()));
}

#[test]
fn outputs_are_compared_past_the_limit_of_events_and_a_shared_trap_is_the_error() {
    let Some(gpu) = gpu() else { return };
    let program = compile(WAVES);
    let input =
        json!({ "xs": Json::from_iter((0..200).map(|at| f64::from(at / 100 * at) * 0.03)) });
    let found = compared(&gpu.clone().with_event_limit(10), &program, input, 0.0).unwrap();
    assert!(found.location.is_none() && found.variable.starts_with("xs[1"), "{found}");

    let program =
        compile("export function main(xs: array<f32>) { for (let i = 0; i < 3; i++) xs[i] = 1; }");
    let inputs =
        JsonInputs::parse(&[program.callable("main").unwrap()], &json!({ "xs": [0] })).unwrap();
    let outcome = Comparison::new(&program, &gpu, inputs, 0.0).call("main", None);
    assert!(matches!(outcome, Err(CallError::Trap { .. })), "{outcome:?}");
}
