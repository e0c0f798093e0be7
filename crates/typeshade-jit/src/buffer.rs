//! Memory that generated code is lent.

use std::sync::atomic::AtomicU32;

/// The memory of one slot, as generated code sees it.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub(crate) struct Buffer {
    pub(crate) start: *mut u32,
    pub(crate) words: u32,
    /// The length of its unsized array.
    pub(crate) length: u32,
}

// SAFETY: it is only an address. Whoever reads or writes through it must justify that.
unsafe impl Send for Buffer {}
// SAFETY: as above.
unsafe impl Sync for Buffer {}

impl Buffer {
    pub(crate) const NONE: Buffer = Buffer::new(std::ptr::null_mut(), 0);

    pub(crate) const fn new(start: *mut u32, words: usize) -> Buffer {
        assert!(words <= u32::MAX as usize);
        Buffer { start, words: words as u32, length: 0 }
    }

    /// One word, which other threads may be writing.
    ///
    /// # Safety
    ///
    /// The memory is aligned, is lent mutably for `'a`, and has no Rust reference to it meanwhile.
    pub(crate) unsafe fn atomic<'a>(self, at: usize) -> &'a AtomicU32 {
        assert!(at < self.words as usize);
        // SAFETY: the word is in range. Generated code moves aligned words or vectors of them, which
        // are atomic word by word on every processor that Cranelift supports.
        unsafe { AtomicU32::from_ptr(self.start.add(at)) }
    }
}
