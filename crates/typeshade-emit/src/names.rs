//! Output names (Rule 3.2): the author's, unless the target forbids one or two of them clash.

use std::fmt::Write;
use std::sync::LazyLock;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use typeshade_ir::*;

use crate::structs::StructSet;

/// The words and spellings that a target forbids.
#[derive(Debug)]
pub struct Lexicon {
    /// Whether no declaration and no field may have this name.
    pub is_keyword: fn(&str) -> bool,
    /// Whether no declaration may have this name: a keyword, or a name that output may rely on.
    pub is_reserved: fn(&str) -> bool,
    /// Whether a character beyond ASCII may stand in a name, first or later.
    pub allows: fn(character: char, first: bool) -> bool,
    /// Whether a name of allowed characters has a form that is forbidden, such as a leading `__`.
    pub is_malformed: fn(&str) -> bool,
}

/// A fixed set of names, built on first use.
pub type Words = LazyLock<FxHashSet<&'static str>>;

/// The set of the names that white space separates.
pub fn words(list: &'static str) -> FxHashSet<&'static str> {
    list.split_ascii_whitespace().collect()
}

/// The characters of a name that a new name keeps. Even spelled out as codes, they are not too many.
const STEM_LENGTH: usize = 100;

fn is_plain(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

impl Lexicon {
    fn is_well_formed(&self, name: &str) -> bool {
        let allowed = |(at, character): (usize, char)| match u8::try_from(character) {
            Ok(byte @ ..128) => is_plain(byte),
            _ => (self.allows)(character, at == 0),
        };
        (name.bytes().all(is_plain) || name.char_indices().all(allowed))
            && name.bytes().next().is_some_and(|first| !first.is_ascii_digit())
            && !(self.is_malformed)(name)
    }

    /// Whether a declaration may have this name.
    #[inline]
    pub fn is_usable(&self, name: &str) -> bool {
        self.is_well_formed(name) && !(self.is_reserved)(name)
    }

    /// The nearest well-formed name that takes a suffix: no `_` at its end, and none doubled.
    fn stem(&self, name: &str) -> String {
        let mut stem = String::new();
        for character in name.chars().take(STEM_LENGTH) {
            if character.is_ascii_alphanumeric() {
                stem.push(character);
            } else if character.is_ascii() {
                stem.extend((!stem.ends_with('_')).then_some('_'));
            } else if (self.allows)(character, stem.is_empty()) {
                stem.push(character);
            } else {
                _ = write!(stem, "u{:04x}", u32::from(character));
            }
        }
        stem.truncate(stem.trim_end_matches('_').len());
        if !self.is_well_formed(&format!("{stem}_")) || stem.is_empty() {
            stem.insert(0, 'v');
        }
        stem
    }
}

/// Finds other names. It remembers the suffixes used, so that many clashes cost one step each.
#[derive(Default)]
pub(crate) struct Renamer(FxHashMap<String, u32>);

impl Renamer {
    /// `name_` for a name that the target forbids, else `name_1`, `name_2` and so on.
    pub(crate) fn rename(
        &mut self,
        name: &str,
        lexicon: &Lexicon,
        is_taken: impl Fn(&str) -> bool,
    ) -> Name {
        let stem = lexicon.stem(name);
        let is_free = |name: &String| lexicon.is_usable(name) && !is_taken(name);
        if !lexicon.is_usable(name)
            && let Some(near) = Some(format!("{stem}_")).filter(is_free)
        {
            return near.into();
        }
        let suffix = self.0.entry(stem.clone()).or_default();
        loop {
            *suffix += 1;
            if let Some(numbered) = Some(format!("{stem}_{suffix}")).filter(is_free) {
                return numbered.into();
            }
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Item {
    Function(FuncId),
    Global(GlobalId),
    Struct(StructId),
    Field(StructId, u32),
}

/// The output names of a module's declarations.
///
/// Only names that differ from the preferred ones are held, so most edits leave it equal.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Names(FxHashMap<Item, Name>);

impl Names {
    /// Names all that a module declares. What a host looks up by name has the first choice.
    pub fn new(module: &Module, lexicon: &Lexicon) -> Names {
        let structs = structs_of(module);
        let globals = || module.globals.values().map(|declared| &declared.global);
        let global = |is_generated: bool| {
            let chosen = globals()
                .filter(move |global| (global.origin == Origin::GENERATED) == is_generated);
            chosen.map(|global| (Item::Global(global.id), &global.name))
        };
        let exports = module.exports.values().filter_map(|id| module.functions.get(id));
        let functions = module.functions.values();
        let function = |function| named_function(function);
        let struct_types = |is_generated: bool| {
            let chosen = structs.iter().filter(move |def| def.id.is_generated() == is_generated);
            chosen.map(|def| (Item::Struct(def.id), &def.name))
        };
        // The text of a helper is shared by all programs, so the struct that it gives keeps its name.
        let split_results = structs.iter().filter(|def| def.is_split_result());
        let items = global(true)
            .chain(split_results.map(|def| (Item::Struct(def.id), &def.name)))
            .chain(exports.map(function))
            .chain(global(false))
            .chain(struct_types(false))
            .chain(functions.map(function))
            .chain(struct_types(true));
        let mut names = Names::default();
        let count = module.functions.len() + module.globals.len();
        names.assign(items, count, lexicon, |name| lexicon.is_usable(name));
        for def in structs.iter() {
            let fields =
                (0..).zip(&def.fields).map(|(at, field)| (Item::Field(def.id, at), &field.name));
            names.assign(fields, def.fields.len(), lexicon, |name| {
                lexicon.is_well_formed(name) && !(lexicon.is_keyword)(name)
            });
        }
        names
    }

    /// Names the items of one scope. An item may come twice.
    fn assign<'a>(
        &mut self,
        items: impl Iterator<Item = (Item, &'a Name)>,
        count: usize,
        lexicon: &Lexicon,
        is_usable: impl Fn(&str) -> bool,
    ) {
        let mut kept = FxHashMap::with_capacity_and_hasher(count, FxBuildHasher);
        let refused: Vec<_> = items
            .filter(|(item, name)| {
                !is_usable(name) || kept.entry(name.as_str()).or_insert(*item) != item
            })
            .collect();
        let mut renamer = Renamer::default();
        let mut given = FxHashSet::<Name>::default();
        for (item, name) in refused {
            self.0.entry(item).or_insert_with(|| {
                let is_taken = |name: &str| kept.contains_key(name) || given.contains(name);
                let name = renamer.rename(name, lexicon, is_taken);
                given.insert(name.clone());
                name
            });
        }
    }

    #[inline]
    fn get<'a>(&'a self, item: Item, preferred: &'a Name) -> &'a Name {
        if self.0.is_empty() { preferred } else { self.0.get(&item).unwrap_or(preferred) }
    }

    /// The output name of a function.
    #[inline]
    pub fn function<'a>(&'a self, signature: &'a Signature) -> &'a Name {
        self.get(Item::Function(signature.id), &signature.name)
    }

    /// The output name of a global.
    #[inline]
    pub fn global<'a>(&'a self, global: &'a Global) -> &'a Name {
        self.get(Item::Global(global.id), &global.name)
    }

    /// The output name of a struct.
    #[inline]
    pub fn struct_type<'a>(&'a self, def: &'a StructType) -> &'a Name {
        self.get(Item::Struct(def.id), &def.name)
    }

    /// The output name of a field.
    #[inline]
    pub fn field<'a>(&'a self, def: &'a StructType, position: u32) -> &'a Name {
        self.get(Item::Field(def.id, position), &def.fields[position as usize].name)
    }
}

fn named_function(function: &std::sync::Arc<Function>) -> (Item, &Name) {
    (Item::Function(function.id()), &function.signature.name)
}

/// Every struct that the module's text could name.
fn structs_of(module: &Module) -> StructSet {
    let mut structs = StructSet::default();
    module.globals.values().for_each(|declared| structs.add(&declared.global.ty));
    module.functions.values().for_each(|function| structs.add_function(function));
    structs
}
