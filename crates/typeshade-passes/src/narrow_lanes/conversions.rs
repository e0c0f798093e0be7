//! The generated functions, and those among them that spell out [`eval::narrow`].

use std::sync::Arc;

use typeshade_ir::eval::{Machine, Primitive};
use typeshade_ir::*;

use super::types::Types;
use crate::compose::{Composer, Term};

#[derive(Clone, Copy)]
pub(super) enum Conversion {
    Fit,
    ToBits,
    FromBits,
}

#[derive(Default)]
pub(super) struct Helpers {
    pub types: Types,
    /// Each after those that it calls.
    functions: OrderedMap<FuncId, Arc<Function>>,
}

impl Helpers {
    pub fn into_functions(self) -> impl Iterator<Item = Arc<Function>> {
        self.functions.into_values()
    }

    /// The function with an id. If it is new, `write` adds its body, and gives any result.
    pub fn function(
        &mut self,
        id: FuncId,
        name: String,
        write: impl for<'c> FnOnce(&mut Helpers, &'c Composer) -> Option<Term<'c>>,
    ) -> Arc<Signature> {
        if let Some(known) = self.functions.get(&id) {
            return known.signature.clone();
        }
        let code = Composer::over(Function::new(id, name, Type::Void, Origin::GENERATED));
        if let Some(result) = write(self, &code) {
            let ty = result.ty();
            code.edit(|function| function.signature_mut().result = ty);
            code.leave(Some(result));
        }
        self.functions.entry(id).or_insert(Arc::new(code.finish())).signature.clone()
    }

    /// Converts a scalar, or a vector lane by lane.
    pub fn convert<'c>(
        &mut self,
        code: &'c Composer,
        conversion: Conversion,
        narrow: Narrow,
        operand: Term<'c>,
    ) -> Term<'c> {
        let ty = operand.ty();
        let name = match conversion {
            Conversion::Fit => format!("{ty}_to_{}", narrow.name()),
            Conversion::ToBits if narrow != Narrow::F16 => return operand.convert(Scalar::U32),
            Conversion::ToBits => format!("{}_to_bits", narrow.name()),
            Conversion::FromBits => format!("{}_from_bits", narrow.name()),
        };
        let callee = self.function(FuncId::generated(("narrow", &name)), name, |helpers, code| {
            let x = code.param("x", ty.clone());
            if let Some(count) = ty.part_count() {
                let lanes =
                    (0..count).map(|lane| helpers.convert(code, conversion, narrow, x.part(lane)));
                return Some(code.construct(ty.with_scalar(narrow.wide()), lanes));
            }
            let machine = &mut Speller(code);
            Some(match conversion {
                Conversion::Fit => eval::narrow::fit(machine, x, narrow),
                Conversion::ToBits => eval::narrow::to_bits(machine, x, narrow),
                Conversion::FromBits => eval::narrow::from_bits(machine, x, narrow),
            })
        });
        code.call(&callee, [operand])
    }
}

/// The machine that writes IR, for the primitives that conversions use.
struct Speller<'c>(&'c Composer);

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
            Primitive::And => first.binary(BinaryOp::And, last),
            Primitive::Or => first.binary(BinaryOp::Or, last),
            Primitive::ShiftLeft => first.binary(BinaryOp::ShiftLeft, last),
            Primitive::ShiftRight => first.binary(BinaryOp::ShiftRight, last),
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
            _ => unreachable!("no conversion of a narrow lane uses {op:?}"),
        }
    }

    fn named(&mut self, name: &str, lane: Term<'c>) -> Term<'c> {
        self.0.bind(name, lane)
    }
}
