//! Passes with a fault planted in them, which the comparison must catch.

use std::sync::Arc;

use typeshade::ir::{Effect, ExprKind, Function, Module, StmtKind, walk_statements_mut};
use typeshade::stages::passes::{FUNCTION_PASSES, Target, desugar, with_core_types};

use super::observe::Rewrite;

/// Runs the shared passes, with `mislead` changing each function just before the named one sees it.
fn misled(module: &mut Module, name: &str, mislead: fn(&mut Function)) {
    assert!(FUNCTION_PASSES.iter().any(|pass| pass.name == name), "there is no pass `{name}`");
    for pass in FUNCTION_PASSES {
        for function in module
            .functions
            .values_mut()
            .filter(|function| !function.is_kernel() && (pass.needed)(function))
        {
            if pass.name == name {
                mislead(Arc::make_mut(function));
            }
            *function = Arc::new((pass.run)(function));
        }
    }
}

pub const FAULTS: [(&str, Rewrite); 5] = [
    ("evaluation order overlooks calls that write module variables", |module| {
        misled(module, "evaluation order", |function| {
            for expr in function.exprs.values_mut() {
                if let ExprKind::Call(callee, _) = &mut expr.kind {
                    let effects = &mut Arc::make_mut(callee).effects;
                    (effects.writes, effects.flags) =
                        (Default::default(), effects.flags & Effect::MAY_TRAP);
                }
            }
        });
    }),
    ("composite conditionals swaps its arms", |module| {
        misled(module, "composite conditionals", |function| {
            for expr in function.exprs.values_mut().filter(|expr| expr.ty.lanes().is_none()) {
                if let ExprKind::Conditional(_, yes, no) = &mut expr.kind {
                    std::mem::swap(yes, no);
                }
            }
        });
    }),
    ("labelled jumps leaves only the inner loop", |module| {
        misled(module, "labelled jumps", |function| {
            walk_statements_mut(&mut function.body, &mut |stmt| {
                if let StmtKind::Break(skipped) = &mut stmt.kind {
                    *skipped = 0;
                }
            });
        });
    }),
    ("written parameters starts its copy at zero", |module| {
        misled(module, "written parameters", |function| {
            let written =
                function.params.iter().zip(&function.signature.params).find(|(local, param)| {
                    function[**local].mutable && param.passing == typeshade::ir::Passing::Value
                });
            let Some((&local, _)) = written else { return };
            let ty = function[local].ty.clone();
            let at = function.origin;
            let place = function.local(local, at);
            let zero = function.constant(&typeshade::ir::Value::zero(&ty), &ty, at);
            function.body.insert(0, StmtKind::Assign(place, None, zero).at(at));
        });
    }),
    ("core type inference makes a range one too narrow", |module| {
        *module = with_core_types(&desugar(module), Target::Trapping);
        for expr in module
            .functions
            .values_mut()
            .flat_map(|function| Arc::make_mut(function).exprs.values_mut())
        {
            if let ExprKind::Known(_, known) = &mut expr.kind {
                known.range = known.range.map(|(least, most)| (least, (most - 1).max(least)));
            }
        }
    }),
];
