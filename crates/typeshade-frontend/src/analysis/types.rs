//! Gathers the types of each node from the typed trees that cover a file.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use typeshade_diagnostics::Origin;
use typeshade_ir::{GlobalKind, Name, Type};

use crate::Db;
use crate::check::is_module_value;
use crate::infer::{Context, Purpose, TypeScope, infer, infer_uncached};
use crate::link::file_roots;
use crate::lower::{Code, Unit, lower};
use crate::resolve::{Meaning, Symbol, names_of};
use crate::syntax::{self, Body, Decl, DeclKind, File, parse};
use crate::typed::{Def, ExprId, ExprKind, Inferred, Instance, Outcome, Tree, VariableKind};

/// The most copies of one function that are read.
const COPIES: usize = 16;

type Table = FxHashMap<Origin, SmallVec<[Type; 1]>>;

/// The distinct types of each node, one from each copy of its function.
#[derive(Default)]
pub struct Types {
    nodes: Table,
    /// Those of what each function gives.
    results: Table,
    /// The local constants that each use gives a type.
    pub untyped: FxHashSet<Origin>,
}

fn note(table: &mut Table, origin: Origin, ty: &Type) {
    let known = table.entry(origin).or_default();
    if !known.contains(ty) {
        known.push(ty.clone());
    }
}

impl Types {
    pub fn all(&self, origin: Origin) -> &[Type] {
        self.nodes.get(&origin).map_or(&[], |types| types)
    }

    pub fn results(&self, function: Origin) -> &[Type] {
        self.results.get(&function).map_or(&[], |types| types)
    }

    /// The first type of each node.
    pub fn firsts(&self) -> impl Iterator<Item = (Origin, &Type)> {
        self.nodes.iter().map(|(origin, types)| (*origin, &types[0]))
    }

    /// A name that an error kept from being typed still has the types of its declaration.
    pub fn of_expression<'db>(
        &self,
        decl: Decl<'db>,
        body: &Body,
        id: syntax::ExprId,
        db: &'db dyn Db,
    ) -> &[Type] {
        let expr = &body.exprs[id];
        match (self.all(decl.at(expr.node)), &expr.kind, names_of(db, decl).meaning(id)) {
            ([], syntax::ExprKind::Local(local), _) => self.all(decl.at(body.locals[*local].node)),
            ([], _, Some(Meaning::Symbol(Symbol::Decl(named)))) => self.all(named.origin()),
            (own, ..) => own,
        }
    }

    /// Of the typed nodes for one written node, the last is the whole of it.
    fn add_tree(&mut self, tree: &Tree) {
        // What a function gives is the type of a call, and its name has none.
        let mut seen: FxHashSet<_> = tree.functions.iter().map(|it| it.origin).collect();
        let mut add = |origin: Origin, ty: &Type| {
            if seen.insert(origin) {
                note(&mut self.nodes, origin, ty);
            }
        };
        let is_written = |kind| !matches!(kind, VariableKind::Held | VariableKind::Callback);
        for variable in tree.variables.iter().filter(|variable| is_written(variable.kind)) {
            add(variable.origin, &variable.ty);
            self.untyped.extend((variable.kind == VariableKind::Number).then_some(variable.origin));
        }
        let nodes = (0..tree.exprs.len()).rev().map(ExprId::at);
        let written = tree.synonyms.iter().copied().chain(nodes.map(|id| (tree[id].origin, id)));
        for (origin, id) in written {
            let expr = &tree[tree.before_upcast(id)];
            if !matches!(expr.kind, ExprKind::Broken | ExprKind::Callback(_)) {
                add(origin, &expr.ty);
            }
        }
        let is_known = |it: &&crate::typed::Function| !it.is_broken || it.result != Type::Void;
        for function in tree.functions.iter().filter(is_known) {
            note(&mut self.results, function.origin, &function.result);
        }
    }

    /// Adds the types of a module's value with its initializer, or of the fields of a class.
    fn add_declaration<'db>(&mut self, cx: &mut Context<'db>, decl: Decl<'db>) {
        let db = cx.db;
        if is_module_value(db, decl) {
            let global = cx.global(decl).ok().map(|defined| &defined.global);
            self.nodes.extend(global.map(|global| (decl.origin(), [global.ty.clone()].into())));
            let is_resource = global.is_some_and(|global| {
                !matches!(global.kind, GlobalKind::Constant(_) | GlobalKind::Private(_))
            });
            if let Some(value) = decl.body(db).initializer().filter(|_| !is_resource) {
                let scope = TypeScope::of(db, decl, Vec::new());
                let expected = global.map(|global| &global.ty);
                self.add_tree(&cx.initial_tree(scope, value, expected, Purpose::Constant).0);
            }
        } else if matches!(decl.kind(db), DeclKind::Class | DeclKind::Interface)
            && decl.header(db).signature.type_params.is_empty()
        {
            let class = cx.apply(decl, Vec::new());
            if let Ok(shape) = cx.shape(class) {
                note(&mut self.nodes, decl.origin(), &shape.ty);
                let fields = shape.fields.iter().map(|field| field.decl.origin());
                self.nodes.extend(fields.zip(shape.ty.parts().map(|ty| [ty].into())));
            }
        }
    }

    /// Gives the parameters of a function that has no copy their written types.
    fn add_parameters<'db>(&mut self, cx: &mut Context<'db>, decl: Decl<'db>) {
        let signature = &decl.header(cx.db).signature;
        let is_generic = |name: &Name| signature.type_params.iter().any(|it| it.name == *name);
        for param in &signature.params {
            let (Some(local), Some(written)) = (param.local, &param.ty) else { continue };
            let origin = decl.at(decl.body(cx.db).locals[local].node);
            if self.all(origin).is_empty()
                && !written.bare_name().is_some_and(is_generic)
                && let Ok(ty) = cx.resolve_type(&TypeScope::of(cx.db, decl, Vec::new()), written)
            {
                note(&mut self.nodes, origin, &ty);
            }
        }
    }
}

/// Reads the instances that have code in one file.
struct Gathering<'db> {
    db: &'db dyn Db,
    file: File,
    types: Types,
    read: FxHashSet<Instance<'db>>,
    copies: FxHashMap<(Def<'db>, Option<Decl<'db>>), usize>,
    /// The callees of all that was read.
    callees: Vec<Instance<'db>>,
}

impl<'db> Gathering<'db> {
    /// Reads an instance unless its function has so many copies, and tells whether it has room.
    fn read(&mut self, instance: Instance<'db>, most: usize) -> bool {
        let db = self.db;
        if self.read.contains(&instance) {
            return true;
        }
        let class = instance.owner(db).map(|owner| owner.class.decl(db));
        let copies = self.copies.entry((instance.def(db), class)).or_default();
        if *copies >= most {
            return false;
        }
        *copies += 1;
        self.read.insert(instance);
        let mut take = |inferred: &Inferred<'db>| {
            if !matches!(instance.def(db), Def::Function(decl) if decl.file(db) != self.file) {
                self.types.add_tree(&inferred.tree);
            }
            self.callees.extend(inferred.callees.iter().rev());
        };
        match infer(db, instance) {
            inferred if inferred.outcome == Outcome::Recursive => {
                take(&infer_uncached(db, instance))
            }
            inferred => take(inferred),
        }
        true
    }

    /// Reads every copy that the program is made of.
    fn read_emitted(&mut self, roots: &[Instance<'db>]) {
        let mut waiting: Vec<_> = roots.iter().rev().copied().map(Unit::Plain).collect();
        let mut seen = FxHashSet::default();
        while let Some(unit) = waiting.pop() {
            let has_room = match unit.code(self.db) {
                _ if !seen.insert(unit) => false,
                Code::Typed(instance, _) => self.read(instance, COPIES),
                Code::Loop(_) | Code::Gradient(_) => true,
            };
            if has_room {
                waiting.extend(lower(self.db, unit).calls.iter().rev().map(|call| call.callee));
            }
        }
    }

    /// Reads one copy of each function that has none yet, among some and all callees so far.
    fn read_others(&mut self, roots: &[Instance<'db>]) {
        self.callees.splice(..0, roots.iter().rev().copied());
        while let Some(instance) = self.callees.pop() {
            self.read(instance, 1);
        }
    }
}

/// The types in `file`, as the program that starts at `root` has them. A function that is no part
/// of that has those of its first call, or of its signature alone.
pub fn types_in(db: &dyn Db, file: File, root: File) -> Types {
    let mut gathering = Gathering {
        db,
        file,
        types: Types::default(),
        read: FxHashSet::default(),
        copies: FxHashMap::default(),
        callees: Vec::new(),
    };
    let [program, own] = [root, file].map(|file| file_roots(db, file));
    gathering.read_emitted(&program.emitted);
    [&program.checked, &own.emitted, &own.checked].iter().for_each(|it| gathering.read_others(it));
    let mut cx = Context::new(db);
    for &decl in &parse(db, file).decls {
        gathering.types.add_declaration(&mut cx, decl);
        gathering.types.add_parameters(&mut cx, decl);
    }
    gathering.types
}
