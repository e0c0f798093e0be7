//! The instance that `new` builds of a generic class when its arguments do not say (Rule 8.9).

use typeshade_ir::Type;

use crate::Db;
use crate::checks::names::written_types;
use crate::context::Context;
use crate::predeclared::numeric_type;
use crate::scope::file_scope;
use crate::syntax::{ExprKind, File, TypeKind, TypeRef, members};
use crate::types::{Applied, TypeScope};

/// The type arguments of a class, if a file writes exactly one list of them. A query, so that the
/// file is searched once for each class. If it is `for_numbers`, one must be numeric.
#[salsa::tracked(cycle_result = circular_instance)]
pub fn only_written_instance<'db>(
    db: &'db dyn Db,
    class: Applied<'db>,
    file: File,
    for_numbers: bool,
) -> Option<Vec<Type>> {
    let (mut cx, class) = (Context::new(db, class.world(db)), class.decl(db));
    let outer = file_scope(db, file).decls.iter();
    let mut instances = Vec::new();
    for &decl in outer.flat_map(|decl| std::iter::once(decl).chain(members(db, *decl))) {
        let annotations = written_types(db, decl).into_iter().filter_map(|ty| match &ty.kind {
            TypeKind::Named(_, name, args) => Some((name, &args[..])),
            _ => None,
        });
        let exprs = &decl.body(db).exprs;
        let built = exprs.values().filter_map(|expr| {
            let ExprKind::New(call) = &expr.kind else { return None };
            let (ExprKind::Name(name) | ExprKind::Member(_, name, _)) = &exprs[call.callee].kind
            else {
                return None;
            };
            Some((name, &call.type_args[..]))
        });
        for (_, args) in annotations
            .chain(built)
            .filter(|(name, args)| *name == class.name(db) && !args.is_empty())
        {
            let is_numeric = |arg: &TypeRef| matches!(&arg.kind, TypeKind::Named(_, name, _) if name != "bool" && numeric_type(name).is_some());
            let is_parameter = |arg: &TypeRef| {
                [Some(decl), decl.parent(db)].into_iter().flatten().flat_map(|outer| &outer.header(db).signature.type_params).any(|param| matches!(&arg.kind, TypeKind::Named(_, name, _) if *name == param.name))
            };
            if args.iter().any(is_parameter) {
                continue;
            }
            if for_numbers && !args.iter().any(is_numeric) {
                return None;
            }
            let scope = TypeScope::of(db, decl, Vec::new());
            instances.extend(cx.type_arguments(&scope, class, args, class.origin()));
        }
    }
    instances.dedup();
    instances.pop().filter(|_| instances.is_empty())
}

fn circular_instance<'db>(
    _: &'db dyn Db,
    _: salsa::Id,
    _: Applied<'db>,
    _: File,
    _: bool,
) -> Option<Vec<Type>> {
    None
}
