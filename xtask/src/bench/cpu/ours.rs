//! Our side of a race, called through the public library.

use std::time::Duration;

use anyhow::Result;
use typeshade::Options;
use typeshade::runtime::{Callable, Output, Runtime, Tier};

use crate::bench::kernels::argument::Argument;
use crate::bench::kernels::case::Case;
use crate::bench::timing::{TURN, best_within, timed};

/// Generated code tunes itself during its first calls.
const WARM_UP: Duration = Duration::from_millis(100);

pub struct Ours {
    runtime: Runtime,
    callable: Callable,
    pub case: Case,
    /// For each argument, which of the callable's inputs it is.
    inputs: Vec<Option<usize>>,
    /// The first contents of the arrays that the case restores.
    originals: Vec<Argument>,
}

impl Ours {
    pub fn new(source: &str, entry: &str, options: &Options, case: Case) -> Result<Ours> {
        let callable = typeshade::compile(source, options)?.callable(entry)?;
        let inputs = case.inputs_of(&callable);
        let originals = case.restored.iter().map(|at| case.arguments[*at].clone()).collect();
        Ok(Ours { runtime: Runtime::new(Tier::Cpu), callable, case, inputs, originals })
    }

    /// The case, with its arrays where they were and ready for a first call.
    pub fn into_case(mut self) -> Case {
        self.restore();
        self.case
    }

    /// The positions of the arguments that a call changes.
    pub fn written(&self) -> Vec<usize> {
        self.case.written_by(&self.callable)
    }

    pub fn call(&mut self) -> Result<()> {
        self.output().map(drop)
    }

    /// Makes a call, and gives what it came to.
    pub fn output(&mut self) -> Result<Output> {
        let mut call = self.callable.call(&self.runtime);
        for (argument, input) in self.case.arguments.iter_mut().zip(&self.inputs) {
            if let Some(input) = input.map(|at| &self.callable.inputs()[at]) {
                call = call.arg(&input.name, argument.lend(&input.ty, input.written));
            }
        }
        call = call.workgroups(self.case.workgroups);
        Ok(call.run()?)
    }

    fn restore(&mut self) {
        for (at, original) in self.case.restored.iter().zip(&self.originals) {
            self.case.arguments[*at].restore(original);
        }
    }

    /// The arrays then hold the answer of one call.
    pub fn warm_up(&mut self) -> Result<()> {
        // The first call compiles, which might use up the time.
        self.call()?;
        self.best_within(WARM_UP).map(drop)
    }

    pub fn take_turn(&mut self) -> Result<Duration> {
        self.best_within(TURN)
    }

    fn best_within(&mut self, turn: Duration) -> Result<Duration> {
        best_within(turn, || {
            self.restore();
            timed(|| self.call())
        })
    }
}
