//! What `--exact` costs on a GPU (Rule 11.24).

use anyhow::{Context, Result};
use typeshade::Options;
use typeshade::runtime::{Runtime, Tier};

use super::ours::{Ours, Place};
use super::{ROUNDS, case_at};
use crate::bench::kernels::kernel::{Kernel, Size};
use crate::bench::timing::{best_of_rounds, milliseconds};

pub fn run(runtime: &Runtime, kernels: &[&Kernel], size: Option<Size>) -> Result<()> {
    println!("| Kernel | Plain | Exact | Over plain | The CPU's bits |\n|---|---|---|---|---|");
    kernels.iter().try_for_each(|kernel| row(kernel, runtime, size).context(kernel.name))
}

fn row(kernel: &Kernel, runtime: &Runtime, size: Option<Size>) -> Result<()> {
    let called = |case, runtime: &Runtime, exact| -> Result<Ours> {
        let options = Options { exact, ..Options::default() };
        let mut ours = Ours::with_options(kernel, case, runtime, Place::Resident, &options)?;
        ours.call()?;
        Ok(ours)
    };
    let small = |runtime| called(kernel.case(Size::Small), runtime, true)?.answer();
    let agrees = small(runtime)? == small(&Runtime::new(Tier::Cpu))?;

    let case = case_at(kernel, size);
    let mut sides = [called(case.clone(), runtime, false)?, called(case, runtime, true)?];
    let times = best_of_rounds(ROUNDS, 2, |side| sides[side].take_turn())?;
    let [plain, exact] = [times[0], times[1]].map(milliseconds);
    let cost = times[1].div_duration_f64(times[0]);
    println!("| {} | {plain} | {exact} | {cost:.2}x | {agrees} |", kernel.name);
    Ok(())
}
