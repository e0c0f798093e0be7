//! What the shape of a loop is chosen for.

use typeshade_ir::*;

use super::facts::{Along, Given};

/// What the choice of a shape needs to know of a device.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Machine {
    /// The invocations that keep it busy.
    pub lanes: u32,
    /// Whether neighbouring lanes load together and wait for each other cheaply, as in hardware.
    pub has_warps: bool,
}

impl Machine {
    /// With fewer iterations than this, it is better to give each a lane.
    pub(super) fn plenty(self) -> u64 {
        16 * u64::from(self.lanes)
    }
}

/// One run of a loop, as far as that bears on its shape.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Occasion {
    /// About how many iterations there are, or cells along x, y and z.
    pub extent: [u32; 3],
    /// Whether it runs the cells of a nest.
    pub is_grid: bool,
    /// The operator of each reduction.
    pub combines: Vec<Combine>,
    /// What `@workgroup_size` asks for.
    pub lanes: Option<u32>,
    /// The indexings that are in range.
    pub in_range: Vec<(GlobalId, Origin)>,
    /// The values of [`Study::wanted`](super::Study::wanted).
    pub known: Vec<(Given, Literal)>,
}

impl Occasion {
    pub(super) fn count(&self) -> u64 {
        self.extent.iter().map(|trips| u64::from(*trips)).product()
    }

    /// The steps along x and y that the lanes of a warp cover, at one iteration each.
    pub(super) fn warp(&self, iterations: u32) -> [(Along, u32); 2] {
        let across = if self.is_grid { self.extent[0].clamp(1, iterations) } else { iterations };
        [(Along::Column, across), (Along::Row, iterations / across)]
    }
}
