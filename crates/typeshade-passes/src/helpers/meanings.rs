//! Builtins that a target lacks, written out by the code that gives them their meaning on the CPU.

use typeshade_ir::eval::{Machine, Primitive, Routine, apply_builtin};
use typeshade_ir::*;

use super::kind::Kind;
use super::writer::Writer;
use crate::compose::Term;
use crate::speller::{assemble, lanes_of};

pub(super) fn frexp<'a>(code: &'a Writer, operands: [Term<'a>; 1]) -> Term<'a> {
    expand(code, Builtin::Frexp, operands)
}

pub(super) fn modf<'a>(code: &'a Writer, operands: [Term<'a>; 1]) -> Term<'a> {
    expand(code, Builtin::Modf, operands)
}

pub(super) fn inverse<'a>(code: &'a Writer, operands: [Term<'a>; 1]) -> Term<'a> {
    expand(code, Builtin::Inverse, operands)
}

pub(super) fn outer_product<'a>(code: &'a Writer, operands: [Term<'a>; 2]) -> Term<'a> {
    expand(code, Builtin::OuterProduct, operands)
}

fn expand<'a, const N: usize>(
    code: &'a Writer,
    builtin: Builtin,
    values: [Term<'a>; N],
) -> Term<'a> {
    let types = values.map(Term::ty);
    let lanes = values.map(lanes_of);
    let operands: Vec<_> = types.iter().zip(lanes.iter().map(|lanes| &lanes[..])).collect();
    let result = builtin.result(&types.each_ref()).expect("the operands suit the builtin");
    let lanes = apply_builtin(&mut Expander(code), builtin, &operands, &result);
    assemble(code, result, &mut lanes.into_iter())
}

/// The machine that writes a helper's statements.
struct Expander<'a>(&'a Writer);

impl<'a> Machine for Expander<'a> {
    type Lane = Term<'a>;

    fn constant(&mut self, literal: Literal) -> Term<'a> {
        self.0.literal(literal)
    }

    fn scalar(&self, lane: Term<'a>) -> Scalar {
        lane.ty().scalar().expect("a lane is a scalar")
    }

    fn apply(&mut self, op: Primitive, operands: &[Term<'a>]) -> Term<'a> {
        match (op, operands) {
            (Primitive::Add, &[a, b]) => a + b,
            (Primitive::Subtract, &[a, b]) => a - b,
            (Primitive::Multiply, &[a, b]) => a * b,
            (Primitive::Divide, &[a, b]) => a / b,
            (Primitive::Negate, &[a]) => self.0.negated(a),
            (Primitive::Trunc, &[a]) => a.trunc(),
            (Primitive::Routine(Routine::Fraction), _) => self.0.helper(Kind::Fraction, operands),
            (Primitive::Routine(Routine::Exponent), _) => self.0.helper(Kind::Exponent, operands),
            _ => unreachable!("no helper is expanded with {op:?}"),
        }
    }

    fn named(&mut self, name: &str, lane: Term<'a>) -> Term<'a> {
        self.0.bind(name, lane)
    }
}
