//! Filtering, as WebGPU describes it.

use typeshade_ir::eval::Primitive::*;
use typeshade_ir::eval::{Lanes, Machine, Operators, Routine};
use typeshade_ir::{Dimension, Literal, Scalar};

use super::axis::{Axis, Straddle};
use super::cube::Face;
use super::level::{Level, is_below};
use super::machine::size_word;
use super::{Address, Codec, Filter, Sampler, TextureMachine};

/// A place in a texture, seen through a sampler.
pub(super) struct View<'a, L> {
    pub codec: Codec,
    pub dimension: Dimension,
    pub sampler: Sampler,
    /// A coordinate for each axis, or a direction.
    pub at: &'a [L],
    /// The layer, or the cube of an array of them. It is in range.
    pub layer: L,
    /// The depth that texels are compared with, if any.
    pub reference: Option<L>,
    /// The texels that are added along each axis, at whichever level is read.
    pub offset: Option<&'a [L]>,
}

fn three<L: Copy>(lanes: &[L]) -> [L; 3] {
    [lanes[0], lanes[1], lanes[2]]
}

fn blend<M: Machine>(
    m: &mut M,
    from: &[M::Lane],
    to: &[M::Lane],
    weight: M::Lane,
) -> Lanes<M::Lane> {
    let lane = |(from, to): (&M::Lane, &M::Lane)| {
        let difference = m.apply(Subtract, &[*to, *from]);
        let step = m.apply(Multiply, &[difference, weight]);
        m.apply(Add, &[*from, step])
    };
    from.iter().zip(to).map(lane).collect()
}

impl<L: Copy> View<'_, L> {
    /// The level of detail for the coordinates' changes from one pixel to the next.
    pub fn detail_for<M: TextureMachine<Lane = L>>(&self, m: &mut M, gradients: [&[L]; 2]) -> L {
        let size = Level::first(m).size.map(|extent| m.convert_lane(extent, Scalar::F32));
        let squared_steps = gradients.map(|gradient| {
            let step = match self.face(m) {
                Some(face) => Lanes::from_slice(&face.gradient(m, three(self.at), three(gradient))),
                None => gradient.into(),
            };
            let in_texels = |(step, extent): (&L, L)| m.apply(Multiply, &[*step, extent]);
            let texels: Lanes<_> = step.iter().zip(size).map(in_texels).collect();
            m.sum_of_products(texels.iter().map(|texels| (*texels, *texels)))
        });
        let longest = m.apply(Greatest, &squared_steps);
        let doubled = m.apply(Routine(Routine::Log2), &[longest]);
        m.with_number(Multiply, doubled, 0.5)
    }

    /// The filtered texel at a level of detail, or else in the first level.
    pub fn sample<M: TextureMachine<Lane = L>>(&self, m: &mut M, detail: Option<L>) -> [L; 4] {
        let channels = match detail {
            Some(detail) => self.between_levels(m, detail),
            None => {
                let level = Level::first(m);
                self.within_level(m, &level)
            }
        };
        self.finish(m, &channels)
    }

    /// The four texels of the first level around the place, in the order of `textureGather`.
    pub fn gather<M: TextureMachine<Lane = L>>(&self, m: &mut M) -> [[L; 4]; 4] {
        let level = Level::first(m);
        let (offsets, _) = self.square(m, &level, self.layer);
        [2, 3, 1, 0].map(|corner| {
            let channels = self.fetch(m, offsets[corner]);
            self.finish(m, &channels)
        })
    }

    fn between_levels<M: TextureMachine<Lane = L>>(&self, m: &mut M, detail: L) -> Lanes<L> {
        let levels = m.size_word(size_word::LEVELS);
        let last = m.with_number(Subtract, levels, 1.0);
        let last = m.convert_lane(last, Scalar::F32);
        let raised = m.with_number(Greatest, detail, 0.0);
        let detail = m.apply(Least, &[raised, last]);
        let at_level = |m: &mut M, whole: L| {
            let number = m.apply(Convert(Scalar::I32), &[whole]);
            let level = Level::nearest(m, self.dimension, number);
            self.within_level(m, &level)
        };
        if self.sampler.filter == Filter::Nearest {
            let lowered = m.with_number(Subtract, detail, 0.5);
            let nearest = m.apply(Ceil, &[lowered]);
            return at_level(m, nearest);
        }
        let whole = m.apply(Floor, &[detail]);
        let finer = at_level(m, whole);
        let is_between = m.apply(Less, &[whole, detail]);
        m.replace_if(is_between, &finer, |m| {
            let next = m.with_number(Add, whole, 1.0);
            let coarser = at_level(m, next);
            let weight = m.apply(Subtract, &[detail, whole]);
            blend(m, &finer, &coarser, weight)
        })
    }

    fn within_level<M: TextureMachine<Lane = L>>(&self, m: &mut M, level: &Level<L>) -> Lanes<L> {
        let axes = self.axes(m, level);
        let zero = m.constant(Literal::I32(0));
        if self.sampler.filter == Filter::Nearest {
            let mut position = [zero, zero, self.layer];
            position.iter_mut().zip(&axes).for_each(|(at, axis)| *at = axis.nearest(m));
            if let Some(face) = self.face(m) {
                let number = face.number(m);
                position[2] = self.layer_of_face(m, number);
            }
            let offset = level.offset(m, self.codec, position);
            return self.fetch(m, offset);
        }
        if axes.len() == 2 {
            return self.bilinear(m, level, self.layer);
        }
        // A row blends two texels, and a volume two slices.
        let Straddle { texels, weight, .. } = axes[axes.len() - 1].straddle(m);
        let [from, to] = texels.map(|at| {
            if self.dimension == Dimension::D3 {
                return self.bilinear(m, level, at);
            }
            let offset = level.offset(m, self.codec, [at, zero, zero]);
            self.fetch(m, offset)
        });
        blend(m, &from, &to, weight)
    }

    fn bilinear<M: TextureMachine<Lane = L>>(
        &self,
        m: &mut M,
        level: &Level<L>,
        slice: L,
    ) -> Lanes<L> {
        let (offsets, [across, down]) = self.square(m, level, slice);
        let [top, bottom] = [0, 2].map(|first| {
            let [left, right] = [first, first + 1].map(|corner| self.fetch(m, offsets[corner]));
            blend(m, &left, &right, across)
        });
        blend(m, &top, &bottom, down)
    }

    /// The offsets of the four texels around the place, row by row, and the weights of the second
    /// column and row. They lie in `slice`, unless the texture is a cube.
    fn square<M: TextureMachine<Lane = L>>(
        &self,
        m: &mut M,
        level: &Level<L>,
        slice: L,
    ) -> (Lanes<L>, [L; 2]) {
        const CORNERS: [[usize; 2]; 4] = [[0, 0], [1, 0], [0, 1], [1, 1]];
        let axes = self.axes(m, level);
        let [across, down] = [0, 1].map(|axis| axes[axis].straddle(m));
        let weights = [across.weight, down.weight];
        let within = |m: &mut M, slice: L| {
            let position =
                |[column, row]: [usize; 2]| [across.texels[column], down.texels[row], slice];
            CORNERS.map(|corner| level.offset(m, self.codec, position(corner)))
        };
        let Some(face) = self.face(m) else { return (within(m, slice).into(), weights) };
        let number = face.number(m);
        let layer = self.layer_of_face(m, number);
        let on_face = within(m, layer);
        let extent = level.size[0];
        let last = m.with_number(Subtract, extent, 1.0);
        let fits = [across, down].map(|axis| is_below(m, axis.unresolved[0], last));
        let fits = m.apply(And, &fits);
        let meets_seam = m.apply(Not, &[fits]);
        let offsets = m.replace_if(meets_seam, &on_face, |m| {
            let offset = |[column, row]: [usize; 2]| {
                let position = [across.unresolved[column], down.unresolved[row]];
                let [x, y, number] = face.across_seam(m, position, extent);
                let layer = self.layer_of_face(m, number);
                level.offset(m, self.codec, [x, y, layer])
            };
            CORNERS.map(offset).into()
        });
        (offsets, weights)
    }

    /// The axes of a level. Those of a cube are the two of the face.
    fn axes<M: Machine<Lane = L>>(&self, m: &mut M, level: &Level<L>) -> Lanes<Axis<L>> {
        let (coordinates, address) = match self.face(m) {
            Some(face) => (Lanes::from_slice(&face.coordinates(m, three(self.at))), Address::Clamp),
            None => (self.at.into(), self.sampler.address),
        };
        let axis = |(number, coordinate): (usize, L)| Axis {
            coordinate,
            extent: level.size[number],
            offset: self.offset.map(|offset| offset[number]),
            address,
        };
        coordinates.into_iter().enumerate().map(axis).collect()
    }

    fn face<M: Machine<Lane = L>>(&self, m: &mut M) -> Option<Face<L>> {
        self.dimension.is_cube().then(|| Face::met_by(m, three(self.at)))
    }

    fn layer_of_face<M: Machine<Lane = L>>(&self, m: &mut M, number: L) -> L {
        let first = m.with_number(Multiply, self.layer, 6.0);
        m.apply(Add, &[first, number])
    }

    /// What is blended of a texel: its channels, or the outcome of the comparison.
    fn fetch<M: TextureMachine<Lane = L>>(&self, m: &mut M, offset: L) -> Lanes<L> {
        let words = m.texel_words(offset, self.codec.words());
        let Some(reference) = self.reference else { return self.codec.channels(m, &words) };
        let [depth, ..] = self.codec.unpack(m, &words);
        let outcome = self.sampler.compare.passes(m, reference, depth);
        Lanes::from_elem(m.convert_lane(outcome, Scalar::F32), 1)
    }

    /// The lanes for what was fetched, or for a blend of such.
    fn finish<M: Machine<Lane = L>>(&self, m: &mut M, fetched: &[L]) -> [L; 4] {
        if self.reference.is_some() { [fetched[0]; 4] } else { self.codec.texel(m, fetched) }
    }
}
