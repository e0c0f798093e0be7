//! Barriers. A batch returns to the driver at each one, and is called again to go on from there.
//!
//! The driver only lets it go on if all its lanes got there. So no lane waits anywhere else, and
//! the variables that track waiting lanes start again from zero, as unassigned ones do.

use std::mem::offset_of;

use la_arena::ArenaMap;
use typeshade_ir::with_stack;

use super::emitter::Emitter;
use crate::context::Context;
use crate::shape::Analysis;
use crate::ssa::*;
use crate::vector::{Block, Callee, Op, Order, Sign, Ty, Value};

/// Finds the values that are used in another phase than the one that makes them.
struct Phases<'a> {
    unit: &'a Unit,
    analysis: &'a Analysis,
    current: usize,
    made_in: ArenaMap<Val, usize>,
    crossing: Vec<Val>,
}

impl Phases<'_> {
    fn uses(&mut self, val: Val) {
        let val = self.unit.unaliased(val);
        if self.made_in.get(val).is_some_and(|phase| *phase != self.current) {
            self.made_in.remove(val);
            self.crossing.push(val);
        }
    }

    fn makes(&mut self, vals: impl IntoIterator<Item = Val>) {
        vals.into_iter().for_each(|val| _ = self.made_in.insert(val, self.current));
    }

    fn jumps(&mut self, jump: Jump) -> Label {
        let edge = &self.unit.edges[jump];
        self.analysis
            .params(self.unit, edge.label)
            .into_iter()
            .for_each(|(at, _)| self.uses(edge.args[at]));
        edge.label
    }

    fn visit(&mut self, nodes: &[Node]) {
        let unit = self.unit;
        let analysis = self.analysis;
        for node in nodes.iter().filter(|node| analysis.is_needed(node)) {
            node.for_each_operand(|val| self.uses(val));
            match node {
                Node::Pure(val) => {
                    unit.lanes[*val].def.operands().iter().for_each(|operand| self.uses(*operand))
                }
                Node::Jump(jump) => _ = self.jumps(*jump),
                Node::Loop(entry, body) => {
                    let label = self.jumps(*entry);
                    self.current += usize::from(any_node(body, Node::suspends));
                    self.makes(unit.labels[label].params.iter().copied());
                }
                _ => self.current += usize::from(node.suspends()),
            }
            with_stack(|| self.visit(node.inner()));
            node.for_each_result(unit, |val| self.makes([val]));
        }
    }
}

impl Emitter<'_, '_> {
    fn reserve_in_frame(&mut self, bytes: usize) -> i32 {
        self.layout.frame_bytes += bytes as u64;
        (self.layout.frame_bytes - bytes as u64) as i32
    }

    /// If the unit may wait at a barrier, goes to where the batch left off.
    pub(super) fn prepare_to_suspend(&mut self) {
        let unit = self.unit;
        let mut count = 0;
        walk(&unit.body, &mut |node| count += usize::from(node.suspends()));
        if count == 0 {
            return;
        }
        let mut phases = Phases {
            unit,
            analysis: self.analysis,
            current: 0,
            made_in: ArenaMap::default(),
            crossing: Vec::new(),
        };
        phases.visit(&unit.body);
        for val in phases.crossing {
            let start = self.reserve_in_frame(self.vector_bytes() * self.held_types(val).len());
            self.saved.insert(val, start);
        }
        let at = self.reserve_in_frame(self.vector_bytes());
        let number = self.read(self.frame, at, Ty::I32);
        let zero = self.word(0);
        self.write(self.frame, at, zero);
        let mut blocks = Vec::from_iter((0..=count).map(|_| self.code.block()));
        self.dispatch(number, 0, &blocks);
        self.code.enter(blocks.remove(0));
        self.resumption = Some((at, blocks));
    }

    /// Goes to one of some blocks, which are numbered from `first`.
    fn dispatch(&mut self, number: Value, first: usize, blocks: &[Block]) {
        if let [only] = blocks {
            return self.code.jump(*only);
        }
        let (low, high) = blocks.split_at(blocks.len() / 2);
        let middle = first + low.len();
        let is_low =
            self.code.with(Op::Compare(Order::Less(Sign::Unsigned)), number, middle as u64);
        let otherwise = self.code.block();
        self.require(&[is_low], otherwise);
        self.dispatch(number, first, low);
        self.code.enter(otherwise);
        self.dispatch(number, middle, high);
    }

    /// A block at which a later call may go on, and its number.
    fn resumption_point(&mut self) -> (Block, u32) {
        let (_, blocks) = self.resumption.as_mut().expect("the unit is prepared to suspend");
        let number = blocks.len() as u32;
        (blocks.pop().expect("each suspension has a block"), number)
    }

    /// Returns to the driver, so that the next call goes on at a numbered block.
    fn suspend(&mut self, status: Value, number: u32) {
        let (at, _) = *self.resumption.as_ref().expect("the unit is prepared to suspend");
        let number = self.word(number);
        self.write(self.frame, at, number);
        self.code.leave(status);
    }

    pub(super) fn barrier(&mut self, site: SiteId) {
        let mask = self.mask();
        let status = self.word(site);
        let (resume, number) = self.resumption_point();
        self.set_field(offset_of!(Context, mask), mask);
        self.suspend(status, number);
        self.code.enter(resume);
    }

    pub(super) fn call_unit(&mut self, unit: usize, waits: bool) {
        let point = waits.then(|| self.resumption_point());
        if let Some((resume, _)) = point {
            let call = self.code.block();
            self.code.jump(call);
            self.code.enter(resume);
            self.code.jump(call);
            self.code.enter(call);
        }
        let mask = self.mask();
        self.set_field(offset_of!(Context, mask), mask);
        let args = [self.context, self.frame];
        let status = self.code.typed(Op::Call(Callee::Unit(unit)), Ty::I32, &args);
        if let Some((_, number)) = point {
            let (returned, is_waiting) = (self.code.block(), self.is_not_zero(status));
            self.require(&[is_waiting], returned);
            self.suspend(status, number);
            self.code.enter(returned);
        }
        let survivors = self.field(offset_of!(Context, mask), Ty::I64);
        self.go_on_with(survivors);
    }
}
