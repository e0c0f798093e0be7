//! Textures and samplers in host memory.

use typeshade_ir::{Dimension, TexelFormat, TextureType};

use crate::Codec;

/// A texture of any shape.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Texture {
    /// The width, the height, and the depth or the number of layers. A cube has six layers.
    pub size: [u32; 3],
    /// The samples of each texel; 1 unless it is multisampled.
    pub samples: u32,
    /// Each mip level's texels, by layer, row, column and sample. A texel is the bits of the four
    /// lanes that a load gives; a depth is the first lane.
    pub levels: Vec<Vec<[u32; 4]>>,
}

impl Texture {
    /// The size of a mip level. Layers do not shrink, but the depth of a volume does.
    #[inline]
    pub fn level_size(&self, dimension: Dimension, level: usize) -> [u32; 3] {
        let shrink = |extent: u32| extent.checked_shr(level as u32).unwrap_or(0).max(1);
        let [width, height, depth] = self.size;
        [
            shrink(width),
            shrink(height),
            if dimension == Dimension::D3 { shrink(depth) } else { depth },
        ]
    }

    /// Leaves in its first level only what a storage texture of a format holds (Rule 11.23).
    pub fn convert_to(&mut self, format: TexelFormat) {
        let codec = Codec::of(format);
        if let Some(texels) = self.levels.first_mut().filter(|_| !codec.is_lossless()) {
            texels.iter_mut().for_each(|texel| *texel = codec.convert(*texel));
        }
    }

    /// Says what, if anything, keeps it from being bound as a type.
    pub fn check(&self, ty: TextureType) -> Result<(), String> {
        let [width, height, depth] = self.size;
        if self.size.contains(&0) || self.samples == 0 || self.levels.is_empty() {
            return Err("a texture needs at least one texel, sample and level".to_owned());
        }
        let shaped = match ty.dimension {
            Dimension::D1 => height == 1 && depth == 1,
            Dimension::D2 => depth == 1,
            Dimension::D2Array | Dimension::D3 => true,
            Dimension::Cube => width == height && depth == 6,
            Dimension::CubeArray => width == height && depth % 6 == 0,
        };
        if !shaped || (self.samples > 1 && !ty.multisampled) {
            let samples = self.samples;
            return Err(format!(
                "{width}x{height}x{depth} texels of {samples} samples are no {ty}"
            ));
        }
        for (level, texels) in self.levels.iter().enumerate() {
            let extents = self.level_size(ty.dimension, level).map(u128::from);
            let needed = extents.iter().product::<u128>() * u128::from(self.samples);
            if texels.len() as u128 != needed {
                return Err(format!("level {level} has {} texels, not {needed}", texels.len()));
            }
        }
        Ok(())
    }
}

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
