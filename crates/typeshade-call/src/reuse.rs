//! What the versions of an edited program hand on to each other.

use std::sync::Arc;
#[cfg(feature = "jit")]
use std::sync::{Mutex, PoisonError};

use typeshade_ir::{Function, Module};
#[cfg(feature = "jit")]
use typeshade_jit::History;
use typeshade_passes::kernel::Kernel;

type Split = dyn Fn(&Module, &Arc<Function>) -> Kernel + Send + Sync;

/// Earlier work that a [`Runnable`](crate::Runnable) may start from. No result depends on it.
pub struct Reuse {
    pub(crate) split: Box<Split>,
    /// The machine code of each export.
    #[cfg(feature = "jit")]
    histories: Mutex<rustc_hash::FxHashMap<typeshade_ir::Name, History>>,
}

impl Reuse {
    /// `split` must give what [`typeshade_passes::kernel::split`] does.
    pub fn new(split: impl Fn(&Module, &Arc<Function>) -> Kernel + Send + Sync + 'static) -> Reuse {
        Reuse {
            split: Box::new(split),
            #[cfg(feature = "jit")]
            histories: Mutex::default(),
        }
    }

    /// That of an export of a module. Those of exports that it no longer has are dropped.
    #[cfg(feature = "jit")]
    pub(crate) fn history(&self, module: &Module, export: &str) -> History {
        let mut histories = self.histories.lock().unwrap_or_else(PoisonError::into_inner);
        histories.retain(|name, _| module.exports.contains_key(name));
        histories.entry(export.into()).or_default().clone()
    }
}

impl std::fmt::Debug for Reuse {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Reuse").finish_non_exhaustive()
    }
}
