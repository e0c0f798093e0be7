//! Selected instructions on virtual registers, as the register allocator sees them.

use iced_x86::{Code, Mnemonic};
use regalloc2::{
    Algorithm, Block, InstRange, MachineEnv, Operand, Output, PReg, PRegSet, RegClass,
    RegallocOptions, VReg,
};
use smallvec::SmallVec;

use crate::target::Allocator;
use crate::target::InstructionSet;
use crate::vector::Callee;

pub(super) const RAX: PReg = general(0);
pub(super) const RCX: PReg = general(1);
pub(super) const RDX: PReg = general(2);
pub(super) const RSP: PReg = general(4);
pub(super) const RSI: PReg = general(6);
pub(super) const RDI: PReg = general(7);
/// By the System V convention.
pub(super) const ARGUMENTS: [PReg; 4] = [RDI, RSI, RDX, RCX];
pub(super) const CALLEE_SAVED: [PReg; 6] =
    [general(3), general(5), general(12), general(13), general(14), general(15)];
/// The class of AVX-512's mask registers.
pub(super) const MASKS: RegClass = RegClass::Vector;

const fn general(number: usize) -> PReg {
    PReg::new(number, RegClass::Int)
}

/// The registers that a call may change, but for the mask that stands for no mask.
pub(super) fn caller_saved(set: InstructionSet) -> impl Iterator<Item = PReg> {
    let (vectors, masks) = if set == InstructionSet::Avx512 { (32, 8) } else { (16, 0) };
    let integers = (0..16).map(general).filter(|it| *it != RSP && !CALLEE_SAVED.contains(it));
    let vectors = (0..vectors).map(|number| PReg::new(number, RegClass::Float));
    integers.chain(vectors).chain((1..masks).map(|number| PReg::new(number, MASKS)))
}

/// A register, and how many of its bytes are meant.
#[derive(Clone, Copy, Debug)]
pub(super) struct Reg(pub VReg, pub u8);

#[derive(Clone, Copy, Debug)]
pub(super) enum Base {
    Reg(VReg),
    Stack(usize),
    /// The constants that follow the code.
    Pool,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Address {
    pub base: Base,
    /// With its scale.
    pub index: Option<(Reg, u8)>,
    pub at: i32,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Arg {
    Def(Reg),
    /// A result that shares no register with an operand.
    EarlyDef(Reg),
    /// A result that goes over an operand.
    Reuse(Reg, VReg),
    Use(Reg),
    /// An operand that may be read from where it is spilled.
    Any(Reg),
    /// The register before, once more.
    Again,
    Memory(Address),
    Immediate(i64),
    /// The mask register that picks the lanes. With `true` the others become zero.
    Under(VReg, bool),
    /// A register that the instruction does not name.
    Implied(Operand),
}

/// A test of the flags, numbered as the processor does, so that the low bit turns it round.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Condition(pub u8);

impl Condition {
    pub const BELOW: Condition = Condition(2);
    pub const EQUAL: Condition = Condition(4);
    pub const BELOW_EQUAL: Condition = Condition(6);
    pub const PARITY: Condition = Condition(10);
    pub const LESS: Condition = Condition(12);
    pub const LESS_EQUAL: Condition = Condition(14);

    pub fn opposite(self) -> Condition {
        Condition(self.0 ^ 1)
    }

    /// The member for it of the family of instructions whose first two test for overflow.
    pub fn of(self, [first, second]: [Code; 2]) -> Code {
        let number = first as usize + usize::from(self.0) * (second as usize - first as usize);
        Code::try_from(number).expect("a family has sixteen members")
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    Exact(Code),
    Locked(Code),
    /// A vector or mask instruction, whose operands decide its encoding.
    Named(Mnemonic),
    /// Its result, a mask to use up, the real mask, and the address.
    Gather,
    /// Only defines the function's parameters.
    Start,
    Call(Callee),
    RetreatIf(Condition),
    Jump,
    Branch(Condition),
    Return,
}

#[derive(Debug)]
pub(super) struct Inst {
    pub kind: Kind,
    pub args: SmallVec<[Arg; 4]>,
}

impl Inst {
    /// In the order in which [`super::assemble`] takes their registers.
    fn push_operands(&self, operands: &mut Vec<Operand>) {
        let start = operands.len();
        for arg in &self.args {
            match *arg {
                Arg::Def(reg) => operands.push(Operand::reg_def(reg.0)),
                Arg::EarlyDef(reg) => operands.push(Operand::reg_def_at_start(reg.0)),
                Arg::Reuse(reg, source) => {
                    let result = Operand::reg_reuse_def(reg.0, operands.len() - start + 1);
                    operands.extend([result, Operand::reg_use(source)]);
                }
                Arg::Use(Reg(reg, _)) | Arg::Under(reg, _) => operands.push(Operand::reg_use(reg)),
                Arg::Any(reg) => operands.push(Operand::any_use(reg.0)),
                Arg::Memory(Address { base, index, .. }) => {
                    if let Base::Reg(base) = base {
                        operands.push(Operand::reg_use(base));
                    }
                    operands.extend(index.map(|(reg, _)| Operand::reg_use(reg.0)));
                }
                Arg::Implied(operand) => operands.push(operand),
                Arg::Again | Arg::Immediate(_) => {}
            }
        }
    }
}

#[derive(Debug, Default)]
pub(super) struct ListedBlock {
    pub insts: Vec<Inst>,
    pub params: Vec<VReg>,
    pub successors: SmallVec<[Block; 2]>,
    /// Those of its jump.
    pub args: Vec<VReg>,
    pub is_cold: bool,
    pub is_loop_header: bool,
    pub loop_depth: usize,
}

pub(super) struct Listing {
    pub set: InstructionSet,
    /// Their instructions have moved to `insts`.
    pub blocks: Vec<ListedBlock>,
    pub insts: Vec<Inst>,
    pub pool: Vec<u32>,
    pub stack: Vec<u32>,
    /// The bytes of the widest vector register that is used.
    pub vector_bytes: u8,
    registers: usize,
    block_ends: Vec<usize>,
    predecessors: Vec<SmallVec<[Block; 2]>>,
    operands: Vec<Operand>,
    operand_ends: Vec<usize>,
}

impl Listing {
    pub fn new(
        set: InstructionSet,
        mut blocks: Vec<ListedBlock>,
        registers: usize,
        pool: Vec<u32>,
        stack: Vec<u32>,
    ) -> Listing {
        let mut predecessors = vec![SmallVec::new(); blocks.len()];
        let (mut insts, mut block_ends) = (Vec::new(), vec![0]);
        for (number, block) in blocks.iter_mut().enumerate() {
            block
                .successors
                .iter()
                .for_each(|to| predecessors[to.index()].push(Block::new(number)));
            insts.append(&mut block.insts);
            block_ends.push(insts.len());
        }
        let (mut operands, mut operand_ends) = (Vec::new(), vec![0]);
        for inst in &insts {
            inst.push_operands(&mut operands);
            operand_ends.push(operands.len());
        }
        let bytes = |arg: &Arg| match arg {
            Arg::Def(reg) | Arg::EarlyDef(reg) | Arg::Reuse(reg, _) => reg.1,
            _ => 0,
        };
        let vector_bytes = insts.iter().flat_map(|inst| &inst.args).map(bytes).fold(16, u8::max);
        Listing {
            set,
            blocks,
            insts,
            pool,
            stack,
            vector_bytes,
            registers,
            block_ends,
            predecessors,
            operands,
            operand_ends,
        }
    }

    pub fn allocate(&self, allocator: Allocator) -> Result<Output, String> {
        let of_class = |class| caller_saved(self.set).filter(|it| it.class() == class).collect();
        let none = PRegSet::empty();
        let registers = MachineEnv {
            preferred_regs_by_class: [RegClass::Int, RegClass::Float, MASKS].map(of_class),
            non_preferred_regs_by_class: [CALLEE_SAVED.into_iter().collect(), none, none],
            scratch_by_class: [None; 3],
            fixed_stack_slots: Vec::new(),
        };
        let options = RegallocOptions {
            algorithm: match allocator {
                Allocator::Backtracking => Algorithm::Ion,
                Allocator::SinglePass => Algorithm::Fastalloc,
            },
            validate_ssa: cfg!(debug_assertions),
            ..RegallocOptions::default()
        };
        regalloc2::run(self, &registers, &options).map_err(|error| error.to_string())
    }
}

impl regalloc2::Function for Listing {
    fn num_insts(&self) -> usize {
        self.insts.len()
    }

    fn num_blocks(&self) -> usize {
        self.blocks.len()
    }

    fn entry_block(&self) -> Block {
        Block::new(0)
    }

    fn block_insns(&self, block: Block) -> InstRange {
        let [from, to] = [0, 1].map(|end| self.block_ends[block.index() + end]);
        InstRange::new(regalloc2::Inst::new(from), regalloc2::Inst::new(to))
    }

    fn block_succs(&self, block: Block) -> &[Block] {
        &self.blocks[block.index()].successors
    }

    fn block_preds(&self, block: Block) -> &[Block] {
        &self.predecessors[block.index()]
    }

    fn block_params(&self, block: Block) -> &[VReg] {
        &self.blocks[block.index()].params
    }

    fn is_ret(&self, inst: regalloc2::Inst) -> bool {
        self.insts[inst.index()].kind == Kind::Return
    }

    fn is_branch(&self, inst: regalloc2::Inst) -> bool {
        matches!(self.insts[inst.index()].kind, Kind::Jump | Kind::Branch(_))
    }

    fn branch_blockparams(&self, block: Block, _: regalloc2::Inst, _: usize) -> &[VReg] {
        &self.blocks[block.index()].args
    }

    fn inst_operands(&self, inst: regalloc2::Inst) -> &[Operand] {
        &self.operands[self.operand_ends[inst.index()]..self.operand_ends[inst.index() + 1]]
    }

    fn inst_clobbers(&self, inst: regalloc2::Inst) -> PRegSet {
        match self.insts[inst.index()].kind {
            Kind::Call(Callee::Unit(_) | Callee::Routine(_)) => {
                caller_saved(self.set).filter(|reg| *reg != RAX).collect()
            }
            _ => PRegSet::empty(),
        }
    }

    fn num_vregs(&self) -> usize {
        self.registers
    }

    /// In units of eight bytes.
    fn spillslot_size(&self, class: RegClass) -> usize {
        if class == RegClass::Float { usize::from(self.vector_bytes / 8) } else { 1 }
    }

    fn is_block_cold(&self, block: Block) -> bool {
        self.blocks[block.index()].is_cold
    }
}
