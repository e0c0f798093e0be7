//! Nests the blocks of a function, since WebAssembly only jumps out of a `block` or back to a `loop`.
//!
//! Blocks keep their order, and go by their *rank* in it. A loop reaches from its header to the last
//! jump back there. Code that resumes after a barrier jumps into the middle of loops: it names its
//! *goal* in a variable, and the header of each loop on the way passes it on.

use std::collections::BTreeSet;
use std::ops::Range;

use la_arena::ArenaMap;

use crate::vector::{Block, Function};

/// What a jump names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Label {
    /// The `loop` that starts at a rank.
    Start(usize),
    /// The `block` that ends just before a rank.
    End(usize),
}

#[derive(Default)]
pub(super) struct Place {
    /// The labels that open before the block, innermost first, and how many close before that.
    pub opens: Vec<Label>,
    pub closes: usize,
    /// The ranks of the loop that it is the header of, and the goals that it passes on.
    pub own_loop: Range<usize>,
    pub goals: BTreeSet<usize>,
    pub is_goal: bool,
    /// The header of the innermost loop around it, other than its own.
    outer: Option<usize>,
}

pub(super) struct Nesting {
    pub ranks: ArenaMap<Block, usize>,
    /// By rank, with one more for the end.
    pub places: Vec<Place>,
}

impl Nesting {
    pub fn of(function: &Function) -> Nesting {
        let ranks: ArenaMap<_, _> = function.order.iter().copied().zip(0..).collect();
        let mut jumps = Vec::new();
        for (from, block) in function.order.iter().enumerate() {
            jumps.extend(function.blocks[*block].edges().iter().map(|edge| (from, ranks[edge.to])));
        }
        let places = (0..=function.order.len()).map(|_| Place::default()).collect();
        let mut nesting = Nesting { ranks, places };
        let (back, forward): (Vec<_>, _) = jumps.into_iter().partition(|(from, to)| to <= from);
        nesting.find_loops(&back);
        let sources = nesting.route(&forward);
        nesting.place_labels(&sources);
        nesting
    }

    fn find_loops(&mut self, back: &[(usize, usize)]) {
        back.iter().for_each(|(from, to)| self.places[*to].own_loop = *to..from + 1);
        let mut open = Vec::<usize>::new();
        for rank in 0..self.places.len() {
            while open.pop_if(|header| self.places[*header].own_loop.end <= rank).is_some() {}
            self.places[rank].outer = open.last().copied();
            let end = self.places[rank].own_loop.end;
            // The last jump back to a loop may come from the middle of an inner one.
            for header in open.iter().rev() {
                let around = &mut self.places[*header].own_loop;
                if around.end >= end {
                    break;
                }
                around.end = end;
            }
            open.extend((end > rank).then_some(rank));
        }
    }

    /// Notes the goals of jumps forward. Gives, for each rank, the first that jumps straight to it.
    fn route(&mut self, forward: &[(usize, usize)]) -> Vec<usize> {
        let mut sources = Vec::from_iter(0..self.places.len());
        for &(mut from, goal) in forward {
            while from != goal {
                let next = self.next_stop(from, goal);
                sources[next] = sources[next].min(from);
                if next != goal {
                    self.places[next].goals.insert(goal);
                    self.places[goal].is_goal = true;
                }
                from = next;
            }
        }
        sources
    }

    fn place_labels(&mut self, sources: &[usize]) {
        let mut loops = Vec::<usize>::new();
        // The labels that no other encloses so far, by their ranks.
        let mut outermost = Vec::<Range<usize>>::new();
        for (end, source) in sources.iter().enumerate() {
            let mut ending = Vec::new();
            while let Some(header) = loops.pop_if(|it| self.places[*it].own_loop.end == end) {
                ending.push((header, Label::Start(header)));
            }
            ending.extend((*source < end).then_some((*source, Label::End(end))));
            for (mut start, label) in ending {
                while let Some(inner) = outermost.pop_if(|inner| inner.end > start) {
                    start = start.min(inner.start);
                }
                outermost.push(start..end);
                self.places[start].opens.push(label);
                self.places[end].closes += 1;
            }
            loops.extend((!self.places[end].own_loop.is_empty()).then_some(end));
        }
    }

    /// The headers of the loops around a rank, innermost first, other than its own.
    pub fn headers_around(&self, rank: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.places[rank].outer, |header| self.places[*header].outer)
    }

    /// Where a jump forward goes first: to the outermost loop that it enters, or else to its goal.
    pub fn next_stop(&self, from: usize, goal: usize) -> usize {
        self.headers_around(goal).take_while(|header| *header > from).last().unwrap_or(goal)
    }
}
