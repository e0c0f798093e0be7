//! Output names of locals (Rule 3.2). None hides a name that its function can see and uses.

use la_arena::ArenaMap;
use rustc_hash::{FxBuildHasher, FxHashSet};
use typeshade_ir::*;

use crate::names::Renamer;
use crate::structs::struct_in;
use crate::{Lexicon, Names};

pub(crate) struct Scope<'a> {
    function: &'a Function,
    lexicon: &'static Lexicon,
    /// The module's names that the function uses, and the preferred names of visible locals.
    taken: FxHashSet<&'a str>,
    /// The names in `taken` that end with their block.
    visible: Vec<&'a str>,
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
        let count = function.locals.len();
        let mut taken = FxHashSet::with_capacity_and_hasher(count + 4, FxBuildHasher);
        let type_name = |ty| struct_in(ty).map(|def| names.struct_type(def));
        let used = function.exprs.values().filter_map(|expr| match &expr.kind {
            ExprKind::Global(global) => Some(names.global(global)),
            ExprKind::Call(callee, _) => Some(names.function(callee)),
            ExprKind::Construct(_) => type_name(&expr.ty),
            _ => None,
        });
        let types = function.locals.values().map(|local| &local.ty);
        let declared = types.chain([&function.signature.result]).filter_map(type_name);
        used.chain(declared).for_each(|name| _ = taken.insert(name.as_str()));
        Scope { function, lexicon, taken, visible: Vec::with_capacity(count), clashes: None }
    }

    /// Keeps locals from hiding a name that the function's text uses.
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
            self.visible.push(name);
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
        self.visible.len()
    }

    /// Ends the locals declared since a mark.
    pub(crate) fn release(&mut self, mark: usize) {
        self.visible.drain(mark..).for_each(|name| _ = self.taken.remove(name));
    }
}
