//! The WGSL of each kernel loop and how to dispatch it, for a host with its own GPU runtime.

use serde::Serialize;
use typeshade_diagnostics::Location;
use typeshade_ir::layout::Rules;
use typeshade_ir::{Function, GlobalKind, Module, Origin};
use typeshade_passes::Exact;
pub use typeshade_passes::device::Purpose;
use typeshade_passes::device::{self, Machine, Occasion, Request, Study};
use typeshade_passes::kernel::{self, Kernel, ParallelLoop, Phase, Rehearsal, Source, Step};
use typeshade_runtime::Combine;

use crate::Program;
use crate::reflect::{TypeLayout, layout};

/// The iterations that a plan's shaders are shaped for. Any other number runs as well.
const EXPECTED_ITERATIONS: u32 = 1 << 24;

/// The loops of a kernel function and its callees. The host does what stands between and around them.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct KernelPlan {
    /// The function's name.
    pub name: String,
    /// Its loops, in order.
    pub loops: Vec<LoopPlan>,
    /// The arrays that it makes, with those that the compiler adds.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub scratch: Vec<String>,
    /// Its control flow, if that is more than its loops one after another.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<StepPlan>,
}

/// One thing for the host to do. A target is a position among the steps.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase", tag = "do")]
#[non_exhaustive]
pub enum StepPlan {
    /// Runs statements of the source. A `break` or `continue` among them leaves for its loop's step.
    Serial,
    /// Makes an array of zeros.
    Make {
        /// Its name.
        array: String,
    },
    /// Runs a parallel loop.
    Dispatch {
        /// Its position among the loops.
        r#loop: usize,
    },
    /// Sorts an array stably.
    Sort {
        /// Its name.
        array: String,
        /// The array of `u32` to sort by.
        keys: String,
    },
    /// Goes on at another step.
    Jump {
        /// That step.
        to: usize,
        /// Whether it does so only if the condition that was just computed is false.
        conditional: bool,
    },
}

/// The runs of a loop's shader before the real one. It reads which it is in from the argument `phase`.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct RehearsalPlan {
    /// The phases to run, in order. The last, 2, is the real one.
    pub phases: Vec<u32>,
    /// The arrays of which the other phases must get copies.
    pub copied: Vec<String>,
    /// The arrays to scan after phase 0, each with its operator.
    pub scans: Vec<(String, &'static str)>,
    /// The arrays in which, after phase 0, each key becomes the number of equal ones before it.
    pub ranks: Vec<String>,
    /// The position of the reduction in which phase 1 leaves the first iteration to leave the loop.
    pub stop: Option<usize>,
}

/// One loop that was a candidate.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct LoopPlan {
    /// Where it starts.
    #[serde(flatten)]
    pub location: Location,
    /// Whether the compiler added it, to serve what stands at its location.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub generated: bool,
    /// How to run it on a GPU, unless it is serial.
    pub parallel: Option<ParallelPlan>,
}

/// The iterations of a parallel loop.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ParallelPlan {
    /// The source text of the counter's first value.
    pub start: String,
    /// The source text of its bound.
    pub bound: String,
    /// What each iteration adds to it.
    pub step: i64,
    /// Whether the loop still runs with the counter at the bound.
    pub inclusive: bool,
    /// The variable and the operator of each reduction, in the order of their fields.
    pub reductions: Vec<(String, &'static str)>,
    /// For a loop that pushes, what counts each iteration's pushes.
    pub count: Option<ShaderPlan>,
    /// For a loop whose iterations must first find out about each other, how they do.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rehearsal: Option<RehearsalPlan>,
    /// What runs the iterations.
    pub shader: ShaderPlan,
}

/// One WGSL module. It keeps WGSL's own rule for indices out of range, and records no events.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ShaderPlan {
    /// The text.
    pub wgsl: String,
    /// The entry that runs the iterations.
    pub entry: EntryPlan,
    /// For a loop with reductions, the entry that folds one level of partials.
    pub fold: Option<EntryPlan>,
    /// The bindings of group 0.
    pub bindings: Vec<BindingPlan>,
}

/// A compute entry of a [`ShaderPlan`].
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct EntryPlan {
    /// Its name in WGSL.
    pub name: String,
    /// The iterations or partials that a workgroup covers. Workgroups may spill from x into y.
    pub per_workgroup: u32,
}

/// A binding of a [`ShaderPlan`].
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct BindingPlan {
    /// Its number.
    pub binding: u32,
    /// The parameter, binding or variable that it stands for, or else a generated name.
    pub name: String,
    /// What to bind.
    pub purpose: Purpose,
    /// `uniform`, `read`, `read_write` or `handle`.
    pub access: &'static str,
    /// The layout of a buffer. The fields of the arguments are named after the function's variables.
    pub layout: TypeLayout,
}

impl Program {
    /// The plan of each exported kernel function.
    pub fn kernel_plans(&self) -> Vec<KernelPlan> {
        let module = self.module();
        let exports = module.exports.iter().map(|(name, id)| (name, module.function(*id)));
        let kernels = exports.filter(|(_, function)| function.is_kernel());
        kernels
            .map(|(name, function)| plan(name, module, function, self.options().lowering().exact))
            .collect()
    }
}

/// The nodes whose source text the plans of a module quote.
pub(super) fn quoted_origins(module: &Module) -> Vec<Origin> {
    let mut origins = Vec::new();
    for function in module.functions.values().filter(|function| function.is_kernel()) {
        for step in &kernel::split(module, function).steps {
            if let Step::Parallel(step) = step {
                origins.extend(step.end_origins);
            }
        }
    }
    origins
}

fn plan(name: &str, module: &Module, function: &Function, exact: Option<Exact>) -> KernelPlan {
    let kernel = kernel::split(module, function);
    let plan = |verdict: &kernel::LoopVerdict| LoopPlan {
        location: module.sources.locate(verdict.origin).unwrap_or_default(),
        generated: verdict.is_generated,
        parallel: match verdict.step.map(|step| &kernel.steps[step]) {
            Some(Step::Parallel(step)) => Some(parallel(&kernel, step, exact)),
            _ => None,
        },
    };
    let made =
        (0..kernel.memories.len()).filter(|memory| kernel.memories[*memory].source == Source::Made);
    let is_straight =
        kernel.steps.iter().all(|step| matches!(step, Step::Serial(_) | Step::Parallel(_)));
    KernelPlan {
        name: name.to_owned(),
        loops: kernel.loops.iter().map(plan).collect(),
        scratch: made.map(|memory| name_of(&kernel, memory)).collect(),
        steps: (0..kernel.steps.len())
            .filter(|_| !is_straight)
            .map(|at| step(&kernel, at))
            .collect(),
    }
}

/// A name that no other memory of the plan has.
fn name_of(kernel: &Kernel, memory: usize) -> String {
    let name = &kernel.memories[memory].name;
    let is_made = kernel.memories[memory].source == Source::Made;
    match kernel.memories[..memory].iter().filter(|other| is_made && other.name == *name).count() {
        0 => name.to_string(),
        earlier => format!("{name}#{earlier}"),
    }
}

fn step(kernel: &Kernel, at: usize) -> StepPlan {
    match kernel.steps[at] {
        Step::Serial(_) => StepPlan::Serial,
        Step::Trip { .. } | Step::Attempt { .. } => {
            StepPlan::Jump { to: at + 1, conditional: false }
        }
        Step::Make { memory, .. } => StepPlan::Make { array: name_of(kernel, memory) },
        Step::Parallel(_) => StepPlan::Dispatch {
            r#loop: kernel.loops.iter().position(|verdict| verdict.step == Some(at)).unwrap_or(0),
        },
        Step::Sort { keys, list } => {
            StepPlan::Sort { array: name_of(kernel, list), keys: name_of(kernel, keys) }
        }
        Step::Jump(label) => StepPlan::Jump { to: kernel.labels[label], conditional: false },
        Step::JumpUnless(_, label) => {
            StepPlan::Jump { to: kernel.labels[label], conditional: true }
        }
    }
}

fn rehearsal(kernel: &Kernel, rehearsal: &Rehearsal) -> RehearsalPlan {
    let Rehearsal { copied, scans, tickets, claims, stop, .. } = rehearsal;
    let names =
        |memories: &[usize]| memories.iter().map(|memory| name_of(kernel, *memory)).collect();
    let phases = [
        (Phase::Count, !scans.is_empty() || !tickets.is_empty()),
        (Phase::Claim, *claims || stop.is_some()),
        (Phase::Run, true),
    ];
    RehearsalPlan {
        phases: phases
            .into_iter()
            .filter_map(|(phase, is_run)| is_run.then_some(phase as u32))
            .collect(),
        copied: names(copied),
        scans: scans
            .iter()
            .map(|scan| (name_of(kernel, scan.shares), scan.combine.symbol()))
            .collect(),
        ranks: names(tickets),
        stop: *stop,
    }
}

fn parallel(kernel: &Kernel, step: &ParallelLoop, exact: Option<Exact>) -> ParallelPlan {
    let text = |origin| kernel.module.sources.text(origin).unwrap_or_default().to_owned();
    let params = &kernel.module.function(step.iteration).signature.params[1..];
    let reduction = |(param, (_, combine)): (&typeshade_ir::Param, &(_, Combine))| {
        (param.name.to_string(), combine.symbol())
    };
    let [start, bound] = step.end_origins.map(text);
    ParallelPlan {
        start,
        bound,
        step: step.stepping.step,
        inclusive: step.stepping.inclusive,
        reductions: params.iter().zip(&step.reductions).map(reduction).collect(),
        count: step.pushes.as_ref().map(|pushes| shader(kernel, step, pushes.count, exact)),
        rehearsal: step.rehearsal.as_ref().map(|it| rehearsal(kernel, it)),
        shader: shader(kernel, step, step.iteration, exact),
    }
}

fn shader(
    kernel: &Kernel,
    step: &ParallelLoop,
    function: typeshade_ir::FuncId,
    exact: Option<Exact>,
) -> ShaderPlan {
    let module = &kernel.module;
    let combines = step.reductions.iter().map(|(_, combine)| *combine).collect();
    let occasion = Occasion {
        extent: [EXPECTED_ITERATIONS, 1, 1],
        combines,
        lanes: kernel.workgroup_size,
        ..Occasion::default()
    };
    let machine = Machine { lanes: 1 << 16, has_warps: false };
    let form = Study::new(module, function).shape(module, &occasion, machine, false).form;
    let [tile, _] = form.tile();
    let shader = device::shader(module, &Request { exact, ..Request::new(function, form) });
    let names = typeshade_wgsl::names(&shader.module);
    let entry = |id, per_workgroup| EntryPlan {
        name: names.function(&shader.module.function(id).signature).to_string(),
        per_workgroup,
    };
    let binding =
        |(binding, device::Binding { global, purpose, writable }): (u32, &device::Binding)| {
            let source =
                kernel.bound.get(&global.id).map(|memory| &kernel.memories[*memory].source);
            let (access, rules) = match global.kind {
                GlobalKind::Uniform => ("uniform", Rules::Uniform),
                GlobalKind::Handle => ("handle", Rules::Storage),
                _ => (if *writable { "read_write" } else { "read" }, Rules::Storage),
            };
            BindingPlan {
                binding,
                name: kernel.bound.get(&global.id).map_or_else(
                    || global.source_name.to_string(),
                    |memory| name_of(kernel, *memory),
                ),
                purpose: match source {
                    Some(Source::Arguments(_)) => Purpose::Arguments,
                    Some(Source::Offsets) => Purpose::Offsets,
                    _ => *purpose,
                },
                access,
                layout: layout(
                    &global.ty,
                    &shader.module.globals[&global.id].global.ty,
                    rules,
                    &names,
                ),
            }
        };
    ShaderPlan {
        wgsl: typeshade_wgsl::module(&shader.module).text,
        entry: entry(shader.entry, tile),
        fold: shader.fold.map(|fold| entry(fold, shader.fold_tile)),
        bindings: (0..).zip(&shader.bindings).map(binding).collect(),
    }
}
