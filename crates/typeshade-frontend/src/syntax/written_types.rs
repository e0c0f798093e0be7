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
