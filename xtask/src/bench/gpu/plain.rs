//! A shader in plain WGSL on plain wgpu, which reads two arrays of floats and writes a third.

use anyhow::Result;
use typeshade::runtime::Gpu;
use wgpu::BufferUsages as Usage;
use wgpu::util::DeviceExt;

pub struct Plain<'a> {
    gpu: &'a Gpu,
    pipeline: wgpu::ComputePipeline,
    group: wgpu::BindGroup,
    grid: [u32; 2],
    written: wgpu::Buffer,
}

impl<'a> Plain<'a> {
    pub fn new(gpu: &'a Gpu, source: &str, [x, y]: [&[f32]; 2], grid: [u32; 2]) -> Plain<'a> {
        let device = gpu.device();
        let buffers = [x, y, x].map(|contents| {
            device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
                label: None,
                contents: bytemuck::cast_slice(contents),
                usage: Usage::STORAGE | Usage::COPY_SRC,
            })
        });
        let source = wgpu::ShaderSource::Wgsl(source.into());
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: None,
            module: &device
                .create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        });
        let entries = [0, 1, 2].map(|binding| wgpu::BindGroupEntry {
            binding,
            resource: buffers[binding as usize].as_entire_binding(),
        });
        let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &pipeline.get_bind_group_layout(0),
            entries: &entries,
        });
        Plain { gpu, pipeline, group, grid, written: buffers[2].clone() }
    }

    /// Dispatches it so many times, and waits.
    pub fn run(&self, repeats: u32) -> Result<()> {
        let mut encoder = self.gpu.device().create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.group, &[]);
        (0..repeats).for_each(|_| pass.dispatch_workgroups(self.grid[0], self.grid[1], 1));
        drop(pass);
        self.gpu.queue().submit([encoder.finish()]);
        Ok(self.gpu.wait(&Default::default())?)
    }

    /// What one dispatch writes.
    pub fn answer(&self) -> Result<Vec<f32>> {
        self.run(1)?;
        let (send, receive) = std::sync::mpsc::channel();
        let (device, queue) = (self.gpu.device(), self.gpu.queue());
        wgpu::util::DownloadBuffer::read_buffer(
            device,
            queue,
            &self.written.slice(..),
            move |read| {
                _ = send.send(read.map(|bytes| bytemuck::pod_collect_to_vec(&bytes[..])));
            },
        );
        device.poll(wgpu::PollType::wait_indefinitely())?;
        Ok(receive.recv()??)
    }
}
