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

use self::nest::{Lasting, Nest};
use super::adjoints::Made;
use crate::compose::Composer;
use crate::kernel::Counted;

/// Rewrites the nests among the statements of a kernel function.
pub(super) fn collect(code: &Composer, body: Block, made: &Made) -> Block {
    collect_in(code, body, made, None)
}

/// `outer` gets what can be made outside the block.
fn collect_in(
    code: &Composer,
    block: Block,
    made: &Made,
    mut outer: Option<&mut Lasting>,
) -> Block {
    let mut declared = FxHashSet::default();
    code.block(|| {
        for mut stmt in block {
            let mut lasting = Lasting::new();
            let rewritten = code.block(|| match &stmt.kind {
                StmtKind::Loop(repeat)
                    if code.edit(|function| Counted::of(function, repeat).is_some()) =>
                {
                    let mut nest = Nest::new(code, &stmt, made);
                    nest.share_out();
                    nest.collect_neighbours();
                    lasting = std::mem::take(&mut nest.lasting);
                    nest.write(stmt);
                }
                kind => {
                    if let StmtKind::Let(local, _) = kind {
                        declared.insert(*local);
                    }
                    stmt.kind.for_each_block_mut(|inner| {
                        *inner = with_stack(|| {
                            collect_in(code, std::mem::take(inner), made, Some(&mut lasting))
                        })
                    });
                    code.extend([stmt]);
                }
            });
            for (array, making) in lasting {
                match outer.as_mut().filter(|_| !declared.contains(&array)) {
                    Some(outer) => outer.push((array, making)),
                    None => code.extend(making),
                }
            }
            code.extend(rewritten);
        }
    })
}
