//! A sink gets events while their run lasts, in the order of Rule 11.9.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use typeshade::Program;
use typeshade::runtime::{CallError, CallableKind, Cancel, Event, Output, Runtime, Tier};

use super::{compile, gpu, tiers};

const SPIN: &str =
    "function spin(): u32 { let x: u32 = 1; while (x != 0) x = x * 2 | 1; return x; }";
const ID: &str = r#"@builtin("global_invocation_id") id: vec3u"#;
const POSITION: &str = r#"@builtin("position") at: vec4"#;

/// Runs `main`, whatever it is, over 64 by 6 positions or with an array of as many.
fn start(runtime: &Runtime, program: &Program) -> Result<Output, CallError> {
    let callable = program.callable("main")?;
    let mut xs = [0u32; 384];
    let call = callable.call(runtime);
    match callable.kind() {
        CallableKind::Function | CallableKind::Vertex => call.run(),
        CallableKind::Kernel => call.arg("xs", &mut xs[..]).run(),
        CallableKind::Compute => call.workgroups([4, 3, 1]).run(),
        CallableKind::Fragment => call.draw([64, 6]).map(|(_, output)| output),
    }
}

/// One program for each way of running, in which position `n` runs some statements.
fn programs(body: &str) -> [Program; 11] {
    let pixel = "const n = u32(at.y) * 64 + u32(at.x);";
    let invocation = "const n = id.y * 64 + id.x;";
    [
        format!("export function main() {{ for (let n: u32 = 0; n < 384; n++) {{ {body} }} }}"),
        format!("export function main(xs: array<u32>) {{ for (let n: u32 = 0; n < xs.length; n++) {{ xs[0] = xs[0] * 3 + xs[n]; {body} }} }}"),
        format!("export function main(xs: array<u32>) {{ for (let n: u32 = 0; n < xs.length; n++) {{ xs[n] = 1; {body} }} }}"),
        format!("export function main(xs: array<u32>) {{ for (let y: u32 = 0; y < 6; y++) for (let x: u32 = 0; x < 64; x++) {{ const n = y * 64 + x; xs[y * 64 + x] = 1; {body} }} }}"),
        format!("export function main(xs: array<u32>): u32 {{ const made: array<u32> = []; for (let n: u32 = 0; n < xs.length; n++) {{ for (let k = 0; k < 9; k++) made.push(made.length); {body} }} return made.length; }}"),
        format!("export function main(xs: array<u32>): f32 {{ const made: array<u32> = []; let sum = 0.; for (let n: u32 = 0; n < xs.length; n++) {{ made.push(n); sum += 0.5; {body} }} return sum; }}"),
        format!("export function main(xs: array<u32>): bool {{ let ok = true; for (let n: u32 = 0; n < xs.length; n++) {{ ok = ok && xs[xs[n]] == 0; {body} }} return ok; }}"),
        format!("@compute([16, 2]) export function main({ID}) {{ {invocation} {body} }}"),
        format!("@compute([16, 2]) export function main({ID}) {{ {invocation} workgroupBarrier(); {body} }}"),
        format!("@fragment export function main({POSITION}): vec4 {{ {pixel} {body} return at; }}"),
        format!("@fragment export function main({POSITION}): vec4 {{ const slope = dpdx(at); {pixel} {body} return slope; }}"),
    ]
    .map(|source| compile(&format!("{SPIN} {source}")))
}

/// The runtime with a sink, and what that has had.
fn listening(runtime: Runtime) -> (Runtime, Arc<Mutex<Vec<Event>>>) {
    let heard = Arc::new(Mutex::new(Vec::new()));
    let ear = heard.clone();
    (runtime.with_sink(move |event| ear.lock().unwrap().push(event.clone())), heard)
}

#[test]
fn a_sink_gets_what_an_output_would_hold() {
    let body = "console.log(n); const few: array<u32, 2> = [1, 2]; console.log(few[n / 300 * 2]);";
    let threads = rayon::ThreadPoolBuilder::new().num_threads(4).build().unwrap();
    for (number, program) in programs(body).iter().enumerate() {
        for (tier, limit) in
            [Tier::Oracle, Tier::Cpu].into_iter().flat_map(|tier| [(tier, 9999), (tier, 77)])
        {
            let runtime = Runtime::new(tier).with_event_limit(limit);
            let Err(CallError::Trap { trap, output }) = start(&runtime, program) else {
                panic!("no trap")
            };
            let (runtime, heard) = listening(runtime);
            let error = threads.install(|| start(&runtime, program)).unwrap_err();
            assert_eq!(error.to_string(), trap.to_string());
            assert!(output.events.len() >= 77);
            assert!(*heard.lock().unwrap() == output.events, "program {number} on {tier}");
        }
    }
    for program in &programs("console.log(n);") {
        let (runtime, heard) = listening(Runtime::new(Tier::Cpu).with_event_limit(77));
        let output = threads.install(|| start(&runtime, program)).unwrap();
        assert_eq!((heard.lock().unwrap().len(), output.dropped), (77, 384 - 77));
    }
}

/// Cancels a run that does not end, once the sink has had so many events. Gives all that it had.
fn first_of_endless(runtime: Runtime, program: &Program, count: usize) -> Vec<String> {
    let cancel = Cancel::default();
    let (sender, events) = mpsc::channel();
    let runtime = runtime
        .with_cancel(cancel.clone())
        .with_sink(move |event| sender.send(event.args[0].to_string()).unwrap());
    let mut heard: Vec<_> = std::thread::scope(|scope| {
        let run = scope.spawn(|| start(&runtime, program));
        let next = || events.recv_timeout(Duration::from_secs(120)).ok();
        let early = std::iter::from_fn(next).take(count).collect();
        cancel.cancel();
        assert!(matches!(run.join().unwrap(), Err(CallError::Cancelled)));
        early
    });
    assert_eq!(heard.len(), count, "the events came only at the end");
    heard.extend(events.try_iter());
    heard
}

#[test]
fn an_endless_run_delivers_all_that_comes_before_its_endless_part() {
    let programs = programs("console.log(n); if (n == 144) console.log(spin());");
    for (number, program) in programs.iter().enumerate() {
        for tier in [Tier::Oracle, Tier::Cpu] {
            let heard = first_of_endless(Runtime::new(tier), program, 145);
            let numbers: Vec<u32> = heard.iter().map(|text| text.parse().unwrap()).collect();
            assert!(numbers[..145].iter().copied().eq(0..145), "program {number} on {tier}");
            assert!(numbers.is_sorted(), "program {number} on {tier}");
        }
    }
}

#[test]
fn each_finished_step_is_delivered_before_the_next_runs() {
    let program = compile(&format!(
        "{SPIN} export function main(xs: array<u32>) {{
           for (let n: u32 = 0; n < xs.length; n++) {{ xs[n] = 1; console.log(n); }}
           console.log(384);
           console.log(spin());
         }}"
    ));
    for runtime in tiers() {
        let numbers: Vec<_> = (0..385).map(|n| n.to_string()).collect();
        assert_eq!(first_of_endless(runtime, &program, 385), numbers);
    }
}

#[test]
fn nothing_that_follows_a_trap_on_the_gpu_is_delivered() {
    let Some((runtime, heard)) = gpu().map(listening) else { return };
    let program = compile(
        "export function main(xs: array<u32>) {
           for (let n: u32 = 0; n < xs.length; n++) xs[n + 1] = 1;
           console.log(1);
         }",
    );
    assert!(matches!(start(&runtime, &program), Err(CallError::Trap { .. })));
    assert_eq!(*heard.lock().unwrap(), []);
}

#[test]
fn a_sinks_panic_reaches_the_caller() {
    let runtime = Runtime::new(Tier::Cpu).with_sink(|_| panic!("deaf"));
    let program = compile("export function main() { console.log(1); }");
    let panic = catch_unwind(AssertUnwindSafe(|| start(&runtime, &program))).unwrap_err();
    assert_eq!(panic.downcast_ref(), Some(&"deaf"));
}
