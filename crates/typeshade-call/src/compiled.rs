//! What a callable keeps for the GPU.

use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;
use typeshade_gpu::Shaders;
use typeshade_ir::FuncId;

use crate::known::Known;

#[derive(Default)]
pub(crate) struct Compiled(pub Mutex<Kept>);

#[derive(Default)]
pub(crate) struct Kept {
    pub shaders: Vec<Arc<Shaders>>,
    pub functions: FxHashMap<FuncId, Known>,
}
