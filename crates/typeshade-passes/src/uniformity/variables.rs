//! The node that each local holds at one point of a function.

use la_arena::ArenaMap;
use typeshade_ir::LocalId;

use super::graph::Node;

/// The nodes of the variables in scope, outermost first. A branch copies it, so it holds neither
/// constants nor variables that have ended.
pub(super) type Values = Vec<Node>;

#[derive(Clone, Copy)]
enum Binding {
    Constant(Node),
    /// Its position among the [`Values`].
    Variable(usize),
}

#[derive(Default)]
pub(super) struct Variables {
    bindings: ArenaMap<LocalId, Binding>,
    pub values: Values,
}

impl Variables {
    pub fn declare_constant(&mut self, local: LocalId, node: Node) {
        self.bindings.insert(local, Binding::Constant(node));
    }

    pub fn declare_variable(&mut self, local: LocalId, node: Node) {
        self.bindings.insert(local, Binding::Variable(self.values.len()));
        self.values.push(node);
    }

    pub fn get(&self, local: LocalId) -> Option<Node> {
        match *self.bindings.get(local)? {
            Binding::Constant(node) => Some(node),
            Binding::Variable(position) => self.values.get(position).copied(),
        }
    }

    pub fn set(&mut self, local: LocalId, node: Node) {
        match self.bindings.get(local) {
            Some(Binding::Variable(position)) => self.values[*position] = node,
            _ => self.declare_constant(local, node),
        }
    }
}
