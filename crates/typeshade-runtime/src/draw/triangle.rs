//! Which pixels a triangle covers, and how values change across it.
//!
//! Corners lie on a grid of subpixels, and all that decides coverage is exact. A pixel is covered if
//! its centre is inside, or on a top or left edge, so triangles that share an edge share no pixel.

use std::ops::Range;

pub(super) const SUBPIXELS: i32 = 256;
const STEP: f64 = SUBPIXELS as f64;
/// The side of a tile.
pub(super) const SIDE: usize = 64;

#[derive(Clone, Copy, Debug)]
pub(super) struct Corner {
    /// In whole subpixels from the top left.
    pub place: [f32; 2],
    pub depth: f32,
    pub inverse_w: f32,
    /// The shares of the primitive's second and third vertex.
    pub weights: [f32; 2],
}

pub(super) struct Triangle {
    pub corners: [Corner; 3],
    /// Twice its area, which is negative if it runs counter-clockwise.
    pub area: f64,
    /// The columns and the rows of the picture that it may cover.
    pub bounds: [Range<u32>; 2],
}

/// The first pixel whose centre is not before a coordinate.
#[inline]
fn first_pixel(coordinate: i32) -> i32 {
    (coordinate + SUBPIXELS / 2 - 1) >> SUBPIXELS.ilog2()
}

/// Where an edge crosses the rows of a tile: as a quotient, how far before its right side.
struct Edge {
    at_top: f64,
    per_row: f64,
    divisor: f64,
}

impl Edge {
    /// The points are relative to the centre of the tile's first pixel, and `to` is the lower.
    #[inline]
    fn new([x, y]: [f64; 2], to: [f64; 2]) -> Edge {
        let [across, down] = [to[0] - x, to[1] - y];
        Edge {
            at_top: (SIDE as f64 * STEP - x) * down + across * y,
            per_row: -across * STEP,
            divisor: down * STEP,
        }
    }

    /// The first column that is not left of it.
    #[inline]
    fn column(&self, row: usize) -> u8 {
        let before = (self.at_top + self.per_row * f64::from(row as u8)) / self.divisor;
        SIDE as u8 - (before as u8).min(SIDE as u8)
    }
}

impl Triangle {
    /// Nothing, if it is sure to cover no pixel of a picture of this size.
    #[inline]
    pub fn new(corners: [Corner; 3], size: [u32; 2]) -> Option<Triangle> {
        let bounds = [0, 1].map(|axis| {
            let [a, b, c] = corners.map(|corner| corner.place[axis] as i32);
            let [start, end] = [a.min(b).min(c), a.max(b).max(c)]
                .map(|end| first_pixel(end.clamp(0, size[axis] as i32 * SUBPIXELS)) as u32);
            start..end
        });
        let [a, b, c] = corners.map(|corner| corner.place.map(f64::from));
        let area = (b[0] - a[0]) * (c[1] - a[1]) - (c[0] - a[0]) * (b[1] - a[1]);
        let is_seen =
            !bounds[0].is_empty() && !bounds[1].is_empty() && area != 0.0 && area.is_finite();
        is_seen.then_some(Triangle { corners, area, bounds })
    }

    /// The corners, relative to the centre of a pixel.
    #[inline]
    fn around(&self, pixel: [u32; 2]) -> [[f64; 2]; 3] {
        let centre = pixel.map(|pixel| (f64::from(pixel) + 0.5) * STEP);
        self.corners.map(|corner| [0, 1].map(|axis| f64::from(corner.place[axis]) - centre[axis]))
    }

    /// Whether some edge has the whole tile at a corner outside it.
    pub fn misses(&self, corner: [u32; 2]) -> bool {
        let points = self.around(corner);
        (0..3).any(|edge| {
            let ([x, y], to) = (points[edge], points[(edge + 1) % 3]);
            let [across, down] = [to[0] - x, to[1] - y].map(|lane| lane * self.area.signum());
            down * x - across * y + (across.max(0.0) - down.min(0.0)) * SIDE as f64 * STEP < 0.0
        })
    }

    /// Sets the columns that it covers in each of its rows of a tile, and gives those rows.
    #[inline]
    pub fn spans(&self, corner: [u32; 2], width: u8, spans: &mut [[u8; 2]; SIDE]) -> Range<usize> {
        let [mut top, mut middle, mut bottom] = self.around(corner);
        let order = |a: &mut [f64; 2], b: &mut [f64; 2]| {
            (*a, *b) = if a[1] > b[1] { (*b, *a) } else { (*a, *b) }
        };
        order(&mut top, &mut middle);
        order(&mut middle, &mut bottom);
        order(&mut top, &mut middle);
        let rows = [self.bounds[1].start, self.bounds[1].end]
            .map(|row| (row.saturating_sub(corner[1]) as usize).min(SIDE));
        let bend = first_pixel(middle[1] as i32 + SUBPIXELS / 2);
        let [long, short @ ..] =
            [Edge::new(top, bottom), Edge::new(top, middle), Edge::new(middle, bottom)];
        for (row, span) in (rows[0]..).zip(&mut spans[rows[0]..rows[1]]) {
            let [a, b] = [&long, &short[usize::from(row as i32 >= bend)]]
                .map(|edge| edge.column(row).min(width));
            *span = [a.min(b), a.max(b)];
        }
        rows[0]..rows[1]
    }

    /// Gives, for a value at each corner, its value at a pixel and its steps across and down.
    #[inline]
    pub fn planes(&self, pixel: [u32; 2]) -> impl Fn([f32; 3]) -> [f32; 3] {
        let [a, b, c] = self.around(pixel);
        let scale = 1.0 / self.area;
        let second = [c[0] * a[1] - a[0] * c[1], (c[1] - a[1]) * STEP, (a[0] - c[0]) * STEP]
            .map(|it| it * scale);
        let third = [a[0] * b[1] - b[0] * a[1], (a[1] - b[1]) * STEP, (b[0] - a[0]) * STEP]
            .map(|it| it * scale);
        move |values| {
            let [a, b, c] = values.map(f64::from);
            let change = |part: usize| (b - a) * second[part] + (c - a) * third[part];
            [(a + change(0)) as f32, change(1) as f32, change(2) as f32]
        }
    }
}
