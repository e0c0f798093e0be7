//! The state of lowering one unit, and what it shares with the others of its job.

use std::sync::Arc;

use la_arena::ArenaMap;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use typeshade_ir::*;

use super::cuts::Cuts;
use crate::graph::{Graph, Structure, Var};
use crate::handles::Handles;
use crate::mode::Mode;
use crate::options::JitOptions;
use crate::ssa::{Label, Memory, Site, SiteId, Slot, SlotId, Tables, Val};

/// A checked place.
#[derive(Clone, Debug)]
pub(super) enum Place {
    /// In variables. Each choice has a condition and its first variable; one condition holds.
    Vars(SmallVec<[(Val, Var); 1]>),
    /// In memory, at a computed offset plus a fixed one, in words.
    Memory(Memory, Val, u32),
    /// In memory, perhaps not at a whole word, so all its lanes are narrow. It lies at `offset`
    /// times `unit` bytes, plus `byte`.
    Bytes {
        memory: Memory,
        offset: Val,
        unit: u32,
        byte: u32,
    },
    Handle(SlotId),
}

impl Place {
    /// The memory that it lies in, if any.
    pub(super) fn memory(&self) -> Option<Memory> {
        match *self {
            Place::Memory(memory, ..) | Place::Bytes { memory, .. } => Some(memory),
            Place::Vars(_) | Place::Handle(_) => None,
        }
    }

    /// The place so many bytes further on in memory.
    pub(super) fn advanced(&self, bytes: u32) -> Place {
        match *self {
            Place::Memory(memory, offset, word) if bytes.is_multiple_of(4) => {
                Place::Memory(memory, offset, word + bytes / 4)
            }
            Place::Memory(memory, offset, word) => Place::Bytes {
                memory,
                offset,
                unit: 4,
                byte: word.saturating_mul(4).saturating_add(bytes),
            },
            Place::Bytes { memory, offset, unit, byte } => {
                Place::Bytes { memory, offset, unit, byte: byte.saturating_add(bytes) }
            }
            Place::Vars(_) | Place::Handle(_) => unreachable!("only memory has bytes"),
        }
    }
}

/// Where a global lives.
#[derive(Clone, Copy, Debug)]
pub(super) enum Home {
    Vars(Var),
    Private(u32),
    Slot(SlotId),
}

/// How an argument gets to a unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Channel {
    /// As a copy, which is copied back if it is written. No alias can tell the difference.
    Copy,
    /// As an offset into this memory.
    Offset(Memory),
    /// The same, in bytes.
    ByteOffset(Memory),
    Handle(SlotId),
}

/// A function with a unit of its own. Nothing recurses, so one set of private words serves all calls.
#[derive(Debug)]
pub(super) struct Outlined {
    pub signature: Arc<Signature>,
    pub channels: Vec<Channel>,
    /// The private word at which each argument starts.
    pub arguments: Vec<u32>,
    pub result: u32,
}

/// Where the units of a job find the globals and each other.
#[derive(Debug, Default)]
pub(crate) struct Homes {
    pub(super) globals: FxHashMap<GlobalId, Home>,
    /// The units after the root, by number.
    pub(super) outlined: Vec<Arc<Outlined>>,
}

impl Homes {
    pub(crate) fn globals(&self) -> impl Iterator<Item = &GlobalId> {
        self.globals.keys()
    }

    /// How many numbers have been given to units.
    pub(crate) fn unit_count(&self) -> usize {
        self.outlined.len() + 1
    }

    /// The signature that a unit other than the root is called by.
    pub(crate) fn signature(&self, unit: usize) -> &Arc<Signature> {
        &self.outlined[unit - 1].signature
    }
}

pub(super) struct Lowering<'a> {
    pub module: &'a Module,
    pub options: &'a JitOptions,
    pub mode: &'a Mode,
    pub handles: &'a Handles,
    pub width: u32,
    pub cuts: &'a Cuts,
    /// The globals that the job may write.
    pub written: &'a GlobalSet,
    pub tables: &'a mut Tables,
    pub homes: &'a mut Homes,
    /// The unit being built.
    pub graph: Graph,
    pub frame: Frame,
    /// The calls that have been put in place around it, the outermost first.
    pub calls: Vec<Origin>,
    /// The start and size of the private memory that the open scopes use.
    pub temporaries: Vec<(u32, u32)>,
    /// Private memory that is free again, by size.
    pub spare: FxHashMap<u32, Vec<u32>>,
    pub refusal: Option<String>,
}

/// The call being lowered.
#[derive(Default)]
pub(super) struct Frame {
    pub locals: ArenaMap<LocalId, Place>,
    /// For each enclosing loop or `switch`: its end, and a loop's update.
    pub targets: Vec<(Label, Option<Label>)>,
    /// The function's end, and where its result goes.
    pub exit: Option<(Label, Place)>,
}

impl Structure for Lowering<'_> {
    fn graph(&mut self) -> &mut Graph {
        &mut self.graph
    }
}

impl Lowering<'_> {
    pub fn site(&mut self, site: Site, origin: Origin) -> SiteId {
        self.tables.sites.push((site, origin));
        self.tables.sites.len() as SiteId - 1
    }

    pub fn slot(&mut self, slot: Slot) -> SlotId {
        self.tables.slots.push(slot);
        self.tables.slots.len() as SlotId - 1
    }
}
