//! Memory that generated code is lent.

use std::sync::atomic::{AtomicU8, AtomicU32, Ordering};

/// The memory of one slot, as generated code sees it.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub(crate) struct Buffer {
    pub(crate) start: *mut u32,
    pub(crate) words: u32,
    /// Its size in bytes, or less if that is beyond any buffer with narrow lanes.
    pub(crate) bytes: u32,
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
        Buffer::of_bytes(start.cast(), 4 * words)
    }

    pub(crate) const fn of_bytes(start: *mut u8, size: usize) -> Buffer {
        assert!(size / 4 <= u32::MAX as usize);
        let bytes = if size > u32::MAX as usize { u32::MAX } else { size as u32 };
        Buffer { start: start.cast(), words: (size / 4) as u32, bytes, length: 0 }
    }

    /// Reads one byte.
    ///
    /// # Safety
    ///
    /// The memory is lent. If it `is_written`, that is mutably, with no Rust reference to it.
    pub(crate) unsafe fn byte(self, at: usize, is_written: bool) -> u8 {
        assert!(at < self.bytes as usize);
        // SAFETY: the byte is in range, and other threads write it only through generated code.
        unsafe {
            let byte = self.start.cast::<u8>().add(at);
            if is_written { AtomicU8::from_ptr(byte).load(Ordering::Relaxed) } else { byte.read() }
        }
    }

    /// One word, which other threads may be writing.
    ///
    /// # Safety
    ///
    /// The memory is aligned, is lent mutably for `'a`, and has no Rust reference to it meanwhile.
    pub(crate) unsafe fn atomic<'a>(self, at: usize) -> &'a AtomicU32 {
        assert!(at < self.words as usize);
        // SAFETY: the word is in range. Generated code moves aligned words or vectors of them, which
        // are atomic word by word on every supported processor. Streamed stores end in a fence.
        unsafe { AtomicU32::from_ptr(self.start.add(at)) }
    }
}
