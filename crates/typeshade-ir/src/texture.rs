//! Texture types.

use std::fmt;

use crate::Scalar;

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
