//! Finds out what the iterations of a loop must know of each other before they run (Rule 8.22).

use typeshade_ir::{Contents, Effect, Literal};
use typeshade_passes::kernel::*;

use crate::driver::Driver;
use crate::iterations::Iterations;
use crate::memory::Memory;
use crate::run::Run;
use crate::uses::Use;
use crate::{CallError, Tier};

/// The iterations that a search tries first.
const FIRST_BATCH: u32 = 4096;
/// How much longer each later batch is. The work past the exit is at most this multiple of that before it.
const BATCH_GROWTH: u32 = 8;

/// Threads would keep taking fewer bytes of claims than this from each other's caches.
const HOT_BYTES: usize = 1 << 15;

pub(crate) enum Readiness {
    Ready,
    /// Only the iterations before this one may run.
    Stops(u32),
    /// The loop has run, on the device.
    Finished,
    /// The loop is to run as it is written.
    InOrder,
}

/// Whether running a loop twice on all threads is slower than running it once on one.
fn has_few_threads() -> bool {
    #[cfg(feature = "jit")]
    return typeshade_jit::threads() <= 4;
    #[cfg(not(feature = "jit"))]
    true
}

/// Whether what a rewritten loop adds to the work outweighs its threads. The host scans on one.
fn is_overhead(step: &ParallelLoop) -> bool {
    match (step.rehearsal.is_some(), step.is_heavy) {
        (true, false) => true,
        (false, true) => false,
        _ => has_few_threads(),
    }
}

/// Whether the locks on a loop's claims would cost more than its threads gain.
pub(crate) fn is_contended(
    step: &ParallelLoop,
    uses: &[Use],
    kernel: &Kernel,
    memories: &[Memory<'_>],
) -> bool {
    let is_hot = |used: &Use| {
        let described = &kernel.memories[used.memory];
        described.source == Source::Made
            && described.ty.contents().contains(Contents::ATOMIC)
            && (has_few_threads() || !step.is_heavy && memories[used.memory].size() < HOT_BYTES)
    };
    uses.iter().any(is_hot)
}

pub(crate) fn in_order(step: &ParallelLoop) -> &Routine {
    step.in_order.as_ref().expect("a loop that may need it has it")
}

impl Driver<'_, '_, '_, '_> {
    /// Whether a rewritten loop would run on the CPU tier, to the same result as it is written.
    fn may_run_as_written(&self, step: &ParallelLoop) -> bool {
        let run = &self.run;
        step.is_exact
            && run.host_tier == Tier::Cpu
            && !run.session.leans_to_device(step.iteration, run.memories)
    }

    /// Starts to prepare a rewritten loop, unless the threads would not make up for that.
    pub fn attempt(&mut self, parallel: usize, otherwise: Label) -> Status {
        self.attempt = Some((parallel, otherwise));
        let is_sooner_as_written = matches!(&self.kernel.steps[parallel], Step::Parallel(step)
            if is_overhead(step) && self.may_run_as_written(step));
        is_sooner_as_written.then(|| self.give_up()).flatten().unwrap_or(Status::Finished)
    }

    /// Ends an attempt, if there is one, with a jump to its loop as that is written.
    pub fn give_up(&mut self) -> Option<Status> {
        let (parallel, otherwise) = self.attempt.take()?;
        self.report_tier(parallel, self.run.host_tier);
        Some(Status::Jumped(otherwise))
    }

    pub fn prepare(
        &mut self,
        iterations: Iterations<'_>,
        rehearsal: &Rehearsal,
        number: usize,
    ) -> Result<Readiness, CallError> {
        let is_short = iterations.count < FIRST_BATCH && rehearsal.stop.is_none();
        if iterations.collide || is_short && self.may_run_as_written(iterations.step) {
            return Ok(Readiness::InOrder);
        }
        let step = iterations.step;
        let enter = |this: &mut Self, phase: Phase| {
            this.registers[rehearsal.phase] = Some(Literal::U32(phase as u32).into());
            this.lend_all(step);
        };
        let first =
            |this: &Self, total| this.value(total).literal().expect("a total is an integer");
        if let (Some(function), &[Scan { total, combine, .. }]) =
            (rehearsal.fused, &rehearsal.scans[..])
        {
            enter(self, Phase::Run);
            let start = (first(self, total), combine);
            let kept =
                &Vec::from_iter(self.keeps(number, [total]).then(|| (total, start.0.into())));
            let Run { session, memories, options, .. } = &mut *self.run;
            if let Some(outcome) = session.try_scan(
                &Iterations { function, kept, ..iterations },
                start,
                memories,
                options,
            )? {
                let end = self.run.accept(outcome)?.pop();
                self.registers[total] = end.or(Some(start.0.into()));
                return Ok(Readiness::Finished);
            }
        }
        if !rehearsal.scans.is_empty() || !rehearsal.tickets.is_empty() {
            enter(self, Phase::Count);
            self.rehearse(iterations)?;
        }
        rehearsal.tickets.iter().try_for_each(|keys| self.rank(*keys))?;
        for &Scan { total, shares, combine } in &rehearsal.scans {
            self.registers[total] = Some(self.scan(shares, first(self, total), combine)?.into());
        }
        let mut readiness = Readiness::Ready;
        if let Some(stop) = rehearsal.stop {
            enter(self, Phase::Claim);
            readiness = self.search(iterations, stop)?;
        } else if rehearsal.claims {
            enter(self, Phase::Claim);
            self.rehearse(iterations)?;
        }
        enter(self, Phase::Run);
        Ok(readiness)
    }

    /// Looks for the first iteration that leaves the loop, in batches, since it is often an early one.
    fn search(&mut self, iterations: Iterations<'_>, stop: usize) -> Result<Readiness, CallError> {
        let step = iterations.step;
        let start = self.value(step.ends[0]);
        let plain =
            Guess { hazards: Hazards::default(), trial: iterations.function, gave_up: None };
        let mut left = iterations.count;
        let mut batch = FIRST_BATCH;
        let readiness = loop {
            let count = batch.min(left);
            let tried = self.try_trial(
                Iterations { count, ..iterations },
                step.guess.as_ref().unwrap_or(&plain),
            )?;
            match tried
                .and_then(|(outcome, _)| outcome.values[stop].literal())
                .map(|first| first.bits() as u32)
            {
                None => break Readiness::InOrder,
                Some(u32::MAX) if count == left => break Readiness::Ready,
                Some(u32::MAX) => {}
                Some(first) => break Readiness::Stops(first),
            }
            left -= count;
            batch = batch.saturating_mul(BATCH_GROWTH);
            self.advance(step, count);
            self.lend_all(step);
        };
        self.registers[step.ends[0]] = Some(start);
        Ok(readiness)
    }

    /// Moves a loop's counter on by some iterations.
    fn advance(&mut self, step: &ParallelLoop, count: u32) {
        let bits =
            self.bits(step.ends[0]).wrapping_add(count.wrapping_mul(step.stepping.step as u32));
        let counter =
            if step.stepping.signed { Literal::I32(bits as i32) } else { Literal::U32(bits) };
        self.registers[step.ends[0]] = Some(counter.into());
    }

    /// Whether the search for a loop's exit has done all that its other iterations do.
    pub fn only_searches(&self, step: &ParallelLoop) -> bool {
        step.rehearsal.as_ref().is_some_and(|rehearsal| rehearsal.stop.is_some())
            && step.reductions.len() == 1
            && self.only_reduces(step.iteration)
    }

    /// Runs the iteration that leaves the loop, if there is one, as it is written.
    pub fn leave_at(
        &mut self,
        step: &ParallelLoop,
        stop: Option<u32>,
    ) -> Result<Status, CallError> {
        let Some(stop) = stop else { return Ok(Status::Finished) };
        self.advance(step, stop);
        let rest = in_order(step);
        let logs = self.run.prepared.effects(rest.function).flags.contains(Effect::LOGS);
        self.serial(&Routine {
            is_brief: rest.pushes.is_empty() && !logs && !step.is_heavy,
            ..rest.clone()
        })
    }
}
