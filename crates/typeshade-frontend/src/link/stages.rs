//! What each stage may reach through its calls (Rules 7.7 and 8.3).

use typeshade_diagnostics::Origin;
use typeshade_ir::{
    Effect, ExprKind, Function, Global, GlobalKind, Module, Root, Stage, StmtKind, walk_statements,
};

use crate::faults::{EntryFault, Forbidden, Found};

/// `None` stands for a kernel function.
fn forbidden_effects(stage: Option<Stage>) -> Effect {
    let fragment_only = Effect::DERIVATIVES | Effect::DISCARDS;
    match stage {
        Some(Stage::Vertex) => {
            fragment_only
                | Effect::BARRIER
                | Effect::ATOMICS
                | Effect::STORES_TEXEL
                | Effect::SUBGROUP
        }
        Some(Stage::Fragment) => Effect::BARRIER,
        Some(Stage::Compute) => fragment_only,
        // Rule 9.21: which iterations share a subgroup is not the author's to know.
        None => fragment_only | Effect::SUBGROUP,
    }
}

fn forbidden_global(module: &Module, stage: Option<Stage>, global: &Global) -> Option<Forbidden> {
    let is_writable = || {
        module.globals.get(&global.id).is_some_and(|declared| declared.writable)
            || global.ty.is_writable_texture()
    };
    match (stage?, &global.kind) {
        (Stage::Vertex | Stage::Fragment, GlobalKind::Workgroup { .. }) => {
            Some(Forbidden::WorkgroupMemory(global.source_name.clone()))
        }
        (Stage::Vertex, _) if is_writable() => {
            Some(Forbidden::WritableResource(global.source_name.clone()))
        }
        _ => None,
    }
}

/// Finds the nodes of one function that a stage may not run.
fn offences(
    module: &Module,
    function: &Function,
    stage: Option<Stage>,
    mut report: impl FnMut(Origin, Forbidden),
) {
    let forbidden = forbidden_effects(stage);
    walk_statements(&function.body, &mut |statement| {
        if statement.kind == StmtKind::Discard && forbidden.contains(Effect::DISCARDS) {
            report(statement.origin, Forbidden::Discard);
        }
    });
    let mut reported = Vec::new();
    function.walk_exprs(&function.body, &mut |_, expr| match &expr.kind {
        ExprKind::Builtin(builtin, args) if forbidden.intersects(builtin.effect()) => {
            if let Some(Root::Global(operand)) =
                args.first().and_then(|place| function.root(*place))
            {
                reported.push(operand.id);
            }
            report(expr.origin, Forbidden::Builtin(*builtin));
        }
        // Further uses of a variable, or of the operand of a reported call, are the same fault.
        ExprKind::Global(global) if !reported.contains(&global.id) => {
            if let Some(what) = forbidden_global(module, stage, global) {
                reported.push(global.id);
                report(expr.origin, what);
            }
        }
        _ => {}
    });
}

pub fn check(module: &Module, findings: &mut Vec<Found>) {
    for root in module
        .functions
        .values()
        .filter(|function| function.entry().is_some() || function.is_kernel())
    {
        let stage = root.entry().map(|entry| entry.stage);
        let effects = &root.signature.effects;
        let is_forbidden = |id| {
            module
                .globals
                .get(&id)
                .is_some_and(|declared| forbidden_global(module, stage, &declared.global).is_some())
        };
        if !effects.flags.intersects(forbidden_effects(stage))
            && !effects.uses.iter().any(is_forbidden)
        {
            continue;
        }
        for function in module.reachable([root.id()]) {
            offences(module, function, stage, |at, what| {
                let through =
                    (function.id() != root.id()).then(|| function.signature.source_name.clone());
                let root = root.signature.source_name.clone();
                findings
                    .push(Found::new(at, EntryFault::NotInStage { stage, root, what, through }));
            });
        }
    }
}
