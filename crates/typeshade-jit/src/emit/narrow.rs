//! Moves one or two bytes for each lane between a buffer and the low ends of words.

use cranelift_codegen::ir::{ConstantData, InstBuilder, Value, types};

use super::emitter::{Emitter, PLAIN};
use super::transpose::Addresses;
use crate::ssa::Val;

/// Whether the lanes lie side by side, so that four are moved as one integer.
fn are_adjacent(addresses: &Addresses, size: u32) -> bool {
    matches!(addresses, Addresses::Spaced(_, step) if *step == size as i32)
}

/// The type of a vector whose first lane holds four narrow ones.
fn packed_type(size: u32) -> types::Type {
    if size == 1 { types::I32X4 } else { types::I64X2 }
}

impl Emitter<'_, '_> {
    fn narrow_address(&mut self, addresses: &Addresses, lane: u32) -> Value {
        match addresses {
            Addresses::Spaced(first, step) => {
                self.builder.ins().iadd_imm_s(*first, i64::from(*step) * i64::from(lane))
            }
            Addresses::Each(each) => each[lane as usize].0,
        }
    }

    pub(super) fn read_narrow(&mut self, address: Value, size: u32) -> Value {
        match size {
            1 => self.builder.ins().uload8(types::I32, PLAIN, address, 0),
            _ => self.builder.ins().uload16(types::I32, PLAIN, address, 0),
        }
    }

    pub(super) fn write_narrow(&mut self, address: Value, size: u32, word: Value) {
        match size {
            1 => self.builder.ins().istore8(PLAIN, word, address, 0),
            _ => self.builder.ins().istore16(PLAIN, word, address, 0),
        };
    }

    pub(super) fn read_narrow_lanes(&mut self, addresses: &Addresses, size: u32) -> Vec<Value> {
        (0..self.width).step_by(4).map(|first| self.read_four(addresses, first, size)).collect()
    }

    fn read_four(&mut self, addresses: &Addresses, first: u32, size: u32) -> Value {
        let address = self.narrow_address(addresses, first);
        if are_adjacent(addresses, size) {
            let ty = packed_type(size);
            let packed = self.builder.ins().load(ty.lane_type(), PLAIN, address, 0);
            let packed = self.builder.ins().scalar_to_vector(ty, packed);
            let halves = if size == 1 {
                let bytes = self.cast(packed, types::I8X16);
                self.builder.ins().uwiden_low(bytes)
            } else {
                self.cast(packed, types::I16X8)
            };
            return self.builder.ins().uwiden_low(halves);
        }
        let lowest = self.read_narrow(address, size);
        let mut vector = self.builder.ins().scalar_to_vector(types::I32X4, lowest);
        for position in 1..4 {
            let address = self.narrow_address(addresses, first + position);
            let word = self.read_narrow(address, size);
            vector = self.builder.ins().insertlane(vector, word, position as u8);
        }
        vector
    }

    pub(super) fn write_narrow_lanes(
        &mut self,
        addresses: &Addresses,
        size: u32,
        bits: Val,
    ) -> Vec<Value> {
        for (first, vector) in (0..self.width).step_by(4).zip(self.vectors(bits)) {
            if are_adjacent(addresses, size) {
                let address = self.narrow_address(addresses, first);
                let packed = self.pack_four(vector, size);
                self.builder.ins().store(PLAIN, packed, address, 0);
                continue;
            }
            for position in 0..4 {
                let address = self.narrow_address(addresses, first + position);
                let word = self.builder.ins().extractlane(vector, position as u8);
                self.write_narrow(address, size, word);
            }
        }
        Vec::new()
    }

    /// The low bytes of four words, as one integer.
    fn pack_four(&mut self, words: Value, size: u32) -> Value {
        let order: ConstantData = (0..16).map(|at| (at / size % 4 * 4 + at % size) as u8).collect();
        let order = self.builder.func.dfg.immediates.push(order);
        let bytes = self.cast(words, types::I8X16);
        let packed = self.builder.ins().shuffle(bytes, bytes, order);
        let packed = self.cast(packed, packed_type(size));
        self.builder.ins().extractlane(packed, 0)
    }
}
