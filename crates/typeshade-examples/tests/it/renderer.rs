//! The structs, layouts and pipelines that a host's own renderer takes from bindings.

use scenery::pipelines::{mark, place, place_paint};
use scenery::{Camera, Corner, PlaceAttributes};
use typeshade::runtime::glam::{Mat4, Vec2, Vec3, Vec3A, Vec4};
use typeshade::runtime::{Canvas, Draw, Resident, ResidentTexture, Runtime, TextureFormat, Tier};
use wgpu::util::DeviceExt;

mod scenery {
    typeshade::include_shader!("scenery");
}

#[test]
fn glams_types_are_arguments_elements_and_results() {
    let (runtime, points) = (Runtime::new(Tier::Cpu), Resident::new(&[Vec3A::X, Vec3A::Y]));
    let by = Mat4::from_scale(Vec3::splat(2.0));
    assert_eq!(scenery::move_(&runtime, &by, Vec3::Z, &points).unwrap(), Vec3::splat(2.0));
    let call = runtime.call(scenery::program(), "move").arg("by", by).arg("lift", Vec3::ZERO);
    call.arg("points", &points).run().unwrap();
    assert_eq!(points.read().unwrap(), [Vec3A::new(4.0, 0.0, 2.0), Vec3A::new(0.0, 4.0, 2.0)]);
}

#[test]
fn a_generated_pipeline_draws_what_the_cpu_does() {
    let camera = Camera {
        gain: 0.5,
        view: Mat4::from_rotation_z(0.3),
        tints: [Vec3A::X, Vec3A::ONE],
        ..Camera::default()
    };
    let positions = [[-0.9, -0.8], [0.7, -0.6], [0.0, 0.9]].map(|[x, y]| Vec4::new(x, y, 0.0, 1.0));
    let (weights, shift) = ([0.4, 1.2, 2.0], Vec2::new(0.1, 0.0));
    let blank = Canvas::new([32; 2])
        .with_target(0, TextureFormat::Rgba8Unorm, [0.0; 4])
        .with_target(1, TextureFormat::R32Uint, [0.0; 4]);
    let mut expected = blank.clone();
    scenery::paint(
        &Runtime::new(Tier::Cpu),
        &mut expected,
        &Draw::default(),
        &weights,
        &positions,
        &[shift; 3],
        &[1; 3],
        &camera,
        None,
    )
    .unwrap();
    let mut white = blank.clone();
    scenery::place_flat(
        &Runtime::new(Tier::Cpu),
        &mut white,
        &Draw::default(),
        &weights,
        &positions,
        &[shift; 3],
        &[1; 3],
        &camera,
        None,
    )
    .unwrap();
    let alphas =
        |canvas: &Canvas| Vec::from_iter(canvas.target(0).unwrap().texels(0).map(|texel| texel[3]));
    assert!(expected != blank && alphas(&white) == alphas(&expected));

    let Some(runtime) = crate::gpu() else { return };
    let (device, queue) = runtime.gpu().map(|gpu| (gpu.device(), gpu.queue())).unwrap();
    let buffer = |contents: &[u8], usage| {
        device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents,
            usage,
        })
    };
    let uniform = buffer(bytemuck::bytes_of(&camera), wgpu::BufferUsages::UNIFORM);
    let corners = [0, 1, 2].map(|at| Corner::new(weights[at], positions[at]));
    let [corners, instances] =
        [bytemuck::cast_slice(&corners), bytemuck::bytes_of(&PlaceAttributes::new(shift, 1))]
            .map(|bytes| buffer(bytes, wgpu::BufferUsages::VERTEX));
    let targets =
        [0, 1].map(|location| ResidentTexture::new(blank.target(location).unwrap().clone()));
    let views = targets
        .each_ref()
        .map(|target| target.texture(&runtime).unwrap().create_view(&Default::default()));
    let settings =
        place_paint::Settings::new(views[0].texture().format(), views[1].texture().format());
    let pipeline =
        place_paint::Settings { attributes: PlaceAttributes::INSTANCE_LAYOUT, ..settings }
            .build(device);
    let groups = pipeline
        .bind(device, place_paint::Resources { camera: uniform.as_entire_buffer_binding() });
    let mut encoder = device.create_command_encoder(&Default::default());
    let color_attachments = &views.each_ref().map(|view| {
        Some(wgpu::RenderPassColorAttachment {
            view,
            depth_slice: None,
            resolve_target: None,
            ops: Default::default(),
        })
    });
    let mut pass = encoder
        .begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments, ..Default::default() });
    pipeline.set(&mut pass, &groups, corners.slice(..), instances.slice(..));
    pass.draw(0..3, 0..1);
    drop(pass);
    queue.submit([encoder.finish()]);
    for (location, target) in (0..).zip(targets) {
        let (found, wanted) = (target.read().unwrap(), expected.target(location).unwrap());
        assert!(
            found.bytes().iter().zip(wanted.bytes()).filter(|(a, b)| a.abs_diff(**b) > 3).count()
                <= 8
        );
    }

    // wgpu panics at a pipeline whose layouts do not suit its shader.
    mark::Settings::new().build(device);
    let depth_stencil = Some(wgpu::DepthStencilState {
        format: wgpu::TextureFormat::Depth32Float,
        depth_write_enabled: Some(true),
        depth_compare: Some(wgpu::CompareFunction::Less),
        stencil: Default::default(),
        bias: Default::default(),
    });
    place::Settings { depth_stencil, ..place::Settings::new() }.build(device);
}

#[test]
fn an_edit_fits_unless_it_changes_what_the_host_sees() {
    let edited = |from: &str, to: &str| {
        let source = include_str!("../../shaders/scenery.shade.ts").replace(from, to);
        scenery::fits(&typeshade::compile(&source, &Default::default()).unwrap())
    };
    assert!(edited("id: 7", "id: 8"));
    assert!(
        !edited("gain: f32;", "gain: f32; more: f32;") && !edited("@location(3)", "@location(4)")
    );
    assert!(!edited("lift: vec3, points", "lift: vec3, more: f32, points"));
}
