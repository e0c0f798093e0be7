//! A resident array whose layout is known.

use std::ops::Range;
use std::rc::Rc;

use typeshade_call::Resident;
use typeshade_call::foreign::Class;
use typeshade_ir::layout::Rules;
use typeshade_ir::{Scalar, Type};
use typeshade_runtime::encode;
use wasm_bindgen::JsValue;

use crate::failure::{Failure, Result, make_room, make_room_twice};
use crate::view::{self, View};
use crate::{reading, writing};

/// How JavaScript sees the elements of an array.
#[derive(Clone)]
pub enum Form {
    Typed(Class),
    /// As numbers, lists or objects of this type.
    Plain(Type),
    /// As floats, although they may be anything.
    Unknown,
}

impl Form {
    fn stride(&self) -> usize {
        match self {
            Form::Typed(class) => class.size(),
            Form::Plain(element) => array_of(element).stride(Rules::Storage) as usize,
            Form::Unknown => Class::FLOATS.size(),
        }
    }

    /// The type of a list of its elements.
    fn ty(&self) -> Type {
        match self {
            Form::Typed(class) => array_of(&Type::Scalar(class.lane)),
            Form::Plain(element) => array_of(element),
            Form::Unknown => array_of(&Type::F32),
        }
    }
}

fn array_of(element: &Type) -> Type {
    Type::array(element.clone(), None)
}

/// Clones share its elements.
#[derive(Clone)]
pub struct LaidOut {
    pub bytes: Rc<Resident<u8>>,
    form: Form,
}

impl LaidOut {
    pub fn new(bytes: Resident<u8>, form: Form) -> LaidOut {
        LaidOut { bytes: Rc::new(bytes), form }
    }

    pub fn zeroed(name: &str, length: u32, form: Form) -> Result<LaidOut> {
        let size = make_room(name, u64::from(length) * form.stride() as u64)?;
        Ok(LaidOut::new(Resident::zeroed(size), form))
    }

    pub fn length(&self) -> u32 {
        (self.bytes.len() / self.form.stride()) as u32
    }

    pub fn read(&self, range: Range<u32>) -> Result<JsValue> {
        let stride = self.form.stride();
        // Elements that the host does not hold yet come to it first.
        make_room_twice("range", (range.len() * stride) as u64)?;
        let read = match range == (0..self.length()) {
            true => self.bytes.read()?,
            false => {
                self.bytes.read_range(range.start as usize * stride..range.end as usize * stride)?
            }
        };
        match self.form {
            Form::Typed(class) => view::make(class, &read),
            Form::Plain(_) => Ok(writing::plain(&read, &self.form.ty())),
            Form::Unknown => view::make(Class::FLOATS, &read),
        }
    }

    /// Replaces its elements from `first` on. `name` is for errors.
    pub fn write(&self, name: &str, data: &JsValue, first: u32) -> Result<()> {
        let ty = match (&self.form, View::of(data).and_then(|view| view.class)) {
            (Form::Unknown, Some(class)) => Form::Typed(class).ty(),
            (form, _) => form.ty(),
        };
        let copy = reading::copy_of(name, data, &ty)?;
        let (given, stride) = (copy.bytes(), self.form.stride());
        if matches!(self.form, Form::Plain(_)) && !given.len().is_multiple_of(stride) {
            return Err(Failure::expected(name, format!("elements of {stride} bytes"), data));
        }
        let end = u64::from(first) + given.len().div_ceil(stride) as u64;
        check_range(name, first, end, self.length())?;
        Ok(self.bytes.write_at(first as usize * stride, given)?)
    }

    /// Fails unless it can be an input of a type.
    pub fn check(&self, name: &str, ty: &Type) -> Result<()> {
        let element = element_of(ty);
        match &self.form {
            Form::Typed(class) => view::check(name, *class, ty),
            Form::Plain(own) if own != element && lanes(own) != lanes(element) => {
                let problem = format!(
                    "expected {ty}, but an earlier call laid this array out for {own}; make another"
                );
                Err(Failure::input(name, problem))
            }
            _ => Ok(()),
        }
    }
}

/// An input that is no array takes a resident with one element.
pub fn element_of(input: &Type) -> &Type {
    if let Type::Array(array) = input { &array.element } else { input }
}

pub fn check_range(name: &str, start: u32, end: u64, length: u32) -> Result<()> {
    let problem = || format!("{start} up to {end} is not within the array's {length} elements");
    let fits = u64::from(start) <= end && end <= u64::from(length);
    fits.then_some(()).ok_or_else(|| Failure::input(name, problem()))
}

/// The stride of an element, and the offset and type of each of its lanes.
fn lanes(element: &Type) -> (u32, Vec<(usize, Scalar)>) {
    let mut lanes = Vec::new();
    encode::for_each_lane(element, (0, 0), Rules::Storage, &mut |at, lane| lanes.push((at, lane)));
    (array_of(element).stride(Rules::Storage), lanes)
}
