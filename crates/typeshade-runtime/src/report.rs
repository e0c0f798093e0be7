//! Events and traps, from the moment that they happen to their place in an [`Outcome`].

use typeshade_console::Event;
use typeshade_ir::{Effect, Function, Value};

use crate::feed::Feed;
use crate::{Outcome, RunOptions, Trap, Turn};

/// The share of its limit by which a report may grow before it is trimmed, so that it seldom sorts.
const SLACK_DIVISOR: usize = 4;

/// What some invocations have reported. They may report in any order.
#[derive(Debug)]
pub struct Report {
    events: Vec<(Turn, Event)>,
    limit: usize,
    /// The last turn that has a chance of being kept, once events have been dropped.
    horizon: Option<Turn>,
    dropped: u64,
    trap: Option<(Turn, Trap)>,
    /// Where events go while the job runs, if it has a sink.
    feed: Option<Feed>,
    /// Its thread's number in the feed, and the earliest turn that it may yet report.
    position: Option<(usize, Turn)>,
}

impl Report {
    /// The report of a whole job. Invocations report to its forks.
    pub fn new(function: &Function, options: &RunOptions) -> Report {
        let limit = options.event_limit;
        let logs = limit > 0 && function.signature.effects.flags.contains(Effect::LOGS);
        let sink = options.sink.as_ref().filter(|_| logs);
        Report::empty(limit, sink.map(|sink| Feed::new(sink.clone(), limit)), None)
    }

    /// The report of a thread that only ever has a trap to tell of.
    pub fn silent() -> Report {
        Report::empty(0, None, None)
    }

    fn empty(limit: usize, feed: Option<Feed>, position: Option<(usize, Turn)>) -> Report {
        Report { events: Vec::new(), limit, horizon: None, dropped: 0, trap: None, feed, position }
    }

    /// A report for one thread, which must be made before the thread takes any work.
    pub fn fork(&self) -> Report {
        let position = self.feed.as_ref().map(|feed| (feed.lock().join(), Turn::FIRST));
        Report::empty(self.limit, self.feed.clone(), position)
    }

    /// Notes that its thread will report nothing more that is earlier than a turn, and that all
    /// work which no thread has taken is later.
    #[inline]
    pub fn reach(&mut self, turn: impl FnOnce() -> Turn) {
        if let Some((thread, earlier)) = self.position
            && let turn = turn()
            && turn != earlier
        {
            self.position = Some((thread, turn));
            self.hand_over(thread);
        }
    }

    fn hand_over(&mut self, thread: usize) {
        let Some(feed) = &self.feed else { return };
        let mut queue = feed.lock();
        let position = self.position.map(|(_, turn)| turn);
        let trap = self.trap.as_ref().map(|(turn, _)| *turn);
        queue.take(thread, position, self.events.drain(..), trap);
        self.horizon = self.horizon.into_iter().chain(queue.horizon()).min();
    }

    /// Its thread reports nothing more.
    fn leave(&mut self) {
        if let Some((thread, _)) = self.position.take() {
            self.hand_over(thread);
        }
    }

    /// Adds an event, which is only made if it may be kept.
    pub fn log(&mut self, turn: Turn, event: impl FnOnce() -> Event) {
        // A later fragment of the pixel that trapped has the same turn.
        if self.trap.as_ref().is_some_and(|(first, _)| *first == turn) {
            return;
        }
        if self.horizon.is_some_and(|horizon| turn >= horizon) {
            self.dropped += 1;
            return;
        }
        self.events.push((turn, event()));
        match self.position {
            Some((thread, earliest)) if turn == earliest => self.hand_over(thread),
            _ if self.events.len() > self.limit.saturating_add(self.limit / SLACK_DIVISOR) => {
                self.trim()
            }
            _ => {}
        }
    }

    /// Notes a trap, unless an earlier invocation has one.
    pub fn trap(&mut self, turn: Turn, trap: Trap) {
        if !self.has_trap_before(turn) {
            self.trap = Some((turn, trap));
        }
    }

    /// Whether the invocation with this turn need not run on, as it or an earlier one has trapped.
    pub fn has_trap_before(&self, turn: Turn) -> bool {
        self.trap.as_ref().is_some_and(|(first, _)| *first <= turn)
    }

    /// The events so far, in the order of their arrival.
    pub fn events(&self) -> impl Iterator<Item = &Event> {
        self.events.iter().map(|(_, event)| event)
    }

    /// Takes over one of its forks.
    pub fn merge(&mut self, mut other: Report) {
        other.leave();
        if self.events.is_empty() {
            std::mem::swap(&mut self.events, &mut other.events);
        }
        self.events.append(&mut other.events);
        self.dropped += other.dropped;
        if let Some((turn, trap)) = other.trap {
            self.trap(turn, trap);
        }
        if self.events.len() > self.limit {
            self.trim();
        }
    }

    fn trim(&mut self) {
        self.events.sort_by_key(|(turn, _)| *turn);
        if self.events.len() > self.limit {
            self.horizon = Some(self.events[self.limit].0);
            self.dropped += (self.events.len() - self.limit) as u64;
            self.events.truncate(self.limit);
        }
    }

    /// The outcome of the job. After a trap it has no values, and no events of later invocations.
    ///
    /// A job that was cut short is finished too, so that a sink gets all that was recorded.
    pub fn finish(&mut self, values: Vec<Value>) -> Outcome {
        self.leave();
        let mut delivered = 0;
        if let Some(feed) = &self.feed {
            let mut queue = feed.lock();
            queue.resume_panic();
            delivered = queue.delivered;
            self.dropped += queue.dropped;
        }
        if let Some((last, _)) = self.trap {
            self.events.retain(|(turn, _)| *turn <= last);
        }
        self.trim();
        Outcome {
            values: if self.trap.is_some() { Vec::new() } else { values },
            events: std::mem::take(&mut self.events).into_iter().map(|(_, event)| event).collect(),
            delivered,
            dropped: self.dropped,
            trap: self.trap.take().map(|(turn, trap)| trap.met_by(turn.id())),
        }
    }
}
