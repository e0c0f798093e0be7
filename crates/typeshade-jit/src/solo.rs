//! What stands in for a crew where there is only one thread.

/// Runs `lead`. No helper comes to do `work`.
pub(crate) fn with_helpers(_helpers: usize, _work: &(dyn Fn(usize) + Sync), lead: impl FnOnce()) {
    lead();
}

/// Sets bytes to zero.
pub fn clear(bytes: &mut [u8]) {
    bytes.fill(0);
}
