//! The symbols of one file.

use la_arena::ArenaMap;
use rustc_hash::FxHashMap;
use typeshade_diagnostics::Span;

use super::locals::Locals;
use super::places::Places;
use super::symbols::{Definition, Symbol, SymbolKind};
use super::types::Types;
use crate::check::is_module_value;
use crate::infer::{Context, TypeScope};
use crate::resolve::{self, Space, file_scope, qualified_name};
use crate::syntax::{Decl, DeclKind, File, LocalId, TypeKind, parse};

#[derive(Default)]
pub struct Outline<'db> {
    /// Each before those inside it.
    pub symbols: Vec<Symbol>,
    positions: FxHashMap<Decl<'db>, usize>,
    locals: FxHashMap<Decl<'db>, ArenaMap<LocalId, usize>>,
}

impl<'db> Outline<'db> {
    pub fn of(cx: &mut Context<'db>, file: File, types: &Types) -> Outline<'db> {
        let parsed = parse(cx.db, file);
        let mut outline = Outline::default();
        for (&decl, &extent) in parsed.decls.iter().zip(&parsed.extents) {
            let places = Places::of(cx.db, decl);
            let Some(symbol) = outline.symbol(cx, places, extent, types) else { continue };
            let position = outline.symbols.len();
            outline.positions.insert(decl, position);
            outline.symbols.push(symbol);
            let symbols = &mut outline.symbols;
            let locals = Locals { places, types, symbols, positions: ArenaMap::default() };
            outline.locals.insert(decl, locals.add_all(position));
        }
        outline
    }

    fn symbol(
        &self,
        cx: &mut Context<'db>,
        places: Places<'db>,
        extent: Span,
        types: &Types,
    ) -> Option<Symbol> {
        let Places { db, decl, .. } = places;
        let header = decl.header(db);
        let symbol = Symbol::new(decl.name(db), places.kind()?, places.name()?);
        let parent = decl.parent(db).and_then(|parent| self.positions.get(&parent)).copied();
        let is_member = decl.parent(db).is_some_and(|parent| {
            matches!(parent.kind(db), DeclKind::Class | DeclKind::Interface | DeclKind::Mixin)
        });
        let everywhere = Span { start: 0, end: u32::MAX };
        let scope = parent.map_or(everywhere, |parent| self.symbols[parent].extent);
        let defined = is_module_value(db, decl).then(|| cx.global(decl).ok()).flatten();
        let is_code =
            matches!(symbol.kind, SymbolKind::Function | SymbolKind::Method | SymbolKind::Accessor);
        let types = if is_code { types.results(decl.origin()) } else { types.all(decl.origin()) };
        Some(Symbol {
            extent: extent.joined(symbol.span),
            parent,
            scope: (!is_member).then_some(scope),
            is_static: header.is_static,
            is_exported: file_scope(db, decl.file(db)).is_exported(db, decl),
            is_untyped: defined.is_some_and(|defined| defined.untyped.is_some()),
            annotation: header.signature.result.as_ref().map(|ty| places.span(ty.node)),
            types: types.to_vec(),
            global: defined.map(|defined| defined.global.clone()),
            counterparts: counterparts(cx, decl).unwrap_or_default(),
            ..symbol
        })
    }

    pub fn local(&self, decl: Decl<'db>, local: LocalId) -> Option<&Symbol> {
        Some(&self.symbols[*self.locals.get(&decl)?.get(local)?])
    }

    /// The type parameter, or the local constant, that a name in a type means.
    pub fn inner_type(&self, decl: Decl<'db>, name: &str, at: Span) -> Option<&Symbol> {
        let own = *self.positions.get(&decl)?;
        let mut outwards = std::iter::successors(Some(own), |inner| self.symbols[*inner].parent);
        outwards.find_map(|owner| {
            let is_inner =
                |symbol: &&Symbol| symbol.is_local || symbol.kind == SymbolKind::TypeParameter;
            let inner = self.symbols[owner + 1..].iter().take_while(is_inner);
            let candidates = inner.filter(|symbol| {
                symbol.name == name
                    && matches!(symbol.kind, SymbolKind::TypeParameter | SymbolKind::Constant)
                    && symbol.scope.is_some_and(|scope| scope.touches(at.start))
            });
            candidates.max_by_key(|symbol| symbol.scope.map(|scope| scope.start))
        })
    }
}

/// The other blocks of a namespace, or the other declarations of a member's name in its class, its
/// bases and their interfaces.
fn counterparts<'db>(cx: &mut Context<'db>, member: Decl<'db>) -> Option<Vec<Definition>> {
    let db = cx.db;
    let is_class =
        |decl: &Decl<'db>| matches!(decl.kind(db), DeclKind::Class | DeclKind::Interface);
    if member.kind(db) == DeclKind::Namespace {
        let is_same = |other: &&Decl<'db>| {
            **other != member
                && other.kind(db) == DeclKind::Namespace
                && qualified_name(db, **other, '.') == qualified_name(db, member, '.')
        };
        let blocks = parse(db, member.file(db)).decls.iter().filter(is_same);
        return Some(blocks.filter_map(|block| Places::of(db, *block).definition()).collect());
    }
    let class = member.parent(db).filter(is_class)?;
    let mut holders = vec![class];
    for level in &cx.lineage(class).ok()?.levels {
        let scope = TypeScope::of(db, level.decl, Vec::new());
        for contract in level.decl.header(db).links.iter().flat_map(|links| &links.implements) {
            if let TypeKind::Named(path, name, _) = &contract.kind
                && let Some(Ok(resolve::Symbol::Decl(found))) =
                    cx.lookup_path(&scope, path, name, Space::Type)
            {
                holders.extend(Some(found).filter(is_class));
            }
        }
    }
    let lineages = holders.into_iter().filter_map(|holder| cx.lineage(holder).ok());
    let is_static = member.header(db).is_static;
    let namesakes = lineages.flat_map(|lineage| lineage.find(member.name(db), is_static, 0));
    let others = namesakes.filter(|other| other.decl != member);
    Some(others.filter_map(|other| Places::of(db, other.decl).definition()).collect())
}
