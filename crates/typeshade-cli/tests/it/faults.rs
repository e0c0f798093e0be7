//! The commands that say where a run went wrong: `compare`, `run --races`, and `debug` at a trap.

use serde_json::{Value as Json, json};

use crate::project::Project;

const GATHER: &str = "interface Point { x: f32; y: f32; }
function at(acc: array<f32, 4>, k: i32): f32 {
  return acc[k];
}
export function gather(points: array<Point>) {
  for (let i = 0; i < points.length; i++) {
    const p = points[i];
    points[i].y = at([1., 2., 3., p.x], i);
  }
}";

fn gathering(count: u32) -> Project {
    let project = Project::new(GATHER);
    let points = Json::from_iter((0..count).map(|at| json!({ "x": at * 10, "y": 0 })));
    project.write("in.json", json!({ "points": points }).to_string());
    project
}

#[test]
fn a_trap_names_the_array_the_iteration_and_the_calls() {
    let (status, _, errors) = gathering(6).typeshade("run a.shade.ts --input in.json", "");
    let expected = "a.shade.ts:4:10: index 4 is out of range for length 4 of `acc`, in iteration 4 of the loop on line 7, where i = 4\n  in `at`, called at a.shade.ts:9:19\n";
    assert!(status == 1 && errors.ends_with(expected), "{errors}");
}

#[test]
fn debug_stops_at_a_trap_by_itself_and_prints_paths() {
    let commands = "continue\nprint acc[k - 1]\nprint acc\nlocals 1\nquit\n";
    let (_, output, _) = gathering(6).typeshade("debug a.shade.ts --input in.json", commands);
    let expected = [
        "now in iteration 4",
        "a.shade.ts:4: return acc[k];",
        "acc[k - 1] = 40",
        "acc = [1, 2, 3, 40]",
        "i = 4",
    ];
    assert!(expected.iter().all(|line| output.lines().any(|it| it == *line)), "{output}");
}

#[test]
fn a_conditional_breakpoint_finds_its_iteration() {
    let commands = "break 9 if p.x > 15\ncontinue\nprint i\nprint p.x\nquit\n";
    let (status, output, _) = gathering(4).typeshade("debug a.shade.ts --input in.json", commands);
    assert!(status == 0 && output.ends_with("i = 2\np.x = 20\n"), "{output}");
}

#[test]
fn run_reports_a_race_with_both_lines_and_fails() {
    let source = "declare const xs: storage<array<u32>, 'read_write'>;
let tile: workgroup<array<u32, 2>>;
@compute([2]) export function main(@builtin('local_invocation_index') lane: u32) {
  tile[lane] = lane + 1; BARRIER
  xs[lane] = tile[1 - lane];
}";
    let run = |barrier, format: &str| {
        Project::new(&source.replace("BARRIER", barrier)).typeshade(
            &format!("run a.shade.ts --input - --races --format {format}"),
            r#"{"xs": [0, 0]}"#,
        )
    };
    let (status, _, errors) = run("", "human");
    let sides = [
        "a.shade.ts:6:14: invocation [0, 0, 0] reads",
        "a.shade.ts:5:3: invocation [1, 0, 0] writes",
    ];
    assert!(status == 1 && sides.iter().all(|side| errors.contains(side)), "{errors}");

    let (status, output, _) = run("", "json");
    let races = serde_json::from_str::<Json>(&output).unwrap()["races"].take();
    assert_eq!(
        (status, &races[0]["place"], &races[0]["second"]["line"]),
        (1, &json!("tile[1]"), &json!(5))
    );

    assert_eq!(run("workgroupBarrier();", "human"), (0, "xs = [2,1]\n".to_owned(), String::new()));
}

#[test]
fn compare_names_the_line_unless_the_difference_is_tolerated_or_gone() {
    let project = Project::new(
        "export function waves(xs: array<f32>) {
           for (let i = 0; i < xs.length; i++) {
             const wave = sin(i * 0.03);
             xs[i] = wave;
           }
         }",
    );
    let compare = |flags: &str| {
        project
            .typeshade(&format!("compare a.shade.ts --input - {flags}"), r#"{"xs": {"zeros": 99}}"#)
    };
    assert_eq!(compare("--tier cpu").1, "the oracle and the cpu tier agree\n");
    let (status, output, errors) = compare("--format json");
    if errors.contains("adapter") && std::env::var_os("CI").is_none() {
        return eprintln!("skipped the gpu tier: {errors}");
    }
    let difference = serde_json::from_str::<Json>(&output).unwrap()["difference"].take();
    assert_eq!(
        (status, &difference["line"], &difference["variable"], &difference["rows"][0]["op"]),
        (1, &json!(4), &json!("wave"), &json!("sin"))
    );
    assert_eq!([compare("--tolerance 1e-3").0, compare("--exact").0], [0, 0]);
}

#[test]
fn run_calls_a_vertex_entry() {
    let project = Project::new(
        "declare const shift: uniform<vec2>;
         @vertex export function place(@location(0) at: vec2, @builtin('vertex_index') index: u32): vec4 {
           return vec4(at + shift, f32(index), 1);
         }",
    );
    let input = r#"{"at": [1, 2], "index": 7, "shift": [10, 20]}"#;
    let (status, output, errors) =
        project.typeshade("run a.shade.ts --input - --format json", input);
    assert_eq!(status, 0, "{errors}");
    assert_eq!(
        serde_json::from_str::<Json>(&output).unwrap()["result"],
        json!([11.0, 22.0, 7.0, 1.0])
    );
}

#[test]
fn a_plain_breakpoint_stops_whichever_iteration_comes_to_it() {
    let project = Project::new(
        "export function main(xs: array<f32>) {
           for (let i = 0; i < xs.length; i++) {
             if (i === 2)
               xs[i] = 1;
           }
         }",
    );
    project.write("in.json", r#"{"xs": {"zeros": 4}}"#);
    let (_, output, _) = project.typeshade("debug a.shade.ts --input in.json --break 5", "quit\n");
    assert_eq!(output, "now in iteration 2\na.shade.ts:5: xs[i] = 1;\n");
}

#[test]
fn print_computes_in_the_types_of_the_program() {
    let project = Project::new(
        "class Body { tenth: f32 = 0.1; read(most: u32, none?: f32, some?: f32): f32 {
           return this.tenth; } }
         export function main(): f32 { return new Body().read(4294967295, undefined, 2); }",
    );
    let answers = [
        "this.tenth * 3 === 0.3 = true",
        "most + 1 = 0",
        "most / 2 = 2147483647",
        "most >> 28 & 6 = 6",
        "7 / 2 = 3.5",
        "none === undefined && some !== undefined = true",
        "-some + 1 = -1",
    ];
    let commands =
        answers.map(|it| format!("print {}\n", it.rsplit_once(" = ").unwrap().0)).concat();
    let (_, output, _) = project.typeshade("debug a.shade.ts --break 3", &(commands + "quit\n"));
    assert_eq!(Vec::from_iter(output.lines().skip(1)), answers);
}

#[test]
fn check_gradient_fails_on_a_wrong_derivative_and_on_a_run_without_one() {
    let run = |factor: &str, entry: &str| {
        let source = format!(
            "@derivative((x: f32, d: f32): f32 => {factor} * x * d)
             export function square(x: f32): f32 {{ return x * x; }}
             export const slope = grad(square);"
        );
        let command =
            format!("run a.shade.ts --entry {entry} --input - --check-gradient --format json");
        let (status, output, errors) = Project::new(&source).typeshade(&command, r#"{"x": 3}"#);
        (status, serde_json::from_str::<Json>(&output).unwrap()["gradients"].take(), errors)
    };
    let (status, gradients, _) = run("2", "slope");
    assert_eq!(
        (status, &gradients[0]["compared"], &gradients[0]["mismatch"]),
        (0, &json!(1), &Json::Null)
    );
    let (status, _, errors) = run("3", "slope");
    assert!(
        status == 1
            && errors.contains("gives 9.0 for float 0 of `x`, but finite differences give 6.0"),
        "{errors}"
    );
    assert_eq!(run("2", "square").0, 1);
}
