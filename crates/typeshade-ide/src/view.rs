//! One file, as one program sees it.

use std::path::Path;
use std::sync::Arc;

use typeshade::analysis::{Definition, Snapshot, Span, Symbol, SymbolKind, Tables};

/// The tables of a file, and the way to those of the files that it imports.
pub struct View {
    pub snapshot: Snapshot,
    pub path: Arc<str>,
    pub tables: Arc<Tables>,
}

/// A symbol, with the tables that hold it.
#[derive(Clone)]
pub struct Declared {
    pub tables: Arc<Tables>,
    pub position: usize,
}

impl std::ops::Deref for Declared {
    type Target = Symbol;

    fn deref(&self) -> &Symbol {
        &self.tables.symbols[self.position]
    }
}

impl Declared {
    pub fn parent(&self) -> Option<Declared> {
        Some(Declared { tables: self.tables.clone(), position: self.parent? })
    }

    pub fn text(&self, span: Span) -> &str {
        self.tables.text.get(span.range()).unwrap_or_default()
    }

    /// The symbols directly inside it.
    pub fn children(&self) -> impl Iterator<Item = Declared> {
        let later = self.tables.symbols.iter().enumerate().skip(self.position + 1);
        let inside = later.take_while(|(_, symbol)| symbol.parent >= Some(self.position));
        let own = inside.filter(|(_, symbol)| symbol.parent == Some(self.position));
        own.map(|(position, _)| Declared { tables: self.tables.clone(), position })
    }
}

/// The rows of a sorted table whose names a cursor touches. The name that starts there comes first.
fn touched<T>(rows: &[(Span, T)], offset: u32) -> impl Iterator<Item = &(Span, T)> {
    let begun = &rows[..rows.partition_point(|(span, _)| span.start <= offset)];
    begun.iter().rev().take_while(move |(span, _)| span.touches(offset))
}

pub fn is_member(kind: SymbolKind) -> bool {
    matches!(kind, SymbolKind::Field | SymbolKind::Method | SymbolKind::Accessor)
}

pub fn is_function(kind: SymbolKind) -> bool {
    use SymbolKind::*;
    matches!(kind, Function | Method | Constructor | Accessor)
}

impl View {
    pub fn of(snapshot: Snapshot, path: &Path) -> Option<View> {
        let tables = snapshot.tables(path).ok()??;
        Some(View { snapshot, path: path.to_string_lossy().into(), tables })
    }

    pub fn symbols(&self) -> impl Iterator<Item = Declared> {
        (0..self.tables.symbols.len())
            .map(|position| Declared { tables: self.tables.clone(), position })
    }

    pub fn definition_of(&self, symbol: &Symbol) -> Definition {
        Definition { path: self.path.clone(), span: symbol.span, kind: symbol.kind }
    }

    pub fn declared(&self, definition: &Definition) -> Option<Declared> {
        let tables = self.snapshot.tables(&*definition.path).ok()??;
        let is_it = |it: &Symbol| it.span == definition.span && it.kind == definition.kind;
        Some(Declared { position: tables.symbols.iter().position(is_it)?, tables })
    }

    /// The name at a cursor with all that it means. In `{ x }` the variable comes before the field.
    pub fn meanings(&self, offset: u32) -> Option<(Span, Vec<Definition>)> {
        let own = self.tables.symbols.iter().filter(|symbol| symbol.kind != SymbolKind::Import);
        let own = own.filter(|symbol| symbol.span.touches(offset));
        let mut found: Vec<_> = own.map(|it| (it.span, self.definition_of(it))).collect();
        found.extend(touched(&self.tables.definitions, offset).cloned());
        let is_shorthand = found.iter().any(|(span, _)| self.tables.shorthands.contains(span));
        found.sort_by_key(|(_, it)| is_shorthand && it.kind == SymbolKind::Field);
        Some((found.first()?.0, found.into_iter().map(|(_, definition)| definition).collect()))
    }

    /// The declaration of the name at a cursor.
    pub fn declared_at(&self, offset: u32) -> Option<(Span, Declared)> {
        let (span, meanings) = self.meanings(offset)?;
        Some((span, self.declared(&meanings[0])?))
    }

    pub fn predeclared_at(&self, offset: u32) -> Option<(Span, &str)> {
        touched(&self.tables.predeclared, offset).next().map(|(span, name)| (*span, name.as_str()))
    }

    /// The function or method around a cursor, not counting local functions.
    pub fn function_at(&self, offset: u32) -> Option<Declared> {
        let around =
            |it: &Declared| is_function(it.kind) && !it.is_local && it.extent.touches(offset);
        self.symbols().filter(around).last()
    }
}
