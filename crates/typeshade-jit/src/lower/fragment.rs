//! A fragment entry between the two halves of its [`Shading`].
//!
//! No check guards their loads and stores. A [`Shading`] masks all that it reads from a list, and
//! the driver lends it memory of the sizes that it states.

use typeshade_ir::eval::{Lanes, Machine, Primitive};
use typeshade_ir::{Function, Literal, Scalar, StageValue};
use typeshade_runtime::draw::{DrawMachine, Fragment, Shading};

use super::place::part;
use super::state::{Lowering, Place};
use crate::graph::{Graph, Structure};
use crate::ssa::{Access, Memory, Node, Slot, Val};

/// A graph, with the memory of some fragments.
struct DrawGraph<'a> {
    graph: &'a mut Graph,
    input: Memory,
    pixels: Memory,
}

impl Machine for DrawGraph<'_> {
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

impl DrawMachine for DrawGraph<'_> {
    fn input(&mut self, offset: Val, first: usize, count: usize) -> Lanes<Val> {
        self.graph.load_words(self.input, offset, first..first + count)
    }

    fn load(&mut self, offset: Val, first: usize, count: usize) -> Lanes<Val> {
        self.graph.load_words(self.pixels, offset, first..first + count)
    }

    fn store_if(&mut self, condition: Val, offset: Val, first: usize, words: &[Val]) {
        let words = (first as u32..).zip(words.iter().copied()).collect();
        self.graph.store_if(condition, Access { memory: self.pixels, offset, narrow: None, words });
    }
}

impl Lowering<'_> {
    fn with_fragments(&mut self) -> DrawGraph<'_> {
        let [input, pixels] = [Slot::Arguments, Slot::Output].map(|slot| self.buffer(slot));
        DrawGraph { graph: &mut self.graph, input, pixels }
    }

    /// `global` is the pixel, or has the position in a tile's list as its x.
    pub(super) fn fragment(
        &mut self,
        function: &Function,
        shading: &Shading,
        (global, place): ([Val; 3], [Val; 6]),
        result: &Place,
    ) {
        let Some(entry) = function.entry() else { return };
        let mut machine = self.with_fragments();
        let mut fragment = match shading.is_tiled {
            true => shading.listed(&mut machine, global[0], [place[3], place[1]]),
            false => Fragment::covering(&mut machine, [global[0], global[1]], [place[3], place[4]]),
        };
        if shading.in_quads {
            self.block(|this, end| {
                this.exit_if(fragment.is_helper, end, |this| this.graph.push(Node::Discard))
            });
        }
        let inputs = fragment.inputs(&mut self.with_fragments(), entry);
        self.entry(function, inputs, result);
        let mut load = |output: &StageValue| {
            let place = output
                .field
                .map_or(result.clone(), |field| part(result, &function.signature.result, field));
            self.load(&place, &output.ty)
        };
        let outputs = Vec::from_iter(entry.outputs.iter().map(&mut load));
        if shading.in_quads {
            fragment = fragment.inside(&mut self.graph);
        }
        shading.merge(&mut self.with_fragments(), entry, &fragment, |output| {
            outputs[output.field.unwrap_or(0) as usize].clone()
        });
    }
}
