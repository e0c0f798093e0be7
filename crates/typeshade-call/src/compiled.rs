//! What a callable keeps for the GPU.

use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;
use typeshade_gpu::Shaders;
use typeshade_ir::{FuncId, GlobalId};
use typeshade_passes::device::Cost;

use crate::auto::Regret;

#[derive(Default)]
pub(crate) struct Compiled(pub Mutex<Kept>);

#[derive(Default)]
pub(crate) struct Kept {
    pub shaders: Vec<Arc<Shaders>>,
    pub functions: FxHashMap<FuncId, Known>,
}

pub(crate) struct Known {
    pub cost: Cost,
    pub scattered: Vec<GlobalId>,
    pub regret: Regret,
    pub is_compiled: bool,
    /// Whether the GPU records all that it logs.
    pub is_recorded: bool,
    /// Whether it computes with doubles, which have fewer bits and less range on the GPU.
    pub has_doubles: bool,
}
