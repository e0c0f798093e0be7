//! The few operations on single lanes that everything else is built from.

use super::Routine;
use crate::{Literal, Scalar};

/// An operation on lanes. Its operands have one type unless it says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Primitive {
    /// `a + b`, wrapping on integers.
    Add,
    /// `a - b`, wrapping on integers.
    Subtract,
    /// `a * b`, wrapping on integers.
    Multiply,
    /// `a / b`. The result is unspecified for an integer quotient that does not exist or fit.
    Divide,
    /// `a * b + c` on floats, rounded once. Only routines use it (Rule 11.5).
    MultiplyAdd,
    /// `a & b`, on integers and `bool`.
    And,
    /// `a | b`, on integers and `bool`.
    Or,
    /// `a ^ b`, on integers and `bool`.
    Xor,
    /// `a << b`, with a `u32` count taken modulo 32.
    ShiftLeft,
    /// `a >> b`, with a `u32` count taken modulo 32.
    ShiftRight,
    /// `a == b`.
    Equal,
    /// `a != b`.
    NotEqual,
    /// `a < b`.
    Less,
    /// `a <= b`.
    LessEqual,
    /// `a < b ? a : b`.
    Least,
    /// `a > b ? a : b`.
    Greatest,
    /// `a ? b : c`, with a `bool` first.
    Select,
    /// `-a`.
    Negate,
    /// Flips a `bool`, or every bit of an integer.
    Not,
    /// The magnitude of a float or `i32`.
    Abs,
    /// The square root of a float.
    Sqrt,
    /// Rounds a float down.
    Floor,
    /// Rounds a float up.
    Ceil,
    /// Rounds a float toward zero.
    Trunc,
    /// Rounds a float to the nearest whole number, ties to even.
    Round,
    /// Between a float and another number, as Rust's `as` does.
    Convert(Scalar),
    /// The same 32 bits as another type.
    Bitcast(Scalar),
    /// A routine of one or two operands. The result has the type of the first.
    Routine(Routine),
}

/// Something that computes with lanes: at once, or by generating code.
pub trait Machine {
    /// One lane, or a name for it.
    type Lane: Copy;

    /// The power of two at which its `f64` overflows.
    fn double_max_exp(&self) -> i32 {
        f64::MAX_EXP
    }

    /// The lane with a fixed value.
    fn constant(&mut self, literal: Literal) -> Self::Lane;

    /// The type of a lane.
    fn scalar(&self, lane: Self::Lane) -> Scalar;

    /// Applies an operation, with the meaning of [`Primitive::apply`].
    fn apply(&mut self, op: Primitive, operands: &[Self::Lane]) -> Self::Lane;

    /// Marks a lane that is used more than once, for a machine that would compute it at each use.
    #[inline]
    fn named(&mut self, _name: &str, lane: Self::Lane) -> Self::Lane {
        lane
    }

    /// Takes a step for each term. A machine that writes code may make a loop of that.
    #[inline(always)]
    fn fold_terms(
        &mut self,
        first: Self::Lane,
        terms: &[f64],
        mut step: impl FnMut(&mut Self, Self::Lane, Self::Lane) -> Self::Lane,
    ) -> Self::Lane {
        let mut sum = first;
        for term in terms {
            let term = self.constant(Literal::from_f64(self.scalar(first), *term));
            sum = step(self, sum, term);
        }
        sum
    }

    /// Replaces some lanes if a condition holds, which it seldom does. A machine may branch for that.
    #[inline(always)]
    fn seldom<const N: usize>(
        &mut self,
        condition: Self::Lane,
        mut lanes: [Self::Lane; N],
        replacements: impl FnOnce(&mut Self) -> [Self::Lane; N],
    ) -> [Self::Lane; N] {
        let replacements = replacements(self);
        for at in 0..N {
            lanes[at] = self.apply(Primitive::Select, &[condition, replacements[at], lanes[at]]);
        }
        lanes
    }
}

/// The machine that computes at once.
#[derive(Clone, Copy, Debug)]
pub struct Direct;

impl Machine for Direct {
    type Lane = Literal;

    #[inline]
    fn constant(&mut self, literal: Literal) -> Literal {
        literal
    }

    #[inline]
    fn scalar(&self, lane: Literal) -> Scalar {
        lane.scalar()
    }

    #[inline]
    fn apply(&mut self, op: Primitive, operands: &[Literal]) -> Literal {
        op.apply(operands)
    }
}

/// As [`Direct`], but always inlined, so that rustc makes plain arithmetic of a routine.
pub(super) struct Spelled;

impl Machine for Spelled {
    type Lane = Literal;

    #[inline(always)]
    fn constant(&mut self, literal: Literal) -> Literal {
        literal
    }

    #[inline(always)]
    fn scalar(&self, lane: Literal) -> Scalar {
        lane.scalar()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn apply(&mut self, op: Primitive, operands: &[Literal]) -> Literal {
        op.evaluate(operands)
    }
}

/// The operations whose spelling in Rust is the same for every type of number.
macro_rules! ordered {
    ($op:expr, $lane:path, $a:expr, $b:expr) => {
        match $op {
            Primitive::Equal => Literal::Bool($a == $b),
            Primitive::NotEqual => Literal::Bool($a != $b),
            Primitive::Less => Literal::Bool($a < $b),
            Primitive::LessEqual => Literal::Bool($a <= $b),
            Primitive::Least => $lane(if $a < $b { $a } else { $b }),
            Primitive::Greatest => $lane(if $a > $b { $a } else { $b }),
            Primitive::Convert(to) => Literal::from_f64(to, $a.into()),
            op => unreachable!("{op:?} does not take {:?}", $lane($a)),
        }
    };
}

macro_rules! float {
    ($op:expr, $lane:path, $a:expr, $b:expr) => {
        match $op {
            Primitive::Add => $lane($a + $b),
            Primitive::Subtract => $lane($a - $b),
            Primitive::Multiply => $lane($a * $b),
            Primitive::Divide => $lane($a / $b),
            Primitive::Negate => $lane(-$a),
            Primitive::Abs => $lane($a.abs()),
            Primitive::Sqrt => $lane($a.sqrt()),
            Primitive::Floor => $lane($a.floor()),
            Primitive::Ceil => $lane($a.ceil()),
            Primitive::Trunc => $lane($a.trunc()),
            Primitive::Round => $lane($a.round_ties_even()),
            op => ordered!(op, $lane, $a, $b),
        }
    };
}

macro_rules! integer {
    ($op:expr, $lane:path, $a:expr, $b:expr) => {
        match $op {
            Primitive::Add => $lane($a.wrapping_add($b)),
            Primitive::Subtract => $lane($a.wrapping_sub($b)),
            Primitive::Multiply => $lane($a.wrapping_mul($b)),
            Primitive::Divide => $lane($a.checked_div($b).unwrap_or($a)),
            Primitive::And => $lane($a & $b),
            Primitive::Or => $lane($a | $b),
            Primitive::Xor => $lane($a ^ $b),
            Primitive::ShiftLeft => $lane($a.wrapping_shl($b as u32)),
            Primitive::ShiftRight => $lane($a.wrapping_shr($b as u32)),
            Primitive::Negate => $lane($a.wrapping_neg()),
            Primitive::Not => $lane(!$a),
            Primitive::Abs => $lane(($a as i32).wrapping_abs() as _),
            op => ordered!(op, $lane, $a, $b),
        }
    };
}

impl Primitive {
    /// The type of the result, from that of the first operand; of the second, for a selection.
    pub fn result(self, operand: Scalar) -> Scalar {
        use Primitive::*;
        match self {
            Equal | NotEqual | Less | LessEqual => Scalar::Bool,
            Convert(to) | Bitcast(to) => to,
            _ => operand,
        }
    }

    /// The result for operands that suit the operation.
    #[inline]
    pub fn apply(self, operands: &[Literal]) -> Literal {
        self.evaluate(operands)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn evaluate(self, operands: &[Literal]) -> Literal {
        let a = operands[0];
        let b = operands[operands.len() - 1].bits();
        match (self, a) {
            (Primitive::Select, _) => operands[if a.bits() != 0 { 1 } else { 2 }],
            (Primitive::MultiplyAdd, Literal::F32(a)) => {
                let [factor, addend] = [operands[1].bits(), b].map(|it| f32::from_bits(it as u32));
                Literal::F32(a.mul_add(factor, addend))
            }
            (Primitive::MultiplyAdd, _) => {
                Literal::F64(a.to_f64().mul_add(operands[1].to_f64(), f64::from_bits(b)))
            }
            (Primitive::Bitcast(to), _) => Literal::from_bits(to, a.bits()),
            (Primitive::Routine(routine), _) => routine.apply(a, b),
            (_, Literal::F32(a)) => float!(self, Literal::F32, a, f32::from_bits(b as u32)),
            (_, Literal::F64(a)) => float!(self, Literal::F64, a, f64::from_bits(b)),
            (_, Literal::I32(a)) => integer!(self, Literal::I32, a, b as i32),
            (_, Literal::U32(a)) => integer!(self, Literal::U32, a, b as u32),
            (op, Literal::Narrow(..)) => unreachable!("{op:?} does not take a narrow lane"),
            (_, Literal::Bool(a)) => Literal::Bool(match self {
                Primitive::And => a & (b != 0),
                Primitive::Or => a | (b != 0),
                Primitive::Xor | Primitive::NotEqual => a != (b != 0),
                Primitive::Equal => a == (b != 0),
                Primitive::Not => !a,
                op => unreachable!("{op:?} does not take a bool"),
            }),
        }
    }
}
