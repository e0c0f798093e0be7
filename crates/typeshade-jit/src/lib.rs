//! Runs TypeShade as generated SIMD machine code on all cores.
//!
//! A job goes through four steps, each in its own module:
//!
//! 1. `lower` inlines calls and splits values into lanes, spending the tags of core type inference.
//! 2. `shape` finds the values that are the same, or evenly spaced, across a batch of invocations.
//! 3. `emit` writes Cranelift IR that runs a batch under a mask.
//! 4. `drive` binds the host's memory in place and spreads the batches over rayon's threads.
//!
//! Results, events and traps are those of the oracle, bit for bit (Rule 11.22).
//!
//! # Why generated code stays inside its memory
//!
//! - It is made only from a [`Verified`] module. So every offset is the sum of true field offsets
//!   and of strides times indices, and the only tags are those that `lower` has just inferred.
//! - An index is checked, or proved in range from values that no other thread can change.
//! - What is proved of an entry's inputs holds, as `Job::validate` lets only a dispatch or a draw
//!   run an entry.
//! - `bind` gives each slot a borrowed slice of words that is as long as its type, and a mutable
//!   one if any instruction stores to it.
//!
//! Invocations may race on a written buffer. Generated code then sees some mixture of whole words,
//! and Rust touches such a buffer only atomically until the job is over.

#![expect(unsafe_code, reason = "generated code is called, and calls back, through raw pointers")]

mod bind;
mod compile;
mod crew;
mod drive;
mod emit;
mod graph;
mod host;
mod lower;
mod mode;
mod prepared;
mod reduce;
mod routines;
mod shape;
mod simplify;
mod ssa;
mod width;
mod worker;

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

pub use prepared::PreparedCall;
use rustc_hash::FxHashMap;
use typeshade_ir::*;
use typeshade_runtime::tree::Tree;
use typeshade_runtime::{
    Bindings, Executor, Job, OutOfRange, Outcome, RunError, RunOptions, Verified, validate,
};

use crate::compile::Compiled;
use crate::mode::Mode;

/// The most bytes of atomics that each thread gets a copy of, so that its additions need no lock.
const TALLY_LIMIT: usize = 1 << 18;

/// How many invocations run side by side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "each is named after its number")]
pub enum Lanes {
    One = 1,
    Four = 4,
    Eight = 8,
    Sixteen = 16,
}

/// Choices that change the generated code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct JitOptions {
    /// Whether checks and guards are dropped where they are proved needless (Rule 11.20).
    pub core_type_inference: bool,
    /// What an index out of range does (Rule 11.21).
    pub out_of_range: OutOfRange,
    /// The width of a batch, if it is not to be chosen for each job.
    pub lanes: Option<Lanes>,
}

impl Default for JitOptions {
    fn default() -> Self {
        Self { core_type_inference: true, out_of_range: OutOfRange::Trap, lanes: None }
    }
}

/// What the code of a job came out as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Statistics {
    /// The invocations that run side by side.
    pub lanes: usize,
    /// The range checks that are left.
    pub checks: usize,
    /// The integer divisions that guard their divisor.
    pub guards: usize,
    /// The size of the machine code.
    pub code_bytes: usize,
}

type Cached = Arc<OnceLock<Result<Arc<Compiled>, RunError>>>;

/// Generates, keeps and runs the code of one module. Dropping it frees the code.
pub struct Jit {
    module: Result<Verified, RunError>,
    options: JitOptions,
    /// By function, mode, and whether atomics may be tallied.
    cache: Mutex<FxHashMap<(FuncId, Mode, bool), Cached>>,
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
        let module = Verified::new(module, Sugar::Removed).map_err(RunError::Invalid);
        Jit { module, options, cache: Mutex::default() }
    }

    fn module(&self) -> Result<&Verified, RunError> {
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
        PreparedCall::new(self.code(function, Mode::Call, false)?, &function.signature)
            .ok_or_else(refusal)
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
        let mode = match job {
            Job::Call { .. } => return self.code(function, Mode::Call, false),
            Job::Loop { reductions, .. } => Mode::Loop(
                Tree::for_each_lane(reductions).iter().map(|tree| tree.identity).collect(),
            ),
            Job::Draw { .. } if flags.contains(Effect::DERIVATIVES) => Mode::Quads,
            Job::Draw { .. } => Mode::Pixels,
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
        self.code(function, mode, flags.contains(Effect::ATOMICS) && bindings.iter().all(is_small))
    }

    fn code(
        &self,
        function: &Arc<Function>,
        mode: Mode,
        may_tally: bool,
    ) -> Result<Arc<Compiled>, RunError> {
        let mut cache = self.cache.lock().unwrap_or_else(PoisonError::into_inner);
        let cached = cache.entry((function.id(), mode.clone(), may_tally)).or_default().clone();
        drop(cache);
        // Cranelift recurses, and callers may have small stacks.
        let compile = || {
            stacker::maybe_grow(4 << 20, 16 << 20, || {
                compile::compile(self.module()?, &self.options, function, mode, may_tally)
            })
        };
        cached.get_or_init(|| compile().map(Arc::new)).clone()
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
        // SAFETY: the job was just validated, and the code is its own.
        unsafe { drive::run(&compiled, function, job, bindings, options) }
    }
}

/// The struct whose fields are a function's parameters.
fn arguments_type(signature: &Signature) -> Type {
    let fields =
        signature.params.iter().map(|param| Field::new(param.name.clone(), param.ty.clone()));
    Type::Struct(StructType::new(
        StructId::generated("arguments"),
        Name::default(),
        Name::default(),
        fields.collect(),
    ))
}
