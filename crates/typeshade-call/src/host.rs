//! The host's side of a buffer, texture, sampler or override.

use bytemuck::Pod;
use typeshade_ir::Literal;
use typeshade_runtime::{Resource, Sampler, Texture};

use crate::aligned::Aligned;

/// The host's side of an input.
#[derive(Debug, Default)]
pub(crate) enum Host<'a> {
    /// An override that keeps its default, or a memory that is not in use.
    #[default]
    Absent,
    Shared(&'a [u8]),
    Exclusive(&'a mut [u8]),
    Owned(Aligned),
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

impl Growable for Aligned {
    fn bytes(&self) -> &[u8] {
        self
    }

    fn bytes_mut(&mut self) -> &mut [u8] {
        self
    }

    fn resize_bytes(&mut self, size: usize) {
        self.resize(size);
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
            Host::Owned(bytes) => Some(bytes),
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
            Host::Owned(bytes) => Resource::BytesMut(bytes),
            Host::Growable(elements) => Resource::BytesMut(elements.bytes_mut()),
            Host::Texture(texture) => Resource::Texture(texture),
            Host::TextureMut(texture) => Resource::TextureMut(texture),
            Host::OwnedTexture(texture) => Resource::TextureMut(texture),
            Host::Sampler(sampler) => Resource::Sampler(*sampler),
            Host::Override(value) => Resource::Override(*value),
        })
    }
}
