//! The sine and cosine of moderate angles, in few enough `f32` operations to be generated inline.
//!
//! The result is within two units in the last place, and never beyond 1 in magnitude.

use std::f64::consts::FRAC_1_PI;

use super::{Machine, Operators, Primitive as P, Routine};
use crate::{Literal, Scalar};

const LIMIT: f64 = 32768.0;
/// Adding this leaves a small number's nearest integer in the low bits of the sum.
const ROUNDER: f64 = (3 << 22) as f64;
/// Pi in pieces. All but the last have nine bits, so their products with the half turns are exact.
const PI: [f32; 4] = [3.140625, 9.670_257_6e-4, 6.277_114e-7, 1.215_420_1e-10];
/// A minimax fit of `(sin(r) - r) / r^3` in `r^2`, highest term first, nudged to peak at exactly 1.
const TERMS: [f32; 4] = [2.605_018_4e-6, -1.980_918_9e-4, 8.333_062e-3, -0.166_666_6];

impl Routine {
    /// Whether it has a [`Routine::short_form`] for a type.
    pub fn has_short_form(self, scalar: Scalar) -> bool {
        matches!((self, scalar), (Routine::Sin | Routine::Cos, Scalar::F32))
    }

    /// Whether the short form covers an angle, and the result if it does.
    pub fn short_form<M: Machine>(self, m: &mut M, angle: M::Lane) -> [M::Lane; 2] {
        let magnitude = m.apply(P::Abs, &[angle]);
        let covered = m.with_number(P::LessEqual, magnitude, LIMIT);

        // A cosine is a sine a quarter turn on.
        let shifted = |m: &mut M, op, lane| {
            if self == Routine::Cos { m.with_number(op, lane, 0.5) } else { lane }
        };
        let ratio = m.with_number(P::Multiply, angle, FRAC_1_PI);
        let ratio = shifted(m, P::Add, ratio);
        let rounded = m.with_number(P::Add, ratio, ROUNDER);
        let half_turns = m.with_number(P::Subtract, rounded, ROUNDER);
        let half_turns = shifted(m, P::Subtract, half_turns);
        let rest = PI.iter().fold(angle, |rest, piece| {
            let taken = m.with_number(P::Multiply, half_turns, (*piece).into());
            m.apply(P::Subtract, &[rest, taken])
        });

        let square = m.apply(P::Multiply, &[rest, rest]);
        let highest = m.constant(Literal::F32(TERMS[0]));
        let series = TERMS[1..].iter().fold(highest, |sum, term| {
            let raised = m.apply(P::Multiply, &[sum, square]);
            m.with_number(P::Add, raised, (*term).into())
        });
        let mut cube = m.apply(P::Multiply, &[rest, square]);
        if self == Routine::Sin {
            // With a positive zero here, the sine of -0 keeps its sign.
            cube = m.with_number(P::Add, cube, 0.0);
        }
        let correction = m.apply(P::Multiply, &[cube, series]);
        let sine = m.apply(P::Add, &[rest, correction]);

        let [parity, bits] = [rounded, sine].map(|lane| m.apply(P::Bitcast(Scalar::U32), &[lane]));
        let sign = m.with_number(P::ShiftLeft, parity, 31.0);
        let signed = m.apply(P::Xor, &[bits, sign]);
        [covered, m.apply(P::Bitcast(Scalar::F32), &[signed])]
    }
}
