//! The unit of incremental work: a plain function of one function's IR.

use std::sync::Arc;

use typeshade_ir::{FuncId, Function};

/// A pass or an analysis of one function.
///
/// A value of the type holds all that it needs to know of the rest of the program, which is often
/// nothing. So its output can be kept for as long as that value and the function stay equal.
pub trait Stage: Clone + PartialEq + Send + Sync + 'static {
    /// What it gives. Cloning it is cheap.
    type Output: Clone + Send + Sync + 'static;

    /// Does the work.
    fn run(&self, function: &Arc<Function>) -> Self::Output;
}

/// Whoever runs a stage for a pass over a whole module, and may remember what it gave.
pub trait Ask<S: Stage> {
    /// What [`Stage::run`] gives.
    fn ask(&mut self, stage: &S, function: &Arc<Function>) -> S::Output;

    /// The same, for a loop over a whole module that has each function's id at hand. An answer that
    /// is remembered can then be found without a look into the function.
    fn ask_about(&mut self, stage: &S, _id: FuncId, function: &Arc<Function>) -> S::Output {
        self.ask(stage, function)
    }
}

/// Runs each stage whenever it is asked, and remembers nothing.
#[derive(Clone, Copy, Debug)]
pub struct Afresh;

impl<S: Stage> Ask<S> for Afresh {
    fn ask(&mut self, stage: &S, function: &Arc<Function>) -> S::Output {
        stage.run(function)
    }
}

/// A function after a pass, with the generated functions that it now calls.
#[derive(Debug)]
pub struct Rewritten {
    pub(crate) function: Arc<Function>,
    /// In the order of their first use, each after those that it calls.
    pub(crate) helpers: Vec<Arc<Function>>,
}
