//! Rule 4.4: emulated `f64` against native doubles, both on the oracle.

use typeshade_console::{join_double, split_double};
use typeshade_ir::*;
use typeshade_oracle::Oracle;
use typeshade_passes::{desugar, emulate_doubles};
use typeshade_runtime::{Executor, Job, OutOfRange, Resource, RunOptions, Texture, TextureFormat};

use crate::lowering::{check, compile};

/// A function of two doubles, before and after the pass.
struct Twins {
    id: FuncId,
    guard: Option<GlobalId>,
    native: Oracle,
    emulated: Oracle,
}

impl Twins {
    fn of_body(body: &str) -> Twins {
        let native =
            desugar(&compile(&format!("export function f(a: f64, b: f64): f64 {{ {body} }}")));
        let mut emulated = native.clone();
        emulate_doubles(&mut emulated);
        check(&emulated, Sugar::Removed);
        assert!(!emulated.to_string().contains(": f64"), "{emulated}");
        let (id, guard) = (native.exports[0], emulated.globals.keys().next().copied());
        let [native, emulated] =
            [native, emulated].map(|module| Oracle::new(module, OutOfRange::Trap));
        Twins { id, guard, native, emulated }
    }

    fn of(expression: &str) -> Twins {
        Twins::of_body(&format!("return {expression};"))
    }

    /// The emulated and the native result, for the nearest operands that a pair can hold.
    fn run(&self, operands: [f64; 2]) -> (f64, f64) {
        let one = Texture::new(TextureFormat::Rgba32Float, [1; 3], &[1f32; 4]);
        let run = |oracle: &Oracle, args: [Value; 2], guard: Option<GlobalId>| {
            let mut bindings = guard.iter().map(|id| (*id, Resource::Texture(&one))).collect();
            let job = Job::Call { function: self.id, args: &args };
            oracle.run(job, &mut bindings, &RunOptions::default()).unwrap().values.remove(0)
        };
        let pairs = operands.map(split_double);
        let words =
            |pair: [f32; 2]| Value::Composite(pair.map(|word| Literal::F32(word).into()).into());
        let pair = run(&self.emulated, pairs.map(words), self.guard);
        let word = |at: usize| pair.parts()[at].literal().unwrap().to_f64() as f32;
        let native =
            run(&self.native, pairs.map(|pair| Literal::F64(join_double(pair)).into()), None);
        (join_double([word(0), word(1)]), native.literal().unwrap().to_f64())
    }

    /// The fewest correct bits over seeded operands, relative to the result or to `floor`.
    fn bits(&self, exponents: std::ops::Range<i32>, floor: f64) -> f64 {
        let mut random = fastrand::Rng::with_seed(44);
        let mut operand = || (random.f64() * 4.0 - 2.0) * 2f64.powi(random.i32(exponents.clone()));
        let samples = std::env::var("F64_SAMPLES").map_or(150, |count| count.parse().unwrap());
        let errors = (0..samples).map(|_| self.run([operand(), operand()]));
        let errors = errors.map(|(found, exact)| (found - exact).abs() / exact.abs().max(floor));
        -errors.max_by(f64::total_cmp).unwrap().log2()
    }
}

#[test]
fn arithmetic_keeps_at_least_45_bits() {
    for (expression, exponents, floor) in [
        ("a + b", -20..20, 1e-30),
        ("a - b", 0..1, 1e-30),
        ("a * b", -20..20, 1e-30),
        ("a / b", -20..20, 1e-30),
        ("sqrt(abs(a))", -40..40, 1e-30),
        ("sin(a)", -4..20, 1.0),
        ("cos(a)", -4..20, 1.0),
        ("length(vec3f64(a, b, a))", -8..8, 1e-30),
        ("normalize(vec2f64(a, b)).y", -8..8, 1e-30),
    ] {
        let bits = Twins::of(expression).bits(exponents, floor);
        println!("{expression}: {bits:.1} bits");
        assert!(bits >= 45.0, "{expression} keeps {bits} bits");
    }
}

#[test]
fn transcendental_functions_keep_at_least_45_bits() {
    for (expression, exponents) in [
        ("exp(a)", -12..5),
        ("exp2(a)", -12..6),
        ("Math.expm1(a)", -30..6),
        ("log(abs(a))", -3..3),
        ("log(abs(a))", -70..120),
        ("log2(abs(a))", -3..3),
        ("Math.log10(abs(a))", -9..9),
        ("Math.log1p(max(a, -0.999755859375))", -30..4),
        ("abs(a) ** b", -3..3),
        ("f64(f32(1 + a / 8)) ** (b * 64)", 0..1),
        ("(a * 4096) ** round(b * 2)", 0..1),
        ("tan(a)", -9..28),
        ("asin(a)", -6..0),
        ("acos(a)", -6..0),
        ("atan(a)", -9..9),
        ("atan2(a, b)", -3..3),
        ("sinh(a)", -6..6),
        ("cosh(a)", -6..6),
        ("tanh(a)", -9..6),
        ("asinh(a)", -20..40),
        ("acosh(max(abs(a), 1))", 0..4),
        ("acosh(max(abs(a), 1))", 20..100),
        ("atanh(a)", -9..0),
        ("Math.cbrt(a)", -60..120),
    ] {
        let bits = Twins::of(expression).bits(exponents, 1e-30);
        println!("{expression}: {bits:.1} bits");
        assert!(bits >= 45.0, "{expression} keeps {bits} bits");
    }
}

#[test]
fn transcendental_functions_have_the_native_corners() {
    let corners =
        [0.0, -0.0, 1.0, -1.0, 0.5, -2.0, 3.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];
    let unary = "exp exp2 expm1 log log2 log10 log1p tan asin acos atan sinh cosh tanh asinh acosh \
        atanh cbrt";
    let unary = unary.split(' ').map(|name| (format!("{name}(a)"), &corners[..1]));
    let binary = ["a ** b", "atan2(a, b)"].map(|text| (text.to_owned(), &corners[..]));
    for (expression, seconds) in unary.chain(binary) {
        let twins = Twins::of(&expression);
        for operands in corners.iter().flat_map(|a| seconds.iter().map(|b| [*a, *b])) {
            let (found, exact) = twins.run(operands);
            let agrees = found == exact
                || found.is_nan() && exact.is_nan()
                || (found / exact - 1.0).abs() < 1e-13;
            assert!(agrees, "{expression} of {operands:?} is {found}, not {exact}");
        }
    }
}

#[test]
fn whole_powers_logarithms_and_roots_are_exact() {
    let [power, digits, octaves, root] =
        ["a ** b", "log10(a)", "log2(exp2(a))", "cbrt(a)"].map(Twins::of);
    for (base, greatest) in [(2f64, 127), (0.5, 100), (-3.0, 28), (10.0, 19), (1.5, 28), (7.0, 16)]
    {
        for exponent in 0..=greatest {
            let exact = base.powi(exponent);
            assert_eq!(power.run([base, exponent.into()]), (exact, exact), "{base} ** {exponent}");
        }
    }
    for exponent in -20..=37 {
        let whole = f64::from(exponent);
        assert_eq!(digits.run([10f64.powi(exponent), 0.0]).0, whole);
        assert_eq!(octaves.run([3.0 * whole, 0.0]), (3.0 * whole, 3.0 * whole));
        let side = 1001.0 * whole;
        assert_eq!(root.run([side.powi(3), 0.0]), (side, side));
    }
}

#[test]
fn rounding_comparisons_and_casts_are_exact() {
    let tiny = 2f64.powi(-30);
    let edges = [
        0.0,
        0.5,
        1.5,
        2.5,
        -2.5,
        3.0 - tiny,
        -3.0 + tiny,
        2.5 + tiny,
        16_777_217.5,
        2_147_483_647.0,
        -2_147_483_649.0,
        4_294_967_295.5,
        1e13 + 1.0,
        -1e20,
        f64::INFINITY,
    ];
    for expression in [
        "floor(a)",
        "ceil(a)",
        "trunc(a)",
        "round(a)",
        "Math.round(a)",
        "abs(a)",
        "-a",
        "sign(a)",
        "min(a, b)",
        "max(a, b)",
        "clamp(a, -1.0, b)",
        "f64(i32(a))",
        "f64(u32(a))",
        "f64(f32(a))",
        "f64(f32(a < b) + 2.0 * f32(a >= b) + 4.0 * f32(a === b) + 8.0 * f32(bool(a)))",
        "a > b ? a : b",
    ] {
        let twins = Twins::of(expression);
        for a in edges {
            let (found, exact) = twins.run([a, 2.5]);
            assert_eq!(found, exact, "{expression} of {a}");
        }
    }
}

#[test]
fn exact_results_and_infinities_survive() {
    for (expression, operands) in [
        ("a / b", [21.0, 7.0]),
        ("a / b", [1.0, 0.0]),
        ("a / b", [1.0, f64::INFINITY]),
        ("a % b", [-7.5, 2.0]),
        ("a % b", [16807.0 * 2_147_483_646.0, 2_147_483_647.0]),
        ("a % b", [1e30, 7.0]),
        ("a % b", [3.0, f64::INFINITY]),
        ("Math.hypot(a, b)", [3.0, 4.0].map(|side| side * 2f64.powi(120))),
        ("Math.hypot(a, b)", [3.0, 4.0].map(|side| side * 2f64.powi(-120))),
        ("a + b", [f64::INFINITY, 1.0]),
        ("a + b", [-0.0, -0.0]),
        ("a * b", [f64::INFINITY, -2.0]),
        ("sqrt(a)", [1e12 + 2e6 + 1.0, 0.0]),
        ("min(a, b)", [1.0, f64::NAN]),
    ] {
        let (found, exact) = Twins::of(expression).run(operands);
        assert_eq!(found.to_bits(), exact.to_bits(), "{expression} of {operands:?} is {found}");
    }
}

#[test]
fn vectors_and_matrices_work_lane_by_lane() {
    let twins = Twins::of_body(
        "let v = vec3f64(a, b, 1.0) * 2.0 + vec3f64(vec2f64(b).yx, a);
         const i = i32(a > b);
         v[i] += b;
         v.z = v[1 - i];
         v = a > 0.0 ? v.zyx : -v;
         let m: mat2<f64> = mat2<f64>(v.xy, vec2f64(a, 3.0));
         m[1][i] = 0.25;
         const w = transpose(m) * m * mix(v.xy, v.yz, a);
         return dot(w, w) + f64(vec3(v).x > 0.0 ? 1.0 : 2.0) + distance(v, abs(v));",
    );
    assert!(twins.bits(0..1, 1.0) > 38.0);
}
