//! A copy of an iteration that gives up on long loops, for a guess that might otherwise never end.

use std::sync::{Arc, LazyLock};

use rustc_hash::FxHashMap;
use typeshade_ir::*;

use super::counted::is_short;
use crate::compose::Composer;

/// The trips that one iteration may spend in loops that are not plainly short. The interpreter takes a
/// moment over so many, and an honest test seldom needs more.
const TRIPS: u32 = 1 << 18;

static FUEL: LazyLock<Arc<Global>> =
    LazyLock::new(|| Global::generated("_fuel", Type::U32, GlobalKind::Private(None)));

/// Adds the copy to a desugared module. An iteration that runs out sets the atomic `gave_up`, and
/// those that start after that do nothing.
pub(super) fn limit(module: &mut Module, iteration: FuncId, gave_up: &Arc<Global>) -> FuncId {
    module.declare(FUEL.clone(), None, false);
    let originals: Vec<_> = module.reachable([iteration]).into_iter().cloned().collect();
    let mut copies: FxHashMap<FuncId, Arc<Signature>> = FxHashMap::default();
    for original in originals {
        let mut function = Function::clone(&original);
        function.signature_mut().id = FuncId::generated(("limited", iteration, original.id()));
        for expr in function.exprs.values_mut() {
            if let ExprKind::Call(callee, _) = &mut expr.kind
                && let Some(copy) = copies.get(&callee.id)
            {
                *callee = copy.clone();
            }
        }
        let function = burn_fuel(&function, gave_up, original.id() == iteration);
        copies.insert(original.id(), function.signature.clone());
        module.insert(function);
    }
    copies[&iteration].id
}

fn burn_fuel(function: &Function, gave_up: &Arc<Global>, starts: bool) -> Function {
    let (code, body) = Composer::reopen(function);
    let fuel = code.global(&FUEL);
    let flag = code.global(gave_up);
    if starts {
        code.when(flag.atomic(Builtin::AtomicLoad, []).equals(1), || code.leave(None));
        fuel.set(TRIPS);
    }
    code.rewrite(body, &mut |mut stmt| {
        if let StmtKind::Loop(repeat) = &mut stmt.kind
            && !code.edit(|function| is_short(function, repeat))
        {
            let toll = code.block(|| {
                code.when(fuel.equals(0), || {
                    flag.atomic(Builtin::AtomicStore, [code.uint(1)]).run();
                    code.push(StmtKind::Break(0));
                });
                fuel.update(BinaryOp::Subtract, 1);
            });
            repeat.body.splice(..0, toll);
        }
        code.extend([stmt]);
    });
    code.finish()
}
