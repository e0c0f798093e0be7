//! Exact floats (Rule 11.24). `cargo xtask sweep --exact` has each builtin, and generated programs.

use serde_json::{Value as Json, json};
use typeshade::reflect::Variation;
use typeshade::{Options, Program};

use super::{agreed, compile_with, report, tiers};

fn exact(source: &str) -> Program {
    compile_with(source, &Options { exact: true, ..Options::default() })
}

/// Numbers with all their digits in use.
fn ragged(count: u32) -> Json {
    (0..count).map(|at| (f64::from(at) * 1.7).sin() * 37.0 + 0.01).collect()
}

#[test]
fn a_chaotic_simulation_ends_in_the_same_bits() {
    let source = include_str!("../../../../../goldens/examples/pendulums.shade.ts");
    let swing = |source: &str, runtime| {
        let program = exact(source.trim_start_matches("\"use typeshade\";"));
        let input = json!({ "angles": { "zeros": 4 }, "steps": 10_000 });
        report(runtime, &program, "swing", &input, None).unwrap()["outputs"]["angles"].take()
    };
    let tiers = tiers();
    let expected = swing(source, &tiers[0]);
    tiers[1..].iter().for_each(|runtime| assert_eq!(swing(source, runtime), expected));

    let nudged = swing(&source.replace("2.5)", "2.5000002)"), &tiers[1]);
    let apart = nudged[0][1].as_f64().unwrap() - expected[0][1].as_f64().unwrap();
    assert!(apart.abs() > 1.0, "one bit moves it only by {apart}");
}

#[test]
fn reductions_scatters_and_the_steps_between_loops_are_exact() {
    let program = exact(
        "export function main(xs: array<f32>, cells: array<f32>): f32 {
           let sum = 0.;
           let product = 1.;
           for (const x of xs) { sum += x * x / 3 + x; product *= 1 + x * 1e-3; }
           const scale = sqrt(sum) / exp(product);
           for (let i = 0; i < xs.length; i++) cells[i % 7] += tanh(xs[i]) * scale + 0.1;
           for (let i = 0; i < xs.length; i++) xs[i] = xs[i] * scale + cos(xs[i]);
           return scale;
         }",
    );
    let report = agreed(&program, json!({ "xs": ragged(700), "cells": { "zeros": 7 } }));
    assert_eq!(report["loops"], json!([true, true, true]));
}

#[test]
fn an_entry_computes_and_logs_exactly() {
    let program = exact(
        "declare const xs: storage<array<f32>, 'read_write'>;
         class Spring { constructor(public k: f32) {} pull(at: vec3): vec3 { return normalize(at) * this.k - at / 7; } }
         @compute([64]) export function main(@builtin('global_invocation_id') id: vec3u) {
           const x = xs[id.x];
           const pull = new Spring(x).pull(vec3(x, sin(x), 1));
           console.log(pull.x * pull.y + pull.z, `${x / 3}`);
           xs[id.x] /= dot(pull, pull) ** 0.3;
         }",
    );
    assert_eq!(
        agreed(&program, json!({ "xs": ragged(64) }))["console"].as_array().unwrap().len(),
        64
    );
}

#[test]
fn the_report_keeps_only_what_is_left_open() {
    let program = exact(
        "declare const picture: texture_2d<f32>; declare const smooth: sampler;
         @fragment export function main(@builtin('position') at: vec4): vec4 {
           return textureSample(picture, smooth, at.xy / 9) * sqrt(sin(at.x)) + dpdx(at.x * at.y);
         }",
    );
    let kinds = Vec::from_iter(program.reflect().determinism.iter().map(|row| row.kind));
    let left = [Variation::Filtered, Variation::Unbounded, Variation::Subnormal, Variation::Nan];
    assert!(kinds.iter().all(|kind| left.contains(kind)), "{kinds:?}");
    assert!(left.iter().all(|kind| kinds.contains(kind)), "{kinds:?}");
}
