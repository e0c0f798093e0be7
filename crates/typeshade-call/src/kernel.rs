//! Drives the steps of a kernel function. All tiers share this (Rule 8.22).

use std::sync::PoisonError;

use rustc_hash::FxHashMap;
use typeshade_ir::{OrderedMap, Value};
use typeshade_passes::kernel::*;

use crate::driver::Driver;
use crate::host::Host;
use crate::memory::Memory;
use crate::run::Run;
use crate::{CallError, LoopReport};

/// The steps for which a loop on the host is watched before it is judged.
const TRIAL_STEPS: u64 = 4096;
/// With fewer parallel iterations than this for each step, handing them out costs more than they do.
const LEAST_WORK_PER_STEP: u64 = 16;

impl<'a> Run<'_, 'a, '_> {
    /// Runs a kernel function, whose value parameters are among the registers.
    pub fn kernel(
        &mut self,
        kernel: &Kernel,
        registers: Vec<Option<Value>>,
    ) -> Result<(), CallError> {
        let rows = self.report_loops(kernel);
        self.session.require()?;
        let mut driver =
            Driver { run: self, kernel, registers, overflow: None, rows, work: 0, attempt: None };
        driver.open_lists();
        let outcome = driver.steps();
        let outcome = driver.close_lists(outcome).and_then(|()| driver.deliver());
        self.keep_scratch((0..kernel.memories.len()).filter(|it| kernel.is_scratch(*it)));
        outcome
    }

    /// Starts one report for each of the author's loops, and gives the row of each parallel step.
    fn report_loops(&mut self, kernel: &Kernel) -> FxHashMap<usize, usize> {
        let sources = &kernel.module.sources;
        let home = sources.locate(self.prepared.function.origin).unwrap_or_default();
        let mut reports = OrderedMap::default();
        let mut rows = FxHashMap::default();
        for &LoopVerdict { origin, step, is_generated } in &kernel.loops {
            if is_generated || sources.is_in_prelude(origin) {
                continue;
            }
            let location = sources.locate(origin).unwrap_or_default();
            let report = LoopReport {
                file: (location.file != home.file).then(|| location.file.to_string()),
                line: location.line,
                parallel: step.is_some(),
                tier: if step.is_some() { self.output.tier } else { self.host_tier },
            };
            let (row, _) = reports.insert_full((origin, report.parallel), report);
            rows.extend(step.map(|step| (step, row)));
        }
        self.output.loops = reports.into_values().collect();
        rows
    }

    /// A memory that the call makes. At first it is what the last call left, with stale contents.
    pub fn scratch(&mut self, position: usize) -> &mut Memory<'a> {
        let made = &mut self.memories[position];
        if matches!(made.host, Host::Absent) && !self.runtime.is_recording() {
            let mut left = self.prepared.scratch.lock().unwrap_or_else(PoisonError::into_inner);
            *made = left.remove(&position).unwrap_or_default();
        }
        made
    }

    /// Leaves some memories for the next call to make its own in.
    pub fn keep_scratch(&mut self, positions: impl IntoIterator<Item = usize>) {
        // A recorded call may run between the steps of any other.
        for position in positions.into_iter().filter(|_| !self.runtime.is_recording()) {
            if let Some(memory) = std::mem::take(&mut self.memories[position]).into_owned() {
                self.prepared
                    .scratch
                    .lock()
                    .unwrap_or_else(PoisonError::into_inner)
                    .insert(position, memory);
            }
        }
    }
}

impl Driver<'_, '_, '_, '_> {
    fn steps(&mut self) -> Result<(), CallError> {
        // For each loop on the host, the steps and the work so far when its trial began.
        let mut trials = FxHashMap::default();
        let mut next = 0;
        let mut taken = 0;
        while let Some(step) = self.kernel.steps.get(next) {
            let status = match *step {
                Step::Serial(ref routine) => self.serial(routine)?,
                Step::Attempt { parallel, otherwise } => {
                    self.fetch(|_| true)?;
                    self.attempt(parallel, otherwise)
                }
                Step::Make { memory, length }
                    if !self.fits(memory, length)
                        && let Some(status) = self.give_up() =>
                {
                    status
                }
                Step::Make { memory, length } => {
                    self.make(memory, length).map(|()| Status::Finished)?
                }
                Step::Parallel(_) if let Some(after) = self.try_fused(next)? => {
                    next = after - 1;
                    Status::Finished
                }
                Step::Parallel(ref step) => {
                    let status = self.parallel(step, next)?;
                    self.attempt.take_if(|(parallel, _)| *parallel == next);
                    status
                }
                Step::Sort { keys, list } => self.sort(keys, list).map(|()| Status::Finished)?,
                Step::Jump(label) => Status::Jumped(label),
                Step::JumpUnless(holds, label) if self.bits(holds) == 0 => Status::Jumped(label),
                Step::JumpUnless(..) => Status::Finished,
                Step::Trip { ref in_order, end } => {
                    let now = [taken, self.work];
                    let [since, work_before] = *trials.entry(next).or_insert(now);
                    let is_due = taken - since >= TRIAL_STEPS;
                    let pays = self.work - work_before >= (taken - since) * LEAST_WORK_PER_STEP;
                    trials.extend((is_due && pays).then_some((next, now)));
                    match is_due && !pays {
                        true => Some(self.serial(in_order)?)
                            .filter(|status| *status != Status::Finished)
                            .unwrap_or(Status::Jumped(end)),
                        false => Status::Finished,
                    }
                }
            };
            taken += 1;
            next = match status {
                Status::Returned => break,
                Status::Jumped(label) => self.kernel.labels[label],
                Status::Finished | Status::Full(_) => next + 1,
            };
        }
        Ok(())
    }

    fn deliver(&mut self) -> Result<(), CallError> {
        let result = self.registers[RESULT].take();
        self.run.set_result(result);
        if let Some(made) = self.kernel.made_result {
            self.run.session.settle(&self.run.options)?;
            let memory = &mut self.run.memories[made];
            memory.resize(memory.size())?;
            let bytes = std::mem::take(memory.owned()?);
            self.run.output.result = Some((bytes, self.kernel.memories[made].ty.clone()));
        }
        Ok(())
    }

    /// Runs a serial step, and says how it ended.
    pub fn serial(&mut self, routine: &Routine) -> Result<Status, CallError> {
        if let Some(mut outcome) = self.try_storing(routine)? {
            self.store(routine, outcome.values.pop());
            return Ok(Status::from_word(self.bits(STATUS)));
        }
        self.prepare_routine(routine)?;
        if routine.pushes.is_empty() && self.call_briefly(routine) {
            return Ok(Status::from_word(self.bits(STATUS)));
        }
        let outcome = match routine.pushes.is_empty() {
            true => self.call(routine)?,
            false => self.call_with_room(routine)?,
        };
        if outcome.trap.is_some()
            && let Some(status) = self.give_up()
        {
            return Ok(status);
        }
        let result = self.run.accept(outcome)?.pop();
        self.store(routine, result);
        for Push { memory, .. } in &routine.pushes {
            self.set_length(*memory, self.length(*memory));
        }
        Ok(Status::from_word(self.bits(STATUS)))
    }
}
