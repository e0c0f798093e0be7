//! `return`, and the result that it gives a function (Rule 8.19).

use typeshade_diagnostics::Origin;
use typeshade_ir::{BinaryOp, Scalar, Type, with_stack};

use super::coercion::hint_for;
use super::frame::ResultUse;
use super::inference::Inference;
use crate::faults::{Checked, ClassFault, Reported, StatementFault};
use crate::syntax::{self, ExprKind as Syntax, Operator};
use crate::typed::{ExprId, ExprKind, FunctionId, Lane, NumberKind, StmtKind, Uses, VariableKind};

impl Inference<'_> {
    pub fn return_statement(&mut self, value: Option<syntax::ExprId>, at: Origin) -> Checked<()> {
        let function = &self.function;
        let returned = match value {
            Some(value) if function.result_use == ResultUse::Faulty => {
                self.silently(|this| this.expr_or_nothing(value, None)).and(Err(Reported))
            }
            Some(value) if function.is_loop_body() && function.result_use == ResultUse::Dropped => {
                self.effect(value).map(|()| None)
            }
            Some(value)
                if function.constructing.is_some() && *self.syntax(value) != Syntax::This =>
            {
                self.expr(value, None)
                    .and_then(|_| self.fail(at, ClassFault::ConstructorReturnsValue))
            }
            _ if function.constructing.is_some() || function.result_use == ResultUse::Faulty => {
                Ok(None)
            }
            _ => self.returned_value(value, at),
        };
        self.function.has_return = true;
        // After an error the statement still ends its path, so that no more errors follow.
        self.push(StmtKind::Return(returned.unwrap_or(None)), at);
        returned.map(drop)
    }

    /// The unknown of a result that is a number.
    pub fn open_result(&mut self) -> Lane {
        let unknown = self.unknowns.stored();
        if self.function.id == FunctionId::MAIN {
            self.unknowns.class(unknown).uses |= Uses::EXACT;
        }
        Lane::Open(unknown)
    }

    fn returned_value(
        &mut self,
        value: Option<syntax::ExprId>,
        at: Origin,
    ) -> Checked<Option<ExprId>> {
        self.function.returned_differences.clear();
        if let (Some(value), Lane::Open(_), 2) =
            (value, self.function.result_lane, self.function.params.len())
        {
            self.note_differences(value);
        }
        let function = &self.function;
        let written = function
            .result
            .clone()
            .map(|ty| (ty, function.result_lane))
            .or(function.result_list.clone());
        let hint = written
            .as_ref()
            .and_then(|(ty, lane)| hint_for(ty, *lane))
            .filter(|ty| **ty != Type::Void);
        let value = match value {
            Some(test)
                if function.result_use == ResultUse::Imposed && hint == Some(&Type::BOOL) =>
            {
                Some(self.condition(test)?)
            }
            Some(value)
                if function.is_kernel && *self.syntax(value) == Syntax::Array(Box::default()) =>
            {
                return self.no_list(at);
            }
            Some(value) => Some(self.expr_or_nothing(value, hint)?),
            None if function.may_return_absent || hint.is_some_and(|ty| ty.payload().is_some()) => {
                Some(self.absent(at))
            }
            None => None,
        };
        let is_dropped = |value: &ExprId| {
            *self.ty(*value) == Type::Void || self.function.result_use == ResultUse::Dropped
        };
        let Some(value) = value.filter(|value| !is_dropped(value)) else {
            // Rule 7.2, row 26.
            if let Some(dropped) = value.filter(|value| self.unplaced(*value).is_none()) {
                self.push(StmtKind::Eval(dropped), at);
            }
            let is_wrong_callback =
                self.function.result_use == ResultUse::Imposed && !self.function.has_return;
            return match self.function.result.get_or_insert(Type::Void).clone() {
                Type::Void => Ok(None),
                ty => self.fail(at, StatementFault::ReturnsNothing { ty, is_wrong_callback }),
            };
        };
        let value = if self.ty(value).is_value() { value } else { self.returned_list(value, at)? };
        if self.function.result.is_none() && self.tree[value].kind == ExprKind::Absent {
            self.function.absent_returns.push(value);
            return Ok(Some(value));
        }
        let value = if self.function.result.is_none() { self.first_result(value)? } else { value };
        match self.function.result.clone().ok_or(Reported)? {
            Type::Void => self.fail(at, StatementFault::ReturnsValue),
            ty => self.coerce_to(value, &ty, self.function.result_lane).map(Some),
        }
    }

    /// Finds the subtractions that decide the sign of what may be a comparator's answer.
    fn note_differences(&mut self, value: syntax::ExprId) {
        match *self.syntax(value) {
            Syntax::Binary(Operator::Plain(BinaryOp::Subtract), left, _) => {
                self.function.returned_differences.push(left)
            }
            Syntax::Binary(
                Operator::Plain(BinaryOp::LogicalOr | BinaryOp::Multiply),
                first,
                second,
            )
            | Syntax::Conditional(_, first, second) => with_stack(|| {
                [first, second].into_iter().for_each(|part| self.note_differences(part))
            }),
            _ => {}
        }
    }

    /// A comparator's `a - b` on integers, whose sign must not be lost to wrapping (Rule 8.24).
    pub fn comparator_difference(
        &mut self,
        left: syntax::ExprId,
        operands: [ExprId; 2],
        at: Origin,
    ) -> Option<Checked<ExprId>> {
        let Lane::Open(result) = self.function.result_lane else { return None };
        if !self.function.returned_differences.contains(&left) {
            return None;
        }
        let wants_float = self.unknowns.class(result).kind == Some(NumberKind::Loose);
        let lanes = operands.map(|operand| match self.tree[operand].lane {
            Lane::Fixed => self.lane_of(operand).filter(|_| self.is_number(operand)),
            Lane::Open(unknown) => self.unknowns.class(unknown).kind.map(NumberKind::lane),
            _ => None,
        });
        let is_declared = self.lane_of(operands[0]).is_some();
        let lane = match lanes {
            [Some(Scalar::U32), Some(Scalar::U32)] if wants_float || is_declared => Scalar::U32,
            [Some(Scalar::I32), Some(Scalar::I32)] if wants_float => Scalar::I32,
            _ => return None,
        };
        let operands = operands.map(|operand| self.convert(operand, lane));
        Some(
            self.prelude_call("prelude_difference", &operands, at)
                .and_then(|exact| self.as_number(exact)),
        )
    }

    /// Takes the function's result type from its first value.
    fn first_result(&mut self, value: ExprId) -> Checked<ExprId> {
        if self.is_untyped(value) && !self.function.is_entry && !self.function.may_return_absent {
            self.function.result = Some(Type::F32);
            self.function.result_lane = self.open_result();
            return Ok(value);
        }
        let mut value = self.widened_choice(value)?;
        if let Some((list, lane)) =
            self.function.result_list.clone().filter(|(_, lane)| !matches!(lane, Lane::Open(_)))
        {
            value = self.coerce_declared(value, &list, lane)?;
        }
        // The numbers of a callback's arrays can wait for the function around it.
        if self.function.id == FunctionId::MAIN || self.function.may_return_absent {
            value = if self.function.is_entry {
                self.declare_as_is(value)?
            } else {
                self.settle(value)?
            };
        }
        let mut ty = self.ty(value).clone();
        let lane = self.tree[value].lane;
        if self.function.may_return_absent && ty.payload().is_none() {
            ty = Type::optional(ty);
        }
        for earlier in std::mem::take(&mut self.function.absent_returns) {
            self.as_optional(earlier, &ty, lane)?;
        }
        self.function.result = Some(ty);
        self.function.result_lane = lane;
        Ok(value)
    }

    /// A kernel function returns one array that it made. An argument is copied into one.
    fn returned_list(&mut self, value: ExprId, at: Origin) -> Checked<ExprId> {
        let made = match self.tree[self.tree.unaliased(value)].kind {
            ExprKind::Variable(list)
                if self.function.is_kernel && self.tree[list].kind == VariableKind::Local =>
            {
                list
            }
            _ if self.function.at_kernel_top && self.ty(value).element().is_some() => {
                let copy = self.slice(value, &[], at)?;
                return self.returned_list(copy, at);
            }
            _ => return self.fail(at, StatementFault::CannotReturn { ty: self.ty(value).clone() }),
        };
        if *self.function.returned_list.get_or_insert(made) != made {
            return self.fail(at, StatementFault::ReturnsTwoLists);
        }
        Ok(self.read(made, at))
    }

    /// `return []` in a kernel function, before it has made its array.
    fn no_list(&mut self, at: Origin) -> Checked<Option<ExprId>> {
        let is_made = |variable: &crate::typed::Variable| {
            variable.kind == VariableKind::Local && !variable.ty.is_value()
        };
        if self.tree.variables.iter().any(is_made) {
            return self.fail(at, StatementFault::ReturnsTwoLists);
        }
        Ok(None)
    }
}
