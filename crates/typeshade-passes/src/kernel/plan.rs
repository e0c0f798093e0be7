//! A kernel function as steps that a driver can run on any tier.

use rustc_hash::FxHashMap;
use typeshade_ir::*;

use super::counted::Stepping;
use super::geometry::Geometry;
use super::skipping::Hazards;

/// A value that the driver keeps between steps, as a position in [`Kernel::registers`].
pub type Register = usize;

/// A place among the steps, as a position in [`Kernel::labels`].
pub type Label = usize;

/// The register in which each serial step leaves its [`Status`].
pub const STATUS: Register = 0;

/// The register of the function's result.
pub const RESULT: Register = 1;

/// How a serial step ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// The next step follows.
    Finished,
    /// The function returned.
    Returned,
    /// This one of [`Routine::pushes`] found its list full.
    Full(usize),
    /// A `break` or `continue` leads to this label.
    Jumped(Label),
}

impl Status {
    /// As the `u32` that [`STATUS`] holds.
    pub fn word(self) -> u32 {
        match self {
            Status::Finished => 0,
            Status::Returned => 1,
            Status::Full(push) => 2 + 2 * push as u32,
            Status::Jumped(label) => 3 + 2 * label as u32,
        }
    }

    /// The reverse of [`Status::word`].
    pub fn from_word(word: u32) -> Status {
        match word {
            0 => Status::Finished,
            1 => Status::Returned,
            _ if word.is_multiple_of(2) => Status::Full(word as usize / 2 - 1),
            _ => Status::Jumped(word as usize / 2 - 1),
        }
    }
}

/// A kernel function, split.
#[derive(Clone, Debug)]
pub struct Kernel {
    /// The steps' functions and their callees, without sugar.
    pub module: Module,
    /// The first value of each register that has one before the call.
    pub registers: Vec<Option<Value>>,
    /// For each parameter, its register, unless it is a memory.
    pub parameters: Vec<Option<Register>>,
    /// The buffers and textures that the steps use.
    pub memories: Vec<Memory>,
    /// The memory that each of the module's resources stands for. Two may share one.
    pub bound: FxHashMap<GlobalId, usize>,
    /// What to do, in order but for jumps.
    pub steps: Vec<Step>,
    /// The step that each label stands before.
    pub labels: Vec<usize>,
    /// The loops that were candidates, with those of the callees.
    pub loops: Vec<LoopVerdict>,
    /// The memory that the function returns, if its result is an array that it made.
    pub made_result: Option<usize>,
    /// The size that `@workgroup_size` asks for.
    pub workgroup_size: Option<u32>,
}

impl Kernel {
    /// Whether a memory is an array of one length that the function makes, and that ends with it.
    pub fn is_scratch(&self, memory: usize) -> bool {
        let described = &self.memories[memory];
        described.source == Source::Made && !described.is_list() && self.made_result != Some(memory)
    }
}

/// A loop that was a candidate.
#[derive(Clone, Copy, Debug)]
pub struct LoopVerdict {
    /// The loop.
    pub origin: Origin,
    /// The step that runs it, if it is parallel.
    pub step: Option<usize>,
    /// Whether the compiler added it, to serve the loop or the array at its origin.
    pub is_generated: bool,
}

/// A buffer, texture or sampler.
#[derive(Clone, Debug)]
pub struct Memory {
    /// The author's name for it.
    pub name: Name,
    /// Its type.
    pub ty: Type,
    /// Where it comes from.
    pub source: Source,
    /// For an array without a size, the register of its length.
    pub length: Option<Register>,
    /// Whether the function may write it.
    pub written: bool,
    /// For a list, which is an array that the function pushes to, the register of its capacity.
    pub capacity: Option<Register>,
}

impl Memory {
    /// Whether the function pushes to it.
    pub fn is_list(&self) -> bool {
        self.capacity.is_some()
    }
}

/// Where a memory comes from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    /// The host's argument at this position.
    Parameter(usize),
    /// The host's binding for a resource of the program.
    Binding(GlobalId),
    /// [`Step::Make`] makes it.
    Made,
    /// A register that a parallel loop's iterations write parts of. It is a buffer for that loop.
    Variable(Register),
    /// A struct of the registers that a parallel loop reads.
    Arguments(Vec<Register>),
    /// One `u32` for each iteration of a loop that pushes.
    Offsets,
    /// A `u32` that a guess sets if it gives up on a long loop.
    GaveUp,
}

/// One thing for the driver to do.
#[derive(Clone, Debug)]
pub enum Step {
    /// Calls a function on the host.
    Serial(Routine),
    /// Makes an array.
    Make {
        /// The array.
        memory: usize,
        /// The register of its length, if it is not empty. Its elements are zeros.
        length: Option<Register>,
    },
    /// Runs the iterations of a loop.
    Parallel(Box<ParallelLoop>),
    /// Sorts an array stably. Its elements are whole words.
    Sort {
        /// The memory with a `u32` for each element, which is left in any state.
        keys: usize,
        /// The memory of the array. If that is the last field of a struct, the others stay.
        list: usize,
    },
    /// Starts the steps that prepare a rewritten loop. If one of them traps or needs too much memory,
    /// or the loop is better not run in parallel, the call goes on at a label.
    Attempt {
        /// The loop's step, which ends the attempt.
        parallel: usize,
        /// The loop as it is written.
        otherwise: Label,
    },
    /// Goes on at a label.
    Jump(Label),
    /// Goes on at a label, unless a register is true.
    JumpUnless(Register, Label),
    /// Starts a trip of a loop on the host, whose parallel loops may turn out to be too small to pay.
    Trip {
        /// Runs the remaining trips with nothing in parallel, to the same result.
        in_order: Routine,
        /// What follows the loop.
        end: Label,
    },
}

/// A function that takes registers, and returns a struct of their new values.
#[derive(Clone, Debug)]
pub struct Routine {
    /// The function.
    pub function: FuncId,
    /// The register of each parameter.
    pub inputs: Vec<Register>,
    /// The register of each field of the result.
    pub outputs: Vec<Register>,
    /// Its pushes. It is lent the whole capacity of their lists.
    pub pushes: Vec<Push>,
    /// The memories that it changes other than by pushing, which a second run must find as they were.
    pub changes: Vec<usize>,
    /// Whether it is soon over and only computes, so that a device can run it where the data is.
    pub is_brief: bool,
}

/// A `push` in the source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Push {
    /// The list, as a position in [`Kernel::memories`].
    pub memory: usize,
    /// The call.
    pub origin: Origin,
}

/// A loop whose iterations are independent.
#[derive(Clone, Debug)]
pub struct ParallelLoop {
    /// The loop.
    pub origin: Origin,
    /// The stem of the names of its functions, such as `blur_loop0`.
    pub name: Name,
    /// The name of its counter, if the author wrote one.
    pub counter: Option<Name>,
    /// How its counter moves.
    pub stepping: Stepping,
    /// The registers of the counter's start and of its bound.
    pub ends: [Register; 2],
    /// The expressions of the two.
    pub end_origins: [Origin; 2],
    /// One iteration, as the tiers' `Job::Loop` takes it.
    pub iteration: FuncId,
    /// Whether an iteration holds a loop that may be long.
    pub is_heavy: bool,
    /// Whether running it as it is written gives the same bits.
    pub is_exact: bool,
    /// The register and the operator of each reduction.
    pub reductions: Vec<(Register, Combine)>,
    /// What it pushes, if anything.
    pub pushes: Option<Pushes>,
    /// How to find out whether running it in parallel would show, if it could.
    pub guess: Option<Guess>,
    /// What must be found out before its iterations run.
    pub rehearsal: Option<Rehearsal>,
    /// The loop as it is written, for when a guess will not do, an iteration leaves it, or a list of the host's is full.
    pub in_order: Option<Routine>,
    /// Another way to run it, if it is a perfect nest.
    pub grid: Option<Grid>,
    /// The memories of [`Source::Arguments`] and [`Source::Variable`] to fill before it runs.
    pub lent: Vec<usize>,
    /// Its ranges and indices.
    pub geometry: Geometry,
    /// The register of each invariant of the geometry, where one holds it.
    pub invariants: Vec<Option<Register>>,
    /// Computes the invariants that can trap. If it does, the iterations run in order.
    pub measure: Option<Routine>,
}

/// For a loop whose iterations evaluate operands that TypeScript skips once it has its answer.
#[derive(Clone, Debug)]
pub struct Guess {
    /// What those operands may do.
    pub hazards: Hazards,
    /// An iteration that pushes nothing and always ends. If it neither traps nor gives up, the
    /// guess is right.
    pub trial: FuncId,
    /// The memory of [`Source::GaveUp`], if the trial can.
    pub gave_up: Option<usize>,
}

/// What a run of a loop's iterations is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// Each stores what it adds to the running totals.
    Count,
    /// Each claims the elements that it will write, or says whether it leaves the loop.
    Claim,
    /// They do what the loop does.
    Run,
}

/// The runs of a loop's iterations that come before the real one. Their events, traps and reductions are ignored.
#[derive(Clone, Debug)]
pub struct Rehearsal {
    /// The register of the [`Phase`], as a `u32`.
    pub phase: Register,
    /// The memories that they write, and must be given copies of.
    pub copied: Vec<usize>,
    /// The running totals, which need [`Phase::Count`].
    pub scans: Vec<Scan>,
    /// The memories in which [`Phase::Count`] leaves a key for each iteration. Each key is then
    /// replaced by the number of equal ones before it.
    pub tickets: Vec<usize>,
    /// The iteration of a loop that does nothing but plain work with one running total. It takes the
    /// trip, the phase and its own share, so a device can run both phases with no array of shares.
    pub fused: Option<FuncId>,
    /// Whether it writes at shared indices, which needs [`Phase::Claim`].
    pub claims: bool,
    /// For a loop that may leave early, the reduction that gives the first iteration to do so, or
    /// `u32::MAX`. That needs [`Phase::Claim`]. The iterations before it then run, and the rest in order.
    pub stop: Option<usize>,
}

/// A running total. After the count, each share is replaced by the total before it.
#[derive(Clone, Copy, Debug)]
pub struct Scan {
    /// The total.
    pub total: Register,
    /// The memory with a share for each iteration.
    pub shares: usize,
    /// The operator.
    pub combine: Combine,
}

/// How a parallel loop pushes in sequential order: it counts, scans, then stores.
#[derive(Clone, Debug)]
pub struct Pushes {
    /// Like the iteration, but it adds up its pushes in zeroed offsets. It is run on copies of all
    /// else that it writes, and its events, traps and reductions are ignored.
    pub count: FuncId,
    /// Each array, with its offsets. The iteration needs each count replaced by the array's length
    /// plus all the counts before it.
    pub arrays: Vec<[usize; 2]>,
}

/// A perfect nest of two or three loops.
#[derive(Clone, Debug)]
pub struct Grid {
    /// The innermost body. It takes the trip number of each loop as a `u32`, outermost first.
    pub cell: FuncId,
    /// A compute entry that runs one cell in each workgroup, with the innermost loop along x.
    pub entry: FuncId,
}
