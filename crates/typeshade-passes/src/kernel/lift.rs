//! Brings the loop of an array method to the top level of its kernel function, where it is a
//! candidate. What its statement evaluates before it still comes first (Rule 7.9).

use std::borrow::Cow;

use typeshade_ir::*;

use super::survey::{Survey, Variable};
use crate::evaluation_order::sequence_statement;

/// The function with those loops lifted. Loop bodies keep their sugar, in which the proof sees more.
pub(super) fn lifted(original: &Function) -> Cow<'_, Function> {
    if !original.body.iter().any(|stmt| holds_candidate(original, stmt)) {
        return Cow::Borrowed(original);
    }
    let mut function = original.clone();
    for stmt in std::mem::take(&mut function.body) {
        let statements = match holds_candidate(original, &stmt) {
            true => sequence_statement(&mut function, stmt),
            false => vec![stmt],
        };
        function.body.extend(statements);
    }
    Cow::Owned(function)
}

/// Whether a statement's own expressions hold a loop over one of the function's unsized arrays.
fn holds_candidate(function: &Function, stmt: &Stmt) -> bool {
    let is_unsized =
        |variable| matches!(variable, Variable::Local(at) if !function[at].ty.is_value());
    let is_candidate = |inner: &Stmt| {
        let accesses = || Survey::of_block(function, std::slice::from_ref(inner)).accesses;
        matches!(inner.kind, StmtKind::Loop(_))
            && accesses().iter().any(|access| is_unsized(access.variable))
    };
    let mut found = false;
    stmt.kind.for_each_expr(|id| {
        found |= function.any_expr(*id, |expr| {
            matches!(&expr.kind, ExprKind::Sequence(block, _) if block.iter().any(is_candidate))
        });
    });
    found
}
