//! Values and events as text.

use std::fmt::{self, Display, LowerExp, Write};

use crate::{Event, Method, Value};

impl Value {
    /// The text of a template string with these parts. As in TypeScript, a list gives its items
    /// between commas; a struct gives its fields.
    pub fn template(parts: impl IntoIterator<Item = Value>) -> Value {
        let mut text = String::new();
        parts.into_iter().for_each(|part| part.substitute(&mut text));
        Value::Text(text.into())
    }

    fn substitute(&self, text: &mut String) {
        match self {
            Value::List(items) => {
                for (position, item) in items.iter().enumerate() {
                    text.push_str(if position > 0 { "," } else { "" });
                    item.substitute(text);
                }
            }
            Value::F32(zero) if *zero == 0.0 => text.push('0'),
            Value::F64(zero) if *zero == 0.0 => text.push('0'),
            other => text.push_str(&other.to_string()),
        }
    }

    /// The items of a list by position, or the fields of a struct by name.
    fn entries(&self) -> Option<Vec<(String, &Value)>> {
        match self {
            Value::List(items) => {
                Some(items.iter().enumerate().map(|(at, item)| (at.to_string(), item)).collect())
            }
            Value::Struct(fields) => {
                Some(fields.iter().map(|(name, field)| (name.to_string(), field)).collect())
            }
            _ => None,
        }
    }

    /// The value drawn as `console.table` draws it: a row for each item or field, and a column for
    /// each part of a row. A scalar is printed as it is.
    pub fn table(&self) -> String {
        let Some(entries) = self.entries() else { return self.to_string() };
        let mut header = vec!["(index)".to_owned()];
        let mut rows = Vec::new();
        for (label, value) in entries {
            let mut row = vec![label];
            for (name, cell) in value.entries().unwrap_or_else(|| vec![("value".into(), value)]) {
                // Rows mostly share their columns, so the next one is tried before a search.
                let next = (header.get(row.len()) == Some(&name)).then_some(row.len());
                let known = next.or_else(|| header.iter().position(|known| *known == name));
                let column = known.unwrap_or_else(|| {
                    header.push(name);
                    header.len() - 1
                });
                row.resize(row.len().max(column + 1), String::new());
                row[column] = cell.to_string();
            }
            rows.push(row);
        }
        draw_table(&header, &rows)
    }
}

fn draw_table(header: &[String], rows: &[Vec<String>]) -> String {
    let width = |column: usize| {
        let cells = rows.iter().filter_map(|row| row.get(column)).chain([&header[column]]);
        cells.map(|cell| cell.chars().count()).max().unwrap_or(0)
    };
    let widths: Vec<usize> = (0..header.len()).map(width).collect();
    let rule = |left: char, joint: &str, right: char| {
        let spans: Vec<String> = widths.iter().map(|width| "─".repeat(width + 2)).collect();
        format!("{left}{}{right}", spans.join(joint))
    };
    let line = |row: &[String]| {
        let cells = widths.iter().enumerate().map(|(column, width)| {
            let cell = row.get(column).map_or("", String::as_str);
            format!("│ {cell}{} ", " ".repeat(width - cell.chars().count()))
        });
        cells.collect::<String>() + "│"
    };
    let mut lines = vec![rule('┌', "┬", '┐'), line(header), rule('├', "┼", '┤')];
    lines.extend(rows.iter().map(|row| line(row)));
    lines.push(rule('└', "┴", '┘'));
    lines.join("\n")
}

/// Writes a float as JavaScript does, with the fewest digits that tell it apart in its own type.
fn write_float<F>(f: &mut fmt::Formatter<'_>, float: F) -> fmt::Result
where
    F: Copy + Display + LowerExp + Into<f64>,
{
    let number: f64 = float.into();
    match number.abs() {
        size if size.is_infinite() => {
            f.write_str(if number < 0.0 { "-Infinity" } else { "Infinity" })
        }
        size if size >= 1e21 => f.write_str(&format!("{float:e}").replace('e', "e+")),
        size if size > 0.0 && size < 9.999_999_5e-7 => write!(f, "{float:e}"),
        _ => write!(f, "{float}"),
    }
}

/// Writes items between two brackets, with commas.
fn write_all<T>(
    f: &mut fmt::Formatter<'_>,
    [open, close]: [&str; 2],
    items: &[T],
    write: impl Fn(&mut fmt::Formatter<'_>, &T) -> fmt::Result,
) -> fmt::Result {
    f.write_str(open)?;
    for (position, item) in items.iter().enumerate() {
        f.write_str(if position > 0 { ", " } else { "" })?;
        write(f, item)?;
    }
    f.write_str(close)
}

impl Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Value::Bool(value) => write!(f, "{value}"),
            Value::I32(value) => write!(f, "{value}"),
            Value::U32(value) => write!(f, "{value}"),
            Value::F32(value) => write_float(f, *value),
            Value::F64(value) => write_float(f, *value),
            Value::Undefined => f.write_str("undefined"),
            Value::Text(text) => f.write_str(text),
            Value::List(items) => write_all(f, ["[", "]"], items, |f, item| write!(f, "{item}")),
            Value::Struct(fields) => {
                write_all(f, ["{ ", " }"], fields, |f, (name, field)| write!(f, "{name}: {field}"))
            }
        }
    }
}

/// The file and line, the invocation if any, the level unless it is `log`, and the arguments. A
/// label is never a format string. A table starts on the next line.
impl Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.span.file, self.span.line)?;
        if let Some(invocation) = self.invocation {
            write!(f, " {invocation:?}")?;
        }
        f.write_str(match self.method {
            Method::Log | Method::Table => "",
            Method::Info => " info:",
            Method::Debug => " debug:",
            Method::Warn => " warn:",
            Method::Error => " error:",
        })?;
        for arg in &self.args {
            if self.method == Method::Table {
                f.write_char('\n')?;
                f.write_str(&arg.table())?;
            } else {
                write!(f, " {arg}")?;
            }
        }
        Ok(())
    }
}
