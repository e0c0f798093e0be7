//! A wgpu host of its own, which takes its pipeline, its bind groups and its structs from generated
//! bindings and draws a triangle into a PNG file.
//!
//! `cargo run -p typeshade-examples --example offscreen -- triangle.png`

use std::fs::File;

use anyhow::{Context, Result};
use typeshade_examples::triangle::pipelines::place_paint::{Resources, Settings};
use typeshade_examples::triangle::{Look, Vertex};
use wgpu::util::DeviceExt;

const SIDE: u32 = 256;
const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8UnormSrgb;

fn main() -> Result<()> {
    let path = std::env::args().nth(1).context("name the PNG file to write")?;
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
    let adapter = pollster::block_on(instance.request_adapter(&Default::default()))?;
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;

    let buffer = |contents, usage| {
        device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents,
            usage,
        })
    };
    let look = Look::new(0.2, [0.9, 0.9]);
    let look = buffer(bytemuck::bytes_of(&look), wgpu::BufferUsages::UNIFORM);
    let corners = [
        Vertex::new(0.0, [1.0, 0.1, 0.0]),
        Vertex::new(2.1, [0.0, 0.8, 0.2]),
        Vertex::new(4.2, [0.1, 0.1, 1.0]),
    ];
    let corners = buffer(bytemuck::cast_slice(&corners), wgpu::BufferUsages::VERTEX);

    let pipeline = Settings::new(FORMAT).build(&device);
    let groups = pipeline.bind(&device, Resources { look: look.as_entire_buffer_binding() });
    let pixels = picture(&device, &queue, |pass| {
        pipeline.set(pass, &groups, corners.slice(..));
        pass.draw(0..3, 0..1);
    })?;
    let mut encoder = png::Encoder::new(File::create(&path)?, SIDE, SIDE);
    encoder.set_color(png::ColorType::Rgba);
    encoder.write_header()?.write_image_data(&pixels)?;
    println!("wrote {path}");
    Ok(())
}

fn picture(
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    draw: impl FnOnce(&mut wgpu::RenderPass<'_>),
) -> Result<Vec<u8>> {
    let target = device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: SIDE, height: SIDE, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: FORMAT,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
        view_formats: &[],
        texture_binding_view_dimension: None,
    });
    let buffer = &device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: (4 * SIDE * SIDE).into(),
        usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
        mapped_at_creation: false,
    });
    let mut encoder = device.create_command_encoder(&Default::default());
    let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view: &target.create_view(&Default::default()),
            depth_slice: None,
            resolve_target: None,
            ops: wgpu::Operations {
                load: wgpu::LoadOp::Clear(wgpu::Color::WHITE),
                store: wgpu::StoreOp::Store,
            },
        })],
        ..Default::default()
    });
    draw(&mut pass);
    drop(pass);
    let layout =
        wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * SIDE), ..Default::default() };
    encoder.copy_texture_to_buffer(
        target.as_image_copy(),
        wgpu::TexelCopyBufferInfo { buffer, layout },
        target.size(),
    );
    encoder.map_buffer_on_submit(buffer, wgpu::MapMode::Read, .., drop);
    queue.submit([encoder.finish()]);
    device.poll(wgpu::PollType::wait_indefinitely())?;
    Ok(buffer.get_mapped_range(..)?.to_vec())
}
