//! The machine that writes IR.

use typeshade_ir::eval::{Machine, Primitive};
use typeshade_ir::*;

use crate::compose::{Composer, Term};

/// Spells a primitive with the target's own operation.
pub(crate) struct Speller<'c>(pub &'c Composer);

impl<'c> Machine for Speller<'c> {
    type Lane = Term<'c>;

    fn constant(&mut self, literal: Literal) -> Term<'c> {
        self.0.literal(literal)
    }

    fn scalar(&self, lane: Term<'c>) -> Scalar {
        lane.ty().scalar().unwrap_or(Scalar::U32)
    }

    fn apply(&mut self, op: Primitive, operands: &[Term<'c>]) -> Term<'c> {
        let first = operands[0];
        let last = operands[operands.len() - 1];
        let is_float = self.scalar(first).is_float();
        match op {
            Primitive::Add => first + last,
            Primitive::Subtract => first - last,
            Primitive::Multiply => first * last,
            Primitive::And if first.ty() == Type::BOOL => {
                first.apply(Builtin::Select, [last, first])
            }
            Primitive::Or if first.ty() == Type::BOOL => {
                last.apply(Builtin::Select, [first, first])
            }
            Primitive::Xor if first.ty() == Type::BOOL => first.binary(BinaryOp::NotEqual, last),
            Primitive::Xor => first.binary(BinaryOp::Xor, last),
            Primitive::Not => !first,
            Primitive::Equal => first.equals(last),
            Primitive::NotEqual => first.binary(BinaryOp::NotEqual, last),
            Primitive::And => first.binary(BinaryOp::And, last),
            Primitive::Or => first.binary(BinaryOp::Or, last),
            Primitive::ShiftLeft => first.binary(BinaryOp::ShiftLeft, last.convert(Scalar::U32)),
            Primitive::ShiftRight => first.binary(BinaryOp::ShiftRight, last.convert(Scalar::U32)),
            Primitive::Less => first.less(last),
            Primitive::Select => last.apply(Builtin::Select, [operands[1], first]),
            // A target's `max` may keep a NaN.
            Primitive::Greatest if is_float => {
                last.apply(Builtin::Select, [first, first.above(last)])
            }
            Primitive::Greatest => first.apply(Builtin::Max, [last]),
            Primitive::Least => first.apply(Builtin::Min, [last]),
            Primitive::Abs => first.apply(Builtin::Abs, []),
            Primitive::Trunc => first.apply(Builtin::Trunc, []),
            Primitive::Round => first.apply(Builtin::Round, []),
            Primitive::Bitcast(to) if is_float || to.is_float() => {
                self.0.builtin(Builtin::Bitcast, Type::Scalar(to), [first])
            }
            Primitive::Bitcast(to) | Primitive::Convert(to) => first.convert(to),
            _ => unreachable!("nothing is spelled with {op:?}"),
        }
    }

    fn named(&mut self, name: &str, lane: Term<'c>) -> Term<'c> {
        self.0.bind(name, lane)
    }
}

/// The lanes of a scalar, a vector, or a matrix column by column.
pub(crate) fn lanes_of(value: Term<'_>) -> eval::Lanes<Term<'_>> {
    match value.ty().part_count() {
        Some(count) => (0..count).flat_map(|at| lanes_of(value.part(at))).collect(),
        None => eval::Lanes::from_elem(value, 1),
    }
}

/// The reverse of [`lanes_of`].
pub(crate) fn assemble<'c>(
    code: &'c Composer,
    ty: Type,
    lanes: &mut dyn Iterator<Item = Term<'c>>,
) -> Term<'c> {
    if let Type::Scalar(_) = ty {
        return lanes.next().expect("a lane for each of the type");
    }
    let parts: Vec<_> = ty.parts().map(|part| assemble(code, part, lanes)).collect();
    code.construct(ty, parts)
}
