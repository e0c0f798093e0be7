//! Numbers, and the expressions that a shader compiler would evaluate by rules of its own.

use typeshade_ir::*;

/// Appends a whole number.
#[inline]
pub(crate) fn write_integer(out: &mut String, number: i64) {
    match u8::try_from(number) {
        Ok(digit @ ..10) => out.push((b'0' + digit).into()),
        _ => out.push_str(itoa::Buffer::new().format(number)),
    }
}

/// Appends the shortest digits that give a finite `f32` back, always with a point or an exponent.
pub(crate) fn write_float(out: &mut String, number: f32) {
    // Targets read a double and then round it. For these two the shortest digits would overflow, or
    // be rounded twice to a neighbour.
    const NEED_ALL_DIGITS: [u32; 2] = [f32::MAX.to_bits(), 0x15ae_43fd];
    let whole = number as u16;
    if f32::from(whole).to_bits() == number.to_bits() {
        write_integer(out, whole.into());
        return out.push_str(".0");
    }
    let mut buffer = zmij::Buffer::new();
    out.push_str(if NEED_ALL_DIGITS.contains(&number.abs().to_bits()) {
        buffer.format_finite(f64::from(number))
    } else {
        buffer.format_finite(number)
    });
}

/// Whether an expression needs nothing but literals and module constants.
#[inline]
fn is_constant(function: &Function, id: ExprId) -> bool {
    match &function[id].kind {
        ExprKind::Literal(_) => true,
        ExprKind::Local(_) | ExprKind::Call(..) | ExprKind::Sequence(..) => false,
        ExprKind::Global(global) => global.constant().is_some(),
        _ => with_stack(|| has_constant_operands(function, id)),
    }
}

fn has_constant_operands(function: &Function, id: ExprId) -> bool {
    let constant = |id: &ExprId| is_constant(function, *id);
    match &function[id].kind {
        // Chains lean left, so the right side settles it sooner.
        ExprKind::Binary(_, left, right) | ExprKind::Index(left, right) => {
            constant(right) && constant(left)
        }
        ExprKind::Builtin(Builtin::ArrayLength, _) => function.as_literal(id).is_some(),
        ExprKind::Builtin(builtin, args) => args.iter().all(constant) && builtin.is_pure(),
        kind => {
            let mut all = true;
            kind.for_each_operand(|operand| all = all && constant(operand));
            all
        }
    }
}

/// The value that the CPU gives a constant expression. An index out of range is clamped.
#[inline]
pub fn constant_value(function: &Function, id: ExprId) -> Option<Value> {
    if is_constant(function, id) { evaluate(function, id) } else { None }
}

/// The value of an operation on constants, which a target would compute by rules of its own. A
/// constructor or a part of a named constant reads better as it stands, and is safe.
#[inline]
pub fn folded(function: &Function, id: ExprId) -> Option<Value> {
    use ExprKind::{Binary, Builtin, Conditional, Convert, Unary};
    let computes = matches!(
        function[id].kind,
        Unary(..) | Binary(..) | Conditional(..) | Convert(_) | Builtin(..)
    );
    if computes && has_constant_operands(function, id) { evaluate(function, id) } else { None }
}

/// Whether a shift count is below 32 by its very form.
pub fn is_short_shift(function: &Function, count: ExprId) -> bool {
    let is_below = |id, limit| {
        constant_value(function, id)
            .is_some_and(|value| !value.any_lane(|lane| lane.bits() >= limit))
    };
    let count = function.bare(count);
    match function[count].kind {
        ExprKind::Binary(BinaryOp::And, left, right) => is_below(right, 32) || is_below(left, 32),
        ExprKind::Binary(BinaryOp::Remainder, _, right) => {
            function[count].ty.scalar() == Some(Scalar::U32) && is_below(right, 33)
        }
        ExprKind::Convert(inner) if function[inner].ty.scalar() == Some(Scalar::I32) => {
            is_short_shift(function, inner)
        }
        _ => is_below(count, 32),
    }
}

fn evaluate(function: &Function, id: ExprId) -> Option<Value> {
    let value = |id: &ExprId| with_stack(|| evaluate(function, *id));
    let values = |args: &Args| args.iter().map(value).collect::<Option<Vec<_>>>();
    let Expr { kind, ty, .. } = &function[id];
    Some(match kind {
        ExprKind::Literal(literal) => (*literal).into(),
        ExprKind::Global(global) => global.constant()?.clone(),
        ExprKind::Field(base, position) => value(base)?.parts().get(*position as usize)?.clone(),
        ExprKind::Index(base, index) => {
            let position = value(index)?.literal()?.as_integer()?.max(0) as usize;
            let base = value(base)?;
            base.parts().get(position).or(base.parts().last())?.clone()
        }
        ExprKind::Swizzle(base, lanes) => {
            let base = value(base)?;
            let lanes = lanes[..usize::from(ty.lanes()?.0)].iter();
            let picked: Vec<_> = lanes.map(|at| base.parts()[usize::from(*at)].clone()).collect();
            if let [lane] = &picked[..] { lane.clone() } else { Value::Composite(picked) }
        }
        ExprKind::Unary(op, operand) => eval::unary(*op, &value(operand)?),
        ExprKind::Binary(op, left, right) => eval::binary(*op, &value(left)?, &value(right)?),
        ExprKind::Conditional(condition, then, otherwise) => {
            value(if value(condition)? == Literal::Bool(true).into() { then } else { otherwise })?
        }
        ExprKind::Construct(args) => eval::construct(ty, &values(args)?),
        ExprKind::Convert(operand) => eval::convert(&value(operand)?, ty),
        ExprKind::Builtin(Builtin::ArrayLength, _) => function.as_literal(id)?.into(),
        ExprKind::Builtin(builtin, args) => eval::builtin(*builtin, &values(args)?, ty),
        ExprKind::Known(operand, _) => value(operand)?,
        ExprKind::Local(_)
        | ExprKind::Call(..)
        | ExprKind::Sequence(..)
        | ExprKind::Bounded(..) => return None,
    })
}
