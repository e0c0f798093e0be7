//! One submission to the queue, with its short-lived buffers and what it reads back.

use std::sync::atomic::Ordering;
use std::sync::{Arc, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use typeshade_runtime::Cancel;
use wgpu::BufferUsages as Usage;

use crate::pool::{Deferred, KEPT, Pooled, Slice};
use crate::{Gpu, GpuError};

/// The size that all small buffers are rounded up to, so that they can stand in for each other.
const LEAST_POOLED: u64 = 256;
/// The size above which a buffer is not rounded up.
const MOST_ROUNDED: u64 = 64 << 20;
/// How long a wait polls before it sleeps. Waking up takes longer than a small dispatch.
const SPIN: Duration = Duration::from_millis(2);
/// How long a wait sleeps before it looks at the cancel flag.
const NAP: Duration = Duration::from_millis(20);

/// The most jobs in one submission, which costs as much as recording several of them.
const JOBS_PER_SUBMISSION: usize = 16;
/// The bytes of short-lived buffers past which a submission does not wait for more jobs.
const DEFERRED_BYTES: u64 = 16 << 20;

pub(crate) const STORAGE: Usage = Usage::STORAGE.union(Usage::COPY_SRC).union(Usage::COPY_DST);

pub(crate) struct Batch<'g> {
    pub gpu: &'g Gpu,
    commands: Deferred,
}

/// The buffers of a submitted batch, which keep their contents until this is dropped.
pub(crate) struct Submitted(#[expect(dead_code, reason = "only held")] Vec<Pooled>);

impl<'g> Batch<'g> {
    pub fn new(gpu: &'g Gpu) -> Batch<'g> {
        let encoder = gpu.device().create_command_encoder(&Default::default());
        Batch { gpu, commands: Deferred { pass: None, encoder, held: Vec::new(), jobs: 0 } }
    }

    pub fn encoder(&mut self) -> &mut wgpu::CommandEncoder {
        self.commands.pass = None;
        &mut self.commands.encoder
    }

    pub fn pass(&mut self) -> &mut wgpu::ComputePass<'static> {
        let Deferred { pass, encoder, .. } = &mut self.commands;
        pass.get_or_insert_with(|| {
            encoder.begin_compute_pass(&Default::default()).forget_lifetime()
        })
    }

    pub fn copy(&mut self, from: &Slice, to: &Slice) {
        self.encoder().copy_buffer_to_buffer(
            &from.buffer,
            from.offset,
            &to.buffer,
            to.offset,
            from.size,
        );
    }

    fn take(&self, size: u64, usage: Usage) -> Pooled {
        let pool = self.gpu.0.pool.clone();
        let size =
            if size > MOST_ROUNDED { size } else { size.max(LEAST_POOLED).next_power_of_two() };
        let spare = {
            let mut spare = pool.spare.lock().unwrap_or_else(PoisonError::into_inner);
            let found =
                spare.iter().position(|buffer| buffer.size() == size && buffer.usage() == usage);
            found.map(|at| spare.swap_remove(at))
        };
        Pooled { buffer: spare.unwrap_or_else(|| self.create(size, usage)), pool: Some(pool) }
    }

    fn create(&self, size: u64, usage: Usage) -> wgpu::Buffer {
        self.gpu.device().create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage,
            mapped_at_creation: false,
        })
    }

    fn hold(&mut self, size: u64, usage: Usage) -> Slice {
        let size = size.next_multiple_of(4);
        let pooled = self.take(size, usage);
        let buffer = pooled.buffer.clone();
        self.commands.held.push(pooled);
        Slice { buffer, offset: 0, size }
    }

    /// A storage buffer whose first `cleared` bytes are zero.
    pub fn scratch(&mut self, size: u64, cleared: u64) -> Slice {
        let slice = self.hold(size, STORAGE);
        if cleared > 0 {
            self.encoder().clear_buffer(&slice.buffer, 0, Some(cleared));
        }
        slice
    }

    pub fn storage(&mut self, contents: &[u8]) -> Slice {
        let slice = self.hold(contents.len() as u64, STORAGE);
        self.gpu.write_bytes(&slice.buffer, 0, contents);
        slice
    }

    /// A uniform buffer that is never written again, so that the next job with the same bytes can
    /// skip the transfer.
    pub fn uniform(&mut self, contents: &[u8]) -> Slice {
        let size = contents.len().next_multiple_of(16) as u64;
        let mut known = self.gpu.0.pool.uniforms.lock().unwrap_or_else(PoisonError::into_inner);
        let buffer = known.get(contents).cloned().unwrap_or_else(|| {
            let buffer = self.create(size, Usage::UNIFORM | Usage::COPY_DST);
            self.gpu.queue().write_buffer(
                &buffer,
                0,
                &[contents, &[0; 16][..size as usize - contents.len()]].concat(),
            );
            if known.len() >= KEPT {
                known.clear();
            }
            known.insert(contents.to_vec(), buffer.clone());
            buffer
        });
        Slice { buffer, offset: 0, size }
    }

    /// Reads back what `copy` puts in a buffer of so many bytes.
    pub fn read_with(
        &mut self,
        size: u64,
        copy: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
    ) -> Reading {
        let mut staging = self.take(size, Usage::MAP_READ | Usage::COPY_DST);
        staging.pool = None;
        copy(self.encoder(), &staging.buffer);
        let mapped = Arc::new(OnceLock::new());
        let flag = mapped.clone();
        self.encoder().map_buffer_on_submit(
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
        let Deferred { pass, encoder, held, .. } = self.commands;
        drop(pass);
        self.gpu.queue().submit([encoder.finish()]);
        Submitted(held)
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
            let unmap = || {
                self.staging.buffer.unmap();
                Ok(())
            };
            self.staging.pool = self.gpu.guarded(unmap).ok().map(|()| self.gpu.0.pool.clone());
        }
    }
}

impl Gpu {
    /// Queues a write of any number of bytes. The rest of their last word becomes zero.
    pub(crate) fn write_bytes(&self, buffer: &wgpu::Buffer, offset: u64, bytes: &[u8]) {
        let (whole, rest) = bytes.split_at(bytes.len() & !3);
        self.queue().write_buffer(buffer, offset, whole);
        if !rest.is_empty() {
            let mut last = [0; 4];
            last[..rest.len()].copy_from_slice(rest);
            self.queue().write_buffer(buffer, offset + whole.len() as u64, &last);
        }
    }

    /// Records and submits one batch.
    pub(crate) fn batch<T>(
        &self,
        record: impl FnOnce(&mut Batch<'_>) -> Result<T, GpuError>,
    ) -> Result<(T, Submitted), GpuError> {
        self.flush()?;
        self.guarded(|| {
            let mut batch = Batch::new(self);
            Ok((record(&mut batch)?, batch.submit()))
        })
    }

    /// Records a job that starts no batch of its own, and may leave it for [`Gpu::flush`] to submit.
    pub(crate) fn defer<T>(
        &self,
        record: impl FnOnce(&mut Batch<'_>) -> Result<T, GpuError>,
    ) -> Result<T, GpuError> {
        let mut deferred = self.0.deferred.lock().unwrap_or_else(PoisonError::into_inner);
        let earlier = deferred.as_ref().map_or(0, |commands| commands.jobs);
        let recorded = self.guarded(|| {
            let mut batch = deferred
                .take()
                .map_or_else(|| Batch::new(self), |commands| Batch { gpu: self, commands });
            let recorded = record(&mut batch);
            batch.commands.jobs += 1;
            let bytes: u64 = batch.commands.held.iter().map(|held| held.buffer.size()).sum();
            match batch.commands.jobs < JOBS_PER_SUBMISSION && bytes < DEFERRED_BYTES {
                true => *deferred = Some(batch.commands),
                false => drop(batch.submit()),
            }
            Ok(recorded)
        });
        recorded.map_err(|error| {
            *deferred = None;
            if earlier > 0 { self.abandon(&error) } else { error }
        })?
    }

    /// Submits the jobs that are waiting for others to share a submission.
    pub fn flush(&self) -> Result<(), GpuError> {
        let mut deferred = self.0.deferred.lock().unwrap_or_else(PoisonError::into_inner);
        let Some(commands) = deferred.take() else { return Ok(()) };
        self.guarded(|| Ok(Batch { gpu: self, commands }.submit()))
            .map(drop)
            .map_err(|error| self.abandon(&error))
    }

    fn wait_until(&self, cancel: &Cancel, done: impl Fn() -> bool) -> Result<(), GpuError> {
        if !done() {
            self.flush()?;
        }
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
        self.flush()?;
        let done = Arc::new(OnceLock::new());
        let flag = done.clone();
        self.queue().on_submitted_work_done(move || _ = flag.set(()));
        self.wait_until(cancel, || done.get().is_some())?;
        self.guarded(|| Ok(()))
    }
}
