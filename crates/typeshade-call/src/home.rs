//! The one buffer or texture that a resident has for life, once a host's own passes can reach it.
//!
//! Those may change it at any time, so it always counts as newer than the host's side. And whatever
//! changes the resident elsewhere is brought there before the call returns.

use typeshade_gpu::{Gpu, Unrecorded, wgpu};
use typeshade_ir::{Dimension, Type};

use crate::CallError;
use crate::memory::Memory;
use crate::mirror::Copy;

#[derive(Debug, Default)]
pub(crate) struct Home {
    pub place: Option<Copy>,
    /// What its buffer must be good for, besides what all are.
    pub usages: Option<wgpu::BufferUsages>,
}

/// What a resident is made as, if it is not on the device yet.
#[derive(Clone, Copy)]
pub(crate) enum Form<'t> {
    Buffer(&'t Type),
    Texture(Dimension),
}

impl Home {
    /// Keeps work out of any recording, unless there is a home for that to find later.
    pub fn at_once_if_none(&self) -> Option<Unrecorded> {
        self.place.is_none().then(Unrecorded::begin)
    }

    /// Makes a memory ready for use.
    pub fn enter(&self, memory: &mut Memory<'_>) {
        self.place.iter().for_each(|place| memory.mirror.adopt(place.clone()));
    }

    /// Brings the contents of a memory here.
    pub fn leave(&self, memory: &mut Memory<'_>) -> Result<(), CallError> {
        let Some(place) = self.place.as_ref().filter(|place| !memory.mirror.is(place)) else {
            return Ok(());
        };
        let copied = match (place, memory.mirror.buffer()) {
            (Copy::Buffer(home), Some(other)) => home.copy_from(other)?,
            _ => false,
        };
        match place {
            _ if copied => {}
            Copy::Buffer(home) => {
                _ = home.write(0, memory.on_host(false)?.bytes().unwrap_or_default())?
            }
            Copy::Image(home) => {
                memory.on_host(false)?.texture().map_or(Ok(()), |texture| home.write(texture))?
            }
        }
        memory.mirror.adopt(place.clone());
        Ok(place.gpu().flush()?)
    }

    /// Settles a memory on a device for good, in the buffer that it has there if that will do.
    pub fn settle(
        &mut self,
        memory: &mut Memory<'_>,
        gpu: &Gpu,
        form: Form<'_>,
    ) -> Result<&Copy, CallError> {
        let _at_once = Unrecorded::begin();
        let place = match (self.place.take(), memory.mirror.buffer(), form) {
            (Some(place), ..) => place,
            (_, _, Form::Texture(dimension)) => {
                Copy::Image(memory.mirror.image(gpu, &mut memory.host, dimension)?)
            }
            (_, Some(own), _) if own.gpu() == gpu => Copy::Buffer(own.with_usages(self.usages)?),
            (_, _, Form::Buffer(ty)) => {
                let bytes = memory.on_host(false)?.bytes().unwrap_or_default();
                Copy::Buffer(gpu.upload("a resident array", bytes, ty)?.with_usages(self.usages)?)
            }
        };
        let place = self.place.insert(place);
        if place.gpu() != gpu {
            return Err(CallError::Unsupported(
                "this resident lives on another `Gpu`; give every runtime a clone of the first"
                    .to_owned(),
            ));
        }
        memory.mirror.adopt(place.clone());
        gpu.flush()?;
        Ok(place)
    }
}
