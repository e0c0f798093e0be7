//! `check`, `build`, `explain`, `types` and `completions`.

use serde_json::{Value as Json, json};

use crate::project::Project;

const TWICE: &str = "export function twice(x: f32): f32 { return x * 2.; }";
const FAULTY: &str = "\"use typeshade\";\nexport function é(): f32 { return nowhere; }";

#[test]
fn check_tells_faulty_programs_from_unreadable_files() {
    let project = Project::new(TWICE);
    project.write("b.shade.ts", FAULTY);
    project.write("latin.shade.ts", b"\"use typeshade\"; // \xe9");
    assert_eq!(project.typeshade("check a.shade.ts", ""), (0, String::new(), String::new()));
    let (status, output, _) = project.typeshade("check a.shade.ts b.shade.ts --format json", "");
    let found = &serde_json::from_str::<Json>(&output).unwrap()["diagnostics"][0];
    let seen = json!([status, found["code"], found["file"], found["line"], found["column"]]);
    assert_eq!(seen, json!([1, "TS8022", "b.shade.ts", 2, 35]));
    for (file, cause) in [("none.shade.ts", "none.shade.ts"), ("latin.shade.ts", "UTF-8")] {
        let (status, _, errors) = project.typeshade(&format!("check {file}"), "");
        assert!(status == 2 && errors.contains(cause), "{status}: {errors}");
    }
}

#[test]
fn build_never_loses_a_file() {
    let project = Project::new(TWICE);
    assert_eq!(project.typeshade("build a.shade.ts -o a.wgsl", "").0, 0);
    let built = project.read("a.wgsl");
    assert_eq!(built, project.typeshade("build a.shade.ts", "").1);
    assert_eq!(project.typeshade("build a.shade.ts -o ./a.shade.ts", "").0, 2);
    assert!(project.read("a.shade.ts").ends_with(TWICE));
    project.write("a.shade.ts", FAULTY);
    assert_eq!(project.typeshade("build a.shade.ts -o a.wgsl", "").0, 1);
    assert_eq!(project.read("a.wgsl"), built);
}

#[test]
fn build_says_when_there_is_nothing_to_emit() {
    let kernel = "function one(): f32 { return 1.; }
        export function fill(xs: array<f32>) { for (let i: u32 = 0; i < xs.length; i++) xs[i] = one(); }";
    let shaders = ["wgsl", "glsl", "spirv", "msl", "hlsl"];
    for (source, remedy, others_work) in [(kernel, "`kernels`", true), ("", "export a", false)] {
        let project = Project::new(source);
        project.write("out", "old");
        let build =
            |target| project.typeshade(&format!("build a.shade.ts --target {target} -o out"), "");
        for target in shaders {
            let (status, _, errors) = build(target);
            assert!(
                status == 1 && errors.contains("TS8120") && errors.contains(remedy),
                "{errors}"
            );
            assert_eq!(project.read("out"), "old");
        }
        for target in ["ir", "rust"] {
            assert_eq!(build(target).0 == 0, others_work, "{target}");
        }
        for target in ["reflect", "kernels", "determinism"] {
            assert!(build(target).0 == 0 && !project.read("out").is_empty(), "{target}");
        }
    }
}

#[test]
fn the_reference_commands_print_their_pages() {
    let project = Project::new("");
    for (line, expected) in [
        ("explain 7.2", "# Rule 7.2"),
        ("explain TS8071", "# TS8071"),
        ("types", "declare function smoothstep"),
        ("completions bash", "typeshade"),
    ] {
        let (status, output, _) = project.typeshade(line, "");
        assert!(status == 0 && output.contains(expected), "{line}: {output}");
    }
    assert_eq!(project.typeshade("explain TS9", "").0, 2);
}
