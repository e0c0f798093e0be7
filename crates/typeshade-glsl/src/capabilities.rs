//! What GLSL ES 3.00 cannot express (Rules 10.3 and 10.5).

use typeshade_ir::*;

use crate::limits::{STRUCT_DEPTH, nests_deeper};
use crate::refusal::Capability;

/// What an entry's stage, inputs and outputs need.
pub(crate) fn of_entry(function: &Function, entry: &Entry) -> Vec<(Capability, Origin)> {
    let stage =
        (entry.stage == Stage::Compute).then_some((Capability::ComputeShaders, function.origin));
    let values = entry.inputs.iter().chain(&entry.outputs);
    stage.into_iter().chain(values.filter_map(|it| Some((of_io(&it.io)?, it.origin)))).collect()
}

fn of_io(io: &Io) -> Option<Capability> {
    match io {
        Io::Builtin { value, .. } => match value {
            BuiltinValue::ClipDistances => Some(Capability::ClipDistances),
            BuiltinValue::PrimitiveIndex => Some(Capability::PrimitiveIndex),
            BuiltinValue::SampleIndex | BuiltinValue::SampleMask => Some(Capability::SampleShading),
            _ => None,
        },
        Io::Location { blend_src: Some(_), .. } => Some(Capability::DualSourceBlending),
        Io::Location { interpolate, .. } => {
            interpolate.iter().find_map(|word| match word.as_str() {
                "linear" => Some(Capability::LinearInterpolation),
                "sample" => Some(Capability::SampleShading),
                _ => None,
            })
        }
    }
}

#[inline]
pub(crate) fn of_expr(expr: &Expr) -> Option<Capability> {
    use Builtin::*;
    let own = match &expr.kind {
        ExprKind::Global(global) => match global.kind {
            GlobalKind::Storage => Some(Capability::StorageBuffers),
            GlobalKind::Workgroup { .. } => Some(Capability::WorkgroupMemory),
            _ => None,
        },
        ExprKind::Builtin(builtin, _) => match (builtin, builtin.shape()) {
            (TextureGather | TextureGatherCompare, _) => Some(Capability::TextureGathers),
            // The clamp of a level asks the host (Rule 11.23).
            (TextureNumLevels, _) if expr.origin != Origin::GENERATED => {
                Some(Capability::LevelQueries)
            }
            (_, Shape::Atomic(_)) => Some(Capability::Atomics),
            (_, Shape::Barrier | Shape::UniformLoad) => Some(Capability::Barriers),
            _ => builtin.packs_integers().then_some(Capability::PackedIntegers),
        },
        _ => None,
    };
    own.or_else(|| match &expr.ty {
        Type::Texture(texture) => match (texture.class, texture.dimension) {
            (TextureClass::Storage(..), _) => Some(Capability::StorageTextures),
            _ if texture.multisampled => Some(Capability::MultisampledTextures),
            (_, Dimension::D1) => Some(Capability::LineTextures),
            (_, Dimension::CubeArray) => Some(Capability::CubeArrayTextures),
            _ => None,
        },
        ty @ (Type::Struct(_) | Type::Array(_)) if nests_deeper(ty, STRUCT_DEPTH) => {
            Some(Capability::DeepStructs)
        }
        _ => None,
    })
}
