//! Turns JavaScript values into the JSON form of inputs, whose reader checks and lays them out.

use js_sys::Reflect;
use serde_json::{Map, Value as Json};
use typeshade_call::foreign::{OwnedArg, host_value};
use typeshade_ir::{Type, Wrapper};
use wasm_bindgen::JsValue;

use crate::failure::{Failure, Result, make_room};
use crate::js;
use crate::view::{self, View};

/// How deep a value may be if no type bounds it. A cycle is deeper.
const DEEPEST: usize = 128;

/// A copy of a value of a type that is no texture or sampler. `name` is for errors.
pub fn copy_of(name: &str, value: &JsValue, ty: &Type) -> Result<OwnedArg> {
    match View::of(value) {
        Some(view) if view.is_laid_out_as(ty) => view.copy(name),
        Some(view) if matches!(ty, Type::Array(_) | Type::Struct(_)) && ty.wrapper().is_none() => {
            view.class.map_or(Ok(()), |class| view::check(name, class, ty))?;
            // The call words what is wrong with its size.
            view.copy(name)
        }
        None if let Some(remedy) = remedy_for(value) => {
            let found = js::describe(value);
            Err(Failure::input(name, format!("expected {ty}, but found {found}; {remedy}")))
        }
        _ => Ok(OwnedArg::parse(name, ty, &typed(name, value, ty)?)?),
    }
}

/// What to do with a built-in object that is often passed in place of its contents.
fn remedy_for(value: &JsValue) -> Option<&'static str> {
    match js::is_record(value).then(|| js::tag(value))??.as_str() {
        "Promise" => Some("await it"),
        "ImageData" => Some("pass its `data`"),
        "ArrayBuffer" | "SharedArrayBuffer" => Some("pass a typed array that views it"),
        _ => None,
    }
}

/// Reads only what a type has, so an object may have other properties, and a prototype.
fn typed(name: &str, value: &JsValue, ty: &Type) -> Result<Json> {
    if !value.is_object() {
        return Ok(primitive(value));
    }
    if let Some(payload) = ty.payload() {
        return typed(name, value, payload);
    }
    if let Some(view) = View::of(value).filter(|view| view.is_laid_out_as(ty)) {
        let lanes = host_value(view.copy(name)?.bytes(), ty);
        return Ok(serde_json::to_value(lanes).unwrap_or_default());
    }
    match (ty, js::length(value)) {
        (Type::Struct(def), None) if ty.wrapper().is_none() => {
            let mut fields = Map::new();
            for field in &def.fields {
                let given = js::get(value, &field.name)?;
                if !given.is_undefined() {
                    fields.insert(field.name.to_string(), typed(name, &given, &field.ty)?);
                }
            }
            Ok(Json::Object(fields))
        }
        (_, Some(length)) => items(name, value, length, |at, item| {
            let part = match ty.wrapper() {
                Some(Wrapper::Stack) => ty.part(0).and_then(|elements| elements.part(0)),
                _ => ty.part(at),
            };
            typed(name, item, &part.unwrap_or(Type::Void))
        }),
        (_, None) => {
            let zeros = js::get(value, "zeros")?;
            if let (Some(length), Type::Array(_)) = (js::whole(&zeros), ty) {
                let stride = ty.stride(typeshade_ir::layout::Rules::Storage);
                make_room(name, u64::from(length) * u64::from(stride))?;
            }
            let given = (!zeros.is_undefined()).then(|| ("zeros".to_owned(), primitive(&zeros)));
            Ok(Json::Object(given.into_iter().collect()))
        }
    }
}

/// A whole value, with the own properties of each object.
pub fn untyped(name: &str, value: &JsValue) -> Result<Json> {
    untyped_within(name, value, DEEPEST)
}

fn untyped_within(name: &str, value: &JsValue, depth: usize) -> Result<Json> {
    let too_deep = || Failure::input(name, "it holds itself, or is nested too deeply");
    let inner =
        |part: &JsValue| untyped_within(name, part, depth.checked_sub(1).ok_or_else(too_deep)?);
    match js::length(value) {
        Some(length) => items(name, value, length, |_, item| inner(item)),
        None if value.is_object() => {
            let mut fields = Map::new();
            for key in js::keys(value) {
                let field = js::get(value, &key)?;
                if !field.is_undefined() {
                    fields.insert(key, inner(&field)?);
                }
            }
            Ok(Json::Object(fields))
        }
        None => Ok(primitive(value)),
    }
}

fn items(
    name: &str,
    list: &JsValue,
    length: u32,
    read: impl Fn(u32, &JsValue) -> Result<Json>,
) -> Result<Json> {
    make_room(name, u64::from(length) * size_of::<Json>() as u64)?;
    let mut items = Vec::with_capacity(length as usize);
    for at in 0..length {
        items.push(read(at, &Reflect::get_u32(list, at)?)?);
    }
    Ok(Json::Array(items))
}

fn primitive(value: &JsValue) -> Json {
    match value.as_f64() {
        Some(number) if number != 0.0 && (number as i64) as f64 == number => (number as i64).into(),
        Some(number) if number.to_bits() == 0 => 0.into(),
        Some(number) if number.is_finite() => number.into(),
        None if value.is_null_or_undefined() => Json::Null,
        None if let Some(truth) = value.as_bool() => truth.into(),
        // JSON has strings for the numbers that are not finite.
        _ => value.as_string().unwrap_or_else(|| js::describe(value)).into(),
    }
}
