//! Texture types, and the operands that each texture builtin takes for each of them.

use std::fmt;

use smallvec::SmallVec;

use crate::{Builtin, Scalar, Type};

/// The shape of a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dimension {
    /// A row of texels.
    D1,
    /// An image.
    D2,
    /// Layers of images.
    D2Array,
    /// A volume.
    D3,
    /// Six faces.
    Cube,
    /// Layers of six faces.
    CubeArray,
}

impl Dimension {
    /// Each shape with its part of a type's name.
    pub const NAMED: [(Dimension, &str); 6] = [
        (Dimension::D1, "1d"),
        (Dimension::D2, "2d"),
        (Dimension::D2Array, "2d_array"),
        (Dimension::D3, "3d"),
        (Dimension::Cube, "cube"),
        (Dimension::CubeArray, "cube_array"),
    ];

    /// The lanes of a coordinate.
    pub fn coordinates(self) -> u8 {
        match self {
            Dimension::D1 => 1,
            Dimension::D2 | Dimension::D2Array => 2,
            _ => 3,
        }
    }

    /// Whether calls name a layer.
    pub fn is_layered(self) -> bool {
        matches!(self, Dimension::D2Array | Dimension::CubeArray)
    }

    /// Whether a coordinate is a direction.
    pub fn is_cube(self) -> bool {
        matches!(self, Dimension::Cube | Dimension::CubeArray)
    }
}

/// What a shader may do with a storage texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TexelAccess {
    /// Load.
    Read,
    /// Store.
    Write,
    /// Load and store.
    ReadWrite,
}

impl TexelAccess {
    /// Each mode with its spelling.
    pub const NAMED: [(TexelAccess, &str); 3] = [
        (TexelAccess::Read, "read"),
        (TexelAccess::Write, "write"),
        (TexelAccess::ReadWrite, "read_write"),
    ];

    /// Its spelling in source and in WGSL.
    pub fn name(self) -> &'static str {
        Self::NAMED[self as usize].1
    }
}

/// The format of a storage texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TexelFormat(u8);

impl TexelFormat {
    /// The spelling of every format.
    pub const NAMES: [&str; 17] = [
        "rgba8unorm",
        "rgba8snorm",
        "rgba8uint",
        "rgba8sint",
        "rgba16uint",
        "rgba16sint",
        "rgba16float",
        "r32uint",
        "r32sint",
        "r32float",
        "rg32uint",
        "rg32sint",
        "rg32float",
        "rgba32uint",
        "rgba32sint",
        "rgba32float",
        "bgra8unorm",
    ];

    /// The format with a spelling.
    pub fn named(name: &str) -> Option<TexelFormat> {
        Self::NAMES.iter().position(|known| *known == name).map(|at| TexelFormat(at as u8))
    }

    /// Its spelling in source and in WGSL.
    pub fn name(self) -> &'static str {
        Self::NAMES[usize::from(self.0)]
    }

    /// The lane type of a texel in a shader.
    pub fn scalar(self) -> Scalar {
        match self.name() {
            name if name.ends_with("uint") => Scalar::U32,
            name if name.ends_with("sint") => Scalar::I32,
            _ => Scalar::F32,
        }
    }
}

/// What a texture holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TextureClass {
    /// Colours with the given lane type.
    Sampled(Scalar),
    /// Depths.
    Depth,
    /// Texels that a shader loads and stores.
    Storage(TexelFormat, TexelAccess),
}

/// The type of a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TextureType {
    /// Its shape.
    pub dimension: Dimension,
    /// What it holds.
    pub class: TextureClass,
    /// Whether each texel has several samples.
    pub multisampled: bool,
}

/// What an operand of a texture builtin is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TextureOperand {
    /// The constant channel of a gather.
    Component,
    /// The texture.
    Texture,
    /// The sampler.
    Sampler,
    /// A float coordinate to sample at.
    Coordinates,
    /// An integer coordinate to load or store at.
    Texel,
    /// The integer layer.
    Layer,
    /// The integer mip level.
    Mip,
    /// The integer sample of a multisampled texel.
    Sample,
    /// The float level to sample at.
    Level,
    /// The float added to the implicit level.
    Bias,
    /// The coordinate's change along x.
    GradientX,
    /// The coordinate's change along y.
    GradientY,
    /// The float depth to compare with.
    Reference,
    /// The texel to store.
    Value,
}

impl TextureType {
    /// The lane type of a texel.
    pub fn scalar(self) -> Scalar {
        match self.class {
            TextureClass::Sampled(scalar) => scalar,
            TextureClass::Depth => Scalar::F32,
            TextureClass::Storage(format, _) => format.scalar(),
        }
    }

    /// The operands and result of a builtin on this texture, or `None` if the two do not go
    /// together. The mip level of `textureDimensions` may be left out.
    pub fn signature(self, builtin: Builtin) -> Option<(SmallVec<[TextureOperand; 8]>, Type)> {
        use Builtin::*;
        use TextureOperand::*;
        let depth = self.class == TextureClass::Depth;
        let access =
            if let TextureClass::Storage(_, access) = self.class { Some(access) } else { None };
        let mipped = access.is_none() && !self.multisampled;
        let filtered = mipped && self.scalar() == Scalar::F32;
        let flat = self.dimension != Dimension::D1;
        let gathered = mipped && flat && self.dimension != Dimension::D3;
        let four = Type::Vector(4, self.scalar());
        let texel = if depth { Type::F32 } else { four.clone() };
        let sampling = &[Texture, Sampler, Coordinates, Layer][..];
        let fetching = &[Texture, Texel, Layer][..];
        let loadable = !self.dimension.is_cube() && access != Some(TexelAccess::Write);
        let (allowed, head, tail, result): (bool, _, &[_], _) = match builtin {
            TextureSample => (filtered, sampling, &[], texel),
            TextureSampleLevel => {
                (filtered, sampling, if depth { &[Mip] } else { &[Level] }, texel)
            }
            TextureSampleBias => (filtered && !depth && flat, sampling, &[Bias], texel),
            TextureSampleGrad => {
                (filtered && !depth && flat, sampling, &[GradientX, GradientY], texel)
            }
            TextureSampleCompare | TextureSampleCompareLevel => {
                (mipped && depth, sampling, &[Reference], texel)
            }
            TextureGather if depth => (gathered, sampling, &[], four),
            TextureGather => (gathered, &[Component][..], sampling, four),
            TextureGatherCompare => (gathered && depth, sampling, &[Reference], four),
            TextureLoad if self.multisampled => (true, fetching, &[Sample], texel),
            TextureLoad => (loadable, fetching, if mipped { &[Mip] } else { &[] }, texel),
            TextureStore => (
                access.is_some_and(|access| access != TexelAccess::Read),
                fetching,
                &[Value],
                Type::Void,
            ),
            TextureDimensions => {
                let lanes = if self.dimension.is_cube() { 2 } else { self.dimension.coordinates() };
                (
                    true,
                    &[Texture][..],
                    if mipped { &[Mip] } else { &[] },
                    Type::with_lanes(lanes, Scalar::U32),
                )
            }
            TextureNumLayers => (self.dimension.is_layered(), &[Texture][..], &[], Type::U32),
            TextureNumLevels => (mipped, &[Texture][..], &[], Type::U32),
            TextureNumSamples => (self.multisampled, &[Texture][..], &[], Type::U32),
            _ => return None,
        };
        let operands = head
            .iter()
            .chain(tail)
            .filter(|operand| **operand != Layer || self.dimension.is_layered());
        allowed.then(|| (operands.copied().collect(), result))
    }
}

/// WGSL's spelling, which the source differs from only by quoting a format and an access mode.
impl fmt::Display for TextureType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let dimension = Dimension::NAMED[self.dimension as usize].1;
        let samples = if self.multisampled { "multisampled_" } else { "" };
        match self.class {
            TextureClass::Sampled(scalar) => {
                write!(f, "texture_{samples}{dimension}<{}>", scalar.name())
            }
            TextureClass::Depth => write!(f, "texture_depth_{samples}{dimension}"),
            TextureClass::Storage(format, access) => {
                write!(f, "texture_storage_{dimension}<{}, {}>", format.name(), access.name())
            }
        }
    }
}
