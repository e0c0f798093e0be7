//! Lists the fragments of one tile, for a tier to shade many at a time.
//!
//! Each pixel waits with at most one fragment. A second one replaces it if nothing could tell, and
//! otherwise has all that wait shaded first. So no list has a pixel twice, and order is kept.

use std::ops::{ControlFlow, Range};
use std::sync::PoisonError;

use super::shading::{HELPER, LIST_WORDS, RECORD_SHIFT, RECORDS, record};
use super::triangle::{SIDE, Triangle};
use super::{DepthTest, Raster, Shading};
use crate::{Codec, Compare};

/// The record of a pixel that has no fragment waiting.
const NOBODY: u32 = u32::MAX;
/// The pixels that are tested at once.
const LANES: usize = 4;

/// Some fragments of a tile, no two of them of one pixel.
#[derive(Debug)]
pub struct Fragments<'a> {
    /// The first pixel of the tile.
    pub corner: [u32; 2],
    /// How many there are, with the helpers that fill their quads.
    pub count: u32,
    /// [`Shading::input_words`] words that say where each is, and what it is given.
    pub input: &'a [u32],
    /// The tile's colours and depths: [`Shading::tile_words`] words.
    pub pixels: &'a mut [u32],
}

/// Shades some fragments, unless the draw is to stop.
type Shade<'s, B> = &'s mut dyn FnMut(Fragments<'_>) -> ControlFlow<B>;

/// One thread's memory for the tile that it is drawing.
pub struct Tile<'r, 'a> {
    raster: &'r Raster<'a>,
    corner: [u32; 2],
    input: Vec<u32>,
    pixels: Vec<u32>,
    /// For each pixel, the record of the fragment that waits there.
    owners: Vec<u32>,
    /// For each row, a bit for each pixel where one may wait.
    waiting: [u64; SIDE],
    records: usize,
    spans: [[u8; 2]; SIDE],
}

impl Fragments<'_> {
    /// The pixel that a word of the list stands for, in the tile at a corner.
    pub fn pixel(corner: [u32; 2], entry: u32) -> [u32; 2] {
        let side = SIDE as u32;
        [corner[0] + entry % side, corner[1] + entry / side % side]
    }
}

#[inline]
fn bits([start, end]: [u8; 2]) -> u64 {
    ((1u128 << end) - (1u128 << start)) as u64
}

/// The columns from the first bit to the last.
#[inline]
fn extent(bits: u64) -> Range<usize> {
    bits.trailing_zeros() as usize..SIDE - bits.leading_zeros() as usize
}

impl<'r, 'a> Tile<'r, 'a> {
    /// The pixels of a tile.
    pub const PIXELS: usize = SIDE * SIDE;

    /// Memory for the tiles of a raster.
    pub fn new(raster: &'r Raster<'a>) -> Tile<'r, 'a> {
        Tile {
            raster,
            corner: [0; 2],
            input: vec![0; raster.shading.input_words()],
            pixels: vec![0; raster.shading.tile_words()],
            owners: vec![NOBODY; Tile::PIXELS],
            waiting: [0; SIDE],
            records: 0,
            spans: [[0; 2]; SIDE],
        }
    }

    /// Draws one tile. After a break it must draw no other.
    pub fn draw<B>(&mut self, tile: usize, shade: Shade<'_, B>) -> ControlFlow<B> {
        let raster = self.raster;
        if raster.primitives(tile).next().is_none() {
            return ControlFlow::Continue(());
        }
        self.corner = raster.corner(tile);
        self.pixels[raster.shading.depth_plane()..].fill(1f32.to_bits());
        self.exchange(|own, kept| own.copy_from_slice(kept));
        for number in raster.primitives(tile) {
            let mut flow = ControlFlow::Continue(());
            raster.triangles(number, |triangle, is_front, primitive| {
                if flow.is_continue() {
                    flow = self.add(triangle, is_front, primitive, shade);
                }
            });
            flow?;
        }
        self.flush(shade)?;
        self.exchange(|own, kept| kept.copy_from_slice(own));
        ControlFlow::Continue(())
    }

    fn width(&self) -> usize {
        SIDE.min((self.raster.size[0] - self.corner[0]) as usize)
    }

    /// Visits each row of the tile, with the same row of the canvas.
    fn exchange(&mut self, copy: impl Fn(&mut [u32], &mut [u32])) {
        let Raster { shading, size, bands, .. } = self.raster;
        let (left, width) = (self.corner[0] as usize, self.width());
        let mut band =
            bands[self.corner[1] as usize / SIDE].lock().unwrap_or_else(PoisonError::into_inner);
        let texel_words =
            shading.targets.iter().map(|target| Codec::of(target.format).words()).chain([1]);
        let mut own = self.pixels.as_mut_slice();
        for (kept, words) in band.iter_mut().zip(texel_words) {
            let plane = own.split_off_mut(..Tile::PIXELS * words).unwrap_or_default();
            for (own, kept) in
                plane.chunks_mut(SIDE * words).zip(kept.chunks_mut(size[0] as usize * words))
            {
                copy(&mut own[..width * words], &mut kept[left * words..][..width * words]);
            }
        }
    }

    #[inline]
    fn add<B>(
        &mut self,
        triangle: &Triangle,
        is_front: bool,
        primitive: (u32, [usize; 3]),
        shade: Shade<'_, B>,
    ) -> ControlFlow<B> {
        let rows = triangle.spans(self.corner, self.width() as u8, &mut self.spans);
        let must_wait = !self.raster.shading.overwrites
            && rows.clone().any(|row| self.waiting[row] & bits(self.spans[row]) != 0);
        if must_wait || self.records == RECORDS {
            self.flush(shade)?;
        }
        // Values are counted from a pixel near by, so that little is lost in rounding.
        let start = [0, 1].map(|axis| triangle.bounds[axis].start.max(self.corner[axis]));
        let origin = [0, 1].map(|axis| (start[axis] - self.corner[axis]) as f32);
        let plane = triangle.planes(start);
        let depth = plane(triangle.corners.map(|corner| corner.depth));
        if !self.cover(rows, origin, depth) {
            return ControlFlow::Continue(());
        }
        let Raster { shading, mesh, .. } = self.raster;
        let words = &mut self.input[LIST_WORDS + self.records * shading.record_words..]
            [..shading.record_words];
        self.records += 1;
        let vertices = primitive.1.map(|number| mesh.vertex(number));
        let mut put = |at: usize, lanes: &[f32]| {
            words[at..][..lanes.len()].copy_from_slice(bytemuck::cast_slice(lanes))
        };
        put(record::ORIGIN, &origin);
        put(record::DEPTH, &depth);
        put(record::INVERSE_W, &plane(triangle.corners.map(|corner| corner.inverse_w)));
        for vertex in 0..2 {
            let weights = triangle.corners.map(|corner| corner.weights[vertex] * corner.inverse_w);
            put(record::WEIGHTS + 3 * vertex, &plane(weights));
            put(record::W + vertex, &[f32::from_bits(vertices[vertex + 1][3])]);
        }
        words[record::IS_FRONT] = is_front.into();
        words[record::PRIMITIVE] = primitive.0;
        let [a, b, c] = vertices.map(|vertex| &vertex[mesh.layout.varying_words()]);
        for (((lane, a), b), c) in
            words[record::VARYINGS..].as_chunks_mut().0.iter_mut().zip(a).zip(b).zip(c)
        {
            let step = |to: &u32| (f32::from_bits(*to) - f32::from_bits(*a)).to_bits();
            *lane = [*a, step(b), step(c)];
        }
        ControlFlow::Continue(())
    }

    /// Gives the next record the pixels of some spans that pass the early test, and says whether any do.
    #[inline]
    fn cover(
        &mut self,
        rows: Range<usize>,
        origin: [f32; 2],
        [start, across, down]: [f32; 3],
    ) -> bool {
        let DepthTest { compare, writes } =
            self.raster.early_test.unwrap_or(DepthTest { compare: Compare::Always, writes: false });
        let mask = |holds: bool| 0u32.wrapping_sub(holds.into());
        let [if_less, if_equal, if_greater] = compare.outcomes().map(mask);
        let depths = self.pixels[self.raster.shading.depth_plane()..].as_chunks_mut::<LANES>().0;
        let owners = self.owners.as_chunks_mut::<LANES>().0;
        let (record, writes) = (self.records as u32, mask(writes));
        let mut passed = [0; LANES];
        for row in rows {
            let span @ [first, end] = self.spans[row];
            self.waiting[row] |= bits(span);
            let on_row = start + down * (f32::from(row as u8) - origin[1]);
            for group in usize::from(first) / LANES..usize::from(end).div_ceil(LANES) {
                let at = row * SIDE / LANES + group;
                let (mut old, mut owner) = (depths[at], owners[at]);
                // Written lane by lane and without a branch, this becomes vector code.
                for lane in 0..LANES {
                    let column = (group * LANES) as i32 + lane as i32;
                    let depth = on_row + across * (column as f32 - origin[0]);
                    let (depth, there) = (depth.clamp(0.0, 1.0), f32::from_bits(old[lane]));
                    let passes = mask(column >= first.into())
                        & mask(column < end.into())
                        & (mask(depth < there) & if_less
                            | mask(depth == there) & if_equal
                            | mask(depth > there) & if_greater);
                    old[lane] ^= (old[lane] ^ depth.to_bits()) & passes & writes;
                    owner[lane] ^= (owner[lane] ^ record) & passes;
                    passed[lane] |= passes;
                }
                (depths[at], owners[at]) = (old, owner);
            }
        }
        passed != [0; LANES]
    }

    fn flush<B>(&mut self, shade: Shade<'_, B>) -> ControlFlow<B> {
        let Shading { in_quads, .. } = self.raster.shading;
        let count = if *in_quads { self.list_quads() } else { self.list_pixels() } as u32;
        (self.waiting, self.records) = ([0; SIDE], 0);
        if count == 0 {
            return ControlFlow::Continue(());
        }
        shade(Fragments {
            corner: self.corner,
            count,
            input: &self.input,
            pixels: &mut self.pixels,
        })
    }

    fn list_pixels(&mut self) -> usize {
        let mut count = 0;
        for (row, waiting) in self.waiting.iter().enumerate() {
            for pixel in extent(*waiting).map(|column| row * SIDE + column) {
                let owner = std::mem::replace(&mut self.owners[pixel], NOBODY);
                self.input[count] = owner << RECORD_SHIFT | pixel as u32;
                count += usize::from(owner != NOBODY);
            }
        }
        count
    }

    /// Each triangle that has a pixel of a quad gets all four, and the others as helpers.
    fn list_quads(&mut self) -> usize {
        let quads = self.input.as_chunks_mut::<4>().0;
        let mut count = 0;
        for (pair, [upper, lower]) in self.waiting.as_chunks().0.iter().enumerate() {
            let columns = extent(upper | lower);
            for column in (columns.start & !1..columns.end).step_by(2) {
                let pixels = [0, 1, SIDE, SIDE + 1].map(|step| 2 * pair * SIDE + column + step);
                let owners = pixels.map(|pixel| std::mem::replace(&mut self.owners[pixel], NOBODY));
                for (corner, owner) in owners.into_iter().enumerate() {
                    quads[count] = std::array::from_fn(|at| {
                        owner << RECORD_SHIFT
                            | pixels[at] as u32
                            | if owners[at] == owner { 0 } else { HELPER }
                    });
                    let is_new = owners[..corner]
                        .iter()
                        .fold(owner != NOBODY, |is_new, it| is_new & (*it != owner));
                    count += usize::from(is_new);
                }
            }
        }
        4 * count
    }
}
