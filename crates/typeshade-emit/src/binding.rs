//! Where operators need brackets. These are WGSL's rules; GLSL's are looser, so they serve it too.

use typeshade_ir::{BinaryOp, ExprId, ExprKind, Function};

/// How tightly an expression holds together, loosest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Binding {
    /// Anything, `?:` included.
    Any,
    /// Logical and bitwise operators and shifts, which do not mix with each other.
    Logical,
    /// An equality or an ordering.
    Comparison,
    /// `+` and `-`.
    Sum,
    /// `*`, `/` and `%`.
    Product,
    /// An operator before its operand.
    Prefix,
    /// A name or call, with any fields and indices.
    Postfix,
}

impl Binding {
    /// The binding of an operator, and the least that its left and right operands need.
    #[inline]
    pub fn of(function: &Function, op: BinaryOp, left: ExprId) -> [Binding; 3] {
        use {BinaryOp::*, Binding::*};
        let left = &function[function.bare(left)].kind;
        let chained = |least| match left {
            ExprKind::Binary(inner, ..) if *inner == op => Logical,
            _ => least,
        };
        match op {
            Multiply | Divide | Remainder => [Product, Product, Prefix],
            Add | Subtract => [Sum, Sum, Product],
            ShiftLeft | ShiftRight => [Logical, Prefix, Prefix],
            And | Or | Xor => [Logical, chained(Prefix), Prefix],
            LogicalAnd | LogicalOr => [Logical, chained(Comparison), Comparison],
            Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual => [Comparison, Sum, Sum],
        }
    }
}
