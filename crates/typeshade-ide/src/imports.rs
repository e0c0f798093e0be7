//! The specifiers by which one file can import others.

use std::path::{Component, Path};

/// The relative specifier that leads from one file to another.
pub fn specifier(from: &Path, to: &Path) -> String {
    let folder = from.parent().unwrap_or(Path::new(""));
    let shared = folder.components().zip(to.components()).take_while(|(a, b)| a == b).count();
    let ups = folder.components().count() - shared;
    let name = |step: Component<'_>| step.as_os_str().to_string_lossy().into_owned();
    let downs: Vec<_> = to.components().skip(shared).map(name).collect();
    let start = if ups == 0 { "./".to_owned() } else { "../".repeat(ups) };
    start + &downs.join("/")
}

/// A text as a string literal.
pub fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// A text as it stands between either kind of quotes.
pub fn escaped(text: &str) -> String {
    let literal = quoted(text);
    literal[1..literal.len() - 1].replace('\'', "\\'")
}
