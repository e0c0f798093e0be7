//! Draws a fragment entry on an image, or on a picture that stays on the GPU.

use std::cell::RefCell;
use std::rc::Rc;

use typeshade_call::foreign::{self, Screen};
use typeshade_call::{
    Blend, Callable, Canvas, Compare, Cull, DepthTest, Draw, Runnable, TextureFormat, Topology,
    Winding,
};
use wasm_bindgen::prelude::*;

use crate::device::DeviceHandle;
use crate::failure::{Failure, Result, make_room};
use crate::image::Image;
use crate::inputs::Inputs;
use crate::js;

const BLACK: [f64; 4] = [0.0, 0.0, 0.0, 1.0];
const OPTIONS: [&str; 12] = [
    "vertex",
    "perInstance",
    "vertices",
    "instances",
    "topology",
    "cull",
    "front",
    "depth",
    "depthWrite",
    "blend",
    "clear",
    "show",
];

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

/// The options of a draw.
struct Options<'o>(&'o JsValue);

impl Options<'_> {
    fn check(&self) -> Result<()> {
        if !self.0.is_undefined() && !js::is_record(self.0) {
            return Err(Failure::expected("options", "an object", self.0));
        }
        match js::keys(self.0).iter().find(|key| !OPTIONS.contains(&key.as_str())) {
            Some(stray) => {
                let problem = format!("there is no such option; they are {}", OPTIONS.join(", "));
                Err(Failure::input(&format!("options.{stray}"), problem))
            }
            None => Ok(()),
        }
    }

    fn get<T>(
        &self,
        key: &str,
        wanted: &str,
        read: impl FnOnce(&JsValue) -> Option<T>,
    ) -> Result<Option<T>> {
        let given = js::get(self.0, key)?;
        let wrong = || Failure::expected(&format!("options.{key}"), wanted, &given);
        (!given.is_undefined()).then(|| read(&given).ok_or_else(wrong)).transpose()
    }

    fn choice<T: Copy>(&self, key: &str, choices: &[(&str, T)]) -> Result<Option<T>> {
        let names = Vec::from_iter(choices.iter().map(|(name, _)| *name)).join(", ");
        self.get(key, &format!("one of {names}"), |given| {
            choices.iter().find(|(name, _)| given == name).map(|(_, choice)| *choice)
        })
    }

    fn count(&self, key: &str) -> Result<Option<u32>> {
        self.get(key, "a whole number", js::whole)
    }

    /// The colour that the frame starts with, unless the draw adds to the last.
    fn clear(&self) -> Result<Option<[f64; 4]>> {
        let colour = self.get("clear", "three or four numbers, or false", |given| {
            let lane = |lane: &JsValue| lane.as_f64().filter(|lane| lane.is_finite());
            match items(given, lane).as_deref() {
                Some(&[red, green, blue]) => Some(Some([red, green, blue, 1.0])),
                Some(&[red, green, blue, alpha]) => Some(Some([red, green, blue, alpha])),
                _ => (*given == false).then_some(None),
            }
        })?;
        Ok(colour.unwrap_or(Some(BLACK)))
    }

    fn callable(&self, program: &Runnable, name: &str, inputs: &JsValue) -> Result<Callable> {
        let vertex = self.get("vertex", "a vertex entry or its name", JsValue::as_string)?;
        let names = |given: &JsValue| items(given, JsValue::as_string);
        let per_instance = self.get("perInstance", "a list of names", names)?.unwrap_or_default();
        let per_instance = Vec::from_iter(per_instance.iter().map(String::as_str));
        let is_asked = self.count("vertices")?.or(self.count("instances")?).is_some()
            || self.choice("topology", &Topology::NAMED)?.is_some();
        let keys = js::keys(inputs);
        let is_given = |input: &str| {
            keys.iter().any(|key| input.split('.').next() == Some(key) || key == input)
        };
        Ok(program.drawable(vertex.as_deref(), name, &per_instance, is_asked, is_given)?)
    }

    fn draw(&self, callable: &Callable) -> Result<Draw> {
        let compare = match self.choice("depth", &Compare::NAMED) {
            _ if js::get(self.0, "depth")? == false => None,
            // A backdrop that left its depth of 0 would hide all that is drawn after it.
            Ok(None) => callable.vertex_entry().and(Draw::DEFAULT.depth).map(|test| test.compare),
            chosen => chosen?,
        };
        let writes = self.get("depthWrite", "true or false", JsValue::as_bool)?.unwrap_or(true);
        let mut draw = Draw {
            vertices: self.count("vertices")?,
            instances: self.count("instances")?,
            topology: self.choice("topology", &Topology::NAMED)?.unwrap_or_default(),
            front: self.choice("front", &Winding::NAMED)?.unwrap_or_default(),
            cull: self.choice("cull", &Cull::NAMED)?.flatten(),
            depth: compare.map(|compare| DepthTest { compare, writes }),
            ..Draw::DEFAULT
        };
        draw.blends[0] = self.choice("blend", &Blend::NAMED)?.flatten();
        Ok(draw)
    }
}

fn items<T>(list: &JsValue, read: impl Fn(&JsValue) -> Option<T>) -> Option<Vec<T>> {
    (0..js::length(list)?).map(|at| read(&js_sys::Reflect::get_u32(list, at).ok()?)).collect()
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
        let options = Options(&self.options);
        options.check()?;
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
