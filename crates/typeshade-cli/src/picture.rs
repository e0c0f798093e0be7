//! Textures from PNG files.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use png::ColorType;
use typeshade::ir::{Dimension, Scalar, TextureType};
use typeshade::runtime::{Texture, TextureFormat};

/// The most pixels. As the widest texels they take 2 GiB, as much as any input may.
const PIXEL_LIMIT: u64 = 1 << 27;

/// The samples of a PNG file, as it stores them.
pub struct Picture {
    size: [u32; 2],
    pixels: Vec<[u16; 4]>,
    /// The sample that means full intensity.
    greatest: u16,
    has_alpha: bool,
}

impl Picture {
    pub fn read(path: &Path) -> Result<Picture> {
        Picture::decode(path)
            .with_context(|| format!("cannot read the picture `{}`", path.display()))
    }

    fn decode(path: &Path) -> Result<Picture> {
        let mut decoder = png::Decoder::new(BufReader::new(File::open(path)?));
        decoder.set_transformations(png::Transformations::EXPAND);
        let mut reader = decoder.read_info()?;
        let png::Info { width, height, color_type, bit_depth, .. } = *reader.info();
        ensure!(
            u64::from(width) * u64::from(height) <= PIXEL_LIMIT,
            "it has more than {PIXEL_LIMIT} pixels; scale it down"
        );
        let mut bytes = vec![0; reader.output_buffer_size().context("it is too large")?];
        let frame = reader.next_frame(&mut bytes)?;
        let bits = if color_type == ColorType::Indexed { 8 } else { bit_depth as u32 };
        let greatest = u16::MAX >> (16 - bits);
        let sample = |bytes: &[u8]| match *bytes {
            [high, low] => u16::from_be_bytes([high, low]),
            // The decoder has spread a narrower sample over the byte.
            _ => u16::from(bytes[0]) / (255 / greatest),
        };
        let samples = bytes[..frame.buffer_size()].chunks(bits.div_ceil(8) as usize).map(sample);
        let samples: Vec<u16> = samples.collect();
        let pixels = samples.chunks(frame.color_type.samples()).map(|pixel| match *pixel {
            [red, green, blue, alpha] => [red, green, blue, alpha],
            [red, green, blue] => [red, green, blue, greatest],
            [grey, alpha] => [grey, grey, grey, alpha],
            _ => [pixel[0], pixel[0], pixel[0], greatest],
        });
        let has_alpha = frame.color_type.samples() % 2 == 0;
        Ok(Picture {
            size: [frame.width, frame.height],
            pixels: pixels.collect(),
            greatest,
            has_alpha,
        })
    }

    /// A texture of one level. Floats run from 0 to 1, with no colour conversion, and integers are
    /// the samples themselves. Layers, faces and slices are squares, one below the other.
    pub fn texture(&self, ty: TextureType) -> Result<Texture, String> {
        self.check_range(ty)?;
        let [width, height] = self.size;
        let stacked =
            !matches!(ty.dimension, Dimension::D1 | Dimension::D2) && height.is_multiple_of(width);
        let size = if stacked { [width, width, height / width] } else { [width, height, 1] };
        let greatest = self.greatest;
        Ok(match (ty.scalar(), greatest <= 255) {
            (Scalar::F32, true) => {
                let texels = self.texels(|sample| (sample * (255 / greatest)) as u8);
                Texture::new(TextureFormat::Rgba8Unorm, size, &texels)
            }
            (Scalar::F32, false) => {
                let texels = self.texels(|sample| f32::from(sample) / f32::from(greatest));
                Texture::new(TextureFormat::Rgba32Float, size, &texels)
            }
            (Scalar::U32, true) => {
                Texture::new(TextureFormat::Rgba8Uint, size, &self.texels(|sample| sample as u8))
            }
            (Scalar::U32, false) => Texture::new(TextureFormat::Rgba16Uint, size, &self.pixels),
            // A sign takes one more bit.
            (_, true) => Texture::new(TextureFormat::Rgba16Sint, size, &self.pixels),
            (_, false) => Texture::new(TextureFormat::Rgba32Sint, size, &self.texels(i32::from)),
        })
    }

    fn texels<T>(&self, channel: impl Fn(u16) -> T) -> Vec<[T; 4]> {
        self.pixels.iter().map(|pixel| pixel.map(&channel)).collect()
    }

    /// Fails if a storage format of integers would clamp a sample that the file holds.
    fn check_range(&self, ty: TextureType) -> Result<(), String> {
        let Some(format) = ty.format() else { return Ok(()) };
        let Some((_, most)) = format.channel().range() else { return Ok(()) };
        let stored = format.channels().min(if self.has_alpha { 4 } else { 3 });
        let mut samples = self.pixels.iter().flat_map(|pixel| &pixel[..stored]);
        samples.find(|sample| i64::from(**sample) > most).map_or(Ok(()), |sample| {
            let name = format.name();
            Err(format!(
                "the picture holds {sample}, but {name} ends at {most}; use a wider format"
            ))
        })
    }
}
