//! The builtins that search, cut and pack bits.

use super::operator::clamp_to;
use super::{Lanes, Machine, Operators, Primitive, Routine};
use crate::{Builtin, Literal, Scalar};

fn shift<M: Machine>(machine: &mut M, op: Primitive, lane: M::Lane, count: u32) -> M::Lane {
    let count = machine.constant(Literal::U32(count));
    machine.apply(op, &[lane, count])
}

fn subtract_from<M: Machine>(machine: &mut M, number: f64, lane: M::Lane) -> M::Lane {
    let number = machine.number(lane, number);
    machine.apply(Primitive::Subtract, &[number, lane])
}

pub(super) fn first_leading<M: Machine>(machine: &mut M, mut lane: M::Lane) -> M::Lane {
    if machine.scalar(lane) == Scalar::I32 {
        let sign = shift(machine, Primitive::ShiftRight, lane, 31);
        lane = machine.apply(Primitive::Xor, &[lane, sign]);
    }
    let zeros = machine.apply(Primitive::Routine(Routine::CountLeadingZeros), &[lane]);
    subtract_from(machine, 31.0, zeros)
}

pub(super) fn first_trailing<M: Machine>(machine: &mut M, lane: M::Lane) -> M::Lane {
    let zeros = machine.apply(Primitive::Routine(Routine::CountTrailingZeros), &[lane]);
    let none = machine.with_number(Primitive::Equal, lane, 0.0);
    let all_ones = machine.constant(Literal::from_bits(machine.scalar(lane), u32::MAX.into()));
    machine.apply(Primitive::Select, &[none, all_ones, zeros])
}

/// A field cut to fit the word: whether it is empty, the bits above it, and all bits outside it.
fn field<M: Machine>(machine: &mut M, offset: M::Lane, count: M::Lane) -> [M::Lane; 3] {
    let offset = machine.with_number(Primitive::Least, offset, 32.0);
    let room = subtract_from(machine, 32.0, offset);
    let count = machine.apply(Primitive::Least, &[count, room]);
    let empty = machine.with_number(Primitive::Equal, count, 0.0);
    [empty, machine.apply(Primitive::Subtract, &[room, count]), subtract_from(machine, 32.0, count)]
}

pub(super) fn extract<M: Machine>(
    machine: &mut M,
    lane: M::Lane,
    offset: M::Lane,
    count: M::Lane,
) -> M::Lane {
    let [empty, above, outside] = field(machine, offset, count);
    let raised = machine.apply(Primitive::ShiftLeft, &[lane, above]);
    let lowered = machine.apply(Primitive::ShiftRight, &[raised, outside]);
    let zero = machine.number(lane, 0.0);
    machine.apply(Primitive::Select, &[empty, zero, lowered])
}

pub(super) fn insert<M: Machine>(
    machine: &mut M,
    lane: M::Lane,
    new: M::Lane,
    offset: M::Lane,
    count: M::Lane,
) -> M::Lane {
    let [empty, _, outside] = field(machine, offset, count);
    let all_ones = machine.constant(Literal::U32(u32::MAX));
    let low_mask = machine.apply(Primitive::ShiftRight, &[all_ones, outside]);
    let low_mask = machine.convert_lane(low_mask, machine.scalar(lane));
    let [mask, new] =
        [low_mask, new].map(|bits| machine.apply(Primitive::ShiftLeft, &[bits, offset]));
    let different = machine.apply(Primitive::Xor, &[lane, new]);
    let flips = machine.apply(Primitive::And, &[different, mask]);
    let merged = machine.apply(Primitive::Xor, &[lane, flips]);
    machine.apply(Primitive::Select, &[empty, lane, merged])
}

/// The least value and the scale of a normalised format.
fn normalised(builtin: Builtin) -> Option<(f64, f64)> {
    match builtin {
        Builtin::Pack4x8snorm | Builtin::Unpack4x8snorm => Some((-1.0, 127.0)),
        Builtin::Pack4x8unorm | Builtin::Unpack4x8unorm => Some((0.0, 255.0)),
        Builtin::Pack2x16snorm | Builtin::Unpack2x16snorm => Some((-1.0, 32767.0)),
        Builtin::Pack2x16unorm | Builtin::Unpack2x16unorm => Some((0.0, 65535.0)),
        _ => None,
    }
}

pub(super) fn pack<M: Machine>(machine: &mut M, builtin: Builtin, lanes: &[M::Lane]) -> M::Lane {
    let width = 32 / lanes.len() as u32;
    let mut word = machine.constant(Literal::U32(0));
    for (position, &lane) in (0..).zip(lanes) {
        let bits = match (builtin, normalised(builtin)) {
            (_, Some((least, scale))) => {
                let clamped = clamp_to(machine, lane, least, 1.0);
                let scaled = machine.with_number(Primitive::Multiply, clamped, scale);
                let raised = machine.with_number(Primitive::Add, scaled, 0.5);
                let rounded = machine.apply(Primitive::Floor, &[raised]);
                machine.apply(Primitive::Convert(Scalar::I32), &[rounded])
            }
            (Builtin::Pack2x16float, _) => {
                machine.apply(Primitive::Routine(Routine::ToHalf), &[lane])
            }
            (Builtin::Pack4xI8Clamp, _) => clamp_to(machine, lane, -128.0, 127.0),
            (Builtin::Pack4xU8Clamp, _) => clamp_to(machine, lane, 0.0, 255.0),
            _ => lane,
        };
        let bits = machine.apply(Primitive::Bitcast(Scalar::U32), &[bits]);
        let low = machine.with_number(Primitive::And, bits, ((1 << width) - 1).into());
        let placed = shift(machine, Primitive::ShiftLeft, low, position * width);
        word = machine.apply(Primitive::Or, &[word, placed]);
    }
    word
}

pub(super) fn unpack<M: Machine>(
    machine: &mut M,
    builtin: Builtin,
    word: M::Lane,
    count: u8,
    scalar: Scalar,
) -> Lanes<M::Lane> {
    let width = 32 / u32::from(count);
    let format = normalised(builtin);
    let signed = scalar == Scalar::I32 || format.is_some_and(|(least, _)| least < 0.0);
    let word = if signed { machine.convert_lane(word, Scalar::I32) } else { word };
    let lane_at = |position: u32| {
        let raised = shift(machine, Primitive::ShiftLeft, word, 32 - (position + 1) * width);
        let bits = shift(machine, Primitive::ShiftRight, raised, 32 - width);
        match format {
            Some((least, scale)) => {
                let whole = machine.convert_lane(bits, Scalar::F32);
                let fraction = machine.with_number(Primitive::Divide, whole, scale);
                machine.with_number(Primitive::Greatest, fraction, least)
            }
            None if scalar == Scalar::F32 => {
                let single = machine.apply(Primitive::Routine(Routine::FromHalf), &[bits]);
                machine.apply(Primitive::Bitcast(Scalar::F32), &[single])
            }
            None => bits,
        }
    };
    (0..count.into()).map(lane_at).collect()
}
