//! The prefix sum that puts a kernel loop's pushes in sequential order.

use typeshade_runtime::Cancel;

use crate::batch::Batch;
use crate::device::ScanPipelines;
use crate::layout::{buffer_type, group_layout};
use crate::pool::Slice;
use crate::{Buffer, Gpu, GpuError};

/// The counts that one workgroup takes.
const TILE: u64 = 1024;

impl ScanPipelines {
    fn new(gpu: &Gpu) -> ScanPipelines {
        let written = buffer_type(wgpu::BufferBindingType::Storage { read_only: false });
        let types = [written, written, buffer_type(wgpu::BufferBindingType::Uniform)];
        let (layout, whole) = group_layout(gpu.device(), wgpu::ShaderStages::COMPUTE, &types);
        let module = gpu.device().create_shader_module(wgpu::include_wgsl!("scan.wgsl"));
        let [scan, spread] = ["scan", "spread"]
            .map(|entry| gpu.compute_pipeline(&whole, &module, entry, &[], false));
        ScanPipelines { layout, scan, spread }
    }

    /// Scans one level and those above it, and gives the word that will hold the end.
    fn record(&self, batch: &mut Batch<'_>, counts: &Slice, first: u32) -> Slice {
        let groups = (counts.size / 4).div_ceil(TILE);
        let totals = batch.scratch(groups * 4, 0);
        let added = batch.uniform(&if groups == 1 { first } else { 0 }.to_ne_bytes());
        let group =
            batch.gpu.bind_group(&self.layout, [counts, &totals, &added].map(Slice::binding));
        let grid = batch.gpu.spill(groups as u32);
        batch.dispatch(&self.scan, &group, grid);
        if groups == 1 {
            return totals;
        }
        let end = self.record(batch, &totals, first);
        batch.dispatch(&self.spread, &group, grid);
        end
    }
}

impl Buffer {
    /// Replaces each `u32` by `first` plus all those before it, and gives the end.
    pub fn scan(&self, first: u32, cancel: &Cancel) -> Result<u32, GpuError> {
        let (end, _) = self.gpu.batch(|batch| {
            let end = self.gpu.0.scan.get_or_init(|| ScanPipelines::new(&self.gpu)).record(
                batch,
                &self.slice(),
                first,
            );
            Ok(batch.read(&end))
        })?;
        end.wait(cancel, bytemuck::pod_read_unaligned)
    }
}
