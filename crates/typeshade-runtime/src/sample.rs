//! Filtering, as WebGPU describes it.

use typeshade_ir::Dimension;

use crate::{Address, Compare, Filter, Sampler, Texture};

type Texel = [u32; 4];
type Colour = [f32; 4];

/// A texture, seen through a sampler.
pub(crate) struct View<'a> {
    pub(crate) texture: &'a Texture,
    pub(crate) dimension: Dimension,
    pub(crate) sampler: Sampler,
    /// The layer, or the cube of an array of them.
    pub(crate) layer: u32,
    /// The depth that texels are compared with, if any.
    pub(crate) reference: Option<f32>,
    /// The texels that are added along each axis, at whichever level is read.
    pub(crate) offset: [i64; 3],
}

/// For each face of a cube: the axis and sign of its normal, its rightward and its downward edge.
const FACES: [[(usize, f32); 3]; 6] = [
    [(0, 1.0), (2, -1.0), (1, -1.0)],
    [(0, -1.0), (2, 1.0), (1, -1.0)],
    [(1, 1.0), (0, 1.0), (2, 1.0)],
    [(1, -1.0), (0, 1.0), (2, -1.0)],
    [(2, 1.0), (0, 1.0), (1, -1.0)],
    [(2, -1.0), (0, -1.0), (1, -1.0)],
];

/// The face that a direction meets, and where.
fn meet_cube(direction: [f32; 3]) -> (usize, [f32; 2]) {
    let [x, y, z] = direction.map(f32::abs);
    let axis = if z >= x && z >= y { 2 } else { usize::from(y >= x) };
    let face = 2 * axis + usize::from(direction[axis] < 0.0);
    let [out, right, down] = FACES[face].map(|(axis, sign)| direction[axis] * sign);
    (face, [0.5 * right / out + 0.5, 0.5 * down / out + 0.5])
}

/// The greatest integer not above `x`, and how far `x` is past it. `floor` can be a library call.
#[inline(always)]
fn split(x: f32) -> (i64, f32) {
    let toward_zero = x as i32;
    let whole = toward_zero.saturating_sub(i32::from(toward_zero as f32 > x));
    (whole.into(), (x - whole as f32).clamp(0.0, 1.0))
}

/// The two texels around a coordinate, and the weight of the second.
#[inline(always)]
fn straddle(coordinate: f32, extent: u32) -> ([i64; 2], f32) {
    let (first, weight) = split(coordinate * extent as f32 - 0.5);
    ([first, first + 1], weight)
}

#[inline]
fn blend(from: Colour, to: Colour, weight: f32) -> Colour {
    std::array::from_fn(|lane| from[lane] + (to[lane] - from[lane]) * weight)
}

/// Blends four texels, given row by row, by the weights of the second column and row.
#[inline]
fn blend_square(texels: [Texel; 4], [across, down]: [f32; 2]) -> Colour {
    let [a, b, c, d]: [Colour; 4] = bytemuck::cast(texels);
    blend(blend(a, b, across), blend(c, d, across), down)
}

/// The one level of a plain 2D texture, which is what most samples read.
pub(crate) struct Image<'a> {
    pub(crate) texels: &'a [Texel],
    pub(crate) size: [u32; 2],
}

impl Image<'_> {
    /// What [`View::sample`] gives under a linear filter.
    #[inline(always)]
    pub(crate) fn bilinear(&self, [u, v]: [f32; 2], address: Address) -> Colour {
        let [width, height] = self.size;
        let ([left, right], across) = straddle(u, width);
        let ([top, bottom], down) = straddle(v, height);
        let left = address.resolve(left, width);
        let right = address.resolve(right, width);
        let top = address.resolve(top, height) * width as usize;
        let bottom = address.resolve(bottom, height) * width as usize;
        let texels = self.texels;
        let square = [
            texels[top + left],
            texels[top + right],
            texels[bottom + left],
            texels[bottom + right],
        ];
        blend_square(square, [across, down])
    }
}

impl Address {
    #[inline(always)]
    fn resolve(self, position: i64, extent: u32) -> usize {
        let extent = i64::from(extent);
        (match self {
            _ if (0..extent).contains(&position) => position,
            Address::Clamp => position.clamp(0, extent - 1),
            Address::Repeat => position.rem_euclid(extent),
            Address::Mirror => {
                let within_pair = position.rem_euclid(2 * extent);
                within_pair.min(2 * extent - 1 - within_pair)
            }
        }) as usize
    }
}

impl Compare {
    fn passes(self, reference: f32, depth: f32) -> bool {
        match self {
            Compare::Never => false,
            Compare::Less => reference < depth,
            Compare::Equal => reference == depth,
            Compare::LessEqual => reference <= depth,
            Compare::Greater => reference > depth,
            Compare::NotEqual => reference != depth,
            Compare::GreaterEqual => reference >= depth,
            Compare::Always => true,
        }
    }
}

impl View<'_> {
    /// The level of detail for a coordinate's change from one pixel to the next.
    pub(crate) fn level_for(&self, at: [f32; 3], gradients: [[f32; 3]; 2]) -> f32 {
        if self.texture.levels.len() == 1 {
            return 0.0;
        }
        let squared_step = |gradient: [f32; 3]| -> f32 {
            let mut step = gradient;
            if self.dimension.is_cube() {
                let face = FACES[meet_cube(at).0];
                let [along, change] =
                    [at, gradient].map(|v| face.map(|(axis, sign)| v[axis] * sign));
                let slope =
                    |k: usize| 0.5 * (change[k] - along[k] * change[0] / along[0]) / along[0];
                step = [slope(1), slope(2), 0.0];
            }
            let texels = step.iter().zip(self.texture.size).map(|(step, size)| step * size as f32);
            texels.map(|texels| texels * texels).sum()
        };
        0.5 * squared_step(gradients[0]).max(squared_step(gradients[1])).log2()
    }

    /// The filtered colour at a coordinate and a level of detail.
    #[inline]
    pub(crate) fn sample(&self, at: [f32; 3], level: f32) -> Colour {
        let last = (self.texture.levels.len() - 1) as f32;
        let level = if level > 0.0 { level.min(last) } else { 0.0 };
        let finer = level as usize;
        let weight = level - (level as usize) as f32;
        if self.sampler.filter == Filter::Nearest {
            return self.nearest(at, finer + usize::from(weight > 0.5));
        }
        let colour = self.linear(at, finer);
        if weight > 0.0 { blend(colour, self.linear(at, finer + 1), weight) } else { colour }
    }

    /// The four texels of level 0 around a coordinate, in the order of `textureGather`.
    pub(crate) fn gather(&self, at: [f32; 3], component: usize) -> Texel {
        let (slice, at) = self.flatten(at);
        let ([top_left, top_right, bottom_left, bottom_right], _) = self.footprint(slice, at, 0);
        [bottom_left, bottom_right, top_right, top_left].map(|texel| texel[component])
    }

    /// The layer or face that a coordinate lies in, and its place there.
    #[inline]
    fn flatten(&self, at: [f32; 3]) -> (usize, [f32; 2]) {
        if self.dimension.is_cube() {
            let (face, at) = meet_cube(at);
            (6 * self.layer.min(self.texture.size[2] / 6 - 1) as usize + face, at)
        } else {
            (self.layer.min(self.texture.size[2] - 1) as usize, [at[0], at[1]])
        }
    }

    fn nearest(&self, at: [f32; 3], level: usize) -> Colour {
        let size = self.texture.level_size(self.dimension, level);
        let address = if self.dimension.is_cube() { Address::Clamp } else { self.sampler.address };
        let pick = |at: f32, axis: usize| {
            address.resolve(split(at * size[axis] as f32).0 + self.offset[axis], size[axis])
        };
        let (mut slice, [u, v]) = self.flatten(at);
        if self.dimension == Dimension::D3 {
            slice = pick(at[2], 2);
        }
        self.fetch(level, size, [pick(u, 0), pick(v, 1), slice]).map(f32::from_bits)
    }

    #[inline]
    fn linear(&self, at: [f32; 3], level: usize) -> Colour {
        let (slice, flat) = self.flatten(at);
        if self.dimension != Dimension::D3 {
            return self.bilinear(slice, flat, level);
        }
        let depth = self.texture.level_size(self.dimension, level)[2];
        let (slices, weight) = straddle(at[2], depth);
        let slices = slices.map(|z| self.sampler.address.resolve(z + self.offset[2], depth));
        let [near, far] = slices.map(|slice| self.bilinear(slice, flat, level));
        blend(near, far, weight)
    }

    #[inline]
    fn bilinear(&self, slice: usize, at: [f32; 2], level: usize) -> Colour {
        let (texels, weights) = self.footprint(slice, at, level);
        blend_square(texels, weights)
    }

    /// The four texels around a place, row by row, and the weights of the second column and row.
    #[inline]
    fn footprint(&self, slice: usize, [u, v]: [f32; 2], level: usize) -> ([Texel; 4], [f32; 2]) {
        let size = self.texture.level_size(self.dimension, level);
        let ([left, right], across) = straddle(u, size[0]);
        let ([top, bottom], down) = straddle(v, size[1]);
        let texel = |x: i64, y: i64| {
            let place = if self.dimension.is_cube() {
                across_seam([x, y], slice, size[0])
            } else {
                let address = self.sampler.address;
                let [right, down, _] = self.offset;
                [address.resolve(x + right, size[0]), address.resolve(y + down, size[1]), slice]
            };
            self.fetch(level, size, place)
        };
        (
            [texel(left, top), texel(right, top), texel(left, bottom), texel(right, bottom)],
            [across, down],
        )
    }

    #[inline]
    fn fetch(&self, level: usize, size: [u32; 3], [x, y, slice]: [usize; 3]) -> Texel {
        let texel =
            self.texture.levels[level][(slice * size[1] as usize + y) * size[0] as usize + x];
        match self.reference {
            Some(reference) => {
                let passes = self.sampler.compare.passes(reference, f32::from_bits(texel[0]));
                [f32::from(passes).to_bits(); 4]
            }
            None => texel,
        }
    }
}

/// The texel of a cube at a position that may lie just off its face, on the next one.
fn across_seam(position: [i64; 2], slice: usize, extent: u32) -> [usize; 3] {
    let [right, down] = position.map(|at| (2 * at + 1) as f32 / extent as f32 - 1.0);
    let mut direction = [0.0; 3];
    for ((axis, sign), along) in FACES[slice % 6].into_iter().zip([1.0, right, down]) {
        direction[axis] = along * sign;
    }
    let (face, at) = meet_cube(direction);
    let [x, y] = at.map(|at| Address::Clamp.resolve(split(at * extent as f32).0, extent));
    [x, y, slice - slice % 6 + face]
}
