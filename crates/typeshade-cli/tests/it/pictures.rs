//! PNG files as textures, and as what `render` writes.

use std::fs;
use std::io::Cursor;

use png::BitDepth::{Eight, Four, One, Sixteen, Two};
use png::ColorType::{Grayscale, GrayscaleAlpha, Indexed, Rgb, Rgba};
use png::{BitDepth, ColorType, Encoder};
use serde_json::{Value as Json, json};

use crate::project::Project;

/// A file of one pixel.
pub fn png(
    colour: ColorType,
    depth: BitDepth,
    bytes: &[u8],
    extra: impl FnOnce(&mut Encoder<'_, &mut Vec<u8>>),
) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = Encoder::new(&mut file, 1, 1);
    encoder.set_color(colour);
    encoder.set_depth(depth);
    extra(&mut encoder);
    encoder.write_header().unwrap().write_image_data(bytes).unwrap();
    file
}

#[test]
fn every_kind_of_png_keeps_its_samples_in_every_kind_of_texture() {
    let project = Project::new(
        r#"declare const a: texture_2d<u32>;
           declare const b: texture_3d<i32>;
           declare const c: texture_storage_2d<"rgba16uint", "read">;
           declare const d: texture_multisampled_2d<u32>;
           declare const e: texture_1d<f32>;
           declare const f: texture_depth_2d_array;
           export function main() {
             const at = vec2i(0);
             console.log(textureLoad(a, at, 0), textureLoad(b, vec3i(0), 0), textureLoad(c, at), textureLoad(d, at, 0));
             console.log(textureLoad(e, 0, 0), textureLoad(f, at, 0, 0));
           }"#,
    );
    let plain = |colour, depth, bytes: &[u8]| png(colour, depth, bytes, |_| {});
    let keyed = |colour, depth, bytes: &[u8], key: &[u8]| {
        png(colour, depth, bytes, |encoder| encoder.set_trns(key.to_vec()))
    };
    let indexed = |depth, byte: u8| {
        png(Indexed, depth, &[byte], |encoder| {
            encoder.set_palette(vec![0, 0, 0, 10, 20, 30]);
            encoder.set_trns(vec![255, 40]);
        })
    };
    let pictures: [(Vec<u8>, [u16; 4], u16); 18] = [
        (plain(Grayscale, One, &[0x80]), [1, 1, 1, 1], 1),
        (plain(Grayscale, Two, &[0x80]), [2, 2, 2, 3], 3),
        (plain(Grayscale, Four, &[0x70]), [7, 7, 7, 15], 15),
        (plain(Grayscale, Eight, &[200]), [200, 200, 200, 255], 255),
        (plain(Grayscale, Sixteen, &[4, 210]), [1234, 1234, 1234, 65535], 65535),
        (plain(GrayscaleAlpha, Eight, &[1, 2]), [1, 1, 1, 2], 255),
        (plain(GrayscaleAlpha, Sixteen, &[4, 210, 0, 2]), [1234, 1234, 1234, 2], 65535),
        (plain(Rgb, Eight, &[1, 2, 3]), [1, 2, 3, 255], 255),
        (plain(Rgb, Sixteen, &[4, 210, 0, 2, 1, 0]), [1234, 2, 256, 65535], 65535),
        (plain(Rgba, Eight, &[1, 2, 3, 4]), [1, 2, 3, 4], 255),
        (plain(Rgba, Sixteen, &[4, 210, 0, 2, 1, 0, 0, 9]), [1234, 2, 256, 9], 65535),
        (keyed(Grayscale, Four, &[0x70], &[0, 7]), [7, 7, 7, 0], 15),
        (keyed(Grayscale, Sixteen, &[4, 210], &[4, 211]), [1234, 1234, 1234, 65535], 65535),
        (keyed(Rgb, Eight, &[1, 2, 3], &[0, 1, 0, 2, 0, 3]), [1, 2, 3, 0], 255),
        (indexed(One, 0x80), [10, 20, 30, 40], 255),
        (indexed(Two, 0x40), [10, 20, 30, 40], 255),
        (indexed(Four, 0x10), [10, 20, 30, 40], 255),
        (indexed(Eight, 1), [10, 20, 30, 40], 255),
    ];
    let bindings = ["a", "b", "c", "d", "e", "f"].map(|name| format!("--texture {name}=p.png"));
    let line = format!("run a.shade.ts --tier oracle --format json {}", bindings.join(" "));
    for (file, samples, greatest) in pictures {
        project.write("p.png", file);
        let (_, output, errors) = project.typeshade(&line, "");
        let events = &serde_json::from_str::<Json>(&output).expect(&errors)["console"];
        assert_eq!(events[0]["args"], json!([samples, samples, samples, samples]));
        let floats = samples.map(|sample| f32::from(sample) / f32::from(greatest));
        let read: ([f32; 4], f32) = serde_json::from_value(events[1]["args"].clone()).unwrap();
        assert_eq!(read, (floats, floats[0]));
    }
}

#[test]
fn a_sample_that_an_integer_format_cannot_hold_is_refused() {
    let project = Project::new(
        r#"declare const t: texture_storage_2d<"rgba8uint", "read">;
           export function main(): u32 { return textureLoad(t, vec2i(0)).x; }"#,
    );
    let run = |bytes: &[u8]| {
        project.write("p.png", png(Grayscale, Sixteen, bytes, |_| {}));
        project.typeshade("run a.shade.ts --texture t=p.png", "")
    };
    assert_eq!(run(&[0, 200]).1, "result = 200\n");
    let (status, _, errors) = run(&[4, 210]);
    assert!(status == 2 && errors.contains("holds 1234, but rgba8uint ends at 255"), "{errors}");
}

#[test]
fn render_keeps_alpha_and_integers_or_refuses() {
    let render = |ty: &str, value: &str| {
        let project =
            Project::new(&format!("@fragment export function paint(): {ty} {{ return {value}; }}"));
        let (status, _, errors) = project.typeshade("render a.shade.ts --size 1x1 -o out.png", "");
        let Ok(file) = fs::read(project.path("out.png")) else { return Err((status, errors)) };
        let mut bytes = vec![0; 8];
        let frame = png::Decoder::new(Cursor::new(file))
            .read_info()
            .unwrap()
            .next_frame(&mut bytes)
            .unwrap();
        bytes.truncate(frame.buffer_size());
        Ok((frame.color_type, frame.bit_depth, bytes))
    };
    assert_eq!(
        render("vec4", "vec4(2., 0.5, -1., 0.25)"),
        Ok((Rgba, Eight, vec![255, 128, 0, 64]))
    );
    assert_eq!(render("vec2", "vec2(1.)"), Ok((Rgba, Eight, vec![255, 255, 0, 255])));
    assert_eq!(render("vec4u", "vec4u(0, 1, 2, 200)"), Ok((Rgba, Eight, vec![0, 1, 2, 200])));
    assert_eq!(render("u32", "1234"), Ok((Grayscale, Sixteen, vec![4, 210])));
    assert_eq!(render("vec2i", "vec2i(256, 1)"), Ok((Rgb, Sixteen, vec![1, 0, 0, 1, 0, 0])));
    for (ty, value) in [("u32", "4000000001"), ("i32", "-1")] {
        let (status, errors) = render(ty, value).unwrap_err();
        assert!(status == 1 && errors.contains(&format!("pixel (0, 0) is {value},")), "{errors}");
    }
}
