//! The buffers, bind groups, pipelines and commands that a device keeps for later jobs.

use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashMap;

use crate::waiting;

/// The bytes of spare buffers that a device keeps.
pub(crate) const POOL_BYTES: u64 = 1 << 30;
/// The bind groups that a device keeps.
const KEPT: usize = 1024;

#[derive(Debug, Default)]
pub(crate) struct Pool {
    /// The queue runs in order, so a buffer is free again as soon as its batch is submitted.
    pub spare: Mutex<Vec<wgpu::Buffer>>,
    /// In a browser, what is yet to be destroyed.
    pub dropped: Mutex<Vec<Dropped>>,
    /// The small uniforms of whichever submission is running.
    pub uniforms: OnceLock<wgpu::Buffer>,
    /// A slot for the faults of each of its jobs. Between submissions it holds zeros.
    pub faults: OnceLock<wgpu::Buffer>,
    /// The bind groups of recent jobs that bound only buffers.
    groups: Mutex<FxHashMap<GroupKey, wgpu::BindGroup>>,
}

/// What is ours alone, and of no use to any later job.
#[derive(Debug)]
pub(crate) enum Dropped {
    Buffer(wgpu::Buffer),
    Texture(wgpu::Texture),
}

pub(crate) type GroupKey = (wgpu::BindGroupLayout, Vec<Slice>);

impl Pool {
    pub fn group(&self, key: GroupKey, make: impl FnOnce() -> wgpu::BindGroup) -> wgpu::BindGroup {
        let mut groups = self.groups.lock().unwrap_or_else(PoisonError::into_inner);
        if groups.len() >= KEPT {
            groups.clear();
        }
        groups.entry(key).or_insert_with(make).clone()
    }

    /// Drops the bind groups that would keep a buffer's memory from being freed.
    pub fn release(&self, buffer: &wgpu::Buffer) {
        let mut groups = self.groups.lock().unwrap_or_else(PoisonError::into_inner);
        groups.retain(|(_, slices), _| slices.iter().all(|slice| slice.buffer != *buffer));
    }
}

/// Commands that are not yet submitted, with the buffers that they hold.
#[derive(Debug)]
pub(crate) struct Deferred {
    /// Dispatches share a pass until another kind of command comes.
    pub pass: Option<wgpu::ComputePass<'static>>,
    pub encoder: wgpu::CommandEncoder,
    pub held: Vec<Arc<Pooled>>,
    pub jobs: usize,
    /// What [`Pool::uniforms`] must hold, and the range of each uniform in that.
    pub uniforms: Vec<u8>,
    pub uniform_ranges: Vec<Range<usize>>,
    /// The slots of faults that are in use, and where they are read back to.
    pub faults: Option<(Slice, Arc<Staging>)>,
    /// Whether the encoder is the host's own.
    pub is_hosts: bool,
}

/// A buffer that brings bytes to the host.
#[derive(Debug)]
pub(crate) struct Staging {
    pub device: wgpu::Device,
    pub pooled: Pooled,
    pub home: Arc<Pool>,
    /// How mapping it went, once that is known.
    pub mapped: Arc<OnceLock<Mapped>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mapped {
    Done,
    Failed,
    /// The encoder was dropped.
    Never,
}

/// What a request to map holds, so that its end is seen even if it is never made.
pub(crate) struct Mapping(pub Arc<OnceLock<Mapped>>);

impl Mapping {
    pub fn end(self, how: Mapped) {
        _ = self.0.set(how);
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        _ = self.0.set(Mapped::Never);
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        if self.mapped.get() == Some(&Mapped::Done) {
            let is_unmapped = waiting::unmap(&self.device, &self.pooled.buffer);
            self.pooled.pool = is_unmapped.then(|| self.home.clone());
        }
    }
}

/// The entries of one text. It binds some storage buffers, and then a uniform of four words.
#[derive(Debug)]
pub(crate) struct Routines<const N: usize> {
    pub layout: wgpu::BindGroupLayout,
    pub entries: [wgpu::ComputePipeline; N],
}

/// A buffer with stale contents that goes back to the pool.
#[derive(Debug)]
pub(crate) struct Pooled {
    pub buffer: wgpu::Buffer,
    /// `None` while it is not fit to be used again.
    pub pool: Option<Arc<Pool>>,
    /// Whether commands that use it may be submitted at any time.
    pub is_hosts: bool,
}

impl Drop for Pooled {
    fn drop(&mut self) {
        let Some(pool) = &self.pool else { return };
        let mut spare = pool.spare.lock().unwrap_or_else(PoisonError::into_inner);
        let bytes = spare.iter().map(wgpu::Buffer::size).sum::<u64>() + self.buffer.size();
        if !self.is_hosts && bytes <= POOL_BYTES {
            spare.push(self.buffer.clone());
        } else {
            pool.release(&self.buffer);
        }
    }
}

/// A range of a buffer.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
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
