//! Jobs, bindings, textures and traps shared by the tiers that run TypeShade.

mod bindings;
pub mod encode;
mod feed;
mod job;
mod report;
mod sample;
pub mod stage;
mod texel;
mod texture;
mod texture_call;
pub mod tree;
pub mod validate;
mod verified;

pub use bindings::{Bindings, Resource};
pub use feed::Sink;
pub use job::{Cancel, Executor, Job, Outcome, Reduction, RunError, RunOptions, Trap};
pub use report::{LogSite, Report, Turn};
pub use texel::Codec;
pub use texture::{Address, Compare, Filter, Sampler, Texture};
pub use texture_call::TextureCall;
pub use typeshade_ir::{Combine, OutOfRange};
pub use verified::Verified;
