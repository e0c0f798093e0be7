//! From a [`Unit`] to Cranelift IR that runs a batch of invocations.
//!
//! A varying value is one 128-bit vector for each four lanes. The lanes that are running are the
//! bits of a scalar mask, which is never zero: when it would be, control goes to the nearest place
//! where other lanes wait. So a uniform operation is only done if some invocation asks for it.
//!
//! A job may also get *hopeful* code, which takes every batch to be whole and every likely thing to
//! be so. It has no slow paths until its first effect: if a test fails before that, it gives the
//! batch up, and the driver runs it again in the thorough code.

mod anchor;
mod arithmetic;
mod control;
mod emitter;
mod memory;
mod narrow;
mod suspend;
mod transpose;
mod value;

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{
    self, AbiParam, InstBuilder, StackSlotData, StackSlotKind, Value, types,
};
use cranelift_codegen::isa::CallConv;
use cranelift_frontend::FunctionBuilder;
use cranelift_jit::JITModule;
use cranelift_module::Module;
use la_arena::ArenaMap;
use rustc_hash::FxHashMap;

use self::emitter::{Emitter, PLAIN};
pub(crate) use self::emitter::{Layout, Symbols};
use crate::context::{Context, FUEL};
use crate::host;
use crate::mode::Mode;
use crate::shape::Analysis;
use crate::ssa::{ROOT, Unit};

/// The loop trips after which hopeful code gives a batch up.
const HOPEFUL_FUEL: u32 = 1 << 16;

/// `fn(context, frame) -> u32`, which gives the site of the barrier that it waits at, or 0.
pub(crate) fn unit_signature(module: &JITModule) -> ir::Signature {
    let mut signature = module.make_signature();
    signature.params = vec![AbiParam::new(module.target_config().pointer_type()); 2];
    signature.returns.push(AbiParam::new(types::I32));
    signature
}

/// That of [`host::serve`] and of [`Symbols::trampoline`].
pub(crate) fn host_signature(module: &JITModule, call_conv: CallConv) -> ir::Signature {
    let mut signature = ir::Signature::new(call_conv);
    let pointer = module.target_config().pointer_type();
    signature.params = [pointer, types::I32, types::I32, pointer].map(AbiParam::new).into();
    signature
}

pub(crate) fn trampoline(mut builder: FunctionBuilder<'_>, module: &JITModule) {
    let entry = builder.create_block();
    builder.append_block_params_for_function_params(entry);
    builder.switch_to_block(entry);
    let signature =
        builder.import_signature(host_signature(module, module.isa().default_call_conv()));
    let callee = builder
        .ins()
        .iconst(module.target_config().pointer_type(), host::serve as *const () as i64);
    let args = builder.block_params(entry).to_vec();
    builder.ins().call_indirect(signature, callee, &args);
    builder.ins().return_(&[]);
    builder.seal_all_blocks();
    builder.finalize(module.target_config());
}

pub(crate) fn unit(
    mut builder: FunctionBuilder<'_>,
    module: &mut JITModule,
    symbols: &Symbols,
    layout: &mut Layout<'_>,
    unit: &Unit,
    analysis: &Analysis,
) {
    let entry = builder.create_block();
    let config = module.target_config();
    builder.append_block_params_for_function_params(entry);
    builder.switch_to_block(entry);
    builder.seal_block(entry);
    let context = builder.block_params(entry)[0];
    let frame = builder.block_params(entry)[1];
    let mut emitter = Emitter {
        module,
        symbols,
        unit,
        analysis,
        width: layout.width,
        layout,
        pointer: config.pointer_type(),
        context,
        frame,
        first: builder.ins().load(types::I32, PLAIN, context, offset_of!(Context, first) as i32),
        mask: builder.declare_var(types::I32),
        fuel: builder.declare_var(types::I32),
        scratch: builder.create_sized_stack_slot(StackSlotData::new(
            StackSlotKind::ExplicitSlot,
            16,
            4,
        )),
        values: ArenaMap::default(),
        copies: ArenaMap::default(),
        saved: FxHashMap::default(),
        resumption: None,
        retreat: None,
        whole_batch: None,
        waits: Vec::new(),
        in_root: unit.number == ROOT,
        meetings: FxHashMap::default(),
        spare_variables: FxHashMap::default(),
        loop_depth: 0,
        pending: Vec::new(),
        callees: FxHashMap::default(),
        routine_signature: None,
        builder,
    };
    if analysis.is_hopeful() {
        emitter.hopeful_function()
    } else {
        emitter.function()
    }
    emitter.builder.seal_all_blocks();
    emitter.builder.finalize(config);
}

impl Emitter<'_, '_> {
    fn function(&mut self) {
        let fuel = self.word(FUEL);
        self.builder.def_var(self.fuel, fuel);
        let batch = self.builder.create_block();
        let finished = self.builder.create_block();
        let repeats = self.repeats();
        if repeats {
            let first = self.first;
            self.first = self.builder.append_block_param(batch, types::I32);
            self.builder.ins().jump(batch, &[first.into()]);
            self.builder.switch_to_block(batch);
            self.set_field(offset_of!(Context, first), self.first);
        }
        let mask = self.entry_mask();
        self.builder.def_var(self.mask, mask);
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
            let [first, end] =
                [self.first, end].map(|word| self.builder.ins().uextend(types::I64, word));
            let next = self.builder.ins().iadd_imm_u(first, i64::from(self.width));
            let more = self.builder.ins().icmp(IntCC::UnsignedLessThan, next, end);
            let next = self.builder.ins().ireduce(types::I32, next);
            let done = self.builder.create_block();
            self.builder.ins().brif(more, batch, &[next.into()], done, &[]);
            self.enter(done);
        }
        let status = self.word(0);
        self.builder.ins().return_(&[status]);
    }

    /// Runs one or more whole batches. It leaves the position of the first that
    /// it has not run, and gives 1 if it gave that one up.
    fn hopeful_function(&mut self) {
        let [batch, finished, retreat, done] = [(); 4].map(|()| self.builder.create_block());
        let first = self.first;
        self.first = self.builder.append_block_param(batch, types::I32);
        self.builder.ins().jump(batch, &[first.into()]);
        self.builder.switch_to_block(batch);
        let full = self.full_mask();
        let fuel = self.word(HOPEFUL_FUEL);
        self.builder.def_var(self.mask, full);
        self.builder.def_var(self.fuel, fuel);
        if *self.layout.mode == Mode::Quads {
            self.set_field(offset_of!(Context, real), full);
        }
        self.retreat = Some(retreat);
        self.whole_batch = Some(full);
        self.waits.push(finished);
        self.nodes(&self.unit.body);

        self.enter(finished);
        let next = self.builder.ins().iadd_imm_u(self.first, i64::from(self.width));
        self.set_field(offset_of!(Context, first), next);
        let end = self.field(offset_of!(Context, end));
        let more = self.builder.ins().icmp(IntCC::UnsignedLessThan, next, end);
        self.builder.ins().brif(more, batch, &[next.into()], done, &[]);
        self.builder.set_cold_block(retreat);
        for (status, block) in [(0, done), (1, retreat)] {
            self.enter(block);
            let status = self.word(status);
            self.builder.ins().return_(&[status]);
        }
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
        let end = self.field(offset_of!(Context, end));
        let width = self.word(self.width);
        let left = self.builder.ins().isub(end, self.first);
        let present = self.builder.ins().umin(left, width);
        let missing = self.builder.ins().isub(width, present);
        self.builder.ins().ushr(full, missing)
    }

    /// Calls can take as long as loops do, so they burn fuel too.
    fn count_call(&mut self) {
        let fuel = self.field(offset_of!(Context, fuel));
        let left = self.builder.ins().iadd_imm_s(fuel, -1);
        self.set_field(offset_of!(Context, fuel), left);
        self.unless_rarely(left, Self::poll);
    }
}
