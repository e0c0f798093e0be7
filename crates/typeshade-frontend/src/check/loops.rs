//! Loops that plainly never end, or whose counter overflows first (Rule 7.5).

use std::ops::RangeInclusive;

use typeshade_diagnostics::Origin;
use typeshade_ir::{BinaryOp, Type};

use crate::faults::StatementFault;
use crate::infer::Context;
use crate::typed::{Assignment, Expr, ExprKind, Loop, Root, Tree, VariableId};

/// Multiplying, dividing or shifting reaches a fixed value, or leaves the range, within so many steps.
const SCALING_STEPS: u32 = 64;

pub fn check(cx: &mut Context<'_>, tree: &Tree, repeat: &Loop, at: Origin) {
    let fault = match tree.always_holds(repeat.condition) {
        true => Some(StatementFault::NeverEnds),
        false if is_never_negative(tree, repeat) => Some(StatementFault::NeverNegative),
        false => constant_header_fault(tree, repeat),
    };
    if let Some(fault) =
        fault.filter(|_| !repeat.is_broken && !tree.exits(repeat.body).leaves_loop())
    {
        cx.report(at, fault);
    }
}

/// Whether the condition only asks that a `u32` be at least 0.
fn is_never_negative(tree: &Tree, repeat: &Loop) -> bool {
    let zero = match repeat.condition.map(|test| &tree[test].kind) {
        Some(
            ExprKind::Binary(BinaryOp::GreaterEqual, _, zero)
            | ExprKind::Binary(BinaryOp::LessEqual, zero, _),
        ) => *zero,
        _ => return false,
    };
    *tree.ty(zero) == Type::U32 && tree.integer(zero) == Some(0)
}

fn writes_to(tree: &Tree, variable: VariableId) -> usize {
    let writes = |expr: &&Expr| match expr.kind {
        ExprKind::Assign(Assignment { target: place, .. }) | ExprKind::Reference(place, _) => {
            matches!(tree.root(place), Root::Variable(root) if root == variable)
        }
        _ => false,
    };
    tree.exprs.iter().filter(writes).count()
}

/// The fault of a loop with a constant start, bound and step.
fn constant_header_fault(tree: &Tree, repeat: &Loop) -> Option<StatementFault> {
    let header = tree.counted_header(repeat.init, repeat.condition?, repeat.update)?;
    let counting = Counting {
        bound: tree.integer(header.bound)?,
        start: tree.integer(header.start)?,
        test: header.test,
        range: match tree[header.counter].ty {
            Type::U32 => 0..=i64::from(u32::MAX),
            _ => i64::from(i32::MIN)..=i64::from(i32::MAX),
        },
    };
    let step = tree.integer(header.step)?;
    let fault = match header.step_op {
        _ if !counting.goes_on(counting.start) => None,
        BinaryOp::Add => counting.stride_fault(step),
        BinaryOp::Subtract => counting.stride_fault(-step),
        op => counting.scaling_fault(op, step),
    };
    fault.filter(|_| writes_to(tree, header.counter) == 1)
}

struct Counting {
    start: i64,
    test: BinaryOp,
    bound: i64,
    range: RangeInclusive<i64>,
}

impl Counting {
    fn goes_on(&self, value: i64) -> bool {
        match self.test {
            BinaryOp::Less => value < self.bound,
            BinaryOp::LessEqual => value <= self.bound,
            BinaryOp::Greater => value > self.bound,
            BinaryOp::GreaterEqual => value >= self.bound,
            BinaryOp::NotEqual => value != self.bound,
            _ => value == self.bound,
        }
    }

    fn scaling_fault(&self, op: BinaryOp, step: i64) -> Option<StatementFault> {
        let mut value = self.start;
        for _ in 0..SCALING_STEPS {
            value = match op {
                BinaryOp::Multiply => value.saturating_mul(step),
                BinaryOp::Divide => value.checked_div(step)?,
                BinaryOp::ShiftRight => value.checked_shr(step.try_into().ok()?)?,
                _ => return None,
            };
            if !self.range.contains(&value) {
                return Some(StatementFault::CounterOverflows);
            }
            if !self.goes_on(value) {
                return None;
            }
        }
        Some(StatementFault::NeverEnds)
    }

    fn stride_fault(&self, stride: i64) -> Option<StatementFault> {
        if stride == 0 {
            return Some(StatementFault::NeverEnds);
        }
        // The trip that ends the loop is the last one before the bound, or the next.
        let near = self.start + (self.bound - self.start) / stride * stride;
        let ends =
            |value: &i64| (value - self.start).signum() == stride.signum() && !self.goes_on(*value);
        match [near, near + stride].into_iter().find(ends) {
            Some(last) => (!self.range.contains(&last)).then_some(StatementFault::CounterOverflows),
            None => (self.test != BinaryOp::Equal).then_some(StatementFault::NeverEnds),
        }
    }
}
