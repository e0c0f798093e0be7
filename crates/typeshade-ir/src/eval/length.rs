//! Lengths whose squares neither overflow nor vanish.
//!
//! A vector is measured in a power of two near its largest lane. That changes no bit of a result
//! that the plain formula gets right.

use super::{Lanes, Machine, Operators, Primitive};
use crate::{Literal, Scalar};

/// The bits that the unit takes from the largest `f32` lane: its exponent, but for the lowest two.
pub const UNIT_BITS: u32 = 0x7e00_0000;
/// The bit that is then set, so that both the unit and its reciprocal are normal.
pub const UNIT_FLOOR: u32 = 0x0080_0000;

pub(super) fn length<M: Machine>(machine: &mut M, lanes: &[M::Lane]) -> M::Lane {
    if let [lane] = lanes {
        return machine.apply(Primitive::Abs, &[*lane]);
    }
    let measured = Measured::new(machine, lanes);
    machine.apply(Primitive::Multiply, &[measured.length, measured.unit])
}

pub(super) fn normalize<M: Machine>(machine: &mut M, lanes: &[M::Lane]) -> Lanes<M::Lane> {
    let measured = Measured::new(machine, lanes);
    let length = machine.named("size", measured.length);
    measured.lanes.iter().map(|lane| machine.apply(Primitive::Divide, &[*lane, length])).collect()
}

/// A vector and its length, in a unit.
struct Measured<L> {
    lanes: Lanes<L>,
    length: L,
    unit: L,
}

impl<L: Copy> Measured<L> {
    fn new<M: Machine<Lane = L>>(machine: &mut M, lanes: &[L]) -> Self {
        let [unit, reciprocal] = match machine.scalar(lanes[0]) {
            Scalar::F32 => single_unit(machine, lanes),
            _ => double_unit(machine, lanes),
        };
        let reciprocal = machine.named("scale", reciprocal);
        let scale = |lane: &L| {
            let scaled = machine.apply(Primitive::Multiply, &[*lane, reciprocal]);
            machine.named("scaled", scaled)
        };
        let lanes: Lanes<_> = lanes.iter().map(scale).collect();
        let squared = machine.sum_of_products(lanes.iter().map(|lane| (*lane, *lane)));
        Measured { length: machine.apply(Primitive::Sqrt, &[squared]), lanes, unit }
    }
}

fn greatest<M: Machine>(machine: &mut M, lanes: Lanes<M::Lane>) -> M::Lane {
    lanes[1..]
        .iter()
        .fold(lanes[0], |most, lane| machine.apply(Primitive::Greatest, &[most, *lane]))
}

/// The unit and its reciprocal.
fn single_unit<M: Machine>(machine: &mut M, lanes: &[M::Lane]) -> [M::Lane; 2] {
    let exponent = |lane: &M::Lane| {
        let bits = machine.apply(Primitive::Bitcast(Scalar::I32), &[*lane]);
        machine.with_number(Primitive::And, bits, UNIT_BITS.into())
    };
    let exponents = lanes.iter().map(exponent).collect();
    let largest = greatest(machine, exponents);
    [(Primitive::Or, UNIT_FLOOR), (Primitive::Xor, UNIT_BITS | UNIT_FLOOR)].map(|(op, mask)| {
        let bits = machine.with_number(op, largest, mask.into());
        machine.apply(Primitive::Bitcast(Scalar::F32), &[bits])
    })
}

/// A double's bits are out of reach, so its unit is one of three.
fn double_unit<M: Machine>(machine: &mut M, lanes: &[M::Lane]) -> [M::Lane; 2] {
    let far = machine.double_max_exp() * 5 / 16;
    let power =
        |machine: &mut M, exponent| machine.constant(Literal::F64(libm::ldexp(1.0, exponent)));
    let sizes = lanes.iter().map(|lane| machine.apply(Primitive::Abs, &[*lane])).collect();
    let largest = greatest(machine, sizes);
    let largest = machine.named("largest", largest);
    let [low, one, high] = [-far, 0, far].map(|exponent| power(machine, exponent));
    let is_small = machine.apply(Primitive::Less, &[largest, low]);
    let is_large = machine.apply(Primitive::Less, &[high, largest]);
    [2 * far, -2 * far].map(|exponent| {
        let [if_small, if_large] = [-exponent, exponent].map(|exponent| power(machine, exponent));
        let unless_small = machine.apply(Primitive::Select, &[is_large, if_large, one]);
        machine.apply(Primitive::Select, &[is_small, if_small, unless_small])
    })
}
