//! From the answers of the editor queries to the protocol's types.

use lsp_types as lsp;
use typeshade::Severity;
use typeshade_ide::{Highlight, Item, Kind, Lines, Position, Problem, Span, TextEdit};

pub const TOKEN_TYPES: [&str; 13] = [
    "function",
    "method",
    "property",
    "class",
    "interface",
    "type",
    "typeParameter",
    "enum",
    "enumMember",
    "namespace",
    "variable",
    "parameter",
    "decorator",
];
pub const TOKEN_MODIFIERS: [&str; 3] = ["declaration", "readonly", "defaultLibrary"];

pub fn offset(lines: &Lines, position: lsp::Position) -> u32 {
    lines.offset(Position { line: position.line, column: position.character })
}

pub fn span(lines: &Lines, range: lsp::Range) -> Span {
    let [start, end] = [range.start, range.end].map(|position| offset(lines, position));
    Span { start: start.min(end), end: start.max(end) }
}

pub fn position(lines: &Lines, offset: u32) -> lsp::Position {
    let Position { line, column } = lines.position(offset);
    lsp::Position { line, character: column }
}

pub fn range(lines: &Lines, span: Span) -> lsp::Range {
    lsp::Range { start: position(lines, span.start), end: position(lines, span.end) }
}

pub fn edit(lines: &Lines, edit: &TextEdit) -> lsp::TextEdit {
    lsp::TextEdit { range: range(lines, edit.span), new_text: edit.text.clone() }
}

pub fn markdown(value: String) -> Option<lsp::MarkupContent> {
    (!value.is_empty()).then_some(lsp::MarkupContent { kind: lsp::MarkupKind::Markdown, value })
}

/// Code in a fence that nothing in it can close.
pub fn fenced(language: &str, code: &str) -> String {
    let longest = code.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{code}\n{fence}")
}

pub fn diagnostic(lines: &Lines, problem: &Problem) -> lsp::Diagnostic {
    lsp::Diagnostic {
        range: range(lines, problem.span),
        severity: Some(match problem.severity {
            Severity::Error => lsp::DiagnosticSeverity::Error,
            Severity::Warning => lsp::DiagnosticSeverity::Warning,
        }),
        code: Some(problem.code.to_string().into()),
        source: Some("typeshade".to_owned()),
        message: format!("{}\nhelp: {}", problem.message, problem.remedy).into(),
        ..lsp::Diagnostic::default()
    }
}

/// What a kind is as a completion, as a symbol and as a semantic token.
pub fn kinds(kind: Kind) -> (lsp::CompletionItemKind, lsp::SymbolKind, &'static str) {
    use lsp::{CompletionItemKind as C, SymbolKind as S};
    match kind {
        Kind::Function => (C::Function, S::Function, "function"),
        Kind::Method => (C::Method, S::Method, "method"),
        Kind::Constructor => (C::Constructor, S::Constructor, "method"),
        Kind::Field => (C::Field, S::Field, "property"),
        Kind::Class => (C::Class, S::Class, "class"),
        Kind::Interface => (C::Interface, S::Interface, "interface"),
        Kind::Type => (C::Struct, S::Struct, "type"),
        Kind::TypeParameter => (C::TypeParameter, S::TypeParameter, "typeParameter"),
        Kind::Enum => (C::Enum, S::Enum, "enum"),
        Kind::EnumMember => (C::EnumMember, S::EnumMember, "enumMember"),
        Kind::Namespace => (C::Module, S::Namespace, "namespace"),
        Kind::Constant => (C::Constant, S::Constant, "variable"),
        Kind::Variable => (C::Variable, S::Variable, "variable"),
        Kind::Parameter => (C::Variable, S::Variable, "parameter"),
        Kind::Decorator => (C::Function, S::Function, "decorator"),
        Kind::Keyword => (C::Keyword, S::Key, "variable"),
        Kind::File => (C::File, S::File, "namespace"),
    }
}

pub fn document_symbol(lines: &Lines, item: Item) -> lsp::DocumentSymbol {
    let children = item.children.into_iter().map(|child| document_symbol(lines, child));
    lsp::DocumentSymbol::new(
        item.name,
        Some(item.detail),
        kinds(item.kind).1,
        None,
        None,
        range(lines, item.extent),
        range(lines, item.span),
        Some(children.collect()),
    )
}

pub fn semantic_tokens(lines: &Lines, highlights: &[Highlight]) -> lsp::SemanticTokens {
    let mut previous = Position::default();
    let token = |highlight: &Highlight| {
        let start = lines.position(highlight.span.start);
        let before = std::mem::replace(&mut previous, start);
        let name = kinds(highlight.kind).2;
        let modifiers =
            [highlight.is_declaration, highlight.kind == Kind::Constant, highlight.is_predeclared];
        lsp::SemanticToken {
            delta_line: start.line - before.line,
            delta_start: start.column - if start.line == before.line { before.column } else { 0 },
            length: lines.position(highlight.span.end).column.saturating_sub(start.column),
            token_type: TOKEN_TYPES.iter().position(|known| *known == name).unwrap_or(0) as u32,
            token_modifiers_bitset: (0..)
                .zip(modifiers)
                .map(|(bit, is)| u32::from(is) << bit)
                .sum(),
        }
    };
    lsp::SemanticTokens { result_id: None, data: highlights.iter().map(token).collect() }
}
