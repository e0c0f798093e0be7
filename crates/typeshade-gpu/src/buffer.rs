//! Storage buffers that outlive one job.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use typeshade_ir::Type;
use typeshade_ir::layout::Rules;
use typeshade_runtime::encode;

use crate::batch::STORAGE;
use crate::pool::{Dropped, Slice};
use crate::{Gpu, GpuError, Unrecorded};

/// For a buffer of so many bytes, a device may well have no room.
const LARGE: usize = 64 << 20;

/// A value in device memory. Clones share it.
#[derive(Clone, Debug)]
pub struct Buffer {
    pub(crate) gpu: Gpu,
    /// All that may be bound.
    raw: Slice,
    /// The bytes of the value. The buffer has more if that is less than a binding needs.
    pub(crate) size: usize,
    pub(crate) ty: Type,
    owners: Arc<Release>,
}

/// Lets go of a buffer's cached bind groups when its last owner does.
#[derive(Debug)]
struct Release {
    gpu: Gpu,
    buffer: wgpu::Buffer,
    /// Whether the host may hold it too.
    is_shared: AtomicBool,
}

impl Drop for Release {
    fn drop(&mut self) {
        self.gpu.0.pool.release(&self.buffer);
        if !self.is_shared.load(Relaxed) {
            self.gpu.destroy_later(Dropped::Buffer(self.buffer.clone()));
        }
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

/// Usages as a host spells them.
pub fn usage_names(usages: wgpu::BufferUsages) -> String {
    Vec::from_iter(usages.iter_names().map(|(name, _)| name)).join(" and ")
}

impl Gpu {
    /// A buffer of so many zero bytes. `name` is for errors.
    pub fn zeroed(&self, name: &str, size: usize, ty: &Type) -> Result<Buffer, GpuError> {
        self.create_buffer(
            name,
            size,
            ty,
            STORAGE | wgpu::BufferUsages::VERTEX | wgpu::BufferUsages::INDEX,
        )
    }

    fn check_size(&self, name: &str, size: usize) -> Result<(), GpuError> {
        let allowed =
            self.0.limits.max_storage_buffer_binding_size.min(self.0.limits.max_buffer_size);
        GpuError::check(size as u64, allowed, || format!("the size of `{name}` in bytes"))
    }

    fn create_buffer(
        &self,
        name: &str,
        size: usize,
        ty: &Type,
        usage: wgpu::BufferUsages,
    ) -> Result<Buffer, GpuError> {
        self.check_size(name, size)?;
        let descriptor = wgpu::BufferDescriptor {
            label: Some(name),
            size: bound_size(size, ty),
            usage,
            mapped_at_creation: false,
        };
        let create = || Ok(self.device().create_buffer(&descriptor));
        let buffer = self.guarded_with(size >= LARGE, create)?;
        Ok(Buffer::over(self, Slice { buffer, offset: 0, size: descriptor.size }, size, ty))
    }
}

impl PartialEq for Buffer {
    fn eq(&self, other: &Buffer) -> bool {
        self.raw == other.raw
    }
}

impl Buffer {
    fn over(gpu: &Gpu, raw: Slice, size: usize, ty: &Type) -> Buffer {
        let owners =
            Release { gpu: gpu.clone(), buffer: raw.buffer.clone(), is_shared: false.into() };
        Buffer { gpu: gpu.clone(), raw, size, ty: ty.clone(), owners: Arc::new(owners) }
    }

    /// So many bytes from the start of a part of the host's own buffer.
    pub fn wrap(
        gpu: &Gpu,
        slice: wgpu::BufferSlice<'_>,
        size: usize,
        ty: &Type,
    ) -> Result<Buffer, GpuError> {
        let (buffer, offset) = (slice.buffer().clone(), slice.offset());
        let limits = &gpu.0.limits;
        let alignment = limits
            .min_storage_buffer_offset_alignment
            .max(limits.min_uniform_buffer_offset_alignment);
        gpu.check_size("the buffer", size)?;
        let problem = if !offset.is_multiple_of(alignment.into()) {
            format!(
                "this device binds no buffer from byte {offset}; start at a multiple of {alignment}"
            )
        } else if size == 0 || !size.is_multiple_of(4) {
            format!("its elements take {size} bytes; wrap one or more whole words")
        } else {
            let wrapped = Buffer::over(gpu, Slice { buffer, offset, size: size as u64 }, size, ty);
            wrapped.share();
            return Ok(wrapped);
        };
        Err(GpuError::Unfit(problem))
    }

    /// Only a buffer of the host's own can lack a usage.
    pub(crate) fn require(
        &self,
        usage: wgpu::BufferUsages,
        purpose: impl FnOnce() -> String,
    ) -> Result<(), GpuError> {
        let lack = || {
            GpuError::Unfit(format!(
                "a buffer needs {} to {}; create it with that",
                usage_names(usage - self.raw().usage()),
                purpose()
            ))
        };
        self.raw().usage().contains(usage).then_some(()).ok_or_else(lack)
    }

    pub(crate) fn require_source(&self) -> Result<(), GpuError> {
        self.require(wgpu::BufferUsages::COPY_SRC, || "be copied or read back".to_owned())
    }

    pub(crate) fn require_target(&self) -> Result<(), GpuError> {
        self.require(wgpu::BufferUsages::COPY_DST, || "be written from elsewhere".to_owned())
    }

    /// Whether another shares any bytes with it, if both are parts of one wgpu buffer.
    pub fn overlaps(&self, other: &Buffer) -> Option<bool> {
        let (own, other) = (&self.raw, &other.raw);
        (own.buffer == other.buffer).then_some(
            own.offset < other.offset + other.size && other.offset < own.offset + own.size,
        )
    }

    /// Whether it can be bound as a uniform of a type on a device, as it is.
    pub fn suits_uniform(&self, gpu: &Gpu, ty: &Type) -> bool {
        let is_plain = !ty.differs_as_uniform() && !ty.has_narrow();
        is_plain && self.raw().usage().contains(wgpu::BufferUsages::UNIFORM) && self.suits(gpu, ty)
    }

    /// The same buffer if it has these usages, and otherwise a copy that has them too.
    pub fn with_usages(&self, usages: Option<wgpu::BufferUsages>) -> Result<Buffer, GpuError> {
        let Some(usages) = usages.filter(|it| !self.raw().usage().contains(*it)) else {
            return Ok(self.clone());
        };
        if usages.intersects(wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::MAP_WRITE) {
            return Err(GpuError::Unfit(
                "a storage buffer cannot be mapped; use `read_later` and `write_at`".to_owned(),
            ));
        }
        let _at_once = Unrecorded::begin();
        let copy = self.gpu.create_buffer(
            "a resident array",
            self.size,
            &self.ty,
            self.raw().usage() | usages,
        )?;
        copy.copy_from(self).map(|_| copy)
    }

    /// The wgpu buffer, for the host's own passes. Its doubles are as [`Gpu::doubles`] says.
    pub fn share(&self) -> wgpu::Buffer {
        self.owners.is_shared.store(true, Relaxed);
        self.raw().clone()
    }

    /// The wgpu buffer, for as long as this lives.
    pub fn raw(&self) -> &wgpu::Buffer {
        &self.raw.buffer
    }

    /// The device that it is on.
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// Whether it can be bound as a type on a device, without going through the host.
    pub fn suits(&self, gpu: &Gpu, ty: &Type) -> bool {
        let plain = !gpu.splits(ty) && !gpu.splits(&self.ty);
        self.gpu == *gpu && (plain || *ty == self.ty) && self.raw.size >= bound_size(self.size, ty)
    }

    /// The same buffer, of which a job is given only so many bytes, as a type that it suits.
    #[must_use]
    pub fn prefix(self, size: usize, ty: &Type) -> Buffer {
        Buffer { size: size.min(self.size), ty: ty.clone(), ..self }
    }

    pub(crate) fn slice(&self) -> Slice {
        self.raw.part(0, bound_size(self.size, &self.ty).min(self.raw.size))
    }

    /// How many more elements its binding has than its unsized array.
    pub(crate) fn spare_elements(&self, ty: &Type) -> u32 {
        let tail = encode::unsized_tail(ty, Rules::Storage);
        tail.map_or(0, |(_, stride)| ((self.slice().size as usize - self.size) / stride) as u32)
    }

    /// Makes it hold zeros, if it can stand for so many bytes of a type on a device.
    pub fn cleared(self, gpu: &Gpu, size: usize, ty: &Type) -> Result<Option<Buffer>, GpuError> {
        if self.gpu != *gpu || self.raw.size != bound_size(size, ty) {
            return Ok(None);
        }
        gpu.defer(|batch| {
            batch.encoder().clear_buffer(self.raw(), self.raw.offset, Some(self.raw.size));
            Ok(())
        })?;
        Ok(Some(Buffer { size, ty: ty.clone(), ..self }))
    }

    /// A copy on the same device.
    pub fn duplicate(&self) -> Result<Buffer, GpuError> {
        let copy = self.gpu.create_buffer(
            "a copy",
            self.size,
            &self.ty,
            self.raw().usage() & wgpu::BufferUsages::UNIFORM | STORAGE,
        )?;
        copy.copy_from(self).map(|_| copy)
    }

    /// Takes the contents of a buffer as long, if that needs no trip through the host, and says so.
    pub fn copy_from(&self, other: &Buffer) -> Result<bool, GpuError> {
        let is_alike = other.suits(&self.gpu, &self.ty) && other.size == self.size;
        if is_alike {
            self.require_target().and(other.require_source())?;
            self.gpu.batch(|batch| {
                batch.copy(&other.raw.part(0, self.size.next_multiple_of(4) as u64), &self.raw);
                Ok(())
            })?;
        }
        Ok(is_alike)
    }
}
