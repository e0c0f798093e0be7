//! Where exactly the names of one declaration stand. A node may cover more, as `Cell<u32>` does.

use typeshade_diagnostics::Span;
use typeshade_ir::Name;

use super::symbols::{Definition, SymbolKind};
use crate::Db;
use crate::resolve::{applies_mixin, is_gradient};
use crate::syntax::{self, Body, Decl, DeclKind, LocalId, NAME_NODE, Node, Parsed, parse};

/// The words, strings and other characters of a text, without its comments. Any text has them.
pub fn tokens(text: &str) -> impl Iterator<Item = (Span, &str)> {
    syntax::tokens(text.as_bytes()).filter_map(|(start, token)| {
        let span = Span { start: start as u32, end: (start + token.len()) as u32 };
        Some((span, text.get(span.range())?))
    })
}

/// The positions in one declaration.
#[derive(Clone, Copy)]
pub struct Places<'db> {
    pub db: &'db dyn Db,
    pub decl: Decl<'db>,
    pub body: &'db Body,
    pub parsed: &'db Parsed<'db>,
}

impl<'db> Places<'db> {
    pub fn of(db: &'db dyn Db, decl: Decl<'db>) -> Places<'db> {
        Places { db, decl, body: decl.body(db), parsed: parse(db, decl.file(db)) }
    }

    pub fn text(self) -> &'db str {
        &self.parsed.positions.0.source.text
    }

    pub fn span(self, node: Node) -> Span {
        self.parsed.positions.0.span(self.decl.at(node)).unwrap_or_default()
    }

    /// The places within a span that spell a name.
    pub fn spellings(self, within: Span, name: &str) -> impl Iterator<Item = Span> {
        let text = self.text().get(within.range()).unwrap_or_default();
        let whole = (text == name).then_some(within);
        let inner = tokens(if whole.is_some() { "" } else { text });
        whole.into_iter().chain(inner.filter_map(move |(span, token)| {
            let quotes = (token.len() - token.trim_start_matches(['"', '\'']).len()) as u32;
            let start = within.start + span.start + quotes;
            (token.trim_matches(['"', '\'']) == name)
                .then_some(Span { start, end: start + name.len() as u32 })
        }))
    }

    pub fn spelling(self, node: Node, name: &str) -> Option<Span> {
        self.spellings(self.span(node), name).next()
    }

    /// The declaration's own name, which in `a as b` is the last.
    pub fn name(self) -> Option<Span> {
        let mut spellings = self.spellings(self.span(NAME_NODE), self.decl.name(self.db));
        match self.decl.kind(self.db) {
            DeclKind::Import | DeclKind::Export => spellings.last(),
            _ => spellings.next(),
        }
    }

    pub fn kind(self) -> Option<SymbolKind> {
        let (db, decl) = (self.db, self.decl);
        Some(match decl.kind(db) {
            DeclKind::Function | DeclKind::Mixin => SymbolKind::Function,
            DeclKind::Constant if is_gradient(db, decl) => SymbolKind::Function,
            DeclKind::Constant if applies_mixin(db, decl) => SymbolKind::Class,
            DeclKind::Constant => SymbolKind::Constant,
            DeclKind::Variable => SymbolKind::Variable,
            DeclKind::Class => SymbolKind::Class,
            DeclKind::Interface => SymbolKind::Interface,
            DeclKind::Alias => SymbolKind::Alias,
            DeclKind::Enum => SymbolKind::Enum,
            DeclKind::EnumMember => SymbolKind::EnumMember,
            DeclKind::Namespace => SymbolKind::Namespace,
            DeclKind::Field => SymbolKind::Field,
            DeclKind::Method => SymbolKind::Method,
            DeclKind::Getter | DeclKind::Setter => SymbolKind::Accessor,
            DeclKind::Constructor => SymbolKind::Constructor,
            DeclKind::Import if self.original().is_none() => SymbolKind::Namespace,
            DeclKind::Import => SymbolKind::Import,
            DeclKind::Export | DeclKind::ExportAll | DeclKind::Refused => return None,
        })
    }

    /// The name that an import or export takes.
    pub fn original(self) -> Option<&'db Name> {
        self.decl.header(self.db).links.as_ref()?.original.as_ref()
    }

    pub fn definition_at(self, span: Span, kind: SymbolKind) -> Definition {
        Definition { path: self.parsed.positions.0.source.path.clone(), span, kind }
    }

    pub fn definition(self) -> Option<Definition> {
        Some(self.definition_at(self.name()?, self.kind()?))
    }

    /// A local's name. The stub of a broken statement moves it within its line.
    pub fn local(self, local: LocalId) -> Option<Span> {
        let syntax::Local { name, node, .. } = &self.body.locals[local];
        self.spelling(*node, name).or_else(|| {
            let (before, after) = self.text().split_at_checked(self.span(*node).start as usize)?;
            let start = before.rfind('\n').map_or(0, |at| at + 1);
            let end = before.len() + after.find('\n').unwrap_or(after.len());
            let is_damaged = !self.parsed.unread_words.is_empty();
            let line = Span { start: start as u32, end: end as u32 };
            is_damaged.then(|| self.spellings(line, name).next())?
        })
    }
}
