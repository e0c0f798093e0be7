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

    /// How many channels it has.
    pub fn channels(self) -> usize {
        self.name().bytes().take_while(u8::is_ascii_alphabetic).count()
    }

    /// How each of them is stored.
    pub fn channel(self) -> Channel {
        match &self.name()[self.channels()..] {
            "8unorm" => Channel::Unorm8,
            "8snorm" => Channel::Snorm8,
            "8uint" => Channel::Unsigned(8),
            "8sint" => Channel::Signed(8),
            "16uint" => Channel::Unsigned(16),
            "16sint" => Channel::Signed(16),
            "16float" => Channel::Float16,
            "32uint" => Channel::Unsigned(32),
            "32sint" => Channel::Signed(32),
            _ => Channel::Float32,
        }
    }

    /// The lane type of a texel in a shader.
    pub fn scalar(self) -> Scalar {
        match self.channel() {
            Channel::Unsigned(_) => Scalar::U32,
            Channel::Signed(_) => Scalar::I32,
            _ => Scalar::F32,
        }
    }
}

/// How one channel of a texel is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Channel {
    /// A multiple of 1/255 from 0 to 1.
    Unorm8,
    /// A multiple of 1/127 from -1 to 1.
    Snorm8,
    /// An unsigned integer of so many bits.
    Unsigned(u8),
    /// A signed integer of so many bits.
    Signed(u8),
    /// A half-precision float.
    Float16,
    /// A single-precision float.
    Float32,
}

impl Channel {
    /// The bits that it takes.
    pub fn bits(self) -> u8 {
        match self {
            Channel::Unorm8 | Channel::Snorm8 => 8,
            Channel::Unsigned(bits) | Channel::Signed(bits) => bits,
            Channel::Float16 => 16,
            Channel::Float32 => 32,
        }
    }

    /// The least and the greatest value of an integer.
    pub fn range(self) -> Option<(i64, i64)> {
        match self {
            Channel::Unsigned(bits) => Some((0, (1 << bits) - 1)),
            Channel::Signed(bits) => Some((-1 << (bits - 1), (1 << (bits - 1)) - 1)),
            _ => None,
        }
    }

    /// The steps from 0 to 1 of a normalised number.
    pub fn steps(self) -> Option<f32> {
        match self {
            Channel::Unorm8 => Some(255.0),
            Channel::Snorm8 => Some(127.0),
            _ => None,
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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

    /// The format, if it is a storage texture.
    pub fn format(self) -> Option<TexelFormat> {
        if let TextureClass::Storage(format, _) = self.class { Some(format) } else { None }
    }

    /// Whether shaders can store to it.
    pub fn is_writable(self) -> bool {
        matches!(self.class, TextureClass::Storage(_, TexelAccess::Write | TexelAccess::ReadWrite))
    }

    /// Whether shaders see more of it than its first mip level.
    pub fn has_levels(self) -> bool {
        self.format().is_none() && !self.multisampled
    }

    /// Whether an operand of a builtin on this texture may have a type.
    pub fn takes(self, role: TextureOperand, ty: &Type) -> bool {
        use TextureOperand::*;
        let width = self.dimension.coordinates();
        let is_integer =
            |count| ty.lanes().is_some_and(|(lanes, lane)| lanes == count && lane.is_integer());
        match role {
            Texture => *ty == Type::Texture(self),
            Sampler => matches!(ty, Type::Sampler { .. }),
            Value => *ty == Type::Vector(4, self.scalar()),
            Coordinates | GradientX | GradientY => *ty == Type::with_lanes(width, Scalar::F32),
            Level | Bias | Reference => *ty == Type::F32,
            Texel => is_integer(width),
            Component | Layer | Mip | Sample => is_integer(1),
        }
    }

    /// The operands and result of a builtin on this texture, or `None` if the two do not go
    /// together. The mip level of `textureDimensions` may be left out.
    pub fn signature(self, builtin: Builtin) -> Option<(SmallVec<[TextureOperand; 8]>, Type)> {
        use Builtin::*;
        use TextureOperand::*;
        let depth = self.class == TextureClass::Depth;
        let mipped = self.has_levels();
        let filtered = mipped && self.scalar() == Scalar::F32;
        let flat = self.dimension != Dimension::D1;
        let gathered = mipped && flat && self.dimension != Dimension::D3;
        let four = Type::Vector(4, self.scalar());
        let texel = if depth { Type::F32 } else { four.clone() };
        let sampling = &[Texture, Sampler, Coordinates, Layer][..];
        let fetching = &[Texture, Texel, Layer][..];
        let write_only = matches!(self.class, TextureClass::Storage(_, TexelAccess::Write));
        let loadable = !self.dimension.is_cube() && !write_only;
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
            TextureStore => (self.is_writable(), fetching, &[Value], Type::Void),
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

impl Type {
    /// Whether it is a texture that shaders can store to.
    pub fn is_writable_texture(&self) -> bool {
        matches!(self, Type::Texture(texture) if texture.is_writable())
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
