//! Runs a program's functions, kernel functions and entries on any [`Tier`].
//!
//! ```
//! use typeshade::runtime::{Runtime, Tier};
//!
//! let source = r#""use typeshade";
//!     export function decay(v: array<f32>, k: f32): f32 {
//!       let energy = 0.;
//!       for (let i: u32 = 0; i < v.length; i++) {
//!         v[i] *= k;
//!         energy += v[i] * v[i];
//!       }
//!       return energy;
//!     }"#;
//! let program = typeshade::compile(source, &Default::default())?;
//! let runtime = Runtime::new(Tier::Auto);
//!
//! let mut v = [2.0f32, 4.0];
//! let output = runtime.call(&program, "decay").arg("v", &mut v[..]).arg("k", 0.5f32).run()?;
//! assert_eq!((v, output.result::<f32>()), ([1.0, 2.0], Some(5.0)));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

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
pub mod plan;
mod resident;
mod run;
mod sink;

use std::sync::Arc;

pub use argument::{Arg, List};
pub use call::Call;
pub(crate) use callable::Cache;
pub use callable::{Callable, CallableKind, Input, InputKind};
pub use error::CallError;
pub use json::JsonInputs;
pub use output::{Image, LoopReport, Output};
pub use resident::Resident;
pub use typeshade_console::{Event, Method, Value};
#[cfg(feature = "gpu")]
pub use typeshade_gpu::{Adapter, Gpu, GpuError, swiftshader_manifest, wgpu};
pub use typeshade_oracle::{Reason, Resume, StackFrame, Stop};
use typeshade_runtime::RunOptions;
pub use typeshade_runtime::{Address, Cancel, Compare, Filter, Sampler, Texture, Trap};

use crate::Program;

/// Where code runs. Every tier gives the same results, events and traps, except as the determinism
/// report says (Rule 11.2).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Tier {
    /// The reference interpreter.
    Oracle,
    /// Generated machine code, on all cores. It needs the `jit` feature.
    Cpu,
    /// wgpu, on any adapter. It needs the `gpu` feature.
    Gpu,
    /// For each dispatch or kernel loop, whichever of the CPU and a hardware GPU is expected to be
    /// faster, given the work and where its arrays are.
    #[default]
    Auto,
}

impl Tier {
    /// Every tier.
    pub const ALL: [Tier; 4] = [Tier::Oracle, Tier::Cpu, Tier::Gpu, Tier::Auto];

    /// Its name on the command line and in JSON.
    pub fn name(self) -> &'static str {
        ["oracle", "cpu", "gpu", "auto"][self as usize]
    }

    /// `GPU` or `CPU`, as the line of an event begins.
    pub fn processor(self) -> &'static str {
        if self == Tier::Gpu { "GPU" } else { "CPU" }
    }
}

impl std::fmt::Display for Tier {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name())
    }
}

impl std::str::FromStr for Tier {
    type Err = String;

    fn from_str(name: &str) -> Result<Tier, String> {
        let found = Tier::ALL.into_iter().find(|tier| tier.name() == name);
        found.ok_or_else(|| format!("`{name}` is not a tier; use oracle, cpu, gpu or auto"))
    }
}

/// A choice of tier, with its device and its console sink. Clones share the device, and any thread
/// may use one. Compiled code belongs to the [`Program`], not to the runtime.
#[derive(Clone, Default)]
pub struct Runtime {
    tier: Tier,
    #[cfg(feature = "gpu")]
    device: device::Device,
    options: RunOptions,
    /// Whether the host holds the cancel token of `options`.
    is_cancellable: bool,
    sink: Option<sink::Sink>,
}

impl Runtime {
    /// A runtime on a tier. No GPU is opened until a call needs one.
    pub fn new(tier: Tier) -> Runtime {
        Runtime { tier, ..Runtime::default() }
    }

    /// Its tier.
    pub fn tier(&self) -> Tier {
        self.tier
    }

    /// The same runtime on another tier.
    #[must_use]
    pub fn with_tier(self, tier: Tier) -> Runtime {
        Runtime { tier, ..self }
    }

    /// Sends console events to `sink`, in Rule 11.9's order, instead of into [`Output::events`].
    ///
    /// On the CPU it gets each event as soon as no other can come before it, and on a GPU those of
    /// each step that ends. A cancelled call still hands over all that the CPU has recorded. For one
    /// call the sink runs once at a time, but on any of that call's threads, which wait for it.
    #[must_use]
    pub fn with_sink(self, sink: impl Fn(&Event) + Send + Sync + 'static) -> Runtime {
        self.with_tiered_sink(move |_, event| sink(event))
    }

    /// As [`Runtime::with_sink`], but the sink is also told the tier that each event was logged on.
    #[must_use]
    pub fn with_tiered_sink(self, sink: impl Fn(Tier, &Event) + Send + Sync + 'static) -> Runtime {
        Runtime { sink: Some(Arc::new(sink)), ..self }
    }

    /// Keeps at most so many events of one call, and counts the rest as dropped.
    #[must_use]
    pub fn with_event_limit(mut self, limit: usize) -> Runtime {
        self.options.event_limit = limit;
        self
    }

    /// Lets `cancel` stop its calls and watch their progress. Work that a GPU has begun is not
    /// stopped, but the call no longer waits for it.
    #[must_use]
    pub fn with_cancel(mut self, cancel: Cancel) -> Runtime {
        (self.options.cancel, self.is_cancellable) = (cancel, true);
        self
    }

    /// Begins a call of an exported function, kernel function or entry.
    pub fn call<'a>(&'a self, program: &Program, name: &str) -> Call<'a> {
        Call::new(self, program.callable(name))
    }
}

impl std::fmt::Debug for Runtime {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Runtime").field("tier", &self.tier).finish_non_exhaustive()
    }
}
