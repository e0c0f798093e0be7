//! Rule 8.5: derivatives and barriers need uniform control flow.

use typeshade_diagnostics::{Diagnostic, Severity};
use typeshade_passes::{desugar, uniformity};

use crate::lowering::compile;

fn findings(source: &str) -> Vec<Diagnostic> {
    let module = desugar(&compile(source));
    uniformity(&module).iter().map(|finding| module.sources.diagnostic(finding)).collect()
}

fn compute(body: &str) -> Vec<Diagnostic> {
    findings(&format!(
        "declare const limit: uniform<u32>;
         declare const input: storage<array<u32>>;
         declare const output: storage<array<u32>, \"read_write\">;
         let tile: workgroup<array<u32, 4>>;
         function sync(): void {{ workgroupBarrier(); }}
         function syncIf(c: bool): void {{ if (c) sync(); }}
         function first(a: u32, b: u32): u32 {{ return a; }}
         function put(@inout to: u32, value: u32): void {{ to = value; }}
         @compute([4]) export function main(
           @builtin(\"local_invocation_index\") me: u32, @builtin(\"workgroup_id\") group: vec3u) {{
           {body} }}"
    ))
}

#[test]
fn subgroup_builtins_need_uniform_flow_and_give_values_that_differ() {
    for body in [
        "output[me] = subgroupAdd(me) + subgroupShuffle(me, me) + subgroupShuffleUp(me, limit);",
        "if (limit > 1 && subgroupAny(me > 1)) output[0] = 1;",
    ] {
        assert_eq!(compute(body), [], "{body}");
    }
    for (body, words) in [
        ("if (me > 1) output[0] = subgroupAdd(me);", "must reach `subgroupAdd`"),
        ("output[0] = me > 1 ? subgroupMax(me) : 0;", "must reach `subgroupMax`"),
        ("if (me > 1) output[0] = subgroupShuffleUp(me, 1);", "must reach `subgroupShuffleUp`"),
        ("output[0] = subgroupShuffleXor(limit, me);", "The operand of `subgroupShuffleXor`"),
        ("if (subgroupAll(limit > 1)) sync();", "the result of `subgroupAll`"),
    ] {
        let [found] = &compute(body)[..] else { panic!("not one finding in {body}") };
        assert!(found.severity == Severity::Error && found.message.contains(words), "{found}");
    }
}

#[test]
fn flow_that_the_workgroup_shares_is_accepted() {
    for body in [
        "if (limit > group.x && input[0] > 1 && output.length > 2) sync();",
        "if (me > 1) { output[me] = 1; } sync();",
        "for (let i: u32 = 0; i < me; i++) { if (i > 2) break; } sync();",
        "let n = me; n = limit; if (n > 1) sync();",
        "if (first(limit, me) > 1) sync();",
        "let n = me; put(n, limit); syncIf(n > 1);",
        "if (workgroupUniformLoad(tile[0]) > 1) sync();",
        "switch (me) { case 1: output[0] = 1; break; default: break; } sync();",
        "output[me] = me > 1 ? 1 : 2; if (limit > 1) return; sync();",
    ] {
        assert_eq!(compute(body), [], "{body}");
    }
}

#[test]
fn flow_that_may_differ_is_refused_with_its_cause() {
    for (body, cause) in [
        ("if (me > 1) sync();", "11: This branch depends on `me`"),
        ("syncIf(me > 1); syncIf(me > 2);", "6: This branch depends on `me`"),
        ("if (me > 1) return; sync();", "11: The jump under this condition"),
        ("for (let i: u32 = 0; i < me; i++) sync();", "11: This loop"),
        ("for (let i: u32 = 0; i < 4; i++) { sync(); if (i > me) continue; }", "The jump"),
        ("let n: u32 = 0; while (n < 4) { sync(); n += me; }", "This loop"),
        ("if (output[0] > 1) sync();", "the writable storage `output`"),
        ("if (tile[0] > 1) sync();", "the workgroup variable `tile`"),
        ("let v = vec2u(0, 0); v[me % 2] = 1; if (v.x > 0) sync();", "`me`"),
        ("let n: u32 = 0; put(n, me); syncIf(n > 1);", "`me`"),
        ("output[0] = workgroupUniformLoad(tile[me]);", "The operand of `workgroupUniformLoad`"),
    ] {
        let found = compute(body);
        let [error] = &found[..] else { panic!("{body}: {found:#?}") };
        let placed = format!("{}: {}", error.location.line, error.message);
        assert!(placed.contains(cause), "{body}: {placed}");
    }
}

/// Rule 12.4.
#[test]
fn each_branch_is_one_error_however_many_calls_it_holds() {
    let found = compute(
        "if (me > 1) { sync(); storageBarrier(); workgroupBarrier(); if (limit > 1) sync(); }
         if (me > 2) sync();",
    );
    let [first, second] = &found[..] else { panic!("{found:#?}") };
    assert_eq!([first.location.line, second.location.line], [11, 12]);
    let calls =
        "line 5 together, and likewise 2 more calls of `storageBarrier`, `workgroupBarrier`.";
    assert!(first.message.ends_with(calls), "{}", first.message);
}

fn fragment(decorator: &str, body: &str) -> Vec<Severity> {
    let source = format!(
        "{decorator} @fragment export function fs(@builtin(\"position\") p: vec4): vec4 {{
           let x: f32 = 0.0; {body} return vec4(x); }}"
    );
    findings(&source).iter().map(|found| found.severity).collect()
}

#[test]
fn a_select_and_a_discard_leave_derivatives_alone() {
    assert_eq!(fragment("", "if (p.x > 1.0) { discard; } x = p.y > 1.0 ? dpdx(p.x) : 0.0;"), []);
    assert_eq!(fragment("", "x = f32(p.y > 1.0 && dpdx(p.x) > 0.0);"), [Severity::Error]);
}

#[test]
fn the_filter_sets_the_severity_of_derivatives() {
    let body = "if (p.x > 1.0) x = dpdx(p.y);";
    let filtered =
        |word| fragment(&format!("@diagnostic(\"{word}\", \"derivative_uniformity\")"), body);
    assert_eq!(fragment("", body), [Severity::Error]);
    assert_eq!(filtered("warning"), [Severity::Warning]);
    assert_eq!(filtered("off"), []);
}
