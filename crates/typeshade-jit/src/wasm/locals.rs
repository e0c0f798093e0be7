//! Gives each value a local variable, which others use before and after it.
//!
//! Engines allow only 50,000 locals, and both of their compilers take a time that grows with the count.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use la_arena::ArenaMap;
use wasm_encoder::ValType;

use super::nesting::Nesting;
use crate::vector::{Function, Ty, Value};

/// The context and the frame are the parameters.
pub(super) const CONTEXT: u32 = 0;
/// The address of the function's areas of the stack.
pub(super) const STACK: u32 = 2;
/// The rank that a jump into a loop is on its way to, or else zero.
pub(super) const GOAL: u32 = 3;

const TYPES: [ValType; 5] = [ValType::I32, ValType::I64, ValType::F32, ValType::F64, ValType::V128];

/// The position in [`TYPES`] of what holds a type.
fn class_of(ty: Ty) -> usize {
    match ty {
        Ty::Bool | Ty::I32 => 0,
        Ty::I64 => 1,
        Ty::F32 => 2,
        Ty::F64 => 3,
        _ => 4,
    }
}

pub(super) struct Locals {
    pub of: ArenaMap<Value, u32>,
    /// The types of those after the parameters.
    pub declared: Vec<ValType>,
}

impl Locals {
    /// With the parameters.
    pub fn count(&self) -> u32 {
        STACK + self.declared.len() as u32
    }

    pub fn allocate(function: &Function, nesting: &Nesting) -> Locals {
        let params = &function.blocks[function.order[0]].params;
        let mut locals = Locals {
            of: params.iter().copied().zip(0..).collect(),
            declared: vec![ValType::I32; 2],
        };
        let mut lives = Vec::from_iter(lives(function, nesting));
        lives.retain(|(value, _)| !params.contains(value));
        lives.sort_by_key(|(_, [first, _])| *first);
        // For each class, its locals by the last step at which they are needed.
        let mut taken = TYPES.map(|_| BinaryHeap::new());
        for (value, [first, last]) in lives {
            let class = class_of(function[value].ty);
            let local = match taken[class].peek() {
                Some(&Reverse((needed, local))) if needed < first => {
                    taken[class].pop();
                    local
                }
                _ => {
                    locals.declared.push(TYPES[class]);
                    locals.count() - 1
                }
            };
            taken[class].push(Reverse((last, local)));
            locals.of.insert(value, local);
        }
        locals
    }
}

/// The first and last steps at which each value needs its local. The steps of a block are its start,
/// its instructions and its exit.
fn lives(function: &Function, nesting: &Nesting) -> ArenaMap<Value, [usize; 2]> {
    let blocks = || function.order.iter().map(|block| &function.blocks[*block]).enumerate();
    let mut starts = vec![0];
    let mut homes = ArenaMap::default();
    for (rank, block) in blocks() {
        starts.push(starts[rank] + block.insts.len() + 2);
        homes.extend(block.params.iter().chain(&block.insts).map(|value| (*value, rank)));
    }
    let mut lives = ArenaMap::<Value, [usize; 2]>::default();
    for (rank, block) in blocks() {
        let own = (!nesting.places[rank].own_loop.is_empty()).then_some(rank);
        let mut mention = |value: &Value, step: usize| {
            let Some(home) = homes.get(*value) else { return };
            // What comes from before a loop is needed in all its trips.
            let headers = own.into_iter().chain(nesting.headers_around(rank));
            let outermost = headers.take_while(|header| header > home).last();
            let until = outermost.map_or(step, |it| starts[nesting.places[it].own_loop.end] - 1);
            let [first, last] = lives.entry(*value).or_insert([step, until]);
            [*first, *last] = [step.min(*first), until.max(*last)];
        };
        block.params.iter().for_each(|param| mention(param, starts[rank]));
        for (step, inst) in (starts[rank] + 1..).zip(&block.insts) {
            function[*inst].args.iter().chain([inst]).for_each(|value| mention(value, step));
        }
        let assigned = block.edges().iter().flat_map(|edge| &function.blocks[edge.to].params);
        for value in block.exit_uses().chain(assigned.copied()) {
            mention(&value, starts[rank + 1] - 1);
        }
    }
    lives
}
