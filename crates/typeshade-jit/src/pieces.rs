//! Cuts the positions of a job into pieces, and runs them.

use std::ops::{ControlFlow, Range};
use std::sync::atomic::Ordering;

use typeshade_runtime::draw::{Raster, Shade, TILE_PIXELS, Tile};
use typeshade_runtime::{Turn, tree};

use crate::bind::Owned;
use crate::drive::Drive;
use crate::fast::{Bulk, Fast, Situation, Trouble};
use crate::mode::REDUCING_SPAN;
use crate::reduce::Partials;
use crate::spread::{Spread, Work};
use crate::width::WIDEST;
use crate::worker::Worker;

/// A row of up to so many positions is one piece, if there are enough rows for all threads.
const LONGEST_ROW: u32 = 4096;
/// The pieces that each thread should get.
const PIECES_EACH: u64 = 4;
/// The bytes of buffers from which a job is [`Bulk::Large`], and [`Bulk::Vast`].
const LARGE_BYTES: u64 = 2 << 20;
const VAST_BYTES: u64 = 32 << 20;

/// Draws a tile with the best instructions that may be used. No pixel depends on them.
fn draw_tile(tile: &mut Tile<'_, '_>, number: usize, shade: Shade<'_>) -> ControlFlow<()> {
    #[cfg(target_arch = "x86_64")]
    if crate::InstructionSet::widest() >= crate::InstructionSet::Avx2 {
        #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt")]
        fn with_avx2(tile: &mut Tile<'_, '_>, number: usize, shade: Shade<'_>) -> ControlFlow<()> {
            tile.draw(number, shade)
        }
        // SAFETY: that instruction set is available only with these features.
        return unsafe { with_avx2(tile, number, shade) };
    }
    tile.draw(number, shade)
}

#[derive(Clone, Copy)]
enum Cut<'a, 'c> {
    /// Each row of a grid is cut into spans of so many positions.
    Spans { span: u32, extents: [u32; 3], partials: Option<&'a Partials> },
    /// Each cell of a grid is a workgroup of so many invocations.
    Workgroups(u32),
    /// Each tile of a draw is a piece.
    Tiles(&'a Raster<'c>),
}

/// Only the unsafe methods of [`Drive`] make one, and their callers vouch for it.
struct Pieces<'a, 'c> {
    drive: &'a Drive<'a>,
    grid: [u32; 3],
    cut: Cut<'a, 'c>,
    count: u64,
    /// What the whole job adds to the host's measure of progress.
    progress: u64,
}

impl<'a> Drive<'a> {
    /// Runs a grid of positions.
    ///
    /// # Safety
    ///
    /// The grid and the extents are those of the job, whose mode is neither a call nor workgroups.
    /// There are partials if the job reduces.
    pub unsafe fn rows(
        &'a self,
        grid: [u32; 3],
        extents: [u32; 3],
        progress: u64,
        partials: Option<&'a Partials>,
    ) {
        let [across, down, deep] = grid;
        let rows = u64::from(down) * u64::from(deep);
        if rows == 0 || across == 0 {
            return;
        }
        let width = self.shared.compiled.width;
        let shares = if self.threads > 1 { (PIECES_EACH * self.threads).div_ceil(rows) } else { 1 };
        let share = (u64::from(across) / shares).clamp(width.min(across).into(), WIDEST.into());
        // An invocation that never ends holds back the events of its batch (Rule 11.9).
        let widest = (1 << share.ilog2()).min(if self.logs { width } else { WIDEST });
        let span = match partials {
            Some(_) => tree::BLOCK as u32,
            None if across <= LONGEST_ROW && rows >= PIECES_EACH * self.threads => across,
            None => widest.max(width),
        };
        let count = u64::from(across.div_ceil(span)) * rows;
        let cut = Cut::Spans { span, extents, partials };
        Pieces { drive: self, grid, cut, count, progress }.spread(span.min(across), widest);
    }

    /// # Safety
    ///
    /// As for [`Worker::run_workgroup`].
    pub unsafe fn workgroups(&'a self, grid: [u32; 3], count: u64, invocations: u32) {
        let cut = Cut::Workgroups(invocations);
        Pieces { drive: self, grid, cut, count, progress: count }.spread(invocations, 0);
    }

    /// # Safety
    ///
    /// The raster is for the shading of the code.
    pub unsafe fn tiles(&'a self, raster: &'a Raster<'_>, height: u32) {
        let pieces = Pieces {
            drive: self,
            grid: [0; 3],
            cut: Cut::Tiles(raster),
            count: raster.tiles() as u64,
            progress: height.into(),
        };
        // What a list leaves of a wider batch would be much of a small list.
        pieces.spread(TILE_PIXELS as u32, 4 * self.shared.compiled.width);
    }

    /// Whether the work from a place on can no longer be seen.
    fn is_needless(&self, first: u32, place: [u32; 6]) -> bool {
        let turn = || Turn::of(self.shared.compiled.id_at(first, 0, place));
        self.shared.is_cancelled() || self.shared.first_trap().is_some_and(|trap| trap < turn())
    }
}

impl<'a, 'c> Pieces<'a, 'c> {
    fn spread(&self, positions_each: u32, widest: u32) {
        let Drive { shared, bound, threads, logs, .. } = self.drive;
        let tuner = &shared.compiled.tuner;
        let tellings = tuner.seed.iter().flat_map(|seed| &seed.tellings);
        let facts = tellings.map(|telling| telling.fact(bound.input(telling.input))).collect();
        let bytes: u64 = bound.buffers().iter().map(|buffer| 4 * u64::from(buffer.words)).sum();
        let bulk = match bytes {
            ..LARGE_BYTES => Bulk::Cached,
            LARGE_BYTES..VAST_BYTES => Bulk::Large,
            _ => Bulk::Vast,
        };
        let spread = Spread {
            session: tuner.begin(Situation { facts, widest, bulk }),
            pieces: self.count,
            positions_each: positions_each.into(),
            threads: *threads,
            is_ordered: *logs,
            has_loops: shared.compiled.has_loops || shared.compiled.mode.is_tiled(),
        };
        spread.run(self);
    }

    /// The y and z of a row.
    fn row(&self, row: u64) -> [u32; 2] {
        let down = u64::from(self.grid[1]);
        [(row % down) as u32, (row / down) as u32]
    }

    fn spans(
        &self,
        worker: &mut Worker<'a>,
        fast: Option<&Fast>,
        mut pieces: Range<u64>,
    ) -> Option<Trouble> {
        let Cut::Spans { span, extents, partials } = self.cut else { unreachable!("it has spans") };
        let [across, down, _] = self.grid;
        let in_row = u64::from(across.div_ceil(span));
        let most = if partials.is_some() { (REDUCING_SPAN / span).into() } else { in_row };
        let rows_at_once = self.drive.shared.compiled.mode.rows_at_once();
        let mut trouble = Trouble::default();
        while !pieces.is_empty() {
            let (column, [y, z]) = (pieces.start % in_row, self.row(pieces.start / in_row));
            let left = pieces.end - pieces.start;
            let columns = left.min(in_row - column).min(most);
            let rows = if columns == in_row { (left / in_row).min((down - y).into()) } else { 1 };
            pieces.start += columns * rows;
            let [first, end] = [column, column + columns]
                .map(|at| (at * u64::from(span)).min(across.into()) as u32);
            let place = [first, y * rows_at_once, z, extents[0], extents[1], extents[2]];
            if self.drive.is_needless(first, place) {
                return None;
            }
            let rows_end = (y + rows as u32).saturating_mul(rows_at_once);
            // SAFETY: the spans lie in the grid, and with reductions the output has room for one.
            // The tuner gave the fast code for the facts of these bindings.
            trouble |= unsafe { worker.run(fast, place, end, rows_end) };
            if let Some(partials) = partials {
                worker.with_own(Owned::Contributions, |run| partials.fold_span(run, first..end));
            }
        }
        Some(trouble)
    }

    fn tile(
        &self,
        worker: &mut Worker<'a>,
        tile: &mut Tile<'a, 'c>,
        fast: Option<&Fast>,
        piece: u64,
    ) -> Option<Trouble> {
        let Cut::Tiles(raster) = self.cut else { unreachable!("it has tiles") };
        let [left, top] = raster.corner(piece as usize);
        let mut trouble = Trouble::default();
        let drawn = draw_tile(tile, piece as usize, &mut |fragments| {
            if self.drive.is_needless(left, [0, top, 0, 0, 0, 0]) {
                return ControlFlow::Break(());
            }
            // SAFETY: the tuner gave the fast code for the facts of these bindings.
            trouble |= unsafe { worker.shade(fast, fragments) };
            ControlFlow::Continue(())
        });
        drawn.is_continue().then_some(trouble)
    }

    fn workgroup(&self, worker: &mut Worker<'a>, piece: u64, invocations: u32) -> Option<()> {
        let [across, down, deep] = self.grid;
        let [y, z] = self.row(piece / u64::from(across));
        let place = [(piece % u64::from(across)) as u32, y, z, across, down, deep];
        // SAFETY: whoever made this promises it.
        let run = || unsafe { worker.run_workgroup(place, invocations, self.drive.frames) };
        (!self.drive.is_needless(0, place)).then(run)
    }
}

impl<'a, 'c> Work for Pieces<'a, 'c> {
    type Hands = (Worker<'a>, Option<Tile<'a, 'c>>);

    fn start(&self) -> Self::Hands {
        (self.drive.worker(), None)
    }

    fn run(
        &self,
        (worker, tile): &mut Self::Hands,
        fast: Option<&Fast>,
        pieces: Range<u64>,
    ) -> Option<Trouble> {
        let shared = &self.drive.shared;
        // Even an empty tile takes as long as some fragments.
        worker.shaded = 16 * (pieces.end - pieces.start);
        let trouble = shared.compiled.with_stack(fast, || match self.cut {
            Cut::Spans { .. } => self.spans(worker, fast, pieces.clone()),
            Cut::Workgroups(invocations) => pieces
                .clone()
                .try_for_each(|piece| self.workgroup(worker, piece, invocations))
                .map(|()| Trouble::default()),
            Cut::Tiles(raster) => {
                pieces.clone().try_fold(Trouble::default(), |mut trouble, piece| {
                    trouble |= self.tile(
                        worker,
                        tile.get_or_insert_with(|| Tile::new(raster)),
                        fast,
                        piece,
                    )?;
                    Some(trouble)
                })
            }
        })?;
        let before = |piece: u64| {
            (u128::from(piece) * u128::from(self.progress) / u128::from(self.count)) as u64
        };
        shared
            .cancel
            .progress()
            .fetch_add(before(pieces.end) - before(pieces.start), Ordering::Relaxed);
        Some(trouble)
    }

    fn positions(&self, (worker, tile): &Self::Hands) -> Option<u64> {
        tile.as_ref().map(|_| worker.shaded)
    }

    fn finish(&self, (worker, _): Self::Hands) {
        let own = worker.finish();
        if self.drive.logs || self.drive.shared.first_trap().is_some() {
            self.drive.report().merge(own);
        }
    }
}
