//! One buffer or texture of a call, which moves between host and device only when it must.

use typeshade_ir::Literal;
use typeshade_runtime::Resource;

use super::device::Mirror;
use super::{CallError, Sampler, Texture};

/// The host's side of an input.
#[derive(Debug, Default)]
pub(super) enum Host<'a> {
    /// An override that keeps its default, or a memory that is not in use.
    #[default]
    Absent,
    Shared(&'a [u8]),
    Exclusive(&'a mut [u8]),
    Owned(Vec<u32>),
    Texture(&'a Texture),
    TextureMut(&'a mut Texture),
    OwnedTexture(Box<Texture>),
    Sampler(Sampler),
    Override(Literal),
}

impl Host<'_> {
    pub fn bytes(&self) -> Option<&[u8]> {
        match self {
            Host::Shared(bytes) => Some(bytes),
            Host::Exclusive(bytes) => Some(bytes),
            Host::Owned(words) => Some(bytemuck::cast_slice(words)),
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
            Host::Texture(texture) => Resource::Texture(texture),
            Host::TextureMut(texture) => Resource::TextureMut(texture),
            Host::OwnedTexture(texture) => Resource::TextureMut(texture),
            Host::Sampler(sampler) => Resource::Sampler(*sampler),
            Host::Override(value) => Resource::Override(*value),
        })
    }
}

#[derive(Debug, Default)]
pub(super) struct Memory<'a> {
    pub host: Host<'a>,
    /// Its copy on a device, and which of the two is newer.
    pub mirror: Mirror,
    /// Whether it outlives the call, so that it need not come back to the host.
    #[cfg_attr(not(feature = "gpu"), expect(dead_code, reason = "without a GPU nothing moves"))]
    pub resident: bool,
}

impl<'a> Memory<'a> {
    pub fn new(host: Host<'a>) -> Memory<'a> {
        Memory { host, ..Memory::default() }
    }

    /// So many zero words, which cost nothing on the side that never uses them.
    pub fn zeroed(words: usize) -> Memory<'a> {
        Memory { host: Host::Owned(vec![0; words]), mirror: Mirror::of_zeros(), resident: false }
    }

    /// The size of a buffer in bytes.
    pub fn size(&self) -> usize {
        self.host.bytes().map_or(0, <[u8]>::len)
    }

    /// Whether the caller holds the host's side, and will look at it when the call returns.
    pub fn is_borrowed(&self) -> bool {
        matches!(self.host, Host::Exclusive(_) | Host::TextureMut(_))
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

    /// Undoes all that the host wrote since a snapshot.
    pub fn restore(&mut self, before: Memory<'a>) {
        match (&mut self.host, before.host) {
            (Host::Exclusive(bytes), Host::Owned(words)) => {
                bytes.copy_from_slice(bytemuck::cast_slice(&words))
            }
            (Host::TextureMut(texture), Host::OwnedTexture(old)) => **texture = *old,
            (host, old) => *host = old,
        }
    }

    /// A copy for a job to write, made on the device if the contents are there.
    pub fn duplicate(&mut self) -> Result<Memory<'a>, CallError> {
        match self.mirror.duplicate()? {
            Some(mirror) => Ok(Memory { mirror, ..Memory::zeroed(self.size() / 4) }),
            None => self.snapshot(),
        }
    }

    /// A copy on the host.
    pub fn snapshot(&mut self) -> Result<Memory<'a>, CallError> {
        let host = self.on_host(false)?;
        Ok(Memory::new(match (host.bytes(), host.texture()) {
            (Some(bytes), _) => Host::Owned(bytemuck::pod_collect_to_vec(bytes)),
            (_, Some(texture)) => Host::OwnedTexture(Box::new(texture.clone())),
            _ => Host::Absent,
        }))
    }
}
