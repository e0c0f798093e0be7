//! Meshes on the `cpu` tier, beside a plain wgpu renderer on lavapipe.
//!
//! Both keep their data and their targets from frame to frame, and clear those. The peer reads
//! nothing back while it is timed.

use std::f32::consts::TAU;

use anyhow::{Context, Result, ensure};
use typeshade::Program;
use typeshade::runtime::{
    Address, Blend, Canvas, Cull, Draw, Gpu, Runtime, Sampler, Texture, TextureFormat, Tier,
};
use wgpu::util::DeviceExt;

use super::render::{print_race, waves};
use super::timing::best_in_turns;

const SOURCE: &str = r#""use typeshade";
interface Surface { clip: builtin<"position">; normal: vec3; uv: vec2 }
declare const picture: texture_2d<f32>;
declare const soft: sampler;
@vertex export function place(@location(0) position: vec3, @location(1) normal: vec3, @location(2) uv: vec2): Surface {
  const away = 3 - position.z;
  return { clip: vec4(position.xy * 2.2, (away - 0.5) * 1.05, away), normal, uv };
}
@fragment export function paint(surface: Surface): vec4 {
  const light = max(dot(normalize(surface.normal), normalize(vec3(0.5, 0.8, 0.6))), 0);
  return vec4(textureSample(picture, soft, surface.uv).rgb * (0.3 + 0.7 * light), 0.5);
}"#;

#[derive(Clone, Copy)]
struct Scene {
    name: &'static str,
    /// The quads round the ring and round its tube.
    grid: [u32; 2],
    size: [u32; 2],
    levels: u32,
    is_blended: bool,
}

const USUAL: Scene =
    Scene { name: "mesh-100k", grid: [400, 125], size: [1024; 2], levels: 1, is_blended: false };
const SCENES: [Scene; 7] = [
    USUAL,
    Scene { name: "mesh-100k-mip-levels", levels: 11, ..USUAL },
    Scene { name: "mesh-100k-512", size: [512; 2], ..USUAL },
    Scene { name: "mesh-100k-3840x2160", size: [3840, 2160], ..USUAL },
    Scene { name: "mesh-100k-blended", is_blended: true, ..USUAL },
    Scene { name: "mesh-1m", grid: [1250, 400], ..USUAL },
    Scene { name: "mesh-1k", grid: [32, 16], ..USUAL },
];

#[derive(Default)]
struct Ring {
    positions: Vec<[f32; 3]>,
    normals: Vec<[f32; 3]>,
    uvs: Vec<[f32; 2]>,
    indices: Vec<u32>,
}

/// A tilted torus that covers about half the picture.
fn ring([around, across]: [u32; 2]) -> Ring {
    let mut ring = Ring::default();
    let tilted = |[x, y, z]: [f32; 3]| [x, 0.8 * y + 0.6 * z, 0.8 * z - 0.6 * y];
    for (row, column) in (0..=around).flat_map(|row| (0..=across).map(move |column| (row, column)))
    {
        let [u, v] = [row as f32 / around as f32, column as f32 / across as f32];
        let ((y, x), (up, out)) = ((u * TAU).sin_cos(), (v * TAU).sin_cos());
        let radius = 0.8 + 0.45 * out;
        ring.positions.push(tilted([x * radius, y * radius, 0.45 * up]));
        ring.normals.push(tilted([x * out, y * out, up]));
        ring.uvs.push([3.0 * u, v]);
        if row < around && column < across {
            let (here, next) = (row * (across + 1) + column, across + 1);
            ring.indices.extend([0, next, next + 1, 0, next + 1, 1].map(|step| here + step));
        }
    }
    ring
}

/// Gives a function that draws a frame, and with `true` reads it back.
fn peer(
    gpu: &Gpu,
    program: &Program,
    scene: Scene,
    ring: &Ring,
    picture: &Texture,
) -> impl Fn(bool) -> Result<Vec<u8>> {
    use wgpu::{
        BufferUsages as Buffer, TextureFormat as Format, TextureUsages as Usage, VertexFormat::*,
    };
    let (device, queue) = (gpu.device(), gpu.queue());
    let buffer = |contents: &[u8], usage| {
        device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents,
            usage,
        })
    };
    let attributes = [
        bytemuck::cast_slice(&ring.positions),
        bytemuck::cast_slice(&ring.normals),
        bytemuck::cast_slice(&ring.uvs),
    ]
    .map(|bytes| buffer(bytes, Buffer::VERTEX));
    let indices = buffer(bytemuck::cast_slice(&ring.indices), Buffer::INDEX);
    let described =
        |[width, height]: [u32; 2], mip_level_count, format, usage| wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage,
            view_formats: &[],
            texture_binding_view_dimension: None,
        };
    let skin =
        described([picture.size()[0]; 2], scene.levels, Format::Rgba8Unorm, Usage::TEXTURE_BINDING);
    let skin = device.create_texture_with_data(queue, &skin, Default::default(), picture.bytes());
    let [colour, depth] = [Format::Rgba8Unorm, Format::Depth32Float].map(|format| {
        device.create_texture(&described(
            scene.size,
            1,
            format,
            Usage::RENDER_ATTACHMENT | Usage::COPY_SRC,
        ))
    });
    let source = wgpu::ShaderSource::Wgsl(program.wgsl().into());
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    let formats =
        [(0, Float32x3), (1, Float32x3), (2, Float32x2)].map(|(shader_location, format)| {
            [wgpu::VertexAttribute { format, offset: 0, shader_location }]
        });
    let buffers = formats.each_ref().map(|attributes| {
        Some(wgpu::VertexBufferLayout {
            array_stride: attributes[0].format.size(),
            step_mode: Default::default(),
            attributes,
        })
    });
    let blend = scene.is_blended.then_some(wgpu::BlendState::ALPHA_BLENDING);
    let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &buffers,
        },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(wgpu::ColorTargetState { blend, ..colour.format().into() })],
        }),
        primitive: wgpu::PrimitiveState {
            cull_mode: (!scene.is_blended).then_some(wgpu::Face::Back),
            ..Default::default()
        },
        depth_stencil: (!scene.is_blended).then(|| wgpu::DepthStencilState {
            format: depth.format(),
            depth_write_enabled: Some(true),
            depth_compare: Some(wgpu::CompareFunction::LessEqual),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    });
    let sampler = device.create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u: wgpu::AddressMode::Repeat,
        address_mode_v: wgpu::AddressMode::Repeat,
        mag_filter: wgpu::FilterMode::Linear,
        min_filter: wgpu::FilterMode::Linear,
        mipmap_filter: if scene.levels > 1 {
            wgpu::MipmapFilterMode::Linear
        } else {
            wgpu::MipmapFilterMode::Nearest
        },
        ..Default::default()
    });
    let [skin, colour_view, depth_view] =
        [&skin, &colour, &depth].map(|texture| texture.create_view(&Default::default()));
    let entries = [
        (0, wgpu::BindingResource::TextureView(&skin)),
        (1, wgpu::BindingResource::Sampler(&sampler)),
    ]
    .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource });
    let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &pipeline.get_bind_group_layout(0),
        entries: &entries,
    });
    move |reads| {
        let mut encoder = device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &colour_view,
                depth_slice: None,
                resolve_target: None,
                ops: Default::default(),
            })],
            depth_stencil_attachment: (!scene.is_blended).then_some(
                wgpu::RenderPassDepthStencilAttachment {
                    view: &depth_view,
                    depth_ops: Some(wgpu::Operations {
                        load: wgpu::LoadOp::Clear(1.0),
                        store: wgpu::StoreOp::Discard,
                    }),
                    stencil_ops: None,
                },
            ),
            ..Default::default()
        });
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &group, &[]);
        (0..)
            .zip(&attributes)
            .for_each(|(slot, buffer)| pass.set_vertex_buffer(slot, buffer.slice(..)));
        pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint32);
        pass.draw_indexed(0..(indices.size() / 4) as u32, 0, 0..1);
        drop(pass);
        let read = reads.then(|| {
            buffer(
                &vec![0; (4 * scene.size[0] * scene.size[1]) as usize],
                Buffer::COPY_DST | Buffer::MAP_READ,
            )
        });
        if let Some(buffer) = &read {
            let layout = wgpu::TexelCopyBufferLayout {
                bytes_per_row: Some(4 * scene.size[0]),
                ..Default::default()
            };
            encoder.copy_texture_to_buffer(
                colour.as_image_copy(),
                wgpu::TexelCopyBufferInfo { buffer, layout },
                colour.size(),
            );
            encoder.map_buffer_on_submit(buffer, wgpu::MapMode::Read, .., drop);
        }
        queue.submit([encoder.finish()]);
        device.poll(wgpu::PollType::wait_indefinitely())?;
        read.map_or(Ok(Vec::new()), |buffer| Ok(buffer.get_mapped_range(..)?.to_vec()))
    }
}

pub fn race(lavapipe: &Gpu, is_wanted: impl Fn(&str) -> bool) -> Result<()> {
    let (program, runtime) =
        (typeshade::compile(SOURCE, &Default::default())?, Runtime::new(Tier::Cpu));
    for scene in SCENES.into_iter().filter(|scene| is_wanted(scene.name)) {
        let (ring, picture) = (ring(scene.grid), waves(scene.levels));
        let draw = match scene.is_blended {
            true => Draw { depth: None, blends: [Some(Blend::ALPHA); _], ..Draw::default() },
            false => Draw { cull: Some(Cull::Back), ..Draw::default() },
        };
        let mut canvas =
            Canvas::new(scene.size).with_target(0, TextureFormat::Rgba8Unorm, [0.0; 4]);
        let ours = |canvas: &mut Canvas| {
            canvas.clear([0.0; 4], 1.0);
            let call = runtime
                .call(&program, "paint")
                .arg("position", &ring.positions)
                .arg("normal", &ring.normals);
            let call =
                call.arg("uv", &ring.uvs).arg("indices", &ring.indices).arg("picture", &picture);
            call.arg("soft", Sampler { address: Address::Repeat, ..Sampler::default() })
                .draw_on(canvas, &draw)?;
            Ok(())
        };
        let theirs = peer(lavapipe, &program, scene, &ring, &picture);
        ours(&mut canvas)?;
        let (own, other) = (canvas.target(0).context("it has a target")?, theirs(true)?);
        let close = own.bytes().iter().zip(&other).filter(|(a, b)| a.abs_diff(**b) <= 3).count();
        ensure!(close * 100 >= other.len() * 99, "the two pictures of {} differ", scene.name);
        print_race(
            scene.name,
            &best_in_turns(&mut [
                Box::new(|| ours(&mut canvas)),
                Box::new(|| theirs(false).map(drop)),
            ])?,
        );
    }
    Ok(())
}
