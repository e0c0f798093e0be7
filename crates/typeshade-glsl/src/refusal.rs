//! Why an entry has no GLSL, as data, and its wording (TS8015).

use typeshade_diagnostics::{Code, Finding};
use typeshade_ir::{Name, Origin};

/// Something that GLSL ES 3.00 does not have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Capability {
    ComputeShaders,
    ClipDistances,
    PrimitiveIndex,
    SampleShading,
    DualSourceBlending,
    LinearInterpolation,
    StorageBuffers,
    WorkgroupMemory,
    TextureGathers,
    LevelQueries,
    Atomics,
    Barriers,
    PackedIntegers,
    StorageTextures,
    MultisampledTextures,
    LineTextures,
    CubeArrayTextures,
    DeepStructs,
}

impl Capability {
    fn phrase(self) -> &'static str {
        match self {
            Capability::ComputeShaders => "compute shaders",
            Capability::ClipDistances => "clip distances",
            Capability::PrimitiveIndex => "the primitive index",
            Capability::SampleShading => "per-sample shading",
            Capability::DualSourceBlending => "dual-source blending",
            Capability::LinearInterpolation => "linear interpolation",
            Capability::StorageBuffers => "storage buffers",
            Capability::WorkgroupMemory => "workgroup memory",
            Capability::TextureGathers => "texture gathers",
            Capability::LevelQueries => "mip level queries",
            Capability::Atomics => "atomics",
            Capability::Barriers => "barriers",
            Capability::PackedIntegers => "packed 4x8 integer builtins",
            Capability::StorageTextures => "storage textures",
            Capability::MultisampledTextures => "multisampled textures",
            Capability::LineTextures => "1D textures",
            Capability::CubeArrayTextures => "cube array textures",
            Capability::DeepStructs => "structs nested more than four deep",
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Fault {
    /// An entry needs these capabilities.
    Needs(Vec<Capability>),
    Bytes(usize),
    /// A uniform array's elements nest too deep for a block.
    DeepUniform,
    Parameters(usize),
    /// A chain of calls is longer than this.
    CallDepth(u32),
}

/// A fault of the entry, function or variable with a name.
#[derive(Clone, Debug)]
pub(crate) struct Refusal {
    pub name: Name,
    pub origin: Origin,
    pub fault: Fault,
}

impl Refusal {
    pub fn finding(&self) -> Finding {
        let refused = |what: String| format!("{what}, which WebGL2 refuses");
        let (fault, remedy) = match &self.fault {
            Fault::Needs(missing) => {
                let phrases: Vec<_> =
                    missing.iter().map(|capability| capability.phrase()).collect();
                (
                    format!("needs what GLSL ES 3.00 does not have: {}", phrases.join(", ")),
                    "Use WGSL for this entry, or write it without that.",
                )
            }
            Fault::Bytes(bytes) => (
                refused(format!("takes {bytes} bytes")),
                "Keep it below 64 KiB, or read it from a texture.",
            ),
            Fault::DeepUniform => (
                refused("is a uniform array whose elements nest four deep".into()),
                "Move some inner fields further out.",
            ),
            Fault::Parameters(count) => (
                refused(format!("takes or captures {count} variables that it cannot copy")),
                "Gather them into a struct or an array.",
            ),
            Fault::CallDepth(limit) => (
                refused(format!("starts a chain of more than {limit} calls")),
                "Merge some of the functions, or use a loop.",
            ),
        };
        Finding::error(Code::TargetLimit, self.origin, format!("`{}` {fault}.", self.name), remedy)
    }
}
