//! Scatters, scans and sorts at sizes that span many workgroups, against plain Rust (Rule 8.22).

use serde_json::json;
use typeshade::runtime::Tier;

use super::{agreed, compile, tiers};

fn keys(length: usize, end: u32) -> Vec<u32> {
    let mut random = fastrand::Rng::with_seed(length as u64);
    (0..length).map(|_| random.u32(..end)).collect()
}

#[test]
fn a_float_scatter_has_one_answer_and_is_as_accurate_as_a_serial_sum() {
    let program = compile(
        "export function main(keys: u32[], terms: f32[], cells: f32[]): void {
           for (let i = 0; i < keys.length; i++) cells[keys[i]] += terms[i];
         }",
    );
    let keys = keys(6000, 60);
    let mut random = fastrand::Rng::with_seed(2);
    // Each cell has a scale of its own, from the subnormals up.
    let term =
        |key: &u32| (random.f64() - 0.3) * 2f64.powi(4 * *key as i32 - 135 + random.i32(0..9));
    let terms = Vec::from_iter(keys.iter().map(term).map(|term| term as f32));
    let (mut exact, mut serial) = ([0f64; 60], [0f32; 60]);
    for (key, term) in keys.iter().zip(&terms) {
        exact[*key as usize] += f64::from(*term);
        serial[*key as usize] += term;
    }
    // A GPU may flush the subnormals when it adds a sum to its cell.
    let error = |cells: &[f32; 60]| {
        (3..60).map(|at| (f64::from(cells[at]) / exact[at] - 1.0).abs()).sum::<f64>()
    };
    let results = Vec::from_iter(tiers().iter().map(|runtime| {
        let mut cells = [0f32; 60];
        let call = runtime.call(&program, "main").arg("keys", &keys).arg("terms", &terms);
        call.arg("cells", &mut cells[..]).run().unwrap();
        cells
    }));
    assert!(results.iter().all(|cells| cells[3..] == results[0][3..]));
    assert!(
        error(&results[0]) < error(&serial),
        "{} against {}",
        error(&results[0]),
        error(&serial)
    );
    assert!((f64::from(results[0][0]) / exact[0] - 1.0).abs() < 1e-5);
}

#[test]
fn a_float_scatter_keeps_infinities() {
    let program = compile(
        "export function main(terms: f32[], cells: f32[]): void {
           for (let i = 0; i < terms.length; i++) cells[(i * i) % 5 & 3] += terms[i];
         }",
    );
    let input = json!({ "terms": [2, "Infinity", 1, "-Infinity", 3], "cells": [1, 1, 1] });
    assert_eq!(agreed(&program, input)["outputs"]["cells"], json!(["-Infinity", "Infinity", 1.0]));
}

#[test]
fn scans_and_counting_sorts_give_the_serial_result() {
    let program = compile(
        "export function main(keys: u32[], sums: u32[], order: u32[]): u32 {
           let total: u32 = 7;
           for (let i = 0; i < keys.length; i++) { total += keys[i]; sums[i] = total; }
           const next = new Uint32Array(keys.length + 301);
           for (const key of keys) next[key + 1]++;
           for (let k = 1; k < next.length; k++) next[k] += next[k - 1];
           for (let i = 0; i < keys.length; i++) order[next[keys[i]]++] = i;
           return total;
         }",
    );
    for length in [0, 1, 2048, 9001] {
        let keys = keys(length, 300);
        let report = agreed(&program, json!({ "keys": keys, "sums": keys, "order": keys }));
        let sums = keys.iter().scan(7, |total, key| {
            *total += key;
            Some(*total)
        });
        let mut order = Vec::from_iter(0..length);
        order.sort_by_key(|at| keys[*at]);
        assert_eq!(report["outputs"], json!({ "sums": Vec::from_iter(sums), "order": order }));
        assert_eq!(report["result"], 7 + keys.iter().sum::<u32>());
        assert_eq!(report["loops"], json!([true, true, true, true]));
    }
}

#[test]
fn both_sorts_are_stable() {
    let program = compile(
        "export function radix(pairs: vec2u[]): void { pairs.sort((a, b) => f32(b.x) - f32(a.x)); }
         export function merge(pairs: vec2u[]): void { pairs.sort((a, b) => (b.x >> 4) - (a.x >> 4) || b.x - a.x); }",
    );
    for (name, length) in ["radix", "merge"]
        .into_iter()
        .flat_map(|name| [0, 1, 9, 2049, 70_001].map(|length| (name, length)))
    {
        let pairs = Vec::from_iter(keys(length, 999).into_iter().zip(0..).map(<[u32; 2]>::from));
        let mut expected = pairs.clone();
        expected.sort_by_key(|[key, _]| std::cmp::Reverse(*key));
        for runtime in
            tiers().iter().filter(|runtime| length < 9999 || runtime.tier() != Tier::Oracle)
        {
            let mut sorted = pairs.clone();
            runtime.call(&program, name).arg("pairs", &mut sorted).run().unwrap();
            assert!(sorted == expected, "{name} of {length} on {}", runtime.tier());
        }
    }
}

#[test]
fn a_loop_that_fails_the_test_of_its_call_runs_in_order_and_says_so() {
    let program = compile(
        "export function main(o: i32[], width: i32, stride: i32): void {
           for (let y = 0; y < 3; y++) for (let x = 0; x < width; x++) o[y * stride + x] = 2 * o[y * stride + x] + y;
         }",
    );
    for (stride, parallel, o) in [(2, true, [0, 0, 1, 1, 2, 2]), (1, false, [0, 1, 4, 2, 0, 0])] {
        let report = agreed(&program, json!({ "o": vec![0; 6], "width": 2, "stride": stride }));
        assert_eq!([&report["loops"], &report["outputs"]["o"]], [&json!([parallel]), &json!(o)]);
    }
}

#[test]
fn the_standard_algorithms_take_any_kind_of_number() {
    let program = compile(
        "import * as all from 'typeshade/algorithms';
         export function main(a: f32[], keys: u32[]): void {
           const b = new Float32Array(a.length), c = b.slice(), rows = b.slice(2);
           const counts = new Uint32Array(a.length);
           all.sequence(b, 1, 0.5); all.mul(c, a, b); all.scale(b, c, 2); all.sub(c, b, a); all.negMap(b, c);
           console.log(b, all.sum(a), all.maxAll(a), all.minAll(keys));
           all.sumAxis(rows, a, 2); console.log(rows);
           all.maxAxis(rows, a, 2, 2); console.log(rows);
           console.log(all.inclusiveScan(b, a), b);
           console.log(all.exclusiveScan(counts, keys), counts);
           console.log(all.compact(c, a, keys), c[1]);
           all.histogram(counts, keys); console.log(counts);
         }",
    );
    let report = agreed(&program, json!({ "a": [1, 2, 3, 4], "keys": [1, 0, 3, 1] }));
    let logged =
        Vec::from_iter(report["console"].as_array().unwrap().iter().map(|event| &event["args"]));
    let expected = json!([
        [[-1.0, -4.0, -9.0, -16.0], 10.0, 4.0, 0],
        [[3.0, 7.0]],
        [[3.0, 4.0]],
        [10.0, [1.0, 3.0, 6.0, 10.0]],
        [5, [0, 1, 1, 4]],
        [3, 3.0],
        [[1, 2, 0, 1]],
    ]);
    assert_eq!(json!(logged), expected);
}
