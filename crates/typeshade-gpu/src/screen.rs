//! A picture that stays on the device from draw to draw.

use std::sync::Arc;

use typeshade_ir::Dimension;
use typeshade_runtime::TextureFormat;
use wgpu::{LoadOp, Operations, StoreOp, TextureUsages as Usage};

use crate::disposal::Disposal;
use crate::render_state::DEPTH_FORMAT;
use crate::textures::device_format;
use crate::{Gpu, GpuError};

/// Colours and depths that stand in for those of a canvas, so that a draw reads nothing back.
/// Clones share them.
#[derive(Clone, Debug)]
pub struct Screen {
    gpu: Gpu,
    pub(crate) colours: wgpu::TextureView,
    pub(crate) depths: wgpu::TextureView,
    _disposals: Arc<[Disposal; 2]>,
}

impl Screen {
    /// The format of its colours, which are the target at location 0.
    pub const FORMAT: TextureFormat = TextureFormat::Rgba8Unorm;

    /// A screen of a width and height, which is yet to be cleared.
    pub fn new(gpu: &Gpu, size: [u32; 2]) -> Result<Screen, GpuError> {
        let colours = gpu.attachment(size, device_format(Screen::FORMAT))?;
        let depths = gpu.attachment(size, DEPTH_FORMAT)?;
        let disposals = [&colours, &depths].map(|view| Disposal::of(gpu, view.texture()));
        Ok(Screen { gpu: gpu.clone(), colours, depths, _disposals: Arc::new(disposals) })
    }

    /// Its colours, which can be copied from.
    pub fn texture(&self) -> &wgpu::Texture {
        self.colours.texture()
    }

    /// Starts a new frame.
    pub fn clear(&self, [r, g, b, a]: [f64; 4], depth: f32) -> Result<(), GpuError> {
        let colours = wgpu::RenderPassColorAttachment {
            view: &self.colours,
            depth_slice: None,
            resolve_target: None,
            ops: cleared_to(wgpu::Color { r, g, b, a }),
        };
        self.gpu.defer(|batch| {
            batch.encoder().begin_render_pass(&wgpu::RenderPassDescriptor {
                color_attachments: &[Some(colours)],
                depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                    view: &self.depths,
                    depth_ops: Some(cleared_to(depth)),
                    stencil_ops: None,
                }),
                ..Default::default()
            });
            Ok(())
        })
    }
}

fn cleared_to<V>(value: V) -> Operations<V> {
    Operations { load: LoadOp::Clear(value), store: StoreOp::Store }
}

impl Gpu {
    /// A texture to draw on.
    pub(crate) fn attachment(
        &self,
        [width, height]: [u32; 2],
        format: wgpu::TextureFormat,
    ) -> Result<wgpu::TextureView, GpuError> {
        let usage = Usage::RENDER_ATTACHMENT | Usage::COPY_SRC | Usage::COPY_DST;
        let shape = ([width, height, 1], 1);
        self.guarded(|| {
            let texture =
                self.create_texture("the picture", shape, Dimension::D2, format, usage)?;
            Ok(texture.create_view(&Default::default()))
        })
    }
}
