//! The less common functions of `f32` arguments, without branches so that loops of them vectorise.
//!
//! They work in doubles, from Taylor series cut off near 2^-31, so the rounded result is almost
//! always the nearest `f32` and is exact wherever the true value is an `f32`.

use std::f64::consts::{FRAC_1_PI, FRAC_PI_2, FRAC_PI_4, LN_2, LOG2_E, LOG10_2, PI, SQRT_2};

/// Adding this leaves a small number's nearest integer in the low bits of the sum.
const ROUNDER: f64 = (3u64 << 51) as f64;
/// Pi to 24 bits, so that its product with a count of half turns is exact.
const PI_HEAD: f64 = 13_176_794.0 / (1 << 22) as f64;
const PI_TAIL: f64 = 1.509_957_990_978_376_5e-7;
/// Below this, an odd function with slope 1 at the origin rounds to its argument.
const TINY: f64 = 1e-4;

/// The greatest angle that [`sin`] and [`cos`] reduce accurately.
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

/// Evaluates the first `N` terms, an odd number. Taking them in pairs halves the chain of
/// dependent operations.
#[inline(always)]
fn series<const N: usize>(terms: &[f64], x: f64) -> f64 {
    let square = x * x;
    let mut sum = terms[N - 1];
    let mut k = N - 1;
    while k > 0 {
        k -= 2;
        sum = sum * square + (terms[k] + terms[k + 1] * x);
    }
    sum
}

#[inline(always)]
fn pick(condition: bool, then: f64, otherwise: f64) -> f64 {
    if condition { then } else { otherwise }
}

/// The sine of what is left of `x` after `half_turns`, negated if `rounded` is odd.
#[inline(always)]
fn reduced_sine(x: f64, half_turns: f64, rounded: f64) -> f64 {
    let rest = x - half_turns * PI_HEAD - half_turns * PI_TAIL;
    let sine = rest * series::<7>(&SINE, rest * rest);
    f64::from_bits(sine.to_bits() ^ (rounded.to_bits() << 63))
}

#[inline(always)]
pub(super) fn sin(x: f64) -> f64 {
    let rounded = x * FRAC_1_PI + ROUNDER;
    reduced_sine(x, rounded - ROUNDER, rounded)
}

#[inline(always)]
pub(super) fn cos(x: f64) -> f64 {
    let rounded = (x * FRAC_1_PI + 0.5) + ROUNDER;
    reduced_sine(x, (rounded - ROUNDER) - 0.5, rounded)
}

#[inline(always)]
fn exp2(x: f64) -> f64 {
    // Far outside the range of an `f32`, and well inside that of a double.
    let x = pick(x > 400.0, 400.0, pick(x < -400.0, -400.0, x));
    let rounded = x + (ROUNDER + 1023.0);
    let fraction = x - (rounded - (ROUNDER + 1023.0));
    series::<9>(&POWER_OF_TWO, fraction) * f64::from_bits(rounded.to_bits() << 52)
}

#[inline(always)]
fn exp(x: f64) -> f64 {
    exp2(x * LOG2_E)
}

#[inline(always)]
pub(super) fn log2(x: f64) -> f64 {
    // The carry into the exponent leaves a mantissa within a factor of sqrt(2) of 1.
    let biased = x.to_bits().wrapping_add(2f64.to_bits() - SQRT_2.to_bits()) >> 52;
    let exponent = f64::from_bits(ROUNDER.to_bits() | biased) - (ROUNDER + 1023.0);
    let mantissa = f64::from_bits(x.to_bits().wrapping_sub(biased.wrapping_sub(1023) << 52));
    let ratio = (mantissa - 1.0) / (mantissa + 1.0);
    let finite = exponent + ratio * (2.0 * LOG2_E) * series::<7>(&ODD_RECIPROCALS, ratio * ratio);
    let positive = pick(x == f64::INFINITY, x, finite);
    pick(x > 0.0, positive, pick(x == 0.0, f64::NEG_INFINITY, f64::NAN))
}

#[inline(always)]
pub(super) fn log(x: f64) -> f64 {
    log2(x) * LN_2
}

#[inline(always)]
pub(super) fn log10(x: f64) -> f64 {
    log2(x) * LOG10_2
}

#[inline(always)]
pub(super) fn expm1(x: f64) -> f64 {
    pick(x.abs() < TINY, x * (1.0 + 0.5 * x), exp(x) - 1.0)
}

#[inline(always)]
pub(super) fn log1p(x: f64) -> f64 {
    pick(x.abs() < TINY, x * (1.0 - 0.5 * x), log(1.0 + x))
}

#[inline(always)]
pub(super) fn cbrt(x: f64) -> f64 {
    exp2(log2(x.abs()) * (1.0 / 3.0)).copysign(x)
}

/// For a base whose sign is clear.
#[inline(always)]
pub(super) fn pow(base: f64, exponent: f64) -> f64 {
    pick((exponent == 0.0) | (base == 1.0), 1.0, exp2(log2(base) * exponent))
}

/// A power, from that of the base's magnitude.
#[inline(always)]
pub(super) fn signed_power(size: f64, base: f64, exponent: f64) -> f64 {
    let is_whole = exponent.trunc() == exponent;
    let is_odd = is_whole & ((0.5 * exponent).trunc() != 0.5 * exponent);
    let is_complex = !is_whole & (base < 0.0) & base.is_finite();
    pick(is_complex, f64::NAN, pick(is_odd, size.copysign(base), size))
}

/// The exact remainder, and whether the quotient is too large for that. One below 2^52 is at most
/// one too large, and a fused product leaves what is over without rounding.
#[inline(always)]
pub(super) fn remainder(x: f64, y: f64) -> (f64, bool) {
    let count = (x / y).trunc().abs();
    let rest = pick(count == 0.0, x.abs(), (-count).mul_add(y.abs(), x.abs()));
    let is_remote = (count >= (1u64 << 52) as f64) & (y != 0.0) & x.is_finite();
    (pick(rest < 0.0, rest + y.abs(), rest).copysign(x), is_remote)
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

/// For arguments that are not both infinite.
#[inline(always)]
pub(super) fn atan2(y: f64, x: f64) -> f64 {
    let steep = y.abs() > x.abs();
    let short = pick(steep, x, y).abs();
    let long = pick(steep, y, x).abs();
    let past_eighth = short > long * (SQRT_2 - 1.0);
    let ratio = pick(past_eighth, short - long, short) / pick(past_eighth, short + long, long);
    let ratio = pick(short + long == 0.0, 0.0, ratio);
    let small = ratio * series::<11>(&ODD_RECIPROCALS, -(ratio * ratio));
    let octant = small + pick(past_eighth, FRAC_PI_4, 0.0);
    let quadrant = pick(steep, FRAC_PI_2 - octant, octant);
    pick(x.is_sign_negative(), PI - quadrant, quadrant).copysign(y)
}

#[inline(always)]
pub(super) fn asin(x: f64) -> f64 {
    atan2(x, (1.0 - x * x).sqrt())
}

#[inline(always)]
pub(super) fn acos(x: f64) -> f64 {
    atan2((1.0 - x * x).sqrt(), x)
}

#[inline(always)]
pub(super) fn sinh(x: f64) -> f64 {
    let grown = exp(x);
    pick(x.abs() < TINY, x, 0.5 * (grown - 1.0 / grown))
}

#[inline(always)]
pub(super) fn cosh(x: f64) -> f64 {
    let grown = exp(x);
    0.5 * (grown + 1.0 / grown)
}

#[inline(always)]
pub(super) fn asinh(x: f64) -> f64 {
    pick(x.abs() < TINY, x, log(x.abs() + (x * x + 1.0).sqrt()).copysign(x))
}

#[inline(always)]
pub(super) fn acosh(x: f64) -> f64 {
    pick(x < 1.0, f64::NAN, log(x + (x * x - 1.0).sqrt()))
}

#[inline(always)]
pub(super) fn atanh(x: f64) -> f64 {
    pick(x.abs() < TINY, x, 0.5 * log((1.0 + x) / (1.0 - x)))
}
