//! `typeshade compare`.

use std::process::ExitCode;

use anyhow::{Result, bail};
use serde_json::json;
use typeshade::runtime::{CallError, Comparison, Runtime, Tier};

use crate::calls::Calls;
use crate::common::{self, CompileArgs, Format};
use crate::execute;
use crate::report::TrapReport;

/// Runs on the oracle and on the GPU, and names the first value that differs.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  typeshade compare orbit.shade.ts --input bodies.json
  typeshade compare orbit.shade.ts --input bodies.json --tolerance 1e-4

Exit status: 0 if no value differs, and else 1.")]
pub struct Args {
    #[command(flatten)]
    calls: Calls,
    /// Passes over floats that differ by at most this share of their size, or of 1.
    #[arg(long, value_name = "SHARE", default_value = "0", default_missing_value = "1e-5", num_args = 0..=1, value_parser = share)]
    tolerance: f64,
    /// What the oracle is compared with.
    #[arg(long, default_value = "gpu")]
    tier: Tier,
    #[command(flatten)]
    compile: CompileArgs,
}

fn share(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|share| (0.0..f64::INFINITY).contains(share))
        .ok_or("expected a number from 0 up, such as 1e-5")
}

pub fn run(args: Args) -> Result<ExitCode> {
    execute::offer_swiftshader(args.tier);
    let Some(program) = args.calls.subject.compile(&args.compile, args.tier)? else {
        return Ok(ExitCode::FAILURE);
    };
    let (calls, inputs) = args.calls.plan(&program)?;
    let mut comparison =
        Comparison::new(&program, &Runtime::new(args.tier), inputs, args.tolerance);
    let mut outcomes = calls.iter().map(|(callable, grid)| comparison.call(callable.name(), *grid));
    let (difference, trap) = match outcomes.find_map(Result::transpose).transpose() {
        Ok(difference) => (difference, None),
        Err(CallError::Trap { trap, .. }) => (None, Some(trap)),
        Err(wrong @ (CallError::Input { .. } | CallError::NoSuchEntry { .. })) => bail!("{wrong}"),
        Err(failure) => {
            eprintln!("error: {failure}");
            return Ok(ExitCode::FAILURE);
        }
    };
    if comparison.is_partial() {
        eprintln!(
            "note: there were too many values to compare each; a smaller input shows more than the outputs"
        );
    }
    if !comparison.has_used_tier() {
        eprintln!("note: no loop ran in parallel, so nothing ran on the GPU");
    }
    trap.iter().for_each(|trap| eprintln!("note: both runs trapped at {trap}"));
    common::print(match (args.compile.format, &difference) {
        (Format::Json, _) => {
            format!(
                "{}\n",
                json!({ "difference": difference, "trap": trap.as_ref().map(TrapReport::of), "diagnostics": program.warnings() })
            )
        }
        (Format::Human, Some(difference)) => format!("{difference}\n"),
        (Format::Human, None) => format!("the oracle and the {} tier agree\n", args.tier),
    })?;
    Ok(if difference.is_some() { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}
