//! A symbol in words: its declaration with the inferred types, and its comment.

use typeshade::analysis::{Symbol, SymbolKind, tokens};
use typeshade::ir::Type;

use crate::view::{Declared, is_function};

/// The longest declaration that is quoted whole.
const LONGEST_QUOTE: usize = 100;

/// The types that the copies of a function give something.
pub fn alternatives(types: &[Type]) -> String {
    types.iter().map(Type::to_string).collect::<Vec<_>>().join(" | ")
}

/// Whether an annotation leaves the kind of its numbers to inference (Rule 5.1).
pub fn is_open(annotation: &str) -> bool {
    tokens(annotation).any(|(_, token)| token == "number")
}

/// The annotation if that settles the type, and else what was inferred.
fn type_text(symbol: &Declared) -> Option<String> {
    let written = symbol.annotation.map(|span| symbol.text(span));
    let inferred = Some(&symbol.types[..]).filter(|types| !types.is_empty()).map(alternatives);
    let one_line = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    match written {
        Some(written) if !is_open(written) => Some(one_line(written)),
        _ if symbol.is_untyped => None,
        _ => inferred.or(written.map(one_line)),
    }
}

fn typed(name: &str, symbol: &Declared) -> String {
    type_text(symbol).map_or_else(|| name.to_owned(), |ty| format!("{name}: {ty}"))
}

/// Its own parameters or type parameters, but not those of the callbacks inside it.
pub fn own(function: &Declared, kind: SymbolKind) -> impl Iterator<Item = Declared> {
    let is_own = move |it: &Declared| {
        it.kind == kind && it.scope.is_some_and(|scope| scope.end == function.extent.end)
    };
    let mut scope = None;
    function.children().filter(is_own).filter(move |it| *scope.get_or_insert(it.scope) == it.scope)
}

fn type_parameters(symbol: &Declared) -> String {
    let names: Vec<_> = own(symbol, SymbolKind::TypeParameter).map(|it| it.name.clone()).collect();
    if names.is_empty() { String::new() } else { format!("<{}>", names.join(", ")) }
}

/// `name<T>(parameters): result`.
pub fn call_form(name: &str, function: &Declared) -> String {
    let parameter = |it: Declared| {
        let before = &it.tables.text[..it.span.start as usize];
        let prefix = ["...", "@inout ", "@out "].into_iter().find(|sign| before.ends_with(sign));
        let mark = if it.is_optional { "?" } else { "" };
        typed(&format!("{}{}{mark}", prefix.unwrap_or_default(), it.name), &it)
    };
    let parameters: Vec<_> = own(function, SymbolKind::Parameter).map(parameter).collect();
    let head = format!("{name}{}({})", type_parameters(function), parameters.join(", "));
    if function.kind == SymbolKind::Constructor { head } else { typed(&head, function) }
}

/// The text of a declaration from its name on, if that is short.
fn quote(symbol: &Declared) -> Option<&str> {
    let text = symbol.tables.text.get(symbol.span.start as usize..symbol.extent.end as usize)?;
    Some(text.trim_end_matches(';'))
        .filter(|text| text.len() <= LONGEST_QUOTE && !text.contains('\n'))
}

/// A symbol's declaration on one line, with the types that the compiler has given it.
pub fn declaration(symbol: &Declared) -> String {
    use SymbolKind::*;
    let owner = symbol.parent().filter(|owner| !symbol.is_local && !is_function(owner.kind));
    let owner = owner.filter(|_| symbol.kind != TypeParameter).map(|owner| owner.name.clone());
    let name =
        owner.iter().chain([&symbol.name]).map(|name| name.as_str()).collect::<Vec<_>>().join(".");
    let modifier = if symbol.is_static { "static " } else { "" };
    match symbol.kind {
        Function if symbol.global.is_none() && is_named_value(symbol) => {
            format!("const {}", quote(symbol).unwrap_or(&name))
        }
        Function => format!("function {}", call_form(&name, symbol)),
        Method => format!("{modifier}{}", call_form(&name, symbol)),
        Constructor => format!("new {}", call_form(&owner.unwrap_or_default(), symbol)),
        Accessor => match own(symbol, Parameter).next() {
            Some(value) => format!("{modifier}set {}", typed(&name, &value)),
            None => format!("{modifier}get {}", typed(&name, symbol)),
        },
        Field => format!("{modifier}{}", typed(&name, symbol)),
        Constant if !symbol.is_local => {
            let value = quote(symbol).and_then(|text| text.split_once('='));
            let value = value.map(|(_, value)| format!(" = {}", value.trim())).unwrap_or_default();
            format!("const {}{value}", typed(&name, symbol))
        }
        Constant => format!("const {}", typed(&name, symbol)),
        Variable => format!("let {}", typed(&name, symbol)),
        Parameter => typed(&name, symbol),
        Class => format!("class {name}{}", type_parameters(symbol)),
        Interface => format!("interface {name}{}", type_parameters(symbol)),
        Alias => format!("type {}", quote(symbol).unwrap_or(&name)),
        Enum => format!("enum {name}"),
        EnumMember => match enum_value(symbol) {
            Some(value) => format!("{name} = {value}"),
            None => name,
        },
        Namespace => format!("namespace {name}"),
        TypeParameter => format!("type {name}"),
        Import => format!("import {name}"),
    }
}

/// Whether it is a function that a call makes, as `grad(f)` does.
fn is_named_value(symbol: &Declared) -> bool {
    let after = symbol.tables.text.get(symbol.span.end as usize..).unwrap_or_default();
    tokens(after).map(|(_, token)| token).take(2).eq(["=", "grad"])
}

pub fn enum_value(member: &Symbol) -> Option<f64> {
    Some(member.global.as_ref()?.constant()?.literal()?.to_f64())
}

/// Markdown that shows a line as it is, but for code between backquotes.
fn literal(line: &str) -> String {
    let has_code = line.matches('`').count().is_multiple_of(2) && !line.contains("``");
    let mut is_code = false;
    let mut escaped = String::new();
    for character in line.chars() {
        is_code ^= has_code && character == '`';
        let is_mark = "\\*_<>[#|~&".contains(character) || character == '`' && !has_code;
        escaped.extend((is_mark && !is_code).then_some('\\'));
        escaped.push(character);
    }
    escaped
}

/// The comment directly above a declaration that starts its line, as Markdown. A block is taken to be
/// written in that, as JSDoc is.
pub fn documentation(symbol: &Declared) -> String {
    let before = &symbol.tables.text[..symbol.extent.start as usize];
    let (above, own_line) = before.rsplit_once('\n').unwrap_or(("", before));
    let starts_line = matches!(own_line.trim(), "" | "const" | "let")
        || own_line.trim().starts_with('@') && !symbol.is_local;
    if !starts_line {
        return String::new();
    }
    let mut lines = Vec::new();
    let mut is_in_block = false;
    for line in above.lines().rev().map(str::trim) {
        is_in_block |= line.ends_with("*/") && (line.starts_with("/*") || !line.contains("/*"));
        if is_in_block {
            let text = line.trim_end_matches("*/").trim_start_matches('/').trim_start_matches('*');
            lines.push(text.trim().to_owned());
            is_in_block = !line.contains("/*");
        } else if let Some(text) = line.strip_prefix("//") {
            let text = text.trim_start_matches('/').trim();
            lines.extend((!text.starts_with("typeshade:")).then(|| literal(text)));
        } else if !line.starts_with('@') || line.ends_with([';', '}', ',']) {
            break;
        }
    }
    lines.reverse();
    if lines.iter().filter(|line| line.starts_with("```")).count() % 2 == 1 {
        lines.push("```".to_owned());
    }
    lines.join("\n").trim().to_owned()
}
