//! Moves texels between the host and a device's texture, a strip of rows at a time.

use std::ops::Range;

use typeshade_runtime::draw::DepthTest;
use typeshade_runtime::{Cancel, Codec, Compare, Texture, TextureFormat};

use crate::batch::Batch;
use crate::layout::{buffer_type, group_layout};
use crate::render_state::RenderState;
use crate::transfer::TRANSFER;
use crate::{Gpu, GpuError};

/// Gives each pixel of a target its depth from a buffer of depths.
const FILL_DEPTHS: &str = "
@group(0) @binding(0) var<storage> depths: array<f32>;
@group(0) @binding(1) var<uniform> width: u32;
@fragment fn fill(@builtin(position) at: vec4f) -> @builtin(frag_depth) f32 {
  return depths[u32(at.y) * width + u32(at.x)];
}";

/// Some rows of one level, which one copy moves.
struct Strip {
    level: u32,
    origin: wgpu::Origin3d,
    extent: wgpu::Extent3d,
    /// Its part of the level's bytes on the host.
    bytes: Range<usize>,
    /// The bytes of a row there, and from one row to the next in a buffer.
    row: usize,
    pitch: usize,
}

/// A strip has whole layers, or else rows of one. Depths are only copied in whole layers.
fn strips(image: &wgpu::Texture, level: u32, format: TextureFormat) -> Vec<Strip> {
    let wgpu::Extent3d { width, height, depth_or_array_layers: depth } =
        image.size().mip_level_size(level, image.dimension());
    let row = width as usize * Codec::of(format).size();
    let pitch = row.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT as usize);
    let most =
        (TRANSFER / pitch).max(if image.format().has_depth_aspect() { height as usize } else { 1 })
            as u32;
    let (rows, layers) = (most.min(height), (most / height).max(1));
    let strip = |z: u32, y: u32| {
        let extent = wgpu::Extent3d {
            width,
            height: rows.min(height - y),
            depth_or_array_layers: layers.min(depth - z),
        };
        let start = (z as usize * height as usize + y as usize) * row;
        let bytes = start..start + (extent.height * extent.depth_or_array_layers) as usize * row;
        Strip { level, origin: wgpu::Origin3d { x: 0, y, z }, extent, bytes, row, pitch }
    };
    let starts = (0..depth).step_by(layers as usize);
    starts.flat_map(|z| (0..height).step_by(rows as usize).map(move |y| strip(z, y))).collect()
}

impl Strip {
    fn in_buffer<'b>(&self, buffer: &'b wgpu::Buffer) -> wgpu::TexelCopyBufferInfo<'b> {
        let layout = wgpu::TexelCopyBufferLayout {
            offset: 0,
            bytes_per_row: Some(self.pitch as u32),
            rows_per_image: Some(self.extent.height),
        };
        wgpu::TexelCopyBufferInfo { buffer, layout }
    }

    fn in_texture<'t>(&self, image: &'t wgpu::Texture) -> wgpu::TexelCopyTextureInfo<'t> {
        wgpu::TexelCopyTextureInfo {
            mip_level: self.level,
            origin: self.origin,
            ..image.as_image_copy()
        }
    }
}

impl Gpu {
    /// Fills each level of a device's texture from a host's of the same size and format.
    pub(crate) fn write_texels(
        &self,
        image: &wgpu::Texture,
        texture: &Texture,
    ) -> Result<(), GpuError> {
        for level in 0..image.mip_level_count() {
            let bytes = texture.level(level as usize);
            if image.format().has_depth_aspect() {
                self.batch(|batch| {
                    batch.draw_depths(image, level, bytes);
                    Ok(())
                })?;
                continue;
            }
            for strip in strips(image, level, texture.format()) {
                self.batch(|batch| {
                    let from =
                        batch.stage(bytes[strip.bytes.clone()].chunks(strip.row), strip.pitch)?;
                    batch.encoder().copy_buffer_to_texture(
                        strip.in_buffer(&from.buffer),
                        strip.in_texture(image),
                        strip.extent,
                    );
                    Ok(())
                })?;
            }
        }
        Ok(())
    }

    /// Waits for all work on a texture, and copies one level to the host's bytes of it.
    pub(crate) fn read_texels(
        &self,
        image: &wgpu::Texture,
        (level, format): (u32, TextureFormat),
        bytes: &mut [u8],
        cancel: &Cancel,
    ) -> Result<(), GpuError> {
        let ask = |strip: Strip| {
            let size = (strip.bytes.len() / strip.row * strip.pitch) as u64;
            GpuError::check(size, self.0.limits.max_buffer_size, || {
                "the size of the depths in bytes".to_owned()
            })?;
            let copy = |encoder: &mut wgpu::CommandEncoder, buffer: &wgpu::Buffer| {
                encoder.copy_texture_to_buffer(
                    strip.in_texture(image),
                    strip.in_buffer(buffer),
                    strip.extent,
                )
            };
            let (reading, _) = self.batch(|batch| Ok(batch.read_with(size, copy)))?;
            Ok((strip, reading))
        };
        // Each strip is on its way while the one before it is copied.
        let mut readings = strips(image, level, format).into_iter().map(ask).peekable();
        while let Some(asked) = readings.next() {
            readings.peek();
            let (strip, reading) = asked?;
            reading.wait(cancel, |read| {
                let rows = bytes[strip.bytes].chunks_mut(strip.row).zip(read.chunks(strip.pitch));
                rows.for_each(|(row, read)| row.copy_from_slice(&read[..strip.row]));
            })?;
        }
        Ok(())
    }
}

impl Batch<'_> {
    /// Depths cannot be copied into a texture, only drawn. `bytes` holds them as `r32float`.
    fn draw_depths(&mut self, image: &wgpu::Texture, level: u32, bytes: &[u8]) {
        let gpu = self.gpu;
        let module = gpu.shader_module(FILL_DEPTHS);
        let types = [
            wgpu::BufferBindingType::Storage { read_only: true },
            wgpu::BufferBindingType::Uniform,
        ];
        let (layout, _) =
            group_layout(gpu.device(), wgpu::ShaderStages::FRAGMENT, &types.map(buffer_type));
        let depth = Some(DepthTest { compare: Compare::Always, writes: true });
        let (pipeline, _) = gpu.render_pipeline(
            &layout,
            (&module, "fill"),
            &[],
            &RenderState { depth, ..RenderState::default() },
        );
        let wgpu::Extent3d { width, height, .. } =
            image.size().mip_level_size(level, image.dimension());
        for (layer, depths) in (0..).zip(bytes.chunks(4 * width as usize * height as usize)) {
            let view = &image.create_view(&wgpu::TextureViewDescriptor {
                dimension: Some(wgpu::TextureViewDimension::D2),
                base_mip_level: level,
                mip_level_count: Some(1),
                base_array_layer: layer,
                array_layer_count: Some(1),
                ..Default::default()
            });
            let (depths, width) = (self.storage(depths), self.uniform(&width.to_ne_bytes()));
            let group = gpu.bind_group(&layout, [depths.binding(), width.binding()]);
            let depth_ops = Some(wgpu::Operations {
                load: wgpu::LoadOp::Clear(1.0),
                store: wgpu::StoreOp::Store,
            });
            let mut pass = self.encoder().begin_render_pass(&wgpu::RenderPassDescriptor {
                depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                    view,
                    depth_ops,
                    stencil_ops: None,
                }),
                ..Default::default()
            });
            pass.set_pipeline(&pipeline);
            pass.set_bind_group(0, &group, &[]);
            pass.draw(0..3, 0..1);
        }
    }
}
