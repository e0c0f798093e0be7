//! wgpu's descriptions of bindings and pipelines.

use typeshade_ir::*;
use wgpu::{BindingType, BufferBindingType, TextureSampleType};

use crate::batch::Batch;
use crate::handles::{Handles, Need};
use crate::textures::{device_format, view_dimension};
use crate::{Gpu, GpuError};

pub(crate) fn buffer_type(ty: BufferBindingType) -> BindingType {
    BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None }
}

/// How wgpu describes a resource.
pub(crate) fn binding_type(global: &Global, writable: bool, handles: &Handles) -> BindingType {
    use wgpu::SamplerBindingType::*;
    let Need { bound: texture, filtered, .. } = match (handles.need(global.id), &global.ty) {
        (Some(need), _) => need,
        (_, Type::Sampler { comparison: true }) => return BindingType::Sampler(Comparison),
        (_, Type::Sampler { .. }) if handles.blends(global.id) => {
            return BindingType::Sampler(Filtering);
        }
        (_, Type::Sampler { .. }) => return BindingType::Sampler(NonFiltering),
        _ if global.kind == GlobalKind::Uniform => return buffer_type(BufferBindingType::Uniform),
        _ => return buffer_type(BufferBindingType::Storage { read_only: !writable }),
    };
    let view_dimension = view_dimension(texture.dimension);
    let sample_type = match texture.class {
        TextureClass::Storage(format, access) => {
            use wgpu::StorageTextureAccess::*;
            let access = [ReadOnly, WriteOnly, ReadWrite][access as usize];
            return BindingType::StorageTexture {
                access,
                format: device_format(format.into()),
                view_dimension,
            };
        }
        TextureClass::Depth => TextureSampleType::Depth,
        TextureClass::Sampled(Scalar::I32) => TextureSampleType::Sint,
        TextureClass::Sampled(Scalar::U32) => TextureSampleType::Uint,
        TextureClass::Sampled(_) => TextureSampleType::Float { filterable: filtered },
    };
    BindingType::Texture { sample_type, view_dimension, multisampled: false }
}

/// The layouts of a pipeline with one bind group, whose bindings are numbered from 0.
pub(crate) fn group_layout(
    device: &wgpu::Device,
    visibility: wgpu::ShaderStages,
    types: &[BindingType],
) -> (wgpu::BindGroupLayout, wgpu::PipelineLayout) {
    let entry = |(binding, ty): (u32, &BindingType)| wgpu::BindGroupLayoutEntry {
        binding,
        visibility,
        ty: *ty,
        count: None,
    };
    let entries: Vec<_> = (0..).zip(types).map(entry).collect();
    let group = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: None,
        entries: &entries,
    });
    let descriptor = wgpu::PipelineLayoutDescriptor {
        bind_group_layouts: &[Some(&group)],
        ..Default::default()
    };
    let whole = device.create_pipeline_layout(&descriptor);
    (group, whole)
}

impl Gpu {
    pub(crate) fn compute_pipeline(
        &self,
        layout: &wgpu::PipelineLayout,
        module: &wgpu::ShaderModule,
        entry: &str,
        constants: &[(&str, f64)],
        zero_initialize_workgroup_memory: bool,
    ) -> wgpu::ComputePipeline {
        self.device().create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(entry),
            layout: Some(layout),
            module,
            entry_point: Some(entry),
            compilation_options: wgpu::PipelineCompilationOptions {
                constants,
                zero_initialize_workgroup_memory,
            },
            cache: None,
        })
    }

    pub(crate) fn bind_group<'a>(
        &self,
        layout: &wgpu::BindGroupLayout,
        resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>,
    ) -> wgpu::BindGroup {
        let entries: Vec<_> = (0..)
            .zip(resources)
            .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource })
            .collect();
        self.device().create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout,
            entries: &entries,
        })
    }

    pub(crate) fn check_workgroups(&self, workgroups: &[u32]) -> Result<(), GpuError> {
        let most = workgroups.iter().copied().max().unwrap_or(0);
        let allowed = self.0.limits.max_compute_workgroups_per_dimension;
        GpuError::check(most, allowed, || "the number of workgroups along one axis".to_owned())
    }

    /// A dispatch of at least so many workgroups, which spills into y when x is full.
    pub(crate) fn spill(&self, groups: u32) -> [u32; 3] {
        let rows = groups.div_ceil(self.0.limits.max_compute_workgroups_per_dimension).max(1);
        [groups.div_ceil(rows), rows, 1]
    }
}

impl Batch<'_> {
    pub fn dispatch(
        &mut self,
        pipeline: &wgpu::ComputePipeline,
        group: &wgpu::BindGroup,
        grid: [u32; 3],
    ) {
        self.dispatch_all([(pipeline, group, grid)]);
    }

    /// Records dispatches that each see the writes of those before.
    pub fn dispatch_all<'a>(
        &mut self,
        dispatches: impl IntoIterator<Item = (&'a wgpu::ComputePipeline, &'a wgpu::BindGroup, [u32; 3])>,
    ) {
        let pass = self.pass();
        for (pipeline, group, [x, y, z]) in dispatches {
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, group, &[]);
            pass.dispatch_workgroups(x, y, z);
        }
    }
}
