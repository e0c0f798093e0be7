//! The clock that jobs are timed by.

pub(crate) use web_time::Instant;

/// In nanoseconds, the step of the clock. Browsers make theirs coarse on purpose.
pub(crate) const TICK: f64 = if cfg!(target_arch = "wasm32") { 100e3 } else { 1.0 };
