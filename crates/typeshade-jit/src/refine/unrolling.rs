//! How far loops are unrolled.

/// How many trips at a time a counted loop takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Unrolling {
    /// If each lane walks along a row of its own.
    pub along_rows: u32,
    /// Else, if a trip does little.
    pub slight: u32,
}

impl Unrolling {
    /// A quad of each row. A batch has enough to do in any trip, and a lone invocation may have few.
    pub const USUAL: Unrolling = Unrolling { along_rows: 4, slight: 1 };
    /// Even the checks stay, which is quicker for a loop of very few trips.
    pub const NONE: Unrolling = Unrolling { along_rows: 1, slight: 1 };
    /// A cache line of each row.
    pub const DEEP: Unrolling = Unrolling { along_rows: 16, slight: 4 };
}
