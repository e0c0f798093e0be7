//! No command destroys a file.

#![cfg(unix)]

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

use crate::pictures::png;
use crate::project::Project;

const RENDER: &str = "render a.shade.ts --size 1x1 --texture photo=photo.png --input in.json -o";

fn project() -> Project {
    let project = Project::new(
        "import { GAIN } from './b.shade';
         declare const photo: texture_2d<f32>;
         @fragment export function paint(): vec4 { return textureLoad(photo, vec2i(0), 0) * GAIN; }",
    );
    project.write("b.shade.ts", "'use typeshade'; export const GAIN = 0.5;");
    project.write("photo.png", png(png::ColorType::Grayscale, png::BitDepth::Eight, &[9], |_| {}));
    project.write("in.json", "{}");
    project
}

#[test]
fn no_input_is_written_over_under_any_name() {
    let build = "build a.shade.ts -o";
    let sources = ["a.shade.ts", "b.shade.ts"].map(|file| [(build, file), (RENDER, file)]);
    let data = [(RENDER, "photo.png"), (RENDER, "in.json")];
    for &(command, file) in sources.as_flattened().iter().chain(&data) {
        let project = project();
        let before = fs::read(project.path(file)).unwrap();
        symlink(file, project.path("soft")).unwrap();
        symlink(".", project.path("here")).unwrap();
        fs::hard_link(project.path(file), project.path("hard")).unwrap();
        for name in [file, &format!("./here/{file}"), "soft", "hard"] {
            let (status, _, errors) = project.typeshade(&format!("{command} {name}"), "");
            assert!(status == 2 && errors.contains("name another output"), "{name}: {errors}");
            assert_eq!(fs::read(project.path(name)).unwrap(), before);
        }
    }
    let project = project();
    let mut redirected = project.command(&format!("{} in.json", RENDER.replace("in.json", "-")));
    redirected.stdin(fs::File::open(project.path("in.json")).unwrap());
    assert_eq!(redirected.output().unwrap().status.code(), Some(2));
    assert_eq!(project.read("in.json"), "{}");
}

#[test]
fn a_write_that_fails_leaves_the_old_file_or_none() {
    let project = project();
    project.write("old", "old");
    let names = || fs::read_dir(project.path(".")).unwrap().count();
    let before = names();
    for line in ["build a.shade.ts -o", RENDER] {
        for output in ["old", "new"] {
            // No file may grow, as on a full disk.
            let script = format!("trap '' XFSZ; ulimit -f 0; exec \"$0\" {line} {output}");
            let mut limited = Command::new("sh");
            limited
                .args(["-c", &script, env!("CARGO_BIN_EXE_typeshade")])
                .current_dir(project.path("."));
            let done = limited.output().unwrap();
            assert!(String::from_utf8_lossy(&done.stderr).contains("cannot write"), "{done:?}");
            assert_eq!(
                (done.status.code(), &*project.read("old"), names()),
                (Some(2), "old", before)
            );
        }
    }
}

#[test]
fn an_output_keeps_its_links_and_permissions() {
    let project = project();
    let mode = |name: &str| project.path(name).metadata().unwrap().permissions().mode();
    let build = || assert_eq!(project.typeshade("build a.shade.ts -o link", "").0, 0);
    symlink("real", project.path("link")).unwrap();
    build();
    assert_eq!(mode("real"), mode("in.json"));
    fs::set_permissions(project.path("real"), fs::Permissions::from_mode(0o100_640)).unwrap();
    build();
    assert!(project.path("link").is_symlink() && project.read("real").contains("fn paint"));
    assert_eq!(mode("real"), 0o100_640);
}
