//! Gives every call its callee's present signature, and every caller the effects that follow.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use typeshade_ir::*;

use crate::draft::Draft;
use crate::stage::{Afresh, Ask, Stage};
use crate::summary::Summarised;

/// Brings a function up to date with the callees whose signatures a pass has changed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Relink {
    callees: FxHashMap<FuncId, Arc<Signature>>,
}

impl Stage for Relink {
    type Output = Arc<Function>;

    fn run(&self, function: &Arc<Function>) -> Arc<Function> {
        let mut function = Function::clone(function);
        for expr in function.exprs.values_mut() {
            if let ExprKind::Call(callee, _) = &mut expr.kind
                && let Some(present) = self.callees.get(&callee.id)
            {
                *callee = present.clone();
            }
        }
        function.refresh_effects();
        Arc::new(function)
    }
}

/// Relinks a module of which any call may be stale.
pub(crate) fn relink(module: &mut Module) {
    let start = Summarised::default();
    let mut draft = Draft { module: Arc::new(std::mem::take(module)), start: &start };
    run(&mut draft, &mut Afresh);
    *module = Arc::unwrap_or_clone(draft.module);
}

pub(crate) fn run(draft: &mut Draft<'_>, stages: &mut impl Ask<Relink>) {
    let mut changed = FxHashSet::default();
    for position in 0..draft.module.functions.len() {
        let functions = &draft.module.functions;
        let Some((&id, function)) = functions.get_index(position) else { break };
        let untouched = draft.start.summary(id, function);
        if untouched.is_some_and(|own| !own.callees.iter().any(|callee| changed.contains(callee))) {
            continue;
        }
        let stale = function.exprs.values().filter_map(|expr| {
            let ExprKind::Call(callee, _) = &expr.kind else { return None };
            let present = &functions.get(&callee.id)?.signature;
            (present != callee).then(|| (callee.id, present.clone()))
        });
        let stage = Relink { callees: stale.collect() };
        if untouched.is_none() || !stage.callees.is_empty() {
            changed.insert(id);
        }
        if !stage.callees.is_empty() {
            let relinked = stages.ask(&stage, function);
            draft.replace(&relinked);
        }
    }
}
