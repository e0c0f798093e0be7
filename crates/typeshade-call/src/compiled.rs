//! What a callable keeps for the GPU.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use rustc_hash::FxHashMap;
use typeshade_gpu::Shaders;
use typeshade_ir::FuncId;

use crate::forecast::Forecast;
use crate::fusion::{Chain, Fused};
use crate::known::Known;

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
    pub shaders: Vec<Arc<Shaders>>,
    pub functions: FxHashMap<FuncId, Known>,
    pub fused: FxHashMap<Chain, Arc<Fused>>,
}
