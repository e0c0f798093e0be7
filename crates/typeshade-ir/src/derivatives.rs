//! What the front end asks of the pass that differentiates (Rule 8.25).

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::{FuncId, Name, Signature};

type ByFunction<T> = IndexMap<FuncId, T, FxBuildHasher>;

/// The gradients that a module still lacks, and what its author says about them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Derivatives {
    /// The functions whose bodies only stand in for a gradient.
    pub wanted: ByFunction<Gradient>,
    /// The author's own derivative of a function.
    pub rules: ByFunction<FuncId>,
    /// The functions through which no gradient passes.
    pub stops: Vec<FuncId>,
}

/// What a gradient is of. It has that function's parameters, and then those that it fills.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Gradient {
    /// The function, which returns a float.
    pub of: FuncId,
    /// The parameters that vary. Where several have one name, the last is meant.
    pub varied: Vec<Name>,
    /// Whether it fills an array for each, and returns the function's value.
    pub fills: bool,
}

impl Gradient {
    /// Where the parameters that vary stand among those of its function.
    pub fn positions(&self, of: &Signature) -> Vec<usize> {
        let position = |name: &Name| of.params.iter().rposition(|param| param.name == *name);
        self.varied.iter().filter_map(position).collect()
    }
}
