//! Each stage runs again for what was edited, and for nothing else.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use crate::project::Project;

/// These read the whole file, and so follow every edit to it.
const PER_FILE: [&str; 3] = ["parse", "is_shader", "file_scope"];

/// Checks how often each query runs after an edit, in a program without errors.
#[track_caller]
fn reruns(source: &str, [old, new]: [&str; 2], expected: &str) {
    let executed = Arc::new(Mutex::new(Vec::new()));
    let log = executed.clone();
    let observer = move |event: salsa::Event| {
        if let salsa::EventKind::WillExecute { database_key } = event.kind {
            log.lock().unwrap().push(database_key.ingredient_index());
        }
    };
    let mut project = Project::watched(source, Some(Box::new(observer)));
    assert_eq!(project.errors(), [""; 0]);
    executed.lock().unwrap().clear();
    assert_eq!(source.matches(old).count(), 1);
    project.edit(&source.replace(old, new));
    assert_eq!(project.errors(), [""; 0]);
    let mut counts = BTreeMap::<String, usize>::new();
    for query in executed.lock().unwrap().iter() {
        *counts.entry(project.workspace.db().ingredient_debug_name(*query).into()).or_default() +=
            1;
    }
    counts.retain(|query, _| !PER_FILE.contains(&query.as_str()));
    let counts: Vec<_> = counts.iter().map(|(query, count)| format!("{query} {count}")).collect();
    assert_eq!(counts.join(", "), expected);
}

const CALLS: &str = "
    function leaf(x: f32): f32 { return sqrt(x) + 1.5; }
    function guess(x: f32) { return leaf(x) * 2.5; }
    export function top(x: f32): f32 { return leaf(x) + guess(x); }";

#[test]
fn a_comment_reruns_nothing() {
    reruns(CALLS, ["function leaf", "// why\nfunction leaf"], "");
}

#[test]
fn a_body_reruns_its_own_stages() {
    reruns(CALLS, ["1.5", "3.5"], "check 1, infer 1, lower 1, resolve 1, summary 1");
}

#[test]
fn an_inferred_result_that_stays_the_same_spares_the_callers() {
    reruns(
        CALLS,
        ["2.5", "3.5"],
        "check 1, infer 1, inferred_result 1, lower 1, resolve 1, summary 1",
    );
}

#[test]
fn a_new_declaration_retypes_its_file_but_lowers_nothing_again() {
    reruns(
        CALLS,
        ["export", "const UNUSED = 1.; export"],
        "check_file 1, file_roots 1, global 1, infer 3, resolve 3",
    );
}

#[test]
fn a_method_leaves_the_shape_of_its_class() {
    let source = "
        class Ball { x: f32 = 0.; near(): f32 { return this.x + 1.5; } far(): f32 { return this.x; } }
        export function f(ball: Ball): f32 { return ball.near() + ball.far(); }";
    reruns(source, ["1.5", "2.5"], "check 1, check_flow 1, infer 1, lower 1, members 1, summary 1");
}

#[test]
fn flow_is_checked_again_for_one_function() {
    let source = "
        export function one(c: bool): f32 { let x: f32; if (c) x = 1.5; else x = 0.; return x; }
        export function two(c: bool): f32 { let x: f32; if (c) x = 2.5; else x = 0.; return x; }";
    reruns(source, ["1.5", "3.5"], "check 1, check_flow 1, infer 1, lower 1");
}

#[test]
fn a_new_fact_reaches_only_those_that_use_it() {
    let source = "
        let count = 0;
        export function set(n: f32): void { count = n; }
        export function bump(): void { count++; }
        export function other(x: f32): f32 { return x * 2.; }
        export function another(x: f32): f32 { return x * 3.; }";
    // `set` runs under the old fact and under the new one.
    reruns(
        source,
        ["n: f32", "n: u32"],
        "check 3, check_file 1, fact 1, file_roots 2, global 1, infer 3, lower 3",
    );
}
