//! Operators and conversions, in terms of primitives.

use smallvec::SmallVec;

use super::{Machine, Primitive, Routine};
use crate::{BinaryOp, Literal, Scalar, Type, UnaryOp};

/// The lanes of a scalar, a vector, or a matrix column by column.
pub type Lanes<L> = SmallVec<[L; 4]>;

/// The type and lanes of an operand.
pub type Operand<'a, L> = (&'a Type, &'a [L]);

/// The lane at a position; a scalar stands for every position.
#[inline]
pub(super) fn spread<L: Copy>(lanes: &[L], position: usize) -> L {
    lanes[position.min(lanes.len() - 1)]
}

/// The language's operators on any [`Machine`].
pub trait Operators: Machine + Sized {
    /// A constant of the same type as `like`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn number(&mut self, like: Self::Lane, number: f64) -> Self::Lane {
        self.constant(Literal::from_f64(self.scalar(like), number))
    }

    /// Applies a primitive to a lane and a constant of its type.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn with_number(&mut self, op: Primitive, lane: Self::Lane, number: f64) -> Self::Lane {
        let number = self.number(lane, number);
        self.apply(op, &[lane, number])
    }

    /// Applies an operator to one lane.
    #[inline]
    fn unary_lane(&mut self, op: UnaryOp, lane: Self::Lane) -> Self::Lane {
        self.apply(if op == UnaryOp::Negate { Primitive::Negate } else { Primitive::Not }, &[lane])
    }

    /// Applies an operator to two lanes. Both sides of `&&` and `||` are already there.
    #[inline]
    fn binary_lane(&mut self, op: BinaryOp, left: Self::Lane, right: Self::Lane) -> Self::Lane {
        let primitive = match op {
            BinaryOp::Divide | BinaryOp::Remainder => {
                let divisor = self.safe_divisor(left, right);
                return self.divide(op, left, divisor);
            }
            BinaryOp::Greater => return self.apply(Primitive::Less, &[right, left]),
            BinaryOp::GreaterEqual => return self.apply(Primitive::LessEqual, &[right, left]),
            BinaryOp::Add => Primitive::Add,
            BinaryOp::Subtract => Primitive::Subtract,
            BinaryOp::Multiply => Primitive::Multiply,
            BinaryOp::And | BinaryOp::LogicalAnd => Primitive::And,
            BinaryOp::Or | BinaryOp::LogicalOr => Primitive::Or,
            BinaryOp::Xor => Primitive::Xor,
            BinaryOp::ShiftLeft => Primitive::ShiftLeft,
            BinaryOp::ShiftRight => Primitive::ShiftRight,
            BinaryOp::Equal => Primitive::Equal,
            BinaryOp::NotEqual => Primitive::NotEqual,
            BinaryOp::Less => Primitive::Less,
            BinaryOp::LessEqual => Primitive::LessEqual,
        };
        self.apply(primitive, &[left, right])
    }

    /// The divisor, or 1 where an integer quotient would not exist or fit (Rule 11.5).
    fn safe_divisor(&mut self, dividend: Self::Lane, divisor: Self::Lane) -> Self::Lane {
        match self.scalar(divisor) {
            Scalar::U32 => self.with_number(Primitive::Greatest, divisor, 1.0),
            Scalar::I32 => {
                let zero = self.with_number(Primitive::Equal, divisor, 0.0);
                let least = self.with_number(Primitive::Equal, dividend, i32::MIN.into());
                let negating = self.with_number(Primitive::Equal, divisor, -1.0);
                let overflows = self.apply(Primitive::And, &[least, negating]);
                let unsafe_ = self.apply(Primitive::Or, &[zero, overflows]);
                let one = self.number(divisor, 1.0);
                self.apply(Primitive::Select, &[unsafe_, one, divisor])
            }
            _ => divisor,
        }
    }

    /// `/` or `%` by a divisor that needs no guard.
    fn divide(&mut self, op: BinaryOp, dividend: Self::Lane, divisor: Self::Lane) -> Self::Lane {
        if op == BinaryOp::Remainder && self.scalar(divisor).is_float() {
            return self.apply(Primitive::Routine(Routine::Remainder), &[dividend, divisor]);
        }
        let quotient = self.apply(Primitive::Divide, &[dividend, divisor]);
        if op == BinaryOp::Divide {
            return quotient;
        }
        let whole = self.apply(Primitive::Multiply, &[quotient, divisor]);
        self.apply(Primitive::Subtract, &[dividend, whole])
    }

    /// Converts one lane between types that are not narrow (Rule 11.5).
    fn convert_lane(&mut self, lane: Self::Lane, to: Scalar) -> Self::Lane {
        match (self.scalar(lane), to) {
            (from, _) if from == to => lane,
            (_, Scalar::Bool) => self.with_number(Primitive::NotEqual, lane, 0.0),
            (Scalar::Bool, _) => {
                let [one, zero] = [1.0, 0.0].map(|n| self.constant(Literal::from_f64(to, n)));
                self.apply(Primitive::Select, &[lane, one, zero])
            }
            (Scalar::I32 | Scalar::U32, Scalar::I32 | Scalar::U32) => {
                self.apply(Primitive::Bitcast(to), &[lane])
            }
            (Scalar::F32, Scalar::I32 | Scalar::U32) => {
                // WGSL saturates to the greatest integer that is also an `f32`.
                let limit = if to == Scalar::I32 { 2_147_483_520.0 } else { 4_294_967_040.0 };
                let limit = self.number(lane, limit);
                let capped = self.apply(Primitive::Least, &[limit, lane]);
                self.apply(Primitive::Convert(to), &[capped])
            }
            _ => self.apply(Primitive::Convert(to), &[lane]),
        }
    }

    /// Adds up products, from the left.
    fn sum_of_products(
        &mut self,
        pairs: impl Iterator<Item = (Self::Lane, Self::Lane)>,
    ) -> Self::Lane {
        let mut sum = None;
        for (left, right) in pairs {
            let product = self.apply(Primitive::Multiply, &[left, right]);
            sum = Some(sum.map_or(product, |sum| self.apply(Primitive::Add, &[sum, product])));
        }
        sum.expect("every vector has a lane")
    }

    /// Applies an operator to scalars, vectors or matrices.
    fn binary(
        &mut self,
        op: BinaryOp,
        (left_ty, left): Operand<'_, Self::Lane>,
        (right_ty, right): Operand<'_, Self::Lane>,
    ) -> Lanes<Self::Lane> {
        let inner = match (op, left_ty, right_ty) {
            (BinaryOp::Multiply, Type::Matrix(inner, ..), Type::Vector(..) | Type::Matrix(..))
            | (BinaryOp::Multiply, Type::Vector(inner, _), Type::Matrix(..)) => usize::from(*inner),
            _ => {
                return (0..left.len().max(right.len()))
                    .map(|at| self.binary_lane(op, spread(left, at), spread(right, at)))
                    .collect();
            }
        };
        // A vector on the left is a matrix of one row, and on the right one of one column.
        let rows = left.len() / inner;
        let cells = right.chunks(inner).flat_map(|column| (0..rows).map(move |row| (column, row)));
        cells
            .map(|(column, row)| {
                self.sum_of_products((0..inner).map(|k| (left[k * rows + row], column[k])))
            })
            .collect()
    }
}

impl<M: Machine> Operators for M {}

pub(super) fn clamp_to<M: Machine>(machine: &mut M, lane: M::Lane, low: f64, high: f64) -> M::Lane {
    let raised = machine.with_number(Primitive::Greatest, lane, low);
    machine.with_number(Primitive::Least, raised, high)
}
