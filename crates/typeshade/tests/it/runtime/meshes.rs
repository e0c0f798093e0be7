//! Draws through a vertex entry (Rule 11.27). `cargo xtask browser` holds whole scenes against WebGPU.

use typeshade::Program;
use typeshade::runtime::*;

use super::{compile, tiers};

/// A vertex entry that hands on its attributes, for a fragment entry with this body.
fn painting(declarations: &str, result: &str, body: &str) -> Program {
    compile(&format!(
        r#"class Pass {{
             @builtin("position") at: vec4; @location(0) value: f32;
             @location(1) @interpolate("linear") even: f32; @location(2) first: u32
           }}
           {declarations}
           @vertex export function place(@location(0) at: vec4, @location(1) value: f32, @builtin("vertex_index") index: u32): Pass {{
             return {{ at, value, even: value, first: index }};
           }}
           @fragment export function main(it: Pass, @builtin("front_facing") isFront: bool): {result} {{ {body} }}"#
    ))
}

/// The clip position of a point of a picture of 8 by 8 pixels.
fn at(x: f32, y: f32, depth: f32) -> [f32; 4] {
    [x / 4.0 - 1.0, 1.0 - y / 4.0, depth, 1.0]
}

/// A triangle over the whole picture.
fn cover(depth: f32) -> [[f32; 4]; 3] {
    [at(0.0, 8.0, depth), at(16.0, 8.0, depth), at(0.0, -8.0, depth)]
}

fn floats(texture: Option<&Texture>) -> Vec<f32> {
    texture.unwrap().texels(0).map(|texel| f32::from_bits(texel[0])).collect()
}

fn canvas(format: TextureFormat) -> Canvas {
    Canvas::new([8, 8]).with_target(0, format, [0.0; 4])
}

fn draw(
    runtime: &Runtime,
    program: &Program,
    mesh: (&[[f32; 4]], &[f32]),
    draw: &Draw,
    mut canvas: Canvas,
) -> Canvas {
    runtime
        .call(program, "main")
        .arg("at", mesh.0)
        .arg("value", mesh.1)
        .draw_on(&mut canvas, draw)
        .unwrap();
    canvas
}

/// A row of text for each row of pixels, with a digit for each that is not 0.
fn sketch(canvas: &Canvas) -> Vec<String> {
    let digit =
        |value: &f32| if *value == 0.0 { '.' } else { char::from(b'0' + value.round() as u8) };
    floats(canvas.target(0)).chunks(8).map(|row| row.iter().map(digit).collect()).collect()
}

const ADDING: Draw = Draw { depth: None, blends: [Some(Blend::ADD); _], ..Draw::DEFAULT };

#[test]
fn a_centre_on_a_top_or_left_edge_is_covered_and_no_other() {
    let program = painting("", "f32", "return it.value;");
    let corners = [[1.5, 1.5], [5.5, 1.5], [1.5, 5.5], [5.5, 1.5], [5.5, 5.5], [1.5, 5.5]]
        .map(|[x, y]| at(x, y, 0.0));
    for runtime in tiers() {
        let drawn = draw(
            &runtime,
            &program,
            (&corners, &[1.0, 1.0, 1.0, 2.0, 2.0, 2.0]),
            &ADDING,
            canvas(TextureFormat::Rgba16Float),
        );
        assert_eq!(
            sketch(&drawn)[..6],
            ["........", ".1111...", ".1112...", ".1122...", ".1222...", "........"]
        );
    }
}

#[test]
fn a_jittered_grid_that_is_clipped_covers_each_pixel_once() {
    let program = painting("", "f32", "return 1;");
    let mut random = fastrand::Rng::with_seed(5);
    let mut point = |number: u32| {
        let w = 0.5 + 3.0 * random.f32();
        let [x, y] = [number % 24, number / 24].map(|step| {
            let place = (step as f32 + 0.4 * random.f32()) / 10.0 - 1.15;
            // The rim lies far beyond any guard band.
            if step % 23 == 0 { place * 4000.0 } else { place }
        });
        [x * w, y * w, 0.5 * w, w]
    };
    let corners = Vec::from_iter((0..24 * 24).map(&mut point));
    let cells = (0..23u32 * 24).filter(|cell| cell % 24 != 23);
    let indices =
        Vec::from_iter(cells.flat_map(|cell| [0, 1, 24, 1, 25, 24].map(|step| cell + step)));
    for runtime in &tiers()[..2] {
        let mut canvas = Canvas::new([150, 131]).with_target(0, TextureFormat::R32Float, [0.0; 4]);
        let call = runtime.call(&program, "main").arg("at", &corners).arg("indices", &indices);
        call.arg("value", &[0f32; 24 * 24][..]).draw_on(&mut canvas, &ADDING).unwrap();
        assert!(floats(canvas.target(0)).iter().all(|times| *times == 1.0), "{}", runtime.tier());
    }
}

#[test]
fn varyings_and_the_position_are_what_doubles_give_across_the_near_plane() {
    let program = painting("", "vec4", "return vec4(it.value, it.even, it.at.zw);");
    let corners = [[-2.0, -2.0, 1.5, 2.0], [9.0, -4.0, 3.0, 4.0], [-0.5, 1.0, -0.25, 0.5]];
    let values = [1.0, 5.0, -3.0];
    let points =
        corners.map(|[x, y, z, w]: [f32; 4]| [x / w, y / w, z / w, 1.0 / w].map(f64::from));
    for runtime in tiers() {
        let drawn = draw(
            &runtime,
            &program,
            (&corners, &values),
            &Draw::default(),
            canvas(TextureFormat::Rgba32Float),
        );
        let mut seen = 0;
        for (pixel, texel) in drawn.target(0).unwrap().texels(0).enumerate() {
            let [x, y] = [(pixel % 8) as f64 / 4.0 - 0.875, 0.875 - (pixel / 8) as f64 / 4.0];
            let areas = [0, 1, 2].map(|corner| {
                let [b, c] = [1, 2].map(|step| points[(corner + step) % 3]);
                (b[0] - x) * (c[1] - y) - (c[0] - x) * (b[1] - y)
            });
            let mix = |lane: &dyn Fn(usize) -> f64| {
                (0..3).map(|at| areas[at] * lane(at)).sum::<f64>() / areas.iter().sum::<f64>()
            };
            let (depth, inverse_w) = (mix(&|at| points[at][2]), mix(&|at| points[at][3]));
            let is_seen = depth > 0.0 && areas.iter().all(|area| *area > 0.0);
            assert_eq!(texel[3] != 0, is_seen, "{} at {pixel}", runtime.tier());
            let wanted = [
                mix(&|at| f64::from(values[at]) * points[at][3]) / inverse_w,
                mix(&|at| values[at].into()),
                depth,
                inverse_w,
            ];
            let is_near = |(found, wanted): (&u32, f64)| {
                (f64::from(f32::from_bits(*found)) - wanted).abs() < 0.03
            };
            assert!(
                !is_seen || texel.iter().zip(wanted).all(is_near),
                "{}: {:?} is not {wanted:?}",
                runtime.tier(),
                texel.map(f32::from_bits)
            );
            seen += usize::from(is_seen);
        }
        assert!((30..64).contains(&seen));
    }
}

#[test]
fn a_floor_from_behind_the_eye_to_past_the_far_plane_is_seen_with_reversed_depths() {
    let program = painting("", "f32", "return 1;");
    let floor = [[-300f32, -50.0], [300.0, -50.0], [0.0, 150.0]]
        .map(|[x, away]| [x, -20.0, 0.1 - 0.001 * away, away]);
    let reversed = Draw {
        depth: Some(DepthTest { compare: Compare::Greater, writes: true }),
        ..Draw::default()
    };
    for runtime in tiers() {
        let drawn = draw(
            &runtime,
            &program,
            (&floor, &[0.0; 3]),
            &reversed,
            canvas(TextureFormat::R32Float).with_depth(0.0),
        );
        assert_eq!(
            sketch(&drawn)[4..7],
            ["........", "11111111", "11111111"],
            "{}",
            runtime.tier()
        );
    }
}

#[test]
fn fields_of_one_name_are_told_apart_by_their_parameters() {
    let program = compile(
        r#"interface Vertex { at: vec4 } interface Instance { at: vec4 }
        @vertex export function place(vertex: Vertex, instance: Instance): vec4 { return vertex.at + instance.at; }
        @fragment export function main(): f32 { return 1; }"#,
    );
    let pipeline = [program.pipeline(None, "main", &["instance"]).unwrap()];
    let json = serde_json::json!({ "vertex": { "at": [at(0.5, 0.5, 0.0)] }, "instance.at": [[0, 0, 0, 0], [0.5, 0, 0, 0]] });
    let (mut inputs, mut canvas) =
        (JsonInputs::parse(&pipeline, &json).unwrap(), canvas(TextureFormat::R32Float));
    inputs
        .call(&pipeline[0], &Runtime::new(Tier::Cpu))
        .draw_on(&mut canvas, &Draw { topology: Topology::PointList, ..Draw::default() })
        .unwrap();
    assert_eq!(sketch(&canvas)[0], "1.1.....");
}

#[test]
fn strips_restart_keep_their_winding_and_take_flat_values_from_the_first_vertex() {
    let program = painting("", "f32", "return isFront ? f32(it.first + 1) : 9;");
    let corners =
        [[0.0, 0.0], [0.0, 2.0], [7.0, 0.0], [7.0, 2.0], [0.0, 4.0], [8.0, 4.0], [0.0, 5.0]]
            .map(|[x, y]| at(x, y, 0.0));
    for (runtime, cull) in
        tiers().iter().flat_map(|it| [None, Some(Cull::Back)].map(|cull| (it, cull)))
    {
        let mut canvas = canvas(TextureFormat::R32Float);
        let call = runtime.call(&program, "main").arg("at", &corners).arg("value", &[0f32; 7][..]);
        let draw = Draw { topology: Topology::TriangleStrip, cull, ..Draw::default() };
        call.arg("indices", &[0, 1, 2, 3, u16::MAX, 4, 5, 6][..])
            .draw_on(&mut canvas, &draw)
            .unwrap();
        let back = if cull.is_none() { "9999...." } else { "........" };
        assert_eq!(
            sketch(&canvas)[..5],
            ["1111122.", "1122222.", "........", "........", back],
            "{}",
            runtime.tier()
        );
    }
}

#[test]
fn lines_and_points_are_one_pixel_wide() {
    let program = painting("", "f32", "return it.value;");
    let corners = [at(1.25, 1.5, 0.0), at(5.25, 1.5, 0.0), at(6.5, 0.25, 0.0), at(6.5, 3.25, 0.0)];
    for runtime in tiers() {
        let [lines, points] = [Topology::LineList, Topology::PointList].map(|topology| {
            let mesh = (&corners[..], &[1.0, 5.0, 7.0, 7.0][..]);
            sketch(&draw(
                &runtime,
                &program,
                mesh,
                &Draw { topology, ..Draw::default() },
                canvas(TextureFormat::R32Float),
            ))
        });
        assert_eq!(
            lines[..4],
            ["......7.", ".1234.7.", "......7.", "........"],
            "{}",
            runtime.tier()
        );
        assert_eq!(points[..4], ["......7.", ".1...5..", "........", "......7."]);
    }
}

#[test]
fn depths_last_from_draw_to_draw_and_follow_a_discard_or_an_output() {
    let plain = painting("", "f32", "return it.value;");
    let holed = painting("", "f32", "if (it.at.x < 4) discard; return it.value;");
    let layers = r#"class Out { @location(0) value: f32; @builtin("frag_depth") depth: f32 }"#;
    let sloped = painting(
        layers,
        "Out",
        "return { value: it.value, depth: it.at.x < 1 ? -5 : it.at.x / 8 };",
    );
    for runtime in tiers() {
        let mut canvas = canvas(TextureFormat::R32Float).with_depth(1.0);
        for (program, depth, value) in
            [(&plain, 0.5, 1.0), (&plain, 0.75, 2.0), (&holed, 0.25, 3.0), (&sloped, 0.9, 4.0)]
        {
            canvas =
                draw(&runtime, program, (&cover(depth), &[value; 3]), &Draw::default(), canvas);
        }
        assert_eq!(sketch(&canvas)[7], "44443333", "{}", runtime.tier());
        assert_eq!(floats(canvas.depth())[..5], [0.0, 0.1875, 0.3125, 0.4375, 0.25]);
        let behind = Draw {
            depth: Some(DepthTest { compare: Compare::Greater, writes: false }),
            ..Draw::default()
        };
        let depths = floats(canvas.depth());
        canvas = draw(&runtime, &plain, (&cover(0.3), &[5.0; 3]), &behind, canvas);
        assert_eq!((&*sketch(&canvas)[0], floats(canvas.depth())), ("55445555", depths));
    }
}

#[test]
fn several_targets_keep_every_bit_and_blend_apart() {
    let layers = "interface Out { colour: vec4; unused: f32; id: vec2u; far: vec3 }";
    let body = "return { colour: vec4(2, 0, 1, it.value), unused: 0, id: vec2u(0xfffffff0 + it.first, 1), far: vec3(1e30, -0.1, 3) };";
    let program = painting(layers, "Out", body);
    let mut blended = Draw::default();
    blended.blends[0] = Some(Blend::ALPHA);
    for runtime in tiers() {
        let canvas =
            Canvas::new([8, 8]).with_target(0, TextureFormat::Rgba8Unorm, [0.0, 1.0, 0.0, 1.0]);
        let canvas = canvas.with_target(2, TextureFormat::Rg32Uint, [0.0; 4]).with_target(
            3,
            TextureFormat::Rgba32Float,
            [0.0; 4],
        );
        let drawn =
            draw(&runtime, &program, (&[cover(0.5); 2].concat(), &[0.2; 6]), &blended, canvas);
        assert_eq!(drawn.target(0).unwrap().bytes()[..4], [92, 163, 92, 255], "{}", runtime.tier());
        assert_eq!(drawn.target(2).unwrap().texels(0).last(), Some([0xffff_fff3, 1, 0, 1]));
        assert_eq!(
            drawn.target(3).unwrap().texels(0).last(),
            Some([1e30, -0.1, 3.0, 1.0].map(f32::to_bits))
        );
    }
}

#[test]
fn both_stages_log_and_trap_alike_on_every_tier() {
    let program = compile(
        r#"declare const depths: storage<array<f32>>; declare const table: storage<array<f32>>;
        class Pass { @builtin("position") at: vec4; @location(0) instance: u32 }
        @vertex export function place(@builtin("vertex_index") index: u32, @builtin("instance_index") instance: u32): Pass {
          if (index == 2) console.log("vertex", instance);
          return { at: vec4(f32(index & 1) * 4 - 1, f32(index >> 1) * 4 - 1, depths[instance], 1), instance };
        }
        @fragment export function main(it: Pass): vec4 {
          if (it.at.x != 65.5 && it.at.x != 1.5) return vec4(0);
          console.log("before", it.instance);
          console.log("after", table[it.instance + u32(it.at.y)]);
          return vec4(1);
        }"#,
    );
    let story = |runtime: &Runtime, instances, table: &[f32]| {
        let call =
            runtime.call(&program, "main").arg("depths", &[0.25f32, 0.5][..]).arg("table", table);
        let (output, trap) = match call.draw_on(
            &mut Canvas::new([70, 2]),
            &Draw { instances: Some(instances), ..Draw::default() },
        ) {
            Err(CallError::Trap { trap, output }) => (*output, Some(trap.message)),
            output => (output.unwrap(), None),
        };
        let line = |event: &Event| {
            format!("{:?} {} {}", &event.invocation.unwrap(), event.args[0], event.args[1])
        };
        Vec::from_iter(output.events.iter().map(line).chain(trap))
    };
    for runtime in tiers() {
        let whole = story(&runtime, 2, &[7.0, 8.0, 9.0]);
        let start = [
            "[2, 0, 0] vertex 0",
            "[2, 1, 0] vertex 1",
            "[1, 0, 0] before 0",
            "[1, 0, 0] after 7",
            "[1, 0, 0] before 1",
        ];
        assert_eq!(
            (&whole[..5], whole.len()),
            (&start.map(String::from)[..], 18),
            "{}",
            runtime.tier()
        );
        assert_eq!(whole[6], "[65, 0, 0] before 0");
        let cut = story(&runtime, 2, &[7.0, 8.0]);
        assert_eq!(
            (&cut[..13], &cut[13..]),
            (
                &whole[..13],
                &["index 2 is out of range for length 2, in invocation [1, 1, 0]".to_owned()][..]
            )
        );
        assert_eq!(
            story(&runtime, 3, &[])[2..],
            ["index 2 is out of range for length 2, in invocation [0, 2, 0]"]
        );
    }
}

#[test]
fn derivatives_are_those_of_a_fragments_own_triangle() {
    let program =
        painting("", "f32", "return round(abs(dpdx(it.value))) + 3 * round(abs(dpdy(it.value)));");
    let corners = [[0.0, 0.0], [8.0, 0.0], [0.0, 3.0], [8.0, 0.0], [8.0, 3.0], [0.0, 3.0]]
        .map(|[x, y]| at(x, y, 0.0));
    for runtime in tiers() {
        let drawn = draw(
            &runtime,
            &program,
            (&corners, &[0.0, 16.0, 0.0, 0.0, 3.0, 3.0]),
            &Draw::default(),
            canvas(TextureFormat::R32Float),
        );
        assert_eq!(
            sketch(&drawn)[..4],
            ["22222223", "22223333", "23333333", "........"],
            "{}",
            runtime.tier()
        );
    }
}

#[test]
fn the_cpu_has_the_oracles_bits_for_a_soup_of_triangles() {
    let mut random = fastrand::Rng::with_seed(11);
    let mut lane = |scale: f32| (random.f32() - 0.5) * scale;
    let mut corners = Vec::new();
    for number in 0..1500 {
        let (x, y, reach) = (lane(2.0), lane(2.0), if number % 300 == 0 { 4.0 } else { 0.1 });
        corners.extend(
            [(); 3]
                .map(|()| [x + lane(reach), y + lane(reach), 0.4 + lane(1.0), 1.0 + lane(reach)]),
        );
    }
    corners[10] = [f32::NAN, 0.0, f32::INFINITY, 0.0];
    corners[20] = [0.0; 4];
    let values = Vec::from_iter(corners.iter().map(|_| lane(2.0)));
    let blended = Draw { blends: [Some(Blend::ALPHA); _], ..Draw::default() };
    for (body, way) in [("", &Draw::default()), ("if (fwidth(it.even) > 0.4) discard;", &blended)] {
        let program =
            painting("", "vec4", &format!("{body} return vec4(it.value, it.even, it.at.z, 0.5);"));
        let [oracle, cpu] = [Tier::Oracle, Tier::Cpu].map(|tier| {
            let canvas = Canvas::new([90, 67])
                .with_target(0, TextureFormat::Rgba32Float, [0.0; 4])
                .with_depth(1.0);
            draw(&Runtime::new(tier), &program, (&corners, &values), way, canvas)
        });
        assert!(
            oracle == cpu
                && floats(cpu.depth()).iter().filter(|depth| **depth < 1.0).count() > 1000
        );
    }
}

#[test]
fn clip_distances_primitive_indices_and_attributes_of_instances() {
    let program = compile(
        r#""enable clip_distances"; "enable primitive_index";
        class Cut { @builtin("position") at: vec4; @builtin("clip_distances") keep: array<f32, 1> }
        @vertex export function place(@location(0) at: vec4, @location(1) drop: f32): Cut {
          return { at: at - vec4(0, drop, 0, 0), keep: [0.25 - at.x] };
        }
        @fragment export function main(@builtin("primitive_index") number: u32): f32 { return f32(number + 1); }"#,
    );
    let row = |y: f32| [at(0.0, y + 0.5, 0.0), at(8.0, y + 0.5, 0.0)];
    let pipeline = program.pipeline("place", "main", &["drop"]).unwrap();
    for runtime in tiers() {
        let (mut canvas, corners) =
            (canvas(TextureFormat::R32Float), [row(0.0), row(1.0)].concat());
        let call = pipeline.call(&runtime).arg("at", &corners).arg("drop", &[0f32, 0.75][..]);
        call.draw_on(&mut canvas, &Draw { topology: Topology::LineList, ..Draw::default() })
            .unwrap();
        assert_eq!(
            sketch(&canvas)[..5],
            ["11111...", "22222...", "........", "11111...", "22222..."],
            "{}",
            runtime.tier()
        );
    }
}

#[test]
fn a_wrong_draw_is_refused_by_name() {
    let program = painting("", "f32", "return it.value;");
    let runtime = Runtime::new(Tier::Cpu);
    let refusal = |values: &[f32], indices: &[u32], mut canvas: Canvas, draw: Draw| {
        let corners = cover(0.0);
        let call = runtime.call(&program, "main").arg("at", &corners).arg("value", values);
        let call = if indices.is_empty() { call } else { call.arg("indices", indices) };
        call.draw_on(&mut canvas, &draw).unwrap_err().to_string()
    };
    let (good, usual) = (|| canvas(TextureFormat::R32Float), Draw::default);
    for (found, wanted) in [
        (
            refusal(&[0.0; 2], &[], good(), usual()),
            "`value`: it has 2 elements, but the draw has 3 vertices",
        ),
        (refusal(&[0.0; 3], &[0, 3, 1], good(), usual()), "`indices[1]`: it is 3, but `at` has 3"),
        (
            refusal(&[0.0; 3], &[], canvas(TextureFormat::R32Uint), usual()),
            "r32uint cannot hold the f32",
        ),
        (refusal(&[0.0; 3], &[], Canvas::new([0, 4]), usual()), "a picture has 1 to"),
        (refusal(&[0.0; 3], &[], Canvas::new([20_000, 1]), usual()), "at most 16384 pixels"),
        (
            refusal(&[0.0; 3], &[], good(), Draw { instances: Some(u32::MAX), ..usual() }),
            "draw them in parts",
        ),
        (
            program.pipeline(None, "main", &["vaule"]).unwrap_err().to_string(),
            "it has `at` `value`",
        ),
    ] {
        assert!(found.contains(wanted), "{found}");
    }
}
