//! Typed arrays.

use js_sys::{Array, ArrayBuffer, DataView, Function, Reflect, Uint8Array, Uint32Array};
use typeshade_call::foreign::{Class, OwnedArg};
use typeshade_ir::Type;
use typeshade_ir::layout::Rules;
use typeshade_runtime::encode;
use wasm_bindgen::{JsCast, JsValue};

use crate::failure::{Failure, Result, make_room};
use crate::js;

/// Fails unless a class holds a type.
pub fn check(name: &str, class: Class, ty: &Type) -> Result<()> {
    match Class::holding(ty).next().filter(|_| !class.holds(ty)) {
        Some(wanted) => {
            let problem = format!("{ty} takes {}, but this is {}", wanted.name, class.name);
            Err(Failure::input(name, problem))
        }
        None => Ok(()),
    }
}

/// A new typed array with a copy of some bytes.
pub fn make(class: Class, bytes: &[u8]) -> Result<JsValue> {
    let class: Function = js::get(&js_sys::global(), class.name)?.unchecked_into();
    Ok(Reflect::construct(&class, &Array::of1(&Uint8Array::from(bytes).buffer()))?)
}

/// The bytes of a typed array or a `DataView`.
pub struct View {
    /// `None` for a `DataView`, whose bytes may stand for anything.
    pub class: Option<Class>,
    bytes: Uint8Array,
}

impl View {
    pub fn of(value: &JsValue) -> Option<View> {
        let tag = ArrayBuffer::is_view(value).then(|| js::tag(value)).flatten()?;
        let class = Class::named(&tag);
        if class.is_none() && tag != "DataView" {
            return None;
        }
        // No view can be made of a buffer that has been transferred.
        let size = js::get(value, "byteLength").ok().and_then(|size| js::whole(&size));
        let bytes = match size.filter(|size| *size > 0) {
            Some(size) => {
                let view: &DataView = value.unchecked_ref();
                let start = view.byte_offset() as u32;
                Uint8Array::new_with_byte_offset_and_length(&view.buffer(), start, size)
            }
            None => Uint8Array::new_with_length(0),
        };
        Some(View { class, bytes })
    }

    pub fn size(&self) -> usize {
        self.bytes.length() as usize
    }

    /// Whether it is a value of a type, laid out as in a storage buffer.
    pub fn is_laid_out_as(&self, ty: &Type) -> bool {
        let has_size = match encode::unsized_tail(ty, Rules::Storage) {
            Some((start, stride)) => {
                self.size().checked_sub(start).is_some_and(|rest| rest.is_multiple_of(stride))
            }
            None => self.size() == ty.layout(Rules::Storage).size as usize,
        };
        has_size && self.class.is_none_or(|class| class.holds(ty))
    }

    pub fn overlaps(&self, other: &View) -> bool {
        let ends_after = |a: &View, b: &View| {
            u64::from(a.bytes.byte_offset()) + a.size() as u64 > u64::from(b.bytes.byte_offset())
        };
        self.bytes.buffer() == other.bytes.buffer()
            && ends_after(self, other)
            && ends_after(other, self)
    }

    /// Its bytes, in the module's memory. `name` is for errors.
    pub fn copy(&self, name: &str) -> Result<OwnedArg> {
        let (size, start) = (make_room(name, self.size() as u64)?, self.bytes.byte_offset());
        // Whole words go straight into memory that nothing has had to clear.
        let words = if size > 0 && size.is_multiple_of(4) && start.is_multiple_of(4) {
            let buffer = self.bytes.buffer();
            Uint32Array::new_with_byte_offset_and_length(&buffer, start, size as u32 / 4).to_vec()
        } else {
            let mut words = vec![0; size.div_ceil(4)];
            if size > 0 {
                self.bytes.copy_to(&mut bytemuck::cast_slice_mut(&mut words)[..size]);
            }
            words
        };
        Ok(OwnedArg::of_words(words, size))
    }

    /// Replaces its bytes.
    pub fn fill(&self, name: &str, bytes: &[u8]) -> Result<()> {
        if self.size() != bytes.len() {
            let problem = "it was resized or transferred during the call; await the call first";
            return Err(Failure::input(name, problem));
        }
        if !bytes.is_empty() {
            self.bytes.copy_from(bytes);
        }
        Ok(())
    }
}
