//! `typeshade run`.

use std::process::ExitCode;

use anyhow::{Result, ensure};
use typeshade::runtime::CallableKind::{Compute, Function, Kernel};
use typeshade::runtime::{CallError, Output, Tier};

use crate::common::CompileArgs;
use crate::execute::{self, Subject};
use crate::live::{Live, Unheard};

/// Runs a function, a kernel function or a compute entry.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  typeshade run stats.shade.ts --entry mean --input data.json
  echo '{\"xs\": {\"zeros\": 256}}' | typeshade run fill.shade.ts --input - --workgroups 4 --tier gpu
  typeshade run life.shade.ts --entry seed --then advance:8,8 --then count --input board.json")]
pub struct Args {
    #[command(flatten)]
    subject: Subject,
    /// The number of workgroups of a compute entry [default: 1].
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = execute::axes::<1>)]
    workgroups: Option<[u32; 3]>,
    /// Runs another export afterwards, on the same inputs. May be repeated.
    #[arg(long, value_name = "NAME[:X,Y,Z]", value_parser = later_call)]
    then: Vec<(String, Option<[u32; 3]>)>,
    /// Where it runs: oracle, cpu, gpu or auto.
    #[arg(long, default_value = "auto")]
    tier: Tier,
    #[command(flatten)]
    compile: CompileArgs,
}

fn later_call(text: &str) -> Result<(String, Option<[u32; 3]>), String> {
    Ok(match text.split_once(':') {
        Some((name, workgroups)) => (name.to_owned(), Some(execute::axes::<1>(workgroups)?)),
        None => (text.to_owned(), None),
    })
}

pub fn run(args: Args) -> Result<ExitCode> {
    execute::offer_swiftshader(args.tier);
    let Some(program) = args.subject.compile(&args.compile, args.tier)? else {
        return Ok(ExitCode::FAILURE);
    };
    let mut callables = vec![args.subject.callable(&program, &[Function, Kernel, Compute])?];
    let mut grids = vec![args.workgroups];
    for (name, workgroups) in &args.then {
        callables.push(program.callable(name)?);
        grids.push(*workgroups);
    }
    for (callable, grid) in callables.iter().zip(&grids) {
        let name = callable.name();
        let kind = callable.kind();
        ensure!(
            [Function, Kernel, Compute].contains(&kind),
            "`{name}` is a fragment entry; use `typeshade render`"
        );
        ensure!(
            grid.is_none() || kind == Compute,
            "`{name}` is not a compute entry, so it has no workgroups"
        );
    }
    let mut inputs = args.subject.inputs(&callables)?;
    let live = Live::new(args.tier, args.compile.format, Unheard::Stops);

    let mut outcome = Ok(Output::default());
    for (callable, grid) in callables.iter().zip(grids) {
        let Ok(earlier) = outcome else { break };
        let call = inputs.call(callable, &live.runtime);
        let call = if let Some(workgroups) = grid { call.workgroups(workgroups) } else { call };
        let total = grid.map(|grid| grid.into_iter().map(u64::from).fold(1, u64::saturating_mul));
        outcome = live.attend(callable.name(), total, || call.run());
        let output = match &mut outcome {
            Ok(output) => output,
            Err(CallError::Trap { output, .. }) => output,
            Err(_) => break,
        };
        inputs.keep_lengths(output);
        prepend(earlier, output);
    }
    live.reporter.finish(&program, callables[0].name(), &inputs, &outcome)
}

fn prepend(earlier: Output, output: &mut Output) {
    output.loops.splice(..0, earlier.loops);
    output.dropped += earlier.dropped;
}
