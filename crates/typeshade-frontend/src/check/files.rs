//! What can be checked of a file without compiling a function.

use super::classes::check_class;
use super::names::{check_link, check_type_names};
use crate::Db;
use crate::faults::Found;
use crate::infer::Context;
use crate::resolve::{applies_mixin, file_scope, is_gradient, math_alias, names_of};
use crate::syntax::{Code, Decl, DeclKind, File, members};

/// Whether a declaration makes a global.
pub fn is_module_value<'db>(db: &'db dyn Db, decl: Decl<'db>) -> bool {
    match decl.kind(db) {
        DeclKind::Constant => {
            math_alias(db, decl).is_none() && !applies_mixin(db, decl) && !is_gradient(db, decl)
        }
        DeclKind::Field => decl.header(db).is_static,
        kind => matches!(kind, DeclKind::Variable | DeclKind::EnumMember),
    }
}

#[derive(PartialEq, salsa::SalsaValue)]
pub struct FileChecks<'db> {
    pub findings: Vec<Found>,
    /// Every declaration that has code.
    pub functions: Vec<Decl<'db>>,
}

fn check_value<'db>(cx: &mut Context<'db>, decl: Decl<'db>) {
    let db = cx.db;
    // A parameter's default is resolved with its constructor.
    if !decl.header(db).from_parameter {
        cx.findings.extend_from_slice(&names_of(db, decl).findings);
    }
    if is_module_value(db, decl) {
        _ = cx.global(decl);
    }
}

/// Checks a file's imports, classes and values. It reads no function's body.
#[salsa::tracked]
pub fn check_file<'db>(db: &'db dyn Db, file: File) -> FileChecks<'db> {
    let mut cx = Context::new(db);
    let scope = file_scope(db, file);
    cx.findings.extend_from_slice(&scope.findings);
    let mut functions = Vec::new();
    for &decl in &scope.decls {
        match decl.kind(db) {
            DeclKind::Function => functions.push(decl),
            DeclKind::Alias => check_type_names(&mut cx, decl),
            DeclKind::Import | DeclKind::Export | DeclKind::ExportAll => check_link(&mut cx, decl),
            DeclKind::Class | DeclKind::Mixin => check_members(&mut cx, decl, &mut functions),
            _ if is_module_value(db, decl) => check_value(&mut cx, decl),
            _ if is_gradient(db, decl) => functions.push(decl),
            _ => {}
        }
    }
    FileChecks { findings: cx.findings, functions }
}

fn check_members<'db>(cx: &mut Context<'db>, class: Decl<'db>, functions: &mut Vec<Decl<'db>>) {
    let db = cx.db;
    if class.kind(db) == DeclKind::Class {
        _ = check_class(cx, class);
    }
    // The fields of a generic class are only typed when it is used.
    let is_generic = !class.header(db).signature.type_params.is_empty();
    for &member in members(db, class) {
        if member.kind(db) != DeclKind::Field {
            functions.push(member);
            continue;
        }
        check_value(cx, member);
        if is_generic && !member.header(db).is_static {
            check_type_names(cx, member);
        }
    }
}

/// The undeclared names of a function that no call compiles (Rule 2.1).
#[salsa::tracked(returns(deref))]
pub fn unknown_names<'db>(db: &'db dyn Db, decl: Decl<'db>) -> Vec<Found> {
    let mut cx = Context::new(db);
    if decl.body(db).code != Code::Absent {
        cx.findings.extend_from_slice(&names_of(db, decl).findings);
        check_type_names(&mut cx, decl);
    }
    cx.findings
}
