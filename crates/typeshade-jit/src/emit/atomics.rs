//! Atomic operations, one lane after another.

use typeshade_ir::{Builtin, Scalar};
use typeshade_runtime::stage;

use super::calculator::Piece;
use super::emitter::{Emitter, Held};
use crate::shape::Shape;
use crate::ssa::{Access, Val};
use crate::vector::{Atomic, Op, Order, Ty, Value};

impl Emitter<'_, '_> {
    pub(super) fn atomic(&mut self, access: &Access, builtin: Builtin, operands: &[Val]) {
        let result = access.words[0].1;
        if self.width == 1 {
            let values: Held = operands.iter().map(|val| self.first_lane(*val)).collect();
            let offset = self.first_lane(access.offset);
            let address = self.address(access, offset);
            let old = self.update(access, address, builtin, &values);
            return self.define(result, &[old]);
        }
        let is_plain_load = builtin == Builtin::AtomicLoad && !self.layout.mode.in_quads();
        if is_plain_load && self.shape(access.offset) != Shape::Uniform {
            // Each word of a vector is read whole.
            return if self.analysis.is_live(result) {
                self.load(access)
            };
        }
        let spilled = Vec::from_iter([access.offset].into_iter().chain(operands.iter().copied()));
        let scratch = self.spill(&spilled, 1);
        let results = self.row_at(spilled.len());
        let is_live = self.analysis.is_live(result);
        let update_lane = |this: &mut Self, address, (cell, at): (Value, i32)| {
            let operand = |(row, val): (usize, &Val)| match this.shape(*val) {
                Shape::Uniform => this.first_lane(*val),
                _ => this.read(cell, at + this.row_at(row), Ty::I32),
            };
            let values: Held = (1..).zip(operands).map(operand).collect();
            let old = this.update(access, address, builtin, &values);
            if is_live {
                this.write(cell, at + results, old);
            }
        };
        let by_lane = |this: &mut Self| {
            let lanes = this.real_lanes(None);
            this.for_each_lane(lanes, access, |this, address, cell| {
                update_lane(this, address, (cell, 0))
            });
            Vec::new()
        };
        // Counting is common enough to be spelled out for each lane.
        let spelled_out = |this: &mut Self| {
            for at in (0..4 * this.width as i32).step_by(4) {
                let offset = this.read(scratch, at, Ty::I32);
                let address = this.address(access, offset);
                update_lane(this, address, (scratch, at));
            }
            Vec::new()
        };
        let types = self.row_types(Scalar::U32);
        if is_live && self.layout.mode.in_quads() {
            let zeros = Vec::from_iter(types.iter().map(|ty| self.code.constant(*ty, 0)));
            self.write_row(scratch, results, &zeros);
        }
        if self.is_unshared(access.memory) {
            let all = self.all_real(access.memory);
            self.either(&[all], spelled_out, by_lane);
        } else {
            by_lane(self);
        }
        let held = self.read_row(scratch, results, &types);
        self.define(result, &held);
    }

    /// Does one atomic operation, and gives the old value.
    fn update(
        &mut self,
        access: &Access,
        address: Value,
        builtin: Builtin,
        operands: &[Value],
    ) -> Value {
        let (word, result) = access.words[0];
        let scalar = self.scalar_of(result);
        let address = self.code.with(Op::Add, address, 4 * u64::from(word));
        let updated = |this: &mut Self, old: Value| {
            let operands = Vec::from_iter(operands.iter().map(|value| Piece::of(*value, scalar)));
            stage::atomic_update(&mut this.on_scalars(), builtin, Piece::of(old, scalar), &operands)
                .value()
        };
        let atomically = |this: &mut Self, atomic, operands: &[Value]| {
            this.code.typed(Op::Atomic(atomic), Ty::I32, &[&[address], operands].concat())
        };
        match builtin {
            Builtin::AtomicLoad => self.read(address, 0, Ty::I32),
            _ if self.is_unshared(access.memory) => {
                let old = self.read(address, 0, Ty::I32);
                let new = updated(self, old);
                self.write(address, 0, new);
                old
            }
            Builtin::AtomicAdd | Builtin::AtomicSub => {
                let zero = self.word(0);
                let change = updated(self, zero);
                atomically(self, Atomic::Add, &[change])
            }
            Builtin::AtomicStore | Builtin::AtomicExchange => {
                atomically(self, Atomic::Swap, operands)
            }
            Builtin::AtomicCompareExchangeWeak => atomically(self, Atomic::CompareSwap, operands),
            _ => {
                let done = self.code.block();
                let again = self.code.open_loop(Some(self.mask), true);
                let old = self.read(address, 0, Ty::I32);
                let new = updated(self, old);
                // An update that changes nothing, as most of a `min` do, need not take the line.
                let changes = self.code.op(Op::Compare(Order::NotEqual), &[old, new]);
                self.require(&[changes], done);
                let seen = atomically(self, Atomic::CompareSwap, &[old, new]);
                let was_first = self.code.op(Op::Compare(Order::Equal), &[seen, old]);
                self.code.branch(was_first, done, again);
                self.code.close_loop();
                self.code.enter(done);
                old
            }
        }
    }
}
