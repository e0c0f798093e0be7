//! Rust identifiers for the author's names.

use std::collections::HashSet;

use heck::{ToShoutySnakeCase, ToSnakeCase, ToUpperCamelCase};

const KEYWORDS: &str = "Self abstract as async await become box break const continue crate do dyn \
    else enum extern false final fn for gen if impl in let loop macro match mod move mut override \
    priv pub ref return self static struct super trait true try type typeof unsafe unsized use \
    virtual where while yield";

/// The identifiers of one Rust namespace.
#[derive(Default)]
pub(crate) struct Names(HashSet<String>);

impl Names {
    /// A namespace in which the generated code itself uses these.
    pub fn reserving(own: &[&str]) -> Names {
        Names(own.iter().map(|name| (*name).to_owned()).collect())
    }

    pub fn value(&mut self, name: &str) -> String {
        self.claim(name.to_snake_case(), "x")
    }

    pub fn ty(&mut self, name: &str) -> String {
        self.claim(name.to_upper_camel_case(), "X")
    }

    pub fn constant(&mut self, name: &str) -> String {
        self.claim(name.to_shouty_snake_case(), "X")
    }

    fn claim(&mut self, wanted: String, filler: &str) -> String {
        // Rust and TypeScript do not allow quite the same characters beyond ASCII.
        let spell =
            |c: char| if c.is_ascii() { c.to_string() } else { format!("{filler}{:x}", c as u32) };
        let mut stem: String = wanted.chars().map(spell).collect();
        if !stem.starts_with(|c: char| c.is_ascii_alphabetic()) {
            stem.insert_str(0, filler);
        }
        if KEYWORDS.split_whitespace().any(|keyword| keyword == stem) {
            stem.push('_');
        }
        let mut name = stem.clone();
        for number in 2.. {
            if self.0.insert(name.clone()) {
                break;
            }
            name = format!("{stem}{number}");
        }
        name
    }
}

/// The author's text, made safe inside a line of rustdoc.
pub(crate) fn quoted(text: &str) -> String {
    format!("`{}`", text.replace('`', "'").escape_debug())
}
