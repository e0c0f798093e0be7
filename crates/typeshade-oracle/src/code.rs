//! A function as a flat list of stack operations, so that an invocation can pause anywhere.
//!
//! A value is its lanes in memory order. A handle is one lane, the number of its global.

use std::sync::Arc;

use typeshade_ir::layout::Rules;
use typeshade_ir::*;
use typeshade_runtime::{LogSite, OutOfRange, TextureCall};

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Settings {
    pub(crate) out_of_range: OutOfRange,
    pub(crate) checks_known: bool,
    pub(crate) marks_statements: bool,
}

pub(crate) fn function_position(module: &Module, id: FuncId) -> usize {
    module.functions.get_index_of(&id).expect("a module holds all that it calls")
}

/// The distance between the elements of an array.
pub(crate) fn stride_of(array: &Type) -> Offset {
    Offset { lanes: array.lane_offset(1), bytes: array.stride(Rules::Storage) as usize }
}

pub(crate) fn lanes_of(value: &Value) -> Vec<Literal> {
    let mut lanes = Vec::new();
    value.for_each_lane(&mut |lane| lanes.push(lane));
    lanes
}

#[derive(Debug)]
pub(crate) struct Code {
    pub(crate) function: Arc<Function>,
    pub(crate) ops: Vec<Op>,
    /// The lanes of all its locals. Those of the value parameters come first.
    pub(crate) frame_lanes: usize,
    /// The declarations that [`Op::Statement`] refers to.
    pub(crate) scopes: Vec<Scope>,
}

/// A local, and the scope that was visible before it.
#[derive(Debug)]
pub(crate) struct Scope {
    pub(crate) local: LocalId,
    pub(crate) base: Base,
    pub(crate) outer: Option<usize>,
}

/// Where a place starts.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Base {
    /// At a lane of the frame.
    Local(usize),
    /// At the frame's reference parameter with this number.
    Reference(usize),
    /// At the module's global with this number.
    Global(usize),
}

/// A distance, both among lanes and in a buffer.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Offset {
    pub(crate) lanes: usize,
    pub(crate) bytes: usize,
}

/// One computed index of a place.
#[derive(Clone, Debug)]
pub(crate) struct Step {
    /// The fields that are passed before it.
    pub(crate) before: Offset,
    pub(crate) stride: Offset,
    pub(crate) length: Option<u32>,
    pub(crate) origin: Origin,
    /// Whether an `in_bounds` tag is to be checked.
    pub(crate) claimed_in_bounds: bool,
}

/// A place, less the values of its indices, which wait on the stack.
#[derive(Clone, Debug)]
pub(crate) struct Path {
    pub(crate) base: Base,
    pub(crate) steps: Vec<Step>,
    /// The fields that are passed after the last index.
    pub(crate) after: Offset,
    pub(crate) ty: Type,
    pub(crate) lanes: usize,
    pub(crate) origin: Origin,
}

/// What an operand of a call has left on the stack.
#[derive(Debug)]
pub(crate) enum Argument {
    /// So many lanes.
    Value(usize),
    /// The indices of a place.
    Place(Path),
}

impl Argument {
    pub(crate) fn stack_lanes(&self) -> usize {
        match self {
            Argument::Value(lanes) => *lanes,
            Argument::Place(path) => path.steps.len(),
        }
    }
}

/// An operation. Each takes its operands off the stack and leaves its result there.
#[derive(Debug)]
pub(crate) enum Op {
    Push(Literal),
    Zero(Type),
    Drop(usize),
    /// Repeats the top lanes.
    Duplicate(usize),
    Load(Box<Path>),
    Store(Box<Path>),
    /// Replaces so many lanes by those at the given positions.
    Shuffle(usize, Vec<u8>),
    Unary(UnaryOp, usize),
    BinaryLane(BinaryOp),
    Binary(BinaryOp, Box<[(Type, usize); 2]>),
    Convert(Scalar, usize),
    Builtin(Builtin, Box<(Vec<(Type, usize)>, Type)>),
    Length(Box<Path>),
    /// Checks an index against the length above it.
    Bounded(Origin),
    /// The builtin, its place, and the number of its other operands.
    Atomic(Builtin, Box<Path>, usize),
    /// The call, whether each lane of its operands is a handle, and its place in the source.
    Texture(Box<(TextureCall, Vec<bool>, Origin)>),
    Barrier(Builtin, Origin),
    /// Waits for the quad, then adds the builtin's differences of some lanes below the top.
    Differences {
        builtin: Builtin,
        depth: usize,
        lanes: usize,
    },
    /// Replaces a value and so many differences of it by its derivative.
    Derivative {
        lanes: usize,
        differences: usize,
    },
    Jump(usize),
    JumpUnless(usize),
    /// Jumps by the bits of an integer, or else to the second target.
    Switch(Vec<(u64, usize)>, usize),
    Call(usize, Vec<Argument>, Origin),
    Return,
    Log(Box<LogSite>, Vec<Argument>),
    Discard,
    Assert(Box<Claim>),
    /// A statement starts, with this scope in view.
    Statement(Origin, Option<usize>),
    /// The IR holds something that only a kernel's driver can run.
    Unsupported(&'static str),
}

/// The tags of the value on top of the stack.
#[derive(Debug)]
pub(crate) struct Claim {
    pub(crate) known: Known,
    pub(crate) lanes: usize,
    pub(crate) origin: Origin,
    /// The frame lanes that count the trips of the enclosing loops.
    pub(crate) trips: Vec<usize>,
}
