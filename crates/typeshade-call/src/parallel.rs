//! Runs one parallel loop of a kernel function (Rule 8.22).

use typeshade_ir::layout::Rules;
use typeshade_ir::{Effect, FuncId, Literal, Origin, Scalar, Value};
use typeshade_passes::device::is_unchecked;
use typeshade_passes::kernel::*;
use typeshade_runtime::{Combine, Job, Outcome, Pace, Reduction, Trap, encode};

use crate::aligned::Aligned;
use crate::driver::{Copies, Driver};
use crate::host::Host;
use crate::iterations::Iterations;
use crate::memory::Memory;
use crate::rehearsal::{Readiness, in_order, is_contended};
use crate::{CallError, Tier};

/// On the CPU, a nest with shorter rows than this fills more lanes when it runs row by row.
const NARROWEST_GRID: u32 = 16;

/// The plain iterations that one with a loop of its own is taken to be worth.
const HEAVY: u64 = 64;

/// What became of the guess that a loop's skipped operands would not show.
enum Verdict {
    /// It is right, and the loop has yet to run.
    Right,
    /// It is right, and the trial did all that the loop does.
    Finished(Outcome, Tier),
    Wrong,
}

impl<'a> Driver<'_, '_, 'a, '_> {
    pub fn parallel(&mut self, step: &ParallelLoop, number: usize) -> Result<Status, CallError> {
        self.fetch_for(step)?;
        let trips = self.trips(step);
        // The first wrapped counter most likely indexes out of range, which is the better report.
        let count = trips.count.saturating_add(trips.wraps.into());
        if count == 0 {
            return Ok(Status::Finished);
        }
        self.count_work(step, count);
        if let Some(measure) = &step.measure
            && !self.call_briefly(measure)
        {
            let Outcome { mut values, trap, .. } = self.call(measure)?;
            measure.outputs.iter().for_each(|register| self.registers[*register] = None);
            self.store(measure, values.pop().filter(|_| trap.is_none()));
        }
        let invariants = self.invariants(step);
        let sizes = step.geometry.sizes(count, &invariants);
        let collide = trips.wraps || !sizes.independent();
        if let Some(row) = self.rows.get(&number).filter(|_| collide) {
            self.run.output.loops[*row].parallel = false;
        }

        let reductions = self.reductions(step);
        let start = self.value(step.ends[0]).literal().and_then(Literal::as_integer);
        let start = start.filter(|_| step.is_direct() && self.attempt.is_none());
        let kept = &self.kept_reductions(&[step], number);
        let iterations =
            Iterations { collide, kept, start, ..Iterations::of(step, count, &sizes, &reductions) };
        let (iterations, stop) = match &step.rehearsal {
            None => (iterations, None),
            Some(rehearsal) => match self.prepare(iterations, rehearsal, number)? {
                Readiness::Ready => (iterations, None),
                Readiness::Stops(stop) => (Iterations { count: stop, ..iterations }, Some(stop)),
                Readiness::Finished => {
                    self.run.output.tier = Tier::Gpu;
                    self.report_tier(number, Tier::Gpu);
                    return Ok(Status::Finished);
                }
                Readiness::InOrder => {
                    self.report_tier(number, self.run.host_tier);
                    return self.give_up().map_or_else(|| self.serial(in_order(step)), Ok);
                }
            },
        };
        self.lend_all(step);
        let verdict = match step.guess.as_ref().filter(|_| !trips.wraps && step.rehearsal.is_none())
        {
            Some(guess) => self.try_guess(iterations, guess)?,
            None if iterations.count == 0 || self.only_searches(step) => {
                return self.leave_at(step, stop);
            }
            None => Verdict::Right,
        };
        let (outcome, tier) = match verdict {
            Verdict::Finished(outcome, tier) => (outcome, tier),
            Verdict::Right if self.place_pushes(iterations)? => self.iterate(iterations)?,
            _ if step.is_exact
                && let Some(status) = self.give_up() =>
            {
                return Ok(status);
            }
            Verdict::Right | Verdict::Wrong => {
                self.attempt = None;
                self.report_tier(number, self.run.host_tier);
                return self.run_in_order(iterations);
            }
        };
        self.report_tier(number, tier);
        let roots = self.run.accept(outcome)?;
        self.combine_roots(step, &mut roots.into_iter());
        if trips.wraps {
            return Err(self.wrapped(step.origin).into());
        }
        step.lent.iter().try_for_each(|memory| self.take_back(*memory))?;
        self.leave_at(step, stop)
    }

    pub fn trips(&self, step: &ParallelLoop) -> Trips {
        let [start, bound] = step.ends.map(|register| self.bits(register));
        step.stepping.trips(start, bound)
    }

    pub fn count_work(&mut self, step: &ParallelLoop, count: u32) {
        self.work += u64::from(count) * if step.is_heavy { HEAVY } else { 1 };
    }

    /// The invariants of a loop's geometry, where they are whole numbers.
    pub fn invariants(&self, step: &ParallelLoop) -> Vec<Option<u32>> {
        let known =
            |register: &Option<Register>| match self.registers[(*register)?].as_ref()?.literal()? {
                Literal::F32(float) => (float.fract() == 0.0).then_some(float as i32 as u32),
                integer => Some(integer.bits() as u32),
            };
        step.invariants.iter().map(known).collect()
    }

    pub fn reductions(&self, step: &ParallelLoop) -> Vec<Reduction> {
        let reduction = |&(register, combine)| Reduction {
            combine,
            identity: identity(combine, &self.value(register)),
        };
        step.reductions.iter().map(reduction).collect()
    }

    /// Takes a root for each of a loop's reductions. There are none if they have stayed on the device.
    pub fn combine_roots(&mut self, step: &ParallelLoop, roots: &mut impl Iterator<Item = Value>) {
        for (&(register, combine), root) in step.reductions.iter().zip(roots) {
            self.registers[register] = Some(combined(combine, &self.value(register), &root));
        }
    }

    pub fn report_tier(&mut self, step: usize, tier: Tier) {
        if let Some(row) = self.rows.get(&step) {
            self.run.output.loops[*row].tier = tier;
        }
    }

    /// Whether a sink waits for the loop's events, which a rehearsal would keep it from (Rule 11.9).
    /// Those of the `gpu` tier come only when a step ends anyway.
    fn is_listened_to(&self, iterations: Iterations<'_>) -> bool {
        let run = &self.run;
        let runtime = self.run.runtime;
        runtime.sink.is_some()
            && runtime.tier != Tier::Gpu
            && run.options.event_limit > 0
            && run.prepared.effects(iterations.function).flags.contains(Effect::LOGS)
    }

    fn try_guess(
        &mut self,
        iterations: Iterations<'_>,
        guess: &Guess,
    ) -> Result<Verdict, CallError> {
        let Hazards { logs, spin, .. } = guess.hazards;
        if logs {
            return Ok(Verdict::Wrong);
        }
        let uses = &self.run.prepared.uses[&iterations.function];
        let body = self.kernel.module.function(iterations.function);
        if !spin && is_unchecked(body, &iterations.in_range(uses, self.run.memories)) {
            return Ok(Verdict::Right);
        }
        if self.is_listened_to(iterations) {
            return Ok(Verdict::Wrong);
        }
        let Some((outcome, tier)) = self.try_trial(iterations, guess)? else {
            return Ok(Verdict::Wrong);
        };
        let is_finished = self.only_reduces(iterations.function) && self.run.stepper.is_none();
        Ok(if is_finished { Verdict::Finished(outcome, tier) } else { Verdict::Right })
    }

    /// Whether an iteration neither logs nor writes memory, so that a rehearsal does all that it does.
    pub fn only_reduces(&self, iteration: FuncId) -> bool {
        let prepared = self.run.prepared;
        !prepared.effects(iteration).flags.contains(Effect::LOGS)
            && !prepared.uses[&iteration].iter().any(|used| used.written)
    }

    /// Rehearses the trial of a guess. It gives nothing if that traps or gives up.
    pub fn try_trial(
        &mut self,
        iterations: Iterations<'_>,
        guess: &Guess,
    ) -> Result<Option<(Outcome, Tier)>, CallError> {
        let (outcome, tier) =
            match self.rehearse(Iterations { function: guess.trial, ..iterations }) {
                #[cfg(feature = "gpu")]
                Err(CallError::Gpu(crate::GpuError::LoopCutShort)) => return Ok(None),
                other => other?,
            };
        let gave_up = guess
            .gave_up
            .map(|flag| self.run.memories[flag].owned().map(|flag| flag.words()[0] != 0));
        Ok((outcome.trap.is_none() && gave_up.transpose()? != Some(true))
            .then_some((outcome, tier)))
    }

    /// Runs the loop as it is written. Its float sums and products keep the order of the tree: a
    /// rehearsal gives them, in which every logical reduction has its answer from the start.
    fn run_in_order(&mut self, iterations: Iterations<'_>) -> Result<Status, CallError> {
        let step = iterations.step;
        let is_ordered = |reduction: &Reduction| {
            matches!(reduction.combine, Combine::Add | Combine::Multiply)
                && reduction.identity.any_lane(|lane| lane.scalar().is_float())
        };
        let in_order = in_order(step);
        if step.is_exact {
            return self.serial(in_order);
        }
        let reductions: Vec<_> = iterations.reductions.iter().map(answered).collect();
        let function = step.pushes.as_ref().map_or(step.iteration, |pushes| pushes.count);
        let unheard = Iterations { function, reductions: &reductions, ..iterations };
        let copies = self.copies_for(unheard)?;
        let starts: Vec<_> = step.reductions.iter().map(|(at, _)| self.value(*at)).collect();
        // This comes first, so that its events are heard even if the loop never ends.
        self.serial(in_order)?;
        let roots = self.rehearse_on(copies, unheard)?.0.values;
        for (position, root) in roots.iter().enumerate() {
            let (register, combine) = step.reductions[position];
            if is_ordered(&reductions[position]) {
                self.registers[register] = Some(combined(combine, &starts[position], root));
            }
        }
        Ok(Status::Finished)
    }

    fn wrapped(&self, origin: Origin) -> Trap {
        let message = "the loop's counter overflows before it passes its bound".to_owned();
        Trap::new(message, None, self.kernel.module.sources.locate(origin).unwrap_or_default())
    }

    /// Puts registers into buffers for the length of one loop.
    pub fn lend_all(&mut self, step: &ParallelLoop) {
        step.lent.iter().for_each(|memory| self.lend(*memory));
    }

    fn lend(&mut self, memory: usize) {
        let described = &self.kernel.memories[memory];
        let value = match &described.source {
            Source::Arguments(registers) => {
                Value::Composite(registers.iter().map(|at| self.value(*at)).collect())
            }
            Source::Variable(register) => self.value(*register),
            _ => return,
        };
        self.run.memories[memory] = Memory::new(Host::Owned(Aligned::of(&value, &described.ty)));
        if let Source::Arguments(registers) = &described.source {
            self.patch(memory, registers);
        }
    }

    fn take_back(&mut self, memory: usize) -> Result<(), CallError> {
        let described = &self.kernel.memories[memory];
        if let Source::Variable(register) = described.source {
            // The bytes and any trap arrive in one trip.
            self.run.memories[memory].on_host(false)?;
            self.run.session.settle(&self.run.options)?;
            let bytes = self.run.memories[memory].on_host(false)?.bytes().unwrap_or_default();
            self.registers[register] = Some(encode::read(bytes, &described.ty, Rules::Storage));
        }
        Ok(())
    }

    /// Runs iterations unheard, on copies of what they write. Only their scratch memory keeps it.
    pub fn rehearse(&mut self, iterations: Iterations<'_>) -> Result<(Outcome, Tier), CallError> {
        let copies = self.copies_for(iterations)?;
        self.rehearse_on(copies, iterations)
    }

    /// Copies all that the iterations write, and clears their scratch memory.
    fn copies_for(&mut self, iterations: Iterations<'_>) -> Result<Copies<'a>, CallError> {
        let mut copies = Vec::new();
        let rehearsal = iterations
            .step
            .rehearsal
            .as_ref()
            .filter(|rehearsal| self.bits(rehearsal.phase) != Phase::Run as u32);
        for used in self.run.prepared.uses[&iterations.function].iter().filter(|used| used.written)
        {
            let memory = &mut self.run.memories[used.memory];
            match self.kernel.memories[used.memory].source {
                Source::Offsets => *memory = Memory::zeroed(4 * iterations.count as usize),
                Source::GaveUp => *memory = Memory::zeroed(4),
                _ if rehearsal
                    .is_some_and(|rehearsal| !rehearsal.copied.contains(&used.memory)) => {}
                _ => copies.push((used.memory, memory.duplicate()?)),
            }
        }
        Ok(copies)
    }

    fn rehearse_on(
        &mut self,
        mut copies: Copies<'a>,
        iterations: Iterations<'_>,
    ) -> Result<(Outcome, Tier), CallError> {
        self.exchange(&mut copies);
        let audience = self.run.silence();
        let rehearsal = self.iterate(Iterations { observed: false, ..iterations });
        self.run.resume(audience);
        self.exchange(&mut copies);
        rehearsal
    }

    /// Works out where each iteration's pushes go, and makes room for them. Gives `false` if the
    /// loop must run in order instead.
    fn place_pushes(&mut self, iterations: Iterations<'_>) -> Result<bool, CallError> {
        let Some(pushes) = &iterations.step.pushes else { return Ok(true) };
        if self.is_listened_to(iterations) {
            return Ok(false);
        }
        self.rehearse(Iterations { function: pushes.count, ..iterations })?;
        let mut lengths = Vec::new();
        for &[list, offsets] in &pushes.arrays {
            lengths.push((
                list,
                self.scan(offsets, Literal::U32(self.length(list)), Combine::Add)?.bits() as u32,
            ));
        }
        if lengths
            .iter()
            .any(|&(list, length)| length > self.capacity(list) && !self.can_grow(list))
        {
            return Ok(false);
        }
        for (list, length) in lengths {
            if length > self.capacity(list) {
                self.resize(list, length as usize)?;
            }
            self.set_length(list, length);
        }
        Ok(true)
    }

    /// Replaces each integer by `first` combined with all those before it, and gives the end.
    pub fn scan(
        &mut self,
        counts: usize,
        first: Literal,
        combine: Combine,
    ) -> Result<Literal, CallError> {
        let counts = &mut self.run.memories[counts];
        let of_bits = |bits: u32| Literal::from_bits(first.scalar(), bits.into());
        if let Some(end) = counts.mirror.scan(first, combine, &self.run.options)? {
            return Ok(of_bits(end));
        }
        let words = counts.owned()?.words().iter_mut();
        Ok(match combine {
            // The usual scan is worth a loop of its own.
            Combine::Add => of_bits(words.fold(first.bits() as u32, |at, count| {
                at.wrapping_add(std::mem::replace(count, at))
            })),
            _ => words.fold(first, |at, count| {
                combine.apply(at, of_bits(std::mem::replace(count, at.bits() as u32)))
            }),
        })
    }

    fn iterate(&mut self, iterations: Iterations<'_>) -> Result<(Outcome, Tier), CallError> {
        let run = &mut *self.run;
        if !iterations.collide
            && let Some(outcome) = run.session.try_loop(&iterations, run.memories, &run.options)?
        {
            run.output.tier = Tier::Gpu;
            return Ok((outcome, Tier::Gpu));
        }
        let (end_timing, tier) = (run.session.timing(iterations.function), run.host_tier);
        Ok((self.iterate_on_host(iterations).inspect(|_| end_timing())?, tier))
    }

    fn iterate_on_host(&mut self, iterations: Iterations<'_>) -> Result<Outcome, CallError> {
        let run = &mut *self.run;
        let Iterations { step, function, count, sizes, reductions, collide, .. } = iterations;
        let tier = run.host_tier;
        let pace = match collide {
            true => Pace::InOrder,
            _ if is_contended(step, &run.prepared.uses[&function], self.kernel, run.memories) => {
                Pace::OnOneThread
            }
            _ => Pace::SideBySide,
        };
        let wide = |trips: &Vec<u32>| (NARROWEST_GRID..1 << 31).contains(&trips[trips.len() - 1]);
        let grid = step
            .grid
            .as_ref()
            .zip(sizes.grid().filter(wide))
            .filter(|_| tier == Tier::Cpu && pace == Pace::SideBySide);
        let Some((grid, trips)) = grid else {
            let outcome =
                run.on_host_at(pace, Job::Loop { iteration: function, count, reductions })?;
            return Ok(run.prepared.explained(outcome, iterations.counter(0, 1)));
        };
        let mut workgroups = [1; 3];
        workgroups.iter_mut().zip(trips.iter().rev()).for_each(|(axis, trips)| *axis = *trips);
        let outcome = run.on_host(Job::Dispatch { entry: grid.entry, workgroups })?;
        Ok(run
            .prepared
            .explained(outcome.without_invocations(), iterations.counter(trips.len() - 1, 1)))
    }
}

/// What each iteration's share of a reduction starts from. `min` and `max` start from the variable's
/// own value, so that infinities survive; so does a `bool`, so that one with its answer skips all.
fn identity(combine: Combine, start: &Value) -> Value {
    let Value::Scalar(lane) = start else {
        return Value::Composite(
            start.parts().iter().map(|lane| identity(combine, lane)).collect(),
        );
    };
    Value::Scalar(match (combine, lane.scalar()) {
        (Combine::Min | Combine::Max, _) | (_, Scalar::Bool) => *lane,
        (Combine::Add, float @ (Scalar::F32 | Scalar::F64)) => Literal::from_f64(float, -0.0),
        (Combine::Add | Combine::Or | Combine::Xor, scalar) => Literal::from_bits(scalar, 0),
        (Combine::Multiply, scalar) => Literal::from_f64(scalar, 1.0),
        (Combine::And, scalar) => Literal::from_bits(scalar, u32::MAX.into()),
    })
}

/// The reduction with the value that `&&` or `||` goes no further from, if it is a logical one.
fn answered(reduction: &Reduction) -> Reduction {
    let is_logical = reduction.identity.any_lane(|lane| lane.scalar() == Scalar::Bool);
    let answer = Value::from(Literal::Bool(reduction.combine == Combine::Or));
    let identity = match &reduction.identity {
        other if !is_logical => other.clone(),
        Value::Scalar(_) => answer,
        Value::Composite(lanes) => Value::Composite(vec![answer; lanes.len()]),
    };
    Reduction { identity, ..*reduction }
}

fn combined(combine: Combine, left: &Value, right: &Value) -> Value {
    match (left, right) {
        (Value::Scalar(left), Value::Scalar(right)) => combine.apply(*left, *right).into(),
        _ => Value::Composite(
            left.parts().iter().zip(right.parts()).map(|(a, b)| combined(combine, a, b)).collect(),
        ),
    }
}
