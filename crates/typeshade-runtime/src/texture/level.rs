//! Where the texels of a mip level lie. Extents and positions are `i32` lanes.

use typeshade_ir::eval::Primitive::*;
use typeshade_ir::eval::{Machine, Operators};
use typeshade_ir::{Dimension, Literal, Scalar};

use super::machine::size_word;
use super::{Codec, TextureMachine};

/// The position below `count` that is nearest to an integer of either type.
pub(super) fn clamp_below<M: Machine>(m: &mut M, integer: M::Lane, count: M::Lane) -> M::Lane {
    let scalar = m.scalar(integer);
    let raised =
        if scalar == Scalar::I32 { m.with_number(Greatest, integer, 0.0) } else { integer };
    let last = m.with_number(Subtract, count, 1.0);
    let last = m.convert_lane(last, scalar);
    let clamped = m.apply(Least, &[raised, last]);
    m.convert_lane(clamped, Scalar::I32)
}

/// Whether an integer of either type is a position below `count`.
pub(super) fn is_below<M: Machine>(m: &mut M, integer: M::Lane, count: M::Lane) -> M::Lane {
    let unsigned = [integer, count].map(|lane| m.convert_lane(lane, Scalar::U32));
    m.apply(Less, &unsigned)
}

/// One mip level.
#[derive(Clone, Copy)]
pub(super) struct Level<L> {
    /// The width, the height, and the depth or the layers.
    pub size: [L; 3],
    /// The number of texels before it.
    start: L,
}

impl<L: Copy> Level<L> {
    pub fn first<M: TextureMachine<Lane = L>>(m: &mut M) -> Level<L> {
        let size = [0, 1, 2].map(|axis| m.size_word(size_word::EXTENTS + axis));
        Level { size, start: m.constant(Literal::I32(0)) }
    }

    /// The level that is nearest to an integer.
    pub fn nearest<M: TextureMachine<Lane = L>>(
        m: &mut M,
        dimension: Dimension,
        number: L,
    ) -> Self {
        let levels = m.size_word(size_word::LEVELS);
        let number = clamp_below(m, number, levels);
        let number = m.convert_lane(number, Scalar::U32);
        let mut size = Level::first(m).size;
        for extent in &mut size[..if dimension == Dimension::D3 { 3 } else { 2 }] {
            let halved = m.apply(ShiftRight, &[*extent, number]);
            *extent = m.with_number(Greatest, halved, 1.0);
        }
        Level { size, start: m.size_word_past(size_word::STARTS, number) }
    }

    /// The `u32` offset in words of the texel at a column, a row, and a layer or slice.
    ///
    /// The column is added last. Neighbours then share their row, and the code generator sees that
    /// consecutive columns are consecutive in memory.
    pub fn offset<M: Machine<Lane = L>>(&self, m: &mut M, codec: Codec, [x, y, z]: [L; 3]) -> L {
        let [width, height, _] = self.size;
        let rows_before = m.apply(Multiply, &[z, height]);
        let row = m.apply(Add, &[rows_before, y]);
        let texels_before = m.apply(Multiply, &[row, width]);
        let row_start = m.apply(Add, &[texels_before, self.start]);
        let texel = m.apply(Add, &[row_start, x]);
        let texel = m.convert_lane(texel, Scalar::U32);
        m.with_number(Multiply, texel, codec.words() as f64)
    }
}
