//! One machine function, before its instructions are selected.

use la_arena::{Arena, Idx};
use smallvec::SmallVec;

use super::{Op, Ty};
use crate::target::InstructionSet;

pub(crate) type Value = Idx<Inst>;
pub(crate) type Block = Idx<BlockData>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Inst {
    pub op: Op,
    /// That of its result; for a store, that of what it stores.
    pub ty: Ty,
    pub args: SmallVec<[Value; 3]>,
}

#[derive(Debug, Default)]
pub(crate) struct BlockData {
    pub params: Vec<Value>,
    pub insts: Vec<Value>,
    /// It has none until it ends.
    pub exit: Option<Exit>,
    pub is_cold: bool,
    #[cfg_attr(target_arch = "wasm32", expect(dead_code, reason = "only x86 code is aligned"))]
    pub is_loop_header: bool,
    /// The loops around it.
    pub loop_depth: usize,
}

#[derive(Debug)]
pub(crate) struct Edge {
    pub to: Block,
    pub args: Vec<Value>,
}

#[derive(Debug)]
pub(crate) enum Exit {
    Jump(Edge),
    /// It takes the first edge if a `Bool` holds.
    Branch(Value, [Edge; 2]),
    Return(Value),
}

impl BlockData {
    pub fn edges(&self) -> &[Edge] {
        match &self.exit {
            Some(Exit::Jump(edge)) => std::slice::from_ref(edge),
            Some(Exit::Branch(_, edges)) => edges,
            _ => &[],
        }
    }

    pub fn edges_mut(&mut self) -> &mut [Edge] {
        match &mut self.exit {
            Some(Exit::Jump(edge)) => std::slice::from_mut(edge),
            Some(Exit::Branch(_, edges)) => edges,
            _ => &mut [],
        }
    }

    /// What its exit tests or returns.
    pub fn exit_operand(&self) -> Option<Value> {
        match self.exit {
            Some(Exit::Branch(value, _) | Exit::Return(value)) => Some(value),
            _ => None,
        }
    }

    pub fn exit_uses(&self) -> impl Iterator<Item = Value> {
        let args = self.edges().iter().flat_map(|edge| &edge.args);
        args.copied().chain(self.exit_operand())
    }
}

/// It takes the context and the frame, which are the parameters of its first block.
#[derive(Debug)]
pub(crate) struct Function {
    pub set: InstructionSet,
    pub insts: Arena<Inst>,
    pub blocks: Arena<BlockData>,
    /// The blocks that can be reached, each after those that dominate it.
    pub order: Vec<Block>,
    /// The words of the constants whose lanes differ.
    pub patterns: Vec<Vec<u32>>,
    /// The bytes of each area of the stack. Each is aligned for a vector.
    pub stack: Vec<u32>,
}

impl std::ops::Index<Value> for Function {
    type Output = Inst;

    fn index(&self, value: Value) -> &Inst {
        &self.insts[value]
    }
}

impl Function {
    pub fn constant(&self, value: Value) -> Option<u64> {
        if let Op::Constant(bits) = self[value].op { Some(bits) } else { None }
    }

    /// The words of a constant, as it would lie in memory.
    pub fn constant_words(&self, value: Value) -> Option<Vec<u32>> {
        let Inst { op, ty, .. } = self[value];
        match op {
            Op::Pattern(number) => Some(self.patterns[number].clone()),
            Op::Constant(bits) => {
                let high = if ty.ones() == u64::MAX { bits >> 32 } else { bits };
                Some([bits as u32, high as u32].repeat(self.set.lanes() as usize / 2))
            }
            _ => None,
        }
    }

    /// How often each value is used, by its number.
    pub fn use_counts(&self) -> Vec<u32> {
        let mut counts = vec![0; self.insts.len()];
        for block in self.order.iter().map(|block| &self.blocks[*block]) {
            let args = block.insts.iter().flat_map(|inst| &self[*inst].args);
            args.copied().chain(block.exit_uses()).for_each(|used| counts[number(used)] += 1);
        }
        counts
    }
}

/// The position of a value or a block in tables.
pub(crate) fn number<T>(index: Idx<T>) -> usize {
    index.into_raw().into_u32() as usize
}
