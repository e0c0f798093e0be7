//! Counts and reversals of the bits of a `u32`, without branches.

use super::Primitive::*;
use super::{Machine, Operators};

/// Every other run of 1, 2, 4 and 8 bits.
const RUNS: [u32; 4] = [0x5555_5555, 0x3333_3333, 0x0f0f_0f0f, 0x00ff_00ff];

/// The even runs of a length, and the odd ones moved down onto them.
#[inline(always)]
fn runs<M: Machine>(m: &mut M, word: M::Lane, level: usize) -> [M::Lane; 2] {
    let lowered = m.with_number(ShiftRight, word, (1 << level).into());
    [word, lowered].map(|bits| m.with_number(And, bits, RUNS[level].into()))
}

#[inline(always)]
pub(super) fn ones<M: Machine>(m: &mut M, mut word: M::Lane) -> M::Lane {
    for level in 0..3 {
        let counts = runs(m, word, level);
        word = m.apply(Add, &counts);
    }
    let sums = m.with_number(Multiply, word, 0x0101_0101.into());
    m.with_number(ShiftRight, sums, 24.0)
}

#[inline(always)]
pub(super) fn leading_zeros<M: Machine>(m: &mut M, mut word: M::Lane) -> M::Lane {
    for level in 0..5 {
        let lowered = m.with_number(ShiftRight, word, (1 << level).into());
        word = m.apply(Or, &[word, lowered]);
    }
    let above = m.apply(Not, &[word]);
    ones(m, above)
}

#[inline(always)]
pub(super) fn trailing_zeros<M: Machine>(m: &mut M, word: M::Lane) -> M::Lane {
    let either = [m.with_number(Subtract, word, 1.0), m.apply(Not, &[word])];
    let below = m.apply(And, &either);
    ones(m, below)
}

#[inline(always)]
pub(super) fn reversed<M: Machine>(m: &mut M, mut word: M::Lane) -> M::Lane {
    for level in 0..4 {
        let [even, odd] = runs(m, word, level);
        let raised = m.with_number(ShiftLeft, even, (1 << level).into());
        word = m.apply(Or, &[raised, odd]);
    }
    let halves = [ShiftLeft, ShiftRight].map(|shift| m.with_number(shift, word, 16.0));
    m.apply(Or, &halves)
}
