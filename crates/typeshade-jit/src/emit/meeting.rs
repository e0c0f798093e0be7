//! Where the lanes that jump to a label come together.

use crate::vector::{Block, Ty, Value, Variable};

/// What a jump to an enclosing label does.
#[derive(Clone)]
pub(super) struct Meeting {
    /// Where the vectors of each parameter go.
    pub cells: Vec<Vec<Cell>>,
    pub arrival: Arrival,
}

#[derive(Clone, Copy)]
pub(super) enum Cell {
    Variable(Variable),
    /// Lanes leave a loop now and then, and their values would crowd its registers meanwhile.
    Stack(Value, Ty),
}

#[derive(Clone, Copy)]
pub(super) enum Arrival {
    /// All lanes go to this block at once.
    Together(Block),
    /// The same, for a loop whose trips burn fuel.
    Again(Block),
    /// Lanes join those of this mask, and wait for the rest.
    Gradual(Variable),
}
