//! Structured control flow under a mask.

use std::mem::offset_of;

use typeshade_ir::with_stack;

use super::emitter::{Emitter, Held};
use super::meeting::{Arrival, Cell, Meeting};
use crate::context::{Context, FUEL};
use crate::shape::Shape;
use crate::ssa::{Jump, Label, Node, Val, any_node};
use crate::vector::{Block, Op, Order, Sign, Ty, Value};

/// The trips that a loop is taken to make if its lanes make different numbers.
const RAGGED_TRIPS: u64 = 256;

impl Emitter<'_, '_> {
    pub(super) fn nodes(&mut self, nodes: &[Node]) {
        let analysis = self.analysis;
        with_stack(|| {
            nodes.iter().filter(|node| analysis.is_needed(node)).for_each(|node| self.node(node))
        });
    }

    fn node(&mut self, node: &Node) {
        let commits = self.analysis.commits_at(node);
        // A store's tests come before its effect, so it commits by itself.
        self.may_retreat &= !commits || matches!(node, Node::Store(_));
        match node {
            Node::Pure(val) => self.pure(*val),
            Node::Load(access) => self.load(access),
            Node::Store(access) => self.store(access, commits),
            Node::Atomic(access, builtin, operands) => self.atomic(access, *builtin, operands),
            Node::Check(check) => self.check(*check),
            Node::Hope(range) => self.hope(*range),
            Node::Host(site, operands) => self.host(*site, operands),
            Node::Difference(difference, operand, result) => {
                self.difference(*difference, *operand, *result)
            }
            Node::Barrier(site) => self.barrier(*site),
            Node::Call(unit, waits) => self.call_unit(*unit, *waits),
            Node::Discard => self.discard(),
            Node::Spend(trips) if self.shape(*trips) == Shape::Uniform => {
                let trips = self.first_lane(*trips);
                let trips = self.widened(trips);
                self.burn_fuel(trips);
            }
            Node::Spend(_) => self.burn(RAGGED_TRIPS),
            Node::If(condition, body) => self.branch(*condition, body),
            Node::Block(label, body) if self.analysis.divergent.contains(label) => {
                self.divergent_block(*label, body)
            }
            Node::Block(label, body) => {
                let variables = self.code.next_variable();
                let cells = self.cells(*label, false);
                let block = self.code.block();
                self.meetings.insert(*label, Meeting { cells, arrival: Arrival::Together(block) });
                self.nodes(body);
                self.code.enter(block);
                self.take_params(*label);
                self.code.drop_from(variables);
            }
            Node::Loop(entry, body) => self.any_loop(*entry, body),
            Node::Jump(jump) => self.jump(*jump),
            Node::Return if self.repeats() => self.abandon(),
            Node::Return => {
                let mask = self.mask();
                let status = self.word(0);
                self.set_field(offset_of!(Context, mask), mask);
                self.code.leave(status);
            }
        }
    }

    /// Leaves for the nearest place where lanes wait, as none is running here.
    pub(super) fn abandon(&mut self) {
        self.code.jump(self.waits[self.waits.len() - 1]);
    }

    /// Goes on with a mask, unless it is empty.
    pub(super) fn go_on_with(&mut self, mask: Value) {
        if self.width > 1 {
            self.code.set(self.mask, mask);
        }
        let any = self.is_not_zero(mask);
        self.require(&[any], self.waits[self.waits.len() - 1]);
    }

    pub(super) fn require(&mut self, tests: &[Value], otherwise: Block) {
        for test in tests {
            let next = self.code.block();
            self.code.branch(*test, next, otherwise);
            self.code.enter(next);
        }
    }

    /// Gives the batch up unless all the tests pass.
    pub(super) fn hope_for(&mut self, tests: &[Value]) {
        assert!(self.may_retreat || tests.is_empty(), "the batch has not committed");
        tests.iter().for_each(|test| _ = self.code.op(Op::Require, &[*test]));
    }

    /// Runs `usual` if all the tests pass. Else it gives the batch up if it can, or runs `rare`.
    pub(super) fn usually(
        &mut self,
        tests: &[Value],
        usual: impl FnOnce(&mut Self) -> Vec<Value>,
        rare: impl FnOnce(&mut Self) -> Vec<Value>,
    ) -> Vec<Value> {
        if self.may_retreat {
            self.hope_for(tests);
            return usual(self);
        }
        self.either(tests, usual, rare)
    }

    /// Runs `usual` if all the tests pass, and else `rare`, out of line. Both give the same types.
    pub(super) fn either(
        &mut self,
        tests: &[Value],
        usual: impl FnOnce(&mut Self) -> Vec<Value>,
        rare: impl FnOnce(&mut Self) -> Vec<Value>,
    ) -> Vec<Value> {
        if tests.iter().all(|test| self.code.bits(*test) == Some(1)) {
            return usual(self);
        }
        let cold = self.code.cold_block();
        self.require(tests, cold);
        let values = usual(self);
        let first = self.code.next_variable();
        values.iter().for_each(|value| _ = self.code.declare(self.code.ty(*value)));
        let after = self.code.block();
        let arrive = |this: &mut Self, values: Vec<Value>| {
            (first..).zip(values).for_each(|(variable, value)| this.code.set(variable, value));
            this.code.jump(after);
        };
        arrive(self, values);
        self.code.enter(cold);
        let values = rare(self);
        arrive(self, values);
        self.code.enter(after);
        self.code.drop_from(first)
    }

    /// Does something out of line unless all the tests pass.
    pub(super) fn unless_rarely(&mut self, tests: &[Value], rare: impl FnOnce(&mut Self)) {
        let rare = |this: &mut Self| {
            rare(this);
            Vec::new()
        };
        self.either(tests, |_| Vec::new(), rare);
    }

    fn discard(&mut self) {
        if !self.layout.mode.in_quads() {
            let none = self.code.constant(Ty::I64, 0);
            return self.go_on_with(none);
        }
        let real = self.field(offset_of!(Context, real), Ty::I64);
        let mask = self.mask();
        let others = self.code.with(Op::Xor, mask, !0);
        let still_real = self.code.op(Op::And, &[real, others]);
        self.set_field(offset_of!(Context, real), still_real);
    }

    fn branch(&mut self, condition: Val, body: &[Node]) {
        let next = self.code.block();
        if self.shape(condition) == Shape::Uniform {
            let holds = self.first_lane(condition);
            let arm = if self.unit.rare.contains(&condition) {
                self.code.cold_block()
            } else {
                self.code.block()
            };
            self.code.branch(holds, arm, next);
            self.code.enter(arm);
            self.nodes(body);
            return self.code.enter(next);
        }
        let taken = self.mask_of(condition);
        // Most trips of a loop lose no lane.
        let is_rare = self.loop_depth > 0 && matches!(body, [Node::Jump(_)]);
        let arm = if is_rare { self.code.cold_block() } else { self.code.block() };
        let any = self.is_not_zero(taken);
        self.code.branch(any, arm, next);
        self.code.enter(arm);
        let rest = self.code.declare(Ty::I64);
        let mask = self.mask();
        let others = self.code.op(Op::Xor, &[mask, taken]);
        self.code.set(rest, others);
        self.code.set(self.mask, taken);
        self.waiting_for(body);
        let others = self.code.drop_from(rest)[0];
        self.code.set(self.mask, others);
        let any = self.is_not_zero(others);
        self.code.branch(any, next, self.waits[self.waits.len() - 1]);
        self.code.enter(next);
    }

    /// Emits a body while other lanes wait, and goes on where they do.
    fn waiting_for(&mut self, body: &[Node]) {
        let wait = self.code.block();
        self.waits.push(wait);
        self.nodes(body);
        self.waits.pop();
        self.code.enter(wait);
    }

    /// Whether every lane that starts the body of a label gets to that label. If `allows_stops`,
    /// they may all stop together instead.
    fn keeps_lanes(&self, label: Label, body: &[Node], allows_stops: bool) -> bool {
        let may_stop = self.may_retreat || allows_stops;
        let keeps = |node: &Node| match node {
            Node::Jump(jump) => {
                let to = self.unit.edges[*jump].label;
                to >= label || !self.analysis.divergent.contains(&to)
            }
            Node::Check(check) if self.shape(check.index) != Shape::Uniform => self.may_retreat,
            Node::Check(_) | Node::Spend(_) => may_stop,
            Node::Loop(entry, _)
                if !may_stop && !self.unit.labels[self.unit.edges[*entry].label].is_brief =>
            {
                false
            }
            Node::Discard => self.layout.mode.in_quads(),
            Node::Call(..) => false,
            Node::Block(inner, body) if self.analysis.divergent.contains(inner) => {
                self.keeps_lanes(label, body, false)
            }
            _ => self.keeps_lanes(label, node.inner(), allows_stops),
        };
        with_stack(|| body.iter().all(keeps))
    }

    /// Whether the mask as it is now will still be at hand after any barrier.
    fn mask_lasts(&mut self) -> bool {
        self.resumption.is_none() || self.is_whole()
    }

    fn cells(&mut self, label: Label, on_stack: bool) -> Vec<Vec<Cell>> {
        let (bytes, params) = (self.vector_bytes() as u32, self.analysis.params(self.unit, label));
        let cells_of = |(_, param): (usize, Val)| {
            let types = self.held_types(param).into_iter();
            let cell = |ty| match on_stack {
                true => Cell::Stack(self.code.stack(bytes), ty),
                false => Cell::Variable(self.code.declare(ty)),
            };
            types.map(cell).collect()
        };
        params.into_iter().map(cells_of).collect()
    }

    fn read_cells(&mut self, cells: &[Cell]) -> Held {
        let read = |cell: &Cell| match *cell {
            Cell::Variable(variable) => self.code.get(variable),
            Cell::Stack(address, ty) => self.read(address, 0, ty),
        };
        cells.iter().map(read).collect()
    }

    fn take_params(&mut self, label: Label) {
        let params = self.analysis.params(self.unit, label);
        for ((_, param), cells) in params.into_iter().zip(self.meetings[&label].cells.clone()) {
            let held = self.read_cells(&cells);
            self.define(param, &held);
        }
    }

    /// Leaves a jump's arguments in some cells: in the lanes that are picked, or else in all.
    fn give_args(&mut self, jump: Jump, cells: &[Vec<Cell>], picks: Option<&[Value]>) {
        let edge = &self.unit.edges[jump];
        let params = self.analysis.params(self.unit, edge.label);
        for ((at, param), cells) in params.into_iter().zip(cells) {
            let mut held = self.held_as(edge.args[at], param);
            if let Some(picks) = picks {
                let earlier = self.read_cells(cells);
                held = self.blend(picks, &held, &earlier);
            }
            for (cell, value) in cells.iter().zip(held) {
                match *cell {
                    Cell::Variable(variable) => self.code.set(variable, value),
                    Cell::Stack(address, _) => self.write(address, 0, value),
                }
            }
        }
    }

    fn divergent_block(&mut self, label: Label, body: &[Node]) {
        let (mask, mask_lasts) = (self.mask(), self.mask_lasts());
        let arrived = self.code.declare(Ty::I64);
        let cells = self.cells(label, any_node(body, |node| matches!(node, Node::Loop(..))));
        self.meetings.insert(label, Meeting { cells, arrival: Arrival::Gradual(arrived) });
        self.waiting_for(body);
        let is_everyone = mask_lasts && self.keeps_lanes(label, body, false);
        match is_everyone {
            true => self.code.set(self.mask, mask),
            false => self.go_on_with(self.code.get(arrived)),
        }
        self.take_params(label);
        self.code.drop_from(arrived);
    }

    fn any_loop(&mut self, entry: Jump, body: &[Node]) {
        let label = self.unit.edges[entry].label;
        let variables = self.code.next_variable();
        let cells = self.cells(label, false);
        self.give_args(entry, &cells, None);
        let is_steady = self.mask_lasts() && self.keeps_lanes(label, body, true);
        let is_sealed = self.resumption.is_none() || !any_node(body, Node::suspends);
        let header = self.code.open_loop(is_steady.then_some(self.mask), is_sealed);
        let arrival =
            if self.unit.labels[label].is_brief { Arrival::Together } else { Arrival::Again };
        self.meetings.insert(label, Meeting { cells, arrival: arrival(header) });
        self.take_params(label);
        self.loop_depth += 1;
        self.nodes(body);
        self.loop_depth -= 1;
        self.code.close_loop();
        self.code.drop_from(variables);
    }

    fn jump(&mut self, jump: Jump) {
        let Meeting { cells, arrival } = self.meetings[&self.unit.edges[jump].label].clone();
        match arrival {
            Arrival::Together(block) | Arrival::Again(block) => {
                if matches!(arrival, Arrival::Again(_)) {
                    self.burn(1);
                }
                self.give_args(jump, &cells, None);
                self.code.jump(block);
            }
            Arrival::Gradual(arrived) => {
                let (mask, earlier) = (self.mask(), self.code.get(arrived));
                // The first lanes to arrive overwrite nobody's values.
                let picks = (self.code.bits(earlier) != Some(0)).then(|| self.expand(mask));
                self.give_args(jump, &cells, picks.as_deref());
                let all = self.code.op(Op::Or, &[earlier, mask]);
                self.code.set(arrived, all);
                self.abandon();
            }
        }
    }

    fn burn(&mut self, trips: u64) {
        let trips = self.code.constant(Ty::I64, trips);
        self.burn_fuel(trips);
    }

    fn burn_fuel(&mut self, trips: Value) {
        let left = self.code.op(Op::Subtract, &[self.code.get(self.fuel), trips]);
        self.code.set(self.fuel, left);
        let none = self.code.constant(Ty::I64, 0);
        let has_more = self.code.op(Op::Compare(Order::Less(Sign::Signed)), &[none, left]);
        self.unless_rarely(&[has_more], |this| {
            let full = this.code.constant(Ty::I64, FUEL.into());
            this.code.set(this.fuel, full);
            this.poll();
        });
    }
}
