//! What calls share: a tier, a device, a sink and limits.

use std::sync::Arc;

use typeshade_console::Event;
#[cfg(feature = "gpu")]
use typeshade_gpu::{Adapter, Gpu, GpuError, Screen, Submitter};
use typeshade_runtime::{Cancel, RunOptions};

use crate::{Tier, sink};

/// A choice of tier, with its device and its console sink. Clones share the device, and any thread
/// may use one. Compiled code belongs to the [`crate::Runnable`], not to the runtime.
#[derive(Clone, Default)]
pub struct Runtime {
    pub(crate) tier: Tier,
    /// Its GPU, which is opened when it is first needed.
    #[cfg(feature = "gpu")]
    pub(crate) device: Arc<std::sync::OnceLock<Result<Gpu, GpuError>>>,
    #[cfg(feature = "gpu")]
    pub(crate) submitter: Arc<Submitter>,
    /// What its draws on the GPU go to, in place of their canvas.
    #[cfg(feature = "gpu")]
    pub(crate) screen: Option<Screen>,
    pub(crate) options: RunOptions,
    /// Whether the host holds the cancel token of `options`.
    pub(crate) is_cancellable: bool,
    pub(crate) sink: Option<sink::Sink>,
    pub(crate) finds_races: bool,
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

    /// Sends console events to `sink`, in Rule 11.9's order, instead of into [`crate::Output::events`].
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

    /// Runs every call on the oracle, and puts the data races of a compute entry in
    /// [`crate::Output::races`] (Rule 11.25).
    #[must_use]
    pub fn finding_races(self) -> Runtime {
        Runtime { finds_races: true, ..self }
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
        self.options.cancel = cancel;
        self.is_cancellable = true;
        self
    }
}

#[cfg(feature = "gpu")]
impl Runtime {
    /// Runs GPU work on this device, such as the host's own ([`Gpu::new`]).
    #[must_use]
    pub fn with_gpu(self, gpu: Gpu) -> Runtime {
        Runtime { device: Arc::new(Ok(gpu).into()), submitter: Arc::default(), ..self }
    }

    /// The device that it runs GPU work on, which is opened now if it was not before.
    pub fn gpu(&self) -> Result<&Gpu, GpuError> {
        self.device.get_or_init(|| Gpu::open(Adapter::Best)).as_ref().map_err(GpuError::clone)
    }
}

impl std::fmt::Debug for Runtime {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Runtime").field("tier", &self.tier).finish_non_exhaustive()
    }
}
