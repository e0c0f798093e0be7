//! Lanes of fewer than 32 bits (Rule 4.9). Outside memory, each is held in its wide type.

use typeshade_ir::eval::{Machine, Operators, Primitive, narrow};
use typeshade_ir::{Narrow, Scalar};

use super::state::{Lowering, Place};
use crate::ssa::{Access, Memory, Val};

impl Lowering<'_> {
    /// The memory of a place, and its offset there in bytes.
    pub(super) fn byte_offset(&mut self, place: &Place) -> (Memory, Val) {
        let (memory, offset, unit, byte) = match *place {
            Place::Memory(memory, offset, word) => (memory, offset, 4, word.saturating_mul(4)),
            Place::Bytes { memory, offset, unit, byte } => (memory, offset, unit, byte),
            Place::Vars(_) | Place::Handle(_) => unreachable!("only memory has bytes"),
        };
        let scaled = self.graph.with_number(Primitive::Multiply, offset, unit.into());
        (memory, self.graph.with_number(Primitive::Add, scaled, byte.into()))
    }

    /// The offset and value of the private word that holds a byte, and the bits below that byte.
    fn private_word(&mut self, offset: Val) -> [Val; 3] {
        let graph = &mut self.graph;
        let word = graph.with_number(Primitive::ShiftRight, offset, 2.0);
        let byte = graph.with_number(Primitive::And, offset, 3.0);
        let shift = graph.with_number(Primitive::ShiftLeft, byte, 3.0);
        [word, graph.load(Memory::Private, word, &[(0, Scalar::U32)])[0], shift]
    }

    pub(super) fn load_narrow(&mut self, place: &Place, format: Narrow) -> Val {
        let bits = match self.byte_offset(place) {
            (Memory::Private, offset) => {
                let [_, whole, shift] = self.private_word(offset);
                self.graph.apply(Primitive::ShiftRight, &[whole, shift])
            }
            (buffer, offset) => self.graph.load_bytes(buffer, offset, format.size()),
        };
        narrow::from_bits(&mut self.graph, bits, format)
    }

    pub(super) fn store_narrow(&mut self, place: &Place, format: Narrow, lane: Val) {
        let bits = narrow::to_bits(&mut self.graph, lane, format);
        let (memory, offset) = self.byte_offset(place);
        if memory != Memory::Private {
            // Another thread may be writing the rest of the word.
            return self.graph.store_bytes(memory, offset, format.size(), bits);
        }
        // Private memory is interleaved word by word, and nothing else writes it.
        let [word, old, shift] = self.private_word(offset);
        let graph = &mut self.graph;
        let mask = graph.word(format.mask());
        let [mask, new] = [mask, bits].map(|low| graph.apply(Primitive::ShiftLeft, &[low, shift]));
        let different = graph.apply(Primitive::Xor, &[old, new]);
        let flips = graph.apply(Primitive::And, &[different, mask]);
        let merged = graph.apply(Primitive::Xor, &[old, flips]);
        graph.store(Access { memory, offset: word, narrow: None, words: vec![(0, merged)] });
    }
}
