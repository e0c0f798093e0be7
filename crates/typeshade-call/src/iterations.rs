//! One parallel loop of one call.

use typeshade_ir::{FuncId, GlobalId, Origin, Value};
use typeshade_passes::kernel::{ParallelLoop, Register, Sizes};
use typeshade_runtime::{Counter, Reduction};

use crate::memory::Memory;
use crate::uses::Use;

/// The iterations of one parallel loop, as a tier needs to know them.
#[derive(Clone, Copy)]
pub(crate) struct Iterations<'k> {
    pub step: &'k ParallelLoop,
    pub function: FuncId,
    pub count: u32,
    pub sizes: &'k Sizes<'k>,
    pub reductions: &'k [Reduction],
    /// Whether its events and traps count.
    #[cfg_attr(not(feature = "gpu"), expect(dead_code, reason = "only the GPU asks"))]
    pub observed: bool,
    /// Whether the numbers of this call let iterations meet, so that they must take turns.
    pub collide: bool,
    /// The first value of its counter, if a trap is to name its iteration. That needs every tier to run it alike.
    pub start: Option<i64>,
    /// The register and the start of each result, if they are to stay on a device that runs it.
    #[cfg_attr(not(feature = "gpu"), expect(dead_code, reason = "only the GPU asks"))]
    pub kept: &'k [(Register, Value)],
}

impl<'k> Iterations<'k> {
    /// The real run of a loop whose iterations are apart.
    pub fn of(
        step: &'k ParallelLoop,
        count: u32,
        sizes: &'k Sizes<'k>,
        reductions: &'k [Reduction],
    ) -> Self {
        Iterations {
            step,
            function: step.iteration,
            count,
            sizes,
            reductions,
            observed: true,
            collide: false,
            start: None,
            kept: &[],
        }
    }

    /// Its counter, for a job in which one axis of the ids goes so far in each iteration.
    pub fn counter(&self, axis: usize, cells: u32) -> Option<Counter> {
        let ParallelLoop { origin, counter, stepping, .. } = self.step;
        Some(Counter {
            origin: *origin,
            name: counter.clone(),
            start: self.start?,
            step: stepping.step,
            axis,
            cells,
        })
    }

    /// The indexings that are sure to be in range in this call.
    pub fn in_range(&self, uses: &[Use], memories: &[Memory<'_>]) -> Vec<(GlobalId, Origin)> {
        let sites = self.step.geometry.index_sites().iter().filter_map(|site| {
            let used = uses.iter().find(|used| used.memory == site.memory)?;
            self.sizes
                .in_range(site, used.length(memories))
                .then_some((used.global.id, site.origin))
        });
        sites.collect()
    }
}
