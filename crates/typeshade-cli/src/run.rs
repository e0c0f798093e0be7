//! `typeshade run`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use typeshade::runtime::CallableKind::Compute;
use typeshade::runtime::{
    CallError, GradientCheck, GradientVerdict, JsonInputs, Output, Race, Runtime, Tier,
};

use crate::arrays::Saves;
use crate::calls::{self, Calls, Planned};
use crate::common::CompileArgs;
use crate::execute;
use crate::live::{Live, Unheard};

/// Runs a function, a kernel function, or a compute or vertex entry.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  typeshade run stats.shade.ts --entry mean --input data.json
  echo '{\"xs\": {\"zeros\": 256}}' | typeshade run fill.shade.ts --input - --workgroups 4 --tier gpu
  typeshade run step.shade.ts --array bodies=start.npy --save bodies=end.npy
  typeshade run life.shade.ts --entry seed --then advance:8,8 --then count --input board.json")]
pub struct Args {
    #[command(flatten)]
    calls: Calls,
    /// Writes an output, or `result`, to a NumPy file instead of printing it. A texture may also go
    /// to a PNG file. May be repeated.
    #[arg(long, value_name = "NAME=FILE", value_parser = execute::named_path)]
    save: Vec<(String, PathBuf)>,
    /// Also looks for data races in compute entries, on the oracle.
    #[arg(long)]
    races: bool,
    /// Also compares each gradient that the run takes with finite differences in doubles, on the CPU.
    #[arg(long)]
    check_gradient: bool,
    /// Where it runs: oracle, cpu, gpu or auto.
    #[arg(long, default_value = "auto")]
    tier: Tier,
    #[command(flatten)]
    compile: CompileArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    execute::offer_swiftshader(args.tier);
    let Some(program) = args.calls.subject.compile(&args.compile, args.tier)? else {
        return Ok(ExitCode::FAILURE);
    };
    let (calls, mut inputs) = args.calls.plan(&program)?;
    let read = Vec::from_iter(args.calls.subject.files(&program));
    let saves = Saves::new(&args.save, &calls::callables(&calls), &read)?;
    let unheard = if args.save.is_empty() { Unheard::Stops } else { Unheard::GoesOn };
    let live = Live::new(args.tier, args.compile.format, unheard);
    if args.races {
        live.reporter.show_races(find_races(&live, &calls, inputs.clone()));
    }
    if args.check_gradient {
        let check = args.calls.subject.gradient_check(&args.compile)?;
        live.reporter.show_gradients(check_gradients(&check, &calls, inputs.clone()));
    }
    let mut outcome = perform(&live, &live.runtime, &calls, &mut inputs);
    match &mut outcome {
        Ok(output) => saves.write(&mut inputs, output)?,
        Err(_) => args.save.iter().for_each(|(name, _)| inputs.hide(name)),
    }
    live.reporter.finish(&program, calls[0].0.name(), &inputs, &outcome)
}

/// Whatever else goes wrong here is for the run itself to report.
fn find_races(live: &Live, calls: &[Planned], mut inputs: JsonInputs) -> Vec<Race> {
    let needed = calls
        .iter()
        .rposition(|(callable, _)| callable.kind() == Compute)
        .map_or(0, |last| last + 1);
    let runtime = live.runtime.clone().with_sink(|_| {}).finding_races();
    match perform(live, &runtime, &calls[..needed], &mut inputs) {
        Ok(output) => output.races,
        Err(CallError::Trap { output, .. }) => output.races,
        Err(_) => Vec::new(),
    }
}

fn check_gradients(
    check: &GradientCheck,
    calls: &[Planned],
    mut inputs: JsonInputs,
) -> Result<Vec<GradientVerdict>, CallError> {
    let verdicts =
        calls.iter().map(|(callable, grid)| check.call(callable.name(), *grid, &mut inputs));
    Ok(verdicts.collect::<Result<Vec<_>, _>>()?.concat())
}

fn perform(
    live: &Live,
    runtime: &Runtime,
    calls: &[Planned],
    inputs: &mut JsonInputs,
) -> Result<Output, CallError> {
    calls.iter().try_fold(Output::default(), |earlier, (callable, grid)| {
        let call = inputs.call(callable, runtime).workgroups(*grid);
        let total = grid.map(|grid| grid.into_iter().map(u64::from).fold(1, u64::saturating_mul));
        let mut outcome = live.attend(callable.name(), total, || call.run());
        let output = match &mut outcome {
            Ok(output) => output,
            Err(CallError::Trap { output, .. }) => output,
            Err(_) => return outcome,
        };
        inputs.keep_lengths(output);
        output.loops.splice(..0, earlier.loops);
        output.races.splice(..0, earlier.races);
        output.dropped += earlier.dropped;
        outcome
    })
}
