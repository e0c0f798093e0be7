//! One buffer or texture of a call, which moves between host and device only when it must.

#[cfg(feature = "jit")]
use typeshade_jit::clear;
use typeshade_runtime::Resource;

use crate::CallError;
use crate::aligned::Aligned;
use crate::device::Mirror;
use crate::host::Host;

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

    /// So many zero bytes, which cost nothing on the side that never uses them.
    pub fn zeroed(size: usize) -> Memory<'a> {
        Memory {
            host: Host::Owned(Aligned::zeroed(size)),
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

    /// The workgroups that some bytes of the host's side count.
    pub fn counts_at(&self, bytes: std::ops::Range<usize>) -> [u32; 3] {
        bytemuck::pod_read_unaligned(&self.host.bytes().unwrap_or_default()[bytes])
    }

    /// Brings the host's side up to date.
    pub fn on_host(&mut self, written: bool) -> Result<&mut Host<'a>, CallError> {
        self.mirror.fetch(&mut self.host)?;
        if written {
            self.mirror.outdate();
        }
        Ok(&mut self.host)
    }

    /// The bytes of a buffer that the call owns, up to date and free to change.
    pub fn owned(&mut self) -> Result<&mut Aligned, CallError> {
        match self.on_host(true)? {
            Host::Owned(bytes) => Ok(bytes),
            _ => Err(CallError::Unsupported("the host's own memory cannot be resized".to_owned())),
        }
    }

    /// Changes the capacity of a buffer that the call owns, or of the host's `Vec`.
    pub fn resize(&mut self, size: usize) -> Result<(), CallError> {
        match (&self.host, self.capacity()) {
            (_, capacity) if capacity == size && size > 0 => {}
            (Host::Absent | Host::Owned(_), 0) => *self = Memory::zeroed(size),
            _ => match self.on_host(true)? {
                Host::Growable(elements) => elements.resize_bytes(size),
                _ => self.owned()?.resize(size),
            },
        }
        Ok(())
    }

    /// Makes it so many zero bytes, in the storage that it has if that fits.
    pub fn renew(&mut self, size: usize) {
        let is_dirty = self.mirror.renew();
        match &mut self.host {
            Host::Owned(bytes) if bytes.len() == size && is_dirty => clear(bytes),
            Host::Owned(bytes) if bytes.len() == size => {}
            host => *host = Host::Owned(Aligned::zeroed(size)),
        }
    }

    /// The same memory beyond the call, unless it is borrowed.
    pub fn into_owned(self) -> Option<Memory<'static>> {
        let host = match self.host {
            Host::Owned(bytes) => Host::Owned(bytes),
            Host::OwnedTexture(texture) => Host::OwnedTexture(texture),
            _ => return None,
        };
        Some(Memory { host, mirror: self.mirror, ..Memory::default() })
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
                Ok(Memory { mirror, in_use: self.in_use, ..Memory::zeroed(self.capacity()) })
            }
            None => self.snapshot(),
        }
    }

    /// A copy on the host of what is in use.
    pub fn snapshot(&mut self) -> Result<Memory<'a>, CallError> {
        let size = self.size();
        let host = self.on_host(false)?;
        Ok(Memory::new(match (host.bytes(), host.texture()) {
            (Some(bytes), _) => Host::Owned(Aligned::copy_of(&bytes[..size])),
            (_, Some(texture)) => Host::OwnedTexture(Box::new(texture.clone())),
            _ => Host::Absent,
        }))
    }
}

#[cfg(not(feature = "jit"))]
fn clear(bytes: &mut [u8]) {
    bytes.fill(0);
}
