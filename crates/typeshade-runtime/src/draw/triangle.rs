//! Which pixels a triangle covers, and how values change across it.
//!
//! Corners lie on a grid of subpixels, and all that decides coverage is exact. A pixel is covered if
//! its centre is inside, or on a top or left edge, so triangles that share an edge share no pixel.

use std::ops::Range;

use wide::i32x4;

pub(super) const SUBPIXELS: i32 = 256;
/// The side of a tile.
pub(super) const SIDE: usize = 64;
/// The pixels of a tile.
pub const TILE_PIXELS: usize = SIDE * SIDE;
/// The pixels of a row that are tested at once.
pub(super) const LANES: usize = 4;
/// No edge's measure changes by as much within a tile, as no two corners are over 2^23 subpixels apart.
const FAR: i64 = 1 << 30;

#[derive(Clone, Copy, Debug, Default, bytemuck::Zeroable)]
pub(super) struct Corner {
    /// In subpixels from the top left.
    pub place: [i32; 2],
    pub depth: f32,
    pub inverse_w: f32,
}

#[derive(Clone, Copy)]
pub(super) struct Triangle {
    pub corners: [Corner; 3],
    /// For each corner, the shares of the primitive's second and third vertex.
    pub weights: [[f32; 2]; 3],
}

/// How far inside an edge the centre of a pixel is, times that edge's length.
#[derive(Clone, Copy)]
struct Edge {
    measure: i64,
    /// Its change from one subpixel to the next, across and down.
    steps: [i32; 2],
}

/// A triangle as it is seen from one pixel. Each edge is opposite the corner of its number.
pub(super) struct Edges([Edge; 3]);

/// The first pixel whose centre is not before a coordinate.
#[inline(always)]
fn first_pixel(coordinate: i32) -> i32 {
    (coordinate + SUBPIXELS / 2 - 1) >> SUBPIXELS.ilog2()
}

impl Triangle {
    /// Twice its area, which is negative if it runs counter-clockwise.
    #[inline(always)]
    pub fn area(&self) -> i64 {
        let [a, b, c] = &self.corners;
        let side = |to: &Corner, axis: usize| i64::from(to.place[axis] - a.place[axis]);
        side(b, 0) * side(c, 1) - side(c, 0) * side(b, 1)
    }

    /// The columns, or the rows, that it may cover among some.
    #[inline(always)]
    pub fn bounds(&self, axis: usize, among: Range<u32>) -> Range<u32> {
        let [a, b, c] = &self.corners;
        let (a, b, c) = (a.place[axis], b.place[axis], c.place[axis]);
        let start = first_pixel(a.min(b).min(c)).max(among.start as i32);
        start as u32..first_pixel(a.max(b).max(c)).min(among.end as i32).max(start) as u32
    }

    #[inline(always)]
    pub fn edges(&self, [column, row]: [u32; 2]) -> Edges {
        let sign = self.area().signum() as i32;
        let [x, y] =
            [column as i32 * SUBPIXELS + SUBPIXELS / 2, row as i32 * SUBPIXELS + SUBPIXELS / 2];
        let edge = |from: &Corner, to: &Corner| {
            let steps =
                [sign * (from.place[1] - to.place[1]), sign * (to.place[0] - from.place[0])];
            let part = |axis: usize, centre: i32| {
                i64::from(steps[axis]) * i64::from(centre - from.place[axis])
            };
            Edge { measure: part(0, x) + part(1, y), steps }
        };
        let [a, b, c] = &self.corners;
        Edges([edge(b, c), edge(c, a), edge(a, b)])
    }
}

impl Edge {
    /// In whole pixels' steps, so that it is not negative for just those that it lets in.
    #[inline(always)]
    fn scaled(&self) -> i32 {
        let is_top_or_left = 2 * self.steps[0] + i32::from(self.steps[1] > 0) > 0;
        ((self.measure - i64::from(!is_top_or_left)) >> SUBPIXELS.ilog2()).clamp(-FAR, FAR) as i32
    }
}

impl Edges {
    /// Whether one of them has the whole tile that starts at the pixel outside it.
    pub fn miss_tile(&self) -> bool {
        self.0.iter().any(|edge| {
            edge.scaled() + (edge.steps[0].max(0) + edge.steps[1].max(0)) * (SIDE as i32 - 1) < 0
        })
    }

    /// Gives each row from the pixel down a bit for each column that is covered, in so many groups
    /// of [`LANES`] from the pixel on. All of them lie in one tile.
    #[inline(always)]
    pub fn cover(&self, groups: usize, rows: &mut [u64]) {
        let start = |edge: &Edge| {
            let (first, across) = (edge.scaled(), edge.steps[0]);
            let lanes =
                i32x4::from_array([first, first + across, first + 2 * across, first + 3 * across]);
            (lanes, i32x4::splat(across * LANES as i32), i32x4::splat(edge.steps[1]))
        };
        let [a, b, c] = &self.0;
        let (mut a, mut b, mut c) = (start(a), start(b), start(c));
        for row in rows {
            let (mut measures, mut covered) = ((a.0, b.0, c.0), 0);
            for group in 0..groups {
                let outside = (measures.0 | measures.1 | measures.2).to_bitmask();
                covered |= u64::from(outside ^ 0b1111) << (group * LANES);
                measures = (measures.0 + a.1, measures.1 + b.1, measures.2 + c.1);
            }
            *row = covered;
            (a.0, b.0, c.0) = (a.0 + a.2, b.0 + b.2, c.0 + c.2);
        }
    }

    /// The shares of the second and third corner at the pixel, and their steps across and down.
    #[inline(always)]
    pub fn shares(&self) -> Shares {
        let [first, second, third] = &self.0;
        let scale = 1.0 / (first.measure + second.measure + third.measure) as f64;
        let share = |edge: &Edge| {
            let step = |axis: usize| f64::from(edge.steps[axis]) * (scale * f64::from(SUBPIXELS));
            [edge.measure as f64 * scale, step(0), step(1)]
        };
        Shares([share(second), share(third)])
    }
}

pub(super) struct Shares([[f64; 3]; 2]);

impl Shares {
    /// For a value at each corner, its value at the pixel and its steps across and down.
    #[inline(always)]
    pub fn plane(&self, value: impl Fn(usize) -> f32) -> [f32; 3] {
        let first = f64::from(value(0));
        let (second, third) = (f64::from(value(1)) - first, f64::from(value(2)) - first);
        let change = |part: usize| second * self.0[0][part] + third * self.0[1][part];
        [(first + change(0)) as f32, change(1) as f32, change(2) as f32]
    }
}
