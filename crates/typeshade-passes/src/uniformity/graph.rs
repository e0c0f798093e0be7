//! What must be uniform for what else to be.

use std::collections::VecDeque;

use crate::findings::uniformity::{Source, Via};

/// A value, or a point of control flow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Node(usize);

#[derive(Default)]
pub(super) struct Graph {
    /// For each node, those that are uniform only if it is.
    dependents: Vec<Vec<Node>>,
    controls: Vec<Via>,
    sources: Vec<(Node, Source)>,
}

impl Graph {
    /// A node that is uniform if all of `needs` are.
    pub fn node(&mut self, needs: impl IntoIterator<Item = Node>) -> Node {
        let node = Node(self.dependents.len());
        self.dependents.push(Vec::new());
        self.controls.push(None);
        needs.into_iter().for_each(|need| self.link(node, need));
        node
    }

    pub fn join(&mut self, a: Node, b: Node) -> Node {
        if a == b { a } else { self.node([a, b]) }
    }

    pub fn link(&mut self, node: Node, need: Node) {
        self.dependents[need.0].push(node);
    }

    /// A node that messages can name.
    pub fn control(&mut self, via: Via, needs: impl IntoIterator<Item = Node>) -> Node {
        let node = self.node(needs);
        self.controls[node.0] = via;
        node
    }

    /// A node that is not uniform.
    pub fn source(&mut self, source: Source) -> Node {
        let node = self.node([]);
        self.sources.push((node, source));
        node
    }

    /// All that depends on some source.
    pub fn non_uniform(&self) -> Spread<&Source> {
        self.spread(self.sources.iter().map(|(node, source)| (*node, source, None)))
    }

    /// All that depends on one node.
    pub fn depending_on(&self, node: Node) -> Spread<()> {
        self.spread([(node, (), None)])
    }

    fn spread<T: Copy>(&self, starts: impl IntoIterator<Item = (Node, T, Via)>) -> Spread<T> {
        let mut reached = vec![None; self.dependents.len()];
        let mut pending: VecDeque<_> = starts.into_iter().collect();
        while let Some((node, start, via)) = pending.pop_front() {
            if reached[node.0].is_none() {
                let via = match (via, self.controls[node.0]) {
                    (Some((_, first)), own @ Some((_, here))) if first == here => own,
                    (via, own) => via.or(own),
                };
                reached[node.0] = Some((start, via));
                pending.extend(self.dependents[node.0].iter().map(|next| (*next, start, via)));
            }
        }
        Spread(reached)
    }
}

/// For each node, the nearest start that it depends on, and how.
pub(super) struct Spread<T>(Vec<Option<(T, Via)>>);

impl<T: Copy> Spread<T> {
    pub fn get(&self, node: Node) -> Option<(T, Via)> {
        self.0[node.0]
    }
}
