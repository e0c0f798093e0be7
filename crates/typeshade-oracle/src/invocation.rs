//! One invocation: its stacks, and why it may pause.

use smallvec::SmallVec;
use typeshade_ir::{Literal, Origin};
use typeshade_runtime::RunError;

use crate::code::{Code, Op};
use crate::memory::Place;

/// A call in progress.
#[derive(Debug)]
pub(crate) struct Frame<'a> {
    pub(crate) code: &'a Code,
    /// The next operation.
    pub(crate) next: usize,
    /// Where its locals start among the invocation's lanes.
    pub(crate) start: usize,
    pub(crate) references: SmallVec<[Place; 2]>,
}

impl Frame<'_> {
    /// The operation that it has paused at.
    pub(crate) fn current(&self) -> &Op {
        &self.code.ops[self.next - 1]
    }
}

/// Why an invocation stopped running.
#[derive(Debug)]
pub(crate) enum Pause {
    /// It has returned, and left its result on the stack; or it has been discarded.
    Done,
    Barrier(Origin),
    /// It waits at an [`Op::Differences`].
    Quad,
    Statement(Origin),
    Fault(Fault),
    Failed(RunError),
}

/// What makes an invocation trap.
#[derive(Debug)]
pub(crate) enum Fault {
    OutOfRange { index: i64, length: u32, origin: Origin },
    FalseTag { message: String, origin: Origin },
}

#[derive(Debug, Default)]
pub(crate) struct Invocation<'a> {
    pub(crate) id: [u32; 3],
    /// Whether its writes, events and traps are dropped.
    pub(crate) helper: bool,
    pub(crate) frames: Vec<Frame<'a>>,
    /// The private variables, then the locals of each frame.
    pub(crate) lanes: Vec<Literal>,
    pub(crate) stack: Vec<Literal>,
}

impl<'a> Invocation<'a> {
    /// Enters a function whose value parameters are the lanes from `start` on.
    pub(crate) fn enter(&mut self, code: &'a Code, start: usize, references: SmallVec<[Place; 2]>) {
        self.lanes.resize(start + code.frame_lanes, Literal::Bool(false));
        self.frames.push(Frame { code, next: 0, start, references });
    }

    pub(crate) fn frame(&self) -> &Frame<'a> {
        self.frames.last().expect("a running invocation has a frame")
    }
}
