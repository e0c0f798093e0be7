//! Finds the meaning of each name that a declaration spells.

use std::sync::Arc;

use typeshade_diagnostics::Span;
use typeshade_ir::{Name, Type};

use super::outline::Outline;
use super::places::Places;
use super::receivers::{Receiver, taken_fields};
use super::symbols::{Definition, Symbol as Declared};
use super::types::Types;
use crate::infer::{Context, TypeScope};
use crate::resolve::{
    Lookup, Meaning, Space, Symbol, file_scope, followed, imported_file, joined, names_of,
    predeclared,
};
use crate::syntax::{
    DeclKind, ExprId, ExprKind, Node, Pattern, StmtKind, TypeKind, all_written_types,
};

/// The names of a file.
#[derive(Default)]
pub struct Uses {
    pub definitions: Vec<(Span, Definition)>,
    pub predeclared: Vec<(Span, Name)>,
    pub shorthands: Vec<Span>,
    pub modules: Vec<(Span, Arc<str>)>,
}

pub struct Search<'s, 'db> {
    pub cx: &'s mut Context<'db>,
    pub places: Places<'db>,
    pub types: &'s Types,
    pub outline: &'s Outline<'db>,
    pub uses: &'s mut Uses,
}

impl<'db> Search<'_, 'db> {
    pub fn run(mut self) {
        self.link();
        self.places.body.exprs.iter().for_each(|(id, _)| self.expression(id));
        self.patterns();
        self.written_types();
        self.decorators();
    }

    fn add(&mut self, at: Option<Span>, definition: Option<Definition>) {
        self.uses.definitions.extend(at.zip(definition));
    }

    fn add_inner(&mut self, at: Option<Span>, symbol: Option<&Declared>) {
        self.add(at, symbol.map(|symbol| self.places.definition_at(symbol.span, symbol.kind)));
    }

    fn add_predeclared(&mut self, at: Option<Span>, name: Name) {
        self.uses.predeclared.extend(at.map(|at| (at, name)));
    }

    /// Adds a name that was looked up, and tells whether anything has it.
    fn add_found(&mut self, at: Option<Span>, name: &Name, found: Lookup<'db>) -> bool {
        let Places { db, parsed, .. } = self.places;
        let decl = match found {
            Some(Ok(Symbol::Decl(decl))) => Some(decl),
            Some(Ok(Symbol::Module(_))) => parsed
                .decls
                .iter()
                .copied()
                .find(|decl| decl.kind(db) == DeclKind::Import && decl.name(db) == name),
            _ => None,
        };
        self.add(at, decl.and_then(|decl| Places::of(db, decl).definition()));
        found.is_some()
    }

    /// The names and the specifier of an import or export.
    fn link(&mut self) {
        let Places { db, decl, .. } = self.places;
        let Some(links) = &decl.header(db).links else { return };
        if let (Some((_, node)), Some(Ok(file))) = (&links.specifier, imported_file(db, decl)) {
            self.uses.modules.push((self.places.span(*node), file.path(db).clone()));
        }
        let Some(original) = &links.original else { return };
        let found = followed(db, decl, Space::Value).or_else(|| followed(db, decl, Space::Type));
        let ends = [self.places.spelling(0, original), self.places.name()];
        ends.into_iter().for_each(|at| _ = self.add_found(at, original, found));
    }

    fn expression(&mut self, id: ExprId) {
        let Places { db, decl, body, .. } = self.places;
        let expr = &body.exprs[id];
        let meaning = names_of(db, decl).meaning(id);
        match &expr.kind {
            ExprKind::Local(local) => {
                let at = self.places.spelling(expr.node, &body.locals[*local].name);
                self.add_inner(at, self.outline.local(decl, *local));
            }
            // The base of a mixin's class.
            ExprKind::Name(name)
                if decl.kind(db) == DeclKind::Mixin
                    && let Some(base) = decl.header(db).signature.params.first()
                    && base.name == *name =>
            {
                let at = self.places.spelling(expr.node, name);
                self.add_inner(at, base.local.and_then(|local| self.outline.local(decl, local)));
            }
            ExprKind::Name(name) => {
                let at = self.places.spelling(expr.node, name);
                let found = file_scope(db, decl.file(db)).lookup(db, decl, name, Space::Value);
                if !self.add_found(at, name, found) && meaning != Some(Meaning::Missing) {
                    self.add_predeclared(at, name.clone());
                }
            }
            ExprKind::Member(object, name, node) => match meaning {
                Some(Meaning::Symbol(symbol)) => {
                    self.add_found(self.places.spelling(*node, name), name, Some(Ok(symbol)));
                }
                Some(Meaning::Missing) => {}
                _ => self.members(*object, name, *node),
            },
            ExprKind::Object(properties) => {
                for property in properties {
                    let Some(name) = &property.name else { continue };
                    self.members(id, name, property.node);
                    self.note_shorthand(property.node, body.exprs[property.value].node);
                }
            }
            _ => {}
        }
    }

    fn note_shorthand(&mut self, key: Node, value: Node) {
        let key = self.places.span(key);
        self.uses.shorthands.extend((key == self.places.span(value)).then_some(key));
    }

    fn members(&mut self, object: ExprId, name: &Name, node: Node) {
        for receiver in Receiver::all(self.cx, self.places, self.types, object) {
            self.member(receiver, name, node);
        }
    }

    fn member(&mut self, receiver: Receiver<'db>, name: &Name, node: Node) {
        let at = self.places.spelling(node, name);
        match receiver {
            Receiver::Class(holder) => {
                let member = holder.member(name).map(|member| member.decl);
                self.add_found(at, name, member.map(|member| Ok(Symbol::Decl(member))));
            }
            Receiver::Predeclared(owner) => self.add_predeclared(at, joined([&owner, ".", name])),
            Receiver::Value(ty) if ty.element().is_some() && !matches!(ty, Type::Vector(..)) => {
                self.add_predeclared(at, joined(["array.", name]));
            }
            Receiver::Value(_) | Receiver::Container(_) => {}
        }
    }

    fn patterns(&mut self) {
        for taken in taken_fields(self.places, self.types) {
            if let Some(receiver) = Receiver::of_type(self.cx, &taken.from) {
                self.member(receiver, taken.name, taken.node);
            }
        }
        let body = self.places.body;
        let mut patterns: Vec<&Pattern> = Vec::new();
        for code in body.closures.values().map(|closure| &closure.code).chain([&body.code]) {
            code.for_each_statement(|statement| {
                if let StmtKind::Let(pattern, ..) | StmtKind::ForOf(pattern, ..) = &statement.kind {
                    patterns.push(pattern);
                }
            });
        }
        patterns.extend(body.exprs.values().filter_map(|expr| match &expr.kind {
            ExprKind::Destructure(pattern, _) => Some(&**pattern),
            _ => None,
        }));
        while let Some(pattern) = patterns.pop() {
            match pattern {
                Pattern::Object(fields) => {
                    for (_, key, inner) in fields {
                        let bound =
                            if let Pattern::Default(bound, _) = inner { bound } else { inner };
                        match bound {
                            Pattern::Declare(id) => {
                                self.note_shorthand(*key, body.locals[*id].node)
                            }
                            Pattern::Assign(id) => self.note_shorthand(*key, body.exprs[*id].node),
                            other => patterns.push(other),
                        }
                    }
                }
                Pattern::Array(parts, _) => patterns.extend(parts),
                Pattern::Default(inner, _) => patterns.push(inner),
                _ => {}
            }
        }
    }

    fn written_types(&mut self) {
        let Places { db, decl, .. } = self.places;
        let scope = TypeScope::of(db, decl, Vec::new());
        for ty in all_written_types(db, decl) {
            let mut rest = self.places.span(ty.node);
            let (path, last) = match &ty.kind {
                TypeKind::Named(path, last, _) => (path, last),
                TypeKind::AnyNumber => {
                    self.add_predeclared(self.places.spelling(ty.node, "number"), "number".into());
                    continue;
                }
                _ => continue,
            };
            for (depth, name) in path.iter().chain([last]).enumerate() {
                let Some(at) = self.places.spellings(rest, name).next() else { break };
                rest.start = at.end;
                let inner = self.outline.inner_type(decl, name, at).filter(|_| path.is_empty());
                // A constant may stand for the length of an array.
                let [as_type, as_value] = [Space::Type, Space::Value]
                    .map(|space| self.cx.lookup_path(&scope, &path[..depth], name, space));
                let is_predeclared = predeclared::is_type(name) || name == "override";
                match inner {
                    Some(_) if !is_predeclared => self.add_inner(Some(at), inner),
                    _ if as_type.is_none() && is_predeclared => {
                        self.add_predeclared(Some(at), name.clone());
                    }
                    _ => _ = self.add_found(Some(at), name, as_type.or(as_value)),
                }
            }
        }
    }

    fn decorators(&mut self) {
        let header = self.places.decl.header(self.places.db);
        let of_params = header.signature.params.iter().flat_map(|param| &param.decorators);
        for decorator in header.decorators.iter().chain(of_params) {
            let at = self.places.spelling(decorator.node, &decorator.name);
            self.add_predeclared(at, joined(["@", &decorator.name]));
        }
    }
}
