//! Functions of `exp` and `log`, whose usual formulas cancel near zero and overflow far from it.

use std::f32::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E, LOG10_E};

use typeshade_ir::*;

use super::angles::lambert;
use super::kind::Kind;
use super::writer::{FRACTION_BITS, Writer};
use crate::compose::Term;

/// Above this, `x + 1` is `x`, and its square is still far from overflowing.
const HUGE: f32 = 1e9;

/// `N` terms of Taylor's series for `exp`: 1 / 1!, then that of every `step`th power.
fn inverse_factorials<const N: usize>(step: usize) -> [f32; N] {
    std::array::from_fn(|term| 1.0 / (1..=1 + term * step).product::<usize>() as f32)
}

pub(super) fn expm1<'a>(code: &'a Writer, [x]: [Term<'a>; 1]) -> Term<'a> {
    let small = code.bind("small", x * code.series(x, &inverse_factorials::<8>(1)));
    code.choose(x.abs().less(0.5), small, x.exp() - 1.0)
}

/// From a half to two, `log` has only an absolute bound. There it is `2 * atanh(x / (2 + x))`.
pub(super) fn log1p<'a>(code: &'a Writer, [x]: [Term<'a>; 1]) -> Term<'a> {
    let odd_reciprocals: [f32; 7] = std::array::from_fn(|term| 1.0 / (2 * term + 1) as f32);
    let twice = code.bind("twice", x / (x * 0.5 + 1.0));
    let square = code.bind("square", twice * twice * 0.25);
    let small = code.bind("small", twice * code.series(square, &odd_reciprocals));
    code.choose(x.at_least(-0.5) & x.at_most(1.0), small, (x + 1.0).log())
}

/// NVIDIA's is just off a whole number at a power of two, which `floor` would make off by one.
pub(super) fn log2<'a>(code: &'a Writer, [x]: [Term<'a>; 1]) -> Term<'a> {
    let near = code.bind("near", x.log2());
    code.choose(code.bits(x).fraction().equals(0), near.round(), near)
}

/// The exponent is taken apart, so that only the last sum rounds and powers of ten come out whole.
pub(super) fn log10<'a>(code: &'a Writer, [x]: [Term<'a>; 1]) -> Term<'a> {
    /// `log10(2)` to twelve bits, and the rest.
    const LOG10_2: [f32; 2] = [2466.0 / 8192.0, 4.605_039e-6];
    let above_root = (code.bits(x) - FRAC_1_SQRT_2.to_bits()).convert(Scalar::I32);
    let exponent = code.bind("exponent", above_root.lowered(FRACTION_BITS));
    let removed = exponent.convert(Scalar::U32).raised(FRACTION_BITS);
    let mantissa = code.bind("mantissa", code.with_pattern(code.bits(x) - removed));
    let [head, tail] = LOG10_2.map(|part| exponent.convert(Scalar::F32) * part);
    let rest = code.bind("rest", tail + code.helper(Kind::Log1p, &[mantissa - 1.0]) * LOG10_E);
    let is_normal = x.at_least(f32::MIN_POSITIVE) & x.at_most(f32::MAX);
    code.choose(is_normal, head + code.rounded(rest, 1.0), x.log() * LOG10_E)
}

/// Half of `exp(x)` and of `exp(-x)`, which are finite for longer than the wholes.
fn halves<'a>(code: &'a Writer, x: Term<'a>) -> [Term<'a>; 2] {
    let power = code.bind("power", x * LOG2_E);
    [(power - 1.0).exp2(), (code.float(-1.0) - power).exp2()]
}

pub(super) fn sinh<'a>(code: &'a Writer, [x]: [Term<'a>; 1]) -> Term<'a> {
    let square = code.bind("square", x * x);
    let small = code.bind("small", x * code.series(square, &inverse_factorials::<5>(2)));
    let [rising, falling] = halves(code, x);
    code.choose(x.abs().less(1.0), small, rising - falling)
}

pub(super) fn cosh<'a>(code: &'a Writer, [x]: [Term<'a>; 1]) -> Term<'a> {
    let [rising, falling] = halves(code, x);
    rising + falling
}

pub(super) fn tanh<'a>(code: &'a Writer, [x]: [Term<'a>; 1]) -> Term<'a> {
    let [above, below] = lambert(code, code.bind("square", code.negated(x) * x));
    let small = code.bind("small", x * above / below);
    let decay = code.bind("decay", (x.abs() * -2.0).exp());
    let large = code.choose(x.abs().above(10.0), 1.0, (code.float(1.0) - decay) / (decay + 1.0));
    code.choose(x.abs().less(1.0), small, x.sign() * code.bind("large", large))
}

/// `log(1 + excess)`, where the excess tends to twice `size`, and overflows for a huge one.
fn log_of_double<'a>(code: &'a Writer, size: Term<'a>, excess: Term<'a>) -> Term<'a> {
    let excess = code.bind("excess", excess);
    let huge = code.bind("huge", size.above(HUGE));
    code.helper(Kind::Log1p, &[code.choose(huge, size, excess)]) + code.choose(huge, LN_2, 0.0)
}

pub(super) fn asinh<'a>(code: &'a Writer, [x]: [Term<'a>; 1]) -> Term<'a> {
    let excess = x.abs() + x * x / ((x * x + 1.0).sqrt() + 1.0);
    x.sign() * log_of_double(code, x.abs(), excess)
}

pub(super) fn acosh<'a>(code: &'a Writer, [x]: [Term<'a>; 1]) -> Term<'a> {
    let over = code.bind("over", code.rounded(x - 1.0, HUGE));
    log_of_double(code, x, over + (over * (x + 1.0)).sqrt())
}

pub(super) fn atanh<'a>(code: &'a Writer, [x]: [Term<'a>; 1]) -> Term<'a> {
    let excess = x.abs() * 2.0 / (code.float(1.0) - x.abs());
    x.sign() * 0.5 * code.helper(Kind::Log1p, &[excess])
}
