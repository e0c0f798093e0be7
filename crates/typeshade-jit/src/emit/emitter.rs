//! The state of writing one machine function, and the smallest steps of that.

use std::mem::offset_of;

use la_arena::ArenaMap;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::meeting::Meeting;
use crate::context::Context;
use crate::mode::Mode;
use crate::shape::Analysis;
use crate::ssa::{Label, Memory, POLL, ROOT, SiteId, SlotId, Unit, Val};
use crate::target::InstructionSet;
use crate::vector::{Block, Builder, Callee, Form, Op, Order, Stability, Ty, Value, Variable};

/// Where the context keeps the y of the running row.
pub(super) const ROW: usize = offset_of!(Context, place) + 4;

/// Ways to use memory that pay on some processors, or for some sizes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Habits {
    /// Whether lanes are loaded one by one, although there is an instruction to gather them.
    pub gathers_by_lane: bool,
    /// Whether what later batches will need is asked for ahead.
    pub prefetches: bool,
    /// Whether stores that fill whole cache lines go past the caches.
    pub streams: bool,
}

/// What the units of a job share.
pub(crate) struct Layout<'a> {
    pub set: InstructionSet,
    /// The size of private memory for one invocation.
    pub private_words: u64,
    pub mode: &'a Mode,
    pub width: u32,
    /// The buffers that some instruction stores to.
    pub written: &'a FxHashSet<SlotId>,
    /// The buffers that only one thread sees, whose atomics need no locking.
    pub unshared: &'a FxHashSet<SlotId>,
    pub habits: Habits,
    /// The size of a batch's frame: its private memory, then what it keeps across barriers.
    pub frame_bytes: u64,
}

/// The machine values of a [`Val`], by its shape:
///
/// - uniform or linear: the first lane;
/// - likely: the first lane and whether the step holds (else that lane is junk), then the vectors;
/// - varying: the vectors.
pub(super) type Held = SmallVec<[Value; 6]>;

pub(super) struct Emitter<'a, 'b> {
    pub code: Builder,
    pub layout: &'a mut Layout<'b>,
    pub unit: &'a Unit,
    pub analysis: &'a Analysis,
    pub width: u32,
    /// The 32-bit lanes of a vector.
    pub lanes: u32,
    pub context: Value,
    pub frame: Value,
    /// The position of the batch's first lane, and its row.
    pub first: Value,
    pub row: Value,
    pub mask: Variable,
    pub fuel: Variable,
    /// Carries operands to the host and to loops over lanes. It grows as needed.
    scratch: Value,
    pub values: ArenaMap<Val, Held>,
    /// The offset in the frame of each value that lives across a barrier.
    pub saved: FxHashMap<Val, i32>,
    /// The offset in the frame of the number of the block to resume at, and those not yet used.
    pub resumption: Option<(i32, Vec<Block>)>,
    /// Whether hopeful code can still give its batch up.
    pub may_retreat: bool,
    /// Where lanes wait, innermost last.
    pub waits: Vec<Block>,
    /// Whether this is the unit that the driver calls.
    pub in_root: bool,
    pub meetings: FxHashMap<Label, Meeting>,
    /// The unit's own loops around the node in hand.
    pub loop_depth: usize,
}

impl<'a, 'b> Emitter<'a, 'b> {
    pub fn new(layout: &'a mut Layout<'b>, unit: &'a Unit, analysis: &'a Analysis) -> Self {
        let (mut code, [context, frame]) = Builder::new(layout.set);
        let [first, row] = [offset_of!(Context, first), ROW].map(|at| {
            code.typed(Op::Load(Form::Whole, at as i32, Stability::Mutable), Ty::I32, &[context])
        });
        Emitter {
            unit,
            analysis,
            width: layout.width,
            lanes: layout.set.lanes(),
            layout,
            context,
            frame,
            first,
            row,
            mask: code.declare(Ty::I64),
            fuel: code.declare(Ty::I64),
            scratch: code.stack(0),
            values: ArenaMap::default(),
            saved: FxHashMap::default(),
            resumption: None,
            may_retreat: false,
            waits: Vec::new(),
            in_root: unit.number == ROOT,
            meetings: FxHashMap::default(),
            loop_depth: 0,
            code,
        }
    }

    /// Whether one call runs several batches.
    pub fn repeats(&self) -> bool {
        self.in_root && !matches!(self.layout.mode, Mode::Call | Mode::Workgroups(_))
    }

    pub fn word(&mut self, word: u32) -> Value {
        self.code.constant(Ty::I32, word.into())
    }

    pub fn widened(&mut self, word: Value) -> Value {
        self.code.typed(Op::Resize, Ty::I64, &[word])
    }

    pub fn is_not_zero(&mut self, integer: Value) -> Value {
        self.code.with(Op::Compare(Order::NotEqual), integer, 0)
    }

    pub fn full_mask(&mut self) -> Value {
        self.code.constant(Ty::I64, u64::MAX >> (64 - self.width))
    }

    pub fn mask(&mut self) -> Value {
        if self.width == 1 { self.full_mask() } else { self.code.get(self.mask) }
    }

    /// Whether every lane is sure to be running.
    pub fn is_whole(&mut self) -> bool {
        self.mask() == self.full_mask()
    }

    /// Whether it is a buffer that no other thread sees.
    pub fn is_unshared(&self, memory: Memory) -> bool {
        matches!(memory, Memory::Buffer(slot) if self.layout.unshared.contains(&slot))
    }

    /// Loads from memory that may change.
    pub fn read(&mut self, address: Value, at: i32, ty: Ty) -> Value {
        self.code.typed(Op::Load(Form::Whole, at, Stability::Mutable), ty, &[address])
    }

    /// Loads from memory that is always there, and stays the same while the code runs.
    pub fn read_fixed(&mut self, address: Value, at: i32, ty: Ty) -> Value {
        self.code.typed(Op::Load(Form::Whole, at, Stability::Fixed), ty, &[address])
    }

    pub fn write(&mut self, address: Value, at: i32, value: Value) {
        self.code.op(Op::Store(Form::Whole, at), &[address, value]);
    }

    pub fn field(&mut self, offset: usize, ty: Ty) -> Value {
        self.read(self.context, offset as i32, ty)
    }

    pub fn fixed_field(&mut self, offset: usize, ty: Ty) -> Value {
        self.read_fixed(self.context, offset as i32, ty)
    }

    pub fn set_field(&mut self, offset: usize, value: Value) {
        self.write(self.context, offset as i32, value);
    }

    pub fn vector_bytes(&self) -> usize {
        4 * self.lanes as usize
    }

    /// Stores vectors side by side, or one scalar.
    pub fn write_row(&mut self, address: Value, start: i32, values: &[Value]) {
        for (at, value) in (start..).step_by(self.vector_bytes()).zip(values) {
            self.write(address, at, *value);
        }
    }

    pub fn read_row(&mut self, address: Value, start: i32, types: &[Ty]) -> Held {
        let places = (start..).step_by(self.vector_bytes()).zip(types);
        places.map(|(at, ty)| self.read(address, at, *ty)).collect()
    }

    /// The address of the scratch memory, which has at least so many bytes.
    pub fn scratch(&mut self, bytes: u32) -> Value {
        self.code.grow(self.scratch, bytes);
        self.scratch
    }

    /// Has the host serve a site for some lanes, with the operands that are in the scratch memory.
    pub fn call_host(&mut self, site: SiteId, lanes: Value) {
        let args = [self.context, self.word(site), lanes, self.scratch];
        self.code.typed(Op::Call(Callee::Host), Ty::I32, &args);
    }

    /// Asks the host whether to go on. Lanes that it would stop may as well run while others do.
    pub fn poll(&mut self) {
        let mask = self.mask();
        self.call_host(POLL, mask);
        let spared = self.field(offset_of!(Context, spared), Ty::I64);
        let survivors = self.code.op(Op::And, &[mask, spared]);
        let any = self.is_not_zero(survivors);
        match self.may_retreat {
            true => self.hope_for(&[any]),
            false => self.require(&[any], self.waits[self.waits.len() - 1]),
        }
    }
}
