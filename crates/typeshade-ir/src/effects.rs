//! What a function does besides giving its result.

use smallvec::SmallVec;

use crate::{Global, GlobalId};

bitflags::bitflags! {
    /// Things that a function, or anything that it calls, may do.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Effect: u16 {
        /// Calls `console`.
        const LOGS = 1;
        /// Runs `discard`.
        const DISCARDS = 1 << 1;
        /// Takes a derivative, or samples at an implicit level.
        const DERIVATIVES = 1 << 2;
        /// Waits at a barrier.
        const BARRIER = 1 << 3;
        /// Uses an atomic.
        const ATOMICS = 1 << 4;
        /// Indexes with a value that may be out of range.
        const MAY_TRAP = 1 << 5;
        /// Stores to a texture.
        const STORES_TEXEL = 1 << 6;
        /// Calls a subgroup builtin.
        const SUBGROUP = 1 << 7;
    }
}

/// A set of globals. Its order means nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct GlobalSet(SmallVec<[GlobalId; 2]>);

impl GlobalSet {
    /// Adds a global.
    pub fn insert(&mut self, id: GlobalId) {
        if let Err(at) = self.0.binary_search(&id) {
            self.0.insert(at, id);
        }
    }

    /// Adds every global of another set.
    pub fn extend(&mut self, other: &GlobalSet) {
        other.iter().for_each(|id| self.insert(id));
    }

    /// Whether it holds a global.
    pub fn contains(&self, id: GlobalId) -> bool {
        self.0.binary_search(&id).is_ok()
    }

    /// Whether it holds none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Its globals.
    pub fn iter(&self) -> impl Iterator<Item = GlobalId> {
        self.0.iter().copied()
    }
}

/// The effects of a function and all its callees. Writes through parameters show in [`crate::Passing`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Effects {
    /// What it may do.
    pub flags: Effect,
    /// The variables, resources and overrides that it names. Constants are left out.
    pub uses: GlobalSet,
    /// Those of them that it may write.
    pub writes: GlobalSet,
}

impl Effects {
    /// Adds what a callee does.
    pub fn include(&mut self, other: &Effects) {
        self.flags |= other.flags;
        self.uses.extend(&other.uses);
        self.writes.extend(&other.writes);
    }

    /// Whether a global that is used may be changed. A callee that takes a storage texture as a
    /// parameter stores to it without naming the global.
    pub fn may_write(&self, global: &Global) -> bool {
        self.writes.contains(global.id) || global.ty.is_writable_texture()
    }
}
