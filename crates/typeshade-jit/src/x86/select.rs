//! Picks instructions, from the end of the function backwards. A value that its user takes in as
//! an address, a memory operand or flags is never asked for, and so gets none of its own.

use iced_x86::{Code, Mnemonic};
use la_arena::ArenaMap;
use regalloc2::{Operand, RegClass, VReg};
use rustc_hash::FxHashMap;

use super::listing::*;
use crate::target::InstructionSet;
use crate::vector::{Block, Callee, Edge, Exit, Function, Op, Ty, Value, number};

/// Where a value is made.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Spot {
    pub block: usize,
    pub loop_depth: usize,
    /// How many writes come before it in the function.
    pub writes: usize,
}

pub(super) struct Selector<'a> {
    pub function: &'a Function,
    pub is_avx512: bool,
    pub uses: Vec<u32>,
    pub spots: Vec<Spot>,
    /// That of the operation in hand.
    pub here: Spot,
    wanted: Vec<bool>,
    registers: usize,
    /// The instructions of the operation in hand.
    sequence: Vec<Inst>,
    pool: Vec<u32>,
    pooled: FxHashMap<Vec<u32>, i32>,
}

pub(super) fn select(function: &Function) -> Listing {
    let mut spots = vec![Spot::default(); function.insts.len()];
    let mut ends = ArenaMap::<Block, Spot>::default();
    let mut arrivals = vec![0; function.blocks.len()];
    let mut writes = 0;
    for &block in &function.order {
        let data = &function.blocks[block];
        let spot = |writes| Spot { block: number(block), loop_depth: data.loop_depth, writes };
        for inst in &data.insts {
            spots[number(*inst)] = spot(writes);
            writes += usize::from(function[*inst].op.writes());
        }
        ends.insert(block, spot(writes));
        data.edges().iter().for_each(|edge| arrivals[number(edge.to)] += 1);
    }
    // The allocator needs a block on each edge from a branch to a meeting, to put moves in.
    let is_split = |block: Block, edge: &Edge| {
        function.blocks[block].edges().len() > 1
            && (arrivals[number(edge.to)] > 1 || !edge.args.is_empty())
    };
    let mut positions = ArenaMap::default();
    let mut blocks = Vec::new();
    for &block in &function.order {
        positions.insert(block, blocks.len());
        let splits = function.blocks[block].edges().iter().filter(|edge| is_split(block, edge));
        blocks.resize_with(blocks.len() + 1 + splits.count(), ListedBlock::default);
    }
    let mut selector = Selector {
        function,
        is_avx512: function.set == InstructionSet::Avx512,
        uses: function.use_counts(),
        spots,
        here: Spot::default(),
        wanted: vec![false; function.insts.len()],
        registers: function.insts.len(),
        sequence: Vec::new(),
        pool: Vec::new(),
        pooled: FxHashMap::default(),
    };
    for &block in function.order.iter().rev() {
        let data = &function.blocks[block];
        selector.here = ends[block];
        let mut listed = ListedBlock::default();
        let mut spare = positions[block];
        for edge in data.edges() {
            let mut to = positions[edge.to];
            if is_split(block, edge) {
                spare += 1;
                blocks[spare] = ListedBlock {
                    args: selector.jump(edge),
                    insts: std::mem::take(&mut selector.sequence),
                    successors: [regalloc2::Block::new(to)].into_iter().collect(),
                    loop_depth: data.loop_depth,
                    is_cold: data.is_cold || function.blocks[edge.to].is_cold,
                    ..ListedBlock::default()
                };
                to = spare;
            }
            listed.successors.push(regalloc2::Block::new(to));
        }
        selector.block(block, &mut listed);
        blocks[positions[block]] = listed;
    }
    Listing::new(function.set, blocks, selector.registers, selector.pool, function.stack.clone())
}

impl Selector<'_> {
    fn block(&mut self, block: Block, listed: &mut ListedBlock) {
        let function = self.function;
        let data = &function.blocks[block];
        (listed.is_cold, listed.is_loop_header) = (data.is_cold, data.is_loop_header);
        listed.loop_depth = data.loop_depth;
        match data.exit.as_ref().expect("a block that is reached has ended") {
            Exit::Jump(edge) => listed.args = self.jump(edge),
            Exit::Branch(test, _) => {
                let condition = self.flags(*test);
                self.push(Kind::Branch(condition), []);
            }
            Exit::Return(status) => {
                let status = Operand::reg_fixed_use(self.reg(*status).0, RAX);
                self.push(Kind::Return, [Arg::Implied(status)]);
            }
        }
        listed.insts.extend(self.sequence.drain(..).rev());
        for &inst in data.insts.iter().rev() {
            if self.wanted[number(inst)] || function[inst].op.has_effect() {
                self.here = self.spots[number(inst)];
                self.operation(inst);
                listed.insts.extend(self.sequence.drain(..).rev());
            }
        }
        listed.params = data.params.iter().map(|param| self.result(*param).0).collect();
        if block == function.order[0] {
            let given = |(param, reg)| Arg::Implied(Operand::reg_fixed_def(param, reg));
            let args = listed.params.drain(..).zip(ARGUMENTS).map(given).collect();
            listed.insts.push(Inst { kind: Kind::Start, args });
        }
        listed.insts.reverse();
    }

    fn jump(&mut self, edge: &Edge) -> Vec<VReg> {
        let args = edge.args.iter().map(|arg| self.reg(*arg).0).collect();
        self.push(Kind::Jump, []);
        args
    }

    fn operation(&mut self, value: Value) {
        let inst = &self.function[value];
        let operand = self.function[inst.args[0]].ty;
        match inst.op {
            Op::Require => {
                let condition = self.flags(inst.args[0]);
                self.push(Kind::RetreatIf(condition.opposite()), []);
            }
            Op::Call(callee) => self.call(value, callee),
            Op::Load(form, at, _) => self.load(value, form, at),
            Op::Store(form, at) => self.store(value, form, at),
            Op::Prefetch(at) => {
                let address = self.address(inst.args[0], at);
                self.exact(Code::Prefetcht0_m8, [Arg::Memory(address)]);
            }
            Op::Atomic(atomic) => self.atomic(value, atomic),
            Op::Cast | Op::Convert | Op::Splat | Op::MaskBits | Op::BitsMask(_) => {
                self.change(value)
            }
            Op::Widen(_) | Op::Narrow | Op::Interleave(_) | Op::Deinterleave(_) => {
                self.cross(value)
            }
            Op::Unpack(_) | Op::Shuffle(_) | Op::QuadOf(_) | Op::WithQuad(_) => self.shuffle(value),
            _ if inst.ty.is_integer_scalar() => self.on_integers(value),
            _ if operand.is_mask() && inst.op != Op::Select && self.is_avx512 => {
                self.on_masks(value)
            }
            _ => self.on_lanes(value),
        }
    }

    fn call(&mut self, value: Value, callee: Callee) {
        let given = self.function[value].args.iter().zip(ARGUMENTS);
        let pass = |(arg, reg): (&Value, _)| Operand::reg_fixed_use(self.reg(*arg).0, reg);
        let mut operands = Vec::from_iter(given.map(pass));
        if callee != Callee::Host {
            operands.push(Operand::reg_fixed_def(self.result(value).0, RAX));
        }
        self.push(Kind::Call(callee), operands.into_iter().map(Arg::Implied));
    }

    pub fn push(&mut self, kind: Kind, args: impl IntoIterator<Item = Arg>) {
        self.sequence.push(Inst { kind, args: args.into_iter().collect() });
    }

    pub fn exact(&mut self, code: Code, args: impl IntoIterator<Item = Arg>) {
        self.push(Kind::Exact(code), args);
    }

    /// A vector or mask instruction that gives a result, which comes before its other operands.
    pub fn named(&mut self, name: Mnemonic, to: Reg, args: impl IntoIterator<Item = Arg>) -> Reg {
        self.push(Kind::Named(name), [Arg::Def(to)].into_iter().chain(args));
        to
    }

    pub fn bytes(&self, ty: Ty) -> u8 {
        match ty {
            Ty::Bool | Ty::I32 => 4,
            Ty::I64 => 8,
            Ty::F32 | Ty::F64 | Ty::Quad => 16,
            _ if ty.is_mask() && self.is_avx512 => 2,
            _ => 4 * self.function.set.lanes() as u8,
        }
    }

    fn class(&self, ty: Ty) -> RegClass {
        match ty {
            _ if ty.is_integer_scalar() => RegClass::Int,
            _ if ty.is_mask() && self.is_avx512 => MASKS,
            _ => RegClass::Float,
        }
    }

    pub fn temporary(&mut self, ty: Ty) -> Reg {
        self.registers += 1;
        Reg(VReg::new(self.registers - 1, self.class(ty)), self.bytes(ty))
    }

    /// The register that a value's own instruction leaves it in.
    pub fn result(&self, value: Value) -> Reg {
        let ty = self.function[value].ty;
        Reg(VReg::new(number(value), self.class(ty)), self.bytes(ty))
    }

    /// The operand of a value whose register already holds that value. An `I32` always has zeros above it.
    pub fn same_bits(&self, value: Value) -> Option<Value> {
        let inst = &self.function[value];
        let is_free = match inst.op {
            Op::Cast => self.class(inst.ty) == self.class(self.function[inst.args[0]].ty),
            Op::Resize => inst.ty == Ty::I64,
            _ => false,
        };
        is_free.then(|| inst.args[0])
    }

    /// Asks for a value in a register.
    pub fn reg(&mut self, value: Value) -> Reg {
        let ty = self.function[value].ty;
        if let Some(operand) = self.same_bits(value) {
            return Reg(self.reg(operand).0, self.bytes(ty));
        }
        match self.function[value].op {
            Op::Stack(_) => {
                let (to, address) = (self.temporary(ty), self.address(value, 0));
                self.exact(Code::Lea_r64_m, [Arg::Def(to), Arg::Memory(address)]);
                to
            }
            Op::Constant(bits) if bits == 0 || self.class(ty) != RegClass::Float => {
                self.constant(ty, bits)
            }
            op if op.floats() => {
                let (to, source) = (self.temporary(ty), self.source(value));
                self.named(Mnemonic::Vmovups, to, [source])
            }
            _ => {
                self.wanted[number(value)] = true;
                self.result(value)
            }
        }
    }

    pub fn used(&mut self, value: Value) -> Arg {
        Arg::Use(self.reg(value))
    }

    /// An integer, a mask register or a zero. None of these changes the flags.
    pub fn constant(&mut self, ty: Ty, bits: u64) -> Reg {
        let to = self.temporary(ty);
        match self.class(ty) {
            RegClass::Int if bits >> 32 == 0 => {
                let low = Arg::Def(Reg(to.0, 4));
                self.exact(Code::Mov_r32_imm32, [low, Arg::Immediate(bits as i64)]);
            }
            RegClass::Int => {
                self.exact(Code::Mov_r64_imm64, [Arg::Def(to), Arg::Immediate(bits as i64)])
            }
            RegClass::Float => _ = self.named(Mnemonic::Vxorps, to, [Arg::Again; 2]),
            _ if bits == 0 => _ = self.named(Mnemonic::Kxorw, to, [Arg::Again; 2]),
            _ => _ = self.named(Mnemonic::Kxnorw, to, [Arg::Again; 2]),
        }
        to
    }

    /// A vector's worth of words, in the pool.
    pub fn pooled(&mut self, words: Vec<u32>) -> Arg {
        let at = *self.pooled.entry(words).or_insert_with_key(|words| {
            self.pool.extend(words);
            4 * (self.pool.len() - words.len()) as i32
        });
        Arg::Memory(Address { base: Base::Pool, index: None, at })
    }

    /// Whether the operation in hand may as well compute a value itself.
    pub fn is_near(&self, value: Value) -> bool {
        self.spots[number(value)].loop_depth == self.here.loop_depth
    }

    pub fn is_used_once(&self, value: Value) -> bool {
        self.uses[number(value)] == 1
    }
}
