//! Bit operators. On numbers whose type nobody wrote they are TypeScript's (Rules 5.1 and 7.4).

use typeshade_diagnostics::Origin;
use typeshade_ir::{BinaryOp, Builtin, Scalar, Type};

use super::inference::Inference;
use crate::faults::{Checked, NumberFault, OperationFault};
use crate::infer::unknowns::Role;
use crate::typed::{ExprId, ExprKind, Lane, Number, Traits};

/// An `f32` holds every whole number of so many bits.
const FLOAT_BITS: i64 = 24;
const ANY_BITS: Traits = Traits::BITS.union(Traits::COUNTED).union(Traits::SIGNED_BITS);

impl Inference<'_> {
    /// A quotient truncates exactly, without being a float on the way.
    fn bit_operand(&mut self, id: ExprId) -> Checked<ExprId> {
        match (&self.tree[id].kind, self.open_number(id)) {
            (ExprKind::Binary(BinaryOp::Divide, ..), Some(_)) => {
                self.round(Builtin::Trunc, id, self.tree[id].origin)
            }
            _ => Ok(id),
        }
    }

    /// An untyped number as 32 bits.
    pub fn as_bits(&mut self, id: ExprId) -> Checked<ExprId> {
        let id = self.bit_operand(id)?;
        self.flow_into_new(id, Role::Bits, ANY_BITS).map(|_| id)
    }

    /// `x | 0`.
    pub fn as_signed_bits(&mut self, id: ExprId, at: Origin) -> Checked<ExprId> {
        let id = self.bit_operand(id)?;
        self.flow_into_new(id, Role::Reinterpreted, ANY_BITS)?;
        Ok(self.wrapped_in_name(id, at))
    }

    /// Prepares the operands of `&`, `|` or `^`, and says what the result is made from.
    pub fn bit_role(
        &mut self,
        op: BinaryOp,
        operands: &mut [ExprId; 2],
    ) -> Checked<(Role, Traits)> {
        let has_declared = operands.iter().any(|operand| self.lane_of(*operand).is_some());
        let mut own = ANY_BITS;
        for operand in operands {
            let is_shift =
                matches!(self.tree[*operand].kind, ExprKind::Binary(inner, ..) if inner.is_shift());
            own.set(Traits::MIXED, own.contains(Traits::MIXED) || op == BinaryOp::Xor && is_shift);
            match self.unplaced(*operand).and_then(Number::whole) {
                Some(mask) if op == BinaryOp::And && (0..1 << FLOAT_BITS).contains(&mask) => {
                    own = Traits::COUNTED
                }
                Some(_) => {}
                None if has_declared && self.open_number(*operand).is_some() => {
                    *operand = self.as_bits(*operand)?
                }
                None => *operand = self.bit_operand(*operand)?,
            }
        }
        Ok((Role::Bits, own))
    }

    /// `Math.imul`, which takes any 32 bits.
    pub fn wrapping_product(&mut self, mut operands: [ExprId; 2], at: Origin) -> Checked<ExprId> {
        let mut own = ANY_BITS;
        for operand in &mut operands {
            match self.unplaced(*operand) {
                Some(number) => {
                    own.set(Traits::MIXED, number.scrambles());
                    self.tree[*operand].kind = ExprKind::Number(number.wrapped());
                }
                None if self.open_number(*operand).is_some() => {
                    *operand = self.as_bits(*operand)?
                }
                None => {}
            }
        }
        let lane = self.combine(&mut operands, Role::Bits, own, None)?;
        if !self.ty(operands[0]).scalar().is_some_and(Scalar::is_integer) {
            return Err(self.mismatch(operands[0], &Type::I32));
        }
        self.apply_operator(BinaryOp::Multiply, operands, [false; 2], lane, at)
    }

    /// Rule 7.2, row 7.
    pub fn shift(
        &mut self,
        op: BinaryOp,
        left: ExprId,
        right: ExprId,
        at: Origin,
    ) -> Checked<ExprId> {
        let value = if self.is_untyped(left) { self.as_bits(left)? } else { left };
        self.shift_bits(op, value, right, at)
    }

    fn shift_bits(
        &mut self,
        op: BinaryOp,
        value: ExprId,
        right: ExprId,
        at: Origin,
    ) -> Checked<ExprId> {
        let ty = self.ty(value).clone();
        let is_number = self.unplaced(right).is_some();
        let count = if self.open_number(right).is_some() { self.as_bits(right)? } else { right };
        let mut count = if is_number { self.integer(count)? } else { count };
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
        Ok(self.derive(ExprKind::Binary(op, value, count), ty, self.tree[value].lane, at))
    }

    /// `>>>` shifts the bits as a `u32`. Of a declared `i32` it gives that type if the position says so.
    pub fn unsigned_shift(
        &mut self,
        left: ExprId,
        right: ExprId,
        hint: Option<Scalar>,
        at: Origin,
    ) -> Checked<ExprId> {
        let count = self.unplaced(right).and_then(Number::whole);
        let is_float = self.is_number(left) && self.lane_of(left).is_some_and(Scalar::is_float);
        if self.is_untyped(left) || is_float && count == Some(0) {
            let mut own = Traits::COUNTED | Traits::UNSIGNED;
            own.set(Traits::TOP_BIT, count.is_none_or(|count| count == 0));
            own.set(
                Traits::BITS,
                count.is_none_or(|count| count < i64::from(u32::BITS) - FLOAT_BITS),
            );
            let bits = self.bit_operand(left)?;
            self.flow_into_new(bits, Role::Reinterpreted, own)?;
            return match count {
                Some(0) => Ok(self.wrapped_in_name(bits, at)),
                _ => self.shift_bits(BinaryOp::ShiftRight, bits, right, at),
            };
        }
        let is_signed =
            self.tree[left].lane == Lane::Fixed && self.ty(left).scalar() == Some(Scalar::I32);
        let bits = if is_signed { self.convert(left, Scalar::U32) } else { left };
        let shifted = self.shift_bits(BinaryOp::ShiftRight, bits, right, at)?;
        Ok(if is_signed && hint == Some(Scalar::I32) {
            self.convert(shifted, Scalar::I32)
        } else {
            shifted
        })
    }
}
