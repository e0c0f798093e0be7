//! What a draw paints on.

use typeshade_ir::{Dimension, Literal, TextureClass, TextureType};

use super::{MOST_TARGETS, Target};
use crate::{Texture, TextureFormat};

/// The most pixels: 16,384 squared.
const PIXEL_LIMIT: u64 = 1 << 28;

/// Colour targets and depths, which last from one draw to the next. Each is a [`Texture`] that a
/// later call can read. An output of the entry that has no target is dropped.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Canvas {
    size: [u32; 2],
    targets: [Option<Texture>; MOST_TARGETS],
    depth: Option<Texture>,
    /// The first mistake in putting it together.
    fault: Option<String>,
}

fn texel_of(format: TextureFormat, colour: [f64; 4]) -> [u32; 4] {
    colour.map(|lane| Literal::from_f64(format.layout().scalar(), lane).bits() as u32)
}

impl Canvas {
    /// A canvas of a width and height with no target. A mistake in it is reported by the draw.
    pub fn new(size: [u32; 2]) -> Canvas {
        let count = u64::from(size[0]) * u64::from(size[1]);
        let fault = (!(1..=PIXEL_LIMIT).contains(&count))
            .then(|| format!("a picture has 1 to {PIXEL_LIMIT} pixels"));
        Canvas { size, targets: Default::default(), depth: None, fault }
    }

    /// Adds the target at a location, filled with a colour.
    #[must_use]
    pub fn with_target(self, location: u32, format: TextureFormat, colour: [f64; 4]) -> Canvas {
        match self.filled(format, colour) {
            Some(texture) => self.with_texture(location, texture),
            None => self,
        }
    }

    /// Makes a 2D texture of its size the target at a location. Draws change its first level.
    #[must_use]
    pub fn with_texture(mut self, location: u32, texture: Texture) -> Canvas {
        let class = TextureClass::Sampled(texture.format().layout().scalar());
        let shape =
            texture.check(TextureType { dimension: Dimension::D2, class, multisampled: false });
        let problem = match self.targets.get_mut(location as usize) {
            None => Some(format!("the last location is {}", MOST_TARGETS - 1)),
            Some(_) if texture.size()[..2] != self.size => {
                Some("it is not of the canvas's size".to_owned())
            }
            Some(target) => {
                *target = Some(texture);
                shape.err()
            }
        };
        self.fault = self.fault.or(problem.map(|problem| format!("target {location}: {problem}")));
        self
    }

    /// Keeps the depths, which start at this one. Otherwise they start at 1 in each draw.
    #[must_use]
    pub fn with_depth(mut self, depth: f32) -> Canvas {
        self.depth = self.filled(TextureFormat::R32Float, [depth.into(); 4]);
        if !(0.0..=1.0).contains(&depth) {
            self.fault.get_or_insert_with(|| format!("a depth lies from 0 to 1, not at {depth}"));
        }
        self
    }

    fn filled(&self, format: TextureFormat, colour: [f64; 4]) -> Option<Texture> {
        self.fault.is_none().then(|| Texture::filled(format, self.size, texel_of(format, colour)))
    }

    /// Starts a new frame: fills each target with a colour, and any depths with one that is clamped to 0 and 1.
    pub fn clear(&mut self, colour: [f64; 4], depth: f32) {
        let depth = if depth > 0.0 { depth.min(1.0) } else { 0.0 };
        let colours = self.targets.iter_mut().flatten().map(|target| (target, colour));
        for (texture, colour) in
            colours.chain(self.depth.as_mut().map(|it| (it, [depth.into(); 4])))
        {
            texture.fill(texel_of(texture.format(), colour));
        }
    }

    /// Its width and height.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// The target at a location. Its rows run from the top.
    pub fn target(&self, location: u32) -> Option<&Texture> {
        self.targets.get(location as usize)?.as_ref()
    }

    /// Takes the target at a location away.
    pub fn take_target(&mut self, location: u32) -> Option<Texture> {
        self.targets.get_mut(location as usize)?.take()
    }

    /// The depths as `r32float`, if they are kept.
    pub fn depth(&self) -> Option<&Texture> {
        self.depth.as_ref()
    }

    /// The words of some targets in the order of their locations, and then any of the depths.
    #[doc(hidden)]
    pub fn planes(&mut self, targets: &[Target], with_depth: bool) -> Vec<&mut [u32]> {
        let is_wanted =
            |(location, _): &(u32, _)| targets.iter().any(|it| it.location == *location);
        let colours =
            (0..).zip(&mut self.targets).filter(is_wanted).filter_map(|(_, it)| it.as_mut());
        colours
            .chain(self.depth.as_mut().filter(|_| with_depth))
            .map(Texture::first_level_mut)
            .collect()
    }

    pub(super) fn check(&self) -> Result<(), String> {
        self.fault.clone().map_or(Ok(()), Err)
    }
}
