//! What a callable keeps for the GPU.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use rustc_hash::FxHashMap;
use typeshade_gpu::Shaders;
use typeshade_ir::{FuncId, GlobalId, Module};

use crate::auto::Savings;
use crate::forecast::Forecast;
use crate::known::Known;
use crate::uses::Use;

#[derive(Default)]
pub(crate) struct Compiled {
    kept: Mutex<Kept>,
    pub forecast: OnceLock<Forecast>,
}

impl Compiled {
    pub fn lock(&self) -> MutexGuard<'_, Kept> {
        self.kept.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[derive(Default)]
pub(crate) struct Kept {
    pub last_call: Savings,
    pub shaders: Vec<Arc<Shaders>>,
    pub functions: FxHashMap<FuncId, Known>,
    pub fused: FxHashMap<Chain, Arc<Fused>>,
}

/// The steps of some loops, and the arrays that they share by single elements.
pub(crate) type Chain = (Vec<usize>, Vec<GlobalId>);

/// The function that runs the iterations of a [`Chain`].
pub(crate) struct Fused {
    pub module: Module,
    pub function: FuncId,
    pub uses: Vec<Use>,
}
