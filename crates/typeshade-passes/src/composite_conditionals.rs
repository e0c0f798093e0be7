//! Rule 7.2, row 3: a `?:` that `select` cannot take becomes a temporary assigned in an `if`.
//!
//! The result is a sequence expression, which the pass of Rule 7.9 then moves into place.

use typeshade_ir::*;

use crate::edit;

#[inline]
pub(crate) fn is_composite(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Conditional(..)) && expr.ty.lanes().is_none()
}

pub(crate) fn run(function: &Function) -> Function {
    let mut lowered = function.clone();
    // Outer expressions come first, so that a chain shares one temporary.
    function.walk_exprs(&function.body, &mut |id, _| {
        if is_composite(&lowered[id]) {
            let (chosen, block) = branch(&mut lowered, id, &|_| true);
            let value = lowered.local(chosen, function[id].origin);
            lowered[id].kind = ExprKind::Sequence(block, value);
        }
    });
    lowered
}

/// Statements that leave the value of a `?:` in a new variable. A `?:` that is a whole arm joins
/// the same `if` when `joins` says so.
pub(crate) fn branch(
    function: &mut Function,
    id: ExprId,
    joins: &dyn Fn(ExprId) -> bool,
) -> (LocalId, Block) {
    let chosen = function.temporary("chosen", function[id].ty.clone(), true);
    let declaration = StmtKind::Let(chosen, None).at(function[id].origin);
    (chosen, vec![declaration, store(function, chosen, id, joins)])
}

fn store(
    function: &mut Function,
    chosen: LocalId,
    id: ExprId,
    joins: &dyn Fn(ExprId) -> bool,
) -> Stmt {
    match function[id].kind {
        ExprKind::Conditional(condition, then, otherwise) if joins(id) => {
            function[id].kind = ExprKind::Construct(Args::new());
            let [then, otherwise] = [then, otherwise]
                .map(|arm| vec![with_stack(|| store(function, chosen, arm, joins))]);
            StmtKind::If(condition, then, otherwise).at(function[id].origin)
        }
        _ => edit::assign(function, chosen, id),
    }
}
