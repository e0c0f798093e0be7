//! What the name or expression under a cursor is.

use std::path::Path;

use serde::Serialize;
use typeshade::analysis::{Span, SymbolKind};
use typeshade::ir::layout::Rules;
use typeshade::ir::{Contents, GlobalKind, Type};

use crate::catalog;
use crate::description::{alternatives, declaration, documentation};
use crate::ide::Ide;
use crate::layout::layout;
use crate::lexical::{is_word, word_at};
use crate::view::{Declared, View};

/// What is known of a name or an expression.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Hover {
    /// The text that it is about.
    pub span: Span,
    /// Its declaration or its type, as TypeShade.
    pub code: String,
    /// Paragraphs of Markdown.
    pub notes: Vec<String>,
}

/// The type of the use or the call that a name stands in.
fn type_here(view: &View, name: Span) -> Option<&Type> {
    let (span, ty) = view.tables.typed_node_at(name.start)?;
    let after = view.tables.text.get(name.end as usize..span.end as usize)?;
    (after.is_empty() || after.starts_with(['(', '<']) && after.ends_with(')')).then_some(ty)
}

fn of_predeclared(view: &View, offset: u32) -> Option<Hover> {
    let (span, name) = view.predeclared_at(offset)?;
    let is_called = view.tables.text[span.end as usize..].starts_with('(');
    let entry = catalog::find(name, is_called)?;
    let mut notes = entry.notes();
    let here = type_here(view, span).filter(|ty| **ty != Type::Void && ty.to_string() != name);
    let here = here.filter(|_| !entry.is_type());
    notes.splice(..0, here.map(|ty| format!("Here it gives `{ty}`.")));
    Some(Hover { span, code: entry.forms.join("\n"), notes })
}

fn of_expression(view: &View, offset: u32) -> Option<Hover> {
    let text = &view.tables.text;
    let word = word_at(text, offset);
    let is_blank = text.get(offset as usize..)?.starts_with(char::is_whitespace);
    let inside =
        if word.start < word.end { word.start } else { Some(offset).filter(|_| !is_blank)? };
    let (span, ty) = view.tables.typed_node_at(inside).filter(|(_, ty)| *ty != Type::Void)?;
    let name = &text[word.range()];
    // Any other word is a keyword or in a comment, inside some larger expression.
    match is_word(name) {
        true if span.end == word.end => Some((word, format!("{name}: {ty}"))),
        true => None,
        false => Some((*span, ty.to_string())),
    }
    .map(|(span, code)| Hover { span, code, notes: Vec::new() })
}

impl Ide {
    /// Describes the name or the expression at a cursor.
    pub fn hover(&mut self, path: &Path, offset: u32) -> Option<Hover> {
        let view = self.view(path)?;
        let Some((span, symbol)) = view.declared_at(offset) else {
            return of_predeclared(&view, offset).or_else(|| of_expression(&view, offset));
        };
        let mut notes = vec![documentation(&symbol)];
        let here = type_here(&view, span).filter(|_| span != symbol.span);
        if symbol.is_untyped {
            let here = here.map(|ty| format!(" Here it is `{ty}`.")).unwrap_or_default();
            notes.push(format!("Each use gives this number its type.{here}"));
        } else if let Some(ty) = here.filter(|_| symbol.types.len() > 1 && !symbol.is_local) {
            notes.push(format!("Here it gives `{ty}`."));
        } else if symbol.types.len() > 1 {
            notes.push(format!("The calls make it `{}`.", alternatives(&symbol.types)));
        }
        notes.extend(self.memory_note(path, &symbol));
        notes.retain(|note| !note.is_empty());
        Some(Hover { span, code: declaration(&symbol), notes })
    }

    /// Where a resource is bound, and the layout of a buffer or of a type that one could hold.
    fn memory_note(&mut self, path: &Path, symbol: &Declared) -> Option<String> {
        let Some(global) = &symbol.global else {
            let ty = symbol.types.first()?;
            let is_buffer = match symbol.kind {
                SymbolKind::Class | SymbolKind::Interface => ty.is_value(),
                SymbolKind::Parameter => matches!(ty, Type::Array(array) if array.length.is_none()),
                _ => false,
            };
            let is_buffer = is_buffer && !ty.contents().contains(Contents::HANDLE);
            return is_buffer
                .then(|| format!("In a storage buffer: {}", layout(ty, Rules::Storage)));
        };
        let (what, rules) = match global.kind {
            GlobalKind::Uniform => ("A uniform buffer", Some(Rules::Uniform)),
            GlobalKind::Storage => ("A storage buffer", Some(Rules::Storage)),
            GlobalKind::Workgroup { .. } => ("Workgroup memory", Some(Rules::Storage)),
            GlobalKind::Handle => ("Bound", None),
            _ => return None,
        };
        let program = self.widest_root(path)?.program().ok();
        let slot = program.and_then(|it| it.module().globals.get(&global.id)?.slot);
        let slot = slot.map(|slot| format!(" at group {}, binding {}", slot.group, slot.binding));
        match rules {
            Some(rules) => {
                Some(format!("{what}{}: {}", slot.unwrap_or_default(), layout(&global.ty, rules)))
            }
            None => Some(format!("{what}{}.", slot?)),
        }
    }
}
