//! The passes that every back end shares.

use std::sync::Arc;

use typeshade_ir::{Function, Module};

use crate::{composite_conditionals, evaluation_order, labelled_jumps, written_parameters};

/// A pass that needs nothing but the function, and leaves its signature as it is.
#[derive(Clone, Copy, Debug)]
pub struct FunctionPass {
    /// Its name, for people.
    pub name: &'static str,
    /// The number of the rule that it implements.
    pub rule: &'static str,
    /// A cheap test; if it is false, `run` would change nothing.
    pub needed: fn(&Function) -> bool,
    /// The pass.
    pub run: fn(&Function) -> Function,
}

/// The target-independent passes, in the order in which they run.
///
/// They keep results, events and traps, and the order of the last two. Afterwards the only sugar is
/// `Log` and `Push` statements, whose operands hold no writing call.
pub const FUNCTION_PASSES: &[FunctionPass] = &[
    FunctionPass {
        name: "written parameters",
        rule: "8.8",
        needed: written_parameters::needed,
        run: written_parameters::run,
    },
    FunctionPass {
        name: "composite conditionals",
        rule: "7.2",
        needed: composite_conditionals::needed,
        run: composite_conditionals::run,
    },
    FunctionPass {
        name: "evaluation order",
        rule: "7.9",
        needed: evaluation_order::needed,
        run: evaluation_order::run,
    },
    FunctionPass {
        name: "labelled jumps",
        rule: "7.5",
        needed: labelled_jumps::needed,
        run: labelled_jumps::run,
    },
];

impl FunctionPass {
    /// Runs the pass on every function that needs it. The others stay shared.
    pub fn apply(&self, module: &mut Module) {
        for function in module.functions.values_mut().filter(|function| (self.needed)(function)) {
            *function = Arc::new((self.run)(function));
        }
    }
}

/// Runs all of [`FUNCTION_PASSES`].
pub fn desugar(module: &Module) -> Module {
    let mut desugared = module.clone();
    FUNCTION_PASSES.iter().for_each(|pass| pass.apply(&mut desugared));
    desugared
}
