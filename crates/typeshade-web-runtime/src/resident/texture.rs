//! A resident texture.

use std::rc::Rc;

use typeshade_call::{ResidentTexture, Texture};
use wasm_bindgen::JsValue;

use crate::failure::{Failure, Result, make_room_twice};
use crate::image::{self, Image};

/// Clones share its texels.
#[derive(Clone)]
pub struct KeptTexture {
    pub texels: Rc<ResidentTexture>,
    pub bytes: usize,
}

fn texels_of(source: &JsValue) -> Result<Texture> {
    let wanted = "an image, or an object with `width`, `height` and `data`";
    let image = Image::of("source", source)?;
    image.ok_or_else(|| Failure::expected("source", wanted, source))?.texture("source")
}

impl KeptTexture {
    pub fn of(source: &JsValue) -> Result<KeptTexture> {
        let texture = texels_of(source)?;
        let bytes = texture.level(0).len();
        Ok(KeptTexture { texels: Rc::new(ResidentTexture::new(texture)), bytes })
    }

    pub fn read(&self) -> Result<JsValue> {
        make_room_twice("resident", self.bytes as u64)?;
        image::describe(&self.texels.read()?)
    }

    pub fn write(&self, source: &JsValue) -> Result<()> {
        Ok(self.texels.write(texels_of(source)?)?)
    }
}
