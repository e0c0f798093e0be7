//! Trigonometry. WGSL bounds `sin` and `cos` only from -pi to pi, and `atan2` only off its axes.

use std::f32::consts::{FRAC_1_PI, FRAC_PI_2, FRAC_PI_4, PI};

use typeshade_ir::*;

use super::kind::Kind;
use super::writer::{SIGN_BIT, Writer};
use crate::compose::Term;

/// The bits of 1 / (2 pi), from 32 places before the point.
const TURNS_PER_RADIAN: [u32; 8] =
    [0, 0x28be_60db, 0x9391_054a, 0x7f09_d5f4, 0x7d4d_3770, 0x36d8_a566, 0x4f10_e410, 0x7f94_58ea];
/// Pi to nine bits, so that its product with a count of half turns is exact, and the rest.
const PI_PARTS: [f32; 2] = [3.140625, 9.676_536e-4];
/// The greatest angle whose count of half turns leaves room for those nine bits.
const MODERATE: f32 = 65536.0;
/// Adding this leaves a small whole number in the low bits of the sum.
const ROUNDER: f32 = (3 << 22) as f32;
/// The lowest bit of a 32-bit fraction.
const FRACTION_UNIT: f32 = 1.0 / (1u64 << 32) as f32;

/// What `x * 2^doublings` has beyond whole turns, as a 32-bit fraction of a turn, within 7 of its
/// lowest bit. It is Payne and Hanek's reduction, for `x` of at least a half and 24 doublings at most.
pub(super) fn turns<'a>(code: &'a Writer, [x, doublings]: [Term<'a>; 2]) -> Term<'a> {
    let words = TURNS_PER_RADIAN.map(|word| code.uint(word));
    let table = Type::array(Type::U32, Some(words.len() as u32));
    let digits = code.bind("digits", code.construct(table, words));
    let mantissa = code.bind("mantissa", code.bits(x).mantissa());
    // Earlier digits would only add whole turns.
    let first = code.bind("first", code.bits(x).exponent() + doublings - 118);
    let word = code.bind("word", first.lowered(5));
    let shift = first.masked(31);
    let window = |name, own, next| {
        let carried = digits.at(next).lowered(1).lowered((!first).masked(31));
        code.bind(name, digits.at(own).raised(shift).with_bits(carried))
    };
    let high = window("high", word, word + 1);
    let low = window("low", word + 1, word + 2);
    let carry = mantissa.convert(Scalar::F32) * low.convert(Scalar::F32) * FRACTION_UNIT;
    let turns = code.bind("turns", mantissa * high + carry.convert(Scalar::U32));
    code.choose(x.less(0.0), code.uint(0) - turns, turns)
}

fn signed_fraction(turns: Term<'_>) -> Term<'_> {
    turns.convert(Scalar::I32).convert(Scalar::F32)
}

/// What is left of an angle after the nearest count of half turns, and -1 if that count is odd.
pub(super) fn half_turn<'a>(code: &'a Writer, [x]: [Term<'a>; 1]) -> Term<'a> {
    let count = code.bind("count", (x * FRAC_1_PI).round());
    let near = code.rounded(x - count * PI_PARTS[0], MODERATE);
    let rest = code.variable("rest", near - count * PI_PARTS[1]);
    let parity = code.variable("parity", code.bits(count + ROUNDER));
    code.when(x.abs().above(MODERATE), || {
        let turns = code.bind("turns", code.helper(Kind::Turns, &[x, code.uint(0)]));
        rest.set(signed_fraction(turns.raised(1)) * (PI * FRACTION_UNIT));
        parity.set((turns + (1 << 30)).lowered(31));
    });
    let sign = code.with_pattern(parity.raised(31).with_bits(1f32.to_bits()));
    code.construct(Type::Vector(2, Scalar::F32), [rest, sign])
}

fn wave<'a>(code: &'a Writer, builtin: Builtin, x: Term<'a>) -> Term<'a> {
    let reduced = code.bind("reduced", code.helper(Kind::HalfTurn, &[x]));
    reduced.part(0).apply(builtin, []) * reduced.part(1)
}

pub(super) fn sin<'a>(code: &'a Writer, [x]: [Term<'a>; 1]) -> Term<'a> {
    wave(code, Builtin::Sin, x)
}

pub(super) fn cos<'a>(code: &'a Writer, [x]: [Term<'a>; 1]) -> Term<'a> {
    wave(code, Builtin::Cos, x)
}

/// The two sides of Lambert's fraction for `tan(x) / x` in `x * x`, and `tanh(x) / x` in `-x * x`.
pub(super) fn lambert<'a>(code: &'a Writer, square: Term<'a>) -> [Term<'a>; 2] {
    [[1.0, -1.0 / 9.0, 1.0 / 945.0], [1.0, -4.0 / 9.0, 1.0 / 63.0]]
        .map(|terms| code.series(square, &terms))
}

/// Near a zero or a pole all depends on the last bits of the angle, so it is reduced to 54.
pub(super) fn tan<'a>(code: &'a Writer, [x]: [Term<'a>; 1]) -> Term<'a> {
    const FINER: u32 = 22;
    let rest = code.variable("rest", x);
    let odd = code.variable("odd", code.literal(Literal::Bool(false)));
    code.when(x.abs().above(FRAC_PI_4), || {
        let turns = |doublings| code.helper(Kind::Turns, &[x, code.uint(doublings)]);
        let scale = (1 << FINER) as f32;
        let coarse = code.bind("coarse", turns(0));
        let fine = code.bind("fine", signed_fraction(turns(FINER + 2)) * FRACTION_UNIT);
        let whole = (signed_fraction(coarse.raised(2)) * (FRACTION_UNIT * scale) - fine).round();
        rest.set((whole + fine) * (FRAC_PI_2 / scale));
        odd.set((coarse + (1 << 29)).masked(1 << 30).above(0));
    });
    let [above, below] = lambert(code, code.bind("square", rest * rest));
    let opposite = code.bind("opposite", rest * above);
    let adjacent = code.bind("adjacent", below);
    code.choose(odd, code.negated(adjacent), opposite) / code.choose(odd, opposite, adjacent)
}

/// `asin(x)` up to a half, and beyond that half of `acos(abs(x))`.
pub(super) fn arc<'a>(code: &'a Writer, [x]: [Term<'a>; 1]) -> Term<'a> {
    /// `asin(x) / x` in `x * x`, interpolated at Chebyshev's nodes.
    const TERMS: [f32; 6] =
        [1.0, 0.166_666_72, 0.074_988_55, 0.045_001_38, 0.026_554_542, 0.038_085_025];
    let folded = ((code.float(1.0) - x.abs()) * 0.5).sqrt();
    let sine = code.bind("sine", code.choose(x.abs().above(0.5), folded, x));
    sine * code.series(code.bind("square", sine * sine), &TERMS)
}

pub(super) fn asin<'a>(code: &'a Writer, [x]: [Term<'a>; 1]) -> Term<'a> {
    let arc = code.bind("arc", code.helper(Kind::Arc, &[x]));
    code.choose(x.abs().above(0.5), x.sign() * (code.float(FRAC_PI_2) - arc * 2.0), arc)
}

pub(super) fn acos<'a>(code: &'a Writer, [x]: [Term<'a>; 1]) -> Term<'a> {
    let arc = code.bind("arc", code.helper(Kind::Arc, &[x]));
    let steep = code.choose(x.less(0.0), code.float(PI) - arc * 2.0, arc * 2.0);
    code.choose(x.abs().above(0.5), steep, code.float(FRAC_PI_2) - arc)
}

pub(super) fn atan2<'a>(code: &'a Writer, [y, x]: [Term<'a>; 2]) -> Term<'a> {
    // The target's own may divide, and has no bound for a divisor above 2^126.
    let longer = x.abs().apply(Builtin::Max, [y.abs()]);
    let scale = code.bind("scale", code.choose(longer.above(1e37), 0.0625, 1.0));
    let rise = code.bind("rise", y.abs() * scale);
    let run = code.bind("run", x * scale);
    let level = code.bind("level", code.choose(code.bits(x).at_least(SIGN_BIT), PI, 0.0));
    let angle = code.choose(run.equals(0.0), FRAC_PI_2, rise.apply(Builtin::Atan2, [run]).abs());
    code.signed_as(code.bind("angle", code.choose(rise.equals(0.0), level, angle)), y)
}
