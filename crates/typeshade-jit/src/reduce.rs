//! Folds the contributions to a loop's reductions in tree order (Rule 8.22), a block at a time.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use typeshade_ir::{Literal, Scalar, Value};
use typeshade_runtime::tree::{BLOCK, Tree};
use typeshade_runtime::{Reduction, RunError};

use crate::backend::BlockFold;
use crate::mode::REDUCING_SPAN;
use crate::worker::Line;

/// The room for one lane's contributions over a span, which may be doubles.
pub(crate) const RUN_WORDS: usize = 2 * REDUCING_SPAN as usize;

/// One lane of one reduction.
struct Lane {
    identity: Literal,
    fold: BlockFold,
    /// The bits of each block's fold.
    partials: Vec<AtomicU64>,
}

impl Lane {
    fn words(&self) -> usize {
        if self.identity.scalar() == Scalar::F64 { 2 } else { 1 }
    }

    /// The lines that a block takes.
    fn lines(&self) -> usize {
        BLOCK * self.words() / Line::WORDS
    }

    fn put(&self, block: &mut [Line], at: usize, bits: u64) {
        match self.words() {
            2 => bytemuck::cast_slice_mut(block)[at] = bits,
            _ => bytemuck::cast_slice_mut(block)[at] = bits as u32,
        }
    }

    /// Pads so many values to whole blocks, and gives the fold of each.
    fn fold<'m>(
        &self,
        memory: &'m mut [Line],
        count: usize,
    ) -> impl Iterator<Item = u64> + use<'m> {
        let blocks = count.div_ceil(BLOCK);
        let memory = &mut memory[..blocks * self.lines()];
        let padding = count..blocks * BLOCK;
        match self.words() {
            2 => bytemuck::cast_slice_mut(memory)[padding].fill(self.identity.bits()),
            _ => bytemuck::cast_slice_mut(memory)[padding].fill(self.identity.bits() as u32),
        }
        // SAFETY: the routine is the one for the identity's type. The slice holds whole blocks of
        // that, is borrowed mutably, and is aligned as a line is.
        unsafe { self.fold.run(memory.as_mut_ptr().cast(), blocks) };
        let words: &[u32] = bytemuck::cast_slice(memory);
        let bits =
            |lane: &[u32]| lane.iter().rev().fold(0, |high, word| high << 32 | u64::from(*word));
        words.chunks(self.words()).take(blocks).map(bits)
    }
}

/// The first level of every tree, which threads fill in any order.
pub(crate) struct Partials(Vec<Lane>);

impl Partials {
    /// The size of the buffer that generated code leaves a span's contributions in.
    pub(crate) fn output_words(reductions: &[Reduction]) -> usize {
        Tree::for_each_lane(reductions).len() * RUN_WORDS
    }

    pub(crate) fn new(reductions: &[Reduction], count: u32) -> Result<Partials, RunError> {
        let lane = |tree: Tree| {
            Ok(Lane {
                identity: tree.identity,
                fold: BlockFold::new(tree.combine, tree.identity.scalar())?,
                partials: (0..count.div_ceil(BLOCK as u32)).map(|_| AtomicU64::new(0)).collect(),
            })
        };
        Tree::for_each_lane(reductions)
            .into_iter()
            .map(lane)
            .collect::<Result<_, _>>()
            .map(Partials)
    }

    /// Folds the contributions of some iterations, which start at a block's start.
    pub(crate) fn fold_span(&self, contributions: &mut [Line], iterations: Range<u32>) {
        for (lane, run) in self.0.iter().zip(contributions.chunks_mut(RUN_WORDS / Line::WORDS)) {
            let partials = &lane.partials[iterations.start as usize / BLOCK..];
            for (bits, partial) in lane.fold(run, iterations.len()).zip(partials) {
                partial.store(bits, Ordering::Relaxed);
            }
        }
    }

    /// The value of each reduction.
    pub(crate) fn finish(self, reductions: &[Reduction]) -> Vec<Value> {
        let mut trees = Tree::for_each_lane(reductions);
        let mut memory = [Line::default(); 2 * BLOCK / Line::WORDS];
        let block = &mut memory[..];
        for (tree, lane) in trees.iter_mut().zip(&self.0) {
            let partial = |bits: &AtomicU64| bits.load(Ordering::Relaxed);
            if let [only] = &lane.partials[..] {
                tree.push(1, Literal::from_bits(lane.identity.scalar(), partial(only)));
                continue;
            }
            for partials in lane.partials.chunks(BLOCK) {
                partials
                    .iter()
                    .enumerate()
                    .for_each(|(at, bits)| lane.put(block, at, partial(bits)));
                for bits in lane.fold(block, partials.len()) {
                    tree.push(2, Literal::from_bits(lane.identity.scalar(), bits));
                }
            }
        }
        Tree::roots(reductions, trees)
    }
}
