//! Texture builtins over formats, samplers and shapes (Rule 11.23). The oracle panics if an offset
//! leaves its texture, so agreement with it also shows that generated code stays inside.

use typeshade_ir::{Channel, Dimension, Scalar};
use typeshade_jit::Lanes;
use typeshade_runtime::*;

use crate::support::{Case, Input, compute};

const INVOCATIONS: usize = 48;

/// A texture of random texels, with so many levels.
fn random_texture(format: TextureFormat, dimension: Dimension, levels: usize) -> Texture {
    let size = match dimension {
        Dimension::D1 => [7, 1, 1],
        Dimension::D2 => [37, 5, 1],
        Dimension::D2Array | Dimension::D3 => [7, 4, 5],
        Dimension::Cube => [5, 5, 6],
        Dimension::CubeArray => [4, 4, 12],
    };
    let mut rng = fastrand::Rng::with_seed(3);
    let layout = format.layout();
    let mut lane = || match (layout.scalar(), layout.channel().bits()) {
        (Scalar::F32, _) => (rng.f32() * 2.0 - 0.75).to_bits(),
        (_, bits) => (rng.i32(..) >> (32 - bits)).cast_unsigned(),
    };
    let mut texels = |size: [u32; 3]| -> Vec<u32> {
        (0..4 * size.iter().product::<u32>()).map(|_| lane()).collect()
    };
    let mut texture = Texture::new(TextureFormat::widest(layout.scalar()), size, &texels(size));
    for level in 1..levels {
        let size = texture.level_size(dimension, level);
        texture = texture.with_level(&texels(size));
    }
    texture.to_format(format)
}

/// Four floats for each invocation: half of them near the texture, and the rest of every kind.
fn coordinates() -> Vec<f32> {
    let odd = [f32::NAN, f32::INFINITY, f32::MAX, 3e9, 16_777_216.0, 65_536.5, 1.0, 0.5, 1e-9, 0.0];
    let mut rng = fastrand::Rng::with_seed(5);
    let lane = |at: usize| {
        let magnitude =
            if at < 2 * INVOCATIONS { rng.f32() * 2.5 } else { odd[rng.usize(..odd.len())] };
        if rng.bool() { magnitude } else { -magnitude }
    };
    (0..4 * INVOCATIONS).map(lane).collect()
}

fn vector_of(scalar: Scalar) -> &'static str {
    match scalar {
        Scalar::U32 => "vec4u",
        Scalar::I32 => "vec4i",
        _ => "vec4",
    }
}

/// Each invocation evaluates some reads of `t`, given four floats `p` and the same as integers `n`.
fn reading(ty: &str, result: Scalar, reads: &[String]) -> Case {
    let declarations = format!(
        "declare const t: {ty}; declare const s: sampler; declare const test: sampler_comparison;
         declare const places: storage<array<vec4>>;
         declare const out: storage<array<{}>, \"read_write\">;",
        vector_of(result)
    );
    let store = |(at, read)| format!("out[id.x + {}] = {read};", at * INVOCATIONS);
    let stores: String = reads.iter().enumerate().map(store).collect();
    let body = format!("const p = places[id.x]; const n = vec4i(p * 3); {stores}");
    let mut case = compute(&declarations, &format!("[{INVOCATIONS}]"), &body)
        .bind("places", &coordinates())
        .bind("out", &vec![0u32; 4 * INVOCATIONS * reads.len()])
        .with("s", Input::Sampler(Sampler::default()));
    case.widths = vec![Some(Lanes::Sixteen)];
    case
}

fn samplers() -> impl Iterator<Item = Sampler> {
    let addresses = [Address::Clamp, Address::Repeat, Address::Mirror];
    let with =
        move |filter| addresses.map(|address| Sampler { filter, address, ..Sampler::default() });
    [Filter::Linear, Filter::Nearest].into_iter().flat_map(with)
}

fn float_formats() -> impl Iterator<Item = TextureFormat> + Clone {
    TextureFormat::ALL.into_iter().filter(|format| format.layout().scalar() == Scalar::F32)
}

#[test]
fn every_format_is_loaded_gathered_and_filtered() {
    for format in TextureFormat::ALL {
        let scalar = format.layout().scalar();
        let mut reads = vec!["textureLoad(t, n.xy, n.z)", "textureGather(2, t, s, p.xy)"];
        if scalar == Scalar::F32 {
            reads.push("textureSampleLevel(t, s, p.xy, 0)");
        }
        let reads: Vec<_> = reads.into_iter().map(String::from).collect();
        reading(&format!("texture_2d<{}>", scalar.name()), scalar, &reads)
            .with("t", Input::Texture(random_texture(format, Dimension::D2, 1)))
            .dispatch([1; 3]);
    }
}

#[test]
fn every_format_is_stored_and_read_as_a_storage_texture() {
    for format in TextureFormat::ALL {
        let layout = format.layout();
        let scalar = layout.scalar();
        let ty = |access| format!("texture_storage_2d<\"{}\", \"{access}\">", format.name());
        let declarations = format!(
            "declare const t: {}; declare const values: storage<array<{}>>;",
            ty("write"),
            vector_of(scalar)
        );
        let body = "textureStore(t, vec2i(id.xy) - 2, values[id.x]);";
        let mut case = compute(&declarations, &format!("[{INVOCATIONS}, 8]"), body)
            .bind("values", &coordinates().into_iter().rev().collect::<Vec<_>>())
            .with("t", Input::Texture(random_texture(format, Dimension::D2, 1)));
        case.widths = vec![Some(Lanes::One), Some(Lanes::Sixteen)];
        case.dispatch([1; 3]);
        if format != TextureFormat::Bgra8Unorm && layout.channel() != Channel::Float32 {
            let wider = random_texture(TextureFormat::widest(scalar), Dimension::D2, 1);
            reading(&ty("read"), scalar, &["textureLoad(t, n.xy)".to_owned()])
                .with("t", Input::Texture(wider))
                .dispatch([1; 3]);
        }
    }
}

/// Samples a shape with every sampler, at one level and at several. The formats take turns.
fn sample_with_every_sampler(dimension: Dimension) {
    let (place, gradients, offset) = match dimension {
        Dimension::D1 => ("p.x", None, ""),
        Dimension::D2 => ("p.xy", Some("p.zw / 4, p.wx / 8"), ", vec2i(-8, 7)"),
        Dimension::D2Array => ("p.xy, n.z", Some("p.zw / 4, p.wx / 8"), ", vec2i(1, -2)"),
        Dimension::D3 => ("p.xyz", Some("p.zwy / 4, p.wxz / 8"), ", vec3i(3, 0, -1)"),
        Dimension::Cube => ("p.xyz", Some("p.zwy, p.wxz / 2"), ""),
        Dimension::CubeArray => ("p.xyz, u32(n.w)", Some("p.zwy, p.wxz / 2"), ""),
    };
    let mut reads = vec![format!("textureSampleLevel(t, s, {place}, p.w)")];
    reads.extend(gradients.map(|it| format!("textureSampleGrad(t, s, {place}, {it}{offset})")));
    let ty = format!("texture_{}<f32>", Dimension::NAMED[dimension as usize].1);
    let mut formats = float_formats().cycle().skip(dimension as usize);
    for sampler in samplers().filter(|it| !dimension.is_cube() || it.address == Address::Repeat) {
        for (levels, format) in [1, 3].into_iter().zip(&mut formats) {
            reading(&ty, Scalar::F32, &reads)
                .with("t", Input::Texture(random_texture(format, dimension, levels)))
                .with("s", Input::Sampler(sampler))
                .dispatch([1; 3]);
        }
    }
}

#[test]
fn rows_images_and_layers_are_sampled() {
    [Dimension::D1, Dimension::D2, Dimension::D2Array]
        .into_iter()
        .for_each(sample_with_every_sampler);
}

#[test]
fn volumes_and_cubes_are_sampled() {
    [Dimension::D3, Dimension::Cube, Dimension::CubeArray]
        .into_iter()
        .for_each(sample_with_every_sampler);
}

#[test]
fn depths_are_compared_by_every_test() {
    use Compare::*;
    let reads = [
        "vec4(textureSampleCompareLevel(t, test, p.xy, n.w, p.z))".to_owned(),
        "textureGatherCompare(t, test, p.xy, n.w, textureLoad(t, vec2i(0), 0, 0))".to_owned(),
    ];
    for compare in [Never, Less, Equal, LessEqual, Greater, NotEqual, GreaterEqual, Always] {
        reading("texture_depth_2d_array", Scalar::F32, &reads)
            .with(
                "t",
                Input::Texture(random_texture(TextureFormat::R32Float, Dimension::D2Array, 2)),
            )
            .with("test", Input::Sampler(Sampler { compare, ..Sampler::default() }))
            .dispatch([1; 3]);
    }
}

#[test]
fn levels_samples_and_sizes_differ_from_lane_to_lane() {
    let reads =
        ["textureLoad(t, n.xyz, n.w)", "vec4u(textureDimensions(t, n.x), textureNumLevels(t))"];
    reading("texture_3d<u32>", Scalar::U32, &reads.map(String::from))
        .with("t", Input::Texture(random_texture(TextureFormat::Rgba16Uint, Dimension::D3, 4)))
        .dispatch([1; 3]);
    let numbered: Vec<u32> = (0..24).collect();
    let samples = Texture::new(TextureFormat::R32Uint, [3, 2, 1], &numbered).with_samples(4);
    let read = "textureLoad(t, vec2u(n.xy), n.z) + textureNumSamples(t)".to_owned();
    reading("texture_multisampled_2d<u32>", Scalar::U32, &[read])
        .with("t", Input::Texture(samples))
        .dispatch([1; 3]);
}

#[test]
fn a_load_sees_the_store_before_it() {
    let body = "const at = vec2u(id.x, 0);
        textureStore(t, at, textureLoad(t, at) + 1);
        textureStore(t, at, textureLoad(t, at) * 2);";
    let seen =
        compute("declare const t: texture_storage_2d<\"r32uint\", \"read_write\">;", "[19]", body)
            .with(
                "t",
                Input::Texture(Texture::new(TextureFormat::R32Uint, [19, 1, 1], &[4u32; 19])),
            )
            .dispatch([1; 3]);
    let Input::Texture(after) = &seen.after["t"] else { unreachable!() };
    assert!(after.texels(0).all(|texel| texel == [10, 0, 0, 1]));
}

#[test]
fn code_is_only_reused_for_the_same_format_levels_and_sampler() {
    let mut case =
        reading("texture_2d<f32>", Scalar::F32, &["textureSampleLevel(t, s, p.xy, 1)".to_owned()]);
    let tiers = case.tiers();
    let entry = case.function("main");
    let changes = [
        Input::Texture(random_texture(TextureFormat::Rgba32Float, Dimension::D2, 1)),
        Input::Texture(random_texture(TextureFormat::Rgba8Unorm, Dimension::D2, 1)),
        Input::Texture(Texture::new(TextureFormat::Rgba8Unorm, [1; 3], &[7u32])),
        Input::Texture(random_texture(TextureFormat::Rgba8Unorm, Dimension::D2, 2)),
        Input::Sampler(Sampler { address: Address::Mirror, ..Sampler::default() }),
    ];
    for change in changes {
        case = case.with(if matches!(change, Input::Sampler(_)) { "s" } else { "t" }, change);
        let [expected, generated] = [&tiers[0], &tiers[tiers.len() - 1]].map(|(_, tier)| {
            let job = Job::Dispatch { entry, workgroups: [1; 3] };
            let (_, after) = case.lend(|bindings| tier.run(job, bindings, &case.options).unwrap());
            format!("{:?}", after["out"])
        });
        assert_eq!(generated, expected);
    }
}

#[test]
fn a_texture_that_does_not_suit_its_type_is_refused() {
    let bytes = |format, size, count| Texture::new(format, size, &vec![0u8; count]);
    let pixel = || bytes(TextureFormat::Rgba8Unorm, [1; 3], 4);
    let faults = [
        (bytes(TextureFormat::Rgba8Unorm, [0, 1, 1], 0), "at least one texel"),
        (pixel().with_samples(0), "at least one texel"),
        (pixel().with_samples(2), "of 2 samples"),
        (bytes(TextureFormat::Rgba8Unorm, [2, 2, 1], 12), "has 3 texels, not 4"),
        (bytes(TextureFormat::Rgba8Unorm, [1; 3], 5), "ends within a texel"),
        (bytes(TextureFormat::Rgba8Unorm, [1 << 16, 1 << 16, 1], 0), "has 0 texels"),
        (pixel().with_level::<u8>(&[]), "level 1 has 0 texels"),
        ((0..32).fold(pixel(), |texture, _| texture.with_level(&[0u32])), "at most 32 levels"),
        (bytes(TextureFormat::Rgba8Uint, [1; 3], 4), "texels of rgba8uint"),
        (bytes(TextureFormat::R32Float, [1; 3], 4), "its format must be rgba8unorm"),
    ];
    let declarations = "declare const t: texture_storage_2d<\"rgba8unorm\", \"write\">;";
    for (texture, fault) in faults {
        let case = compute(declarations, "[4]", "textureStore(t, id.xy, vec4(1));")
            .with("t", Input::Texture(texture));
        let job = Job::Dispatch { entry: case.function("main"), workgroups: [1; 3] };
        let (outcome, _) =
            case.lend(|bindings| case.jit(true, None).run(job, bindings, &case.options));
        let error = outcome.unwrap_err().to_string();
        assert!(error.contains(fault), "{error}");
    }
}
