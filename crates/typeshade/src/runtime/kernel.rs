//! Drives the steps of a kernel function. All tiers share this (Rule 8.22).

use typeshade_ir::layout::Rules;
use typeshade_ir::{FuncId, Literal, Origin, Scalar, Value};
use typeshade_passes::kernel::*;
use typeshade_runtime::{Combine, Job, Outcome, Reduction, Trap, encode};

use super::memory::{Host, Memory};
use super::run::Run;
use super::{CallError, LoopReport, Tier};

/// The most bytes in an array that a kernel function makes.
const MADE_LIMIT: usize = 1 << 31;
/// On the CPU, a nest with shorter rows than this fills more lanes when it runs row by row.
const NARROWEST_GRID: u32 = 16;

/// The iterations of one parallel loop, as a tier needs to know them.
pub(super) struct Iterations<'k> {
    pub step: &'k ParallelLoop,
    pub function: FuncId,
    pub count: u32,
    pub sizes: &'k Sizes<'k>,
    pub reductions: &'k [Reduction],
    /// Whether its events and traps count.
    pub observed: bool,
}

struct Driver<'d, 'r, 'a, 's> {
    run: &'d mut Run<'r, 'a, 's>,
    kernel: &'d Kernel,
    registers: Vec<Option<Value>>,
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
        Driver { run: self, kernel, registers }.steps()
    }
}

impl Driver<'_, '_, '_, '_> {
    fn steps(&mut self) -> Result<(), CallError> {
        let kernel = self.kernel;
        for (position, memory) in kernel.memories.iter().enumerate() {
            self.set_length(position, if memory.pushed { 0 } else { self.capacity(position) });
        }
        for (number, step) in kernel.steps.iter().enumerate() {
            match step {
                Step::Serial(routine) if self.serial(routine)? => break,
                Step::Serial(_) => {}
                Step::Make { memory, contents } => self.make(*memory, contents)?,
                Step::Parallel(step) => self.parallel(step, number)?,
            }
        }
        let result = self.registers[RESULT].take();
        self.run.set_result(result);
        if let Some(made) = kernel.made_result {
            self.run.session.settle(&self.run.options)?;
            let words = self.run.memories[made].words().map(std::mem::take).unwrap_or_default();
            self.run.output.result = Some((words, kernel.memories[made].ty.clone()));
        }
        for memory in kernel.memories.iter().filter(|memory| memory.pushed) {
            let count = memory.length.map_or(0, |length| self.bits(length));
            self.run.output.pushed.push((memory.name.to_string(), count));
        }
        Ok(())
    }

    fn value(&self, register: Register) -> Value {
        self.registers[register].clone().unwrap_or(Value::Composite(Vec::new()))
    }

    fn bits(&self, register: Register) -> u32 {
        self.registers[register]
            .as_ref()
            .and_then(Value::literal)
            .map_or(0, |lane| lane.bits() as u32)
    }

    /// The elements that fit a memory's unsized array.
    fn capacity(&self, memory: usize) -> u32 {
        let tail = encode::unsized_tail(&self.kernel.memories[memory].ty, Rules::Storage);
        let size = self.run.memories[memory].size();
        tail.map_or(0, |(start, stride)| (size.saturating_sub(start) / stride) as u32)
    }

    fn length(&self, memory: usize) -> u32 {
        self.kernel.memories[memory].length.map_or(0, |register| self.bits(register))
    }

    fn set_length(&mut self, memory: usize, length: u32) {
        if let Some(register) = self.kernel.memories[memory].length {
            self.registers[register] = Some(Literal::U32(length).into());
        }
    }

    fn is_made(&self, memory: usize) -> bool {
        self.kernel.memories[memory].source == Source::Made
    }

    /// Gives an array that the function made room for so many elements.
    fn resize(&mut self, memory: usize, length: usize) -> Result<(), CallError> {
        let described = &self.kernel.memories[memory];
        let size = length.saturating_mul(described.ty.stride(Rules::Storage) as usize);
        if size > MADE_LIMIT {
            let name = &described.name;
            return Err(CallError::Unsupported(format!(
                "`{name}` would have {length} elements, but an array that a kernel function makes \
                 takes at most 2 GiB; check that its length is not negative"
            )));
        }
        let memory = &mut self.run.memories[memory];
        match memory.size() {
            0 => *memory = Memory::zeroed(size / 4),
            _ => memory.words()?.resize(size / 4, 0),
        }
        Ok(())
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

    fn call(&mut self, routine: &Routine) -> Result<Outcome, CallError> {
        let args: Vec<Value> =
            routine.inputs.iter().map(|register| self.value(*register)).collect();
        self.run.on_host(self.run.host_tier, Job::Call { function: routine.function, args: &args })
    }

    fn store(&mut self, routine: &Routine, mut values: Vec<Value>) {
        if let Some(Value::Composite(fields)) = values.pop() {
            routine
                .outputs
                .iter()
                .zip(fields)
                .for_each(|(at, value)| self.registers[*at] = Some(value));
        }
    }

    /// Runs a serial step, and says whether the function returned.
    fn serial(&mut self, routine: &Routine) -> Result<bool, CallError> {
        let growing: Vec<usize> =
            routine.pushes.iter().copied().filter(|at| self.is_made(*at)).collect();
        let outcome = if growing.is_empty() {
            self.call(routine)?
        } else {
            self.with_room(routine, &growing)?
        };
        let values = self.run.accept(outcome)?;
        self.store(routine, values);
        for memory in growing {
            self.resize(memory, self.length(memory) as usize)?;
        }
        Ok(self.bits(STATUS) == Status::Returned as u32)
    }

    /// Runs a step that pushes to arrays that the function made, again with more room until it fits.
    fn with_room(&mut self, routine: &Routine, growing: &[usize]) -> Result<Outcome, CallError> {
        let full = Value::from(Literal::U32(Status::Full as u32));
        let longest = (0..self.kernel.memories.len()).map(|memory| self.capacity(memory)).max();
        let mut room = longest.unwrap_or(0).max(256) as usize;
        loop {
            let mut saved = Vec::new();
            for used in self.run.prepared.uses[&routine.function].iter().filter(|used| used.written)
            {
                saved.push((used.memory, self.run.memories[used.memory].snapshot()?));
            }
            for memory in growing {
                self.resize(*memory, self.length(*memory) as usize + room)?;
            }
            let outcome = self.call(routine)?;
            if outcome.values.first().is_none_or(|registers| registers.parts()[STATUS] != full) {
                return Ok(outcome);
            }
            for (memory, before) in saved {
                self.run.memories[memory].restore(before);
            }
            room *= 4;
        }
    }

    fn parallel(&mut self, step: &ParallelLoop, number: usize) -> Result<(), CallError> {
        let [start, bound] = step.ends.map(|register| self.bits(register));
        let trips = step.stepping.trips(start, bound);
        // The first wrapped counter most likely indexes out of range, which is the better report.
        let count = trips.count.saturating_add(trips.wraps.into());
        if count == 0 {
            return Ok(());
        }
        if let Some(measure) = &step.measure {
            let Outcome { values, trap, .. } = self.call(measure)?;
            self.store(measure, if trap.is_none() { values } else { Vec::new() });
        }
        let known =
            |register: &Option<Register>| register.filter(|at| self.registers[*at].is_some());
        let invariants: Vec<_> =
            step.invariants.iter().map(|at| Some(self.bits(known(at)?))).collect();
        let sizes = step.geometry.sizes(count, &invariants);
        let in_order = trips.wraps || !sizes.independent();
        if let (Some(grid), Some(trips)) = (&step.grid, sizes.grid()) {
            self.registers[grid.width] = trips.last().map(|width| Literal::U32(*width).into());
        }
        step.lent.iter().for_each(|memory| self.lend(*memory));

        let reduction = |&(register, combine)| Reduction {
            combine,
            identity: identity(combine, &self.value(register)),
        };
        let reductions: Vec<Reduction> = step.reductions.iter().map(reduction).collect();
        let mut iterations = Iterations {
            step,
            function: step.iteration,
            count,
            sizes: &sizes,
            reductions: &reductions,
            observed: true,
        };
        if let Some(pushes) = &step.pushes {
            (iterations.function, iterations.observed) = (pushes.count, false);
            self.count_pushes(&iterations, pushes, in_order)?;
            (iterations.function, iterations.observed) = (step.iteration, true);
        }
        let (outcome, tier) = self.iterate(&iterations, in_order)?;
        if let Some(row) = self.kernel.loops.iter().position(|verdict| verdict.step == number) {
            self.run.output.loops[row].tier = tier;
        }
        if tier == Tier::Gpu {
            self.run.output.tier = tier;
        }
        for (&(register, combine), root) in step.reductions.iter().zip(self.run.accept(outcome)?) {
            self.registers[register] = Some(combined(combine, &self.value(register), &root));
        }
        if trips.wraps {
            return Err(self.overflow(step.origin).into());
        }
        step.lent.iter().try_for_each(|memory| self.take_back(*memory))
    }

    fn overflow(&self, origin: Origin) -> Trap {
        let message = "the loop's counter overflows before it passes its bound".to_owned();
        Trap { message, location: self.kernel.module.sources.locate(origin).unwrap_or_default() }
    }

    /// Puts registers into a buffer for the length of one loop.
    fn lend(&mut self, memory: usize) {
        let described = &self.kernel.memories[memory];
        let value = match &described.source {
            Source::Arguments(registers) => {
                Value::Composite(registers.iter().map(|at| self.value(*at)).collect())
            }
            Source::Variable(register) => self.value(*register),
            _ => return,
        };
        self.run.memories[memory] =
            Memory::new(Host::Owned(encode::to_words(&value, &described.ty, Rules::Storage)));
    }

    fn take_back(&mut self, memory: usize) -> Result<(), CallError> {
        let described = &self.kernel.memories[memory];
        if let Source::Variable(register) = described.source {
            self.run.session.settle(&self.run.options)?;
            let bytes = self.run.memories[memory].on_host(false)?.bytes().unwrap_or_default();
            self.registers[register] = Some(encode::read(bytes, &described.ty, Rules::Storage));
        }
        Ok(())
    }

    /// Works out where each iteration's pushes go, by a rehearsal on copies.
    fn count_pushes(
        &mut self,
        iterations: &Iterations<'_>,
        pushes: &Pushes,
        in_order: bool,
    ) -> Result<(), CallError> {
        let is_offsets = |memory| pushes.arrays.iter().any(|[_, offsets]| *offsets == memory);
        let mut originals = Vec::new();
        for used in self.run.prepared.uses[&pushes.count].iter().filter(|used| used.written) {
            let memory = &mut self.run.memories[used.memory];
            if is_offsets(used.memory) {
                *memory = Memory::zeroed(iterations.count as usize);
            } else {
                let copy = memory.duplicate()?;
                originals.push((used.memory, std::mem::replace(memory, copy)));
            }
        }
        let (limit, stepper) =
            (std::mem::take(&mut self.run.options.event_limit), self.run.stepper.take());
        let rehearsal = self.iterate(iterations, in_order);
        (self.run.options.event_limit, self.run.stepper) = (limit, stepper);
        originals.into_iter().for_each(|(memory, original)| self.run.memories[memory] = original);
        rehearsal?;
        for &[array, offsets] in &pushes.arrays {
            let length = self.scan(offsets, self.length(array))?;
            self.set_length(array, length);
            if self.is_made(array) {
                self.resize(array, length as usize)?;
            }
        }
        Ok(())
    }

    /// Replaces each count by `first` plus all the counts before it, and gives the end.
    fn scan(&mut self, counts: usize, first: u32) -> Result<u32, CallError> {
        let counts = &mut self.run.memories[counts];
        if let Some(end) = counts.mirror.scan(first, &self.run.options)? {
            return Ok(end);
        }
        Ok(counts
            .words()?
            .iter_mut()
            .fold(first, |at, count| at.wrapping_add(std::mem::replace(count, at))))
    }

    fn iterate(
        &mut self,
        iterations: &Iterations<'_>,
        in_order: bool,
    ) -> Result<(Outcome, Tier), CallError> {
        let run = &mut *self.run;
        if !in_order
            && let Some(outcome) = run.session.try_loop(iterations, run.memories, &run.options)?
        {
            return Ok((outcome, Tier::Gpu));
        }
        let Iterations { step, function, count, sizes, reductions, .. } = *iterations;
        let tier = if in_order { Tier::Oracle } else { run.host_tier };
        let wide = |trips: &Vec<u32>| (NARROWEST_GRID..1 << 31).contains(&trips[trips.len() - 1]);
        let grid = step.grid.as_ref().zip(sizes.grid().filter(wide)).filter(|_| tier == Tier::Cpu);
        let Some((grid, trips)) = grid else {
            return Ok((
                run.on_host(tier, Job::Loop { iteration: function, count, reductions })?,
                tier,
            ));
        };
        let mut workgroups = [1; 3];
        workgroups.iter_mut().zip(trips.iter().rev()).for_each(|(axis, trips)| *axis = *trips);
        workgroups[0] = workgroups[0].div_ceil(GRID_WORKGROUP);
        let outcome = run.on_host(tier, Job::Dispatch { entry: grid.entry, workgroups })?;
        Ok((outcome.without_invocations(), tier))
    }
}

/// What each iteration's share of a reduction starts from. `min` and `max` start from the variable's
/// own value, so that infinities survive.
fn identity(combine: Combine, start: &Value) -> Value {
    let Value::Scalar(lane) = start else {
        return Value::Composite(
            start.parts().iter().map(|lane| identity(combine, lane)).collect(),
        );
    };
    Value::Scalar(match (combine, lane.scalar()) {
        (Combine::Min | Combine::Max, _) => *lane,
        (Combine::Add, float @ (Scalar::F32 | Scalar::F64)) => Literal::from_f64(float, -0.0),
        (Combine::Add | Combine::Or | Combine::Xor, scalar) => Literal::from_bits(scalar, 0),
        (Combine::Multiply, scalar) => Literal::from_f64(scalar, 1.0),
        (Combine::And, scalar) => Literal::from_bits(scalar, u32::MAX.into()),
    })
}

fn combined(combine: Combine, left: &Value, right: &Value) -> Value {
    match (left, right) {
        (Value::Scalar(left), Value::Scalar(right)) => combine.apply(*left, *right).into(),
        _ => Value::Composite(
            left.parts().iter().zip(right.parts()).map(|(a, b)| combined(combine, a, b)).collect(),
        ),
    }
}
