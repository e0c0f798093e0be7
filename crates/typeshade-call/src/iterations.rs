//! One parallel loop of one call.

use typeshade_ir::{FuncId, GlobalId, Origin, Value};
use typeshade_passes::kernel::{ParallelLoop, Register, Sizes};
use typeshade_runtime::Reduction;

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
            kept: &[],
        }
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
