//! Written numbers: arithmetic on them, and the type that a position gives them (Rules 5.1 to 5.5).

use typeshade_diagnostics::Origin;
use typeshade_ir::{BinaryOp, Literal, Scalar, Type, eval};

use super::inference::Inference;
use crate::faults::{Checked, NumberFault, Reported};
use crate::syntax::{Operator, Prefix};
use crate::typed::{Constancy, Expr, ExprId, ExprKind, Lane, Number, Spelling};

impl Inference<'_> {
    /// Adds a number that has no type yet.
    #[inline]
    pub fn add_number(&mut self, number: Number, origin: Origin) -> ExprId {
        let kind = ExprKind::Number(number);
        self.add_node(Expr {
            kind,
            ty: Type::F32,
            origin,
            lane: Lane::Unplaced,
            constancy: Constancy::Constant,
        })
    }

    /// The number that a node is, while it can still take any type.
    #[inline]
    pub fn unplaced(&self, id: ExprId) -> Option<Number> {
        match self.tree[id] {
            Expr { kind: ExprKind::Number(number), lane: Lane::Unplaced, .. } => Some(number),
            _ => None,
        }
    }

    pub fn place_number(&mut self, id: ExprId, lane: Scalar) -> Checked<ExprId> {
        let node = &mut self.tree[id];
        node.ty = Type::Scalar(lane);
        node.lane = Lane::Fixed;
        self.check_number(id).map(|_| id)
    }

    /// The value of a number in the type that it has been given.
    pub fn check_number(&mut self, id: ExprId) -> Checked<Literal> {
        let (Some(number), Some(lane)) = (self.tree.number(id), self.ty(id).scalar()) else {
            return Err(Reported);
        };
        number.literal(lane).map_err(|fault| self.cx.report(self.tree[id].origin, fault))
    }

    pub fn whole_number(&mut self, value: i64, at: Origin) -> ExprId {
        self.add_number(Number::new(value as f64, false), at)
    }

    /// Lets a whole literal with a point stand where an integer is declared (Rule 5.5).
    pub fn overlook_point(&mut self, id: ExprId) {
        if let ExprKind::Number(number) = &mut self.tree[id].kind {
            number.float &= number.spelling != Spelling::Literal;
        }
    }

    pub fn boolean(&mut self, value: bool, at: Origin) -> ExprId {
        self.add_constant(ExprKind::Bool(value), Type::BOOL, at)
    }

    pub fn fold_prefix(
        &mut self,
        op: Prefix,
        id: ExprId,
        number: Number,
        at: Origin,
    ) -> Checked<ExprId> {
        let plain = Number { spelling: Spelling::Computed, constant: None, ..number };
        let folded = match op {
            Prefix::Plus => return Ok(id),
            // As a literal, an integer zero has no sign.
            Prefix::Minus
                if number.value() == 0.0
                    && !number.float
                    && number.spelling != Spelling::Literal =>
            {
                plain
            }
            Prefix::Minus => {
                let negated = Number::new(-number.value(), number.float);
                Number { bitwise: number.bitwise, ..negated }
                    .with_whole(number.whole().map(|whole| -whole))
            }
            Prefix::Complement => {
                Number::of_bits(i64::from(!(self.bit_pattern(id, number)? as i32)))
            }
            Prefix::Not => return self.place_number(id, Scalar::Bool),
        };
        Ok(self.add_number(folded, at))
    }

    fn bit_pattern(&mut self, id: ExprId, number: Number) -> Checked<i64> {
        if number.literal(number.integer_type()).is_err() && number.value().is_finite() {
            return Ok(i64::from(number.value() as i64 as i32));
        }
        self.place_number(id, number.integer_type())?;
        self.tree.integer(id).ok_or(Reported)
    }

    /// An operator between two numbers, as JavaScript computes it.
    pub fn fold_numbers(
        &mut self,
        op: Operator,
        ids: [ExprId; 2],
        numbers: [Number; 2],
        at: Origin,
    ) -> Checked<ExprId> {
        use BinaryOp::*;
        let sees_sign = matches!(op, Operator::Plain(op) if op.is_comparison() || op == Divide || op == Remainder);
        let numbers = if sees_sign { numbers.map(Number::as_javascript) } else { numbers };
        let [left, right] = numbers.map(Number::value);
        let whole = |op: fn(i64, i64) -> Option<i64>| op(numbers[0].whole()?, numbers[1].whole()?);
        let (value, whole) = match op {
            Operator::Plain(Divide | Remainder) if right == 0.0 => {
                return self.fail(self.tree[ids[1]].origin, NumberFault::ZeroDivisor);
            }
            Operator::Plain(Add) => (left + right, whole(i64::checked_add)),
            Operator::Plain(Subtract) => (left - right, whole(i64::checked_sub)),
            Operator::Plain(Multiply) => (left * right, whole(i64::checked_mul)),
            Operator::Plain(Divide) => (left / right, whole(i64::checked_div)),
            Operator::Plain(Remainder) => (left % right, whole(i64::checked_rem)),
            Operator::Power => (libm::pow(left, right), None),
            Operator::Plain(LogicalAnd | LogicalOr) => {
                return self.place_number(ids[0], Scalar::Bool);
            }
            Operator::Plain(op) if op.is_comparison() => {
                let holds =
                    eval::binary(op, &Literal::F64(left).into(), &Literal::F64(right).into());
                return Ok(self.boolean(holds == Literal::Bool(true).into(), at));
            }
            _ => return self.fold_bits(op, ids, numbers, at),
        };
        if !value.is_finite() && left.is_finite() && right.is_finite() {
            return self.fail(at, NumberFault::Overflows);
        }
        let mut folded = Number::new(value, numbers[0].float || numbers[1].float);
        let is_counted = numbers.iter().any(|number| number.spelling == Spelling::Counted)
            && matches!(op, Operator::Plain(Add | Subtract | Multiply | Remainder));
        if is_counted && !folded.float && folded.whole().is_some() {
            folded.spelling = Spelling::Counted;
        }
        // A quotient that has lost its remainder is never a factor (Rule 5.1).
        let is_factor = matches!(op, Operator::Plain(Multiply | Divide));
        let whole = whole
            .filter(|_| !is_factor || !numbers.iter().any(|number| number.is_inexact_quotient()));
        Ok(self.add_number(folded.with_whole(whole), at))
    }

    fn fold_bits(
        &mut self,
        op: Operator,
        ids: [ExprId; 2],
        numbers: [Number; 2],
        at: Origin,
    ) -> Checked<ExprId> {
        let left = self.bit_pattern(ids[0], numbers[0])?;
        let right = self.bit_pattern(ids[1], numbers[1])?;
        if op == Operator::Plain(BinaryOp::Or) && right == 0 {
            return Ok(self.whole_number((numbers[0].value() as i64 as i32).into(), at));
        }
        let bits = match op {
            Operator::Plain(BinaryOp::And) => left & right,
            Operator::Plain(BinaryOp::Or) => left | right,
            Operator::Plain(BinaryOp::Xor) => left ^ right,
            _ if !(0..i64::from(u32::BITS)).contains(&right) => {
                return self.fail(self.tree[ids[1]].origin, NumberFault::ShiftCount);
            }
            Operator::Plain(BinaryOp::ShiftLeft) => left << right,
            Operator::Plain(_) => left >> right,
            _ => i64::from(left as u32) >> right,
        };
        let whole = if left < 0 { i64::from(bits as i32) } else { i64::from(bits as u32) };
        // Only `>>>` is unsigned in JavaScript too, so that its top bit is part of its value.
        let folded = match op == Operator::UnsignedShift && i32::try_from(whole as u32).is_err() {
            true => Number::new(f64::from(whole as u32), false),
            false => Number::of_bits(whole),
        };
        Ok(self.add_number(folded, at))
    }
}
