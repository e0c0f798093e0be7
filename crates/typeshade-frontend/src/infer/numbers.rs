//! Written numbers, which take the type of the position that they stand in (Rules 5.1 to 5.5).

use typeshade_diagnostics::{Code, Origin};
use typeshade_ir::{BinaryOp, ExprId, ExprKind, Literal, Scalar, Type};

use super::{Infer, Operand, Typed};
use crate::context::{Checked, Reported};
use crate::facts::Demands;
use crate::syntax::{Operator, Prefix};

/// A literal, or arithmetic over literals and untyped constants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Written {
    /// The bits of its value as JavaScript computes it.
    bits: u64,
    /// Its value with truncating division, which is what an integer position gets.
    whole: Option<i64>,
    /// Whether a leaf has a point or an exponent.
    pub float: bool,
    /// Whether its outermost operator works on bits, so that it cannot be a float.
    pub bitwise: bool,
}

#[derive(Clone, Copy)]
pub struct Number {
    pub written: Written,
    pub origin: Origin,
    /// The constant that names it, to be used where the types agree.
    pub name: Option<ExprId>,
    /// Whether it is one bare literal.
    pub literal: bool,
    /// The declaration of the first untyped constant that it is made from.
    pub constant: Option<Origin>,
}

/// What a function does with untyped constants, each named by its declaration. A quotient with a
/// remainder is ambiguous if any read in the program makes its constant an integer (Rule 5.1).
#[derive(Clone, Default, PartialEq, salsa::SalsaValue)]
pub struct ConstantUses {
    pub as_integer: Vec<Origin>,
    /// Each constant with the division that it is an operand of.
    pub divided: Vec<[Origin; 2]>,
}

impl Written {
    pub fn new(value: f64, float: bool) -> Written {
        let whole = (value.fract() == 0.0 && value.abs() < 9e18).then_some(value as i64);
        Written { bits: value.to_bits(), whole, float, bitwise: false }
    }

    pub fn value(self) -> f64 {
        f64::from_bits(self.bits)
    }

    pub fn whole(self) -> Option<i64> {
        self.whole
    }

    /// A number that suits either integer type, but no float.
    pub fn of_bits(whole: i64) -> Written {
        Written { bitwise: true, ..Written::new(whole as f64, false) }
    }

    /// As the value of a constant, which is the double alone.
    pub fn named(self) -> Written {
        Written { bitwise: self.bitwise, ..Written::new(self.value(), self.float) }
    }

    /// The integer type that holds it, `i32` if both do.
    pub fn integer_type(self) -> Scalar {
        if self.value() > f64::from(i32::MAX) { Scalar::U32 } else { Scalar::I32 }
    }

    /// What it asks of an open value that it meets.
    pub fn demands(self) -> Demands {
        let mut demands = Demands::empty();
        demands.set(Demands::FLOAT, self.float || self.value().fract() != 0.0);
        demands.set(Demands::INTEGER, self.bitwise);
        demands.set(Demands::LARGE, !self.float && self.integer_type() == Scalar::U32);
        demands
    }
}

impl Number {
    pub fn new(written: Written, origin: Origin) -> Number {
        Number { written, origin, name: None, literal: false, constant: None }
    }
}

impl Infer<'_> {
    pub(super) fn typed_number(&mut self, number: Number, scalar: Scalar) -> Checked<Typed> {
        let (written, value) = (number.written, number.written.value());
        let mut refuse = |message: String, remedy: &str| {
            self.fail(Code::TypeMismatch, number.origin, message, remedy)
        };
        let literal = match (scalar, written.whole) {
            (Scalar::Bool, _) => {
                return refuse(
                    "expected `bool`, found a number".into(),
                    "write `true` or `false`, or compare it",
                );
            }
            (Scalar::F32 | Scalar::F64, _) if written.bitwise => {
                return refuse(
                    format!("expected `{}`, found an integer", scalar.name()),
                    &format!("convert it with `{}(...)`", scalar.name()),
                );
            }
            (Scalar::F32, _) if !(value as f32).is_finite() => {
                return refuse(format!("{value:e} is too large for `f32`"), "stay within ±3.4e38");
            }
            (Scalar::F64, _) if !value.is_finite() => {
                return refuse("the number is too large for `f64`".into(), "use a smaller one");
            }
            (Scalar::F32 | Scalar::F64, _) => Literal::from_f64(scalar, value),
            // The result of a bit operator is a pattern of 32 bits, which suits either type.
            (_, Some(whole)) if written.bitwise => Literal::from_bits(scalar, whole as u64),
            (_, whole) if written.float || value.abs() < 1e18 && whole.is_none() => {
                let remedy = format!(
                    "write a whole number without a point, or convert it with `{}(...)`",
                    scalar.name()
                );
                return refuse(
                    format!("expected `{}`, found the float {value:?}", scalar.name()),
                    &remedy,
                );
            }
            (Scalar::I32, Some(whole)) if i32::try_from(whole).is_ok() => {
                Literal::I32(whole as i32)
            }
            (Scalar::U32, Some(whole)) if u32::try_from(whole).is_ok() => {
                Literal::U32(whole as u32)
            }
            (Scalar::I32, _) => {
                return refuse(
                    format!("{value} does not fit in `i32`"),
                    "its range is -2147483648 to 2147483647",
                );
            }
            (Scalar::U32, _) => {
                return refuse(
                    format!("{value} does not fit in `u32`"),
                    "its range is 0 to 4294967295",
                );
            }
        };
        if let Some(constant) = number.constant.filter(|_| scalar.is_integer()) {
            self.gathered.constants.as_integer.push(constant);
        }
        let id = match number.name.filter(|name| *self.ty(*name) == Type::Scalar(scalar)) {
            Some(name) => {
                match self.f[name].kind.clone() {
                    ExprKind::Local(local) => self.variable(local).unused_name = false,
                    ExprKind::Global(global) => _ = self.mention(&global, number.origin),
                    _ => {}
                }
                self.f.duplicate(name)
            }
            None => self.f.literal(literal, number.origin),
        };
        Ok(Typed { constant: true, ..Typed::plain(id) })
    }

    /// An operand with the type that it has when nothing decides.
    pub(super) fn concrete(&mut self, operand: Operand) -> Checked<Typed> {
        match operand {
            Operand::Number(number) if number.written.bitwise => {
                self.typed_number(number, number.written.integer_type())
            }
            Operand::Number(number) => self.typed_number(number, Scalar::F32),
            Operand::Typed(typed) => Ok(typed),
        }
    }

    /// Gives an operand the type that its position demands. Nothing converts (Rule 5.3).
    pub(super) fn coerce(&mut self, operand: Operand, wanted: &Type) -> Checked<Typed> {
        let typed = match (operand, wanted) {
            (Operand::Number(number), Type::Scalar(scalar)) => {
                return self.typed_number(number, *scalar);
            }
            (Operand::Typed(typed), Type::Scalar(scalar)) => self.settle(typed, *scalar),
            _ => self.concrete(operand)?,
        };
        if self.ty(typed.id) == wanted {
            return Ok(typed);
        }
        self.upcast(typed, wanted).unwrap_or_else(|| Err(self.mismatch(typed, wanted)))
    }

    /// As [`Self::coerce`], but a whole literal with a point may be an integer (Rule 5.5), and an
    /// annotation without a length takes the value's.
    pub(super) fn coerce_declared(
        &mut self,
        mut operand: Operand,
        wanted: &Type,
    ) -> Checked<Typed> {
        if let (Operand::Typed(list), Type::Array(open)) = (operand, wanted)
            && open.length.is_none()
            && matches!(self.ty(list.id), Type::Array(given) if given.element == open.element)
        {
            return Ok(list);
        }
        if let Operand::Number(number) = &mut operand {
            if *wanted == Type::BOOL
                && number.literal
                && self.constant_only
                && matches!(number.written.whole, Some(0 | 1))
            {
                return Ok(
                    self.literal(Literal::Bool(number.written.whole == Some(1)), number.origin)
                );
            }
            number.written.float &= !number.literal;
        }
        self.coerce(operand, wanted)
    }

    pub(super) fn literal(&mut self, literal: Literal, at: Origin) -> Typed {
        Typed { constant: true, ..Typed::plain(self.f.literal(literal, at)) }
    }

    pub(super) fn mismatch(&mut self, found: Typed, wanted: &Type) -> Reported {
        let ty = self.ty(found.id);
        let remedy = match (ty, wanted) {
            _ if found.inferred => format!(
                "other uses made it `{ty}`; annotate its declaration and convert with `{wanted}(...)`"
            ),
            (Type::Vector(_, Scalar::Bool), &Type::BOOL) => {
                "reduce it with `any(...)` or `all(...)`".to_owned()
            }
            (Type::Scalar(_), &Type::BOOL) => "compare it, as in `x !== 0`".to_owned(),
            (Type::Scalar(_), Type::Scalar(_) | Type::Vector(..)) => {
                format!("convert it with `{wanted}(...)`")
            }
            (Type::Vector(from, _), Type::Vector(to, _)) if from == to => {
                format!("convert it with `{wanted}(...)`")
            }
            _ => format!("give it a value of type `{wanted}`"),
        };
        self.cx.report(
            Code::TypeMismatch,
            self.f[found.id].origin,
            format!("expected `{wanted}`, found `{ty}`"),
            remedy,
        )
    }

    pub(super) fn fold_prefix(
        &mut self,
        op: Prefix,
        number: Number,
        at: Origin,
    ) -> Checked<Operand> {
        let written = number.written;
        let folded = match op {
            Prefix::Plus => return Ok(Operand::Number(number)),
            // As a literal, an integer zero has no sign.
            Prefix::Minus if written.whole == Some(0) && !written.float && !number.literal => {
                written
            }
            Prefix::Minus => Written {
                bits: (-written.value()).to_bits(),
                whole: written.whole.map(|whole| -whole),
                ..written
            },
            Prefix::Complement => Written::of_bits(i64::from(!(self.bit_pattern(number)? as i32))),
            Prefix::Not => return self.typed_number(number, Scalar::Bool).map(Into::into),
        };
        Ok(Operand::Number(Number::new(folded, at)))
    }

    /// Refuses to take the value of bits that JavaScript would read as a negative number.
    pub(super) fn check_sign(&mut self, number: Number) -> Checked<()> {
        if !number.written.bitwise || number.written.integer_type() == Scalar::I32 {
            return Ok(());
        }
        self.fail(
            Code::TypeMismatch,
            number.origin,
            "the top bit is set, so the value depends on the type",
            "wrap it in `u32(...)` or `i32(...)`",
        )
    }

    fn bit_pattern(&mut self, number: Number) -> Checked<i64> {
        let typed =
            self.typed_number(Number { name: None, ..number }, number.written.integer_type())?;
        self.f.as_literal(typed.id).and_then(Literal::as_integer).ok_or(Reported)
    }

    pub(super) fn fold_numbers(
        &mut self,
        op: Operator,
        left: Number,
        right: Number,
        at: Origin,
    ) -> Checked<Operand> {
        use BinaryOp::*;
        let (a, b) = (left.written.value(), right.written.value());
        let wholes = left.written.whole.zip(right.written.whole);
        if matches!(op, Operator::Plain(op) if op.is_comparison() || op == Divide || op == Remainder)
        {
            self.check_sign(left)?;
            self.check_sign(right)?;
        }
        let (value, whole) = match op {
            Operator::Plain(Divide | Remainder) if b == 0.0 => {
                return Err(self.zero_divisor(right.origin));
            }
            Operator::Plain(Add) => (a + b, wholes.and_then(|(a, b)| a.checked_add(b))),
            Operator::Plain(Subtract) => (a - b, wholes.and_then(|(a, b)| a.checked_sub(b))),
            Operator::Plain(Multiply) => (a * b, wholes.and_then(|(a, b)| a.checked_mul(b))),
            Operator::Plain(Divide) => (a / b, wholes.and_then(|(a, b)| a.checked_div(b))),
            Operator::Plain(Remainder) => (a % b, wholes.and_then(|(a, b)| a.checked_rem(b))),
            Operator::Power => (libm::pow(a, b), None),
            Operator::Plain(LogicalAnd | LogicalOr) => {
                return self.typed_number(left, Scalar::Bool).map(Into::into);
            }
            Operator::Plain(op) if op.is_comparison() => {
                let holds = typeshade_ir::eval::binary(
                    op,
                    &Literal::F64(a).into(),
                    &Literal::F64(b).into(),
                );
                return Ok(self.literal(holds.literal().ok_or(Reported)?, at).into());
            }
            _ => return self.fold_bits(op, left, right, at),
        };
        if !value.is_finite() {
            return self.fail(
                Code::TypeMismatch,
                at,
                "the constant has no finite value",
                "keep the operands within range",
            );
        }
        let exact = Written::new(value, left.written.float || right.written.float);
        let mut constant = left.constant.or(right.constant);
        if op == Operator::Plain(Divide) && !exact.float && exact.whole.is_none() {
            let operands = [constant.take(), right.constant].into_iter().flatten();
            self.gathered.constants.divided.extend(operands.map(|operand| [operand, at]));
        }
        let written = Written { whole: whole.or(exact.whole), ..exact };
        Ok(Operand::Number(Number { constant, ..Number::new(written, at) }))
    }

    fn fold_bits(
        &mut self,
        op: Operator,
        left: Number,
        right: Number,
        at: Origin,
    ) -> Checked<Operand> {
        let (a, b) = (self.bit_pattern(left)?, self.bit_pattern(right)?);
        let whole = match op {
            Operator::Plain(BinaryOp::And) => a & b,
            Operator::Plain(BinaryOp::Or) => a | b,
            Operator::Plain(BinaryOp::Xor) => a ^ b,
            _ if !(0..32).contains(&b) => return Err(self.bad_shift(right.origin)),
            Operator::Plain(BinaryOp::ShiftLeft) => a << b,
            Operator::Plain(_) => a >> b,
            _ => i64::from(a as u32) >> b,
        };
        let whole = if a < 0 { i64::from(whole as i32) } else { i64::from(whole as u32) };
        // Only `>>>` is unsigned in JavaScript too, so that its top bit is part of its value.
        let written = match op == Operator::UnsignedShift && i32::try_from(whole as u32).is_err() {
            true => Written::new(f64::from(whole as u32), false),
            false => Written::of_bits(whole),
        };
        Ok(Operand::Number(Number::new(written, at)))
    }
}
