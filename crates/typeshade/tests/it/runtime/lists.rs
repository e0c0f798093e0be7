//! An array that is pushed to is a list (Rule 8.23).

use serde_json::json;
use typeshade::runtime::{CallError, List, Resident};
use typeshade::{Options, OutOfRange};

use super::{agreed, compile, compile_with, tiers};

const KEEP: &str = "
    export function main(xs: array<f32>, kept: array<f32>) {
      for (const x of xs) { console.log(x); if (x > 0) kept.push(x); }
      kept.push(100);
    }
    export function total(xs: array<f32>): f32 { return xs.reduce((sum, x) => sum + x, 0); }";

#[test]
fn its_length_is_its_pushes_everywhere() {
    let program = compile(
        "function last(list: f32[]): f32 { return list[list.length - 1]; }
         export function main(xs: array<f32>, kept: array<f32>, sizes: array<u32>, k: i32): f32 {
           for (const x of xs) if (x > 0) kept.push(x);
           const size = () => kept.length;
           for (let i: u32 = 0; i < sizes.length; i++) sizes[i] = size() + u32(kept.some((x) => x === 0));
           kept.push(last(kept) + f32(size()));
           console.log(kept);
           return kept[k];
         }",
    );
    let run = |k: i32| {
        agreed(&program, json!({ "xs": [1, -1, 2], "kept": { "zeros": 5 }, "sizes": [0], "k": k }))
    };
    let report = run(2);
    assert_eq!(report["outputs"], json!({ "kept": [1.0, 2.0, 4.0, 0.0, 0.0], "sizes": [2] }));
    assert_eq!(report["console"][0]["args"], json!([[1.0, 2.0, 4.0]]));
    assert_eq!(run(3)["trap"]["message"], "index 3 is out of range for length 3");
}

#[test]
fn a_push_that_does_not_fit_traps_with_the_room_that_the_whole_call_needs() {
    for out_of_range in [OutOfRange::Trap, OutOfRange::Clamp] {
        let program = compile_with(KEEP, &Options { out_of_range, ..Options::default() });
        let report = agreed(&program, json!({ "xs": [1, -1, 2, 3, 4], "kept": { "zeros": 2 } }));
        let message = "`kept` has a capacity of 2, but this call needs a capacity of 5";
        assert_eq!(report["trap"], json!({ "message": message, "line": 3, "column": 56 }));
        assert_eq!(report["console"].as_array().unwrap().len(), 4);
        assert_eq!(report["dropped"], 0);
    }
}

#[test]
fn pushes_without_end_are_a_trap_too() {
    let program = compile(
        "export function main(kept: array<u32>) { while (kept.length !== 0.5) kept.push(1); }",
    );
    let runtime = typeshade::runtime::Runtime::new(typeshade::runtime::Tier::Cpu);
    let error = runtime.call(&program, "main").arg("kept", &mut [0u32; 4][..]).run().unwrap_err();
    assert!(error.to_string().ends_with("a capacity of 4, but this call needs more"), "{error}");
}

#[test]
fn a_queue_that_is_read_while_it_grows_runs_each_statement_once() {
    let program = compile(
        "export function main(visits: array<u32>): array<u32> {
           const queue: u32[] = [];
           queue.push(1);
           for (let head: u32 = 0; head < queue.length; head++) {
             visits[0]++;
             if (queue[head] === 3) console.log(head);
             if (queue[head] < 1024) { queue.push(2 * queue[head]); queue.push(2 * queue[head] + 1); }
           }
           queue.forEach((x) => { if (x === 1) queue.push(x); });
           return queue;
         }",
    );
    let report = agreed(&program, json!({ "visits": [0] }));
    assert_eq!(report["result"], json!(Vec::from_iter((1..2048).chain([1]))));
    assert_eq!(report["outputs"]["visits"], json!([2047]));
    assert_eq!(report["console"].as_array().unwrap().len(), 1);
}

#[test]
fn a_vec_grows_and_a_host_can_continue_any_list() {
    let program = compile(KEEP);
    for runtime in tiers() {
        let keep = |xs| runtime.call(&program, "main").arg("xs", xs);
        let mut kept = vec![9.0f32; 7];
        keep(&[1.0f32, -1.0]).arg("kept", &mut kept).run().unwrap();
        keep(&[2.0, 3.0]).arg("kept", List::continuing(&mut kept)).run().unwrap();
        assert_eq!(kept, [1.0, 100.0, 2.0, 3.0, 100.0]);

        let resident = Resident::new(&[9.0f32; 5]);
        let output = keep(&[2.0, -3.0]).arg("kept", List::new(&resident, 1)).run().unwrap();
        assert_eq!(output.pushed("kept"), Some(3));
        let total = runtime.call(&program, "total").arg("xs", List::new(&resident, 3)).run();
        assert_eq!(total.unwrap().result(), Some(111.0f32));

        let full = keep(&[2.0, 3.0]).arg("kept", List::new(&resident, 4)).run();
        let Err(CallError::Trap { output, .. }) = full else { panic!("{full:?}") };
        assert_eq!((output.pushed("kept"), resident.read().unwrap().len()), (Some(5), 5));
        let long = keep(&[0.0, 0.0]).arg("kept", List::new(&resident, 6)).run();
        assert!(matches!(long, Err(CallError::Input { .. })), "{long:?}");
    }
    let report = agreed(&program, json!({ "xs": [2], "kept": { "list": [1], "capacity": 4 } }));
    assert_eq!(report["outputs"]["kept"], json!([1.0, 2.0, 100.0, 0.0]));
}

#[test]
fn nothing_that_follows_a_push_to_a_full_list_is_kept() {
    let program = compile(
        "export function main(xs: array<i32>, kept: array<i32>, others: array<i32>) {
           others.push(7);
           for (const x of xs) kept.push(x);
           for (let i: u32 = 0; i < xs.length; i++) xs[i] += 100;
           others.push(8);
         }",
    );
    for runtime in tiers() {
        let (mut xs, mut kept, mut others) = ([1, 2, 3], [0; 2], Vec::<i32>::new());
        let call = runtime.call(&program, "main").arg("xs", &mut xs[..]);
        let full = call.arg("kept", &mut kept[..]).arg("others", &mut others).run();
        let Err(CallError::Trap { output, .. }) = full else { panic!("{full:?}") };
        assert_eq!(
            (xs, kept, others, output.pushed("kept")),
            ([1, 2, 3], [1, 2], vec![7], Some(2))
        );
    }
}

#[test]
fn the_length_of_a_row_checks_its_index_wherever_it_serves_as_a_constant() {
    for statement in [
        "out[0] = rows[k].length > 2 ? 1 : 2;",
        "for (let i: i32 = 0; i < 9; i += rows[k].length) out[i] = 1;",
        "out[0] = i32(f32(k) ** f32(rows[k].length));",
        "out[0] = i32(f32(rows[k].length) ** 2);",
        "const row = new Array(rows[k].length).fill(k); out[0] = row[0];",
        "const row = new Array(2).fill(rows[k].length - 3); out[0] = row[0];",
        "while (rows[k].length > 0) break;",
    ] {
        let program = compile(&format!(
            "export function main(rows: array<array<i32, 3>>, k: i32, out: array<i32>) {{ {statement} }}"
        ));
        let run =
            |k| agreed(&program, json!({ "rows": [[1, 2, 3]], "k": k, "out": { "zeros": 9 } }));
        assert_eq!(
            run(1)["trap"]["message"],
            "index 1 is out of range for length 1",
            "{statement}"
        );
        assert!(run(0)["trap"].is_null(), "{statement}");
    }
}
