//! How many threads there are, and their locks and stacks.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// The stack that compiling is given room for, and the size of a new one.
const COMPILER_STACK: [usize; 2] = [4 << 20, 16 << 20];

/// Whether there can be more than one. In WebAssembly there cannot.
pub(crate) const HAS_THREADS: bool = cfg!(not(target_arch = "wasm32"));

/// The threads that a job is spread over.
pub fn threads() -> usize {
    #[cfg(target_arch = "wasm32")]
    return 1;
    #[cfg(not(target_arch = "wasm32"))]
    rayon::current_num_threads()
}

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) fn with_compiler_stack<R>(compile: impl FnOnce() -> R) -> R {
    let [room, size] = COMPILER_STACK;
    stacker::maybe_grow(room, size, compile)
}
