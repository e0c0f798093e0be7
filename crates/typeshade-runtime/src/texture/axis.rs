//! From a coordinate to positions along one axis, under an address mode.
//!
//! Floats only propose a position. The last step is always on integers and keeps it below the
//! extent, so rounding, NaN and the infinities cannot lead outside.

use typeshade_ir::Scalar;
use typeshade_ir::eval::Primitive::*;
use typeshade_ir::eval::{Machine, Operators};

use super::Address;
use super::level::{clamp_below, is_below};

/// A coordinate along one axis of a level.
#[derive(Clone, Copy)]
pub(super) struct Axis<L> {
    /// It runs from 0 to 1 over the extent.
    pub coordinate: L,
    pub extent: L,
    /// The texels that are added before the position wraps.
    pub offset: Option<L>,
    pub address: Address,
}

/// The two texels around a coordinate.
#[derive(Clone, Copy)]
pub(super) struct Straddle<L> {
    /// Their positions, below the extent.
    pub texels: [L; 2],
    /// Their positions before the edges are seen to.
    pub unresolved: [L; 2],
    /// The weight of the second.
    pub weight: L,
}

impl<L: Copy> Axis<L> {
    /// The position of the texel that the coordinate lies in.
    pub fn nearest<M: Machine<Lane = L>>(&self, m: &mut M) -> L {
        let scaled = self.in_texels(m);
        let whole = m.apply(Floor, &[scaled]);
        let position = self.within_period(m, whole);
        self.resolve(m, position)
    }

    pub fn straddle<M: Machine<Lane = L>>(&self, m: &mut M) -> Straddle<L> {
        let scaled = self.in_texels(m);
        let from_centre = m.with_number(Subtract, scaled, 0.5);
        let whole = m.apply(Floor, &[from_centre]);
        let fraction = m.apply(Subtract, &[from_centre, whole]);
        let first = self.within_period(m, whole);
        let second = m.with_number(Add, first, 1.0);
        let next = if self.address == Address::Repeat {
            let is_inside = is_below(m, second, self.extent);
            let zero = m.number(second, 0.0);
            m.apply(Select, &[is_inside, second, zero])
        } else {
            self.resolve(m, second)
        };
        Straddle {
            texels: [self.resolve(m, first), next],
            unresolved: [first, second],
            // The fraction of an infinity is NaN, which would spoil the texel at the edge.
            weight: m.with_number(Greatest, fraction, 0.0),
        }
    }

    fn in_texels<M: Machine<Lane = L>>(&self, m: &mut M) -> L {
        let extent = m.convert_lane(self.extent, Scalar::F32);
        m.apply(Multiply, &[self.coordinate, extent])
    }

    /// A whole float as an integer, with the offset and without whole periods of the texture. If
    /// there are periods, it lies from -1 to the last position of the first.
    fn within_period<M: Machine<Lane = L>>(&self, m: &mut M, whole: L) -> L {
        let moved = self.offset.map_or(whole, |offset| {
            let offset = m.convert_lane(offset, Scalar::F32);
            m.apply(Add, &[whole, offset])
        });
        let extents = match self.address {
            Address::Clamp => return m.convert_lane(moved, Scalar::I32),
            Address::Repeat => 1.0,
            Address::Mirror => 2.0,
        };
        let extent = m.convert_lane(self.extent, Scalar::F32);
        let period = m.with_number(Multiply, extent, extents);
        let periods = if self.offset.is_some() {
            let centre = m.with_number(Add, moved, 0.5);
            m.apply(Divide, &[centre, period])
        } else {
            m.with_number(Multiply, self.coordinate, extents.recip())
        };
        let periods = m.apply(Floor, &[periods]);
        let skipped = m.apply(Multiply, &[periods, period]);
        let rest = m.apply(Subtract, &[moved, skipped]);
        m.apply(Convert(Scalar::I32), &[rest])
    }

    fn resolve<M: Machine<Lane = L>>(&self, m: &mut M, position: L) -> L {
        let unclamped = match self.address {
            Address::Clamp => position,
            // Without its sign, -1 is clamped to the last texel.
            Address::Repeat => m.convert_lane(position, Scalar::U32),
            Address::Mirror => {
                let period = m.with_number(Multiply, self.extent, 2.0);
                let last = m.with_number(Subtract, period, 1.0);
                let reflected = m.apply(Subtract, &[last, position]);
                m.apply(Least, &[position, reflected])
            }
        };
        clamp_below(m, unclamped, self.extent)
    }
}
