//! What a host with its own wgpu passes does with runtimes and residents.

use bytemuck::Pod;
use typeshade_gpu::{Buffer, Gpu, Image, usage_names, wgpu};
use typeshade_ir::{Dimension, Type};

use crate::home::Form;
use crate::host::Host;
use crate::memory::Memory;
use crate::mirror::Copy;
use crate::resident::{Kept, Shared};
use crate::{CallError, Resident, ResidentTexture, Runtime};

impl Kept {
    /// A recorded call runs at a time that only the host knows, so its residents get their homes.
    pub fn prepare(&mut self, runtime: &Runtime, ty: &Type) -> Result<(), CallError> {
        let form =
            if let Type::Texture(ty) = ty { Form::Texture(ty.dimension) } else { Form::Buffer(ty) };
        runtime
            .recorder()
            .map_or(Ok(()), |gpu| self.home.settle(&mut self.memory, gpu, form).map(drop))
    }
}

impl Runtime {
    /// Does some work, whose calls on this thread are recorded into the host's encoder instead of
    /// being submitted. They run on the GPU, when and if the host submits that.
    ///
    /// Such a call cannot wait, so it returns nothing, logs nothing and writes only residents. One that
    /// would have to wait fails, perhaps after recording some steps. A call without any resident is
    /// made at once, as it would be outside. [`Resident::write`], [`Resident::write_at`] and
    /// [`Resident::read_later`] are recorded too, once that
    /// array has been in such a call or has given out its buffer.
    pub fn record<T>(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        work: impl FnOnce() -> Result<T, CallError>,
    ) -> Result<T, CallError> {
        self.gpu()?.record(encoder, work)
    }

    pub(crate) fn is_recording(&self) -> bool {
        self.recorder().is_some()
    }

    /// The device, if this thread is recording for it.
    pub(crate) fn recorder(&self) -> Option<&Gpu> {
        self.device.get()?.as_ref().ok().filter(|gpu| gpu.is_recording())
    }
}

fn words() -> Type {
    Type::array(Type::U32, None)
}

impl<T: Pod> Resident<T> {
    /// An array that is the host's own buffer, without a copy. A use that its usages do not allow is
    /// an error: the CPU needs `COPY_SRC`, and `COPY_DST` to write it.
    pub fn wrap(runtime: &Runtime, buffer: &wgpu::Buffer) -> Result<Resident<T>, CallError> {
        Resident::wrap_slice(runtime, buffer.slice(..))
    }

    /// The same for a part of a buffer, which starts at a multiple of the device's
    /// alignments for bindings, as 256 is. Bytes after its last whole element are no part of it.
    pub fn wrap_slice(
        runtime: &Runtime,
        slice: wgpu::BufferSlice<'_>,
    ) -> Result<Resident<T>, CallError> {
        let resident = Resident::zeroed(slice.size() as usize / size_of::<T>().max(1));
        let buffer = Buffer::wrap(runtime.gpu()?, slice, resident.shared().size, &words())?;
        resident.shared().lock().home.place = Some(Copy::Buffer(buffer));
        Ok(resident)
    }

    /// Asks for more usages of its buffer, such as `INDIRECT` or `UNIFORM`, before that is handed out.
    /// It always has `STORAGE`, `VERTEX`, `INDEX`, `COPY_SRC` and `COPY_DST`.
    #[must_use]
    pub fn with_usages(self, usages: wgpu::BufferUsages) -> Resident<T> {
        *self.shared().lock().home.usages.get_or_insert(usages) |= usages;
        self
    }

    /// Its buffer on a runtime's device, for the host's own passes to read and write. It is the same
    /// for as long as the array lives, and holds the effects of every call and write that has returned.
    pub fn buffer(&self, runtime: &Runtime) -> Result<wgpu::Buffer, CallError> {
        self.buffer_on(runtime.gpu()?)
    }

    /// The same as [`Resident::buffer`], if it is on a GPU already.
    pub fn gpu_buffer(&self) -> Option<wgpu::Buffer> {
        let gpu = self.shared().lock().memory.mirror.buffer()?.gpu().clone();
        self.buffer_on(&gpu).ok()
    }

    fn buffer_on(&self, gpu: &Gpu) -> Result<wgpu::Buffer, CallError> {
        let Kept { memory, home } = &mut *self.shared().lock();
        let wanted = home.usages.unwrap_or(wgpu::BufferUsages::empty());
        match home.settle(memory, gpu, Form::Buffer(&words()))? {
            Copy::Buffer(buffer) if buffer.raw().usage().contains(wanted) => Ok(buffer.share()),
            _ => Err(CallError::Unsupported(format!(
                "its buffer lacks some of {}; ask for usages before it is handed out",
                usage_names(wanted)
            ))),
        }
    }
}

impl ResidentTexture {
    /// A texture that is the host's own, without a copy. It has one sample, and is `depth32float` or
    /// of a [`TextureFormat`](crate::TextureFormat). A use that its usages do not allow is an error.
    pub fn wrap(runtime: &Runtime, texture: &wgpu::Texture) -> Result<ResidentTexture, CallError> {
        let (image, blank) = Image::wrap(runtime.gpu()?, texture.clone())?;
        let shared = Shared::of(Memory::new(Host::OwnedTexture(Box::new(blank))));
        shared.lock().home.place = Some(Copy::Image(image));
        Ok(ResidentTexture(shared))
    }

    /// Its texture on a runtime's device, as [`Resident::buffer`] gives an array's buffer. It has every
    /// usage that its format allows. It is 2D, with any layers, unless a call has used it as another.
    pub fn texture(&self, runtime: &Runtime) -> Result<wgpu::Texture, CallError> {
        let Kept { memory, home } = &mut *self.0.lock();
        match (
            home.settle(memory, runtime.gpu()?, Form::Texture(Dimension::D2))?,
            memory.host.texture(),
        ) {
            (Copy::Image(image), Some(texture)) => {
                let main = image.main("a resident texture", texture, Dimension::D2)?;
                image.share();
                Ok(main)
            }
            _ => unreachable!("it is a texture"),
        }
    }
}
