//! The value of one operation on constants, by the IR's own meaning of it.

use typeshade_ir::{BinaryOp, Literal, Type, Value, eval};

use crate::typed::{ExprId, ExprKind, Tree};

/// Keeps the value of a constant whose operands have theirs.
pub fn evaluate(tree: &mut Tree, id: ExprId) {
    tree.values.remove(&id);
    if let Some(value) = computed(tree, id) {
        tree.values.insert(id, value);
    }
}

fn computed(tree: &Tree, id: ExprId) -> Option<Value> {
    let ty = tree.ty(id);
    Some(match tree[id].kind {
        ExprKind::Unary(op, operand) => eval::unary(op, &*tree.value(operand)?),
        ExprKind::Binary(op, left, right) => {
            eval::binary(op, &*tree.value(left)?, &*tree.value(right)?)
        }
        ExprKind::Convert(operand) if tree.ty(operand) == ty => tree.value(operand)?.into_owned(),
        ExprKind::Convert(operand) => eval::convert(&*tree.value(operand)?, ty),
        ExprKind::Builtin(builtin, operands) => {
            eval::builtin(builtin, &tree.values_of(&tree[operands])?, ty)
        }
        ExprKind::Power(base, exponent) => power(tree.value(base)?.into_owned(), exponent, ty)?,
        _ => tree.value(id)?.into_owned(),
    })
}

fn power(base: Value, exponent: i32, ty: &Type) -> Option<Value> {
    let one = Value::from(Literal::from_f64(ty.scalar()?, 1.0));
    if exponent == 0 {
        return Some(if matches!(ty, Type::Scalar(_)) { one } else { eval::construct(ty, &[one]) });
    }
    let multiply =
        |_: &mut (), left: &Value, right: &Value| eval::binary(BinaryOp::Multiply, left, right);
    let product = by_squaring(&mut (), base, exponent.unsigned_abs(), &|_, value| value, &multiply);
    Some(if exponent < 0 { eval::binary(BinaryOp::Divide, &one, &product) } else { product })
}

/// A positive whole power. Constants and code share this, so that they round alike. `reusable`
/// prepares a factor for being used several times.
pub fn by_squaring<S, T>(
    state: &mut S,
    base: T,
    exponent: u32,
    reusable: &impl Fn(&mut S, T) -> T,
    multiply: &impl Fn(&mut S, &T, &T) -> T,
) -> T {
    if exponent <= 1 {
        return base;
    }
    let base = reusable(state, base);
    let square = multiply(state, &base, &base);
    let even = by_squaring(state, square, exponent / 2, reusable, multiply);
    if exponent % 2 == 1 { multiply(state, &even, &base) } else { even }
}

/// Whether every target is bound to give a constant operation's value, without wrapping on the way.
pub fn is_exact(tree: &Tree, id: ExprId, value: &Value) -> bool {
    if value.any_lane(|lane| !lane.to_f64().is_finite()) {
        return false;
    }
    match (&tree[id].kind, value.literal()) {
        (ExprKind::Unary(..), _) => !value.any_lane(|lane| lane == Literal::I32(i32::MIN)),
        (ExprKind::Convert(operand), Some(result)) => {
            tree.literal(*operand).map(Literal::to_f64) == Some(result.to_f64())
        }
        (ExprKind::Binary(op, left, right), Some(result)) => {
            let operands = tree.literal(*left).zip(tree.literal(*right));
            operands.is_some_and(|(left, right)| is_exact_binary(*op, left, right, result))
        }
        _ => false,
    }
}

fn is_exact_binary(op: BinaryOp, left: Literal, right: Literal, result: Literal) -> bool {
    let (Some(left), Some(right), Some(result)) =
        (left.as_integer(), right.as_integer(), result.as_integer())
    else {
        return !matches!(op, BinaryOp::Divide | BinaryOp::Remainder)
            && !matches!(left, Literal::F64(_));
    };
    match op {
        BinaryOp::Add => left + right == result,
        BinaryOp::Subtract => left - right == result,
        BinaryOp::Multiply => left.checked_mul(right) == Some(result),
        BinaryOp::Divide | BinaryOp::Remainder => right != -1,
        BinaryOp::ShiftLeft => left.checked_shl(right as u32) == Some(result),
        _ => true,
    }
}
