//! Lists the fragments of one tile, for a tier to shade many at a time.
//!
//! Each pixel waits with at most one fragment. A second one replaces it if nothing could tell, and
//! otherwise has all that wait shaded first. So no list has a pixel twice, and order is kept.

use std::ops::{ControlFlow, Range};
use std::sync::PoisonError;

use bytemuck::cast;
use wide::{f32x4, i32x4, u32x4, u32x8};

use super::shading::{HELPER, LIST_WORDS, RECORD_SHIFT, RECORDS, record};
use super::triangle::{LANES, SIDE, TILE_PIXELS, Triangle};
use super::{DepthTest, Raster, Shading};
use crate::{Codec, Compare};

/// The record of a pixel that has no fragment waiting.
const NOBODY: u32 = u32::MAX;
/// The side of the squares that are listed one after another.
const BLOCK: usize = 8;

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
pub type Shade<'s> = &'s mut dyn FnMut(Fragments<'_>) -> ControlFlow<()>;

/// Any depth test, as one comparison. Depths lie from 0 to 1, so their bits are in their order, and
/// a test lets through a range of differences between those.
#[derive(Clone, Copy)]
struct EarlyTest {
    /// What moves the start of that range to the least `i32`, and where its end then is.
    shift: i32x4,
    end: i32x4,
    writes: i32x4,
}

impl EarlyTest {
    fn new(DepthTest { compare, writes }: DepthTest) -> EarlyTest {
        const FAR: i32 = 1f32.to_bits() as i32 + 1;
        let (start, end) = match compare {
            Compare::Never => (0, 0),
            Compare::Less => (-FAR, 0),
            Compare::LessEqual => (-FAR, 1),
            Compare::Equal => (0, 1),
            Compare::GreaterEqual => (0, FAR),
            Compare::Greater => (1, FAR),
            Compare::Always => (-FAR, FAR),
            // It wraps round.
            Compare::NotEqual => (1, 0),
        };
        let shift = i32::MIN.wrapping_sub(start);
        EarlyTest {
            shift: shift.into(),
            end: shift.wrapping_add(end).into(),
            writes: (-i32::from(writes)).into(),
        }
    }

    #[inline(always)]
    fn passes(self, depth: i32x4, there: i32x4) -> i32x4 {
        // A canvas may hold -0.
        (depth + self.shift - (there & i32x4::splat(i32::MAX))).simd_lt(self.end)
    }
}

/// One thread's memory for the tile that it is drawing.
pub struct Tile<'r, 'a> {
    raster: &'r Raster<'a>,
    test: EarlyTest,
    depth_plane: usize,
    corner: [u32; 2],
    input: Vec<u32>,
    pixels: Vec<u32>,
    /// For each pixel, the record of the fragment that waits there.
    owners: Vec<u32>,
    /// For each row, a bit for each pixel where one may wait.
    waiting: [u64; SIDE],
    records: usize,
    /// For each row, a bit for each pixel of the triangle at hand.
    covered: [u64; SIDE],
}

impl Fragments<'_> {
    /// The pixel that a word of the list stands for, in the tile at a corner.
    pub fn pixel(corner: [u32; 2], entry: u32) -> [u32; 2] {
        let side = SIDE as u32;
        [corner[0] + entry % side, corner[1] + entry / side % side]
    }
}

/// The columns from the first bit to the last.
#[inline]
fn extent(bits: u64) -> Range<usize> {
    bits.trailing_zeros() as usize..SIDE - bits.leading_zeros() as usize
}

impl<'r, 'a> Tile<'r, 'a> {
    /// Memory for the tiles of a raster.
    pub fn new(raster: &'r Raster<'a>) -> Tile<'r, 'a> {
        let no_test = DepthTest { compare: Compare::Always, writes: false };
        Tile {
            raster,
            test: EarlyTest::new(raster.early_test.unwrap_or(no_test)),
            depth_plane: raster.shading.depth_plane(),
            corner: [0; 2],
            input: vec![0; raster.shading.input_words()],
            pixels: vec![0; raster.shading.tile_words()],
            owners: vec![NOBODY; TILE_PIXELS],
            waiting: [0; SIDE],
            records: 0,
            covered: [0; SIDE],
        }
    }

    /// Draws one tile. After a break it must draw no other.
    ///
    /// It is inlined so that a caller can have it compiled for the processor at hand.
    #[inline(always)]
    pub fn draw(&mut self, tile: usize, shade: Shade<'_>) -> ControlFlow<()> {
        let raster = self.raster;
        if raster.primitives(tile).next().is_none() {
            return ControlFlow::Continue(());
        }
        self.corner = raster.corner(tile);
        self.pixels[self.depth_plane..].fill(1f32.to_bits());
        self.exchange(|own, kept| own.copy_from_slice(kept));
        for number in raster.primitives(tile) {
            let mut flow = ControlFlow::Continue(());
            let primitive = raster.primitive(number);
            raster.triangles(
                primitive.1,
                #[inline(always)]
                |triangle, is_front| {
                    if flow.is_continue() {
                        flow = self.add(triangle, is_front, primitive, shade);
                    }
                },
            );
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
            let plane = own.split_off_mut(..TILE_PIXELS * words).unwrap_or_default();
            for (own, kept) in
                plane.chunks_mut(SIDE * words).zip(kept.chunks_mut(size[0] as usize * words))
            {
                copy(&mut own[..width * words], &mut kept[left * words..][..width * words]);
            }
        }
    }

    #[inline(always)]
    fn add(
        &mut self,
        triangle: &Triangle,
        is_front: bool,
        primitive: (u32, [usize; 3]),
        shade: Shade<'_>,
    ) -> ControlFlow<()> {
        let (corner, size) = (self.corner, self.raster.size);
        let own = |axis: usize| {
            let pixels =
                triangle.bounds(axis, corner[axis]..size[axis].min(corner[axis] + SIDE as u32));
            (pixels.start - corner[axis]) as usize..(pixels.end - corner[axis]) as usize
        };
        let (columns, rows) = (own(0), own(1));
        if columns.is_empty() || rows.is_empty() {
            return ControlFlow::Continue(());
        }
        // Values are counted from a pixel near by, so that little is lost in rounding.
        let groups = columns.start / LANES..columns.end.div_ceil(LANES);
        let origin = [groups.start * LANES, rows.start];
        let edges = triangle.edges([corner[0] + origin[0] as u32, corner[1] + origin[1] as u32]);
        edges.cover(groups.len(), &mut self.covered[rows.clone()]);
        let (mut any, mut twice) = (0, 0);
        for (covered, waiting) in
            self.covered[rows.clone()].iter_mut().zip(&self.waiting[rows.clone()])
        {
            *covered = *covered << origin[0] & u64::MAX >> (SIDE - columns.end);
            (any, twice) = (any | *covered, twice | *covered & waiting);
        }
        if any == 0 {
            return ControlFlow::Continue(());
        }
        if (twice != 0 && !self.raster.shading.overwrites) || self.records == RECORDS {
            self.flush(shade)?;
        }
        let (shares, Triangle { corners, weights }) = (edges.shares(), triangle);
        let depth = shares.plane(|at| corners[at].depth);
        if !self.test(groups, rows, depth) {
            return ControlFlow::Continue(());
        }
        let Raster { shading, mesh, .. } = self.raster;
        let words = &mut self.input[LIST_WORDS + self.records * shading.record_words..]
            [..shading.record_words];
        self.records += 1;
        let (header, varyings) = words.split_at_mut(record::VARYINGS);
        let [a, b, c] =
            [mesh.vertex(primitive.1[0]), mesh.vertex(primitive.1[1]), mesh.vertex(primitive.1[2])];
        let mut put = |at: usize, lanes: &[f32]| {
            header[at..][..lanes.len()].copy_from_slice(bytemuck::cast_slice(lanes))
        };
        put(record::ORIGIN, &[f32::from(origin[0] as u8), f32::from(origin[1] as u8)]);
        put(record::DEPTH, &depth);
        put(record::INVERSE_W, &shares.plane(|at| corners[at].inverse_w));
        put(record::WEIGHTS, &shares.plane(|at| weights[at][0] * corners[at].inverse_w));
        put(record::WEIGHTS + 3, &shares.plane(|at| weights[at][1] * corners[at].inverse_w));
        put(record::W, &[f32::from_bits(b[3]), f32::from_bits(c[3])]);
        header[record::IS_FRONT] = is_front.into();
        header[record::PRIMITIVE] = primitive.0;
        let first = mesh.layout.varying_words().start;
        for (((lane, a), b), c) in
            varyings.as_chunks_mut().0.iter_mut().zip(&a[first..]).zip(&b[first..]).zip(&c[first..])
        {
            let step = |to: &u32| (f32::from_bits(*to) - f32::from_bits(*a)).to_bits();
            *lane = [*a, step(b), step(c)];
        }
        ControlFlow::Continue(())
    }

    /// Gives the next record the covered pixels that pass the early test, and says whether any do.
    /// The plane of depths starts at the first of these groups and rows.
    #[inline(always)]
    fn test(
        &mut self,
        groups: Range<usize>,
        rows: Range<usize>,
        [start, across, down]: [f32; 3],
    ) -> bool {
        let test = self.test;
        let depths = self.pixels[self.depth_plane..]
            .as_chunks_mut::<LANES>()
            .0
            .as_chunks_mut::<{ SIDE / LANES }>()
            .0;
        let owners = self.owners.as_chunks_mut::<LANES>().0.as_chunks_mut::<{ SIDE / LANES }>().0;
        let (record, bits) = (i32x4::splat(self.records as i32), i32x4::from_array([1, 2, 4, 8]));
        let mut passed = i32x4::ZERO;
        for (number, row) in (0u8..).zip(rows) {
            let covered = self.covered[row];
            self.waiting[row] |= covered;
            // A loop of one length for all rows is foreseen, which is worth a few idle groups.
            let columns = extent(covered);
            let own = if groups.len() <= 3 {
                groups.clone()
            } else {
                columns.start / LANES..columns.end.div_ceil(LANES)
            };
            let on_row = f32x4::splat(start + down * f32::from(number));
            let mut offsets = f32x4::from_array([0.0, 1.0, 2.0, 3.0])
                + f32::from((own.start - groups.start) as u8) * LANES as f32;
            let (depths, owners) = (&mut depths[row], &mut owners[row]);
            for group in own.map(|group| group % (SIDE / LANES)) {
                let is_covered =
                    (i32x4::splat((covered >> (group * LANES)) as i32) & bits).simd_eq(bits);
                let depth = (on_row + offsets * across).fast_max(f32x4::ZERO).fast_min(f32x4::ONE);
                let (depth, there) = (cast(depth), cast(depths[group]));
                let passes = is_covered & test.passes(depth, there);
                depths[group] = cast((passes & test.writes).select(depth, there));
                owners[group] = cast(passes.select(record, cast(owners[group])));
                (passed, offsets) = (passed | passes, offsets + LANES as f32);
            }
        }
        passed.any()
    }

    fn flush(&mut self, shade: Shade<'_>) -> ControlFlow<()> {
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

    /// The first pixel of each block in which a fragment may wait. Neighbours in a list then read
    /// texels that are near each other, whichever way a texture is turned.
    fn blocks(&self) -> impl Iterator<Item = usize> + use<> {
        let bands: [u64; SIDE / BLOCK] = std::array::from_fn(|band| {
            self.waiting[band * BLOCK..][..BLOCK].iter().fold(0, |all, row| all | row)
        });
        bands.into_iter().enumerate().filter(|(_, columns)| *columns != 0).flat_map(
            |(band, columns)| {
                let starts =
                    (0..SIDE).step_by(BLOCK).filter(move |start| (columns >> start) as u8 != 0);
                starts.map(move |start| band * BLOCK * SIDE + start)
            },
        )
    }

    fn list_pixels(&mut self) -> usize {
        let mut count = 0;
        self.blocks().for_each(|block| {
            for first in (block..).step_by(SIDE).take(BLOCK) {
                let owners = std::mem::replace(
                    &mut self.owners.as_chunks_mut().0[first / BLOCK],
                    [NOBODY; BLOCK],
                );
                let (owners, pixels) = (
                    u32x8::from_array(owners),
                    u32x8::from_array([0, 1, 2, 3, 4, 5, 6, 7]) + first as u32,
                );
                let (entries, vacant) = (
                    (owners << RECORD_SHIFT | pixels).to_array(),
                    owners.simd_eq(NOBODY).to_bitmask(),
                );
                let list = &mut self.input[count..][..BLOCK];
                if vacant == 0 {
                    list.copy_from_slice(&entries);
                    count += BLOCK;
                    continue;
                }
                let mut taken = 0;
                for (lane, entry) in entries.into_iter().enumerate() {
                    list[taken % BLOCK] = entry;
                    taken += (!vacant >> lane & 1) as usize;
                }
                count += taken;
            }
        });
        count
    }

    /// Each triangle that has a pixel of a quad gets all four, and the others as helpers.
    fn list_quads(&mut self) -> usize {
        let mut count = 0;
        self.blocks().for_each(|block| {
            let quads = self.input.as_chunks_mut::<4>().0;
            for first in (0..BLOCK * BLOCK / 4).map(|quad| block + 2 * (quad / 4 * SIDE + quad % 4))
            {
                let mut take =
                    |step: usize| std::mem::replace(&mut self.owners[first + step], NOBODY);
                let owners @ [a, b, c, d] = [take(0), take(1), take(SIDE), take(SIDE + 1)];
                let pixels = u32x4::from_array([0, 1, SIDE as u32, SIDE as u32 + 1]) + first as u32;
                let is_new = [true, b != a, (c != a) & (c != b), (d != a) & (d != b) & (d != c)];
                for (owner, is_new) in owners.into_iter().zip(is_new) {
                    let helpers = u32x4::from_array(owners).simd_ne(owner) & u32x4::splat(HELPER);
                    quads[count] =
                        (pixels | helpers | u32x4::splat(owner << RECORD_SHIFT)).to_array();
                    count += usize::from(is_new & (owner != NOBODY));
                }
            }
        });
        4 * count
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_early_test_orders_depths_as_floats_do() {
        type Holds = fn(&f32, &f32) -> bool;
        let tests: [(_, Holds); 8] = [
            (Compare::Never, |_, _| false),
            (Compare::Less, f32::lt),
            (Compare::LessEqual, f32::le),
            (Compare::Equal, f32::eq),
            (Compare::GreaterEqual, f32::ge),
            (Compare::Greater, f32::gt),
            (Compare::NotEqual, f32::ne),
            (Compare::Always, |_, _| true),
        ];
        let held = [-0.0, 0.0, 0f32.next_up(), 0.5, 1f32.next_down(), 1.0];
        for (compare, holds) in tests {
            let test = EarlyTest::new(DepthTest { compare, writes: true });
            for (depth, there) in held[1..].iter().flat_map(|own| held.map(|it| (*own, it))) {
                let passes = test.passes(cast([depth; LANES]), cast([there; LANES])).all();
                assert_eq!(passes, holds(&depth, &there), "{depth} {compare:?} {there}");
            }
        }
    }
}
