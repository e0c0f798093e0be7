//! Kernel functions give the same bits, events and traps on every tier (Rule 8.22, Rule 8.23).

use serde_json::json;
use typeshade::runtime::{Runtime, Tier};
use typeshade::{Options, OutOfRange};

use super::{agreed, compile, compile_with, gpu, tiers};

/// Rule 8.22's order, written out as plainly as it is stated.
fn tree_sum(values: &[f32]) -> f32 {
    let root = |block: &[f32]| {
        let mut block = [block, &[-0.0; 256][block.len()..]].concat();
        for stride in [128, 64, 32, 16, 8, 4, 2, 1] {
            (0..stride).for_each(|t| block[t] += block[t + stride]);
        }
        block[0]
    };
    let roots: Vec<f32> = values.chunks(256).map(root).collect();
    if roots.len() == 1 { roots[0] } else { tree_sum(&roots) }
}

fn noise(length: usize) -> Vec<f32> {
    let mut random = fastrand::Rng::with_seed(length as u64);
    (0..length).map(|_| (random.f32() - 0.5) * 1e4).collect()
}

#[test]
fn a_sum_has_the_trees_bits_at_any_length() {
    let program = compile(
        "export function main(xs: array<f32>): f32 { let s = 0.; for (const x of xs) s += x; return s; }",
    );
    for length in [1, 255, 257, 4097, 65_537, (1 << 20) + 4097, (1 << 23) + 300] {
        let xs = noise(length);
        for runtime in
            tiers().iter().filter(|runtime| length < 1 << 20 || runtime.tier() != Tier::Oracle)
        {
            let sum = runtime.call(&program, "main").arg("xs", &xs).run().unwrap().result();
            assert_eq!(sum, Some(tree_sum(&xs)), "{length} on {}", runtime.tier());
        }
    }
}

/// More of them leave room for fewer lanes in a workgroup.
#[test]
fn many_reductions_in_one_loop_keep_the_tree() {
    let xs = noise(700);
    for count in [3, 24] {
        let each =
            |text: &str| String::from_iter((0..count).map(|n| text.replace('#', &n.to_string())));
        let (declared, updated) = (each("let s# = vec4(0.);"), each("s# += vec4(x);"));
        let program = compile(&format!(
            "export function main(xs: array<f32>): f32 {{ {declared} for (const x of xs) {{ {updated} }} return s2.w; }}"
        ));
        let sum = agreed(&program, json!({ "xs": xs }))["result"].as_f64();
        assert_eq!(sum.map(|sum| sum as f32), Some(tree_sum(&xs)));
    }
}

#[test]
fn every_spelling_of_a_reduction_is_parallel() {
    let program = compile(
        "export function main(xs: array<i32>): array<i32, 7> {
           let down: i32 = 100; let chain: i32 = 0; let least: i32 = 99; let most: i32 = -99;
           let all = true; let any = false; let lanes = vec2i(0, 1);
           for (const x of xs) {
             down -= x; chain = x + chain + 1; lanes.y += x;
             if (x < least) { least = x; }
             most = x > most ? x : most;
             all = all && x > -5;
             if (x === 7) any = true;
           }
           return [down, chain, least, most, all ? 1 : 0, any ? 1 : 0, lanes.y];
         }",
    );
    let report = agreed(&program, json!({ "xs": [3, -9, 7, 2] }));
    assert_eq!(
        (&report["result"], &report["loops"]),
        (&json!([97, 7, -9, 7, 0, 1, 4]), &json!([true]))
    );
}

#[test]
fn statements_between_loops_see_variables_elements_and_module_state() {
    let program = compile(
        "let gain: f32 = 1.;
         function scaled(x: f32): f32 { return x * gain; }
         export function main(xs: array<f32>, out: array<f32>, stop: bool): f32 {
           let bins: array<u32, 2> = [0, 0];
           for (const x of xs) bins[x > 0. ? 1 : 0] += 1;
           gain = f32(bins[1]);
           if (stop) return -gain;
           for (let i: u32 = 0; i < xs.length; i++) out[xs.length - 1 - i] = scaled(xs[i]);
           out[0] += out[1];
           return out[0];
         }",
    );
    let run =
        |stop| agreed(&program, json!({ "xs": [1, -2, 3], "out": { "zeros": 3 }, "stop": stop }));
    assert_eq!(run(false)["outputs"]["out"], json!([2.0, -4.0, 2.0]));
    assert_eq!(run(false)["loops"], json!([true, true]));
    assert_eq!(run(true)["result"], json!(-2.0));
}

#[test]
fn elements_may_hold_booleans_doubles_and_scattered_fields() {
    let program = compile(
        "class Cell { alive: bool = false; mass: f64 = 0.; at: vec3f64 = vec3f64(0., 0., 0.); hits: u32 = 0;
           flip(): void { this.alive = !this.alive; this.mass = this.mass * 2.; this.at = this.at.zyx; } }
         export function main(cells: array<Cell>, picks: array<u32>, products: array<i32>): f64 {
           for (let i: u32 = 0; i < cells.length; i++) cells[i].flip();
           for (const pick of picks) { cells[pick].hits++; products[pick] *= -3; }
           let mass: f64 = 0.;
           for (const cell of cells) if (cell.alive) mass += cell.mass;
           return mass;
         }",
    );
    let cell =
        |alive, mass, at, hits| json!({ "alive": alive, "mass": mass, "at": at, "hits": hits });
    let fine = 1.0 + 2f64.powi(-40);
    let cells = [cell(false, fine, [1.0, 2.0, fine], 0), cell(true, 5.0, [0.0; 3], 1)];
    let report =
        agreed(&program, json!({ "cells": cells, "picks": [1, 0, 1], "products": [1, 2] }));
    let cells = [cell(true, 2.0 * fine, [fine, 2.0, 1.0], 1), cell(false, 10.0, [0.0; 3], 3)];
    assert_eq!(report["outputs"], json!({ "cells": cells, "products": [-3, 18] }));
    assert_eq!(
        (&report["result"], &report["loops"]),
        (&json!(2.0 * fine), &json!([true, true, true]))
    );
}

#[test]
fn pushes_keep_their_order_when_the_loop_also_writes_and_logs() {
    let program = compile(
        "export function main(xs: array<u32>, out: array<u32>): u32 {
           out.push(99);
           for (let i: u32 = 0; i < xs.length; i++) {
             xs[i] += 1;
             for (let k: u32 = 0; k < xs[i] % 3; k++) out.push(i);
             if (i === 2) console.log(xs[i]);
           }
           return out.length;
         }",
    );
    let xs: Vec<u32> = (0..3000).collect();
    let pushed: Vec<u32> =
        [99].into_iter().chain(xs.iter().flat_map(|x| vec![*x; (*x as usize + 1) % 3])).collect();
    let report = agreed(&program, json!({ "xs": xs, "out": { "zeros": 3001 } }));
    assert_eq!(
        (&report["result"], &report["outputs"]["out"]),
        (&json!(pushed.len()), &json!(pushed))
    );
    assert_eq!(
        (&report["outputs"]["xs"][5], report["console"].as_array().unwrap().len()),
        (&json!(6), 1)
    );
}

#[test]
fn a_function_returns_the_array_that_it_made() {
    let filled = compile(
        "export function main(xs: array<f32>): array<f32> {
           const out = new Float32Array(xs.length + 1);
           for (let i: u32 = 0; i < xs.length; i++) out[i + 1] = xs[i];
           return out;
         }",
    );
    assert_eq!(agreed(&filled, json!({ "xs": [1, 2] }))["result"], json!([0.0, 1.0, 2.0]));
    let grown = compile(
        "export function main(xs: array<u32>): array<u32> {
           const kept: u32[] = [];
           for (const x of xs) if (x > 1) kept.push(x);
           while (xs[0] < 1000) { kept.push(xs[0]); xs[0]++; }
           return kept;
         }",
    );
    let kept: Vec<u32> = [5, 7].into_iter().chain(1..1000).collect();
    assert_eq!(agreed(&grown, json!({ "xs": [1, 5, 0, 7] }))["result"], json!(kept));
}

#[test]
fn the_first_iteration_to_trap_is_reported_with_the_events_before_it() {
    let program = compile(
        "export function main(at: array<i32>, xs: array<f32>, out: array<f32>): void {
           for (let i: u32 = 0; i < at.length; i++) {
             console.log(i);
             out[i] = xs[at[i]];
             console.log(out[i]);
           }
         }",
    );
    let at: Vec<i32> = [0, -2].into_iter().chain(5..900).collect();
    let report = agreed(&program, json!({ "at": at, "xs": [4], "out": { "zeros": 900 } }));
    assert_eq!(report["trap"]["message"], "index -2 is out of range for length 1");
    let logged: Vec<_> = report["console"]
        .as_array()
        .unwrap()
        .iter()
        .map(|event| event["args"][0].clone())
        .collect();
    assert_eq!(logged, [json!(0), json!(4.0), json!(1)]);
}

#[test]
fn loops_that_would_run_on_after_a_fault_trap_instead() {
    let inner = compile(
        "export function main(xs: array<u32>, out: array<u32>): void {
           for (let i: u32 = 0; i < out.length; i++) for (let k: u32 = xs.length - 1; k >= i; k--) out[i] += xs[k];
         }",
    );
    let outer = compile(
        "export function main(xs: array<u32>, last: u32): void { for (let k = last; k >= xs.length - 2; k--) xs[k] = 1; }",
    );
    let wrapped = "index 4294967295 is out of range for length 2";
    assert_eq!(agreed(&inner, json!({ "xs": [1, 2], "out": [0] }))["trap"]["message"], wrapped);
    let moved = compile(
        "export function main(xs: array<u32>, last: u32, end: u32): void { for (let k = last; k >= end; k--) xs[k] = 1; }",
    );
    assert_eq!(
        agreed(&moved, json!({ "xs": [0, 0], "last": 1, "end": 0 }))["trap"]["message"],
        wrapped
    );
    assert_eq!(
        agreed(&outer, json!({ "xs": [0, 0, 0], "last": 2 }))["outputs"]["xs"],
        json!([0, 1, 1])
    );
}

#[test]
fn an_empty_array_has_no_element_even_when_indices_are_clamped() {
    let source = "export function main(xs: array<f32>, out: array<f32>): void {
                    for (let i: i32 = 0; i < 2; i++) out[i] = xs[7 * i - 1] + f32(xs.length);
                  }";
    let clamped =
        compile_with(source, &Options { out_of_range: OutOfRange::Clamp, ..Options::default() });
    assert_eq!(
        agreed(&clamped, json!({ "xs": [10, 20], "out": [0, 0] }))["outputs"]["out"],
        json!([12.0, 22.0])
    );
    for program in [clamped, compile(source)] {
        let report = agreed(&program, json!({ "xs": [], "out": [0, 0] }));
        assert_eq!(report["trap"]["message"], "index -1 is out of range for length 0");
    }
}

#[test]
fn a_stride_that_turns_out_to_be_zero_runs_in_order() {
    let program = compile(
        "export function main(out: array<u32>, strides: array<u32>): void {
           for (let i: u32 = 0; i < 3; i++) out[i * strides[0]] = out[i * strides[0]] * 10 + i + 1;
         }",
    );
    let run = |stride| {
        agreed(&program, json!({ "out": { "zeros": 5 }, "strides": [stride] }))["outputs"]["out"]
            .clone()
    };
    assert_eq!((run(0), run(2)), (json!([123, 0, 0, 0, 0]), json!([1, 0, 2, 0, 3])));
}

#[test]
fn a_perfect_nest_gives_what_its_loops_would() {
    let program = compile(
        "export function main(out: array<u32>, w: u32, h: u32, d: u32): void {
           for (let z: u32 = 0; z < d; z++) for (let y: u32 = 0; y < h; y++) {
             const row = (z * h + y) * w;
             for (let x: u32 = 1; x < w; x++) {
               if (x === 2) continue;
               if (x === 3 && y === 1) console.log(z, y, x);
               out[row + x] = z * 10000 + y * 100 + x;
             }
           }
         }",
    );
    for (w, h, d) in [(70, 5, 2), (4, 3, 3), (1, 2, 2), (20, 0, 1)] {
        let cell = |n: u32| {
            if [0, 2].contains(&(n % w)) {
                0
            } else {
                n / (w * h) * 10000 + n / w % h * 100 + n % w
            }
        };
        let report =
            agreed(&program, json!({ "out": { "zeros": w * h * d }, "w": w, "h": h, "d": d }));
        assert_eq!(report["outputs"]["out"], json!((0..w * h * d).map(cell).collect::<Vec<_>>()));
    }
    let short = agreed(&program, json!({ "out": { "zeros": 100 }, "w": 70, "h": 5, "d": 2 }));
    assert_eq!(short["trap"]["message"], "index 100 is out of range for length 100");
}

#[test]
fn a_storage_texture_is_written_texel_by_texel() {
    let program = compile(
        r#"export function main(picture: texture_storage_2d<"rgba8uint", "write">, w: u32): void {
             for (let i: u32 = 0; i < 2 * w; i++) textureStore(picture, vec2u(i % w, i / w), vec4u(i, 1, 2, 3));
           }"#,
    );
    let report = agreed(&program, json!({ "picture": { "size": [2, 2] }, "w": 2 }));
    assert_eq!(
        report["outputs"]["picture"]["texels"],
        json!([[0, 1, 2, 3], [1, 1, 2, 3], [2, 1, 2, 3], [3, 1, 2, 3]])
    );
    assert_eq!(report["loops"], json!([true]));
}

/// Past a million iterations the GPU unrolls, interleaves and privatises, and none of it may show.
#[test]
fn large_loops_agree_between_cpu_and_gpu() {
    let Some(gpu) = gpu() else { return };
    let program = compile(
        "@workgroup_size([4]) export function spilled(xs: array<u32>, out: array<u32>): void {
           for (let i: u32 = 0; i < xs.length; i++) out[i] += xs[i] ^ i;
         }
         export function scattered(xs: array<u32>, out: array<u32>): void {
           for (const x of xs) out[x % 100] += x;
         }
         export function product(xs: array<u32>, out: array<u32>): void {
           for (let y: u32 = 0; y < 1027; y++) for (let x: u32 = 0; x < 1030; x++) {
             let sum: u32 = 0;
             for (let k: u32 = 0; k < 18; k++) sum += xs[y * 2 + k] * xs[k * 1030 + x];
             out[y * 1030 + x] = sum;
           }
         }",
    );
    let xs: Vec<u32> = noise(1_060_003).iter().map(|x| x.to_bits()).collect();
    for (name, length) in [("spilled", xs.len()), ("scattered", 100), ("product", xs.len())] {
        let [on_cpu, on_gpu] = [Runtime::new(Tier::Cpu), gpu.clone()].map(|runtime| {
            let mut out = vec![1u32; length];
            runtime.call(&program, name).arg("xs", &xs).arg("out", &mut out).run().unwrap();
            out
        });
        assert!(on_cpu == on_gpu && on_cpu[..100].iter().all(|word| *word != 1), "{name}");
    }
}

#[test]
fn a_statement_is_evaluated_in_order_around_its_array_methods() {
    let program = compile(
        "export function main(xs: array<i32>): array<i32, 3> {
           const before = xs[0] + (xs.some((x, i) => (xs[i] = 7) < x) ? 100 : 0);
           let after: i32 = 0;
           after = (xs[0] = 50) + xs.reduce((sum: i32, x) => sum + x, 0);
           return [before, after, xs.findLastIndex((x) => x === 7)];
         }",
    );
    let report = agreed(&program, json!({ "xs": [1, 9, 3] }));
    assert_eq!(report["result"], json!([101, 110, 1]));
    assert_eq!(report["loops"], json!([true, true, true]));
}

#[test]
fn the_length_of_a_row_checks_its_index_and_is_still_a_constant() {
    let program = compile(
        "export function main(rows: array<array<f32, 20>>, count: i32, k: i32): i32 {
           for (let y = 0; y < count; y++) for (let x = 0; x < rows[y].length; x++) rows[0 + y][x] = 1;
           const spare = new Float32Array(rows[0].length);
           return max(rows[k].length / 2, 1) + spare.length;
         }",
    );
    let run = |count: i32, k: i32| {
        agreed(&program, json!({ "rows": { "zeros": 2 }, "count": count, "k": k }))
    };
    assert_eq!(run(2, 1)["result"], 30);
    assert_eq!(run(2, 2)["trap"]["line"], 4);
    assert_eq!(run(3, 0)["trap"]["column"], 64);
}

#[test]
fn a_double_that_a_loop_leaves_alone_keeps_its_bits_and_one_that_it_stores_does_not() {
    let program = compile(
        "class Body { mass: f64; hits: u32 }
         export function main(bodies: array<Body>, xs: array<f64>, zero: f64) {
           for (let i: u32 = 0; i < bodies.length; i++) {
             bodies[i].hits++;
             if (i % 2 === 0) xs[i] = zero;
           }
         }",
    );
    let doubles = [1e-300, 1e-300, 1e300, 1e300, 0.1, 0.1];
    let bodies = |hits: u32| doubles.map(|mass| json!({ "mass": mass, "hits": hits }));
    let report = agreed(&program, json!({ "bodies": bodies(0), "xs": doubles, "zero": 0 }));
    assert_eq!(report["outputs"]["bodies"], json!(bodies(1)));
    assert_eq!(report["outputs"]["xs"], json!([0.0, 1e-300, 0.0, 1e300, 0.0, 0.1]));
}

#[test]
fn a_double_beyond_the_range_of_the_gpu_is_replaced_by_another() {
    let has_pairs = |it: &Runtime| {
        it.gpu().is_ok_and(|gpu| gpu.doubles() == typeshade::runtime::Doubles::Pairs)
    };
    let Some(runtime) = super::gpu().filter(has_pairs) else { return };
    let program = compile(
        "export function main(to: array<f64>, from: array<f64>) {
           for (let i: u32 = 0; i < to.length; i++) to[i] = from[i];
         }",
    );
    let mut to = [1e300, 1e-300];
    runtime
        .call(&program, "main")
        .arg("to", &mut to[..])
        .arg("from", [2e300, 5e-300])
        .run()
        .unwrap();
    assert_eq!(to, [f64::INFINITY, 0.0]);
}
