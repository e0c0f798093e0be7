//! Builtins that a short formula defines, where drivers use another one or have none.

use typeshade_ir::eval::{UNIT_BITS, UNIT_FLOOR};
use typeshade_ir::*;

use super::kind::Kind;
use super::writer::Writer;
use crate::compose::Term;

pub(super) fn round_half_up<'a>(code: &'a Writer, [x]: [Term<'a>; 1]) -> Term<'a> {
    code.choose((x - x.floor()).at_least(0.5), x.ceil(), x.floor())
}

/// Drivers compute `a + (b - a) * t`, which loses `b` beside a larger `a` even when `t` is 1.
pub(super) fn mix<'a>(code: &'a Writer, [a, b, t]: [Term<'a>; 3]) -> Term<'a> {
    a * (code.float(1.0) - t) + b * t
}

/// GLSL and SPIR-V leave it undefined unless the first edge is the lower.
pub(super) fn smoothstep<'a>(code: &'a Writer, [edge0, edge1, x]: [Term<'a>; 3]) -> Term<'a> {
    let ratio = (x - edge0) / (edge1 - edge0);
    let t = code.bind("t", ratio.apply(Builtin::Clamp, [code.float(0.0), code.float(1.0)]));
    t * t * (code.float(3.0) - t * 2.0)
}

/// A power of two near the largest lane. Measured in it, no square overflows or vanishes.
pub(super) fn unit<'a>(code: &'a Writer, [v]: [Term<'a>; 1]) -> Term<'a> {
    let lanes = (0..v.ty().part_count().unwrap_or(1)).map(|lane| v.part(lane).abs());
    let largest = lanes.reduce(|most, lane| most.apply(Builtin::Max, [lane])).unwrap_or(v);
    let largest = code.bind("largest", largest);
    code.with_pattern(code.bits(largest).masked(UNIT_BITS).with_bits(UNIT_FLOOR))
}

pub(super) fn length<'a>(code: &'a Writer, [v]: [Term<'a>; 1]) -> Term<'a> {
    // WGSL lets even a scalar be squared.
    if v.ty() == Type::F32 {
        return v.abs();
    }
    let unit = code.bind("unit", code.helper(Kind::Unit, &[v]));
    code.builtin(Builtin::Length, Type::F32, [v * code.reciprocal_of_power(unit)]) * unit
}

pub(super) fn distance<'a>(code: &'a Writer, [a, b]: [Term<'a>; 2]) -> Term<'a> {
    code.helper(Kind::Length, &[a - b])
}

pub(super) fn normalize<'a>(code: &'a Writer, [v]: [Term<'a>; 1]) -> Term<'a> {
    (v * code.reciprocal_of_power(code.helper(Kind::Unit, &[v]))).apply(Builtin::Normalize, [])
}

/// WGSL divides no matrix, and a product with the reciprocal would round twice.
pub(super) fn divide<'a>(code: &'a Writer, [m, divisor]: [Term<'a>; 2]) -> Term<'a> {
    let columns = (0..m.ty().part_count().unwrap_or(0)).map(|column| m.part(column) / divisor);
    code.construct(m.ty(), columns)
}
