//! One submission to the queue, with its short-lived buffers and what it reads back.

use std::ops::Range;
use std::sync::{Arc, OnceLock, PoisonError};

use typeshade_passes::device::FAULT_WORDS;
use typeshade_runtime::Cancel;
use wgpu::BufferUsages as Usage;

use crate::pool::{Deferred, Mapped, Mapping, Pooled, Slice, Staging};
use crate::{Gpu, GpuError};

/// The size that all small buffers are rounded up to, so that they can stand in for each other.
const LEAST_POOLED: u64 = 256;
/// The size above which a buffer is not rounded up.
const MOST_ROUNDED: u64 = 64 << 20;
/// The most jobs in one submission.
pub(crate) const MOST_JOBS: usize = 64;
/// The bytes of the buffer that holds all the small uniforms of a submission.
const UNIFORM_BYTES: usize = 1 << 16;
/// The largest uniform that counts as small.
const SMALL_UNIFORM: usize = 1 << 10;
/// No device needs a binding to start at a multiple of more than this.
const ALIGNMENT: usize = 256;
const FAULT_SLOT: u64 = (4 * FAULT_WORDS).next_multiple_of(ALIGNMENT) as u64;

pub(crate) const STORAGE: Usage = Usage::STORAGE.union(Usage::COPY_SRC).union(Usage::COPY_DST);

pub(crate) struct Batch<'g> {
    pub gpu: &'g Gpu,
    pub commands: Deferred,
}

/// The buffers of a submitted batch, which keep their contents until this is dropped.
#[derive(Default)]
pub(crate) struct Submitted(#[expect(dead_code, reason = "only held")] Vec<Arc<Pooled>>);

impl<'g> Batch<'g> {
    pub fn new(gpu: &'g Gpu) -> Batch<'g> {
        let encoder = gpu.device().create_command_encoder(&Default::default());
        let commands = Deferred {
            pass: None,
            encoder,
            held: Vec::new(),
            jobs: 0,
            uniforms: Vec::new(),
            uniform_ranges: Vec::new(),
            faults: None,
            is_hosts: false,
        };
        Batch { gpu, commands }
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
        // What is read back is in use for as long as it is not mapped.
        let is_hosts = self.commands.is_hosts && !usage.contains(Usage::MAP_READ);
        let spare = {
            let mut spare = pool.spare.lock().unwrap_or_else(PoisonError::into_inner);
            let found =
                spare.iter().position(|buffer| buffer.size() == size && buffer.usage() == usage);
            found.filter(|_| !is_hosts).map(|at| spare.swap_remove(at))
        };
        Pooled {
            buffer: spare.unwrap_or_else(|| self.create(size, usage)),
            pool: Some(pool),
            is_hosts,
        }
    }

    fn create(&self, size: u64, usage: Usage) -> wgpu::Buffer {
        self.gpu.device().create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage,
            mapped_at_creation: self.commands.is_hosts && usage.contains(Usage::MAP_WRITE),
        })
    }

    fn hold(&mut self, size: u64, usage: Usage) -> Slice {
        let size = size.next_multiple_of(4);
        let pooled = self.take(size, usage);
        let buffer = pooled.buffer.clone();
        self.commands.held.push(Arc::new(pooled));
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

    /// A buffer to copy from, which holds some rows of bytes a pitch apart. wgpu would make a new one
    /// for each write, and for a large one that takes longer than the copy.
    pub fn stage<'r>(
        &mut self,
        rows: impl ExactSizeIterator<Item = &'r [u8]>,
        pitch: usize,
    ) -> Result<Slice, GpuError> {
        let slice = self.hold((rows.len() * pitch) as u64, Usage::MAP_WRITE | Usage::COPY_SRC);
        if !self.commands.is_hosts {
            let mapped = Arc::new(OnceLock::new());
            let flag = mapped.clone();
            slice.buffer.map_async(wgpu::MapMode::Write, ..slice.size, move |_| _ = flag.set(()));
            self.gpu.wait_until(&Cancel::default(), || mapped.get().is_some())?;
        }
        let mut bytes =
            slice.buffer.get_mapped_range_mut(..slice.size).map_err(|_| self.gpu.lost())?;
        for (at, row) in rows.enumerate() {
            bytes.slice(at * pitch..at * pitch + row.len()).copy_from_slice(row);
        }
        drop(bytes);
        slice.buffer.unmap();
        Ok(slice)
    }

    /// Small uniforms share a buffer, so new values need neither a buffer nor a bind group.
    pub fn uniform(&mut self, contents: &[u8]) -> Slice {
        let usage = Usage::UNIFORM | Usage::COPY_DST;
        let size = contents.len().next_multiple_of(16);
        let Deferred { uniforms, uniform_ranges, is_hosts, .. } = &mut self.commands;
        let known = uniform_ranges.iter().find(|range| uniforms[(*range).clone()] == *contents);
        let offset = match known {
            Some(range) => range.start,
            None if !*is_hosts
                && size <= SMALL_UNIFORM
                && uniforms.len() + size <= UNIFORM_BYTES =>
            {
                let offset = uniforms.len();
                uniforms.extend_from_slice(contents);
                uniform_ranges.push(offset..uniforms.len());
                uniforms.resize(uniforms.len().next_multiple_of(ALIGNMENT), 0);
                offset
            }
            None => {
                let own = self.hold(size as u64, usage);
                self.gpu.write_bytes(&own.buffer, 0, contents);
                return own;
            }
        };
        let shared =
            self.gpu.0.pool.uniforms.get_or_init(|| self.create(UNIFORM_BYTES as u64, usage));
        Slice { buffer: shared.clone(), offset: offset as u64, size: size as u64 }
    }

    /// Zeroed words for the faults of one job, and their reading. All those of a submission share
    /// one copy, so its dispatches can share a pass.
    pub fn faults(&mut self) -> (Slice, Reading) {
        let (mut used, staging) = self.commands.faults.take().unwrap_or_else(|| {
            let all = if self.commands.is_hosts { 1 } else { MOST_JOBS as u64 } * FAULT_SLOT;
            let buffer = match self.commands.is_hosts {
                true => self.hold(all, STORAGE).buffer,
                false => self.gpu.0.pool.faults.get_or_init(|| self.create(all, STORAGE)).clone(),
            };
            (Slice { buffer, offset: 0, size: 0 }, self.staging(all))
        });
        let slot = used.part(used.size, 4 * FAULT_WORDS as u64);
        let reading = self.reading(staging.clone(), slot.offset..slot.offset + slot.size);
        used.size += FAULT_SLOT;
        self.commands.faults = Some((used, staging));
        (slot, reading)
    }

    /// Reads back the faults of the jobs so far, and clears their slots.
    pub fn read_faults(&mut self) {
        let Some((Slice { buffer, size, .. }, staging)) = self.commands.faults.take() else {
            return;
        };
        self.encoder().copy_buffer_to_buffer(&buffer, 0, &staging.pooled.buffer, 0, size);
        self.encoder().clear_buffer(&buffer, 0, Some(size));
        self.map(&staging, size);
    }

    /// A short-lived copy of three words, for an indirect dispatch to read.
    pub fn counts(&mut self, from: &Slice) -> Slice {
        let copy = self.hold(from.size, STORAGE | Usage::INDIRECT);
        self.copy(from, &copy);
        copy
    }

    fn reading(&self, staging: Arc<Staging>, range: Range<u64>) -> Reading {
        Reading { gpu: self.gpu.clone(), staging, range, is_hosts: self.commands.is_hosts }
    }

    fn staging(&self, size: u64) -> Arc<Staging> {
        let mut pooled = self.take(size, Usage::MAP_READ | Usage::COPY_DST);
        pooled.pool = None;
        let (device, home) = (self.gpu.device().clone(), self.gpu.0.pool.clone());
        Arc::new(Staging { device, pooled, home, mapped: Arc::default() })
    }

    fn map(&mut self, staging: &Staging, size: u64) {
        let flag = Mapping(staging.mapped.clone());
        self.encoder().map_buffer_on_submit(
            &staging.pooled.buffer,
            wgpu::MapMode::Read,
            ..size,
            move |done| flag.end(if done.is_ok() { Mapped::Done } else { Mapped::Failed }),
        );
    }

    /// Reads back what `copy` puts in a buffer of so many bytes.
    pub fn read_with(
        &mut self,
        size: u64,
        copy: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
    ) -> Reading {
        let staging = self.staging(size);
        copy(self.encoder(), &staging.pooled.buffer);
        self.map(&staging, size);
        self.reading(staging, 0..size)
    }

    /// Reads back a range, as it is after the commands so far.
    pub fn read(&mut self, from: &Slice) -> Reading {
        self.read_with(from.size, |encoder, staging| {
            encoder.copy_buffer_to_buffer(&from.buffer, from.offset, staging, 0, from.size);
        })
    }

    /// `uniforms` is what the buffer of small uniforms holds, under the lock that orders submissions.
    pub fn submit(mut self, uniforms: &mut Vec<u8>) -> Submitted {
        let gpu = self.gpu;
        self.read_faults();
        let Deferred { pass, encoder, held, uniforms: wanted, .. } = self.commands;
        drop(pass);
        let commands = encoder.finish();
        if let Some(shared) = gpu.0.pool.uniforms.get().filter(|_| !uniforms.starts_with(&wanted)) {
            gpu.0.queue.write_buffer(shared, 0, &wanted);
            *uniforms = wanted;
        }
        gpu.0.queue.submit([commands]);
        Submitted(held)
    }
}

/// Bytes on their way to the host.
#[derive(Debug)]
pub(crate) struct Reading {
    pub gpu: Gpu,
    staging: Arc<Staging>,
    range: Range<u64>,
    is_hosts: bool,
}

impl Reading {
    pub fn has_arrived(&self) -> bool {
        self.staging.mapped.get().is_some()
    }

    /// The same, after a look at the device that does not wait.
    pub fn poll(&self) -> bool {
        self.has_arrived() || self.gpu.poll().is_err() || self.has_arrived()
    }

    /// Whether it was recorded into an encoder that the host has dropped.
    pub fn is_discarded(&self) -> bool {
        self.is_hosts && self.staging.mapped.get() == Some(&Mapped::Never)
    }

    /// Waits for the bytes.
    pub fn wait<T>(&self, cancel: &Cancel, look: impl FnOnce(&[u8]) -> T) -> Result<T, GpuError> {
        if self.is_hosts && !self.has_arrived() {
            self.gpu.wait(cancel)?;
        }
        if self.is_hosts && !self.has_arrived() || self.is_discarded() {
            return Err(GpuError::Unsubmitted);
        }
        self.gpu.wait_until(cancel, || self.has_arrived())?;
        let bytes = (self.staging.mapped.get() == Some(&Mapped::Done))
            .then(|| self.staging.pooled.buffer.get_mapped_range(self.range.clone()));
        Ok(look(&bytes.and_then(Result::ok).ok_or_else(|| self.gpu.lost())?))
    }

    pub fn words(&self, cancel: &Cancel) -> Result<Vec<u32>, GpuError> {
        self.wait(cancel, bytemuck::pod_collect_to_vec)
    }
}
