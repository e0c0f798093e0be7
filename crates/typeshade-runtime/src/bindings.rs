//! The host's data, lent to one run.

use typeshade_ir::{GlobalId, Literal};

use crate::{Sampler, Texture};

/// What the host lends for one global.
///
/// Bytes follow [`typeshade_ir::layout::Rules::Storage`], for uniforms too, with native doubles.
/// They are aligned to 4, unless their type needs less. The length of an unsized array is the number of whole elements that fit.
#[derive(Debug)]
pub enum Resource<'a> {
    /// A buffer that the run only reads.
    Bytes(&'a [u8]),
    /// A buffer that the run may write, in place.
    BytesMut(&'a mut [u8]),
    /// A texture that the run only reads.
    Texture(&'a Texture),
    /// A storage texture that the run may write.
    TextureMut(&'a mut Texture),
    /// A sampler.
    Sampler(Sampler),
    /// The value of an override, in place of its default.
    Override(Literal),
}

impl Resource<'_> {
    /// Its bytes, if it is a buffer.
    pub fn bytes(&self) -> Option<&[u8]> {
        match self {
            Resource::Bytes(bytes) => Some(bytes),
            Resource::BytesMut(bytes) => Some(bytes),
            _ => None,
        }
    }

    /// The texture, if it is one.
    pub fn texture(&self) -> Option<&Texture> {
        match self {
            Resource::Texture(texture) => Some(texture),
            Resource::TextureMut(texture) => Some(texture),
            _ => None,
        }
    }
}

/// The resources of one run. Those that the job does not reach may be left out.
pub type Bindings<'a> = Vec<(GlobalId, Resource<'a>)>;
