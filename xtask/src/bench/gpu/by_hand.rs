//! Hand-written WGSL on plain wgpu, in several variants for the device to choose from.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;
use typeshade::runtime::Gpu;
use wgpu::BufferUsages as Usage;
use wgpu::util::DeviceExt;

const SOURCE: &str = include_str!("by_hand.wgsl");
/// The most workgroups of a first reduction pass.
const PARTIALS: u64 = 1 << 14;

/// One way to do the work: passes that run in one submission.
pub struct Contender {
    pub label: String,
    record: Box<dyn Fn(&mut wgpu::CommandEncoder)>,
}

pub struct Rival<'a> {
    gpu: &'a Gpu,
    name: &'a str,
    side: u32,
    /// `x`, `y`, the answer and the partial sums, by binding.
    buffers: [wgpu::Buffer; 4],
    /// The answer, or its first word, on the way to the host.
    staging: [wgpu::Buffer; 2],
}

fn buffer(gpu: &Gpu, size: u64, usage: Usage) -> wgpu::Buffer {
    let usage = usage | Usage::COPY_DST;
    gpu.device().create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size,
        usage,
        mapped_at_creation: false,
    })
}

impl<'a> Rival<'a> {
    pub fn new(
        gpu: &'a Gpu,
        name: &'a str,
        side: u32,
        inputs: [&[f32]; 2],
        answer_length: usize,
    ) -> Rival<'a> {
        let usage = Usage::STORAGE | Usage::COPY_SRC;
        let [x, y] = inputs.map(|input| {
            gpu.device().create_buffer_init(&wgpu::util::BufferInitDescriptor {
                label: None,
                contents: bytemuck::cast_slice(input),
                usage,
            })
        });
        let size = 4 * answer_length as u64;
        let buffers = [x, y, buffer(gpu, size, usage), buffer(gpu, 4 * PARTIALS, usage)];
        Rival {
            gpu,
            name,
            side,
            buffers,
            staging: [size, 4].map(|size| buffer(gpu, size, Usage::MAP_READ)),
        }
    }

    pub fn variants(&self) -> Vec<Contender> {
        let side = self.side;
        let quads = self.side * self.side / 4;
        let linear = |groups: u32| [groups.min(1 << 15), groups.div_ceil(1 << 15), 1];
        let strided = [512, 2048, 8192].map(|groups| groups.min(quads / 256));
        let one =
            |entry, lanes: [u32; 2], each, grid| self.contender(lanes, each, &[(entry, grid)]);
        match self.name {
            "saxpy" => {
                [128, 256].map(|lanes| one("saxpy", [lanes, 1], 1, linear(quads / lanes))).into()
            }
            "histogram" => {
                strided.map(|groups| one("histogram", [256, 1], groups, [groups, 1, 1])).into()
            }
            "stencil" => [([64, 4], 1), ([64, 4], 4), ([64, 2], 8), ([32, 4], 16)]
                .map(|([x, y], rows)| {
                    one("stencil", [x, y], rows, [side / x, side / (y * rows), 1])
                })
                .into(),
            "matmul" => vec![
                one("matmul", [32, 8], 1, [side / 32, side / 8, 1]),
                one("matmul_tiled", [16, 16], 4, [side / 64, side / 64, 1]),
            ],
            name => {
                let first = if name == "sum" { "sum" } else { "dot_product" };
                strided
                    .map(|groups| {
                        self.contender(
                            [256, 1],
                            groups,
                            &[(first, [groups, 1, 1]), ("finish", [1; 3])],
                        )
                    })
                    .into()
            }
        }
    }

    fn contender(&self, [x, y]: [u32; 2], each: u32, passes: &[(&str, [u32; 3])]) -> Contender {
        let source = format!(
            "const X = {x}u; const Y = {y}u; const EACH = {each}u; const N = {}u;\n{SOURCE}",
            self.side
        );
        self.compile(format!("`{}` {x}x{y}, {each}", passes[0].0), &source, passes)
    }

    /// Entries of `source`, each with its workgroup counts.
    pub fn compile(&self, label: String, source: &str, passes: &[(&str, [u32; 3])]) -> Contender {
        let device = self.gpu.device();
        let module = device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: None,
            source: wgpu::ShaderSource::Wgsl(source.into()),
        });
        let slot = |binding| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty: wgpu::BindingType::Buffer {
                ty: wgpu::BufferBindingType::Storage { read_only: binding < 2 },
                has_dynamic_offset: false,
                min_binding_size: None,
            },
            count: None,
        };
        let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label: None,
            entries: &[0, 1, 2, 3].map(slot),
        });
        let entries = [0, 1, 2, 3].map(|binding| wgpu::BindGroupEntry {
            binding,
            resource: self.buffers[binding as usize].as_entire_binding(),
        });
        let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &layout,
            entries: &entries,
        });
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(&layout)],
            ..Default::default()
        });
        let pipeline = |entry| {
            device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: None,
                layout: Some(&layout),
                module: &module,
                entry_point: Some(entry),
                compilation_options: wgpu::PipelineCompilationOptions {
                    constants: &[],
                    zero_initialize_workgroup_memory: false,
                },
                cache: None,
            })
        };
        let passes: Vec<_> = passes.iter().map(|(entry, grid)| (pipeline(entry), *grid)).collect();
        let record = move |encoder: &mut wgpu::CommandEncoder| {
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_bind_group(0, &group, &[]);
            for (pipeline, [x, y, z]) in &passes {
                pass.set_pipeline(pipeline);
                pass.dispatch_workgroups(*x, *y, *z);
            }
        };
        Contender { label, record: Box::new(record) }
    }

    /// Two ways to copy so many bytes from one buffer to another: by command and by shader.
    pub fn copies(&self, size: u64) -> [Contender; 2] {
        let [from, to] = [(); 2].map(|()| buffer(self.gpu, size, Usage::STORAGE | Usage::COPY_SRC));
        let [.., y, _, partials] = self.buffers.clone();
        let copier = Rival {
            buffers: [from.clone(), y, to.clone(), partials],
            staging: self.staging.clone(),
            ..*self
        };
        let groups = (size / 16 / 256) as u32;
        let grid = if groups > 1 << 15 { [1 << 14, groups >> 14, 1] } else { [groups, 1, 1] };
        let record = move |encoder: &mut wgpu::CommandEncoder| {
            encoder.copy_buffer_to_buffer(&from, 0, &to, 0, size)
        };
        [
            Contender { label: "copy".into(), record: Box::new(record) },
            copier.contender([256, 1], 1, &[("copy", grid)]),
        ]
    }

    /// Submits the work so many times and waits, reading the answer's first word if asked.
    pub fn run(&self, contender: &Contender, repeats: u32, reads: bool) -> Result<()> {
        if reads {
            return self.read(contender, &self.staging[1]).map(drop);
        }
        for _ in 0..repeats {
            let mut encoder = self.gpu.device().create_command_encoder(&Default::default());
            (contender.record)(&mut encoder);
            self.gpu.queue().submit([encoder.finish()]);
        }
        Ok(self.gpu.wait(&Default::default())?)
    }

    /// What one run makes of a zeroed answer.
    pub fn answer(&self, contender: &Contender) -> Result<Vec<f32>> {
        let mut encoder = self.gpu.device().create_command_encoder(&Default::default());
        encoder.clear_buffer(&self.buffers[2], 0, None);
        self.gpu.queue().submit([encoder.finish()]);
        let words = self.read(contender, &self.staging[0])?.into_iter();
        Ok(words
            .map(|word| if self.name == "histogram" { word as f32 } else { f32::from_bits(word) })
            .collect())
    }

    fn read(&self, contender: &Contender, staging: &wgpu::Buffer) -> Result<Vec<u32>> {
        let mut encoder = self.gpu.device().create_command_encoder(&Default::default());
        (contender.record)(&mut encoder);
        encoder.copy_buffer_to_buffer(&self.buffers[2], 0, staging, 0, staging.size());
        let mapped = Arc::new(AtomicBool::new(false));
        let flag = mapped.clone();
        encoder.map_buffer_on_submit(staging, wgpu::MapMode::Read, .., move |_| {
            flag.store(true, Ordering::Release)
        });
        self.gpu.queue().submit([encoder.finish()]);
        while !mapped.load(Ordering::Acquire) {
            self.gpu.device().poll(if self.gpu.is_hardware() {
                wgpu::PollType::Poll
            } else {
                wgpu::PollType::wait_indefinitely()
            })?;
        }
        let words = bytemuck::pod_collect_to_vec(&staging.get_mapped_range(..)?);
        staging.unmap();
        Ok(words)
    }
}
