//! Finding where the GPU parts from the oracle (Rule 11.26).

use serde_json::{Value as Json, json};
use typeshade::runtime::{Comparison, Difference, JsonInputs, Runtime, Value};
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
    assert!(near(&found.oracle) && near(&found.gpu) && found.oracle != found.gpu);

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
