//! The `tables` query: one file's types, symbols and definitions, by position.

use std::sync::Arc;

use typeshade_diagnostics::Span;
use typeshade_ir::{Name, Type};

use super::names::{Search, Uses};
use super::outline::Outline;
use super::places::Places;
use super::symbols::{Definition, Symbol};
use super::types::types_in;
use crate::Db;
use crate::infer::Context;
use crate::syntax::{File, parse};

/// The types and names of whatever parsed in one file. Spans count bytes.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Tables {
    /// The file's text.
    pub text: Arc<str>,
    /// The type of each expression, variable, parameter and field, in source order, the outer
    /// first. A generic function has the types of its first call, and none if nothing calls it.
    pub types: Vec<(Span, Type)>,
    /// Each use of a declared name, in source order. A member of a generic's argument has one row
    /// for each class that is passed.
    pub definitions: Vec<(Span, Definition)>,
    /// Each use of a name that needs no declaration, such as `dot`, `Math.min`, `array.push` or
    /// `@vertex`, in source order.
    pub predeclared: Vec<(Span, Name)>,
    /// What it declares, each before those inside it.
    pub symbols: Vec<Symbol>,
    /// The names that stand for a field and a variable at once, as in `{ x }`.
    pub shorthands: Vec<Span>,
    /// The specifier of each import and re-export, with the path that it leads to.
    pub modules: Vec<(Span, Arc<str>)>,
}

fn innermost<T>(entries: &[(Span, T)], offset: u32) -> Option<&(Span, T)> {
    let started = entries.partition_point(|(span, _)| span.start <= offset);
    entries[..started].iter().rev().find(|(span, _)| offset < span.end)
}

fn in_source_order<T: PartialEq>(mut entries: Vec<(Span, T)>) -> Vec<(Span, T)> {
    entries.sort_by_key(|(span, _)| (span.start, std::cmp::Reverse(span.end)));
    entries.dedup();
    entries
}

impl Tables {
    /// The type of the smallest node that has one, around a byte.
    pub fn type_at(&self, offset: u32) -> Option<&Type> {
        self.typed_node_at(offset).map(|(_, ty)| ty)
    }

    /// That node, with its type.
    pub fn typed_node_at(&self, offset: u32) -> Option<&(Span, Type)> {
        innermost(&self.types, offset)
    }

    /// The definition of the name at a byte.
    pub fn definition_at(&self, offset: u32) -> Option<&Definition> {
        innermost(&self.definitions, offset).map(|(_, definition)| definition)
    }
}

/// It holds positions, so every edit to a file that it reaches reruns it.
#[salsa::tracked(no_eq)]
pub fn tables(db: &dyn Db, file: File, root: File) -> Arc<Tables> {
    let parsed = parse(db, file);
    let types = types_in(db, file, root);
    let cx = &mut Context::new(db);
    let outline = Outline::of(cx, file, &types);
    let mut uses = Uses::default();
    for &decl in &parsed.decls {
        let places = Places::of(db, decl);
        Search { cx, places, types: &types, outline: &outline, uses: &mut uses }.run();
    }
    // A shorthand such as `{ x }` is two nodes with one span, and their order must not vary.
    let mut nodes: Vec<_> = types.firsts().collect();
    nodes.sort_unstable_by_key(|(origin, _)| origin.node);
    let own = &parsed.positions.0;
    let placed = nodes.into_iter().filter_map(|(at, ty)| Some((own.span(at)?, ty.clone())));
    Arc::new(Tables {
        text: own.source.text.clone(),
        types: in_source_order(placed.collect()),
        definitions: in_source_order(uses.definitions),
        predeclared: in_source_order(uses.predeclared),
        symbols: outline.symbols,
        shorthands: uses.shorthands,
        modules: in_source_order(uses.modules),
    })
}
