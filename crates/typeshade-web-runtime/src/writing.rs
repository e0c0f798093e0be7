//! Turns what a call gives back into JavaScript values.

use serde_json::Value as Json;
use typeshade_call::Value;
use typeshade_call::foreign::{Class, host_value};
use typeshade_ir::Type;
use typeshade_ir::layout::Rules;
use wasm_bindgen::JsValue;

use crate::failure::Result;
use crate::js;
use crate::view;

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
pub fn own<'b>(bytes: &'b [u8], ty: &Type) -> &'b [u8] {
    match ty.contents().contains(typeshade_ir::Contents::UNSIZED) {
        true => bytes,
        false => &bytes[..bytes.len().min(ty.layout(Rules::Storage).size as usize)],
    }
}

/// The bytes of each element of an array.
pub fn elements<'b>(bytes: &'b [u8], ty: &Type) -> impl Iterator<Item = &'b [u8]> + use<'b> {
    let count = ty.part_count().map_or(usize::MAX, |count| count as usize);
    bytes.chunks(ty.stride(Rules::Storage).max(1) as usize).take(count)
}
