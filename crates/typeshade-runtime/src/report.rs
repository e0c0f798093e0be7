//! Events and traps, from the moment that they happen to their place in an [`Outcome`].

use std::sync::Arc;

use typeshade_console::{Event, Method, Position, Value as HostValue};
use typeshade_diagnostics::{Location, SourceMap};
use typeshade_ir::{Effect, Function, LogArg, LogMethod, Origin, Type, Value, log_position};

use crate::feed::Feed;
use crate::{Outcome, RunOptions, Trap, encode};

/// A place in the order of events and traps: by z, then y, then x (Rule 11.9). An iteration's
/// number is its x.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Turn([u32; 3]);

impl Turn {
    pub(crate) const FIRST: Turn = Turn([0; 3]);

    /// The turn of the invocation with an id.
    pub fn of([x, y, z]: [u32; 3]) -> Turn {
        Turn([z, y, x])
    }
}

impl Trap {
    fn new(fault: String, invocation: Option<[u32; 3]>, location: Location) -> Trap {
        let message = match invocation {
            Some(id) => format!("{fault}, in invocation {id:?}"),
            None => fault,
        };
        Trap { message, location }
    }

    /// The trap of an index out of range (Rule 11.21).
    pub fn out_of_range(
        index: i64,
        length: u32,
        invocation: Option<[u32; 3]>,
        location: Location,
    ) -> Trap {
        Trap::new(
            format!("index {index} is out of range for length {length}"),
            invocation,
            location,
        )
    }

    /// The trap of a push past a list's fixed capacity (Rule 8.23). `needed` is the length that
    /// the call would have left it with, unless the call would have failed anyway.
    pub fn list_full(name: &str, capacity: u32, needed: Option<u32>, location: Location) -> Trap {
        let needed = needed.map_or("more".to_owned(), |needed| format!("a capacity of {needed}"));
        let fault = format!("`{name}` has a capacity of {capacity}, but this call needs {needed}");
        Trap::new(fault, None, location)
    }

    /// The trap of the first invocation to wait at a barrier that others of its workgroup miss.
    pub fn diverging_barrier(invocation: [u32; 3], location: Location) -> Trap {
        let fault = "not every invocation of the workgroup reaches this barrier".to_owned();
        Trap::new(fault, Some(invocation), location)
    }
}

impl Outcome {
    /// The same outcome as a call or a kernel loop reports it: with no invocation in it.
    #[must_use]
    pub fn without_invocations(mut self) -> Outcome {
        self.events.iter_mut().for_each(|event| event.invocation = None);
        if let Some(Trap { message, .. }) = &mut self.trap {
            message.truncate(message.rfind(", in invocation").unwrap_or(message.len()));
        }
        self
    }
}

#[derive(Clone, Debug)]
enum Part {
    Text(Arc<str>),
    Value(Type),
    /// An array, then the number of its elements that count.
    List(Type),
    Template(Vec<Part>),
}

/// A `console` call, ready to make events.
#[derive(Clone, Debug)]
pub struct LogSite {
    /// The method called.
    pub method: Method,
    /// The call.
    pub span: Position,
    parts: Vec<Part>,
}

impl LogSite {
    /// The site of a [`typeshade_ir::StmtKind::Log`].
    pub fn new(
        function: &Function,
        method: LogMethod,
        args: &[LogArg],
        origin: Origin,
        sources: &SourceMap,
    ) -> LogSite {
        fn part(function: &Function, arg: &LogArg) -> Part {
            match arg {
                LogArg::Label(text) => Part::Text(text.clone()),
                LogArg::Value(value) => match &function[*value].ty {
                    handle @ (Type::Texture(_) | Type::Sampler { .. }) => {
                        Part::Text(handle.to_string().into())
                    }
                    ty => Part::Value(ty.clone()),
                },
                LogArg::List(array, _) => Part::List(function[*array].ty.clone()),
                LogArg::Template(args) => {
                    Part::Template(args.iter().map(|arg| part(function, arg)).collect())
                }
            }
        }
        let span = log_position(sources, origin);
        LogSite { method, span, parts: args.iter().map(|arg| part(function, arg)).collect() }
    }

    /// Makes an event. `next` gives each argument in turn that is neither a label nor a handle.
    pub fn event(
        &self,
        invocation: Option<[u32; 3]>,
        next: &mut dyn FnMut(&Type) -> Value,
    ) -> Event {
        let args = self.parts.iter().map(|part| self.argument(part, next)).collect();
        Event { method: self.method, args, span: self.span.clone(), invocation }
    }

    fn argument(&self, part: &Part, next: &mut dyn FnMut(&Type) -> Value) -> HostValue {
        match part {
            Part::Text(text) => HostValue::Text(text.clone()),
            Part::Template(parts) => {
                HostValue::template(parts.iter().map(|part| self.argument(part, next)))
            }
            Part::List(ty) => {
                let all = next(ty);
                let length = next(&Type::U32).literal().map_or(0, |length| length.bits() as usize);
                let shown = all.parts().iter().take(length).cloned().collect();
                encode::to_host(&Value::Composite(shown), ty)
            }
            Part::Value(ty) => match (self.method, ty) {
                (Method::Table, Type::Matrix(_, rows, scalar)) => {
                    encode::to_host(&next(ty), &Type::array(Type::Vector(*rows, *scalar), None))
                }
                _ => encode::to_host(&next(ty), ty),
            },
        }
    }
}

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
        if self.horizon.is_some_and(|horizon| turn >= horizon) {
            self.dropped += 1;
            return;
        }
        self.events.push((turn, event()));
        match self.position {
            Some((thread, earliest)) if turn == earliest => self.hand_over(thread),
            _ if self.events.len() > self.limit.saturating_add(self.limit / 4) => self.trim(),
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
            trap: self.trap.take().map(|(_, trap)| trap),
        }
    }
}
