//! A kernel function as steps that a driver can run on any tier.

use rustc_hash::FxHashMap;
use typeshade_ir::*;

use super::counted::Stepping;
use super::geometry::Geometry;
use super::skipping::Hazards;

/// A value that the driver keeps between steps, as a position in [`Kernel::registers`].
pub type Register = usize;

/// The register in which each serial step leaves its [`Status`].
pub const STATUS: Register = 0;

/// The register of the function's result.
pub const RESULT: Register = 1;

/// The size along x of a workgroup of [`Grid::entry`].
pub const GRID_WORKGROUP: u32 = 64;

/// How a serial step ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// The next step follows.
    Finished,
    /// The function returned.
    Returned,
    /// This one of [`Routine::pushes`] found its list full.
    Full(usize),
}

impl Status {
    /// As the `u32` that [`STATUS`] holds.
    pub fn word(self) -> u32 {
        match self {
            Status::Finished => 0,
            Status::Returned => 1,
            Status::Full(push) => 2 + push as u32,
        }
    }

    /// The reverse of [`Status::word`].
    pub fn from_word(word: u32) -> Status {
        match word {
            0 => Status::Finished,
            1 => Status::Returned,
            _ => Status::Full(word as usize - 2),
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
    /// What to do, in order.
    pub steps: Vec<Step>,
    /// The function's top-level loops.
    pub loops: Vec<LoopVerdict>,
    /// The memory that the function returns, if its result is an array that it made.
    pub made_result: Option<usize>,
    /// The size that `@workgroup_size` asks for.
    pub workgroup_size: Option<u32>,
}

/// A top-level loop.
#[derive(Clone, Copy, Debug)]
pub struct LoopVerdict {
    /// The loop.
    pub origin: Origin,
    /// Whether its iterations are proved independent.
    pub parallel: bool,
    /// The step that runs it.
    pub step: usize,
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
        /// The registers of its length and of the value of every element, if it is not empty.
        contents: Vec<Register>,
    },
    /// Runs the iterations of a loop.
    Parallel(Box<ParallelLoop>),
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
    /// How its counter moves.
    pub stepping: Stepping,
    /// The registers of the counter's start and of its bound.
    pub ends: [Register; 2],
    /// The expressions of the two.
    pub end_origins: [Origin; 2],
    /// One iteration, as the tiers' `Job::Loop` takes it.
    pub iteration: FuncId,
    /// The register and the operator of each reduction.
    pub reductions: Vec<(Register, Combine)>,
    /// What it pushes, if anything.
    pub pushes: Option<Pushes>,
    /// How to find out whether running it in parallel would show, if it could.
    pub guess: Option<Guess>,
    /// The loop as it is written, for when its guess is wrong or a list of the host's is full.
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
    /// A compute entry that runs one cell in each invocation, with the innermost loop along x.
    pub entry: FuncId,
    /// The register from which the entry's arguments take the trips of the innermost loop.
    pub width: Register,
}
