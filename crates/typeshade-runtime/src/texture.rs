//! Textures in host memory, and the builtins that read and write them on any machine.

mod axis;
mod call;
mod codec;
mod cube;
mod direct;
mod filter;
mod format;
mod level;
mod machine;
mod sampler;

use std::ops::Range;

use bytemuck::NoUninit;
use typeshade_ir::{Dimension, TextureType};

pub use self::call::{TexelStore, TextureCall};
pub use self::codec::Codec;
pub use self::format::TextureFormat;
use self::machine::{LEVEL_LIMIT, size_word};
pub use self::machine::{TextureMachine, TextureSizes, TextureState};
pub use self::sampler::{Address, Compare, Filter, Sampler};

/// A texture of any shape, whose texels lie in their format as they do on a GPU.
///
/// A call fails if the texels do not fill the size, or do not suit the type that is declared.
///
/// ```
/// # use typeshade_runtime::{Texture, TextureFormat};
/// let pixels: [[u8; 4]; 2] = [[255, 0, 0, 255], [0, 0, 255, 255]];
/// let picture = Texture::new(TextureFormat::Rgba8Unorm, [2, 1, 1], &pixels)
///     .with_level(&[[128u8, 0, 128, 255]]);
/// assert_eq!(picture.level(1), [128, 0, 128, 255]);
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Texture {
    format: TextureFormat,
    size: [u32; 3],
    samples: u32,
    /// One level after another.
    words: Vec<u32>,
    /// The bytes of each level. There is at least one.
    levels: Vec<Range<usize>>,
}

impl Texture {
    /// A texture of one level. `size` is the width, the height, and the depth or the number of
    /// layers, of which a cube has six. `texels` holds the format's bytes in elements of any type,
    /// by layer, row, column and sample.
    pub fn new<T: NoUninit>(format: TextureFormat, size: [u32; 3], texels: &[T]) -> Texture {
        Texture { format, size, samples: 1, words: Vec::new(), levels: Vec::new() }
            .with_level(texels)
    }

    /// A 2D texture that holds what a store of four lanes with these bits leaves, in every texel.
    pub fn filled(format: TextureFormat, [width, height]: [u32; 2], texel: [u32; 4]) -> Texture {
        let mut texture = Texture::blank(format, &[[width, height, 1]]);
        texture.fill(texel);
        texture
    }

    /// A texture of zeros, with a level of each size. They cost no memory until they are used.
    ///
    /// # Panics
    ///
    /// If there is no size.
    pub fn blank(format: TextureFormat, sizes: &[[u32; 3]]) -> Texture {
        let mut end = 0;
        let level = |size: &[u32; 3]| {
            let start = end;
            end += size.iter().fold(Codec::of(format).size(), |bytes, side| bytes * *side as usize);
            start..end
        };
        let levels = sizes.iter().map(level).collect();
        Texture { format, size: sizes[0], samples: 1, words: vec![0; end / 4], levels }
    }

    /// Stores four lanes with these bits in every texel.
    pub fn fill(&mut self, texel: [u32; 4]) {
        let words = Vec::from_iter(Codec::of(self.format).encode(texel)).repeat(256);
        self.words.chunks_mut(words.len()).for_each(|run| run.copy_from_slice(&words[..run.len()]));
    }

    /// Adds the next mip level, which is half as wide and high as the last, rounded down.
    #[must_use]
    pub fn with_level<T: NoUninit>(mut self, texels: &[T]) -> Texture {
        let bytes: &[u8] = bytemuck::cast_slice(texels);
        let level = 4 * self.words.len()..4 * self.words.len() + bytes.len();
        let words = level.end.div_ceil(4);
        self.words.reserve_exact(words - self.words.len());
        self.words.resize(words, 0);
        self.bytes_mut()[level.clone()].copy_from_slice(bytes);
        self.levels.push(level);
        self
    }

    /// Makes it multisampled, with so many samples of each texel next to each other.
    #[must_use]
    pub fn with_samples(self, samples: u32) -> Texture {
        Texture { samples, ..self }
    }

    /// How its texels are stored. A call that writes it leaves it in the format that is declared.
    pub fn format(&self) -> TextureFormat {
        self.format
    }

    /// The width, the height, and the depth or the number of layers.
    pub fn size(&self) -> [u32; 3] {
        self.size
    }

    /// The samples of each texel; 1 unless it is multisampled.
    pub fn samples(&self) -> u32 {
        self.samples
    }

    /// The number of its mip levels.
    pub fn level_count(&self) -> usize {
        self.levels.len()
    }

    /// The size of a mip level. Layers do not shrink, but the depth of a volume does.
    pub fn level_size(&self, dimension: Dimension, level: usize) -> [u32; 3] {
        let shrink = |extent: u32| extent.checked_shr(level as u32).unwrap_or(0).max(1);
        let [width, height, depth] = self.size;
        [
            shrink(width),
            shrink(height),
            if dimension == Dimension::D3 { shrink(depth) } else { depth },
        ]
    }

    /// The bytes of all its levels, one after another. They are aligned to 4.
    pub fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.words)
    }

    /// The same as [`Texture::bytes`], to change in place.
    pub fn bytes_mut(&mut self) -> &mut [u8] {
        bytemuck::cast_slice_mut(&mut self.words)
    }

    /// The bytes of a mip level.
    ///
    /// # Panics
    ///
    /// If it has no such level.
    pub fn level(&self, level: usize) -> &[u8] {
        &self.bytes()[self.levels[level].clone()]
    }

    /// The same as [`Texture::level`], to change in place.
    pub fn level_mut(&mut self, level: usize) -> &mut [u8] {
        let bytes = self.levels[level].clone();
        &mut self.bytes_mut()[bytes]
    }

    pub(crate) fn first_level_mut(&mut self) -> &mut [u32] {
        &mut self.words[..self.levels[0].len() / 4]
    }

    /// The words of all its levels, without a copy.
    pub fn into_words(self) -> Vec<u32> {
        self.words
    }

    /// For each texel of a mip level, the bits of the four lanes that a load gives.
    ///
    /// # Panics
    ///
    /// If it has no such level.
    pub fn texels(&self, level: usize) -> impl ExactSizeIterator<Item = [u32; 4]> {
        let codec = Codec::of(self.format);
        self.level(level).chunks_exact(codec.size()).map(move |bytes| codec.decode(bytes))
    }

    /// A copy in another format with the same type of lane. It holds what stores of these texels
    /// would leave (Rule 11.23).
    #[must_use]
    pub fn to_format(&self, format: TextureFormat) -> Texture {
        let codec = Codec::of(format);
        let mut copy = Texture { format, words: Vec::new(), levels: Vec::new(), ..*self };
        for level in 0..self.level_count() {
            let texels = self.texels(level);
            let start = 4 * copy.words.len();
            copy.words.reserve_exact(texels.len() * codec.words());
            copy.words.extend(texels.flat_map(|texel| codec.encode(texel)));
            copy.levels.push(start..4 * copy.words.len());
        }
        copy
    }

    /// Changes it as [`Texture::to_format`] does, unless it has the format already.
    pub fn convert_to(&mut self, format: TextureFormat) {
        if self.format != format {
            *self = self.to_format(format);
        }
    }

    /// Says what, if anything, keeps it from being bound as a type. Builtins rely on this to stay
    /// inside its texels.
    pub fn check(&self, ty: TextureType) -> Result<(), String> {
        let [width, height, depth] = self.size;
        if self.size.contains(&0) || self.samples == 0 {
            return Err("a texture needs at least one texel and sample".to_owned());
        }
        if self.levels.len() > LEVEL_LIMIT || self.words.len() > i32::MAX as usize {
            return Err(format!("a texture has at most {LEVEL_LIMIT} levels, and under 8 GiB"));
        }
        if self.format.layout().scalar() != ty.scalar() {
            return Err(format!("texels of {} are no {ty}", self.format.name()));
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
        let texel_size = Codec::of(self.format).size();
        for (level, bytes) in self.levels.iter().enumerate() {
            let extents = self.level_size(ty.dimension, level).map(u128::from);
            let needed = extents.iter().product::<u128>() * u128::from(self.samples);
            let texels = bytes.len() / texel_size;
            if bytes.len() % texel_size != 0 {
                return Err(format!("level {level} ends within a texel of {}", self.format.name()));
            } else if texels as u128 != needed {
                return Err(format!("level {level} has {texels} texels, not {needed}"));
            }
        }
        Ok(())
    }

    /// What selects the code of the builtins on it.
    pub fn state(&self) -> TextureState {
        TextureState { format: self.format, has_mips: self.levels.len() > 1 }
    }

    /// What that code reads of its shape.
    pub fn sizes(&self) -> TextureSizes {
        let mut sizes = [0; size_word::COUNT];
        sizes[size_word::EXTENTS..][..3].copy_from_slice(&self.size);
        sizes[size_word::CUBES] = self.size[2] / 6;
        sizes[size_word::SAMPLES] = self.samples;
        sizes[size_word::LEVELS] = self.levels.len() as u32;
        let texel_size = Codec::of(self.format).size();
        for (start, bytes) in sizes[size_word::STARTS..].iter_mut().zip(&self.levels) {
            *start = (bytes.start / texel_size) as u32;
        }
        sizes
    }
}
