//! One call in progress: sends each job to a tier and gathers what comes back.

use typeshade_ir::{Effect, Stage, Value};
use typeshade_oracle::OnStop;
use typeshade_runtime::{Bindings, Job, Outcome, Pace, RunOptions};

use crate::aligned::Aligned;
use crate::device::Session;
use crate::memory::Memory;
use crate::prepared::Prepared;
use crate::sink::{Heard, Numbering};
use crate::{CallError, Output, Runtime, Tier};

/// The invocation that a debugger follows.
pub(crate) struct Stepper<'s> {
    pub invocation: Option<[u32; 3]>,
    /// The one stage of a draw that it is in.
    pub stage: Option<Stage>,
    pub on_stop: &'s mut OnStop<'s>,
}

impl Stepper<'_> {
    /// An id that no invocation has, so that only a trap stops.
    pub const NOBODY: Option<[u32; 3]> = Some([u32::MAX; 3]);
}

/// Whoever follows a call, while it does something that they must not hear of.
pub(crate) struct Audience<'s> {
    event_limit: usize,
    dropped: u64,
    stepper: Option<Stepper<'s>>,
}

pub(crate) struct Run<'r, 'a, 's> {
    pub runtime: &'r Runtime,
    pub prepared: &'r Prepared,
    pub memories: &'r mut [Memory<'a>],
    pub session: Session<'r>,
    pub output: Output,
    /// The tier that runs whatever does not run on the GPU.
    pub host_tier: Tier,
    /// What the next job may do. Its event limit is what the call has left.
    pub options: RunOptions,
    pub stepper: Option<Stepper<'s>>,
    /// While a vertex stage runs.
    pub numbering: Option<Numbering>,
    heard: Heard,
}

impl<'r, 'a, 's> Run<'r, 'a, 's> {
    pub fn new(
        runtime: &'r Runtime,
        prepared: &'r Prepared,
        memories: &'r mut [Memory<'a>],
        stepper: Option<Stepper<'s>>,
    ) -> Self {
        let tier = if stepper.is_some() || runtime.finds_races {
            Tier::Oracle
        } else if runtime.is_recording() {
            Tier::Gpu
        } else {
            runtime.tier
        };
        let host_tier = match tier {
            Tier::Oracle | Tier::Cpu => tier,
            Tier::Gpu | Tier::Auto if cfg!(feature = "jit") => Tier::Cpu,
            Tier::Gpu | Tier::Auto => Tier::Oracle,
        };
        Run {
            runtime,
            prepared,
            session: Session::new(runtime, prepared, tier, memories),
            memories,
            output: Output {
                tier: if tier == Tier::Auto { host_tier } else { tier },
                ..Output::default()
            },
            host_tier,
            options: runtime.options.clone(),
            stepper,
            numbering: None,
            heard: Heard::default(),
        }
    }

    /// Runs a call that is a single job.
    pub fn whole(&mut self, mut job: Job<'_>) -> Result<(), CallError> {
        if self.try_on_device(&mut job)? { Ok(()) } else { self.whole_on_host(job) }
    }

    /// Runs such a job unless it is for the host to run, and says whether it did.
    pub fn try_on_device(&mut self, job: &mut Job<'_>) -> Result<bool, CallError> {
        let Some(outcome) =
            self.session.try_job(job, self.memories, &self.options, self.numbering)?
        else {
            return Ok(false);
        };
        self.output.tier = Tier::Gpu;
        self.conclude(outcome).map(|()| true)
    }

    pub fn whole_on_host(&mut self, job: Job<'_>) -> Result<(), CallError> {
        let end_timing = self.session.timing(job.function());
        let outcome = self.on_host(job)?;
        end_timing();
        self.conclude(outcome)
    }

    fn conclude(&mut self, mut outcome: Outcome) -> Result<(), CallError> {
        if let Some(numbering) = self.numbering {
            outcome = outcome.renumbered(|id| numbering.shown(id));
        }
        let result = self.accept(outcome)?.pop();
        self.set_result(result);
        Ok(())
    }

    /// Keeps events and stops from the host until [`Self::resume`].
    pub fn silence(&mut self) -> Audience<'s> {
        Audience {
            event_limit: std::mem::take(&mut self.options.event_limit),
            dropped: self.output.dropped,
            stepper: self.stepper.take(),
        }
    }

    pub fn resume(&mut self, audience: Audience<'s>) {
        self.options.event_limit = audience.event_limit;
        self.output.dropped = audience.dropped;
        self.stepper = audience.stepper;
    }

    pub fn set_result(&mut self, result: Option<Value>) {
        let ty = &self.prepared.function.signature.result;
        let result = result.filter(|_| ty.is_value());
        self.output.result = result.map(|value| (Aligned::of(&value, ty), ty.clone()));
    }

    /// Runs a job on a tier that uses host memory, fetching what it needs from the device.
    pub fn on_host(&mut self, job: Job<'_>) -> Result<Outcome, CallError> {
        self.on_host_at(Pace::SideBySide, job)
    }

    pub fn on_host_at(&mut self, pace: Pace, job: Job<'_>) -> Result<Outcome, CallError> {
        let tier = self.host_tier;
        let function = job.function();
        let uses = &self.prepared.uses[&function];
        let logs = || self.prepared.effects(function).flags.contains(Effect::LOGS);
        let sink = self.runtime.sink.as_ref().filter(|_| logs());
        let is_kernel = self.prepared.kernel.is_some();
        let sink =
            sink.map(|sink| self.heard.sink_for(function, sink, tier, is_kernel, self.numbering));
        // Nothing that follows a trap on the GPU may be seen, or be computed from.
        if sink.is_some() || uses.iter().any(|used| self.memories[used.memory].mirror.is_ahead()) {
            self.session.settle(&self.options)?;
        }
        let mut bindings = Bindings::with_capacity(uses.len());
        for (position, memory) in self.memories.iter_mut().enumerate() {
            if let Some(used) = uses.iter().find(|used| used.memory == position) {
                memory.on_host(used.written)?;
                bindings.extend(memory.resource().map(|lent| (used.global.id, lent)));
            }
        }
        let options = match sink {
            Some(sink) => &RunOptions { sink: Some(sink), ..self.options.clone() },
            None => &self.options,
        };
        let outcome = match &mut self.stepper {
            Some(Stepper { invocation, stage, on_stop }) => {
                let followed = match job {
                    Job::Call { .. } => None,
                    _ if stage
                        .is_some_and(|it| (it == Stage::Vertex) != self.numbering.is_some()) =>
                    {
                        Stepper::NOBODY
                    }
                    _ => *invocation,
                };
                self.prepared.oracle().debug(job, &mut bindings, options, followed, *on_stop)?
            }
            None if self.runtime.finds_races => {
                let (outcome, races) =
                    self.prepared.oracle().find_races(job, &mut bindings, options)?;
                self.output.races.extend(races);
                outcome
            }
            None => self.prepared.executor(tier, pace)?.run(job, &mut bindings, options)?,
        };
        self.heard.note(function, outcome.delivered);
        Ok(outcome)
    }

    /// Delivers a job's events, and gives its values unless it trapped.
    pub fn accept(&mut self, outcome: Outcome) -> Result<Vec<Value>, CallError> {
        let Outcome { values, events, delivered, dropped, trap } = outcome;
        self.heard = Heard::default();
        if !events.is_empty() || trap.is_some() {
            // Nothing that follows a trap on the GPU may be seen.
            self.session.settle(&self.options)?;
        }
        self.options.event_limit -= (events.len() + delivered).min(self.options.event_limit);
        self.output.dropped += dropped;
        match &self.runtime.sink {
            // The host's tiers have delivered theirs.
            Some(sink) => events.iter().for_each(|event| sink(Tier::Gpu, event)),
            None if self.output.events.is_empty() => self.output.events = events,
            None => self.output.events.extend(events),
        }
        trap.map_or(Ok(values), |trap| Err(trap.into()))
    }

    /// Gives the host its written memory back, or leaves the call queued if it needs nothing.
    pub fn finish(mut self, outcome: Result<(), CallError>) -> Result<Output, CallError> {
        self.session.remember_savings();
        let outcome = outcome.and(self.session.flush()).and_then(|()| {
            let wanted = |memory: &Memory<'_>| memory.mirror.is_ahead() && memory.is_borrowed();
            if self.output.result.is_some() || self.memories.iter().any(wanted) {
                self.session.settle(&self.options)?;
            }
            for memory in self.memories.iter_mut().filter(|memory| wanted(memory)) {
                memory.on_host(false)?;
            }
            self.session.hand_over(self.memories, &self.options)
        });
        match outcome {
            Ok(()) => Ok(self.output),
            Err(CallError::Trap { trap, .. }) => Err(CallError::Trap {
                trap: trap.explained(&self.prepared.written, None),
                output: Box::new(Output { result: None, ..self.output }),
            }),
            Err(other) => Err(other),
        }
    }
}
