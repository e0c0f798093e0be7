//! Makes sure of what wgpu would otherwise check on every trip and every index, which keeps a driver
//! from unrolling loops and from merging loads.

use std::sync::Arc;

use typeshade_ir::*;

use super::request::is_slab;
use super::specialise::continues;
use crate::compose::Composer;
use crate::kernel::step_of;

/// Whether a module uses no texture, and works out no index but into storage buffers.
pub(super) fn indexes_only_storage(module: &Module) -> bool {
    let mut is_plain = true;
    for function in module.functions.values() {
        function.walk_exprs(&function.body, &mut |_, expr| match expr.kind {
            ExprKind::Index(base, index) if function.as_literal(index).is_none() => {
                is_plain &= matches!(function.root(base),
                    Some(Root::Global(global)) if global.kind == GlobalKind::Storage || is_slab(global));
            }
            ExprKind::Global(ref global) => is_plain &= global.kind != GlobalKind::Handle,
            _ => {}
        });
    }
    is_plain
}

/// Makes each loop that might not end do so after 2^64 trips. A driver may take a loop without an
/// end to be unreachable, and drop the checks around it.
pub(super) fn bound_loops(module: &mut Module) {
    for function in module.functions.values_mut() {
        let mut all_end = true;
        walk_statements(&function.body, &mut |stmt| {
            all_end &= !matches!(&stmt.kind, StmtKind::Loop(repeat) if !ends(function, repeat));
        });
        if all_end {
            continue;
        }
        let (code, body) = Composer::reopen(function);
        code.rewrite(body, &mut |mut stmt| {
            if let StmtKind::Loop(repeat) = &mut stmt.kind
                && !code.edit(|function| ends(function, repeat))
            {
                let [low, high] = ["low", "high"].map(|name| code.variable(name, code.uint(0)));
                let toll = code.block(|| {
                    low.update(BinaryOp::Add, 1);
                    high.update(BinaryOp::Add, low.equals(0).convert(Scalar::U32));
                    code.when(high.equals(u32::MAX), || code.push(StmtKind::Break(0)));
                });
                repeat.body.splice(..0, toll);
            }
            code.extend([stmt]);
        });
        *function = Arc::new(code.finish());
    }
}

/// Whether each trip moves a counter towards a bound that it cannot step over.
fn ends(function: &Function, repeat: &Loop) -> bool {
    let body = if continues(&repeat.body) { &[] } else { &repeat.body[..] };
    let mut steps = body.iter().chain(&repeat.update).filter_map(|stmt| step_of(function, stmt));
    steps.any(|(counter, step)| {
        let mut writes = 0;
        for block in [&repeat.body, &repeat.update] {
            function.for_each_written_local(block, &mut |it| writes += u32::from(it == counter));
        }
        let is_pure = |id: &ExprId| !function.any_expr(*id, |expr| expr.kind.is_writing());
        writes == 1
            && !function.params.contains(&counter)
            && repeat.repeat_if.iter().chain(&repeat.condition).all(is_pure)
            && repeat.condition.is_some_and(|test| stops(function, test, counter, step))
    })
}

/// Whether a test fails before a counter wraps.
fn stops(function: &Function, test: ExprId, counter: LocalId, step: i64) -> bool {
    let is_counter = |id: ExprId| function[id].kind == ExprKind::Local(counter);
    let (op, bound) = match function[test].kind {
        ExprKind::Binary(BinaryOp::LogicalAnd | BinaryOp::And, left, right) => {
            return with_stack(|| {
                [left, right].iter().any(|it| stops(function, *it, counter, step))
            });
        }
        ExprKind::Binary(op, left, right) if is_counter(left) => (op, right),
        ExprKind::Binary(op, left, right) if is_counter(right) => (op.mirrored(), left),
        _ => return false,
    };
    let range: [i64; 2] = match function[counter].ty {
        Type::I32 => [i32::MIN.into(), i32::MAX.into()],
        Type::U32 => [0, u32::MAX.into()],
        _ => return false,
    };
    let bound = function.as_literal(bound).and_then(Literal::as_integer);
    let bound = bound.unwrap_or(range[usize::from(step > 0)]);
    let last = match (op, step.signum()) {
        (BinaryOp::Less, 1) | (BinaryOp::Greater, -1) => bound - step.signum(),
        (BinaryOp::LessEqual, 1) | (BinaryOp::GreaterEqual, -1) => bound,
        _ => return false,
    };
    (range[0]..=range[1]).contains(&(last + step))
}
