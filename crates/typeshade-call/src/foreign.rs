//! What a host in another language needs besides calls. Rust code has no need of it.

use serde_json::Value as Json;
use typeshade_ir::Type;

#[cfg(feature = "gpu")]
pub use typeshade_gpu::Screen;
#[cfg(all(feature = "gpu", target_family = "wasm"))]
pub use typeshade_gpu::pause_with;

use crate::aligned::Aligned;
pub use crate::argument::innermost;
use crate::json::Contents;
pub use crate::json::{host_value, texels};
use crate::{Arg, CallError, Resident, Texture};

/// A copy of an argument, whose type is only known at run time.
#[derive(Clone, Debug)]
pub struct OwnedArg(Contents);

impl OwnedArg {
    /// Reads a value in the form of [`crate::JsonInputs`]. `name` is for errors.
    pub fn parse(name: &str, ty: &Type, json: &Json) -> Result<OwnedArg, CallError> {
        Contents::read(json, ty).map(OwnedArg).map_err(|fault| fault.of_input(name))
    }

    /// So many bytes from the start of some words, laid out as in a storage buffer.
    pub fn of_words(words: Vec<u32>, size: usize) -> OwnedArg {
        OwnedArg(Contents::Bytes(Aligned::of_words(words, size)))
    }

    /// Its bytes; none if it is a texture or a sampler.
    pub fn bytes(&self) -> &[u8] {
        if let Contents::Bytes(bytes) = &self.0 { bytes } else { &[] }
    }

    /// Its texture, if it is one.
    pub fn texture(&self) -> Option<&Texture> {
        if let Contents::Texture(texture) = &self.0 { Some(texture) } else { None }
    }

    /// Lends it to a call, which may change it. If it `grows`, it is pushed to as a `Vec` is.
    pub fn lend(&mut self, grows: bool) -> Arg<'_> {
        self.0.lend(grows)
    }
}

impl From<Texture> for OwnedArg {
    fn from(texture: Texture) -> OwnedArg {
        OwnedArg(Contents::Texture(texture))
    }
}

/// The same array, with its bytes taken four at a time.
pub fn as_words(bytes: &Resident<u8>) -> Resident<u32> {
    bytes.cast()
}

/// A runtime whose draws on the GPU go to a screen. Their canvas only describes that.
#[cfg(feature = "gpu")]
pub fn drawing_on(runtime: &crate::Runtime, screen: &Screen) -> crate::Runtime {
    crate::Runtime { screen: Some(screen.clone()), ..runtime.clone() }
}
