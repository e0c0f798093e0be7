//! Full-screen draws and textures.

use serde_json::json;
use typeshade::runtime::{Filter, Sampler, Texture, TextureFormat};

use super::{agreed, compile, tiers};

#[test]
fn a_draw_has_row_0_on_top_and_neither_colour_nor_later_events_from_discarded_pixels() {
    let program = compile(
        r#"@fragment export function main(@builtin("position") at: vec4, @builtin("front_facing") front: bool): vec4 {
             const slope = dpdx(at.x * 2.);
             if (at.x > 2.) discard;
             console.log(at.xy);
             return vec4(at.xy, slope, front ? 1. : 0.);
           }"#,
    );
    for runtime in tiers() {
        let (image, output) = runtime.call(&program, "main").draw([3, 3]).unwrap();
        let pixel = |n: u8| {
            if n % 3 == 2 {
                [0.0, 0.0, 0.0, 1.0]
            } else {
                [f32::from(n % 3) + 0.5, f32::from(n / 3) + 0.5, 2.0, 1.0]
            }
        };
        assert_eq!(image.pixels, (0..9).map(pixel).collect::<Vec<_>>(), "{}", runtime.tier());
        let logged: Vec<_> = output.events.iter().filter_map(|event| event.invocation).collect();
        assert_eq!(
            logged,
            [[0, 0, 0], [1, 0, 0], [0, 1, 0], [1, 1, 0], [0, 2, 0], [1, 2, 0]],
            "{}",
            runtime.tier()
        );
    }
}

#[test]
fn a_sampler_filters_as_it_is_told() {
    let program = compile(
        r#"declare const picture: texture_2d<f32>;
           declare const pick: sampler;
           @fragment export function main(@builtin("position") at: vec4): vec4 {
             return textureSample(picture, pick, vec2(at.x / 4., 0.5));
           }"#,
    );
    let picture = Texture::new(TextureFormat::Rgba8Unorm, [2, 1, 1], &[[0u8; 4], [255; 4]]);
    for runtime in tiers() {
        for (filter, reds) in
            [(Filter::Nearest, [0, 0, 255, 255]), (Filter::Linear, [0, 64, 191, 255])]
        {
            let call = runtime
                .call(&program, "main")
                .arg("picture", &picture)
                .arg("pick", Sampler { filter, ..Sampler::default() });
            let bytes = call.draw([4, 1]).unwrap().0.to_rgba8();
            assert_eq!([0, 4, 8, 12].map(|at| bytes[at]), reds, "{}", runtime.tier());
        }
    }
}

#[test]
fn every_class_of_texture_is_uploaded() {
    let program = compile(
        r#"declare const layers: texture_2d_array<i32>;
           declare const depth: texture_depth_2d;
           declare const samples: texture_multisampled_2d<f32>;
           declare const mipped: texture_2d<f32>;
           declare const stored: texture_storage_2d<"rgba16sint", "write">;
           export function main(): vec4 {
             textureStore(stored, vec2i(1, 0), textureLoad(layers, vec2i(0, 0), 1, 0));
             const one = vec2i(1, 0);
             return vec4(textureLoad(depth, one, 0), textureLoad(samples, vec2i(0, 0), 2).x, textureLoad(mipped, vec2i(0, 0), 1).x, 0.);
           }"#,
    );
    let grey = |level: f32| [level; 4];
    let report = agreed(
        &program,
        json!({
            "layers": { "size": [1, 1, 2], "texels": [[0, 0, 0, 0], [-1, 2, -3, 4]] },
            "depth": { "size": [2, 1], "texels": [0.25, 0.75] },
            "samples": { "size": [1, 1], "texels": [grey(1.0), grey(2.0), grey(3.0), grey(4.0)] },
            "mipped": { "size": [2, 2], "mips": [[grey(0.5)]] },
            "stored": { "size": [2, 1], "texels": [[-7, 7, 7, 7], [0, 0, 0, 0]] },
        }),
    );
    assert_eq!(report["result"], json!([0.75, 3.0, 0.5, 0.0]));
    assert_eq!(report["outputs"]["stored"]["texels"], json!([[-7, 7, 7, 7], [-1, 2, -3, 4]]));
}

#[test]
fn an_integer_colour_keeps_all_its_bits() {
    let program = compile(
        r#"@fragment export function main(@builtin("position") at: vec4): vec2i {
             if (at.x > 1.) discard;
             return vec2i(16777217, -2147483647);
           }"#,
    );
    for runtime in tiers() {
        let (image, _) = runtime.call(&program, "main").draw([2, 1]).unwrap();
        let expected = vec![[16_777_217, -2_147_483_647, 0, 1], [0, 0, 0, 1]];
        assert_eq!((image.channels, image.integers), (2, Some(expected)), "{}", runtime.tier());
        assert_eq!(image.pixels[0], [16_777_216.0, -2_147_483_648.0, 0.0, 1.0]);
    }
}
