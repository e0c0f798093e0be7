//! `switch`, without fall-through (Rule 7.3).

use rustc_hash::FxHashSet;
use typeshade_diagnostics::Origin;

use crate::faults::StatementFault;
use crate::infer::Context;
use crate::typed::{Clause, ExprId, ExprKind, Tree};

pub fn check(cx: &mut Context<'_>, tree: &Tree, selector: ExprId, clauses: &[Clause], at: Origin) {
    let last_body = clauses.iter().rposition(|clause| clause.body.is_some());
    let mut shares_default = false;
    for (position, clause) in clauses.iter().enumerate() {
        let is_last = position + 1 == clauses.len();
        shares_default |= clause.label.is_none();
        let fault = match clause.body {
            None if !is_last && clause.label.is_none() => Some(StatementFault::EmptyDefault),
            None if is_last && !shares_default => Some(StatementFault::EmptyLastCase),
            None => None,
            Some(body) => {
                shares_default = false;
                (Some(position) != last_body && !clause.is_broken && tree.exits(body).completes)
                    .then_some(StatementFault::FallsThrough)
            }
        };
        fault.into_iter().for_each(|fault| _ = cx.report(clause.origin, fault));
    }
    if clauses.iter().filter(|clause| clause.label.is_none()).count() > 1 {
        cx.report(at, StatementFault::TwoDefaults);
    }
    check_labels(cx, tree, selector, clauses);
}

fn check_labels(cx: &mut Context<'_>, tree: &Tree, selector: ExprId, clauses: &[Clause]) {
    let is_sound = |id: &ExprId| tree[*id].kind != ExprKind::Broken;
    let Some(lane) = tree.ty(selector).scalar().filter(|_| is_sound(&selector)) else { return };
    let mut seen = FxHashSet::default();
    for label in clauses.iter().filter_map(|clause| clause.label).filter(is_sound) {
        let fault = match tree.label_value(label, lane).and_then(|value| value.as_integer()) {
            None => StatementFault::BadLabel { selector: lane },
            Some(value) if !seen.insert(value) => StatementFault::RepeatedLabel { value },
            Some(_) => continue,
        };
        cx.report(tree[label].origin, fault);
    }
}
