//! The state of writing one machine function, and the smallest steps of that.

use std::mem::offset_of;

use cranelift_codegen::ir::{self, Block, InstBuilder, MemFlagsData, StackSlot, Value, types};
use cranelift_frontend::{FunctionBuilder, Variable};
use cranelift_jit::JITModule;
use cranelift_module::{FuncId, Module};
use la_arena::ArenaMap;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::context::Context;
use crate::mode::Mode;
use crate::shape::Analysis;
use crate::ssa::{Check, Label, POLL, SiteId, Slot, SlotId, Unit, Val};

/// For memory that is known to be there, but may be unaligned.
pub(super) const PLAIN: MemFlagsData = MemFlagsData::new().with_notrap();
/// For memory that also stays the same while the code runs.
pub(super) const FIXED: MemFlagsData = PLAIN.with_readonly().with_can_move();

/// What the units of a job share.
pub(crate) struct Layout<'a> {
    pub slots: &'a [Slot],
    /// The size of private memory for one invocation.
    pub private_words: u64,
    pub mode: &'a Mode,
    pub width: u32,
    /// The buffers that only one thread sees, whose atomics need no locking.
    pub unshared: FxHashSet<SlotId>,
    /// The size of a batch's frame: its private memory, then what it keeps across barriers.
    pub frame_bytes: u64,
}

/// What Cranelift calls the machine functions of a job.
pub(crate) struct Symbols {
    /// Calls the host, and leaves every register as it was.
    pub trampoline: FuncId,
    pub hopeful: FuncId,
    pub units: Vec<FuncId>,
}

/// The machine values of a [`Val`], by its shape:
///
/// - uniform or linear: the first lane;
/// - likely: the first lane and whether the step holds (else that lane is junk), then the vectors;
/// - varying: the vectors.
pub(super) type Held = SmallVec<[Value; 6]>;

/// What a jump to an enclosing label does.
#[derive(Clone)]
pub(super) enum Meeting {
    /// All lanes go to this block at once. A loop's trip burns fuel.
    Together { block: Block, is_loop: bool },
    /// Lanes leave their values here and wait for the rest.
    Gradual {
        arrived: Variable,
        params: Vec<Vec<Cell>>,
        /// The depth of loops around the block, until the first jump to it.
        untouched_at: Option<usize>,
    },
}

/// Where one vector of a parameter is gathered.
#[derive(Clone, Copy)]
pub(super) enum Cell {
    Variable(Variable),
    /// Lanes leave a loop now and then, and their values would crowd its registers meanwhile.
    Stack(StackSlot, types::Type),
}

pub(super) struct Emitter<'a, 'b> {
    pub builder: FunctionBuilder<'a>,
    pub module: &'a mut JITModule,
    pub layout: &'a mut Layout<'b>,
    pub symbols: &'a Symbols,
    pub unit: &'a Unit,
    pub analysis: &'a Analysis,
    pub width: u32,
    pub pointer: ir::Type,
    pub context: Value,
    pub frame: Value,
    pub first: Value,
    pub mask: Variable,
    pub fuel: Variable,
    /// Carries operands to the host and to loops over lanes. It grows as needed.
    pub scratch: StackSlot,
    pub values: ArenaMap<Val, Held>,
    /// For each computed value, how many arms may hold a copy of its operations.
    pub copies: ArenaMap<Val, u8>,
    /// The offset in the frame of each value that lives across a barrier.
    pub saved: FxHashMap<Val, i32>,
    /// The offset in the frame of the number of the block to resume at, and those blocks.
    pub resumption: Option<(i32, Vec<Block>)>,
    /// Where hopeful code gives its batch up, for as long as it can.
    pub retreat: Option<Block>,
    /// The mask that hopeful code starts with.
    pub whole_batch: Option<Value>,
    /// Where lanes wait, innermost last.
    pub waits: Vec<Block>,
    /// Whether this is the unit that the driver calls.
    pub in_root: bool,
    pub meetings: FxHashMap<Label, Meeting>,
    pub spare_variables: FxHashMap<ir::Type, Vec<Variable>>,
    pub loop_depth: usize,
    /// Checks that may share the test of the next access.
    pub pending: Vec<Check>,
    pub callees: FxHashMap<FuncId, ir::FuncRef>,
    pub routine_signature: Option<ir::SigRef>,
}

impl Emitter<'_, '_> {
    /// Whether one call runs several batches.
    pub fn repeats(&self) -> bool {
        self.in_root && !matches!(self.layout.mode, Mode::Call | Mode::Workgroups(_))
    }

    pub fn poll(&mut self) {
        let mask = self.mask();
        self.ask_host(POLL, mask);
    }

    pub fn word(&mut self, word: u32) -> Value {
        self.builder.ins().iconst(types::I32, i64::from(word))
    }

    pub fn full_mask(&mut self) -> Value {
        self.word((1 << self.width) - 1)
    }

    pub fn mask(&mut self) -> Value {
        if self.width == 1 { self.word(1) } else { self.builder.use_var(self.mask) }
    }

    /// Whether a mask is sure to hold every lane.
    pub fn is_whole(&self, mask: Value) -> bool {
        Some(self.builder.func.dfg.resolve_aliases(mask)) == self.whole_batch
    }

    pub fn field(&mut self, offset: usize) -> Value {
        self.builder.ins().load(types::I32, PLAIN, self.context, offset as i32)
    }

    pub fn set_field(&mut self, offset: usize, word: Value) {
        self.builder.ins().store(PLAIN, word, self.context, offset as i32);
    }

    /// Goes on in a block that all jumps to have been made.
    pub fn enter(&mut self, block: Block) {
        self.builder.switch_to_block(block);
        self.builder.seal_block(block);
    }

    /// The address of the scratch memory, which has at least so many bytes.
    pub fn scratch(&mut self, bytes: u32) -> Value {
        let size = &mut self.builder.func.sized_stack_slots[self.scratch].size;
        *size = bytes.max(*size);
        self.builder.ins().stack_addr(self.pointer, self.scratch, 0)
    }

    pub fn call(&mut self, callee: FuncId, args: &[Value]) -> ir::Inst {
        let callee = *self
            .callees
            .entry(callee)
            .or_insert_with(|| self.module.declare_func_in_func(callee, self.builder.func));
        self.builder.ins().call(callee, args)
    }

    /// Has the host serve a site for some lanes, with the operands that are in the scratch memory.
    pub fn call_host(&mut self, site: SiteId, lanes: Value) {
        let args = [self.context, self.word(site), lanes, self.scratch(0)];
        self.call(self.symbols.trampoline, &args);
    }

    /// Has the host serve a site for some lanes, and ends those that it says must stop.
    pub fn ask_host(&mut self, site: SiteId, lanes: Value) {
        self.call_host(site, lanes);
        let mask = self.mask();
        let spared = self.field(offset_of!(Context, spared));
        let survivors = self.builder.ins().band(mask, spared);
        self.go_on_with(survivors);
    }
}
