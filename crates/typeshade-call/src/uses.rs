//! Which memories of a call a job needs.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use typeshade_ir::*;

use crate::memory::Memory;

/// A resource or override that a job needs.
pub(crate) struct Use {
    pub global: Arc<Global>,
    pub memory: usize,
    pub written: bool,
}

impl Use {
    /// What a function needs, given the memory that each resource stands for.
    pub fn all_of(module: &Module, job: &Function, bound: &FxHashMap<GlobalId, usize>) -> Vec<Use> {
        let used = |Declared { global, .. }: &Declared| {
            let written = job.signature.effects.may_write(global);
            Some(Use { global: global.clone(), memory: *bound.get(&global.id)?, written })
        };
        module.globals_reached(job).into_iter().filter_map(used).collect()
    }

    /// The elements of its array.
    pub fn length(&self, memories: &[Memory<'_>]) -> u32 {
        let stride = self.global.ty.stride(layout::Rules::Storage).max(1);
        (memories[self.memory].size() / stride as usize) as u32
    }
}
