//! Barriers. A batch returns to the driver at each one, and is called again to go on from there.
//!
//! The driver only lets it go on if all its lanes got there. So no lane waits anywhere else, and
//! the variables that track waiting lanes start again from zero, as unassigned ones do.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{Block, InstBuilder, Value, types};
use cranelift_frontend::Switch;
use la_arena::ArenaMap;
use typeshade_ir::with_stack;

use super::emitter::{Emitter, PLAIN};
use crate::context::Context;
use crate::shape::Analysis;
use crate::ssa::*;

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
                    unit.lanes[*val].def.operands().iter().for_each(|operand| self.uses(*operand));
                    self.makes([*val]);
                }
                Node::Load(access) | Node::Atomic(access, ..) => {
                    self.makes(access.words.iter().map(|word| word.1))
                }
                Node::Host(_, _, results) => self.makes(results.iter().copied()),
                Node::Jump(jump) => _ = self.jumps(*jump),
                Node::Loop(entry, body) => {
                    let label = self.jumps(*entry);
                    self.current += usize::from(any_node(body, Node::suspends));
                    self.makes(unit.labels[label].params.iter().copied());
                }
                _ => self.current += usize::from(node.suspends()),
            }
            with_stack(|| self.visit(node.inner()));
            if let Node::Block(label, _) = node {
                self.makes(unit.labels[*label].params.iter().copied());
            }
        }
    }
}

impl Emitter<'_, '_> {
    fn reserve_in_frame(&mut self, bytes: usize) -> i32 {
        self.layout.frame_bytes += bytes as u64;
        (self.layout.frame_bytes - bytes as u64) as i32
    }

    /// If the unit may wait at a barrier, gives the block that picks where it goes on.
    pub(super) fn prepare_to_suspend(&mut self) -> Option<Block> {
        let unit = self.unit;
        if !any_node(&unit.body, Node::suspends) {
            return None;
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
            let start = self.reserve_in_frame(16 * self.held_types(val).len());
            self.saved.insert(val, start);
        }
        let dispatch = self.builder.create_block();
        let start = self.builder.create_block();
        self.resumption = Some((self.reserve_in_frame(16), vec![start]));
        self.builder.ins().jump(dispatch, &[]);
        self.builder.switch_to_block(start);
        Some(dispatch)
    }

    pub(super) fn finish_dispatch(&mut self, dispatch: Block) {
        let Some((at, blocks)) = self.resumption.clone() else { return };
        self.enter(dispatch);
        let number = self.builder.ins().load(types::I32, PLAIN, self.frame, at);
        let zero = self.word(0);
        self.builder.ins().store(PLAIN, zero, self.frame, at);
        let mut switch = Switch::new();
        (1..).zip(&blocks[1..]).for_each(|(number, block)| switch.set_entry(number, *block));
        switch.emit(&mut self.builder, number, blocks[0]);
    }

    /// Returns to the driver, so that the next call goes on at a block.
    fn suspend(&mut self, status: Value, resume: Block) {
        let (at, blocks) = self.resumption.as_mut().expect("the unit is prepared to suspend");
        blocks.push(resume);
        let at = *at;
        let number = blocks.len() as u32 - 1;
        let number = self.word(number);
        self.builder.ins().store(PLAIN, number, self.frame, at);
        self.builder.ins().return_(&[status]);
    }

    pub(super) fn barrier(&mut self, site: SiteId) {
        let mask = self.mask();
        let status = self.word(site);
        let resume = self.builder.create_block();
        self.set_field(offset_of!(Context, mask), mask);
        self.suspend(status, resume);
        self.builder.switch_to_block(resume);
    }

    pub(super) fn call_unit(&mut self, unit: usize, waits: bool) {
        let again = self.builder.create_block();
        self.builder.ins().jump(again, &[]);
        self.builder.switch_to_block(again);
        let mask = self.mask();
        self.set_field(offset_of!(Context, mask), mask);
        let call = self.call(self.symbols.units[unit], &[self.context, self.frame]);
        if waits {
            let status = self.builder.inst_results(call)[0];
            let waiting = self.builder.create_block();
            let returned = self.builder.create_block();
            let finished = self.builder.ins().icmp_imm_u(IntCC::Equal, status, 0);
            self.builder.ins().brif(finished, returned, &[], waiting, &[]);
            self.enter(waiting);
            self.suspend(status, again);
            self.enter(returned);
        }
        let survivors = self.field(offset_of!(Context, mask));
        self.go_on_with(survivors);
    }
}
