//! Fragment entries, derivatives and textures.

use typeshade_runtime::{Address, Compare, Filter, Sampler, Texture, TextureFormat};

use crate::support::{Case, Input, compute};

fn fragment(declarations: &str, body: &str) -> Case {
    Case::new(&format!(
        "{declarations} @fragment export function main(@builtin(\"position\") at: vec4): vec4 {{{body}}}"
    ))
}

/// A texture whose texels are grey, level after level.
fn greys(size: [u32; 3], levels: &[&[f32]]) -> Input {
    let level = |greys: &[f32]| greys.iter().map(|grey| [*grey; 4]).collect::<Vec<_>>();
    let first = Texture::new(TextureFormat::Rgba32Float, size, &level(levels[0]));
    Input::Texture(
        levels[1..].iter().fold(first, |texture, greys| texture.with_level(&level(greys))),
    )
}

fn sampler(filter: Filter, address: Address) -> Input {
    Input::Sampler(Sampler { filter, address, compare: Compare::Less })
}

#[test]
fn derivatives_come_from_quads_even_at_odd_edges() {
    let body = "const v = at.x * at.y; return vec4(dpdxFine(v), dpdyFine(v), dpdx(v), at.x < 1 ? fwidth(v) : 0);";
    let pixels = fragment("", body).draw([19, 3]).pixels;
    assert_eq!(pixels[19], [1.5, 0.5, 0.5, 1.0]);
    assert_eq!(pixels[56], [2.5, 18.5, 2.5, 0.0]);
}

#[test]
fn a_helper_that_indexes_out_of_range_spoils_only_its_own_differences() {
    let body = "const v = SQUARES[i32(at.y) * 2 + i32(at.x)]; return vec4(dpdx(v), dpdxFine(v), dpdy(v), 1);";
    let pixels = fragment("const SQUARES = [0., 1, 4, 9, 16, 25];", body).draw([2, 3]).pixels;
    assert_eq!(pixels[4..], [[9.0, 9.0, 0.0, 1.0]; 2]);
}

#[test]
fn a_discarded_invocation_helps_its_quad_but_does_nothing_else() {
    let declarations = "declare const hits: storage<array<atomic<u32>>, \"read_write\">;";
    for slope in ["dpdx(at.x * 3)", "3"] {
        let body = format!(
            "if (at.x > 1) {{ discard; }} const slope = {slope}; console.log(at.y); atomicAdd(hits[u32(at.x)], 1); return vec4(slope);"
        );
        let seen = fragment(declarations, &body).bind("hits", &[0u32]).draw([3, 3]);
        assert_eq!(seen.pixels[..2], [[3.0; 4], [-1.0; 4]]);
        assert_eq!(seen.events(), ["[0, 0, 0] 0.5", "[0, 1, 0] 1.5", "[0, 2, 0] 2.5"]);
        assert_eq!(seen.buffer::<u32>("hits"), [3]);
    }
}

#[test]
fn samplers_filter_and_address() {
    let declarations = "declare const image: texture_2d<f32>; declare const how: sampler;";
    let row = |filter, address| {
        let case =
            fragment(declarations, "return textureSample(image, how, vec2(at.x / 4 - 0.5, 0.5));");
        let case = case
            .with("image", greys([2, 1, 1], &[&[0.0, 1.0]]))
            .with("how", sampler(filter, address));
        case.draw([6, 1]).pixels.iter().map(|pixel| pixel[0]).collect::<Vec<_>>()
    };
    assert_eq!(row(Filter::Linear, Address::Clamp), [0.0, 0.0, 0.0, 0.25, 0.75, 1.0]);
    assert_eq!(row(Filter::Linear, Address::Repeat), [0.75, 0.75, 0.25, 0.25, 0.75, 0.75]);
    assert_eq!(row(Filter::Nearest, Address::Mirror), [0.0, 0.0, 0.0, 0.0, 1.0, 1.0]);
}

#[test]
fn the_level_of_detail_follows_the_derivatives() {
    let body = "const uv = at.xy / 2; return vec4(textureSample(image, how, uv).x, textureSampleBias(image, how, uv, 0.5).x,
        textureSampleLevel(image, how, uv, 9).x, textureSampleGrad(image, how, uv, vec2(0.1, 0), vec2(0, 0.1)).x);";
    let case = fragment("declare const image: texture_2d<f32>; declare const how: sampler;", body);
    let case = case
        .with("image", greys([4, 4, 1], &[&[0.0; 16], &[1.0; 4], &[2.0]]))
        .with("how", sampler(Filter::Linear, Address::Repeat));
    assert_eq!(case.draw([2, 2]).pixels[0], [1.0, 1.5, 2.0, 0.0]);
}

#[test]
fn cubes_volumes_and_depths_are_sampled() {
    let declarations = "declare const sky: texture_cube<f32>; declare const fog: texture_3d<f32>; declare const shadow: texture_depth_2d;
        declare const how: sampler; declare const test: sampler_comparison;";
    let body = "console.log(textureGather(shadow, how, vec2(0.5)), textureDimensions(fog));
        return vec4(textureSampleLevel(sky, how, vec3(0, -2, 0), 0).x, textureSampleLevel(sky, how, vec3(1, 0, 1), 0).x,
        textureSampleLevel(fog, how, vec3(0.5), 0).x, textureSampleCompareLevel(shadow, test, vec2(0.5), 0.25));";
    let seen = fragment(declarations, body)
        .with("sky", greys([1, 1, 6], &[&[0.0, 1.0, 2.0, 3.0, 4.0, 5.0]]))
        .with("fog", greys([1, 1, 2], &[&[2.0, 4.0]]))
        .with("shadow", greys([2, 2, 1], &[&[0.125, 0.5, 0.75, 1.0]]))
        .with("how", sampler(Filter::Linear, Address::Clamp))
        .with("test", sampler(Filter::Linear, Address::Clamp))
        .draw([1, 1]);
    assert_eq!(seen.pixels, [[3.0, 2.0, 3.0, 0.75]]);
    assert_eq!(seen.events(), ["[0, 0, 0] [0.75, 1, 0.5, 0.125] [1, 1, 2]"]);
}

#[test]
fn a_store_is_rounded_to_its_format_or_dropped() {
    let declarations = "declare const image: texture_storage_2d<\"rgba8unorm\", \"write\">;";
    let case = compute(
        declarations,
        "[4]",
        "textureStore(image, vec2i(i32(id.x) - 1, 0), vec4(f32(id.x) * 0.6));",
    );
    let black = Texture::new(TextureFormat::Rgba8Unorm, [2, 1, 1], &[0u32; 2]);
    let seen = case.with("image", Input::Texture(black)).dispatch([1, 1, 1]);
    let Input::Texture(image) = &seen.after["image"] else { unreachable!() };
    assert_eq!(image.level(0), [[153; 4], [255; 4]].concat());
}

#[test]
fn a_plain_image_is_filtered_as_any_other() {
    let body = "return textureSample(image, how, at.xy / vec2(3.7, 2.9) - 1.3);";
    for address in [Address::Clamp, Address::Repeat, Address::Mirror] {
        let case =
            fragment("declare const image: texture_2d<f32>; declare const how: sampler;", body)
                .with("image", greys([3, 2, 1], &[&[0.0, 0.3, 0.9, 0.2, 1.0, 0.6]]))
                .with("how", sampler(Filter::Linear, address));
        assert!(case.draw([13, 9]).pixels.iter().all(|pixel| (0.0..=1.0).contains(&pixel[0])));
    }
}

#[test]
fn a_derivative_in_a_callee_keeps_its_quads_beside_a_texture_of_one_level() {
    let declarations = "declare const image: texture_2d<f32>; declare const how: sampler;
        function slope(x: f32): f32 { return dpdx(x * 3); }";
    let case = fragment(declarations, "return textureSample(image, how, at.xy) * slope(at.x);")
        .with("image", greys([1; 3], &[&[0.5]]))
        .with("how", sampler(Filter::Linear, Address::Clamp));
    assert_eq!(case.draw([3, 1]).pixels, [[1.5; 4]; 3]);
}
