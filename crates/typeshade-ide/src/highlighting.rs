//! What each name is, for colouring.

use std::path::Path;

use serde::Serialize;
use typeshade::analysis::{Span, SymbolKind};

use crate::catalog::{self, Entry, Role};
use crate::ide::Ide;

/// What a name is, as far as an editor's colours and icons tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[expect(missing_docs, reason = "each is named after what it marks")]
pub enum Kind {
    Function,
    Method,
    Constructor,
    Field,
    Class,
    Interface,
    Type,
    TypeParameter,
    Enum,
    EnumMember,
    Namespace,
    Constant,
    Variable,
    Parameter,
    Decorator,
    Keyword,
    File,
}

impl From<SymbolKind> for Kind {
    fn from(kind: SymbolKind) -> Kind {
        match kind {
            SymbolKind::Function => Kind::Function,
            SymbolKind::Method => Kind::Method,
            SymbolKind::Constructor => Kind::Constructor,
            SymbolKind::Accessor | SymbolKind::Field => Kind::Field,
            SymbolKind::Class => Kind::Class,
            SymbolKind::Interface => Kind::Interface,
            SymbolKind::Alias => Kind::Type,
            SymbolKind::Enum => Kind::Enum,
            SymbolKind::EnumMember => Kind::EnumMember,
            SymbolKind::Namespace => Kind::Namespace,
            SymbolKind::Constant => Kind::Constant,
            SymbolKind::Variable | SymbolKind::Import => Kind::Variable,
            SymbolKind::Parameter => Kind::Parameter,
            SymbolKind::TypeParameter => Kind::TypeParameter,
        }
    }
}

impl Kind {
    pub(crate) fn of_entry(entry: &Entry) -> Kind {
        match entry.role {
            Role::Type => Kind::Type,
            Role::Constant => Kind::Constant,
            Role::Namespace => Kind::Namespace,
            Role::Decorator => Kind::Decorator,
            Role::Function if entry.name.contains('.') => Kind::Method,
            Role::Function => Kind::Function,
        }
    }
}

/// One name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Highlight {
    /// Where it stands.
    pub span: Span,
    /// What it is.
    pub kind: Kind,
    /// Whether it is declared here.
    pub is_declaration: bool,
    /// Whether it needs no declaration.
    pub is_predeclared: bool,
}

impl Ide {
    /// Every name of a file that means something, in source order.
    pub fn highlights(&mut self, path: &Path) -> Vec<Highlight> {
        let Some(view) = self.view(path) else { return Vec::new() };
        let tables = &view.tables;
        let used =
            |span, kind| Highlight { span, kind, is_declaration: false, is_predeclared: false };
        let own = tables
            .symbols
            .iter()
            .filter(|symbol| !matches!(symbol.kind, SymbolKind::Import | SymbolKind::Constructor));
        let declared =
            own.map(|it| Highlight { is_declaration: true, ..used(it.span, it.kind.into()) });
        let uses = tables.definitions.iter().map(|(span, it)| used(*span, it.kind.into()));
        let predeclared = tables.predeclared.iter().filter_map(|(span, name)| {
            let is_called = tables.text[span.end as usize..].starts_with('(');
            let kind = Kind::of_entry(catalog::find(name, is_called)?);
            Some(Highlight { is_predeclared: true, ..used(*span, kind) })
        });
        let mut all: Vec<_> = declared.chain(uses).chain(predeclared).collect();
        all.sort_by_key(|highlight| highlight.span.start);
        all.dedup_by(|later, first| later.span.start < first.span.end);
        all
    }
}
