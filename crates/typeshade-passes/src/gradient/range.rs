//! The values that the counter of a loop takes, and loops over them in either order.

use typeshade_ir::*;

use crate::compose::{Composer, Term};
use crate::kernel::Stepping;

/// The name of the counter of a loop that a gradient adds, or changes so that it may turn serial.
pub(crate) const COUNTER: &str = "_back";

#[derive(Clone, Copy)]
pub(super) struct Range<'a> {
    pub code: &'a Composer,
    pub start: Term<'a>,
    pub bound: Term<'a>,
    pub stepping: Stepping,
}

/// A counted loop of the flat code.
pub(super) struct Repeat<'a> {
    pub counter: LocalId,
    pub range: Range<'a>,
    pub trips: Term<'a>,
    pub body: Block,
    pub origin: Origin,
    /// Whether the way back may take its trips in their own order.
    pub is_unordered: bool,
}

impl<'a> Range<'a> {
    /// From 0 up to an integer.
    pub fn below(code: &'a Composer, bound: Term<'a>) -> Range<'a> {
        let stepping = Stepping { signed: bound.ty() == Type::I32, step: 1, inclusive: false };
        Range {
            code,
            start: code.literal(Literal::from_f64(bound.ty().scalar().unwrap_or(Scalar::U32), 0.0)),
            bound,
            stepping,
        }
    }

    fn scalar(self) -> Scalar {
        if self.stepping.signed { Scalar::I32 } else { Scalar::U32 }
    }

    fn whole(self, value: i64) -> Term<'a> {
        self.code.literal(Literal::from_f64(self.scalar(), value as f64))
    }

    fn starts_at_zero(self) -> bool {
        self.start.as_count() == Some(0)
    }

    /// How far a value lies past the start, as a `u32`.
    fn distance(self, value: Term<'a>) -> Term<'a> {
        match self.stepping.step {
            ..0 => self.start - value,
            _ if self.starts_at_zero() => value,
            _ => value - self.start,
        }
        .convert(Scalar::U32)
    }

    fn stride(self) -> u32 {
        self.stepping.step.unsigned_abs() as u32
    }

    fn goes_on(self, counter: Term<'a>) -> Term<'a> {
        let op = if self.stepping.inclusive { BinaryOp::LessEqual } else { BinaryOp::Less };
        counter.binary(if self.stepping.step < 0 { op.mirrored() } else { op }, self.bound)
    }

    /// The number of trips, as a `u32` that is a literal if it can be.
    pub fn trips(self) -> Term<'a> {
        if let (Some(start), Some(bound)) = (self.start.as_literal(), self.bound.as_literal()) {
            return self
                .code
                .uint(self.stepping.trips(start.bits() as u32, bound.bits() as u32).count);
        }
        let distance = self.distance(self.bound);
        let trips = match (self.stride(), self.stepping.inclusive) {
            (1, false) if self.starts_at_zero() && !self.stepping.signed => return distance,
            (1, false) => distance,
            (stride, false) => (distance - 1) / stride + 1,
            (stride, true) => distance / stride + 1,
        };
        self.goes_on(self.start).pick(trips, self.code.uint(0))
    }

    /// A value that the counter never goes below, and one that it never goes above, as `i32`.
    pub fn ends(self) -> [Term<'a>; 2] {
        let [start, bound] = [self.start, self.bound].map(|end| end.convert(Scalar::I32));
        let short = self.code.literal(Literal::I32(i32::from(!self.stepping.inclusive)));
        if self.stepping.step < 0 { [bound + short, start] } else { [start, bound - short] }
    }

    /// The number of the trip on which the counter has a value.
    pub fn trip_of(self, counter: Term<'a>) -> Term<'a> {
        let distance = self.distance(counter);
        if self.stride() == 1 { distance } else { distance / self.stride() }
    }

    pub fn counter_on(self, trip: Term<'a>) -> Term<'a> {
        let moved =
            if self.stride() == 1 { trip } else { trip * self.stride() }.convert(self.scalar());
        match self.stepping.step {
            ..0 => self.start - moved,
            _ if self.starts_at_zero() => moved,
            _ => self.start + moved,
        }
    }

    /// A loop over it that the author did not write, whose body is given the counter.
    pub fn each(self, origin: Origin, body: impl FnOnce(Term<'a>)) {
        self.each_with(
            self.code.edit(|it| it.temporary(COUNTER, Type::Scalar(self.scalar()), true)),
            origin,
            body,
        )
    }

    /// The same with a given counter.
    pub fn each_with(self, counter: LocalId, origin: Origin, body: impl FnOnce(Term<'a>)) {
        let code = self.code;
        code.locate(origin);
        let init = code.block(|| code.push(StmtKind::Let(counter, Some(self.start.copy()))));
        let counter = code.local(counter);
        let op = if self.stepping.step < 0 { BinaryOp::Subtract } else { BinaryOp::Add };
        let repeat = Loop {
            init,
            condition: Some(self.goes_on(counter).copy()),
            update: code.block(|| counter.update(op, self.whole(self.stride().into()))),
            body: code.block(|| body(counter)),
            repeat_if: None,
        };
        code.extend([StmtKind::Loop(Box::new(repeat)).at(origin)]);
    }

    /// The same from the last trip to the first. It keeps the header, which the kernel proof reads.
    pub fn each_reversed(self, origin: Origin, body: impl FnOnce(Term<'a>)) {
        let last = match (self.stepping.step, self.stepping.inclusive) {
            (1 | -1, true) => self.bound,
            (1, false) => self.bound - self.whole(1),
            (-1, false) => self.bound + self.whole(1),
            _ => self.counter_on(self.trips() - 1),
        };
        // A constant would be folded, and the last of no trips need not fit its type.
        let is_empty = self.trips().as_count() == Some(0);
        let last = if is_empty { self.start } else { last };
        self.each(origin, |counter| {
            let moved = if self.starts_at_zero() { counter } else { counter - self.start };
            body(last - moved)
        });
    }
}

/// `while (test) body`, which no one takes for a loop that was meant to run in parallel.
pub(super) fn repeat_while(code: &Composer, test: Term<'_>, origin: Origin, body: impl FnOnce()) {
    let repeat = Loop { condition: Some(test.copy()), body: code.block(body), ..Loop::default() };
    code.extend([StmtKind::Loop(Box::new(repeat)).at(origin)]);
}

/// Such a loop over the numbers below a count, from the greatest.
pub(super) fn count_down<'a>(
    code: &'a Composer,
    count: Term<'a>,
    origin: Origin,
    body: impl FnOnce(Term<'a>),
) {
    let left = code.variable("left", count);
    repeat_while(code, left.above(0), origin, || {
        left.update(BinaryOp::Subtract, 1);
        body(code.bind("trip", left));
    });
}

/// The length of an array of so many rows. One that is too long stays too long, and does not wrap.
pub(super) fn product<'a>(code: &'a Composer, rows: Term<'a>, row: Term<'a>) -> Term<'a> {
    match (rows.as_count(), row.as_count()) {
        (Some(1), _) => return row,
        (_, Some(1)) => return rows,
        (Some(rows), Some(row)) => return code.uint(rows.saturating_mul(row)),
        _ => {}
    }
    let most = code.uint(u32::MAX);
    let fits =
        most.binary(BinaryOp::Divide, rows.apply(Builtin::Max, [code.uint(1)])).at_least(row);
    fits.pick(rows * row, most)
}
