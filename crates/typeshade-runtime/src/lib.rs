//! Jobs, bindings, textures and traps shared by the tiers that run TypeShade.

mod bindings;
mod job;
mod texture;

pub use bindings::{Bindings, Resource};
pub use job::{
    Cancel, Combine, Executor, Job, OutOfRange, Outcome, Reduction, RunError, RunOptions, Trap,
};
pub use texture::{Address, Compare, Filter, Sampler, Texture};
