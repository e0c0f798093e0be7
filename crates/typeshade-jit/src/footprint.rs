//! What units do to memory, as far as the driver and the other units must know.

use rustc_hash::FxHashSet;
use typeshade_ir::{Builtin, GlobalKind};

use crate::shape::Analysis;
use crate::ssa::{Memory, Node, Site, Slot, SlotId, Tables, Unit, walk};

#[derive(Default)]
pub(crate) struct Footprint {
    pub checks: usize,
    pub guards: usize,
    /// The buffers that some instruction stores to.
    pub written: FxHashSet<SlotId>,
    /// The memories that are added to without a look at the old value.
    added: FxHashSet<Memory>,
    /// The memories that are used in any other way.
    seen: FxHashSet<Memory>,
}

impl Footprint {
    pub fn of(unit: &Unit, analysis: &Analysis, tables: &Tables) -> Footprint {
        let mut footprint = Footprint { guards: unit.guards, ..Footprint::default() };
        walk(&unit.body, &mut |node| {
            match node {
                Node::Check(_) => footprint.checks += 1,
                Node::Atomic(access, Builtin::AtomicAdd | Builtin::AtomicSub, _)
                    if !analysis.is_live(access.words[0].1) =>
                {
                    footprint.added.insert(access.memory);
                }
                Node::Atomic(access, ..) | Node::Load(access) | Node::Store(access) => {
                    footprint.seen.insert(access.memory);
                }
                Node::Host(site, ..) => {
                    if let (Site::Log { homes, .. }, _) = &tables.sites[*site as usize] {
                        footprint.seen.extend(homes.iter().flatten());
                    }
                }
                _ => {}
            }
            if let Node::Store(access) | Node::Atomic(access, ..) = node
                && !matches!(node, Node::Atomic(_, Builtin::AtomicLoad, _))
                && let Memory::Buffer(slot) = access.memory
            {
                footprint.written.insert(slot);
            }
        });
        footprint
    }

    pub fn include(&mut self, other: &Footprint) {
        self.checks += other.checks;
        self.guards += other.guards;
        self.written.extend(&other.written);
        self.added.extend(&other.added);
        self.seen.extend(&other.seen);
    }

    /// The storage buffers that are only added to. Sums wrap, so the order of additions cannot be
    /// seen, and each thread can count in a copy of its own.
    pub fn tallies(&self, slots: &[Slot]) -> FxHashSet<SlotId> {
        let storage = |memory: &Memory| {
            let Memory::Buffer(slot) = *memory else { return None };
            let Slot::Global(global) = &slots[slot as usize] else { return None };
            (global.kind == GlobalKind::Storage).then_some(slot)
        };
        self.added.difference(&self.seen).filter_map(storage).collect()
    }
}
