//! The notation that helpers are written in: a composer that also knows floats and other helpers.

use std::cell::RefCell;
use std::ops::Deref;
use std::sync::Arc;

use typeshade_ir::*;

use super::kind::{Helper, Kind};
use crate::compose::{Composer, Operand, Term};

pub(super) const SIGN_BIT: u32 = 1 << 31;
pub(super) const FRACTION_BITS: u32 = 23;
pub(super) const INFINITY_BITS: u32 = f32::INFINITY.to_bits();

/// Writes one helper.
pub(super) struct Writer {
    code: Composer,
    /// The helpers that it calls, each after its own callees.
    callees: RefCell<Vec<Arc<Function>>>,
}

impl Deref for Writer {
    type Target = Composer;

    fn deref(&self) -> &Composer {
        &self.code
    }
}

impl<'a> Operand<'a> for f32 {
    fn term(self, composer: &'a Composer) -> Term<'a> {
        composer.literal(Literal::F32(self))
    }
}

/// The float functions of one operand.
macro_rules! unary {
    ($($method:ident $builtin:ident)*) => {$(
        pub(super) fn $method(self) -> Term<'a> {
            self.apply(Builtin::$builtin, [])
        }
    )*};
}

impl<'a> Term<'a> {
    unary! {
        abs Abs sign Sign floor Floor ceil Ceil trunc Trunc round Round sqrt Sqrt
        exp Exp exp2 Exp2 log Log log2 Log2
    }

    pub(super) fn at_most(self, right: impl Operand<'a>) -> Term<'a> {
        self.binary(BinaryOp::LessEqual, right)
    }

    pub(super) fn masked(self, mask: impl Operand<'a>) -> Term<'a> {
        self.binary(BinaryOp::And, mask)
    }

    pub(super) fn with_bits(self, bits: impl Operand<'a>) -> Term<'a> {
        self.binary(BinaryOp::Or, bits)
    }

    pub(super) fn raised(self, count: impl Operand<'a>) -> Term<'a> {
        self.binary(BinaryOp::ShiftLeft, count)
    }

    pub(super) fn lowered(self, count: impl Operand<'a>) -> Term<'a> {
        self.binary(BinaryOp::ShiftRight, count)
    }

    /// The bits of a float below its exponent.
    pub(super) fn fraction(self) -> Term<'a> {
        self.masked((1 << FRACTION_BITS) - 1)
    }

    /// The 24 significant bits of a normal float, from its bits.
    pub(super) fn mantissa(self) -> Term<'a> {
        self.fraction().with_bits(1 << FRACTION_BITS)
    }

    /// The biased exponent of a float, from its bits.
    pub(super) fn exponent(self) -> Term<'a> {
        self.lowered(FRACTION_BITS).masked(255)
    }
}

impl Writer {
    pub fn new(name: String) -> Writer {
        Writer { code: Composer::new(name, Type::Void), callees: RefCell::default() }
    }

    /// Ends the body with its result.
    pub fn give(&self, result: Term<'_>) {
        let ty = result.ty();
        self.edit(|function| function.signature_mut().result = ty);
        self.leave(Some(result));
    }

    /// The function, after all that it calls.
    pub fn finish(self) -> Arc<[Arc<Function>]> {
        self.callees.into_inner().into_iter().chain([self.code.finish().into()]).collect()
    }

    /// A call of another helper.
    pub fn helper<'a>(&'a self, kind: Kind, operands: &[Term<'a>]) -> Term<'a> {
        let functions = Helper::new(kind, operands.iter().map(|term| term.ty())).functions();
        let mut callees = self.callees.borrow_mut();
        for function in functions.iter() {
            if !callees.iter().any(|known| known.id() == function.id()) {
                callees.push(function.clone());
            }
        }
        self.call(&functions[functions.len() - 1].signature, operands.iter().copied())
    }

    pub fn float(&self, number: f32) -> Term<'_> {
        number.term(self)
    }

    pub fn int(&self, number: i32) -> Term<'_> {
        self.literal(Literal::I32(number))
    }

    pub fn negated<'a>(&'a self, x: Term<'a>) -> Term<'a> {
        let kind = ExprKind::Unary(UnaryOp::Negate, x.copy());
        let ty = x.ty();
        self.term(self.edit(|function| function.add(kind, ty, Origin::GENERATED)))
    }

    /// `condition ? then : otherwise`, where both arms may be computed.
    pub fn choose<'a>(
        &'a self,
        condition: Term<'a>,
        then: impl Operand<'a>,
        otherwise: impl Operand<'a>,
    ) -> Term<'a> {
        otherwise.term(self).apply(Builtin::Select, [then.term(self), condition])
    }

    pub fn bits<'a>(&'a self, x: Term<'a>) -> Term<'a> {
        self.builtin(Builtin::Bitcast, Type::U32, [x])
    }

    pub fn with_pattern<'a>(&'a self, bits: Term<'a>) -> Term<'a> {
        self.builtin(Builtin::Bitcast, Type::F32, [bits])
    }

    /// A float whose sign bit is clear, with the sign bit of another.
    pub fn signed_as<'a>(&'a self, magnitude: Term<'a>, other: Term<'a>) -> Term<'a> {
        self.with_pattern(self.bits(magnitude).with_bits(self.bits(other).masked(SIGN_BIT)))
    }

    /// The exact reciprocal of a positive power of two, which a division need not give.
    pub fn reciprocal_of_power<'a>(&'a self, power: Term<'a>) -> Term<'a> {
        self.with_pattern(self.uint(2 * 1f32.to_bits()) - self.bits(power))
    }

    /// A value below `limit`, as it was rounded. Drivers reorder sums, but not across a `min`.
    pub fn rounded<'a>(&'a self, value: Term<'a>, limit: f32) -> Term<'a> {
        value.apply(Builtin::Min, [self.float(limit)])
    }

    /// `for (var name = start; name > 0; name op= step)`.
    pub fn count_down<'a>(
        &'a self,
        name: &str,
        start: Term<'a>,
        (op, step): (BinaryOp, Term<'a>),
        body: impl FnOnce(Term<'a>),
    ) {
        let zero = Literal::from_bits(start.ty().scalar().unwrap_or(Scalar::U32), 0);
        let mut counter = start;
        let init = self.block(|| counter = self.variable(name, start));
        self.push(StmtKind::Loop(Box::new(Loop {
            init,
            condition: Some(counter.above(self.literal(zero)).copy()),
            body: self.block(|| body(counter)),
            update: self.block(|| counter.update(op, step)),
            repeat_if: None,
        })));
    }

    /// A polynomial, whose constant term comes first.
    pub fn series<'a>(&'a self, x: Term<'a>, terms: &[f32]) -> Term<'a> {
        let terms = terms.iter().rev().map(|term| self.float(*term));
        terms.reduce(|sum, term| term + x * sum).expect("a series has terms")
    }
}
