//! The operations on whole values that need more than an operator to give TypeScript's answer (Rule 5.1).

use std::sync::Arc;

use typeshade_diagnostics::Origin;
use typeshade_ir::{BinaryOp, Builtin, Global, GlobalId, GlobalKind, Literal, Scalar, Type, Value};

use super::inference::Inference;
use crate::faults::{Checked, NumberFault, Reported};
use crate::infer::unknowns::{Class, Role};
use crate::typed::{
    ExprId, ExprKind, Lane, Number, NumberKind, Traits, Uses, declaration_of, leaf_lane,
};

/// A factor below this cannot overflow a remainder by a modulus below [`LARGE_MODULUS`].
const SMALL_FACTOR: f64 = 256.0;
/// The square of a remainder by this or more can pass an `i32`.
pub const LARGE_MODULUS: i64 = 1 << 15;

pub fn rounds(builtin: Builtin) -> bool {
    matches!(
        builtin,
        Builtin::Floor | Builtin::Ceil | Builtin::Trunc | Builtin::RoundHalfUp | Builtin::Round
    )
}

fn converted_table(exact: &Value, lane: Scalar) -> Value {
    match exact.literal().map(Literal::to_f64) {
        Some(number) if lane.is_integer() => {
            Literal::from_bits(lane, u64::from(number as i64 as u32)).into()
        }
        Some(number) => Literal::from_f64(lane, number).into(),
        None => {
            Value::Composite(exact.parts().iter().map(|part| converted_table(part, lane)).collect())
        }
    }
}

impl Inference<'_> {
    /// `Math.floor` and its kind on one number. The result is whole where that is wanted.
    pub fn round(&mut self, builtin: Builtin, operand: ExprId, at: Origin) -> Checked<ExprId> {
        let quotient = match self.tree[operand].kind {
            ExprKind::Binary(BinaryOp::Divide, left, right) if builtin != Builtin::Round => {
                Some([left, right])
            }
            _ => None,
        };
        match (self.lane_of(operand).filter(|lane| lane.is_integer()), quotient) {
            (Some(lane), Some(operands)) => {
                let rounded = self.rounded_quotient(builtin, operands, lane == Scalar::I32, at)?;
                let kind = if lane == Scalar::I32 { NumberKind::Whole } else { NumberKind::Count };
                let whole = self.lane_of_kind(kind);
                return Ok(self.derive(ExprKind::Convert(rounded), Type::Scalar(lane), whole, at));
            }
            (Some(_), None) => return Ok(operand),
            (None, Some(_)) if let Some(unknown) = self.open_number(operand) => {
                // Of integers it becomes one exact operation, so no fraction is ever made.
                let class = self.unknowns.class(unknown);
                class.role = Role::Ordered;
                class.traits -= Traits::QUOTIENT;
            }
            (None, _) => {}
        }
        let rounded = self.apply_builtin(
            builtin,
            &[operand],
            self.ty(operand).clone(),
            self.tree[operand].lane,
            at,
        );
        self.flow_into_new(rounded, Role::Rounded, Traits::empty())?;
        Ok(self.wrapped_in_name(rounded, at))
    }

    /// A node for a converted value, so that nothing takes it for the operation that made it.
    pub fn wrapped_in_name(&mut self, value: ExprId, at: Origin) -> ExprId {
        self.derive(ExprKind::Convert(value), self.ty(value).clone(), self.tree[value].lane, at)
    }

    /// The code for a node whose type has been solved, if its own would not give TypeScript's answer.
    pub fn exact_form(&mut self, id: ExprId, class: Class) -> Checked<Option<ExprId>> {
        let at = self.tree[id].origin;
        let Type::Scalar(lane) = *self.ty(id) else { return Ok(None) };
        match self.tree[id].kind {
            ExprKind::Builtin(builtin, operands) if rounds(builtin) => {
                let operand = self.tree[operands][0];
                let is_exact = class.role == Role::Ordered && builtin != Builtin::Round;
                match self.tree[operand].kind {
                    ExprKind::Binary(BinaryOp::Divide, left, right)
                        if is_exact && lane.is_integer() =>
                    {
                        let is_signed = lane == Scalar::I32
                            && class
                                .traits
                                .intersects(Traits::SIGNED | Traits::SIGNED_BITS | Traits::LOOSE);
                        self.rounded_quotient(builtin, [left, right], is_signed, at).map(Some)
                    }
                    ExprKind::Binary(BinaryOp::Divide, left, right)
                        if is_exact
                            && self.needs_snapping(class, right)
                            && !self.tree.is_constant(id) =>
                    {
                        let quotient = self.prelude_call("snapped_quotient", &[left, right], at)?;
                        Ok(Some(self.apply_builtin(
                            builtin,
                            &[quotient],
                            Type::Scalar(lane),
                            Lane::Fixed,
                            at,
                        )))
                    }
                    _ => Ok(lane.is_integer().then(|| self.wrapped_in_name(operand, at))),
                }
            }
            ExprKind::Binary(BinaryOp::Divide, ..) if class.role == Role::Quotient => {
                self.report_truncation(id, class, lane);
                Ok(None)
            }
            ExprKind::Binary(BinaryOp::Remainder, left, right)
                if lane != Scalar::F64 && !self.tree.is_constant(id) =>
            {
                self.product_remainder(left, right, class, at)
            }
            ExprKind::Unary(typeshade_ir::UnaryOp::Negate, operand) if lane == Scalar::U32 => {
                let zero = self.whole_number(0, at);
                self.operate(BinaryOp::Subtract, zero, operand, at).map(Some)
            }
            _ => Ok(None),
        }
    }

    /// A GPU's division may fall just short of a whole quotient, unless it is by a power of two.
    fn needs_snapping(&self, class: Class, divisor: ExprId) -> bool {
        let is_exact = self
            .tree
            .literal(divisor)
            .is_some_and(|divisor| divisor.to_f64().abs().log2().fract() == 0.0);
        !is_exact && !class.traits.contains(Traits::FRACTION)
    }

    fn report_truncation(&mut self, id: ExprId, class: Class, lane: Scalar) {
        let at = self.tree[id].origin;
        if class.is_used_both_ways() {
            self.cx.report(at, NumberFault::QuotientUsedBothWays);
        } else if class.is_cast && lane.is_integer() && !class.uses.contains(Uses::INTEGER) {
            self.cx.report(at, NumberFault::QuotientUnderCast);
            if let ExprKind::Binary(_, left, _) = self.tree[id].kind {
                self.offer_around(left, "f32(", ")");
            }
        }
    }

    /// An integer quotient, rounded without a float. Each operand is evaluated once.
    fn rounded_quotient(
        &mut self,
        builtin: Builtin,
        [left, right]: [ExprId; 2],
        is_signed: bool,
        at: Origin,
    ) -> Checked<ExprId> {
        use BinaryOp::*;
        let lane = self.ty(left).scalar().ok_or(Reported)?;
        if builtin == Builtin::Trunc || builtin == Builtin::Floor && !is_signed {
            return self.operate(Divide, left, right, at);
        }
        if let Some(divisor) = self
            .tree
            .number(right)
            .and_then(Number::whole)
            .filter(|divisor| *divisor > 0 && divisor.count_ones() == 1)
            && builtin == Builtin::Floor
        {
            let count = self.whole_number(divisor.trailing_zeros().into(), at);
            return self.operate(ShiftRight, left, count, at);
        }
        let [dividend, divisor] = [left, right].map(|operand| self.share(operand));
        let mut quotient = self.operate(Divide, dividend, divisor, at)?;
        // A truncated quotient moves away from zero: up if the signs agree, and down if they differ.
        for (step, signs, past_half) in
            [(Add, GreaterEqual, GreaterEqual), (Subtract, Less, Greater)]
        {
            let moves = if step == Add {
                builtin != Builtin::Floor
            } else {
                is_signed && builtin != Builtin::Ceil
            };
            if !moves {
                continue;
            }
            let mut test = match builtin {
                Builtin::RoundHalfUp => {
                    let [rest, again] = [
                        self.remainder_size(left, right, at)?,
                        self.remainder_size(left, right, at)?,
                    ];
                    let divisor = self.again(right);
                    let whole = self.builtin(Builtin::Abs, &mut [divisor], None, at)?;
                    let lacking = self.operate(Subtract, whole, again, at)?;
                    self.operate(past_half, rest, lacking, at)?
                }
                _ => {
                    let rest = self.operate_again(Remainder, left, right, at)?;
                    self.compare_with_zero(NotEqual, rest, at)?
                }
            };
            if is_signed {
                let mixed = self.operate_again(Xor, left, right, at)?;
                let on_this_side = self.compare_with_zero(signs, mixed, at)?;
                test = self.operate(LogicalAnd, test, on_this_side, at)?;
            }
            let one = self.convert(test, lane);
            quotient = self.operate(step, quotient, one, at)?;
        }
        Ok(quotient)
    }

    fn operate_again(
        &mut self,
        op: BinaryOp,
        left: ExprId,
        right: ExprId,
        at: Origin,
    ) -> Checked<ExprId> {
        let [left, right] = [left, right].map(|operand| self.again(operand));
        self.operate(op, left, right, at)
    }

    fn remainder_size(&mut self, left: ExprId, right: ExprId, at: Origin) -> Checked<ExprId> {
        let rest = self.operate_again(BinaryOp::Remainder, left, right, at)?;
        self.builtin(Builtin::Abs, &mut [rest], None, at)
    }

    pub fn compare_with_zero(
        &mut self,
        op: BinaryOp,
        value: ExprId,
        at: Origin,
    ) -> Checked<ExprId> {
        let zero = self.whole_number(0, at);
        self.operate(op, value, zero, at)
    }

    /// The operand of the conversions that solving put around a number.
    fn unconverted(&self, id: ExprId) -> ExprId {
        let was_moved = |operand: ExprId| self.tree[operand].origin == self.tree[id].origin;
        match self.tree[id].kind {
            ExprKind::Convert(operand) if was_moved(operand) => self.unconverted(operand),
            ExprKind::Call { operands, .. }
                if let [operand] = self.tree[operands]
                    && was_moved(operand) =>
            {
                operand
            }
            _ => id,
        }
    }

    /// A product that is added to the rest of a sum.
    fn added_product(&self, id: ExprId) -> Option<ExprId> {
        let id = self.unconverted(id);
        match self.tree[id].kind {
            ExprKind::Binary(BinaryOp::Multiply, ..) => Some(id),
            ExprKind::Binary(BinaryOp::Subtract, left, _) => {
                typeshade_ir::with_stack(|| self.added_product(left))
            }
            ExprKind::Binary(BinaryOp::Add, left, right) => typeshade_ir::with_stack(|| {
                self.added_product(left).or_else(|| self.added_product(right))
            }),
            _ => None,
        }
    }

    /// `hash % m` for a float `m`. An `f32` would drop the hash's low bits.
    fn hash_remainder(
        &mut self,
        dividend: ExprId,
        modulus: ExprId,
        class: Class,
        at: Origin,
    ) -> Checked<Option<ExprId>> {
        let hash = self.unconverted(dividend);
        if *self.ty(dividend) != Type::F32
            || !matches!(*self.ty(hash), Type::I32 | Type::U32)
            || !class.traits.intersects(Traits::BITS | Traits::FROM_BITS | Traits::MIXED)
        {
            return Ok(None);
        }
        self.prelude_call("hash_remainder", &[hash, modulus], at).map(Some)
    }

    /// `(a * b + c) % m`, whose product may pass 32 bits although TypeScript's doubles hold it.
    fn product_remainder(
        &mut self,
        sum: ExprId,
        modulus: ExprId,
        class: Class,
        at: Origin,
    ) -> Checked<Option<ExprId>> {
        let is_counter_hash = class.traits.contains(Traits::MIXED | Traits::POSITION);
        let product = self
            .added_product(sum)
            .filter(|_| !is_counter_hash && !class.traits.contains(Traits::FRACTION));
        let Some(product) =
            product.filter(|product| self.open_products.contains(&self.tree[*product].origin))
        else {
            return self.hash_remainder(sum, modulus, class, at);
        };
        let ExprKind::Binary(_, left, right) = self.tree[product].kind else { return Ok(None) };
        let factors = [left, right].map(|factor| self.unconverted(factor));
        let ty = self.ty(sum).clone();
        let constant = self.tree.literal(modulus).map(|modulus| modulus.to_f64().abs());
        let has_small_factor = factors.iter().any(|factor| {
            self.tree.literal(*factor).is_some_and(|factor| factor.to_f64().abs() < SMALL_FACTOR)
        });
        let survives_wrapping = *self.ty(product) == Type::U32
            && constant.is_some_and(|modulus| modulus.log2().fract() == 0.0);
        if survives_wrapping
            || has_small_factor && constant.is_none_or(|modulus| modulus < LARGE_MODULUS as f64)
        {
            return Ok(None);
        }
        self.tree[product].kind = ExprKind::Number(Number::new(0.0, false));
        let is_float = ty == Type::F32;
        let [left, right] = factors.map(|factor| match self.tree.number(factor) {
            // A large factor may have been wrapped to suit a signed one.
            Some(number) if number.bitwise => self.convert(factor, number.integer_type()),
            // An `f32` would round it.
            Some(number)
                if is_float
                    && let Some(whole) =
                        number.whole().filter(|whole| i32::try_from(*whole).is_ok()) =>
            {
                self.integer_literal(whole, Scalar::I32, at).unwrap_or(factor)
            }
            _ => factor,
        });
        let name = if is_float { "float_product_remainder" } else { "product_remainder" };
        let remainder = self.prelude_call(name, &[left, right, sum, modulus], at)?;
        Ok(Some(self.convert(remainder, ty.scalar().ok_or(Reported)?)))
    }

    /// The low 32 bits of a float's whole part, as TypeScript's bit operators take them.
    pub fn low_bits(&mut self, value: ExprId) -> Checked<ExprId> {
        let at = self.tree[value].origin;
        match self.tree.literal(value).filter(|_| self.tree.is_plain_constant(value)) {
            Some(literal) => {
                let bits =
                    self.add_number(Number::of_bits((literal.to_f64() as i64 as i32).into()), at);
                self.place_number(bits, Scalar::I32)
            }
            None => self.prelude_call("low_bits", &[value], at),
        }
    }

    /// A `u32` that keeps its order when it becomes an `i32`.
    pub fn at_most_signed(&mut self, value: ExprId) -> Checked<ExprId> {
        let at = self.tree[value].origin;
        let largest = self.whole_number(i32::MAX.into(), at);
        self.builtin(Builtin::Min, &mut [value, largest], None, at)
    }

    /// Each use of a constant table gets a copy in the type that it solves to.
    pub fn retype_table(&mut self, id: ExprId) {
        let ExprKind::Global(global) = &self.tree[id].kind else { return };
        let ty = self.ty(id).clone();
        let Some(lane) = leaf_lane(&ty).filter(|_| global.ty != ty) else { return };
        let global = global.clone();
        if let Some(table) = self
            .cx
            .global(declaration_of(global.id))
            .ok()
            .and_then(|defined| defined.table.as_ref())
        {
            self.tree[id].kind = ExprKind::Global(Arc::new(Global {
                id: GlobalId::generated((global.id, lane)),
                name: format!("{}_{}", global.name, lane.name()).into(),
                ty,
                kind: GlobalKind::Constant(converted_table(&table.exact, lane)),
                ..Global::clone(&global)
            }));
        }
    }
}
