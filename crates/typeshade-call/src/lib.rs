//! Calls the functions, kernel functions and entries of a compiled TypeShade program on any [`Tier`].
//!
//! It starts from IR, as a [`Runnable`], and knows nothing of TypeScript. Applications reach it as
//! `typeshade::runtime`.

mod argument;
#[cfg(feature = "gpu")]
mod auto;
mod call;
mod callable;
#[cfg_attr(not(feature = "gpu"), path = "no_device.rs")]
mod device;
pub mod embed;
mod error;
mod json;
mod kernel;
mod lists;
mod memory;
#[cfg(feature = "gpu")]
mod mirror;
mod output;
mod parallel;
mod resident;
mod run;
mod runnable;
mod runtime;
mod sink;
mod tier;

pub use argument::{Arg, List};
pub use call::Call;
pub use callable::{Callable, CallableKind, Input, InputKind};
pub use error::CallError;
pub use json::JsonInputs;
pub use output::{Image, LoopReport, Output};
pub use resident::Resident;
pub use runnable::{Runnable, Settings};
pub use runtime::Runtime;
pub use tier::Tier;
pub use typeshade_console::{Event, Method, Value};
#[cfg(feature = "gpu")]
pub use typeshade_gpu::{Adapter, Gpu, GpuError, swiftshader_manifest, wgpu};
pub use typeshade_oracle::{Reason, Resume, StackFrame, Stop};
pub use typeshade_runtime::{Address, Cancel, Compare, Filter, Sampler, Texture, Trap};
