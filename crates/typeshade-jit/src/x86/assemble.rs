//! Lays out a function whose registers are allocated: its frame, its blocks and its constants.

use iced_x86::{Code, Mnemonic, Register};
use regalloc2::{Allocation, Block, Edit, InstOrEdit, Output, PReg, RegClass};
use smallvec::SmallVec;

use super::encode::{Bytes, Operand, memory, on_stack, register};
use super::listing::*;
use crate::target::InstructionSet;
use crate::vector::Callee;

/// That of the stack pointer, the constants and the code.
pub(crate) const ALIGNMENT: usize = 64;
const LOOP_ALIGNMENT: usize = 32;
/// A frame is touched at least this often, so that it cannot step over the stack's guard.
const PAGE: usize = 4096;
const STACK_POINTER: Operand = Operand::Register(Register::RSP);
const CONDITIONAL_JUMPS: [Code; 2] = [Code::Jo_rel32_64, Code::Jno_rel32_64];

pub(crate) struct Assembled {
    pub bytes: Vec<u8>,
    /// The place of the distance in each call of a unit or of the host.
    pub calls: Vec<(usize, Callee)>,
    pub stack_bytes: usize,
}

fn whole(reg: PReg, vector_bytes: u8) -> Operand {
    Operand::Register(register(reg, if reg.class() == RegClass::Int { 8 } else { vector_bytes }))
}

fn copy(out: &mut Bytes, class: RegClass, to: Operand, from: Operand) {
    match (class, to) {
        (RegClass::Int, Operand::Memory(_)) => out.exact(Code::Mov_rm64_r64, &[to, from]),
        (RegClass::Int, _) => out.exact(Code::Mov_r64_rm64, &[to, from]),
        (RegClass::Float, _) => out.named(Mnemonic::Vmovaps, &[to, from]),
        (RegClass::Vector, _) => out.named(Mnemonic::Kmovw, &[to, from]),
    }
}

/// What a function keeps on the stack.
struct Frame {
    pushed: Vec<PReg>,
    /// A multiple of the alignment. Its last word holds the stack pointer from before.
    bytes: usize,
}

impl Frame {
    fn new(pushed: Vec<PReg>, contents: Option<usize>) -> Frame {
        Frame { pushed, bytes: contents.map_or(0, |bytes| (bytes + 8).next_multiple_of(ALIGNMENT)) }
    }

    fn open(&self, out: &mut Bytes) {
        self.pushed.iter().for_each(|reg| out.exact(Code::Push_r64, &[whole(*reg, 8)]));
        if self.bytes == 0 {
            return;
        }
        out.exact(Code::Mov_r64_rm64, &[whole(RAX, 8), STACK_POINTER]);
        out.exact(Code::And_rm64_imm32, &[STACK_POINTER, Operand::Immediate(-(ALIGNMENT as i64))]);
        for done in (0..self.bytes).step_by(PAGE - ALIGNMENT) {
            if done > 0 {
                out.exact(Code::Mov_rm64_r64, &[on_stack(0), whole(RAX, 8)]);
            }
            let step = (self.bytes - done).min(PAGE - ALIGNMENT);
            out.exact(Code::Sub_rm64_imm32, &[STACK_POINTER, Operand::Immediate(step as i64)]);
        }
        out.exact(Code::Mov_rm64_r64, &[on_stack(self.bytes - 8), whole(RAX, 8)]);
    }

    fn close(&self, out: &mut Bytes) {
        if self.bytes > 0 {
            out.exact(Code::Mov_r64_rm64, &[STACK_POINTER, on_stack(self.bytes - 8)]);
        }
        self.pushed.iter().rev().for_each(|reg| out.exact(Code::Pop_r64, &[whole(*reg, 8)]));
        out.exact(Code::Retnq, &[]);
    }

    fn stack_bytes(&self) -> usize {
        8 * self.pushed.len() + ALIGNMENT + self.bytes
    }
}

/// Rust's own code may use instructions that are slow while a register's upper half is in use.
fn call_rust(out: &mut Bytes, address: usize) {
    out.exact(Code::VEX_Vzeroupper, &[]);
    out.exact(Code::Mov_r64_imm64, &[whole(RAX, 8), Operand::Immediate(address as i64)]);
    out.exact(Code::Call_rm64, &[whole(RAX, 8)]);
}

/// A function that calls the one at an address, and leaves every register as it was.
pub(crate) fn trampoline(set: InstructionSet, address: usize) -> Result<Assembled, String> {
    let (pushed, stored): (Vec<_>, _) =
        caller_saved(set).partition(|it| it.class() == RegClass::Int);
    let frame = Frame::new(pushed, Some(stored.len() * ALIGNMENT));
    let homes = |(at, reg): (usize, &PReg)| {
        (reg.class(), whole(*reg, 4 * set.lanes() as u8), on_stack(at * ALIGNMENT))
    };
    let homes = Vec::from_iter(stored.iter().enumerate().map(homes));
    let mut out = Bytes::new(set);
    frame.open(&mut out);
    homes.iter().for_each(|(class, reg, home)| copy(&mut out, *class, *home, *reg));
    call_rust(&mut out, address);
    homes.iter().for_each(|(class, reg, home)| copy(&mut out, *class, *reg, *home));
    frame.close(&mut out);
    Ok(Assembled { bytes: out.finish()?, calls: Vec::new(), stack_bytes: frame.stack_bytes() })
}

struct Assembler<'a> {
    listing: &'a Listing,
    allocation: &'a Output,
    frame: Frame,
    /// Where each area of the stack starts, and after them the spilled values.
    areas: Vec<usize>,
    out: Bytes,
    /// The place of each jump's distance, and its block. The one after the last is the retreat.
    jumps: Vec<(usize, usize)>,
    calls: Vec<(usize, Callee)>,
}

pub(super) fn assemble(listing: &Listing, allocation: &Output) -> Result<Assembled, String> {
    let mut areas = vec![0];
    for bytes in &listing.stack {
        areas.push((areas[areas.len() - 1] + *bytes as usize).next_multiple_of(ALIGNMENT));
    }
    let contents = areas[areas.len() - 1] + 8 * allocation.num_spillslots;
    let calls = |inst: &Inst| matches!(inst.kind, Kind::Call(callee) if callee != Callee::Host);
    let moved_to = allocation.edits.iter().map(|(_, Edit::Move { to, .. })| to);
    let written: regalloc2::PRegSet =
        allocation.allocs.iter().chain(moved_to).filter_map(|it| it.as_reg()).collect();
    let frame = Frame::new(
        CALLEE_SAVED.into_iter().filter(|reg| written.contains(*reg)).collect(),
        (contents > 0 || listing.insts.iter().any(calls)).then_some(contents),
    );
    let out = Bytes::new(listing.set);
    Assembler { listing, allocation, frame, areas, out, jumps: Vec::new(), calls: Vec::new() }.run()
}

fn patch(bytes: &mut [u8], at: usize, change: impl FnOnce(i32) -> i32) {
    let place: &mut [u8; 4] = bytes[at..].first_chunk_mut().expect("a distance has four bytes");
    *place = change(i32::from_le_bytes(*place)).to_le_bytes();
}

impl Assembler<'_> {
    /// For each block, the first that does something once control gets to it.
    fn landings(&self) -> Vec<usize> {
        let blocks = &self.listing.blocks;
        let only_jumps = |number: usize| {
            let mut steps = self.allocation.block_insts_and_edits(self.listing, Block::new(number));
            let is_jump = |step| matches!(step, InstOrEdit::Inst(it) if self.listing.insts[it.index()].kind == Kind::Jump);
            steps.next().is_some_and(is_jump) && !blocks[number].is_loop_header
        };
        let mut landings = Vec::from_iter(0..blocks.len());
        for number in (0..blocks.len()).rev().filter(|number| only_jumps(*number)) {
            landings[number] = landings[blocks[number].successors[0].index()];
        }
        landings
    }

    fn run(mut self) -> Result<Assembled, String> {
        let blocks = &self.listing.blocks;
        let landings = self.landings();
        let mut order = Vec::from_iter((0..blocks.len()).filter(|at| landings[*at] == *at));
        // A block that only leaves a loop goes after it, so that no trip jumps over it.
        let rank = |at: usize| match blocks[at].successors[..] {
            [to] if to.index() > at && blocks[to.index()].loop_depth < blocks[at].loop_depth => {
                2 * to.index() - 1
            }
            _ => 2 * at,
        };
        order.sort_by_key(|at| (blocks[*at].is_cold, rank(*at)));
        let mut starts = vec![0; blocks.len() + 1];
        self.frame.open(&mut self.out);
        for (position, &number) in order.iter().enumerate() {
            let block = &blocks[number];
            if block.is_loop_header && !block.is_cold {
                self.out.align(LOOP_ALIGNMENT);
            }
            starts[number] = self.out.length;
            let targets: SmallVec<[_; 2]> =
                block.successors.iter().map(|to| landings[to.index()]).collect();
            self.block(number, &targets, order.get(position + 1).copied());
        }
        starts[blocks.len()] = self.out.length;
        if self.jumps.iter().any(|jump| jump.1 == blocks.len()) {
            let status = Operand::Register(Register::EAX);
            self.out.exact(Code::Mov_r32_imm32, &[status, Operand::Immediate(1)]);
            self.leave();
        }
        if !self.listing.pool.is_empty() {
            self.out.align(ALIGNMENT);
        }
        let pool = self.out.length as i32;
        self.out.data(bytemuck::cast_slice(&self.listing.pool));
        let references = std::mem::take(&mut self.out.pool_references);
        let mut bytes = self.out.finish()?;
        references.into_iter().for_each(|at| patch(&mut bytes, at, |distance| distance + pool));
        for (at, to) in self.jumps {
            patch(&mut bytes, at, |_| starts[to] as i32 - (at as i32 + 4));
        }
        Ok(Assembled { bytes, calls: self.calls, stack_bytes: self.frame.stack_bytes() })
    }

    fn leave(&mut self) {
        if self.listing.vector_bytes > 16 {
            self.out.exact(Code::VEX_Vzeroupper, &[]);
        }
        self.frame.close(&mut self.out);
    }

    fn jump(&mut self, code: Code, to: usize) {
        let at = self.out.branch(code);
        self.jumps.push((at, to));
    }

    fn block(&mut self, number: usize, targets: &[usize], next: Option<usize>) {
        let (listing, allocation) = (self.listing, self.allocation);
        for step in allocation.block_insts_and_edits(listing, Block::new(number)) {
            let position = match step {
                InstOrEdit::Inst(position) => position,
                InstOrEdit::Edit(&Edit::Move { from, to }) => {
                    let class =
                        to.as_reg().or(from.as_reg()).expect("one end is a register").class();
                    let bytes = if class == RegClass::Int { 8 } else { listing.vector_bytes };
                    let [to, from] = [to, from].map(|end| self.place(end, bytes));
                    copy(&mut self.out, class, to, from);
                    continue;
                }
            };
            let inst = &listing.insts[position.index()];
            let operands = self.operands(inst, allocation.inst_allocs(position));
            let mut onward = targets.last().copied();
            match inst.kind {
                Kind::Exact(code) => self.out.exact(code, &operands),
                Kind::Locked(code) => self.out.locked(code, &operands),
                Kind::Named(name) => self.out.named(name, &operands),
                Kind::Gather => self.gather(&operands),
                Kind::Call(Callee::Routine(address)) => call_rust(&mut self.out, address),
                Kind::Call(callee) => {
                    self.calls.push((self.out.branch(Code::Call_rel32_64), callee))
                }
                Kind::RetreatIf(test) => {
                    self.jump(test.of(CONDITIONAL_JUMPS), listing.blocks.len())
                }
                Kind::Branch(test) if next == Some(targets[0]) => {
                    self.jump(test.opposite().of(CONDITIONAL_JUMPS), targets[1]);
                    onward = next;
                }
                Kind::Branch(test) => self.jump(test.of(CONDITIONAL_JUMPS), targets[0]),
                Kind::Return => self.leave(),
                Kind::Start | Kind::Jump => {}
            }
            if let (Kind::Jump | Kind::Branch(_), Some(to)) = (inst.kind, onward)
                && onward != next
            {
                self.jump(Code::Jmp_rel32_64, to);
            }
        }
    }

    fn gather(&mut self, operands: &[Operand]) {
        let &[to, spent @ Operand::Register(picks), mask, address] = operands else {
            unreachable!("a gather has four operands")
        };
        // The lanes that it skips would wait for whatever last wrote the register.
        self.out.named(Mnemonic::Vxorps, &[to; 3]);
        if self.listing.set == InstructionSet::Avx512 {
            copy(&mut self.out, MASKS, spent, mask);
            self.out.named(Mnemonic::Vgatherdps, &[to, address, Operand::Under(picks, false)]);
        } else {
            copy(&mut self.out, RegClass::Float, spent, mask);
            self.out.named(Mnemonic::Vgatherdps, &[to, address, spent]);
        }
    }

    fn place(&self, allocation: Allocation, bytes: u8) -> Operand {
        match allocation.as_stack() {
            Some(slot) => on_stack(self.areas[self.areas.len() - 1] + 8 * slot.index()),
            None => Operand::Register(real(allocation, bytes)),
        }
    }

    fn operands(&self, inst: &Inst, allocations: &[Allocation]) -> SmallVec<[Operand; 5]> {
        let mut allocations = allocations.iter().copied();
        let mut next = || allocations.next().expect("each register has an allocation");
        let mut operands = SmallVec::new();
        for arg in &inst.args {
            let operand = match *arg {
                Arg::Def(reg) | Arg::EarlyDef(reg) | Arg::Use(reg) | Arg::Any(reg) => {
                    self.place(next(), reg.1)
                }
                Arg::Reuse(reg, _) => self.place([next(), next()][0], reg.1),
                Arg::Again => operands[operands.len() - 1],
                Arg::Immediate(bits) => Operand::Immediate(bits),
                Arg::Under(_, zeroes) => Operand::Under(real(next(), 2), zeroes),
                Arg::Memory(Address { base, index, at }) => {
                    let (base, at) = match base {
                        Base::Reg(_) => (real(next(), 8), at),
                        Base::Stack(area) => (Register::RSP, at + self.areas[area] as i32),
                        Base::Pool => (Register::RIP, at),
                    };
                    let index = index.map(|(reg, scale)| (real(next(), reg.1), scale));
                    let (index, scale) = index.unwrap_or((Register::None, 1));
                    memory(base, index, scale, at)
                }
                Arg::Implied(_) => {
                    next();
                    continue;
                }
            };
            operands.push(operand);
        }
        operands
    }
}

fn real(allocation: Allocation, bytes: u8) -> Register {
    register(allocation.as_reg().expect("the operand asked for a register"), bytes)
}
