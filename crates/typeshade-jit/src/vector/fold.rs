//! The identities that the builder applies as it goes.

use smallvec::SmallVec;

use super::{Builder, Inst, Op, Order, Sign, Ty, Value};

/// An integer lane as a number.
fn read(bits: u64, ty: Ty, sign: Sign) -> i128 {
    match (sign, ty) {
        (Sign::Unsigned, _) => bits.into(),
        (_, Ty::I64) => (bits as i64).into(),
        _ => (bits as i32).into(),
    }
}

/// The result for two constant integers of a type.
fn evaluate(op: Op, ty: Ty, a: u64, b: u64) -> Option<u64> {
    let is_less = |sign, a, b| read(a, ty, sign) < read(b, ty, sign);
    Some(match op {
        Op::Add => a.wrapping_add(b),
        Op::Subtract => a.wrapping_sub(b),
        Op::Multiply => a.wrapping_mul(b),
        Op::And => a & b,
        Op::Or => a | b,
        Op::Xor => a ^ b,
        Op::ShiftLeft => a.wrapping_shl(b as u32),
        Op::ShiftRight(sign) => read(a, ty, sign).wrapping_shr(b as u32) as u64,
        Op::Least(sign) => [b, a][usize::from(is_less(sign, a, b))],
        Op::Greatest(sign) => [a, b][usize::from(is_less(sign, a, b))],
        Op::Compare(order) => u64::from(match order {
            Order::Equal => a == b,
            Order::NotEqual => a != b,
            Order::Less(sign) => is_less(sign, a, b),
            Order::LessEqual(sign) => !is_less(sign, b, a),
        })
        .wrapping_neg(),
        _ => return None,
    })
}

impl Order {
    /// The test that integers fail, if they are swapped.
    fn opposite(self) -> Order {
        match self {
            Order::Equal => Order::NotEqual,
            Order::NotEqual => Order::Equal,
            Order::Less(sign) => Order::LessEqual(sign),
            Order::LessEqual(sign) => Order::Less(sign),
        }
    }
}

impl Builder {
    pub fn parts(&self, value: Value) -> (Op, SmallVec<[Value; 3]>) {
        let Inst { op, args, .. } = &self.function[value];
        (*op, args.clone())
    }

    /// The operands of a value, if it is the result of an operation.
    pub fn operands_of(&self, op: Op, value: Value) -> Option<SmallVec<[Value; 3]>> {
        Some(self.parts(value)).filter(|parts| parts.0 == op).map(|parts| parts.1)
    }

    /// Something cheaper that equals an operation, if there is any.
    pub(super) fn fold(&mut self, op: Op, ty: Ty, args: &[Value]) -> Option<Value> {
        match *args {
            [only] => self.fold_unary(op, ty, only),
            [a, b] if op.is_pure() => self.fold_binary(op, ty, a, b),
            [test, then, otherwise] if op == Op::Select => {
                self.fold_select(ty, test, then, otherwise)
            }
            _ => None,
        }
    }

    fn fold_unary(&mut self, op: Op, ty: Ty, operand: Value) -> Option<Value> {
        let from = self.ty(operand);
        let lanes = u64::MAX >> (64 - self.function.set.lanes());
        let (inner, args) = self.parts(operand);
        match (op, inner) {
            (Op::Require, Op::Constant(1)) => Some(operand),
            (Op::Cast | Op::Resize, _) if from == ty => Some(operand),
            (Op::Cast, Op::Cast) if from != Ty::Quad => Some(self.cast(args[0], ty)),
            (Op::Resize, Op::Resize) if ty == Ty::I32 => Some(args[0]),
            (Op::Cast, Op::Constant(bits)) if from.ones() == ty.ones() => {
                Some(self.constant(ty, bits))
            }
            (Op::Splat, Op::Constant(bits)) if from == Ty::Bool => {
                Some(self.constant(ty, bits.wrapping_neg()))
            }
            (Op::Splat | Op::Resize, Op::Constant(bits)) => Some(self.constant(ty, bits)),
            (Op::Splat, _) if from == Ty::Bool => {
                let [all, none] = [!0, 0].map(|bits| self.constant(Ty::I64, bits));
                let bits = self.op(Op::Select, &[operand, all, none]);
                Some(self.typed(Op::BitsMask(0), ty, &[bits]))
            }
            (Op::Not, Op::Constant(bits)) => Some(self.constant(ty, !bits)),
            (Op::Not, Op::Not) => Some(args[0]),
            (Op::Not, Op::Compare(order)) if self.ty(args[0]).is_integer_scalar() => {
                Some(self.op(Op::Compare(order.opposite()), &[args[1], args[0]]))
            }
            (Op::MaskBits, Op::Constant(bits)) => Some(self.constant(ty, bits & lanes)),
            (Op::MaskBits, Op::Not) => {
                let bits = self.typed(op, ty, &args);
                Some(self.with(Op::Xor, bits, lanes))
            }
            (Op::MaskBits, Op::BitsMask(start)) => {
                let lowered = self.with(Op::ShiftRight(Sign::Unsigned), args[0], start.into());
                Some(self.with(Op::And, lowered, lanes))
            }
            // A mask that was made from bits is best combined as those.
            (Op::MaskBits, Op::And | Op::Or)
                if args.iter().any(|it| matches!(self.function[*it].op, Op::BitsMask(_))) =>
            {
                let sides = [args[0], args[1]]
                    .map(|side| typeshade_ir::with_stack(|| self.typed(op, ty, &[side])));
                Some(self.op(inner, &sides))
            }
            (Op::BitsMask(start), Op::Constant(bits)) if bits >> start & lanes == lanes => {
                Some(self.constant(ty, !0))
            }
            (Op::Widen(half), Op::Narrow) if from == Ty::Mask => Some(args[usize::from(half)]),
            (Op::Widen(_), Op::Not) => {
                let opposite = self.typed(op, ty, &args);
                Some(self.op(Op::Not, &[opposite]))
            }
            (Op::QuadOf(0), _) => Some(self.cast(operand, ty)),
            _ => None,
        }
    }

    fn fold_binary(&mut self, op: Op, ty: Ty, a: Value, b: Value) -> Option<Value> {
        let from = self.ty(a);
        match (op, self.parts(a), self.parts(b)) {
            (Op::Interleave(half), (Op::Deinterleave(0), even), (Op::Deinterleave(1), odd))
            | (Op::Deinterleave(half), (Op::Interleave(0), even), (Op::Interleave(1), odd))
                if even == odd =>
            {
                Some(even[usize::from(half)])
            }
            (_, (Op::Constant(a), _), (Op::Constant(b), _)) if !from.is_float() => {
                evaluate(op, from, a, b).map(|bits| self.constant(ty, bits))
            }
            (_, (Op::Constant(_), _), (other, _)) if op.commutes() && !other.floats() => {
                Some(self.op(op, &[b, a]))
            }
            // AVX2 has only the opposites of these, and most users of a mask can take its opposite.
            (
                Op::Compare(
                    order @ (Order::NotEqual
                    | Order::Less(Sign::Unsigned)
                    | Order::LessEqual(Sign::Signed)),
                ),
                ..,
            ) if from == Ty::Words => {
                let opposite = self.op(Op::Compare(order.opposite()), &[b, a]);
                Some(self.op(Op::Not, &[opposite]))
            }
            (Op::And | Op::Or, (Op::Not, a), (Op::Not, b)) => {
                let dual = self.op(if op == Op::And { Op::Or } else { Op::And }, &[a[0], b[0]]);
                Some(self.op(Op::Not, &[dual]))
            }
            (Op::Or, (Op::Resize, low), (Op::ShiftLeft, high)) if ty == Ty::I64 => {
                self.rejoined(low[0], [high[0], high[1]])
            }
            _ if from.is_float() => None,
            (Op::And | Op::Or, ..) if a == b => Some(a),
            (Op::Xor | Op::Subtract, ..) if a == b => Some(self.constant(ty, 0)),
            (_, _, (Op::Constant(bits), _)) => self.fold_with_constant(op, from, a, bits),
            _ => None,
        }
    }

    /// The `I64` whose own halves are a low word, and another that is shifted up.
    fn rejoined(&self, low: Value, [high, count]: [Value; 2]) -> Option<Value> {
        let inner = |value| Some(self.operands_of(Op::Resize, value)?[0]);
        let lowered = self.operands_of(Op::ShiftRight(Sign::Unsigned), inner(inner(high)?)?)?;
        let whole = inner(low)?;
        (lowered[..] == [whole, count] && self.bits(count) == Some(32)).then_some(whole)
    }

    fn fold_with_constant(&mut self, op: Op, ty: Ty, value: Value, bits: u64) -> Option<Value> {
        match op {
            Op::Add | Op::Or | Op::Xor | Op::ShiftLeft | Op::ShiftRight(_) if bits == 0 => {
                Some(value)
            }
            Op::And if bits == ty.ones() => Some(value),
            Op::And | Op::Multiply if bits == 0 => Some(self.constant(ty, 0)),
            Op::Or if bits == ty.ones() => Some(self.constant(ty, bits)),
            Op::Subtract => Some(self.with(Op::Add, value, bits.wrapping_neg())),
            Op::Multiply if bits.is_power_of_two() => {
                Some(self.with(Op::ShiftLeft, value, bits.ilog2().into()))
            }
            Op::Add | Op::And | Op::Xor => {
                let inner = self.operands_of(op, value)?;
                let both = evaluate(op, ty, self.bits(inner[1])?, bits)?;
                Some(self.with(op, inner[0], both))
            }
            _ => None,
        }
    }

    fn fold_select(&mut self, ty: Ty, test: Value, then: Value, otherwise: Value) -> Option<Value> {
        match self.parts(test) {
            _ if then == otherwise => Some(then),
            (Op::Constant(bits), _) => Some(if bits != 0 { then } else { otherwise }),
            (Op::Not, args) => Some(self.op(Op::Select, &[args[0], otherwise, then])),
            _ if ty.is_mask() => {
                let fails = self.op(Op::Not, &[test]);
                let arms = [[test, then], [fails, otherwise]].map(|arm| self.op(Op::And, &arm));
                Some(self.op(Op::Or, &arms))
            }
            _ => None,
        }
    }
}
