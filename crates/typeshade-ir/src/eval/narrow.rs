//! Rule 4.9: between 32-bit lanes and narrow ones.
//!
//! A machine without narrow lanes holds one in its [`Narrow::wide`] type. Halves are rounded and
//! packed from their bits, since WGSL leaves the rounding, overflow and subnormals of its own
//! conversions to the driver.

use super::operator::clamp_to;
use super::{Machine, Operators, Primitive};
use crate::{Literal, Narrow, Scalar};

const SIGN: u32 = 1 << 31;
const INFINITY: u32 = f32::INFINITY.to_bits();
const QUIET_NAN: u32 = 0x7fc0_0000;
/// The low bits of an `f32` that a half lacks.
const DROPPED: u32 = 13;
/// The bits of 2^-14 and of 2^16, between which halves are normal.
const LEAST_NORMAL: u32 = 0x3880_0000;
const OVERFLOW: u32 = 0x4780_0000;
/// What the exponent field of an `f32` exceeds that of the same half by.
const REBIAS: u32 = (127 - 15) << 23;
/// The subnormal halves are the multiples of the reciprocal of this.
const SUBNORMAL_SCALE: f64 = (1 << 24) as f64;
const HALF_SIGN: u32 = 1 << 15;
const HALF_LEAST_NORMAL: u32 = 0x0400;
const HALF_INFINITY: u32 = 0x7c00;

fn with_word<M: Machine>(machine: &mut M, op: Primitive, lane: M::Lane, word: u32) -> M::Lane {
    let word = machine.constant(Literal::U32(word));
    machine.apply(op, &[lane, word])
}

/// `word < limit ? below : otherwise`.
fn if_below<M: Machine>(
    machine: &mut M,
    (word, limit): (M::Lane, u32),
    below: M::Lane,
    otherwise: M::Lane,
) -> M::Lane {
    let is_below = with_word(machine, Primitive::Less, word, limit);
    machine.apply(Primitive::Select, &[is_below, below, otherwise])
}

/// The sign bit of an `f32`, and its other bits.
fn sign_and_magnitude<M: Machine>(machine: &mut M, float: M::Lane) -> [M::Lane; 2] {
    let bits = machine.apply(Primitive::Bitcast(Scalar::U32), &[float]);
    [("sign_bit", SIGN), ("magnitude", !SIGN)].map(|(name, mask)| {
        let part = with_word(machine, Primitive::And, bits, mask);
        machine.named(name, part)
    })
}

/// A magnitude in units of the least half, to the nearest. Only a subnormal one is counted in full.
fn subnormal_units<M: Machine>(machine: &mut M, magnitude: M::Lane) -> M::Lane {
    let small = with_word(machine, Primitive::Least, magnitude, LEAST_NORMAL);
    let small = machine.apply(Primitive::Bitcast(Scalar::F32), &[small]);
    let units = machine.with_number(Primitive::Multiply, small, SUBNORMAL_SCALE);
    machine.apply(Primitive::Round, &[units])
}

/// The bits of the `f32` for so many units of the least half.
fn subnormal_bits<M: Machine>(machine: &mut M, units: M::Lane) -> M::Lane {
    let value = machine.with_number(Primitive::Multiply, units, 1.0 / SUBNORMAL_SCALE);
    let bits = machine.apply(Primitive::Bitcast(Scalar::U32), &[value]);
    machine.named("subnormal", bits)
}

fn round_to_half<M: Machine>(machine: &mut M, float: M::Lane) -> M::Lane {
    let [sign, magnitude] = sign_and_magnitude(machine, float);
    let kept = with_word(machine, Primitive::ShiftRight, magnitude, DROPPED);
    let odd = with_word(machine, Primitive::And, kept, 1);
    let raised = with_word(machine, Primitive::Add, magnitude, (1 << (DROPPED - 1)) - 1);
    let raised = machine.apply(Primitive::Add, &[raised, odd]);
    let normal = with_word(machine, Primitive::And, raised, u32::MAX << DROPPED);
    let normal = machine.named("normal", normal);
    let units = subnormal_units(machine, magnitude);
    let subnormal = subnormal_bits(machine, units);
    let finite = if_below(machine, (magnitude, LEAST_NORMAL), subnormal, normal);
    let [infinity, nan] = [INFINITY, QUIET_NAN].map(|bits| machine.constant(Literal::U32(bits)));
    let beyond = if_below(machine, (magnitude, INFINITY + 1), infinity, nan);
    let rounded = if_below(machine, (normal, OVERFLOW), finite, beyond);
    let rounded = machine.named("rounded", rounded);
    let signed = machine.apply(Primitive::Or, &[rounded, sign]);
    machine.apply(Primitive::Bitcast(Scalar::F32), &[signed])
}

/// An `i32` with the low 16 bits of a float's whole part, or 0 for an infinity or a NaN.
fn low_bits<M: Machine>(machine: &mut M, float: M::Lane) -> M::Lane {
    const PERIOD: f64 = 65536.0;
    // From here on, every float is a multiple of the period.
    let limit = if machine.scalar(float) == Scalar::F64 { 2f64.powi(69) } else { 2f64.powi(40) };
    let size = machine.apply(Primitive::Abs, &[float]);
    let counts = machine.with_number(Primitive::Less, size, limit);
    let zero = machine.number(float, 0.0);
    let finite = machine.apply(Primitive::Select, &[counts, float, zero]);
    let finite = machine.named("finite", finite);
    let periods = machine.with_number(Primitive::Multiply, finite, 1.0 / PERIOD);
    let periods = machine.apply(Primitive::Trunc, &[periods]);
    let whole = machine.with_number(Primitive::Multiply, periods, PERIOD);
    let rest = machine.apply(Primitive::Subtract, &[finite, whole]);
    machine.apply(Primitive::Convert(Scalar::I32), &[rest])
}

/// The integer that the low bits of an `i32` stand for.
fn wrap<M: Machine>(machine: &mut M, integer: M::Lane, narrow: Narrow) -> M::Lane {
    if !matches!(narrow, Narrow::I8 | Narrow::I16) {
        return machine.with_number(Primitive::And, integer, narrow.mask().into());
    }
    let unused = narrow.mask().leading_zeros();
    let raised = with_word(machine, Primitive::ShiftLeft, integer, unused);
    with_word(machine, Primitive::ShiftRight, raised, unused)
}

/// What a narrow lane holds once a number is stored in it, as in a typed array.
pub fn fit<M: Machine>(machine: &mut M, number: M::Lane, narrow: Narrow) -> M::Lane {
    let is_float = machine.scalar(number).is_float();
    match narrow {
        Narrow::F16 => {
            let float = machine.convert_lane(number, Scalar::F32);
            round_to_half(machine, float)
        }
        Narrow::U8Clamped if is_float => {
            let clamped = clamp_to(machine, number, 0.0, 255.0);
            let rounded = machine.apply(Primitive::Round, &[clamped]);
            machine.apply(Primitive::Convert(Scalar::I32), &[rounded])
        }
        Narrow::U8Clamped => {
            let clamped = clamp_to(machine, number, 0.0, 255.0);
            machine.convert_lane(clamped, Scalar::I32)
        }
        _ if is_float => {
            let integer = low_bits(machine, number);
            wrap(machine, integer, narrow)
        }
        _ => {
            let integer = machine.convert_lane(number, Scalar::I32);
            wrap(machine, integer, narrow)
        }
    }
}

/// The bits of a value that fits a narrow lane, at the low end of a `u32` whose rest is junk.
pub fn to_bits<M: Machine>(machine: &mut M, value: M::Lane, narrow: Narrow) -> M::Lane {
    if narrow != Narrow::F16 {
        return machine.convert_lane(value, Scalar::U32);
    }
    let [sign, magnitude] = sign_and_magnitude(machine, value);
    let units = subnormal_units(machine, magnitude);
    let subnormal = machine.apply(Primitive::Convert(Scalar::I32), &[units]);
    let subnormal = machine.convert_lane(subnormal, Scalar::U32);
    let subnormal = machine.named("subnormal", subnormal);
    // The exponent of an infinity or a NaN is all ones, whichever bits of it are kept.
    let rebiased = with_word(machine, Primitive::Subtract, magnitude, REBIAS);
    let normal = if_below(machine, (magnitude, INFINITY), rebiased, magnitude);
    let normal = with_word(machine, Primitive::ShiftRight, normal, DROPPED);
    let normal = with_word(machine, Primitive::And, normal, HALF_SIGN - 1);
    let normal = machine.named("normal", normal);
    let bits = if_below(machine, (magnitude, LEAST_NORMAL), subnormal, normal);
    let sign = with_word(machine, Primitive::ShiftRight, sign, 16);
    machine.apply(Primitive::Or, &[bits, sign])
}

/// The value of the narrow lane at the low end of a `u32`, whose rest is ignored.
pub fn from_bits<M: Machine>(machine: &mut M, bits: M::Lane, narrow: Narrow) -> M::Lane {
    if narrow != Narrow::F16 {
        let integer = machine.convert_lane(bits, Scalar::I32);
        return wrap(machine, integer, narrow);
    }
    let magnitude = with_word(machine, Primitive::And, bits, HALF_SIGN - 1);
    let magnitude = machine.named("magnitude", magnitude);
    let units = machine.convert_lane(magnitude, Scalar::I32);
    let units = machine.convert_lane(units, Scalar::F32);
    let subnormal = subnormal_bits(machine, units);
    let [finite, beyond] = [REBIAS, 2 * REBIAS].map(|bias| machine.constant(Literal::U32(bias)));
    let bias = if_below(machine, (magnitude, HALF_INFINITY), finite, beyond);
    let raised = with_word(machine, Primitive::ShiftLeft, magnitude, DROPPED);
    let normal = machine.apply(Primitive::Add, &[raised, bias]);
    let normal = machine.named("normal", normal);
    let unsigned = if_below(machine, (magnitude, HALF_LEAST_NORMAL), subnormal, normal);
    let sign = with_word(machine, Primitive::And, bits, HALF_SIGN);
    let sign = with_word(machine, Primitive::ShiftLeft, sign, 16);
    let signed = machine.apply(Primitive::Or, &[unsigned, sign]);
    machine.apply(Primitive::Bitcast(Scalar::F32), &[signed])
}
