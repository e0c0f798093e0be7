//! What can be written at a cursor.

use std::path::Path;

use rustc_hash::FxHashSet;
use serde::Serialize;
use typeshade::analysis::{Site, Span, SymbolKind, normalised, standard_modules};
use typeshade::ir::{BuiltinValue, TexelAccess, TexelFormat, Type, Wrapper};

use crate::catalog::{self, Entry, Role};
use crate::description::{declaration, documentation};
use crate::highlighting::Kind;
use crate::ide::Ide;
use crate::imports::{escaped, specifier};
use crate::lexical::{Before, word_at};
use crate::project::Project;
use crate::view::{Declared, View};

/// Goes after the word at the cursor, so that there is one and it is no keyword.
const MARK: &str = "$here";

const STATEMENT_WORDS: &str = "break case const continue default do else false for function if let \
    new of return super switch this true undefined while";
const DECLARATION_WORDS: &str = "abstract class const declare enum export extends from function \
    implements import interface let namespace type";
const MEMBER_WORDS: &str = "abstract constructor get private protected public readonly set static";
const TYPE_WORDS: &str = "boolean readonly undefined void";

/// One thing that can be written.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Completion {
    /// The text to insert.
    pub label: String,
    /// What it is.
    pub kind: Kind,
    /// Its declaration or its type; it may be empty.
    pub detail: String,
    /// Markdown; it may be empty.
    pub documentation: String,
}

/// All that can be written at a cursor, whatever is typed of it. The editor filters.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Completions {
    /// The text that one of them replaces: the word up to the cursor.
    pub span: Span,
    /// The nearest declarations first.
    pub items: Vec<Completion>,
    /// Whether the cursor is in a string.
    pub is_in_string: bool,
    /// Whether typing on brings more of them, as it does for swizzles.
    pub grows: bool,
}

fn plain(label: impl ToString, kind: Kind, detail: impl ToString) -> Completion {
    Completion {
        label: label.to_string(),
        kind,
        detail: detail.to_string(),
        documentation: String::new(),
    }
}

fn keywords(words: &str) -> impl Iterator<Item = Completion> {
    words.split(' ').map(|word| plain(word, Kind::Keyword, ""))
}

fn of_symbol(label: &str, symbol: &Declared) -> Completion {
    Completion {
        documentation: documentation(symbol),
        ..plain(label, symbol.kind.into(), declaration(symbol))
    }
}

fn of_entry(entry: &Entry) -> Completion {
    let label = entry.name.rsplit(['.', '@']).next().unwrap_or_default();
    Completion {
        documentation: entry.notes().join("\n\n"),
        ..plain(label, Kind::of_entry(entry), &entry.forms[0])
    }
}

fn predeclared(wanted: impl Fn(&Entry) -> bool) -> impl Iterator<Item = Completion> {
    catalog::entries().iter().filter(move |entry| wanted(entry)).map(of_entry)
}

fn members_of(owner: &str) -> Vec<Completion> {
    let owner = if owner.ends_with("Array") { "Array" } else { owner };
    predeclared(|entry| entry.name.split_once('.').is_some_and(|(own, _)| own == owner)).collect()
}

/// The single lanes, the leading runs, and each way to go on from what is typed.
fn swizzles(width: u8, lane: typeshade::ir::Scalar, typed: &str) -> Vec<Completion> {
    let mut names = Vec::new();
    for letters in ["xyzw", "rgba"].map(|letters| &letters[..usize::from(width)]) {
        names.extend(letters.chars().map(String::from));
        names.extend((2..=letters.len()).map(|length| letters[..length].to_owned()));
        if !typed.is_empty() && typed.chars().all(|letter| letters.contains(letter)) {
            names.push(typed.to_owned());
            names.extend(letters.chars().map(|letter| format!("{typed}{letter}")));
        }
    }
    names.retain(|name| name.len() <= 4);
    names
        .iter()
        .map(|name| plain(name, Kind::Field, Type::with_lanes(name.len() as u8, lane)))
        .collect()
}

fn parts_of(ty: &Type, typed: &str) -> Vec<Completion> {
    match ty {
        Type::Vector(width, lane) => swizzles(*width, *lane, typed),
        _ if ty.element().is_some() => members_of("array"),
        _ if ty.wrapper() == Some(Wrapper::Tuple) => vec![plain("length", Kind::Field, "i32")],
        Type::Struct(def) => {
            def.fields.iter().map(|it| plain(&it.name, Kind::Field, &it.ty)).collect()
        }
        _ => Vec::new(),
    }
}

/// The declared names in scope, the innermost first. A variable counts from its declaration on.
fn in_scope(view: &View, offset: u32, wanted: fn(SymbolKind) -> bool) -> Vec<Completion> {
    let is_visible = |symbol: &Declared| {
        let is_ahead =
            symbol.is_local && symbol.kind != SymbolKind::Function && symbol.span.end > offset;
        symbol.scope.is_some_and(|scope| scope.touches(offset))
            && !is_ahead
            && !symbol.name.contains(MARK)
    };
    let mut visible: Vec<_> = view.symbols().filter(is_visible).collect();
    visible.sort_by_key(|symbol| std::cmp::Reverse(symbol.scope.map(|scope| scope.start)));
    let completion = |symbol: &Declared| {
        let imported =
            (symbol.kind == SymbolKind::Import).then(|| view.declared_at(symbol.span.start));
        let meant = imported.flatten().map_or_else(|| symbol.clone(), |(_, meant)| meant);
        wanted(meant.kind).then(|| of_symbol(&symbol.name, &meant))
    };
    visible.iter().filter_map(completion).collect()
}

fn values(view: &View, offset: u32) -> Vec<Completion> {
    use SymbolKind::*;
    let mut items =
        in_scope(view, offset, |kind| !matches!(kind, Interface | Alias | TypeParameter));
    items.extend(predeclared(|it| {
        !matches!(it.role, Role::Type | Role::Decorator) && !it.name.contains('.')
    }));
    let is_in_code = view.function_at(offset).is_some();
    items.extend(keywords(if is_in_code { STATEMENT_WORDS } else { DECLARATION_WORDS }));
    items
}

fn types(view: &View, offset: u32) -> Vec<Completion> {
    use SymbolKind::*;
    let is_type =
        |kind| matches!(kind, Class | Interface | Alias | Enum | Namespace | TypeParameter);
    let mut items = in_scope(view, offset, is_type);
    items.extend(predeclared(Entry::is_type).chain(keywords(TYPE_WORDS)));
    items
}

fn at_site(view: &View, offset: u32, typed: &str) -> Option<Vec<Completion>> {
    Some(match view.snapshot.site(&*view.path, offset).ok()?? {
        Site::Value => values(view, offset),
        Site::Type => types(view, offset),
        Site::Declared(members) => {
            let known = members.iter().filter_map(|(name, it)| Some((name, view.declared(it)?)));
            known.map(|(name, symbol)| of_symbol(name, &symbol)).collect()
        }
        Site::PartOf(ty) => parts_of(&ty, typed),
        Site::MemberOf(owner) => members_of(&owner),
        _ => {
            // A bare word in a class parses as a field, but may be the start of a modifier.
            let is_member =
                view.symbols().any(|it| it.kind == SymbolKind::Field && it.span.touches(offset));
            keywords(MEMBER_WORDS).filter(|_| is_member).collect()
        }
    })
}

impl Ide {
    /// What can be written at a cursor. `project` lists the shaders that a specifier could name, and
    /// is only asked inside one.
    pub fn completions(&mut self, path: &Path, offset: u32, project: impl Project) -> Completions {
        let Some(text) = self.files.text(&normalised(path)) else { return Completions::default() };
        let offset = text.floor_char_boundary(offset as usize) as u32;
        let word = word_at(&text, offset);
        let before = Before::of(&text, word.start);
        let mut span = Span { start: word.start, end: offset };
        let typed = &text[span.range()];
        let is_text =
            |start: &u32| !is_substitution(&text[*start as usize - 1..word.start as usize]);
        let string = before.open_string().filter(is_text);
        let mut items = match string {
            Some(start) => {
                span.start = start;
                self.strings(path, &before, project)
            }
            _ if before.is_in_comment()
                || typed.starts_with(|first: char| first.is_ascii_digit()) =>
            {
                Vec::new()
            }
            _ if before.last(0) == "@" => {
                predeclared(|entry| entry.role == Role::Decorator).collect()
            }
            _ => match self.probe(path, word, MARK, |view| at_site(view, word.start, typed)) {
                Some(items) => items,
                None if before.last(0) == "." => Vec::new(),
                None => {
                    let is_type =
                        matches!(before.last(0), ":" | "<" | "as" | "extends" | "implements");
                    let list = if is_type { types } else { values };
                    self.view(path).map(|view| list(&view, word.start)).unwrap_or_default()
                }
            },
        };
        let mut seen = FxHashSet::default();
        items.retain(|item| !item.label.contains(MARK) && seen.insert(item.label.clone()));
        let grows = items.iter().any(|item| item.label == "xy" && item.kind == Kind::Field);
        Completions { span, items, is_in_string: string.is_some(), grows }
    }

    /// What a string can hold, by the tokens before it.
    fn strings(&self, path: &Path, before: &Before<'_>, project: impl Project) -> Vec<Completion> {
        let constants = |names: &mut dyn Iterator<Item = &str>| {
            names.map(|name| plain(name, Kind::Constant, "")).collect()
        };
        match [before.last(2), before.last(1)] {
            [_, "from"] => {
                let path = &normalised(path);
                let others = self.shaders(&project).into_iter().filter(|other| other != path);
                let relative = others.map(|other| escaped(&specifier(path, &other)));
                let all = relative.chain(standard_modules().map(str::to_owned));
                all.map(|specifier| plain(specifier, Kind::File, "")).collect()
            }
            ["builtin", "(" | "<"] => BuiltinValue::ALL
                .iter()
                .map(|it| plain(it.name(), Kind::Constant, it.ty()))
                .collect(),
            ["interpolate", "("] => constants(&mut ["perspective", "linear", "flat"].into_iter()),
            [owner, "<"] if owner.starts_with("texture_storage") => {
                constants(&mut TexelFormat::NAMES.into_iter())
            }
            [_, ","]
                if before.tokens.iter().rev().take(8).any(|(_, it)| it.contains("storage")) =>
            {
                constants(&mut TexelAccess::NAMED.iter().map(|(_, name)| *name))
            }
            ["", ""] => constants(&mut ["use typeshade"].into_iter()),
            _ => Vec::new(),
        }
    }
}

/// Whether the start of a template ends inside a `${}`.
fn is_substitution(template: &str) -> bool {
    template.starts_with('`')
        && template.rsplit_once("${").is_some_and(|(_, code)| !code.contains('}'))
}
