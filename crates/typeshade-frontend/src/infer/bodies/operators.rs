//! Unary, binary and conditional operators (Rules 5.2, 7.1 and 7.2).

use typeshade_diagnostics::{Code, Origin};
use typeshade_ir::{BinaryOp, Literal, Scalar, Type, UnaryOp};

use super::inference::Inference;
use crate::faults::{Checked, NumberFault, OperationFault};
use crate::infer::unknowns::Accepts;
use crate::syntax::{self, Operator, Prefix};
use crate::typed::{ExprId, ExprKind, Lane, Number};

/// Whether the right operand counts bits, and so is no peer of the left.
pub fn shifts(op: Operator) -> bool {
    matches!(
        op,
        Operator::UnsignedShift | Operator::Plain(BinaryOp::ShiftLeft | BinaryOp::ShiftRight)
    )
}

impl Inference<'_> {
    pub fn prefix(&mut self, op: Prefix, operand: ExprId, at: Origin) -> Checked<ExprId> {
        if let Some(number) = self.unplaced(operand) {
            return self.fold_prefix(op, operand, number, at);
        }
        match op {
            Prefix::Complement => self.require(operand, Accepts::Integer),
            Prefix::Minus => self.require(operand, Accepts::Signed),
            Prefix::Plus | Prefix::Not => {}
        }
        let ty = self.ty(operand).clone();
        let op = match (op, ty.scalar()) {
            (Prefix::Not, Some(Scalar::Bool)) => UnaryOp::Not,
            (Prefix::Not, _) => return self.fail(at, OperationFault::NotOfNoBool { ty }),
            (Prefix::Complement, Some(Scalar::I32 | Scalar::U32)) => UnaryOp::Complement,
            (Prefix::Complement, _) => {
                return self.fail(at, OperationFault::ComplementOfNoInteger { ty });
            }
            (_, None | Some(Scalar::Bool)) => {
                return self.fail(at, OperationFault::SignOfNoNumber { ty });
            }
            (Prefix::Plus, _) => return Ok(operand),
            (Prefix::Minus, Some(Scalar::U32)) => {
                return self.fail(at, OperationFault::NegatedUnsigned { ty });
            }
            (Prefix::Minus, _) if matches!(ty, Type::Matrix(..)) => {
                let factor = self.add_number(Number::new(-1.0, true), at);
                return self.binary(Operator::Plain(BinaryOp::Multiply), operand, factor, None, at);
            }
            (Prefix::Minus, _) => UnaryOp::Negate,
        };
        Ok(self.derive(ExprKind::Unary(op, operand), ty, self.tree[operand].lane, at))
    }

    pub fn binary_expr(
        &mut self,
        op: Operator,
        left: syntax::ExprId,
        right: syntax::ExprId,
        hint: Option<&Type>,
        at: Origin,
    ) -> Checked<ExprId> {
        let compares = matches!(op, Operator::Plain(op) if op.is_comparison());
        let hint = hint.and_then(Type::scalar).filter(|_| !compares);
        let first = self.expr(left, hint.map(Type::Scalar).as_ref())?;
        let second = if matches!(op, Operator::Plain(op) if op.short_circuits()) {
            self.conditionally(|this| this.expr(right, None))?
        } else {
            let peer = self.lane_of(first).or(hint).filter(|_| !shifts(op));
            self.expr(right, peer.map(Type::Scalar).as_ref())?
        };
        self.binary(op, first, second, hint, at)
    }

    pub fn binary(
        &mut self,
        op: Operator,
        left: ExprId,
        right: ExprId,
        hint: Option<Scalar>,
        at: Origin,
    ) -> Checked<ExprId> {
        let numbers = [self.unplaced(left), self.unplaced(right)];
        if let [Some(first), Some(second)] = numbers {
            return self.fold_numbers(op, [left, right], [first, second], at);
        }
        let op = match op {
            Operator::Power => {
                return self.recoded(Code::BuiltinArgument, Code::TypeMismatch, |this| {
                    this.power(left, right, at)
                });
            }
            Operator::UnsignedShift => return self.unsigned_shift(left, right, hint, at),
            Operator::Plain(op) if op.is_shift() => return self.shift(op, left, right, hint, at),
            Operator::Plain(op) => op,
        };
        let mut operands = [left, right];
        let accepts = match op {
            BinaryOp::And | BinaryOp::Or | BinaryOp::Xor => Accepts::Integer,
            _ => Accepts::Any,
        };
        if op.is_comparison() || op.is_arithmetic() && self.storing.is_some() {
            self.keep_open_beside_f32(&mut operands, op);
        }
        let lane = self.unify(&mut operands, accepts, None)?;
        if !op.is_arithmetic() {
            // Only arithmetic mixes scalars and vectors, but a written number fits any width.
            for (side, other) in [(0, 1), (1, 0)] {
                if let (Some(_), ty @ Type::Vector(..)) = (numbers[side], self.ty(operands[other]))
                {
                    operands[side] = self.splat(operands[side], &ty.clone());
                }
            }
        }
        let [left, right] = operands;
        let Some(ty) = op.result(self.ty(left), self.ty(right)) else {
            let fault = OperationFault::Operands {
                op,
                left: self.ty(left).clone(),
                right: self.ty(right).clone(),
            };
            return self.fail(at, fault);
        };
        let lane = if op.is_comparison() { Lane::Fixed } else { lane };
        Ok(self.derive(ExprKind::Binary(op, left, right), ty, lane, at))
    }

    /// An `f32` decides the type of an open peer only if nothing makes that an `f64`. Where the
    /// result is a `bool`, or goes back into the same value, that question can wait.
    fn keep_open_beside_f32(&mut self, operands: &mut [ExprId; 2], op: BinaryOp) {
        for (side, other) in [(0, 1), (1, 0)] {
            if let Some(unknown) = self.unknown_of(operands[other])
                && self.fixed_type(operands[side]) == Some(&Type::F32)
                && (op.is_comparison()
                    || self.storing.is_some_and(|stored| {
                        self.unknowns.leader(stored) == self.unknowns.leader(unknown)
                    }))
            {
                operands[side] = self.widened_to(operands[side], unknown);
            }
        }
    }

    /// Rule 7.2, row 7.
    fn shift(
        &mut self,
        op: BinaryOp,
        left: ExprId,
        right: ExprId,
        hint: Option<Scalar>,
        at: Origin,
    ) -> Checked<ExprId> {
        let mut value = [left];
        let lane = self.unify(&mut value, Accepts::Integer, hint)?;
        let [value] = value;
        let ty = self.ty(value).clone();
        let is_number = self.unplaced(right).is_some();
        let mut count = self.integer(right)?;
        if is_number && self.tree.integer(count).is_some_and(|count| count < 0) {
            return self.fail(self.tree[count].origin, NumberFault::ShiftCount);
        }
        if is_number {
            self.place_number(count, Scalar::U32)?;
        } else if self.ty(count).scalar().is_some_and(Scalar::is_integer) {
            count = self.convert(count, Scalar::U32);
        }
        if is_number && matches!(ty, Type::Vector(..)) {
            count = self.splat(count, &ty.with_scalar(Scalar::U32));
        }
        if op.result(&ty, self.ty(count)).is_none() {
            return self.fail(
                at,
                OperationFault::ShiftOperands { value: ty, count: self.ty(count).clone() },
            );
        }
        Ok(self.derive(ExprKind::Binary(op, value, count), ty, lane, at))
    }

    /// `>>>` shifts the bits as a `u32`, which is also its type unless the position says `i32`.
    fn unsigned_shift(
        &mut self,
        left: ExprId,
        right: ExprId,
        hint: Option<Scalar>,
        at: Origin,
    ) -> Checked<ExprId> {
        let value = self.integer(left)?;
        let may_be_signed = self.ty(value).scalar() == Some(Scalar::I32);
        let bits = if may_be_signed { self.convert(value, Scalar::U32) } else { value };
        let shifted = self.shift(BinaryOp::ShiftRight, bits, right, None, at)?;
        Ok(if may_be_signed && hint == Some(Scalar::I32) {
            self.convert(shifted, Scalar::I32)
        } else {
            shifted
        })
    }

    /// Rule 7.2, rows 2 and 3.
    pub fn conditional(
        &mut self,
        [test, yes, no]: [syntax::ExprId; 3],
        hint: Option<&Type>,
        at: Origin,
    ) -> Checked<ExprId> {
        let condition = self.condition(test)?;
        let mut arms = self.conditionally(|this| {
            let first = this.expr(yes, hint)?;
            let peer = this.fixed_type(first).cloned();
            Ok([first, this.expr(no, hint.or(peer.as_ref()))?])
        })?;
        self.evaluate_now(condition);
        let known =
            self.tree.is_plain_constant(condition).then(|| self.tree.literal(condition)).flatten();
        let picked = known.map(|holds| usize::from(holds == Literal::Bool(false)));
        if let Some(picked) =
            picked.filter(|_| arms.iter().all(|arm| self.unplaced(*arm).is_some()))
        {
            return Ok(arms[picked]);
        }
        let lane = self.unify(&mut arms, Accepts::Any, hint.and_then(Type::scalar))?;
        let ty = match hint {
            Some(base @ Type::Struct(_)) if self.ty(arms[0]) != self.ty(arms[1]) => base.clone(),
            _ => self.ty(arms[0]).clone(),
        };
        for arm in &mut arms {
            if *self.ty(*arm) != ty {
                *arm = self.coerce(*arm, &ty)?;
            }
        }
        if !ty.is_value() {
            return self.fail(at, OperationFault::CannotChoose { ty });
        }
        if let Some(picked) = picked.filter(|_| arms.iter().all(|arm| self.tree.is_constant(*arm)))
        {
            return Ok(arms[picked]);
        }
        Ok(self.add_open(ExprKind::Conditional(condition, arms[0], arms[1]), ty, lane, at))
    }
}
