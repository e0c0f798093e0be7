//! What generated code sees of its caller.

use crate::buffer::Buffer;

/// How many loop trips or calls pass between two polls for cancellation.
pub(crate) const FUEL: u32 = 1 << 14;

/// Runs batches until it ends, and gives 0; or until it waits at a barrier, and gives that site.
pub(crate) type Code = unsafe extern "C" fn(*mut Context, *mut u32) -> u32;

/// The first argument of generated code.
#[repr(C)]
pub(crate) struct Context {
    /// By slot.
    pub(crate) buffers: *const Buffer,
    /// See [`Mode`](crate::mode::Mode).
    pub(crate) place: [u32; 6],
    /// The position of the running batch.
    pub(crate) first: u32,
    pub(crate) end: u32,
    /// The row before which fast code stops.
    pub(crate) rows_end: u32,
    /// The lanes of the running code's batches.
    pub(crate) width: u32,
    /// The lanes that a unit is called with, and then those that it returns or waits with.
    pub(crate) mask: u64,
    /// The lanes of a batch of quads that are not helpers.
    pub(crate) real: u64,
    /// The lanes that the latest poll lets go on.
    pub(crate) spared: u64,
    /// The calls that are left before the next poll.
    pub(crate) fuel: u32,
    /// A [`Host`](crate::host::Host); or null if nobody takes events and traps.
    pub(crate) host: *mut (),
    /// Whether there was one that nobody took.
    pub(crate) unheard: bool,
    /// Where the next unit keeps its areas of the stack, as the engine's own stack has no addresses.
    #[cfg(target_arch = "wasm32")]
    pub(crate) stack: *mut u128,
}

impl Context {
    pub(crate) fn new(buffers: *const Buffer) -> Context {
        let host = std::ptr::null_mut();
        Context {
            buffers,
            place: [0; 6],
            first: 0,
            end: 1,
            rows_end: 0,
            width: 1,
            mask: 0,
            real: !0,
            spared: !0,
            fuel: FUEL,
            host,
            unheard: false,
            #[cfg(target_arch = "wasm32")]
            stack: std::ptr::null_mut(),
        }
    }
}
