//! A draw whose primitives are sorted into tiles, which threads can then take in any order.

use std::sync::{Mutex, PoisonError};

use typeshade_ir::VertexLayout;

use super::clip::{Projected, Viewport};
use super::triangle::{SIDE, Triangle};
use super::{Cull, DepthTest, Mesh, Pass, Shading, Winding};
use crate::RunError;

/// Calls its second argument once on each of at most so many threads, and waits for them.
pub type OnAllThreads<'a> = &'a dyn Fn(usize, &(dyn Fn() + Sync));

/// The least vertices or primitives that are worth a thread.
const SHARE: usize = 4096;
/// The most lists that a tile has.
const MOST_SHARES: usize = 32;

/// One triangle over the whole picture.
const COVER: Mesh<'static> = Mesh {
    words: {
        const fn bits(lane: i8) -> u32 {
            (lane as f32).to_bits()
        }
        &[
            bits(-1),
            bits(-1),
            0,
            bits(1),
            bits(3),
            bits(-1),
            0,
            bits(1),
            bits(-1),
            bits(3),
            0,
            bits(1),
        ]
    },
    layout: VertexLayout { varyings: 0, clip_distances: 0 },
    vertices: 3,
    instances: 1,
    indices: &[0, 1, 2],
    corners: 3,
};

/// A draw that is ready for its tiles.
pub struct Raster<'a> {
    pub(super) shading: &'a Shading,
    pub(super) mesh: Mesh<'a>,
    pub(super) size: [u32; 2],
    /// The test that is done before the entry runs.
    pub(super) early_test: Option<DepthTest>,
    primitives_each: u32,
    viewport: Viewport,
    projected: Vec<Projected>,
    front: Winding,
    cull: Option<Cull>,
    /// For each run of primitives, those that may touch each tile.
    bins: Vec<Vec<Vec<u32>>>,
    /// For each row of tiles, its part of each target and then of any depths that are kept.
    pub(super) bands: Vec<Mutex<Vec<&'a mut [u32]>>>,
}

fn share_out<T: Send>(
    parts: impl ExactSizeIterator<Item = T> + Send,
    threads: OnAllThreads<'_>,
    work: impl Fn(T) + Sync,
) {
    let count = parts.len();
    let parts = Mutex::new(parts);
    let next = || parts.lock().unwrap_or_else(PoisonError::into_inner).next();
    threads(count, &|| std::iter::from_fn(next).for_each(&work));
}

impl<'a> Raster<'a> {
    /// Projects, clips, culls and sorts the primitives of a pass that was validated for the entry
    /// of a shading.
    pub fn new(
        pass: Pass<'a>,
        shading: &'a Shading,
        threads: OnAllThreads<'_>,
    ) -> Result<Raster<'a>, RunError> {
        let (size, test) = (pass.canvas.size(), pass.depth_test());
        let mesh = pass.mesh.unwrap_or(COVER);
        mesh.check_words()?;
        let viewport = Viewport::new(size);
        let mut projected = bytemuck::zeroed_vec(mesh.words.len() / mesh.layout.words());
        share_out(projected.chunks_mut(SHARE).enumerate(), threads, |(share, vertices)| {
            (share * SHARE..)
                .zip(vertices)
                .for_each(|(number, it)| *it = viewport.project(&mesh, number));
        });
        let mut bands = Vec::from_iter((0..size[1].div_ceil(SIDE as u32)).map(|_| Vec::new()));
        for plane in pass.canvas.planes(&shading.targets, test.is_some()) {
            let parts = plane.chunks_mut(plane.len() / size[1] as usize * SIDE);
            bands.iter_mut().zip(parts).for_each(|(band, part)| band.push(part));
        }
        let mut raster = Raster {
            shading,
            mesh,
            size,
            early_test: test.filter(|_| shading.late_test.is_none()),
            primitives_each: mesh.primitives_each(),
            viewport,
            projected,
            front: pass.mesh.map_or(Winding::Ccw, |_| pass.draw.front),
            cull: pass.mesh.and(pass.draw.cull),
            bins: Vec::new(),
            bands: bands.into_iter().map(Mutex::new).collect(),
        };
        raster.bins = raster.sort(threads);
        Ok(raster)
    }

    fn sort(&self, threads: OnAllThreads<'_>) -> Vec<Vec<Vec<u32>>> {
        let count = self.primitives_each * self.mesh.instances;
        let share = SHARE.max((count as usize).div_ceil(MOST_SHARES)) as u32;
        let mut bins = vec![Vec::new(); count.div_ceil(share) as usize];
        share_out(bins.iter_mut().enumerate(), threads, |(run, bins)| {
            bins.resize(self.tiles(), Vec::new());
            let first = run as u32 * share;
            for number in first..count.min(first + share) {
                self.triangles(
                    self.primitive(number).1,
                    #[inline(always)]
                    |triangle, _| self.bin(number, triangle, bins),
                );
            }
        });
        bins
    }

    #[inline(always)]
    fn bin(&self, number: u32, triangle: &Triangle, bins: &mut [Vec<u32>]) {
        let side = SIDE as u32;
        let (columns, rows) =
            (triangle.bounds(0, 0..self.size[0]), triangle.bounds(1, 0..self.size[1]));
        if columns.is_empty() || rows.is_empty() {
            return;
        }
        let (columns, rows) = (
            columns.start / side..columns.end.div_ceil(side),
            rows.start / side..rows.end.div_ceil(side),
        );
        let is_broad = columns.len() > 1 && rows.len() > 1;
        for row in rows {
            for column in columns.clone() {
                let bin = &mut bins[(row * self.size[0].div_ceil(side) + column) as usize];
                if bin.last() != Some(&number)
                    && !(is_broad && triangle.edges([column * side, row * side]).miss_tile())
                {
                    bin.push(number);
                }
            }
        }
    }

    /// The number of a primitive within its instance, and its vertices.
    #[inline(always)]
    pub(super) fn primitive(&self, number: u32) -> (u32, [usize; 3]) {
        self.mesh.primitive(number, self.primitives_each)
    }

    /// Visits the triangles of a primitive that are not culled, and says whether each faces front.
    #[inline(always)]
    pub(super) fn triangles(&self, vertices: [usize; 3], mut visit: impl FnMut(&Triangle, bool)) {
        let has_sides = self.mesh.corners == 3;
        self.viewport.triangles(
            &self.mesh,
            &self.projected,
            vertices,
            #[inline(always)]
            |triangle| {
                let area = triangle.area();
                let is_front = !has_sides || (area < 0) == (self.front == Winding::Ccw);
                let is_culled =
                    has_sides && self.cull == Some(if is_front { Cull::Front } else { Cull::Back });
                if area != 0 && !is_culled {
                    visit(triangle, is_front);
                }
            },
        );
    }

    /// The number of tiles. They count row by row.
    pub fn tiles(&self) -> usize {
        self.size.iter().map(|side| (*side as usize).div_ceil(SIDE)).product()
    }

    /// The first pixel of a tile.
    pub fn corner(&self, tile: usize) -> [u32; 2] {
        let across = (self.size[0] as usize).div_ceil(SIDE);
        [tile % across, tile / across].map(|tiles| (tiles * SIDE) as u32)
    }

    /// The primitives that may touch a tile, in their order.
    pub(super) fn primitives(&self, tile: usize) -> impl Iterator<Item = u32> {
        self.bins.iter().flat_map(move |bins| &bins[tile]).copied()
    }
}
