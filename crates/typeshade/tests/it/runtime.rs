//! Running programs, on every tier.

mod algorithms;
mod builtins;
mod cases;
mod comparisons;
mod device;
mod doubles;
mod draws;
mod entry_traps;
mod events;
mod exact;
mod fusion;
mod gradients;
mod inputs;
mod kernels;
mod lists;
mod meshes;
mod narrow;
mod plans;
mod races;
mod shapes;
mod sharing;
mod skipping;
mod subgroups;
mod textures;

use std::sync::LazyLock;

use serde_json::{Value as Json, json};
use typeshade::runtime::{CallError, JsonInputs, Runtime, Tier};
use typeshade::{Options, Program};

/// A runtime on the GPU, which all the tests share, or `None` if there is no adapter.
fn gpu() -> Option<Runtime> {
    static GPU: LazyLock<Runtime> = LazyLock::new(|| Runtime::new(Tier::Gpu));
    match GPU.gpu() {
        Ok(_) => Some(GPU.clone()),
        Err(error) if std::env::var_os("CI").is_some() => panic!("{error}"),
        Err(error) => {
            eprintln!("skipped the gpu tier: {error}");
            None
        }
    }
}

/// The oracle first, then the other tiers that can run here.
fn tiers() -> Vec<Runtime> {
    [Runtime::new(Tier::Oracle), Runtime::new(Tier::Cpu)].into_iter().chain(gpu()).collect()
}

fn compile_with(source: &str, options: &Options) -> Program {
    let compiled = typeshade::compile(&format!("\"use typeshade\";{source}"), options);
    compiled.unwrap_or_else(|error| panic!("{error}"))
}

fn compile(source: &str) -> Program {
    compile_with(source, &Options::default())
}

/// What `typeshade run --format json` prints of a run.
fn report(
    runtime: &Runtime,
    program: &Program,
    entry: &str,
    input: &Json,
    workgroups: Option<[u32; 3]>,
) -> Result<Json, CallError> {
    let callable = program.callable(entry)?;
    let mut inputs = JsonInputs::parse(std::slice::from_ref(&callable), input)?;
    let call = inputs.call(&callable, runtime);
    let call = call.workgroups(workgroups);
    let (output, trap) = match call.run() {
        Err(CallError::Trap { trap, output }) => (*output, Some(trap)),
        outcome => (outcome?, None),
    };
    let mut report = json!({ "result": output.value(), "console": output.events, "loops": output.loops, "dropped": output.dropped });
    match trap {
        Some(trap) => {
            report["trap"] = json!({ "message": trap.message, "line": trap.location.line, "column": trap.location.column })
        }
        None => report["outputs"] = json!(inputs),
    }
    Ok(report)
}

/// Runs `main` on every tier, checks that they agree, and gives the oracle's report.
#[track_caller]
fn agreed(program: &Program, input: Json) -> Json {
    let reports = tiers().into_iter().map(|runtime| {
        let tier = runtime.tier();
        let mut report = report(&runtime, program, "main", &input, None)
            .unwrap_or_else(|error| panic!("{tier}: {error}"));
        report["loops"] = report["loops"]
            .as_array()
            .into_iter()
            .flatten()
            .map(|row| row["parallel"].clone())
            .collect();
        (tier, report)
    });
    let reports: Vec<_> = reports.collect();
    for (tier, report) in &reports[1..] {
        assert_eq!(*report, reports[0].1, "{tier} differs from the oracle");
    }
    reports[0].1.clone()
}
