//! What can go wrong on a device.

/// Why the GPU tier could not do something.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum GpuError {
    /// No adapter of the wanted kind exists, or it would not open.
    #[error(
        "no GPU can be used: {0}; install a Vulkan, Metal or DirectX 12 driver, or use the `cpu` tier"
    )]
    NoAdapter(String),
    /// The work is beyond what the device allows. Nothing of it has run.
    #[error(
        "{what} is {needed}, but this GPU allows {allowed}; make it smaller, or use the `cpu` tier"
    )]
    Limit {
        /// What is too large, in the author's terms.
        what: String,
        /// How large it is.
        needed: u64,
        /// How large it may be.
        allowed: u64,
    },
    /// The device has no room for a buffer or texture.
    #[error("the GPU is out of memory; use smaller arrays, or the `cpu` tier")]
    OutOfMemory,
    /// The device or its driver does not accept the work. Nothing of it has run.
    #[error("this GPU cannot run the program: {0}")]
    Refused(String),
    /// A buffer or texture of the host's own cannot be used so.
    #[error("{0}")]
    Unfit(String),
    /// Something would have to wait for the host's own encoder.
    #[error(
        "this would wait for commands that are not submitted yet; submit an encoder before reading what \
         it writes, and make a call outside `record` if it returns a value, logs, fills host memory, \
         decides on the CPU by what a resident holds, or must convert one (a padded uniform, split doubles)"
    )]
    Unsubmitted,
    /// The driver ended a loop before its time, so the results are wrong.
    #[error(
        "lavapipe ends all loops after 65,535 trips, which this run needs more than; \
         use another driver, such as SwiftShader, or the `cpu` tier"
    )]
    LoopCutShort,
    /// The device is gone, with everything that was on it.
    #[error("the GPU was lost ({0}); make a new runtime and its resident arrays again")]
    Lost(String),
    /// The host stopped waiting.
    #[error("the run was cancelled")]
    Cancelled,
}

impl GpuError {
    /// Fails if `needed` is more than `allowed`.
    pub(crate) fn check(
        needed: impl Into<u64>,
        allowed: impl Into<u64>,
        what: impl FnOnce() -> String,
    ) -> Result<(), GpuError> {
        let needed = needed.into();
        let allowed = allowed.into();
        if needed > allowed {
            Err(GpuError::Limit { what: what(), needed, allowed })
        } else {
            Ok(())
        }
    }
}
