//! Draws a fragment entry on an image, or on a picture that stays on the GPU.

use std::cell::RefCell;
use std::rc::Rc;

use typeshade_call::foreign::{self, Screen};
use typeshade_call::{Canvas, Runnable, TextureFormat};
use wasm_bindgen::prelude::*;

use crate::device::DeviceHandle;
use crate::draw_options::{BLACK, Options};
use crate::failure::{Failure, Result, make_room};
use crate::image::Image;
use crate::inputs::Inputs;

/// A canvas, and the screen that takes its place if the picture stays on the GPU.
type Picture = (Canvas, Option<Screen>);

/// What one target keeps from draw to draw.
#[wasm_bindgen]
#[derive(Clone, Default)]
pub struct Surface(Rc<RefCell<Option<Picture>>>);

#[wasm_bindgen]
impl Surface {
    /// One that nothing has been drawn on.
    #[wasm_bindgen(constructor)]
    pub fn new() -> Surface {
        Surface::default()
    }
}

/// One call of a fragment entry.
pub struct Frame<'d> {
    pub device: &'d DeviceHandle,
    pub surface: Surface,
    /// An image to fill, or only a size if the picture stays on the GPU.
    pub target: JsValue,
    pub inputs: JsValue,
    pub options: JsValue,
}

impl Frame<'_> {
    /// Gives the `GPUTexture` of a picture that stays on the GPU.
    pub fn draw(self, program: &Runnable, name: &str) -> Result<JsValue> {
        let options = Options::of(&self.options)?;
        let callable = options.callable(program, name, &self.inputs)?;
        let (draw, clear) = (options.draw(&callable)?, options.clear()?);
        let wanted = "a canvas, or an object with `width`, `height` and `data`";
        let image = Image::of("target", &self.target)?.filter(|image| image.size[2] == 1);
        let image = image.ok_or_else(|| Failure::expected("target", wanted, &self.target))?;
        let mut inputs = Inputs::read(&callable, std::slice::from_ref(&self.inputs))?;

        let (mut canvas, screen) = self.begin(&image, clear, draw.farthest())?;
        let runtime = match &screen {
            Some(screen) => &foreign::drawing_on(&self.device.runtime, screen),
            None => &self.device.runtime,
        };
        let outcome = inputs.call(runtime).draw_on(&mut canvas, &draw);
        let drawn = canvas.target(0).filter(|_| outcome.is_ok());
        let filled = drawn.map_or(Ok(()), |texture| image.fill("target", texture));
        let texture = screen.as_ref().and_then(|it| it.texture().as_webgpu()).map(JsValue::from);
        self.surface.0.replace(Some((canvas, screen)));
        inputs.finish(self.device, outcome).and(filled).map(|_| texture.unwrap_or_default())
    }

    /// Takes the surface's picture, or makes one that suits the image, and readies it for a draw.
    fn begin(&self, image: &Image, clear: Option<[f64; 4]>, farthest: f32) -> Result<Picture> {
        let (size, stays) = ([image.size[0], image.size[1]], image.data.is_none());
        let kept = self.surface.0.take().filter(|(canvas, screen)| {
            canvas.size() == size
                && canvas.target(0).is_some_and(|target| target.format() == image.format)
                && screen.is_some() == stays
        });
        let is_new = kept.is_none();
        let (mut canvas, screen) = match kept {
            Some(kept) => kept,
            None => self.picture(size, image.format, stays, farthest)?,
        };
        match (&screen, clear) {
            (Some(screen), Some(colour)) => screen.clear(colour, farthest)?,
            (Some(screen), None) if is_new => screen.clear(BLACK, farthest)?,
            (Some(_), None) => {}
            (None, Some(colour)) => canvas.clear(colour, farthest),
            (None, None) => canvas = canvas.with_texture(0, image.texture("target")?),
        }
        Ok((canvas, screen))
    }

    fn picture(
        &self,
        size: [u32; 2],
        format: TextureFormat,
        stays: bool,
        depth: f32,
    ) -> Result<Picture> {
        let screen = if stays { Some(Screen::new(self.device.open_gpu()?, size)?) } else { None };
        let pixel = typeshade_runtime::Codec::of(format).size() + size_of::<f32>();
        make_room("target", u64::from(size[0]) * u64::from(size[1]) * pixel as u64)?;
        Ok((Canvas::new(size).with_target(0, format, BLACK).with_depth(depth), screen))
    }
}
