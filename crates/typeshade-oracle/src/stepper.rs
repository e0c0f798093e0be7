//! Stops one invocation line by line, and shows its calls and locals.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use typeshade_console::{Event, Value as HostValue};
use typeshade_diagnostics::Location;
use typeshade_ir::{Contents, Origin};
use typeshade_runtime::{RunError, Trap, encode};

use crate::code::Op;
use crate::inspect::evaluate;
use crate::invocation::{Frame, Invocation};
use crate::run::Run;

/// How to go on from a [`Stop`]. A breakpoint or a trap ends any step early.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resume {
    /// To the next line, in whichever function.
    Into,
    /// To the next line of this function or a caller.
    Over,
    /// To the next line of a caller.
    Out,
    /// To the next breakpoint.
    Continue,
    /// Not at all: the run ends as cancelled.
    Quit,
}

/// Why an invocation has stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason<'a> {
    /// It has started, or a step has ended.
    Step,
    /// It has come to a breakpoint.
    Breakpoint,
    /// It has trapped, and will not go on.
    Trap(&'a Trap),
}

/// One call in progress.
#[derive(Clone, Debug, PartialEq)]
pub struct StackFrame {
    /// The function's source name.
    pub function: String,
    /// The statement that it is at.
    pub location: Location,
    /// The parameters and variables in view, by their source names, in order of declaration.
    pub locals: Vec<(String, HostValue)>,
}

#[derive(Default)]
struct Breakpoints {
    /// By file and line, each with its condition.
    lines: BTreeMap<(String, u32), Option<String>>,
    /// The statements on the lines that have had one.
    watched: FxHashSet<Origin>,
}

impl Breakpoints {
    /// A condition that cannot be worked out is met, so that its mistake is seen.
    fn is_met(&self, run: &Run<'_, '_>, invocation: &Invocation<'_>, at: &Location) -> bool {
        let may_hold = |condition: &String| {
            evaluate(run, invocation, &format!("!({condition})")) != Ok(HostValue::Bool(true))
        };
        self.lines
            .get(&(at.file.clone(), at.line))
            .is_some_and(|it| it.as_ref().is_none_or(may_hold))
    }
}

/// An invocation that has stopped before a statement.
pub struct Stop<'s, 'a, 'b> {
    run: &'s Run<'a, 'b>,
    invocation: &'s Invocation<'a>,
    breakpoints: &'s mut Breakpoints,
    location: Location,
    reason: Reason<'s>,
}

/// Decides how to go on at each stop.
pub type OnStop<'a> = dyn FnMut(&mut Stop<'_, '_, '_>) -> Resume + 'a;

pub(crate) struct Stepper<'a> {
    invocation: [u32; 3],
    /// Whether a breakpoint may make it follow another.
    roams: bool,
    on_stop: &'a mut OnStop<'a>,
    breakpoints: Breakpoints,
    /// The deepest call in which the current step ends.
    step_depth: usize,
    /// For each call in progress, the line and operation of its latest statement.
    latest: Vec<(u32, usize)>,
}

impl<'a> Stepper<'a> {
    pub(crate) fn new(invocation: Option<[u32; 3]>, on_stop: &'a mut OnStop<'a>) -> Self {
        Self {
            invocation: invocation.unwrap_or_default(),
            roams: invocation.is_none(),
            on_stop,
            breakpoints: Breakpoints::default(),
            step_depth: usize::MAX,
            latest: Vec::new(),
        }
    }

    /// Takes note of a statement or a trap, and stops there if it should.
    pub(crate) fn observe(
        &mut self,
        run: &Run<'a, '_>,
        invocation: &Invocation<'a>,
        origin: Origin,
        trap: Option<&Trap>,
    ) -> Result<(), RunError> {
        let is_followed = invocation.id == self.invocation && !invocation.helper;
        let is_watched =
            self.roams && !invocation.helper && self.breakpoints.watched.contains(&origin);
        if !is_followed && !is_watched && trap.is_none() {
            return Ok(());
        }
        let Some(location) = run.program.module.sources.locate(origin) else { return Ok(()) };
        let is_met = self.breakpoints.is_met(run, invocation, &location);
        if !is_followed {
            if !is_met && trap.is_none() {
                return Ok(());
            }
            self.invocation = invocation.id;
            self.latest.clear();
        }
        let depth = invocation.frames.len();
        let next = invocation.frame().next;
        self.latest.resize(depth, (0, 0));
        let (line, before) = std::mem::replace(&mut self.latest[depth - 1], (location.line, next));
        let reason = match trap {
            Some(trap) => Reason::Trap(trap),
            None if line == location.line && before < next => return Ok(()),
            None if is_met => Reason::Breakpoint,
            None if depth <= self.step_depth => Reason::Step,
            None => return Ok(()),
        };
        let breakpoints = &mut self.breakpoints;
        self.step_depth =
            match (self.on_stop)(&mut Stop { run, invocation, breakpoints, location, reason }) {
                Resume::Into => usize::MAX,
                Resume::Over => depth,
                Resume::Out => depth - 1,
                Resume::Continue => 0,
                Resume::Quit => return Err(RunError::Cancelled),
            };
        Ok(())
    }
}

impl Stop<'_, '_, '_> {
    /// The statement that is about to run, or the expression that trapped.
    pub fn location(&self) -> &Location {
        &self.location
    }

    /// The invocation that has stopped. An iteration's number is its x.
    pub fn invocation(&self) -> [u32; 3] {
        self.invocation.id
    }

    /// The value of an expression in the innermost call, or what is wrong with it. It may hold
    /// paths such as `p.x`, `acc[i + 1]` and `xs.length`, numbers, arithmetic, comparisons and logic.
    pub fn evaluate(&self, expression: &str) -> Result<HostValue, String> {
        evaluate(self.run, self.invocation, expression)
    }

    /// Why it has stopped.
    pub fn reason(&self) -> Reason<'_> {
        self.reason
    }

    /// The events of all invocations so far, in the order in which they happened.
    ///
    /// Those that have gone to a sink are not among them.
    pub fn events(&self) -> impl Iterator<Item = &Event> {
        self.run.report.events()
    }

    /// The calls in progress, the innermost first.
    pub fn stack(&self) -> Vec<StackFrame> {
        // The entry around a vertex entry is not the author's.
        let is_own = |frame: &&Frame<'_>| {
            frame.code.function.entry().is_none() || frame.code.function.origin != Origin::GENERATED
        };
        self.invocation
            .frames
            .iter()
            .rev()
            .filter(is_own)
            .map(|frame| self.describe(frame))
            .collect()
    }

    fn describe(&self, frame: &Frame<'_>) -> StackFrame {
        let function = &frame.code.function;
        let (origin, scopes) = frame.statement();
        let mut locals: Vec<(String, HostValue)> = Vec::new();
        for scope in scopes {
            let local = &function[scope.local];
            if local.generated || locals.iter().any(|(inner, _)| inner == local.source_name()) {
                continue;
            }
            let value = if local.ty.contents().contains(Contents::HANDLE) {
                HostValue::Text(local.ty.to_string().into())
            } else {
                let place = frame.place_of(scope.base, self.run);
                encode::to_host(
                    &self.run.memory.value(place, &local.ty, &self.invocation.lanes),
                    &local.ty,
                )
            };
            locals.push((local.source_name().to_owned(), value));
        }
        locals.reverse();
        StackFrame {
            function: function.signature.source_name.to_string(),
            location: self.run.program.module.sources.locate(origin).unwrap_or_default(),
            locals,
        }
    }

    /// Sets a breakpoint on the first line of a file, from `line` on, that has a statement. Gives
    /// that line, if there is one.
    pub fn set_breakpoint(&mut self, file: &str, line: u32) -> Option<u32> {
        self.set_breakpoint_if(file, line, None)
    }

    /// The same, but with a condition it stops only where [`Stop::evaluate`] does not find that false.
    pub fn set_breakpoint_if(
        &mut self,
        file: &str,
        line: u32,
        condition: Option<&str>,
    ) -> Option<u32> {
        let program = self.run.program;
        let ops = (0..program.module.functions.len()).flat_map(|at| &program.code(at).ops);
        let statements = ops.filter_map(|op| match op {
            Op::Statement(origin, _) => Some((*origin, program.module.sources.locate(*origin)?)),
            _ => None,
        });
        let later = Vec::from_iter(statements.filter(|(_, at)| at.file == file && at.line >= line));
        let found = later.iter().map(|(_, at)| at.line).min()?;
        let watched = later.iter().filter(|(_, at)| at.line == found);
        self.breakpoints.watched.extend(watched.map(|(origin, _)| *origin));
        self.breakpoints.lines.insert((file.to_owned(), found), condition.map(str::to_owned));
        Some(found)
    }

    /// Whether there is a breakpoint here, whose condition is not false.
    pub fn is_at_breakpoint(&self) -> bool {
        self.breakpoints.is_met(self.run, self.invocation, &self.location)
    }

    /// Removes a breakpoint, and says whether there was one.
    pub fn clear_breakpoint(&mut self, file: &str, line: u32) -> bool {
        self.breakpoints.lines.remove(&(file.to_owned(), line)).is_some()
    }
}
