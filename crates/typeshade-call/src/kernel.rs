//! Drives the steps of a kernel function. All tiers share this (Rule 8.22).

use typeshade_ir::Value;
use typeshade_ir::layout::Rules;
use typeshade_passes::kernel::*;
use typeshade_runtime::{Job, Outcome, encode};

use crate::lists::Overflow;
use crate::memory::Memory;
use crate::run::Run;
use crate::{CallError, LoopReport};

/// Memories that can stand in for the call's own, by their positions.
pub(crate) type Copies<'a> = Vec<(usize, Memory<'a>)>;

pub(crate) struct Driver<'d, 'r, 'a, 's> {
    pub run: &'d mut Run<'r, 'a, 's>,
    pub kernel: &'d Kernel,
    pub registers: Vec<Option<Value>>,
    /// Set once a list of the host's is full. The call has then trapped, and only counts on.
    pub overflow: Option<Overflow<'a, 's>>,
}

impl Run<'_, '_, '_> {
    /// Runs a kernel function, whose value parameters are among the registers.
    pub fn kernel(
        &mut self,
        kernel: &Kernel,
        registers: Vec<Option<Value>>,
    ) -> Result<(), CallError> {
        let sources = &kernel.module.sources;
        let report = |verdict: &LoopVerdict| LoopReport {
            line: sources.locate(verdict.origin).map_or(0, |location| location.line),
            parallel: verdict.parallel,
            tier: if verdict.parallel { self.output.tier } else { self.host_tier },
        };
        self.output.loops = kernel.loops.iter().map(report).collect();
        self.session.require()?;
        let mut driver = Driver { run: self, kernel, registers, overflow: None };
        driver.open_lists();
        let outcome = driver.steps();
        driver.close_lists(outcome)?;
        driver.deliver()
    }
}

impl<'a> Driver<'_, '_, 'a, '_> {
    fn steps(&mut self) -> Result<(), CallError> {
        for (number, step) in self.kernel.steps.iter().enumerate() {
            match step {
                Step::Serial(routine) if self.serial(routine)? == Status::Returned => break,
                Step::Serial(_) => {}
                Step::Make { memory, contents } => self.make(*memory, contents)?,
                Step::Parallel(step) => self.parallel(step, number)?,
            }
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
            let words = std::mem::take(memory.words()?);
            self.run.output.result = Some((words, self.kernel.memories[made].ty.clone()));
        }
        Ok(())
    }

    /// Swaps copies with the memories that they stand in for.
    pub fn exchange(&mut self, copies: &mut Copies<'a>) {
        for (position, copy) in copies {
            std::mem::swap(&mut self.run.memories[*position], copy);
        }
    }

    pub fn value(&self, register: Register) -> Value {
        self.registers[register].clone().unwrap_or(Value::Composite(Vec::new()))
    }

    pub fn bits(&self, register: Register) -> u32 {
        self.registers[register]
            .as_ref()
            .and_then(Value::literal)
            .map_or(0, |lane| lane.bits() as u32)
    }

    fn make(&mut self, memory: usize, contents: &[Register]) -> Result<(), CallError> {
        let length = contents.first().map_or(0, |register| self.bits(*register));
        self.resize(memory, length as usize)?;
        self.set_length(memory, length);
        let ty = &self.kernel.memories[memory].ty;
        if let (Some(fill), Some(element)) = (contents.get(1), ty.part(0)) {
            let pattern = encode::to_words(&self.value(*fill), &element, Rules::Storage);
            if pattern.iter().any(|word| *word != 0) {
                let elements = self.run.memories[memory]
                    .words()?
                    .chunks_mut(ty.stride(Rules::Storage) as usize / 4);
                elements.for_each(|element| element[..pattern.len()].copy_from_slice(&pattern));
            }
        }
        Ok(())
    }

    pub fn call(&mut self, routine: &Routine) -> Result<Outcome, CallError> {
        let args: Vec<Value> =
            routine.inputs.iter().map(|register| self.value(*register)).collect();
        self.run.on_host(self.run.host_tier, Job::Call { function: routine.function, args: &args })
    }

    pub fn store(&mut self, routine: &Routine, mut values: Vec<Value>) {
        if let Some(Value::Composite(fields)) = values.pop() {
            routine
                .outputs
                .iter()
                .zip(fields)
                .for_each(|(at, value)| self.registers[*at] = Some(value));
        }
    }

    /// Runs a serial step, and says how it ended.
    pub fn serial(&mut self, routine: &Routine) -> Result<Status, CallError> {
        let outcome = match routine.pushes.is_empty() {
            true => self.call(routine)?,
            false => self.call_with_room(routine)?,
        };
        let values = self.run.accept(outcome)?;
        self.store(routine, values);
        for Push { memory, .. } in &routine.pushes {
            self.set_length(*memory, self.length(*memory));
        }
        Ok(Status::from_word(self.bits(STATUS)))
    }
}
