//! What GLSL ES 3.00 cannot express (Rules 10.3 and 10.5).

use std::sync::Arc;

use typeshade_diagnostics::{Code, Finding};
use typeshade_ir::*;

use crate::limits::{STRUCT_DEPTH, nests_deeper};

/// Refuses an entry that needs a capability, and names each one. `functions` are all that it runs.
pub(crate) fn check(entry: &Function, functions: &[&Arc<Function>]) -> Result<(), Finding> {
    let mut missing = OrderedMap::default();
    let mut note = |capability: Option<&'static str>, origin| {
        capability.into_iter().for_each(|name| _ = missing.entry(name).or_insert(origin));
    };
    if let Some(stage) = entry.entry() {
        note((stage.stage == Stage::Compute).then_some("compute shaders"), entry.origin);
        let values = stage.inputs.iter().chain(&stage.outputs);
        values.for_each(|value| note(of_io(&value.io), value.origin));
    }
    for function in functions {
        // Most functions need nothing, which a scan of the arena shows at once.
        if function.exprs.values().any(|expr| of_expr(expr).is_some()) {
            function.walk_unlogged(&mut |_, expr| note(of_expr(expr), expr.origin));
        }
    }
    let Some((_, origin)) = missing.first() else { return Ok(()) };
    let names: Vec<_> = missing.keys().copied().collect();
    let (entry, names) = (&entry.signature.source_name, names.join(", "));
    Err(Finding::error(
        Code::TargetLimit,
        *origin,
        format!("`{entry}` needs what GLSL ES 3.00 does not have: {names}."),
        "Use WGSL for this entry, or write it without that.",
    ))
}

fn of_io(io: &Io) -> Option<&'static str> {
    match io {
        Io::Builtin { value, .. } => match value {
            BuiltinValue::ClipDistances => Some("clip distances"),
            BuiltinValue::PrimitiveIndex => Some("the primitive index"),
            BuiltinValue::SampleIndex | BuiltinValue::SampleMask => Some("per-sample shading"),
            _ => None,
        },
        Io::Location { blend_src: Some(_), .. } => Some("dual-source blending"),
        Io::Location { interpolate, .. } => {
            interpolate.iter().find_map(|word| match word.as_str() {
                "linear" => Some("linear interpolation"),
                "sample" => Some("per-sample shading"),
                _ => None,
            })
        }
    }
}

#[inline]
fn of_expr(expr: &Expr) -> Option<&'static str> {
    use Builtin::*;
    let own = match &expr.kind {
        ExprKind::Global(global) => match global.kind {
            GlobalKind::Storage => Some("storage buffers"),
            GlobalKind::Workgroup { .. } => Some("workgroup memory"),
            _ => None,
        },
        ExprKind::Builtin(builtin, _) => match (builtin, builtin.shape()) {
            (TextureGather | TextureGatherCompare, _) => Some("texture gathers"),
            // The clamp of a level asks the host (Rule 11.23).
            (TextureNumLevels, _) if expr.origin != Origin::GENERATED => Some("mip level queries"),
            (_, Shape::Atomic(_)) => Some("atomics"),
            (_, Shape::Barrier | Shape::UniformLoad) => Some("barriers"),
            _ => builtin.packs_integers().then_some("packed 4x8 integer builtins"),
        },
        _ => None,
    };
    own.or_else(|| match &expr.ty {
        Type::Texture(texture) => match (texture.class, texture.dimension) {
            (TextureClass::Storage(..), _) => Some("storage textures"),
            _ if texture.multisampled => Some("multisampled textures"),
            (_, Dimension::D1) => Some("1D textures"),
            (_, Dimension::CubeArray) => Some("cube array textures"),
            _ => None,
        },
        ty @ (Type::Struct(_) | Type::Array(_)) if nests_deeper(ty, STRUCT_DEPTH) => {
            Some("structs nested more than four deep")
        }
        _ => None,
    })
}
