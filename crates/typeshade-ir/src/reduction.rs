//! The operators and the block size of a kernel loop's reductions (Rule 8.22).

use crate::eval::{self, Direct, Machine, Operators};
use crate::{BinaryOp, Builtin, Literal, Scalar};

/// How many values one block of a reduction's tree folds.
pub const REDUCTION_BLOCK: usize = 256;

/// How the contributions to a reduction variable are combined, lane by lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "each is named after its operator or builtin")]
pub enum Combine {
    Add,
    Multiply,
    And,
    Or,
    Xor,
    Min,
    Max,
}

impl Combine {
    /// Its operator or the name of its builtin.
    pub fn symbol(self) -> &'static str {
        match self {
            Combine::Add => "+",
            Combine::Multiply => "*",
            Combine::And => "&",
            Combine::Or => "|",
            Combine::Xor => "^",
            Combine::Min => "min",
            Combine::Max => "max",
        }
    }

    /// Whether it can combine lanes of a type.
    pub fn suits(self, scalar: Scalar) -> bool {
        match self {
            _ if scalar.narrow().is_some() => false,
            Combine::And | Combine::Or | Combine::Xor => !scalar.is_float(),
            _ => scalar != Scalar::Bool,
        }
    }

    /// The integer that it leaves every other unchanged by.
    pub fn neutral(self, integer: Scalar) -> Literal {
        let bits = match (self, integer) {
            (Combine::Min, Scalar::I32) => i32::MAX as u32,
            (Combine::Max, Scalar::I32) => i32::MIN as u32,
            (Combine::Min | Combine::And, _) => u32::MAX,
            (Combine::Multiply, _) => 1,
            _ => 0,
        };
        Literal::from_bits(integer, bits.into())
    }

    /// Combines two lanes.
    #[inline(always)]
    pub fn apply(self, left: Literal, right: Literal) -> Literal {
        self.on(&mut Direct, left, right)
    }

    /// Combines two lanes on any machine.
    #[inline(always)]
    pub fn on<M: Machine>(self, machine: &mut M, left: M::Lane, right: M::Lane) -> M::Lane {
        let op = match self {
            Combine::Min => return eval::lanewise(machine, Builtin::Min, [left, right, right]),
            Combine::Max => return eval::lanewise(machine, Builtin::Max, [left, right, right]),
            Combine::Add => BinaryOp::Add,
            Combine::Multiply => BinaryOp::Multiply,
            Combine::And => BinaryOp::And,
            Combine::Or => BinaryOp::Or,
            Combine::Xor => BinaryOp::Xor,
        };
        machine.binary_lane(op, left, right)
    }
}
