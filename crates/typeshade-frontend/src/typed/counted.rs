//! The header of a counted `for` (Rule 7.5).

use typeshade_ir::BinaryOp;

use super::ids::{Block, ExprId, VariableId};
use super::nodes::{ExprKind, Stmt, StmtKind};
use super::tree::Tree;

/// `for (let counter = start; counter test bound; counter step_op= step)`.
pub struct CountedHeader {
    pub counter: VariableId,
    pub start: ExprId,
    pub test: BinaryOp,
    pub bound: ExprId,
    pub step_op: BinaryOp,
    pub step: ExprId,
}

impl Tree {
    pub fn counted_header(
        &self,
        init: Block,
        condition: ExprId,
        update: Block,
    ) -> Option<CountedHeader> {
        let [Stmt { kind: StmtKind::Let(counter), .. }] = self[init] else { return None };
        let [Stmt { kind: StmtKind::Eval(update), .. }] = self[update] else { return None };
        let is_counter =
            |id: ExprId| matches!(self[id].kind, ExprKind::Variable(read) if read == counter);
        let (test, bound) = match self[condition].kind {
            ExprKind::Binary(op, left, right)
                if !op.is_comparison() || is_counter(left) == is_counter(right) =>
            {
                return None;
            }
            ExprKind::Binary(op, left, right) if is_counter(left) => (op, right),
            ExprKind::Binary(op, left, _) => (op.mirrored(), left),
            _ => return None,
        };
        let ExprKind::Assign(assignment) = self[update].kind else { return None };
        let is_old_value =
            |id: ExprId| is_counter(id) || matches!(self[id].kind, ExprKind::Previous(_));
        let (step_op, step) = match self[assignment.value].kind {
            _ if !is_counter(assignment.target) => return None,
            ExprKind::Binary(op, left, right) if is_old_value(left) => (op, right),
            ExprKind::Binary(BinaryOp::Add, left, right) if is_counter(right) => {
                (BinaryOp::Add, left)
            }
            _ => return None,
        };
        Some(CountedHeader { counter, start: self[counter].initial?, test, bound, step_op, step })
    }
}
