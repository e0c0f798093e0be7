//! `render` and `debug` through a vertex entry (Rule 11.27), and `.npy` files.

use std::fs;
use std::io::Cursor;

use crate::project::Project;

const SCENE: &str = r#"interface Frame { scale: f32; time: f32 }
interface Pass { clip: builtin<"position">; shade: f32 }
interface Layers { colour: vec4; id: i32 }
declare const frame: uniform<Frame>;
declare const unwritten: storage<array<f32>, "read_write">;
@vertex export function place(@location(0) at: vec2, @builtin("instance_index") number: u32): Pass {
  const clip = vec4(at * frame.scale + vec2(f32(number), 0), 0.25, 1);
  if (at.y > 2) console.log(clip.x);
  return { clip, shade: frame.time };
}
@fragment export function paint(it: Pass): Layers {
  const id = -70000 - i32(it.clip.x);
  return { colour: vec4(it.shade, unwritten[0], 0, 1), id };
}"#;

fn scene() -> Project {
    let project = Project::new(SCENE);
    project.write(
        "in.json",
        r#"{"at": [[0, -1], [-1, -1], [-1, 3]], "frame": {"scale": 1}, "unwritten": [1]}"#,
    );
    project.write("still.json", project.read("in.json").replace("1},", r#"1, "time": 0},"#));
    project
}

/// A file as NumPy writes it.
fn npy(descr: &str, is_fortran: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let header =
        format!("{{'descr': {descr}, 'fortran_order': {is_fortran}, 'shape': {shape}, }}\n");
    [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), data]
        .concat()
}

/// The header of a file, without its padding, and its data.
fn parts(project: &Project, name: &str) -> (String, Vec<u8>) {
    let file = fs::read(project.path(name)).unwrap();
    let start = 10 + usize::from(u16::from_le_bytes([file[8], file[9]]));
    assert_eq!(start % 64, 0);
    (String::from_utf8_lossy(&file[10..start]).trim().to_owned(), file[start..].to_vec())
}

#[test]
fn an_animation_steps_the_time_and_every_target_is_saved() {
    let project = scene();
    let line = "render a.shade.ts --input in.json --size 4x1 --frames 3 --fps 5 -o a.png --target id=id.npy --target depth=z.npy";
    let (status, out, errors) = project.typeshade(line, "");
    assert_eq!(
        (status, out.lines().count(), errors.contains("TS8071")),
        (0, 3, false),
        "{out}{errors}"
    );
    let mut reader = png::Decoder::new(Cursor::new(fs::read(project.path("a.png")).unwrap()))
        .read_info()
        .unwrap();
    for red in [0, 51, 102] {
        let mut pixels = [0; 16];
        reader.next_frame(&mut pixels).unwrap();
        assert_eq!(pixels[..8], [red, 255, 0, 255, 0, 0, 0, 255]);
    }
    let (header, data) = parts(&project, "id.npy");
    assert_eq!(header, "{'descr': '<i4', 'fortran_order': False, 'shape': (3, 1, 4, )}");
    assert_eq!(data[..8], [-70000, 0].map(i32::to_le_bytes).concat());
    assert_eq!(parts(&project, "z.npy").1[..8], [0.25, 1.0].map(f32::to_le_bytes).concat());
}

#[test]
fn each_frame_starts_from_clear_colours_and_depths() {
    let project = scene();
    let line = "render a.shade.ts --input in.json --size 4x1 --frames 2 --fps 4 --depth less --blend add -o a.npy --target depth=z.npy";
    let (status, _, errors) = project.typeshade(&format!("{line} --tier cpu"), "");
    assert_eq!(status, 0, "{errors}");
    let second_frame = &parts(&project, "a.npy").1[4 * 16..];
    assert_eq!(second_frame[..8], [0.25, 1.0].map(f32::to_le_bytes).concat());
}

#[test]
fn a_wrong_draw_says_what_to_choose_and_writes_nothing() {
    let project = scene();
    for (more, status, wanted) in [
        ("--frames 2 --time clock", 2, "one of `frame.scale`, `frame.time`"),
        ("--target normal=n.npy", 2, "one of `colour`, `id`, `depth`"),
        ("--target id=a.png", 2, "named for two outputs"),
        ("--vertices 4", 2, "`at`: it has 3 elements"),
        ("--vertex paint", 2, "`paint` is not a vertex entry"),
        ("--target id=id.png", 1, "save it as a .npy file"),
    ] {
        let (found, _, errors) = project.typeshade(
            &format!("render a.shade.ts --input still.json --size 4x1 -o a.png {more}"),
            "",
        );
        assert!(found == status && errors.contains(wanted), "{more}: {found} {errors}");
        assert_eq!(fs::read_dir(project.path("")).unwrap().count(), 3, "{more}");
    }
}

#[test]
fn the_stepper_follows_a_vertex_or_a_pixel() {
    let project = scene();
    let debug = |more: &str, commands| {
        project
            .typeshade(
                &format!("debug a.shade.ts --input still.json --size 4x1 --instances 2 {more}"),
                commands,
            )
            .1
    };
    let vertex = debug("--follow-vertex --invocation 1,1", "n\np clip\nbt\nc\n");
    assert!(vertex.contains("[0, -1, 0.25, 1]") && !vertex.contains("_stage"), "{vertex}");
    assert!(debug("--break 9", "p at\nq\n").contains("at = [0, -1]"));
    let pixel = debug("--invocation 2,0", "n\np id\nc\n");
    assert!(pixel.contains("-70002") && !pixel.contains("const clip"), "{pixel}");
}

#[test]
fn records_and_plain_arrays_go_in_and_come_out() {
    let project = Project::new(
        "interface Body { at: vec3; id: u32; isAlive: bool }
         export function main(bodies: array<Body>, steps: array<vec3>): f32 {
           for (let i = 0; i < bodies.length; i++) bodies[i].at += steps[i];
           return bodies[1].at.z;
         }",
    );
    let body = |id: i64, at: f32| {
        [&id.to_be_bytes()[..], &[1, 0], &[at; 3].map(f32::to_le_bytes).concat()].concat()
    };
    let fields = "[('id', '>i8'), ('isAlive', '|b1'), ('', '|V1'), ('at', '<f4', (3,))]";
    project.write(
        "bodies.npy",
        npy(fields, "False", "(2,)", &[body(7, 10.0), body(8, 20.0)].concat()),
    );
    project.write(
        "steps.npy",
        npy(
            "'<f8'",
            "True",
            "(2, 3)",
            &[1.0, 4.0, 2.0, 5.0, 3.0, 6.0].map(f64::to_le_bytes).concat(),
        ),
    );
    let run = |more: &str| {
        project.typeshade(
            format!("run a.shade.ts --array bodies=bodies.npy --array steps=steps.npy {more}")
                .trim_end(),
            "",
        )
    };
    let (status, out, errors) = run("--save bodies=end.npy --save result=z.npy");
    assert!(status == 0 && !out.contains(" = "), "{out}{errors}");
    let (header, data) = parts(&project, "end.npy");
    assert!(
        header.contains("[('at', '<f4', (3,)), ('id', '<u4'), ('isAlive', '|b1'), ]"),
        "{header}"
    );
    assert_eq!(
        data[17..],
        [&[24f32, 25.0, 26.0].map(f32::to_le_bytes).concat()[..], &[8, 0, 0, 0, 1]].concat()
    );
    assert_eq!(parts(&project, "z.npy").1, 26f32.to_le_bytes());
    assert!(run("--save bodies=bodies.npy").2.contains("would destroy the input"));
    assert!(run("--save steps=s.npy").2.contains("the outputs are `bodies`, `result`"));

    for (name, file, wanted) in [
        (
            "steps.npy",
            npy("'<f4'", "False", "(3, 4)", &[0; 48]),
            "has 3 numbers, but the file's shape is [3, 4]",
        ),
        ("steps.npy", npy("'<f4'", "False", "(99999999999, 3)", &[0; 4]), "ends before its data"),
        ("steps.npy", npy("'<c8'", "False", "(3,)", &[0; 24]), "not real numbers"),
        ("steps.npy", b"1,2,3".to_vec(), "numpy.save"),
        (
            "bodies.npy",
            npy(fields, "False", "(1,)", &body(-1, 0.0)),
            "element 0 has -1, which is no u32",
        ),
        ("bodies.npy", npy("[('id', '<u4')]", "False", "(0,)", &[]), "no field `at`"),
    ] {
        project.write(name, file);
        let (status, _, errors) = run("");
        assert!(status == 2 && errors.contains(wanted), "{errors}");
    }
}

#[test]
fn a_texture_of_one_layer_keeps_its_shape() {
    let project = Project::new(
        r#"declare const image: texture_storage_2d_array<"r32float", "read_write">;
           export function main() { textureStore(image, vec2i(2, 0), 0, textureLoad(image, vec2i(0), 0) * 2); }"#,
    );
    project.write("in.npy", npy("'<i2'", "False", "(1, 1, 3)", &[4, 0, 5, 0, 6, 0]));
    assert_eq!(
        project.typeshade("run a.shade.ts --array image=in.npy --save image=out.npy", "").0,
        0
    );
    let (header, data) = parts(&project, "out.npy");
    assert_eq!(
        (header.contains("(1, 1, 3, )"), data),
        (true, [4.0, 5.0, 8.0].map(f32::to_le_bytes).concat())
    );
}
