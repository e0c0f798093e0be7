//! What is swept: expressions in `a`, `b`, `c` and `d`, each with its meaning in plain Rust.

use typeshade::ir::Builtin::{self, *};
use typeshade::ir::Scalar;
use typeshade::stages::passes::Bound;

use super::operands::Lanes;

/// A true result, and the magnitude whose last place measures the error.
pub struct Truth {
    pub value: f64,
    pub scale: f64,
}

impl From<f64> for Truth {
    fn from(value: f64) -> Truth {
        Truth { value, scale: value }
    }
}

/// One expression, and what is expected of it.
pub struct Case {
    pub text: &'static str,
    pub(super) bound: Bound,
    pub(super) lanes: Lanes,
    pub(super) result: Scalar,
    /// The bound on the CPU of a function that is not exact.
    pub(super) cpu_ulp: f64,
    /// Whether a GPU is held to the result for an infinite operand.
    pub(super) takes_infinities: bool,
    /// `None` where nothing is promised.
    pub(super) reference: Box<dyn Fn([f64; 4]) -> Option<Truth>>,
}

impl Case {
    /// A case that has a result only for some operands.
    fn partial<T: Into<Truth>>(
        bound: Bound,
        text: &'static str,
        reference: impl Fn([f64; 4]) -> Option<T> + 'static,
    ) -> Case {
        Case {
            text,
            bound,
            lanes: Lanes::Floats,
            result: Scalar::F32,
            cpu_ulp: 2.5,
            takes_infinities: false,
            reference: Box::new(move |operands| reference(operands).map(Into::into)),
        }
    }

    fn new<T: Into<Truth> + 'static>(
        bound: Bound,
        text: &'static str,
        reference: fn([f64; 4]) -> T,
    ) -> Case {
        Case::partial(bound, text, move |operands| Some(reference(operands)))
    }

    fn over(self, lanes: Lanes) -> Case {
        Case { lanes, ..self }
    }

    fn giving(self, result: Scalar) -> Case {
        Case { result, ..self }
    }
}

fn case<T: Into<Truth> + 'static>(
    builtin: Builtin,
    text: &'static str,
    reference: fn([f64; 4]) -> T,
) -> Case {
    Case::new(Bound::of(builtin), text, reference)
}

fn exact(text: &'static str, reference: fn([f64; 4]) -> f64) -> Case {
    Case::new(Bound::Exact, text, reference)
}

/// All the cases.
pub fn cases() -> Vec<Case> {
    let groups = [
        functions(),
        ranged(),
        exact_floats(),
        lengths(),
        formulas(),
        packs(),
        integers(),
        doubles(),
    ];
    groups.into_iter().flatten().collect()
}

fn functions() -> Vec<Case> {
    let to_infinity = |case| Case { takes_infinities: true, ..case };
    vec![
        case(Sin, "sin(a)", |[a, ..]| a.sin()),
        case(Cos, "cos(vec2(b, a)).y", |[a, ..]| a.cos()),
        case(Tan, "tan(a)", |[a, ..]| a.tan()),
        case(Asin, "asin(a)", |[a, ..]| a.asin()),
        case(Acos, "acos(a)", |[a, ..]| a.acos()),
        to_infinity(case(Atan, "atan(a)", |[a, ..]| a.atan())),
        case(Atan2, "atan2(a, b)", |[a, b, ..]| a.atan2(b)),
        case(Sinh, "sinh(a)", |[a, ..]| a.sinh()),
        case(Cosh, "cosh(a)", |[a, ..]| a.cosh()),
        to_infinity(case(Tanh, "tanh(a)", |[a, ..]| a.tanh())),
        case(Asinh, "asinh(a)", |[a, ..]| a.asinh()),
        case(Acosh, "acosh(a)", |[a, ..]| a.acosh()),
        case(Atanh, "atanh(a)", |[a, ..]| a.abs().atanh().copysign(a)),
        to_infinity(case(Exp, "exp(a)", |[a, ..]| a.exp())),
        to_infinity(case(Exp2, "exp2(a)", |[a, ..]| a.exp2())),
        to_infinity(case(Expm1, "Math.expm1(a)", |[a, ..]| a.exp_m1())),
        case(Log, "log(a)", |[a, ..]| a.ln()),
        case(Log2, "log2(a)", |[a, ..]| a.log2()),
        case(Log10, "Math.log10(a)", |[a, ..]| a.log10()),
        case(Log1p, "Math.log1p(a)", |[a, ..]| a.ln_1p()),
        case(Sqrt, "sqrt(a)", |[a, ..]| a.sqrt()),
        case(InverseSqrt, "inverseSqrt(a)", |[a, ..]| a.sqrt().recip()),
        case(Cbrt, "Math.cbrt(a)", |[a, ..]| a.cbrt()),
        case(Pow, "a ** b", |[a, b, ..]| a.powf(b)),
        case(Pow, "pow(vec2(a), round(vec2(b, c))).x", |[a, b, ..]| a.powf(b.round_ties_even())),
        case(Pow, "a ** 101", |[a, ..]| a.powi(101)),
        case(Degrees, "degrees(a)", |[a, ..]| a.to_degrees()),
        case(Radians, "radians(a)", |[a, ..]| a.to_radians()),
        case(Fract, "fract(a)", |[a, ..]| a - a.floor()),
        case(Mod, "mod(a, b)", |[a, b, ..]| floored(a, b)).over(Lanes::Within(100)),
    ]
}

fn floored(a: f64, b: f64) -> f64 {
    let rest = a % b;
    if rest * b.signum() < 0.0 { rest + b } else { rest }
}

fn clamp(x: f64, low: f64, high: f64) -> f64 {
    x.max(low).min(high)
}

/// Operands whose ranges let the text do without a helper, or with a cheaper one.
fn ranged() -> Vec<Case> {
    vec![
        case(Sin, "sin(clamp(a, -3, 3))", |[a, ..]| clamp(a, -3.0, 3.0).sin()),
        case(Cosh, "cosh(clamp(a, -88, 88))", |[a, ..]| clamp(a, -88.0, 88.0).cosh()),
        case(Sinh, "sinh(clamp(a, 1, 88))", |[a, ..]| clamp(a, 1.0, 88.0).sinh()),
        case(Atan2, "atan2(clamp(a, 1e-17, 1e17), -1e-17)", |[a, ..]| {
            clamp(a, 1e-17f32.into(), 1e17f32.into()).atan2((-1e-17f32).into())
        }),
        case(Pow, "a ** 15.5", |[a, ..]| a.powf(15.5)),
        case(Pow, "a ** 1.015625", |[a, ..]| a.powf(1.015625)),
        case(Pow, "a ** 0.015625", |[a, ..]| a.powf(0.015625)),
        case(Mod, "mod(vec2(a), 4).y", |[a, ..]| floored(a, 4.0)),
        exact("a % 2", |[a, ..]| a % 2.0),
        exact("ldexp(a, -100)", |[a, ..]| f64::from((a * (-100f64).exp2()) as f32)),
    ]
}

/// The power if an `f32` holds it.
fn whole_power(base: f64, exponent: f64) -> Option<f64> {
    let power = base.powf(exponent);
    (f64::from(power as f32) == power).then_some(power)
}

fn half_up(x: f64) -> f64 {
    if x.abs() < 1e15 { (x + 0.5).floor() } else { x }
}

/// The least power of two that is above a number's magnitude, or 0 if there is none.
fn binary_exponent(x: f64) -> f64 {
    if x.is_normal() { (x.abs().to_bits() >> 52) as f64 - 1022.0 } else { 0.0 }
}

fn exact_floats() -> Vec<Case> {
    let whole = |text, reference: fn([u32; 2]) -> Option<f64>| {
        Case::partial(Bound::Exact, text, move |[a, b, ..]| reference([a as u32, b as u32]))
            .over(Lanes::Unsigned)
    };
    vec![
        exact("a % b", |[a, b, ..]| a % b),
        exact("(vec3(c, a, d) % b).y", |[a, b, ..]| a % b),
        exact("Math.round(a)", |[a, ..]| half_up(a)),
        exact("round(a)", |[a, ..]| a.round_ties_even()),
        exact("floor(a)", |[a, ..]| a.floor()),
        exact("ceil(a)", |[a, ..]| a.ceil()),
        exact("trunc(a)", |[a, ..]| a.trunc()),
        exact("abs(a) * sign(a)", |[a, ..]| a),
        exact("max(min(a, b), c)", |[a, b, c, _]| a.min(b).max(c)),
        exact("clamp(a, b, c)", |[a, b, c, _]| clamp(a, b, c)),
        exact("saturate(a)", |[a, ..]| clamp(a, 0.0, 1.0)),
        exact("step(a, b)", |[a, b, ..]| f64::from(a <= b)),
        exact(
            "select(c, d, any(vec2(a, b) < vec2(c)) && !all(vec2(a, b) < vec2(c)))",
            |[a, b, c, d]| {
                if (a < c) != (b < c) { d } else { c }
            },
        ),
        exact("transpose(mat2(a, b, c, d))[0].y", |[_, _, c, _]| c),
        exact("frexp(a).fract", |[a, ..]| a / binary_exponent(a).exp2()),
        exact("frexp(vec2(b, a)).exp.y", |[a, ..]| binary_exponent(a)).giving(Scalar::I32),
        exact("modf(vec3(b, a, c)).fract.y", |[a, ..]| a.fract()),
        exact("modf(a).whole", |[a, ..]| a.trunc()),
        exact("ldexp(a, i32(b))", |[a, b, ..]| {
            f64::from((a * f64::from((b as i32).clamp(-400, 400)).exp2()) as f32)
        }),
        exact("i32(a)", |[a, ..]| (a as i32).min(2_147_483_520).into()).giving(Scalar::I32),
        exact("u32(a)", |[a, ..]| (a as u32).min(4_294_967_040).into()).giving(Scalar::U32),
        Case::new(Bound::Rounded, "f32(a)", |[a, ..]| a).over(Lanes::Unsigned),
        whole("(f32(a % 41) - 20) ** f32(b % 16)", |[a, b]| {
            whole_power(f64::from(a % 41) - 20.0, (b % 16).into())
        }),
        whole("2 ** (f32(a % 254) - 126)", |[a, _]| whole_power(2.0, f64::from(a % 254) - 126.0)),
        whole("log2(exp2(f32(a % 254) - 126))", |[a, _]| Some(f64::from(a % 254) - 126.0)),
        whole("log10(10 ** f32(a % 11))", |[a, _]| Some((a % 11).into())),
        whole("cbrt((f32(a % 511) - 255) ** 3)", |[a, _]| Some(f64::from(a % 511) - 255.0)),
        whole("sqrt(f32(a % 4096) ** 2)", |[a, _]| Some((a % 4096).into())),
    ]
}

fn norm(lanes: &[f64]) -> f64 {
    lanes.iter().map(|lane| lane * lane).sum::<f64>().sqrt()
}

fn lengths() -> Vec<Case> {
    let cases = [
        exact("length(a)", |[a, ..]| a.abs()),
        case(Length, "Math.hypot(a, b)", |[a, b, ..]| norm(&[a, b])),
        case(Length, "length(vec4(a, b, c, d))", |lanes| norm(&lanes)),
        Case::partial(Bound::of(Distance), "distance(vec2(a, b), vec2(c, d))", |[a, b, c, d]| {
            let apart = [a - c, b - d];
            apart.iter().all(|lane| !(*lane as f32).is_subnormal()).then(|| norm(&apart))
        }),
        case(Normalize, "normalize(vec3(a, b, c)).x", |[a, b, c, _]| a / norm(&[a, b, c])),
    ];
    cases.map(|case| Case { cpu_ulp: 4.0, ..case }).into()
}

/// A sum, whose error is measured against the size of its terms.
fn sum(terms: &[f64]) -> Truth {
    Truth { value: terms.iter().sum(), scale: terms.iter().map(|term| term.abs()).sum() }
}

fn formulas() -> Vec<Case> {
    let smoothstep = |[low, high, x, _]: [f64; 4]| {
        let t = clamp((x - low) / (high - low), 0.0, 1.0);
        (low != high).then(|| sum(&[3.0 * t * t, -2.0 * t * t * t]))
    };
    // A ray at 37 degrees to the normal. Near total reflection the root magnifies every error.
    let refract = |[ratio, ..]: [f64; 4]| {
        let [sine, cosine] = [0.6f32, 0.8].map(f64::from);
        match 1.0 - ratio * ratio * (1.0 - cosine * cosine) {
            ..-0.1 => Some(0.0.into()),
            k @ 0.1.. => Some(sum(&[ratio * sine, -ratio * cosine, ratio * cosine, -k.sqrt()])),
            _ => None,
        }
    };
    let cases = [
        case(Fma, "fma(a, b, c)", |[a, b, c, _]| sum(&[a * b, c])),
        case(Mix, "mix(a, b, c)", |[a, b, t, _]| sum(&[a * (1.0 - t), b * t])),
        case(Mix, "mix(vec2(2), vec2(1), a).x", |[t, ..]| sum(&[2.0 * (1.0 - t), t])),
        Case::partial(Bound::of(Smoothstep), "smoothstep(a, b, c)", smoothstep),
        case(Dot, "dot(vec2(a, b), vec2(c, d))", |[a, b, c, d]| sum(&[a * c, b * d])),
        case(Cross, "cross(vec3(a, b, 1), vec3(c, d, 1)).z", |[a, b, c, d]| sum(&[a * d, -b * c])),
        case(Determinant, "determinant(mat2(a, b, c, d))", |[a, b, c, d]| sum(&[a * d, -b * c])),
        case(OuterProduct, "outerProduct(vec2(a, b), vec3(1, c, d))[2].x", |[a, _, _, d]| a * d),
        Case::partial(Bound::Ulp(3), "(mat2(a, b, c, 1) / d)[1].x", |[_, _, c, d]| {
            (d != 0.0).then(|| c / d)
        }),
        // A triangular matrix has a determinant that cannot cancel.
        Case::partial(
            Bound::of(Inverse),
            "inverse(mat3(a, 0, 0, b, 1, 0, c, d, 2))[2].x",
            |[a, b, c, d]| (a != 0.0).then(|| sum(&[b * d / (2.0 * a), -c / (2.0 * a)])),
        ),
        case(Reflect, "reflect(vec2(a, b), vec2(c, d)).x", |[a, b, c, d]| {
            sum(&[a, -2.0 * a * c * c, -2.0 * b * d * c])
        }),
        case(FaceForward, "faceForward(vec2(a), vec2(b, 0), vec2(c)).x", |[a, b, c, _]| {
            if b * c < 0.0 { a } else { -a }
        }),
        Case::partial(
            Bound::of(Refract),
            "dot(refract(vec2(0.6, -0.8), vec2(0, 1), a), vec2(1))",
            refract,
        ),
    ];
    cases.map(|case| case.over(Lanes::Within(30))).into()
}

/// The value of a 16-bit float that is normal.
fn half(bits: u32) -> Option<f64> {
    let exponent = bits >> 10 & 31;
    let size = f64::from(1024 | bits & 1023) * (f64::from(exponent) - 25.0).exp2();
    (1..31).contains(&exponent).then_some(if bits & 0x8000 == 0 { size } else { -size })
}

fn packs() -> Vec<Case> {
    let packed = |text, reference: fn([f64; 4]) -> f64| {
        Case::new(Bound::Absolute(0.51), text, reference)
            .over(Lanes::Within(16))
            .giving(Scalar::I32)
    };
    let unpacked = |builtin, text, reference: fn([f64; 4]) -> f64| {
        case(builtin, text, reference).over(Lanes::Unsigned)
    };
    let halved = |builtin, text| {
        Case::partial(Bound::of(builtin), text, |[a, ..]| {
            (6.2e-5..65504.0).contains(&a.abs()).then_some(Truth { value: a, scale: a * 8192.0 })
        })
        .over(Lanes::Within(16))
    };
    vec![
        packed("i32(pack4x8unorm(vec4(b, c, d, a)) >> 24)", |[a, ..]| 255.0 * clamp(a, 0.0, 1.0)),
        packed("i32(pack4x8snorm(vec4(b, c, d, a))) >> 24", |[a, ..]| 127.0 * clamp(a, -1.0, 1.0)),
        packed("i32(pack2x16unorm(vec2(b, a)) >> 16)", |[a, ..]| 65535.0 * clamp(a, 0.0, 1.0)),
        packed("i32(pack2x16snorm(vec2(b, a))) >> 16", |[a, ..]| 32767.0 * clamp(a, -1.0, 1.0)),
        unpacked(Unpack4x8unorm, "unpack4x8unorm(a).x", |[a, ..]| {
            f64::from(a as u32 as u8) / 255.0
        }),
        unpacked(Unpack4x8snorm, "unpack4x8snorm(a).x", |[a, ..]| {
            (f64::from(a as u32 as i8) / 127.0).max(-1.0)
        }),
        unpacked(Unpack2x16unorm, "unpack2x16unorm(a).x", |[a, ..]| {
            f64::from(a as u32 as u16) / 65535.0
        }),
        unpacked(Unpack2x16snorm, "unpack2x16snorm(a).x", |[a, ..]| {
            (f64::from(a as u32 as i16) / 32767.0).max(-1.0)
        }),
        Case::partial(Bound::Exact, "unpack2x16float(a).x", |[a, ..]| half(a as u32))
            .over(Lanes::Unsigned),
        halved(QuantizeToF16, "quantizeToF16(a)"),
        halved(Pack2x16float, "unpack2x16float(pack2x16float(vec2(1, a))).y"),
    ]
}

/// The offset and count of a bit field that is cut to fit the word, from any two numbers.
fn field(offset: u32, count: u32) -> (u32, u32) {
    let offset = (offset & 63).min(32);
    (offset, (count & 63).min(32 - offset))
}

fn integers() -> Vec<Case> {
    let unsigned = |text, reference: fn([u32; 4]) -> u32| {
        let reference =
            move |operands: [f64; 4]| Some(f64::from(reference(operands.map(|x| x as u32))));
        Case::partial(Bound::Exact, text, reference).over(Lanes::Unsigned).giving(Scalar::U32)
    };
    let signed = |text, reference: fn([i32; 4]) -> i32| {
        let reference =
            move |operands: [f64; 4]| Some(f64::from(reference(operands.map(|x| x as i32))));
        Case::partial(Bound::Exact, text, reference).over(Lanes::Signed).giving(Scalar::I32)
    };
    vec![
        unsigned("clamp(a, b, c)", |[a, b, c, _]| a.max(b).min(c)),
        signed("clamp(vec2i(a), b, c).y", |[a, b, c, _]| a.max(b).min(c)),
        signed("abs(a) ^ sign(b)", |[a, b, ..]| a.wrapping_abs() ^ b.signum()),
        signed("a / b ^ a % b", |[a, b, ..]| {
            a.checked_div(b).unwrap_or(a) ^ a.checked_rem(b).unwrap_or(0)
        }),
        unsigned("a / b ^ a % b ^ a << c", |[a, b, c, _]| {
            a.checked_div(b).unwrap_or(a) ^ a.checked_rem(b).unwrap_or(0) ^ a.wrapping_shl(c)
        }),
        signed("dot(vec2i(a, b), vec2i(c, d))", |[a, b, c, d]| {
            a.wrapping_mul(c).wrapping_add(b.wrapping_mul(d))
        }),
        unsigned(
            "countLeadingZeros(a) << 16 | countTrailingZeros(a) << 8 | countOneBits(a)",
            |[a, ..]| a.leading_zeros() << 16 | a.trailing_zeros() << 8 | a.count_ones(),
        ),
        signed("firstLeadingBit(a)", |[a, ..]| {
            a.max(!a).checked_ilog2().map_or(-1, |bit| bit as i32)
        }),
        unsigned("firstLeadingBit(a) ^ firstTrailingBit(b) << 8", |[a, b, ..]| {
            a.checked_ilog2().unwrap_or(!0) ^ if b == 0 { !0 } else { b.trailing_zeros() } << 8
        }),
        unsigned("reverseBits(bitcast<u32>(i32(a)))", |[a, ..]| a.reverse_bits()),
        signed("extractBits(a, u32(b & 63), u32(c & 63))", |[a, b, c, _]| {
            match field(b as u32, c as u32) {
                (_, 0) => 0,
                (offset, count) => a << (32 - offset - count) >> (32 - count),
            }
        }),
        unsigned("insertBits(a, d, b & 63, c & 63)", |[a, b, c, d]| {
            let (offset, count) = field(b, c);
            let mask = (((1u64 << count) - 1) << offset) as u32;
            a & !mask | d.unbounded_shl(offset) & mask
        }),
        unsigned("pack4xU8(unpack4xU8(a).wzyx) ^ pack4xI8(unpack4xI8(b) >> 4)", |[a, b, ..]| {
            a.swap_bytes() ^ u32::from_le_bytes(b.to_le_bytes().map(|byte| (byte as i8 >> 4) as u8))
        }),
        unsigned("pack4xU8Clamp(vec4u(a, b, c, d))", |lanes| {
            u32::from_le_bytes(lanes.map(|x| x.min(255) as u8))
        }),
        signed("i32(pack4xI8Clamp(vec4i(a, b, c, d)))", |lanes| {
            i32::from_le_bytes(lanes.map(|x| x.clamp(-128, 127) as u8))
        }),
        unsigned("dot4U8Packed(a, b) ^ u32(dot4I8Packed(a, b))", |[a, b, ..]| {
            let bytes = || a.to_le_bytes().into_iter().zip(b.to_le_bytes());
            let signed: i32 = bytes().map(|(x, y)| i32::from(x as i8) * i32::from(y as i8)).sum();
            bytes().map(|(x, y)| u32::from(x) * u32::from(y)).sum::<u32>() ^ signed as u32
        }),
    ]
}

/// Their ULP is that of 48 bits.
fn doubles() -> Vec<Case> {
    let double = |bound, exponents, text, reference: fn([f64; 4]) -> f64| {
        Case::new(bound, text, reference).over(Lanes::Doubles(exponents)).giving(Scalar::F64)
    };
    let close = Bound::Ulp(8);
    // The sweep hands results back as pairs, which hold all their bits only in this range.
    let is_held =
        |result: &f64| !(0.0 < result.abs() && result.abs() < 1e-23 || result.abs() > 1e38);
    let function = |exponents, text, reference: fn([f64; 4]) -> Option<f64>| {
        Case::partial(close, text, move |operands| reference(operands).filter(is_held))
            .over(Lanes::Doubles(exponents))
            .giving(Scalar::F64)
    };
    let wave = Bound::Absolute(1e-13);
    vec![
        double(close, 30, "a + b", |[a, b, ..]| a + b),
        double(close, 30, "a * b", |[a, b, ..]| a * b),
        double(close, 30, "a / b", |[a, b, ..]| a / b),
        double(close, 60, "sqrt(abs(a))", |[a, ..]| a.abs().sqrt()),
        double(Bound::Exact, 70, "a % b", |[a, b, ..]| a % b),
        double(Bound::Ulp(2), 70, "mod(a, b)", |[a, b, ..]| floored(a, b)),
        double(Bound::Exact, 60, "Math.round(a)", |[a, ..]| half_up(a)),
        double(Bound::Exact, 60, "frexp(a).fract", |[a, ..]| a / binary_exponent(a).exp2()),
        double(Bound::Exact, 60, "f64(frexp(vec2f64(b, a)).exp.y)", |[a, ..]| binary_exponent(a)),
        double(Bound::Exact, 60, "modf(a).fract", |[a, ..]| a.fract()),
        double(close, 75, "Math.hypot(a, b)", |[a, b, ..]| a.hypot(b)),
        double(wave, 127, "sin(a)", |[a, ..]| a.sin()),
        double(wave, 40, "cos(a)", |[a, ..]| a.cos()),
        function(28, "tan(a)", |[a, ..]| (a.abs() < 1e9).then(|| a.tan())),
        function(2, "asin(a)", |[a, ..]| Some(a.asin())),
        function(2, "acos(a)", |[a, ..]| Some(a.acos())),
        function(30, "atan(a)", |[a, ..]| Some(a.atan())),
        function(8, "atan2(a, b)", |[a, b, ..]| Some(a.atan2(b))),
        function(7, "exp(a)", |[a, ..]| Some(a.exp())),
        function(7, "exp2(a)", |[a, ..]| Some(a.exp2())),
        function(20, "Math.expm1(a)", |[a, ..]| Some(a.exp_m1())),
        function(60, "log(a)", |[a, ..]| Some(a.ln())),
        function(4, "log2(a)", |[a, ..]| Some(a.log2())),
        function(20, "Math.log10(a)", |[a, ..]| Some(a.log10())),
        function(30, "Math.log1p(a)", |[a, ..]| Some(a.ln_1p())),
        function(6, "a ** b", |[a, b, ..]| Some(a.powf(b))),
        function(6, "(a * 0) ** abs(b)", |[_, b, ..]| Some(f64::from(b == 0.0))),
        function(7, "sinh(a)", |[a, ..]| Some(a.sinh())),
        function(7, "cosh(a)", |[a, ..]| Some(a.cosh())),
        function(7, "tanh(a)", |[a, ..]| Some(a.tanh())),
        function(60, "asinh(a)", |[a, ..]| Some(a.asinh())),
        function(60, "acosh(a)", |[a, ..]| Some(a.acosh())),
        function(2, "atanh(a)", |[a, ..]| Some(a.abs().atanh().copysign(a))),
        function(60, "Math.cbrt(a)", |[a, ..]| Some(a.cbrt())),
    ]
}
