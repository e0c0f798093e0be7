//! What each stage may reach through its calls (Rules 7.7 and 8.3).

use typeshade_diagnostics::{Code, Finding, Origin};
use typeshade_ir::{
    Effect, ExprKind, Function, GlobalKind, Module, Stage, StmtKind, walk_statements,
};

/// A thing that one stage may not do.
struct Limit {
    code: Code,
    what: String,
    remedy: &'static str,
}

fn forbidden_effects(stage: Option<Stage>) -> Effect {
    let fragment_only = Effect::DERIVATIVES | Effect::DISCARDS;
    match stage {
        Some(Stage::Vertex) => {
            fragment_only | Effect::BARRIER | Effect::ATOMICS | Effect::STORES_TEXEL
        }
        Some(Stage::Fragment) => Effect::BARRIER,
        Some(Stage::Compute) => fragment_only,
        // A kernel function.
        None => fragment_only,
    }
}

fn global_limit(module: &Module, stage: Stage, global: &typeshade_ir::Global) -> Option<Limit> {
    let name = &global.source_name;
    let is_writable = module.globals.get(&global.id).is_some_and(|declared| declared.writable)
        || global.ty.is_writable_texture();
    match global.kind {
        GlobalKind::Workgroup { .. } if stage != Stage::Compute => Some(Limit {
            code: Code::ModuleVariable,
            what: format!("the workgroup memory `{name}`"),
            remedy: "use it from a compute entry",
        }),
        _ if is_writable && stage == Stage::Vertex => Some(Limit {
            code: Code::Unsupported,
            what: format!("the writable resource `{name}`"),
            remedy: "bind the data again as `storage<T, \"read\">`",
        }),
        _ => None,
    }
}

/// Finds the nodes of one function that a stage may not run.
fn offences(
    module: &Module,
    function: &Function,
    stage: Option<Stage>,
    mut report: impl FnMut(Origin, Limit),
) {
    let forbidden = forbidden_effects(stage);
    walk_statements(&function.body, &mut |stmt| {
        if stmt.kind == StmtKind::Discard && forbidden.contains(Effect::DISCARDS) {
            report(
                stmt.origin,
                Limit {
                    code: Code::Unsupported,
                    what: "`discard`".to_owned(),
                    remedy: "only a fragment can be discarded",
                },
            );
        }
    });
    let mut reported = Vec::new();
    function.walk_exprs(&function.body, &mut |_, expr| match &expr.kind {
        ExprKind::Builtin(builtin, args) if forbidden.intersects(builtin.effect()) => {
            let (code, remedy) = match builtin.effect() {
                Effect::BARRIER => (Code::BarrierPlacement, "call it from a compute entry"),
                Effect::DERIVATIVES => (
                    Code::Unsupported,
                    "call it from a fragment entry, or sample with `textureSampleLevel`",
                ),
                _ => (Code::Unsupported, "call it from a fragment or compute entry"),
            };
            if let Some(typeshade_ir::Root::Global(operand)) =
                args.first().and_then(|place| function.root(*place))
            {
                reported.push(operand.id);
            }
            report(expr.origin, Limit { code, what: format!("`{}`", builtin.name()), remedy });
        }
        // Further uses of a variable, or of the operand of a reported call, are the same fault.
        ExprKind::Global(global) if !reported.contains(&global.id) => {
            if let Some(limit) = stage.and_then(|stage| global_limit(module, stage, global)) {
                reported.push(global.id);
                report(expr.origin, limit);
            }
        }
        _ => {}
    });
}

pub fn check(module: &Module, findings: &mut Vec<Finding>) {
    for root in module
        .functions
        .values()
        .filter(|function| function.entry().is_some() || function.is_kernel())
    {
        let (stage, effects) = (root.entry().map(|entry| entry.stage), &root.signature.effects);
        let limited = |id| {
            stage
                .zip(module.globals.get(&id))
                .and_then(|(stage, declared)| global_limit(module, stage, &declared.global))
                .is_some()
        };
        if !effects.flags.intersects(forbidden_effects(stage)) && !effects.uses.iter().any(limited)
        {
            continue;
        }
        let whose = format!(
            "the {} `{}`",
            stage.map_or("kernel function".to_owned(), |stage| format!("{} entry", stage.name())),
            root.signature.source_name
        );
        for function in module.reachable([root.id()]) {
            let route = if function.id() == root.id() {
                String::new()
            } else {
                format!(", through `{}`", function.signature.source_name)
            };
            offences(module, function, stage, |at, limit| {
                findings.push(Finding::error(
                    limit.code,
                    at,
                    format!("{whose} cannot use {}{route}", limit.what),
                    limit.remedy,
                ));
            });
        }
    }
}
