//! Range checks (Rule 11.21).

use smallvec::{SmallVec, smallvec};

use super::emitter::Emitter;
use super::value::{Line, Vectors};
use crate::shape::Shape;
use crate::ssa::{Check, Range};
use crate::vector::{Op, Order, Sign, Ty, Value};

const BELOW: Op = Op::Compare(Order::Less(Sign::Unsigned));

impl Emitter<'_, '_> {
    /// The test that every lane of a line, and so much after it, lies below a limit.
    pub(super) fn within(&mut self, line: Line, beyond: u32, limit: Value) -> Value {
        let [low, _] = self.ends(line);
        let reach = u64::from(self.span(line)) + u64::from(beyond);
        let room = self.room(limit, reach);
        self.code.op(BELOW, &[low, room])
    }

    /// What is left of a limit, or zero. The limit seldom changes, so this leaves the loop.
    fn room(&mut self, limit: Value, reach: u64) -> Value {
        let reach = reach.min(u32::MAX.into());
        let enough = if reach == 0 {
            limit
        } else {
            self.code.with(Op::Greatest(Sign::Unsigned), limit, reach)
        };
        self.code.with(Op::Subtract, enough, reach)
    }

    /// Tests that only pass if every running lane lies in a range.
    fn inside(&mut self, range: Range) -> SmallVec<[Value; 2]> {
        let length = self.first_lane(range.length);
        if let Some(line) = self.line(range.index) {
            return line
                .holds
                .into_iter()
                .chain([self.within(line, range.beyond, length)])
                .collect();
        }
        let mut indices = self.vectors(range.index);
        if self.is_whole() {
            let greater = |a, b| self.code.op(Op::Greatest(Sign::Unsigned), &[a, b]);
            indices = indices.into_iter().reduce(greater).into_iter().collect();
        }
        let room = self.room(length, range.beyond.into());
        let outside = self.at_or_beyond(&indices, room);
        let any = self.any_lane(&outside);
        smallvec![self.code.op(Op::Not, &[any])]
    }

    fn at_or_beyond(&mut self, indices: &[Value], limit: Value) -> Vectors {
        let limits = self.code.typed(Op::Splat, Ty::Words, &[limit]);
        let reaches = Op::Compare(Order::LessEqual(Sign::Unsigned));
        indices.iter().map(|indices| self.code.op(reaches, &[limits, *indices])).collect()
    }

    pub(super) fn hope(&mut self, range: Range) {
        let tests = self.inside(range);
        self.hope_for(&tests);
    }

    pub(super) fn check(&mut self, check: Check) {
        let tests = self.inside(Range { index: check.index, beyond: 0, length: check.length });
        match self.may_retreat {
            true => self.hope_for(&tests),
            false => self.unless_rarely(&tests, |this| this.trap_lanes(check)),
        }
    }

    /// Reports the running lanes that fail a check, and goes on without them.
    fn trap_lanes(&mut self, check: Check) {
        let (mask, length) = (self.mask(), self.first_lane(check.length));
        let mut failing = mask;
        if self.shape(check.index) != Shape::Uniform {
            let indices = self.vectors(check.index);
            let outside = self.at_or_beyond(&indices, length);
            let outside = self.pack(&outside);
            failing = self.code.op(Op::And, &[outside, mask]);
        }
        let none = self.code.with(Op::Compare(Order::Equal), failing, 0);
        let report = |this: &mut Self| {
            let scratch = this.spill(&[check.index], 1);
            this.write(scratch, 4 * this.width as i32, length);
            this.call_host(check.site, failing);
            let survivors = this.code.op(Op::Xor, &[mask, failing]);
            this.go_on_with(survivors);
        };
        match self.shape(check.index) {
            Shape::Uniform | Shape::Varying => report(self),
            _ => self.unless_rarely(&[none], report),
        }
    }
}
