//! Which values may be infinite or NaN although all inputs are finite.

use rustc_hash::FxHashSet;
use typeshade_ir::*;

use super::builtins::is_tame;

/// The variables that may hold such a value.
pub(super) struct Poles(FxHashSet<LocalId>);

impl Poles {
    /// `stores` has each variable with each value that it is given.
    pub fn new(function: &Function, stores: &[(LocalId, ExprId)]) -> Poles {
        let mut poles = Poles(FxHashSet::default());
        let mut known = usize::MAX;
        while std::mem::replace(&mut known, poles.0.len()) != poles.0.len() {
            for &(local, value) in stores {
                if function[local].ty.has_floats() && poles.anywhere_in(function, value) {
                    poles.0.insert(local);
                }
            }
        }
        poles
    }

    pub fn anywhere_in(&self, function: &Function, id: ExprId) -> bool {
        function.any_expr(id, |expr| self.at(function, expr))
    }

    /// Whether this one node may give such a value.
    pub fn at(&self, function: &Function, expr: &Expr) -> bool {
        expr.ty.has_floats()
            && match expr.kind {
                ExprKind::Local(local) => self.0.contains(&local),
                ExprKind::Literal(lane) => !lane.to_f64().is_finite(),
                ExprKind::Binary(BinaryOp::Divide | BinaryOp::Remainder, _, divisor) => {
                    function.as_literal(divisor).is_none()
                }
                ExprKind::Builtin(builtin, _) => !is_tame(builtin),
                ExprKind::Call(..) => true,
                _ => false,
            }
    }
}
