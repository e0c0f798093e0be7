//! Arrays and textures that stay on their device between calls.

use std::cell::RefCell;
use std::rc::Rc;

use js_sys::Array;
use typeshade_call::{Resident, ResidentTexture, wgpu};
use typeshade_ir::layout::Rules;
use typeshade_ir::{Contents, Scalar, Type};
use typeshade_runtime::encode;
use wasm_bindgen::convert::TryFromJsValue;
use wasm_bindgen::prelude::*;

use crate::device::DeviceHandle;
use crate::failure::{Failure, Result, make_room};
use crate::image::{self, Image};
use crate::task::Task;
use crate::view::{Class, View};
use crate::{host, js, reading, writing};

/// A resident array or texture. Clones share it.
#[wasm_bindgen]
#[derive(Clone)]
pub struct ResidentHandle(Rc<RefCell<State>>);

#[derive(Clone)]
enum State {
    /// So many elements, of the type that the first call wants. Without items they are zeros.
    Untyped(u32, Option<Array>),
    Array(Rc<Resident<u8>>, Form),
    Texture(Rc<ResidentTexture>),
    Destroyed,
}

/// How JavaScript sees the elements of an array.
#[derive(Clone)]
enum Form {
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

/// What a resident is to a call.
pub enum Lent {
    Array(Rc<Resident<u8>>),
    Texture(Rc<ResidentTexture>),
}

fn class_named(name: Option<String>) -> Result<Option<Class>> {
    let class = |name: String| {
        let problem = format!("expected a class of typed array, but found `{name}`");
        Class::named(&name).ok_or_else(|| Failure::input("type", problem))
    };
    name.map(class).transpose()
}

fn count_of(name: &str, given: &JsValue) -> Result<u32> {
    js::whole(given).ok_or_else(|| Failure::expected(name, "a whole number", given))
}

fn zeroed(length: u32, form: Form) -> Result<State> {
    let size = make_room("length", u64::from(length) * form.stride() as u64)?;
    Ok(State::Array(Rc::new(Resident::zeroed(size)), form))
}

#[wasm_bindgen]
impl ResidentHandle {
    /// An array with the elements of a typed array, or of a list that nothing else holds.
    pub fn array(data: &JsValue) -> Result<ResidentHandle> {
        Ok(ResidentHandle::new(match View::of(data) {
            Some(view @ View { class: Some(class), .. }) => {
                let bytes = Resident::new(view.copy("data")?.bytes());
                State::Array(Rc::new(bytes), Form::Typed(class))
            }
            _ if data.is_array() => {
                let items: &Array = data.unchecked_ref();
                State::Untyped(items.length(), Some(items.clone()))
            }
            _ => return Err(Failure::expected("data", "a typed array or a list", data)),
        }))
    }

    /// An array of zeros, with the elements of a class of typed array if one is named.
    pub fn zeros(length: &JsValue, class: Option<String>) -> Result<ResidentHandle> {
        let length = count_of("length", length)?;
        Ok(ResidentHandle::new(match class_named(class)? {
            Some(class) => zeroed(length, Form::Typed(class))?,
            None => State::Untyped(length, None),
        }))
    }

    /// An array that is the buffer which `createBuffer` gives, of that size and those usages.
    pub fn wrap(
        device: &DeviceHandle,
        size: f64,
        usages: u32,
        class: Option<String>,
    ) -> Result<ResidentHandle> {
        let form = class_named(class)?.map_or(Form::Unknown, Form::Typed);
        if make_room("buffer", size as u64)? == 0 {
            return Err(Failure::input("buffer", "it is empty; wrap one or more whole words"));
        }
        let buffer = device.open_gpu()?.device().create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: size as u64,
            usage: wgpu::wgt::BufferUsagesWebGPU::from_bits_truncate(usages).into(),
            mapped_at_creation: false,
        });
        let bytes = Resident::wrap(&device.runtime, &buffer)?;
        Ok(ResidentHandle::new(State::Array(Rc::new(bytes), form)))
    }

    /// A texture with the texels of an image.
    pub fn texture(source: &JsValue) -> Result<ResidentHandle> {
        let texture = ResidentTexture::new(texels_of(source)?);
        Ok(ResidentHandle::new(State::Texture(Rc::new(texture))))
    }

    /// Another handle to it.
    pub fn share(&self) -> ResidentHandle {
        self.clone()
    }

    /// The number of an array's elements.
    pub fn length(&self) -> u32 {
        match self.state() {
            State::Untyped(length, _) => length,
            State::Array(bytes, form) => (bytes.len() / form.stride()) as u32,
            _ => 0,
        }
    }

    /// Reads a texture, or the elements of an array from `start` up to `end`.
    pub fn read(&self, start: JsValue, end: JsValue) -> Task {
        let this = self.clone();
        Task::new(move || match this.state() {
            State::Untyped(_, Some(items)) => {
                let (start, end) = this.range(&start, &end)?;
                Ok(items.slice(start, end).into())
            }
            State::Untyped(_, None) => {
                let (start, end) = this.range(&start, &end)?;
                Class::FLOATS.make(&vec![0; make_room("length", 4 * u64::from(end - start))?])
            }
            State::Array(bytes, form) => {
                let (start, end) = this.range(&start, &end)?;
                let read = match end - start == this.length() {
                    true => bytes.read()?,
                    false => bytes
                        .read_range(start as usize * form.stride()..end as usize * form.stride())?,
                };
                match form {
                    Form::Typed(class) => class.make(&read),
                    Form::Plain(_) => Ok(writing::plain(&read, &form.ty())),
                    Form::Unknown => Class::FLOATS.make(&read),
                }
            }
            State::Texture(texture) => image::describe(&texture.read()?),
            State::Destroyed => Err(destroyed("resident")),
        })
    }

    /// Replaces the texels of a texture, or the elements of an array from `first` on.
    pub fn write(&self, data: JsValue, first: JsValue) -> Task {
        let this = self.clone();
        Task::new(move || {
            match this.state() {
                State::Texture(texture) => texture.write(texels_of(&data)?)?,
                _ => this.write_elements(&data, count_of("first", &first)?)?,
            }
            Ok(JsValue::UNDEFINED)
        })
    }

    /// Gives an array's `GPUBuffer`.
    pub fn buffer(&self, device: &DeviceHandle) -> Task {
        let this = self.clone();
        device.task(move |device| {
            device.open_gpu()?;
            let buffer = match this.state() {
                State::Array(bytes, _) => bytes.buffer(&device.runtime)?,
                State::Destroyed => return Err(destroyed("resident")),
                _ => {
                    return Err(Failure::unsupported(
                        "this array has no layout until a call has used it; make that call first, \
                         or give it a typed array's type, as in `zeros(length, Float32Array)`",
                    ));
                }
            };
            Ok(buffer.as_webgpu().map_or(JsValue::UNDEFINED, Into::into))
        })
    }

    /// Lets go of its memory.
    pub fn destroy(&self, device: &DeviceHandle) -> Task {
        let this = self.clone();
        device.task(move |_| {
            this.0.replace(State::Destroyed);
            Ok(JsValue::UNDEFINED)
        })
    }
}

fn texels_of(source: &JsValue) -> Result<typeshade_call::Texture> {
    let wanted = "an image, or an object with `width`, `height` and `data`";
    let image = Image::of("source", source)?;
    image.ok_or_else(|| Failure::expected("source", wanted, source))?.texture("source")
}

fn destroyed(name: &str) -> Failure {
    Failure::input(name, "it has been destroyed")
}

impl ResidentHandle {
    fn new(state: State) -> ResidentHandle {
        ResidentHandle(Rc::new(RefCell::new(state)))
    }

    /// The handle of a value that is a resident.
    pub(crate) fn of(value: &JsValue) -> Option<ResidentHandle> {
        let handle = Some(host::handle_of(value)).filter(|handle| !handle.is_undefined())?;
        ResidentHandle::try_from_js_value(handle).ok()
    }

    /// A copy, so that no borrow lasts while a task waits.
    fn state(&self) -> State {
        self.0.borrow().clone()
    }

    fn range(&self, start: &JsValue, end: &JsValue) -> Result<(u32, u32)> {
        let (start, length) = (count_of("start", start)?, self.length());
        let end = if end.is_undefined() { length } else { count_of("end", end)? };
        self.check_range("range", start, end.into()).map(|()| (start, end))
    }

    fn check_range(&self, name: &str, start: u32, end: u64) -> Result<()> {
        let length = self.length();
        let problem = || format!("{start} up to {end} is not within the array's {length} elements");
        let fits = u64::from(start) <= end && end <= u64::from(length);
        fits.then_some(()).ok_or_else(|| Failure::input(name, problem()))
    }

    fn write_elements(&self, data: &JsValue, first: u32) -> Result<()> {
        let Some(count) = js::length(data) else {
            return Err(Failure::expected("data", "a typed array or a list", data));
        };
        match (self.state(), View::of(data).and_then(|view| view.class)) {
            (State::Untyped(length, None), Some(class)) => {
                self.0.replace(zeroed(length, Form::Typed(class))?);
                self.write_elements(data, first)
            }
            (State::Untyped(length, items), _) => {
                self.check_range("data", first, u64::from(first) + u64::from(count))?;
                let items = items.unwrap_or_else(|| Array::new_with_length(length));
                (first..).zip(Array::from(data).iter()).for_each(|(at, item)| items.set(at, item));
                self.0.replace(State::Untyped(length, Some(items)));
                Ok(())
            }
            (State::Array(bytes, form), class) => {
                let ty = match (&form, class) {
                    (Form::Unknown, Some(class)) => Form::Typed(class).ty(),
                    _ => form.ty(),
                };
                let copy = reading::copy_of("data", data, &ty)?;
                let (given, stride) = (copy.bytes(), form.stride());
                if matches!(form, Form::Plain(_)) && !given.len().is_multiple_of(stride) {
                    return Err(Failure::expected(
                        "data",
                        format!("elements of {stride} bytes"),
                        data,
                    ));
                }
                self.check_range(
                    "data",
                    first,
                    u64::from(first) + given.len().div_ceil(stride) as u64,
                )?;
                Ok(bytes.write_at(first as usize * stride, given)?)
            }
            _ => Err(destroyed("resident")),
        }
    }

    /// Lends it as an input of a type, which gives an untyped array its layout.
    pub(crate) fn lend(&self, name: &str, ty: &Type) -> Result<Lent> {
        let element = if let Type::Array(array) = ty { &array.element } else { ty };
        match self.state() {
            State::Untyped(..)
                if element.contents().intersects(Contents::UNSIZED | Contents::HANDLE) =>
            {
                Err(Failure::input(name, format!("expected {ty}, but this is a resident list")))
            }
            State::Untyped(length, items) => {
                let class = Class::of_elements(element).filter(|_| items.is_none());
                let form = class.map_or_else(|| Form::Plain(element.clone()), Form::Typed);
                let state = match items {
                    Some(items) => State::Array(Rc::new(filled(name, &items, &form)?), form),
                    None => zeroed(length, form)?,
                };
                self.0.replace(state);
                self.lend(name, ty)
            }
            State::Array(bytes, Form::Typed(class)) => {
                class.check(name, ty).map(|()| Lent::Array(bytes))
            }
            State::Array(_, Form::Plain(own))
                if own != *element && lanes(&own) != lanes(element) =>
            {
                let problem = format!(
                    "expected {ty}, but an earlier call laid this array out for {own}; make another"
                );
                Err(Failure::input(name, problem))
            }
            State::Array(bytes, _) => Ok(Lent::Array(bytes)),
            State::Texture(texture) => Ok(Lent::Texture(texture)),
            State::Destroyed => Err(destroyed(name)),
        }
    }
}

/// An array with some items. A hole among them is an element of zeros that was never written.
fn filled(name: &str, items: &Array, form: &Form) -> Result<Resident<u8>> {
    let (ty, stride) = (form.ty(), form.stride());
    let bytes = Resident::zeroed(make_room(name, u64::from(items.length()) * stride as u64)?);
    let is_written = |at: &u32| js_sys::Reflect::has(items, &(*at).into()).unwrap_or(false);
    let mut start = 0;
    while let Some(first) = (start..items.length()).find(is_written) {
        start = (first..items.length()).find(|at| !is_written(at)).unwrap_or(items.length());
        let part = if first == 0 { name.to_owned() } else { format!("{name}.slice({first})") };
        let copy = reading::copy_of(&part, &items.slice(first, start), &ty)?;
        bytes.write_at(first as usize * stride, copy.bytes())?;
    }
    Ok(bytes)
}

/// The stride of an element, and the offset and type of each of its lanes.
fn lanes(element: &Type) -> (u32, Vec<(usize, Scalar)>) {
    let mut lanes = Vec::new();
    encode::for_each_lane(element, (0, 0), Rules::Storage, &mut |at, lane| lanes.push((at, lane)));
    (array_of(element).stride(Rules::Storage), lanes)
}
