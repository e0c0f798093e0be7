//! Exact remainders. A target's `x - y * trunc(x / y)` rounds both the quotient and the product.

use typeshade_ir::*;

use super::kind::Kind;
use super::writer::{FRACTION_BITS, INFINITY_BITS, SIGN_BIT, Writer};
use crate::compose::Term;

/// The bits of quotient that one step takes. So few are within a half in any float division.
const STEP: i32 = 20;

/// Long division of the mantissas. Each step's quotient is estimated in floats, and what it leaves
/// is exact in wrapping integers.
pub(super) fn rem<'a>(code: &'a Writer, [x, y]: [Term<'a>; 2]) -> Term<'a> {
    let [top, bottom] = [("top", x), ("bottom", y)]
        .map(|(name, number)| code.bind(name, code.bits(number).masked(!SIGN_BIT)));
    let exponent = |bits: Term<'a>| bits.lowered(FRACTION_BITS).convert(Scalar::I32);
    let float = |whole: Term<'a>| whole.convert(Scalar::F32);
    let divisor = code.bind("divisor", bottom.mantissa().convert(Scalar::I32));
    let rest = code.variable("rest", top.mantissa().convert(Scalar::I32));
    // One more than the gap, so that equal exponents still take a step.
    let steps = exponent(top) - exponent(bottom) + code.int(1);
    code.count_down("places", steps, (BinaryOp::Subtract, code.int(STEP)), |places| {
        let shift = (places - code.int(1)).apply(Builtin::Min, [code.int(STEP)]);
        let shift = code.bind("shift", shift.convert(Scalar::U32));
        let quotient = float(rest) * float(code.int(1).raised(shift)) / float(divisor);
        rest.set(rest.raised(shift) - quotient.round().convert(Scalar::I32) * divisor);
    });
    let natural = float(code.choose(rest.less(code.int(0)), rest + divisor, rest));
    let size = code.helper(Kind::Ldexp, &[natural, exponent(bottom) - code.int(150)]);
    let result = code.choose(top.less(bottom), x, code.signed_as(code.bind("size", size), x));
    let has_divisor = bottom.at_least(f32::MIN_POSITIVE.to_bits()) & bottom.at_most(INFINITY_BITS);
    let defined = code.bind("defined", top.less(INFINITY_BITS) & has_divisor);
    code.choose(defined, result, code.with_pattern(top.with_bits(f32::NAN.to_bits())))
}

/// For a divisor that is a power of two and at least 1, no step of the usual formula rounds.
pub(super) fn rem_by_power_of_two<'a>(code: &'a Writer, [x, y]: [Term<'a>; 2]) -> Term<'a> {
    let count = code.bind("count", (x.abs() * code.reciprocal_of_power(y)).floor());
    code.signed_as(x.abs() - count * y, x)
}

fn floored_from<'a>(code: &'a Writer, truncated: Kind, [x, y]: [Term<'a>; 2]) -> Term<'a> {
    let rest = code.bind("rest", code.helper(truncated, &[x, y]));
    rest + code.choose((rest * y.sign()).less(0.0), y, 0.0)
}

pub(super) fn floored<'a>(code: &'a Writer, operands: [Term<'a>; 2]) -> Term<'a> {
    floored_from(code, Kind::Rem, operands)
}

pub(super) fn floored_by_power_of_two<'a>(code: &'a Writer, operands: [Term<'a>; 2]) -> Term<'a> {
    floored_from(code, Kind::RemByPowerOfTwo, operands)
}
