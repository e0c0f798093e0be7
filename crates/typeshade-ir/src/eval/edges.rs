//! The routines of [`single`] for their rare operands too, but for subnormal ones.

use std::f64::consts::TAU;

use super::Primitive::*;
use super::single::{self, add_multiple, after_number, bits, flip, sign_of};
use super::{Machine, Operators};
use crate::{Literal, Scalar};

/// 2^224 / pi, the lowest word first.
const INVERSE_PI: [u32; 8] =
    [0xff28_b1d5, 0x9e21_c820, 0x6db1_4acc, 0xfa9a_6ee0, 0xfe13_abe8, 0x2722_0a94, 0x517c_c1b7, 0];

#[inline(always)]
fn is_finite<M: Machine>(m: &mut M, x: M::Lane) -> M::Lane {
    let size = m.apply(Abs, &[x]);
    m.with_number(Less, size, f64::INFINITY)
}

/// `condition ? number : otherwise`.
#[inline(always)]
fn number_if<M: Machine>(
    m: &mut M,
    condition: M::Lane,
    number: f64,
    otherwise: M::Lane,
) -> M::Lane {
    let number = m.number(otherwise, number);
    m.apply(Select, &[condition, number, otherwise])
}

/// The upper word of a product.
#[inline(always)]
fn carried<M: Machine>(m: &mut M, a: M::Lane, b: M::Lane) -> M::Lane {
    let [a_low, b_low] = [m.with_number(And, a, 65535.0), m.with_number(And, b, 65535.0)];
    let [a_high, b_high] = [m.with_number(ShiftRight, a, 16.0), m.with_number(ShiftRight, b, 16.0)];
    let lowest = m.apply(Multiply, &[a_low, b_low]);
    let lowest = m.with_number(ShiftRight, lowest, 16.0);
    let first = m.apply(Multiply, &[a_high, b_low]);
    let first = m.apply(Add, &[first, lowest]);
    let kept = m.with_number(And, first, 65535.0);
    let second = m.apply(Multiply, &[a_low, b_high]);
    let second = m.apply(Add, &[second, kept]);
    let carries = [m.with_number(ShiftRight, first, 16.0), m.with_number(ShiftRight, second, 16.0)];
    let carries = m.apply(Add, &carries);
    let highest = m.apply(Multiply, &[a_high, b_high]);
    m.apply(Add, &[highest, carries])
}

/// The share of a turn that the size of a far angle leaves over, as two words, the lower first.
/// Its digits are multiplied by just those 96 bits of 1 / pi that can show in that.
#[inline(always)]
fn turn_fraction<M: Machine>(m: &mut M, angle: M::Lane) -> [M::Lane; 2] {
    let all = bits(m, angle);
    let digits = m.with_number(And, all, f64::from(0x7f_ffff));
    let digits = m.with_number(Or, digits, f64::from(0x80_0000));
    let biased = m.with_number(ShiftRight, all, 23.0);
    let biased = m.with_number(And, biased, 255.0);
    let skipped = after_number(m, Subtract, 279.0, biased);
    let mut words = [digits; 4];
    for at in 0..words.len() {
        words[at] = m.constant(Literal::U32(INVERSE_PI[at + 4]));
        for first in (0..4).rev() {
            let is_within = m.with_number(Less, skipped, 32.0 * (first + 1) as f64);
            words[at] = number_if(m, is_within, INVERSE_PI[at + first].into(), words[at]);
        }
    }
    let rest = m.apply(Not, &[skipped]);
    for at in 0..3 {
        let lower = m.apply(ShiftRight, &[words[at], skipped]);
        let upper = m.with_number(ShiftLeft, words[at + 1], 1.0);
        let upper = m.apply(ShiftLeft, &[upper, rest]);
        words[at] = m.apply(Or, &[lower, upper]);
    }
    let mut sums = [digits; 2];
    let mut carry = m.constant(Literal::U32(0));
    for at in 0..2 {
        let own = m.apply(Multiply, &[digits, words[at + 1]]);
        let below = carried(m, digits, words[at]);
        let below = m.apply(Add, &[below, carry]);
        sums[at] = m.apply(Add, &[own, below]);
        let wraps = m.apply(Less, &[sums[at], own]);
        carry = m.convert_lane(wraps, Scalar::U32);
    }
    sums
}

/// What is left of a far angle's size, with so many quarter turns added, after the nearest multiple
/// of a turn that is halved so often. It comes with a sign bit that is set if the multiple is odd.
#[inline(always)]
pub(super) fn less_far_turns<M: Machine>(
    m: &mut M,
    angle: M::Lane,
    quarters: u32,
    halvings: u32,
) -> [M::Lane; 2] {
    let [low, high] = turn_fraction(m, angle);
    let high = m.with_number(Add, high, (quarters << 30).into());
    let nearest = m.with_number(Add, high, (single::SIGN >> halvings).into());
    let parity = m.with_number(ShiftLeft, nearest, (halvings - 1).into());
    let parity = m.with_number(And, parity, single::SIGN.into());

    // Three parts of the signed rest are floats as they are, so a small one loses no bits.
    let raised = m.with_number(ShiftLeft, high, halvings.into());
    let raised = m.apply(Bitcast(Scalar::I32), &[raised]);
    let top = m.with_number(ShiftRight, raised, (halvings + 8).into());
    let upper = m.with_number(And, high, 255.0);
    let middle = [m.with_number(ShiftLeft, upper, 16.0), m.with_number(ShiftRight, low, 16.0)];
    let middle = m.apply(Or, &middle);
    let bottom = m.with_number(And, low, 65535.0);
    let mut parts = [top, middle, bottom];
    for (part, place) in parts.iter_mut().zip([24, 48, 64]) {
        let whole = m.apply(Bitcast(Scalar::I32), &[*part]);
        let whole = m.apply(Convert(Scalar::F32), &[whole]);
        *part = m.with_number(Multiply, whole, 1.0 / (1u128 << place) as f64);
    }
    // What each rounding loses is carried along, so that only the last one shows.
    let turns = m.apply(Add, &parts[..2]);
    let lost = m.apply(Subtract, &[parts[0], turns]);
    let lost = m.apply(Add, &[lost, parts[1]]);
    let lost = m.apply(Add, &[lost, parts[2]]);
    let small = m.with_number(Multiply, lost, TAU);
    let small = add_multiple(m, small, turns, TAU - f64::from(TAU as f32));
    let rest = add_multiple(m, small, turns, TAU);
    [keep_if_finite(m, angle, rest), parity]
}

#[inline(always)]
fn keep_if_finite<M: Machine>(m: &mut M, operand: M::Lane, result: M::Lane) -> M::Lane {
    let is_finite = is_finite(m, operand);
    let nan = m.number(result, f64::NAN);
    m.apply(Select, &[is_finite, result, nan])
}

#[inline(always)]
pub(super) fn sine<M: Machine>(m: &mut M, angle: M::Lane, is_cosine: bool) -> M::Lane {
    let near = single::less_half_turns(m, angle, is_cosine);
    let is_far = single::is_far(m, angle);
    let reduced = m.seldom(
        is_far,
        near,
        #[inline(always)]
        |m| {
            let [rest, parity] = less_far_turns(m, angle, is_cosine.into(), 1);
            let own = sign_of(m, angle);
            [rest, if is_cosine { parity } else { m.apply(Xor, &[parity, own]) }]
        },
    );
    single::near_sine(m, reduced)
}

/// The tangent, from a way to work out that of an angle up to a limit.
#[inline(always)]
pub(super) fn tangent<M: Machine>(
    m: &mut M,
    angle: M::Lane,
    limit: f64,
    near: impl FnOnce(&mut M, M::Lane) -> M::Lane,
) -> M::Lane {
    let size = m.apply(Abs, &[angle]);
    let is_far = after_number(m, Less, limit, size);
    let even = m.constant(Literal::U32(0));
    let [rest, parity] = m.seldom(
        is_far,
        [angle, even],
        #[inline(always)]
        |m| {
            let [rest, parity] = less_far_turns(m, angle, 0, 2);
            let sign = sign_of(m, angle);
            [flip(m, rest, sign), parity]
        },
    );
    let slope = near(m, rest);
    let is_odd = m.apply(NotEqual, &[parity, even]);
    m.seldom(is_odd, [slope], |m| [after_number(m, Divide, -1.0, slope)])[0]
}

/// A logarithm, from its usual result.
#[inline(always)]
pub(super) fn logarithm<M: Machine>(m: &mut M, x: M::Lane, usual: M::Lane) -> M::Lane {
    let is_finite = m.with_number(Less, x, f64::INFINITY);
    let result = m.apply(Select, &[is_finite, usual, x]);
    let is_negative = m.with_number(Less, x, 0.0);
    let result = number_if(m, is_negative, f64::NAN, result);
    let is_zero = m.with_number(Equal, x, 0.0);
    number_if(m, is_zero, f64::NEG_INFINITY, result)
}

#[inline(always)]
pub(super) fn pow<M: Machine>(m: &mut M, base: M::Lane, power: M::Lane) -> M::Lane {
    let size = m.apply(Abs, &[base]);
    let usual = single::pow(m, size, power).usual;
    let is_bounded = m.with_number(Less, size, f64::INFINITY);
    let shrinks = m.with_number(Less, power, 0.0);
    let unbounded = m.apply(Abs, &[power]);
    let unbounded = m.apply(Multiply, &[unbounded, size]);
    let is_infinite = m.with_number(Equal, size, f64::INFINITY);
    let vanishes = m.apply(And, &[shrinks, is_infinite]);
    let unbounded = number_if(m, vanishes, 0.0, unbounded);
    let result = m.apply(Select, &[is_bounded, usual, unbounded]);
    let is_one = [m.with_number(Equal, power, 0.0), m.with_number(Equal, size, 1.0)];
    let is_one = m.apply(Or, &is_one);
    let result = number_if(m, is_one, 1.0, result);

    let whole = m.apply(Trunc, &[power]);
    let is_fraction = m.apply(NotEqual, &[whole, power]);
    let half = m.with_number(Multiply, power, 0.5);
    let whole_half = m.apply(Trunc, &[half]);
    let over = m.apply(Subtract, &[half, whole_half]);
    let over = m.apply(Abs, &[over]);
    let is_odd = m.with_number(Equal, over, 0.5);
    let sign = sign_of(m, base);
    let signed = flip(m, result, sign);
    let result = m.apply(Select, &[is_odd, signed, result]);
    let is_negative = m.with_number(Less, base, 0.0);
    let is_complex = m.apply(And, &[is_fraction, is_negative]);
    let is_complex = m.apply(And, &[is_complex, is_bounded]);
    number_if(m, is_complex, f64::NAN, result)
}

/// Only the ratio of the operands counts, and an infinity is like any number beside a zero.
#[inline(always)]
pub(super) fn atan2<M: Machine>(m: &mut M, y: M::Lane, x: M::Lane) -> M::Lane {
    let sizes = [m.apply(Abs, &[y]), m.apply(Abs, &[x])];
    let are_infinite = [
        m.with_number(Equal, sizes[0], f64::INFINITY),
        m.with_number(Equal, sizes[1], f64::INFINITY),
    ];
    let is_any = m.apply(Or, &are_infinite);
    let mut operands = [y, x];
    for at in 0..2 {
        let size = m.convert_lane(are_infinite[at], Scalar::F32);
        let sign = sign_of(m, operands[at]);
        let signed = flip(m, size, sign);
        operands[at] = m.apply(Select, &[is_any, signed, operands[at]]);
    }
    let usual = single::atan2(m, operands[0], operands[1]).usual;
    let sum = m.apply(Add, &sizes);
    let is_nan = m.apply(NotEqual, &[sum, sum]);
    number_if(m, is_nan, f64::NAN, usual)
}
