//! A dominator tree that grows by its leaves, and answers in logarithmic time.

use la_arena::ArenaMap;

use super::Block;

#[derive(Clone, Copy)]
struct Link {
    parent: Block,
    /// A farther ancestor, at a distance that depends only on the depth.
    leap: Block,
    depth: u32,
}

pub(super) struct Dominators(ArenaMap<Block, Link>);

impl Dominators {
    pub fn new(root: Block) -> Dominators {
        Dominators(ArenaMap::from_iter([(root, Link { parent: root, leap: root, depth: 0 })]))
    }

    pub fn add(&mut self, block: Block, parent: Block) {
        let near = self.0[parent];
        let far = self.0[near.leap];
        let is_pair = near.depth - far.depth == far.depth - self.0[far.leap].depth;
        let leap = if is_pair { far.leap } else { parent };
        self.0.insert(block, Link { parent, leap, depth: near.depth + 1 });
    }

    fn ancestor(&self, mut block: Block, depth: u32) -> Block {
        while let link = self.0[block]
            && link.depth > depth
        {
            block = if self.0[link.leap].depth >= depth { link.leap } else { link.parent };
        }
        block
    }

    pub fn dominates(&self, above: Block, below: Block) -> bool {
        self.ancestor(below, self.0[above].depth) == above
    }

    pub fn common(&self, a: Block, b: Block) -> Block {
        let depth = self.0[a].depth.min(self.0[b].depth);
        let [mut a, mut b] = [a, b].map(|block| self.ancestor(block, depth));
        while a != b {
            let [left, right] = [a, b].map(|block| self.0[block]);
            [a, b] = match left.leap == right.leap {
                true => [left.parent, right.parent],
                false => [left.leap, right.leap],
            };
        }
        a
    }
}
