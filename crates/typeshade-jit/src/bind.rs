//! Turns borrowed memory into the addresses that generated code takes.

use std::marker::PhantomData;
use std::sync::atomic::Ordering;

use typeshade_ir::layout::Rules;
use typeshade_runtime::encode;

use crate::buffer::Buffer;
use crate::compile::Compiled;
use crate::ssa::{Slot, SlotId, words_of};

/// A buffer of which each thread has its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Owned {
    /// It is zeroed for each workgroup.
    Workgroup,
    /// It is added to the host's at the end.
    Tally,
    /// The contributions of a span to its reductions.
    Contributions,
}

/// What a slot is given.
pub(crate) enum Lent<'a> {
    Read(&'a [u32]),
    Write(&'a mut [u32]),
    /// So many words for each thread.
    Own(Owned, usize),
}

/// A buffer for each slot of some code. A global's is as large as its type, and each that the code
/// writes is borrowed mutably or is a thread's own.
pub(crate) struct Bound<'a> {
    compiled: &'a Compiled,
    buffers: Vec<Buffer>,
    owned: Vec<(SlotId, Owned)>,
    lent: PhantomData<Lent<'a>>,
}

impl<'a> Bound<'a> {
    /// Takes what is lent for each slot in turn.
    ///
    /// # Panics
    ///
    /// If something does not suit its slot, which validation should have found.
    pub(crate) fn new(compiled: &'a Compiled, lent: Vec<Lent<'a>>) -> Bound<'a> {
        assert_eq!(lent.len(), compiled.slots.len());
        let mut owned = Vec::new();
        let bind = |((number, slot), lent): ((SlotId, &Slot), Lent<'a>)| {
            let mut buffer = match lent {
                Lent::Read(words) => {
                    assert!(!compiled.written.contains(&number), "a written slot is lent mutably");
                    Buffer::new(words.as_ptr().cast_mut(), words.len())
                }
                Lent::Write(words) => {
                    owned.extend(
                        compiled.tallies.contains(&number).then_some((number, Owned::Tally)),
                    );
                    Buffer::new(words.as_mut_ptr(), words.len())
                }
                Lent::Own(purpose, words) => {
                    assert_ne!(purpose, Owned::Tally, "a tally needs a buffer to add to");
                    owned.push((number, purpose));
                    Buffer::new(std::ptr::null_mut(), words)
                }
            };
            if let Slot::Global(global) = slot {
                let tail = encode::unsized_tail(&global.ty, Rules::Storage);
                let fixed = tail.map_or(words_of(&global.ty), |(offset, _)| offset as u32 / 4);
                // Inference takes every length to fit an `i32`.
                assert!((fixed..=i32::MAX as u32).contains(&buffer.words), "a slot fits its type");
                buffer.length =
                    tail.map_or(0, |(_, stride)| (buffer.words - fixed) / (stride as u32 / 4));
            }
            buffer
        };
        let buffers = (0..).zip(&compiled.slots).zip(lent).map(bind).collect();
        Bound { compiled, buffers, owned, lent: PhantomData }
    }

    pub(crate) fn compiled(&self) -> &'a Compiled {
        self.compiled
    }

    /// By slot. Those that each thread has for itself still lack their address.
    pub(crate) fn buffers(&self) -> &[Buffer] {
        &self.buffers
    }

    pub(crate) fn owned(&self) -> &[(SlotId, Owned)] {
        &self.owned
    }

    /// Adds one thread's counts to the buffer that they stand in for.
    pub(crate) fn add_tally(&self, slot: SlotId, counts: &[u32]) {
        assert!(self.owned.contains(&(slot, Owned::Tally)));
        for (at, count) in counts.iter().enumerate().filter(|(_, count)| **count != 0) {
            // SAFETY: only a `Lent::Write` is tallied, and `self` holds its borrow.
            let word = unsafe { self.buffers[slot as usize].atomic(at) };
            word.fetch_add(*count, Ordering::Relaxed);
        }
    }
}
