//! Gathers the type of each node from the typed trees that cover a file.

use rustc_hash::{FxHashMap, FxHashSet};
use typeshade_diagnostics::Origin;
use typeshade_ir::{GlobalKind, Type};

use crate::Db;
use crate::check::is_module_value;
use crate::infer::{Context, Purpose, TypeScope, infer, infer_uncached};
use crate::link::file_roots;
use crate::syntax::{Decl, DeclKind, File, parse};
use crate::typed::{Def, ExprId, ExprKind, Inferred, Instance, Outcome, Tree, VariableKind};

pub type Types = FxHashMap<Origin, Type>;

/// The types in `file`. A generic function has those of its first call, in `file` or else in `root`.
pub fn types_in(db: &dyn Db, file: File, root: File) -> Types {
    let mut types = Types::default();
    let roots = [root, file].map(|file| file_roots(db, file));
    let listed = roots.iter().flat_map(|roots| roots.checked.iter().chain(&roots.emitted).rev());
    let mut waiting: Vec<_> = listed.copied().collect();
    let mut seen = FxHashSet::default();
    while let Some(instance) = waiting.pop() {
        let class = instance.owner(db).map(|owner| owner.class.decl(db));
        if !seen.insert((instance.def(db), class)) {
            continue;
        }
        let mut take = |inferred: &Inferred<'_>| add_instance(db, instance, inferred, &mut types);
        match infer(db, instance) {
            inferred if inferred.outcome == Outcome::Recursive => {
                let fresh = infer_uncached(db, instance);
                take(&fresh);
                waiting.extend(fresh.callees.iter().rev());
            }
            inferred => {
                take(inferred);
                waiting.extend(inferred.callees.iter().rev());
            }
        }
    }
    let mut cx = Context::new(db);
    for &decl in &parse(db, file).decls {
        add_declaration(&mut cx, decl, &mut types);
    }
    types
}

fn add_instance(db: &dyn Db, instance: Instance<'_>, inferred: &Inferred<'_>, types: &mut Types) {
    add_tree(&inferred.tree, types);
    // What a function gives is the type of a call, and its name has none.
    if let Def::Function(decl) = instance.def(db) {
        types.remove(&decl.origin());
    }
}

/// Adds the nodes that have no type yet. Of the typed nodes for one written node, the last is the
/// whole of it.
fn add_tree(tree: &Tree, types: &mut Types) {
    let mut add = |origin: Origin, ty: &Type| _ = types.entry(origin).or_insert_with(|| ty.clone());
    let is_written = |kind| !matches!(kind, VariableKind::Held | VariableKind::Callback);
    for variable in tree.variables.iter().filter(|variable| is_written(variable.kind)) {
        add(variable.origin, &variable.ty);
    }
    let nodes = (0..tree.exprs.len()).rev().map(ExprId::at);
    let written = tree.synonyms.iter().copied().chain(nodes.map(|id| (tree[id].origin, id)));
    for (origin, id) in written {
        let expr = &tree[tree.before_upcast(id)];
        if !matches!(expr.kind, ExprKind::Broken | ExprKind::Callback(_)) {
            add(origin, &expr.ty);
        }
    }
}

/// Adds the types of a module's value with its initializer, or of the fields of a class.
fn add_declaration<'db>(cx: &mut Context<'db>, decl: Decl<'db>, types: &mut Types) {
    let db = cx.db;
    if is_module_value(db, decl) {
        let global = cx.global(decl).ok().map(|defined| &defined.global);
        types.extend(global.map(|global| (decl.origin(), global.ty.clone())));
        let is_resource = global.is_some_and(|global| {
            !matches!(global.kind, GlobalKind::Constant(_) | GlobalKind::Private(_))
        });
        if let Some(value) = decl.body(db).initializer().filter(|_| !is_resource) {
            let scope = TypeScope::of(db, decl, Vec::new());
            let expected = global.map(|global| &global.ty);
            add_tree(&cx.initial_tree(scope, value, expected, Purpose::Constant).0, types);
        }
    } else if matches!(decl.kind(db), DeclKind::Class | DeclKind::Interface)
        && decl.header(db).signature.type_params.is_empty()
    {
        let class = cx.apply(decl, Vec::new());
        if let Ok(shape) = cx.shape(class) {
            let fields = shape.fields.iter().map(|field| field.decl.origin());
            types.extend(fields.zip(shape.ty.parts()));
        }
    }
}
