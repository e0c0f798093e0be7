//! Races kernels against their twins, and prints the table.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use typeshade::Options;

use super::ispc::Ispc;
use super::ours::Ours;
use super::twin::{Files, Twin};
use crate::bench::kernels::kernel::{Kernel, Size};
use crate::bench::kernels::{Row, print_summaries, ratio};
use crate::bench::timing::{TURN, best_of_rounds, geometric_mean, milliseconds};

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Threads {
    One,
    All,
}

impl Threads {
    pub fn pool(self) -> Result<ThreadPool> {
        let count = match self {
            Threads::One => 1,
            Threads::All => rayon::current_num_threads(),
        };
        Ok(ThreadPoolBuilder::new().num_threads(count).build()?)
    }
}

/// The best times at one size, on one number of threads.
struct Cell {
    ours: Duration,
    ispc: Duration,
}

impl Cell {
    fn speed(&self) -> f64 {
        self.ispc.div_duration_f64(self.ours)
    }
}

pub fn run(kernels: &[&Kernel], sizes: &[Size], threads: &[Threads], rounds: usize) -> Result<()> {
    let ispc = Ispc::find()?;
    let pools = threads.iter().map(|threads| threads.pool()).collect::<Result<Vec<_>>>()?;
    print_heading(&ispc, sizes, &pools);
    let mut rows = Vec::new();
    for kernel in kernels {
        let mut cells = Vec::new();
        for size in sizes {
            cells.extend(race(&ispc, kernel, *size, &pools, rounds).context(kernel.name)?);
        }
        let text =
            |cell: &Cell| format!(" {} ms, {} |", milliseconds(cell.ours), ratio(cell.speed()));
        let speeds = Vec::from_iter(cells.iter().map(Cell::speed));
        let texts = String::from_iter(cells.iter().map(text));
        println!("| {} |{texts} {} |", kernel.name, ratio(geometric_mean(&speeds)));
        rows.push(Row { origin: kernel.origin, speeds });
    }
    print_summaries(&rows, 0);
    Ok(())
}

/// A cell for each pool.
fn race(
    ispc: &Ispc,
    kernel: &Kernel,
    size: Size,
    pools: &[ThreadPool],
    rounds: usize,
) -> Result<Vec<Cell>> {
    let source = kernel.source()?;
    let mut ours = Ours::new(&source, kernel.entry, &Options::default(), kernel.case(size))?;
    let arguments = &ours.case.arguments;
    let files = Files::write(arguments)?;
    let start = |target: &&'static str| {
        Twin::start(&ispc.build(&kernel.twin_path("ispc"), target, arguments)?, target, &files)
    };
    let mut twins = ispc.targets.par_iter().map(start).collect::<Result<Vec<_>>>()?;
    let mut cells = Vec::new();
    for pool in pools {
        // What the code learnt on one number of threads must not carry over to another.
        ours = Ours::new(&source, kernel.entry, &Options::default(), ours.into_case())?;
        cells.push(pool.install(|| {
            ours.warm_up()?;
            check_answers(&ours, &mut twins, kernel.tolerance)?;
            take_turns(&mut ours, &mut twins, rounds)
        })?);
    }
    Ok(cells)
}

fn check_answers(ours: &Ours, twins: &mut [Twin], tolerance: f64) -> Result<()> {
    let written = ours.written();
    for twin in twins {
        let answer = twin.answer(rayon::current_num_threads(), &written)?;
        for (at, theirs) in written.iter().zip(answer) {
            let argument = &ours.case.arguments[*at];
            let distance = argument.relative_distance(&argument.bytes(), &theirs);
            ensure!(
                distance <= tolerance,
                "the {} twin's `{}` is {distance:.1e} from ours, and {tolerance:e} is allowed",
                twin.target,
                ours.case.names[*at],
            );
        }
    }
    Ok(())
}

/// ISPC's time is that of its best target, with threads or without.
fn take_turns(ours: &mut Ours, twins: &mut [Twin], rounds: usize) -> Result<Cell> {
    let mut thread_counts = vec![rayon::current_num_threads(), 1];
    thread_counts.dedup();
    let times = best_of_rounds(rounds, 2, |side| {
        if side == 0 {
            return ours.take_turn();
        }
        let mut best = Duration::MAX;
        for twin in &mut *twins {
            // The serial turn comes last, so that OpenMP's threads have stopped spinning by ours.
            for threads in &thread_counts {
                best = twin.best_within(TURN / 2, *threads, &ours.case.restored)?.min(best);
            }
        }
        Ok(best)
    })?;
    Ok(Cell { ours: times[0], ispc: times[1] })
}

fn print_heading(ispc: &Ispc, sizes: &[Size], pools: &[ThreadPool]) {
    println!("Our time, and our speed over that of ISPC's best of {}\n", ispc.targets.join(", "));
    print!("| Kernel |");
    for size in sizes {
        for pool in pools {
            match pool.current_num_threads() {
                1 => print!(" {size:?}, 1 thread |"),
                threads => print!(" {size:?}, {threads} threads |"),
            }
        }
    }
    println!(" Overall |\n|---|{}---|", "---|".repeat(sizes.len() * pools.len()));
}
