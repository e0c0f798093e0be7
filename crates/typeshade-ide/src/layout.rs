//! Where the parts of a buffer lie, as a Markdown table.

use std::fmt::Write;

use typeshade::ir::layout::Rules;
use typeshade::ir::{Contents, Type};

/// The most fields that are listed.
const ROWS: usize = 48;

fn rows(ty: &Type, rules: Rules, prefix: &str, base: u32, found: &mut Vec<String>) {
    match ty {
        Type::Struct(def) => {
            for (field, offset) in def.fields.iter().zip(def.offsets(rules)) {
                if found.len() > ROWS {
                    return;
                }
                let (name, offset) =
                    (format!("{prefix}{}", field.name), base.saturating_add(offset));
                let size = size(&field.ty, rules);
                let code = [name.clone(), field.ty.to_string()].map(|it| it.replace('|', "\\|"));
                found.push(format!("| {offset} | {size} | `{}` |", code.join("` | `")));
                if matches!(field.ty, Type::Struct(_)) {
                    rows(&field.ty, rules, &format!("{name}."), offset, found);
                }
            }
        }
        Type::Array(array) => rows(&array.element, rules, prefix, base, found),
        _ => {}
    }
}

fn size(ty: &Type, rules: Rules) -> String {
    match ty {
        Type::Array(array) => {
            let count = array.length.map_or("n".to_owned(), |length| length.to_string());
            format!("{count} × {}", ty.stride(rules))
        }
        _ if ty.contents().contains(Contents::UNSIZED) => {
            format!("at least {}", ty.layout(rules).size)
        }
        _ => ty.layout(rules).size.to_string(),
    }
}

/// The size and alignment of a type in a buffer, and the offset of each field in it or its elements.
pub fn layout(ty: &Type, rules: Rules) -> String {
    let mut text = format!("{} bytes, aligned to {}.", size(ty, rules), ty.layout(rules).align);
    let mut found = Vec::new();
    rows(ty, rules, "", 0, &mut found);
    if found.len() > ROWS {
        found.truncate(ROWS);
        found.push("| … | | | |".to_owned());
    }
    if !found.is_empty() {
        let head = "| Offset | Bytes | Field | Type |\n|--:|--:|---|---|";
        _ = write!(text, "\n\n{head}\n{}", found.join("\n"));
    }
    text
}
