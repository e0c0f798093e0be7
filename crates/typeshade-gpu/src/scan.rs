//! The scan that gives a kernel loop its running totals, and puts its pushes in sequential order.

use typeshade_ir::{Combine, Literal, Scalar};
use typeshade_runtime::Cancel;

use crate::batch::Batch;
use crate::pool::{Routines, Slice};
use crate::{Buffer, GpuError};

/// The counts that one workgroup takes.
const TILE: u64 = 1024;

impl Batch<'_> {
    /// Scans one level and those above it, and gives the word that will hold the end.
    pub fn scan(&mut self, counts: &Slice, first: Literal, combine: Combine) -> Slice {
        let gpu = self.gpu;
        let routines = gpu
            .0
            .scan
            .get_or_init(|| Routines::new(gpu, include_str!("scan.wgsl"), 2, ["scan", "spread"]));
        let [scan, spread] = &routines.entries;
        let groups = (counts.size / 4).div_ceil(TILE);
        let totals = self.scratch(groups * 4, 0);
        let neutral = combine.neutral(first.scalar());
        let start = if groups == 1 { first } else { neutral };
        let sign = u32::from(first.scalar() == Scalar::I32) << 31;
        let job = [start.bits() as u32, neutral.bits() as u32, combine as u32, sign];
        let group = routines.bind(self, &[counts, &totals], job);
        let grid = gpu.spill(groups as u32);
        self.dispatch(scan, &group, grid);
        if groups == 1 {
            return totals;
        }
        let end = self.scan(&totals, first, combine);
        self.dispatch(spread, &group, grid);
        end
    }
}

impl Buffer {
    /// Replaces each integer by `first` combined with all those before it, and gives the bits of the end.
    pub fn scan(&self, first: Literal, combine: Combine, cancel: &Cancel) -> Result<u32, GpuError> {
        let end = self.gpu.defer(|batch| {
            let end = batch.scan(&self.slice(), first, combine);
            Ok(batch.read(&end))
        })?;
        end.wait(cancel, bytemuck::pod_read_unaligned)
    }
}
