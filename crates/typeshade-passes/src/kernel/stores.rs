//! What is left of a serial step without its stores to buffers.

use typeshade_ir::*;

use crate::compose::Composer;

/// A function that gives the same result as a step unless that traps, and touches no buffer but for
/// its length. There is none if what a buffer holds could decide that result.
///
/// With it the host goes on at once, while a device makes the stores.
pub fn without_stores(module: &Module, function: &Function) -> Option<Function> {
    let (code, body) = Composer::reopen(function);
    code.rewrite(body, &mut |stmt| {
        let StmtKind::Assign(place, _, value) = stmt.kind else { return code.extend([stmt]) };
        let is_stored =
            matches!(function.root(place), Some(Root::Global(global)) if global.is_resource());
        let does_more = [place, value]
            .into_iter()
            .any(|id| function.any_expr(id, |expr| expr.kind.is_writing()));
        code.extend((!is_stored || does_more).then_some(stmt));
    });
    let left = code.finish();
    let is_held = |global: &Global| matches!(global.kind, GlobalKind::Storage | GlobalKind::Handle);
    let (mut mentions, mut lengths) = (0, 0);
    left.walk_exprs(&left.body, &mut |_, expr| match &expr.kind {
        ExprKind::Global(global) => mentions += usize::from(is_held(global)),
        ExprKind::Builtin(Builtin::ArrayLength, args) => {
            lengths +=
                usize::from(matches!(&left[args[0]].kind, ExprKind::Global(it) if is_held(it)))
        }
        ExprKind::Call(callee, _) => {
            mentions += module
                .globals_reached(module.function(callee.id))
                .iter()
                .filter(|it| is_held(&it.global))
                .count()
        }
        _ => {}
    });
    (mentions == lengths).then_some(left)
}
