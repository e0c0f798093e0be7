//! Definite assignment, by TypeScript's rule (Rule 7.6).

use rustc_hash::FxHashSet;
use typeshade_diagnostics::Origin;
use typeshade_ir::{ExprId, ExprKind, Function, LocalId, Name, Stmt, StmtKind, Type, with_stack};

use super::forward::{self, Forward};
use crate::faults::{Found, StatementFault};
use crate::lower::Notes;

struct Unassigned<'a> {
    function: &'a Function,
    notes: &'a Notes,
    watched: FxHashSet<LocalId>,
    captured: FxHashSet<ExprId>,
    findings: Vec<Found>,
}

impl Unassigned<'_> {
    fn report(&mut self, local: LocalId, at: Origin, fault: fn(Name, Type) -> StatementFault) {
        if self.watched.remove(&local) {
            let local = &self.function[local];
            self.findings.push(Found::new(at, fault(local.name.clone(), local.ty.clone())));
        }
    }

    fn leave(&mut self, state: &[LocalId], at: Origin) {
        for output in self.notes.outputs.iter().filter(|output| state.contains(output)) {
            self.report(*output, at, |name, ty| StatementFault::OutputUnassigned { name, ty });
        }
    }

    fn assign(&self, state: &mut Vec<LocalId>, place: ExprId) -> bool {
        let ExprKind::Local(local) = self.function[place].kind else { return false };
        state.retain(|other| *other != local);
        true
    }
}

impl Forward for Unassigned<'_> {
    /// The locals that may have no value.
    type State = Vec<LocalId>;

    fn join(into: &mut Vec<LocalId>, other: Vec<LocalId>) {
        into.extend(other);
        into.sort_unstable();
        into.dedup();
    }

    fn evaluate(&mut self, state: &mut Vec<LocalId>, id: ExprId) {
        let expr = &self.function[id];
        with_stack(|| match &expr.kind {
            _ if state.is_empty() => {}
            ExprKind::Local(local) if state.contains(local) && !self.captured.contains(&id) => self
                .report(*local, expr.origin, |name, ty| StatementFault::ReadBeforeAssigned {
                    name,
                    ty,
                }),
            ExprKind::Sequence(block, value) => {
                *state = forward::run(self, block, std::mem::take(state)).unwrap_or_default();
                self.evaluate(state, *value);
            }
            ExprKind::Conditional(test, yes, no) => {
                self.evaluate(state, *test);
                let mut other = state.clone();
                self.evaluate(state, *yes);
                self.evaluate(&mut other, *no);
                Self::join(state, other);
            }
            ExprKind::Binary(op, left, right) if op.short_circuits() => {
                self.evaluate(state, *left);
                self.evaluate(&mut state.clone(), *right);
            }
            ExprKind::Call(_, args) => {
                let is_output = |arg: &ExprId| {
                    self.notes.assigned.contains(arg)
                        && matches!(self.function[*arg].kind, ExprKind::Local(_))
                };
                let (outputs, inputs): (Vec<_>, Vec<_>) = args.iter().copied().partition(is_output);
                inputs.into_iter().for_each(|arg| self.evaluate(state, arg));
                outputs.into_iter().for_each(|arg| _ = self.assign(state, arg));
            }
            kind => kind.for_each_operand(|operand| self.evaluate(state, *operand)),
        });
    }

    fn step(&mut self, state: &mut Vec<LocalId>, stmt: &Stmt) {
        match stmt.kind {
            StmtKind::Let(local, None) => state.extend(self.watched.get(&local)),
            StmtKind::Assign(place, None, value) => {
                self.evaluate(state, value);
                if !self.assign(state, place) {
                    self.evaluate(state, place);
                }
            }
            _ => stmt.kind.for_each_expr(|expr| self.evaluate(state, *expr)),
        }
        if matches!(stmt.kind, StmtKind::Return(_)) {
            self.leave(state, stmt.origin);
        }
    }

    fn is_exhaustive(&self, selector: ExprId) -> bool {
        self.notes.exhaustive.contains(&selector)
    }

    fn repeats(&mut self, _: &Vec<LocalId>) -> bool {
        false
    }
}

pub fn check(function: &Function, notes: &Notes) -> Vec<Found> {
    if notes.unassigned.is_empty() && notes.outputs.is_empty() {
        return Vec::new();
    }
    let watched = notes.unassigned.iter().chain(&notes.outputs).copied().collect();
    let mut analysis = Unassigned {
        function,
        notes,
        watched,
        captured: notes.captured.iter().copied().collect(),
        findings: Vec::new(),
    };
    if let Some(state) = forward::run(&mut analysis, &function.body, notes.outputs.clone()) {
        analysis.leave(&state, function.origin);
    }
    analysis.findings
}
