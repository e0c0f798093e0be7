//! An export's jobs and inputs, with the code that each tier has compiled for it.

use std::sync::{Arc, Mutex, OnceLock};

use rustc_hash::FxHashMap;
use typeshade_ir::*;
use typeshade_oracle::Oracle;
use typeshade_passes::draw;
use typeshade_passes::kernel::{self, Kernel, Source};
use typeshade_runtime::{Counter, Executor, Outcome, Pace};

use crate::geometry::{Feeder, Geometry};
use crate::input::{Target, input_kind};
use crate::memory::Memory;
use crate::reuse::Reuse;
use crate::uses::Use;
use crate::{CallError, CallableKind, Input, InputKind, Tier};

/// The choices of a compilation that running it needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Settings {
    /// Whether core type inference removes the checks that cannot fail (Rule 11.20).
    pub core_type_inference: bool,
    /// What an index out of range does (Rule 11.21).
    pub out_of_range: OutOfRange,
    /// Whether a GPU gives the CPU's bits for operations on `f32` (Rule 11.24).
    pub exact: bool,
}

pub(crate) struct Prepared {
    pub name: Name,
    pub kind: CallableKind,
    pub inputs: Vec<Input>,
    pub function: Arc<Function>,
    pub settings: Settings,
    /// What it reaches as the author wrote it, in whose terms a trap is explained.
    pub written: Arc<Module>,
    /// What the oracle runs.
    pub reference: Module,
    /// What the other tiers run.
    #[cfg(any(feature = "jit", feature = "gpu"))]
    pub module: Module,
    pub kernel: Option<Kernel>,
    pub geometry: Option<Geometry>,
    pub memory_count: usize,
    /// What each function that can be a job needs.
    pub uses: FxHashMap<FuncId, Vec<Use>>,
    oracle: OnceLock<Oracle>,
    #[cfg(feature = "jit")]
    jit: OnceLock<typeshade_jit::Jit>,
    #[cfg(feature = "jit")]
    /// For the paces other than side by side.
    slower_jits: [OnceLock<typeshade_jit::Jit>; 2],
    /// The serial steps that need no job, once they have run.
    #[cfg(feature = "jit")]
    brief_calls: FxHashMap<FuncId, OnceLock<Option<typeshade_jit::PreparedCall>>>,
    #[cfg(feature = "jit")]
    history: Option<typeshade_jit::History>,
    /// The arrays that the last call made, by their positions, for the next to make its own in.
    pub scratch: Mutex<FxHashMap<usize, Memory<'static>>>,
    #[cfg(feature = "gpu")]
    pub compiled: crate::compiled::Compiled,
}

/// The code of an export.
pub(crate) struct Parts {
    pub written: Module,
    pub kernel: Option<Kernel>,
    pub geometry: Option<Geometry>,
    pub reference: Module,
    pub module: Module,
}

impl Parts {
    pub fn new(
        raw: &Module,
        desugared: &Module,
        function: &Arc<Function>,
        reuse: Option<&Reuse>,
    ) -> Parts {
        let mut parts = Parts::of_functions(raw, desugared, &[function.id()]);
        if function.is_kernel() {
            let kernel = match reuse {
                Some(reuse) => (reuse.split)(raw, function),
                None => kernel::split(raw, function),
            };
            (parts.reference, parts.module) = (kernel.module.clone(), kernel.module.clone());
            parts.kernel = Some(kernel);
        } else if is_vertex(function) {
            for module in [&mut parts.reference, &mut parts.module] {
                Arc::make_mut(&mut module.functions[&function.id()]).role = Role::Plain;
            }
        }
        parts
    }

    /// All that some functions reach, as it is.
    pub fn of_functions(raw: &Module, desugared: &Module, roots: &[FuncId]) -> Parts {
        let written = raw.restricted_to(roots.iter().copied());
        let mut module = written.clone();
        // Removing sugar gives a function no new callee.
        for (id, function) in &mut module.functions {
            *function = desugared.functions.get(id).unwrap_or(function).clone();
        }
        Parts { reference: written.clone(), written, kernel: None, geometry: None, module }
    }

    /// The code of a fragment entry and a vertex entry.
    pub fn of_pair(
        raw: &Module,
        desugared: &Module,
        [vertex, fragment]: [&Function; 2],
        feeder: Feeder,
    ) -> Result<Parts, CallError> {
        draw::check_pair(vertex, fragment).map_err(CallError::Unsupported)?;
        let [Some(own), Some(entry)] = [vertex.entry(), fragment.entry()] else {
            unreachable!("they are entries")
        };
        let attributes =
            Vec::from_iter(own.varyings().map(|it| draw::attribute_name(raw, vertex, it)));
        let is_known = |name: &Name| {
            attributes.contains(name) || vertex.signature.params.iter().any(|it| it.name == *name)
        };
        if let Some(stray) = feeder.per_instance.iter().find(|name| !is_known(name)) {
            let known: String = attributes.iter().map(|name| format!(" `{name}`")).collect();
            let problem = format!(
                "`{}` has no such attribute; it has{}",
                feeder.vertex,
                if known.is_empty() { " none" } else { &known }
            );
            return Err(CallError::input(stray, problem));
        }
        let mut parts = Parts::of_functions(raw, desugared, &[vertex.id(), fragment.id()]);
        let [stage, _] = [&mut parts.reference, &mut parts.module]
            .map(|module| draw::add_vertex_stage(module, vertex.id(), entry, &feeder.per_instance));
        Ok(Parts { geometry: Some(Geometry { feeder, stage }), ..parts })
    }
}

pub(crate) fn is_vertex(function: &Function) -> bool {
    function.entry().is_some_and(|entry| entry.stage == Stage::Vertex)
}

impl Prepared {
    pub fn new(
        raw: &Module,
        Parts { written, kernel, geometry, reference, module }: Parts,
        settings: Settings,
        name: &str,
        kind_of_export: CallableKind,
        function: &Arc<Function>,
        #[cfg_attr(not(feature = "jit"), expect(unused_variables))] reuse: Option<&Reuse>,
    ) -> Prepared {
        let mut bound = kernel.as_ref().map(|kernel| kernel.bound.clone()).unwrap_or_default();
        let mut memory_count = kernel.as_ref().map_or(0, |kernel| kernel.memories.len());
        let mut inputs = parameters(function, kernel.as_ref());
        let mut reached = raw.globals_reached(function);
        if let Some(geometry @ Geometry { stage, .. }) = &geometry {
            bound
                .extend([(stage.counts.id, Geometry::COUNTS), (stage.output.id, Geometry::OUTPUT)]);
            memory_count = Geometry::MEMORIES;
            let mut own = reference.globals_reached(reference.function(stage.entry));
            own.retain(|it| {
                !bound.contains_key(&it.global.id)
                    && reached.iter().all(|other| other.global.id != it.global.id)
            });
            reached.extend(own);
            // An attribute takes the first argument of its name.
            reached.sort_by_key(|it| geometry.steps_with_instance(&it.global).is_none());
        }
        for Declared { global, writable, .. } in reached {
            let kind = match geometry.as_ref().and_then(|it| it.steps_with_instance(global)) {
                Some(true) => InputKind::InstanceAttribute,
                Some(false) => InputKind::Attribute,
                None if let Some(kind) = input_kind(global) => kind,
                None => continue,
            };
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
                is_output: written || *writable && kind_of_export != CallableKind::Fragment,
                pushed: false,
                target: Target::Memory(memory),
            });
        }
        inputs.extend(geometry.as_ref().map(|_| Geometry::indices(&inputs)));
        let uses_of = |job: &Arc<Function>| (job.id(), Use::all_of(&module, job, &bound));
        let is_job = |job: &&Arc<Function>| {
            job.id() == function.id() || !raw.functions.contains_key(&job.id())
        };
        Prepared {
            name: name.into(),
            kind: kind_of_export,
            inputs,
            function: function.clone(),
            settings,
            uses: module.functions.values().filter(is_job).map(uses_of).collect(),
            written: Arc::new(written),
            reference,
            #[cfg(feature = "jit")]
            brief_calls: module
                .functions
                .values()
                .filter(is_job)
                .map(|job| (job.id(), OnceLock::new()))
                .collect(),
            #[cfg(any(feature = "jit", feature = "gpu"))]
            module,
            kernel,
            geometry,
            memory_count,
            oracle: OnceLock::new(),
            #[cfg(feature = "jit")]
            jit: OnceLock::new(),
            #[cfg(feature = "jit")]
            slower_jits: Default::default(),
            scratch: Mutex::default(),
            #[cfg(feature = "jit")]
            history: reuse.map(|reuse| reuse.history(raw, name)),
            #[cfg(feature = "gpu")]
            compiled: Default::default(),
        }
    }

    /// The outcome of a loop's job, with any trap explained.
    pub fn explained(&self, outcome: Outcome, counter: Option<Counter>) -> Outcome {
        Outcome {
            trap: outcome.trap.map(|trap| trap.explained(&self.written, counter.as_ref())),
            ..outcome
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
            let options = self.jit_options();
            let module = self.module.clone();
            match &self.history {
                Some(history) => typeshade_jit::Jit::with_history(module, options, history.clone()),
                None => typeshade_jit::Jit::new(module, options),
            }
        })
    }

    /// A job's function as a plain call, if it only computes and soon ends.
    #[cfg(feature = "jit")]
    pub fn brief_call(&self, job: FuncId) -> Option<&typeshade_jit::PreparedCall> {
        let prepare = || {
            let logs = self.effects(job).flags.contains(Effect::LOGS);
            self.jit().prepare(job).ok().filter(|call| !logs && call.is_brief())
        };
        self.brief_calls[&job].get_or_init(prepare).as_ref()
    }

    #[cfg(feature = "jit")]
    fn jit_options(&self) -> typeshade_jit::JitOptions {
        typeshade_jit::JitOptions {
            core_type_inference: self.settings.core_type_inference,
            out_of_range: self.settings.out_of_range,
            ..Default::default()
        }
    }

    /// The executor of a tier that works on host memory.
    pub fn executor(&self, tier: Tier, pace: Pace) -> Result<&dyn Executor, CallError> {
        match (tier, pace) {
            (Tier::Oracle, _) => Ok(self.oracle()),
            #[cfg(feature = "jit")]
            (Tier::Cpu, Pace::SideBySide) => Ok(self.jit()),
            #[cfg(feature = "jit")]
            (Tier::Cpu, _) => {
                let options = typeshade_jit::JitOptions { pace, ..self.jit_options() };
                Ok(self.slower_jits[usize::from(pace == Pace::InOrder)]
                    .get_or_init(|| typeshade_jit::Jit::new(self.module.clone(), options)))
            }
            _ => Err(CallError::Unsupported(format!(
                "the `{tier}` tier is not built in; enable the `jit` feature of `typeshade`"
            ))),
        }
    }
}

fn parameters(function: &Function, kernel: Option<&Kernel>) -> Vec<Input> {
    let params = if function.entry().is_some() && !is_vertex(function) {
        &[][..]
    } else {
        &function.signature.params
    };
    let is_builtin = |position: usize| {
        let inputs = function.entry().into_iter().flat_map(|entry| &entry.inputs);
        let mut own = inputs.filter(|input| input.param as usize == position).peekable();
        own.peek().is_some() && own.all(|input| matches!(input.io, Io::Builtin { .. }))
    };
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
            kind: if is_builtin(position) { InputKind::Builtin } else { InputKind::Parameter },
            written,
            is_output: written,
            pushed: lent.is_some_and(|(_, memory)| memory.is_list()),
            target: lent.map_or(Target::Value(register), |(memory, _)| Target::Memory(memory)),
        }
    };
    let mut inputs: Vec<_> = params.iter().enumerate().map(input).collect();
    let outputs: Vec<Name> = inputs
        .iter()
        .filter(|input| input.is_output)
        .filter_map(|input| Some(input.owner()?.into()))
        .collect();
    for input in &mut inputs {
        input.is_output |= outputs.iter().any(|owner| input.owner() == Some(owner));
    }
    inputs
}
