//! The constant operands that a target would refuse, or that leave an operation without a value.

use std::ops::RangeInclusive;

use typeshade_diagnostics::Origin;
use typeshade_ir::{BinaryOp, Builtin, Scalar, Shape, TextureOperand, Type, Value, eval};

use crate::faults::{Found, NumberFault};
use crate::typed::{ExprId, ExprKind, Tree};

const WORD_BITS: i64 = 32;
const CHANNELS: RangeInclusive<i64> = 0..=3;

/// Adds the faults of all the constants in a tree.
pub fn check(tree: &Tree, findings: &mut Vec<Found>) {
    for id in tree.expr_ids() {
        if let Some((origin, fault)) = operand_fault(tree, id).or_else(|| result_fault(tree, id)) {
            findings.push(Found::new(origin, fault));
        }
    }
}

/// The fault of a constant index, if the array has no such element. Code for a parameter without a
/// length may test the length first, so there the upper bound is left to the run.
pub fn missing_element(tree: &Tree, base: ExprId, position: f64) -> Option<NumberFault> {
    let ty = tree.ty(base);
    let length =
        ty.part_count().filter(|_| !tree.is_written_unsized(base) && ty.stack_items().is_none());
    let length = f64::from(length.unwrap_or(u32::MAX));
    let exists = position.fract() == 0.0 && (0.0..length).contains(&position);
    (!exists).then(|| NumberFault::NoSuchElement { ty: ty.clone(), position, last: length - 1.0 })
}

fn has_lane(tree: &Tree, operand: ExprId, test: impl Fn(f64) -> bool) -> bool {
    tree.value(operand).is_some_and(|value| value.any_lane(|lane| test(lane.to_f64())))
}

fn operand_fault(tree: &Tree, id: ExprId) -> Option<(Origin, NumberFault)> {
    let expr = &tree[id];
    match expr.kind {
        ExprKind::Binary(BinaryOp::Divide | BinaryOp::Remainder, _, divisor) => {
            has_lane(tree, divisor, |lane| lane == 0.0)
                .then(|| (tree[divisor].origin, NumberFault::ZeroDivisor))
        }
        ExprKind::Binary(BinaryOp::ShiftLeft | BinaryOp::ShiftRight, _, count) => {
            has_lane(tree, count, |lane| lane >= WORD_BITS as f64)
                .then(|| (tree[count].origin, NumberFault::ShiftCount))
        }
        ExprKind::Index(base, index) => {
            Some((tree[index].origin, missing_element(tree, base, tree.integer(index)? as f64)?))
        }
        ExprKind::Convert(operand) if matches!(*tree.ty(operand), Type::F32 | Type::F64) => {
            let range = match expr.ty {
                Type::U32 => 0.0..=f64::from(u32::MAX),
                Type::I32 => f64::from(i32::MIN)..=f64::from(i32::MAX),
                _ => return None,
            };
            has_lane(tree, operand, |lane| !range.contains(&lane.trunc()))
                .then(|| (expr.origin, NumberFault::CastOutOfRange { to: expr.ty.clone() }))
        }
        ExprKind::Builtin(builtin, operands) if builtin.shape() == Shape::Texture => {
            texture_fault(tree, builtin, &tree[operands])
        }
        ExprKind::Builtin(builtin, operands) => {
            Some((expr.origin, builtin_fault(tree, builtin, &tree[operands])?))
        }
        _ => None,
    }
}

fn builtin_fault(tree: &Tree, builtin: Builtin, operands: &[ExprId]) -> Option<NumberFault> {
    let holds_in_a_lane = |op, left: ExprId, right: ExprId| {
        let values = (tree.ty(left) == tree.ty(right))
            .then(|| tree.value(left).zip(tree.value(right)))
            .flatten();
        values.is_some_and(|(left, right)| {
            eval::binary(op, &left, &right).any_lane(|lane| lane.bits() != 0)
        })
    };
    match (builtin, operands) {
        (Builtin::Clamp, &[_, low, high]) => {
            holds_in_a_lane(BinaryOp::Greater, low, high).then_some(NumberFault::ReversedBounds)
        }
        (Builtin::Smoothstep, &[low, high, _]) => {
            holds_in_a_lane(BinaryOp::Equal, low, high).then_some(NumberFault::EqualEdges)
        }
        (Builtin::Mod, &[_, divisor]) => {
            has_lane(tree, divisor, |lane| lane == 0.0).then_some(NumberFault::ZeroDivisor)
        }
        (Builtin::ExtractBits | Builtin::InsertBits, &[.., offset, count]) => {
            (tree.integer(offset)? + tree.integer(count)? > WORD_BITS)
                .then_some(NumberFault::BitFieldTooWide)
        }
        _ => None,
    }
}

fn texture_fault(
    tree: &Tree,
    builtin: Builtin,
    operands: &[ExprId],
) -> Option<(Origin, NumberFault)> {
    let texture = operands.iter().find_map(|operand| match tree.ty(*operand) {
        Type::Texture(texture) => Some(texture),
        _ => None,
    });
    let (roles, _) = texture?.signature(builtin)?;
    roles.iter().zip(operands).find_map(|(role, operand)| {
        let fault = match (role, tree.integer(*operand)) {
            (TextureOperand::Texel, _) => return None,
            (_, Some(..0)) => NumberFault::NegativeTextureIndex,
            (TextureOperand::Component, channel)
                if !channel.is_some_and(|channel| CHANNELS.contains(&channel)) =>
            {
                NumberFault::VaryingChannel
            }
            _ => return None,
        };
        Some((tree[*operand].origin, fault))
    })
}

/// An operation that makes something infinite, or NaN, of finite operands.
fn result_fault(tree: &Tree, id: ExprId) -> Option<(Origin, NumberFault)> {
    let expr = &tree[id];
    let computes = match expr.kind {
        ExprKind::Builtin(builtin, _) => builtin != Builtin::Bitcast,
        ExprKind::Binary(..) | ExprKind::Convert(_) | ExprKind::Power(..) => true,
        _ => false,
    };
    let is_finite = |value: &Value| !value.any_lane(|lane| !lane.to_f64().is_finite());
    if !computes
        || !tree.is_constant(id)
        || !expr.ty.scalar().is_some_and(Scalar::is_float)
        || is_finite(&*tree.value(id)?)
    {
        return None;
    }
    let mut has_finite_operands = true;
    tree.for_each_constant_operand(id, |operand| {
        has_finite_operands &= tree.value(operand).is_some_and(|value| is_finite(&value));
    });
    has_finite_operands.then_some((expr.origin, NumberFault::NotFinite))
}
