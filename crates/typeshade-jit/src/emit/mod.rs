//! From a [`Unit`] to a machine function that runs batches of invocations.
//!
//! A varying value is as many vectors as the batch needs. The lanes that are running are the bits of
//! a scalar mask, which is never zero: when it would be, control goes to the nearest place where
//! other lanes wait. So a uniform operation is only done if some invocation asks for it.
//!
//! *Hopeful* code takes every batch to be whole and every likely thing to be so. It has no slow
//! paths until it does something that cannot be done twice: if a test fails before that, it gives
//! the batch up, and the driver runs it again in the thorough code.

mod arithmetic;
mod atomics;
mod calculator;
mod checks;
mod control;
mod emitter;
#[cfg(target_arch = "wasm32")]
mod fold;
mod fuser;
mod lanes;
mod meeting;
mod memory;
pub(crate) mod odd_sum;
mod suspend;
mod transpose;
mod value;

use std::mem::offset_of;

use self::emitter::{Emitter, ROW};
pub(crate) use self::emitter::{Habits, Layout};
#[cfg(target_arch = "wasm32")]
pub(crate) use self::fold::block_fold;
use crate::context::{Context, FUEL};
use crate::mode::Mode;
use crate::shape::{Analysis, Version};
use crate::ssa::Unit;
use crate::vector::{Function, Op, Order, Sign, Ty, Value};

pub(crate) fn unit(layout: &mut Layout<'_>, unit: &Unit, analysis: &Analysis) -> Function {
    let mut emitter = Emitter::new(layout, unit, analysis);
    let fuel = emitter.code.constant(Ty::I64, FUEL.into());
    emitter.code.set(emitter.fuel, fuel);
    match analysis.version {
        Version::Thorough if emitter.repeats() => emitter.any_batches(),
        Version::Thorough => emitter.one_batch(),
        Version::Hopeful | Version::Whole => emitter.whole_batches(),
    }
    let status = emitter.word(0);
    emitter.code.leave(status);
    emitter.code.finish()
}

impl Emitter<'_, '_> {
    fn one_batch(&mut self) {
        let mask = self.entry_mask();
        self.batch(mask);
        // Lanes that got to the end have returned from there.
        let none = self.code.constant(Ty::I64, 0);
        self.set_field(offset_of!(Context, mask), none);
    }

    fn any_batches(&mut self) {
        self.each_batch(
            |this| this.entry_mask(),
            |this, next| {
                let end = this.end();
                (this.code.op(Op::Compare(Order::Less(Sign::Signed)), &[next, end]), next)
            },
        );
    }

    /// Runs whole batches, row after row. It leaves the position of the first that it has not run.
    fn whole_batches(&mut self) {
        let row = self.code.declare(Ty::I32);
        self.code.set(row, self.row);
        let first = self.code.declare(Ty::I32);
        self.code.set(first, self.first);
        let done = self.code.block();
        let rows = self.code.open_loop(Some(self.mask), true);
        (self.row, self.first) = (self.code.get(row), self.code.get(first));
        self.may_retreat = self.analysis.version == Version::Hopeful;
        let reached = self.each_batch(
            |this| this.full_mask(),
            |this, next| {
                let end = this.end();
                let last = this.code.with(Op::Subtract, end, this.width.into());
                if !this.analysis.is_repeatable() || this.width == 1 {
                    return (
                        this.code.op(Op::Compare(Order::LessEqual(Sign::Signed)), &[next, last]),
                        next,
                    );
                }
                // The last batch steps back to be whole, and does some positions again.
                let more = this.code.op(Op::Compare(Order::Less(Sign::Signed)), &[next, end]);
                (more, this.code.op(Op::Least(Sign::Signed), &[next, last]))
            },
        );
        self.set_field(offset_of!(Context, first), reached);
        let next_row = self.code.with(Op::Add, self.row, self.layout.mode.rows_at_once().into());
        let [end, rows_end] = [offset_of!(Context, end), offset_of!(Context, rows_end)]
            .map(|at| self.field(at, Ty::I32));
        let tests =
            [(Order::Equal, [reached, end]), (Order::Less(Sign::Unsigned), [next_row, rows_end])];
        let tests = tests.map(|(order, pair)| self.code.op(Op::Compare(order), &pair));
        self.require(&tests, done);
        self.set_field(ROW, next_row);
        self.code.set(row, next_row);
        let start = self.fixed_field(offset_of!(Context, place), Ty::I32);
        self.code.set(first, start);
        self.code.jump(rows);
        self.code.close_loop();
        self.code.enter(done);
    }

    /// Runs batches from `self.first` on, and gives the position after the last. `go_on` takes that
    /// of each as an `I64`, and gives whether another follows, and where it starts.
    fn each_batch(
        &mut self,
        mask: impl FnOnce(&mut Self) -> Value,
        go_on: impl FnOnce(&mut Self, Value) -> (Value, Value),
    ) -> Value {
        let first = self.code.declare(Ty::I32);
        self.code.set(first, self.first);
        let [again, done] = [(); 2].map(|()| self.code.block());
        let header = self.code.open_loop(Some(self.mask), true);
        self.first = self.code.get(first);
        self.set_field(offset_of!(Context, first), self.first);
        let mask = mask(self);
        self.batch(mask);
        let wide = self.widened(self.first);
        let after = self.code.with(Op::Add, wide, self.width.into());
        let (more, next) = go_on(self, after);
        let next = self.code.typed(Op::Resize, Ty::I32, &[next]);
        self.code.set(first, next);
        self.code.branch(more, again, done);
        self.code.enter(again);
        self.code.jump(header);
        self.code.close_loop();
        self.code.enter(done);
        self.code.typed(Op::Resize, Ty::I32, &[after])
    }

    /// It is read afresh, as the host cuts a span short when the rest of it is needless.
    fn end(&mut self) -> Value {
        let end = self.field(offset_of!(Context, end), Ty::I32);
        self.widened(end)
    }

    fn batch(&mut self, mask: Value) {
        self.code.set(self.mask, mask);
        if self.in_root && self.layout.mode.in_quads() {
            let full = self.full_mask();
            self.set_field(offset_of!(Context, real), full);
        }
        let finished = self.code.block();
        self.prepare_to_suspend();
        self.waits.push(finished);
        if !self.in_root {
            self.count_call();
        }
        self.nodes(&self.unit.body);
        self.code.enter(finished);
    }

    fn entry_mask(&mut self) -> Value {
        let full = self.full_mask();
        match self.layout.mode {
            _ if self.width == 1 => return full,
            _ if !self.in_root => return self.field(offset_of!(Context, mask), Ty::I64),
            Mode::Workgroups(size) if size.iter().product::<u32>() % self.width == 0 => {
                return full;
            }
            _ => {}
        }
        let [end, first] = [self.end(), self.widened(self.first)];
        let left = self.code.op(Op::Subtract, &[end, first]);
        let width = self.code.constant(Ty::I64, self.width.into());
        let present = self.code.op(Op::Least(Sign::Unsigned), &[left, width]);
        let missing = self.code.op(Op::Subtract, &[width, present]);
        self.code.op(Op::ShiftRight(Sign::Unsigned), &[full, missing])
    }

    /// Calls can take as long as loops do, so they burn fuel too.
    fn count_call(&mut self) {
        let fuel = self.field(offset_of!(Context, fuel), Ty::I32);
        let left = self.code.with(Op::Subtract, fuel, 1);
        self.set_field(offset_of!(Context, fuel), left);
        let has_more = self.is_not_zero(left);
        self.unless_rarely(&[has_more], Self::poll);
    }
}
