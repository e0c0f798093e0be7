//! What a host in another language needs besides calls. Rust code has no need of it.

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use typeshade_ir::{OutOfRange, Type};

#[cfg(feature = "gpu")]
pub use typeshade_gpu::Screen;
#[cfg(all(feature = "gpu", target_family = "wasm"))]
pub use typeshade_gpu::pause_with;

use crate::aligned::Aligned;
pub use crate::argument::innermost;
use crate::host::Host;
use crate::json::Contents;
pub use crate::json::{host_value, texels};
use crate::memory::Memory;
pub use crate::typed_array::Class;
use crate::{Arg, CallError, Resident, Runnable, Settings, Texture};

/// The first line of a stored program.
#[derive(Serialize, Deserialize)]
struct Heading {
    core_type_inference: bool,
    clamps: bool,
    exact: bool,
}

/// One text with a program's settings and its stored IR, so that neither travels without the other.
pub fn store(program: &Runnable, ir: &str) -> String {
    let Settings { core_type_inference, out_of_range, exact } = program.settings();
    let heading = Heading { core_type_inference, clamps: out_of_range == OutOfRange::Clamp, exact };
    format!("{}\n{ir}", serde_json::json!(heading))
}

/// Reads and verifies what [`store`] gave.
pub fn load(text: &str) -> Result<Runnable, Box<dyn std::error::Error>> {
    let (heading, ir) = text.split_once('\n').unwrap_or((text, ""));
    let Heading { core_type_inference, clamps, exact } = serde_json::from_str(heading)?;
    let out_of_range = if clamps { OutOfRange::Clamp } else { OutOfRange::Trap };
    Runnable::from_stored(ir, Settings { core_type_inference, out_of_range, exact })
}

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

    /// An array that takes over its [bytes](OwnedArg::bytes).
    pub fn into_resident(self) -> Resident<u8> {
        let bytes = if let Contents::Bytes(bytes) = self.0 { bytes } else { Aligned::default() };
        Resident::of(Memory::new(Host::Owned(bytes)))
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
