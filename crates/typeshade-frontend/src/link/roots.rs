//! What a file has to offer, and what can be checked of it without compiling a function.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use typeshade_diagnostics::Finding;
use typeshade_ir::{FuncId, Global, Name};

use crate::Db;
use crate::classes::{Owner, applies_mixin};
use crate::context::Context;
use crate::facts::World;
use crate::globals::math_alias;
use crate::infer::diagnostic_filter;
use crate::instance::{Def, Instance};
use crate::scope::{Space, Symbol, exported_names, file_scope, member_of, qualified_name};
use crate::syntax::{Code, Decl, DeclKind, File, members};
use crate::types::TypeScope;

/// Where the walk of a program starts (Rule 3.9).
#[derive(Default, PartialEq, salsa::SalsaValue)]
pub struct Roots<'db> {
    pub emitted: Vec<Instance<'db>>,
    /// Constructors, which are only emitted if something calls them.
    pub checked: Vec<Instance<'db>>,
    pub globals: Vec<Arc<Global>>,
    pub exports: Vec<(Name, FuncId)>,
    pub derivative_uniformity: Option<Name>,
    pub findings: Vec<Finding>,
}

fn is_value<'db>(db: &'db dyn Db, decl: Decl<'db>) -> bool {
    match decl.kind(db) {
        DeclKind::Constant => math_alias(db, decl).is_none() && !applies_mixin(db, decl),
        DeclKind::Field => decl.header(db).is_static,
        kind => matches!(kind, DeclKind::Variable | DeclKind::EnumMember),
    }
}

impl<'db> Roots<'db> {
    /// Adds a declaration, and returns its instance if it is a function that needs no call.
    fn add(
        &mut self,
        cx: &mut Context<'db>,
        decl: Decl<'db>,
        class: Option<Owner<'db>>,
    ) -> Option<Instance<'db>> {
        let (db, header) = (cx.db, decl.header(cx.db));
        let mut stands_alone =
            || cx.stands_alone(&TypeScope::of(db, decl, Vec::new()), &header.signature);
        match decl.kind(db) {
            DeclKind::Function if header.stage().is_some() || stands_alone() => {}
            DeclKind::Setter if class.is_some() => {}
            DeclKind::Method | DeclKind::Getter | DeclKind::Setter
                if (class.is_some() || header.is_static) && stands_alone() => {}
            DeclKind::Class => {
                let owner = Owner { class: cx.apply(decl, Vec::new()), level: 0 };
                let concrete = !header.is_abstract && header.signature.type_params.is_empty();
                for &member in members(db, decl) {
                    self.add(
                        cx,
                        member,
                        (concrete || member.header(db).is_static).then_some(owner),
                    );
                }
                let constructor = cx
                    .lineage(decl)
                    .ok()?
                    .find("constructor", false, 0)
                    .next()
                    .map(|found| found.decl);
                let alone = constructor.is_none_or(|found| {
                    cx.stands_alone(
                        &TypeScope::of(db, found, Vec::new()),
                        &found.header(db).signature,
                    )
                });
                if concrete && alone && cx.shape(owner.class).ok()?.ty.is_value() {
                    self.checked.push(Instance::new(db, cx.world, Def::New, Some(owner), None));
                }
                return None;
            }
            _ => {
                self.globals.extend(
                    is_value(db, decl)
                        .then(|| cx.global(decl).ok())
                        .flatten()
                        .map(|defined| defined.global.clone()),
                );
                return None;
            }
        }
        let filter = header
            .decorator("diagnostic")
            .and_then(|filter| diagnostic_filter(decl.body(db), filter));
        self.derivative_uniformity = self.derivative_uniformity.take().or(filter);
        self.emitted.push(Instance::new(db, cx.world, Def::Function(decl), class, None));
        self.emitted.last().copied()
    }
}

/// The root file's declarations and re-exports.
#[salsa::tracked]
pub fn file_roots<'db>(db: &'db dyn Db, world: World<'db>, file: File) -> Roots<'db> {
    let (mut cx, mut roots) = (Context::new(db, world), Roots::default());
    let mut exported = FxHashSet::default();
    for &decl in &file_scope(db, file).decls {
        let header = decl.header(db);
        if let Some(instance) =
            roots.add(&mut cx, decl, None).filter(|_| header.exported || header.stage().is_some())
        {
            exported.insert(qualified_name(db, decl, '.'));
            roots.exports.push((qualified_name(db, decl, '.'), instance.func_id()));
        }
    }
    for name in exported_names(db, file).into_iter().filter(|name| exported.insert(name.clone())) {
        let Some(Ok(Symbol::Decl(decl))) = member_of(db, Symbol::Module(file), &name, Space::Value)
        else {
            continue;
        };
        if decl.file(db) != file || decl.kind(db) == DeclKind::Function {
            let instance = roots.add(&mut cx, decl, None);
            roots.exports.extend(instance.map(|instance| (name, instance.func_id())));
        }
    }
    Roots { findings: cx.findings, ..roots }
}

#[derive(PartialEq, salsa::SalsaValue)]
pub struct FileChecks<'db> {
    pub findings: Vec<Finding>,
    /// Every declaration that has code.
    pub functions: Vec<Decl<'db>>,
}

/// Checks a file's imports, classes and values.
#[salsa::tracked]
pub fn file_checks<'db>(db: &'db dyn Db, world: World<'db>, file: File) -> FileChecks<'db> {
    let (mut cx, scope) = (Context::new(db, world), file_scope(db, file));
    cx.findings.extend_from_slice(&scope.findings);
    let mut functions = Vec::new();
    for &decl in &scope.decls {
        match decl.kind(db) {
            DeclKind::Function => functions.push(decl),
            DeclKind::Alias => cx.check_names(decl),
            DeclKind::Import | DeclKind::Export | DeclKind::ExportAll => cx.check_link(decl),
            kind @ (DeclKind::Class | DeclKind::Mixin) => {
                if kind == DeclKind::Class {
                    _ = cx.check_class(decl);
                }
                for &member in members(db, decl) {
                    match member.kind(db) {
                        DeclKind::Field if is_value(db, member) => _ = cx.global(member),
                        // The fields of a generic class are only typed when it is used.
                        DeclKind::Field if !decl.header(db).signature.type_params.is_empty() => {
                            cx.check_names(member)
                        }
                        DeclKind::Field => {}
                        _ => functions.push(member),
                    }
                }
            }
            _ => _ = is_value(db, decl).then(|| cx.global(decl)),
        }
    }
    FileChecks { findings: cx.findings, functions }
}

/// The undeclared names of a function that no call compiles.
#[salsa::tracked(returns(deref))]
pub fn unknown_names<'db>(db: &'db dyn Db, world: World<'db>, decl: Decl<'db>) -> Vec<Finding> {
    let mut cx = Context::new(db, world);
    if decl.body(db).code != Code::Absent {
        cx.check_names(decl);
    }
    cx.findings
}
