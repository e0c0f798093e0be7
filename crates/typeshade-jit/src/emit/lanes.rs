//! Work that takes the lanes one by one, by way of the scratch memory.

use std::mem::offset_of;

use super::emitter::Emitter;
use crate::context::Context;
use crate::ssa::{Access, Memory, SiteId, Val};
use crate::vector::{Op, Order, Ty, Value};

impl Emitter<'_, '_> {
    /// The running lanes whose effects count.
    pub(super) fn real_lanes(&mut self, memory: Option<Memory>) -> Value {
        let mask = self.mask();
        if !self.layout.mode.in_quads() || memory == Some(Memory::Private) {
            return mask;
        }
        let real = self.field(offset_of!(Context, real), Ty::I64);
        self.code.op(Op::And, &[real, mask])
    }

    /// The test that every lane is running and counts.
    pub(super) fn all_real(&mut self, memory: Memory) -> Value {
        let args = [self.real_lanes(Some(memory)), self.full_mask()];
        self.code.op(Op::Compare(Order::Equal), &args)
    }

    pub(super) fn host(&mut self, site: SiteId, operands: &[Val]) {
        self.spill(operands, 0);
        let lanes = self.real_lanes(None);
        self.call_host(site, lanes);
    }

    /// Where a row of the scratch memory starts.
    pub(super) fn row_at(&self, number: usize) -> i32 {
        4 * self.width as i32 * number as i32
    }

    /// Writes one row of the scratch memory for each value, and leaves room for some more.
    pub(super) fn spill(&mut self, vals: &[Val], more: usize) -> Value {
        let scratch = self.scratch(self.row_at(vals.len() + more) as u32);
        for (number, val) in vals.iter().enumerate() {
            let values = self.vectors(*val);
            self.write_row(scratch, self.row_at(number), &values);
        }
        scratch
    }

    /// Loops over the lanes of a mask, lowest first. The first row of the scratch memory holds their
    /// offsets. The body gets a lane's address, and its cell in that row.
    pub(super) fn for_each_lane(
        &mut self,
        lanes: Value,
        access: &Access,
        body: impl FnOnce(&mut Self, Value, Value),
    ) {
        let done = self.code.block();
        let any = self.is_not_zero(lanes);
        self.require(&[any], done);
        let variable = self.code.declare(Ty::I64);
        self.code.set(variable, lanes);
        let header = self.code.open_loop(Some(self.mask), true);
        let left = self.code.get(variable);
        let lane = self.code.op(Op::TrailingZeros, &[left]);
        let lane = self.code.typed(Op::Resize, Ty::ADDRESS, &[lane]);
        let own = self.code.with(Op::ShiftLeft, lane, 2);
        let scratch = self.scratch(0);
        let cell = self.code.op(Op::Add, &[scratch, own]);
        let offset = self.read(cell, 0, Ty::I32);
        let mut address = self.address(access, offset);
        if access.memory == Memory::Private {
            address = self.code.op(Op::Add, &[address, own]);
        }
        body(self, address, cell);
        let below = self.code.with(Op::Subtract, left, 1);
        let left = self.code.op(Op::And, &[left, below]);
        self.code.set(variable, left);
        let any = self.is_not_zero(left);
        self.code.branch(any, header, done);
        self.code.close_loop();
        self.code.drop_from(variable);
        self.code.enter(done);
    }
}
