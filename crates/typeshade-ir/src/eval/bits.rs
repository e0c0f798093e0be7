//! The builtins that search, cut and pack bits.

use super::function::clamp_to;
use super::{Lanes, Machine, Operators, Primitive as P, Routine};
use crate::{Builtin, Literal, Scalar};

fn shift<M: Machine>(m: &mut M, op: P, lane: M::Lane, count: u32) -> M::Lane {
    let count = m.constant(Literal::U32(count));
    m.apply(op, &[lane, count])
}

fn subtract_from<M: Machine>(m: &mut M, number: f64, lane: M::Lane) -> M::Lane {
    let number = m.number(lane, number);
    m.apply(P::Subtract, &[number, lane])
}

pub(super) fn first_leading<M: Machine>(m: &mut M, mut lane: M::Lane) -> M::Lane {
    if m.scalar(lane) == Scalar::I32 {
        let sign = shift(m, P::ShiftRight, lane, 31);
        lane = m.apply(P::Xor, &[lane, sign]);
    }
    let zeros = m.apply(P::Routine(Routine::CountLeadingZeros), &[lane]);
    subtract_from(m, 31.0, zeros)
}

pub(super) fn first_trailing<M: Machine>(m: &mut M, lane: M::Lane) -> M::Lane {
    let zeros = m.apply(P::Routine(Routine::CountTrailingZeros), &[lane]);
    let none = m.with_number(P::Equal, lane, 0.0);
    let all_ones = m.constant(Literal::from_bits(m.scalar(lane), u32::MAX.into()));
    m.apply(P::Select, &[none, all_ones, zeros])
}

/// A field cut to fit the word: whether it is empty, the bits above it, and all bits outside it.
fn field<M: Machine>(m: &mut M, offset: M::Lane, count: M::Lane) -> [M::Lane; 3] {
    let offset = m.with_number(P::Least, offset, 32.0);
    let room = subtract_from(m, 32.0, offset);
    let count = m.apply(P::Least, &[count, room]);
    let empty = m.with_number(P::Equal, count, 0.0);
    [empty, m.apply(P::Subtract, &[room, count]), subtract_from(m, 32.0, count)]
}

pub(super) fn extract<M: Machine>(
    m: &mut M,
    lane: M::Lane,
    offset: M::Lane,
    count: M::Lane,
) -> M::Lane {
    let [empty, above, outside] = field(m, offset, count);
    let raised = m.apply(P::ShiftLeft, &[lane, above]);
    let lowered = m.apply(P::ShiftRight, &[raised, outside]);
    let zero = m.number(lane, 0.0);
    m.apply(P::Select, &[empty, zero, lowered])
}

pub(super) fn insert<M: Machine>(
    m: &mut M,
    lane: M::Lane,
    new: M::Lane,
    offset: M::Lane,
    count: M::Lane,
) -> M::Lane {
    let [empty, _, outside] = field(m, offset, count);
    let all_ones = m.constant(Literal::U32(u32::MAX));
    let low_mask = m.apply(P::ShiftRight, &[all_ones, outside]);
    let low_mask = m.convert_lane(low_mask, m.scalar(lane));
    let [mask, new] = [low_mask, new].map(|bits| m.apply(P::ShiftLeft, &[bits, offset]));
    let different = m.apply(P::Xor, &[lane, new]);
    let flips = m.apply(P::And, &[different, mask]);
    let merged = m.apply(P::Xor, &[lane, flips]);
    m.apply(P::Select, &[empty, lane, merged])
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

pub(super) fn pack<M: Machine>(m: &mut M, builtin: Builtin, lanes: &[M::Lane]) -> M::Lane {
    let width = 32 / lanes.len() as u32;
    let mut word = m.constant(Literal::U32(0));
    for (position, &lane) in (0..).zip(lanes) {
        let bits = match (builtin, normalised(builtin)) {
            (_, Some((least, scale))) => {
                let clamped = clamp_to(m, lane, least, 1.0);
                let scaled = m.with_number(P::Multiply, clamped, scale);
                let raised = m.with_number(P::Add, scaled, 0.5);
                let rounded = m.apply(P::Floor, &[raised]);
                m.apply(P::Convert(Scalar::I32), &[rounded])
            }
            (Builtin::Pack2x16float, _) => m.apply(P::Routine(Routine::ToHalf), &[lane]),
            (Builtin::Pack4xI8Clamp, _) => clamp_to(m, lane, -128.0, 127.0),
            (Builtin::Pack4xU8Clamp, _) => clamp_to(m, lane, 0.0, 255.0),
            _ => lane,
        };
        let bits = m.apply(P::Bitcast(Scalar::U32), &[bits]);
        let low = m.with_number(P::And, bits, ((1 << width) - 1).into());
        let placed = shift(m, P::ShiftLeft, low, position * width);
        word = m.apply(P::Or, &[word, placed]);
    }
    word
}

pub(super) fn unpack<M: Machine>(
    m: &mut M,
    builtin: Builtin,
    word: M::Lane,
    count: u8,
    scalar: Scalar,
) -> Lanes<M::Lane> {
    let width = 32 / u32::from(count);
    let format = normalised(builtin);
    let signed = scalar == Scalar::I32 || format.is_some_and(|(least, _)| least < 0.0);
    let word = if signed { m.convert_lane(word, Scalar::I32) } else { word };
    let lane_at = |position: u32| {
        let raised = shift(m, P::ShiftLeft, word, 32 - (position + 1) * width);
        let bits = shift(m, P::ShiftRight, raised, 32 - width);
        match format {
            Some((least, scale)) => {
                let whole = m.convert_lane(bits, Scalar::F32);
                let fraction = m.with_number(P::Divide, whole, scale);
                m.with_number(P::Greatest, fraction, least)
            }
            None if scalar == Scalar::F32 => {
                let single = m.apply(P::Routine(Routine::FromHalf), &[bits]);
                m.apply(P::Bitcast(Scalar::F32), &[single])
            }
            None => bits,
        }
    };
    (0..count.into()).map(lane_at).collect()
}
