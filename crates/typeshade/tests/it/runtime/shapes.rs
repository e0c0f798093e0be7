//! The shapes that loops take on hardware change no result.

use serde_json::{Value as Json, json};
use typeshade::runtime::{Runtime, Tier, wgpu};

use super::device::own_device;
use super::{compile, report};

/// Floats whose sums depend on their order. Nothing multiplies them, so no driver can contract.
pub(super) fn floats(random: &mut fastrand::Rng, count: usize) -> Vec<f32> {
    let mut float = || random.i32(-999..999) as f32 * [0.001, 1.0, 1000.0][random.usize(..3)];
    (0..count).map(|_| float()).collect()
}

#[track_caller]
pub(super) fn agrees(gpu: &Runtime, source: &str, inputs: &[Json]) {
    let program = compile(source);
    for input in inputs {
        let [expected, actual] = [&Runtime::new(Tier::Oracle), gpu].map(|runtime| {
            let report = report(runtime, &program, "main", input, None).unwrap();
            [&report["outputs"], &report["result"], &report["trap"], &report["console"]]
                .map(Json::clone)
        });
        assert!(expected == actual, "{source}\nwith {} by {}", input["rows"], input["columns"]);
    }
}

/// Each stands in a loop over `row`, with `at` the start of the row.
const ROW_PARTS: &[&str] = &[
    "for (let k = 0; k < columns; k++) sum += xs[at + k];",
    "for (let k = columns - 1; k >= 0; k--) sum -= xs[at + k] + ys[k];",
    "for (let k = 1; k <= columns - 1; k += 3) sum += xs[at + k] - xs[at + k - 1];",
    "for (let k = 0; k < columns; k++) most = Math.max(most, xs[at + k]);",
    "for (let k = 0; k < columns; k++) { const x = xs[at + k]; if (x > most) { most = x; best = k; } }",
    "for (let k = 0; k < columns; k++) { out[at + k] = xs[at + k] - most; sum += out[at + k]; }",
    "for (let k = 0; k < columns; k++) out[at + k] += sum;",
    "for (let k = 0; k < columns; k++) { sum += xs[at + k]; out[at + k] = sum; }",
    "for (let k = 0; k < columns; k++) { out[at + k] = sum; sum += xs[at + k]; }",
    "for (let k = 0; k < columns; k++) if (xs[at + k] > 0) out[at + k] = ys[k];",
    "for (let k = 0; k < columns; k++) out[at + k] = xs[at + columns - 1 - k];",
    "for (let k = 1; k < columns; k++) out[at + k] += out[at + k - 1];",
    "for (let k = 0; k < columns; k++) totals[row] += xs[at + k];",
    "for (let k = 0; k < columns; k++) { let near = 0; for (let j = 0; j < 3; j++) near += ys[j] - xs[at + k]; sum += near; }",
    "for (let k = 0; k < columns; k++) { if (xs[at + k] < 0) continue; best++; }",
    "for (let k = 0; k < columns; k++) { pair += vec2(xs[at + k], ys[k]); best ^= k; }",
    "for (let k = 0; k < columns; k++) out[at + k] = xs[at + k]; for (let k = 0; k < columns; k++) if (out[at + k] > 1) { totals[row] = k; break; }",
    "sum += out[at];",
    "out[at] = most;",
    "most = Math.min(most, ys[(best + row) % 40]);",
];

#[test]
fn lanes_that_share_a_row_keep_its_order() {
    let Some((_, gpu)) = own_device(wgpu::Limits::default()) else { return };
    let mut random = fastrand::Rng::with_seed(17);
    let programs = std::env::var("TYPESHADE_SHAPES").map_or(40, |count| count.parse().unwrap());
    for number in 0..programs {
        let mut parts = vec![ROW_PARTS[number % ROW_PARTS.len()]];
        let more = if number < ROW_PARTS.len() { 0 } else { random.usize(1..3) };
        parts.extend((0..more).map(|_| ROW_PARTS[random.usize(..ROW_PARTS.len())]));
        let source = format!(
            "export function main(xs: Float32Array, ys: Float32Array, out: Float32Array,
                                  totals: Float32Array, rows: number, columns: number): void {{
               for (let row = 0; row < rows; row++) {{
                 const at = row * columns;
                 let sum = ys[0], most = ys[1], best = 0, pair = vec2(ys[2], ys[3]);
                 {}
                 totals[row] += sum + most + best + pair.x - pair.y;
               }}
             }}",
            parts.join("\n")
        );
        let input = |_| {
            let (rows, columns) = (random.usize(1..40), random.usize(33..200));
            let [xs, out] = [(); 2].map(|()| floats(&mut random, rows * columns));
            let [ys, totals] = [columns, rows].map(|count| floats(&mut random, count));
            json!({ "xs": xs, "ys": ys, "out": out, "totals": totals, "rows": rows, "columns": columns })
        };
        agrees(&gpu, &source, &Vec::from_iter((0..2).map(input)));
    }
}

#[test]
fn a_loop_runs_right_with_more_sizes_than_it_keeps_shaders_for() {
    let Some((_, gpu)) = own_device(wgpu::Limits::default()) else { return };
    let mut random = fastrand::Rng::with_seed(3);
    let source = format!(
        "export function main(xs: Float32Array, out: Float32Array, rows: number, columns: number): void {{
           for (let row = 0; row < rows; row++) {{
             const at = row * columns;
             let sum = 0, most = -1e9;
             {}
           }}
         }}",
        [ROW_PARTS[3], ROW_PARTS[5], ROW_PARTS[6]].join("\n")
    );
    let inputs = [64, 65, 100, 31, 200, 129, 256, 1, 0, 64].map(|columns| {
        let [xs, out] = [(); 2].map(|()| floats(&mut random, 9 * columns));
        json!({ "xs": xs, "out": out, "rows": 9, "columns": columns })
    });
    agrees(&gpu, &source, &inputs);
}

#[test]
fn tiles_keep_the_order_of_each_cell() {
    let Some((_, gpu)) = own_device(wgpu::Limits::default()) else { return };
    let mut random = fastrand::Rng::with_seed(5);
    for step in [
        "sum += a[row * depth + k] - b[k * columns + column]",
        "sum = Math.min(sum, a[k * rows + row] + b[column * depth + k])",
        "out[row * columns + column] += a[row * depth + k] - b[column * depth + k]",
    ] {
        let source = format!(
            "export function main(a: Float32Array, b: Float32Array, out: Float32Array,
                                  rows: number, columns: number, depth: number): void {{
               for (let row = 0; row < rows; row++) {{
                 for (let column = 0; column < columns; column++) {{
                   let sum = 0;
                   for (let k = 0; k < depth; k++) {step};
                   out[row * columns + column] += sum;
                 }}
               }}
             }}"
        );
        let inputs = [[70, 67, 37], [3, 2, 90]].map(|[rows, columns, depth]| {
            let sizes = [rows * depth, depth * columns, rows * columns];
            let [a, b, out] = sizes.map(|count| floats(&mut random, count));
            json!({ "a": a, "b": b, "out": out, "rows": rows, "columns": columns, "depth": depth })
        });
        agrees(&gpu, &source, &inputs);
    }
}

#[test]
fn lanes_that_share_a_row_reduce_in_the_order_of_the_tree() {
    let Some((_, gpu)) = own_device(wgpu::Limits::default()) else { return };
    let mut random = fastrand::Rng::with_seed(7);
    let source = "export function main(xs: Float32Array, rows: number, columns: number): vec2 {
        let sum = 0, most = -1e9;
        for (let row = 0; row < rows; row++) {
          for (let k = 0; k < columns; k++) { sum += xs[row * columns + k]; most = Math.max(most, xs[row * columns + k]); }
        }
        return vec2(sum, most);
      }";
    let inputs = [[1, 300], [7, 129], [300, 70]].map(|[rows, columns]| {
        json!({ "xs": floats(&mut random, rows * columns), "rows": rows, "columns": columns })
    });
    agrees(&gpu, source, &inputs);
}

#[test]
fn stores_that_wait_for_their_word_all_arrive() {
    let Some((_, gpu)) = own_device(wgpu::Limits::default()) else { return };
    let mut random = fastrand::Rng::with_seed(9);
    for body in [
        "for (let i = 0; i < rows * columns; i++) out[i] = xs[i] + 1;",
        "for (let i = 1; i < rows * columns; i++) if (xs[i] > 99) out[i] += xs[i - 1];",
        "for (let i = 0; i < rows * columns - 3; i += 3) { out[i + 1] = xs[i]; out[i] = out[i + 1] ^ out[i + 2]; }",
        "for (let y = 0; y < rows; y++) for (let x = 0; x < columns; x++) out[y * columns + x] -= xs[x];",
    ] {
        let source = format!(
            "export function main(xs: Uint8Array, out: Uint8Array, rows: number, columns: number): void {{ {body} }}"
        );
        let inputs = [[19, 301], [1, 5]].map(|[rows, columns]| {
            let [xs, out] =
                [(); 2].map(|()| Vec::from_iter((0..rows * columns).map(|_| random.u8(..))));
            json!({ "xs": xs, "out": out, "rows": rows, "columns": columns })
        });
        agrees(&gpu, &source, &inputs);
    }
}

#[test]
fn a_count_meets_its_limit_as_a_float_would() {
    let Some((_, gpu)) = own_device(wgpu::Limits::default()) else { return };
    let source = "export function main(out: Int32Array, limit: number): void {
        for (let i = 0; i < out.length; i++) {
          let count = -3;
          while (count < limit && count * 7 !== i) count++;
          out[i] = count;
        }
      }";
    agrees(
        &gpu,
        source,
        &[40.0, 40.5, 0.0, -1.0].map(|limit| json!({ "out": vec![0; 500], "limit": limit })),
    );
}

#[test]
fn a_table_of_thousands_of_entries_is_read_from_a_buffer() {
    let Some(gpu) = super::gpu() else { return };
    let entries = |factor: usize| {
        Vec::from_iter((0..8000).map(|at| (at * factor % 1009).to_string())).join(", ")
    };
    let source = format!(
        "const WHOLE = [{}];
         function at(table: number[], position: i32): number {{ return table[position]; }}
         export function main(out: Int32Array): void {{
           for (let i = 0; i < out.length; i++) {{ const own = [{}]; out[i] = WHOLE[out[i]] - at(own, out[i]); }}
         }}",
        entries(7),
        entries(11)
    );
    agrees(&gpu, &source, &[json!({ "out": [0, 1, 500, 7999] }), json!({ "out": [8000] })]);
}
