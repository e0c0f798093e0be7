//! A window in which a kernel moves particles, and the host's own pass draws them from the same
//! buffer. Both are in one encoder, and both follow the shader whenever it is saved.
//!
//! `cargo run --release -p typeshade-examples --example window [FILE.shade.ts]`

use std::path::PathBuf;
use std::sync::Arc;
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use typeshade::runtime::glam::Vec2;
use typeshade::runtime::{Gpu, Resident, Runtime, Tier};
use typeshade::{Compiler, Disk, Options, Program};
use typeshade_examples::sparks::pipelines::place_paint::{Groups, Pipeline, Resources, Settings};
use typeshade_examples::sparks::{self, Spark};
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};

const SPARKS: u32 = 20_000;
const STEP: f32 = 1.0 / 120.0;

/// The shader's file, and the last version of it that could be used.
struct Shader {
    path: PathBuf,
    compiler: Compiler,
    saved: Option<SystemTime>,
    program: Program,
}

impl Shader {
    /// Whether there is a new version.
    fn reload(&mut self) -> Result<bool> {
        let saved = self.path.metadata().and_then(|file| file.modified()).ok();
        if std::mem::replace(&mut self.saved, saved) == saved {
            return Ok(false);
        }
        let program = self.compiler.compile(&self.path)?;
        ensure!(
            sparks::fits(&program),
            "its inputs or outputs have changed; build the example again"
        );
        self.program = program;
        Ok(true)
    }
}

struct Scene {
    window: Arc<Window>,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    runtime: Runtime,
    sparks: Resident<Spark>,
    fit: wgpu::Buffer,
    pipeline: Pipeline,
    groups: Groups,
    time: f32,
}

fn pipeline(device: &wgpu::Device, format: wgpu::TextureFormat, wgsl: &str) -> Pipeline {
    let light = wgpu::BlendComponent {
        dst_factor: wgpu::BlendFactor::One,
        ..wgpu::BlendState::ALPHA_BLENDING.color
    };
    let mut settings = Settings { wgsl, spark: Spark::INSTANCE_LAYOUT, ..Settings::new(format) };
    settings.target.blend =
        Some(wgpu::BlendState { color: light, alpha: wgpu::BlendComponent::OVER });
    settings.primitive.topology = wgpu::PrimitiveTopology::TriangleStrip;
    settings.build(device)
}

/// A spark on a circular orbit, where a sunflower has its seed of that number.
fn orbiting(number: u32) -> Spark {
    let radius = 0.25 + 0.65 * (number as f32 / SPARKS as f32).sqrt();
    let outwards = Vec2::from_angle(number as f32 * 2.399_963);
    Spark::new(outwards * radius, outwards.perp() * (0.24 / radius).sqrt())
}

impl Scene {
    fn new(events: &ActiveEventLoop, wgsl: &str) -> Result<Scene> {
        let window =
            Arc::new(events.create_window(Window::default_attributes().with_title("Sparks"))?);
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
        let surface = instance.create_surface(window.clone())?;
        let wanted = wgpu::RequestAdapterOptions {
            compatible_surface: Some(&surface),
            ..Default::default()
        };
        let adapter = pollster::block_on(instance.request_adapter(&wanted))?;
        let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
        let config = surface
            .get_default_config(&adapter, 0, 0)
            .context("the adapter cannot draw in this window")?;
        let usage = wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST;
        let fit = device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: 16,
            usage,
            mapped_at_creation: false,
        });
        let pipeline = pipeline(&device, config.format, wgsl);
        let groups = pipeline.bind(&device, Resources { fit: fit.as_entire_buffer_binding() });
        let runtime = Runtime::new(Tier::Gpu).with_gpu(Gpu::new(device, queue));
        let sparks = Resident::new(&Vec::from_iter((0..SPARKS).map(orbiting)));
        Ok(Scene { window, surface, config, runtime, sparks, fit, pipeline, groups, time: 0.0 })
    }

    fn draw(&mut self, shader: &mut Shader) -> Result<()> {
        let gpu = self.runtime.gpu()?;
        let (device, queue) = (gpu.device(), gpu.queue());
        match shader.reload() {
            Ok(true) => self.pipeline = pipeline(device, self.config.format, shader.program.wgsl()),
            Ok(false) => {}
            Err(error) => eprintln!("{error}"),
        }
        let size = self.window.inner_size();
        let [width, height] = [size.width.max(1), size.height.max(1)];
        if [width, height] != [self.config.width, self.config.height] {
            (self.config.width, self.config.height) = (width, height);
            self.surface.configure(device, &self.config);
            let size = Vec2::new(width as f32, height as f32);
            queue.write_buffer(&self.fit, 0, bytemuck::bytes_of(&(size.min_element() / size)));
        }
        let (wgpu::CurrentSurfaceTexture::Success(frame)
        | wgpu::CurrentSurfaceTexture::Suboptimal(frame)) = self.surface.get_current_texture()
        else {
            // The next frame sets the surface up again.
            self.config.width = 0;
            return Ok(());
        };

        let mut encoder = device.create_command_encoder(&Default::default());
        self.time += STEP;
        let advance = self
            .runtime
            .call(&shader.program, "advance")
            .arg("sparks", &self.sparks)
            .arg("time", self.time)
            .arg("dt", STEP);
        if let Err(error) = self.runtime.record(&mut encoder, || advance.run()) {
            eprintln!("{error}");
        }
        let view = &frame.texture.create_view(&Default::default());
        let ops = wgpu::Operations {
            load: wgpu::LoadOp::Clear(wgpu::Color::BLACK),
            ..Default::default()
        };
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view,
                depth_slice: None,
                resolve_target: None,
                ops,
            })],
            ..Default::default()
        });
        self.pipeline.set(&mut pass, &self.groups, self.sparks.buffer(&self.runtime)?.slice(..));
        pass.draw(0..4, 0..SPARKS);
        drop(pass);
        queue.submit([encoder.finish()]);
        queue.present(frame);
        Ok(())
    }
}

struct App {
    shader: Shader,
    scene: Option<Scene>,
    outcome: Result<()>,
}

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        self.outcome =
            Scene::new(events, self.shader.program.wgsl()).map(|scene| self.scene = Some(scene));
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match (event, &mut self.scene) {
            (WindowEvent::CloseRequested, _) => events.exit(),
            (WindowEvent::RedrawRequested, Some(scene)) => {
                self.outcome = scene.draw(&mut self.shader)
            }
            _ => {}
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        match &self.scene {
            _ if self.outcome.is_err() => events.exit(),
            Some(scene) => scene.window.request_redraw(),
            None => {}
        }
    }
}

fn main() -> Result<()> {
    let own = concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/sparks.shade.ts");
    let path = std::env::args_os().nth(1).map_or(own.into(), PathBuf::from);
    let compiler = Compiler::with_host(Options::default(), Disk);
    let shader = Shader { path, compiler, saved: None, program: sparks::program().clone() };
    let mut app = App { shader, scene: None, outcome: Ok(()) };
    EventLoop::new()?.run_app(&mut app)?;
    app.outcome
}
