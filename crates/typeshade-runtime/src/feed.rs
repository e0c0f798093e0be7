//! Delivers events while their job runs, as soon as no other can come before them (Rule 11.9).

use std::any::Any;
use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use typeshade_console::Event;

use crate::Turn;

/// Takes a job's events in their order, one at a time, on any of the job's threads.
#[derive(Clone)]
pub struct Sink(pub Arc<dyn Fn(Event) + Send + Sync>);

impl std::fmt::Debug for Sink {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Sink")
    }
}

/// What the threads of one job share. Clones are the same feed.
#[derive(Clone, Debug)]
pub(crate) struct Feed(Arc<Mutex<Queue>>);

#[derive(Debug)]
pub(crate) struct Queue {
    sink: Sink,
    /// The events that others may still come before, by turn and then by arrival.
    held: BTreeMap<(Turn, u64), Event>,
    arrivals: u64,
    /// For each thread, the earliest turn that it may yet report; `None` once it has left.
    positions: Vec<Option<Turn>>,
    /// No later turn is ever delivered.
    trap: Option<Turn>,
    limit: usize,
    pub delivered: usize,
    pub dropped: u64,
    /// Generated code cannot be unwound through, so the sink's panic waits for the job's end.
    panic: Option<Box<dyn Any + Send>>,
}

impl Feed {
    /// A feed that delivers the first `limit` events.
    pub fn new(sink: Sink, limit: usize) -> Feed {
        Feed(Arc::new(Mutex::new(Queue {
            sink,
            held: BTreeMap::new(),
            arrivals: 0,
            positions: Vec::new(),
            trap: None,
            limit,
            delivered: 0,
            dropped: 0,
            panic: None,
        })))
    }

    pub fn lock(&self) -> MutexGuard<'_, Queue> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Queue {
    /// Adds a thread that may report any turn, and gives its number.
    pub fn join(&mut self) -> usize {
        self.positions.push(Some(Turn::FIRST));
        self.positions.len() - 1
    }

    /// Takes what a thread has found, with its new position, and delivers what that settles.
    pub fn take(
        &mut self,
        thread: usize,
        position: Option<Turn>,
        events: impl Iterator<Item = (Turn, Event)>,
        trap: Option<Turn>,
    ) {
        for (turn, event) in events {
            self.held.insert((turn, self.arrivals), event);
            self.arrivals += 1;
        }
        while self.held.len() > self.limit - self.delivered {
            self.held.pop_last();
            self.dropped += 1;
        }
        self.trap = self.trap.into_iter().chain(trap).min();
        self.positions[thread] = position;
        let last = self.positions.iter().flatten().chain(&self.trap).min().copied();
        while let Some(first) = self.held.first_entry()
            && last.is_none_or(|last| first.key().0 <= last)
        {
            let event = first.remove();
            self.delivered += 1;
            if self.panic.is_none() {
                self.panic = catch_unwind(AssertUnwindSafe(|| (self.sink.0)(event))).err();
            }
        }
    }

    /// The turn from which on no further event has a chance of being kept.
    pub fn horizon(&self) -> Option<Turn> {
        let last = self.held.last_key_value().map_or(Turn::FIRST, |((turn, _), _)| *turn);
        (self.delivered + self.held.len() == self.limit).then_some(last)
    }

    /// Goes on with the sink's panic, if it had one.
    pub fn resume_panic(&mut self) {
        if let Some(panic) = self.panic.take() {
            resume_unwind(panic);
        }
    }
}
