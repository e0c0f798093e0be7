//! Turns borrowed memory into the addresses that generated code takes.

use std::marker::PhantomData;
use std::sync::atomic::Ordering;

use smallvec::SmallVec;
use typeshade_ir::Type;
use typeshade_ir::layout::Rules;
use typeshade_runtime::encode;

use crate::buffer::Buffer;
use crate::compile::Compiled;
use crate::ssa::{Input, Slot, SlotId};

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
    Read(&'a [u8]),
    Write(&'a mut [u8]),
    /// So many words for each thread.
    Own(Owned, usize),
}

/// A buffer for each slot of some code. A global's is as large as its type, and each that the code
/// writes is borrowed mutably or is a thread's own.
pub(crate) struct Bound<'a> {
    compiled: &'a Compiled,
    buffers: SmallVec<[Buffer; 8]>,
    owned: Vec<(SlotId, Owned)>,
    lent: PhantomData<Lent<'a>>,
}

/// The length of the unsized array in so many bytes of a type, which start as `lent` does.
fn length_of(ty: &Type, size: usize, lent: &[u8]) -> u32 {
    let tail = encode::unsized_tail(ty, Rules::Storage);
    let fixed = tail.map_or_else(|| ty.layout(Rules::Storage).size as usize, |(offset, _)| offset);
    // Inference takes every length to fit an `i32`, and so must every offset.
    let fits = size >= fixed
        && (size <= i32::MAX as usize || !ty.has_narrow() && size / 4 <= i32::MAX as usize);
    assert!(fits && encode::is_aligned(lent, ty), "a slot fits its type");
    tail.map_or(0, |(_, stride)| ((size - fixed) / stride) as u32)
}

impl<'a> Bound<'a> {
    /// Takes what is lent for each slot in turn.
    ///
    /// # Panics
    ///
    /// If something does not suit its slot, which validation should have found.
    pub(crate) fn new(compiled: &'a Compiled, lent: SmallVec<[Lent<'a>; 8]>) -> Bound<'a> {
        assert_eq!(lent.len(), compiled.slots.len());
        let mut owned = Vec::new();
        let bind = |((number, slot), lent): ((SlotId, &Slot), Lent<'a>)| {
            let (size, bytes) = match &lent {
                Lent::Read(bytes) => (bytes.len(), &**bytes),
                Lent::Write(bytes) => (bytes.len(), &**bytes),
                Lent::Own(_, words) => (4 * words, &[][..]),
            };
            let length = if let Slot::Global(global) = slot {
                length_of(&global.ty, size, bytes)
            } else {
                0
            };
            let buffer = match lent {
                Lent::Read(bytes) => {
                    assert!(!compiled.written.contains(&number), "a written slot is lent mutably");
                    Buffer::of_bytes(bytes.as_ptr().cast_mut(), size)
                }
                Lent::Write(bytes) => {
                    owned.extend(
                        compiled.tallies.contains(&number).then_some((number, Owned::Tally)),
                    );
                    Buffer::of_bytes(bytes.as_mut_ptr(), size)
                }
                Lent::Own(purpose, words) => {
                    assert_ne!(purpose, Owned::Tally, "a tally needs a buffer to add to");
                    owned.push((number, purpose));
                    Buffer::new(std::ptr::null_mut(), words)
                }
            };
            Buffer { length, ..buffer }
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

    /// The bits of an input that depends only on what is bound.
    pub(crate) fn input(&self, input: Input) -> u32 {
        match input {
            Input::Length(slot) => self.buffers[slot as usize].length,
            Input::Word(slot, word) => {
                let buffer = self.buffers[slot as usize];
                assert!(word < buffer.words && !self.compiled.written.contains(&slot));
                // SAFETY: the word is lent, and nothing writes it.
                unsafe { buffer.start.add(word as usize).read_unaligned() }
            }
            _ => unreachable!("{input:?} changes as a job runs"),
        }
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
