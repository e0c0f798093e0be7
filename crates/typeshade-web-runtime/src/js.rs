//! Looks at JavaScript values, and makes objects.

use std::cell::RefCell;

use js_sys::{Array, ArrayBuffer, Object, Reflect, Symbol};
use rustc_hash::FxHashMap;
use wasm_bindgen::{JsCast, JsValue};

/// The names of properties that are kept as strings of JavaScript.
const KEPT_NAMES: usize = 4096;

thread_local! {
    /// Making such a string costs many times more than looking a property up by it.
    static NAMES: RefCell<FxHashMap<Box<str>, JsValue>> = RefCell::default();
}

/// The name of a property.
pub fn name(text: &str) -> JsValue {
    NAMES.with_borrow_mut(|names| {
        if let Some(known) = names.get(text) {
            return known.clone();
        }
        if names.len() == KEPT_NAMES {
            names.clear();
        }
        names.entry(text.into()).or_insert_with(|| text.into()).clone()
    })
}

/// A property, which only an object has.
pub fn get(object: &JsValue, key: &str) -> Result<JsValue, JsValue> {
    if object.is_object() { Reflect::get(object, &name(key)) } else { Ok(JsValue::UNDEFINED) }
}

/// The names of an object's own properties.
pub fn keys(object: &JsValue) -> Vec<String> {
    if !object.is_object() {
        return Vec::new();
    }
    let keys = Object::keys(object.unchecked_ref::<Object>());
    keys.iter().filter_map(|key| key.as_string()).collect()
}

/// A plain object. Even `__proto__` is only the name of a property.
pub fn object<'k>(entries: impl IntoIterator<Item = (&'k str, JsValue)>) -> JsValue {
    let object = Object::new();
    for (key, value) in entries {
        match key {
            "__proto__" => define(&object, key, value),
            // It cannot fail on a new object.
            _ => _ = Reflect::set(&object, &name(key), &value),
        }
    }
    object.into()
}

/// Gives a new object a property of its own, whatever setters its prototype has.
pub fn define(object: &Object, key: &str, value: JsValue) {
    let open = ["writable", "enumerable", "configurable"].map(|it| (it, true.into()));
    let property = self::object(open.into_iter().chain([("value", value)]));
    _ = Reflect::define_property(object, &name(key), property.unchecked_ref());
}

pub fn list(items: impl IntoIterator<Item = JsValue>) -> JsValue {
    Array::from_iter(items).into()
}

pub fn position(file: &str, line: u32, column: u32) -> [(&'static str, JsValue); 3] {
    [("file", file.into()), ("line", line.into()), ("column", column.into())]
}

/// The length of an array or a typed array.
pub fn length(value: &JsValue) -> Option<u32> {
    if value.is_array() {
        return Some(value.unchecked_ref::<Array>().length());
    }
    ArrayBuffer::is_view(value).then(|| whole(&get(value, "length").ok()?)).flatten()
}

/// Whether it is an object that is no list.
pub fn is_record(value: &JsValue) -> bool {
    value.is_object() && !value.is_array() && !ArrayBuffer::is_view(value)
}

/// A number that is a `u32`.
pub fn whole(value: &JsValue) -> Option<u32> {
    value.as_f64().filter(|number| f64::from(*number as u32) == *number).map(|it| it as u32)
}

/// The class of a built-in object, whichever realm made it.
pub fn tag(value: &JsValue) -> Option<String> {
    Reflect::get(value, &Symbol::to_string_tag()).ok()?.as_string()
}

/// A value, as an error tells of it.
pub fn describe(value: &JsValue) -> String {
    if let Some(number) = value.as_f64() {
        return typeshade_call::Value::F64(number).to_string();
    }
    if let Some(text) = value.as_string() {
        return if text.len() > 40 { "a string".to_owned() } else { format!("\"{text}\"") };
    }
    match (value.as_bool(), length(value)) {
        (Some(truth), _) => truth.to_string(),
        _ if value.is_undefined() => "undefined".to_owned(),
        _ if value.is_null() => "null".to_owned(),
        _ if !value.is_object() => {
            format!("a {}", value.js_typeof().as_string().unwrap_or_default())
        }
        (_, Some(length)) => match tag(value) {
            Some(class) => format!("{class}({length})"),
            None => format!("a list of {length}"),
        },
        _ => {
            tag(value).map_or("an object".to_owned(), |class| format!("an object of class {class}"))
        }
    }
}
