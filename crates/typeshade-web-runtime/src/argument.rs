//! One JavaScript value as an input of a call, and what the call leaves in it.

use typeshade_call::foreign::{self, OwnedArg};
use typeshade_call::{Arg, Input, InputKind, List, Output};
use typeshade_ir::{Narrow, Scalar, Type};
use wasm_bindgen::JsValue;

use crate::failure::{Failure, Result};
use crate::filling::{self, Filler, Shared, Written};
use crate::image::Image;
use crate::resident::{Lent, ResidentHandle};
use crate::view::View;
use crate::{js, reading, writing};

/// A value, and the property that it came from, if it is no parameter.
pub struct Given {
    pub value: JsValue,
    pub property: Option<(JsValue, JsValue)>,
}

impl Given {
    pub fn property(object: &JsValue, key: &str) -> Result<Given> {
        Ok(Given { value: js::get(object, key)?, property: Some((object.clone(), js::name(key))) })
    }
}

pub struct Argument<'i> {
    pub input: &'i Input,
    given: Given,
    held: Held,
    /// How many elements are in use, if it is a list.
    length: Option<usize>,
    /// The object with `list` and `length` that said so.
    list: Option<JsValue>,
}

enum Held {
    Copy(OwnedArg),
    /// The copy of a plain array that is pushed to.
    Growing(OwnedArg),
    Image(OwnedArg, Image),
    ShortIndices(OwnedArg),
    Resident(Lent),
}

impl<'i> Argument<'i> {
    pub fn read(input: &'i Input, mut given: Given) -> Result<Argument<'i>> {
        let (mut length, mut list) = (None, None);
        let may_be_list = matches!(input.ty, Type::Array(_)) && js::is_record(&given.value);
        if may_be_list && !js::get(&given.value, "list")?.is_undefined() {
            let used = js::get(&given.value, "length")?;
            let wrong =
                || Failure::expected(&format!("{}.length", input.name), "a whole number", &used);
            length = Some(js::whole(&used).ok_or_else(wrong)? as usize);
            let elements = Given::property(&given.value, "list")?;
            list = Some(std::mem::replace(&mut given, elements).value);
        }
        let held = match hold(input, &given.value)? {
            // As in JavaScript, pushes go after what a plain array holds.
            Held::Copy(copy) if input.pushed && list.is_none() && given.value.is_array() => {
                length = js::length(&given.value).map(|length| length as usize);
                Held::Growing(copy)
            }
            held => held,
        };
        Ok(Argument { input, given, held, length, list })
    }

    pub fn is_resident(&self) -> bool {
        matches!(self.held, Held::Resident(_))
    }

    /// Whether a write to one would change the other in JavaScript. Their copies would hide that.
    pub fn shares_memory_with(&self, other: &Argument<'_>) -> bool {
        let (own, others) = (&self.given.value, &other.given.value);
        match (&self.held, &other.held) {
            (Held::Resident(_), _) | (_, Held::Resident(_)) => false,
            (Held::Image(_, own), Held::Image(_, others)) => {
                own.data.as_ref().zip(others.data.as_ref()).is_some_and(|(a, b)| a.overlaps(b))
            }
            _ => match View::of(own).zip(View::of(others)) {
                Some((own, others)) => own.overlaps(&others),
                None => own.is_object() && own == others,
            },
        }
    }

    pub fn lend(&mut self) -> Arg<'_> {
        let arg = match &mut self.held {
            Held::Copy(copy) | Held::Image(copy, _) => copy.lend(false),
            Held::Growing(copy) => copy.lend(true),
            Held::ShortIndices(copy) => bytemuck::cast_slice::<u8, u16>(copy.bytes()).into(),
            Held::Resident(Lent::Array(bytes)) => (&**bytes).into(),
            Held::Resident(Lent::Texture(texture)) => (&**texture).into(),
        };
        match self.length {
            Some(length) => List::new(arg, length).into(),
            None => arg,
        }
    }

    /// The application's own value and its type, if it is a list or an object.
    pub fn plain_value(&self) -> Option<(&JsValue, &Type)> {
        let (value, ty) = (&self.given.value, &self.input.ty);
        let is_plain = !self.is_resident() && (value.is_array() || js::is_record(value));
        is_plain.then_some((value, ty))
    }

    /// Puts what a call has written into the application's own value.
    pub fn give_back(&self, output: &Output, shared: &Shared) -> Result<()> {
        let Input { name, ty, written, .. } = self.input;
        let Given { value, property } = &self.given;
        if let (Some(list), Some(length)) = (&self.list, output.pushed(name)) {
            filling::store(name, list, &"length".into(), &length.into())?;
        }
        match (&self.held, ty) {
            _ if !written => Ok(()),
            (Held::Image(copy, image), _) => {
                copy.texture().map_or(Ok(()), |it| image.fill(name, it))
            }
            (Held::Copy(copy), Type::Texture(ty)) if let Some(texture) = copy.texture() => {
                let texels = writing::value_with(&foreign::texels(texture, ty), f64::from);
                filling::store(name, value, &"texels".into(), &texels)
            }
            (Held::Copy(copy) | Held::Growing(copy), _) => {
                let written = Written { bytes: copy.bytes(), ty };
                match (Filler { name, shared }).update(value, written)?.zip(property.as_ref()) {
                    Some((new, (object, key))) => filling::store(name, object, key, &new),
                    None => Ok(()),
                }
            }
            (Held::ShortIndices(_) | Held::Resident(_), _) => Ok(()),
        }
    }
}

fn hold(Input { name, ty, kind, written, .. }: &Input, value: &JsValue) -> Result<Held> {
    if js::is_record(value)
        && let Some(resident) = ResidentHandle::of(value)?
    {
        return resident.lend(name, ty).map(Held::Resident);
    }
    let as_json = || Ok(Held::Copy(OwnedArg::parse(name, ty, &reading::untyped(name, value)?)?));
    match ty {
        Type::Texture(_) => match Image::of(name, value)? {
            Some(_) if *written && js::get(value, "data")?.is_undefined() => Err(Failure::input(
                name,
                "it is written, so it needs `data`; or use `device.texture`",
            )),
            Some(image) => Ok(Held::Image(image.texture(name)?.into(), image)),
            None if js::get(value, "size")?.is_undefined() => {
                Err(Failure::expected(name, format!("an image or a texture for {ty}"), value))
            }
            None => as_json(),
        },
        Type::Sampler { .. } => as_json(),
        _ if *kind == InputKind::Indices
            && let Some(view) = View::of(value)
            && view.class.is_some_and(|class| class.lane == Scalar::Narrow(Narrow::U16)) =>
        {
            view.copy(name).map(Held::ShortIndices)
        }
        _ => reading::copy_of(name, value, ty).map(Held::Copy),
    }
}
