//! Finds data races in a dispatch (Rule 11.25).
//!
//! Two accesses to one lane race if one writes, unless one invocation makes both, or a barrier for
//! that kind of memory lies between two of one workgroup. Nothing orders two workgroups.

use std::fmt;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;
use smallvec::SmallVec;
use typeshade_diagnostics::{Location, SourceMap};
use typeshade_ir::layout::Rules;
use typeshade_ir::*;
use typeshade_runtime::encode;

use crate::code::Offset;
use crate::trace::AccessKind;

/// Two accesses that a GPU may make in either order, of which at least one writes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Race {
    /// What both touch, such as `tile[3].x`.
    pub place: String,
    /// The access that the oracle made first.
    pub first: RacingAccess,
    /// The other.
    pub second: RacingAccess,
    /// What would end it.
    pub remedy: &'static str,
}

/// One side of a [`Race`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct RacingAccess {
    /// The expression.
    #[serde(flatten)]
    pub location: Location,
    /// The global invocation id.
    pub invocation: [u32; 3],
    /// Whether it writes.
    pub writes: bool,
}

impl fmt::Display for Race {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "data race on `{}`", self.place)?;
        for RacingAccess { location, invocation, writes } in [&self.first, &self.second] {
            let verb = if *writes { "writes" } else { "reads" };
            writeln!(f, "  {location}: invocation {invocation:?} {verb} it")?;
        }
        write!(f, "  help: {}", self.remedy)
    }
}

#[derive(Clone, Copy)]
struct Mark {
    invocation: [u32; 3],
    /// The number of its workgroup, and of the barriers for its kind of memory before it.
    workgroup: u32,
    barriers: u32,
    origin: Origin,
    writes: bool,
}

/// By global, and by the lane's offset in bytes.
type Shadow = FxHashMap<(GlobalId, usize), SmallVec<[Mark; 2]>>;

pub(crate) struct Races {
    /// The globals that the entry may write.
    written: GlobalSet,
    /// For storage, and for workgroup memory.
    shadows: [Shadow; 2],
    barriers: [u32; 2],
    workgroup: u32,
    /// One race is enough for each pair of expressions.
    reported: FxHashSet<[Origin; 2]>,
    pub found: Vec<Race>,
}

impl Races {
    pub fn new(entry: &Function) -> Races {
        Races {
            written: entry.signature.effects.writes.clone(),
            shadows: Default::default(),
            barriers: [0; 2],
            workgroup: 0,
            reported: FxHashSet::default(),
            found: Vec::new(),
        }
    }

    pub fn start_workgroup(&mut self) {
        self.workgroup += 1;
        self.shadows[1].clear();
    }

    pub fn pass(&mut self, barrier: Builtin) {
        match barrier {
            Builtin::StorageBarrier => self.barriers[0] += 1,
            Builtin::TextureBarrier => {}
            _ => self.barriers[1] += 1,
        }
    }

    pub fn note(
        &mut self,
        sources: &SourceMap,
        (global, at, ty): (&Global, Offset, &Type),
        invocation: [u32; 3],
        origin: Origin,
        kind: AccessKind,
    ) {
        // An atomic can be touched in no other way.
        if kind == AccessKind::Atomic || !self.written.contains(global.id) {
            return;
        }
        let memory = usize::from(global.kind != GlobalKind::Storage);
        let (workgroup, barriers) = (self.workgroup, self.barriers[memory]);
        let new =
            Mark { invocation, workgroup, barriers, origin, writes: kind == AccessKind::Write };
        encode::for_each_lane(ty, (at.bytes, 0), Rules::Storage, &mut |offset, _| {
            let marks = self.shadows[memory].entry((global.id, offset)).or_default();
            for old in marks.iter().filter(|old| new.races_with(old)) {
                if !self.reported.contains(&[origin, old.origin])
                    && self.reported.insert([old.origin, origin])
                {
                    let [first, second] =
                        [*old, new].map(|Mark { invocation, origin, writes, .. }| RacingAccess {
                            location: sources.locate(origin).unwrap_or_default(),
                            invocation,
                            writes,
                        });
                    let place = path_to(global, offset);
                    self.found.push(Race {
                        place,
                        first,
                        second,
                        remedy: remedy(old, &new, memory),
                    });
                }
            }
            new.join(marks);
        });
    }
}

impl Mark {
    fn is_beside(&self, other: &Mark) -> bool {
        (self.workgroup, self.barriers) == (other.workgroup, other.barriers)
    }

    fn races_with(&self, old: &Mark) -> bool {
        (self.writes || old.writes)
            && self.invocation != old.invocation
            && (self.workgroup != old.workgroup || self.barriers == old.barriers)
    }

    /// Workgroups run one after another. So of the reads, and of the writes, it is enough to keep
    /// the first for later workgroups, and those of two invocations since the last barrier.
    fn join(self, marks: &mut SmallVec<[Mark; 2]>) {
        let mut is_first = true;
        marks.retain(|old| {
            old.writes != self.writes || std::mem::take(&mut is_first) || old.is_beside(&self)
        });
        let mut alike =
            marks.iter().filter(|old| old.writes == self.writes && old.is_beside(&self));
        if alike.clone().count() < 2 && alike.all(|old| old.invocation != self.invocation) {
            marks.push(self);
        }
    }
}

fn remedy(old: &Mark, new: &Mark, memory: usize) -> &'static str {
    match (old.workgroup == new.workgroup, memory) {
        _ if old.origin == new.origin => {
            "give each invocation an element of its own, or use an atomic"
        }
        (false, _) => {
            "no barrier orders two workgroups; write to another buffer, use two dispatches, or use an atomic"
        }
        (true, 0) => {
            "put `storageBarrier()` between them, write to another buffer, or use an atomic"
        }
        (true, _) => "put `workgroupBarrier()` between them, or use an atomic",
    }
}

/// The part of a global that holds a byte, down to a scalar or a vector.
fn path_to(global: &Global, mut offset: usize) -> String {
    let (mut path, mut ty) = (global.source_name.to_string(), global.ty.clone());
    loop {
        let position = match &ty {
            Type::Struct(def) => {
                let position =
                    def.offsets(Rules::Storage).filter(|start| *start as usize <= offset).count()
                        - 1;
                path += &format!(".{}", def.fields[position].name);
                position
            }
            Type::Array(_) | Type::Matrix(..) => {
                let position = offset / ty.stride(Rules::Storage) as usize;
                path += &format!("[{position}]");
                position
            }
            _ => return path,
        };
        offset -= ty.offset(position as u32, Rules::Storage) as usize;
        ty = ty.part(position as u32).unwrap_or(Type::Void);
    }
}
