//! Finds the definition of each name that a declaration spells.

use typeshade_diagnostics::Origin;
use typeshade_ir::Name;

use super::types::Types;
use crate::faults::Checked;
use crate::infer::{Context, TypeScope};
use crate::resolve::{Meaning, Space, Symbol, file_scope, names_of};
use crate::syntax::{
    Decl, DeclKind, ExprId, ExprKind, File, NAME_NODE, Node, Pattern, StmtKind, TypeKind,
    written_types,
};
use crate::typed::class_of;

/// A use of a name, and where that is declared.
pub struct Reference {
    pub name: Origin,
    pub definition: Origin,
    pub file: File,
}

pub struct Search<'s, 'db> {
    pub cx: &'s mut Context<'db>,
    pub decl: Decl<'db>,
    pub types: &'s Types,
    pub found: &'s mut Vec<Reference>,
}

impl<'db> Search<'_, 'db> {
    fn add(&mut self, node: Node, decl: Decl<'db>, declared_at: Node) {
        let file = decl.file(self.cx.db);
        let definition = decl.at(declared_at);
        self.found.push(Reference { name: self.decl.at(node), definition, file });
    }

    fn add_symbol(&mut self, node: Node, symbol: Option<Checked<Symbol<'db>>>) {
        if let Some(Ok(Symbol::Decl(decl))) = symbol {
            self.add(node, decl, NAME_NODE);
        }
    }

    pub fn run(mut self) {
        let db = self.cx.db;
        let decl = self.decl;
        let body = decl.body(db);
        if decl.kind(db) == DeclKind::Import {
            let lookup =
                |space| file_scope(db, decl.file(db)).lookup(db, decl, decl.name(db), space);
            self.add_symbol(NAME_NODE, lookup(Space::Value).or_else(|| lookup(Space::Type)));
        }
        body.exprs.iter().for_each(|(id, _)| self.expression(id));
        for code in body.closures.values().map(|closure| &closure.code).chain([&body.code]) {
            code.for_each_statement(|statement| {
                if let StmtKind::Let(pattern, _, Some(value)) = &statement.kind {
                    self.pattern(pattern, *value);
                }
            });
        }
        let scope = TypeScope::of(db, decl, Vec::new());
        for ty in written_types(db, decl) {
            if let TypeKind::Named(path, name, _) = &ty.kind {
                self.add_symbol(ty.node, self.cx.lookup_path(&scope, path, name, Space::Type));
            }
        }
    }

    fn expression(&mut self, id: ExprId) {
        let db = self.cx.db;
        let body = self.decl.body(db);
        let expr = &body.exprs[id];
        match (&expr.kind, self.declared(id)) {
            (ExprKind::Local(local), _) => self.add(expr.node, self.decl, body.locals[*local].node),
            (ExprKind::Name(_), Some(found)) => self.add(expr.node, found, NAME_NODE),
            (ExprKind::Member(_, _, node), Some(found)) => self.add(*node, found, NAME_NODE),
            (ExprKind::Member(object, name, node), None) => self.member(*object, name, *node),
            (ExprKind::Object(properties), _) => {
                for property in properties {
                    property.name.iter().for_each(|name| self.member(id, name, property.node));
                }
            }
            (ExprKind::Destructure(pattern, value), _) => self.pattern(pattern, *value),
            _ => {}
        }
    }

    fn declared(&self, id: ExprId) -> Option<Decl<'db>> {
        match names_of(self.cx.db, self.decl).meaning(id)? {
            Meaning::Symbol(Symbol::Decl(decl)) => Some(decl),
            _ => None,
        }
    }

    fn pattern(&mut self, pattern: &Pattern, value: ExprId) {
        if let Pattern::Object(fields) = pattern {
            fields.iter().for_each(|(name, node, _)| self.member(value, name, *node));
        }
    }

    /// A member of an object, of a class or of `super`.
    fn member(&mut self, object: ExprId, name: &Name, node: Node) {
        let db = self.cx.db;
        let written = &self.decl.body(db).exprs[object];
        let ty = self.types.get(&self.decl.at(written.node));
        let named = self.declared(object).filter(|decl| decl.kind(db) == DeclKind::Class);
        let in_static = self.decl.header(db).is_static;
        let (class, is_static) = match (&written.kind, named) {
            (_, Some(class)) => (Some(class), true),
            (ExprKind::This | ExprKind::Super, _) => (self.decl.parent(db), in_static),
            _ => (ty.and_then(class_of).map(|class| class.decl(db)), false),
        };
        let from_level = u16::from(written.kind == ExprKind::Super);
        let is_class =
            |decl: &Decl<'db>| matches!(decl.kind(db), DeclKind::Class | DeclKind::Interface);
        let lineage = class.filter(is_class).and_then(|class| self.cx.lineage(class).ok());
        let member = lineage.and_then(|lineage| lineage.find(name, is_static, from_level).next());
        member.into_iter().for_each(|member| self.add(node, member.decl, NAME_NODE));
    }
}
