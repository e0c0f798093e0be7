//! The author's names in generated JavaScript.

use std::collections::HashSet;

use crate::entering::json;

/// The words that cannot name a parameter, a constant or a type in a module.
const RESERVED: &str = "any arguments await bigint boolean break case catch class const continue \
    debugger default delete do else enum eval export extends false finally for function if \
    implements import in instanceof interface let never new null number object package private \
    protected public return static string super switch symbol this throw true try typeof \
    undefined unknown var void while with yield";

/// Of all identifiers, those that every version of every tool reads alike.
fn is_plain(name: &str) -> bool {
    name.starts_with(|first: char| !first.is_ascii_digit()) && name.chars().all(is_plain_letter)
}

fn is_plain_letter(letter: char) -> bool {
    letter.is_alphabetic() || letter.is_ascii_digit() || matches!(letter, '_' | '$')
}

/// The name of a property or an export, quoted if it must be.
pub fn key(name: &str) -> String {
    if is_plain(name) { name.to_owned() } else { json(&name) }
}

/// The identifiers of one scope.
pub struct Scope(HashSet<String>);

impl Scope {
    pub fn reserving(names: &[&str]) -> Scope {
        Scope(RESERVED.split(' ').chain(names.iter().copied()).map(str::to_owned).collect())
    }

    /// A new identifier, as near to the wanted one as can be.
    pub fn fresh(&mut self, wanted: &str) -> String {
        let mut name = wanted.replace(|letter| !is_plain_letter(letter), "_");
        if !is_plain(&name) {
            name.insert(0, '_');
        }
        while !self.0.insert(name.clone()) {
            name.push('_');
        }
        name
    }
}
