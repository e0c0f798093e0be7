//! The order of invocations.

/// A place in the order of events and traps: by z, then y, then x (Rule 11.9). An iteration's
/// number is its x.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Turn([u32; 3]);

impl Turn {
    pub(crate) const FIRST: Turn = Turn([0; 3]);

    /// The turn of the invocation with an id.
    pub fn of([x, y, z]: [u32; 3]) -> Turn {
        Turn([z, y, x])
    }

    pub(crate) fn id(self) -> [u32; 3] {
        let Turn([z, y, x]) = self;
        [x, y, z]
    }
}
