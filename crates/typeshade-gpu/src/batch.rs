//! One submission to the queue, with its short-lived buffers and what it reads back.

use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use typeshade_runtime::Cancel;
use wgpu::BufferUsages as Usage;

use crate::{Gpu, GpuError};

/// The bytes of spare buffers that a device keeps.
const POOL_BYTES: u64 = 160 << 20;
/// The size of a buffer in which a batch gathers its uniforms.
const UNIFORM_CHUNK: usize = 4096;
/// How long a wait polls before it sleeps. Waking up takes longer than a small dispatch.
const SPIN: Duration = Duration::from_millis(2);
/// How long a wait sleeps before it looks at the cancel flag.
const NAP: Duration = Duration::from_millis(20);

pub(crate) const STORAGE: Usage = Usage::STORAGE.union(Usage::COPY_SRC).union(Usage::COPY_DST);

/// Spare buffers. The queue runs in order, so one is free again as soon as its batch is submitted.
#[derive(Debug, Default)]
pub(crate) struct Pool(Mutex<Vec<wgpu::Buffer>>);

/// A buffer with stale contents that goes back to the pool.
#[derive(Debug)]
struct Pooled {
    buffer: wgpu::Buffer,
    /// `None` while it is not fit to be used again.
    pool: Option<Arc<Pool>>,
}

impl Drop for Pooled {
    fn drop(&mut self) {
        let Some(pool) = &self.pool else { return };
        let mut spare = pool.0.lock().unwrap_or_else(PoisonError::into_inner);
        if spare.iter().map(wgpu::Buffer::size).sum::<u64>() + self.buffer.size() <= POOL_BYTES {
            spare.push(self.buffer.clone());
        }
    }
}

/// A range of a buffer.
#[derive(Clone, Debug)]
pub(crate) struct Slice {
    pub buffer: wgpu::Buffer,
    pub offset: u64,
    pub size: u64,
}

impl Slice {
    pub fn part(&self, offset: u64, size: u64) -> Slice {
        Slice { buffer: self.buffer.clone(), offset: self.offset + offset, size }
    }

    pub fn binding(&self) -> wgpu::BindingResource<'_> {
        let size = wgpu::BufferSize::new(self.size);
        wgpu::BindingResource::Buffer(wgpu::BufferBinding {
            buffer: &self.buffer,
            offset: self.offset,
            size,
        })
    }
}

pub(crate) struct Batch<'g> {
    pub gpu: &'g Gpu,
    pub encoder: wgpu::CommandEncoder,
    held: Vec<Pooled>,
    uniforms: Vec<(wgpu::Buffer, Vec<u8>)>,
}

/// The buffers of a submitted batch, which keep their contents until this is dropped.
pub(crate) struct Submitted(#[expect(dead_code, reason = "only held")] Vec<Pooled>);

impl<'g> Batch<'g> {
    pub fn new(gpu: &'g Gpu) -> Batch<'g> {
        let encoder = gpu.device().create_command_encoder(&Default::default());
        Batch { gpu, encoder, held: Vec::new(), uniforms: Vec::new() }
    }

    fn take(&self, size: u64, usage: Usage) -> Pooled {
        let pool = self.gpu.0.pool.clone();
        let size = if size > POOL_BYTES / 2 { size } else { size.max(256).next_power_of_two() };
        let spare = {
            let mut spare = pool.0.lock().unwrap_or_else(PoisonError::into_inner);
            let found =
                spare.iter().position(|buffer| buffer.size() == size && buffer.usage() == usage);
            found.map(|at| spare.swap_remove(at))
        };
        let descriptor =
            wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false };
        Pooled {
            buffer: spare.unwrap_or_else(|| self.gpu.device().create_buffer(&descriptor)),
            pool: Some(pool),
        }
    }

    fn hold(&mut self, size: u64, usage: Usage) -> Slice {
        let pooled = self.take(size, usage);
        let buffer = pooled.buffer.clone();
        self.held.push(pooled);
        Slice { buffer, offset: 0, size }
    }

    /// A storage buffer whose first `cleared` bytes are zero.
    pub fn scratch(&mut self, size: u64, cleared: u64) -> Slice {
        let slice = self.hold(size, STORAGE);
        if cleared > 0 {
            self.encoder.clear_buffer(&slice.buffer, 0, Some(cleared));
        }
        slice
    }

    pub fn storage(&mut self, contents: &[u8]) -> Slice {
        let slice = self.hold(contents.len() as u64, STORAGE);
        self.gpu.queue().write_buffer(&slice.buffer, 0, contents);
        slice
    }

    pub fn uniform(&mut self, contents: &[u8]) -> Slice {
        let align = self.gpu.0.limits.min_uniform_buffer_offset_alignment as usize;
        let size = contents.len().next_multiple_of(16);
        let fits =
            |(_, bytes): &(_, Vec<u8>)| bytes.len().next_multiple_of(align) + size <= UNIFORM_CHUNK;
        if !self.uniforms.last().is_some_and(fits) {
            let chunk = self.hold(size.max(UNIFORM_CHUNK) as u64, Usage::UNIFORM | Usage::COPY_DST);
            self.uniforms.push((chunk.buffer, Vec::new()));
        }
        let last = self.uniforms.len() - 1;
        let (buffer, bytes) = &mut self.uniforms[last];
        let offset = bytes.len().next_multiple_of(align);
        bytes.resize(offset + size, 0);
        bytes[offset..][..contents.len()].copy_from_slice(contents);
        Slice { buffer: buffer.clone(), offset: offset as u64, size: size as u64 }
    }

    /// Reads back what `copy` puts in a buffer of so many bytes.
    pub fn read_with(
        &mut self,
        size: u64,
        copy: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
    ) -> Reading {
        let mut staging = self.take(size, Usage::MAP_READ | Usage::COPY_DST);
        staging.pool = None;
        copy(&mut self.encoder, &staging.buffer);
        let mapped = Arc::new(OnceLock::new());
        let flag = mapped.clone();
        self.encoder.map_buffer_on_submit(
            &staging.buffer,
            wgpu::MapMode::Read,
            ..size,
            move |done| _ = flag.set(done.is_ok()),
        );
        Reading { gpu: self.gpu.clone(), staging, size, mapped }
    }

    /// Reads back a range, as it is after the commands so far.
    pub fn read(&mut self, from: &Slice) -> Reading {
        self.read_with(from.size, |encoder, staging| {
            encoder.copy_buffer_to_buffer(&from.buffer, from.offset, staging, 0, from.size);
        })
    }

    pub fn submit(self) -> Submitted {
        for (buffer, bytes) in &self.uniforms {
            self.gpu.queue().write_buffer(buffer, 0, bytes);
        }
        self.gpu.queue().submit([self.encoder.finish()]);
        Submitted(self.held)
    }
}

/// Bytes on their way to the host.
#[derive(Debug)]
pub(crate) struct Reading {
    gpu: Gpu,
    staging: Pooled,
    size: u64,
    mapped: Arc<OnceLock<bool>>,
}

impl Reading {
    pub fn has_arrived(&self) -> bool {
        self.mapped.get().is_some()
    }

    /// Waits for the bytes, whose batch has been submitted.
    pub fn wait<T>(&self, cancel: &Cancel, look: impl FnOnce(&[u8]) -> T) -> Result<T, GpuError> {
        self.gpu.wait_until(cancel, || self.has_arrived())?;
        let bytes = (self.mapped.get() == Some(&true))
            .then(|| self.staging.buffer.get_mapped_range(..self.size));
        Ok(look(&bytes.and_then(Result::ok).ok_or_else(|| self.gpu.lost())?))
    }

    pub fn words(&self, cancel: &Cancel) -> Result<Vec<u32>, GpuError> {
        self.wait(cancel, bytemuck::pod_collect_to_vec)
    }
}

impl Drop for Reading {
    fn drop(&mut self) {
        if self.mapped.get() == Some(&true) {
            let unmap = || Ok(self.staging.buffer.unmap());
            self.staging.pool = self.gpu.guarded(unmap).ok().map(|()| self.gpu.0.pool.clone());
        }
    }
}

impl Gpu {
    /// Records and submits one batch.
    pub(crate) fn batch<T>(
        &self,
        record: impl FnOnce(&mut Batch<'_>) -> Result<T, GpuError>,
    ) -> Result<(T, Submitted), GpuError> {
        self.guarded(|| {
            let mut batch = Batch::new(self);
            Ok((record(&mut batch)?, batch.submit()))
        })
    }

    fn wait_until(&self, cancel: &Cancel, done: impl Fn() -> bool) -> Result<(), GpuError> {
        let spin_until = Instant::now() + if self.is_hardware() { SPIN } else { Duration::ZERO };
        while !done() {
            if cancel.flag().load(Ordering::Relaxed) {
                return Err(GpuError::Cancelled);
            }
            let nap = wgpu::PollType::Wait { submission_index: None, timeout: Some(NAP) };
            let poll = if Instant::now() < spin_until { wgpu::PollType::Poll } else { nap };
            // wgpu panics when a poll finds the device lost.
            let polled =
                std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| self.device().poll(poll)));
            if !matches!(polled, Ok(Ok(_) | Err(wgpu::PollError::Timeout))) {
                return Err(self.lost());
            }
        }
        Ok(())
    }

    /// Waits until all work so far is done.
    pub fn wait(&self, cancel: &Cancel) -> Result<(), GpuError> {
        let done = Arc::new(OnceLock::new());
        let flag = done.clone();
        self.queue().on_submitted_work_done(move || _ = flag.set(()));
        self.wait_until(cancel, || done.get().is_some())?;
        self.guarded(|| Ok(()))
    }
}
