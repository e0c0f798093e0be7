//! Finds data races in a dispatch (Rule 11.25).
//!
//! Two accesses to one scalar, vector or texel race if one writes, unless one invocation makes both, or
//! a barrier for that kind of memory lies between two of one workgroup. Nothing orders two workgroups.

use std::fmt;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;
use smallvec::SmallVec;
use typeshade_diagnostics::{Location, SourceMap};
use typeshade_ir::layout::Rules;
use typeshade_ir::*;

use crate::fields_read::{Fields, fields_read};

/// Two accesses that a GPU may make in either order, of which at least one writes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Race {
    /// What both touch, such as `tile[3].mass`.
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

/// One load or store.
#[derive(Clone, Copy)]
pub(crate) struct Deed {
    pub invocation: [u32; 3],
    pub origin: Origin,
    pub writes: bool,
}

#[derive(Clone, Copy)]
struct Mark {
    deed: Deed,
    /// The number of its workgroup, and of the barriers for its kind of memory before it.
    workgroup: u32,
    barriers: u32,
}

/// The kinds of memory, each with a barrier of its own.
#[derive(Clone, Copy, PartialEq)]
enum Space {
    Storage,
    Workgroup,
    Texture,
}

#[derive(Default)]
struct Shadow {
    /// By global, and by the offset in bytes or the number of the texel.
    marks: FxHashMap<(GlobalId, usize), SmallVec<[Mark; 2]>>,
    barriers: u32,
}

pub(crate) struct Races<'a> {
    sources: &'a SourceMap,
    /// The globals that the entry may write.
    written: &'a GlobalSet,
    fields_read: FxHashMap<Origin, Fields>,
    /// For each [`Space`].
    shadows: [Shadow; 3],
    workgroup: u32,
    /// One race is enough for each pair of expressions.
    reported: FxHashSet<[Origin; 2]>,
    pub found: Vec<Race>,
}

impl<'a> Races<'a> {
    pub fn new(module: &'a Module, entry: &'a Function) -> Races<'a> {
        Races {
            sources: &module.sources,
            written: &entry.signature.effects.writes,
            fields_read: fields_read(module),
            shadows: Default::default(),
            workgroup: 0,
            reported: FxHashSet::default(),
            found: Vec::new(),
        }
    }

    pub fn start_workgroup(&mut self) {
        self.workgroup += 1;
        self.shadows[Space::Workgroup as usize].marks.clear();
    }

    pub fn pass(&mut self, barrier: Builtin) {
        let space = match barrier {
            Builtin::StorageBarrier => Space::Storage,
            Builtin::TextureBarrier => Space::Texture,
            _ => Space::Workgroup,
        };
        self.shadows[space as usize].barriers += 1;
    }

    /// Notes an access to the value of a type at some byte of a global.
    pub fn note_value(&mut self, global: &Global, offset: usize, ty: &Type, deed: Deed) {
        if self.written.contains(global.id) {
            let read = self.fields_read.get(&deed.origin).filter(|_| !deed.writes);
            self.note_parts(global, offset, ty, read.copied().unwrap_or(Fields::ALL), deed);
        }
    }

    fn note_parts(
        &mut self,
        global: &Global,
        offset: usize,
        ty: &Type,
        fields: Fields,
        deed: Deed,
    ) {
        if matches!(ty, Type::Struct(_) | Type::Array(_) | Type::Matrix(..)) {
            let is_read = |at: &u32| !matches!(ty, Type::Struct(_)) || fields.contains(*at);
            for at in (0..ty.part_count().unwrap_or(0)).filter(is_read) {
                let offset = offset + ty.offset(at, Rules::Storage) as usize;
                self.note_parts(
                    global,
                    offset,
                    &ty.part(at).unwrap_or(Type::Void),
                    Fields::ALL,
                    deed,
                );
            }
            return;
        }
        // In WGSL, a store to one lane may write the whole vector.
        let start = offset - descend(global, offset, |_, _| ());
        let space =
            if global.kind == GlobalKind::Storage { Space::Storage } else { Space::Workgroup };
        self.note(space, (global.id, start), deed, || path_to(global, start));
    }

    /// Notes an access to a column, row and layer of a storage texture, if it has those.
    pub fn note_texel(&mut self, global: &Global, at: &[Literal], size: [u32; 3], deed: Deed) {
        let at = Vec::from_iter(at.iter().map(|lane| lane.bits() as u32));
        if at.iter().zip(size).all(|(at, extent)| *at < extent) {
            let axes = at.iter().zip(size).rev();
            let number = axes.fold(0, |outer, (at, extent)| outer * extent as usize + *at as usize);
            let place = || format!("{}{at:?}", global.source_name);
            self.note(Space::Texture, (global.id, number), deed, place);
        }
    }

    fn note(
        &mut self,
        space: Space,
        key: (GlobalId, usize),
        deed: Deed,
        place: impl Fn() -> String,
    ) {
        let shadow = &mut self.shadows[space as usize];
        let new = Mark { deed, workgroup: self.workgroup, barriers: shadow.barriers };
        let marks = shadow.marks.entry(key).or_default();
        for old in marks.iter().filter(|old| new.races_with(old)) {
            if !self.reported.contains(&[deed.origin, old.deed.origin])
                && self.reported.insert([old.deed.origin, deed.origin])
            {
                let [first, second] =
                    [old.deed, deed].map(|Deed { invocation, origin, writes }| {
                        let location = self.sources.locate(origin).unwrap_or_default();
                        RacingAccess { location, invocation, writes }
                    });
                self.found.push(Race {
                    place: place(),
                    first,
                    second,
                    remedy: remedy(old, &new, space),
                });
            }
        }
        new.join(marks);
    }
}

impl Mark {
    fn is_beside(&self, other: &Mark) -> bool {
        (self.workgroup, self.barriers) == (other.workgroup, other.barriers)
    }

    fn is_like(&self, other: &Mark) -> bool {
        (self.deed.origin, self.deed.writes) == (other.deed.origin, other.deed.writes)
    }

    fn races_with(&self, old: &Mark) -> bool {
        (self.deed.writes || old.deed.writes)
            && self.deed.invocation != old.deed.invocation
            && (self.workgroup != old.workgroup || self.barriers == old.barriers)
    }

    /// Workgroups run one after another. So of the marks of one expression it is enough to keep the
    /// first for later workgroups, and those of two invocations since the last barrier.
    fn join(self, marks: &mut SmallVec<[Mark; 2]>) {
        let mut is_first = true;
        marks.retain(|old| {
            !old.is_like(&self) || std::mem::take(&mut is_first) || old.is_beside(&self)
        });
        let mut alike = marks.iter().filter(|old| old.is_like(&self) && old.is_beside(&self));
        if alike.clone().count() < 2 && alike.all(|old| old.deed.invocation != self.deed.invocation)
        {
            marks.push(self);
        }
    }
}

fn remedy(old: &Mark, new: &Mark, space: Space) -> &'static str {
    match space {
        Space::Texture if old.is_like(new) => "give each invocation a texel of its own",
        _ if old.is_like(new) => {
            "give each invocation a whole number or vector of its own, or use an atomic"
        }
        _ if old.workgroup != new.workgroup => {
            "no barrier orders two workgroups; write to another binding, use two dispatches, or use an atomic"
        }
        Space::Storage => {
            "put `storageBarrier()` between them, write to another buffer, or use an atomic"
        }
        Space::Workgroup => "put `workgroupBarrier()` between them, or use an atomic",
        Space::Texture => "put `textureBarrier()` between them, or write to another texture",
    }
}

/// Visits each step from a global to the scalar or vector that holds a byte, and gives the byte's offset there.
fn descend(global: &Global, mut offset: usize, mut visit: impl FnMut(&Type, usize)) -> usize {
    let mut ty = global.ty.clone();
    loop {
        let position = match &ty {
            Type::Struct(def) => {
                def.offsets(Rules::Storage).filter(|start| *start as usize <= offset).count() - 1
            }
            Type::Array(_) | Type::Matrix(..) => offset / ty.stride(Rules::Storage) as usize,
            _ => return offset,
        };
        visit(&ty, position);
        offset -= ty.offset(position as u32, Rules::Storage) as usize;
        ty = ty.part(position as u32).unwrap_or(Type::Void);
    }
}

fn path_to(global: &Global, offset: usize) -> String {
    let mut path = global.source_name.to_string();
    descend(global, offset, |ty, position| match ty {
        Type::Struct(def) => path += &format!(".{}", def.fields[position].name),
        _ => path += &format!("[{position}]"),
    });
    path
}
