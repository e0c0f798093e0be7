//! What the routines that work in doubles need of one.

use std::f64::consts::SQRT_2;
use std::ops::{Add, Div, Mul, Neg, Sub};

/// Adding this leaves a small number's nearest integer in the low bits of the sum.
pub(super) const ROUNDER: f64 = (3u64 << 51) as f64;

/// An IEEE 754 double, or a name for one in code that is being written.
pub trait Double:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
    + Add<f64, Output = Self>
    + Sub<f64, Output = Self>
    + Mul<f64, Output = Self>
{
    /// What a comparison gives.
    type Truth: Copy;

    /// A constant of the same kind.
    fn number(self, number: f64) -> Self;
    /// The magnitude.
    fn abs(self) -> Self;
    /// The square root.
    fn sqrt(self) -> Self;
    /// The magnitude, with another's sign.
    fn copysign(self, sign: Self) -> Self;
    /// Whether the sign bit is set.
    fn is_sign_negative(self) -> Self::Truth;
    /// `self < other`.
    fn less(self, other: Self) -> Self::Truth;
    /// `self == other`.
    fn equals(self, other: Self) -> Self::Truth;
    /// `condition ? then : otherwise`.
    fn pick(condition: Self::Truth, then: Self, otherwise: Self) -> Self;
    /// Negates it if the lowest bit of `count` is set.
    fn negated_if_odd(self, count: Self) -> Self;
    /// The power of two whose biased exponent is its lowest bits.
    fn as_exponent(self) -> Self;
    /// For a positive number, the nearest exponent by ratio, and the factor that is left.
    fn octaves(self) -> [Self; 2];
    /// Takes a step for each pair of terms, the last first.
    fn fold_back(self, pairs: &[[f64; 2]], step: impl Fn(Self, [Self; 2]) -> Self) -> Self;
}

impl Double for f64 {
    type Truth = bool;

    #[inline(always)]
    fn number(self, number: f64) -> f64 {
        number
    }

    #[inline(always)]
    fn abs(self) -> f64 {
        f64::abs(self)
    }

    #[inline(always)]
    fn sqrt(self) -> f64 {
        f64::sqrt(self)
    }

    #[inline(always)]
    fn copysign(self, sign: f64) -> f64 {
        f64::copysign(self, sign)
    }

    #[inline(always)]
    fn is_sign_negative(self) -> bool {
        f64::is_sign_negative(self)
    }

    #[inline(always)]
    fn less(self, other: f64) -> bool {
        self < other
    }

    #[inline(always)]
    fn equals(self, other: f64) -> bool {
        self == other
    }

    #[inline(always)]
    fn pick(condition: bool, then: f64, otherwise: f64) -> f64 {
        if condition { then } else { otherwise }
    }

    #[inline(always)]
    fn negated_if_odd(self, count: f64) -> f64 {
        f64::from_bits(self.to_bits() ^ (count.to_bits() << 63))
    }

    #[inline(always)]
    fn as_exponent(self) -> f64 {
        f64::from_bits(self.to_bits() << 52)
    }

    #[inline(always)]
    fn octaves(self) -> [f64; 2] {
        // The carry into the exponent leaves a mantissa within a factor of sqrt(2) of 1.
        let biased = self.to_bits().wrapping_add(2f64.to_bits() - SQRT_2.to_bits()) >> 52;
        let exponent = f64::from_bits(ROUNDER.to_bits() | biased) - (ROUNDER + 1023.0);
        [exponent, f64::from_bits(self.to_bits().wrapping_sub(biased.wrapping_sub(1023) << 52))]
    }

    #[inline(always)]
    fn fold_back(mut self, pairs: &[[f64; 2]], step: impl Fn(f64, [f64; 2]) -> f64) -> f64 {
        let mut left = pairs.len();
        while left > 0 {
            left -= 1;
            self = step(self, pairs[left]);
        }
        self
    }
}
