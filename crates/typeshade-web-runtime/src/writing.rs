//! Turns what a call gives back into JavaScript values.

use js_sys::Reflect;
use serde_json::Value as Json;
use typeshade_call::Value;
use typeshade_call::foreign::{Class, host_value};
use typeshade_ir::Type;
use typeshade_ir::layout::Rules;
use wasm_bindgen::JsValue;

use crate::failure::{Failure, Result};
use crate::js;
use crate::view::{self, View};

/// A value, with each `f32` as the number that `widen` makes of it.
pub fn value_with(value: &Value, widen: fn(f32) -> f64) -> JsValue {
    match value {
        Value::Bool(truth) => (*truth).into(),
        Value::I32(number) => (*number).into(),
        Value::U32(number) => (*number).into(),
        Value::F32(number) => widen(*number).into(),
        Value::F64(number) => (*number).into(),
        Value::Text(text) => (**text).into(),
        Value::List(items) => js::list(items.iter().map(|item| value_with(item, widen))),
        Value::Struct(fields) => {
            js::object(fields.iter().map(|(name, field)| (&**name, value_with(field, widen))))
        }
        Value::Undefined => JsValue::UNDEFINED,
    }
}

/// The value that lies in some bytes, made of numbers, lists and objects.
pub fn plain(bytes: &[u8], ty: &Type) -> JsValue {
    match ty {
        Type::Array(array) => js::list(elements(bytes, ty).map(|it| plain(it, &array.element))),
        _ => value_with(&host_value(bytes, ty), f64::from),
    }
}

/// The same, but an array of numbers is a typed array.
pub fn result(bytes: &[u8], ty: &Type) -> Result<JsValue> {
    match ty {
        Type::Array(array) if let Some(class) = Class::of_elements(&array.element) => {
            view::make(class, own(bytes, ty))
        }
        _ => Ok(plain(bytes, ty)),
    }
}

pub fn json(value: &Json) -> JsValue {
    match value {
        Json::Null => JsValue::NULL,
        Json::Bool(truth) => (*truth).into(),
        Json::Number(number) => number.as_f64().into(),
        Json::String(text) => text.into(),
        Json::Array(items) => js::list(items.iter().map(json)),
        Json::Object(fields) => js::object(fields.iter().map(|(key, it)| (&**key, json(it)))),
    }
}

/// The bytes of a value, among those that it starts.
fn own<'b>(bytes: &'b [u8], ty: &Type) -> &'b [u8] {
    match ty.contents().contains(typeshade_ir::Contents::UNSIZED) {
        true => bytes,
        false => &bytes[..bytes.len().min(ty.layout(Rules::Storage).size as usize)],
    }
}

fn elements<'b>(bytes: &'b [u8], ty: &Type) -> impl Iterator<Item = &'b [u8]> + use<'b> {
    let count = ty.part_count().map_or(usize::MAX, |count| count as usize);
    bytes.chunks(ty.stride(Rules::Storage).max(1) as usize).take(count)
}

/// Sets a property of the application's own object.
pub fn store(name: &str, object: &JsValue, key: &JsValue, value: &JsValue) -> Result<()> {
    let frozen = || Failure::input(name, "it is written, so it must not be frozen");
    Reflect::set(object, key, value)?.then_some(()).ok_or_else(frozen)
}

/// Makes an argument hold the value in some bytes. One that cannot, such as a number, is left as it
/// is, and what must take its place is given back.
pub fn update(name: &str, target: &JsValue, bytes: &[u8], ty: &Type) -> Result<Option<JsValue>> {
    match (ty, View::of(target)) {
        (_, Some(view)) if view.size() == 0 || view.is_laid_out_as(ty) => {
            view.fill(name, own(bytes, ty))?
        }
        (Type::Struct(_), Some(view)) if ty.wrapper().is_none() => view.fill(name, bytes)?,
        (Type::Struct(def), _) if ty.wrapper().is_none() && js::is_record(target) => {
            for (at, field) in def.offsets(Rules::Storage).zip(&def.fields) {
                let bytes = &bytes[at as usize..];
                // Small parts are values, which the application may have put in several places.
                let replacement = match field.ty {
                    _ if is_filled_in_place(&field.ty) => {
                        update(name, &js::get(target, &field.name)?, bytes, &field.ty)?
                    }
                    _ => Some(plain(bytes, &field.ty)),
                };
                if let Some(value) = replacement {
                    store(name, target, &js::name(&field.name), &value)?;
                }
            }
        }
        _ => {
            let value = plain(bytes, ty);
            let (Some(length), Some(before)) = (js::length(&value), js::length(target)) else {
                return Ok(Some(value));
            };
            for at in 0..length {
                store(name, target, &at.into(), &Reflect::get_u32(&value, at)?)?;
            }
            if length < before {
                store(name, target, &"length".into(), &length.into())?;
            }
        }
    }
    Ok(None)
}

fn is_filled_in_place(field: &Type) -> bool {
    matches!(field, Type::Array(_)) || field.contents().contains(typeshade_ir::Contents::UNSIZED)
}
