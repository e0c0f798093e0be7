//! Values that pass through a texture's format or through the rasteriser.

use typeshade_ir::*;

use super::occurrence::{Found, Operation};
use super::row::Variation;

pub(super) fn survey(function: &Function, found: &mut Found) {
    function.walk_exprs(&function.body, &mut |_, expr| {
        if let ExprKind::Builtin(builtin, args) = &expr.kind
            && let Some(Type::Texture(texture)) = args.first().map(|first| &function[*first].ty)
            && let Some((kind, accuracy)) = conversion(*builtin, *texture)
        {
            found.add(
                (expr.origin, Operation::Builtin(*builtin), texture.scalar()),
                kind,
                accuracy,
            );
        }
    });
    let inputs = function.entry().filter(|entry| entry.stage == Stage::Fragment);
    for input in inputs.iter().flat_map(|entry| &entry.inputs) {
        let accuracy = match &input.io {
            Io::Builtin { value: BuiltinValue::Position, .. } => {
                "z and w have the precision of the device's rasteriser"
            }
            Io::Location { interpolate, .. } => match &interpolate[..] {
                [_, sampling] if sampling == "either" => "the first or the last vertex's value",
                [kind, ..] if kind == "flat" => continue,
                _ => "that of the device's rasteriser",
            },
            Io::Builtin { .. } => continue,
        };
        let scalar = input.ty.scalar().unwrap_or(Scalar::F32);
        found.add(
            (input.origin, Operation::Spelled("interpolation"), scalar),
            Variation::Filtered,
            accuracy,
        );
    }
}

/// What is left open where a texel is converted to or from its format.
fn conversion(builtin: Builtin, texture: TextureType) -> Option<(Variation, &'static str)> {
    let accuracy = match (builtin, texture.format().map(TexelFormat::channel)) {
        _ if !texture.scalar().is_float() => return None,
        (Builtin::TextureLoad, None | Some(Channel::Unorm8 | Channel::Snorm8)) => {
            "a normalised or depth format's value is rounded either way"
        }
        (Builtin::TextureStore, Some(Channel::Unorm8 | Channel::Snorm8)) => {
            "a value all but halfway between two of the format's is rounded either way"
        }
        (Builtin::TextureStore, Some(Channel::Float16)) => "a subnormal 16-bit float may be zero",
        _ => return None,
    };
    Some((Variation::Target, accuracy))
}
