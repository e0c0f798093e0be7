//! Tests that the files of each crate import each other in one direction.
//!
//! It reads tokens, not Rust. A file imports another if one of its paths, in a `use` or in code,
//! leads to an item that the other declares, directly or through re-exports. A glob imports those
//! of its names that the file mentions. `pub use` is not an import, and neither is anything from a
//! `#[cfg(test)]` module on. It does not see methods, or items that a macro names by its arguments.

use std::collections::{BTreeMap, BTreeSet};

use crate::tree;

/// A module's path from its crate's root.
type ModulePath = Vec<String>;

/// One leaf of a `use` tree, or a path in code. A glob's name is `*`.
struct Import {
    path: Vec<String>,
    name: String,
    is_reexport: bool,
}

#[derive(Default)]
struct File {
    declared: BTreeSet<String>,
    imports: Vec<Import>,
    /// The names that stand alone or begin a path.
    mentioned: BTreeSet<String>,
}

/// The words and signs outside comments, strings and test modules, with whether each is indented.
fn tokens(source: &str) -> Vec<(&str, bool)> {
    let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    let tests = ["#[cfg(test)]\nmod tests", "#[cfg(all(test"].map(|start| source.find(start));
    let mut rest = &source[..tests.into_iter().flatten().min().unwrap_or(source.len())];
    let mut found = Vec::new();
    let mut is_indented = false;
    while let Some(first) = rest.chars().next() {
        let past = |end: &str| rest[1..].find(end).map_or(rest.len(), |at| 1 + at + end.len());
        let (length, is_code) = match first {
            '/' if rest.starts_with("//") => (rest.find('\n').unwrap_or(rest.len()), false),
            'r' if rest.starts_with("r#\"") => (past("\"#"), false),
            '\'' if rest.starts_with("'\"'") => (3, false),
            '"' => {
                let mut is_escaped = true;
                let closes = |letter| {
                    let was_escaped = is_escaped;
                    is_escaped = letter == '\\' && !was_escaped;
                    letter == '"' && !was_escaped
                };
                (rest.find(closes).map_or(rest.len(), |at| at + 1), false)
            }
            ':' if rest.starts_with("::") => (2, true),
            _ if is_word(first) => {
                (rest.find(|letter| !is_word(letter)).unwrap_or(rest.len()), true)
            }
            _ => (first.len_utf8(), !first.is_whitespace()),
        };
        if first == '\n' {
            is_indented = rest.starts_with("\n ");
        }
        found.extend(is_code.then_some((&rest[..length], is_indented)));
        rest = &rest[length..];
    }
    found
}

/// Reads a `use` tree or a path from the start of `words`, and gives what follows it.
fn read_tree<'w>(
    mut words: &'w [&'w str],
    mut path: Vec<String>,
    add: &mut impl FnMut(Vec<String>, String),
) -> &'w [&'w str] {
    loop {
        match words {
            [segment, "::", rest @ ..] => {
                path.push((*segment).to_owned());
                words = rest;
            }
            ["{", rest @ ..] => {
                words = rest;
                while !matches!(words, [] | ["}", ..]) {
                    words = read_tree(words, path.clone(), add);
                    words = words.strip_prefix(&[","]).unwrap_or(words);
                }
                return words.get(1..).unwrap_or_default();
            }
            [last, "as", name, rest @ ..] | [last @ name, rest @ ..] => {
                let name = if *name == "self" { path.last().cloned() } else { None }
                    .unwrap_or((*name).to_owned());
                path.extend((!matches!(*last, "self" | "*")).then(|| (*last).to_owned()));
                add(path, name);
                return rest;
            }
            [] => return words,
        }
    }
}

fn read_file(source: &str) -> File {
    let (words, indented): (Vec<_>, Vec<_>) = tokens(source).into_iter().unzip();
    let mut file = File::default();
    let mut at = 0;
    while let Some(&word) = words.get(at) {
        let before = at.checked_sub(1).map_or("", |before| words[before]);
        let next = words.get(at + 1).copied().unwrap_or_default();
        let is_reexport = word == "use" && matches!(before, "pub" | ")");
        let is_member = matches!(before, "::" | ".");
        if !is_member {
            file.mentioned.insert(word.to_owned());
        }
        let is_item = matches!(word, "fn" | "const" | "static" | "type") && !indented[at];
        if is_item || matches!(word, "struct" | "enum" | "trait") {
            file.declared.insert(next.to_owned());
        }
        if word == "use" || (next == "::" && !is_member) {
            let start = &words[at + usize::from(word == "use")..];
            let mut add = |path, name: String| {
                let name = if word == "use" { name } else { String::new() };
                file.imports.push(Import { path, name, is_reexport });
            };
            at = words.len() - read_tree(start, Vec::new(), &mut add).len();
        } else {
            at += 1;
        }
    }
    file
}

struct Crate(BTreeMap<ModulePath, File>);

impl Crate {
    /// More re-exports in a row than any crate has, so that globs of each other come to an end.
    const HOPS: u32 = 6;

    /// The module that declares what a path leads to, if that is in this crate.
    fn resolve(&self, from: &[String], path: &[String], hops: u32) -> Option<ModulePath> {
        let (first, rest) = path.split_first()?;
        let child = [from, std::slice::from_ref(first)].concat();
        match first.as_str() {
            "crate" => return self.resolve(&[], rest, hops),
            "self" => return self.resolve(from, rest, hops),
            "super" => return self.resolve(from.split_last()?.1, rest, hops),
            _ if !rest.is_empty() && self.0.contains_key(&child) => {
                return self.resolve(&child, rest, hops);
            }
            _ => {}
        }
        let file = self.0.get(from)?;
        if file.declared.contains(first) {
            return Some(from.to_vec());
        }
        let hops = hops.checked_sub(1)?;
        if let Some(import) = file.imports.iter().find(|import| import.name == *first) {
            return self.resolve(from, &[&import.path, rest].concat(), hops);
        }
        let is_own = |import: &&Import| {
            let start = [from, &import.path[..1]].concat();
            matches!(&*import.path[0], "crate" | "self" | "super") || self.0.contains_key(&start)
        };
        let mut globs = file
            .imports
            .iter()
            .filter(|import| import.name == "*" && !import.path.is_empty())
            .filter(is_own);
        globs.find_map(|glob| self.resolve(from, &[&glob.path, path].concat(), hops))
    }

    fn imported_by(&self, module: &ModulePath) -> BTreeSet<ModulePath> {
        let file = &self.0[module];
        let imports = || file.imports.iter().filter(|import| !import.is_reexport);
        let mut paths: Vec<_> = imports().map(|import| import.path.clone()).collect();
        if imports().any(|import| import.name == "*") {
            paths.extend(file.mentioned.iter().map(|name| vec![name.clone()]));
        }
        let found = paths.iter().filter_map(|path| self.resolve(module, path, Self::HOPS));
        found.filter(|other| other != module).collect()
    }

    /// Each largest set of modules that all reach each other: its first, and the imports within it.
    fn cycles(&self) -> BTreeMap<String, String> {
        let imports: BTreeMap<_, _> =
            self.0.keys().map(|module| (module, self.imported_by(module))).collect();
        let reach = |start: &ModulePath| {
            let mut reached = BTreeSet::new();
            let mut pending = Vec::from_iter(&imports[start]);
            while let Some(module) = pending.pop() {
                if reached.insert(module) {
                    pending.extend(&imports[module]);
                }
            }
            reached
        };
        let reached: BTreeMap<_, _> = self.0.keys().map(|module| (module, reach(module))).collect();
        let name = |module: &ModulePath| {
            if module.is_empty() { "(root)".to_owned() } else { module.join("/") }
        };
        let mut cycles = BTreeMap::new();
        for module in self.0.keys().filter(|module| reached[module].contains(module)) {
            let members: Vec<_> = reached[module]
                .iter()
                .copied()
                .filter(|other| reached[other].contains(module))
                .collect();
            let line = |member: &&ModulePath| {
                let within = imports[member].iter().filter(|other| members.contains(other));
                format!(
                    "  {} imports {}\n",
                    name(member),
                    within.map(name).collect::<Vec<_>>().join(", ")
                )
            };
            cycles.insert(name(members[0]), members.iter().map(line).collect());
        }
        cycles
    }
}

fn crate_of<'s>(files: impl IntoIterator<Item = (&'s str, &'s str)>) -> Crate {
    let module = |(path, source): (&str, &str)| {
        let segments = path.trim_end_matches(".rs").split('/');
        let segments = segments.filter(|segment| !matches!(*segment, "lib" | "main" | "mod"));
        (segments.map(str::to_owned).collect(), read_file(source))
    };
    Crate(files.into_iter().map(module).collect())
}

#[test]
fn no_files_of_a_crate_import_each_other() -> anyhow::Result<()> {
    let mut crates: BTreeMap<String, Vec<(String, String)>> = BTreeMap::new();
    for path in tree::files("crates")? {
        let name = path.to_string_lossy().replace('\\', "/");
        if let Some((folder, file)) = name.split_once("/src/").filter(|_| name.ends_with(".rs")) {
            let files = crates.entry(folder.replace("crates/", "")).or_default();
            files.push((file.to_owned(), tree::read(&path)?));
        }
    }
    let mut found = BTreeMap::new();
    for (name, files) in &crates {
        let cycles = crate_of(files.iter().map(|(path, source)| (&**path, &**source))).cycles();
        found.extend(cycles.into_iter().map(|(first, lines)| (format!("{name}: {first}"), lines)));
    }
    let listed: String = found.iter().map(|(cycle, lines)| format!("{cycle}\n{lines}")).collect();
    assert!(listed.is_empty(), "these files import each other:\n{listed}");
    Ok(())
}

#[test]
fn cycles_are_seen_through_reexports_globs_and_paths_but_not_in_comments() {
    let cycles = |child: &str| {
        let root = "mod driver; pub use driver::{Driver, Part};";
        let driver = "mod part;\npub use part::Part;\npub struct Driver(part::Part);";
        let child = format!("pub struct Part;\n{child}");
        let files = [("lib.rs", root), ("driver.rs", driver), ("driver/part.rs", &child)];
        crate_of(files).cycles().into_keys().collect::<Vec<_>>()
    };
    for child in [
        "use crate::{Driver as D};",
        "use crate::*; fn f(_: Driver) {}",
        "fn f(_: super::Driver) {}",
    ] {
        assert_eq!(cycles(child), ["driver"], "{child}");
    }
    for child in
        ["use crate::*; // Driver", "const S: &str = \"\\\"crate::Driver\";", "use other::Driver;"]
    {
        assert!(cycles(child).is_empty(), "{child}");
    }
}
