//! Where the walk of a program starts (Rule 3.9).

use std::sync::Arc;

use rustc_hash::FxHashSet;
use typeshade_ir::{FuncId, Global, Name};

use crate::Db;
use crate::check::{diagnostic_filter, is_module_value};
use crate::faults::Found;
use crate::infer::{Context, TypeScope};
use crate::lower::Unit;
use crate::resolve::{
    Scope, Space, Symbol, exported_names, file_scope, is_gradient, member_of, qualified_name,
};
use crate::syntax::{Decl, DeclKind, File, is_shader, members};
use crate::typed::{Def, Instance, Owner};

/// What a file has to offer without a call.
#[derive(Default, PartialEq, salsa::SalsaValue)]
pub struct Roots<'db> {
    pub emitted: Vec<Instance<'db>>,
    /// Constructors and functions of `number`s, which are only emitted if something calls them.
    pub checked: Vec<Instance<'db>>,
    pub globals: Vec<Arc<Global>>,
    pub exports: Vec<(Name, FuncId)>,
    pub derivative_uniformity: Option<Name>,
    pub findings: Vec<Found>,
}

fn stands_alone<'db>(cx: &mut Context<'db>, decl: Decl<'db>, names: &'db Scope<'db>) -> bool {
    cx.stands_alone(&TypeScope::within(decl, names), &decl.header(cx.db).signature)
}

impl<'db> Roots<'db> {
    /// Adds a declaration, and returns its instance if it is a function that needs no call.
    fn add(
        &mut self,
        cx: &mut Context<'db>,
        decl: Decl<'db>,
        names: &'db Scope<'db>,
        class: Option<Owner<'db>>,
    ) -> Option<Instance<'db>> {
        let db = cx.db;
        let header = decl.header(db);
        let is_root = match decl.kind(db) {
            DeclKind::Function => header.stage().is_some() || stands_alone(cx, decl, names),
            DeclKind::Setter => class.is_some(),
            DeclKind::Method | DeclKind::Getter => class.is_some() && stands_alone(cx, decl, names),
            DeclKind::Class => {
                self.add_class(cx, decl, names);
                false
            }
            _ if is_gradient(db, decl) => true,
            _ => {
                let defined = is_module_value(db, decl).then(|| cx.global(decl).ok()).flatten();
                self.globals.extend(defined.map(|defined| defined.global.clone()));
                false
            }
        };
        if !is_root {
            return None;
        }
        let filter = header
            .decorator("diagnostic")
            .and_then(|filter| diagnostic_filter(decl.body(db), filter));
        self.derivative_uniformity = self.derivative_uniformity.take().or(filter);
        let instance = Instance::plain(db, Def::Function(decl), class);
        // Each call picks its own copy of such a function, so this one is only checked.
        let is_template = (cx.takes_numbers(decl) || is_gradient(db, decl))
            && header.stage().is_none()
            && !names.is_exported(db, decl);
        if is_template { &mut self.checked } else { &mut self.emitted }.push(instance);
        Some(instance)
    }

    fn add_class(
        &mut self,
        cx: &mut Context<'db>,
        class: Decl<'db>,
        names: &'db Scope<'db>,
    ) -> Option<()> {
        let db = cx.db;
        let header = class.header(db);
        let owner = Owner { class: cx.apply(class, Vec::new()), level: 0 };
        let is_concrete = !header.is_abstract && header.signature.type_params.is_empty();
        for &member in members(db, class) {
            self.add(
                cx,
                member,
                names,
                (is_concrete || member.header(db).is_static).then_some(owner),
            );
        }
        let constructor = cx.lineage(class).ok()?.constructor(0).map(|found| found.decl);
        let is_alone =
            constructor.is_none_or(|found| stands_alone(cx, found, file_scope(db, found.file(db))));
        if is_concrete && is_alone && cx.shape(owner.class).ok()?.ty.is_value() {
            self.checked.push(Instance::plain(db, Def::New, Some(owner)));
        }
        Some(())
    }
}

/// The root file's declarations and re-exports. It reads only headers.
#[salsa::tracked]
pub fn file_roots<'db>(db: &'db dyn Db, file: File) -> Roots<'db> {
    let mut cx = Context::new(db);
    let mut roots = Roots::default();
    let mut exported = FxHashSet::default();
    let names = file_scope(db, file);
    if !is_shader(db, file) {
        return roots;
    }
    for &decl in &names.decls {
        let header = decl.header(db);
        if let Some(instance) = roots
            .add(&mut cx, decl, names, None)
            .filter(|_| header.exported || header.stage().is_some())
        {
            exported.insert(qualified_name(db, decl, '.'));
            roots.exports.push((qualified_name(db, decl, '.'), Unit::Plain(instance).func_id()));
        }
    }
    for name in exported_names(db, file).into_iter().filter(|name| exported.insert(name.clone())) {
        let Some(Ok(Symbol::Decl(decl))) = member_of(db, Symbol::Module(file), &name, Space::Value)
        else {
            continue;
        };
        if decl.file(db) != file || decl.kind(db) == DeclKind::Function || is_gradient(db, decl) {
            let instance = roots.add(&mut cx, decl, file_scope(db, decl.file(db)), None);
            roots.exports.extend(instance.map(|instance| (name, Unit::Plain(instance).func_id())));
        }
    }
    Roots { findings: cx.findings, ..roots }
}
