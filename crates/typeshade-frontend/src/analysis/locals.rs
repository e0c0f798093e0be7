//! The parameters, variables and local functions of one declaration, each with its scope.

use la_arena::ArenaMap;
use typeshade_diagnostics::Span;

use super::places::Places;
use super::symbols::{Symbol, SymbolKind};
use super::types::Types;
use crate::syntax::{Code, LocalId, Pattern, Signature, Stmt, StmtKind, TypeRef};

/// Adds the locals of a declaration to the symbols of its file.
pub struct Locals<'l, 'db> {
    pub places: Places<'db>,
    pub types: &'l Types,
    pub symbols: &'l mut Vec<Symbol>,
    /// The position of each local among the symbols.
    pub positions: ArenaMap<LocalId, usize>,
}

impl Locals<'_, '_> {
    /// `owner` is the position of the declaration itself.
    pub fn add_all(mut self, owner: usize) -> ArenaMap<LocalId, usize> {
        let Places { db, decl, body, .. } = self.places;
        self.function(&decl.header(db).signature, &body.code, self.symbols[owner].extent, owner);
        let named = body.locals.iter().filter_map(|(id, local)| Some((local.function?, id)));
        let named: ArenaMap<_, _> = named.collect();
        // A closure is numbered after those inside it.
        for (id, closure) in body.closures.iter().rev() {
            let own = named.get(id).and_then(|local| self.positions.get(*local)).copied();
            let extent = self.places.span(closure.node);
            if let Some(own) = own {
                let annotation = self.annotation(closure.signature.result.as_ref());
                let symbol = &mut self.symbols[own];
                symbol.kind = SymbolKind::Function;
                symbol.extent = extent.joined(symbol.span);
                symbol.annotation = annotation;
                symbol.types = self.types.results(decl.at(closure.node)).to_vec();
            }
            self.function(&closure.signature, &closure.code, extent, own.unwrap_or(owner));
        }
        self.positions
    }

    fn annotation(&self, ty: Option<&TypeRef>) -> Option<Span> {
        ty.map(|ty| self.places.span(ty.node))
    }

    fn add(&mut self, id: LocalId, scope: Span, parent: usize) -> Option<&mut Symbol> {
        let local = &self.places.body.locals[id];
        let kind = if local.constant { SymbolKind::Constant } else { SymbolKind::Variable };
        let origin = self.places.decl.at(local.node);
        let symbol = Symbol {
            parent: Some(parent),
            scope: Some(scope),
            is_local: true,
            is_untyped: self.types.untyped.contains(&origin),
            types: self.types.all(origin).to_vec(),
            ..Symbol::new(&local.name, kind, self.places.local(id)?)
        };
        self.positions.insert(id, self.symbols.len());
        Some(self.symbols.push_mut(symbol))
    }

    fn function(&mut self, signature: &Signature, code: &Code, extent: Span, parent: usize) {
        for param in &signature.type_params {
            let found = self.places.spellings(extent, &param.name).next();
            self.symbols.extend(found.map(|span| Symbol {
                parent: Some(parent),
                scope: Some(extent),
                ..Symbol::new(&param.name, SymbolKind::TypeParameter, span)
            }));
        }
        for param in &signature.params {
            let annotation = self.annotation(param.ty.as_ref());
            if let Some(symbol) = param.local.and_then(|local| self.add(local, extent, parent)) {
                symbol.kind = SymbolKind::Parameter;
                symbol.annotation = annotation;
                symbol.is_optional = param.default.is_some();
            }
        }
        let Code::Block(statements) = code else { return };
        let mut blocks = vec![(statements.iter().collect::<Vec<_>>(), extent)];
        while let Some((block, scope)) = blocks.pop() {
            for statement in block {
                self.statement(statement, scope, parent, &mut blocks);
            }
        }
    }

    /// Adds what a statement declares, and lists its blocks with their extents.
    fn statement<'s>(
        &mut self,
        statement: &'s Stmt,
        scope: Span,
        parent: usize,
        blocks: &mut Vec<(Vec<&'s Stmt>, Span)>,
    ) {
        let places = self.places;
        let own = places.span(statement.node);
        let mut open = |block: &'s [Stmt], end: u32| {
            let start = block.first().map(|first| places.span(first.node).start);
            blocks.extend(start.map(|start| (block.iter().collect(), Span { start, end })));
        };
        match &statement.kind {
            StmtKind::Let(pattern, ty, _) => {
                let is_name = matches!(pattern, Pattern::Declare(_));
                let annotation = self.annotation(ty.as_deref().filter(|_| is_name));
                pattern.for_each_local(&mut |local| {
                    if let Some(symbol) = self.add(local, scope, parent) {
                        symbol.annotation = annotation;
                    }
                });
            }
            StmtKind::Function(local) => _ = self.add(*local, scope, parent),
            StmtKind::ForOf(pattern, _, body) => {
                pattern.for_each_local(&mut |local| _ = self.add(local, own, parent));
                open(body, own.end);
            }
            StmtKind::If(arms, otherwise) => {
                let later = arms.iter().skip(1).map(|arm| arm.node);
                let later = later.chain(otherwise.first().map(|first| first.node));
                let ends = later.map(|node| places.span(node).start.saturating_sub(1));
                arms.iter().zip(ends.chain([own.end])).for_each(|(arm, end)| open(&arm.body, end));
                open(otherwise, own.end);
            }
            StmtKind::Loop(repeat) => {
                open(&repeat.init, own.end);
                open(&repeat.body, own.end);
            }
            StmtKind::Switch(_, clauses) => {
                clauses.iter().for_each(|clause| open(&clause.body, places.span(clause.node).end));
            }
            StmtKind::Block(inner) | StmtKind::Labelled(_, inner) => open(inner, own.end),
            _ => {}
        }
    }
}
