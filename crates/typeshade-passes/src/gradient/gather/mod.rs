//! Rewrites sums onto elements that several iterations share, so that each element collects its own.
//!
//! Going back, every read becomes such a sum. The kernel proof would make a float scatter of it,
//! which is right, but costs many times what the read did. Where the index follows the counters,
//! [`stencils`] and [`shared`] do better. What they assume of the numbers is tested on the host, and
//! the nest runs as it was if that fails.

mod indices;
mod nest;
mod shared;
mod stencils;

use rustc_hash::FxHashSet;
use typeshade_ir::*;

use self::nest::Nest;
use crate::compose::Composer;
use crate::kernel::Counted;

/// The locals that a sweep made, by what they are.
#[derive(Default)]
pub(super) struct Made {
    /// Those that hold gradients, whose sums have no order that the author could know.
    pub gradients: FxHashSet<LocalId>,
    /// The constants that take a counter's values from the last to the first.
    pub mirrors: FxHashSet<LocalId>,
}

/// Rewrites the nests among statements that run on the host.
pub(super) fn collect(code: &Composer, block: Block, made: &Made) -> Block {
    code.block(|| {
        for mut stmt in block {
            match &stmt.kind {
                StmtKind::Loop(repeat)
                    if code.edit(|function| Counted::of(function, repeat).is_some()) =>
                {
                    let mut nest = Nest::new(code, &stmt, made);
                    nest.share_out();
                    nest.collect_neighbours();
                    nest.write(stmt);
                }
                _ => {
                    stmt.kind.for_each_block_mut(|inner| {
                        *inner = with_stack(|| collect(code, std::mem::take(inner), made))
                    });
                    code.extend([stmt]);
                }
            }
        }
    })
}
