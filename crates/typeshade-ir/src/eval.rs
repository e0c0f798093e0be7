//! The meaning of operators, conversions and pure builtins (Rule 11.5).

use crate::{BinaryOp, Builtin, Type, UnaryOp, Value};

/// Applies an operator to a scalar or vector.
pub fn unary(op: UnaryOp, operand: &Value) -> Value {
    unimplemented!("{op:?} {operand:?}")
}

/// Applies an operator to operands that suit it.
pub fn binary(op: BinaryOp, left: &Value, right: &Value) -> Value {
    unimplemented!("{op:?} {left:?} {right:?}")
}

/// Converts a scalar or vector lane by lane.
pub fn convert(operand: &Value, to: &Type) -> Value {
    unimplemented!("{operand:?} {to}")
}

/// The value of [`crate::ExprKind::Construct`].
pub fn construct(ty: &Type, operands: &[Value]) -> Value {
    unimplemented!("{ty} {operands:?}")
}

/// Applies a pure builtin to operands that suit it.
pub fn builtin(builtin: Builtin, operands: &[Value], result: &Type) -> Value {
    unimplemented!("{builtin:?} {operands:?} {result}")
}
