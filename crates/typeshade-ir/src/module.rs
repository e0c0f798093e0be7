//! A whole program.

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};
use typeshade_console::Position;
use typeshade_diagnostics::{Location, SourceMap};

use crate::*;

/// A map that keeps the order of insertion.
pub type OrderedMap<K, V> = IndexMap<K, V, FxBuildHasher>;

/// A linked program without errors. Cloning shares the functions.
#[derive(Clone, Debug, Default)]
pub struct Module {
    /// Every global that the root declares or a function names, the root's first.
    pub globals: OrderedMap<GlobalId, Declared>,
    /// Every function, each after all that it calls.
    pub functions: OrderedMap<FuncId, Arc<Function>>,
    /// The root file's entries and exported functions, by the names that a host uses.
    pub exports: OrderedMap<Name, FuncId>,
    /// The WGSL extensions that `"enable ..."` directives name.
    pub enables: Vec<Name>,
    /// The severity that `@diagnostic` gives to `derivative_uniformity`, in WGSL's words.
    pub derivative_uniformity: Option<Name>,
    /// The gradients to write. A pass does so, and leaves this empty, before any other runs.
    pub derivatives: Derivatives,
    /// The positions of all origins.
    pub sources: SourceMap,
}

/// A global, with what only the whole program decides.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Declared {
    /// The global.
    pub global: Arc<Global>,
    /// Where the host binds it, if it is a resource.
    pub slot: Option<Slot>,
    /// Whether a storage buffer is `read_write` (Rule 6.2).
    pub writable: bool,
}

/// The place of a resource among the bind groups.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Slot {
    /// The bind group.
    pub group: u32,
    /// The binding within it.
    pub binding: u32,
}

/// Where the events of a `console` call say that it stands.
pub fn log_position(sources: &SourceMap, origin: Origin) -> Position {
    let Location { file, line, column } = sources.locate(origin).unwrap_or_default();
    Position { file: file.into(), line, column }
}

impl Module {
    /// The function with an id that the module holds.
    pub fn function(&self, id: FuncId) -> &Arc<Function> {
        &self.functions[&id]
    }

    /// The entries, with their stage data.
    pub fn entries(&self) -> impl Iterator<Item = (&Arc<Function>, &Entry)> {
        self.functions.values().filter_map(|function| Some((function, function.entry()?)))
    }

    /// Appends a function, or replaces the one with its id in place.
    pub fn insert(&mut self, function: Function) {
        self.functions.insert(function.id(), Arc::new(function));
    }

    /// Appends a global, or replaces the one with its id in place.
    pub fn declare(&mut self, global: Arc<Global>, slot: Option<Slot>, writable: bool) {
        self.globals.insert(global.id, Declared { global, slot, writable });
    }

    /// The slot after the last one of group 0 (Rule 6.11).
    pub fn next_slot(&self) -> Slot {
        let taken = self
            .globals
            .values()
            .filter_map(|declared| declared.slot)
            .filter(|slot| slot.group == 0);
        Slot { group: 0, binding: taken.map(|slot| slot.binding + 1).max().unwrap_or(0) }
    }

    /// The variables, resources and overrides that a function reaches, in declaration order. The
    /// overrides that size its workgroup or its workgroup arrays count.
    pub fn globals_reached(&self, function: &Function) -> Vec<&Declared> {
        let mut reached = function.signature.effects.uses.clone();
        for id in function.signature.effects.uses.iter() {
            if let Some(GlobalKind::Workgroup { length: Some(length) }) =
                self.globals.get(&id).map(|d| &d.global.kind)
            {
                reached.insert(length.id);
            }
        }
        for extent in function.entry().iter().flat_map(|entry| &entry.workgroup_size) {
            if let Extent::Override(global) = extent {
                reached.insert(global.id);
            }
        }
        let mut positions: smallvec::SmallVec<[_; 8]> =
            reached.iter().filter_map(|id| self.globals.get_index_of(&id)).collect();
        positions.sort_unstable();
        positions.into_iter().map(|position| &self.globals[position]).collect()
    }

    /// The given functions and all that they call, each after its callees.
    pub fn reachable(&self, roots: impl IntoIterator<Item = FuncId>) -> Vec<&Arc<Function>> {
        let mut seen = FxHashSet::default();
        let mut order = Vec::new();
        let mut pending: Vec<_> = roots.into_iter().map(|id| (id, false)).collect();
        pending.reverse();
        while let Some((id, expanded)) = pending.pop() {
            let function = self.function(id);
            if expanded {
                order.push(function);
            } else if seen.insert(id) {
                pending.push((id, true));
                let first = pending.len();
                function.walk_exprs(&function.body, &mut |_, expr| {
                    if let ExprKind::Call(callee, _) = &expr.kind {
                        pending.push((callee.id, false));
                    }
                });
                pending[first..].reverse();
            }
        }
        order
    }

    /// The module with only the given functions and what they call. Globals keep their slots.
    pub fn restricted_to(&self, roots: impl IntoIterator<Item = FuncId>) -> Module {
        let functions: OrderedMap<_, _> =
            self.reachable(roots).into_iter().map(|f| (f.id(), f.clone())).collect();
        let mut kept = self.clone();
        kept.exports.retain(|_, id| functions.contains_key(id));
        Module { functions, ..kept }
    }
}
