//! Lengths whose squares neither overflow nor vanish.
//!
//! A vector is measured in a power of two near its largest lane. That changes no bit of a result
//! that the plain formula gets right.

use super::{Lanes, Machine, Operators, Primitive as P};
use crate::{Literal, Scalar};

/// The bits that the unit takes from the largest `f32` lane: its exponent, but for the lowest two.
pub const UNIT_BITS: u32 = 0x7e00_0000;
/// The bit that is then set, so that both the unit and its reciprocal are normal.
pub const UNIT_FLOOR: u32 = 0x0080_0000;

pub(super) fn length<M: Machine>(m: &mut M, lanes: &[M::Lane]) -> M::Lane {
    if let [lane] = lanes {
        return m.apply(P::Abs, &[*lane]);
    }
    let measured = Measured::new(m, lanes);
    m.apply(P::Multiply, &[measured.length, measured.unit])
}

pub(super) fn normalize<M: Machine>(m: &mut M, lanes: &[M::Lane]) -> Lanes<M::Lane> {
    let measured = Measured::new(m, lanes);
    let length = m.named("size", measured.length);
    measured.lanes.iter().map(|lane| m.apply(P::Divide, &[*lane, length])).collect()
}

/// A vector and its length, in a unit.
struct Measured<L> {
    lanes: Lanes<L>,
    length: L,
    unit: L,
}

impl<L: Copy> Measured<L> {
    fn new<M: Machine<Lane = L>>(m: &mut M, lanes: &[L]) -> Self {
        let [unit, reciprocal] = match m.scalar(lanes[0]) {
            Scalar::F32 => single_unit(m, lanes),
            _ => double_unit(m, lanes),
        };
        let reciprocal = m.named("scale", reciprocal);
        let scale = |lane: &L| {
            let scaled = m.apply(P::Multiply, &[*lane, reciprocal]);
            m.named("scaled", scaled)
        };
        let lanes: Lanes<_> = lanes.iter().map(scale).collect();
        let squared = m.sum_of_products(lanes.iter().map(|lane| (*lane, *lane)));
        Measured { length: m.apply(P::Sqrt, &[squared]), lanes, unit }
    }
}

fn greatest<M: Machine>(m: &mut M, lanes: Lanes<M::Lane>) -> M::Lane {
    lanes[1..].iter().fold(lanes[0], |most, lane| m.apply(P::Greatest, &[most, *lane]))
}

/// The unit and its reciprocal.
fn single_unit<M: Machine>(m: &mut M, lanes: &[M::Lane]) -> [M::Lane; 2] {
    let exponent = |lane: &M::Lane| {
        let bits = m.apply(P::Bitcast(Scalar::I32), &[*lane]);
        m.with_number(P::And, bits, UNIT_BITS.into())
    };
    let exponents = lanes.iter().map(exponent).collect();
    let largest = greatest(m, exponents);
    [(P::Or, UNIT_FLOOR), (P::Xor, UNIT_BITS | UNIT_FLOOR)].map(|(op, mask)| {
        let bits = m.with_number(op, largest, mask.into());
        m.apply(P::Bitcast(Scalar::F32), &[bits])
    })
}

/// A double's bits are out of reach, so its unit is one of three.
fn double_unit<M: Machine>(m: &mut M, lanes: &[M::Lane]) -> [M::Lane; 2] {
    let far = M::DOUBLE_MAX_EXP * 5 / 16;
    let power = |m: &mut M, exponent| m.constant(Literal::F64(libm::ldexp(1.0, exponent)));
    let sizes = lanes.iter().map(|lane| m.apply(P::Abs, &[*lane])).collect();
    let largest = greatest(m, sizes);
    let largest = m.named("largest", largest);
    let [low, one, high] = [-far, 0, far].map(|exponent| power(m, exponent));
    let is_small = m.apply(P::Less, &[largest, low]);
    let is_large = m.apply(P::Less, &[high, largest]);
    [2 * far, -2 * far].map(|exponent| {
        let [if_small, if_large] = [-exponent, exponent].map(|exponent| power(m, exponent));
        let unless_small = m.apply(P::Select, &[is_large, if_large, one]);
        m.apply(P::Select, &[is_small, if_small, unless_small])
    })
}
