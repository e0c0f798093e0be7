//! How a texture is read between and beyond its texels.

use typeshade_ir::Literal;
use typeshade_ir::eval::Machine;
use typeshade_ir::eval::Primitive::*;

/// How neighbouring texels or levels are blended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Filter {
    /// Not at all.
    Nearest,
    /// By distance.
    #[default]
    Linear,
}

/// What a coordinate outside the texture means.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Address {
    /// The edge.
    #[default]
    Clamp,
    /// The texture again.
    Repeat,
    /// The texture again, mirrored every other time.
    Mirror,
}

/// The test of a reference against a stored depth.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "each is named after its WebGPU compare function")]
pub enum Compare {
    Never,
    #[default]
    Less,
    Equal,
    LessEqual,
    Greater,
    NotEqual,
    GreaterEqual,
    Always,
}

impl Compare {
    /// Each test, with its name in WebGPU.
    pub const NAMED: [(&str, Compare); 8] = [
        ("never", Compare::Never),
        ("less", Compare::Less),
        ("equal", Compare::Equal),
        ("less-equal", Compare::LessEqual),
        ("greater", Compare::Greater),
        ("not-equal", Compare::NotEqual),
        ("greater-equal", Compare::GreaterEqual),
        ("always", Compare::Always),
    ];

    pub(crate) fn passes<M: Machine>(
        self,
        m: &mut M,
        reference: M::Lane,
        depth: M::Lane,
    ) -> M::Lane {
        match self {
            Compare::Never => m.constant(Literal::Bool(false)),
            Compare::Less => m.apply(Less, &[reference, depth]),
            Compare::Equal => m.apply(Equal, &[reference, depth]),
            Compare::LessEqual => m.apply(LessEqual, &[reference, depth]),
            Compare::Greater => m.apply(Less, &[depth, reference]),
            Compare::NotEqual => m.apply(NotEqual, &[reference, depth]),
            Compare::GreaterEqual => m.apply(LessEqual, &[depth, reference]),
            Compare::Always => m.constant(Literal::Bool(true)),
        }
    }
}

/// A sampler. The default is linear and clamped.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sampler {
    /// The filter within and between levels.
    pub filter: Filter,
    /// The address mode of every axis.
    pub address: Address,
    /// The test, if it is bound as a comparison sampler.
    pub compare: Compare,
}
