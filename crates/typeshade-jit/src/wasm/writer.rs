//! The state of writing one function's body, and the smallest steps of that.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use wasm_encoder::{BranchHint, InstructionSink, MemArg};

use super::locals::{Locals, STACK};
use crate::target::Symbol;
use crate::vector::{Function, Op, Ty, Value};

/// The bytes of the index in a call. It is padded, so that linking moves nothing.
pub(super) const INDEX_BYTES: usize = 5;
const CALL: u8 = 0x10;

/// What a call goes to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Link {
    Symbol(Symbol),
    /// [`crate::host::serve`], at this address.
    Host(usize),
    /// A [`crate::routines::InPlace`] at this address.
    Routine(usize),
}

/// The body of one function, before it is linked.
#[derive(Clone)]
pub(crate) struct MachineCode {
    pub(super) bytes: Vec<u8>,
    /// Where the index of each call goes.
    pub(super) calls: Vec<(usize, Link)>,
    pub(super) hints: Vec<BranchHint>,
    /// It loads these from their addresses.
    pub(super) constants: Arc<[u128]>,
    pub stack_bytes: usize,
}

impl MachineCode {
    pub(super) fn new(locals: wasm_encoder::Function) -> MachineCode {
        MachineCode {
            bytes: locals.into_raw_body(),
            calls: Vec::new(),
            hints: Vec::new(),
            constants: Arc::default(),
            stack_bytes: 0,
        }
    }

    pub fn size(&self) -> usize {
        self.bytes.len()
    }

    pub(super) fn out(&mut self) -> InstructionSink<'_> {
        InstructionSink::new(&mut self.bytes)
    }

    pub(super) fn call(&mut self, link: Link) {
        self.bytes.push(CALL);
        self.calls.push((self.bytes.len(), link));
        self.bytes.extend([0; INDEX_BYTES]);
    }

    /// Says whether the branch that comes next is usually taken. Older engines ignore it.
    pub(super) fn hint(&mut self, is_likely: bool) {
        self.hints.push(BranchHint {
            branch_func_offset: self.bytes.len() as u32,
            branch_hint_value: is_likely.into(),
        });
    }
}

/// An access at some bytes from its address, which need not be aligned.
pub(super) fn offset(bytes: usize) -> MemArg {
    MemArg { offset: bytes as u64, align: 0, memory_index: 0 }
}

pub(super) struct Writer<'a> {
    pub function: &'a Function,
    pub code: MachineCode,
    pub locals: Locals,
    /// The offset of each area of the stack.
    pub areas: Vec<u32>,
    /// The position of each vector among the code's constants.
    pooled: FxHashMap<Value, usize>,
}

impl<'a> Writer<'a> {
    pub fn new(function: &'a Function, locals: Locals) -> Self {
        let declared = locals.declared.iter().copied();
        let mut code = MachineCode::new(wasm_encoder::Function::new_with_locals_types(declared));
        let mut areas = Vec::new();
        for bytes in &function.stack {
            areas.push(code.stack_bytes as u32);
            code.stack_bytes += (*bytes as usize).next_multiple_of(size_of::<u128>());
        }
        // An engine spells a `v128.const` out in several instructions, even inside a loop.
        let (mut constants, mut pooled) = (Vec::new(), FxHashMap::default());
        for (value, _) in function.insts.iter().filter(|(_, inst)| inst.ty.is_vector()) {
            let Some(words) = function.constant_words(value) else { continue };
            let bits = bytemuck::pod_read_unaligned(bytemuck::cast_slice(&words));
            if bits != 0 {
                pooled.insert(value, constants.len());
                constants.push(bits);
            }
        }
        code.constants = constants.into();
        Writer { function, code, locals, areas, pooled }
    }

    pub fn out(&mut self) -> InstructionSink<'_> {
        self.code.out()
    }

    /// Pushes some values, and gives the place for what takes them.
    pub fn push(&mut self, values: &[Value]) -> InstructionSink<'_> {
        for value in values {
            let inst = &self.function[*value];
            let mut out = InstructionSink::new(&mut self.code.bytes);
            match (inst.op, inst.ty) {
                _ if let Some(at) = self.pooled.get(value) => {
                    let address = &raw const self.code.constants[*at];
                    out.i32_const(0).v128_load(offset(address.expose_provenance()))
                }
                (Op::Stack(area), _) => {
                    out.local_get(STACK).i32_const(self.areas[area] as i32).i32_add()
                }
                (Op::Constant(bits), Ty::Bool | Ty::I32) => out.i32_const(bits as i32),
                (Op::Constant(bits), Ty::I64) => out.i64_const(bits as i64),
                (Op::Constant(bits), Ty::F32) => out.f32_const(f32::from_bits(bits as u32).into()),
                (Op::Constant(bits), Ty::F64) => out.f64_const(f64::from_bits(bits).into()),
                (Op::Constant(_) | Op::Pattern(_), _) => out.v128_const(0),
                _ => out.local_get(self.locals.of[*value]),
            };
        }
        self.out()
    }

    /// Pops a value into its local.
    pub fn pop(&mut self, value: Value) {
        let local = self.locals.of[value];
        self.out().local_set(local);
    }
}
