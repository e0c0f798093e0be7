//! The WGSL of each kernel loop and how to dispatch it, for a host with its own GPU runtime.

use serde::Serialize;
use typeshade_diagnostics::Location;
use typeshade_ir::layout::Rules;
use typeshade_ir::{Function, GlobalKind, Module, Origin};
pub use typeshade_passes::device::Purpose;
use typeshade_passes::device::{self, Form, Request};
use typeshade_passes::kernel::{self, Kernel, ParallelLoop, Source, Step};
use typeshade_runtime::Combine;

use crate::Program;
use crate::reflect::{TypeLayout, layout};

/// The iterations that a plan's shaders are shaped for. Any other number runs as well.
const EXPECTED_ITERATIONS: u32 = 1 << 24;

/// The top-level loops of a kernel function. The host does what stands between them.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct KernelPlan {
    /// The function's name.
    pub name: String,
    /// Its loops, in order.
    pub loops: Vec<LoopPlan>,
}

/// One top-level loop.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct LoopPlan {
    /// Where it starts.
    #[serde(flatten)]
    pub location: Location,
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
            .map(|(name, function)| KernelPlan {
                name: name.to_string(),
                loops: loops(module, function),
            })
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

fn loops(module: &Module, function: &Function) -> Vec<LoopPlan> {
    let kernel = kernel::split(module, function);
    let plan = |verdict: &kernel::LoopVerdict| LoopPlan {
        location: module.sources.locate(verdict.origin).unwrap_or_default(),
        parallel: match kernel.steps.get(verdict.step) {
            Some(Step::Parallel(step)) => Some(parallel(&kernel, step)),
            _ => None,
        },
    };
    kernel.loops.iter().map(plan).collect()
}

fn parallel(kernel: &Kernel, step: &ParallelLoop) -> ParallelPlan {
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
        count: step.pushes.as_ref().map(|pushes| shader(kernel, step, pushes.count)),
        shader: shader(kernel, step, step.iteration),
    }
}

fn shader(kernel: &Kernel, step: &ParallelLoop, function: typeshade_ir::FuncId) -> ShaderPlan {
    let module = &kernel.module;
    let combines = step.reductions.iter().map(|(_, combine)| *combine).collect();
    let signature = &module.function(function).signature;
    let cost = device::cost_of(module, function);
    let form =
        Form::for_loop(signature, cost, EXPECTED_ITERATIONS, combines, kernel.workgroup_size, &[]);
    let [tile, _] = form.tile();
    let shader = device::shader(module, &Request::new(function, form));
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
                name: global.source_name.to_string(),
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
