//! Runs TypeShade as generated SIMD machine code on all cores.
//!
//! A job goes through five steps, each in its own module:
//!
//! 1. `lower` inlines calls and splits values into lanes, spending the tags of core type inference.
//! 2. `shape` finds the values that are the same, or evenly spaced, across a batch of invocations.
//! 3. `emit` writes the `vector` operations that run a batch under a mask.
//! 4. `x86` or `portable` makes machine code of them. In WebAssembly, `wasm` makes a module.
//! 5. `drive` binds the host's memory in place and spreads the batches over rayon's threads.
//!
//! Results, events and traps are those of the oracle, bit for bit (Rule 11.22).
//!
//! A job's code is cut into *units*, each one machine function. With a [`History`], `build` takes
//! the first four steps only for the units that an edit has changed. Once a job has run for a
//! while, `tuning` takes steps 2 to 4 again, on what `refine` makes of it for the call's strides.
//!
//! # Why generated code stays inside its memory
//!
//! - It is made only from a [`Verified`] module. So every offset is the sum of true field offsets
//!   and of strides times indices, and the only tags are those that `lower` has just inferred.
//! - A unit is kept from an earlier module only if all that it was made from is equal in this one.
//! - An index is checked, or proved in range from values that no other thread can change.
//! - Fast code drops a check only under a test of its whole range, and runs only for the strides
//!   that it was made for. Where it loads more words than a lane asks for, it tests those too.
//! - A texel's position is clamped to the sizes of a validated texture, and code is kept by format.
//! - A fragment's pixel and triangle are masked to the sizes of a tile, whose memory is lent whole.
//! - What is proved of an entry's inputs holds, as `Job::validate` lets only a dispatch or a draw
//!   run an entry.
//! - `bind` gives each slot a borrowed slice that is as long and as aligned as its type needs, and
//!   a mutable one if any instruction stores to it.
//!
//! Invocations may race on a written buffer. Generated code then sees some mixture of whole lanes,
//! and Rust touches such a buffer only atomically until the job is over.

#![expect(unsafe_code, reason = "generated code is called, and calls back, through raw pointers")]

mod backend;
mod bind;
mod buffer;
mod build;
mod clock;
#[cfg(not(target_arch = "wasm32"))]
mod code_memory;
mod compile;
mod context;
#[cfg_attr(target_arch = "wasm32", path = "solo.rs")]
mod crew;
mod drive;
mod emit;
#[cfg(target_arch = "wasm32")]
mod engine;
mod fast;
#[cfg(target_arch = "wasm32")]
mod folds;
mod footprint;
mod graph;
mod handles;
mod host;
mod lower;
#[cfg(not(target_arch = "wasm32"))]
mod machine;
mod mode;
mod options;
mod pieces;
#[cfg(not(target_arch = "wasm32"))]
mod portable;
mod prepared;
mod reduce;
mod refine;
mod routines;
mod shape;
mod simplify;
mod spread;
mod ssa;
#[cfg(not(target_arch = "wasm32"))]
mod symbols;
mod target;
mod thread;
mod tuning;
mod vector;
#[cfg(target_arch = "wasm32")]
mod wasm;
mod width;
mod worker;
#[cfg(not(target_arch = "wasm32"))]
mod x86;

use std::sync::{Arc, Mutex, OnceLock};

pub use crew::clear;
pub use options::{JitOptions, Lanes, Statistics};
pub use prepared::PreparedCall;
use rustc_hash::FxHashMap;
pub use target::InstructionSet;
pub use thread::threads;
use typeshade_ir::*;
pub use typeshade_runtime::Pace;
use typeshade_runtime::draw::Shading;
use typeshade_runtime::tree::Tree;
use typeshade_runtime::{
    Bindings, Executor, Job, Outcome, RunError, RunOptions, Verified, validate,
};

use crate::build::{Atomics, Build, Task};
use crate::compile::Compiled;
use crate::handles::Handles;
use crate::mode::Mode;
use crate::thread::{HAS_THREADS, lock, with_compiler_stack};

/// The most bytes of atomics that each thread gets a copy of, so that its additions need no lock.
const TALLY_LIMIT: usize = 1 << 18;

/// What tells apart the versions of a function's code.
type Variant = (FuncId, Mode, Atomics, Handles);

type Builds = FxHashMap<Variant, Build>;

/// The code that a [`Jit`] has generated, for the next version of its module to start from.
#[derive(Clone, Default)]
pub struct History(Arc<Mutex<Builds>>);

impl std::fmt::Debug for History {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("History").finish_non_exhaustive()
    }
}

type Cached = Arc<OnceLock<Result<Arc<Compiled>, RunError>>>;

/// Generates, keeps and runs the code of one module. Dropping it frees the code.
pub struct Jit {
    module: Result<Arc<Verified>, RunError>,
    options: JitOptions,
    cache: Mutex<FxHashMap<Variant, Cached>>,
    /// What the version before generated, until this one has used it.
    inherited: Mutex<Builds>,
    history: Option<History>,
}

impl std::fmt::Debug for Jit {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Jit").field("options", &self.options).finish_non_exhaustive()
    }
}

impl Jit {
    /// A tier for a desugared module. Code is generated when a job first needs it.
    ///
    /// The module is checked, and its tags are ignored. If it is not valid, every job fails with
    /// [`RunError::Invalid`].
    pub fn new(module: Module, options: JitOptions) -> Jit {
        Jit { history: None, ..Jit::with_history(module, options, History::default()) }
    }

    /// As [`Jit::new`], but it starts from the code in a history, whatever module that was for, and
    /// leaves its own there. No result, event or trap depends on it.
    pub fn with_history(module: Module, options: JitOptions, history: History) -> Jit {
        let inherited = std::mem::take(&mut *lock(&history.0));
        let verified = match inherited.values().next() {
            Some(earlier) => earlier.module().edited(module),
            None => Verified::new(module, Sugar::Removed),
        };
        Jit {
            module: verified.map(Arc::new).map_err(RunError::Invalid),
            options,
            cache: Mutex::default(),
            inherited: Mutex::new(inherited),
            history: Some(history),
        }
    }

    fn module(&self) -> Result<&Arc<Verified>, RunError> {
        self.module.as_ref().map_err(RunError::clone)
    }

    /// Generates the code of a job, unless it is there already, without running it.
    pub fn compile(&self, job: &Job<'_>, bindings: &Bindings<'_>) -> Result<Statistics, RunError> {
        let function = job.validate(self.module()?, bindings)?;
        Ok(self.code_for(function, job, bindings)?.statistics)
    }

    /// The fast way to call a function whose parameters are values and that reaches no resource.
    pub fn prepare(&self, function: FuncId) -> Result<PreparedCall, RunError> {
        let refusal = || {
            RunError::Unsupported("only a function of its value parameters can be prepared".into())
        };
        let function = self
            .module()?
            .functions
            .get(&function)
            .filter(|it| validate::is_callable(it))
            .ok_or_else(refusal)?;
        // The code of a texture builtin depends on what is bound.
        let reached = self.module()?.globals_reached(function);
        if reached.iter().any(|declared| declared.global.is_resource()) {
            return Err(refusal());
        }
        let compiled = self.code(function, Mode::Call, Atomics::Shared, Handles::default())?;
        PreparedCall::new(compiled, &function.signature).ok_or_else(refusal)
    }

    fn code_for(
        &self,
        function: &Arc<Function>,
        job: &Job<'_>,
        bindings: &Bindings<'_>,
    ) -> Result<Arc<Compiled>, RunError> {
        let module = self.module()?;
        let Effects { flags, uses, .. } = &function.signature.effects;
        let mut reached =
            uses.iter().filter_map(|id| module.globals.get(&id)).map(|declared| &declared.global);
        let handles = Handles::of(function, bindings);
        let mode = match job {
            Job::Call { .. } => return self.code(function, Mode::Call, Atomics::Shared, handles),
            Job::Loop { reductions, .. } => Mode::Loop(
                Tree::for_each_lane(reductions).iter().map(|tree| tree.identity).collect(),
            ),
            Job::Draw { pass, .. } => {
                let in_quads = handles.need_quads(module, function);
                Mode::Draw(Arc::new(Shading::new(pass, module, function, in_quads)))
            }
            Job::Dispatch { .. } => {
                let size = validate::workgroup_size(function, bindings);
                let shares = flags.contains(Effect::BARRIER)
                    || reached.any(|global| matches!(global.kind, GlobalKind::Workgroup { .. }));
                if shares { Mode::Workgroups(size) } else { Mode::Rows(size) }
            }
        };
        let is_small = |(id, resource): &(GlobalId, typeshade_runtime::Resource<'_>)| {
            let atomic = uses.contains(*id)
                && module
                    .globals
                    .get(id)
                    .is_some_and(|it| it.global.ty.contents().contains(Contents::ATOMIC));
            !atomic || resource.bytes().is_none_or(|bytes| bytes.len() <= TALLY_LIMIT)
        };
        let may_tally = HAS_THREADS
            && self.options.pace == Pace::SideBySide
            && flags.contains(Effect::ATOMICS)
            && bindings.iter().all(is_small);
        let atomics = if may_tally { Atomics::Tallied } else { Atomics::Shared };
        self.code(function, mode, atomics, handles)
    }

    fn code(
        &self,
        function: &Arc<Function>,
        mode: Mode,
        atomics: Atomics,
        handles: Handles,
    ) -> Result<Arc<Compiled>, RunError> {
        let variant = (function.id(), mode, atomics, handles);
        if let Some(compiled) = lock(&self.cache).get(&variant).and_then(|cached| cached.get()) {
            return compiled.clone();
        }
        let cached = lock(&self.cache).entry(variant.clone()).or_default().clone();
        let (_, mode, _, handles) = variant.clone();
        let compile = || {
            let task = Task {
                module: self.module()?,
                options: self.options,
                function,
                mode: &mode,
                atomics,
                handles: &handles,
            };
            let earlier = lock(&self.inherited).remove(&variant);
            let (build, compiled) = build::build(&task, earlier)?;
            if let Some(history) = &self.history {
                lock(&history.0).insert(variant, build);
            }
            Ok(Arc::new(compiled))
        };
        cached.get_or_init(|| with_compiler_stack(compile)).clone()
    }
}

impl Executor for Jit {
    fn run(
        &self,
        job: Job<'_>,
        bindings: &mut Bindings<'_>,
        options: &RunOptions,
    ) -> Result<Outcome, RunError> {
        let function = job.validate(self.module()?, bindings)?;
        let compiled = self.code_for(function, &job, bindings)?;
        let threads = if self.options.pace == Pace::SideBySide { threads() } else { 1 };
        // SAFETY: the job was just validated, and the code is its own. Code for one thread gets one.
        unsafe { drive::run(&compiled, function, job, bindings, options, threads) }
    }
}
