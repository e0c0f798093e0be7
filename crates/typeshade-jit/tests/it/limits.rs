//! Large and endless programs, and hosts that make mistakes.

use std::fmt::Write;
use std::sync::Mutex;
use std::time::Duration;

use rayon::prelude::*;
use typeshade_ir::Literal;
use typeshade_jit::Lanes;
use typeshade_runtime::{Executor, Job, Resource, RunError, RunOptions};

use crate::support::{Case, compute};

const OUT: &str = "declare const out: storage<array<u32>, \"read_write\">;";

/// Functions `f0` to `f{depth}`, each of which has `step` with `@` for the one before.
fn ladder(first: &str, depth: usize, step: &str) -> String {
    let mut source = format!("function f0(x: u32): u32 {{ {first} }}\n");
    for level in 1..=depth {
        let body = step.replace('@', &format!("f{}", level - 1));
        writeln!(source, "function f{level}(x: u32): u32 {{ {body} }}").unwrap();
    }
    source
}

#[test]
fn calls_that_double_at_each_level_are_not_all_inlined() {
    let functions = ladder(
        "calls++; return out[x % 4];",
        40,
        "if (x % 2 === 0) { return @(x / 2) + 1; } return @(x + 3);",
    );
    let mut case = compute(
        &format!("{OUT} let calls: u32 = 0; {functions}"),
        "[24]",
        "console.log(f40(id.x * 977), calls);",
    );
    case.widths = vec![Some(Lanes::One)];
    assert_eq!(case.dispatch([1, 1, 1]).events().len(), 24);
}

#[test]
fn barriers_work_in_functions_that_are_not_inlined() {
    let first = "ring[x % 24] += x; workgroupBarrier(); const next = ring[(x + 1) % 24]; workgroupBarrier(); return next;";
    let functions = ladder(first, 9, "return (@(x) ^ x) + @(x + 24) % 5;");
    let mut case = compute(
        &format!("{OUT} let ring: workgroup<array<u32, 24>>; {functions}"),
        "[24]",
        "out[id.x] = f9(lane);",
    );
    case.widths = vec![Some(Lanes::One)];
    assert_eq!(case.dispatch([1, 1, 1]).outcome.trap, None);
}

#[test]
fn references_and_large_values_reach_functions_that_are_not_inlined() {
    let filler: String =
        (0..300).map(|step| format!("cell.count = cell.count * 3 + {step};")).collect();
    let declarations = format!(
        "class Cell {{ count: u32; weight: f64; }} declare const cells: storage<array<Cell>, \"read_write\">;
         function churn(@inout cell: Cell, table: array<u32, 9>, at: u32): array<u32, 9> {{
           if (at % 5 === 4) {{ return table; }}
           {filler}
           cell.weight += f64(table[at]);
           let changed = table; changed[at] += cell.count;
           return changed;
         }}"
    );
    let body = "
        let own = cells[id.x + 100]; let many = array<Cell, 7>(); let table = array<u32, 9>();
        for (let k: u32 = 0; k < id.x % 4; k++) {
          table = churn(own, table, k); table = churn(cells[id.x], table, k + id.x % 5); table = churn(many[k], table, 8);
        }
        console.log(own, many, churn(own, table, id.x));";
    let mut case = compute(&declarations, "[20]", body);
    case.widths = vec![Some(Lanes::One)];
    let seen = case.dispatch([1, 1, 1]);
    assert_eq!(seen.trap().1, "index 10 is out of range for length 9, in invocation [10, 0, 0]");
    assert_eq!(seen.events().len(), 10);
}

#[test]
fn a_call_chain_may_be_a_thousand_deep() {
    let case = Case::new(&format!(
        "{} export function top(x: u32): u32 {{ return f1000(x); }}",
        ladder("return x;", 1000, "return @(x) + 1;")
    ));
    assert_eq!(case.call("top", &[Literal::U32(5)]).outcome.values, [Literal::U32(1005).into()]);
}

#[test]
fn a_large_local_array_does_not_live_on_the_stack() {
    let case = compute(
        OUT,
        "[3]",
        "let xs = array<u32, 250000>(); xs[249999 - id.x] = 7; let ys = xs; let zs = ys; out[id.x] = zs[249998];",
    );
    assert_eq!(case.dispatch([1, 1, 1]).buffer::<u32>("out")[..3], [0, 7, 0]);
}

#[test]
#[cfg_attr(target_arch = "wasm32", ignore = "it needs threads")]
fn an_endless_run_can_be_cancelled() {
    let case =
        compute(OUT, "[64]", "let k: u32 = id.x; while (k < 100000) { k = k % 7; } out[0] = k;");
    for (name, tier) in case.tiers() {
        let options = RunOptions::default();
        let job = Job::Dispatch { entry: case.function("main"), workgroups: [1000, 1, 1] };
        let result = std::thread::scope(|scope| {
            scope.spawn(|| {
                std::thread::sleep(Duration::from_millis(50));
                options.cancel.cancel();
            });
            case.lend(|bindings| tier.run(job, bindings, &options)).0
        });
        assert_eq!(result, Err(RunError::Cancelled), "{name}");
    }
}

#[test]
fn bindings_are_checked_before_anything_runs() {
    let case = compute("declare const scale: uniform<vec4>;", "[1]", "console.log(scale);")
        .bind("scale", &[0u32; 3]);
    let (jit, entry) = (case.jit(true, None), case.function("main"));
    let run = |bindings: &mut _| {
        jit.run(Job::Dispatch { entry, workgroups: [1; 3] }, bindings, &case.options)
            .unwrap_err()
            .to_string()
    };
    assert_eq!(run(&mut Vec::new()), "`scale`: is not bound; expected vec4");
    let error = case
        .lend(|bindings| {
            jit.run(Job::Dispatch { entry, workgroups: [1; 3] }, bindings, &case.options)
        })
        .0;
    assert_eq!(error.unwrap_err().to_string(), "`scale`: has 12 bytes, but vec4 needs 16");
}

#[test]
#[cfg_attr(target_arch = "wasm32", ignore = "it needs threads")]
fn rayon_tasks_may_hold_a_lock_while_they_dispatch() {
    let case = compute(OUT, "[64]", "out[id.x] += 1;");
    let (jit, entry, out) =
        (case.jit(true, None), case.function("main"), Mutex::new(vec![0u32; 1 << 16]));
    let id = *case.module.globals.keys().next().unwrap();
    let dispatch = |_| {
        let mut out = out.lock().unwrap();
        let mut bindings = vec![(id, Resource::BytesMut(bytemuck::cast_slice_mut(&mut out)))];
        jit.run(Job::Dispatch { entry, workgroups: [1 << 10, 1, 1] }, &mut bindings, &case.options)
            .unwrap();
    };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(4).build().unwrap();
    pool.install(|| (0..200).into_par_iter().for_each(dispatch));
    assert!(out.lock().unwrap().iter().all(|count| *count == 200));
}

#[test]
fn a_long_function_is_given_fewer_lanes_so_that_it_compiles_in_time() {
    let steps: String = (0..1000)
        .map(|step| format!("sum = sum * 3 + out[(id.x * {step} + sum) % 100];"))
        .collect();
    let case = compute(OUT, "[4]", &format!("let sum: u32 = 0; {steps} out[100 + id.x] = sum;"));
    let job = Job::Dispatch { entry: case.function("main"), workgroups: [1; 3] };
    assert_eq!(
        case.lend(|bindings| case.jit(true, None).compile(&job, bindings).unwrap().lanes).0,
        1
    );
}
