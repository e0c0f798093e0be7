//! The `gpu` tier beside PyTorch and CUDA.

mod auto;
pub mod builtins;
mod exact;
mod ours;
mod peer;
mod plain;

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use typeshade::runtime::{Runtime, Tier};

use self::ours::{Ours, Place};
use self::peer::Peer;
use super::kernels::case::Case;
use super::kernels::kernel::{Kernel, Size};
use super::kernels::{Row, Selection, print_summaries, ratio};
use super::timing::{best_of_rounds, milliseconds, timed};

/// Calls that all do the same work are queued so many at a time, and then waited for.
const QUEUED: u32 = 8;
const ROUNDS: usize = 3;
/// A GPU rounds in its own ways, and so does fast maths.
const ROUNDING: f64 = 1e-4;

/// Races kernel functions against PyTorch or CUDA, for which `python3` needs PyTorch and CuPy.
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    selection: Selection,
    /// Runs at one of the CPU's sizes, not at one that fills a GPU.
    #[arg(long)]
    size: Option<Size>,
    /// Runs without the peers, and checks the answers against the `cpu` tier.
    #[arg(long)]
    alone: bool,
    /// Instead of the race, compares the `auto` tier with the better of the other two, across sizes.
    #[arg(long)]
    auto: bool,
    /// Instead of the race, times each kernel with and without `--exact`.
    #[arg(long)]
    exact: bool,
}

pub fn run(args: Args) -> Result<()> {
    let runtime = Runtime::new(Tier::Gpu);
    let kernels = args.selection.kernels()?;
    println!("{}; wall-clock milliseconds for one call\n", runtime.gpu()?.name());
    if args.auto {
        return auto::run(&runtime, &kernels);
    }
    if args.exact {
        return exact::run(&runtime, &kernels, args.size);
    }
    let mut peer = (!args.alone).then(Peer::start).transpose()?;
    println!("| Kernel | First call | Host's share | Ours | Peer | Its time | Speed against it |");
    println!("|---|---|---|---|---|---|---|");
    let mut rows = Vec::new();
    let mut failures = 0;
    for kernel in kernels {
        match race(kernel, case_at(kernel, args.size), &runtime, peer.as_mut()) {
            Ok(speed) => {
                rows.extend(speed.map(|speed| Row { origin: kernel.origin, speeds: vec![speed] }))
            }
            Err(error) => {
                failures += 1;
                eprintln!("{}: {error:#}", kernel.name);
            }
        }
    }
    if !rows.is_empty() {
        print_summaries(&rows, 5);
    }
    ensure!(failures == 0, "{failures} of the kernels failed");
    Ok(())
}

/// A kernel's case at one of the CPU's sizes, or else at the one that fills a GPU.
fn case_at(kernel: &Kernel, size: Option<Size>) -> Case {
    size.map_or_else(|| kernel.case_of(kernel.gpu_size), |at| kernel.case(at))
}

/// Prints a kernel's line, and gives our speed over the peer's.
fn race(
    kernel: &Kernel,
    case: Case,
    runtime: &Runtime,
    mut peer: Option<&mut Peer>,
) -> Result<Option<f64>> {
    let mut ours = Ours::new(kernel, case.clone(), runtime, Place::Resident)?;
    let first = timed(|| ours.call().and_then(|()| ours.wait()))?;
    let answer = ours.answer()?;
    let variants = match &mut peer {
        Some(peer) => peer.load(kernel, &case, &ours.written())?,
        None => {
            let cpu = Runtime::new(Tier::Cpu);
            let mut reference = Ours::new(kernel, case.clone(), &cpu, Place::Host)?;
            reference.call()?;
            vec![("the `cpu` tier".to_owned(), reference.answer()?)]
        }
    };
    for (label, theirs) in &variants {
        for ((at, own), theirs) in ours.written().into_iter().zip(&answer).zip(theirs) {
            let distance = case.arguments[at].relative_distance(own, theirs);
            let is_exact = kernel.tolerance == 0.0;
            let allowed = if is_exact { 0.0 } else { kernel.tolerance.max(ROUNDING) };
            ensure!(
                distance <= allowed && own.len() == theirs.len(),
                "`{}` is {distance:.1e} from that of {label}, and {allowed:e} is allowed",
                case.names[at],
            );
        }
    }

    let times = best_of_rounds(ROUNDS, variants.len() + 1, |side| match (side, &mut peer) {
        (0, _) => ours.take_turn(),
        (_, Some(peer)) => peer.take_turn(side - 1, queued(&case)),
        (_, None) => Ok(Duration::MAX),
    })?;
    let [first, share, own] = [first, ours.host_share, times[0]].map(milliseconds);
    print!("| {} | {first} | {share} | {own} |", kernel.name);
    if peer.is_none() {
        println!(" | | |");
        return Ok(None);
    }
    let (best, (label, _)) =
        times[1..].iter().zip(&variants).min_by_key(|(time, _)| **time).context("no twin")?;
    let speed = best.div_duration_f64(times[0]);
    println!(" {label} | {} | {} |", milliseconds(*best), ratio(speed));
    Ok(Some(speed))
}

/// The calls between two waits. State is put back before each call, so it allows only one.
fn queued(case: &Case) -> u32 {
    if case.restored.is_empty() { QUEUED } else { 1 }
}
