//! Runs array operations as statements of a kernel function, in TypeScript's order (Rules 7.9 and 8.23).

use typeshade_diagnostics::Origin;

use super::conversion_notes::Conversion;
use super::inference::Inference;
use crate::faults::Checked;
use crate::typed::{ExprId, ExprKind, VariableKind};

impl Inference<'_> {
    /// The value that `build` gives after the statements that it pushes. A kernel function's arrays
    /// are made by statements of its own, which therefore go before the one that is being read.
    pub fn staged(
        &mut self,
        list: ExprId,
        at: Origin,
        build: impl FnOnce(&mut Self) -> Checked<ExprId>,
    ) -> Checked<ExprId> {
        if !self.ty(list).is_value() && self.function.at_kernel_top {
            self.hold_waiting_operands();
            return build(self);
        }
        self.sequence(at, |this| {
            build(this).map(|value| Some(value).filter(|value| this.ty(*value).is_value()))
        })
    }

    /// The same for a call, whose own operands start at a node.
    pub fn hold_waiting_operands_before(&mut self, first_node: usize) {
        self.function.waiting_operands.retain(|operand| operand.position() < first_node);
        self.hold_waiting_operands();
    }

    /// Evaluates the operands that stand before the expression being read, since its statements
    /// could change what they give, or depend on what they do.
    pub fn hold_waiting_operands(&mut self) {
        for operand in std::mem::take(&mut self.function.waiting_operands) {
            let ty = self.ty(operand);
            let is_object =
                self.tree.is_place(operand) && !matches!(ty, typeshade_ir::Type::Scalar(_));
            let is_steady = match self.tree[operand].kind {
                ExprKind::Variable(variable) => !self.tree[variable].access.may_change(),
                ExprKind::Absent => true,
                _ => self.tree.is_constant(operand) || self.tree.number(operand).is_some(),
            };
            if ty.is_value() && !is_object && !is_steady {
                self.hold_in_place(operand);
            }
        }
    }

    fn hold_in_place(&mut self, operand: ExprId) {
        self.tree.exprs.push(self.tree[operand].clone());
        let moved = ExprId::at(self.tree.exprs.len() - 1);
        let noted: Vec<_> =
            self.conversions.extract_if(.., |noted| noted.node == operand).collect();
        self.conversions.extend(noted.into_iter().map(|noted| Conversion {
            node: moved,
            made_at: moved,
            ..noted
        }));
        let held = self.hold(moved, VariableKind::Held);
        self.tree[operand].kind = ExprKind::Variable(held);
    }
}
