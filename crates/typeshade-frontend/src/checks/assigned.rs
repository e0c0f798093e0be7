//! Definite assignment, by TypeScript's rule (Rule 7.6).

use rustc_hash::FxHashSet;
use typeshade_diagnostics::{Code, Finding, Origin};
use typeshade_ir::{ExprId, ExprKind, Function, LocalId, Stmt, StmtKind, with_stack};

use super::flow::{self, Forward};

/// What inference knows of locals and arguments beyond their IR.
#[derive(Default)]
pub struct ArgumentRoles {
    /// The parameters that become references if they are written.
    pub references: Vec<LocalId>,
    /// The locals that the author declared without a value.
    pub unassigned: Vec<LocalId>,
    /// The `@out` parameters.
    pub outputs: Vec<LocalId>,
    /// The arguments of `@out` parameters.
    pub assigned: Vec<ExprId>,
    /// The arguments that only hand a variable to a closure, which neither reads nor assigns it.
    pub captured: Vec<ExprId>,
    /// The selectors of the `switch` statements that name every member of an enum.
    pub exhaustive: Vec<ExprId>,
    /// The places of the assignments whose value is used.
    pub valued: Vec<ExprId>,
    /// The values of `new Array(n).fill(object)`.
    pub filled: Vec<ExprId>,
    /// The condition of the loop of each `list.fill(object)`, and its list.
    pub filling: Vec<(ExprId, ExprId)>,
}

struct Unassigned<'a> {
    function: &'a Function,
    roles: &'a ArgumentRoles,
    watched: FxHashSet<LocalId>,
    captured: FxHashSet<ExprId>,
    findings: Vec<Finding>,
}

impl Unassigned<'_> {
    fn report(&mut self, local: LocalId, at: Origin, fault: &str) {
        if self.watched.remove(&local) {
            let (name, ty) = (&self.function[local].name, &self.function[local].ty);
            let remedy =
                format!("assign the whole of it first on every path, as with `{name} = {ty}(...)`");
            self.findings.push(Finding::error(
                Code::UnassignedRead,
                at,
                format!("`{name}` {fault}"),
                remedy,
            ));
        }
    }

    fn leave(&mut self, state: &[LocalId], at: Origin) {
        for output in self.roles.outputs.iter().filter(|output| state.contains(output)) {
            self.report(*output, at, "is `@out` but may be left unassigned");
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
            ExprKind::Local(local) if state.contains(local) && !self.captured.contains(&id) => {
                self.report(*local, expr.origin, "may be read before it is assigned")
            }
            ExprKind::Sequence(block, value) => {
                *state = flow::run(self, block, std::mem::take(state)).unwrap_or_default();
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
                    self.roles.assigned.contains(arg)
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
        self.roles.exhaustive.contains(&selector)
    }

    fn repeats(&mut self, _: &Vec<LocalId>) -> bool {
        false
    }
}

pub fn check(function: &Function, roles: &ArgumentRoles) -> Vec<Finding> {
    if roles.unassigned.is_empty() && roles.outputs.is_empty() {
        return Vec::new();
    }
    let watched = roles.unassigned.iter().chain(&roles.outputs).copied().collect();
    let mut analysis = Unassigned {
        function,
        roles,
        watched,
        captured: roles.captured.iter().copied().collect(),
        findings: Vec::new(),
    };
    if let Some(state) = flow::run(&mut analysis, &function.body, roles.outputs.clone()) {
        analysis.leave(&state, function.origin);
    }
    analysis.findings
}
