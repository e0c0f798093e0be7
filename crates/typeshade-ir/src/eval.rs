//! The meaning of operators, conversions and pure builtins (Rule 11.5).
//!
//! Each is written once, from a few [`Primitive`]s on any [`Machine`]. Constant folding and the
//! oracle run it on [`Direct`]; the code generator runs it on a machine that emits instructions.
//! None of them fuses or reassociates on its own, so all agree bit for bit.

mod bits;
mod counting;
mod double;
mod edges;
mod function;
mod groups;
mod length;
pub mod narrow;
mod operator;
mod primitive;
mod routine;
mod routine_results;
mod single;
mod transcendental;

pub use double::Double;
pub use function::{apply_builtin, lanewise};
pub use length::{UNIT_BITS, UNIT_FLOOR};
pub use operator::{Lanes, Operand, Operators};
pub use primitive::{Direct, Machine, Primitive};
pub use routine::Routine;
pub use single::Inlined;

use crate::{BinaryOp, Builtin, Literal, Scalar, Type, UnaryOp, Value};

/// Applies an operator to a scalar or vector.
pub fn unary(op: UnaryOp, operand: &Value) -> Value {
    map_lanes(operand, &|lane| rounded_to(lane.scalar(), Direct.unary_lane(op, lane.wide())))
}

/// Applies an operator to operands that suit it.
pub fn binary(op: BinaryOp, left: &Value, right: &Value) -> Value {
    if let (Value::Scalar(left), Value::Scalar(right)) = (left, right) {
        return rounded_to(left.scalar(), Direct.binary_lane(op, left.wide(), right.wide())).into();
    }
    let [(left_ty, left), (right_ty, right)] = [left, right].map(flatten);
    let lanes = Direct.binary(op, (&left_ty, &widened(&left)), (&right_ty, &widened(&right)));
    let mut lanes = lanes.into_iter().map(|lane| rounded_to(left[0].scalar(), lane));
    from_lanes(&op.result(&left_ty, &right_ty).unwrap_or(left_ty), &mut lanes)
}

/// Converts a scalar or vector lane by lane.
pub fn convert(operand: &Value, to: &Type) -> Value {
    map_lanes(operand, &|lane| to.scalar().map_or(lane, |to| convert_literal(lane, to)))
}

/// Converts one lane of any type. Only this machine has narrow lanes (Rule 4.9).
#[inline]
pub fn convert_literal(lane: Literal, to: Scalar) -> Literal {
    match to.narrow() {
        Some(format) => {
            Literal::from_f64(to, narrow::fit(&mut Direct, lane.wide(), format).to_f64())
        }
        None => Direct.convert_lane(lane.wide(), to),
    }
}

/// The value of [`crate::ExprKind::Construct`].
pub fn construct(ty: &Type, operands: &[Value]) -> Value {
    match (ty, operands) {
        (_, []) => Value::zero(ty),
        (Type::Scalar(_), [lane]) => lane.clone(),
        (Type::Vector(..), _) => {
            let lanes: Lanes<_> = operands.iter().flat_map(|part| flatten(part).1).collect();
            from_lanes(ty, &mut lanes.iter().copied().cycle())
        }
        _ => Value::Composite(operands.to_vec()),
    }
}

/// Applies a pure builtin to operands that suit it.
pub fn builtin(builtin: Builtin, operands: &[Value], result: &Type) -> Value {
    let flat: Vec<_> =
        operands.iter().map(flatten).map(|(ty, lanes)| (ty, widened(&lanes))).collect();
    let operands: Vec<_> = flat.iter().map(|(ty, lanes)| (ty, &lanes[..])).collect();
    let lanes = apply_builtin(&mut Direct, builtin, &operands, result).into_iter();
    let scalar = result.scalar().unwrap_or(Scalar::U32);
    from_lanes(result, &mut lanes.map(|lane| rounded_to(scalar, lane)))
}

fn widened(lanes: &[Literal]) -> Lanes<Literal> {
    lanes.iter().map(|lane| lane.wide()).collect()
}

/// A result in the type of its operands, if it was computed with their wide type (Rule 4.9).
fn rounded_to(operands: Scalar, result: Literal) -> Literal {
    if result.scalar() == operands.wide() { convert_literal(result, operands) } else { result }
}

/// Builds a value from its lanes in memory order.
///
/// # Panics
///
/// If there are too few.
pub fn from_lanes(ty: &Type, lanes: &mut impl Iterator<Item = Literal>) -> Value {
    match ty {
        Type::Scalar(_) | Type::Atomic(_) => {
            lanes.next().expect("a lane for each of the type").into()
        }
        _ => Value::Composite(ty.parts().map(|part| from_lanes(&part, lanes)).collect()),
    }
}

fn map_lanes(value: &Value, change: &impl Fn(Literal) -> Literal) -> Value {
    match value {
        Value::Scalar(lane) => change(*lane).into(),
        Value::Composite(parts) => {
            Value::Composite(parts.iter().map(|part| map_lanes(part, change)).collect())
        }
    }
}

/// The type and lanes of a scalar, vector or matrix.
fn flatten(value: &Value) -> (Type, Lanes<Literal>) {
    let mut lanes = Lanes::new();
    value.for_each_lane(&mut |lane| lanes.push(lane));
    let scalar = lanes[0].scalar();
    let count = value.parts().len() as u8;
    let ty = match value.parts().first() {
        None => Type::Scalar(scalar),
        Some(Value::Scalar(_)) => Type::Vector(count, scalar),
        Some(Value::Composite(column)) => Type::Matrix(count, column.len() as u8, scalar),
    };
    (ty, lanes)
}
