//! Rule 11.5: generated code gives the oracle's bits for every operation, on awkward operands too.

use typeshade_jit::Lanes;

use crate::support::compute;

const FLOATS: [f32; 16] = [
    0.0,
    -0.0,
    1.0,
    -1.0,
    0.5,
    -2.5,
    3.5,
    1e-42,
    1e-5,
    100.25,
    -7e4,
    3e9,
    1e30,
    f32::INFINITY,
    f32::NEG_INFINITY,
    f32::NAN,
];
const WORDS: [u32; 16] = [
    0,
    1,
    2,
    3,
    7,
    31,
    32,
    33,
    255,
    0x3c00,
    1 << 24 | 1,
    0x7fff_ffff,
    1 << 31,
    0xdead_beef,
    !1,
    !0,
];

/// Computes each expression for every pair of operands.
fn agree_on(operand: &str, result: &str, expressions: &str) {
    let expressions: Vec<_> = expressions.split(';').map(str::trim).collect();
    let count = expressions.len();
    let stores = expressions
        .iter()
        .enumerate()
        .map(|(at, it)| format!("out[id.x * {count} + {at}] = {it};\n"));
    let declarations = format!(
        "declare const xs: storage<array<{operand}>>; declare const out: storage<array<{result}>, \"read_write\">;"
    );
    let body = format!(
        "const a = xs[id.x % 16]; const b = xs[id.x / 16]; const c = xs[id.x * 7 % 13];\n{}",
        stores.collect::<String>()
    );
    let case = compute(&declarations, "[64]", &body);
    let mut case = match operand {
        "f32" => case.bind("xs", &FLOATS),
        "f64" => case.bind("xs", &FLOATS.map(|x| f64::from(x) / 3.0)),
        _ => case.bind("xs", &WORDS),
    }
    .bind("out", &vec![0u32; 256 * count * if result == "f64" { 2 } else { 1 }]);
    // Three vectors are no whole number of a routine's batches. They get both kinds of fast code.
    case.widths =
        [Lanes::One, Lanes::Four, Lanes::Twelve, Lanes::Twelve, Lanes::Sixteen].map(Some).into();
    assert_eq!(case.dispatch([4, 1, 1]).outcome.trap, None);
}

#[test]
fn float_arithmetic() {
    agree_on(
        "f32",
        "f32",
        "a + b; a - b; a * b; a / b; a % b; a % 4.0; a % 0.5; -a; a / 4.0; a * 1.0; a + 0.0; abs(a); sign(a); floor(a); ceil(a); round(a); trunc(a); fract(a);
         sqrt(a); inverseSqrt(a); min(a, b); max(a, b); min(a, 1.0); max(0.0, a); max(a, f32(id.x)); clamp(a, b, c); saturate(a); step(a, b);
         smoothstep(a, b, c); mix(a, b, c); fma(a, b, c); mod(a, b); degrees(a); quantizeToF16(a); ldexp(a, i32(id.x) - 128);
         a < b ? a : c; f32(a >= b); f32(a === b); f32(!(a <= b)); f32(a !== b && b > c)",
    );
}

#[test]
fn transcendentals() {
    agree_on(
        "f32",
        "f32",
        "sin(a); cos(a); tan(a); asin(a); acos(a); atan(a); atan(a, b); sinh(a); cosh(a); tanh(a); asinh(a); acosh(a); atanh(a);
         exp(a); exp2(a); log(a); log2(a); expm1(a); log1p(a); log10(a); cbrt(a); pow(a, b); sin(xs[group.x + 4])",
    );
}

/// Where no instruction fuses, the last bit of these depends on how that is spelled out.
#[test]
fn transcendentals_of_random_operands() {
    let declarations = "declare const xs: storage<array<f32>>; declare const out: storage<array<vec4>, \"read_write\">;";
    let body = "const a = xs[id.x]; const b = xs[199 - id.x];
        out[2 * id.x] = vec4(sin(a), cos(a), exp(a), exp2(a));
        out[2 * id.x + 1] = vec4(log(abs(a)) + log2(abs(b)), tanh(a / 4), pow(abs(a), b), atan(a % b, b));";
    assert_eq!(compute(declarations, "[100]", body).dispatch([1, 1, 1]).outcome.trap, None);
}

#[test]
fn geometry() {
    agree_on(
        "f32",
        "f32",
        "length(vec3(a, b, c)); normalize(vec2(a, b)).y; cross(vec3(a, b, c), vec3(c, a, 1.0)).x; reflect(vec2(a, b), vec2(c, a)).x;
         refract(vec2(a, b), vec2(c, 1.0), 0.5).y; determinant(mat2(vec2(a, b), vec2(c, a))); (mat2(vec2(a, b), vec2(c, a)) * vec2(b, c)).y;
         vec4(a, b, c, 1.0)[id.x % 4]",
    );
}

#[test]
fn floats_to_words() {
    agree_on(
        "f32",
        "u32",
        "u32(a); u32(i32(a)); bitcast<u32>(a); pack4x8unorm(vec4(a, b, c, a)); pack4x8snorm(vec4(a, b, c, a)); pack2x16float(vec2(a, b)); pack2x16snorm(vec2(a, b))",
    );
}

const INTEGER: &str = "a + b; a - b; a * b; a / b; a % b; a / 8; a % 8; a / 7; a % 7; a * 16; a & b; a | b; a ^ b; ~a; a << u32(b); a >> u32(b); a >> 3;
    a >> group.x; abs(a); min(a, b); max(a, b); clamp(a, b, c); a < b ? a : c; a >= b ? a : c; a / xs[group.x]; xs[group.x + 12] % xs[15 - group.x * 5];
    countOneBits(a); countLeadingZeros(a); countTrailingZeros(a); firstLeadingBit(a); firstTrailingBit(a); reverseBits(a);
    extractBits(a, u32(b), u32(c)); insertBits(a, c, u32(b), u32(c))";

#[test]
fn unsigned_arithmetic() {
    agree_on(
        "u32",
        "u32",
        &format!(
            "{INTEGER}; dot4U8Packed(a, b); u32(dot4I8Packed(a, b)); pack4xU8Clamp(vec4u(a, b, c, a))"
        ),
    );
    agree_on(
        "u32",
        "f32",
        "f32(a); f32(i32(a)); f32(a % 100); unpack4x8snorm(a).w; unpack2x16unorm(a).y; unpack2x16float(a).x",
    );
}

#[test]
fn signed_arithmetic() {
    agree_on("i32", "i32", &format!("{INTEGER}; -a; sign(a); a / -1; a % -4"));
}

#[test]
fn doubles() {
    agree_on(
        "f64",
        "f64",
        "a + b; a * b - c; a / b; a % b; -a; abs(a); floor(a); round(a); Math.round(a); Math.hypot(a, b); sqrt(a); min(a, b); max(a, b); sin(a); cos(a); a < b ? a : c;
         f64(f32(a)); f64(i32(a)); f64(u32(a)); f64(id.x) * a; xs[group.x] + a",
    );
}
