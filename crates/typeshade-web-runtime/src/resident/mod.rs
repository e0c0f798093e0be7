//! The handle of an array or a texture that stays on its device between calls.

mod array;
mod texture;
mod untyped;

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use typeshade_call::foreign::Class;
use typeshade_call::{Resident, ResidentTexture, wgpu};
use typeshade_ir::Type;
use wasm_bindgen::convert::TryFromJsValue;
use wasm_bindgen::prelude::*;

use self::array::{Form, LaidOut, check_range};
use self::texture::KeptTexture;
use self::untyped::Untyped;
use crate::device::DeviceHandle;
use crate::failure::{Failure, Result, make_room};
use crate::task::Task;
use crate::view::View;
use crate::{host, js};

/// A resident array or texture. Clones share it.
#[wasm_bindgen]
#[derive(Clone)]
pub struct ResidentHandle(Rc<RefCell<State>>);

#[derive(Clone)]
enum State {
    Untyped(Rc<RefCell<Untyped>>),
    Array(LaidOut),
    Texture(KeptTexture),
    Destroyed,
}

impl From<Untyped> for State {
    fn from(array: Untyped) -> State {
        State::Untyped(Rc::new(RefCell::new(array)))
    }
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

fn destroyed(name: &str) -> Failure {
    Failure::input(name, "it has been destroyed")
}

#[wasm_bindgen]
impl ResidentHandle {
    /// An array with the elements of a typed array, or of a list that nothing else holds.
    pub fn array(data: &JsValue) -> Result<ResidentHandle> {
        Ok(ResidentHandle::new(match View::of(data) {
            Some(view @ View { class: Some(class), .. }) => {
                State::Array(LaidOut::new(view.copy("data")?.into_resident(), Form::Typed(class)))
            }
            _ if data.is_array() => Untyped::list(data.unchecked_ref()).into(),
            _ => return Err(Failure::expected("data", "a typed array or a list", data)),
        }))
    }

    /// An array of zeros, with the elements of a class of typed array if one is named.
    pub fn zeros(length: &JsValue, class: Option<String>) -> Result<ResidentHandle> {
        let length = count_of("length", length)?;
        Ok(ResidentHandle::new(match class_named(class)? {
            Some(class) => State::Array(LaidOut::zeroed("length", length, Form::Typed(class))?),
            None => Untyped::zeros(length).into(),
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
        Ok(ResidentHandle::new(State::Array(LaidOut::new(bytes, form))))
    }

    /// A texture with the texels of an image.
    pub fn texture(source: &JsValue) -> Result<ResidentHandle> {
        Ok(ResidentHandle::new(State::Texture(KeptTexture::of(source)?)))
    }

    /// Another handle to it.
    pub fn share(&self) -> ResidentHandle {
        self.clone()
    }

    /// The number of an array's elements.
    pub fn length(&self) -> u32 {
        match self.state() {
            State::Untyped(array) => array.borrow().length,
            State::Array(array) => array.length(),
            _ => 0,
        }
    }

    /// The bytes that it takes. An array with no layout yet is guessed to hold vectors.
    pub fn size(&self) -> f64 {
        match self.state() {
            State::Untyped(array) => f64::from(array.borrow().length) * 16.0,
            State::Array(array) => array.bytes.len() as f64,
            State::Texture(texture) => texture.bytes as f64,
            State::Destroyed => 0.0,
        }
    }

    /// Reads a texture, or the elements of an array from `start` up to `end`.
    pub fn read(&self, start: JsValue, end: JsValue) -> Task {
        let this = self.clone();
        Task::new(move || match this.state() {
            State::Untyped(array) => array.borrow().read(this.range(&start, &end)?),
            State::Array(array) => array.read(this.range(&start, &end)?),
            State::Texture(texture) => texture.read(),
            State::Destroyed => Err(destroyed("resident")),
        })
    }

    /// Replaces the texels of a texture, or the elements of an array from `first` on. Nothing else
    /// may hold `data`.
    pub fn write(&self, data: JsValue, first: JsValue) -> Task {
        let this = self.clone();
        Task::new(move || {
            let first = count_of("first", &first)?;
            match (this.state(), js::length(&data)) {
                (State::Destroyed, _) => Err(destroyed("resident")),
                (State::Texture(texture), _) => texture.write(&data),
                (_, None) => Err(Failure::expected("data", "a typed array or a list", &data)),
                (State::Untyped(array), Some(count)) => {
                    array.borrow_mut().write(&data, first, count)
                }
                (State::Array(array), _) => array.write("data", &data, first),
            }?;
            Ok(JsValue::UNDEFINED)
        })
    }

    /// Gives an array's `GPUBuffer`.
    pub fn buffer(&self, device: &DeviceHandle) -> Task {
        let this = self.clone();
        device.task(move |device| {
            device.open_gpu()?;
            let buffer = match this.state() {
                State::Array(array) => array.bytes.buffer(&device.runtime)?,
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

impl ResidentHandle {
    fn new(state: State) -> ResidentHandle {
        ResidentHandle(Rc::new(RefCell::new(state)))
    }

    /// The handle of a value that is a resident.
    pub(crate) fn of(value: &JsValue) -> Result<Option<ResidentHandle>> {
        let handle = Some(host::handle_of(value)?).filter(|handle| !handle.is_undefined());
        Ok(handle.and_then(|handle| ResidentHandle::try_from_js_value(handle).ok()))
    }

    /// A copy, so that no borrow lasts while a task waits.
    fn state(&self) -> State {
        self.0.borrow().clone()
    }

    fn range(&self, start: &JsValue, end: &JsValue) -> Result<Range<u32>> {
        let (start, length) = (count_of("start", start)?, self.length());
        let end = if end.is_undefined() { length } else { count_of("end", end)? };
        check_range("range", start, end.into(), length).map(|()| start..end)
    }

    /// Lends it as an input of a type, which gives an untyped array its layout.
    pub(crate) fn lend(&self, name: &str, ty: &Type) -> Result<Lent> {
        match self.state() {
            State::Untyped(untyped) => {
                let array = untyped.borrow().lay_out(name, ty)?;
                self.0.replace(State::Array(array.clone()));
                Ok(Lent::Array(array.bytes))
            }
            State::Array(array) => array.check(name, ty).map(|()| Lent::Array(array.bytes)),
            State::Texture(texture) => Ok(Lent::Texture(texture.texels)),
            State::Destroyed => Err(destroyed(name)),
        }
    }
}
