//! The less common functions of `f32` arguments, without branches so that loops of them vectorise.
//!
//! They work in doubles, from Taylor series cut off near 2^-31, so the rounded result is almost
//! always the nearest `f32` and is exact wherever the true value is an `f32`.

use std::f64::consts::{FRAC_1_PI, FRAC_PI_2, FRAC_PI_4, LN_2, LOG2_E, LOG10_2, PI, SQRT_2};

use super::double::{Double, ROUNDER};

/// Pi to 24 bits, so that its product with a count of half turns is exact.
const PI_HEAD: f64 = 13_176_794.0 / (1 << 22) as f64;
const PI_TAIL: f64 = 1.509_957_990_978_376_5e-7;
/// Below this, an odd function with slope 1 at the origin rounds to its argument.
const TINY: f64 = 1e-4;

/// The greatest angle that [`tan`] reduces accurately.
pub(super) const ANGLE_LIMIT: f64 = (1 << 24) as f64;

const SINE: [f64; 7] = {
    let mut terms = [1.0; 7];
    let mut k = 1;
    while k < terms.len() {
        terms[k] = -terms[k - 1] / (2 * k * (2 * k + 1)) as f64;
        k += 1;
    }
    terms
};

const POWER_OF_TWO: [f64; 9] = {
    let mut terms = [1.0; 9];
    let mut k = 1;
    while k < terms.len() {
        terms[k] = terms[k - 1] * LN_2 / k as f64;
        k += 1;
    }
    terms
};

/// 1, 1/3, 1/5, ...: the series of `atanh(x) / x` in `x * x`, and of `atan(x) / x` in `-x * x`.
const ODD_RECIPROCALS: [f64; 11] = {
    let mut terms = [1.0; 11];
    let mut k = 1;
    while k < terms.len() {
        terms[k] = 1.0 / (2 * k + 1) as f64;
        k += 1;
    }
    terms
};

/// Evaluates an odd number of terms. Taking them in pairs halves the chain of dependent operations.
#[inline(always)]
fn series<D: Double>(terms: &[f64], x: D) -> D {
    let square = x * x;
    let (pairs, last) = terms.as_chunks();
    x.number(last[0]).fold_back(
        pairs,
        #[inline(always)]
        |sum, [even, odd]| sum * square + (even + odd * x),
    )
}

/// `x < number`.
#[inline(always)]
fn is_below<D: Double>(x: D, number: f64) -> D::Truth {
    x.less(x.number(number))
}

/// `then` for a tiny `x`.
#[inline(always)]
fn if_tiny<D: Double>(x: D, then: D, otherwise: D) -> D {
    D::pick(is_below(x.abs(), TINY), then, otherwise)
}

/// The sine of what is left of `x` after `half_turns`, negated if `rounded` is odd.
#[inline(always)]
fn reduced_sine<D: Double>(x: D, half_turns: D, rounded: D) -> D {
    let rest = x - half_turns * PI_HEAD - half_turns * PI_TAIL;
    (rest * series(&SINE, rest * rest)).negated_if_odd(rounded)
}

#[inline(always)]
pub(super) fn tan<D: Double>(x: D) -> D {
    let half_turns = x * FRAC_1_PI;
    let [for_sine, for_cosine] = [half_turns + ROUNDER, (half_turns + 0.5) + ROUNDER];
    reduced_sine(x, for_sine - ROUNDER, for_sine)
        / reduced_sine(x, (for_cosine - ROUNDER) - 0.5, for_cosine)
}

#[inline(always)]
fn exp2<D: Double>(x: D) -> D {
    // Far outside the range of an `f32`, and well inside that of a double.
    let x = D::pick(x.number(400.0).less(x.abs()), x.number(400.0).copysign(x), x);
    let rounded = x + (ROUNDER + 1023.0);
    let fraction = x - (rounded - (ROUNDER + 1023.0));
    series(&POWER_OF_TWO, fraction) * rounded.as_exponent()
}

#[inline(always)]
fn exp<D: Double>(x: D) -> D {
    exp2(x * LOG2_E)
}

#[inline(always)]
fn log2<D: Double>(x: D) -> D {
    let [exponent, mantissa] = x.octaves();
    let ratio = (mantissa - 1.0) / (mantissa + 1.0);
    let finite = exponent + ratio * (2.0 * LOG2_E) * series(&ODD_RECIPROCALS[..7], ratio * ratio);
    let positive = D::pick(x.equals(x.number(f64::INFINITY)), x, finite);
    let other = D::pick(x.equals(x.number(0.0)), x.number(f64::NEG_INFINITY), x.number(f64::NAN));
    D::pick(x.number(0.0).less(x), positive, other)
}

#[inline(always)]
fn log<D: Double>(x: D) -> D {
    log2(x) * LN_2
}

#[inline(always)]
pub(super) fn log10<D: Double>(x: D) -> D {
    log2(x) * LOG10_2
}

#[inline(always)]
pub(super) fn expm1<D: Double>(x: D) -> D {
    if_tiny(x, x * (x * 0.5 + 1.0), exp(x) - 1.0)
}

#[inline(always)]
pub(super) fn log1p<D: Double>(x: D) -> D {
    if_tiny(x, x * (x * -0.5 + 1.0), log(x + 1.0))
}

#[inline(always)]
pub(super) fn cbrt<D: Double>(x: D) -> D {
    exp2(log2(x.abs()) * (1.0 / 3.0)).copysign(x)
}

/// The exact remainder, and whether the quotient is too large for that. One below 2^52 is at most
/// one too large, and a fused product leaves what is over without rounding.
#[inline(always)]
pub(super) fn remainder(x: f64, y: f64) -> (f64, bool) {
    let count = (x / y).trunc().abs();
    let rest = f64::pick(count == 0.0, x.abs(), (-count).mul_add(y.abs(), x.abs()));
    let is_remote = (count >= (1u64 << 52) as f64) & (y != 0.0) & x.is_finite();
    (f64::pick(rest < 0.0, rest + y.abs(), rest).copysign(x), is_remote)
}

#[inline]
pub(super) fn double_remainder(x: f64, y: f64) -> f64 {
    match remainder(x, y) {
        (rest, false) => rest,
        _ => libm::fmod(x, y),
    }
}

/// `libm` gives a number for some negative operands.
#[inline]
pub(super) fn double_acosh(x: f64) -> f64 {
    if x < 1.0 { f64::NAN } else { libm::acosh(x) }
}

/// The part of `frexp` from a half up to 1. A zero, an infinity or a NaN is its own.
#[inline]
pub(super) fn fraction(x: f64) -> f64 {
    libm::frexp(x).0
}

/// The power of two that goes with [`fraction`].
#[inline]
pub(super) fn exponent(x: f64) -> f64 {
    libm::frexp(x).1.into()
}

/// For finite arguments, of which one is not zero.
#[inline(always)]
fn atan2<D: Double>(y: D, x: D) -> D {
    let steep = x.abs().less(y.abs());
    let short = D::pick(steep, x, y).abs();
    let long = D::pick(steep, y, x).abs();
    let past_eighth = (long * (SQRT_2 - 1.0)).less(short);
    let ratio =
        D::pick(past_eighth, short - long, short) / D::pick(past_eighth, short + long, long);
    let small = ratio * series(&ODD_RECIPROCALS, -(ratio * ratio));
    let octant = small + D::pick(past_eighth, x.number(FRAC_PI_4), x.number(0.0));
    let quadrant = D::pick(steep, -octant + FRAC_PI_2, octant);
    D::pick(x.is_sign_negative(), -quadrant + PI, quadrant).copysign(y)
}

#[inline(always)]
pub(super) fn asin<D: Double>(x: D) -> D {
    atan2(x, (-(x * x) + 1.0).sqrt())
}

#[inline(always)]
pub(super) fn acos<D: Double>(x: D) -> D {
    atan2((-(x * x) + 1.0).sqrt(), x)
}

#[inline(always)]
pub(super) fn sinh<D: Double>(x: D) -> D {
    let grown = exp(x);
    if_tiny(x, x, (grown - x.number(1.0) / grown) * 0.5)
}

#[inline(always)]
pub(super) fn cosh<D: Double>(x: D) -> D {
    let grown = exp(x);
    (grown + x.number(1.0) / grown) * 0.5
}

#[inline(always)]
pub(super) fn asinh<D: Double>(x: D) -> D {
    if_tiny(x, x, log(x.abs() + (x * x + 1.0).sqrt()).copysign(x))
}

#[inline(always)]
pub(super) fn acosh<D: Double>(x: D) -> D {
    D::pick(is_below(x, 1.0), x.number(f64::NAN), log(x + (x * x - 1.0).sqrt()))
}

#[inline(always)]
pub(super) fn atanh<D: Double>(x: D) -> D {
    if_tiny(x, x, log((x + 1.0) / (-x + 1.0)) * 0.5)
}
