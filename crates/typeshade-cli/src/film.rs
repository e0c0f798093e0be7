//! The file that one target of a draw, or one texture, is saved to frame by frame.

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use png::{BitDepth, ColorType};
use typeshade::ir::{Literal, Scalar, Type};
use typeshade::runtime::{Texture, TextureFormat};

use crate::destination::Destination;
use crate::npy;
use crate::staging::Staged;

/// How many frames an animation has, and how many of them last a second.
#[derive(Clone, Copy)]
pub struct Pace {
    pub frames: u32,
    pub per_second: u16,
}

/// A pixel that a PNG file cannot hold.
#[derive(Debug, thiserror::Error)]
#[error(
    "pixel ({x}, {y}) is {value}, but a PNG file holds integers from 0 to 65535; save it as a .npy file"
)]
pub struct Unfit {
    x: u32,
    y: u32,
    value: i64,
}

enum Encoder {
    Npy(Box<dyn Write>),
    Png(png::Writer<Box<dyn Write>>),
}

pub struct Film<'a> {
    destination: Destination<'a>,
    is_npy: bool,
    /// The channels that are saved.
    channels: u8,
    /// Of one frame: its columns, any rows and any layers.
    axes: usize,
    pace: Option<Pace>,
    /// From the first frame on.
    open: Option<(Encoder, Staged)>,
}

impl<'a> Film<'a> {
    /// A `.npy` file keeps every bit, and any other is a PNG file.
    pub fn new(
        path: &'a Path,
        destination: Destination<'a>,
        (axes, channels): (usize, u8),
        pace: Option<Pace>,
    ) -> Film<'a> {
        Film { destination, is_npy: npy::is_named(path), channels, axes, pace, open: None }
    }

    /// The smallest format of target that holds all that the file does of some lanes.
    pub fn format(&self, scalar: Scalar) -> TextureFormat {
        use TextureFormat::*;
        let formats = match scalar {
            Scalar::I32 => [R32Sint, Rg32Sint, Rgba32Sint],
            Scalar::U32 => [R32Uint, Rg32Uint, Rgba32Uint],
            _ if self.is_npy => [R32Float, Rg32Float, Rgba32Float],
            _ => return Rgba8Unorm,
        };
        formats[usize::from(self.channels.clamp(1, 3)) - 1]
    }

    pub fn add(&mut self, texture: &Texture) -> Result<()> {
        let added = if self.is_npy { self.add_numbers(texture) } else { self.add_picture(texture) };
        added.with_context(|| self.destination.failure())
    }

    fn add_numbers(&mut self, texture: &Texture) -> Result<()> {
        let (channels, scalar) = (self.channels, texture.format().layout().scalar());
        if self.open.is_none() {
            let (mut out, staged) = self.destination.open()?;
            let sides = texture.size().into_iter().take(self.axes).rev();
            let axes = Vec::from_iter(
                self.pace.map(|pace| pace.frames).into_iter().chain(sides).map(u64::from),
            );
            let element =
                if channels == 1 { Type::Scalar(scalar) } else { Type::Vector(channels, scalar) };
            npy::write_header(&mut out, &element, &axes)?;
            self.open = Some((Encoder::Npy(out), staged));
        }
        let Some((Encoder::Npy(out), _)) = &mut self.open else { unreachable!("it was opened so") };
        let mut texels = texture.texels(0).map(|texel| texel.map(u32::to_le_bytes));
        Ok(texels.try_for_each(|texel| out.write_all(texel[..channels.into()].as_flattened()))?)
    }

    /// Floats are 8-bit colours with their alpha, and integers are as they are.
    fn add_picture(&mut self, texture: &Texture) -> Result<()> {
        let converted;
        let (colour, depth, samples) = match texture.format() {
            TextureFormat::Rgba8Unorm => (ColorType::Rgba, BitDepth::Eight, texture.level(0)),
            format if format.layout().scalar().is_float() => {
                return self.add_picture(&texture.to_format(TextureFormat::Rgba8Unorm));
            }
            _ => {
                let colour =
                    [ColorType::Grayscale, ColorType::Rgb, ColorType::Rgb, ColorType::Rgba]
                        [usize::from(self.channels) - 1];
                converted = integer_samples(texture, colour.samples(), self.pace.is_none())?;
                (colour, converted.0, &converted.1[..])
            }
        };
        if self.open.is_none() {
            let (out, staged) = self.destination.open()?;
            let [width, height, layers] = texture.size();
            let mut encoder = png::Encoder::new(out, width, height * layers);
            encoder.set_color(colour);
            encoder.set_depth(depth);
            if let Some(Pace { frames, per_second }) = self.pace {
                encoder.set_animated(frames, 0)?;
                encoder.set_frame_delay(1, per_second)?;
            }
            self.open = Some((Encoder::Png(encoder.write_header()?), staged));
        }
        let Some((Encoder::Png(writer), _)) = &mut self.open else {
            unreachable!("it was opened so")
        };
        if self.pace.is_some() {
            return Ok(writer.write_image_data(samples)?);
        }
        let mut stream = writer.stream_writer_with_size(1 << 16)?;
        stream.write_all(samples)?;
        Ok(stream.finish()?)
    }

    /// Puts the whole file in its place.
    pub fn finish(self) -> Result<()> {
        let Some((encoder, staged)) = self.open else { return Ok(()) };
        let finish = || {
            match encoder {
                Encoder::Npy(mut out) => out.flush()?,
                Encoder::Png(writer) => writer.finish()?,
            }
            anyhow::Ok(staged.commit()?)
        };
        finish().with_context(|| self.destination.failure())
    }
}

/// Fails if two outputs would be written to one file.
pub fn check_apart<'p>(paths: impl Iterator<Item = &'p Path>) -> Result<()> {
    let mut seen = Vec::new();
    for path in paths {
        let whole = std::path::absolute(path)?;
        ensure!(
            !seen.contains(&whole),
            "`{}` is named for two outputs; give each a file",
            path.display()
        );
        seen.push(whole);
    }
    Ok(())
}

/// The first channels of each pixel in 16 bits, or in 8 if all of them fit that and may.
fn integer_samples(
    texture: &Texture,
    channels: usize,
    may_narrow: bool,
) -> Result<(BitDepth, Vec<u8>)> {
    let (scalar, width) = (texture.format().layout().scalar(), texture.size()[0]);
    let mut samples = Vec::with_capacity(texture.texels(0).len() * channels * 2);
    for (number, texel) in (0..).zip(texture.texels(0)) {
        for bits in &texel[..channels] {
            let value = Literal::from_bits(scalar, (*bits).into()).as_integer().unwrap_or(0);
            let Ok(sample) = u16::try_from(value) else {
                let (x, y) = (number % width, number / width);
                bail!(Unfit { x, y, value });
            };
            samples.extend(sample.to_be_bytes());
        }
    }
    Ok(match may_narrow && samples.iter().step_by(2).all(|high| *high == 0) {
        true => (BitDepth::Eight, samples.into_iter().skip(1).step_by(2).collect()),
        false => (BitDepth::Sixteen, samples),
    })
}
