//! What surrounds the job's function: its private variables, its inputs and its outputs.

use std::mem::discriminant;

use typeshade_ir::eval::{Lanes, Machine, Operators, Primitive};
use typeshade_ir::*;

use super::place::{Computed, is_small, part};
use super::state::{Home, Lowering, Place};
use crate::mode::Mode;
use crate::reduce::RUN_WORDS;
use crate::ssa::{Input, Memory, Slot, SlotId, Val, words_of};

impl Lowering<'_> {
    pub(super) fn root(&mut self, function: &Function) {
        self.private_variables(function);
        let graph = &mut self.graph;
        let lane = if self.width == 1 { graph.word(0) } else { graph.input(Input::Lane) };
        let first = graph.input(Input::First);
        let place = [0, 1, 2, 3, 4, 5].map(|at| graph.input(Input::Place(at)));
        let ids = self.mode.ids(graph, self.width, [first, lane], place);
        let result = self.temporary(&function.signature.result);
        match self.mode {
            Mode::Call => self.host_call(function, &result),
            Mode::Loop(identities) => {
                self.iteration(function, identities, [ids.global[0], place[0]], &result)
            }
            Mode::Rows(_) | Mode::Workgroups(_) => {
                let inputs = function.entry().into_iter().flat_map(|entry| &entry.inputs);
                let inputs = inputs.map(|input| ids.input(&mut self.graph, input)).collect();
                self.entry(function, inputs, &result)
            }
            Mode::Draw(shading) => self.fragment(function, shading, (ids.global, place), &result),
        }
    }

    fn private_variables(&mut self, function: &Function) {
        let module = self.module;
        for Declared { global, .. } in module.globals_reached(function) {
            let GlobalKind::Private(first) = &global.kind else { continue };
            let value = match first {
                Some(value) => Some(self.constant(value, &global.ty)),
                None => is_small(&global.ty).then(|| self.zero(&global.ty)),
            };
            let home = match (self.homes.globals.get(&global.id), &value) {
                // The units that are kept from before an edit look for it there.
                (Some(home @ Home::Private(_)), _) => *home,
                (_, Some(Computed::Lanes(lanes))) if !self.cuts.shared.contains(global.id) => {
                    Home::Vars(self.graph.declare(lanes))
                }
                _ => Home::Private(self.reserve(words_of(&global.ty))),
            };
            self.homes.globals.insert(global.id, home);
            let place = self.global(global);
            let source = value.map(|value| self.hold(value));
            self.fill(&place, &global.ty, source.as_ref());
        }
    }

    /// The one slot of the arguments, or of the output.
    pub(super) fn buffer(&mut self, slot: Slot) -> Memory {
        let is_alike = |other: &Slot| discriminant(other) == discriminant(&slot);
        let known = self.tables.slots.iter().position(is_alike);
        Memory::Buffer(known.map_or_else(|| self.slot(slot), |position| position as SlotId))
    }

    fn host_call(&mut self, function: &Function, result: &Place) {
        let input = self.buffer(Slot::Arguments);
        let output = self.buffer(Slot::Output);
        let input = self.at_word(input, 0);
        let output = self.at_word(output, 0);
        let ty = crate::ssa::arguments_type(&function.signature);
        let argument = |(position, param): (u32, Type)| {
            let value = self.read(&part(&input, &ty, position), &param);
            self.hold(value)
        };
        let arguments = (0..).zip(ty.parts()).map(argument).collect();
        self.inline(function, arguments, &[], result);
        self.fill(&output, &function.signature.result, Some(result));
    }

    /// Each lane of each reduction has a run of the output, with room for a span of doubles.
    fn iteration(
        &mut self,
        function: &Function,
        identities: &[Literal],
        [number, start]: [Val; 2],
        result: &Place,
    ) {
        let lanes: Vec<_> =
            identities.iter().map(|identity| self.graph.constant(*identity)).collect();
        let first = self.graph.declare(&lanes);
        let mut arguments = vec![self.in_vars(&[number])];
        let mut next = first;
        for param in &function.signature.params[1..] {
            arguments.push(self.at_var(next));
            next += param.ty.lane_count();
        }
        self.inline(function, arguments, &[], result);
        let output = self.buffer(Slot::Output);
        let position = self.graph.apply(Primitive::Subtract, &[number, start]);
        for (run, var) in (0..).zip(first..next) {
            let ty = Type::Scalar(self.graph.scalar(self.graph.get(var)));
            let offset =
                self.graph.with_number(Primitive::Multiply, position, words_of(&ty).into());
            self.store(
                &Place::Memory(output, offset, run * RUN_WORDS as u32),
                &ty,
                &[self.graph.get(var)],
            );
        }
    }

    pub(super) fn entry(&mut self, function: &Function, inputs: Vec<Lanes<Val>>, result: &Place) {
        let params = &function.signature.params;
        let arguments: Vec<_> = params.iter().map(|param| self.temporary(&param.ty)).collect();
        for (input, lanes) in
            function.entry().into_iter().flat_map(|entry| &entry.inputs).zip(inputs)
        {
            let whole = &arguments[input.param as usize];
            let ty = &params[input.param as usize].ty;
            let place = input.field.map_or(whole.clone(), |field| part(whole, ty, field));
            self.store(&place, &input.ty, &lanes);
        }
        self.inline(function, arguments, &[], result);
    }
}
