//! Remedies for names that do not resolve (Rule 12.1).

use typeshade_ir::Name;

/// Names from other shading languages and from JavaScript, with what to write here.
const EQUIVALENTS: &[(&str, &str)] = &[
    ("lerp", "mix"),
    ("frac", "fract"),
    ("rsqrt", "inverseSqrt"),
    ("inversesqrt", "inverseSqrt"),
    ("faceforward", "faceForward"),
    ("fmod", "%"),
    ("dFdx", "dpdx"),
    ("dFdy", "dpdy"),
    ("ddx", "dpdx"),
    ("ddy", "dpdy"),
    ("texture", "textureSample"),
    ("texelFetch", "textureLoad"),
    ("barrier", "workgroupBarrier"),
    ("float", "f32"),
    ("double", "f64"),
    ("int", "i32"),
    ("uint", "u32"),
    ("float2", "vec2"),
    ("float3", "vec3"),
    ("float4", "vec4"),
    ("float4x4", "mat4"),
    ("ivec2", "vec2i"),
    ("ivec3", "vec3i"),
    ("ivec4", "vec4i"),
    ("uvec2", "vec2u"),
    ("uvec3", "vec3u"),
    ("uvec4", "vec4u"),
];

/// The most candidates that are compared, so that many faults in a large file stay cheap.
const CANDIDATES: usize = 600;
/// Comparing two names takes the product of their lengths, so longer ones get no suggestion.
const LONGEST_NAME: usize = 64;

/// What an unknown name may have been meant to be.
#[derive(Clone, Debug, PartialEq)]
pub enum Suggestion {
    /// TypeShade's name for the same thing.
    Equivalent(&'static str),
    /// A feature that TypeShade lacks, and what to use instead.
    MissingFeature(&'static str),
    Similar(Name),
    Nothing,
}

impl Suggestion {
    pub fn of<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Suggestion {
        if let Some((_, ours)) = EQUIVALENTS.iter().find(|(theirs, _)| *theirs == name) {
            return Suggestion::Equivalent(ours);
        }
        if let Some(feature) = missing_feature(name) {
            return Suggestion::MissingFeature(feature);
        }
        let reach = (name.len() / 3).clamp(1, 3);
        let close = candidates.into_iter().take(CANDIDATES).filter(|known| {
            *known != name
                && name.len() <= LONGEST_NAME
                && known.len().abs_diff(name.len()) <= reach
        });
        let distance = |known: &str| {
            if known.eq_ignore_ascii_case(name) { 0 } else { strsim::osa_distance(name, known) }
        };
        match close.map(|known| (distance(known), known)).min_by_key(|(distance, _)| *distance) {
            Some((distance, known)) if distance <= reach && distance < name.len() => {
                Suggestion::Similar(known.into())
            }
            _ => Suggestion::Nothing,
        }
    }

    /// The name to write instead.
    pub(super) fn name(&self) -> Option<&str> {
        match self {
            Suggestion::Equivalent(ours) => Some(*ours).filter(|ours| *ours != "%"),
            Suggestion::Similar(known) => Some(known),
            Suggestion::MissingFeature(_) | Suggestion::Nothing => None,
        }
    }

    /// The remedy, or `otherwise` if there is nothing to suggest.
    pub(super) fn or(&self, otherwise: &str) -> String {
        match self {
            Suggestion::Equivalent(ours) => format!("TypeShade spells it `{ours}`"),
            Suggestion::MissingFeature(feature) => format!("TypeShade does not support {feature}"),
            Suggestion::Similar(known) => format!("did you mean `{known}`?"),
            Suggestion::Nothing => otherwise.to_owned(),
        }
    }
}

fn missing_feature(name: &str) -> Option<&'static str> {
    Some(match name {
        "mat2x2h" | "mat3x3h" | "mat4x4h" => "matrices of `f16`; use `f32` (Rule 4.7)",
        "u8" | "i8" | "u16" | "i16" => {
            "casts to narrow integers; store the number in an array of them, or mask it (Rule 4.9)"
        }
        "Map" | "Set" => "`Map` and `Set`; use an array",
        "ptr" => "pointers; mark the parameter `@inout`",
        "texture_external" => "external textures; copy the frame into a `texture_2d`",
        "quadBroadcast" | "quadSwapX" | "quadSwapY" | "quadSwapDiagonal" => {
            "quad operations; use `subgroupShuffleXor`, or a derivative"
        }
        _ => return None,
    })
}
