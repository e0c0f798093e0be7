//! Checks of a function's body that [`verify`] leaves out.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use typeshade_ir::*;

use super::checked::{Checked, ensure};

/// Checks that every id names something in the function, so that nothing later panics on one.
pub(super) fn ids(function: &Function) -> Checked {
    let is_expr = |id: &ExprId| (id.into_raw().into_u32() as usize) < function.exprs.len();
    let is_local = |id: &LocalId| (id.into_raw().into_u32() as usize) < function.locals.len();
    let are_statements = |block: &[Stmt]| {
        let mut fits = true;
        walk_statements(block, &mut |stmt| {
            stmt.kind.for_each_expr(|id| fits &= is_expr(id));
            if let StmtKind::Let(local, _) | StmtKind::Push(local, _) = &stmt.kind {
                fits &= is_local(local);
            }
        });
        fits
    };
    let mut fits = function.params.iter().all(is_local) && are_statements(&function.body);
    for Expr { kind, .. } in function.exprs.values() {
        kind.for_each_operand(|id| fits &= is_expr(id));
        match kind {
            ExprKind::Local(local) => fits &= is_local(local),
            ExprKind::Sequence(block, _) => fits &= are_statements(block),
            _ => {}
        }
    }
    ensure(fits, || "it names an expression or a local that it does not have".into())
}

/// Checks what a function does with globals, textures and types that cannot be copied.
pub(super) fn uses(module: &Module, function: &Function) -> Checked {
    let mut checked = copies(function);
    let mut compared = FxHashSet::default();
    function.walk_exprs(&function.body, &mut |_, Expr { kind, ty, .. }| {
        let own = match kind {
            ExprKind::Global(global) if compared.insert(Arc::as_ptr(global)) => {
                let is_declared = module.globals[&global.id].global.kind == global.kind;
                ensure(is_declared, || format!("`{}` is not what it is declared as", global.name))
            }
            ExprKind::Builtin(builtin, args) => operands(function, *builtin, args, ty),
            ExprKind::Construct(_) | ExprKind::Conditional(..) if !function.is_kernel() => {
                ensure(ty.is_value(), || format!("`{ty}` cannot be made"))
            }
            _ => Ok(()),
        };
        if checked.is_ok() {
            checked = own;
        }
    });
    checked
}

/// Only a kernel function has arrays of its own that lack a size, and no tier runs one as it is.
fn copies(function: &Function) -> Checked {
    let Signature { params, result, .. } = &*function.signature;
    let is_handle = |ty: &Type| ty.contents().contains(Contents::HANDLE);
    let mut fits = *result == Type::Void || result.is_value();
    for Param { ty, passing, .. } in params {
        fits &= ty.is_value()
            || if *passing == Passing::Value { is_handle(ty) } else { *ty != Type::Void };
    }
    walk_statements(&function.body, &mut |stmt| match stmt.kind {
        StmtKind::Let(local, value) => {
            let ty = &function[local].ty;
            fits &= ty.is_value() || (is_handle(ty) && value.is_some());
        }
        StmtKind::Log(_, ref args) => fits &= args.iter().all(|arg| is_loggable(function, arg)),
        StmtKind::Assign(place, ..) => fits &= function[place].ty.is_value(),
        _ => {}
    });
    ensure(fits || function.is_kernel(), || "it copies or logs something that is no value".into())
}

fn is_loggable(function: &Function, arg: &LogArg) -> bool {
    match arg {
        LogArg::Label(_) | LogArg::Value(_) => true,
        LogArg::List(array, length) => {
            matches!(function[*array].ty, Type::Array(_)) && function[*length].ty == Type::U32
        }
        LogArg::Template(parts) => parts.iter().all(|part| is_loggable(function, part)),
    }
}

fn operands(function: &Function, builtin: Builtin, args: &[ExprId], result: &Type) -> Checked {
    let types = || args.iter().map(|arg| &function[*arg].ty);
    let lanes = || types().chain([result]).filter_map(Type::scalar);
    let fits = match builtin.shape() {
        Shape::Texture => {
            let texture =
                types().find_map(|ty| if let Type::Texture(ty) = ty { Some(*ty) } else { None });
            texture.zip(texture.and_then(|ty| ty.signature(builtin))).is_some_and(
                |(ty, (roles, _))| {
                    roles.iter().zip(types()).all(|(role, given)| ty.takes(*role, given))
                },
            )
        }
        Shape::Bitcast => lanes().all(|lane| lane != Scalar::F64),
        Shape::Refract => lanes().all(|lane| lane == Scalar::F32),
        Shape::Geometric(..) if builtin == Builtin::Cross => result.lane_count() == 3,
        Shape::Mask => types().all(|ty| ty.lanes().is_some()),
        Shape::UniformLoad => result.is_value(),
        _ => true,
    };
    ensure(fits, || format!("`{}` does not take such operands", builtin.name()))
}
