//! Rule 8.22: the proof that a kernel loop is parallel, and Rule 8.23: the split.

use typeshade_diagnostics::Code;
use typeshade_ir::{Literal, Module, Sugar, Value};
use typeshade_oracle::{Oracle, conflict};
use typeshade_passes::kernel::{self, Kernel, Step};
use typeshade_runtime::{Executor, Job, OutOfRange, Resource, RunOptions};

use crate::lowering::{check, compile};

const PRELUDE: &str = "
    let seen: u32 = 0;
    function note(x: f32): f32 { seen++; return x; }
    function noisy(x: u32): u32 { console.log(x); return x; }
    class Cell { v: f32 = 0.; n: u32 = 0; grow(): void { this.v += 1.; } }
    declare const tally: storage<array<atomic<u32>>, \"read_write\">;";

fn kernel_of(body: &str) -> Module {
    compile(&format!(
        "{PRELUDE} export function main(a: array<f32>, o: array<f32>, n: array<u32>, cells: array<Cell>, w: u32, h: u32): void {{
           let s = 0.; let m: u32 = 4;\n{body}\n}}"
    ))
}

fn split(module: &Module) -> Kernel {
    let kernel = kernel::split(module, module.function(module.exports["main"]));
    check(&kernel.module, Sugar::Removed);
    kernel
}

fn grid_depth(kernel: &Kernel) -> Option<usize> {
    kernel.steps.iter().find_map(|step| match step {
        Step::Parallel(step) => Some(
            step.grid.as_ref().map_or(1, |grid| kernel.module.function(grid.cell).params.len()),
        ),
        _ => None,
    })
}

const EACH: &str = "for (let i: u32 = 0; i < h; i++)";
const ROW: &str = "for (let x: u32 = 0; x < w; x++)";

#[test]
fn independent_loops_are_accepted() {
    let bodies = [
        "o[i] = a[i + 1] + a[n[i]];",
        "{ o[3 * i] = 1.; o[i * 3 + 2] = o[3 * i]; }",
        "o[w - 1 - i] = a[i];",
        "o[i * w + h] += 1.;",
        "{ const k = i32(i) << 1; o[k + 1] = 0.; }",
        "{ cells[i].grow(); cells[i].v *= cells[i].v; }",
        "{ cells[i].v = 1.; cells[n[i]].n++; }",
        "s -= a[i];",
        "s = s + a[i] + o[i];",
        "if (a[i] < s) { s = a[i]; }",
        "{ n[u32(a[i])] += noisy(i); console.log(i); }",
        "n[i / 2] = max(n[i / 2], i);",
        "n[i] *= 2;",
        "atomicAdd(tally[n[i]], 1);",
        "{ if (a[i] < 0.) continue; o.push(a[i]); }",
        "{ let t = 0.; while (true) { t++; if (t > a[i]) break; } o[i] = t; }",
        "seen += n[i];",
        "o[n[i]] = 1.;",
        "o[n[i]] += 1.;",
        "cells[n[i]].grow();",
        "s = a[i];",
        "{ s = a[i]; o[i] = s * s; }",
        "if (a[i] < s) { s = a[i]; m = i; }",
        "{ m += n[i]; n[i] = m; }",
        "n[i + 1] += n[i];",
        "o[n[u32(a[i])]++] = a[i];",
        "if (a[i] < 0.) break;",
        "if (a[i] < 0.) return;",
        "o[i] = note(a[i]);",
        "for (let x: u32 = 0; x < m; x++) o[i * w + x] += 1.;",
    ];
    let loops = bodies.map(|body| format!("{EACH} {body}")).into_iter().chain([
        "for (let i: u32 = 0; i < h; i += 2) { o[i] = 0.; o[i + 1] = 1.; }".into(),
        "for (let i: i32 = 9; i >= 0; i--) o[i] = 0.;".into(),
        "for (let i: u32 = 0; i < o.length; i++) o[i] = f32(o.length);".into(),
        "a.forEach((x, i) => { o[i] = x; });".into(),
        "s = a.reduce((sum, x) => sum + x, 0.);".into(),
        "for (let i: u32 = 1; i < o.length - 1; i++) o[i] = a[i - 1];".into(),
        "for (let i: u32 = 0; o.length - 1 >= i; i++) o[i] = a[i];".into(),
        "o.fill(2.);".into(),
        "m = a.some((x) => x > 1.) ? u32(a.findIndex((x) => x > 2.)) : 0;".into(),
    ]);
    for body in loops {
        let module = kernel_of(&body);
        assert_eq!(kernel::analyse(&module), [], "{body}");
        assert!(split(&module).loops.iter().all(|verdict| verdict.step.is_some()), "{body}");
    }
}

#[test]
fn a_refusal_names_the_variable_and_the_line() {
    let refused = [
        ("\no[i] = o[i + 1];", "reads a part of `o`"),
        ("\no[n[i]] *= a[i];", "in a way that depends on their order"),
        ("{ n[i / 2] += 1;\no[i] = f32(n[0]); }", "reads a part of `n`"),
        ("{\nn[i / 2] += 1; n[i / 2] |= 2; }", "`n`"),
        ("\ns = a[i] - s;", "carries `s`"),
        ("{\ns += a[i]; s *= 2.; }", "carries `s`"),
        ("{\ns += a[i]; o[i] = s; }", "float sum `s`"),
        ("{ s = a[i] - s; if (s < 0.)\nbreak; }", "breaks out"),
        ("{ s = a[i] - s; if (s < 0.)\nreturn; }", "returns"),
        ("\ni += n[i];", "writes the counter `i`"),
        ("\no[atomicAdd(tally[0], 1)] = 1.;", "result of an atomic on `tally`"),
        ("{ o.push(1.);\ns += f32(o.length); }", "`o`, which the loop also pushes to"),
    ];
    let loops = refused.map(|(body, why)| (format!("{EACH} {body}"), why)).into_iter().chain([
        ("for (let i: u32 = 0; i < n[0]; i++)\nn[i] = 9;".into(), "bound depends on `n`"),
        ("for (let i: u32 = 1; i < h; i *= 2) o[i] = 0.;".into(), "not a counted"),
    ]);
    for (body, why) in loops {
        let module = kernel_of(&body);
        let [finding] = &kernel::analyse(&module)[..] else { panic!("one warning for {body}") };
        let warning = module.sources.diagnostic(finding);
        assert_eq!((warning.code, warning.location.line), (Code::SerialLoop, 8), "{body}");
        assert!(warning.message.contains(why), "{body}: {}", warning.message);
        assert_eq!(warning.message.contains("line 9"), body.contains('\n'), "{}", warning.message);
        assert_eq!(grid_depth(&split(&module)), None);
    }
}

#[test]
fn loops_under_host_control_flow_are_candidates() {
    for around in ["while (m-- > 0)", "if (w > 0)", "for (let t = 0; t < 9; t++)"] {
        let module = kernel_of(&format!("{around} {{ {EACH} o[i] = o[i] * 0.5 + a[i]; }}"));
        assert_eq!(kernel::analyse(&module), [], "{around}");
        assert_eq!(grid_depth(&split(&module)), Some(1), "{around}");
    }
}

#[test]
fn a_comment_says_that_a_loop_is_meant_to_be_serial() {
    let module = kernel_of(&format!("// typeshade: serial\n{EACH} o[i] = o[i + 1];"));
    assert_eq!(kernel::analyse(&module), []);
    assert_eq!(grid_depth(&split(&module)), None);
}

#[test]
fn a_comparator_of_one_key_sorts_by_radix() {
    let comparators = [
        ("p.v - q.v", true),
        ("q.n - p.n", true),
        ("{ const x = a[p.n], y = a[q.n]; return x < y ? 1 : x > y ? -1 : 0; }", true),
        ("{ if (p.v * s < q.v * s) return -1; return 1; }", true),
        ("p.v - q.v || p.n - q.n", false),
        ("p.v - 2 * q.v", false),
        ("p.v * q.v - q.v * q.v", false),
        ("(p.v <= q.v ? -1 : 1)", false),
        ("note(p.v) - note(q.v)", false),
    ];
    for (comparator, is_keyed) in comparators {
        let steps = split(&kernel_of(&format!("cells.sort((p, q) => {comparator});"))).steps;
        assert_eq!(
            steps.iter().any(|step| matches!(step, Step::Sort { .. })),
            is_keyed,
            "{comparator}"
        );
    }
}

#[test]
fn a_perfect_nest_is_a_grid_unless_its_rows_matter() {
    let nests = [
        (format!("{ROW} o[i * w + x] = 0.;"), 2),
        (format!("{ROW} o[x * h + i] = 0.;"), 2),
        (format!("{ROW} for (let c: u32 = 0; c < 4; c++) o[(i * w + x) * 4 + c] = 0.;"), 3),
        (
            format!(
                "{ROW} {{ let t = 0.; for (let k: u32 = 0; k < m; k++) t += a[k]; o[i * w + x] = t; }}"
            ),
            2,
        ),
        (format!("{ROW} n[x] += i;"), 2),
        ("for (let x: u32 = 1; x < w; x++) o[i * w + x] += o[i * w + x - 1];".into(), 1),
        (format!("{ROW} o[i] += a[x];"), 1),
        (format!("{ROW} {{ o[i * w + x] = 0.; s += a[x]; }}"), 1),
        (format!("{ROW} {{ if (a[x] < 0.) break; o[i * w + x] = 0.; }}"), 1),
    ];
    for (nest, depth) in nests {
        assert_eq!(
            grid_depth(&split(&kernel_of(&format!("{EACH} {nest}")))),
            Some(depth),
            "{nest}"
        );
    }
}

#[test]
fn a_workgroup_size_beside_a_reduction_is_an_error() {
    let module = compile(
        "@workgroup_size([32]) export function main(a: array<f32>): f32 { let s = 0.; for (const x of a) s += x; return s; }",
    );
    assert_eq!(
        Vec::from_iter(kernel::analyse(&module).iter().map(|finding| finding.code)),
        [Code::ReducingWorkgroup]
    );
}

/// Whether different invocations of a dispatch touch one element.
fn collides(head: &str, body: &str, workgroups: [u32; 3]) -> bool {
    let module = compile(&format!(
        "declare const o: storage<array<u32>, \"read_write\">;
         @compute([1]) export function main(@builtin(\"global_invocation_id\") id: vec3u) {{
           const w: u32 = 5; const h: u32 = 3; {head} {body}
         }}"
    ));
    let (array, entry) = (*module.globals.keys().next().unwrap(), module.exports["main"]);
    let mut words = vec![0u32; 1000];
    let mut bindings = vec![(array, Resource::BytesMut(bytemuck::cast_slice_mut(&mut words)))];
    let oracle = Oracle::new(module, OutOfRange::Trap);
    let (outcome, accesses) = oracle
        .trace(Job::Dispatch { entry, workgroups }, &mut bindings, &RunOptions::default())
        .unwrap();
    assert_eq!(outcome.trap, None);
    conflict(&accesses).is_some()
}

/// How many loops of a nest run side by side with no rehearsal, once a call with `w = 5` and `h = 3` has tested them.
fn depth_in_call(kernel: &Kernel, rows: u32) -> Option<usize> {
    let [Step::Serial(header), Step::Parallel(step), ..] = &kernel.steps[..] else { return None };
    let mut registers = vec![Value::from(Literal::U32(0)); kernel.registers.len()];
    for (register, value) in kernel.parameters.iter().flatten().zip([5, 3]) {
        registers[*register] = Literal::U32(value).into();
    }
    let args = Vec::from_iter(header.inputs.iter().map(|register| registers[*register].clone()));
    let job = Job::Call { function: header.function, args: &args };
    let outcome = Oracle::new(kernel.module.clone(), OutOfRange::Trap).run(
        job,
        &mut Vec::new(),
        &RunOptions::default(),
    );
    for (register, value) in header.outputs.iter().zip(outcome.unwrap().values[0].parts()) {
        registers[*register] = value.clone();
    }
    let bits = |register: &Option<usize>| Some(registers[(*register)?].literal()?.bits() as u32);
    let invariants = Vec::from_iter(step.invariants.iter().map(bits));
    let sizes = step.geometry.sizes(rows, &invariants);
    (step.rehearsal.is_none() && sizes.independent())
        .then(|| sizes.grid().map_or(1, |trips| trips.len()))
}

#[test]
fn no_accepted_loop_has_iterations_that_touch_one_element() {
    let mut random = fastrand::Rng::with_seed(822);
    let (mut accepted, mut grids, mut colliding) = (0, 0, 0);
    for _ in 0..500 {
        let mut pick = |choices: &[&'static str]| choices[random.usize(..choices.len())];
        let rows = [
            "i",
            "i * 2",
            "i * w",
            "w * (h - 1 - i)",
            "i * w * 2",
            "i * h",
            "i / 2",
            "i * (w + 1)",
            "(i << 2)",
        ];
        let columns = ["0", "x", "x", "x * 2", "x * h", "w - 1 - x", "x % 2"];
        let (row, column) = (pick(&rows), pick(&columns));
        let other_row = pick(&[row, row, row, row, "i"]);
        let other = format!(
            "o[100 + {other_row} + {} + {}]",
            pick(&[column, column, column, "x"]),
            pick(&["0", "0", "0", "1", "w"])
        );
        let cell = format!("o[100 + {row} + {column}] = {};", pick(&["1", "x"]));
        let cell = format!(
            "{{ {cell} {} }}",
            if random.bool() { format!("{other} = 2;") } else { format!("const seen = {other};") }
        );
        let (first, bound, columns) =
            [(0, "w", 5), (1, "w - 1", 3), (0, "w + 1", 6), (0, "4", 4), (0, "h", 3)]
                [random.usize(..5)];
        let (step, rows) = [(1, 3), (2, 2)][random.usize(..2)];
        let inner = format!("for (let x: u32 = {first}; x < {bound}; x++) {cell}");
        let source = format!(
            "export function main(o: array<u32>, w: u32, h: u32): void {{ for (let i: u32 = 0; i < h; i += {step}) {inner} }}"
        );

        let depth = depth_in_call(&split(&compile(&source)), rows);
        let counter = format!("const i = id.y * {step};");
        let rows_collide = collides(&counter, &inner, [1, rows, 1]);
        assert!(depth.is_none() || !rows_collide, "{source}");
        let both = format!("{counter} const x = id.x + {first};");
        assert!(depth != Some(2) || !collides(&both, &cell, [columns, rows, 1]), "{source}");
        accepted += u32::from(depth.is_some());
        grids += u32::from(depth == Some(2));
        colliding += u32::from(rows_collide);
    }
    assert!(accepted > 50 && grids > 20 && colliding > 50, "{accepted}, {grids}, {colliding}");
}
