//! What stands before a dot, or is taken apart by a pattern.

use typeshade_ir::{Name, Type};

use super::places::Places;
use super::types::Types;
use crate::infer::Context;
use crate::resolve::predeclared::Predeclared;
use crate::resolve::{Meaning, Symbol, names_of};
use crate::syntax::{Decl, DeclKind, ExprId, ExprKind, Node, Pattern, StmtKind};
use crate::typed::{Lineage, Member, class_of};

pub enum Receiver<'db> {
    /// A module, a namespace or an enum.
    Container(Symbol<'db>),
    Class(Holder<'db>),
    /// A value that is no object of a class.
    Value(Type),
    /// `Math`, `console` and the like.
    Predeclared(Name),
}

/// An object, a class or `super`.
pub struct Holder<'db> {
    pub lineage: &'db Lineage<'db>,
    is_static: bool,
    from_level: u16,
}

impl<'db> Holder<'db> {
    fn of(cx: &mut Context<'db>, class: Decl<'db>, is_static: bool) -> Option<Holder<'db>> {
        let kind = class.kind(cx.db);
        let is_class = matches!(kind, DeclKind::Class | DeclKind::Interface | DeclKind::Mixin);
        Some(Holder {
            lineage: is_class.then(|| cx.lineage(class).ok())??,
            is_static,
            from_level: 0,
        })
    }

    pub fn member(&self, name: &str) -> Option<Member<'db>> {
        self.lineage.find(name, self.is_static, self.from_level).next()
    }
}

impl<'db> Receiver<'db> {
    pub fn of_type(cx: &mut Context<'db>, ty: &Type) -> Option<Receiver<'db>> {
        let ty = ty.payload().unwrap_or(ty);
        match class_of(ty) {
            Some(class) => Holder::of(cx, class.decl(cx.db), false).map(Receiver::Class),
            None => Some(Receiver::Value(ty.clone())),
        }
    }

    /// One for each type that the expression has in the copies of its function.
    pub fn all(
        cx: &mut Context<'db>,
        places: Places<'db>,
        types: &Types,
        object: ExprId,
    ) -> Vec<Receiver<'db>> {
        let Places { db, decl, body, .. } = places;
        let written = &body.exprs[object];
        let only = match (&written.kind, names_of(db, decl).meaning(object)) {
            (ExprKind::This | ExprKind::Super, _) => {
                let from_level = u16::from(written.kind == ExprKind::Super);
                let is_static = decl.header(db).is_static;
                let own = decl.parent(db).and_then(|class| Holder::of(cx, class, is_static));
                own.map(|own| Receiver::Class(Holder { from_level, ..own }))
            }
            (ExprKind::IfPresent(inner) | ExprKind::Present(inner), _) => {
                return Receiver::all(cx, places, types, *inner);
            }
            // In `new Array(n).fill(x)`, only the whole has a type.
            (ExprKind::New(call), _)
                if let Some(Meaning::Predeclared(Predeclared::List(_))) =
                    names_of(db, decl).meaning(call.callee) =>
            {
                Some(Receiver::Predeclared("array".into()))
            }
            (_, Some(Meaning::Symbol(module @ Symbol::Module(_)))) => {
                Some(Receiver::Container(module))
            }
            (_, Some(Meaning::Symbol(symbol @ Symbol::Decl(named)))) => match named.kind(db) {
                DeclKind::Namespace | DeclKind::Enum => Some(Receiver::Container(symbol)),
                DeclKind::Class => Holder::of(cx, named, true).map(Receiver::Class),
                _ => None,
            },
            (ExprKind::Name(name), Some(Meaning::Predeclared(meaning))) => {
                (!matches!(meaning, Predeclared::Constant(_)))
                    .then(|| Receiver::Predeclared(name.clone()))
            }
            _ => None,
        };
        if only.is_some() {
            return Vec::from_iter(only);
        }
        let types = types.of_expression(places.decl, body, object, db);
        types.iter().filter_map(|ty| Receiver::of_type(cx, ty)).collect()
    }
}

/// A field that a pattern names, with the type of what it is taken from.
pub struct Taken<'db> {
    pub name: &'db Name,
    pub node: Node,
    pub from: Type,
}

/// The fields that the patterns of a declaration name.
pub fn taken_fields<'db>(places: Places<'db>, types: &Types) -> Vec<Taken<'db>> {
    let Places { db, decl, body, .. } = places;
    let type_of = |value: &ExprId| types.of_expression(decl, body, *value, db).first().cloned();
    let mut patterns: Vec<(&Pattern, Option<Type>)> = Vec::new();
    for expr in body.exprs.values() {
        if let ExprKind::Destructure(pattern, value) = &expr.kind {
            patterns.push((pattern, type_of(value)));
        }
    }
    for code in body.closures.values().map(|closure| &closure.code).chain([&body.code]) {
        code.for_each_statement(|statement| match &statement.kind {
            StmtKind::Let(pattern, _, Some(value)) => patterns.push((pattern, type_of(value))),
            StmtKind::ForOf(pattern, list, _) => {
                patterns.push((pattern, type_of(list).and_then(|list| list.element().cloned())));
            }
            _ => {}
        });
    }
    let mut taken = Vec::new();
    while let Some((pattern, ty)) = patterns.pop() {
        let Some(ty) = ty.as_ref().map(|ty| ty.payload().unwrap_or(ty)) else { continue };
        match pattern {
            Pattern::Object(fields) => {
                for (name, node, inner) in fields {
                    taken.push(Taken { name, node: *node, from: ty.clone() });
                    let Type::Struct(def) = ty else { continue };
                    let field = def.fields.iter().find(|field| field.name == *name);
                    patterns.push((inner, field.map(|field| field.ty.clone())));
                }
            }
            Pattern::Array(parts, _) => {
                patterns.extend(parts.iter().zip(0..).map(|(part, at)| (part, ty.part(at))));
            }
            Pattern::Default(inner, _) => patterns.push((inner, Some(ty.clone()))),
            _ => {}
        }
    }
    taken
}
