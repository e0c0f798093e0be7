//! The order in which a reduction combines its contributions (Rule 8.22).

pub use typeshade_ir::REDUCTION_BLOCK as BLOCK;
use typeshade_ir::{Combine, Literal, Value};

use crate::Reduction;

/// Folds a block by pairing its halves, again and again.
#[inline(always)]
pub fn fold_block<T: Copy>(block: &[T; BLOCK], combine: impl Fn(T, T) -> T + Copy) -> T {
    #[inline(always)]
    fn halve<T: Copy, const HALF: usize>(values: &[T], combine: impl Fn(T, T) -> T) -> [T; HALF] {
        let mut half = [values[0]; HALF];
        for at in 0..HALF {
            half[at] = combine(values[at], values[at + HALF]);
        }
        half
    }
    // Fixed sizes let the values stay in vector registers.
    let quarter = halve::<T, 64>(&halve::<T, 128>(block, combine), combine);
    let sixteenth = halve::<T, 16>(&halve::<T, 32>(&quarter, combine), combine);
    let four = halve::<T, 4>(&halve::<T, 8>(&sixteenth, combine), combine);
    let [low, high] = halve::<T, 2>(&four, combine);
    combine(low, high)
}

/// The tree of one lane of one reduction. It keeps one unfinished block for each level.
#[derive(Clone, Debug)]
pub struct Tree {
    /// The operator.
    pub combine: Combine,
    /// What pads a block.
    pub identity: Literal,
    levels: Vec<Vec<Literal>>,
}

impl Tree {
    /// An empty tree for each lane of each reduction, in order.
    pub fn for_each_lane(reductions: &[Reduction]) -> Vec<Tree> {
        let mut trees = Vec::new();
        for Reduction { combine, identity } in reductions {
            let combine = *combine;
            identity.for_each_lane(&mut |identity| {
                trees.push(Tree { combine, identity, levels: Vec::new() })
            });
        }
        trees
    }

    /// The value of each reduction, from the trees of their lanes.
    pub fn roots(reductions: &[Reduction], trees: Vec<Tree>) -> Vec<Value> {
        let mut roots = trees.into_iter().map(|tree| Value::Scalar(tree.root()));
        let mut next = || roots.next().expect("a tree for each lane");
        let value = |reduction: &Reduction| match &reduction.identity {
            Value::Scalar(_) => next(),
            Value::Composite(lanes) => Value::Composite(lanes.iter().map(|_| next()).collect()),
        };
        reductions.iter().map(value).collect()
    }

    /// Adds the next value of a level: 0 for contributions, 1 for the folds of their blocks, and so
    /// on. A tree is fed at one level only.
    pub fn push(&mut self, level: usize, value: Literal) {
        if self.levels.len() <= level {
            self.levels.resize(level + 1, Vec::new());
        }
        self.levels[level].push(value);
        if self.levels[level].len() == BLOCK {
            self.close(level);
        }
    }

    fn close(&mut self, level: usize) {
        let mut block = [self.identity; BLOCK];
        block[..self.levels[level].len()].copy_from_slice(&self.levels[level]);
        self.levels[level].clear();
        let folded = fold_block(&block, |left, right| self.combine.apply(left, right));
        self.push(level + 1, folded);
    }

    fn root(mut self) -> Literal {
        let mut level = 0;
        while level < self.levels.len() {
            match self.levels[level][..] {
                [] => {}
                [root] if level > 0 && level + 1 == self.levels.len() => return root,
                _ => self.close(level),
            }
            level += 1;
        }
        self.identity
    }
}
