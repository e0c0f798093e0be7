//! A resident array whose elements have the type that its first call wants.

use std::ops::Range;

use js_sys::Array;
use typeshade_call::foreign::Class;
use typeshade_ir::{Contents, Type};
use wasm_bindgen::{JsCast, JsValue};

use super::array::{Form, LaidOut, check_range, element_of};
use crate::failure::{Failure, Result};
use crate::view::View;
use crate::{host, js};

/// So many zeros, and the writes to make to them once they have a layout.
#[derive(Clone)]
pub struct Untyped {
    pub length: u32,
    /// Whether it began as a list, as which it is then read.
    is_list: bool,
    writes: Vec<Write>,
}

#[derive(Clone)]
struct Write {
    first: u32,
    /// A list or a typed array that nothing else holds.
    data: JsValue,
    /// The length of that. A typed array may take several of its numbers for an element.
    count: u32,
}

impl Write {
    fn class(&self) -> Option<Class> {
        View::of(&self.data)?.class
    }

    /// The item that it puts at an index, if it is a list.
    fn item(&self, at: u32) -> Option<JsValue> {
        let own = at.checked_sub(self.first).filter(|own| *own < self.count)?;
        Some(self.data.dyn_ref::<Array>()?.get(own))
    }

    /// Whether nothing of an earlier write is left after it, whatever the layout.
    fn hides(&self, earlier: &Write) -> bool {
        self.first == earlier.first
            && self.count >= earlier.count
            && self.class() == earlier.class()
    }
}

impl Untyped {
    pub fn zeros(length: u32) -> Untyped {
        Untyped { length, is_list: false, writes: Vec::new() }
    }

    pub fn list(items: &Array) -> Untyped {
        let all = Write { first: 0, data: items.into(), count: items.length() };
        Untyped { length: all.count, is_list: true, writes: vec![all] }
    }

    pub fn write(&mut self, data: &JsValue, first: u32, count: u32) -> Result<()> {
        let least = if data.is_array() { count } else { count.min(1) };
        check_range("data", first, u64::from(first) + u64::from(least), self.length)?;
        let write = Write { first, data: data.clone(), count };
        self.writes.retain(|earlier| !write.hides(earlier));
        self.writes.push(write);
        Ok(())
    }

    /// Reads it as the kind of elements that it has been given.
    pub fn read(&self, range: Range<u32>) -> Result<JsValue> {
        let class = self.writes.iter().find_map(Write::class);
        let sample = self.writes.iter().find_map(|write| write.item(write.first));
        match class {
            None if self.is_list || sample.as_ref().is_some_and(|it| it.as_f64().is_none()) => {
                let zero = host::zeros_like(&sample.unwrap_or_default());
                let item = |at| self.writes.iter().rev().find_map(|write| write.item(at));
                Ok(js::list(range.map(|at| host::snapshot(item(at).as_ref().unwrap_or(&zero)))))
            }
            _ => {
                let form = Form::Typed(class.unwrap_or(Class::FLOATS));
                self.in_form("resident", form)?.read(range)
            }
        }
    }

    /// The array that it is as an input of a type.
    pub fn lay_out(&self, name: &str, ty: &Type) -> Result<LaidOut> {
        let element = element_of(ty);
        if element.contents().intersects(Contents::UNSIZED | Contents::HANDLE) {
            return Err(Failure::input(
                name,
                format!("expected {ty}, but this is a resident list"),
            ));
        }
        let class = Class::of_elements(element).filter(|_| !self.is_list);
        self.in_form(name, class.map_or_else(|| Form::Plain(element.clone()), Form::Typed))
    }

    fn in_form(&self, name: &str, form: Form) -> Result<LaidOut> {
        let array = LaidOut::zeroed(name, self.length, form)?;
        for Write { first, data, .. } in &self.writes {
            let part = if *first == 0 { name.to_owned() } else { format!("{name}.slice({first})") };
            array.write(&part, data, *first)?;
        }
        Ok(array)
    }
}
