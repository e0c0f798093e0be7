//! Events are printed while a run lasts, and Ctrl-C loses none.

#![cfg(unix)]

use std::io::{BufRead, BufReader};
use std::process::Command;

use serde_json::{Value as Json, json};

use crate::project::{Project, Running};

/// In `endless`, the second invocation's events wait for those that the first might still log.
const PROGRAM: &str = r#"function spin() { let x: u32 = 1; while (x != 0) x = x * 2 | 1; console.log(x); }
@compute([2]) export function endless(@builtin("local_invocation_index") i: u32) {
  console.log("at", i);
  workgroupBarrier();
  spin();
}
@fragment export function paint(): vec4 { console.log("at", 0); spin(); return vec4(1.); }
export function brief(n: u32) { console.log("brief"); }
export function chatty() { let x: u32 = 1; while (x != 0) { x = x * 2 | 1; console.log(x); } }"#;

/// Presses Ctrl-C once the first piece has come, and gives all the pieces and the exit status.
fn interrupted(project: &Project, line: &str, separator: u8) -> (Vec<String>, Option<i32>) {
    let mut running = Running::new(project.command(line), separator, |child| child.stdout.take());
    let mut pieces = Vec::from_iter(running.piece());
    let press = format!("kill -INT {}", running.child.id());
    assert!(Command::new("sh").args(["-c", &press]).status().unwrap().success());
    pieces.extend(std::iter::from_fn(|| running.piece()));
    (pieces, running.child.wait().unwrap().code())
}

#[test]
fn ctrl_c_prints_what_was_recorded() {
    let project = Project::new(PROGRAM);
    for tier in ["oracle", "cpu"] {
        let line = format!("run a.shade.ts --entry endless --tier {tier}");
        let lines = [0, 1].map(|i| format!("CPU a.shade.ts:4 [{i}, 0, 0] at {i}"));
        assert_eq!(interrupted(&project, &line, b'\n'), (lines.into(), Some(130)));

        let (pieces, status) = interrupted(&project, &format!("{line} --format json"), b'}');
        let report: Json = serde_json::from_str(&pieces.join("}")).unwrap();
        let events = report["console"].as_array().unwrap().iter().map(|event| &event["args"]);
        let seen = json!([status, events.collect::<Vec<_>>(), report["interrupted"]]);
        assert_eq!(seen, json!([130, [["at", 0], ["at", 1]], true]));
    }
}

#[test]
fn an_interrupted_render_leaves_the_old_picture() {
    let project = Project::new(PROGRAM);
    project.write("out.png", "old");
    let (lines, status) = interrupted(&project, "render a.shade.ts --size 1x1 -o out.png", b'\n');
    assert_eq!((lines.len(), status, &*project.read("out.png")), (1, Some(130), "old"));
}

#[test]
fn a_later_failure_loses_no_event() {
    let project = Project::new(&format!("{PROGRAM} export function needy(m: u32) {{}}"));
    let line = "run a.shade.ts --entry brief --then needy --input - --format json";
    let (status, output, _) = project.typeshade(line, r#"{"n": 1}"#);
    let report: Json = serde_json::from_str(&output).unwrap();
    assert_eq!((status, &report["console"][0]["args"]), (2, &json!(["brief"])));
    assert!(report["error"].as_str().unwrap().contains("`m`"));
}

#[test]
fn an_endless_run_ends_with_its_reader() {
    let project = Project::new(PROGRAM);
    let mut child = project.command("run a.shade.ts --entry chatty").spawn().unwrap();
    let first = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    assert_eq!((&*first, child.wait().unwrap().code()), ("CPU a.shade.ts:10 3", Some(0)));
}
