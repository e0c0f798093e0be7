//! The instance that `new` builds of a generic class when its arguments do not say (Rule 8.9).

use typeshade_ir::{Name, Type};

use crate::Db;
use crate::infer::context::Context;
use crate::infer::type_scope::TypeScope;
use crate::resolve::file_scope;
use crate::resolve::predeclared::Numeric;
use crate::syntax::{Decl, ExprKind, File, TypeKind, TypeRef, members, written_types};

fn name_of(ty: &TypeRef) -> Option<&Name> {
    if let TypeKind::Named(_, name, _) = &ty.kind { Some(name) } else { None }
}

/// The names that a declaration applies to type arguments, in its types and after `new`.
fn applications<'db>(
    db: &'db dyn Db,
    decl: Decl<'db>,
) -> impl Iterator<Item = (&'db Name, &'db [TypeRef])> {
    let annotations = written_types(db, decl).into_iter().filter_map(|ty| match &ty.kind {
        TypeKind::Named(_, name, args) => Some((name, &args[..])),
        _ => None,
    });
    let exprs = &decl.body(db).exprs;
    let built = exprs.values().filter_map(|expr| {
        let ExprKind::New(call) = &expr.kind else { return None };
        let (ExprKind::Name(name) | ExprKind::Member(_, name, _)) = &exprs[call.callee].kind else {
            return None;
        };
        Some((name, &call.type_args[..]))
    });
    annotations.chain(built).filter(|(_, args)| !args.is_empty())
}

/// The type arguments of a class, if a file writes exactly one list of them. A query, so that the
/// file is searched once for each class. If it is `for_numbers`, one must be numeric.
#[salsa::tracked(cycle_result = circular_instance)]
pub fn only_written_instance<'db>(
    db: &'db dyn Db,
    class: Decl<'db>,
    file: File,
    for_numbers: bool,
) -> Option<Vec<Type>> {
    let mut cx = Context::new(db);
    let is_numeric =
        |name: &Name| Numeric::named(name).is_some_and(|numeric| numeric.ty() != Type::BOOL);
    let outer = file_scope(db, file).decls.iter();
    let mut instances = Vec::new();
    for &decl in outer.flat_map(|decl| std::iter::once(decl).chain(members(db, *decl))) {
        let is_parameter = |name: &Name| {
            let around = [Some(decl), decl.parent(db)].into_iter().flatten();
            around
                .flat_map(|outer| &outer.header(db).signature.type_params)
                .any(|param| param.name == *name)
        };
        for (_, args) in applications(db, decl).filter(|(name, _)| *name == class.name(db)) {
            if args.iter().filter_map(name_of).any(is_parameter) {
                continue;
            }
            if for_numbers && !args.iter().filter_map(name_of).any(is_numeric) {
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
    _: Decl<'db>,
    _: File,
    _: bool,
) -> Option<Vec<Type>> {
    None
}
