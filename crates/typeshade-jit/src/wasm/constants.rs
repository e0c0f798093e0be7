//! The vector constants of a function.
//!
//! V8 spells a `v128.const` out in several instructions, even inside a loop, and neither shares nor
//! moves a load. So they lie in memory, and are loaded into locals: on entry if a loop needs them, and
//! else at the start of each block that does.

use std::sync::Arc;

use la_arena::ArenaMap;
use rustc_hash::FxHashMap;

use crate::vector::{Block, Function, Op, Value};

/// The words 1, 2, 4 and 8, which pick each lane's bit of a mask.
pub(super) const LANE_BITS: u128 = 1 | 2 << 32 | 4 << 64 | 8 << 96;
/// Any more are spelled out, since locals are limited.
const MOST: usize = 4096;

pub(super) struct Constants {
    pub pool: Arc<[u128]>,
    pub positions: FxHashMap<u128, usize>,
    /// The positions of those that each block starts by loading.
    pub loads: ArenaMap<Block, Vec<usize>>,
}

/// The bits of a vector that is constant.
pub(super) fn bits_of(function: &Function, value: Value) -> Option<u128> {
    let words = function[value].ty.is_vector().then(|| function.constant_words(value))??;
    Some(bytemuck::pod_read_unaligned(bytemuck::cast_slice(&words)))
}

fn used_in(function: &Function, block: Block) -> impl Iterator<Item = u128> {
    let block = &function.blocks[block];
    let insts = || block.insts.iter().map(|inst| &function[*inst]);
    let operands = insts().flat_map(|inst| match inst.op {
        // A constant count is a scalar to WebAssembly.
        Op::ShiftLeft | Op::ShiftRight(_) if function.constant(inst.args[1]).is_some() => {
            &inst.args[..1]
        }
        _ => &inst.args[..],
    });
    let expands = insts().any(|inst| matches!(inst.op, Op::BitsMask(_)));
    let constants =
        operands.copied().chain(block.exit_uses()).filter_map(|it| bits_of(function, it));
    constants.filter(|bits| *bits != 0).chain(expands.then_some(LANE_BITS))
}

impl Constants {
    pub fn of(function: &Function) -> Constants {
        let (mut pool, mut positions) = (Vec::new(), FxHashMap::default());
        let mut loads = ArenaMap::<Block, Vec<usize>>::default();
        let mut is_hoisted = Vec::new();
        for &block in &function.order {
            let data = &function.blocks[block];
            let mut own = Vec::new();
            for bits in used_in(function, block) {
                if !positions.contains_key(&bits) && pool.len() < MOST {
                    positions.insert(bits, pool.len());
                    pool.push(bits);
                    is_hoisted.push(false);
                }
                own.extend(positions.get(&bits));
            }
            own.sort_unstable();
            own.dedup();
            own.iter()
                .for_each(|at: &usize| is_hoisted[*at] |= data.loop_depth > 0 && !data.is_cold);
            loads.insert(block, own);
        }
        loads.values_mut().for_each(|own| own.retain(|at| !is_hoisted[*at]));
        loads[function.order[0]].extend((0..pool.len()).filter(|at| is_hoisted[*at]));
        Constants { pool: pool.into(), positions, loads }
    }
}
