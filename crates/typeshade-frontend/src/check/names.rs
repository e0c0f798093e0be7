//! Names that nothing else checks: those of imports, and the types in code that is never compiled.

use typeshade_ir::Name;

use crate::faults::{NameFault, Suggestion};
use crate::infer::{Context, TypeScope};
use crate::resolve::{
    Space, Symbol, exported_names, file_scope, imported_file, is_type_parameter, member_of,
    predeclared,
};
use crate::syntax::{Decl, DeclKind, File, TypeKind, is_shader, written_types};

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

/// Whether a plain TypeScript file exports a name as something that a shader can use.
fn is_data(cx: &mut Context<'_>, file: File, name: &Name) -> bool {
    let found = |space| member_of(cx.db, Symbol::Module(file), name, space);
    match found(Space::Value).or_else(|| found(Space::Type)) {
        Some(Ok(Symbol::Decl(decl))) if decl.kind(cx.db) == DeclKind::Constant => {
            cx.silently(|cx| cx.global(decl).is_ok())
        }
        found => matches!(found, Some(Ok(_))),
    }
}

/// Rule 3.9.
pub fn check_link<'db>(cx: &mut Context<'db>, link: Decl<'db>) {
    let db = cx.db;
    let Some(links) = &link.header(db).links else { return };
    let Some((specifier, node)) = links.specifier.clone() else {
        if let Some(name) =
            links.original.clone().filter(|name| !file_scope(db, link.file(db)).declares(name))
        {
            cx.report(link.origin(), NameFault::ExportOfNothing { name });
        }
        return;
    };
    let file = match imported_file(db, link) {
        Some(Ok(file)) if is_shader(db, file) => file,
        Some(Ok(file))
            if links.original.is_some()
                || exported_names(db, file).iter().all(|name| is_data(cx, file, name)) =>
        {
            file
        }
        Some(Ok(file)) => {
            cx.report(link.at(node), NameFault::NotAShader { path: file.path(db).clone() });
            return;
        }
        other => {
            let reason = other.and_then(Result::err).unwrap_or_default().to_owned();
            cx.report(link.at(node), NameFault::NotImportable { specifier, reason });
            return;
        }
    };
    let is_missing = |name: &Name| {
        [Space::Value, Space::Type]
            .into_iter()
            .all(|space| member_of(db, Symbol::Module(file), name, space).is_none())
    };
    let fault = match links.original.clone().filter(is_missing) {
        None => match links
            .original
            .clone()
            .filter(|name| !is_shader(db, file) && !is_data(cx, file, name))
        {
            Some(name) => NameFault::NotInPlainFile { name, path: file.path(db).clone() },
            None => return,
        },
        Some(name) if file_scope(db, file).declares(&name) => {
            NameFault::KeptPrivate { specifier, name }
        }
        Some(name) => {
            let suggestion =
                Suggestion::of(&name, exported_names(db, file).iter().map(Name::as_str));
            NameFault::NotExported { specifier, name, suggestion }
        }
    };
    cx.report(link.origin(), fault);
}

/// Looks for undeclared types in a declaration that may never be compiled (Rule 2.1).
pub fn check_type_names<'db>(cx: &mut Context<'db>, decl: Decl<'db>) {
    let db = cx.db;
    let scope = TypeScope::of(db, decl, Vec::new());
    for ty in written_types(db, decl) {
        let TypeKind::Named(path, name, _) = &ty.kind else { continue };
        let is_known = predeclared::is_type(name)
            || is_type_parameter(db, decl, name)
            || [Space::Type, Space::Value]
                .into_iter()
                .any(|space| cx.lookup_path(&scope, path, name, space).is_some())
            || cx.static_field(&scope, path, name).is_some()
            || decl.body(db).locals.values().any(|local| local.name == *name)
            || !scope.names.nested_classes(db, name).is_empty()
            || decl.kind(db) == DeclKind::Alias && HOST_TYPES.contains(&name.as_str());
        if !is_known {
            _ = cx.unknown_type::<()>(&scope, name, decl.at(ty.node));
        }
    }
}
