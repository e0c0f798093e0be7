//! The `tables` query: one file's types and definitions, by position.

use std::sync::Arc;

use typeshade_diagnostics::Span;
use typeshade_ir::Type;

use super::names::Search;
use super::types::types_in;
use crate::Db;
use crate::infer::Context;
use crate::syntax::{File, parse};

/// Where a name is declared.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Definition {
    /// The file's path.
    pub path: Arc<str>,
    /// The declared name.
    pub span: Span,
}

/// The types and definitions of whatever parsed in one file. Spans count bytes.
#[derive(Debug, Default)]
pub struct Tables {
    /// The type of each expression, variable, parameter and field, in source order, the outer
    /// first. A generic function has the types of its first call, and none if nothing calls it.
    pub types: Vec<(Span, Type)>,
    /// Each use of a declared name, in source order. Builtins have no definition.
    pub definitions: Vec<(Span, Definition)>,
}

fn innermost<T>(entries: &[(Span, T)], offset: u32) -> Option<&T> {
    let started = entries.partition_point(|(span, _)| span.start <= offset);
    entries[..started].iter().rev().find(|(span, _)| offset < span.end).map(|(_, entry)| entry)
}

fn in_source_order<T>(entries: impl Iterator<Item = (Span, T)>) -> Vec<(Span, T)> {
    let mut entries: Vec<_> = entries.collect();
    entries.sort_by_key(|(span, _)| (span.start, std::cmp::Reverse(span.end)));
    entries
}

impl Tables {
    /// The type of the smallest node that has one, around a byte.
    pub fn type_at(&self, offset: u32) -> Option<&Type> {
        innermost(&self.types, offset)
    }

    /// The definition of the name at a byte.
    pub fn definition_at(&self, offset: u32) -> Option<&Definition> {
        innermost(&self.definitions, offset)
    }
}

/// It holds positions, so every edit to a file that it reaches reruns it.
#[salsa::tracked(no_eq)]
pub fn tables(db: &dyn Db, file: File, root: File) -> Arc<Tables> {
    let parsed = parse(db, file);
    let types = types_in(db, file, root);
    let mut found = Vec::new();
    let mut cx = Context::new(db);
    for &decl in &parsed.decls {
        Search { cx: &mut cx, decl, types: &types, found: &mut found }.run();
    }
    let own = &parsed.positions.0;
    let definitions = found.into_iter().filter_map(|reference| {
        let positions = &parse(db, reference.file).positions.0;
        let span = positions.span(reference.definition)?;
        let definition = Definition { path: positions.source.path.clone(), span };
        Some((own.span(reference.name)?, definition))
    });
    let definitions = in_source_order(definitions);
    // A shorthand such as `{ x }` is two nodes with one span, and their order must not vary.
    let mut types: Vec<_> = types.into_iter().collect();
    types.sort_unstable_by_key(|(origin, _)| origin.node);
    let types = types.into_iter().filter_map(|(origin, ty)| Some((own.span(origin)?, ty)));
    Arc::new(Tables { types: in_source_order(types), definitions })
}
