//! Loops over the cells of one colour of a chequerboard, which read only cells of the other.

use typeshade_ir::*;

use super::polynomial::{Linear, Polynomial};
use super::update::conjuncts;

/// A test after which an integer is known to be even, or known to be odd.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Guard {
    pub(super) integer: ExprId,
    /// What its last bit is compared with. The test only tells if the loop leaves this alone.
    pub(super) colour: ExprId,
    is_equal: bool,
}

/// The `n` of `n % 2` or `n & 1`, and whether the result may be -1.
pub(super) fn last_bit_of(function: &Function, id: ExprId) -> Option<(ExprId, bool)> {
    let is =
        |id: ExprId, wanted| function.as_literal(id).and_then(Literal::as_integer) == Some(wanted);
    match function[id].kind {
        ExprKind::Convert(inner) if function[id].ty == Type::F32 => last_bit_of(function, inner),
        ExprKind::Binary(BinaryOp::And, integer, mask) if is(mask, 1) => Some((integer, false)),
        ExprKind::Binary(BinaryOp::Remainder, integer, two) if is(two, 2) => {
            Some((integer, function[id].ty == Type::I32))
        }
        _ => None,
    }
}

impl Guard {
    /// What is known where a test has had an outcome.
    pub(super) fn of(function: &Function, test: ExprId, outcome: bool) -> Option<Guard> {
        let parts = if outcome { conjuncts(function, test) } else { vec![test] };
        parts.into_iter().find_map(|part| {
            let ExprKind::Binary(op @ (BinaryOp::Equal | BinaryOp::NotEqual), bit, colour) =
                function[part].kind
            else {
                return None;
            };
            let (integer, is_signed) = last_bit_of(function, bit)?;
            let is_equal = (op == BinaryOp::Equal) == outcome;
            let excluded = function.as_literal(colour).map(Literal::to_f64);
            (is_equal || excluded == Some(0.0) || excluded == Some(1.0) && !is_signed)
                .then_some(Guard { integer, colour, is_equal })
        })
    }
}

/// Whether an integer changes its parity with each step of exactly the counters of an index.
pub(super) fn alternates(integer: &Linear, index: &Linear) -> bool {
    let is_odd = |factor: &Polynomial| factor.as_constant().is_some_and(|factor| factor % 2 != 0);
    integer.factors.keys().eq(index.factors.keys()) && integer.factors.values().all(is_odd)
}
