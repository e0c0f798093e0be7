//! Folds what is known at compile time, and refuses constants that have no value (Rule 7.4).

use std::borrow::Cow;

use typeshade_diagnostics::{Code, Origin};
use typeshade_ir::{BinaryOp, Effect, Effects, ExprId, ExprKind, Literal, Type, Value, eval};

use super::{Infer, Typed};
use crate::context::{Checked, Reported};
use crate::limits;

fn part(whole: Cow<'_, Value>, position: usize) -> Option<Cow<'_, Value>> {
    match whole {
        Cow::Borrowed(whole) => whole.parts().get(position).map(Cow::Borrowed),
        Cow::Owned(whole) => whole.parts().get(position).cloned().map(Cow::Owned),
    }
}

impl Infer<'_> {
    /// The value of an expression, if it is constant.
    pub(super) fn constant(&self, id: ExprId) -> Option<Cow<'_, Value>> {
        let expr = &self.f[id];
        typeshade_ir::with_stack(|| match &expr.kind {
            ExprKind::Literal(literal) => Some(Cow::Owned((*literal).into())),
            ExprKind::Global(global) => global.constant().map(Cow::Borrowed),
            ExprKind::Local(local) => self.known(*local)?.value.as_ref().map(Cow::Borrowed),
            ExprKind::Field(base, position) => part(self.constant(*base)?, *position as usize),
            ExprKind::Index(base, index) => {
                part(self.constant(*base)?, self.constant_integer(*index)?.try_into().ok()?)
            }
            ExprKind::Swizzle(base, lanes) => {
                let whole = self.constant(*base)?;
                let mut picked = lanes.iter().map(|lane| whole.parts()[usize::from(*lane)].clone());
                Some(Cow::Owned(match expr.ty.part_count() {
                    Some(count) => Value::Composite(picked.take(count as usize).collect()),
                    None => picked.next()?,
                }))
            }
            ExprKind::Construct(args) if expr.ty.is_value() && limits::fits(&expr.ty) => {
                Some(Cow::Owned(eval::construct(&expr.ty, &self.constants(args)?)))
            }
            _ => self.folded.get(&id).map(Cow::Borrowed),
        })
    }

    pub(super) fn constants(&self, ids: &[ExprId]) -> Option<Vec<Value>> {
        ids.iter().map(|id| self.constant(*id).map(Cow::into_owned)).collect()
    }

    pub(super) fn constant_literal(&self, id: ExprId) -> Option<Literal> {
        self.constant(id)?.literal()
    }

    pub(super) fn constant_integer(&self, id: ExprId) -> Option<i64> {
        self.constant_literal(id)?.as_integer()
    }

    /// Whether a constant still has an index to check, as `rows[i].length` has (Rule 11.21).
    pub(super) fn checks_index(&self, id: ExprId) -> bool {
        self.gathered.has_checked_constant
            && Effects::of_expr(&self.f, id).flags.contains(Effect::MAY_TRAP)
    }

    /// The value of a constant, if that can take its place.
    pub(super) fn replaceable(&self, typed: Typed) -> Option<Value> {
        let is_replaceable = typed.constant && !self.checks_index(typed.id);
        is_replaceable.then(|| self.constant(typed.id))?.map(Cow::into_owned)
    }

    /// Whether a constant operand has a lane that passes a test.
    pub(super) fn has_lane(&self, operand: Typed, test: impl Fn(f64) -> bool) -> bool {
        operand.constant
            && self
                .constant(operand.id)
                .is_some_and(|value| value.any_lane(|lane| test(lane.to_f64())))
    }

    /// Works out an operation on constants. It stays as written if that names a constant and means
    /// the same on every target; otherwise its value replaces it.
    pub(super) fn fold(&mut self, id: ExprId) -> Checked<Typed> {
        let (expr, mut operands) = (&self.f[id], Vec::new());
        expr.kind.for_each_operand(|operand| operands.push(*operand));
        let Some(values) = self.constants(&operands) else { return Ok(Typed::plain(id)) };
        let (value, exact) = match expr.kind {
            ExprKind::Unary(op, _) => {
                let value = eval::unary(op, &values[0]);
                let wraps = value.any_lane(|lane| lane == Literal::I32(i32::MIN));
                (value, !wraps)
            }
            ExprKind::Binary(op, ..) => {
                let value = eval::binary(op, &values[0], &values[1]);
                let exact = is_exact(op, &values[0], &values[1], &value);
                (value, exact)
            }
            ExprKind::Convert(_) => {
                let value = eval::convert(&values[0], &expr.ty);
                let same = value.literal().map(Literal::to_f64)
                    == values[0].literal().map(Literal::to_f64);
                (value, same && matches!(expr.ty, Type::Scalar(_)))
            }
            ExprKind::Builtin(builtin, _) if builtin.is_pure() => {
                (eval::builtin(builtin, &values, &expr.ty), false)
            }
            _ => return Ok(Typed::plain(id)),
        };
        let (ty, at) = (expr.ty.clone(), expr.origin);
        let reinterprets =
            matches!(expr.kind, ExprKind::Builtin(typeshade_ir::Builtin::Bitcast, _));
        let non_finite = |value: &Value| value.any_lane(|lane| !lane.to_f64().is_finite());
        if non_finite(&value) && !reinterprets && !values.iter().any(non_finite) {
            let remedy =
                "keep its operands within the operation's domain, and its result within ±3.4e38";
            return self.fail(Code::TypeMismatch, at, "the constant has no finite value", remedy);
        }
        let names_constant =
            operands.iter().any(|operand| !matches!(self.f[*operand].kind, ExprKind::Literal(_)));
        let id = match self.checks_index(id) || exact && names_constant && !non_finite(&value) {
            true => {
                self.folded.insert(id, value);
                id
            }
            false => self.f.constant(&value, &ty, at),
        };
        Ok(Typed { constant: true, ..Typed::plain(id) })
    }

    pub(super) fn zero_divisor(&mut self, at: Origin) -> Reported {
        self.cx.report(
            Code::TypeMismatch,
            at,
            "the divisor is zero",
            "divide by a value that is not zero",
        )
    }

    pub(super) fn bad_shift(&mut self, at: Origin) -> Reported {
        self.cx.report(
            Code::TypeMismatch,
            at,
            "the shift count is outside 0 to 31",
            "shift by less than the 32 bits of the value",
        )
    }
}

/// Whether every target is bound to give an operator's result, without wrapping on the way.
fn is_exact(op: BinaryOp, left: &Value, right: &Value, result: &Value) -> bool {
    let (Some(a), Some(b), Some(result)) = (left.literal(), right.literal(), result.literal())
    else {
        return false;
    };
    let Some(((a, b), result)) = a.as_integer().zip(b.as_integer()).zip(result.as_integer()) else {
        return !matches!(op, BinaryOp::Divide | BinaryOp::Remainder)
            && !matches!(a, Literal::F64(_));
    };
    match op {
        BinaryOp::Add => a + b == result,
        BinaryOp::Subtract => a - b == result,
        BinaryOp::Multiply => a.checked_mul(b) == Some(result),
        BinaryOp::Divide | BinaryOp::Remainder => b != -1,
        BinaryOp::ShiftLeft => a << b == result,
        _ => true,
    }
}
