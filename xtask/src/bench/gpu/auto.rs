//! How near the `auto` tier comes to the better of `cpu` and `gpu`.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use typeshade::runtime::{Runtime, Tier};

use super::ours::{Ours, Place};
use crate::bench::kernels::kernel::Kernel;
use crate::bench::timing::{best_of_rounds, geometric_mean, milliseconds};

/// How long a tier runs before it is timed. `auto` moves to a GPU once that would have paid.
const WARM_UP: Duration = Duration::from_millis(100);

pub fn run(runtime: &Runtime, kernels: &[&Kernel]) -> Result<()> {
    println!("| Kernel | Size | Arrays | `cpu` | `gpu` | `auto` | Over the better |");
    println!("|---|---|---|---|---|---|---|");
    let mut losses = Vec::new();
    for kernel in kernels {
        let [small, large] = kernel.sizes;
        for size in [small, (small * large).isqrt(), large] {
            for place in [Place::Host, Place::Resident] {
                let time =
                    |tier| settled_time(kernel, size, &runtime.clone().with_tier(tier), place);
                let times = [Tier::Cpu, Tier::Gpu, Tier::Auto].into_iter().map(time);
                let times = times.collect::<Result<Vec<_>>>().context(kernel.name)?;
                let loss = times[2].div_duration_f64(times[0].min(times[1]));
                let times = Vec::from_iter(times.into_iter().map(milliseconds)).join(" | ");
                println!("| {} | {size} | {place:?} | {times} | {loss:.2}x |", kernel.name);
                losses.push(loss);
            }
        }
    }
    println!("| **geometric mean** | | | | | | {:.2}x |", geometric_mean(&losses));
    println!("| **worst** | | | | | | {:.2}x |", losses.into_iter().fold(0.0, f64::max));
    Ok(())
}

fn settled_time(kernel: &Kernel, size: usize, runtime: &Runtime, place: Place) -> Result<Duration> {
    let mut ours = Ours::new(kernel, kernel.case_of(size), runtime, place)?;
    ours.call()?;
    let start = Instant::now();
    while start.elapsed() < WARM_UP {
        ours.take_turn()?;
    }
    Ok(best_of_rounds(2, 1, |_| ours.take_turn())?[0])
}
