//! Rule 6.3 and Rule 6.5: initial values for which WGSL has no constant expression.

use std::sync::Arc;

use typeshade_ir::*;

use crate::draft::Draft;
use crate::nesting::CONSTRUCTOR_LENGTH;

/// Whether a value holds an array that is too long for a constructor. A zero needs no operands.
fn is_too_long(value: &Value) -> bool {
    match value.parts() {
        parts if parts.len() > CONSTRUCTOR_LENGTH => value.any_lane(|lane| lane.bits() != 0),
        parts => parts.iter().any(is_too_long),
    }
}

/// The first value of a global, if its declaration cannot hold it.
fn unspellable(global: &Global) -> Option<&Value> {
    match &global.kind {
        GlobalKind::Constant(value) => is_too_long(value).then_some(value),
        GlobalKind::Private(Some(value)) => {
            let is_finite = !value.any_lane(|lane| !lane.to_f64().is_finite());
            (is_too_long(value) || !is_finite).then_some(value)
        }
        _ => None,
    }
}

/// Turns a constant that is too long into a function. A variable that starts with one, or with an
/// infinity or a NaN, is assigned at the start of each entry that uses it.
pub(crate) fn run(draft: &mut Draft<'_>) {
    if draft.module.globals.values().all(|declared| unspellable(&declared.global).is_none()) {
        return;
    }
    let Module { globals, functions, .. } = draft.edit();
    globals.retain(|_, Declared { global, .. }| {
        let Some(value) = unspellable(global) else { return true };
        if global.constant().is_some() {
            replace_by_function(functions, global, value);
            return false;
        }
        assign_in_entries(functions, global, value);
        Arc::make_mut(global).kind = GlobalKind::Private(None);
        true
    });
}

type Functions = OrderedMap<FuncId, Arc<Function>>;

fn replace_by_function(functions: &mut Functions, global: &Global, value: &Value) {
    let id = FuncId::generated(global.id);
    let origin = global.origin;
    let mut maker = Function::new(id, global.name.clone(), global.ty.clone(), origin);
    let value = maker.constant(value, &global.ty, origin);
    maker.body.push(StmtKind::Return(Some(value)).at(origin));
    let names_it =
        |expr: &Expr| matches!(&expr.kind, ExprKind::Global(named) if named.id == global.id);
    for function in functions.values_mut().filter(|function| function.exprs.values().any(names_it))
    {
        for expr in Arc::make_mut(function).exprs.values_mut().filter(|expr| names_it(expr)) {
            expr.kind = ExprKind::Call(maker.signature.clone(), Args::new());
        }
    }
    functions.shift_insert(0, id, Arc::new(maker));
}

fn assign_in_entries(functions: &mut Functions, global: &Arc<Global>, value: &Value) {
    let users = functions.values_mut().filter(|function| {
        function.entry().is_some() && function.signature.effects.uses.contains(global.id)
    });
    for entry in users.map(Arc::make_mut) {
        let place = entry.global(global, global.origin);
        let value = entry.constant(value, &global.ty, global.origin);
        entry.body.insert(0, StmtKind::Assign(place, None, value).at(global.origin));
        entry.refresh_effects();
    }
}
