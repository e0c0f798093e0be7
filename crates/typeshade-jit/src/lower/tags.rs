//! What core type inference has said of an operand (Rule 11.20).

use typeshade_ir::*;

/// The tags of an operand.
pub(super) fn known(function: &Function, id: ExprId) -> Option<&Known> {
    if let ExprKind::Known(_, known) = &function[id].kind { Some(known) } else { None }
}

/// The least and greatest value of an integer operand, if its tags or its spelling give them.
pub(super) fn range(function: &Function, id: ExprId) -> Option<(i64, i64)> {
    let literal = function.as_literal(id).and_then(Literal::as_integer);
    literal.map(|value| (value, value)).or_else(|| known(function, id)?.range)
}
