//! Finds the types that a declaration spells.

use super::file::Decl;
use super::tree::{ExprKind, StmtKind, TypeKind, TypeRef};
use crate::Db;

/// Every type that a declaration's text spells, those inside others included.
pub fn written_types<'db>(db: &'db dyn Db, decl: Decl<'db>) -> Vec<&'db TypeRef> {
    let body = decl.body(db);
    let closures = || body.closures.values();
    let signatures =
        closures().map(|closure| &closure.signature).chain([&decl.header(db).signature]);
    let mut types: Vec<_> = signatures
        .flat_map(|signature| {
            signature.params.iter().filter_map(|param| param.ty.as_ref()).chain(&signature.result)
        })
        .collect();
    for expr in body.exprs.values() {
        match &expr.kind {
            ExprKind::Call(call) | ExprKind::New(call) => types.extend(&call.type_args),
            ExprKind::Claim(_, ty) => types.push(ty),
            _ => {}
        }
    }
    for code in closures().map(|closure| &closure.code).chain([&body.code]) {
        code.for_each_statement(|statement| {
            if let StmtKind::Let(_, ty, _) = &statement.kind {
                types.extend(ty.as_deref());
            }
        });
    }
    with_inner_types(types)
}

/// [`written_types`], and also those that no value has: bases, contracts, defaults and brands.
pub fn all_written_types<'db>(db: &'db dyn Db, decl: Decl<'db>) -> Vec<&'db TypeRef> {
    let header = decl.header(db);
    let mut types = written_types(db, decl);
    let defaults = header.signature.type_params.iter().filter_map(|param| param.default.as_ref());
    let mut others: Vec<_> = defaults.collect();
    if let Some(links) = &header.links {
        let of_base = links.base.iter().flat_map(|(_, args)| args);
        others.extend(links.extends.iter().chain(&links.implements).chain(of_base));
    }
    for ty in &types {
        if let TypeKind::Intersection(parts) = &ty.kind {
            others.extend(parts);
        }
    }
    types.extend(with_inner_types(others));
    types
}

fn with_inner_types(mut types: Vec<&TypeRef>) -> Vec<&TypeRef> {
    let mut next = 0;
    while let Some(&ty) = types.get(next) {
        next += 1;
        match &ty.kind {
            TypeKind::Named(_, _, parts) | TypeKind::Tuple(parts) | TypeKind::Union(parts) => {
                types.extend(parts)
            }
            TypeKind::Unsized(inner) | TypeKind::Readonly(inner) => types.push(inner),
            TypeKind::Function(params, result) => types.extend(params.iter().chain([&**result])),
            TypeKind::Object(fields) => types.extend(fields.iter().map(|(_, field)| field)),
            _ => {}
        }
    }
    types
}
