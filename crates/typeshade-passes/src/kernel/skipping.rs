//! What TypeScript evaluates only until an answer is known: the right side of `ok = ok && e`, and
//! the test of a search (Rule 8.22).
//!
//! Iterations that run side by side evaluate it all. That is right if it only computes, so a loop
//! in which it may do more is run as a guess, and again in order if the guess shows a difference.

use typeshade_ir::*;

use super::counted::Counted;
use super::scope::Scope;
use super::survey::Survey;
use crate::findings::kernels::{Reason, Refusal};

/// The loop of `some`, `every` or a search: `if (test) { answer = found; break; }`.
pub(super) struct Search {
    pub test: ExprId,
    pub answer: LocalId,
    /// Which of several matches comes first. The front end starts `answer` at its identity.
    pub combine: Combine,
}

impl Search {
    pub fn of(function: &Function, repeat: &Loop, counted: Counted) -> Option<Search> {
        let [Stmt { kind: StmtKind::If(test, then, otherwise), .. }] = &repeat.body[..] else {
            return None;
        };
        let ([store, leave], []) = (&then[..], &otherwise[..]) else { return None };
        let (&StmtKind::Assign(place, None, mut found), StmtKind::Break(0)) =
            (&store.kind, &leave.kind)
        else {
            return None;
        };
        let ExprKind::Local(answer) = function[place].kind else { return None };
        if let ExprKind::Convert(index) = function[found].kind {
            found = index;
        }
        let combine = match function[found].kind {
            ExprKind::Literal(Literal::Bool(true)) => Combine::Or,
            ExprKind::Literal(Literal::Bool(false)) => Combine::And,
            ExprKind::Local(index) if index != counted.counter => return None,
            // Only as a `u32` is the -1 that it starts from past every index.
            ExprKind::Local(_) if counted.stepping.step > 0 => {
                (function[answer].ty == Type::U32).then_some(Combine::Min)?
            }
            ExprKind::Local(_) => Combine::Max,
            _ => return None,
        };
        function[answer].generated.then_some(Search { test: *test, answer, combine })
    }
}

/// What could show of operands that were evaluated although TypeScript skips them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Hazards {
    /// They call `console`.
    pub logs: bool,
    /// They may index out of range.
    pub trap: bool,
    /// They hold a loop that might not end.
    pub spin: bool,
}

impl Hazards {
    /// Adds those of one operand. No guess can take back a write, so that refuses the loop.
    pub(super) fn include(&mut self, scope: Scope<'_>, operand: ExprId) -> Result<(), Refusal> {
        let function = scope.function;
        let survey = Survey::of_expr(function, operand);
        let writes = survey.accesses.iter().filter(|access| access.kind.writes());
        // A callee's globals come in no fixed order.
        if let Some(write) = writes.min_by_key(|write| scope.name(write.variable)) {
            return Err(Reason::SkippedWrite(scope.name(write.variable)).at(write.origin));
        }
        self.add(scope, &[StmtKind::Eval(operand).at(function[operand].origin)]);
        Ok(())
    }

    /// Those of iterations that come after the one that leaves their loop. Nobody hears their events.
    pub(super) fn of_body(scope: Scope<'_>, body: &[Stmt]) -> Hazards {
        let mut hazards = Hazards::default();
        hazards.add(scope, body);
        Hazards { logs: false, ..hazards }
    }

    fn add(&mut self, scope: Scope<'_>, block: &[Stmt]) {
        let function = scope.function;
        let survey = Survey::of_block(function, block);
        let flags = Effects::of_block(function, block).flags;
        let mut callees = Vec::new();
        function.walk_exprs(block, &mut |_, expr| {
            // The routines that a rewriting adds hold no loop.
            if let ExprKind::Call(callee, _) = &expr.kind
                && scope.module.functions.contains_key(&callee.id)
            {
                callees.push(callee.id);
            }
        });
        let spins =
            |callee: &&std::sync::Arc<Function>| Survey::of_block(callee, &callee.body).may_spin;
        self.logs |= flags.contains(Effect::LOGS);
        self.trap |= flags.contains(Effect::MAY_TRAP);
        self.spin |= survey.may_spin || scope.module.reachable(callees).iter().any(spins);
    }
}
