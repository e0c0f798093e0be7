//! What can be written in place of the name at one position.

use typeshade_ir::{Name, Type};

use super::places::Places;
use super::receivers::{Holder, Receiver, taken_fields};
use super::symbols::Definition;
use super::types::{Types, types_in};
use crate::Db;
use crate::infer::{Context, TypeScope};
use crate::resolve::{Meaning, Space, Symbol, exported_names, imported_file, member_of, names_of};
use crate::syntax::{
    Decl, DeclKind, ExprId, ExprKind, File, Node, StmtKind, TypeKind, TypeRef, Visibility,
    all_written_types, members, parse,
};

/// What can stand in place of a name.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Site {
    /// Any value in scope.
    Value,
    /// Any type in scope.
    Type,
    /// One of these members or exports.
    Declared(Vec<(Name, Definition)>),
    /// A lane, a field or a method of a value that is no object of a class.
    PartOf(Type),
    /// A member of `Math`, `console` or the like.
    MemberOf(Name),
    /// The name of something that is being declared.
    NewName,
}

/// `None` if no name that was read is at the offset, or if what it is a member of has no type.
pub fn site(db: &dyn Db, file: File, root: File, offset: u32) -> Option<Site> {
    let parsed = parse(db, file);
    let around = parsed.decls.iter().zip(&parsed.extents).filter(|(_, at)| at.touches(offset));
    let types = types_in(db, file, root);
    around.rev().find_map(|(decl, _)| {
        Finder { cx: Context::new(db), places: Places::of(db, *decl), types: &types, offset }.find()
    })
}

struct Finder<'f, 'db> {
    cx: Context<'db>,
    places: Places<'db>,
    types: &'f Types,
    offset: u32,
}

impl<'db> Finder<'_, 'db> {
    fn is_at(&self, node: Node, name: &str) -> bool {
        self.places.spellings(self.places.span(node), name).any(|at| at.touches(self.offset))
    }

    fn find(&mut self) -> Option<Site> {
        let Places { db, decl, body, .. } = self.places;
        if self.places.original().is_some_and(|original| self.is_at(0, original)) {
            return match imported_file(db, decl) {
                Some(file) => Some(self.exports(Symbol::Module(file.ok()?))),
                None => Some(Site::Value),
            };
        }
        if let Some(taken) = taken_fields(self.places, self.types)
            .into_iter()
            .find(|taken| self.is_at(taken.node, taken.name))
        {
            return self.fields(&taken.from);
        }
        // The last is the outermost, so a shorthand counts as a field before it counts as a value.
        for (id, expr) in body.exprs.iter().rev() {
            match &expr.kind {
                ExprKind::Name(name) if self.is_at(expr.node, name) => return Some(Site::Value),
                ExprKind::Member(object, name, node) if self.is_at(*node, name) => {
                    let receivers = Receiver::all(&mut self.cx, self.places, self.types, *object);
                    return Some(self.members(receivers.into_iter().next()?));
                }
                ExprKind::Object(properties) => {
                    let mut keys =
                        properties.iter().filter_map(|it| Some((it.node, it.name.as_ref()?)));
                    if keys.any(|(node, name)| self.is_at(node, name))
                        && let Some(expected) = self.expected(id)
                    {
                        return self.fields(&expected);
                    }
                }
                _ => {}
            }
        }
        for ty in all_written_types(db, decl) {
            let TypeKind::Named(path, name, _) = &ty.kind else { continue };
            if self.is_at(ty.node, name) {
                let Some((owner, outer)) = path.split_last() else { return Some(Site::Type) };
                let scope = TypeScope::of(db, decl, Vec::new());
                let container = self.cx.lookup_path(&scope, outer, owner, Space::Type)?.ok()?;
                return Some(self.exports(container));
            }
        }
        let is_local = body.locals.values().any(|local| self.is_at(local.node, &local.name));
        let is_own = decl.kind(db) != DeclKind::Refused && self.is_at(0, decl.name(db));
        (is_local || is_own).then_some(Site::NewName)
    }

    /// The type that is written for an object literal, on its variable, its function or its parameter.
    fn expected(&mut self, literal: ExprId) -> Option<Type> {
        let Places { db, decl, body, .. } = self.places;
        let result = decl.header(db).signature.result.as_ref();
        let mut written = result.filter(|_| body.initializer() == Some(literal));
        body.code.for_each_statement(|statement| match &statement.kind {
            StmtKind::Let(_, ty, Some(value)) if *value == literal => written = ty.as_deref(),
            StmtKind::Return(Some(value)) if *value == literal => written = result,
            _ => {}
        });
        let (owner, written) = written.map(|it| (decl, it)).or_else(|| self.parameter(literal))?;
        self.cx.resolve_type(&TypeScope::of(db, owner, Vec::new()), written).ok()
    }

    /// The function, method or constructor that takes an argument, and the type that it writes for it.
    fn parameter(&mut self, argument: ExprId) -> Option<(Decl<'db>, &'db TypeRef)> {
        let Places { db, decl, body, .. } = self.places;
        let (callee, position) = body.exprs.values().find_map(|expr| match &expr.kind {
            ExprKind::Call(call) | ExprKind::New(call) => {
                Some((call.callee, call.args.iter().position(|it| *it == argument)?))
            }
            _ => None,
        })?;
        let called = match (names_of(db, decl).meaning(callee), &body.exprs[callee].kind) {
            (Some(Meaning::Symbol(Symbol::Decl(class))), _)
                if class.kind(db) == DeclKind::Class =>
            {
                self.cx.lineage(class).ok()?.constructor(0)?.decl
            }
            (Some(Meaning::Symbol(Symbol::Decl(function))), _) => function,
            (_, ExprKind::Member(object, name, _)) => {
                match Receiver::all(&mut self.cx, self.places, self.types, *object).pop()? {
                    Receiver::Class(holder) => holder.member(name)?.decl,
                    _ => return None,
                }
            }
            _ => return None,
        };
        Some((called, called.header(db).signature.params.get(position)?.ty.as_ref()?))
    }

    fn fields(&mut self, ty: &Type) -> Option<Site> {
        Some(match Receiver::of_type(&mut self.cx, ty)? {
            Receiver::Class(holder) => self.visible(&holder, |kind| kind == DeclKind::Field),
            other => self.members(other),
        })
    }

    fn members(&mut self, receiver: Receiver<'db>) -> Site {
        match receiver {
            Receiver::Container(container) => self.exports(container),
            Receiver::Class(holder) => self.visible(&holder, |kind| kind != DeclKind::Constructor),
            Receiver::Value(ty) => Site::PartOf(ty),
            Receiver::Predeclared(owner) => Site::MemberOf(owner),
        }
    }

    fn listed(&self, named: impl Iterator<Item = (Name, Decl<'db>)>) -> Site {
        let defined = |(name, decl)| Some((name, Places::of(self.cx.db, decl).definition()?));
        Site::Declared(named.filter_map(defined).collect())
    }

    /// The members of some kinds that the code here may use (Rule 8.15).
    fn visible(&mut self, holder: &Holder<'db>, wanted: fn(DeclKind) -> bool) -> Site {
        let db = self.cx.db;
        let own = self.places.decl.parent(db).filter(|own| own.kind(db) == DeclKind::Class);
        let lineage = own.and_then(|own| self.cx.lineage(own).ok());
        let all = holder.lineage.names().into_iter().filter_map(|name| holder.member(name));
        let visible = all.filter(|member| match (member.visibility, member.decl.parent(db)) {
            (Visibility::Private, class) => class == own,
            (Visibility::Protected, Some(class)) => lineage.is_some_and(|own| own.includes(class)),
            _ => true,
        });
        let visible = visible.filter(|member| wanted(member.kind));
        self.listed(visible.map(|member| (member.decl.name(db).clone(), member.decl)))
    }

    fn exports(&self, container: Symbol<'db>) -> Site {
        let db = self.cx.db;
        let names = match container {
            Symbol::Module(file) => exported_names(db, file),
            Symbol::Decl(block) => {
                members(db, block).iter().map(|member| member.name(db).clone()).collect()
            }
        };
        self.listed(names.into_iter().filter_map(|name| {
            let find = |space| member_of(db, container, &name, space);
            match find(Space::Value).or_else(|| find(Space::Type))? {
                Ok(Symbol::Decl(decl)) => Some((name, decl)),
                _ => None,
            }
        }))
    }
}
