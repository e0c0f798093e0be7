//! The edits that mend a mismatch of numbers, so that the result is TypeScript's (Rule 12.1).

use typeshade_diagnostics::Edit;
use typeshade_ir::{BinaryOp, Scalar, Type, UnaryOp, with_stack};

use super::inference::Inference;
use crate::typed::{ExprId, ExprKind, VariableKind};

impl Inference<'_> {
    /// Adds an edit around a value to the last fault.
    pub fn offer_around(&mut self, id: ExprId, before: &str, after: &str) {
        let edit = Edit::around(self.tree[id].origin, before, after);
        self.cx.findings.last_mut().into_iter().for_each(|found| found.edits.push(edit.clone()));
    }

    /// Whether integer arithmetic holds a step that a cast of its result would come too late for.
    pub fn divides_integers(&self, id: ExprId) -> bool {
        match (&self.tree[id].kind, self.lane_of(id)) {
            (&ExprKind::Binary(op, left, right), Some(lane))
                if lane.is_integer() && op.is_arithmetic() =>
            {
                op == BinaryOp::Divide
                    || op == BinaryOp::Subtract && lane == Scalar::U32
                    || with_stack(|| self.divides_integers(left) || self.divides_integers(right))
            }
            (&ExprKind::Unary(UnaryOp::Negate, operand), _) => {
                with_stack(|| self.divides_integers(operand))
            }
            (ExprKind::Variable(_), _) => {
                self.definition(id).is_some_and(|value| with_stack(|| self.divides_integers(value)))
            }
            _ => false,
        }
    }

    /// The value of a local that is never assigned again.
    fn definition(&self, id: ExprId) -> Option<ExprId> {
        let ExprKind::Variable(variable) = self.tree[id].kind else { return None };
        let variable = &self.tree[variable];
        variable
            .initial
            .filter(|_| variable.kind == VariableKind::Local && !variable.access.may_change())
    }

    /// Offers to make a declared integer a float, before any division in it.
    pub fn offer_as_float(&mut self, id: ExprId, float: Scalar) {
        let Some(Type::Scalar(lane) | Type::Vector(_, lane)) = self.fixed_type(id) else { return };
        match self.tree[id].kind {
            _ if !lane.is_integer() => {}
            ExprKind::Number(_) | ExprKind::Previous(_) => {}
            ExprKind::Binary(_, left, right) if self.divides_integers(id) => with_stack(|| {
                [left, right].into_iter().for_each(|operand| self.offer_as_float(operand, float))
            }),
            ExprKind::Unary(_, operand) if self.divides_integers(id) => {
                with_stack(|| self.offer_as_float(operand, float))
            }
            _ if self.divides_integers(id)
                && let Some(value) = self.definition(id) =>
            {
                with_stack(|| self.offer_as_float(value, float))
            }
            _ => self.offer_around(id, &format!("{}(", self.ty(id).with_scalar(float)), ")"),
        }
    }

    /// Offers the conversion of a value to a type, if there is a plain one.
    pub fn offer_conversion(&mut self, id: ExprId, wanted: &Type) {
        let (Some((width, from)), Some((wanted_width, to))) = (self.ty(id).lanes(), wanted.lanes())
        else {
            return;
        };
        match (from, to) {
            _ if width != wanted_width || from == to || to == Scalar::Bool => {}
            (Scalar::I32 | Scalar::U32, _) if to.is_float() => self.offer_as_float(id, to),
            _ if from.is_float() && to.is_integer() && width == 1 => {
                self.offer_around(id, "Math.trunc(", ")")
            }
            _ => self.offer_around(id, &format!("{wanted}("), ")"),
        }
    }

    /// Offers to make the operands of an operator agree.
    pub fn offer_agreement(&mut self, op: BinaryOp, left: ExprId, right: ExprId) {
        let is_target = matches!(self.tree[left].kind, ExprKind::Previous(_));
        match (self.ty(left), self.ty(right)) {
            (Type::Matrix(4, ..), Type::Vector(3, _)) if op == BinaryOp::Multiply => {
                self.offer_around(right, "vec4(", ", 1)")
            }
            (first, second) => match (first.scalar(), second.scalar()) {
                (Some(float), Some(Scalar::I32 | Scalar::U32)) if float.is_float() => {
                    self.offer_as_float(right, float)
                }
                (Some(Scalar::I32 | Scalar::U32), Some(float)) if float.is_float() => {
                    self.offer_as_float(left, float)
                }
                (Some(Scalar::U32), Some(Scalar::I32)) if !is_target => {
                    self.offer_conversion(left, &first.with_scalar(Scalar::I32))
                }
                (Some(lane @ (Scalar::I32 | Scalar::U32)), Some(Scalar::I32 | Scalar::U32)) => {
                    self.offer_conversion(right, &second.with_scalar(lane))
                }
                _ => {}
            },
        }
    }
}
