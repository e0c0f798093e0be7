//! The parameters of the call that a cursor is in.

use std::path::Path;

use serde::Serialize;
use typeshade::analysis::{Span, SymbolKind, normalised, tokens};

use crate::catalog;
use crate::description::{call_form, documentation};
use crate::ide::Ide;
use crate::lexical::{Before, Opener, is_word, word_at};
use crate::view::{Declared, View};

/// One way to call something.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Signature {
    /// Its name, parameters and result.
    pub label: String,
    /// The bytes of each parameter in the label.
    pub parameters: Vec<Span>,
    /// The position of the parameter that the cursor's argument is for, if it has one.
    pub active: Option<u32>,
}

/// The ways to call the function whose arguments a cursor is in.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct SignatureHelp {
    /// At least one.
    pub signatures: Vec<Signature>,
    /// Markdown; it may be empty.
    pub documentation: String,
}

fn signature(label: &str, argument: u32) -> Signature {
    let mut parameters = Vec::new();
    let mut depth = 0;
    let mut open: Option<Span> = None;
    for (span, token) in tokens(label).skip_while(|(_, token)| *token != "(") {
        let is_arrow = label[..span.start as usize].ends_with('=');
        let outer = depth;
        depth += i32::from(matches!(token, "(" | "[" | "{" | "<"));
        depth -= i32::from(matches!(token, ")" | "]" | "}") || token == ">" && !is_arrow);
        match (outer, depth, token) {
            (0, ..) => {}
            (_, 0, _) => break,
            (_, 1, ",") => parameters.extend(open.take()),
            _ => open = Some(open.map_or(span, |open| open.joined(span))),
        }
    }
    parameters.extend(open);
    let rest = parameters.iter().position(|span| label[span.range()].starts_with("..."));
    let active = rest.map_or(argument, |rest| argument.min(rest as u32));
    let active = Some(active).filter(|active| (*active as usize) < parameters.len());
    Signature { label: label.to_owned(), parameters, active }
}

/// The constructor of a class, its own or the nearest that it inherits.
fn constructor(view: &View, class: &Declared) -> Option<Declared> {
    let own = |class: &Declared| class.children().find(|it| it.kind == SymbolKind::Constructor);
    let lineage = std::iter::successors(Some(class.clone()), |class| base(view, class));
    lineage.take(typeshade::limits::INHERITANCE_DEPTH).find_map(|class| own(&class))
}

fn base(view: &View, class: &Declared) -> Option<Declared> {
    let mut depth = 0;
    let heading = tokens(class.text(class.extent)).filter(|(_, token)| {
        depth += i32::from(*token == "<") - i32::from(*token == ">");
        depth == 0 && *token != ">"
    });
    let heading = heading.take_while(|(_, token)| !matches!(*token, "{" | "implements"));
    let named = heading.skip_while(|(_, token)| *token != "extends").skip(1);
    let (name, _) = named.filter(|(_, token)| is_word(token)).last()?;
    view.declared(class.tables.definition_at(class.extent.start + name.start)?)
}

/// The forms and the documentation of the callee whose name ends at an offset.
fn callee(view: &View, name: Span) -> Option<(Vec<String>, String)> {
    let is_super = view.tables.text.get(name.range()) == Some("super");
    let symbol = match view.declared_at(name.start) {
        _ if is_super => base(view, &view.function_at(name.start)?.parent()?)?,
        // The parameters of a declaration are no call.
        Some((span, symbol))
            if span == symbol.span && std::sync::Arc::ptr_eq(&symbol.tables, &view.tables) =>
        {
            return Some((Vec::new(), String::new()));
        }
        Some((_, symbol)) => symbol,
        None => {
            let entry = catalog::find(view.predeclared_at(name.start)?.1, true)?;
            return Some((entry.forms.clone(), entry.notes().join("\n\n")));
        }
    };
    let form = match symbol.kind {
        SymbolKind::Class => match constructor(view, &symbol) {
            Some(constructor) => call_form(&symbol.name, &constructor),
            None => format!("{}()", symbol.name),
        },
        SymbolKind::Parameter => format!("{}{}", symbol.name, symbol.text(symbol.annotation?)),
        _ => call_form(&symbol.name, &symbol),
    };
    Some((vec![form], documentation(&symbol)))
}

/// The position of the token that names what an open bracket calls.
fn callee_token(before: &Before<'_>, opener: &Opener) -> Option<usize> {
    let mut last = opener.at.checked_sub(1).filter(|_| opener.closer == ')')?;
    if before.tokens[last].1 == ">" && before.back(last, 1) != "=" {
        last = before.opener_of(last, ["<", ">"])?.checked_sub(1)?;
    }
    let word = before.tokens[last].1;
    let is_keyword =
        matches!(word, "if" | "for" | "while" | "switch" | "return" | "of" | "function");
    (is_word(word) && !is_keyword).then_some(last)
}

impl Ide {
    /// The signatures of the innermost call around a cursor, which need not be closed yet.
    pub fn signature_help(&mut self, path: &Path, offset: u32) -> Option<SignatureHelp> {
        let text = self.files.text(&normalised(path))?;
        let before = Before::of(&text, offset);
        let mut open = before.open.iter().rev().take_while(|opener| !opener.is_block);
        let (opener, at) =
            open.find_map(|opener| Some((opener, callee_token(&before, opener)?)))?;
        let name = word_at(&text, before.tokens[at].0.start);
        let (forms, documentation) = if before.back(at, 1) == "@" {
            let entry = catalog::find(&format!("@{}", before.tokens[at].1), true)?;
            (entry.forms.clone(), entry.notes().join("\n\n"))
        } else {
            self.probe(path, name, "", |view| callee(view, name))?
        };
        let signatures: Vec<_> = forms.iter().map(|form| signature(form, opener.commas)).collect();
        (!signatures.is_empty()).then_some(SignatureHelp { signatures, documentation })
    }
}
