//! The state of the walk over one function.

use rustc_hash::FxHashMap;
use typeshade_ir::*;

use super::fact::Symbol;
use super::state::State;

/// What the back end does with an index that is out of range.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    /// It traps, so an index that has been used is in range from then on.
    Trapping,
    /// It goes on, as WGSL, GLSL and a clamping CPU tier do.
    Lenient,
}

pub(super) struct Inference<'a> {
    pub function: &'a Function,
    pub target: Target,
    pub state: State,
    /// The reference parameters. They may point into shared memory, so no read of one is remembered.
    pub references: FxHashMap<LocalId, Symbol>,
    pub tags: Vec<(ExprId, Known)>,
}

impl<'a> Inference<'a> {
    pub fn new(function: &'a Function, target: Target) -> Self {
        Inference {
            function,
            target,
            state: State::default(),
            references: FxHashMap::default(),
            tags: Vec::new(),
        }
    }
}
