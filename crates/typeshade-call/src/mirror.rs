//! The device's copy of a buffer or texture.

use std::ops::Range;
use std::sync::Arc;

use typeshade_gpu::{Buffer, Download, Gpu, Image, Patches, Pending, Remote, Resource};
use typeshade_ir::layout::Rules;
use typeshade_ir::{Combine, Dimension, Literal, Module, Type};
use typeshade_runtime::{Cancel, Counter, RunOptions, encode};

use crate::CallError;
use crate::host::Host;
use crate::sink::Numbering;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Copy {
    Buffer(Buffer),
    Image(Image),
}

impl Copy {
    pub fn gpu(&self) -> &Gpu {
        match self {
            Copy::Buffer(buffer) => buffer.gpu(),
            Copy::Image(image) => image.gpu(),
        }
    }
}

/// Bytes on their way to the host, and the jobs that they depend on.
#[derive(Debug)]
pub(crate) struct Coming(Download, Vec<Queued>);

impl Coming {
    pub fn has_arrived(&self) -> bool {
        self.0.has_arrived()
    }

    pub fn wait<T>(mut self, look: impl FnOnce(&[u8]) -> T) -> Result<T, CallError> {
        settle(&mut self.1, &Cancel::default())?;
        Ok(self.0.wait(look)?)
    }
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
        if let Some(Copy::Image(image)) = &self.copy {
            image.advance();
        }
    }

    /// Takes a copy to hold the newest contents.
    pub fn adopt(&mut self, copy: Copy) {
        self.copy = Some(copy);
        self.advance();
    }

    /// Whether two copies share any bytes, if they are in one buffer or texture of the host's.
    pub fn overlaps(&self, other: &Mirror) -> Option<bool> {
        match (self.copy.as_ref()?, other.copy.as_ref()?) {
            (Copy::Buffer(own), Copy::Buffer(other)) => own.overlaps(other),
            (Copy::Image(own), Copy::Image(other)) => own.is_one_with(other).then_some(true),
            _ => None,
        }
    }

    pub fn is(&self, copy: &Copy) -> bool {
        self.copy.as_ref() == Some(copy)
    }

    /// Asks for some bytes, unless the host's side is up to date or none are wanted.
    pub fn fetch_later(&mut self, bytes: Range<usize>) -> Result<Option<Coming>, CallError> {
        match self.buffer().filter(|_| self.ahead && !bytes.is_empty()) {
            Some(buffer) => Ok(Some(Coming(buffer.download_later(bytes)?, self.pending.clone()))),
            None if bytes.is_empty() => Ok(None),
            None => settle(&mut self.pending, &Cancel::default()).map(|()| None),
        }
    }

    /// Writes some bytes to the copy if it can, and says so. The host's side must then get them too.
    pub fn write_at(&mut self, start: usize, bytes: &[u8]) -> Result<bool, CallError> {
        (self.zeros, self.is_host_blank) = (false, false);
        Ok(self.buffer().map_or(Ok(false), |buffer| buffer.write(start, bytes))?)
    }

    /// The copies of a texture on a device, among them one in its own format.
    pub fn image(
        &mut self,
        gpu: &Gpu,
        host: &mut Host<'_>,
        dimension: Dimension,
    ) -> Result<Image, CallError> {
        let image = self.image_on(gpu, host)?;
        match host.texture() {
            Some(texture) if texture.samples() == 1 => image
                .main("a resident texture", texture, dimension)
                .map(|_| image)
                .map_err(Into::into),
            _ => Err(CallError::Unsupported(
                "a host's own passes cannot share a texture of several samples".to_owned(),
            )),
        }
    }

    fn image_on(&mut self, gpu: &Gpu, host: &mut Host<'_>) -> Result<Image, CallError> {
        match &self.copy {
            Some(Copy::Image(image)) if image.gpu() == gpu => Ok(image.clone()),
            _ => self.fetch(host).map(|()| Image::new(gpu)),
        }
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
            (Some(Copy::Image(image)), Some(TextureMut(texture))) => image.download(texture)?,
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
            _ if matches!(ty, Type::Texture(_)) => Copy::Image(self.image_on(gpu, host)?),
            _ => {
                self.fetch(host)?;
                let bytes = host.bytes().unwrap_or_default();
                let spare = self.spare.take().filter(|_| self.zeros);
                Copy::Buffer(
                    match spare
                        .map(|spare| spare.cleared(gpu, bytes.len(), ty))
                        .transpose()?
                        .flatten()
                    {
                        Some(reused) => reused,
                        None if self.zeros => gpu.zeroed(name, bytes.len(), ty)?,
                        None => gpu.upload(name, bytes, ty)?,
                    },
                )
            }
        };
        Ok(match self.copy.insert(copy) {
            Copy::Buffer(buffer) => Resource::Buffer(buffer.clone()),
            Copy::Image(image) => {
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
            .copy
            .as_ref()
            .filter(|_| self.ahead)
            .map_or(Ok(()), |copy| copy.gpu().wait(&cancel))?)
    }

    /// The mirror of a duplicate, if that is best made on the device.
    pub fn duplicate(&self) -> Result<Option<Mirror>, CallError> {
        let copy = self.buffer().map(Buffer::duplicate).transpose()?;
        Ok(copy.map(|copy| Mirror {
            copy: Some(Copy::Buffer(copy)),
            ahead: true,
            pending: self.pending.clone(),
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
