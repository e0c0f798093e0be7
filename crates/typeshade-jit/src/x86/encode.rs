//! Turns instructions on real registers into bytes.

use std::cell::RefCell;

use iced_x86::{Code, Encoder, Instruction, MemoryOperand, Mnemonic, OpKind, Register};
use regalloc2::{PReg, RegClass};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::target::InstructionSet;

/// The first byte of every AVX-512 instruction.
const EVEX: u8 = 0x62;

#[derive(Clone, Copy, Debug)]
pub(super) enum Operand {
    Register(Register),
    Memory(MemoryOperand),
    Immediate(i64),
    /// The mask register that picks the lanes, and whether the others become zero.
    Under(Register, bool),
}

/// So many bytes of a register.
pub(super) fn register(reg: PReg, bytes: u8) -> Register {
    let number = reg.hw_enc() as u32;
    let first = match (reg.class(), bytes) {
        // The high bytes of the first four lie between.
        (RegClass::Int, 1) if number >= 4 => Register::AH,
        (RegClass::Int, 1) => Register::AL,
        (RegClass::Int, 2) => Register::AX,
        (RegClass::Int, 4) => Register::EAX,
        (RegClass::Int, _) => Register::RAX,
        (RegClass::Float, 64) => Register::ZMM0,
        (RegClass::Float, 32) => Register::YMM0,
        (RegClass::Float, _) => Register::XMM0,
        (RegClass::Vector, _) => Register::K0,
    };
    first + number
}

pub(super) fn memory(base: Register, index: Register, scale: u8, at: i32) -> Operand {
    let size = if base == Register::RIP { 8 } else { u32::from(at != 0) };
    let scale = scale.into();
    Operand::Memory(MemoryOperand::new(base, index, scale, at.into(), size, false, Register::None))
}

pub(super) fn on_stack(at: usize) -> Operand {
    memory(Register::RSP, Register::None, 1, at as i32)
}

fn instruction(code: Code, operands: &[Operand]) -> Instruction {
    let mut instruction = Instruction::with(Code::Nopd);
    instruction.set_code(code);
    for (at, operand) in (0..).zip(operands) {
        match *operand {
            Operand::Register(register) => instruction.set_op_register(at, register),
            Operand::Memory(address) => {
                instruction.set_op_kind(at, OpKind::Memory);
                instruction.set_memory_base(address.base);
                instruction.set_memory_index(address.index);
                instruction.set_memory_index_scale(address.scale);
                instruction.set_memory_displ_size(address.displ_size);
                instruction.set_memory_displacement64(address.displacement as u64);
            }
            Operand::Immediate(bits) => {
                instruction.set_op_kind(at, immediate_kind(code));
                instruction.set_immediate_i64(at, bits);
            }
            Operand::Under(mask, zeroes) => {
                instruction.set_op_mask(mask);
                instruction.set_zeroing_masking(zeroes);
            }
        }
    }
    instruction
}

fn immediate_kind(code: Code) -> OpKind {
    use Code::*;
    match code {
        Mov_r64_imm64 => OpKind::Immediate64,
        Add_rm64_imm32 | Sub_rm64_imm32 | And_rm64_imm32 | Or_rm64_imm32 | Xor_rm64_imm32
        | Cmp_rm64_imm32 | Imul_r64_rm64_imm32 => OpKind::Immediate32to64,
        Add_rm32_imm32 | Sub_rm32_imm32 | And_rm32_imm32 | Or_rm32_imm32 | Xor_rm32_imm32
        | Cmp_rm32_imm32 | Imul_r32_rm32_imm32 | Mov_r32_imm32 => OpKind::Immediate32,
        _ => OpKind::Immediate8,
    }
}

/// All that the choice among an instruction's encodings depends on.
#[derive(PartialEq, Eq, Hash)]
struct Usage {
    name: Mnemonic,
    set: InstructionSet,
    /// For each operand its kind, and the first of the sixteen registers that its own is among.
    operands: SmallVec<[(u8, Register); 5]>,
}

fn family(register: Register) -> Register {
    use Register::*;
    let firsts = [K0, ZMM16, ZMM0, YMM16, YMM0, XMM16, XMM0, RAX, EAX];
    firsts.into_iter().find(|first| (*first..=K7).contains(&register)).unwrap_or(None)
}

/// The shortest encoding of an instruction that takes some operands.
fn encoding(name: Mnemonic, set: InstructionSet, operands: &[Operand]) -> Option<Code> {
    thread_local! {
        static KNOWN: RefCell<FxHashMap<Usage, Option<Code>>> = RefCell::default();
    }
    let kind = |operand: &Operand| match *operand {
        Operand::Register(register) => (0, family(register)),
        Operand::Memory(address) => (1, family(address.index).max(Register::RAX)),
        Operand::Immediate(_) => (2, Register::None),
        Operand::Under(_, zeroes) => (3 + u8::from(zeroes), Register::None),
    };
    let count = operands.iter().filter(|it| !matches!(it, Operand::Under(..))).count();
    let size = |code: Code| {
        let instruction = instruction(code, operands);
        let mut encoder = Encoder::new(64);
        let size = encoder.encode(&instruction, 0).ok()?;
        let is_avx512 = encoder.take_buffer()[0] == EVEX;
        let fits = instruction.op_count() as usize == count;
        (fits && (set == InstructionSet::Avx512 || !is_avx512)).then_some((is_avx512, size, code))
    };
    let search = || Code::values().filter(|code| code.mnemonic() == name).filter_map(size).min();
    let usage = Usage { name, set, operands: operands.iter().map(kind).collect() };
    KNOWN.with_borrow_mut(|known| *known.entry(usage).or_insert_with(|| search().map(|it| it.2)))
}

/// Machine code so far.
pub(super) struct Bytes {
    set: InstructionSet,
    encoder: Encoder,
    pub length: usize,
    /// Where the distances to constants lie. Each is as if the pool were at the start.
    pub pool_references: Vec<usize>,
    /// The first instruction that could not be encoded.
    error: Option<String>,
}

impl Bytes {
    pub fn new(set: InstructionSet) -> Bytes {
        Bytes {
            set,
            encoder: Encoder::new(64),
            length: 0,
            pool_references: Vec::new(),
            error: None,
        }
    }

    pub fn finish(mut self) -> Result<Vec<u8>, String> {
        self.error.map_or_else(|| Ok(self.encoder.take_buffer()), Err)
    }

    fn encode(&mut self, instruction: &Instruction) {
        match self.encoder.encode(instruction, self.length as u64) {
            Ok(size) => {
                if instruction.memory_base() == Register::RIP {
                    let within = self.encoder.get_constant_offsets().displacement_offset();
                    self.pool_references.push(self.length + within);
                }
                self.length += size;
            }
            Err(error) => {
                _ = self.error.get_or_insert(format!("{:?}: {error}", instruction.code()))
            }
        }
    }

    pub fn exact(&mut self, code: Code, operands: &[Operand]) {
        self.encode(&instruction(code, operands));
    }

    pub fn locked(&mut self, code: Code, operands: &[Operand]) {
        let mut instruction = instruction(code, operands);
        instruction.set_has_lock_prefix(true);
        self.encode(&instruction);
    }

    pub fn named(&mut self, name: Mnemonic, operands: &[Operand]) {
        match encoding(name, self.set, operands) {
            Some(code) => self.exact(code, operands),
            None => _ = self.error.get_or_insert(format!("{name:?} does not take {operands:?}")),
        }
    }

    /// A jump or a call that goes nowhere yet. It gives the place of its distance.
    pub fn branch(&mut self, code: Code) -> usize {
        let branch = Instruction::with_branch(code, self.length as u64);
        self.encode(&branch.expect("the code is that of a near branch"));
        self.length.saturating_sub(4)
    }

    pub fn data(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|byte| self.encoder.write_u8(*byte));
        self.length += bytes.len();
    }

    /// Pads with as few instructions as will do, none of which does anything.
    pub fn align(&mut self, alignment: usize) {
        const LONG: [u8; 8] = [0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0];
        const SHORT: [u8; 3] = [0x66, 0x66, 0x90];
        while let missing @ 1.. = self.length.next_multiple_of(alignment) - self.length {
            self.data(if missing >= 8 { &LONG } else { &SHORT[3 - missing.min(3)..] });
        }
    }
}
