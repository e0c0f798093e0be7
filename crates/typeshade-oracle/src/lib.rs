//! The reference interpreter and stepper of TypeShade (Rule 1.3).
//!
//! It runs any IR, with or without sugar, on one thread, one invocation at a time. The invocations
//! of a workgroup each run to their next barrier, in turn; those of a quad to their next derivative.

mod claims;
mod code;
mod draw;
mod execute;
mod fields_read;
mod inspect;
mod invocation;
mod memory;
mod program;
mod races;
mod run;
mod schedule;
mod stepper;
mod trace;
mod translate;

pub use races::{Race, RacingAccess};
pub use stepper::{OnStop, Reason, Resume, StackFrame, Stop};
pub use trace::{Access, AccessKind, conflict};
use typeshade_ir::Module;
use typeshade_runtime::{Bindings, Executor, Job, OutOfRange, Outcome, RunError, RunOptions};

use crate::code::Settings;
use crate::program::Program;
use crate::run::Run;
use crate::schedule::Schedule;
use crate::stepper::Stepper;

/// Interprets the functions of one module.
#[derive(Debug)]
pub struct Oracle(Program);

impl Oracle {
    /// An interpreter for a module.
    pub fn new(module: Module, out_of_range: OutOfRange) -> Oracle {
        Oracle(Program::new(module, Settings { out_of_range, ..Settings::default() }))
    }

    /// The same interpreter, but it traps on any tag of core type inference that turns out false
    /// (Rule 11.20).
    pub fn checking_known(self) -> Oracle {
        Oracle(Program::new(self.0.module, Settings { checks_known: true, ..self.0.settings }))
    }

    /// Runs a job, and records every access to a buffer.
    pub fn trace(
        &self,
        job: Job<'_>,
        bindings: &mut Bindings<'_>,
        options: &RunOptions,
    ) -> Result<(Outcome, Vec<Access>), RunError> {
        let mut run = Run::new(&self.0, &job, bindings, options)?;
        run.memory.trace = Some(Vec::new());
        let mut schedule = Schedule { run, stepper: None };
        Ok((schedule.complete(job)?, schedule.run.memory.trace.unwrap_or_default()))
    }

    /// Runs a dispatch, and finds the data races that it has with these inputs (Rule 11.25).
    pub fn find_races(
        &self,
        job: Job<'_>,
        bindings: &mut Bindings<'_>,
        options: &RunOptions,
    ) -> Result<(Outcome, Vec<Race>), RunError> {
        let mut run = Run::new(&self.0, &job, bindings, options)?;
        run.memory.races = matches!(job, Job::Dispatch { .. })
            .then(|| races::Races::new(&self.0.module, &run.code.function));
        let mut schedule = Schedule { run, stepper: None };
        Ok((
            schedule.complete(job)?,
            schedule.run.memory.races.map(|it| it.found).unwrap_or_default(),
        ))
    }

    /// Runs a job, and stops one invocation at its first statement and then wherever `on_stop`
    /// asks. That of a call is `[0, 0, 0]`, and an iteration's number is its x.
    ///
    /// Any invocation stops at a trap. With `None`, the first is followed until a breakpoint stops
    /// another.
    pub fn debug(
        &self,
        job: Job<'_>,
        bindings: &mut Bindings<'_>,
        options: &RunOptions,
        invocation: impl Into<Option<[u32; 3]>>,
        on_stop: &mut OnStop<'_>,
    ) -> Result<Outcome, RunError> {
        let settings = Settings { marks_statements: true, ..self.0.settings };
        let program = Program::new(self.0.module.clone(), settings);
        let run = Run::new(&program, &job, bindings, options)?;
        let stepper = Some(Stepper::new(invocation.into(), on_stop));
        Schedule { run, stepper }.complete(job)
    }
}

impl Executor for Oracle {
    fn run(
        &self,
        job: Job<'_>,
        bindings: &mut Bindings<'_>,
        options: &RunOptions,
    ) -> Result<Outcome, RunError> {
        let run = Run::new(&self.0, &job, bindings, options)?;
        Schedule { run, stepper: None }.complete(job)
    }
}
