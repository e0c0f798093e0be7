//! Jobs, bindings, textures and traps shared by the tiers that run TypeShade.

mod bindings;
pub mod draw;
pub mod encode;
mod error;
mod explain;
mod feed;
mod job;
mod log_site;
mod report;
pub mod stage;
mod texture;
mod trap;
pub mod tree;
mod turn;
pub mod validate;
mod verified;

pub use bindings::{Bindings, Resource};
pub use error::RunError;
pub use explain::Counter;
pub use feed::Sink;
pub use job::{Cancel, Executor, Job, Outcome, Pace, Reduction, RunOptions};
pub use log_site::LogSite;
pub use report::Report;
pub use texture::{
    Address, Codec, Compare, Filter, Sampler, TexelStore, Texture, TextureCall, TextureFormat,
    TextureMachine, TextureSizes, TextureState,
};
pub use trap::{Caller, Iteration, Scene, Trap};
pub use turn::Turn;
pub use typeshade_ir::{Combine, OutOfRange};
pub use verified::Verified;
