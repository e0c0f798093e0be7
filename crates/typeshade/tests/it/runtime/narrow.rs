//! Rules 4.7 and 4.9: halves and narrow integers, against the `half` crate and Rust's own casts.

use serde_json::json;
use typeshade::Program;
use typeshade::runtime::{CallError, JsonInputs, Resident, Runtime, f16};

use super::{agreed, compile, report, tiers};

/// A program whose IR and WGSL are valid, and whose stored form reads back.
fn checked(source: &str) -> Program {
    let program = compile(source);
    assert_eq!(crate::fault_in(&program), None);
    let text = program.module().to_string();
    assert_eq!(typeshade::ir::Module::parse("narrow.ir", &text).unwrap().to_string(), text);
    program
}

/// The bits of each half, with one pattern for every NaN.
fn patterns(halves: impl IntoIterator<Item = f16>) -> Vec<u16> {
    halves.into_iter().map(|half| if half.is_nan() { 0x7e00 } else { half.to_bits() }).collect()
}

#[track_caller]
fn assert_same(runtime: &Runtime, found: &[u16], expected: &[u16]) {
    let wrong =
        found.iter().zip(expected).enumerate().find(|(_, (found, expected))| found != expected);
    assert_eq!((wrong, found.len()), (None, expected.len()), "{}", runtime.tier());
}

#[test]
fn neighbours_are_written_in_parallel_at_any_length_and_address() {
    let program = checked(
        "export function main(from: Uint8Array, bytes: Uint8Array, shorts: Int16Array): u32 {
           for (let i: u32 = 0; i < bytes.length; i++) {
             bytes[i] += from[bytes.length - 1 - i];
             if (from[i] % 3 != 0) shorts[i] = from[i] * -300;
           }
           return from.length + shorts.length;
         }",
    );
    for runtime in tiers() {
        for length in [0, 1, 2, 3, 4, 5, 63, 70_001] {
            let from: Vec<u8> = (0..=length).map(|at| (at * 7 + at / 256) as u8).collect();
            let from = &from[1..];
            // The elements on either side are not the call's.
            let mut bytes = vec![200u8; length + 2];
            let mut shorts = vec![-1i16; length + 2];
            let call = runtime.call(&program, "main").arg("from", from);
            let call =
                call.arg("bytes", &mut bytes[1..=length]).arg("shorts", &mut shorts[1..=length]);
            let output = call.run().unwrap();
            assert!(output.loops[0].parallel);
            assert_eq!(output.result(), Some(2 * length as u32));
            let sums = from.iter().rev().map(|byte| byte.wrapping_add(200));
            assert!(bytes.into_iter().eq([200].into_iter().chain(sums).chain([200])));
            let product = |byte: &u8| {
                if byte.is_multiple_of(3) { -1 } else { (i32::from(*byte) * -300) as i16 }
            };
            assert!(
                shorts.into_iter().eq([-1].into_iter().chain(from.iter().map(product)).chain([-1]))
            );
        }
    }
}

#[test]
fn a_nest_writes_channels_and_looks_up_a_table() {
    let program = checked(
        "export function main(image: Uint8ClampedArray, table: array<u16, 256>, width: u32, height: u32) {
           for (let y: u32 = 0; y < height; y++) {
             for (let x: u32 = 0; x < width; x++) {
               const at = 3 * (y * width + x);
               image[at] = table[image[at + 1]];
               image[at + 2] *= 1.5;
             }
           }
         }",
    );
    let table: [u16; 256] = std::array::from_fn(|at| 300 - at as u16);
    let before: Vec<u8> = (0..3 * 37 * 5).map(|at| (at * 11) as u8).collect();
    let shade = |&[_, green, blue]: &[u8; 3]| {
        [
            table[usize::from(green)].min(255) as u8,
            green,
            (f32::from(blue) * 1.5).round_ties_even() as u8,
        ]
    };
    let expected: Vec<u8> = before.as_chunks().0.iter().flat_map(shade).collect();
    for runtime in tiers() {
        let mut image = before.clone();
        let call = runtime.call(&program, "main").arg("image", &mut image).arg("table", &table);
        assert!(call.arg("width", 37u32).arg("height", 5u32).run().unwrap().loops[0].parallel);
        assert_eq!(image, expected, "{}", runtime.tier());
    }
}

#[test]
fn an_index_in_the_last_word_but_past_the_end_traps() {
    let program = checked(
        "export function main(xs: Uint8Array, halves: Float16Array, n: u32, m: u32) {
           for (let i: u32 = 0; i < n; i++) xs[i]++;
           for (let i: u32 = 0; i < m; i++) xs[i] = halves[i];
         }",
    );
    for (n, m, line, index) in [(6, 0, 2, 5), (0, 4, 3, 3)] {
        let input = json!({ "xs": [1, 2, 3, 4, 5], "halves": [1, 2, 3], "n": n, "m": m });
        let trap = &agreed(&program, input)["trap"];
        assert_eq!(trap["line"], line);
        let message = trap["message"].as_str().unwrap();
        assert_eq!(message.matches(&index.to_string()).count(), 2, "{message}");
    }
}

#[test]
fn lists_and_resident_arrays_hold_bytes() {
    let program = checked(
        "export function main(xs: Int16Array, kept: Uint8Array) {
           for (const x of xs) if (x > 0) kept.push(x);
         }
         export function step(xs: Int16Array) {
           for (let i: u32 = 0; i < xs.length; i++) xs[i] += 32767;
         }",
    );
    for runtime in tiers() {
        let xs = Resident::new(&[1i16, -32766, -32767, -32000, 0, 5, -5]);
        runtime.call(&program, "step").arg("xs", &xs).run().unwrap();
        let mut kept: Vec<u8> = Vec::new();
        runtime.call(&program, "main").arg("xs", &xs).arg("kept", &mut kept).run().unwrap();
        assert_eq!(xs.read().unwrap(), [-32768, 1, 0, 767, 32767, -32764, 32762]);
        assert_eq!(kept, [1, 255, 255, 250]);
    }
}

#[test]
fn inputs_of_another_type_or_range_are_refused() {
    let program = compile("export function main(xs: Int16Array): i32 { return xs[0]; }");
    let runtime = &tiers()[0];
    let problem = |outcome: Result<(), CallError>| outcome.unwrap_err().to_string();
    let call = || runtime.call(&program, "main");
    assert!(problem(call().arg("xs", &[1u16]).run().map(drop)).contains("the elements are u16"));
    assert!(problem(call().arg("xs", &[1u8; 3]).run().map(drop)).contains("2-byte elements"));
    let outcome = report(runtime, &program, "main", &json!({ "xs": [0, 40000] }), None);
    assert!(problem(outcome.map(drop)).contains("from -32768 to 32767"));
}

#[test]
fn floats_without_a_whole_part_are_stored_as_in_javascript() {
    let program = checked(
        "export function main(xs: Float32Array, wrapped: Uint8Array, clamped: Uint8ClampedArray) {
           for (let i: u32 = 0; i < xs.length; i++) wrapped[i] = clamped[i] = xs[i];
         }",
    );
    let input = json!({ "xs": ["NaN", "Infinity", "-Infinity"], "wrapped": [9, 9, 9], "clamped": [9, 9, 9] });
    assert_eq!(
        agreed(&program, input)["outputs"],
        json!({ "wrapped": [0, 0, 0], "clamped": [0, 255, 0] })
    );
}

#[test]
fn bindings_are_shared_by_invocations_and_logged() {
    let program = checked(
        "interface Text { count: array<u16, 1>; bytes: Uint8Array }
         declare const text: storage<Text, \"read_write\">;
         declare const flags: storage<array<u8, 3>, \"read_write\">;
         let tile: workgroup<array<i8, 7>>;
         function bump(bytes: Uint8Array, at: u32, by: i32) { bytes[at] += by; }
         @compute([7])
         export function main(@builtin(\"local_invocation_index\") i: u32) {
           tile[i] = 125 + i;
           workgroupBarrier();
           if (i < text.bytes.length) bump(text.bytes, i, tile[6 - i]);
           flags[1] = 1;
           if (i == 0) { text.count[0] = text.bytes.length; console.log(tile, f16(0.1)); }
         }",
    );
    let input = json!({ "text": { "count": [0], "bytes": [0, 1, 2, 3, 200] }, "flags": [7, 8, 9] });
    let report = agreed(&program, input);
    let text = json!({ "count": [5], "bytes": [131, 131, 131, 131, 71] });
    assert_eq!(report["outputs"], json!({ "text": text, "flags": [7, 1, 9] }));
    let shown = json!([[125, 126, 127, -128, -127, -126, -125], f16::from_f32(0.1).to_f32()]);
    assert_eq!(report["console"][0]["args"], shown);
}

#[test]
fn a_scatter_beside_narrow_lanes_runs_in_order() {
    let program = checked(
        "interface Cell { hits: i32; weight: f16 }
         export function main(keys: Uint8Array, bins: Uint8Array, cells: Cell[]) {
           for (const key of keys) bins[key] += 100;
           for (const key of keys) cells[key].hits++;
           console.log(bins);
         }",
    );
    let cell = |hits: i32| json!({ "hits": hits, "weight": 0.5 });
    let report = agreed(
        &program,
        json!({ "keys": [1, 0, 1, 1], "bins": [0, 0, 0], "cells": [cell(0), cell(0)] }),
    );
    assert_eq!(report["loops"], json!([false, false]));
    assert_eq!(report["outputs"], json!({ "bins": [100, 44, 0], "cells": [cell(1), cell(3)] }));
    assert_eq!(report["console"][0]["args"], json!([[100, 44, 0]]));
}

#[test]
fn every_half_widens_and_every_tie_rounds_to_even() {
    let program = checked(
        "export function widen(halves: Float16Array, floats: Float32Array) {
           for (let i: u32 = 0; i < halves.length; i++) floats[i] = f32(halves[i]);
         }
         export function narrow(floats: Float32Array, halves: Float16Array) {
           for (let i: u32 = 0; i < floats.length; i++) halves[i] = floats[i];
         }",
    );
    let all: Vec<f16> = (0..=u16::MAX).map(f16::from_bits).collect();
    let middles = all.windows(2).map(|pair| (pair[0].to_f32() + pair[1].to_f32()) / 2.0);
    let middles = middles.chain([65520.0, 1e-30, -1e30, f32::MAX]).map(f32::to_bits);
    let near: Vec<f32> =
        middles.flat_map(|bits| [bits - 1, bits, bits + 1]).map(f32::from_bits).collect();
    for runtime in tiers() {
        let mut floats = vec![0f32; all.len()];
        runtime
            .call(&program, "widen")
            .arg("halves", &all)
            .arg("floats", &mut floats)
            .run()
            .unwrap();
        for (half, float) in all.iter().zip(floats) {
            assert!(half.to_f32().to_bits() == float.to_bits() || half.is_nan() && float.is_nan());
        }
        let mut halves = vec![f16::ZERO; near.len()];
        runtime
            .call(&program, "narrow")
            .arg("floats", &near)
            .arg("halves", &mut halves)
            .run()
            .unwrap();
        assert_same(
            &runtime,
            &patterns(halves),
            &patterns(near.iter().copied().map(f16::from_f32)),
        );
    }
}

#[test]
fn each_operation_on_halves_is_rounded() {
    let program = checked(
        "export function main(a: f16[], b: f16[], out: vec4h[], k: f16) {
           for (let i: u32 = 0; i < a.length; i++) {
             let sum = 0;
             sum += a[i];
             sum += b[i];
             const pair = vec2h(a[i], b[i]) * k + 0.1;
             out[i] = vec4h(sum - a[i], pair.yx, a[i] < b[i] ? max(-a[i], floor(b[i])) : dot(pair, vec2h(1, 2)));
             out[i].y *= a[i];
           }
         }",
    );
    let mut random = fastrand::Rng::with_seed(16);
    let mut some_half = |_| f16::from_bits(random.u16(1..0x6000) | random.u16(..2) << 15);
    let [a, b] = [(); 2].map(|()| (0..5001).map(&mut some_half).collect::<Vec<_>>());
    let k = f16::from_f32(1.7);
    let expected = a.iter().zip(&b).flat_map(|(&a, &b)| {
        let [x, y] = [a, b].map(|lane| lane * k + f16::from_f32(0.1));
        let last = if a < b {
            (-a.to_f32()).max(b.to_f32().floor())
        } else {
            x.to_f32() + 2.0 * y.to_f32()
        };
        [a + b - a, y * a, x, f16::from_f32(last)]
    });
    let expected = patterns(expected);
    for runtime in tiers() {
        let mut out = vec![[f16::ZERO; 4]; a.len()];
        let call = runtime.call(&program, "main").arg("a", &a).arg("b", &b).arg("out", &mut out);
        assert!(call.arg("k", k).run().unwrap().loops[0].parallel);
        assert_same(&runtime, &patterns(out.concat()), &expected);
    }
}

#[test]
fn constants_fold_to_what_a_run_gives() {
    let program = checked(
        "const THIRD: f16 = f16(1) / f16(3);
         export function main(one: f16, big: f64): array<f16, 8> {
           const tenths: array<f16, 3> = [0.1, 0.2, one * 0.3];
           return [THIRD, one / 3, sqrt(f16(2)), sqrt(one * 2), exp(one), sum(tenths), f16(big), f16(i32(one * 2.5))];
         }",
    );
    let [third, root, e] = [1.0 / 3.0, 2f32.sqrt(), 1f32.exp()].map(f16::from_f32);
    let sum = f16::from_f32(0.1) + f16::from_f32(0.2) + f16::from_f32(0.3);
    let expected = [third, third, root, root, e, sum, f16::from_f32(2052.0), f16::from_f32(2.0)];
    assert_eq!(
        agreed(&program, json!({ "one": 1, "big": 2051 }))["result"],
        json!(expected.map(f16::to_f32))
    );
}

#[test]
fn structs_with_halves_have_wgsls_layout() {
    let program = checked(
        "interface Three { a: f16; b: f16; c: f16 }
         interface Mixed { h: f16; three: Three; v: vec3h; last: f16; f: f32; d: f64; pair: vec2h }
         declare const scale: uniform<Three>;
         declare const threes: storage<Three[], \"read_write\">;
         declare const mixed: storage<Mixed[], \"read_write\">;
         function turn(@inout three: Three) { three = { a: three.b, b: three.c, c: three.a * scale.c }; }
         @compute([3])
         export function main(@builtin(\"local_invocation_index\") i: u32) {
           turn(threes[i]);
           if (i >= mixed.length) return;
           mixed[i].three = threes[i];
           mixed[i].v[i] = mixed[i].last + f16(threes.length);
           mixed[i].f += f32(mixed[i].pair.y);
           mixed[i].d *= 2;
         }",
    );
    let reflection = json!(program.reflect());
    let element = |binding: usize| &reflection["bindings"][binding]["layout"]["element"];
    let offsets: Vec<_> = (0..7).map(|field| &element(2)["fields"][field]["offset"]).collect();
    assert_eq!(json!(offsets), json!([0, 2, 8, 14, 16, 24, 32]));
    assert_eq!(
        json!([element(1)["size"], element(1)["alignment"], element(2)["size"]]),
        json!([6, 2, 40])
    );

    let three = |[a, b, c]: [f32; 3]| json!({ "a": a, "b": b, "c": c });
    let mixed = |inner: [f32; 3], v: [f32; 3], f: f32, d: f64| json!({ "h": 9.0, "three": three(inner), "v": v, "last": 0.5, "f": f, "d": d, "pair": [1.0, 2.0] });
    let threes = [[1.0, 2.0, 3.0], [4.0, 5.0, 6.0], [7.0, 8.0, 9.0]].map(three);
    let before = vec![mixed([0.0; 3], [1.0; 3], 1.0, 1.5); 2];
    let report = agreed(
        &program,
        json!({ "scale": three([0.0, 0.0, 10.0]), "threes": threes, "mixed": before }),
    );
    let turned = [[2.0, 3.0, 10.0], [5.0, 6.0, 40.0], [8.0, 9.0, 70.0]];
    let after =
        [mixed(turned[0], [3.5, 1.0, 1.0], 3.0, 3.0), mixed(turned[1], [1.0, 3.5, 1.0], 3.0, 3.0)];
    assert_eq!(report["outputs"], json!({ "threes": turned.map(three), "mixed": after }));
}

#[test]
fn arrays_of_each_invocation_are_indexed_apart() {
    let program = checked(
        "export function main(seeds: Uint8Array, sums: Int32Array) {
           for (let i: u32 = 0; i < seeds.length; i++) {
             const counts = new Int8Array(21);
             for (let j: i32 = 0; j < seeds[i]; j++) counts[(j * 5 + seeds[i]) % 21] += 77;
             sums[i] = counts[seeds[i] % 21] * 1000 + counts[3];
           }
         }",
    );
    let seeds: Vec<usize> = (0..250).step_by(7).collect();
    let sum = |&seed: &usize| {
        let mut counts = [0i8; 21];
        for at in (0..seed).map(|j| (j * 5 + seed) % 21) {
            counts[at] = counts[at].wrapping_add(77);
        }
        i32::from(counts[seed % 21]) * 1000 + i32::from(counts[3])
    };
    let report = agreed(&program, json!({ "seeds": seeds, "sums": { "zeros": seeds.len() } }));
    assert_eq!(report["outputs"]["sums"], json!(seeds.iter().map(sum).collect::<Vec<_>>()));
}

#[test]
fn a_picture_reads_narrow_lanes_from_a_uniform() {
    let source = include_str!("../../../../../goldens/narrow/halves-in-a-picture.shade.ts");
    let program = typeshade::compile(source, &Default::default()).unwrap();
    let look =
        json!({ "look": { "gain": 0.1, "tint": [1, 3, 0.7], "levels": [64, 255], "lift": 0.5 } });
    let pixel = |at: usize| {
        let shade = f16::from_f32(at as f32 % 3.0 + 0.5) * f16::from_f32(0.1);
        let [red, green, blue] = [1.0, 3.0, 0.7].map(|tint| (f16::from_f32(tint) * shade).to_f32());
        [red, green, blue, [64.0, 255.0][at / 3] / 256.0 + 0.5]
    };
    for runtime in tiers() {
        let callable = program.callable("fs").unwrap();
        let mut inputs = JsonInputs::parse(std::slice::from_ref(&callable), &look).unwrap();
        let (image, _) = inputs.call(&callable, &runtime).draw([3, 2]).unwrap();
        assert_eq!(image.pixels, (0..6).map(pixel).collect::<Vec<_>>(), "{}", runtime.tier());
    }
}

#[test]
fn a_result_may_end_inside_a_word() {
    let program = checked("export function main(v: vec3h, k: f16): vec3h { return v.zyx * k; }");
    let [one, two, three] = [1.0, 2.0, 3.0].map(f16::from_f32);
    for runtime in tiers() {
        let output =
            runtime.call(&program, "main").arg("v", [one, two, three]).arg("k", two).run().unwrap();
        assert_eq!(output.result(), Some([three * two, two * two, two]));
    }
}
