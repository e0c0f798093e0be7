//! A device with doubles of its own has their whole range and precision (Rule 4.4).

use serde_json::json;

use super::compile;
use super::device::device_with_doubles;
use super::shapes::agrees;

const EDGES: [f64; 12] =
    [0.0, -0.0, 1.0, -1.0, 0.5, 2.0, -8.0, 1000.0, 1e300, -1e-300, f64::INFINITY, f64::NAN];

/// Each expression, the binary exponents of its operands, and Rust's result.
type Case = (&'static str, i32, fn(f64, f64) -> f64);

const FUNCTIONS: &[Case] = &[
    ("b - (a + b - a)", 40, |a, b| b - (a + b - a)),
    ("Math.trunc(a)", 55, |a, _| a.trunc()),
    ("round(a)", 55, |a, _| a.round_ties_even()),
    ("round(Math.floor(a) / 2)", 40, |a, _| (a.floor() / 2.0).round_ties_even()),
    ("Math.ceil(a)", 55, |a, _| a.ceil()),
    ("a % b", 900, |a, b| a % b),
    ("Math.floor(a) % Math.floor(b)", 55, |a, b| a.floor() % b.floor()),
    ("Math.hypot(a, 1e200)", 900, |a, _| a.hypot(1e200)),
    ("f64(i32(a)) + f64(u32(b))", 34, |a, b| f64::from(a as i32) + f64::from(b as u32)),
    ("frexp(a).fract * Math.pow(2, f64(frexp(a).exp))", 1000, |a, _| a),
    ("Math.sin(a)", 28, |a, _| a.sin()),
    ("Math.cos(a) + 2", 1000, |a, _| a.cos() + 2.0),
    ("Math.tan(a)", 28, |a, _| a.tan()),
    ("Math.asin(a)", 2, |a, _| a.asin()),
    ("Math.acos(a)", 2, |a, _| a.acos()),
    ("Math.atan2(a, b)", 9, f64::atan2),
    ("Math.exp(a)", 9, |a, _| a.exp()),
    ("exp2(a)", 9, |a, _| a.exp2()),
    ("Math.expm1(a)", 9, |a, _| a.exp_m1()),
    ("Math.log(a)", 1000, |a, _| a.ln()),
    ("Math.log2(a)", 3, |a, _| a.log2()),
    ("Math.log10(a)", 1000, |a, _| a.log10()),
    ("Math.log1p(a)", 9, |a, _| a.ln_1p()),
    ("a ** b", 5, f64::powf),
    ("Math.sinh(a)", 9, |a, _| a.sinh()),
    ("Math.cosh(a)", 9, |a, _| a.cosh()),
    ("Math.tanh(a)", 6, |a, _| a.tanh()),
    ("Math.asinh(a)", 60, |a, _| a.asinh()),
    ("Math.acosh(a)", 60, |a, _| a.acosh()),
    ("Math.atanh(a)", 2, |a, _| a.abs().atanh().copysign(a)),
    ("Math.cbrt(a)", 1000, |a, _| a.cbrt()),
];

#[test]
fn each_function_has_48_bits_over_the_whole_range() {
    let Some(gpu) = device_with_doubles() else { return };
    let mut random = fastrand::Rng::with_seed(4);
    let mut misses = Vec::new();
    for &(text, exponents, reference) in FUNCTIONS {
        let program = compile(&format!(
            "export function main(xs: Float64Array, ys: Float64Array): void {{
               for (let i = 0; i < xs.length; i++) {{ const a = xs[i], b = ys[i]; xs[i] = {text}; }}
             }}"
        ));
        let mut any = || (2.0 * random.f64() - 1.0) * 2f64.powi(random.i32(-exponents..=exponents));
        let edges = EDGES.into_iter().flat_map(|a| EDGES.map(|b| (a, b)));
        let (xs, ys): (Vec<_>, Vec<_>) = edges.chain((0..2000).map(|_| (any(), any()))).unzip();
        let mut results = xs.clone();
        gpu.call(&program, "main").arg("xs", &mut results[..]).arg("ys", &ys[..]).run().unwrap();
        let miss = xs.iter().zip(ys).zip(results).find(|&((&a, b), actual)| {
            let expected = reference(a, b);
            let is_near = expected.is_finite()
                && (actual - expected).abs() <= expected.abs() * 2f64.powi(-48);
            !(is_near || actual == expected || actual.is_nan() && expected.is_nan())
        });
        misses.extend(miss.map(|((a, b), actual)| {
            format!("{text} of {a:e} and {b:e} is {actual:e}, not {:e}", reference(*a, b))
        }));
    }
    assert!(misses.is_empty(), "{}", misses.join("\n"));
}

#[test]
fn doubles_keep_all_their_bits_in_buffers_arguments_sums_and_events() {
    let Some(gpu) = device_with_doubles() else { return };
    let source = "
        interface Body { tag: f32; place: vec3f64; pair: vec2f64; turn: mat2<f64>; }
        interface Nested { flag: bool; body: Body; last: f64; }
        interface Mixed { half: f16; value: f64; }
        export function main(all: Nested[], mixed: Mixed[], first: Nested, lift: vec4f64): f64 {
          let sum: f64 = 0;
          for (let i = 0; i < all.length; i++) {
            all[i].body.place[i] += first.body.place.z + lift[i];
            all[i].body.pair.y = all[i].body.turn[1][i] - first.last;
            all[i].last = mixed[i].value;
            mixed[i] = { half: f16(i), value: -all[i].body.pair.x };
            sum += all[i].body.place.y;
            console.log(all[i].body, mixed[i].value);
          }
          return sum;
        }";
    let nested = |scale: f64| {
        let [a, b, c] = [1.0 / 3.0, -0.7, std::f64::consts::PI].map(|it| it * scale);
        let body = json!({ "tag": 1, "place": [a, b, c], "pair": [c, a], "turn": [a, b, c, a] });
        json!({ "flag": true, "body": body, "last": b })
    };
    let mixed = [0.1, -1e-300].map(|value| json!({ "half": 9, "value": value }));
    let input = json!({ "all": [nested(1e200), nested(1e-100)], "mixed": mixed, "first": nested(1.0), "lift": [0.1, 0.2, 0.3, 0.4] });
    agrees(&gpu, source, &[input]);
}
