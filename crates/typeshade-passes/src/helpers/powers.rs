//! Powers and roots. A target's `pow` is `exp2(y * log2(x))`, which has no negative base.

use std::f32::consts::LOG2_E;

use typeshade_ir::*;

use super::kind::Kind;
use super::writer::{FRACTION_BITS, INFINITY_BITS, SIGN_BIT, Writer};
use crate::compose::Term;

/// Up to this exponent, the absolute error of `log2` near 1 does a power little harm.
pub(super) const MILD_EXPONENT: f32 = 16.0;

/// A driver may take `log2(0)` for -127, which a small exponent makes far from zero.
pub(super) fn pow_or_zero<'a>(code: &'a Writer, [x, y]: [Term<'a>; 2]) -> Term<'a> {
    code.choose(x.abs().less(f32::MIN_POSITIVE) & y.above(0.0), 0.0, x.apply(Builtin::Pow, [y]))
}

pub(super) fn pow<'a>(code: &'a Writer, [x, y]: [Term<'a>; 2]) -> Term<'a> {
    let whole = code.bind("whole", y.equals(y.trunc()));
    let base = code.bind("base", code.choose(whole, x.abs(), x));
    let near_one = code.bind("near_one", base.above(0.5) & base.less(2.0));
    let power = code.variable("power", code.helper(Kind::PowAtZero, &[base, y]));
    let is_short = whole & y.abs().at_most(code.choose(near_one, MILD_EXPONENT, 128.0));
    code.either(
        is_short,
        || by_squaring(code, base, y, power),
        || {
            code.when(near_one & y.abs().above(MILD_EXPONENT), || {
                let logarithm = code.rounded(code.helper(Kind::Log1p, &[base - 1.0]) * LOG2_E, 1.0);
                power.set((y * logarithm).exp2());
            });
        },
    );
    let odd = code.bind("odd", whole & (y * 0.5).above((y * 0.5).floor()));
    code.choose(odd, code.signed_as(power, x), power)
}

/// Multiplying is exact wherever the power is an `f32`.
fn by_squaring<'a>(code: &'a Writer, base: Term<'a>, y: Term<'a>, power: Term<'a>) {
    let product = code.variable("product", code.float(1.0));
    let square = code.variable("square", base);
    let start = y.abs().convert(Scalar::U32);
    code.count_down("bits", start, (BinaryOp::ShiftRight, code.uint(1)), |bits| {
        product.update(BinaryOp::Multiply, code.choose(bits.masked(1).equals(1), square, 1.0));
        square.update(BinaryOp::Multiply, square);
    });
    let is_intact = product.at_least(f32::MIN_POSITIVE) | base.equals(0.0);
    let inverse = code.choose(is_intact, code.float(1.0) / product, power);
    power.set(code.choose(y.less(0.0), inverse, product));
}

/// One step of Newton's method, then the whole root if there is one.
pub(super) fn cbrt<'a>(code: &'a Writer, [x]: [Term<'a>; 1]) -> Term<'a> {
    let guess = code.bind("guess", x.sign() * (x.abs().log2() * (1.0 / 3.0)).exp2());
    let root = code.bind("root", guess + (x / (guess * guess) - guess) * (1.0 / 3.0));
    let whole = code.bind("whole", root.round());
    let best = code.choose((whole * whole * whole).equals(x), whole, root);
    code.choose(x.abs().at_least(f32::MIN_POSITIVE) & x.abs().at_most(f32::MAX), best, x)
}

/// A target's own needs `2^exponent` to be a normal float. This adds to the exponent's bits.
pub(super) fn ldexp<'a>(code: &'a Writer, [x, exponent]: [Term<'a>; 2]) -> Term<'a> {
    let bits = code.bind("bits", code.bits(x));
    let old = code.bind("old", bits.exponent().convert(Scalar::I32));
    let step = exponent.apply(Builtin::Clamp, [code.int(-255), code.int(255)]);
    let sum = code.bind("sum", old + step);
    let moved = sum.convert(Scalar::U32).raised(FRACTION_BITS);
    let moved = moved.with_bits(bits.fraction());
    let capped = code.choose(sum.less(code.int(255)), moved, INFINITY_BITS);
    let size = code.bind("size", code.choose(sum.above(code.int(0)), capped, 0));
    let is_normal = old.above(code.int(0)) & old.less(code.int(255));
    code.choose(is_normal, code.with_pattern(size.with_bits(bits.masked(SIGN_BIT))), x)
}

/// The fraction of `frexp`, which GLSL ES 3.00 lacks. A subnormal counts as a zero, and is kept.
pub(super) fn fraction<'a>(code: &'a Writer, [x]: [Term<'a>; 1]) -> Term<'a> {
    let bits = code.bind("bits", code.bits(x));
    let scaled = code.with_pattern(bits.masked(!INFINITY_BITS).with_bits(0.5f32.to_bits()));
    code.choose(bits.exponent().equals(0), x, scaled)
}

/// The exponent of `frexp`, as an `i32` already.
pub(super) fn exponent<'a>(code: &'a Writer, [x]: [Term<'a>; 1]) -> Term<'a> {
    let biased = code.bind("biased", code.bits(x).exponent());
    code.choose(biased.equals(0), code.int(0), biased.convert(Scalar::I32) - code.int(126))
}
