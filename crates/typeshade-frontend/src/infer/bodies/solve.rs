//! Solves the unknowns, and writes the solutions into the tree (Rule 5.1).

use rustc_hash::FxHashSet;
use typeshade_diagnostics::Origin;
use typeshade_ir::{Scalar, Type, with_stack};

use super::inference::Inference;
use super::target::Deferred;
use crate::constants;
use crate::faults::{NumberFault, OperationFault, WantedArgument};
use crate::infer::unknowns::Requirement;
use crate::typed::{Constancy, ExprId, ExprKind, Lane, Learned, Unknown};

/// A number, or arrays of numbers, with another lane type.
pub fn with_lane(ty: &Type, lane: Scalar) -> Type {
    match ty {
        Type::Array(array) => Type::array(with_lane(&array.element, lane), array.length),
        _ => Type::Scalar(lane),
    }
}

impl<'db> Inference<'db> {
    /// Decides an unknown by its uses so far, for a use that cannot wait: a type argument of a
    /// class, say, or an array whose methods are called.
    pub fn force(&mut self, unknown: Unknown, at: Origin) -> Scalar {
        let lane = self.unknowns.solution(unknown);
        self.unknowns.pin(unknown, lane, at);
        self.rely_on(unknown);
        lane
    }

    /// Notes that the code was typed by what an unknown is now.
    pub fn rely_on(&mut self, unknown: Unknown) {
        if self.unknowns.follows(unknown).is_some() {
            self.answer.learned.push(Learned::Unreliable);
        }
    }

    /// Makes the value of a constant available, with its unknowns as they are now.
    pub fn evaluate_now(&mut self, id: ExprId) {
        if self.tree[id].constancy == Constancy::Unsolved && self.unknowns.violations().is_empty() {
            self.evaluate_with_operands(id, &mut FxHashSet::default());
        }
    }

    fn evaluate_with_operands(&mut self, id: ExprId, done: &mut FxHashSet<ExprId>) {
        if self.tree[id].constancy != Constancy::Unsolved || !done.insert(id) {
            return;
        }
        let mut operands = Vec::new();
        self.tree.for_each_constant_operand(id, |operand| operands.push(operand));
        if let ExprKind::Variable(variable) = self.tree[id].kind {
            operands.extend(self.tree[variable].initial);
        }
        with_stack(|| {
            operands.into_iter().for_each(|operand| self.evaluate_with_operands(operand, done))
        });
        self.write_solution(id);
        if self.tree[id].kind.computes() {
            constants::evaluate(&mut self.tree, id);
        }
    }

    fn write_solution(&mut self, id: ExprId) {
        if let Lane::Open(unknown) = self.tree[id].lane {
            self.tree[id].ty = with_lane(self.tree.ty(id), self.unknowns.solution(unknown));
        }
    }

    /// Ends inference. Afterwards every node has its final type.
    pub fn solve(&mut self) {
        if self.unknowns.is_empty() {
            return;
        }
        while let Some(deferred) = self.deferred.pop() {
            self.pick_copy(deferred);
        }
        let violations = self.unknowns.violations();
        violations.iter().for_each(|violated| self.report_violation(violated));
        let mut is_consistent = violations.is_empty();
        for id in self.tree.expr_ids() {
            self.write_solution(id);
            if self.tree[id].constancy != Constancy::Unsolved {
                continue;
            }
            match self.tree[id].kind {
                _ if !is_consistent => self.tree[id].constancy = Constancy::Varying,
                ExprKind::Number(_) => is_consistent = self.check_number(id).is_ok(),
                ref kind if kind.computes() => constants::evaluate(&mut self.tree, id),
                _ => {}
            }
        }
        for variable in &mut self.tree.variables {
            if let Lane::Open(unknown) = variable.lane {
                variable.ty = with_lane(&variable.ty, self.unknowns.solution(unknown));
            }
        }
        for function in &mut self.tree.functions {
            if let Lane::Open(unknown) = function.result_lane {
                function.result = with_lane(&function.result, self.unknowns.solution(unknown));
            }
        }
        self.unknowns.teach(&mut self.answer.learned);
    }

    fn pick_copy(&mut self, Deferred { call, mut target, type_args, result }: Deferred<'db>) {
        let at = self.tree[call].origin;
        for (name, unknown) in type_args {
            let own = target.specialisation.type_args.iter_mut().chain(&mut target.scope.args);
            for (_, ty) in own.filter(|(param, _)| *param == name) {
                *ty = Type::Scalar(self.unknowns.solution(unknown));
            }
        }
        let result = result.map(|unknown| self.unknowns.solution(unknown));
        target.specialisation.result = result.filter(|lane| *lane != Scalar::F32).map(Type::Scalar);
        let picked = self.instantiate(&target, at);
        match (picked, &mut self.tree[call].kind) {
            (Ok(picked), ExprKind::Call { callee, .. }) => *callee = picked.callable,
            (_, kind) => {
                *kind = ExprKind::Broken;
                self.tree.functions.iter_mut().take(1).for_each(|main| main.is_broken = true);
            }
        }
    }

    fn report_violation(&mut self, violated: &Requirement) {
        let found = Type::Scalar(self.unknowns.solution(violated.unknown));
        let wanted = Type::Scalar(violated.accepts.example());
        match violated.builtin {
            Some(builtin) => {
                let wanted = WantedArgument::Converted(wanted);
                self.cx.report(violated.origin, OperationFault::Argument { builtin, found, wanted })
            }
            None => self.cx.report(violated.origin, NumberFault::UsesDisagree { wanted, found }),
        };
    }
}
