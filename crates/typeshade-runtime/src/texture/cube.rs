//! The faces of a cube, in WebGPU's order and orientation.

use typeshade_ir::eval::Primitive::*;
use typeshade_ir::eval::{Machine, Operators};
use typeshade_ir::{Literal, Scalar};

use super::Address;
use super::axis::Axis;

/// One face. Its normal is along z, or else along y, or else along x.
#[derive(Clone, Copy)]
pub(super) struct Face<L> {
    along_z: L,
    along_y: L,
    is_negative: L,
}

impl<L: Copy> Face<L> {
    /// The face that a direction meets.
    pub fn met_by<M: Machine<Lane = L>>(m: &mut M, direction: [L; 3]) -> Face<L> {
        let [x, y, z] = direction.map(|lane| m.apply(Abs, &[lane]));
        let z_leads = [x, y].map(|other| m.apply(LessEqual, &[other, z]));
        let along_z = m.apply(And, &z_leads);
        let along_y = m.apply(LessEqual, &[x, y]);
        let positive = Face { along_z, along_y, is_negative: m.constant(Literal::Bool(false)) };
        let leading = positive.by_normal(m, direction);
        Face { is_negative: m.with_number(Less, leading, 0.0), ..positive }
    }

    /// Its position among the six, as an `i32`.
    pub fn number<M: Machine<Lane = L>>(&self, m: &mut M) -> L {
        let pairs = [0, 2, 4].map(|first| m.constant(Literal::I32(first)));
        let first = self.by_normal(m, pairs);
        let step = m.convert_lane(self.is_negative, Scalar::I32);
        m.apply(Add, &[first, step])
    }

    /// Where a direction meets it, from 0 to 1 rightward and downward.
    pub fn coordinates<M: Machine<Lane = L>>(&self, m: &mut M, direction: [L; 3]) -> [L; 2] {
        let [out, sideways @ ..] = self.project(m, direction);
        sideways.map(|along| {
            let half = m.with_number(Multiply, along, 0.5);
            let from_centre = m.apply(Divide, &[half, out]);
            m.with_number(Add, from_centre, 0.5)
        })
    }

    /// The change of those coordinates for a small change of the direction.
    pub fn gradient<M: Machine<Lane = L>>(
        &self,
        m: &mut M,
        direction: [L; 3],
        change: [L; 3],
    ) -> [L; 2] {
        let along = self.project(m, direction);
        let change = self.project(m, change);
        [1, 2].map(|axis| {
            let product = m.apply(Multiply, &[along[axis], change[0]]);
            let by_distance = m.apply(Divide, &[product, along[0]]);
            let sideways = m.apply(Subtract, &[change[axis], by_distance]);
            let half = m.with_number(Multiply, sideways, 0.5);
            m.apply(Divide, &[half, along[0]])
        })
    }

    /// The column, row and face of the texel at a position that may lie just off this face.
    pub fn across_seam<M: Machine<Lane = L>>(
        &self,
        m: &mut M,
        position: [L; 2],
        extent: L,
    ) -> [L; 3] {
        let side = m.convert_lane(extent, Scalar::F32);
        let centre = position.map(|at| {
            let at = m.convert_lane(at, Scalar::F32);
            let doubled = m.with_number(Multiply, at, 2.0);
            let halves = m.with_number(Add, doubled, 1.0);
            let from_edge = m.apply(Divide, &[halves, side]);
            m.with_number(Subtract, from_edge, 1.0)
        });
        let direction = self.direction(m, centre);
        let face = Face::met_by(m, direction);
        let [x, y] = face.coordinates(m, direction).map(|coordinate| {
            Axis { coordinate, extent, offset: None, address: Address::Clamp }.nearest(m)
        });
        [x, y, face.number(m)]
    }

    /// A vector's parts along the normal, the rightward edge and the downward edge.
    fn project<M: Machine<Lane = L>>(&self, m: &mut M, [x, y, z]: [L; 3]) -> [L; 3] {
        let [signed_x, signed_y, signed_z] = [x, y, z].map(|lane| self.signed(m, lane));
        let [minus_y, minus_signed_z] = [y, signed_z].map(|lane| m.apply(Negate, &[lane]));
        let outward = [signed_x, signed_y, signed_z];
        let rightward = [minus_signed_z, x, signed_x];
        let downward = [minus_y, signed_z, minus_y];
        [outward, rightward, downward].map(|choices| self.by_normal(m, choices))
    }

    /// The direction of a point, given from -1 to 1 rightward and downward.
    fn direction<M: Machine<Lane = L>>(&self, m: &mut M, [right, down]: [L; 2]) -> [L; 3] {
        let one = m.number(right, 1.0);
        let [out, signed_right, signed_down] = [one, right, down].map(|lane| self.signed(m, lane));
        let [up, signed_left] = [down, signed_right].map(|lane| m.apply(Negate, &[lane]));
        let x = [out, right, signed_right];
        let y = [up, out, up];
        let z = [signed_left, signed_down, out];
        [x, y, z].map(|choices| self.by_normal(m, choices))
    }

    /// A float times the sign of the normal.
    fn signed<M: Machine<Lane = L>>(&self, m: &mut M, lane: L) -> L {
        let negated = m.apply(Negate, &[lane]);
        m.apply(Select, &[self.is_negative, negated, lane])
    }

    /// Picks one of three lanes by the axis of the normal.
    fn by_normal<M: Machine<Lane = L>>(&self, m: &mut M, [for_x, for_y, for_z]: [L; 3]) -> L {
        let otherwise = m.apply(Select, &[self.along_y, for_y, for_x]);
        m.apply(Select, &[self.along_z, for_z, otherwise])
    }
}
