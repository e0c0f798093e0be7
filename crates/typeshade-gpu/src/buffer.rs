//! Storage buffers that outlive one job.

use std::sync::Arc;

use typeshade_ir::Type;
use typeshade_ir::layout::Rules;
use typeshade_runtime::{Cancel, encode};

use crate::batch::STORAGE;
use crate::pool::Slice;
use crate::{Gpu, GpuError, repack};

/// The most bytes that one step of a transfer stages.
pub(crate) const TRANSFER: usize = 16 << 20;
/// Fewer bytes than this go up with the next submission.
const SMALL: usize = 1 << 18;

/// A value in device memory. Clones share it.
#[derive(Clone, Debug)]
pub struct Buffer {
    pub(crate) gpu: Gpu,
    raw: wgpu::Buffer,
    /// The bytes of the value. The buffer has more if that is less than a binding needs.
    pub(crate) size: usize,
    ty: Type,
    _owners: Arc<Release>,
}

/// Lets go of a buffer's cached bind groups when its last owner does.
#[derive(Debug)]
struct Release(Gpu, wgpu::Buffer);

impl Drop for Release {
    fn drop(&mut self) {
        self.0.0.pool.release(&self.1);
    }
}

/// The bytes that are bound for so many of a type: whole words, with at least one element of an
/// unsized array.
fn bound_size(size: usize, ty: &Type) -> u64 {
    let layout = ty.layout(Rules::Storage);
    let tail = encode::unsized_tail(ty, Rules::Storage);
    let least = tail.map_or(layout.size as usize, |(start, stride)| {
        (start + stride).next_multiple_of(layout.align as usize)
    });
    size.max(least).next_multiple_of(4) as u64
}

impl Gpu {
    /// A buffer of so many zero bytes. `name` is for errors.
    pub fn zeroed(&self, name: &str, size: usize, ty: &Type) -> Result<Buffer, GpuError> {
        let allowed =
            self.0.limits.max_storage_buffer_binding_size.min(self.0.limits.max_buffer_size);
        GpuError::check(size as u64, allowed, || format!("the size of `{name}` in bytes"))?;
        let descriptor = wgpu::BufferDescriptor {
            label: Some(name),
            size: bound_size(size, ty),
            usage: STORAGE | wgpu::BufferUsages::VERTEX | wgpu::BufferUsages::INDEX,
            mapped_at_creation: false,
        };
        let raw = self.guarded(|| Ok(self.device().create_buffer(&descriptor)))?;
        let _owners = Arc::new(Release(self.clone(), raw.clone()));
        Ok(Buffer { gpu: self.clone(), raw, size, ty: ty.clone(), _owners })
    }

    /// A buffer with the host's bytes of a value.
    pub fn upload(&self, name: &str, bytes: &[u8], ty: &Type) -> Result<Buffer, GpuError> {
        let buffer = self.zeroed(name, bytes.len(), ty)?;
        let bytes = self.bytes_to_device(bytes, ty, Rules::Storage);
        let (staged, rest) = bytes.split_at(bytes.len() - bytes.len() % SMALL);
        for (step, part) in staged.chunks(TRANSFER).enumerate() {
            self.batch(|batch| {
                let from = batch.stage([part].into_iter(), part.len())?;
                batch.copy(&from, &buffer.slice().part((step * TRANSFER) as u64, from.size));
                Ok(())
            })?;
        }
        self.defer(|_| {
            self.write_bytes(&buffer.raw, staged.len() as u64, rest);
            Ok(())
        })?;
        Ok(buffer)
    }
}

impl Buffer {
    /// The wgpu buffer, for the host's own passes. Its doubles are as [`Gpu::doubles`] says.
    pub fn raw(&self) -> &wgpu::Buffer {
        &self.raw
    }

    /// The device that it is on.
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// Whether it can be bound as a type on a device, without going through the host.
    pub fn suits(&self, gpu: &Gpu, ty: &Type) -> bool {
        let plain = !gpu.splits(ty) && !gpu.splits(&self.ty);
        self.gpu == *gpu
            && (plain || *ty == self.ty)
            && self.raw.size() == bound_size(self.size, ty)
    }

    /// The same buffer, of which a job is given only so many bytes, as a type that it suits.
    #[must_use]
    pub fn prefix(self, size: usize, ty: &Type) -> Buffer {
        Buffer { size: size.min(self.size), ty: ty.clone(), ..self }
    }

    pub(crate) fn slice(&self) -> Slice {
        let size = bound_size(self.size, &self.ty).min(self.raw.size());
        Slice { buffer: self.raw.clone(), offset: 0, size }
    }

    /// How many more elements its binding has than its unsized array.
    pub(crate) fn spare_elements(&self, ty: &Type) -> u32 {
        let tail = encode::unsized_tail(ty, Rules::Storage);
        tail.map_or(0, |(_, stride)| ((self.slice().size as usize - self.size) / stride) as u32)
    }

    /// Waits for all work on it, and brings the bytes that it was made from up to date.
    pub fn download(&self, bytes: &mut [u8]) -> Result<(), GpuError> {
        let before = self.gpu.splits(&self.ty).then(|| bytes.to_vec());
        let size = bytes.len().next_multiple_of(4);
        let ask = |start: usize| {
            let from = self.slice().part(start as u64, TRANSFER.min(size - start) as u64);
            let reading = self.gpu.defer(|batch| Ok(batch.read(&from)))?;
            self.gpu.flush().map(|()| reading)
        };
        // Each step is on its way while the one before it is copied.
        let mut readings = (0..size).step_by(TRANSFER).map(ask).peekable();
        for part in bytes.chunks_mut(TRANSFER) {
            let Some(reading) = readings.next() else { break };
            readings.peek();
            reading?.wait(&Cancel::default(), |read| part.copy_from_slice(&read[..part.len()]))?;
        }
        if let Some(before) = before {
            repack::to_host_keeping(bytes, &before, &self.ty);
        }
        Ok(())
    }

    /// Makes it hold zeros, if it can stand for so many bytes of a type on a device.
    pub fn cleared(self, gpu: &Gpu, size: usize, ty: &Type) -> Result<Option<Buffer>, GpuError> {
        if self.gpu != *gpu || self.raw.size() != bound_size(size, ty) {
            return Ok(None);
        }
        gpu.defer(|batch| {
            batch.encoder().clear_buffer(&self.raw, 0, None);
            Ok(())
        })?;
        Ok(Some(Buffer { size, ty: ty.clone(), ..self }))
    }

    /// A copy on the same device.
    pub fn duplicate(&self) -> Result<Buffer, GpuError> {
        let copy = self.gpu.zeroed("a copy", self.size, &self.ty)?;
        self.gpu.batch(|batch| {
            batch.encoder().copy_buffer_to_buffer(&self.raw, 0, &copy.raw, 0, None);
            Ok(())
        })?;
        Ok(copy)
    }
}
