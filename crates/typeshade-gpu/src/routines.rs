//! Shaders that are written in WGSL, and that every module on a device shares.

use crate::Gpu;
use crate::batch::Batch;
use crate::layout::{buffer_type, group_layout};
use crate::pool::{Routines, Slice};

impl<const N: usize> Routines<N> {
    pub fn new(gpu: &Gpu, text: &str, buffers: usize, names: [&str; N]) -> Routines<N> {
        let mut types =
            vec![buffer_type(wgpu::BufferBindingType::Storage { read_only: false }); buffers];
        types.push(buffer_type(wgpu::BufferBindingType::Uniform));
        let (layout, whole) = group_layout(gpu.device(), wgpu::ShaderStages::COMPUTE, &types);
        let module = gpu.shader_module(&unrolled(text));
        Routines {
            layout,
            entries: names.map(|entry| gpu.compute_pipeline(&whole, &module, entry, &[], false)),
        }
    }

    pub fn bind(
        &self,
        batch: &mut Batch<'_>,
        buffers: &[&Slice],
        job: [u32; 4],
    ) -> wgpu::BindGroup {
        let job = batch.uniform(bytemuck::bytes_of(&job));
        let slices: Vec<_> = buffers.iter().copied().cloned().chain([job]).collect();
        let gpu = batch.gpu;
        gpu.0.pool.group((self.layout.clone(), slices.clone()), || {
            gpu.bind_group(&self.layout, slices.iter().map(Slice::binding))
        })
    }
}

/// Writes out each loop of the form `for (var at = 0u; at < 8u; at++) {`, whose text must be indented.
/// naga gives a loop a guard that keeps drivers from doing so, and local arrays then leave the registers.
fn unrolled(text: &str) -> String {
    let mut lines = text.lines();
    let mut out = String::new();
    while let Some(line) = lines.next() {
        let header = line.split_once("for (var ").and_then(|(indent, header)| {
            let (counter, rest) = header.split_once(" = 0u; ")?;
            let trips = rest.split_once("< ")?.1.split_once("u;")?.0.parse::<u32>().ok()?;
            Some((indent, counter, trips))
        });
        let Some((indent, counter, trips)) = header else {
            out.extend([line, "\n"]);
            continue;
        };
        let body = Vec::from_iter(
            lines.by_ref().take_while(|line| line.strip_prefix(indent) != Some("}")),
        )
        .join("\n");
        out.extend((0..trips).map(|trip| format!("{{\nconst {counter} = {trip}u;\n{body}\n}}\n")));
    }
    out
}
