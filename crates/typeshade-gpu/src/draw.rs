//! Draws a fragment entry on a canvas.

use typeshade_ir::{FuncId, Literal};
use typeshade_passes::device::{Form, Request};
use typeshade_runtime::draw::Pass;
use typeshade_runtime::{Codec, RunOptions, Texture, TextureFormat};
use wgpu::LoadOp;

use crate::batch::Batch;
use crate::pipeline::{Bound, Stages};
use crate::pool::Dropped;
use crate::render_state::{DEPTH_FORMAT, RenderState};
use crate::shaders::Values;
use crate::textures::device_format;
use crate::{Answer, Bindings, Buffer, Gpu, GpuError, Screen, Shaders};

/// The device's copy of a target, and the one colour that it is to be cleared to if it has only one.
struct Attachment {
    view: wgpu::TextureView,
    clear: Option<[f64; 4]>,
}

impl Attachment {
    fn kept(view: &wgpu::TextureView) -> Attachment {
        Attachment { view: view.clone(), clear: None }
    }

    fn operations<V>(&self, clear: impl FnOnce([f64; 4]) -> V) -> wgpu::Operations<V> {
        wgpu::Operations {
            load: self.clear.map(clear).map_or(LoadOp::Load, LoadOp::Clear),
            store: wgpu::StoreOp::Store,
        }
    }
}

fn only_colour(texture: &Texture) -> Option<[f64; 4]> {
    let (bytes, codec) = (texture.level(0), Codec::of(texture.format()));
    let lane =
        |bits: u32| Literal::from_bits(texture.format().layout().scalar(), bits.into()).to_f64();
    bytes
        .starts_with(&bytes[codec.size()..])
        .then(|| codec.decode(&bytes[..codec.size()]).map(lane))
}

impl Gpu {
    /// `kept` is what the target holds so far. Without that, it is the depths of one draw.
    fn attach(
        &self,
        size: [u32; 2],
        format: wgpu::TextureFormat,
        kept: Option<&Texture>,
    ) -> Result<Attachment, GpuError> {
        let attachment = Attachment {
            view: self.attachment(size, format)?,
            clear: kept.map_or(Some([1.0; 4]), only_colour),
        };
        self.destroy_later(Dropped::Texture(attachment.view.texture().clone()));
        if let (Some(texture), None) = (kept, attachment.clear) {
            self.write_texels(attachment.view.texture(), texture)?;
        }
        Ok(attachment)
    }
}

impl Shaders {
    /// Draws a validated pass of a fragment entry. `vertices` holds the words of its mesh. A screen
    /// takes the place of the canvas, which then has only the same target and is left as it is.
    pub fn draw(
        &self,
        entry: FuncId,
        pass: &mut Pass<'_>,
        vertices: Option<&Buffer>,
        screen: Option<&Screen>,
        bindings: &Bindings<'_>,
        options: &RunOptions,
    ) -> Result<Answer, GpuError> {
        let (gpu, size) = (self.gpu(), pass.canvas.size());
        let state = RenderState::of(gpu, pass, self.module().function(entry))?;
        let request =
            Request { attachments: Some(state.attachments()), ..self.request(entry, Form::Entry) };
        let pipeline = self.pipeline_for(self.module(), request, Some(state.clone()), bindings)?;
        let Stages::Render(render, mesh_layout) = &pipeline.stages else {
            return Err(GpuError::Refused("only a fragment entry can be drawn".to_owned()));
        };
        let mut colours = Vec::new();
        for target in &state.targets {
            colours.resize_with(target.location as usize, || None);
            let kept = pass.canvas.target(target.location);
            colours.push(Some(match screen {
                Some(screen) => Attachment::kept(&screen.colours),
                None => gpu.attach(size, device_format(target.format), kept)?,
            }));
        }
        let depth = state.has_depth().then(|| match screen {
            Some(screen) => Ok(Attachment::kept(&screen.depths)),
            None => gpu.attach(size, DEPTH_FORMAT, pass.depth_test().and(pass.canvas.depth())),
        });
        let depth = depth.transpose()?;
        let record = |batch: &mut Batch<'_>, bound: &mut Bound<'_>| {
            let (group, mut corners, mut instances) = (bound.group(gpu), 3, 1);
            let mesh = pass.mesh.zip(vertices).zip(mesh_layout.as_ref()).map(
                |((mesh, vertices), layout)| {
                    (corners, instances) = (mesh.indices.len() as u32, mesh.instances);
                    let indices = batch.storage(bytemuck::cast_slice(if corners == 0 {
                        &[0]
                    } else {
                        mesh.indices
                    }));
                    let counts =
                        batch.uniform(bytemuck::bytes_of(&[mesh.vertices, mesh.primitives_each()]));
                    gpu.bind_group(
                        layout,
                        [vertices.slice().binding(), indices.binding(), counts.binding()],
                    )
                },
            );
            let colours = Vec::from_iter(colours.iter().map(|colour| {
                colour.as_ref().map(|colour| wgpu::RenderPassColorAttachment {
                    view: &colour.view,
                    depth_slice: None,
                    resolve_target: None,
                    ops: colour.operations(|[r, g, b, a]| wgpu::Color { r, g, b, a }),
                })
            }));
            let mut commands = batch.encoder().begin_render_pass(&wgpu::RenderPassDescriptor {
                color_attachments: &colours,
                depth_stencil_attachment: depth.as_ref().map(|depth| {
                    wgpu::RenderPassDepthStencilAttachment {
                        view: &depth.view,
                        depth_ops: Some(depth.operations(|[depth, ..]| depth as f32)),
                        stencil_ops: None,
                    }
                }),
                ..Default::default()
            });
            commands.set_pipeline(render);
            commands.set_bind_group(0, &group, &[]);
            mesh.inspect(|mesh| commands.set_bind_group(1, mesh, &[]));
            commands.draw(0..corners, 0..instances);
            Ok(None)
        };
        let answer = self.run(&pipeline, bindings, options, record, Values::None)?;
        if screen.is_some() {
            return Ok(answer);
        }
        let planes = pass.canvas.planes(&state.targets, state.depth.is_some());
        let formats =
            state.targets.iter().map(|target| target.format).chain([TextureFormat::R32Float]);
        for ((words, format), attachment) in
            planes.into_iter().zip(formats).zip(colours.iter().flatten().chain(&depth))
        {
            gpu.read_texels(
                attachment.view.texture(),
                (0, format),
                bytemuck::cast_slice_mut(words),
                &options.cancel,
            )?;
        }
        Ok(answer)
    }
}
