//! Refuses a division that truncates only because of a distant line (Rule 5.1).

use typeshade_ir::{BinaryOp, Type};

use crate::faults::NumberFault;
use crate::infer::Context;
use crate::typed::{Expr, ExprId, ExprKind, Lane, Tree, VariableKind};

pub fn divides_open_integers(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Binary(BinaryOp::Divide, ..))
        && matches!(expr.lane, Lane::Open(_))
        && matches!(expr.ty, Type::I32 | Type::U32)
}

pub fn check(cx: &mut Context<'_>, tree: &Tree) {
    // For each node, whether nothing that it is made from has a type that counts as written.
    let mut is_inferred: Vec<bool> = Vec::with_capacity(tree.exprs.len());
    for id in tree.expr_ids() {
        let expr = &tree[id];
        let known = |operand: ExprId| is_inferred.get(operand.position()).copied().unwrap_or(false);
        let inferred = match expr.kind {
            _ if !matches!(expr.lane, Lane::Open(_)) => false,
            ExprKind::Variable(variable) => match tree[variable].kind {
                VariableKind::Counter | VariableKind::Parameter(_) => false,
                _ => tree[variable].initial.is_some_and(known),
            },
            ExprKind::Part(base, _) if matches!(tree.ty(base), Type::Struct(_)) => true,
            ExprKind::Number(_) | ExprKind::Global(_) => true,
            ExprKind::Previous(operand) | ExprKind::Sequence(_, Some(operand)) => known(operand),
            ExprKind::Assign(assignment) => known(assignment.target),
            ExprKind::Binary(op, value, _) if op.is_shift() => known(value),
            ExprKind::Conditional(_, yes, no) => known(yes) && known(no),
            ExprKind::Unary(..) | ExprKind::Binary(..) | ExprKind::Builtin(..) => {
                let mut all = true;
                tree.for_each_constant_operand(id, |operand| {
                    all &= known(operand) || tree[operand].lane == Lane::Fixed
                });
                all
            }
            _ => false,
        };
        is_inferred.push(inferred);
        if inferred && divides_open_integers(expr) {
            cx.report(expr.origin, NumberFault::InferredQuotient { ty: expr.ty.clone() });
        }
    }
}
