//! Values that a job has left on the device, for later jobs to read there.

use std::sync::Arc;

use typeshade_ir::layout::Rules;
use typeshade_ir::{Global, GlobalId, GlobalKind, Scalar, Type, Value};
use typeshade_passes::device::RemoteField;
use typeshade_runtime::Cancel;

use crate::batch::Batch;
use crate::pool::{Pooled, Slice};
use crate::{Buffer, Gpu, GpuError};

/// A value on a device, which a queued job may have yet to work out.
#[derive(Clone, Debug)]
pub struct Remote {
    gpu: Gpu,
    owner: Arc<Pooled>,
    pub(crate) slice: Slice,
    ty: Type,
}

/// The fields of a struct that the device has, each with its position. They are scalars or vectors.
pub type Patches = [(u32, Remote)];

impl Remote {
    /// The device that it is on.
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// One field of a struct.
    #[must_use]
    pub fn field(&self, position: u32) -> Remote {
        let ty = self.ty.part(position).unwrap_or(Type::Void);
        let offset = self.ty.offset(position, Rules::Storage);
        let slice = self.slice.part(offset.into(), ty.layout(Rules::Storage).size.into());
        Remote { slice, ty, ..self.clone() }
    }

    /// Waits for some values of one device, all in one trip.
    pub fn fetch(remotes: &[&Remote], cancel: &Cancel) -> Result<Vec<Value>, GpuError> {
        let Some(Remote { gpu, .. }) = remotes.first() else { return Ok(Vec::new()) };
        let readings: Vec<_> = gpu.defer(|batch| {
            let read = |remote: &&Remote| {
                batch.commands.held.push(remote.owner.clone());
                batch.read(&remote.slice)
            };
            Ok(remotes.iter().map(read).collect())
        })?;
        let values = readings.iter().zip(remotes);
        values
            .map(|(reading, remote)| {
                reading.wait(cancel, |bytes| gpu.value_to_host(bytes, &remote.ty))
            })
            .collect()
    }
}

impl Buffer {
    /// The three words from a byte on as they are after all work so far, for an indirect dispatch.
    pub fn counts_at(&self, start: usize) -> Result<Remote, GpuError> {
        self.require_source()?;
        self.gpu.defer(|batch| {
            let copy = batch.counts(&self.slice().part(start as u64, 12));
            Ok(batch.keep(copy, &Type::Vector(3, Scalar::U32)))
        })
    }
}

impl Batch<'_> {
    /// Keeps a value that starts one of this batch's short-lived buffers.
    pub fn keep(&self, slice: Slice, ty: &Type) -> Remote {
        let owner = self.commands.held.iter().rfind(|held| held.buffer == slice.buffer);
        let owner = owner.expect("the batch holds its own buffers").clone();
        Remote { gpu: self.gpu.clone(), owner, slice, ty: ty.clone() }
    }

    /// The buffer of a value, as far as that value.
    pub fn reach(&mut self, remote: &Remote) -> Slice {
        self.commands.held.push(remote.owner.clone());
        let Slice { buffer, offset, size } = remote.slice.clone();
        Slice { buffer, offset: 0, size: (offset + size).next_multiple_of(16) }
    }

    /// A buffer for one job to read, with the device's bytes of a global.
    pub fn lend(&mut self, global: &Global, bytes: &[u8]) -> Slice {
        if global.kind == GlobalKind::Uniform { self.uniform(bytes) } else { self.storage(bytes) }
    }
}

/// What a shader must know of the patches of a struct.
pub(crate) fn fields_of(
    arguments: Option<GlobalId>,
    patches: &Patches,
) -> impl Iterator<Item = RemoteField> {
    patches.iter().map(move |(field, it)| RemoteField {
        arguments,
        field: *field,
        offset: it.slice.offset as u32,
    })
}

pub(crate) fn rules_of(global: &Global) -> Rules {
    if global.kind == GlobalKind::Uniform { Rules::Uniform } else { Rules::Storage }
}
