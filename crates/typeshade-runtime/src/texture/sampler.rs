//! How a texture is read between and beyond its texels.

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
