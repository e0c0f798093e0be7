//! PNG files in and out.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use anyhow::{Context, Result};
use typeshade::ir::{Dimension, Scalar, TextureType};
use typeshade::runtime::{Image, Texture};

/// The most bytes of decoded pixels.
const SIZE_LIMIT: usize = 1 << 29;

/// The size of a picture and its pixels, with each channel from 0 to 65,535.
pub fn read(path: &Path) -> Result<([u32; 2], Vec<[u16; 4]>)> {
    decode(path).with_context(|| format!("cannot read the picture `{}`", path.display()))
}

fn decode(path: &Path) -> Result<([u32; 2], Vec<[u16; 4]>)> {
    let mut decoder = png::Decoder::new(BufReader::new(File::open(path)?));
    decoder.set_transformations(png::Transformations::EXPAND);
    let mut reader = decoder.read_info()?;
    let size = reader.output_buffer_size().filter(|size| *size <= SIZE_LIMIT);
    let mut bytes = vec![0; size.context("it is larger than 512 MiB")?];
    let frame = reader.next_frame(&mut bytes)?;
    let width = if frame.bit_depth == png::BitDepth::Sixteen { 2 } else { 1 };
    let channels = bytes[..frame.buffer_size()]
        .chunks(width)
        .map(|channel| u16::from_be_bytes([channel[0], channel[width - 1]]));
    let channels: Vec<u16> = channels.collect();
    let pixels = channels.chunks(frame.color_type.samples()).map(|pixel| match *pixel {
        [red, green, blue, alpha] => [red, green, blue, alpha],
        [red, green, blue] => [red, green, blue, u16::MAX],
        [grey, alpha] => [grey, grey, grey, alpha],
        _ => [pixel[0], pixel[0], pixel[0], u16::MAX],
    });
    Ok(([frame.width, frame.height], pixels.collect()))
}

/// A picture as a texture of one level. Floats run from 0 to 1, with no colour conversion, and
/// integers from 0 to 255. Layers, faces and slices are squares, one below the other.
pub fn texture([width, height]: [u32; 2], pixels: &[[u16; 4]], ty: TextureType) -> Texture {
    let lane = |channel: u16| match ty.scalar() {
        Scalar::F32 => (f32::from(channel) / f32::from(u16::MAX)).to_bits(),
        _ => u32::from(channel >> 8),
    };
    let stacked =
        !matches!(ty.dimension, Dimension::D1 | Dimension::D2) && height.is_multiple_of(width);
    let size = if stacked { [width, width, height / width] } else { [width, height, 1] };
    Texture { size, samples: 1, levels: vec![pixels.iter().map(|pixel| pixel.map(lane)).collect()] }
}

pub fn encode(image: &Image) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, image.size[0], image.size[1]);
    encoder.set_color(png::ColorType::Rgba);
    encoder.write_header()?.write_image_data(&image.to_rgba8())?;
    Ok(bytes)
}
