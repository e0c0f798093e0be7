//! Unary, binary and conditional operators (Rules 5.2, 7.1 and 7.2).

use typeshade_diagnostics::{Code, Origin};
use typeshade_ir::{BinaryOp, Literal, Scalar, Type, UnaryOp};

use super::inference::Inference;
use super::whole_numbers::LARGE_MODULUS;
use crate::faults::{Checked, OperationFault};
use crate::infer::unknowns::Role;
use crate::syntax::{self, ExprKind as Syntax, Operator, Prefix};
use crate::typed::{ExprId, ExprKind, Lane, Number, Traits};

/// An even modulus below this may be meant for a fraction, as the seconds in a day are.
const SMALLEST_EVEN_MODULUS: i64 = 1 << 24;

/// Whether the right operand counts bits, and so is no peer of the left.
pub fn shifts(op: Operator) -> bool {
    matches!(
        op,
        Operator::UnsignedShift | Operator::Plain(BinaryOp::ShiftLeft | BinaryOp::ShiftRight)
    )
}

impl Inference<'_> {
    pub fn prefix_expr(
        &mut self,
        op: Prefix,
        operand: syntax::ExprId,
        hint: Option<&Type>,
        at: Origin,
    ) -> Checked<ExprId> {
        let value = match (op, self.syntax(operand)) {
            (Prefix::Not, _) => self.truth(operand)?,
            (Prefix::Complement, &Syntax::Unary(Prefix::Complement, inner)) => {
                let value = self.expr(inner, None)?;
                let zero = self.whole_number(0, at);
                return self.operate(BinaryOp::Or, value, zero, at);
            }
            (Prefix::Complement, _) => self.expr(operand, None)?,
            _ => self.expr(operand, hint)?,
        };
        self.prefix(op, value, at)
    }

    pub fn prefix(&mut self, op: Prefix, mut operand: ExprId, at: Origin) -> Checked<ExprId> {
        if let Some(number) = self.unplaced(operand) {
            return self.fold_prefix(op, operand, number, at);
        }
        if self.open_number(operand).is_some() {
            match op {
                Prefix::Complement => operand = self.as_bits(operand)?,
                Prefix::Minus => _ = self.flow_into_new(operand, Role::Sum, Traits::NEGATIVE)?,
                Prefix::Plus | Prefix::Not => {}
            }
        }
        let ty = self.ty(operand).clone();
        let op = match (op, ty.scalar()) {
            (Prefix::Not, Some(Scalar::Bool)) => UnaryOp::Not,
            (Prefix::Not, _) => return self.fail(at, OperationFault::NotOfNoBool { ty }),
            (Prefix::Complement, Some(Scalar::I32 | Scalar::U32)) => UnaryOp::Complement,
            (Prefix::Complement, _) => {
                return self.fail(at, OperationFault::ComplementOfNoInteger { ty });
            }
            (Prefix::Plus, _) if ty == Type::BOOL => return self.as_number(operand),
            (_, None | Some(Scalar::Bool)) => {
                return self.fail(at, OperationFault::SignOfNoNumber { ty });
            }
            (Prefix::Plus, _) => return Ok(operand),
            (Prefix::Minus, Some(Scalar::U32)) => {
                let reported =
                    self.cx.report(at, OperationFault::NegatedUnsigned { ty: ty.clone() });
                self.offer_conversion(operand, &ty.with_scalar(Scalar::I32));
                return Err(reported);
            }
            (Prefix::Minus, _) if matches!(ty, Type::Matrix(..)) => {
                let factor = self.add_number(Number::new(-1.0, true), at);
                return self.operate(BinaryOp::Multiply, operand, factor, at);
            }
            (Prefix::Minus, _) => UnaryOp::Negate,
        };
        Ok(self.derive(ExprKind::Unary(op, operand), ty, self.tree[operand].lane, at))
    }

    /// `Number(x)`: a `bool` or a declared number as one whose type nobody wrote.
    pub fn as_number(&mut self, value: ExprId) -> Checked<ExprId> {
        let at = self.tree[value].origin;
        match self.fixed_type(value) {
            Some(&Type::BOOL) => {
                let arms = [1, 0].map(|whole| self.whole_number(whole, at));
                self.choose(value, arms, None, at)
            }
            Some(&Type::Scalar(lane)) => {
                let lane = self.lane_of_kind(crate::typed::NumberKind::kept_in(lane));
                Ok(self.derive(ExprKind::Convert(value), self.ty(value).clone(), lane, at))
            }
            _ if self.is_number(value) => Ok(value),
            _ => Err(self.mismatch(value, &Type::F32)),
        }
    }

    pub fn binary_expr(
        &mut self,
        op: Operator,
        left: syntax::ExprId,
        right: syntax::ExprId,
        hint: Option<&Type>,
        at: Origin,
    ) -> Checked<ExprId> {
        use BinaryOp::*;
        let hint = match op {
            Operator::Coalesce | Operator::Plain(LogicalAnd | LogicalOr) => {
                let first = if op == Operator::Coalesce {
                    self.tested(left)?
                } else {
                    self.tested_unless_bool(left)?
                };
                return self.fall_back(op, first, right, hint, at);
            }
            Operator::Plain(op @ (Equal | NotEqual)) => return self.equality(op, left, right, at),
            Operator::Plain(Add | Subtract | Multiply | Divide) | Operator::UnsignedShift => {
                hint.and_then(Type::scalar)
            }
            _ => None,
        };
        let first = self.expr(left, hint.filter(|_| !shifts(op)).map(Type::Scalar).as_ref())?;
        let peer = self.lane_of(first).or(hint).filter(|_| !shifts(op));
        let second = self.expr(right, peer.map(Type::Scalar).as_ref())?;
        let exact = (op == Operator::Plain(Subtract))
            .then(|| self.comparator_difference(left, [first, second], at));
        exact.flatten().unwrap_or_else(|| self.binary(op, first, second, hint, at))
    }

    pub fn operate(
        &mut self,
        op: BinaryOp,
        left: ExprId,
        right: ExprId,
        at: Origin,
    ) -> Checked<ExprId> {
        self.binary(Operator::Plain(op), left, right, None, at)
    }

    pub fn binary(
        &mut self,
        op: Operator,
        left: ExprId,
        right: ExprId,
        hint: Option<Scalar>,
        at: Origin,
    ) -> Checked<ExprId> {
        use BinaryOp::*;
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
            Operator::Coalesce => return Ok(left),
            Operator::Plain(op) => op,
        };
        let is_zero = numbers[1].is_some_and(|number| number.value() == 0.0);
        let is_float = self.is_number(left) && self.lane_of(left).is_some_and(Scalar::is_float);
        let mut operands = [left, right];
        let (role, own) = match op {
            Or | ShiftRight if is_zero && (is_float || self.is_untyped(left)) => {
                return self.as_signed_bits(left, at);
            }
            ShiftLeft | ShiftRight => return self.shift(op, left, right, at),
            And | Or | Xor => self.bit_role(op, &mut operands)?,
            Remainder
                if numbers[1].and_then(Number::whole) == Some(1 << u32::BITS)
                    && self.may_be_whole(left) =>
            {
                let zero = self.whole_number(0, at);
                return self.unsigned_shift(left, zero, None, at);
            }
            Remainder => self.remainder_role(left, right),
            Add => (Role::Sum, Traits::empty()),
            Subtract => (Role::Sum, Traits::DIFFERENCE),
            Multiply => (Role::Product, Traits::empty()),
            Divide => (Role::Quotient, Traits::QUOTIENT),
            _ => {
                self.overlook_points(&operands);
                (Role::Comparison, Traits::empty())
            }
        };
        let lane = self.combine(&mut operands, role, own, None)?;
        if op == Multiply && lane != Lane::Fixed {
            self.open_products.insert(at);
        }
        self.apply_operator(op, operands, numbers.map(|number| number.is_some()), lane, at)
    }

    /// Builds an operation on operands of one lane type. `is_written` tells the written numbers.
    pub fn apply_operator(
        &mut self,
        op: BinaryOp,
        mut operands: [ExprId; 2],
        is_written: [bool; 2],
        lane: Lane,
        at: Origin,
    ) -> Checked<ExprId> {
        if !op.is_arithmetic() {
            // Only arithmetic mixes scalars and vectors, but a written number fits any width.
            for (side, other) in [(0, 1), (1, 0)] {
                if let (true, ty @ Type::Vector(..)) = (is_written[side], self.ty(operands[other]))
                {
                    operands[side] = self.splat(operands[side], &ty.clone());
                }
            }
        }
        let [left, right] = operands;
        let Some(ty) = op.result(self.ty(left), self.ty(right)) else {
            let divides = self.divides_integers(left) || self.divides_integers(right);
            let fault = OperationFault::Operands {
                op,
                left: self.ty(left).clone(),
                right: self.ty(right).clone(),
                divides,
            };
            let reported = self.cx.report(at, fault);
            self.offer_agreement(op, left, right);
            return Err(reported);
        };
        let lane = if op.is_comparison() { Lane::Fixed } else { lane };
        Ok(self.derive(ExprKind::Binary(op, left, right), ty, lane, at))
    }

    fn may_be_whole(&mut self, id: ExprId) -> bool {
        self.open_number(id).is_some()
            && !self.traits(id).intersects(Traits::FRACTION | Traits::QUOTIENT)
    }

    /// `1e6` is as whole as `1000000` where only its value counts.
    fn overlook_points(&mut self, operands: &[ExprId]) {
        if operands.iter().any(|operand| self.open_number(*operand).is_some()) {
            for &operand in operands {
                if let Some(number) = self
                    .unplaced(operand)
                    .filter(|number| number.traits().contains(Traits::UNBOUNDED))
                {
                    self.tree[operand].kind = ExprKind::Number(Number { float: false, ..number });
                }
            }
        }
    }

    fn remainder_role(&mut self, left: ExprId, right: ExprId) -> (Role, Traits) {
        self.overlook_points(&[left, right]);
        let modulus = self
            .unplaced(right)
            .filter(|number| !number.traits().intersects(Traits::FLOATS))
            .and_then(Number::whole);
        let is_hash = modulus.is_some_and(|modulus| {
            modulus >= SMALLEST_EVEN_MODULUS || modulus >= LARGE_MODULUS && modulus % 2 == 1
        });
        match is_hash && self.may_be_whole(left) {
            true => (Role::Modulus, Traits::BITS | Traits::COUNTED),
            false => (Role::Remainder, Traits::empty()),
        }
    }

    /// Rule 7.2, rows 2 and 3.
    pub fn conditional(
        &mut self,
        [test, yes, no]: [syntax::ExprId; 3],
        hint: Option<&Type>,
        at: Origin,
    ) -> Checked<ExprId> {
        let condition = self.condition(test)?;
        let arms = self.conditionally(|this| {
            let first = this.any_expr(yes, hint)?;
            let peer = this
                .fixed_type(first)
                .filter(|_| this.tree[first].kind != ExprKind::Absent)
                .cloned();
            Ok([first, this.any_expr(no, hint.or(peer.as_ref()))?])
        })?;
        self.choose(condition, arms, hint, at)
    }

    pub fn choose(
        &mut self,
        condition: ExprId,
        mut arms: [ExprId; 2],
        hint: Option<&Type>,
        at: Origin,
    ) -> Checked<ExprId> {
        let known =
            self.tree.is_plain_constant(condition).then(|| self.tree.literal(condition)).flatten();
        let picked = known.map(|holds| usize::from(holds == Literal::Bool(false)));
        if let Some(picked) =
            picked.filter(|_| arms.iter().all(|arm| self.unplaced(*arm).is_some()))
        {
            return Ok(arms[picked]);
        }
        let differ = arms.iter().all(|arm| crate::typed::class_of(self.ty(*arm)).is_some())
            && self.ty(arms[0]) != self.ty(arms[1]);
        let (ty, lane) = match hint.filter(|_| differ) {
            Some(base @ Type::Struct(_)) => {
                arms = [self.coerce(arms[0], base)?, self.coerce(arms[1], base)?];
                (base.clone(), Lane::Fixed)
            }
            _ => self.common_type(&mut arms, hint.and_then(Type::scalar))?,
        };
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
