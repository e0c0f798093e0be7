//! From a [`Unit`] to Cranelift IR that runs a batch of invocations.
//!
//! A varying value is one 128-bit vector for each four lanes. The lanes that are running are the
//! bits of a scalar mask, which is never zero: when it would be, control goes to the nearest place
//! where other lanes wait. So a uniform operation is only done if some invocation asks for it.
//!
//! A job may also get *hopeful* code, which takes every batch to be whole and every likely thing to
//! be so. It has no slow paths until its first effect: if a test fails before that, it gives the
//! batch up, and the driver runs it again in the thorough code.

mod arithmetic;
mod control;
mod memory;
mod suspend;
mod transpose;
mod value;

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{
    self, AbiParam, Block, InstBuilder, MemFlagsData, StackSlot, StackSlotData, StackSlotKind,
    Value, types,
};
use cranelift_codegen::isa::CallConv;
use cranelift_frontend::{FunctionBuilder, Variable};
use cranelift_jit::JITModule;
use cranelift_module::{FuncId, Module};
use la_arena::ArenaMap;
use rustc_hash::{FxHashMap, FxHashSet};

use self::control::Meeting;
use self::value::Held;
use crate::host::{self, Context};
use crate::mode::Mode;
use crate::shape::Analysis;
use crate::ssa::{Check, Label, POLL, Program, SiteId, SlotId, Unit, Val};

/// How many loop trips or calls pass between two polls for cancellation.
pub(crate) const FUEL: u32 = 1 << 14;

/// The loop trips after which hopeful code gives a batch up.
const HOPEFUL_FUEL: u32 = 1 << 16;

/// For memory that is known to be there, but may be unaligned.
const PLAIN: MemFlagsData = MemFlagsData::new().with_notrap();
/// For memory that also stays the same while the code runs.
const FIXED: MemFlagsData = PLAIN.with_readonly().with_can_move();

/// What the units of a program share.
pub(crate) struct Layout<'a> {
    pub(crate) program: &'a Program,
    pub(crate) mode: &'a Mode,
    pub(crate) width: u32,
    /// The buffers that only one thread sees, whose atomics need no locking.
    pub(crate) unshared: &'a FxHashSet<SlotId>,
    pub(crate) units: Vec<FuncId>,
    /// Calls the host, and leaves every register as it was.
    pub(crate) trampoline: FuncId,
    /// The size of a batch's frame: its private memory, then what it keeps across barriers.
    pub(crate) frame_bytes: u64,
}

struct Emitter<'a, 'b> {
    b: FunctionBuilder<'a>,
    module: &'a mut JITModule,
    layout: &'a mut Layout<'b>,
    unit: &'a Unit,
    analysis: &'a Analysis,
    width: u32,
    pointer: ir::Type,
    context: Value,
    frame: Value,
    first: Value,
    mask: Variable,
    fuel: Variable,
    /// Carries operands to the host and to loops over lanes. It grows as needed.
    scratch: StackSlot,
    values: ArenaMap<Val, Held>,
    /// The offset in the frame of each value that lives across a barrier.
    saved: FxHashMap<Val, i32>,
    /// The offset in the frame of the number of the block to resume at, and those blocks.
    resumption: Option<(i32, Vec<Block>)>,
    /// Where hopeful code gives its batch up, for as long as it can.
    retreat: Option<Block>,
    /// The mask that hopeful code starts with.
    whole_batch: Option<Value>,
    /// Where lanes wait, innermost last.
    waits: Vec<Block>,
    /// Whether this is the unit that the driver calls.
    in_root: bool,
    meetings: FxHashMap<Label, Meeting>,
    spare_variables: FxHashMap<ir::Type, Vec<Variable>>,
    loop_depth: usize,
    /// Checks that may share the test of the next access.
    pending: Vec<Check>,
    callees: FxHashMap<FuncId, ir::FuncRef>,
    routine_signature: Option<ir::SigRef>,
}

/// `fn(context, frame) -> u32`, which gives the site of the barrier that it waits at, or 0.
pub(crate) fn unit_signature(module: &JITModule) -> ir::Signature {
    let mut signature = module.make_signature();
    signature.params = vec![AbiParam::new(module.target_config().pointer_type()); 2];
    signature.returns.push(AbiParam::new(types::I32));
    signature
}

/// That of [`host::serve`] and of [`Layout::trampoline`].
pub(crate) fn host_signature(module: &JITModule, call_conv: CallConv) -> ir::Signature {
    let (mut signature, pointer) =
        (ir::Signature::new(call_conv), module.target_config().pointer_type());
    signature.params = [pointer, types::I32, types::I32, pointer].map(AbiParam::new).into();
    signature
}

pub(crate) fn trampoline(mut b: FunctionBuilder<'_>, module: &JITModule) {
    let entry = b.create_block();
    b.append_block_params_for_function_params(entry);
    b.switch_to_block(entry);
    let signature = b.import_signature(host_signature(module, module.isa().default_call_conv()));
    let callee =
        b.ins().iconst(module.target_config().pointer_type(), host::serve as *const () as i64);
    let args = b.block_params(entry).to_vec();
    b.ins().call_indirect(signature, callee, &args);
    b.ins().return_(&[]);
    b.seal_all_blocks();
    b.finalize(module.target_config());
}

pub(crate) fn unit(
    mut b: FunctionBuilder<'_>,
    module: &mut JITModule,
    layout: &mut Layout<'_>,
    number: usize,
    analysis: &Analysis,
) {
    let (entry, config) = (b.create_block(), module.target_config());
    b.append_block_params_for_function_params(entry);
    b.switch_to_block(entry);
    b.seal_block(entry);
    let (context, frame) = (b.block_params(entry)[0], b.block_params(entry)[1]);
    let mut emitter = Emitter {
        module,
        unit: &layout.program.units[number],
        analysis,
        width: layout.width,
        layout,
        pointer: config.pointer_type(),
        context,
        frame,
        first: b.ins().load(types::I32, PLAIN, context, offset_of!(Context, first) as i32),
        mask: b.declare_var(types::I32),
        fuel: b.declare_var(types::I32),
        scratch: b.create_sized_stack_slot(StackSlotData::new(StackSlotKind::ExplicitSlot, 16, 4)),
        values: ArenaMap::default(),
        saved: FxHashMap::default(),
        resumption: None,
        retreat: None,
        whole_batch: None,
        waits: Vec::new(),
        in_root: number == 0,
        meetings: FxHashMap::default(),
        spare_variables: FxHashMap::default(),
        loop_depth: 0,
        pending: Vec::new(),
        callees: FxHashMap::default(),
        routine_signature: None,
        b,
    };
    if analysis.is_hopeful() {
        emitter.hopeful_function()
    } else {
        emitter.function()
    }
    emitter.b.seal_all_blocks();
    emitter.b.finalize(config);
}

impl Emitter<'_, '_> {
    fn function(&mut self) {
        let fuel = self.word(FUEL);
        self.b.def_var(self.fuel, fuel);
        let (batch, finished) = (self.b.create_block(), self.b.create_block());
        let repeats = self.repeats();
        if repeats {
            let first = self.first;
            self.first = self.b.append_block_param(batch, types::I32);
            self.b.ins().jump(batch, &[first.into()]);
            self.b.switch_to_block(batch);
            self.set_field(offset_of!(Context, first), self.first);
        }
        let mask = self.entry_mask();
        self.b.def_var(self.mask, mask);
        self.waits.push(finished);
        let dispatch = self.prepare_to_suspend();
        if !self.in_root {
            self.count_call();
        }
        self.nodes(&self.unit.body);
        if let Some(dispatch) = dispatch {
            self.finish_dispatch(dispatch);
        }
        self.enter(finished);
        if !repeats {
            // Lanes that got to the end have returned from there.
            let none = self.word(0);
            self.set_field(offset_of!(Context, mask), none);
        } else {
            let end = self.field(offset_of!(Context, end));
            let [first, end] = [self.first, end].map(|word| self.b.ins().uextend(types::I64, word));
            let next = self.b.ins().iadd_imm_u(first, i64::from(self.width));
            let more = self.b.ins().icmp(IntCC::UnsignedLessThan, next, end);
            let (next, done) = (self.b.ins().ireduce(types::I32, next), self.b.create_block());
            self.b.ins().brif(more, batch, &[next.into()], done, &[]);
            self.enter(done);
        }
        let status = self.word(0);
        self.b.ins().return_(&[status]);
    }

    /// Runs one or more whole batches. It leaves the position of the first that
    /// it has not run, and gives 1 if it gave that one up.
    fn hopeful_function(&mut self) {
        let [batch, finished, retreat, done] = [(); 4].map(|()| self.b.create_block());
        let first = self.first;
        self.first = self.b.append_block_param(batch, types::I32);
        self.b.ins().jump(batch, &[first.into()]);
        self.b.switch_to_block(batch);
        let (full, fuel) = (self.full_mask(), self.word(HOPEFUL_FUEL));
        self.b.def_var(self.mask, full);
        self.b.def_var(self.fuel, fuel);
        if *self.layout.mode == Mode::Quads {
            self.set_field(offset_of!(Context, real), full);
        }
        (self.retreat, self.whole_batch) = (Some(retreat), Some(full));
        self.waits.push(finished);
        self.nodes(&self.unit.body);

        self.enter(finished);
        let next = self.b.ins().iadd_imm_u(self.first, i64::from(self.width));
        self.set_field(offset_of!(Context, first), next);
        let end = self.field(offset_of!(Context, end));
        let more = self.b.ins().icmp(IntCC::UnsignedLessThan, next, end);
        self.b.ins().brif(more, batch, &[next.into()], done, &[]);
        self.b.set_cold_block(retreat);
        for (status, block) in [(0, done), (1, retreat)] {
            self.enter(block);
            let status = self.word(status);
            self.b.ins().return_(&[status]);
        }
    }

    /// Whether one call runs several batches.
    fn repeats(&self) -> bool {
        self.in_root && !matches!(self.layout.mode, Mode::Call | Mode::Workgroups(_))
    }

    fn entry_mask(&mut self) -> Value {
        let full = self.full_mask();
        if self.width == 1 {
            return full;
        }
        if !self.in_root {
            return self.field(offset_of!(Context, mask));
        }
        if *self.layout.mode == Mode::Quads {
            self.set_field(offset_of!(Context, real), full);
        }
        let (end, width) = (self.field(offset_of!(Context, end)), self.word(self.width));
        let left = self.b.ins().isub(end, self.first);
        let present = self.b.ins().umin(left, width);
        let missing = self.b.ins().isub(width, present);
        self.b.ins().ushr(full, missing)
    }

    /// Calls can take as long as loops do, so they burn fuel too.
    fn count_call(&mut self) {
        let fuel = self.field(offset_of!(Context, fuel));
        let left = self.b.ins().iadd_imm_s(fuel, -1);
        self.set_field(offset_of!(Context, fuel), left);
        self.unless_rarely(left, Self::poll);
    }

    fn poll(&mut self) {
        let mask = self.mask();
        self.ask_host(POLL, mask);
    }

    fn word(&mut self, word: u32) -> Value {
        self.b.ins().iconst(types::I32, i64::from(word))
    }

    fn full_mask(&mut self) -> Value {
        self.word((1 << self.width) - 1)
    }

    fn mask(&mut self) -> Value {
        if self.width == 1 { self.word(1) } else { self.b.use_var(self.mask) }
    }

    /// Whether a mask is sure to hold every lane.
    fn is_whole(&self, mask: Value) -> bool {
        Some(self.b.func.dfg.resolve_aliases(mask)) == self.whole_batch
    }

    fn field(&mut self, offset: usize) -> Value {
        self.b.ins().load(types::I32, PLAIN, self.context, offset as i32)
    }

    fn set_field(&mut self, offset: usize, word: Value) {
        self.b.ins().store(PLAIN, word, self.context, offset as i32);
    }

    /// Goes on in a block that all jumps to have been made.
    fn enter(&mut self, block: Block) {
        self.b.switch_to_block(block);
        self.b.seal_block(block);
    }

    /// The address of the scratch memory, which has at least so many bytes.
    fn scratch(&mut self, bytes: u32) -> Value {
        let size = &mut self.b.func.sized_stack_slots[self.scratch].size;
        *size = bytes.max(*size);
        self.b.ins().stack_addr(self.pointer, self.scratch, 0)
    }

    fn call(&mut self, callee: FuncId, args: &[Value]) -> ir::Inst {
        let callee = *self
            .callees
            .entry(callee)
            .or_insert_with(|| self.module.declare_func_in_func(callee, self.b.func));
        self.b.ins().call(callee, args)
    }

    /// Has the host serve a site for some lanes, with the operands that are in the scratch memory.
    fn call_host(&mut self, site: SiteId, lanes: Value) {
        let args = [self.context, self.word(site), lanes, self.scratch(0)];
        self.call(self.layout.trampoline, &args);
    }

    /// Has the host serve a site for some lanes, and ends those that it says must stop.
    fn ask_host(&mut self, site: SiteId, lanes: Value) {
        self.call_host(site, lanes);
        let (mask, spared) = (self.mask(), self.field(offset_of!(Context, spared)));
        let survivors = self.b.ins().band(mask, spared);
        self.go_on_with(survivors);
    }
}
