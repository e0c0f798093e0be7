//! An export that a host can run, with the code that has been compiled for it.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;
use typeshade_ir::*;
use typeshade_oracle::Oracle;
use typeshade_passes::kernel::{self, Kernel, Source};
use typeshade_runtime::Executor;

use crate::memory::Memory;
use crate::{Call, CallError, Runtime, Tier};

/// The choices of a compilation that running it needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Settings {
    /// Whether core type inference removes the checks that cannot fail (Rule 11.20).
    pub core_type_inference: bool,
    /// What an index out of range does (Rule 11.21).
    pub out_of_range: OutOfRange,
}

/// What sort of export something is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CallableKind {
    /// A plain function.
    Function,
    /// A kernel function (Rule 8.22).
    Kernel,
    /// A compute entry.
    Compute,
    /// A fragment entry.
    Fragment,
}

impl CallableKind {
    pub(crate) fn of(function: &Function) -> Result<CallableKind, &'static str> {
        let by_value = |param: &Param| param.passing == Passing::Value && param.ty.is_value();
        match function.entry().map(|entry| entry.stage) {
            Some(Stage::Compute) => Ok(CallableKind::Compute),
            Some(Stage::Fragment) => Ok(CallableKind::Fragment),
            Some(Stage::Vertex) => Err("is a vertex entry, which only a render pipeline runs"),
            None if function.is_kernel() => Ok(CallableKind::Kernel),
            None if function.signature.params.iter().all(by_value) => Ok(CallableKind::Function),
            None => Err("takes a reference or a handle, so only shader code can call it"),
        }
    }
}

/// Something that a call takes.
#[derive(Clone, Debug)]
pub struct Input {
    /// Its source name.
    pub name: Name,
    /// Its type.
    pub ty: Type,
    /// What it is to the program.
    pub kind: InputKind,
    /// Whether the call may change it, so that it must be lent mutably.
    pub written: bool,
    /// Whether it is a written parameter or a `read_write` binding.
    pub is_output: bool,
    /// Whether it is an array that a kernel function pushes to.
    pub pushed: bool,
    pub(crate) target: Target,
}

/// What an input is to the program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InputKind {
    /// A parameter.
    Parameter,
    /// A buffer, texture or sampler that the code reaches. A sampler may be left out.
    Binding,
    /// An override that the code reaches. It may be left out.
    Override,
}

/// Where a call puts an input.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Target {
    /// Among a function's arguments, or a kernel function's registers.
    Value(usize),
    Memory(usize),
}

/// A resource or override that a job needs.
pub(crate) struct Use {
    pub global: Arc<Global>,
    pub memory: usize,
    pub written: bool,
}

impl Use {
    /// The elements of its array.
    pub fn length(&self, memories: &[Memory<'_>]) -> u32 {
        let stride = self.global.ty.stride(layout::Rules::Storage).max(1);
        (memories[self.memory].size() / stride as usize) as u32
    }
}

/// An exported function, kernel function or entry. Cloning is cheap, and shares the compiled code.
#[derive(Clone)]
pub struct Callable(pub(crate) Arc<Prepared>);

pub(crate) struct Prepared {
    name: Name,
    kind: CallableKind,
    inputs: Vec<Input>,
    pub function: Arc<Function>,
    pub settings: Settings,
    /// What the oracle runs.
    reference: Module,
    /// What the other tiers run.
    #[cfg(any(feature = "jit", feature = "gpu"))]
    pub module: Module,
    pub kernel: Option<Kernel>,
    pub memory_count: usize,
    /// What each function that can be a job needs.
    pub uses: FxHashMap<FuncId, Vec<Use>>,
    oracle: OnceLock<Oracle>,
    #[cfg(feature = "jit")]
    jit: OnceLock<typeshade_jit::Jit>,
    #[cfg(feature = "gpu")]
    pub compiled: crate::device::Compiled,
}

impl Callable {
    /// Its source name.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// What sort of export it is.
    pub fn kind(&self) -> CallableKind {
        self.0.kind
    }

    /// Its parameters in order, then the bindings and overrides that it reaches.
    pub fn inputs(&self) -> &[Input] {
        &self.0.inputs
    }

    /// The type of a function's result; `void` for an entry.
    pub fn result_type(&self) -> &Type {
        let function = &self.0.function;
        if function.entry().is_some() { &Type::Void } else { &function.signature.result }
    }

    /// Whether it is a fragment entry with inputs from a vertex stage, which no full-screen draw has.
    pub fn has_varyings(&self) -> bool {
        let mut inputs = self.0.function.entry().into_iter().flat_map(|entry| &entry.inputs);
        inputs.any(|input| matches!(input.io, Io::Location { .. }))
    }

    /// Begins a call.
    pub fn call<'a>(&self, runtime: &'a Runtime) -> Call<'a> {
        Call::new(runtime, Ok(self.clone()))
    }

    /// Whether the program has a binding or an override of this name, reached or not.
    pub(crate) fn declares(&self, name: &str) -> bool {
        let mut globals = self.0.reference.globals.values().map(|declared| &declared.global);
        globals.any(|global| global.source_name == name && input_kind(global).is_some())
    }
}

impl std::fmt::Debug for Callable {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Callable").field("name", &self.0.name).finish_non_exhaustive()
    }
}

fn input_kind(global: &Global) -> Option<InputKind> {
    match global.kind {
        GlobalKind::Override(_) => Some(InputKind::Override),
        _ => global.is_resource().then_some(InputKind::Binding),
    }
}

impl Prepared {
    pub fn new(
        raw: &Module,
        desugared: &Module,
        settings: Settings,
        name: &str,
        kind: CallableKind,
        function: &Arc<Function>,
    ) -> Prepared {
        let kernel = function.is_kernel().then(|| kernel::split(raw, function));
        let [reference, module] = match &kernel {
            Some(kernel) => [kernel.module.clone(), kernel.module.clone()],
            None => [raw, desugared].map(|whole| whole.restricted_to([function.id()])),
        };
        let mut bound = kernel.as_ref().map(|kernel| kernel.bound.clone()).unwrap_or_default();
        let mut memory_count = kernel.as_ref().map_or(0, |kernel| kernel.memories.len());
        let mut inputs = parameters(function, kernel.as_ref());
        for Declared { global, writable, .. } in raw.globals_reached(function) {
            let Some(kind) = input_kind(global) else { continue };
            let memory = *bound.entry(global.id).or_insert_with(|| {
                memory_count += 1;
                memory_count - 1
            });
            let written = function.signature.effects.may_write(global);
            inputs.push(Input {
                name: global.source_name.clone(),
                ty: global.ty.clone(),
                kind,
                written,
                is_output: written || *writable,
                pushed: false,
                target: Target::Memory(memory),
            });
        }
        let uses_of = |job: &Arc<Function>| {
            let used = module.globals_reached(job).into_iter().filter_map(
                |Declared { global, .. }| {
                    let written = job.signature.effects.may_write(global);
                    Some(Use { global: global.clone(), memory: *bound.get(&global.id)?, written })
                },
            );
            (job.id(), used.collect())
        };
        let is_job = |job: &&Arc<Function>| {
            job.id() == function.id() || !raw.functions.contains_key(&job.id())
        };
        Prepared {
            name: name.into(),
            kind,
            inputs,
            function: function.clone(),
            settings,
            uses: module.functions.values().filter(is_job).map(uses_of).collect(),
            reference,
            #[cfg(any(feature = "jit", feature = "gpu"))]
            module,
            kernel,
            memory_count,
            oracle: OnceLock::new(),
            #[cfg(feature = "jit")]
            jit: OnceLock::new(),
            #[cfg(feature = "gpu")]
            compiled: Default::default(),
        }
    }

    /// What a job's function may do.
    pub fn effects(&self, job: FuncId) -> &Effects {
        &self.reference.function(job).signature.effects
    }

    pub fn oracle(&self) -> &Oracle {
        self.oracle.get_or_init(|| Oracle::new(self.reference.clone(), self.settings.out_of_range))
    }

    #[cfg(feature = "jit")]
    pub fn jit(&self) -> &typeshade_jit::Jit {
        self.jit.get_or_init(|| {
            let options = typeshade_jit::JitOptions {
                core_type_inference: self.settings.core_type_inference,
                out_of_range: self.settings.out_of_range,
                ..Default::default()
            };
            typeshade_jit::Jit::new(self.module.clone(), options)
        })
    }

    /// The executor of a tier that works on host memory.
    pub fn executor(&self, tier: Tier) -> Result<&dyn Executor, CallError> {
        match tier {
            Tier::Oracle => Ok(self.oracle()),
            #[cfg(feature = "jit")]
            Tier::Cpu => Ok(self.jit()),
            _ => Err(CallError::Unsupported(format!(
                "the `{tier}` tier is not built in; enable the `jit` feature of `typeshade`"
            ))),
        }
    }
}

fn parameters(function: &Function, kernel: Option<&Kernel>) -> Vec<Input> {
    let params = if function.entry().is_some() { &[][..] } else { &function.signature.params };
    let input = |(position, param): (usize, &Param)| {
        let lent = kernel.and_then(|kernel| {
            let mut memories = kernel.memories.iter().enumerate();
            memories.find(|(_, memory)| memory.source == Source::Parameter(position))
        });
        let register = kernel.and_then(|kernel| kernel.parameters[position]).unwrap_or(position);
        let written =
            lent.is_some_and(|(_, memory)| memory.written) || param.ty.is_writable_texture();
        Input {
            name: param.name.clone(),
            ty: param.ty.clone(),
            kind: InputKind::Parameter,
            written,
            is_output: written,
            pushed: lent.is_some_and(|(_, memory)| memory.is_list()),
            target: lent.map_or(Target::Value(register), |(memory, _)| Target::Memory(memory)),
        }
    };
    params.iter().enumerate().map(input).collect()
}
