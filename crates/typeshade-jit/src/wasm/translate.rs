//! Writes a function's blocks, with their jumps and calls.

use std::mem::offset_of;

use rustc_hash::FxHashMap;
use wasm_encoder::BlockType;

use super::locals::{CONTEXT, GOAL, Locals, STACK};
use super::nesting::{Label, Nesting};
use super::writer::{Link, MachineCode, Writer, offset};
use crate::context::Context;
use crate::target::Symbol;
use crate::vector::{Callee, Edge, Exit, Function, Op, Value};

struct Translator<'a> {
    writer: Writer<'a>,
    nesting: &'a Nesting,
    /// How many labels are open, and how many were when each opened. Outside them all is the `block`
    /// that a failed requirement leaves.
    depth: u32,
    depths: FxHashMap<Label, u32>,
}

pub(super) fn translate(function: &Function) -> MachineCode {
    let nesting = &Nesting::of(function);
    let mut writer = Writer::new(function, Locals::allocate(function, nesting));
    if !function.stack.is_empty() {
        let stack = offset(offset_of!(Context, stack));
        writer.out().local_get(CONTEXT).i32_load(stack).local_set(STACK);
    }
    writer.out().block(BlockType::Empty);
    let mut this = Translator { writer, nesting, depth: 0, depths: FxHashMap::default() };
    for rank in 0..function.order.len() {
        this.arrive(rank);
        this.block(rank);
    }
    this.arrive(function.order.len());
    this.writer.out().end().i32_const(1).end();
    this.writer.code
}

impl Translator<'_> {
    /// Closes and opens the labels before a rank, and passes on a jump that is not at its goal.
    fn arrive(&mut self, rank: usize) {
        let place = &self.nesting.places[rank];
        (0..place.closes).for_each(|_| _ = self.writer.out().end());
        self.depth -= place.closes as u32;
        for label in place.opens.iter().rev() {
            match label {
                Label::Start(_) => self.writer.out().loop_(BlockType::Empty),
                Label::End(_) => self.writer.out().block(BlockType::Empty),
            };
            self.depth += 1;
            self.depths.insert(*label, self.depth);
        }
        for goal in &place.goals {
            let levels = self.levels_to(Label::End(self.nesting.next_stop(rank, *goal)));
            self.writer.out().local_get(GOAL).i32_const(*goal as i32).i32_eq().br_if(levels);
        }
        if place.is_goal {
            self.writer.out().i32_const(0).local_set(GOAL);
        }
    }

    fn levels_to(&self, label: Label) -> u32 {
        self.depth - self.depths[&label]
    }

    fn block(&mut self, rank: usize) {
        let function = self.writer.function;
        let block = &function.blocks[function.order[rank]];
        self.writer.load_constants(function.order[rank]);
        block.insts.iter().for_each(|inst| self.instruction(*inst));
        match &block.exit {
            Some(Exit::Jump(edge)) => self.go_on(rank, edge),
            Some(Exit::Branch(test, edges)) => self.branch(rank, *test, edges),
            Some(Exit::Return(status)) => _ = self.writer.push(&[*status]).return_(),
            None => unreachable!("a block that can be reached has ended"),
        }
    }

    fn instruction(&mut self, value: Value) {
        let writer = &mut self.writer;
        let inst = &writer.function[value];
        let args = &inst.args[..];
        match inst.op {
            Op::Store(form, at) => return writer.store(form, at, [args[0], args[1]]),
            Op::Prefetch(_) => return,
            Op::Require => {
                writer.push(args).i32_eqz();
                writer.code.hint(false);
                writer.out().br_if(self.depth);
                return;
            }
            Op::Call(Callee::Host) => {
                writer.push(args);
                return writer.code.call(Link::Symbol(Symbol::Trampoline));
            }
            Op::Call(Callee::Routine(address)) => {
                writer.push(args);
                return writer.code.call(Link::Routine(address));
            }
            Op::Call(Callee::Unit(number)) => {
                self.lend_stack(self.writer.code.stack_bytes);
                self.writer.push(args);
                self.writer.code.call(Link::Symbol(Symbol::Unit(number)));
                self.lend_stack(0);
            }
            Op::Load(form, at, _) => writer.load(form, inst.ty, at, args),
            Op::Atomic(_) => unreachable!("one thread shares no buffer"),
            _ => writer.calculate(inst),
        }
        self.writer.pop(value);
    }

    /// Has the next unit that is entered take the stack from so many bytes into this one's.
    fn lend_stack(&mut self, bytes: usize) {
        let mut out = self.writer.out();
        out.local_get(CONTEXT).local_get(STACK).i32_const(bytes as i32).i32_add();
        out.i32_store(offset(offset_of!(Context, stack)));
    }

    /// The label that an edge leaves by, and its goal if that lies beyond.
    fn route(&self, from: usize, edge: &Edge) -> (Label, Option<usize>) {
        let goal = self.nesting.ranks[edge.to];
        if goal <= from {
            return (Label::Start(goal), None);
        }
        let next = self.nesting.next_stop(from, goal);
        (Label::End(next), (next != goal).then_some(goal))
    }

    /// Gives an edge's arguments to its parameters, all at once, and gives its label.
    fn depart(&mut self, from: usize, edge: &Edge) -> Label {
        self.writer.push(&edge.args);
        let params = &self.writer.function.blocks[edge.to].params;
        params.iter().rev().for_each(|param| self.writer.pop(*param));
        let (label, goal) = self.route(from, edge);
        if let Some(goal) = goal {
            self.writer.out().i32_const(goal as i32).local_set(GOAL);
        }
        label
    }

    /// Ends a block with an edge.
    fn go_on(&mut self, from: usize, edge: &Edge) {
        let label = self.depart(from, edge);
        if label != Label::End(from + 1) {
            let levels = self.levels_to(label);
            self.writer.out().br(levels);
        }
    }

    fn branch(&mut self, from: usize, test: Value, [then, otherwise]: &[Edge; 2]) {
        self.writer.push(&[test]);
        let (mut taken, mut other) = (then, otherwise);
        if self.route(from, then).0 == Label::End(from + 1) {
            (taken, other) = (otherwise, then);
            self.writer.out().i32_eqz();
        }
        let is_cold = |edge: &Edge| self.writer.function.blocks[edge.to].is_cold;
        if is_cold(taken) != is_cold(other) {
            self.writer.code.hint(is_cold(other));
        }
        let (label, goal) = self.route(from, taken);
        let levels = self.levels_to(label);
        if taken.args.is_empty() && goal.is_none() {
            self.writer.out().br_if(levels);
        } else {
            self.writer.out().if_(BlockType::Empty);
            self.depart(from, taken);
            self.writer.out().br(levels + 1).end();
        }
        self.go_on(from, other);
    }
}
