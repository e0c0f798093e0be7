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

const R: &[usize] = &[0];
const RG: &[usize] = &[0, 1];
const RGBA: &[usize] = &[0, 1, 2, 3];
const BGRA: &[usize] = &[2, 1, 0, 3];

/// Each format's spelling, the lanes of a texel in their order in memory, and how each is stored.
const FORMATS: [(&str, &[usize], Channel); 17] = [
    ("rgba8unorm", RGBA, Channel::Unorm8),
    ("rgba8snorm", RGBA, Channel::Snorm8),
    ("rgba8uint", RGBA, Channel::Unsigned(8)),
    ("rgba8sint", RGBA, Channel::Signed(8)),
    ("rgba16uint", RGBA, Channel::Unsigned(16)),
    ("rgba16sint", RGBA, Channel::Signed(16)),
    ("rgba16float", RGBA, Channel::Float16),
    ("r32uint", R, Channel::Unsigned(32)),
    ("r32sint", R, Channel::Signed(32)),
    ("r32float", R, Channel::Float32),
    ("rg32uint", RG, Channel::Unsigned(32)),
    ("rg32sint", RG, Channel::Signed(32)),
    ("rg32float", RG, Channel::Float32),
    ("rgba32uint", RGBA, Channel::Unsigned(32)),
    ("rgba32sint", RGBA, Channel::Signed(32)),
    ("rgba32float", RGBA, Channel::Float32),
    ("bgra8unorm", BGRA, Channel::Unorm8),
];

impl TexelFormat {
    /// The spelling of every format.
    pub const NAMES: [&str; FORMATS.len()] = {
        let mut names = [""; FORMATS.len()];
        let mut position = 0;
        while position < names.len() {
            names[position] = FORMATS[position].0;
            position += 1;
        }
        names
    };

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
        self.lanes().len()
    }

    /// The lane of a texel that each channel holds, in their order in memory.
    pub fn lanes(self) -> &'static [usize] {
        FORMATS[usize::from(self.0)].1
    }

    /// How each channel is stored.
    pub fn channel(self) -> Channel {
        FORMATS[usize::from(self.0)].2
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
