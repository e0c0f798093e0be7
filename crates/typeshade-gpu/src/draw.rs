//! Draws one triangle that covers a whole target.

use typeshade_ir::{Dimension, Scalar, Type};
use typeshade_runtime::Texture;
use wgpu::TextureFormat as Format;

use crate::Gpu;
use crate::batch::Batch;
use crate::image::DeviceTexture;
use crate::layout::{buffer_type, group_layout};

/// It winds counter-clockwise, so that it faces front.
const TRIANGLE: &str = "
@vertex fn cover(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
  return vec4f(f32(corner & 1u) * 4.0 - 1.0, f32(corner >> 1u) * 4.0 - 1.0, 0.0, 1.0);
}";

/// Gives each pixel of a target its depth from a buffer of depths.
const FILL_DEPTHS: &str = "
@group(0) @binding(0) var<storage> depths: array<f32>;
@group(0) @binding(1) var<uniform> width: u32;
@fragment fn fill(@builtin(position) at: vec4f) -> @builtin(frag_depth) f32 {
  return depths[u32(at.y) * width + u32(at.x)];
}";

/// The formats of the colour and the depth that a fragment entry writes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Targets {
    pub colour: Option<Format>,
    pub depth: Option<Format>,
}

/// The format that holds a colour of a type exactly.
pub(crate) fn colour_format(ty: &Type) -> Option<Format> {
    use Format::*;
    let (lanes, scalar) = ty.lanes()?;
    let formats = match scalar {
        Scalar::I32 => [R32Sint, Rg32Sint, Rgba32Sint],
        Scalar::U32 => [R32Uint, Rg32Uint, Rgba32Uint],
        _ => [R32Float, Rg32Float, Rgba32Float],
    };
    [1, 2, 4].iter().position(|held| *held == lanes).map(|at| formats[at])
}

impl Gpu {
    pub(crate) fn covering_pipeline(
        &self,
        layout: &wgpu::PipelineLayout,
        (module, entry): (&wgpu::ShaderModule, &str),
        constants: &[(&str, f64)],
        targets: Targets,
    ) -> wgpu::RenderPipeline {
        self.device().create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(entry),
            layout: Some(layout),
            vertex: wgpu::VertexState {
                module: &self.shader_module(TRIANGLE),
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[],
            },
            primitive: Default::default(),
            depth_stencil: targets.depth.map(|format| wgpu::DepthStencilState {
                format,
                depth_write_enabled: Some(true),
                depth_compare: Some(wgpu::CompareFunction::Always),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: Default::default(),
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: Some(entry),
                compilation_options: wgpu::PipelineCompilationOptions {
                    constants,
                    ..Default::default()
                },
                targets: &[targets.colour.map(Into::into)],
            }),
            multiview_mask: None,
            cache: None,
        })
    }
}

impl Batch<'_> {
    /// Clears the targets to opaque black and covers them.
    pub fn cover(
        &mut self,
        pipeline: &wgpu::RenderPipeline,
        group: &wgpu::BindGroup,
        [colour, depth]: [Option<&wgpu::TextureView>; 2],
    ) {
        let store = wgpu::StoreOp::Store;
        let mut pass = self.encoder().begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[colour.map(|view| wgpu::RenderPassColorAttachment {
                view,
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color::BLACK), store },
            })],
            depth_stencil_attachment: depth.map(|view| wgpu::RenderPassDepthStencilAttachment {
                view,
                depth_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Clear(1.0), store }),
                stencil_ops: None,
            }),
            ..Default::default()
        });
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, group, &[]);
        pass.draw(0..3, 0..1);
    }

    /// Fills a depth texture with a host's of `r32float`, layer by layer.
    pub fn draw_depths(&mut self, image: &DeviceTexture, texture: &Texture, dimension: Dimension) {
        let gpu = self.gpu;
        let module = gpu.shader_module(FILL_DEPTHS);
        let types = [
            wgpu::BufferBindingType::Storage { read_only: true },
            wgpu::BufferBindingType::Uniform,
        ];
        let (layout, whole) =
            group_layout(gpu.device(), wgpu::ShaderStages::FRAGMENT, &types.map(buffer_type));
        let targets = Targets { colour: None, depth: Some(image.texture.format()) };
        let pipeline = gpu.covering_pipeline(&whole, (&module, "fill"), &[], targets);
        for level in 0..texture.level_count() {
            let [width, height, _] = texture.level_size(dimension, level);
            let layers = texture.level(level).chunks(4 * width as usize * height as usize);
            for (layer, depths) in (0..).zip(layers) {
                let view = image.texture.create_view(&wgpu::TextureViewDescriptor {
                    dimension: Some(wgpu::TextureViewDimension::D2),
                    base_mip_level: level as u32,
                    mip_level_count: Some(1),
                    base_array_layer: layer,
                    array_layer_count: Some(1),
                    ..Default::default()
                });
                let depths = self.storage(depths);
                let width = self.uniform(&width.to_ne_bytes());
                let group = gpu.bind_group(&layout, [depths.binding(), width.binding()]);
                self.cover(&pipeline, &group, [None, Some(&view)]);
            }
        }
    }
}
