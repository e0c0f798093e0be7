//! The device's copy of a buffer or texture.

use std::sync::Arc;

use typeshade_gpu::{Buffer, Gpu, Image, Patches, Pending, Remote, Resource};
use typeshade_ir::layout::Rules;
use typeshade_ir::{Combine, Literal, Module, Type};
use typeshade_runtime::{Cancel, Counter, RunOptions, encode};

use crate::CallError;
use crate::host::Host;
use crate::sink::Numbering;

#[derive(Clone, Debug)]
enum Copy {
    Buffer(Buffer),
    Image(Gpu, Image),
}

#[derive(Debug, Default)]
pub(crate) struct Mirror {
    /// Never older than the host's side.
    copy: Option<Copy>,
    /// Whether the copy is newer than the host's side.
    ahead: bool,
    /// Whether the contents are known to be all zeros.
    zeros: bool,
    /// Whether the host's side is, even if it is out of date.
    is_host_blank: bool,
    /// A buffer with stale contents, which saves making one.
    spare: Option<Buffer>,
    /// For a struct, the fields that only the device has, and its type.
    patches: Option<(Vec<(u32, Remote)>, Type)>,
    /// The queued jobs that its contents depend on, and that may have trapped.
    pub pending: Vec<Queued>,
}

/// A queued job, with what explains its trap.
#[derive(Clone, Debug)]
pub(crate) struct Queued {
    pub job: Pending,
    pub written: Arc<Module>,
    pub counter: Option<Counter>,
    pub numbering: Option<Numbering>,
}

impl PartialEq for Queued {
    fn eq(&self, other: &Queued) -> bool {
        self.job == other.job
    }
}

/// Waits for jobs in the order in which they were queued, and fails with the first trap.
pub(crate) fn settle(pending: &mut Vec<Queued>, cancel: &Cancel) -> Result<(), CallError> {
    let mut first = None;
    for Queued { job, written, counter, numbering } in pending.iter() {
        // Later traps are likely to follow from the first, so they are not kept for another time.
        let mut trap = job.wait(cancel)?;
        if let Some(numbering) = numbering {
            trap = trap.map(|trap| trap.renumbered(|id| numbering.shown(id)));
        }
        first = first.or_else(|| Some(trap?.explained(written, counter.as_ref())));
    }
    pending.clear();
    first.map_or(Ok(()), |trap| Err(trap.into()))
}

impl Mirror {
    pub fn of_zeros() -> Mirror {
        Mirror { zeros: true, is_host_blank: true, ..Mirror::default() }
    }

    /// Starts again from zeros, and tells whether the host's side has yet to be cleared.
    pub fn renew(&mut self) -> bool {
        let spare = self.buffer().cloned().or(self.spare.take());
        !std::mem::replace(self, Mirror { spare, ..Mirror::of_zeros() }).is_host_blank
    }

    pub fn is_ahead(&self) -> bool {
        self.ahead || self.patches.is_some()
    }

    pub fn patch(&mut self, ty: &Type, patches: Vec<(u32, Remote)>) {
        self.patches = (!patches.is_empty()).then(|| (patches, ty.clone()));
    }

    pub fn patches(&self) -> &Patches {
        self.patches.as_ref().map_or(&[], |(patches, _)| patches)
    }

    /// Whether the host's byte at an offset is up to date.
    pub fn is_current_at(&self, offset: u32) -> bool {
        let is_patched = |(patches, ty): &(Vec<(u32, Remote)>, Type)| {
            let start = |field| ty.offset(field, Rules::Storage);
            let field = (0..ty.part_count().unwrap_or(0)).rfind(|field| start(*field) <= offset);
            patches.iter().any(|(patched, _)| Some(*patched) == field)
        };
        !self.ahead && !self.patches.as_ref().is_some_and(is_patched)
    }

    /// Whether putting it on a device would move its bytes.
    pub fn needs_upload(&self) -> bool {
        self.copy.is_none() && !self.zeros
    }

    pub fn buffer(&self) -> Option<&Buffer> {
        match &self.copy {
            Some(Copy::Buffer(buffer)) => Some(buffer),
            _ => None,
        }
    }

    /// Notes that the host's side is about to change.
    pub fn outdate(&mut self) {
        self.copy = None;
        self.zeros = false;
        self.is_host_blank = false;
    }

    /// Notes that the copy has changed.
    pub fn advance(&mut self) {
        self.ahead = self.copy.is_some();
        self.zeros = false;
    }

    /// Brings the host's side up to date.
    pub fn fetch(&mut self, host: &mut Host<'_>) -> Result<(), CallError> {
        use typeshade_runtime::Resource::{BytesMut, TextureMut};
        if let Some((patches, ty)) = self.patches.take()
            && let Some(BytesMut(bytes)) = host.resource()
        {
            let remotes = Vec::from_iter(patches.iter().map(|(_, remote)| remote));
            for ((field, _), value) in
                patches.iter().zip(Remote::fetch(&remotes, &Cancel::default())?)
            {
                let (offset, part) =
                    (ty.offset(*field, Rules::Storage), ty.part(*field).unwrap_or(Type::Void));
                encode::write(&mut bytes[offset as usize..], &value, &part, Rules::Storage);
            }
        }
        match (self.copy.as_ref().filter(|_| self.ahead), host.resource()) {
            (Some(Copy::Buffer(buffer)), Some(BytesMut(bytes))) => buffer.download(bytes)?,
            (Some(Copy::Image(gpu, image)), Some(TextureMut(texture))) => {
                gpu.download_texture(image, texture)?;
            }
            _ => {}
        }
        self.is_host_blank &= !self.ahead;
        self.ahead = false;
        Ok(())
    }

    /// The copy on a device, which is made if there is none that suits.
    pub fn send<'h>(
        &mut self,
        gpu: &Gpu,
        name: &str,
        ty: &Type,
        host: &'h mut Host<'_>,
    ) -> Result<Resource<'h>, CallError> {
        let copy = match &self.copy {
            Some(Copy::Buffer(buffer)) if buffer.suits(gpu, ty) => Copy::Buffer(buffer.clone()),
            Some(image @ Copy::Image(..)) => image.clone(),
            _ => {
                self.fetch(host)?;
                let bytes = host.bytes().unwrap_or_default();
                match ty {
                    Type::Texture(_) => Copy::Image(gpu.clone(), Image::default()),
                    _ if self.zeros => {
                        let reused =
                            self.spare.take().map(|spare| spare.cleared(gpu, bytes.len(), ty));
                        Copy::Buffer(
                            reused
                                .transpose()?
                                .flatten()
                                .map_or_else(|| gpu.zeroed(name, bytes.len(), ty), Ok)?,
                        )
                    }
                    _ => Copy::Buffer(gpu.upload(name, bytes, ty)?),
                }
            }
        };
        Ok(match self.copy.insert(copy) {
            Copy::Buffer(buffer) => Resource::Buffer(buffer.clone()),
            Copy::Image(_, image) => {
                let texture = host.texture().ok_or_else(|| CallError::input(name, "no texture"))?;
                Resource::Image(texture, image.clone())
            }
        })
    }

    /// Waits for the jobs that write it.
    pub fn wait(&mut self) -> Result<(), CallError> {
        let cancel = Cancel::default();
        settle(&mut self.pending, &cancel)?;
        Ok(self
            .buffer()
            .filter(|_| self.ahead)
            .map_or(Ok(()), |buffer| buffer.gpu().wait(&cancel))?)
    }

    /// The mirror of a duplicate, if that is best made on the device.
    pub fn duplicate(&self) -> Result<Option<Mirror>, CallError> {
        let copy = self.buffer().map(Buffer::duplicate).transpose()?;
        Ok(copy.map(|copy| Mirror {
            copy: Some(Copy::Buffer(copy)),
            ahead: true,
            ..Mirror::default()
        }))
    }

    /// Ranks the keys if they are on a device, and says so.
    pub fn rank(&mut self) -> Result<bool, CallError> {
        Ok(self.buffer().filter(|_| self.ahead).map(Buffer::rank).transpose()?.is_some())
    }

    /// Scans the counts if they are on a device, and gives its end.
    pub fn scan(
        &mut self,
        first: Literal,
        combine: Combine,
        options: &RunOptions,
    ) -> Result<Option<u32>, CallError> {
        let counts = self.buffer().filter(|_| self.ahead);
        Ok(counts.map(|counts| counts.scan(first, combine, &options.cancel)).transpose()?)
    }
}
