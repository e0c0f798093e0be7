//! Drives the steps of a kernel function. All tiers share this (Rule 8.22).

use typeshade_ir::Value;
use typeshade_ir::layout::Rules;
use typeshade_passes::kernel::*;

use crate::aligned::Aligned;
use crate::driver::Driver;
use crate::run::Run;
use crate::{CallError, LoopReport};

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

impl Driver<'_, '_, '_, '_> {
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
            let bytes = std::mem::take(memory.owned()?);
            self.run.output.result = Some((bytes, self.kernel.memories[made].ty.clone()));
        }
        Ok(())
    }

    fn make(&mut self, memory: usize, contents: &[Register]) -> Result<(), CallError> {
        let length = contents.first().map_or(0, |register| self.bits(*register));
        self.resize(memory, length as usize)?;
        self.set_length(memory, length);
        let ty = &self.kernel.memories[memory].ty;
        if let (Some(fill), Some(element)) = (contents.get(1), ty.part(0)) {
            let pattern = Aligned::of(&self.value(*fill), &element);
            if pattern.iter().any(|byte| *byte != 0) {
                let elements = self.run.memories[memory]
                    .owned()?
                    .chunks_mut(ty.stride(Rules::Storage) as usize);
                elements.for_each(|element| element[..pattern.len()].copy_from_slice(&pattern));
            }
        }
        Ok(())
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
