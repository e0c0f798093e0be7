//! The sine and cosine of moderate angles. Shaders take many, so these stay in `f32`.
//!
//! The result is within two units in the last place, and never beyond 1 in magnitude.

use std::f32::consts::FRAC_1_PI;

/// The greatest angle that is reduced accurately.
pub(super) const LIMIT: f32 = 32768.0;
/// Adding this leaves a small number's nearest integer in the low bits of the sum.
const ROUNDER: f32 = (3 << 22) as f32;
/// Pi in pieces. All but the last have nine bits, so their products with the half turns are exact.
const PI: [f32; 4] = [3.140625, 9.670_257_6e-4, 6.277_114e-7, 1.215_420_1e-10];
/// A minimax fit of `(sin(r) - r) / r^3` in `r^2`, highest term first, nudged to peak at exactly 1.
const TERMS: [f32; 4] = [2.605_018_4e-6, -1.980_918_9e-4, 8.333_062e-3, -0.166_666_6];

#[inline(always)]
pub(super) fn sin(angle: f32) -> f32 {
    let rounded = angle * FRAC_1_PI + ROUNDER;
    let sine = reduced(angle, rounded - ROUNDER, rounded);
    if angle == 0.0 { angle } else { sine }
}

#[inline(always)]
pub(super) fn cos(angle: f32) -> f32 {
    let rounded = (angle * FRAC_1_PI + 0.5) + ROUNDER;
    reduced(angle, (rounded - ROUNDER) - 0.5, rounded)
}

/// The sine of what is left of an angle after `half_turns`, negated if `rounded` is odd.
#[inline(always)]
fn reduced(angle: f32, half_turns: f32, rounded: f32) -> f32 {
    let [a, b, c, d] = PI;
    let rest = angle - half_turns * a - half_turns * b - half_turns * c - half_turns * d;
    let square = rest * rest;
    let series = ((TERMS[0] * square + TERMS[1]) * square + TERMS[2]) * square + TERMS[3];
    f32::from_bits((rest + rest * square * series).to_bits() ^ (rounded.to_bits() << 31))
}
