//! The proof and the split of one kernel function, as stages.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use typeshade_diagnostics::Finding;
use typeshade_ir::*;

use super::lift;
use super::plan::Kernel;
use super::proof::judge;
use super::scope::Scope;
use super::split::split;
use super::survey::Survey;
use crate::desugar::Desugared;
use crate::findings::kernels::{Reason, reducing_workgroup};
use crate::stage::{Afresh, Ask, Stage};
use crate::summary::Work;

/// The part of a module that one kernel function reaches. It has no positions, so it stays equal
/// while the rest of the program is edited.
#[derive(Clone, Debug)]
struct Surroundings(Module);

impl PartialEq for Surroundings {
    fn eq(&self, Surroundings(other): &Surroundings) -> bool {
        let Module { globals, functions, enables, derivative_uniformity, .. } = &self.0;
        globals.iter().eq(&other.globals)
            && functions.iter().eq(&other.functions)
            && *enables == other.enables
            && *derivative_uniformity == other.derivative_uniformity
    }
}

/// Judges the loops of a kernel function (Rule 8.22).
#[derive(Clone, Debug, PartialEq)]
pub struct KernelProof(Surroundings);

/// What the proof of a kernel function shows.
#[derive(Debug, Default)]
pub struct Verdicts {
    findings: Vec<Finding>,
    /// The reductions whose tree order can be seen: float sums and products.
    pub(crate) ordered_reductions: Vec<(Origin, Combine, Scalar)>,
}

impl Stage for KernelProof {
    type Output = Arc<Verdicts>;

    fn run(&self, function: &Arc<Function>) -> Arc<Verdicts> {
        let mut is_sized = matches!(function.role, Role::Kernel { workgroup_size: Some(_) });
        let function = &*lift::lifted(function);
        let scope = Scope { module: &self.0.0, function };
        let mut verdicts = Verdicts::default();
        for (stmt, verdict) in judge(scope) {
            let reductions = match verdict {
                Ok(proof) => proof.reductions,
                Err(refusal) => {
                    verdicts.findings.push(refusal.finding(stmt.origin));
                    continue;
                }
            };
            for (variable, combine) in reductions {
                if std::mem::take(&mut is_sized) {
                    verdicts.findings.push(reducing_workgroup(stmt.origin, &scope.name(variable)));
                }
                let float = scope.ty(variable).scalar().filter(|scalar| scalar.is_float());
                if let (Some(scalar), Combine::Add | Combine::Multiply) = (float, combine) {
                    verdicts.ordered_reductions.push((stmt.origin, combine, scalar));
                }
            }
        }
        for stmt in function.body.iter().filter(|stmt| !matches!(stmt.kind, StmtKind::Loop(_))) {
            report_nested_loops(scope, stmt, &mut verdicts.findings);
        }
        Arc::new(verdicts)
    }
}

/// Warns of loops over the host's arrays that are no candidates only because of where they stand.
fn report_nested_loops(scope: Scope<'_>, stmt: &Stmt, findings: &mut Vec<Finding>) {
    if let StmtKind::Loop(repeat) = &stmt.kind {
        let accesses = Survey::of_block(scope.function, &repeat.body).accesses;
        if accesses.iter().any(|access| !scope.ty(access.variable).is_value()) {
            findings.push(Reason::Nested.at(stmt.origin).finding(stmt.origin));
        }
        return;
    }
    stmt.kind.for_each_block(|block| {
        with_stack(|| block.iter().for_each(|inner| report_nested_loops(scope, inner, findings)));
    });
}

/// TS8070 for each loop of a kernel function that runs serially, and TS8077.
pub fn analyse(module: &Module) -> Vec<Finding> {
    Desugared::afresh(module).kernel_findings(&mut Afresh)
}

impl Desugared {
    /// [`analyse`], one kernel function at a time.
    pub fn kernel_findings(&self, stages: &mut impl Ask<KernelProof>) -> Vec<Finding> {
        let kernels = self.summarised.positions_with(Work::KERNEL);
        kernels.flat_map(|position| self.verdicts(position, stages).findings.clone()).collect()
    }

    /// Judges the kernel function at a position, in its raw form.
    pub(crate) fn verdicts(
        &self,
        position: usize,
        stages: &mut impl Ask<KernelProof>,
    ) -> Arc<Verdicts> {
        let Module { functions, globals, .. } = &*self.raw;
        let kernel = &functions[position];
        let named = kernel.exprs.values().filter_map(|expr| match &expr.kind {
            ExprKind::Global(global) => Some(global.id),
            _ => None,
        });
        let used: FxHashSet<_> = named.chain(kernel.signature.effects.uses.iter()).collect();
        let globals = globals.iter().filter(|(id, _)| used.contains(id));
        let reached = self.summarised.reach([position]).into_iter().map(|at| &functions[at]);
        let surroundings = Module {
            globals: globals.map(|(id, declared)| (*id, declared.clone())).collect(),
            functions: reached.map(|function| (function.id(), function.clone())).collect(),
            ..Module::default()
        };
        stages.ask(&KernelProof(Surroundings(surroundings)), kernel)
    }
}

/// Turns a kernel function into serial steps and parallel loops (Rule 8.22).
#[derive(Clone, Debug, PartialEq)]
pub struct KernelSplit(Surroundings);

impl Stage for KernelSplit {
    type Output = Arc<Kernel>;

    fn run(&self, function: &Arc<Function>) -> Arc<Kernel> {
        Arc::new(split(&self.0.0, function))
    }
}

/// [`split`], as a stage.
pub fn split_with(
    module: &Module,
    function: &Arc<Function>,
    stages: &mut impl Ask<KernelSplit>,
) -> Kernel {
    let mut reached = module.restricted_to([function.id()]);
    let sources = std::mem::take(&mut reached.sources);
    let stage = KernelSplit(Surroundings(reached));
    let mut kernel = Arc::unwrap_or_clone(stages.ask(&stage, function));
    kernel.module.sources = sources;
    kernel
}
