//! Calls the functions, kernel functions and entries of a compiled TypeShade program on any [`Tier`].
//!
//! It starts from IR, as a [`Runnable`], and knows nothing of TypeScript. Applications reach it as
//! `typeshade::runtime`.

mod aligned;
mod argument;
#[cfg(feature = "gpu")]
mod auto;
mod call;
mod callable;
#[cfg(feature = "gpu")]
mod compiled;
#[cfg_attr(not(feature = "gpu"), path = "no_device.rs")]
mod device;
mod drawing;
mod driver;
pub mod embed;
mod error;
#[cfg(feature = "gpu")]
mod forecast;
#[doc(hidden)]
pub mod foreign;
#[cfg(feature = "gpu")]
mod fusion;
mod geometry;
#[cfg(feature = "glam")]
mod glam_arguments;
#[cfg(feature = "gpu")]
mod home;
mod host;
#[cfg(feature = "gpu")]
mod indirect;
mod input;
mod iterations;
mod json;
mod kernel;
mod kind;
#[cfg(feature = "gpu")]
mod known;
mod lent;
mod lists;
mod memory;
#[cfg(feature = "gpu")]
mod mirror;
mod output;
mod parallel;
mod prepared;
mod rehearsal;
#[cfg(feature = "gpu")]
mod remote;
mod resident;
mod reuse;
mod run;
mod runnable;
mod runtime;
#[cfg(feature = "gpu")]
mod sharing;
mod sink;
mod sorting;
mod tier;
mod typed_array;
mod uses;
#[cfg(feature = "gpu")]
mod weighing;

pub use argument::{Arg, List};
pub use call::{Call, Followed, Workgroups};
pub use callable::Callable;
pub use error::CallError;
#[cfg(feature = "glam")]
pub use glam;
pub use half::f16;
pub use input::{Input, InputKind};
pub use json::JsonInputs;
pub use kind::CallableKind;
pub use output::{Image, LoopReport, Output};
pub use prepared::Settings;
pub use resident::{Readback, Resident, ResidentTexture};
pub use reuse::Reuse;
pub use runnable::Runnable;
pub use runtime::Runtime;
pub use tier::Tier;
pub use typeshade_console::{Event, Method, Value};
#[cfg(feature = "gpu")]
pub use typeshade_gpu::{Adapter, Doubles, Gpu, GpuError, swiftshader_manifest, wgpu};
pub use typeshade_oracle::{Race, RacingAccess, Reason, Resume, StackFrame, Stop};
pub use typeshade_runtime::draw::{
    Blend, Canvas, Cull, DepthTest, Draw, Equation, Factor, Operation, Topology, Winding,
};
pub use typeshade_runtime::{
    Address, Caller, Cancel, Compare, Filter, Iteration, Sampler, Scene, Texture, TextureFormat,
    Trap,
};
