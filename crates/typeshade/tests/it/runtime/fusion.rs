//! Loops that run as one dispatch, and scalars that stay on the device, change no result.

use serde_json::json;
use typeshade::runtime::{Resident, wgpu};

use super::compile;
use super::device::{device_with_doubles, own_device};
use super::shapes::{agrees, floats};

/// No loop multiplies floats, so no driver can contract. The steps between them do.
const STEPS: &[&str] = &[
    "for (let i = 0; i < n; i++) t[i] = xs[i] + s;",
    "for (let i = 0; i < n; i++) ys[i] += t[i];",
    "for (let i = 0; i < n; i++) t[i] -= ys[i] - m;",
    "for (let i = 0; i < n; i++) if (xs[i] > s) t[i] = ys[i];",
    "for (let i = 0; i < n; i++) ys[i] = t[n - 1 - i];",
    "for (let i = 0; i < n - 1; i++) xs[i] = ys[i + 1];",
    "for (let i = 1; i < n; i++) t[i] = xs[i] - xs[i - 1];",
    "for (let i = n - 1; i >= 0; i--) xs[i] -= t[i];",
    "for (let i = 0; i < n; i++) xs[i] += t[0];",
    "for (let i = 0; i < n; i++) { if (ys[i] < 0) continue; t[i] += 1; }",
    "for (let i = 0; i < n; i++) ys[i] += xs[i + k];",
    "for (let i = 0; i < n >> 1; i++) { t[2 * i] = xs[i]; t[2 * i + 1] = ys[2 * i]; }",
    "for (let i = 0; i < n >> 1; i++) ys[2 * i] = t[2 * i + 1] - t[2 * i];",
    "for (let y = 0; y < n >> 3; y++) for (let x = 0; x < 8; x++) t[y * 8 + x] = xs[y * 8 + x] - ys[x];",
    "for (let y = 0; y < n >> 3; y++) for (let x = 0; x < 8; x++) xs[y * 8 + x] += t[y * 8 + x];",
    "for (let y = 0; y < n >> 3; y++) for (let x = 0; x < 8; x++) xs[y * 8 + x] += t[y * 8 + 7 - x];",
    "{ const u = new Float32Array(n); for (let i = 0; i < n; i++) u[i] = xs[i] - 1; for (let i = 0; i < n; i++) ys[i] -= u[i]; }",
    "s = 0; for (let i = 0; i < n; i++) s += t[i];",
    "s = 0; for (let i = 0; i < n; i++) s += ys[i]; s = s / n;",
    "for (let i = 0; i < n; i++) s += xs[i];",
    "for (let i = 0; i < n; i++) m = Math.max(m, xs[i] - t[i]);",
    "c = 0; for (let i = 0; i < n; i++) if (ys[i] > m) c++;",
    "for (let i = 0; i < n; i++) { counts[i] = c; c += counts[i] & 3; }",
    "c = 0; for (let i = 0; i < n; i++) { t[i] = c; c += counts[i]; }",
    "for (let i = 0; i < n; i++) counts[i] = (counts[i] + c) & 255;",
    "m = Math.sqrt(Math.abs(s)) / 3 + m * 0.3;",
    "{ const kept = s; s = m; m = kept; }",
    "if (s > m) m = s * 0.7;",
    "if (c > 40) return s;",
    "for (let i = 0; i < n - 2 * row; i++) t[i] = ys[i];",
    "k = c & 1;",
    "console.log(s, c);",
];

#[test]
fn any_run_of_loops_gives_the_oracles_bits() {
    let devices = own_device(wgpu::Limits::default()).map(|(_, gpu)| gpu);
    let devices = Vec::from_iter(devices.into_iter().chain(device_with_doubles()));
    let mut random = fastrand::Rng::with_seed(23);
    let programs = std::env::var("TYPESHADE_SHAPES").map_or(30, |count| count.parse().unwrap());
    for gpu in devices.iter().cycle().take(programs) {
        let steps =
            Vec::from_iter((0..random.usize(2..8)).map(|_| STEPS[random.usize(..STEPS.len())]));
        let source = format!(
            "export function main(xs: Float32Array, ys: Float32Array, counts: Int32Array, rows: i32): number {{
               const n = ys.length;
               const t = new Float32Array(n);
               let s = 0, m = -5, c = 0, k = 0;
               for (let row = 0; row < rows; row++) {{
                 {}
               }}
               return {};
             }}",
            steps.join("\n"),
            ["0", "s + m + c"][random.usize(..2)]
        );
        let inputs = [(random.usize(250..600), 2), (random.usize(..20), 1)].map(|(count, rows)| {
            let counts = Vec::from_iter((0..count).map(|_| random.u8(..9)));
            let [xs, ys] = [(); 2].map(|()| floats(&mut random, count));
            json!({ "xs": xs, "ys": ys, "counts": counts, "rows": rows })
        });
        agrees(gpu, &source, &inputs);
    }
}

#[test]
fn an_array_between_two_loops_takes_no_room_on_the_device() {
    let limits = wgpu::Limits { max_storage_buffer_binding_size: 8192, ..Default::default() };
    let Some((_, gpu)) = own_device(limits) else { return };
    let source = "export function main(xs: Float32Array): void {
        const wide = new Array<vec4>(xs.length);
        for (let i = 0; i < xs.length; i++) wide[i] = vec4(xs[i], 1, 2, i);
        for (let i = 0; i < xs.length; i++) xs[i] = wide[i].x + wide[i].w;
      }";
    agrees(&gpu, source, &[json!({ "xs": vec![0.5; 2000] })]);
}

#[test]
fn a_call_does_not_wait_for_a_mean_that_only_a_later_loop_needs() {
    let Some(gpu) = device_with_doubles() else { return };
    let program = compile(
        "export function centre(xs: Float32Array, extra: i32): void {
           let sum = 0;
           for (let i = 0; i < xs.length + extra; i++) sum += xs[i];
           const mean = sum / xs.length;
           for (let i = 0; i < xs.length; i++) xs[i] -= mean;
         }",
    );
    let xs = Resident::new(&[1f32, 2.0, 6.0]);
    let centre = |extra: i32| gpu.call(&program, "centre").arg("xs", &xs).arg("extra", extra).run();
    centre(0).unwrap();
    assert_eq!(xs.read().unwrap(), [-2.0, -1.0, 3.0]);
    // Had it waited, the call itself would have reported the trap.
    centre(1).unwrap();
    assert!(xs.read().unwrap_err().to_string().contains("index 3 is out of range for length 3"));
}

#[test]
fn an_array_that_a_later_trip_reads_is_still_written() {
    let Some((_, gpu)) = own_device(wgpu::Limits::default()) else { return };
    let source = "export function main(xs: Float32Array, ys: Float32Array, rows: i32): void {
        const t = new Float32Array(xs.length);
        for (let row = 0; row < rows; row++) {
          for (let i = 0; i < xs.length - 2 * row; i++) t[i] = xs[i] + 1;
          for (let i = 0; i < xs.length; i++) ys[i] += t[i];
        }
      }";
    agrees(&gpu, source, &[json!({ "xs": [1, 2, 3, 4], "ys": [0, 0, 0, 0], "rows": 2 })]);
}

#[test]
fn a_step_between_loops_has_the_hosts_bits_wherever_it_runs() {
    let Some(gpu) = device_with_doubles() else { return };
    for (ty, step, xs) in [
        ("f64", "(s + 1e20) - 1e20", [1.0, 2.0]),
        ("f32", "s - s", [3e38, 3e38]),
        ("f32", "1 / (s * 0)", [-1.0, -2.0]),
        ("f32", "f32(i32(s / s))", [0.0, 0.0]),
        ("f32", "Math.log(s) * 0.1 * 3", [5.0, 2.0]),
    ] {
        let source = format!(
            "export function main(xs: array<{ty}>): void {{
               let s: {ty} = 0;
               for (let i = 0; i < xs.length; i++) s += xs[i];
               const k = {step};
               for (let i = 0; i < xs.length; i++) xs[i] = k;
             }}"
        );
        agrees(&gpu, &source, &[json!({ "xs": xs })]);
    }
}
