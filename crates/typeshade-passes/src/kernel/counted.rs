//! Loops that step one integer counter by a constant towards a bound (Rule 7.5).

use typeshade_ir::*;

use crate::compose::Composer;

/// How a counter advances and when it stops.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stepping {
    /// Whether the counter is an `i32`.
    pub signed: bool,
    /// What each trip adds. It is not zero, and leads towards the bound.
    pub step: i64,
    /// Whether the loop still runs with the counter at the bound.
    pub inclusive: bool,
}

/// How often a loop runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Trips {
    /// The trips before the counter passes the bound, at most `u32::MAX`.
    pub count: u32,
    /// Whether the counter then wraps round instead, so that the loop goes on.
    pub wraps: bool,
}

impl Stepping {
    /// The trips from one bit pattern of the counter's type to another.
    pub fn trips(self, start: u32, bound: u32) -> Trips {
        let widen = |bits: u32| if self.signed { i64::from(bits as i32) } else { i64::from(bits) };
        let start = widen(start);
        let bound = widen(bound);
        let distance = (bound - start) * self.step.signum() + i64::from(self.inclusive);
        let count = (distance.max(0) as u64).div_ceil(self.step.unsigned_abs());
        let end = start + count as i64 * self.step;
        Trips { count: u32::try_from(count).unwrap_or(u32::MAX), wraps: widen(end as u32) != end }
    }
}

/// The header of a counted loop. Whether the body leaves the counter and the bound alone is for the
/// caller to check.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Counted {
    pub counter: LocalId,
    pub start: ExprId,
    pub bound: ExprId,
    pub stepping: Stepping,
}

impl Counted {
    pub fn of(function: &Function, repeat: &Loop) -> Option<Counted> {
        let ([update], None) = (&repeat.update[..], repeat.repeat_if) else { return None };
        let (counter, step) = step_of(function, update)?;
        let start = start_of(function, &repeat.init, counter)?;
        let is_counter = |id: ExprId| function[id].kind == ExprKind::Local(counter);
        let (test, bound) = match function[repeat.condition?].kind {
            ExprKind::Binary(op, left, right) if is_counter(left) => (op, right),
            ExprKind::Binary(op, left, right) if is_counter(right) => (op.mirrored(), left),
            _ => return None,
        };
        let inclusive = match (test, step.signum()) {
            (BinaryOp::Less, 1) | (BinaryOp::Greater, -1) => false,
            (BinaryOp::LessEqual, 1) | (BinaryOp::GreaterEqual, -1) => true,
            (BinaryOp::NotEqual, 1 | -1) => {
                let distance = integer(function, bound)? - integer(function, start)?;
                (distance % step == 0 && distance / step >= 0).then_some(false)?
            }
            _ => return None,
        };
        let signed = function[counter].ty == Type::I32;
        (!unsteady(function, bound, counter)).then_some(Counted {
            counter,
            start,
            bound,
            stepping: Stepping { signed, step, inclusive },
        })
    }

    /// Its trips, if both its ends are constants.
    pub fn trips(self, function: &Function) -> Option<Trips> {
        let start = integer(function, self.start)?;
        let bound = integer(function, self.bound)?;
        Some(self.stepping.trips(start as u32, bound as u32))
    }

    /// Whether the loop is sure to make a trip.
    pub fn runs(self, function: &Function) -> bool {
        self.trips(function).is_some_and(|trips| trips.count > 0)
    }
}

/// Whether a loop soon ends whatever values it meets. One whose bound is data need not: two of
/// them, one inside the other, can outlast any user.
pub(crate) fn is_short(function: &Function, repeat: &Loop) -> bool {
    const MOST_TRIPS: u32 = 256;
    let is_short = |counted: &Counted| {
        counted.trips(function).is_some_and(|trips| !trips.wraps && trips.count <= MOST_TRIPS)
    };
    Counted::of(function, repeat).filter(is_short).is_some_and(|counted| {
        let mut is_written = false;
        function.for_each_written_local(&repeat.body, &mut |local| {
            is_written |= local == counted.counter;
        });
        !is_written
    })
}

fn integer(function: &Function, id: ExprId) -> Option<i64> {
    function.as_literal(id)?.as_integer()
}

/// The counter and the step of `i += c`, `i -= c`, `i = i + c`, `i = c + i` or `i = i - c`.
pub(crate) fn step_of(function: &Function, update: &Stmt) -> Option<(LocalId, i64)> {
    let StmtKind::Assign(place, op, value) = update.kind else { return None };
    let ExprKind::Local(counter) = function[place].kind else { return None };
    let is_counter = |id: ExprId| function[id].kind == ExprKind::Local(counter);
    let (op, amount) = match (op, &function[value].kind) {
        (Some(op), _) => (op, value),
        (None, &ExprKind::Binary(op, left, right)) if is_counter(left) => (op, right),
        (None, &ExprKind::Binary(op @ BinaryOp::Add, left, right)) if is_counter(right) => {
            (op, left)
        }
        _ => return None,
    };
    match op {
        // The length of a row is a constant, but its index is still to be checked.
        _ if matches!(function[amount].kind, ExprKind::Builtin(..)) => None,
        BinaryOp::Add => Some((counter, integer(function, amount)?)),
        BinaryOp::Subtract => Some((counter, -integer(function, amount)?)),
        _ => None,
    }
}

/// Whether an expression has an effect, or depends on the counter.
fn unsteady(function: &Function, id: ExprId, counter: LocalId) -> bool {
    function.any_expr(id, |expr| expr.kind.is_writing() || expr.kind == ExprKind::Local(counter))
}

/// The first value of the counter, if no later part of `init` changes or copies it.
fn start_of(function: &Function, init: &[Stmt], counter: LocalId) -> Option<ExprId> {
    for stmt in init.iter().rev() {
        match stmt.kind {
            StmtKind::Let(local, start) if local == counter => return start,
            StmtKind::Let(_, value) if !value.is_some_and(|id| unsteady(function, id, counter)) => {
            }
            _ => return None,
        }
    }
    None
}

/// Whether a loop only repeats its body, as a time step does.
pub(super) fn counts_time(function: &Function, repeat: &Loop) -> bool {
    let mut is_named = false;
    if let Some(counted) = Counted::of(function, repeat) {
        function.walk_exprs(&repeat.body, &mut |_, expr| {
            is_named |= expr.kind == ExprKind::Local(counted.counter)
        });
    }
    !is_named
}

/// Rewrites the `i < xs.length - 1` of a `u32` counter, which compares as `i32`, to compare the counter itself.
pub(crate) fn compare_unsigned(code: &Composer, repeat: &mut Loop) {
    let parts = code.edit(|function| {
        let ExprKind::Binary(op, left, right) = function[repeat.condition?].kind else {
            return None;
        };
        let (counter, _) = step_of(function, repeat.update.first()?)?;
        let is_counter = |id: ExprId| {
            let ExprKind::Convert(mut inner) = function[id].kind else { return false };
            if let ExprKind::Builtin(Builtin::Min, args) = &function[inner].kind
                && integer(function, args[1]) == Some(i32::MAX.into())
            {
                inner = args[0];
            }
            function[id].ty == Type::I32
                && function[inner].ty == Type::U32
                && function[inner].kind == ExprKind::Local(counter)
        };
        let mut sides = [(op, left, right), (op.mirrored(), right, left)].into_iter();
        let (op, _, bound) = sides.find(|(op, side, _)| {
            matches!(op, BinaryOp::Less | BinaryOp::LessEqual) && is_counter(*side)
        })?;
        Some((counter, op == BinaryOp::LessEqual, bound, function[bound].origin))
    });
    let Some((counter, is_inclusive, bound, origin)) = parts else { return };
    code.locate(origin);
    let least = code.literal(Literal::I32(-i32::from(is_inclusive)));
    let end = code.term(bound).apply(Builtin::Max, [least]).convert(Scalar::U32);
    repeat.condition =
        Some(code.local(counter).less(if is_inclusive { end + 1 } else { end }).copy());
}
