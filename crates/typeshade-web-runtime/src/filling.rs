//! Puts what a call has written into the application's own lists and objects.

use js_sys::{Object, Reflect, Set};
use typeshade_ir::layout::Rules;
use typeshade_ir::{Type, Wrapper};
use wasm_bindgen::JsValue;

use crate::failure::{Failure, Result};
use crate::js;
use crate::view::{self, View};
use crate::writing::{elements, own, plain};

/// Sets a property of the application's own object.
pub fn store(name: &str, object: &JsValue, key: &JsValue, value: &JsValue) -> Result<()> {
    Reflect::set(object, key, value)?.then_some(()).ok_or_else(|| frozen(name))
}

fn frozen(name: &str) -> Failure {
    Failure::input(name, "it is written, so it must not be frozen")
}

/// The objects that stand in several places among the arguments of a call. To a shader each place
/// is a value of its own, so none of them may be filled in place.
pub struct Shared {
    seen: Set,
    repeated: Set,
}

impl Shared {
    pub fn among<'a>(values: impl Iterator<Item = (&'a JsValue, &'a Type)>) -> Result<Shared> {
        let shared = Shared { seen: Set::default(), repeated: Set::default() };
        for (value, ty) in values {
            shared.note(value, ty)?;
        }
        Ok(shared)
    }

    fn note(&self, value: &JsValue, ty: &Type) -> Result<()> {
        if !value.is_object() {
            return Ok(());
        }
        if self.seen.has(value) { &self.repeated } else { &self.seen }.add(value);
        let ty = ty.payload().unwrap_or(ty);
        match ty {
            Type::Struct(def) if ty.wrapper().is_none() && js::is_record(value) => {
                def.fields.iter().try_for_each(|it| self.note(&js::get(value, &it.name)?, &it.ty))
            }
            _ if value.is_array() && has_objects(ty) => (0..js::length(value).unwrap_or(0))
                .try_for_each(|at| {
                    let item = ty.element().cloned().or_else(|| ty.part(at));
                    self.note(&Reflect::get_u32(value, at)?, &item.unwrap_or(Type::Void))
                }),
            _ => Ok(()),
        }
    }
}

/// Whether the parts of a value may be more than numbers.
pub fn has_objects(ty: &Type) -> bool {
    match ty {
        Type::Array(array) => !matches!(array.element, Type::Scalar(_) | Type::Atomic(_)),
        _ => matches!(ty, Type::Struct(_)),
    }
}

/// A value that a call has written.
#[derive(Clone, Copy)]
pub struct Written<'a> {
    /// It lies at their start.
    pub bytes: &'a [u8],
    pub ty: &'a Type,
}

impl<'a> Written<'a> {
    /// The payload of an optional that holds an object, which lies at its start. Otherwise itself.
    fn unwrapped(self) -> Written<'a> {
        match self.ty.payload() {
            Some(ty) if plain(self.bytes, self.ty).is_object() => Written { ty, ..self },
            _ => self,
        }
    }

    fn fields(self) -> impl Iterator<Item = Written<'a>> {
        let def = if let Type::Struct(def) = self.ty { Some(def) } else { None };
        let fields = def.into_iter().flat_map(|def| def.offsets(Rules::Storage).zip(&def.fields));
        fields.map(move |(at, field)| Written { bytes: &self.bytes[at as usize..], ty: &field.ty })
    }

    /// Its items, if it is a list that may hold objects.
    fn items(self) -> Option<Vec<Written<'a>>> {
        match (self.ty, self.ty.wrapper()) {
            (Type::Array(array), _) if has_objects(self.ty) => {
                let item = |bytes| Written { bytes, ty: &array.element };
                Some(elements(self.bytes, self.ty).map(item).collect())
            }
            (_, Some(Wrapper::Tuple)) => Some(self.fields().collect()),
            (_, Some(Wrapper::Stack)) => {
                let mut items = self.fields().next()?.items()?;
                items.truncate(js::length(&plain(self.bytes, self.ty))? as usize);
                Some(items)
            }
            _ => None,
        }
    }

    /// Its fields by their names, if it is an object and so is `target`.
    fn properties(self, target: &JsValue) -> Option<impl Iterator<Item = (&'a str, Written<'a>)>> {
        let Type::Struct(def) = self.ty else { return None };
        let names = def.fields.iter().map(|field| &*field.name);
        (self.ty.wrapper().is_none() && js::is_record(target)).then(|| names.zip(self.fields()))
    }

    /// A new value, with the class and the other properties of the one that it replaces.
    fn copy_like(self, old: &JsValue) -> Result<JsValue> {
        let this = self.unwrapped();
        if let Some(properties) = this.properties(old) {
            let copy = Object::create(&Object::get_prototype_of(old));
            for key in js::keys(old) {
                js::define(&copy, &key, js::get(old, &key)?);
            }
            for (key, field) in properties {
                js::define(&copy, key, field.copy_like(&js::get(old, key)?)?);
            }
            return Ok(copy.into());
        }
        if old.is_array()
            && let Some(items) = this.items()
        {
            let copies =
                items.iter().zip(0..).map(|(it, at)| it.copy_like(&Reflect::get_u32(old, at)?));
            return Ok(js::list(copies.collect::<Result<Vec<_>>>()?));
        }
        match View::of(old).filter(|view| view.is_laid_out_as(this.ty)).and_then(|it| it.class) {
            Some(class) => view::make(class, own(this.bytes, this.ty)),
            None => Ok(plain(this.bytes, this.ty)),
        }
    }
}

enum Outcome {
    Filled,
    /// It is frozen, or has a getter without a setter.
    Refused,
    /// It cannot hold such a value, as a number cannot.
    Unfit,
}

impl Outcome {
    fn of(is_filled: bool) -> Outcome {
        if is_filled { Outcome::Filled } else { Outcome::Refused }
    }
}

/// Fills one argument.
pub struct Filler<'a> {
    /// For errors.
    pub name: &'a str,
    pub shared: &'a Shared,
}

impl Filler<'_> {
    /// Makes an argument hold a value. One that cannot, such as a number, is left as it is, and
    /// what must take its place is given back.
    pub fn update(&self, target: &JsValue, value: Written<'_>) -> Result<Option<JsValue>> {
        match self.fill(target, value)? {
            Outcome::Filled => Ok(None),
            Outcome::Refused => Err(frozen(self.name)),
            Outcome::Unfit => Ok(Some(plain(value.bytes, value.ty))),
        }
    }

    fn fill(&self, target: &JsValue, value: Written<'_>) -> Result<Outcome> {
        let value @ Written { bytes, ty } = value.unwrapped();
        if let Some(view) = View::of(target)
            && ty.wrapper().is_none()
            && (view.size() == 0 || view.is_laid_out_as(ty) || matches!(ty, Type::Struct(_)))
        {
            let is_whole = matches!(ty, Type::Struct(_)) && view.size() == bytes.len();
            view.fill(self.name, if is_whole { bytes } else { own(bytes, ty) })?;
            return Ok(Outcome::Filled);
        }
        let mut is_filled = true;
        if let Some(properties) = value.properties(target) {
            for (key, field) in properties {
                is_filled = is_filled && self.fill_part(target, &js::name(key), field)?;
            }
            return Ok(Outcome::of(is_filled));
        }
        let Some(before) = js::length(target) else { return Ok(Outcome::Unfit) };
        let length = if let Some(items) = value.items().filter(|_| target.is_array()) {
            for (item, at) in items.iter().zip(0_u32..) {
                is_filled = is_filled && self.fill_part(target, &at.into(), *item)?;
            }
            items.len() as u32
        } else {
            let lanes = plain(bytes, ty);
            let fits = |length: &u32| target.is_array() || *length == before;
            let Some(length) = js::length(&lanes).filter(fits) else { return Ok(Outcome::Unfit) };
            for at in 0..length {
                is_filled =
                    is_filled && Reflect::set_u32(target, at, &Reflect::get_u32(&lanes, at)?)?;
            }
            length
        };
        if is_filled && length < before {
            is_filled = Reflect::set(target, &"length".into(), &length.into())?;
        }
        Ok(Outcome::of(is_filled))
    }

    /// Fills a property in place, or else replaces it. Gives whether it now has the value.
    fn fill_part(&self, holder: &JsValue, key: &JsValue, value: Written<'_>) -> Result<bool> {
        let old = Reflect::get(holder, key)?;
        let is_own = old.is_object() && !self.shared.repeated.has(&old);
        if is_own && matches!(self.fill(&old, value)?, Outcome::Filled) {
            // A getter may have given a copy.
            return Ok(Reflect::get(holder, key)? == old || Reflect::set(holder, key, &old)?);
        }
        let new = value.copy_like(&old)?;
        let is_unchanged =
            || new == old || new.as_f64().is_some_and(|new| Some(new) == rounded(&old));
        Ok(Reflect::set(holder, key, &new)? || is_unchanged())
    }
}

/// A number after its passage through an `f32`.
fn rounded(number: &JsValue) -> Option<f64> {
    number.as_f64().map(|number| f64::from(number as f32))
}
