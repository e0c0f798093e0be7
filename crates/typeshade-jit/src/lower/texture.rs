//! Texture builtins, as arithmetic around plain loads and stores.
//!
//! No check guards those. [`TextureCall`] keeps every offset inside a texture that was validated for
//! its type, and the code is only run with textures in the state that it was made for.

use typeshade_ir::eval::{Lanes, Machine, Primitive};
use typeshade_ir::{Builtin, ExprId, Function, GlobalId, Literal, Scalar};
use typeshade_runtime::stage::Difference;
use typeshade_runtime::{Sampler, TexelStore, TextureCall, TextureMachine};

use super::place::Computed;
use super::state::{Lowering, Place};
use crate::graph::{Graph, Structure};
use crate::ssa::{Access, Def, Input, Memory, Slot, SlotId, Val};

/// A graph, with the slots of one texture.
struct TextureGraph<'a> {
    graph: &'a mut Graph,
    texels: SlotId,
    sizes: SlotId,
}

impl Machine for TextureGraph<'_> {
    type Lane = Val;

    fn constant(&mut self, literal: Literal) -> Val {
        self.graph.constant(literal)
    }

    fn scalar(&self, lane: Val) -> Scalar {
        self.graph.scalar(lane)
    }

    fn apply(&mut self, op: Primitive, operands: &[Val]) -> Val {
        self.graph.apply(op, operands)
    }
}

impl Structure for TextureGraph<'_> {
    fn graph(&mut self) -> &mut Graph {
        self.graph
    }
}

impl TextureMachine for TextureGraph<'_> {
    fn size_word(&mut self, position: usize) -> Val {
        self.graph.pure(Def::Input(Input::Word(self.sizes, position as u32)), Scalar::I32)
    }

    fn size_word_past(&mut self, first: usize, distance: Val) -> Val {
        self.graph.load(Memory::Buffer(self.sizes), distance, &[(first as u32, Scalar::I32)])[0]
    }

    fn texel_words(&mut self, offset: Val, count: usize) -> Lanes<Val> {
        self.graph.load_words(Memory::Buffer(self.texels), offset, 0..count)
    }

    fn replace_if(
        &mut self,
        condition: Val,
        lanes: &[Val],
        compute: impl FnOnce(&mut Self) -> Lanes<Val>,
    ) -> Lanes<Val> {
        let first = self.graph.declare(lanes);
        self.block(|this, end| {
            this.exit_if(condition, end, |this| {
                (first..).zip(compute(this)).for_each(|(var, lane)| this.graph.set(var, lane));
            });
        });
        (first..first + lanes.len()).map(|var| self.graph.get(var)).collect()
    }
}

impl Lowering<'_> {
    pub(super) fn texture(
        &mut self,
        function: &Function,
        builtin: Builtin,
        args: &[ExprId],
    ) -> Lanes<Val> {
        let types: Vec<_> = args.iter().map(|arg| &function[*arg].ty).collect();
        let call = TextureCall::new(builtin, &types).expect("the operands suit the builtin");
        let mut slots = Vec::new();
        let mut operands = Vec::new();
        for arg in args {
            match self.expr(function, *arg) {
                Computed::Lanes(lanes) => operands.extend(lanes),
                Computed::At(Place::Handle(slot)) => slots.push(slot),
                Computed::At(_) => unreachable!("an operand is small or a handle"),
            }
        }
        if let Some(coordinates) = call.differentiated() {
            for difference in Difference::of(builtin) {
                for at in coordinates.clone() {
                    operands.push(self.difference(difference, operands[at]));
                }
            }
        }
        let texels = slots[0];
        let texture = self.global_in(texels);
        let state = self.handles.texture(texture).expect("a job has its textures");
        let sampler = slots.get(1).map_or(Sampler::default(), |slot| {
            self.handles.sampler(self.global_in(*slot)).expect("a job has its samplers")
        });
        let sizes = self.sizes_slot(texture);
        let mut machine = TextureGraph { graph: &mut self.graph, texels, sizes };
        if !call.stores() {
            return call.read(&mut machine, state, sampler, &operands);
        }
        let TexelStore { is_inside, offset, words } = call.store(&mut machine, state, &operands);
        let words = (0..).zip(words).collect();
        self.graph.store_if(
            is_inside,
            Access { memory: Memory::Buffer(texels), offset, narrow: None, words },
        );
        Lanes::new()
    }

    fn global_in(&self, slot: SlotId) -> GlobalId {
        let Slot::Global(global) = &self.tables.slots[slot as usize] else {
            unreachable!("a handle is a global")
        };
        global.id
    }

    fn sizes_slot(&mut self, texture: GlobalId) -> SlotId {
        let is_its = |slot: &Slot| matches!(slot, Slot::TextureSizes(id) if *id == texture);
        let known = self.tables.slots.iter().position(is_its);
        known.map_or_else(|| self.slot(Slot::TextureSizes(texture)), |position| position as SlotId)
    }
}
