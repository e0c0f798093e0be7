//! Parameters, the sizes of variables, and the ends of functions (Rules 8.8, 8.14 and 8.19).

use typeshade_ir::Type;

use crate::faults::{CallFault, ClassFault, StatementFault};
use crate::infer::Context;
use crate::syntax::{Decl, Param};
use crate::typed::{Function, FunctionKind, Mode, StmtKind, Tree, VariableKind};

pub fn check<'db>(cx: &mut Context<'db>, decl: Decl<'db>, tree: &Tree) {
    let header = decl.header(cx.db);
    let is_entry = !header.decorators.is_empty() && header.stage().is_some();
    header.signature.params.iter().for_each(|param| check_decorators(cx, decl, param, is_entry));
    for closure in decl.body(cx.db).closures.values() {
        closure.signature.params.iter().for_each(|param| check_decorators(cx, decl, param, false));
    }
    for variable in &tree.variables {
        let is_own_memory = match variable.kind {
            VariableKind::Parameter(Mode::InPlace) if matches!(variable.ty, Type::Atomic(_)) => {
                cx.report(variable.origin, CallFault::CopiedAtomic);
                false
            }
            kind => {
                !matches!(kind, VariableKind::Alias | VariableKind::Held | VariableKind::Receiver)
            }
        };
        if is_own_memory && variable.ty.is_value() {
            _ = cx.check_value_size(&variable.ty, variable.origin);
        }
    }
    tree.functions.iter().for_each(|function| check_function(cx, tree, function));
}

fn check_decorators<'db>(cx: &mut Context<'db>, decl: Decl<'db>, param: &Param, is_entry: bool) {
    let is_mark = |name: &str| Mode::marked_by(name).is_some();
    let marks = param.decorators.iter().filter(|decorator| is_mark(&decorator.name)).count();
    if marks > 1 || marks == 1 && (param.default.is_some() || is_entry || param.property) {
        cx.report(decl.at(param.node), CallFault::BadReference);
    } else if let Some(stray) =
        param.decorators.iter().find(|decorator| !is_entry && !is_mark(&decorator.name))
    {
        cx.report(
            decl.at(stray.node),
            CallFault::StrayDecorator { name: stray.name.clone(), on_property: param.property },
        );
    }
}

fn check_function(cx: &mut Context<'_>, tree: &Tree, function: &Function) {
    if function.receiver.is_some()
        && let Some(param) =
            function.params.iter().find(|param| tree[**param].name == typeshade_ir::Local::RECEIVER)
    {
        cx.report(tree[*param].origin, CallFault::ReceiverName);
    }
    match &function.kind {
        _ if function.is_broken => {}
        FunctionKind::Constructor(construction) if construction.lacks_super_call => {
            cx.report(function.origin, ClassFault::MissingSuperCall);
        }
        FunctionKind::Constructor(_) => _ = cx.check_value_size(&function.result, function.origin),
        _ if function.result == Type::Void
            || function.result.payload().is_some()
            || !tree.completes(function.body) => {}
        _ if tree.last_statement(function.body) == Some(&StmtKind::Discard) => {}
        _ if tree.ends_in_exhaustive_switch(cx.db, function.body) => {}
        _ => {
            let ty = function.result.clone();
            cx.report(
                function.origin,
                StatementFault::MissingReturn { ty, is_wrong_callback: function.is_wrong_callback },
            );
        }
    }
}
