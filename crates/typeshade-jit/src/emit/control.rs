//! Structured control flow under a mask.

use std::mem::offset_of;

use cranelift_codegen::ir::{
    Block, BlockArg, InstBuilder, StackSlotData, StackSlotKind, Value, types,
};
use cranelift_frontend::Variable;
use typeshade_ir::eval::Primitive;
use typeshade_ir::{Literal, with_stack};

use super::emitter::{Cell, Emitter, Held, Meeting};
use crate::context::{Context, FUEL};
use crate::mode::Mode;
use crate::shape::Shape;
use crate::ssa::{Def, Jump, Label, Lane, Node, Val, any_node};

fn block_args(values: impl IntoIterator<Item = Value>) -> Vec<BlockArg> {
    values.into_iter().map(BlockArg::from).collect()
}

impl Emitter<'_, '_> {
    pub(super) fn nodes(&mut self, nodes: &[Node]) {
        let analysis = self.analysis;
        with_stack(|| {
            nodes.iter().filter(|node| analysis.is_needed(node)).for_each(|node| self.node(node))
        });
    }

    fn node(&mut self, node: &Node) {
        let commits = self.analysis.commits_at(node);
        match node {
            // A division may rely on what a check has proved.
            Node::Pure(val) if !matches!(self.unit.lanes[*val], Lane { def: Def::Op(Primitive::Divide, _), scalar } if scalar.is_integer()) =>
                {}
            Node::Load(_) | Node::Store(_) | Node::Check(_) => {}
            _ => self.settle_checks(),
        }
        // A store's tests come before its effect, so it commits by itself.
        if commits && !matches!(node, Node::Store(_)) {
            self.retreat = None;
        }
        match node {
            Node::Pure(val) => {
                self.pure(*val);
                self.inherit_copies(*val);
            }
            Node::Load(access) => self.load(access),
            Node::Store(access) => self.store(access, commits),
            Node::Atomic(access, builtin, operands) => self.atomic(access, *builtin, operands),
            Node::Check(check) => self.check(*check),
            Node::Host(site, operands, results) => self.host(*site, operands, results),
            Node::Difference(difference, operand, result) => {
                self.difference(*difference, *operand, *result)
            }
            Node::Barrier(site) => self.barrier(*site),
            Node::Call(unit, waits) => self.call_unit(*unit, *waits),
            Node::Discard => self.discard(),
            Node::If(condition, body) => {
                self.anchor_operands(body);
                self.branch(*condition, body);
            }
            Node::Block(label, body) if self.analysis.divergent.contains(label) => {
                self.divergent_block(*label, body)
            }
            Node::Block(label, body) => {
                let block = self.open_meeting(*label, false);
                self.nodes(body);
                self.enter(block);
                self.take_params(*label, block);
            }
            Node::Loop(entry, body) => {
                let label = self.unit.edges[*entry].label;
                let header = self.open_meeting(label, true);
                let args = self.arguments(*entry);
                self.builder.ins().jump(header, &block_args(args.into_iter().flatten()));
                self.builder.switch_to_block(header);
                self.take_params(label, header);
                self.loop_depth += 1;
                self.nodes(body);
                self.loop_depth -= 1;
                self.builder.seal_block(header);
            }
            Node::Jump(jump) => self.jump(*jump),
            Node::Return if self.repeats() => self.abandon(),
            Node::Return => {
                let mask = self.mask();
                let status = self.word(0);
                self.set_field(offset_of!(Context, mask), mask);
                self.builder.ins().return_(&[status]);
            }
        }
    }

    /// Leaves for the nearest place where lanes wait, as none is running here.
    pub(super) fn abandon(&mut self) {
        let wait = self.waits[self.waits.len() - 1];
        self.builder.ins().jump(wait, &[]);
    }

    /// Goes on with a mask, unless it is empty.
    pub(super) fn go_on_with(&mut self, mask: Value) {
        let next = self.builder.create_block();
        let wait = self.waits[self.waits.len() - 1];
        if self.width > 1 {
            self.builder.def_var(self.mask, mask);
        }
        self.builder.ins().brif(mask, next, &[], wait, &[]);
        self.enter(next);
    }

    fn require(&mut self, tests: &[Value], otherwise: Block) {
        for test in tests {
            let next = self.builder.create_block();
            self.builder.ins().brif(*test, next, &[], otherwise, &[]);
            self.enter(next);
        }
    }

    /// Gives the batch up unless all the tests pass.
    pub(super) fn hope_for(&mut self, tests: &[Value]) {
        if !tests.is_empty() {
            self.require(tests, self.retreat.expect("the batch has not committed"));
        }
    }

    /// Runs `usual` if all the tests pass, and else `rare`, out of line. Both give the same types.
    pub(super) fn usually(
        &mut self,
        tests: &[Value],
        usual: impl FnOnce(&mut Self) -> Vec<Value>,
        rare: impl FnOnce(&mut Self) -> Vec<Value>,
    ) -> Vec<Value> {
        if self.retreat.is_some() || tests.is_empty() {
            self.hope_for(tests);
            return usual(self);
        }
        let cold = self.builder.create_block();
        let after = self.builder.create_block();
        self.builder.set_cold_block(cold);
        self.require(tests, cold);
        let values = usual(self);
        let results: Vec<_> = values
            .iter()
            .map(|value| {
                self.builder.append_block_param(after, self.builder.func.dfg.value_type(*value))
            })
            .collect();
        self.builder.ins().jump(after, &block_args(values));
        self.enter(cold);
        let first_new = self.builder.func.dfg.num_blocks();
        let values = rare(self);
        (first_new..self.builder.func.dfg.num_blocks())
            .for_each(|number| self.builder.set_cold_block(Block::from_u32(number as u32)));
        self.builder.ins().jump(after, &block_args(values));
        self.enter(after);
        results
    }

    /// Does something out of line unless a test passes.
    pub(super) fn unless_rarely(&mut self, test: Value, rare: impl FnOnce(&mut Self)) {
        self.usually(
            &[test],
            |_| Vec::new(),
            |this| {
                rare(this);
                Vec::new()
            },
        );
    }

    fn discard(&mut self) {
        if *self.layout.mode != Mode::Quads {
            let none = self.word(0);
            return self.go_on_with(none);
        }
        let real = self.field(offset_of!(Context, real));
        let mask = self.mask();
        let still_real = self.builder.ins().band_not(real, mask);
        self.set_field(offset_of!(Context, real), still_real);
    }

    fn branch(&mut self, condition: Val, body: &[Node]) {
        let arm = self.builder.create_block();
        let next = self.builder.create_block();
        if self.shape(condition) == Shape::Uniform {
            let holds = self.first_lane(condition);
            self.builder.ins().brif(holds, arm, &[], next, &[]);
            self.enter(arm);
            self.nodes(body);
            return self.enter(next);
        }
        let chosen = self.mask_of(condition);
        let mask = self.mask();
        let taken = self.builder.ins().band(mask, chosen);
        self.builder.ins().brif(taken, arm, &[], next, &[]);
        self.enter(arm);
        let rest = self.variable(types::I32);
        let wait = self.builder.create_block();
        let others = self.builder.ins().bxor(mask, taken);
        self.builder.def_var(rest, others);
        self.builder.def_var(self.mask, taken);
        if self.loop_depth > 0 && matches!(body, [Node::Jump(_)]) {
            // Most trips of a loop lose no lane.
            [arm, wait].into_iter().for_each(|block| self.builder.set_cold_block(block));
        }
        self.waiting_at(wait, body);
        let others = self.builder.use_var(rest);
        let outer = self.waits[self.waits.len() - 1];
        self.builder.def_var(self.mask, others);
        self.builder.ins().brif(others, next, &[], outer, &[]);
        self.release(rest, types::I32);
        self.enter(next);
    }

    /// Emits a body while lanes wait at a block, and goes on there.
    fn waiting_at(&mut self, wait: Block, body: &[Node]) {
        self.waits.push(wait);
        self.nodes(body);
        self.waits.pop();
        self.enter(wait);
    }

    fn variable(&mut self, ty: types::Type) -> Variable {
        self.spare_variables
            .get_mut(&ty)
            .and_then(Vec::pop)
            .unwrap_or_else(|| self.builder.declare_var(ty))
    }

    fn release(&mut self, variable: Variable, ty: types::Type) {
        self.spare_variables.entry(ty).or_default().push(variable);
    }

    fn zeroed_variable(&mut self, ty: types::Type) -> Variable {
        let variable = self.variable(ty);
        let mut zero = self.literal(Literal::U32(0));
        if ty.is_vector() {
            zero = self.builder.ins().splat(types::I32X4, zero);
            zero = self.cast(zero, ty);
        }
        self.builder.def_var(variable, zero);
        variable
    }

    fn cell(&mut self, ty: types::Type, on_stack: bool) -> Cell {
        if !on_stack {
            return Cell::Variable(self.zeroed_variable(ty));
        }
        let data = StackSlotData::new(StackSlotKind::ExplicitSlot, 16, 4);
        Cell::Stack(self.builder.create_sized_stack_slot(data), ty)
    }

    fn read_cell(&mut self, cell: Cell) -> Value {
        match cell {
            Cell::Variable(variable) => self.builder.use_var(variable),
            Cell::Stack(slot, ty) => self.builder.ins().stack_load(self.pointer, ty, slot, 0),
        }
    }

    fn write_cell(&mut self, cell: Cell, value: Value) {
        match cell {
            Cell::Variable(variable) => self.builder.def_var(variable, value),
            Cell::Stack(slot, _) => {
                _ = self.builder.ins().stack_store(self.pointer, value, slot, 0)
            }
        }
    }

    fn divergent_block(&mut self, label: Label, body: &[Node]) {
        let live = self.analysis.params(self.unit, label);
        let on_stack = !live.is_empty() && any_node(body, |node| matches!(node, Node::Loop(..)));
        let mut cells_of = |(_, param): &(usize, Val)| {
            self.held_types(*param).into_iter().map(|ty| self.cell(ty, on_stack)).collect()
        };
        let params: Vec<Vec<_>> = live.iter().map(&mut cells_of).collect();
        let arrived = self.zeroed_variable(types::I32);
        let wait = self.builder.create_block();
        let untouched_at = Some(self.loop_depth);
        self.meetings
            .insert(label, Meeting::Gradual { arrived, params: params.clone(), untouched_at });
        self.waiting_at(wait, body);
        let mask = self.builder.use_var(arrived);
        self.go_on_with(mask);
        self.release(arrived, types::I32);
        for ((_, param), cells) in live.into_iter().zip(params) {
            let held: Held = cells.iter().map(|cell| self.read_cell(*cell)).collect();
            self.define(param, &held);
            for (cell, ty) in cells.into_iter().zip(self.held_types(param)) {
                if let Cell::Variable(variable) = cell {
                    self.release(variable, ty);
                }
            }
        }
    }

    fn open_meeting(&mut self, label: Label, is_loop: bool) -> Block {
        let block = self.builder.create_block();
        for (_, param) in self.analysis.params(self.unit, label) {
            self.held_types(param)
                .into_iter()
                .for_each(|ty| _ = self.builder.append_block_param(block, ty));
        }
        self.meetings.insert(label, Meeting::Together { block, is_loop });
        block
    }

    fn take_params(&mut self, label: Label, block: Block) {
        let mut values = self.builder.block_params(block).to_vec().into_iter();
        for (_, param) in self.analysis.params(self.unit, label) {
            let held: Held = values.by_ref().take(self.held_types(param).len()).collect();
            self.define(param, &held);
        }
    }

    fn arguments(&mut self, jump: Jump) -> Vec<Held> {
        let edge = &self.unit.edges[jump];
        self.analysis
            .params(self.unit, edge.label)
            .into_iter()
            .map(|(at, param)| self.held_as(edge.args[at], param))
            .collect()
    }

    fn jump(&mut self, jump: Jump) {
        let label = self.unit.edges[jump].label;
        match self.meetings[&label].clone() {
            Meeting::Together { block, is_loop } => {
                if is_loop && !self.unit.labels[label].is_brief {
                    self.burn_fuel();
                }
                let args = self.arguments(jump);
                self.builder.ins().jump(block, &block_args(args.into_iter().flatten()));
            }
            Meeting::Gradual { arrived, params, untouched_at } => {
                let args = self.arguments(jump);
                let mask = self.mask();
                // The first lanes to arrive overwrite nobody's values.
                let picks = (untouched_at != Some(self.loop_depth) && !args.is_empty())
                    .then(|| self.expand(mask));
                for (cells, mut held) in params.iter().zip(args) {
                    if let Some(picks) = &picks {
                        let earlier: Held =
                            cells.iter().map(|cell| self.read_cell(*cell)).collect();
                        held = self.blend(picks, &held, &earlier).into_iter().collect();
                    }
                    cells.iter().zip(held).for_each(|(cell, value)| self.write_cell(*cell, value));
                }
                let earlier = self.builder.use_var(arrived);
                let all = self.builder.ins().bor(earlier, mask);
                self.builder.def_var(arrived, all);
                self.meetings
                    .insert(label, Meeting::Gradual { arrived, params, untouched_at: None });
                self.abandon();
            }
        }
    }

    fn burn_fuel(&mut self) {
        let fuel = self.builder.use_var(self.fuel);
        let left = self.builder.ins().iadd_imm_s(fuel, -1);
        self.builder.def_var(self.fuel, left);
        self.unless_rarely(left, |this| {
            let full = this.word(FUEL);
            this.builder.def_var(this.fuel, full);
            this.poll();
        });
    }
}
