//! The chain of classes, mixins and interfaces that a declaration inherits from (Rule 8.9).

use std::rc::Rc;

use rustc_hash::FxHashMap;
use typeshade_diagnostics::{Code, Origin};
use typeshade_ir::{Name, with_stack};

use crate::context::{Answer, Checked, Context, Reported};
use crate::scope::{Key, Lookup, Space, Symbol, file_scope, member_of};
use crate::syntax::{
    Decl, DeclKind, ExprId, ExprKind, Header, TypeKind, TypeRef, Visibility, members,
};
use crate::types::{Applied, TypeScope, circular};
use crate::{Db, limits};

/// What a class is made of, whatever its type arguments.
#[derive(Default, PartialEq, salsa::SalsaValue)]
pub struct Lineage<'db> {
    /// The class itself, then its ancestors from the nearest.
    pub levels: Vec<Level<'db>>,
    /// The members of each name, from the nearest level.
    members: FxHashMap<Key, smallvec::SmallVec<[Member<'db>; 2]>>,
}

#[derive(PartialEq, salsa::SalsaValue)]
pub struct Level<'db> {
    pub decl: Decl<'db>,
    /// Its type arguments, as the level `heir` writes them.
    pub args: Vec<TypeRef>,
    pub heir: u16,
}

#[derive(Clone, Copy, PartialEq, salsa::SalsaValue)]
pub struct Member<'db> {
    pub decl: Decl<'db>,
    pub level: u16,
    pub kind: DeclKind,
    pub is_static: bool,
    pub is_abstract: bool,
    pub visibility: Visibility,
}

impl<'db> Lineage<'db> {
    /// The members with a name, static or not, at `from_level` and above.
    pub fn find(
        &self,
        name: &str,
        is_static: bool,
        from_level: u16,
    ) -> impl Iterator<Item = Member<'db>> + Clone {
        let all = self.members.get(name).into_iter().flatten().copied();
        all.filter(move |member| member.is_static == is_static && member.level >= from_level)
    }

    pub fn includes(&self, class: Decl<'db>) -> bool {
        self.levels.iter().any(|level| level.decl == class)
    }

    /// The names of all members, sorted.
    pub fn names(&self) -> Vec<&str> {
        let mut names: Vec<_> = self.members.keys().map(|key| key.0.as_str()).collect();
        names.sort_unstable();
        names
    }
}

/// An expression after `extends`, with what the parameter of the mixin around it stands for.
struct Base<'db> {
    decl: Decl<'db>,
    expr: ExprId,
    argument: Option<Rc<Base<'db>>>,
}

#[salsa::tracked]
fn lineage<'db>(db: &'db dyn Db, class: Applied<'db>) -> Answer<Lineage<'db>> {
    let mut cx = Context::new(db, class.world(db));
    let mut lineage = Lineage::default();
    let linked = cx.add_level(
        &mut lineage.levels,
        Level { decl: class.decl(db), args: Vec::new(), heir: 0 },
        None,
    );
    for (level, Level { decl, .. }) in lineage.levels.iter().enumerate() {
        for &decl in members(db, *decl) {
            let Header { is_static, is_abstract, visibility, .. } = *decl.header(db);
            let member = Member {
                decl,
                level: level as u16,
                kind: decl.kind(db),
                is_static,
                is_abstract,
                visibility,
            };
            lineage.members.entry(Key(decl.name(db).clone())).or_default().push(member);
        }
    }
    cx.answer(linked.map(|()| lineage))
}

/// The declaration that a name or dotted name in a body stands for.
fn named<'db>(db: &'db dyn Db, from: Decl<'db>, expr: ExprId, space: Space) -> Lookup<'db> {
    match &from.body(db).exprs[expr].kind {
        ExprKind::Name(name) => file_scope(db, from.file(db)).lookup(db, from, name, space),
        ExprKind::Member(container, name, _) => {
            match with_stack(|| named(db, from, *container, Space::Type))? {
                Ok(container) => member_of(db, container, name, space),
                Err(reported) => Some(Err(reported)),
            }
        }
        ExprKind::Missing => Some(Err(Reported)),
        _ => None,
    }
}

/// Whether a constant only names the application of a mixin.
pub fn applies_mixin<'db>(db: &'db dyn Db, constant: Decl<'db>) -> bool {
    let body = constant.body(db);
    let Some(ExprKind::Call(call)) = body.initializer().map(|value| &body.exprs[value].kind) else {
        return false;
    };
    matches!(named(db, constant, call.callee, Space::Value), Some(Ok(Symbol::Decl(callee))) if callee.kind(db) == DeclKind::Mixin)
}

impl<'db> Context<'db> {
    pub fn lineage(&mut self, class: Decl<'db>) -> Checked<&'db Lineage<'db>> {
        self.recall(|cx| &mut cx.lineages, class, |cx| lineage(cx.db, cx.apply(class, Vec::new())))
    }

    fn add_level(
        &mut self,
        levels: &mut Vec<Level<'db>>,
        level: Level<'db>,
        argument: Option<Rc<Base<'db>>>,
    ) -> Checked<()> {
        let (db, decl, heir) = (self.db, level.decl, levels.len() as u16);
        if levels.iter().any(|known| known.decl == decl) {
            let mut heirs = std::iter::successors(Some(level.heir), |at| {
                (*at > 0).then(|| levels[usize::from(*at)].heir)
            });
            if heirs.any(|at| levels[usize::from(at)].decl == decl) {
                self.findings.push(circular(db, Code::StructShape, decl));
                return Err(Reported);
            }
            // Two interfaces share a base.
            return Ok(());
        }
        if levels.len() >= limits::INHERITANCE_DEPTH {
            let message =
                format!("the class has more than {} ancestors", limits::INHERITANCE_DEPTH);
            return self.fail(
                Code::LimitExceeded,
                levels[0].decl.origin(),
                message,
                "flatten the chain",
            );
        }
        levels.push(level);
        let Some(links) = &decl.header(db).links else { return Ok(()) };
        // Fields are laid out from the last level, and the first base's come first.
        for base in links.extends.iter().rev() {
            let scope = TypeScope::of(db, decl, Vec::new());
            let (scope, base) = self.unalias(&scope, base).filter(|(_, target)| matches!(&target.kind, TypeKind::Named(_, _, args) if args.is_empty())).unwrap_or((scope, base));
            let TypeKind::Named(path, name, args) = &base.kind else { continue };
            let found = self.lookup_path(&scope, path, name, Space::Type);
            let ancestor = self.struct_base(found, name, &scope, scope.decl.at(base.node))?;
            with_stack(|| {
                self.add_level(levels, Level { decl: ancestor, args: args.to_vec(), heir }, None)
            })?;
        }
        match &links.base {
            Some((expr, args)) => with_stack(|| {
                self.add_base(levels, Rc::new(Base { decl, expr: *expr, argument }), args, heir)
            }),
            None => Ok(()),
        }
    }

    fn struct_base(
        &mut self,
        found: Lookup<'db>,
        name: &str,
        scope: &TypeScope<'db>,
        at: Origin,
    ) -> Checked<Decl<'db>> {
        match found.transpose()? {
            Some(Symbol::Decl(base))
                if matches!(base.kind(self.db), DeclKind::Class | DeclKind::Interface) =>
            {
                Ok(base)
            }
            Some(_) => self.fail(
                Code::StructShape,
                at,
                format!("`{name}` is not a class or an interface"),
                "extend a declared struct",
            ),
            None => self.unknown_type(scope, name, at),
        }
    }

    fn add_base(
        &mut self,
        levels: &mut Vec<Level<'db>>,
        mut base: Rc<Base<'db>>,
        args: &[TypeRef],
        heir: u16,
    ) -> Checked<()> {
        let db = self.db;
        for _ in 0..limits::INHERITANCE_DEPTH {
            let (decl, expr) = (base.decl, &base.decl.body(db).exprs[base.expr]);
            let at = decl.at(expr.node);
            let takes_base = |mixin: Decl<'db>, name: &Name| {
                mixin.header(db).signature.params.iter().any(|param| param.name == *name)
            };
            let name = match &expr.kind {
                ExprKind::Name(name) if takes_base(decl, name) => {
                    base = base.argument.clone().ok_or(Reported)?;
                    continue;
                }
                ExprKind::Call(call) => {
                    let mixin = match named(db, decl, call.callee, Space::Value).transpose()? {
                        Some(Symbol::Decl(mixin)) if mixin.kind(db) == DeclKind::Mixin => mixin,
                        // Its class expression was refused where it stands.
                        Some(Symbol::Decl(function))
                            if function
                                .body(db)
                                .exprs
                                .values()
                                .any(|expr| expr.kind == ExprKind::Missing) =>
                        {
                            return Err(Reported);
                        }
                        _ => {
                            let remedy =
                                "apply a function whose whole body is `return class ... { ... }`";
                            return self.fail(Code::StructShape, at, "this is not a mixin", remedy);
                        }
                    };
                    let wanted = mixin.header(db).signature.params.len();
                    if call.args.len() != wanted {
                        let message =
                            format!("the mixin `{}` takes {wanted} base classes", mixin.name(db));
                        return self.fail(
                            Code::Arity,
                            at,
                            message,
                            "pass the class that it extends",
                        );
                    }
                    let argument = call
                        .args
                        .first()
                        .map(|&expr| Rc::new(Base { decl, expr, argument: base.argument.clone() }));
                    return self.add_level(
                        levels,
                        Level { decl: mixin, args: Vec::new(), heir },
                        argument,
                    );
                }
                ExprKind::Name(name) | ExprKind::Member(_, name, _) => name.as_str(),
                _ => "this expression",
            };
            let found = named(db, decl, base.expr, Space::Type)
                .or_else(|| named(db, decl, base.expr, Space::Value));
            if let Some(Ok(Symbol::Decl(constant))) = found
                && let Some(expr) =
                    constant.body(db).initializer().filter(|_| applies_mixin(db, constant))
            {
                base = Rc::new(Base { decl: constant, expr, argument: None });
                continue;
            }
            let ancestor =
                self.struct_base(found, name, &TypeScope::of(db, decl, Vec::new()), at)?;
            return self.add_level(
                levels,
                Level { decl: ancestor, args: args.to_vec(), heir },
                None,
            );
        }
        self.findings.push(circular(db, Code::StructShape, base.decl));
        Err(Reported)
    }
}
