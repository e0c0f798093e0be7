//! One buffer or texture of a call, which moves between host and device only when it must.

use bytemuck::Pod;
use typeshade_ir::Literal;
use typeshade_runtime::Resource;

use crate::device::Mirror;
use crate::{CallError, Sampler, Texture};

/// The host's side of an input.
#[derive(Debug, Default)]
pub(crate) enum Host<'a> {
    /// An override that keeps its default, or a memory that is not in use.
    #[default]
    Absent,
    Shared(&'a [u8]),
    Exclusive(&'a mut [u8]),
    Owned(Vec<u32>),
    /// The host's `Vec`, which grows if it is pushed to.
    Growable(&'a mut (dyn Growable + 'static)),
    Texture(&'a Texture),
    TextureMut(&'a mut Texture),
    OwnedTexture(Box<Texture>),
    Sampler(Sampler),
    Override(Literal),
}

/// A `Vec` whose element type is forgotten.
pub(crate) trait Growable: Send + Sync {
    fn bytes(&self) -> &[u8];
    fn bytes_mut(&mut self) -> &mut [u8];
    fn resize_bytes(&mut self, size: usize);
}

impl<T: Pod + Send + Sync> Growable for Vec<T> {
    fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(self)
    }

    fn bytes_mut(&mut self) -> &mut [u8] {
        bytemuck::cast_slice_mut(self)
    }

    fn resize_bytes(&mut self, size: usize) {
        self.resize(size / size_of::<T>().max(1), T::zeroed());
    }
}

impl std::fmt::Debug for dyn Growable {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.bytes().fmt(f)
    }
}

impl Host<'_> {
    pub fn bytes(&self) -> Option<&[u8]> {
        match self {
            Host::Shared(bytes) => Some(bytes),
            Host::Exclusive(bytes) => Some(bytes),
            Host::Owned(words) => Some(bytemuck::cast_slice(words)),
            Host::Growable(elements) => Some(elements.bytes()),
            _ => None,
        }
    }

    pub fn texture(&self) -> Option<&Texture> {
        match self {
            Host::Texture(texture) => Some(texture),
            Host::TextureMut(texture) => Some(texture),
            Host::OwnedTexture(texture) => Some(texture),
            _ => None,
        }
    }

    pub fn resource(&mut self) -> Option<Resource<'_>> {
        Some(match self {
            Host::Absent => return None,
            Host::Shared(bytes) => Resource::Bytes(bytes),
            Host::Exclusive(bytes) => Resource::BytesMut(bytes),
            Host::Owned(words) => Resource::BytesMut(bytemuck::cast_slice_mut(words)),
            Host::Growable(elements) => Resource::BytesMut(elements.bytes_mut()),
            Host::Texture(texture) => Resource::Texture(texture),
            Host::TextureMut(texture) => Resource::TextureMut(texture),
            Host::OwnedTexture(texture) => Resource::TextureMut(texture),
            Host::Sampler(sampler) => Resource::Sampler(*sampler),
            Host::Override(value) => Resource::Override(*value),
        })
    }
}

#[derive(Debug, Default)]
pub(crate) struct Memory<'a> {
    pub host: Host<'a>,
    /// Its copy on a device, and which of the two is newer.
    pub mirror: Mirror,
    /// Whether it outlives the call, so that it need not come back to the host.
    #[cfg_attr(not(feature = "gpu"), expect(dead_code, reason = "without a GPU nothing moves"))]
    pub resident: bool,
    /// For a list, the bytes that are in use. A job is lent no more.
    pub in_use: Option<usize>,
}

impl<'a> Memory<'a> {
    pub fn new(host: Host<'a>) -> Memory<'a> {
        Memory { host, ..Memory::default() }
    }

    /// So many zero words, which cost nothing on the side that never uses them.
    pub fn zeroed(words: usize) -> Memory<'a> {
        Memory {
            host: Host::Owned(vec![0; words]),
            mirror: Mirror::of_zeros(),
            ..Memory::default()
        }
    }

    /// The size of a buffer in bytes, as a job sees it.
    pub fn size(&self) -> usize {
        self.in_use.unwrap_or_else(|| self.capacity())
    }

    /// The size of a buffer in bytes, in use or not.
    pub fn capacity(&self) -> usize {
        self.host.bytes().map_or(0, <[u8]>::len)
    }

    /// Whether the caller holds the host's side, and will look at it when the call returns.
    pub fn is_borrowed(&self) -> bool {
        matches!(self.host, Host::Exclusive(_) | Host::Growable(_) | Host::TextureMut(_))
    }

    /// The host's side as it stands, for a job.
    pub fn resource(&mut self) -> Option<Resource<'_>> {
        let size = self.size();
        Some(match self.host.resource()? {
            Resource::Bytes(bytes) => Resource::Bytes(&bytes[..size]),
            Resource::BytesMut(bytes) => Resource::BytesMut(&mut bytes[..size]),
            other => other,
        })
    }

    /// Brings the host's side up to date.
    pub fn on_host(&mut self, written: bool) -> Result<&mut Host<'a>, CallError> {
        self.mirror.fetch(&mut self.host)?;
        if written {
            self.mirror.outdate();
        }
        Ok(&mut self.host)
    }

    /// The words of a buffer that the call owns, up to date and free to change.
    pub fn words(&mut self) -> Result<&mut Vec<u32>, CallError> {
        match self.on_host(true)? {
            Host::Owned(words) => Ok(words),
            _ => Err(CallError::Unsupported("the host's own memory cannot be resized".to_owned())),
        }
    }

    /// Changes the capacity of a buffer that the call owns, or of the host's `Vec`.
    pub fn resize(&mut self, size: usize) -> Result<(), CallError> {
        match (&self.host, self.capacity()) {
            (_, capacity) if capacity == size && size > 0 => {}
            (Host::Absent | Host::Owned(_), 0) => *self = Memory::zeroed(size / 4),
            _ => match self.on_host(true)? {
                Host::Growable(elements) => elements.resize_bytes(size),
                _ => self.words()?.resize(size / 4, 0),
            },
        }
        Ok(())
    }

    /// Undoes all that the host wrote since a snapshot. A list keeps the room that it has gained.
    pub fn restore(&mut self, before: &Memory<'_>) {
        match (self.host.resource(), before.host.bytes(), before.host.texture()) {
            (Some(Resource::BytesMut(bytes)), Some(old), _) => {
                bytes[..old.len()].copy_from_slice(old)
            }
            (Some(Resource::TextureMut(texture)), _, Some(old)) => texture.clone_from(old),
            _ => {}
        }
    }

    /// A copy for a job to write, made on the device if the contents are there.
    pub fn duplicate(&mut self) -> Result<Memory<'a>, CallError> {
        match self.mirror.duplicate()? {
            Some(mirror) => {
                Ok(Memory { mirror, in_use: self.in_use, ..Memory::zeroed(self.capacity() / 4) })
            }
            None => self.snapshot(),
        }
    }

    /// A copy on the host of what is in use.
    pub fn snapshot(&mut self) -> Result<Memory<'a>, CallError> {
        let size = self.size();
        let host = self.on_host(false)?;
        Ok(Memory::new(match (host.bytes(), host.texture()) {
            (Some(bytes), _) => Host::Owned(bytemuck::pod_collect_to_vec(&bytes[..size])),
            (_, Some(texture)) => Host::OwnedTexture(Box::new(texture.clone())),
            _ => Host::Absent,
        }))
    }
}
