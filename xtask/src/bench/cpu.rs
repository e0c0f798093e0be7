//! The `cpu` tier beside ISPC.

mod ispc;
pub mod ours;
mod race;
mod serial;
mod twin;

use anyhow::{Context, Result};
use clap::ValueEnum;
use typeshade::Options;

use self::ours::Ours;
use self::race::Threads;
use super::kernels::Selection;
use super::kernels::kernel::{Kernel, Size};
use super::timing::{best_of_rounds, geometric_mean, milliseconds, timed};

/// Races kernel functions against their ISPC twins.
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    selection: Selection,
    /// Runs on this many threads only.
    #[arg(long)]
    threads: Option<Threads>,
    /// Runs at this size only.
    #[arg(long)]
    size: Option<Size>,
    /// How many turns each side takes. More steady the times, and give a profiler more samples.
    #[arg(long, default_value_t = 4, value_parser = clap::value_parser!(u16).range(1..))]
    rounds: u16,
    /// Instead of the race, times each kernel from its source to its first result.
    #[arg(long)]
    first: bool,
    /// Instead of the race, measures what core type inference gains.
    #[arg(long)]
    inference: bool,
    /// Instead of the race, times serial programs beside plain Rust.
    #[arg(long)]
    serial: bool,
}

pub fn run(args: Args) -> Result<()> {
    let rounds = args.rounds.into();
    if args.first {
        first_results(&args.selection.kernels()?, rounds)?;
    }
    if args.inference {
        let size = args.size.unwrap_or(Size::Small);
        let pool = args.threads.unwrap_or(Threads::One).pool()?;
        pool.install(|| inference_gains(&args.selection.kernels()?, size, rounds))?;
    }
    if args.serial {
        Threads::One.pool()?.install(|| serial::run(|name| args.selection.wants(name), rounds))?;
    }
    if args.first || args.inference || args.serial {
        return Ok(());
    }
    race::run(&args.selection.kernels()?, &one_or_all(args.size), &one_or_all(args.threads), rounds)
}

fn one_or_all<T: ValueEnum>(choice: Option<T>) -> Vec<T> {
    choice.map_or_else(|| T::value_variants().to_vec(), |choice| vec![choice])
}

fn first_results(kernels: &[&Kernel], rounds: usize) -> Result<()> {
    println!("Milliseconds from source to the first result, at the small size\n");
    println!("| Kernel | First result |\n|---|---|");
    for kernel in kernels {
        let source = kernel.source()?;
        let times = best_of_rounds(rounds, 1, |_| {
            let case = kernel.case(Size::Small);
            timed(|| Ours::new(&source, kernel.entry, &Options::default(), case)?.call())
        });
        println!("| {} | {} |", kernel.name, milliseconds(times.context(kernel.name)?[0]));
    }
    println!();
    Ok(())
}

fn inference_gains(kernels: &[&Kernel], size: Size, rounds: usize) -> Result<()> {
    println!("Milliseconds with core type inference and without\n");
    println!("| Kernel | With | Without | Without / with |\n|---|---|---|---|");
    let mut gains = Vec::new();
    for kernel in kernels {
        let prepare = |core_type_inference| -> Result<Ours> {
            let options = Options { core_type_inference, ..Options::default() };
            let mut ours = Ours::new(&kernel.source()?, kernel.entry, &options, kernel.case(size))?;
            ours.warm_up()?;
            Ok(ours)
        };
        let mut sides = [prepare(true).context(kernel.name)?, prepare(false).context(kernel.name)?];
        let times = best_of_rounds(rounds, sides.len(), |at| sides[at].take_turn())?;
        let gain = times[1].div_duration_f64(times[0]);
        let [with, without] = [times[0], times[1]].map(milliseconds);
        println!("| {} | {with} | {without} | {gain:.2}x |", kernel.name);
        gains.push(gain);
    }
    println!("| **geometric mean** | | | {:.2}x |\n", geometric_mean(&gains));
    Ok(())
}
