//! Output names of locals (Rule 3.2). None hides a name that its function can see and uses.

use indexmap::IndexSet;
use la_arena::ArenaMap;
use rustc_hash::{FxBuildHasher, FxHashSet};
use typeshade_ir::*;

use crate::names::{Lexicon, Names, Renamer};
use crate::structs::struct_in;

/// Up to so many names, comparing each is quicker than hashing one.
const FEW_NAMES: usize = 16;

/// A set of names from which the latest are taken out first.
#[derive(Default)]
struct NameStack<'a> {
    length: usize,
    first: [&'a str; FEW_NAMES],
    later: IndexSet<&'a str, FxBuildHasher>,
}

impl<'a> NameStack<'a> {
    #[inline]
    fn contains(&self, name: &str) -> bool {
        self.first[..self.length.min(FEW_NAMES)].contains(&name)
            || self.length > FEW_NAMES && self.later.contains(name)
    }

    /// Says whether the name is new.
    #[inline]
    fn insert(&mut self, name: &'a str) -> bool {
        if self.contains(name) {
            return false;
        }
        match self.first.get_mut(self.length) {
            Some(free) => *free = name,
            None => _ = self.later.insert(name),
        }
        self.length += 1;
        true
    }

    #[inline]
    fn truncate(&mut self, length: usize) {
        while self.length > length.max(FEW_NAMES) {
            self.later.pop();
            self.length -= 1;
        }
        self.length = length;
    }
}

pub(crate) struct Scope<'a> {
    function: &'a Function,
    lexicon: &'static Lexicon,
    /// The module's names that the function uses, and then the preferred names of visible locals.
    taken: NameStack<'a>,
    /// Only made once a generated local or a clash needs it.
    clashes: Option<Box<Clashes<'a>>>,
}

struct Clashes<'a> {
    /// The names of the author's locals, to which all others yield.
    authored: FxHashSet<&'a str>,
    renamed: ArenaMap<LocalId, Name>,
    given: FxHashSet<Name>,
    renamer: Renamer,
}

impl<'a> Scope<'a> {
    pub(crate) fn new(function: &'a Function, names: &'a Names, lexicon: &'static Lexicon) -> Self {
        let mut taken = NameStack::default();
        let type_name = |ty| struct_in(ty).map(|def| names.struct_type(def));
        let used = function.exprs.values().filter_map(|expr| match &expr.kind {
            ExprKind::Global(global) => Some(names.global(global)),
            ExprKind::Call(callee, _) => Some(names.function(callee)),
            ExprKind::Construct(_) | ExprKind::Builtin(..) => type_name(&expr.ty),
            _ => None,
        });
        let types = function.locals.values().map(|local| &local.ty);
        let declared = types.chain([&function.signature.result]).filter_map(type_name);
        used.chain(declared).for_each(|name| _ = taken.insert(name.as_str()));
        Scope { function, lexicon, taken, clashes: None }
    }

    /// Keeps locals from hiding a name that the function's text uses. It comes before any local.
    pub(crate) fn reserve(&mut self, name: &'a str) {
        self.taken.insert(name);
    }

    pub(crate) fn declare(&mut self, id: LocalId) {
        let local = &self.function[id];
        let name = local.name.as_str();
        let yields = local.generated && {
            let clashes = Self::clashes(&mut self.clashes, self.function);
            clashes.authored.contains(name) || clashes.given.contains(name)
        };
        if !yields && self.lexicon.is_usable(name) && self.taken.insert(name) {
            return;
        }
        let Clashes { authored, renamed, given, renamer } =
            Self::clashes(&mut self.clashes, self.function);
        let name = renamer.rename(name, self.lexicon, |name| {
            self.taken.contains(name) || authored.contains(name) || given.contains(name)
        });
        given.insert(name.clone());
        renamed.insert(id, name);
    }

    fn clashes<'s>(
        slot: &'s mut Option<Box<Clashes<'a>>>,
        function: &'a Function,
    ) -> &'s mut Clashes<'a> {
        slot.get_or_insert_with(|| {
            let authored = function.locals.values().filter(|local| !local.generated);
            Box::new(Clashes {
                authored: authored.map(|local| local.name.as_str()).collect(),
                renamed: ArenaMap::default(),
                given: FxHashSet::default(),
                renamer: Renamer::default(),
            })
        })
    }

    #[inline]
    pub(crate) fn name(&self, id: LocalId) -> &str {
        let renamed = self.clashes.as_ref().and_then(|clashes| clashes.renamed.get(id));
        renamed.unwrap_or(&self.function[id].name)
    }

    pub(crate) fn mark(&self) -> usize {
        self.taken.length
    }

    /// Ends the locals declared since a mark.
    pub(crate) fn release(&mut self, mark: usize) {
        self.taken.truncate(mark);
    }
}
