//! What a CPU tier is asked to do, and what it answers.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use typeshade_console::Event;
use typeshade_ir::{Combine, FuncId, Value};

use crate::draw::Pass;
use crate::{Bindings, RunError, Sink, Trap};

/// A tier that runs the functions of one module on host memory.
pub trait Executor: Send + Sync {
    /// Runs a job to its end or its first trap.
    fn run(
        &self,
        job: Job<'_>,
        bindings: &mut Bindings<'_>,
        options: &RunOptions,
    ) -> Result<Outcome, RunError>;
}

/// How the iterations of a loop run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pace {
    /// In batches, on all threads.
    SideBySide,
    /// In batches, on the caller's thread, so that their atomics need no lock.
    OnOneThread,
    /// One after another on the caller's thread, so that they may also depend on each other.
    InOrder,
}

/// One piece of work. Private variables start afresh for each call, invocation and iteration.
#[derive(Debug)]
pub enum Job<'a> {
    /// Calls a function whose parameters are all values.
    Call {
        /// The function.
        function: FuncId,
        /// Its arguments.
        args: &'a [Value],
    },
    /// Runs a compute entry.
    Dispatch {
        /// The entry.
        entry: FuncId,
        /// The number of workgroups along each axis.
        workgroups: [u32; 3],
    },
    /// Runs the independent iterations of a kernel loop, in any order (Rule 8.22).
    ///
    /// Events come in iteration order, without an invocation, and a trap is that of the first
    /// iteration to have one.
    Loop {
        /// Takes the iteration's number as a `u32`, then one `Passing::Write` parameter for each
        /// reduction, which starts at that reduction's identity. It has no result.
        iteration: FuncId,
        /// The number of iterations.
        count: u32,
        /// What the iterations leave in their parameters is folded in the 256-wide tree order.
        reductions: &'a [Reduction],
    },
    /// Runs a fragment entry for each fragment of a pass.
    Draw {
        /// The entry.
        entry: FuncId,
        /// What it is run for, and where its results go.
        pass: Pass<'a>,
    },
}

/// One reduction variable of a kernel loop.
#[derive(Clone, Debug, PartialEq)]
pub struct Reduction {
    /// Its operator.
    pub combine: Combine,
    /// The scalar or vector that each iteration starts from, and that pads the last block.
    pub identity: Value,
}

/// Lets another thread stop a run, and watch it advance.
#[derive(Clone, Debug, Default)]
pub struct Cancel {
    is_cancelled: Arc<AtomicBool>,
    progress: Arc<AtomicU64>,
}

impl Cancel {
    /// Asks every run that holds this token to stop.
    pub fn cancel(&self) {
        self.flag().store(true, Ordering::Relaxed);
    }

    /// The flag that running code polls.
    pub fn flag(&self) -> &AtomicBool {
        &self.is_cancelled
    }

    /// The number of workgroups, iterations or rows that have finished.
    pub fn progress(&self) -> &AtomicU64 {
        &self.progress
    }

    /// The same token, for work that does not count as progress.
    #[must_use]
    pub fn uncounted(&self) -> Cancel {
        Cancel { progress: Arc::default(), ..self.clone() }
    }
}

/// Enough for an event from every pixel of a large picture, yet a log in an endless loop cannot take
/// all memory.
const EVENT_LIMIT: usize = 1 << 22;

/// Choices for one run.
#[derive(Clone, Debug)]
pub struct RunOptions {
    /// Stops the run when it is set.
    pub cancel: Cancel,
    /// The most events to keep; the rest are counted as dropped.
    pub event_limit: usize,
    /// Takes each event as soon as its place in the order is settled, instead of the outcome. If the
    /// run is cancelled, it also gets those whose place was not.
    pub sink: Option<Sink>,
}

impl Default for RunOptions {
    fn default() -> Self {
        Self { cancel: Cancel::default(), event_limit: EVENT_LIMIT, sink: None }
    }
}

/// What a job produced.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outcome {
    /// A call's result, if any; or the root of each reduction's tree, which is the identity when
    /// there is no iteration.
    pub values: Vec<Value>,
    /// The events up to any trap, by invocation z, y, x and then program order (Rule 11.9).
    pub events: Vec<Event>,
    /// The number of events that went to the sink instead.
    pub delivered: usize,
    /// The number of events that were not kept. After a trap it may count later invocations'.
    pub dropped: u64,
    /// The trap of the first invocation, in z, y, x order, to have one.
    pub trap: Option<Trap>,
}

impl Outcome {
    /// The same outcome, with other ids for its invocations.
    #[must_use]
    pub fn renumbered(mut self, id: impl Fn([u32; 3]) -> [u32; 3]) -> Outcome {
        self.events.iter_mut().for_each(|event| event.invocation = event.invocation.map(&id));
        self.trap = self.trap.map(|trap| trap.renumbered(id));
        self
    }

    /// The same outcome as a call or a kernel loop reports it: with no invocation in it.
    #[must_use]
    pub fn without_invocations(mut self) -> Outcome {
        self.events.iter_mut().for_each(|event| event.invocation = None);
        self.trap = self.trap.map(Trap::without_invocation);
        self
    }
}
