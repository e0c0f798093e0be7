//! Texels keep their values, addresses are clamped, and formats hold the same on every tier
//! (Rule 11.23).

use serde_json::{Value as Json, json};
use typeshade::ir::{Dimension, Scalar};
use typeshade::runtime::{
    Address, CallError, Filter, GpuError, Runtime, Sampler, Texture, TextureFormat, Tier,
};

use super::device::own_device;
use super::{agreed, compile, gpu, report, tiers};

/// The source of `main`, which takes the texture `t` and some parameters.
fn over(texture: &str, rest: &str) -> typeshade::Program {
    compile(&format!(
        "declare const t: {texture}; declare const s: sampler; export function main{rest}"
    ))
}

/// Texels whose first lanes count from 1.
fn numbered(from: u32, count: u32) -> Json {
    (from..from + count).map(|number| json!([number, 0, 0, 0])).collect()
}

#[test]
fn every_part_of_an_address_is_clamped() {
    let layers = json!({ "size": [2, 2, 2], "texels": numbered(1, 8), "mips": [numbered(9, 2)] });
    let volume = json!({ "size": [2, 2, 2], "texels": numbered(1, 8), "mips": [numbered(9, 1)] });
    let stored = json!({ "size": [2, 2, 2], "texels": numbered(1, 8) });
    let samples = json!({ "size": [2, 1], "texels": numbered(1, 8) });
    let row = json!({ "size": [3], "texels": numbered(1, 3) });
    let loads = [
        ("texture_2d_array<u32>", &layers, "vec2i(low, high), 0, 0", 3),
        ("texture_2d_array<u32>", &layers, "vec2u(huge, 0), high, low", 6),
        ("texture_2d_array<u32>", &layers, "vec2i(1), low, high", 9),
        ("texture_2d_array<u32>", &layers, "vec2i(high), huge, huge", 10),
        ("texture_3d<u32>", &volume, "vec3i(low, low, high), 0", 5),
        ("texture_3d<u32>", &volume, "vec3i(1), 7", 9),
        ("texture_1d<u32>", &row, "high, high", 3),
        ("texture_multisampled_2d<u32>", &samples, "vec2i(high), low", 5),
        ("texture_multisampled_2d<u32>", &samples, "vec2i(low), huge", 4),
        (r#"texture_storage_2d_array<"rgba8uint", "read">"#, &stored, "vec2i(high, low), high", 6),
        (r#"texture_storage_2d_array<"r32uint", "read_write">"#, &stored, "vec2i(-1, 2), low", 3),
    ];
    for (ty, texture, address, expected) in loads {
        let load = format!(
            "(low: i32, high: i32, huge: u32): u32 {{ return textureLoad(t, {address}).x; }}"
        );
        let input = json!({ "t": texture, "low": i32::MIN, "high": i32::MAX, "huge": u32::MAX });
        assert_eq!(agreed(&over(ty, &load), input)["result"], expected, "{ty}: {address}");
    }
    let size =
        over("texture_2d_array<u32>", "(level: i32) { return textureDimensions(t, level); }");
    for (level, side) in [(-1, 2), (9, 1)] {
        assert_eq!(
            agreed(&size, json!({ "t": layers, "level": level }))["result"],
            json!([side, side])
        );
    }
}

#[test]
fn a_store_out_of_range_is_dropped() {
    let program = over(
        r#"texture_storage_2d_array<"rgba32uint", "write">"#,
        "(steps: array<i32, 5>) {
           for (const step of steps) {
             textureStore(t, vec2i(step, 0), 0, vec4u(7));
             textureStore(t, vec2i(0, step), 1, vec4u(7));
             textureStore(t, vec2i(1), step, vec4u(7));
           }
         }",
    );
    let texture = json!({ "size": [2, 2, 2], "texels": numbered(1, 8) });
    let input = json!({ "t": texture, "steps": [-1, 2, 65536, i32::MIN, i32::MAX] });
    assert_eq!(agreed(&program, input)["outputs"]["t"], texture);
}

#[test]
fn a_storage_texture_holds_what_its_format_can_whoever_wrote_it() {
    let floats = json!([0.5, -0.5, 2, 0.3]);
    let unsigned = json!([300, 70000, u32::MAX, 7]);
    let signed = json!([300, -70000, -129, 7]);
    let formats = [
        ("rgba8unorm", &floats, json!([0.5019608, 0.0, 1.0, 0.29803923])),
        ("bgra8unorm", &floats, json!([0.5019608, 0.0, 1.0, 0.29803923])),
        ("rgba8snorm", &floats, json!([0.503937, -0.503937, 1.0, 0.2992126])),
        (
            "rgba16float",
            &json!([0.3, -2049, 2051, 1e-7]),
            json!([0.30004883, -2048.0, 2052.0, 1.1920929e-7]),
        ),
        ("r32float", &floats, json!([0.5, 0.0, 0.0, 1.0])),
        ("rg32float", &floats, json!([0.5, -0.5, 0.0, 1.0])),
        ("rgba32float", &floats, json!([0.5, -0.5, 2.0, 0.3])),
        ("rgba8uint", &unsigned, json!([255, 255, 255, 7])),
        ("rgba16uint", &unsigned, json!([300, 65535, 65535, 7])),
        ("r32uint", &unsigned, json!([300, 0, 0, 1])),
        ("rg32uint", &unsigned, json!([300, 70000, 0, 1])),
        ("rgba32uint", &unsigned, unsigned.clone()),
        ("rgba8sint", &signed, json!([127, -128, -128, 7])),
        ("rgba16sint", &signed, json!([300, -32768, -129, 7])),
        ("r32sint", &signed, json!([300, 0, 0, 1])),
        ("rg32sint", &signed, json!([300, -70000, 0, 1])),
        ("rgba32sint", &signed, signed.clone()),
    ];
    for (format, given, held) in formats {
        let texel = typeshade::ir::TexelFormat::named(format).unwrap().scalar().name();
        let texel = if texel == "f32" { "vec4".to_owned() } else { format!("vec4{}", &texel[..1]) };
        let ty = |access| format!(r#"texture_storage_2d<"{format}", "{access}">"#);
        let input = json!({ "t": { "size": [2, 1], "texels": [[0, 0, 0, 0], given] }, "v": given });
        let store =
            over(&ty("write"), &format!("(v: {texel}) {{ textureStore(t, vec2i(0), v); }}"));
        let stored = &agreed(&store, input.clone())["outputs"]["t"]["texels"];
        assert_eq!([0, 1].map(|at| singles(&stored[at])), [singles(&held); 2], "{format}");
        if format != "bgra8unorm" {
            let load = over(
                &ty("read"),
                &format!("(v: {texel}) {{ return textureLoad(t, vec2i(1, 0)); }}"),
            );
            assert_eq!(singles(&agreed(&load, input)["result"]), singles(&held), "{format}");
        }
    }
}

/// Four numbers, with each fraction rounded to an `f32`.
fn singles(texel: &Json) -> [f64; 4] {
    [0, 1, 2, 3].map(|lane| match texel[lane].as_i64() {
        Some(whole) => whole as f64,
        None => f64::from(texel[lane].as_f64().unwrap() as f32),
    })
}

#[test]
fn what_is_only_loaded_keeps_all_its_bits_even_on_a_device_without_features() {
    let plain = own_device(Default::default()).map(|(_, runtime)| runtime);
    let floats = json!([0.1, 1e10, 70000.5, -1e-20]);
    let one = |texel: &Json| json!({ "size": [1, 1], "texels": [texel] });
    let two = |texel: &Json| json!({ "size": [1, 1], "samples": 2, "texels": [texel, texel] });
    let depths = |depth: f64| json!({ "size": [1, 1], "texels": [0, depth, 0, 0] });
    let unsigned = json!([70000, u32::MAX, 0, 1]);
    let signed = json!([-70000, i32::MIN, 0, 1]);
    let load = "textureLoad(t, vec2i(0), 1)";
    let reads = [
        ("texture_2d<f32>", one(&floats), load, floats.clone()),
        (
            "texture_2d<f32>",
            one(&floats),
            "textureGather(0, t, s, vec2(0.))",
            json!([0.1, 0.1, 0.1, 0.1]),
        ),
        (
            "texture_2d<u32>",
            one(&unsigned),
            "textureGather(0, t, s, vec2(0.))",
            json!([70000, 70000, 70000, 70000]),
        ),
        ("texture_multisampled_2d<f32>", two(&floats), load, floats.clone()),
        ("texture_multisampled_2d<u32>", two(&unsigned), load, unsigned.clone()),
        ("texture_multisampled_2d<i32>", two(&signed), load, signed.clone()),
        (
            "texture_multisampled_2d<i32>",
            two(&signed),
            "vec4u(textureNumSamples(t))",
            json!([2, 2, 2, 2]),
        ),
        (
            "texture_depth_2d",
            one(&json!(2.5)),
            &format!("vec4({load})"),
            json!([2.5, 2.5, 2.5, 2.5]),
        ),
        (
            "texture_depth_multisampled_2d",
            depths(-0.1),
            &format!("vec4({load})"),
            json!([-0.1, -0.1, -0.1, -0.1]),
        ),
    ];
    for (ty, texture, read, expected) in reads {
        let program = over(ty, &format!("() {{ return {read}; }}"));
        let input = json!({ "t": texture });
        let result = &agreed(&program, input.clone())["result"];
        assert_eq!(singles(result), singles(&expected), "{ty}: {read}");
        if let Some(plain) = &plain {
            assert_eq!(report(plain, &program, "main", &input, None).unwrap()["result"], *result);
        }
    }
}

#[test]
fn a_device_that_cannot_filter_floats_takes_what_a_narrow_format_holds_and_refuses_the_rest() {
    let Some((_, plain)) = own_device(Default::default()) else { return };
    let program =
        over("texture_2d<f32>", "(): f32 { return textureSampleLevel(t, s, vec2(0.5), 0.).x; }");
    let sample = |texel: f64, filter: &str| {
        let input = json!({ "t": { "size": [1, 1], "texels": [[texel, 0, 0, 1]] }, "s": { "filter": filter } });
        report(&plain, &program, "main", &input, None)
            .map(|report| report["result"].as_f64().unwrap())
    };
    // As a 16-bit float, 203/255 would be off by 0.00018.
    assert!((sample(203.0 / 255.0, "linear").unwrap() - 203.0 / 255.0).abs() < 2e-5);
    assert_eq!(sample(-2048.0, "linear").unwrap(), -2048.0);
    assert_eq!(sample(70000.5, "nearest").unwrap(), 70000.5);
    let error = sample(70000.5, "linear").unwrap_err();
    assert!(
        matches!(&error, CallError::Gpu(GpuError::Refused(why)) if why.contains("`t`")),
        "{error}"
    );
}

#[test]
fn a_sampled_depth_is_exact_or_refused() {
    let program = over("texture_depth_2d", "(): f32 { return textureGather(t, s, vec2(0.5)).x; }");
    let input = |depth: f32| json!({ "t": { "size": [1, 1], "texels": [depth] } });
    assert_eq!(agreed(&program, input(0.123_456_79))["result"], json!(0.123_456_79f32));
    let Some(gpu) = gpu() else { return };
    let error = report(&gpu, &program, "main", &input(2.5), None).unwrap_err();
    assert!(error.to_string().contains("`t` holds 2.5"), "{error}");
}

#[test]
fn an_offset_counts_texels_of_the_level_before_they_wrap() {
    let flat = json!({ "size": [4, 4], "texels": numbered(0, 16), "mips": [numbered(16, 4), numbered(20, 1)] });
    let deep = json!({ "size": [2, 2, 4], "texels": numbered(0, 16) });
    // The centre of column 1 and row 2, which holds 9, and the corner to its lower right.
    let centre = "vec2(0.375, 0.625)";
    let corner = "vec2(0.5, 0.75)";
    let cases = [
        ("2d", &flat, "clamp", format!("Level(t, s, {centre}, 0, vec2i(1, -2)).x"), json!(2.0)),
        ("2d", &flat, "clamp", format!("Level(t, s, {centre}, 0, vec2i(7, -8)).x"), json!(3.0)),
        ("2d", &flat, "repeat", format!("Level(t, s, {centre}, 0, vec2i(7, -7)).x"), json!(12.0)),
        ("2d", &flat, "clamp", format!("Level(t, s, {corner}, 0, -STEP).x"), json!(6.5)),
        ("2d", &flat, "clamp", "Level(t, s, vec2(0.25), 1, STEP).x".to_owned(), json!(19.0)),
        (
            "2d",
            &flat,
            "clamp",
            format!("Grad(t, s, {centre}, vec2(0), vec2(0), vec2i(near, 0)).x"),
            json!(11.0),
        ),
        (
            "3d",
            &deep,
            "clamp",
            "Level(t, s, vec3(0.25, 0.25, 0.125), 0, vec3i(1, 0, 2)).x".to_owned(),
            json!(9.0),
        ),
        (
            "2d_array",
            &deep,
            "clamp",
            "Level(t, s, vec2(0.25), 3, 0, vec2i(0, 1)).x".to_owned(),
            json!(14.0),
        ),
    ];
    let cases = cases.map(|(shape, texture, address, call, expected)| {
        (shape, texture, address, format!("textureSample{call}"), expected)
    });
    let gather = format!("textureGather(0, t, s, {corner}, -STEP)");
    let gather = ("2d", &flat, "clamp", gather, json!([8.0, 9.0, 5.0, 4.0]));
    for (shape, texture, address, call, expected) in cases.into_iter().chain([gather]) {
        let rest = format!("() {{ const near = 2; return {call}; }} const STEP = vec2i(1);");
        let program = over(&format!("texture_{shape}<f32>"), &rest);
        // Only a linear filter has a value at a corner.
        let filters = if expected == 6.5 { &["linear"][..] } else { &["linear", "nearest"] };
        for filter in filters {
            let input = json!({ "t": texture, "s": { "filter": filter, "address": address } });
            assert_eq!(agreed(&program, input)["result"], expected, "{filter} {call}");
        }
    }
}

/// Three levels of random bytes, or one for a row, which is all that a device allows it.
fn noise(dimension: Dimension) -> Texture {
    let size = match dimension {
        Dimension::D1 => [8, 1, 1],
        Dimension::D2 => [12, 4, 1],
        Dimension::D2Array | Dimension::D3 => [4, 8, 4],
        Dimension::Cube => [8, 8, 6],
        Dimension::CubeArray => [8, 8, 12],
    };
    let mut rng = fastrand::Rng::with_seed(11);
    let mut texels = |size: [u32; 3]| -> Vec<u32> {
        (0..size.iter().product()).map(|_: u32| rng.u32(..)).collect()
    };
    let mut texture = Texture::new(TextureFormat::Rgba8Unorm, size, &texels(size));
    for level in 1..if dimension == Dimension::D1 { 1 } else { 3 } {
        let size = texture.level_size(dimension, level);
        texture = texture.with_level(&texels(size));
    }
    texture
}

#[test]
fn a_device_filters_every_shape_as_the_cpu_does() {
    const SIDE: u32 = 24;
    let Some(gpu) = gpu() else { return };
    let runtimes = [Runtime::new(Tier::Cpu), gpu];
    let reads = [
        (Dimension::D1, "Level(t, s, p.x, 0)"),
        (Dimension::D2, "Level(t, s, p.xy, p.z + 1)"),
        // A device only estimates a logarithm, so these gradients ask for whole levels.
        (
            Dimension::D2,
            "Grad(t, s, p.xy, vec2(exp2(floor(p.z + 1)) / 12, 0), vec2(0), vec2i(-3, 5))",
        ),
        (Dimension::D2Array, "Level(t, s, p.xy, i32(at.x) - 9, p.z + 1)"),
        (Dimension::D3, "Level(t, s, p, p.z + 1)"),
        (Dimension::Cube, "Level(t, s, p, p.z / 2)"),
        (Dimension::CubeArray, "Level(t, s, p, i32(at.x) % 3, 0)"),
    ];
    for (dimension, read) in reads {
        let program = compile(&format!(
            r#"declare const t: texture_{}<f32>; declare const s: sampler;
               @fragment export function main(@builtin("position") at: vec4): vec4 {{
                 const p = fract(vec3(0.137, 0.291, 0.419) * at.x + vec3(0.373, 0.059, 0.233) * at.y) * 4 - 2;
                 return textureSample{read};
               }}"#,
            Dimension::NAMED[dimension as usize].1
        ));
        let texture = noise(dimension);
        for filter in [Filter::Linear, Filter::Nearest] {
            for address in [Address::Clamp, Address::Repeat, Address::Mirror] {
                let sampler = Sampler { filter, address, ..Sampler::default() };
                let [ours, theirs] = runtimes.each_ref().map(|runtime| {
                    let call = runtime.call(&program, "main").arg("t", &texture).arg("s", sampler);
                    call.draw([SIDE; 2]).unwrap().0.pixels
                });
                let differs = |(ours, theirs): &(&[f32; 4], [f32; 4])| {
                    ours.iter().zip(theirs).any(|(a, b)| (a - b).abs() > 0.02)
                };
                // A device has few bits for a place, and its own texel at the corner of a cube.
                let different = ours.iter().zip(theirs).filter(differs).count();
                assert!(different * 25 <= ours.len(), "{different} differ: {read}, {sampler:?}");
            }
        }
    }
}

#[test]
fn every_format_is_loaded_exactly_on_every_tier() {
    let mut rng = fastrand::Rng::with_seed(13);
    for format in TextureFormat::ALL {
        let scalar = format.layout().scalar();
        let lane = |_| match scalar {
            Scalar::F32 => (rng.f32() * 2.0 - 0.9).to_bits(),
            _ => (rng.i32(..) >> (32 - format.layout().channel().bits())).cast_unsigned(),
        };
        let lanes: Vec<u32> = (0..4 * 64).map(lane).collect();
        let texture =
            Texture::new(TextureFormat::widest(scalar), [64, 1, 1], &lanes).to_format(format);
        let bits = if scalar == Scalar::U32 { "vec4u" } else { "bitcast<vec4u>" };
        let program = over(
            &format!("texture_2d<{}>", scalar.name()),
            &format!(
                "(out: array<vec4u>) {{ for (let i: u32 = 0; i < out.length; i++) out[i] = {bits}(textureLoad(t, vec2u(i, 0), 0)); }}"
            ),
        );
        for runtime in tiers() {
            let mut out = vec![[0u32; 4]; 64];
            runtime.call(&program, "main").arg("t", &texture).arg("out", &mut out).run().unwrap();
            assert!(texture.texels(0).eq(out), "{format:?} on {}", runtime.tier());
        }
    }
}

#[test]
fn a_written_texture_comes_back_in_the_format_that_is_declared() {
    let program = over(
        r#"texture_storage_2d<"rgba8unorm", "write">"#,
        "() { textureStore(t, vec2i(1, 0), vec4(0, 0.2, 1, 2)); }",
    );
    for runtime in tiers() {
        let mut texture = Texture::new(TextureFormat::R32Float, [2, 1, 1], &[0.4f32, 0.0]);
        runtime.call(&program, "main").arg("t", &mut texture).run().unwrap();
        assert_eq!(texture.format(), TextureFormat::Rgba8Unorm);
        assert_eq!(texture.level(0), [102, 0, 0, 255, 0, 51, 255, 255], "{}", runtime.tier());
    }
}
