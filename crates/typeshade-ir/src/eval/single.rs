//! The routines that programs use most, in `f32` with fused operations and without branches.
//!
//! Generated code spells them out. Each series is a minimax fit, highest term first.

use std::f32::consts::{FRAC_1_PI, FRAC_1_SQRT_2, FRAC_PI_2, LN_2, LOG2_E};

use super::Primitive::{self, *};
use super::{Machine, Operators};
use crate::{Literal, Scalar};

/// A routine's result, without branches.
#[derive(Clone, Copy, Debug)]
pub struct Inlined<L> {
    /// The result, unless the operands are rare.
    pub usual: L,
    /// Whether they are, if they can be.
    pub is_rare: Option<L>,
}

pub(super) const SIGN: u32 = 1 << 31;
/// Adding this leaves a small number's nearest integer in the low bits of the sum.
const ROUNDER: f64 = (3 << 22) as f64;
/// The same, with the biases of two exponents added.
const EXPONENT_ROUNDER: f64 = ROUNDER + 254.0;

/// The greatest angle that is reduced accurately.
const ANGLE_LIMIT: f64 = 32768.0;
/// Pi in pieces. All are positive, so that a zero keeps its sign.
const PI_PIECES: [f64; 3] = [3.141_592_502_593_994, 1.509_957_9e-7, 1.078_060_5e-14];
const LN_2_REST: f64 = -1.904_654_3e-9;
const HALF_PI_REST: f64 = -4.371_139e-8;

/// `(sin(r) - r) / r^3` in `r^2`, nudged to peak at exactly 1.
const SINE: [f64; 4] = [2.605_098e-6, -1.980_910_2e-4, 8.333_057e-3, -0.166_666_6];
const EXP: [f64; 7] =
    [0.001_382_102_5, 0.008_368_673, 0.041_668_262, 0.166_665_21, 0.499_999_94, 1.0, 1.0];
const EXP2: [f64; 7] =
    [1.532_646_1e-4, 0.001_339_080_6, 0.009_618_506, 0.055_503_6, 0.240_226_48, LN_2 as f64, 1.0];
/// `(log(1 + f) - f) / f^2`.
const LOG: [f64; 8] = [
    0.087_394_305,
    -0.143_093_6,
    0.149_169_25,
    -0.165_701_09,
    0.199_621_51,
    -0.250_017_82,
    0.333_339_48,
    -0.499_999_9,
];
/// `log2(1 + f) / f`.
const LOG2: [f64; 9] = [
    0.125_843_5,
    -0.206_787_5,
    0.215_480_76,
    -0.239_014_85,
    0.287_953_5,
    -0.360_700_58,
    0.480_908_96,
    -0.721_347_4,
    LOG2_E as f64,
];
/// `(tanh(x) - x) / x^3` in `x^2`, up to [`TANH_JOINT`].
const TANH: [f64; 5] = [-0.005_692_296, 0.020_628_167, -0.053_736_515, 0.133_314_06, -0.333_332_8];
const TANH_JOINT: f64 = 0.625;
/// `(atan(x) - x) / x^3` in `x^2`, up to 1.
const ATAN: [f64; 8] = [
    0.002_920_359_8,
    -0.016_366_52,
    0.043_209_426,
    -0.075_519_934,
    0.106_658_93,
    -0.142_110_24,
    0.199_937_69,
    -0.333_331_53,
];
/// `log2((1 + r) / (1 - r)) / r` in `r^2`, in doubles.
const WIDE_LOG2: [f64; 5] = [
    0.340_738_289_243_186_94,
    0.411_672_221_286_723_37,
    0.577_083_594_417_335_6,
    0.961_796_673_284_397_2,
    2.885_390_081_790_139_7,
];
const WIDE_EXP2: [f64; 7] = [
    1.535_336_171_649_866_2e-4,
    1.339_887_447_791_472e-3,
    9.618_437_358_948_417e-3,
    0.055_503_324_709_240_41,
    0.240_226_479_136_101_73,
    0.693_147_202_855_194,
    1.0,
];

#[inline(always)]
fn series<M: Machine>(m: &mut M, terms: &[f64], x: M::Lane) -> M::Lane {
    let first = m.number(x, terms[0]);
    m.fold_terms(
        first,
        &terms[1..],
        #[inline(always)]
        |m, sum, term| m.apply(MultiplyAdd, &[sum, x, term]),
    )
}

/// `lane * factor + addend`.
#[inline(always)]
pub(super) fn add_multiple<M: Machine>(
    m: &mut M,
    addend: M::Lane,
    lane: M::Lane,
    factor: f64,
) -> M::Lane {
    let factor = m.number(lane, factor);
    m.apply(MultiplyAdd, &[lane, factor, addend])
}

#[inline(always)]
pub(super) fn bits<M: Machine>(m: &mut M, lane: M::Lane) -> M::Lane {
    m.apply(Bitcast(Scalar::U32), &[lane])
}

#[inline(always)]
pub(super) fn float<M: Machine>(m: &mut M, bits: M::Lane) -> M::Lane {
    m.apply(Bitcast(Scalar::F32), &[bits])
}

/// Applies a primitive to a constant, and then a lane.
#[inline(always)]
pub(super) fn after_number<M: Machine>(
    m: &mut M,
    op: Primitive,
    number: f64,
    lane: M::Lane,
) -> M::Lane {
    let number = m.number(lane, number);
    m.apply(op, &[number, lane])
}

/// A NaN stays.
#[inline(always)]
fn clamp<M: Machine>(m: &mut M, lane: M::Lane, [low, high]: [f64; 2]) -> M::Lane {
    let raised = after_number(m, Greatest, low, lane);
    after_number(m, Least, high, raised)
}

#[inline(always)]
pub(super) fn sign_of<M: Machine>(m: &mut M, lane: M::Lane) -> M::Lane {
    let bits = bits(m, lane);
    m.with_number(And, bits, SIGN.into())
}

#[inline(always)]
pub(super) fn flip<M: Machine>(m: &mut M, lane: M::Lane, sign: M::Lane) -> M::Lane {
    let bits = bits(m, lane);
    let flipped = m.apply(Xor, &[bits, sign]);
    float(m, flipped)
}

/// The sine, or the cosine. Neither is ever beyond 1 in magnitude.
#[inline(always)]
pub(super) fn sine<M: Machine>(m: &mut M, angle: M::Lane, is_cosine: bool) -> Inlined<M::Lane> {
    let reduced = less_half_turns(m, angle, is_cosine);
    Inlined { usual: near_sine(m, reduced), is_rare: Some(is_far(m, angle)) }
}

#[inline(always)]
pub(super) fn is_far<M: Machine>(m: &mut M, angle: M::Lane) -> M::Lane {
    let size = m.apply(Abs, &[angle]);
    after_number(m, Less, ANGLE_LIMIT, size)
}

/// What is left of an angle, whose sine is wanted, and the sign bit that the half turns give that.
#[inline(always)]
pub(super) fn less_half_turns<M: Machine>(
    m: &mut M,
    angle: M::Lane,
    is_cosine: bool,
) -> [M::Lane; 2] {
    let start = m.number(angle, if is_cosine { 0.5 } else { ROUNDER });
    let mut rounded = add_multiple(m, start, angle, FRAC_1_PI.into());
    if is_cosine {
        rounded = m.with_number(Add, rounded, ROUNDER);
    }
    let mut half_turns = m.with_number(Subtract, rounded, ROUNDER);
    if is_cosine {
        half_turns = m.with_number(Subtract, half_turns, 0.5);
    }
    let mut rest = angle;
    for piece in PI_PIECES {
        rest = add_multiple(m, rest, half_turns, -piece);
    }
    let count = bits(m, rounded);
    [rest, m.with_number(ShiftLeft, count, 31.0)]
}

#[inline(always)]
pub(super) fn near_sine<M: Machine>(m: &mut M, [rest, sign]: [M::Lane; 2]) -> M::Lane {
    let square = m.apply(Multiply, &[rest, rest]);
    // Adding a zero makes that of the cube positive, so the result has the sign of the angle's.
    let zero = m.number(rest, 0.0);
    let cube = m.apply(MultiplyAdd, &[square, rest, zero]);
    let series = series(m, &SINE, square);
    let sine = m.apply(MultiplyAdd, &[cube, series, rest]);
    flip(m, sine, sign)
}

/// Multiplies by the power of two that has been added to [`EXPONENT_ROUNDER`]. Two steps reach the
/// subnormals and infinity.
#[inline(always)]
fn scale<M: Machine>(m: &mut M, lane: M::Lane, rounded: M::Lane) -> M::Lane {
    let both = bits(m, rounded);
    let half = m.with_number(ShiftRight, both, 1.0);
    let first = m.with_number(ShiftLeft, half, 23.0);
    let both = m.with_number(ShiftLeft, both, 23.0);
    let second = m.apply(Subtract, &[both, first]);
    let [first, second] = [float(m, first), float(m, second)];
    let partly = m.apply(Multiply, &[lane, first]);
    m.apply(Multiply, &[partly, second])
}

#[inline(always)]
pub(super) fn exp<M: Machine>(m: &mut M, x: M::Lane) -> M::Lane {
    let x = clamp(m, x, [-110.0, 89.0]);
    let rounder = m.number(x, EXPONENT_ROUNDER);
    let rounded = add_multiple(m, rounder, x, LOG2_E.into());
    let whole = m.apply(Subtract, &[rounded, rounder]);
    let rest = add_multiple(m, x, whole, (-LN_2).into());
    let rest = add_multiple(m, rest, whole, -LN_2_REST);
    let series = series(m, &EXP, rest);
    scale(m, series, rounded)
}

#[inline(always)]
pub(super) fn exp2<M: Machine>(m: &mut M, x: M::Lane) -> M::Lane {
    let x = clamp(m, x, [-160.0, 130.0]);
    let rounded = m.with_number(Add, x, EXPONENT_ROUNDER);
    let whole = m.with_number(Subtract, rounded, EXPONENT_ROUNDER);
    let rest = m.apply(Subtract, &[x, whole]);
    let series = series(m, &EXP2, rest);
    scale(m, series, rounded)
}

/// A positive normal number as `(1 + fraction) * 2^exponent`, with the first factor nearest to 1.
struct Split<L> {
    fraction: L,
    exponent: L,
    is_abnormal: L,
}

#[inline(always)]
fn split<M: Machine>(m: &mut M, x: M::Lane) -> Split<M::Lane> {
    let whole = m.apply(Bitcast(Scalar::I32), &[x]);
    let lowered = m.with_number(Subtract, whole, FRAC_1_SQRT_2.to_bits().into());
    let exponent = m.with_number(ShiftRight, lowered, 23.0);
    let raised = m.with_number(ShiftLeft, exponent, 23.0);
    let mantissa = m.apply(Subtract, &[whole, raised]);
    let mantissa = float(m, mantissa);
    // An infinity or a NaN carries into the sign.
    let least = f32::MIN_POSITIVE.to_bits();
    let carried = m.with_number(Add, whole, least.into());
    Split {
        fraction: m.with_number(Subtract, mantissa, 1.0),
        exponent: m.apply(Convert(Scalar::F32), &[exponent]),
        is_abnormal: m.with_number(Less, carried, (2 * least).into()),
    }
}

#[inline(always)]
pub(super) fn log<M: Machine>(m: &mut M, x: M::Lane) -> Inlined<M::Lane> {
    let Split { fraction, exponent, is_abnormal } = split(m, x);
    let square = m.apply(Multiply, &[fraction, fraction]);
    let series = series(m, &LOG, fraction);
    let near_one = m.apply(MultiplyAdd, &[series, square, fraction]);
    Inlined { usual: add_multiple(m, near_one, exponent, LN_2.into()), is_rare: Some(is_abnormal) }
}

#[inline(always)]
pub(super) fn log2<M: Machine>(m: &mut M, x: M::Lane) -> Inlined<M::Lane> {
    let Split { fraction, exponent, is_abnormal } = split(m, x);
    let series = series(m, &LOG2, fraction);
    Inlined {
        usual: m.apply(MultiplyAdd, &[series, fraction, exponent]),
        is_rare: Some(is_abnormal),
    }
}

/// The middle is in doubles, so that the result is exact wherever the true one is an `f32`.
#[inline(always)]
pub(super) fn pow<M: Machine>(m: &mut M, base: M::Lane, power: M::Lane) -> Inlined<M::Lane> {
    let Split { fraction, exponent, is_abnormal } = split(m, base);
    let base_bits = bits(m, base);
    let is_zero = m.with_number(Equal, base_bits, 0.0);
    let lowest = m.constant(Literal::F32(f32::NEG_INFINITY));
    let exponent = m.apply(Select, &[is_zero, lowest, exponent]);
    let fraction = m.apply(Convert(Scalar::F64), &[fraction]);
    let exponent = m.apply(Convert(Scalar::F64), &[exponent]);
    let power = m.apply(Convert(Scalar::F64), &[power]);

    let above = m.with_number(Add, fraction, 2.0);
    let ratio = m.apply(Divide, &[fraction, above]);
    let square = m.apply(Multiply, &[ratio, ratio]);
    let slope = series(m, &WIDE_LOG2, square);
    let logarithm = m.apply(MultiplyAdd, &[slope, ratio, exponent]);
    let product = m.apply(Multiply, &[logarithm, power]);
    let product = clamp(m, product, [-160.0, 130.0]);
    let whole = m.apply(Round, &[product]);
    let rest = m.apply(Subtract, &[product, whole]);
    let near_one = series(m, &WIDE_EXP2, rest);

    let near_one = m.apply(Convert(Scalar::F32), &[near_one]);
    let whole = m.apply(Convert(Scalar::F32), &[whole]);
    let rounded = m.with_number(Add, whole, EXPONENT_ROUNDER);
    let is_odd_base = m.apply(Xor, &[is_abnormal, is_zero]);
    let is_lost = m.apply(NotEqual, &[whole, whole]);
    Inlined {
        usual: scale(m, near_one, rounded),
        is_rare: Some(m.apply(Or, &[is_odd_base, is_lost])),
    }
}

/// `x^3` times a series in `x^2`, plus an addend.
#[inline(always)]
fn odd_terms<M: Machine>(m: &mut M, terms: &[f64], x: M::Lane, addend: M::Lane) -> M::Lane {
    let square = m.apply(Multiply, &[x, x]);
    let cube = m.apply(Multiply, &[square, x]);
    let series = series(m, terms, square);
    m.apply(MultiplyAdd, &[cube, series, addend])
}

#[inline(always)]
pub(super) fn tanh<M: Machine>(m: &mut M, x: M::Lane) -> M::Lane {
    let size = m.apply(Abs, &[x]);
    let near = odd_terms(m, &TANH, size, size);
    // From here on the result is 1, and the quotient stays clear of the slow subnormals.
    let capped = after_number(m, Least, 10.0, size);
    let twice = m.apply(Add, &[capped, capped]);
    let grown = exp(m, twice);
    let above = m.with_number(Add, grown, 1.0);
    let short = after_number(m, Divide, 2.0, above);
    let far = after_number(m, Subtract, 1.0, short);
    let is_near = m.with_number(Less, size, TANH_JOINT);
    let positive = m.apply(Select, &[is_near, near, far]);
    let sign = sign_of(m, x);
    flip(m, positive, sign)
}

#[inline(always)]
pub(super) fn atan2<M: Machine>(m: &mut M, y: M::Lane, x: M::Lane) -> Inlined<M::Lane> {
    let [across, up] = [m.apply(Abs, &[x]), m.apply(Abs, &[y])];
    let [short, long] = [m.apply(Least, &[across, up]), m.apply(Greatest, &[across, up])];
    let zero = m.number(x, 0.0);
    let is_origin = m.apply(Equal, &[long, zero]);
    let ratio = m.apply(Divide, &[short, long]);
    let ratio = m.apply(Select, &[is_origin, zero, ratio]);

    // The angle is a number of quarter turns, plus or minus the arc tangent of the ratio.
    let is_steep = m.apply(Less, &[across, up]);
    let leftward = sign_of(m, x);
    let is_rightward = m.with_number(Equal, leftward, 0.0);
    let [one, two] = [m.number(x, 1.0), m.number(x, 2.0)];
    let flat_quarters = m.apply(Select, &[is_rightward, zero, two]);
    let quarters = m.apply(Select, &[is_steep, one, flat_quarters]);
    let opposite = m.apply(Negate, &[ratio]);
    let ratio = m.apply(Select, &[is_steep, opposite, ratio]);
    let ratio = flip(m, ratio, leftward);
    let rest = m.with_number(Multiply, quarters, HALF_PI_REST);
    let bend = odd_terms(m, &ATAN, ratio, rest);
    let arc = m.apply(Add, &[bend, ratio]);
    let angle = add_multiple(m, arc, quarters, FRAC_PI_2.into());

    let sign = sign_of(m, y);
    let sum = m.apply(Add, &[across, up]);
    let is_finite = m.with_number(Less, sum, f64::INFINITY);
    Inlined { usual: flip(m, angle, sign), is_rare: Some(m.apply(Not, &[is_finite])) }
}

/// It is exact: a small quotient is at most one too large, and the fused product does not round.
#[inline(always)]
pub(super) fn remainder<M: Machine>(m: &mut M, x: M::Lane, y: M::Lane) -> Inlined<M::Lane> {
    let [dividend, divisor] = [m.apply(Abs, &[x]), m.apply(Abs, &[y])];
    let quotient = m.apply(Divide, &[dividend, divisor]);
    let count = m.apply(Trunc, &[quotient]);
    let opposite = m.apply(Negate, &[divisor]);
    let rest = m.apply(MultiplyAdd, &[count, opposite, dividend]);
    let is_over = m.with_number(Less, rest, 0.0);
    let back = m.apply(Add, &[rest, divisor]);
    let rest = m.apply(Select, &[is_over, back, rest]);
    let sign = sign_of(m, x);
    let is_small = m.with_number(Less, quotient, f64::from(1 << 23));
    let is_finite = m.with_number(Less, divisor, f64::INFINITY);
    let is_usual = m.apply(And, &[is_small, is_finite]);
    Inlined { usual: flip(m, rest, sign), is_rare: Some(m.apply(Not, &[is_usual])) }
}
