//! Variables that start with no type, as `let best;` and `const found = []` do. Their first store gives one.

use typeshade_diagnostics::Origin;
use typeshade_ir::Type;

use super::inference::Inference;
use super::target::Operand;
use crate::faults::Checked;
use crate::typed::{ExprId, ExprKind, Lane, VariableId};

impl Inference<'_> {
    /// Makes a variable hold numbers only until a store says otherwise.
    pub fn wait_for_type(&mut self, variable: VariableId) {
        let first = self.tree[variable].initial.map_or(self.tree.exprs.len(), ExprId::position);
        self.waiting.insert(variable, first);
    }

    fn waiting_variable(&self, id: ExprId) -> Option<VariableId> {
        let ExprKind::Variable(variable) = self.tree[self.tree.unaliased(id)].kind else {
            return None;
        };
        self.waiting.contains_key(&variable).then_some(variable)
    }

    pub fn is_waiting_for_type(&self, id: ExprId) -> bool {
        !self.waiting.is_empty() && self.waiting_variable(id).is_some()
    }

    /// A use has taken what the variable holds for a number.
    pub fn stop_waiting_for_type(&mut self, id: ExprId) {
        if !self.waiting.is_empty() {
            self.waiting_variable(id).map(|variable| self.waiting.remove(&variable));
        }
    }

    /// Types a value that goes into a variable or onto a list, which takes its type if it is waiting for one.
    pub fn type_by_first_store(&mut self, place: ExprId, source: Operand) -> Checked<Operand> {
        if !self.is_waiting_for_type(place) {
            return Ok(source);
        }
        let value = self.any_operand(source, None)?;
        let variable =
            self.waiting_variable(place).filter(|_| self.tree[value].kind != ExprKind::Absent);
        let Some((variable, first)) =
            variable.and_then(|variable| self.waiting.remove_entry(&variable))
        else {
            return Ok(Operand::Typed(value));
        };
        let is_plain = matches!(self.tree[variable].ty, Type::Scalar(_));
        // A loop's header may already have read it as a number.
        let was_read = || {
            let is_read = |id: &ExprId| self.tree[*id].kind == ExprKind::Variable(variable);
            self.tree.expr_ids().skip(first).filter(is_read).any(|id| id != place)
        };
        if is_plain && (self.is_untyped(value) || was_read()) {
            return Ok(Operand::Typed(value));
        }
        let value = self.widened_choice(value).and_then(|value| self.settle(value))?;
        let lane = self.tree[value].lane;
        self.give_type(variable, first, (self.ty(value).clone(), lane), self.tree[value].origin)?;
        Ok(Operand::Typed(value))
    }

    /// An element that is read before the first push, where an object is expected, gives the list that type.
    pub fn type_by_first_use(&mut self, list: ExprId, expected: Option<&Type>) -> Checked<()> {
        let expected = expected.map(|ty| ty.payload().unwrap_or(ty));
        let Some(element @ (Type::Struct(_) | Type::Vector(..))) = expected else { return Ok(()) };
        let waiting = self.waiting_variable(list).filter(|_| self.ty(list).element().is_some());
        match waiting.and_then(|variable| self.waiting.remove_entry(&variable)) {
            Some((variable, first)) => self.give_type(
                variable,
                first,
                (element.clone(), Lane::Fixed),
                self.tree[list].origin,
            ),
            None => Ok(()),
        }
    }

    fn give_type(
        &mut self,
        variable: VariableId,
        first: usize,
        (held, lane): (Type, Lane),
        at: Origin,
    ) -> Checked<()> {
        let ty = match &self.tree[variable].ty {
            ty if ty.payload().is_some() && held.payload().is_none() => Type::optional(held),
            ty if let Some(capacity) = ty.stack_items().and_then(Type::part_count) => {
                Type::stack(held, capacity)
            }
            Type::Array(_) => self.cx.array_type(held, None, at)?,
            _ => held,
        };
        self.retype(variable, first, ty, lane);
        Ok(())
    }

    fn retype(&mut self, variable: VariableId, first: usize, ty: Type, lane: Lane) {
        let initial = self.tree[variable].initial;
        for id in self.tree.expr_ids().skip(first) {
            if Some(id) == initial
                || self.tree[self.tree.unaliased(id)].kind == ExprKind::Variable(variable)
            {
                self.tree[id].ty = ty.clone();
                self.tree[id].lane = lane;
            }
        }
        self.tree[variable].ty = ty;
        self.tree[variable].lane = lane;
    }
}
