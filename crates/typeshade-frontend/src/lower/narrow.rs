//! Rules 4.7 and 4.9: the IR only moves and converts narrow lanes, so each operation on `f16` becomes one on
//! `f32` whose result is rounded.

use typeshade_ir::{
    Expr, ExprId, ExprKind, Function, Scalar, Stmt, StmtKind, Type, walk_statements_mut,
};

fn is_narrow(ty: &Type) -> bool {
    ty.scalar().and_then(Scalar::narrow).is_some()
}

/// The value of an element, which is an `i32` if that is a narrow integer.
pub fn as_read(function: &mut Function, element: ExprId) -> ExprId {
    if function[element].ty.scalar() == Some(Scalar::F16) {
        element
    } else {
        function.widen(element)
    }
}

/// Adds the conversions that the typed tree leaves unsaid. No place changes its id.
pub fn compute_with_wide_lanes(function: &mut Function) {
    if !function.exprs.values().any(|expr| is_narrow(&expr.ty)) {
        return;
    }
    let mut body = std::mem::take(&mut function.body);
    convert_stored_values(function, &mut body);
    function.body = body;
    for id in ids(function) {
        if let ExprKind::Sequence(block, value) = &mut function[id].kind {
            let value = *value;
            let mut block = std::mem::take(block);
            convert_stored_values(function, &mut block);
            function[id].kind = ExprKind::Sequence(block, value);
        }
    }
    ids(function).into_iter().for_each(|id| widen_operation(function, id));
}

fn ids(function: &Function) -> Vec<ExprId> {
    function.exprs.iter().map(|(id, _)| id).collect()
}

fn convert_stored_values(function: &mut Function, block: &mut [Stmt]) {
    walk_statements_mut(block, &mut |stmt| {
        if let StmtKind::Assign(place, op, value) = &mut stmt.kind
            && let Some(lane @ Scalar::Narrow(_)) = function[*place].ty.scalar()
        {
            // Only a fold's own total keeps its operator, and naming that twice does nothing.
            if let Some(op) = op.take() {
                let old = function.duplicate(*place);
                *value = function.binary(op, old, *value);
            }
            *value = function.convert(*value, lane);
        }
    });
}

fn widen_operation(function: &mut Function, id: ExprId) {
    let computes = match function[id].kind {
        ExprKind::Builtin(builtin, _) => !builtin.takes_place(),
        ExprKind::Convert(operand) => return convert_in_steps(function, id, operand),
        ExprKind::Unary(..) | ExprKind::Binary(..) => true,
        _ => false,
    };
    if !computes {
        return;
    }
    let Expr { mut kind, ty, origin } = function[id].clone();
    kind.for_each_operand_mut(|operand| *operand = function.widen(*operand));
    function[id].kind = match is_narrow(&ty) {
        true => ExprKind::Convert(function.add(kind, ty.with_scalar(Scalar::F32), origin)),
        false => kind,
    };
}

/// A narrow lane becomes only its wide type, and only an `f32` becomes an `f16`.
fn convert_in_steps(function: &mut Function, id: ExprId, operand: ExprId) {
    let to = function[id].ty.scalar();
    let step = match function[operand].ty.scalar() {
        Some(from) if Some(from.wide()) == to => operand,
        _ => function.widen(operand),
    };
    let step = if to == Some(Scalar::F16) { function.convert(step, Scalar::F32) } else { step };
    function[id].kind = ExprKind::Convert(step);
}
