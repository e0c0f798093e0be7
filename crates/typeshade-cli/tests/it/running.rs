//! `run`, `render` and `debug`, and the targets of `build` that serve a host's runtime.

use serde_json::{Value as Json, json};

use crate::project::Project;

const PICK: &str = "function at(xs: array<f32, 2>, i: u32): f32 {
  const picked = xs[i];
  return picked;
}
export function pick(xs: array<f32>, i: u32): f32 {
  let total = 0.;
  for (const x of xs) total += x;
  console.log(\"total\", total);
  xs[0] = at([total, 7.], i);
  return xs[0];
}";

#[test]
fn run_prints_one_object_with_or_without_a_trap() {
    let project = Project::new(PICK);
    let run = |i: u32| {
        let input = json!({ "xs": [1, 2], "i": i }).to_string();
        let (status, output, _) =
            project.typeshade("run a.shade.ts --input - --format json", &input);
        (status, serde_json::from_str::<Json>(&output).unwrap())
    };
    let event = json!({ "method": "log", "args": ["total", 3.0], "span": { "file": "a.shade.ts", "line": 9, "column": 3 }, "invocation": null });
    let expected = json!({
        "tier": "cpu", "result": 7.0, "outputs": { "xs": [7.0, 2.0] }, "console": [event], "dropped": 0,
        "loops": [{ "line": 8, "parallel": true, "tier": "cpu" }], "diagnostics": [],
    });
    assert_eq!(run(1), (0, expected));
    let (status, trapped) = run(2);
    let trap = json!({ "message": "index 2 is out of range for length 2 of `xs`", "file": "a.shade.ts", "line": 3, "column": 18, "array": "xs",
        "calls": [{ "function": "at", "file": "a.shade.ts", "line": 10, "column": 11 }] });
    assert_eq!((status, &trapped["trap"], &trapped["console"]), (1, &trap, &json!([event])));
}

#[test]
fn a_wrong_call_is_status_2_and_says_what_is_wrong() {
    let project = Project::new(PICK);
    let calls = [
        ("run a.shade.ts", "", "input `xs`: it is missing"),
        ("run a.shade.ts --input -", "{", "is not JSON"),
        ("run a.shade.ts --input -", "[]", "expected an object"),
        ("run a.shade.ts --entry at", "", "choose one of `pick`"),
        ("run a.shade.ts --workgroups 2", "", "has no workgroups"),
        ("run a.shade.ts --input none.json", "", "cannot read `none.json`"),
        ("render a.shade.ts --size 1x1 -o a.png", "", "nothing to run"),
        ("debug a.shade.ts --input -", "", "needs a file"),
    ];
    for (line, input, message) in calls {
        let (status, output, errors) = project.typeshade(line, input);
        assert!(status == 2 && output.is_empty() && errors.contains(message), "{line}: {errors}");
    }
}

#[test]
fn later_dispatches_see_the_buffers_of_earlier_ones() {
    let project = Project::new(
        "declare const xs: storage<array<u32>, \"read_write\">;
         @compute([1]) export function bump(@builtin(\"global_invocation_id\") id: vec3u) { xs[id.x] += 1; }
         export function show(): void { console.table(vec2u(xs[0], xs[1])); }",
    );
    let (_, output, _) = project
        .typeshade("run a.shade.ts --input - --then bump:2 --then show", r#"{"xs": {"zeros": 2}}"#);
    assert!(
        output.starts_with("CPU a.shade.ts:4\n┌") && output.contains("│ 0       │ 2     │"),
        "{output}"
    );
    assert!(output.ends_with("xs = [2,1]\n"), "{output}");
}

#[test]
fn debug_steps_through_the_steps_of_a_kernel_function() {
    let project = Project::new(PICK);
    project.write("in.json", r#"{"xs": [1, 2], "i": 1}"#);
    let commands = "print x\nbreak 3\ncontinue\nstack\nnext\nprint picked\n";
    let (status, output, _) =
        project.typeshade("debug a.shade.ts --input in.json --invocation 1 --break 9", commands);
    let expected = [
        "a.shade.ts:9: console.log(\"total\", total);",
        "`x` is not a variable here",
        "breakpoint at a.shade.ts:3",
        "a.shade.ts:9 total 3",
        "a.shade.ts:3: const picked = xs[i];",
        "#0 at at a.shade.ts:3:",
        "#1 pick at a.shade.ts:10:3",
        "a.shade.ts:4: return picked;",
        "picked = 7",
    ];
    assert!(status == 0 && output.ends_with("result = 7\n"), "{output}");
    assert!(output.lines().zip(expected).all(|(line, start)| line.starts_with(start)), "{output}");
}

#[test]
fn debug_follows_one_iteration_of_a_parallel_loop() {
    let project = Project::new(
        "export function scale(xs: array<f32>, k: f32): void {
           for (let i: u32 = 0; i < xs.length; i++) {
             xs[i] *= k;
           }
         }",
    );
    project.write("in.json", r#"{"xs": [1, 2], "k": 3}"#);
    let (status, output, _) = project
        .typeshade("debug a.shade.ts --input in.json --invocation 1 --break 4", "locals\nquit\n");
    assert_eq!((status, &*output), (0, "a.shade.ts:4: xs[i] *= k;\nk = 3\ni = 1\n"));
}

#[test]
fn build_prints_bindings_plans_and_the_determinism_report() {
    let project = Project::new(PICK);
    let targets = [
        ("rust", "pub fn pick<'a>("),
        ("kernels", "\"perWorkgroup\""),
        ("determinism", "+= on f32 (order)"),
    ];
    for (target, text) in targets {
        let (status, output, _) =
            project.typeshade(&format!("build a.shade.ts --target {target}"), "");
        assert!(status == 0 && output.contains(text), "{output}");
    }
}
