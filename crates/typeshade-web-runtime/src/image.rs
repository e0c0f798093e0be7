//! Textures from objects that are like `ImageData`, and back.

use typeshade_call::foreign::Class;
use typeshade_call::{Texture, TextureFormat};
use typeshade_ir::{Channel, Narrow, Scalar, Type};
use typeshade_runtime::Codec;
use wasm_bindgen::JsValue;

use crate::failure::{Failure, Result, make_room_twice};
use crate::view::{self, View};
use crate::{host, js};

/// What an object with a `width` and a `height` says of its texels.
pub struct Image {
    pub size: [u32; 3],
    pub format: TextureFormat,
    /// Without it, the texels are zeros.
    pub data: Option<View>,
}

impl Image {
    /// `None` if the value has no width. A picture of the browser's is copied.
    pub fn of(name: &str, value: &JsValue) -> Result<Option<Image>> {
        let pixels = host::pixels_of(value)?;
        let value = if pixels.is_undefined() { value } else { &pixels };
        if js::get(value, "width")?.is_undefined() {
            return Ok(None);
        }
        let mut size = [1; 3];
        for (side, key) in size.iter_mut().zip(["width", "height", "layers"]) {
            let given = js::get(value, key)?;
            *side = match js::whole(&given) {
                Some(length) if length > 0 => length,
                _ if key == "layers" && given.is_undefined() => 1,
                _ => return Err(wrong(name, key, "a whole number above 0", &given)),
            };
        }
        let given = js::get(value, "data")?;
        let data = View::of(&given);
        if data.is_none() && !given.is_undefined() {
            return Err(wrong(name, "data", "a typed array", &given));
        }
        let format = format_of(name, &js::get(value, "format")?, data.as_ref())?;
        let texel = Codec::of(format).size() as u64;
        let bytes = size.iter().fold(texel, |bytes, side| bytes.saturating_mul((*side).into()));
        if data.as_ref().is_some_and(|data| data.size() as u64 != bytes) {
            let wanted = format!("{bytes} bytes for that size of {}", format.name());
            return Err(wrong(name, "data", &wanted, &given));
        }
        make_room_twice(name, bytes)?;
        Ok(Some(Image { size, format, data }))
    }

    pub fn texture(&self, name: &str) -> Result<Texture> {
        Ok(match &self.data {
            Some(data) => Texture::new(self.format, self.size, data.copy(name)?.bytes()),
            None => Texture::blank(self.format, &[self.size]),
        })
    }

    /// Fills its data with the first level of a texture of its size.
    pub fn fill(&self, name: &str, texture: &Texture) -> Result<()> {
        match &self.data {
            Some(data) if texture.format() == self.format => data.fill(name, texture.level(0)),
            Some(data) => data.fill(name, texture.to_format(self.format).level(0)),
            None => Ok(()),
        }
    }
}

fn wrong(name: &str, key: &str, wanted: &str, found: &JsValue) -> Failure {
    Failure::expected(&format!("{name}.{key}"), wanted, found)
}

/// Unless it is named, a format has four lanes of the data's own type.
fn format_of(name: &str, given: &JsValue, data: Option<&View>) -> Result<TextureFormat> {
    if given.is_undefined() {
        return Ok(match data.and_then(|data| data.class).map(|class| class.lane) {
            Some(lane @ (Scalar::F32 | Scalar::U32 | Scalar::I32)) => TextureFormat::widest(lane),
            Some(Scalar::Narrow(Narrow::F16)) => TextureFormat::Rgba16Float,
            _ => TextureFormat::Rgba8Unorm,
        });
    }
    let named = TextureFormat::ALL.into_iter().find(|format| *given == format.name());
    named.ok_or_else(|| {
        let names = TextureFormat::ALL.map(TextureFormat::name).join(", ");
        wrong(name, "format", &format!("one of {names}"), given)
    })
}

/// An object that [`Image::of`] would read as a texture. Half floats are given as their bits.
pub fn describe(texture: &Texture) -> Result<JsValue> {
    let (format, [width, height, layers]) = (texture.format(), texture.size());
    let lane = match format.layout().channel() {
        Channel::Unorm8 => Scalar::Narrow(Narrow::U8Clamped),
        Channel::Unsigned(8) => Scalar::Narrow(Narrow::U8),
        Channel::Snorm8 | Channel::Signed(8) => Scalar::Narrow(Narrow::I8),
        Channel::Float16 | Channel::Unsigned(16) => Scalar::Narrow(Narrow::U16),
        Channel::Signed(16) => Scalar::Narrow(Narrow::I16),
        Channel::Unsigned(_) | Channel::Signed(_) | Channel::Float32 => format.layout().scalar(),
    };
    let class = Class::of_elements(&Type::Scalar(lane)).expect("each of those has a class");
    Ok(js::object([
        ("width", width.into()),
        ("height", height.into()),
        ("layers", layers.into()),
        ("format", format.name().into()),
        ("data", view::make(class, texture.level(0))?),
    ]))
}
