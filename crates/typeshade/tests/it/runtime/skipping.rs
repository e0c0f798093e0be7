//! What TypeScript skips once it has an answer stays unseen in a parallel loop (Rule 8.22).

use serde_json::{Value as Json, json};
use typeshade::Code;

use super::{agreed, compile};

fn logged(report: &Json) -> Vec<Json> {
    report["console"].as_array().unwrap().iter().map(|event| event["args"][0].clone()).collect()
}

#[test]
fn a_skipped_operand_does_not_trap_but_a_reached_one_does() {
    let program = compile(
        "export function main(a: array<i32>, b: array<i32>, seen: array<i32>): vec3i {
           let same = true;
           for (let i: u32 = 0; i < a.length; i++) {
             seen[i] += 1;
             same = same && a[i] === b[i];
           }
           return vec3i(i32(same), a.findIndex((x, i) => x !== b[i]), i32(a.every((x, i) => x === b[i])));
         }",
    );
    let run =
        |b: &[i32]| agreed(&program, json!({ "a": [1, 2, 3, 4], "b": b, "seen": { "zeros": 4 } }));
    let differing = run(&[1, 9]);
    assert_eq!(differing["result"], json!([0, 1, 0]));
    assert_eq!(differing["outputs"]["seen"], json!([1, 1, 1, 1]));
    assert_eq!(differing["loops"], json!([true, true, true]));
    assert_eq!(run(&[1, 2, 3, 4])["result"], json!([1, -1, 1]));
    assert_eq!(run(&[1, 2])["trap"]["message"], "index 2 is out of range for length 2");
}

#[test]
fn a_skipped_operand_does_not_log_and_logging_keeps_the_order_of_a_sum() {
    let source = "
        function positive(x: f32): bool { LOG return x > 0; }
        export function main(xs: array<f32>): f32 {
          let all = true;
          let sum = 0.;
          for (const x of xs) { sum += x; all = all && positive(x); }
          return all || xs.findLastIndex(positive) !== 3 ? 0 : sum;
        }";
    let run =
        |log| agreed(&compile(&source.replace("LOG", log)), json!({ "xs": [1e8, 1, -1e8, 1] }));
    let (quiet, loud) = (run(""), run("console.log(x);"));
    // In TypeScript's order the sum would be 1.
    assert_eq!([&quiet["result"], &loud["result"]], [2.0, 2.0]);
    assert_eq!(logged(&loud), [1e8, 1.0, -1e8, 1.0]);
}

#[test]
fn a_skipped_operand_may_be_one_that_never_ends() {
    let program = compile(
        "function steps(start: u32): u32 {
           let count: u32 = 0;
           for (let n = start; n !== 1; count++) n = n % 2 === 0 ? n / 2 : 3 * n + 1;
           return count;
         }
         export function main(xs: array<u32>): i32 { return xs.findIndex((x) => steps(x) > 100); }",
    );
    assert_eq!(agreed(&program, json!({ "xs": [6, 27, 0, 0] }))["result"], 1);
    assert_eq!(agreed(&program, json!({ "xs": [6, 7, 27] }))["result"], 2);
}

#[test]
fn a_skipped_operand_that_writes_makes_its_loop_serial() {
    let program = compile(
        "export function main(xs: array<i32>, copy: array<i32>): bool {
           let all = true;
           for (let i: u32 = 0; i < xs.length; i++) all = all && (copy[i] = xs[i]) > 0;
           return all;
         }",
    );
    assert_eq!(program.warnings()[0].code, Code::SerialLoop);
    let report = agreed(&program, json!({ "xs": [1, -2, 3], "copy": { "zeros": 3 } }));
    assert_eq!(report["outputs"]["copy"], json!([1, -2, 0]));
}

#[test]
fn a_skipped_operand_may_count_further_than_anyone_would_wait() {
    let program = compile(
        "function pairs(n: u32): u32 {
           let mixed: u32 = 1;
           for (let a: u32 = 0; a < n; a++) for (let b: u32 = 0; b < n; b++) mixed = mixed * 3 + b;
           return mixed;
         }
         export function main(xs: array<u32>): bool { return xs.some((x) => pairs(x) === 3); }",
    );
    assert_eq!(agreed(&program, json!({ "xs": [1, 2_000_000_000] }))["result"], true);
}
