//! Types, values and attributes in WGSL's spelling.

use std::fmt::Write;

use typeshade_emit::Page;
use typeshade_ir::*;

/// The name of the identity on `u32`, and the start of those of the others.
pub(crate) const AT_RUN_TIME: &str = "_at_run_time";

const DIGITS: [&str; 5] = ["0", "1", "2", "3", "4"];

pub(crate) fn ty(page: &mut Page<'_>, ty: &Type) {
    let digit = |count: &u8| DIGITS[usize::from(*count)];
    match ty {
        Type::Scalar(scalar) => page.put(scalar.name()),
        Type::Vector(lanes, Scalar::Bool) => page.put_all(["vec", digit(lanes), "<bool>"]),
        Type::Vector(lanes, scalar) => page.put_all(["vec", digit(lanes), &scalar.name()[..1]]),
        Type::Matrix(columns, rows, _) => {
            page.put_all(["mat", digit(columns), "x", digit(rows), "f"])
        }
        Type::Array(array) => {
            page.put("array<");
            self::ty(page, &array.element);
            if let Some(length) = array.length {
                page.put(", ");
                page.number(length);
            }
            page.put(">");
        }
        Type::Struct(def) => page.struct_name(def),
        Type::Void | Type::Atomic(_) | Type::Texture(_) | Type::Sampler { .. } => {
            _ = write!(page, "{ty}");
        }
    }
}

/// Whether WGSL has a constant for a lane.
#[inline]
pub(crate) fn is_finite(lane: Literal) -> bool {
    match lane {
        Literal::F32(number) => number.is_finite(),
        Literal::F64(number) => number.is_finite(),
        _ => true,
    }
}

/// A float that is not finite, as an expression that is no constant.
pub(crate) fn run_time_literal(page: &mut Page<'_>, lane: Literal) {
    if let Literal::F64(number) = lane {
        page.put("f64(");
        run_time_literal(page, Literal::F32(number as f32));
        return page.put(")");
    }
    _ = write!(page, "bitcast<f32>({AT_RUN_TIME}({:#x}u))", lane.bits());
}

/// A value, with its lanes spelled by `lane`.
pub(crate) fn value(
    page: &mut Page<'_>,
    value: &Value,
    ty: &Type,
    lane: &mut impl FnMut(&mut Page<'_>, Literal),
) {
    let mut parts = match value {
        Value::Scalar(literal) => return lane(page, *literal),
        Value::Composite(parts) => &parts[..],
    };
    if matches!(ty, Type::Vector(..)) {
        if parts.iter().all(|part| *part == parts[0]) {
            parts = &parts[..1];
        }
    } else if !value.any_lane(|lane| lane.bits() != 0) {
        parts = &[];
    }
    self::ty(page, ty);
    page.put("(");
    for (position, (part, ty)) in parts.iter().zip(ty.parts()).enumerate() {
        page.put(if position > 0 { ", " } else { "" });
        self::value(page, part, &ty, lane);
    }
    page.put(")");
}

/// The attributes of a stage's input or output, each followed by a space.
pub(crate) fn io(page: &mut Page<'_>, io: &Io) {
    match io {
        Io::Builtin { value, invariant } => {
            let invariant = if *invariant { "@invariant " } else { "" };
            page.put_all([invariant, "@builtin(", value.name(), ") "]);
        }
        Io::Location { location, interpolate, blend_src } => {
            _ = write!(page, "@location({location}) ");
            if let Some(source) = blend_src {
                _ = write!(page, "@blend_src({source}) ");
            }
            if !interpolate.is_empty() {
                page.put_all(["@interpolate(", &interpolate.join(", "), ") "]);
            }
        }
    }
}
