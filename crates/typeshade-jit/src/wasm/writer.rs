//! The state of writing one function's body, and the smallest steps of that.

use std::sync::Arc;

use wasm_encoder::{BranchHint, InstructionSink, MemArg, ValType};

use super::constants::{Constants, bits_of};
use super::locals::{Locals, STACK};
use crate::target::Symbol;
use crate::vector::{Block, Function, Op, Ty, Value};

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
    constants: Constants,
    /// The local of the first of those.
    first_constant: u32,
}

impl<'a> Writer<'a> {
    pub fn new(function: &'a Function, mut locals: Locals) -> Self {
        let constants = Constants::of(function);
        let first_constant = locals.count();
        locals.declared.extend(constants.pool.iter().map(|_| ValType::V128));
        let declared = locals.declared.iter().copied();
        let mut code = MachineCode::new(wasm_encoder::Function::new_with_locals_types(declared));
        let mut areas = Vec::new();
        for bytes in &function.stack {
            areas.push(code.stack_bytes as u32);
            code.stack_bytes += (*bytes as usize).next_multiple_of(size_of::<u128>());
        }
        code.constants = constants.pool.clone();
        Writer { function, code, locals, areas, constants, first_constant }
    }

    pub fn out(&mut self) -> InstructionSink<'_> {
        self.code.out()
    }

    /// Pushes some values, and gives the place for what takes them.
    pub fn push(&mut self, values: &[Value]) -> InstructionSink<'_> {
        for value in values {
            let inst = &self.function[*value];
            if let Some(bits) = bits_of(self.function, *value) {
                self.push_vector(bits);
                continue;
            }
            let mut out = self.code.out();
            match (inst.op, inst.ty) {
                (Op::Stack(area), _) => {
                    out.local_get(STACK).i32_const(self.areas[area] as i32).i32_add()
                }
                (Op::Constant(bits), Ty::Bool | Ty::I32) => out.i32_const(bits as i32),
                (Op::Constant(bits), Ty::I64) => out.i64_const(bits as i64),
                (Op::Constant(bits), Ty::F32) => out.f32_const(f32::from_bits(bits as u32).into()),
                (Op::Constant(bits), Ty::F64) => out.f64_const(f64::from_bits(bits).into()),
                _ => out.local_get(self.locals.of[*value]),
            };
        }
        self.out()
    }

    pub fn push_vector(&mut self, bits: u128) -> InstructionSink<'_> {
        let mut out = self.code.out();
        match self.constants.positions.get(&bits) {
            Some(at) => out.local_get(self.first_constant + *at as u32),
            None => out.v128_const(bits as i128),
        };
        out
    }

    /// Loads the constants that a block is to start with.
    pub fn load_constants(&mut self, block: Block) {
        for &at in &self.constants.loads[block] {
            let address = (&raw const self.constants.pool[at]).expose_provenance();
            let local = self.first_constant + at as u32;
            self.code.out().i32_const(0).v128_load(offset(address)).local_set(local);
        }
    }

    /// Pops a value into its local.
    pub fn pop(&mut self, value: Value) {
        let local = self.locals.of[value];
        self.out().local_set(local);
    }
}
