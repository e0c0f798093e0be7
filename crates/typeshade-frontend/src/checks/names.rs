//! Names that nothing else checks: those of imports, and those in code that is never compiled.

use rustc_hash::FxHashSet;
use typeshade_diagnostics::Code;
use typeshade_ir::Name;

use crate::context::Context;
use crate::scope::{Space, Symbol, exported_names, file_scope, imported_file, member_of};
use crate::syntax::{Decl, DeclKind, ExprKind, StmtKind, TypeKind, TypeRef, parse};
use crate::types::TypeScope;
use crate::{Db, predeclared, suggest};

/// TypeScript's own types, which an alias that only the host uses may name.
const HOST_TYPES: [&str; 14] = [
    "Partial",
    "Required",
    "Record",
    "Pick",
    "Omit",
    "Exclude",
    "Extract",
    "NonNullable",
    "Parameters",
    "ReturnType",
    "InstanceType",
    "Promise",
    "Map",
    "Set",
];

impl<'db> Context<'db> {
    /// Rule 3.9.
    pub fn check_link(&mut self, link: Decl<'db>) {
        let db = self.db;
        let Some(links) = &link.header(db).links else { return };
        let Some((specifier, node)) = &links.specifier else {
            if let Some(name) =
                links.original.as_ref().filter(|name| !file_scope(db, link.file(db)).declares(name))
            {
                self.report(
                    Code::UnknownName,
                    link.origin(),
                    format!("`{name}` is not declared"),
                    "export a name that this file declares",
                );
            }
            return;
        };
        let file = match imported_file(db, link) {
            Some(Ok(file)) if parse(db, file).is_shader => file,
            Some(Ok(file)) => {
                let remedy = "start it with `\"use typeshade\"`; a package names its shader files under the `typeshade` condition";
                self.report(
                    Code::Import,
                    link.at(*node),
                    format!("`{}` is not a shader file", file.path(db)),
                    remedy,
                );
                return;
            }
            other => {
                let reason = other.and_then(Result::err).unwrap_or_default();
                self.report(
                    Code::Import,
                    link.at(*node),
                    format!("`{specifier}` cannot be imported: {reason}"),
                    "name a shader file by a relative path or a package name",
                );
                return;
            }
        };
        let is_missing = |name: &&Name| {
            [Space::Value, Space::Type]
                .into_iter()
                .all(|space| member_of(db, Symbol::Module(file), name, space).is_none())
        };
        if let Some(name) = links.original.as_ref().filter(is_missing) {
            let remedy = match file_scope(db, file).declares(name) {
                true => "export it there".to_owned(),
                false => suggest::remedy(
                    name,
                    exported_names(db, file).iter().map(Name::as_str),
                    "declare and export it there",
                ),
            };
            self.report(
                Code::Import,
                link.origin(),
                format!("`{specifier}` does not export `{name}`"),
                remedy,
            );
        }
    }

    /// Looks for undeclared names in a declaration that may never be compiled (Rule 2.1).
    pub fn check_names(&mut self, decl: Decl<'db>) {
        let (db, body) = (self.db, decl.body(self.db));
        let scope = TypeScope::of(db, decl, Vec::new());
        let mut callees = FxHashSet::default();
        for expr in body.exprs.values() {
            if let ExprKind::Call(call) = &expr.kind {
                callees.insert(call.callee);
            }
        }
        for (id, expr) in body.exprs.iter() {
            if let ExprKind::Name(name) = &expr.kind
                && !predeclared::is_value(name)
                && scope.names.lookup(db, decl, name, Space::Value).is_none()
            {
                let known = typeshade_ir::Builtin::ALL
                    .iter()
                    .map(|builtin| builtin.name())
                    .chain(body.locals.values().map(|local| local.name.as_str()));
                let remedy = suggest::remedy(
                    name,
                    known.chain(scope.names.decls.iter().map(|decl| decl.name(db).as_str())),
                    "declare or import it",
                );
                let code =
                    if callees.contains(&id) { Code::UnknownFunction } else { Code::UnknownName };
                self.report(code, decl.at(expr.node), format!("`{name}` is not declared"), remedy);
            }
        }
        let own = [&decl.header(db).signature]
            .into_iter()
            .chain(body.closures.values().map(|closure| &closure.signature));
        let signatures: Vec<_> = own
            .chain(
                decl.parent(db)
                    .filter(|parent| parent.kind(db) == DeclKind::Class)
                    .map(|class| &class.header(db).signature),
            )
            .collect();
        for ty in written_types(db, decl) {
            let TypeKind::Named(path, name, _) = &ty.kind else { continue };
            let is_parameter = signatures
                .iter()
                .flat_map(|signature| &signature.type_params)
                .any(|param| param.name == *name);
            let is_declared = [Space::Type, Space::Value]
                .into_iter()
                .any(|space| self.lookup_path(&scope, path, name, space).is_some())
                || self.static_field(&scope, path, name).is_some()
                || body.locals.values().any(|local| local.name == *name)
                || !scope.names.nested_classes(db, name).is_empty();
            let for_the_host =
                decl.kind(db) == DeclKind::Alias && HOST_TYPES.contains(&name.as_str());
            if !(is_parameter || is_declared || for_the_host || predeclared::is_type(name)) {
                _ = self.unknown_type::<()>(&scope, name, decl.at(ty.node));
            }
        }
    }
}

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
            _ => {}
        }
    }
    types
}
