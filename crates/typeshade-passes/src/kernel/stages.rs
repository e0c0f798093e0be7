//! The proof and the split of one kernel function, as stages.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use typeshade_diagnostics::{Code, Finding, SourceMap};
use typeshade_ir::*;

use super::arrange::{Arranged, Node, arrange};
use super::plan::Kernel;
use super::scope::Scope;
use super::split::split;
use super::survey::Variable;
use crate::desugar::Desugared;
use crate::findings::kernels::reducing_workgroup;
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
    /// The author's loops that were candidates, and whether each is parallel.
    loops: Vec<(Origin, bool)>,
    /// The reductions whose tree order can be seen: float sums and products.
    pub(crate) ordered_reductions: Vec<(Origin, Combine, Scalar)>,
}

/// A loop of the author's that was a candidate for running in parallel.
#[derive(Clone, Debug)]
pub struct JudgedLoop {
    /// The loop.
    pub origin: Origin,
    /// The proof's verdict.
    pub is_parallel: bool,
    /// Why it is serial, even if the author has said that it should be.
    pub reason: Option<Finding>,
}

impl Stage for KernelProof {
    type Output = Arc<Verdicts>;

    fn run(&self, function: &Arc<Function>) -> Arc<Verdicts> {
        let mut is_sized = matches!(function.role, Role::Kernel { workgroup_size: Some(_) });
        let Arranged { function, nodes, findings } = arrange(&self.0.0, function);
        let scope = Scope { module: &self.0.0, function: &function };
        let mut verdicts = Verdicts { findings, ..Verdicts::default() };
        let mut note = |node: &Node| {
            if let Node::SerialLoop(origin) = node {
                verdicts.loops.push((*origin, false));
            }
            let Node::Parallel(candidate) = node else { return };
            verdicts.loops.extend((!candidate.is_generated).then_some((candidate.origin, true)));
            let is_authors = |(variable, _): &&(Variable, _)| !matches!(*variable, Variable::Local(local) if function[local].generated);
            if let Some((variable, _)) = candidate.proof.reductions.iter().find(is_authors)
                && std::mem::take(&mut is_sized)
            {
                verdicts
                    .findings
                    .push(reducing_workgroup(candidate.origin, &scope.name(*variable)));
            }
            let reordered = candidate
                .reordered
                .iter()
                .map(|(combine, scalar)| (candidate.origin, *combine, *scalar));
            verdicts.ordered_reductions.extend(reordered);
        };
        nodes.iter().for_each(|node| node.walk(&mut note));
        Arc::new(verdicts)
    }
}

/// Whether the author has said that a loop is meant to be serial, or did not write it.
fn is_excused(sources: &SourceMap, finding: &Finding) -> bool {
    let is_mark = |line: &str| {
        line.trim()
            .strip_prefix("//")
            .is_some_and(|text| text.trim().starts_with("typeshade: serial"))
    };
    finding.code == Code::SerialLoop
        && (sources.is_in_prelude(finding.origin)
            || sources.line_before(finding.origin).is_some_and(is_mark))
}

/// TS8070 for each loop of a kernel function that runs serially, and TS8077.
pub fn analyse(module: &Module) -> Vec<Finding> {
    Desugared::afresh(module).kernel_findings(&mut Afresh)
}

impl Desugared {
    /// [`analyse`], one kernel function at a time.
    pub fn kernel_findings(&self, stages: &mut impl Ask<KernelProof>) -> Vec<Finding> {
        let mut findings = self.findings_of(&self.all_verdicts(stages));
        findings.retain(|finding| !is_excused(&self.raw.sources, finding));
        findings
    }

    /// The loops that were candidates, each once for each verdict that its callers lead to.
    pub fn judged_loops(&self, stages: &mut impl Ask<KernelProof>) -> Vec<JudgedLoop> {
        let verdicts = self.all_verdicts(stages);
        let findings = self.findings_of(&verdicts);
        let mut seen = FxHashSet::default();
        let loops = verdicts.iter().flat_map(|verdicts| verdicts.loops.iter().copied());
        let own = loops.filter(|it| !self.raw.sources.is_in_prelude(it.0) && seen.insert(*it));
        own.map(|(origin, is_parallel)| {
            let is_reason = |it: &&Finding| it.code == Code::SerialLoop && it.origin == origin;
            let reason = findings.iter().find(is_reason).filter(|_| !is_parallel).cloned();
            JudgedLoop { origin, is_parallel, reason }
        })
        .collect()
    }

    fn all_verdicts(&self, stages: &mut impl Ask<KernelProof>) -> Vec<Arc<Verdicts>> {
        let kernels = self.summarised.positions_with(Work::KERNEL);
        let exported = kernels.filter(|position| self.is_exported(*position));
        exported.map(|position| self.verdicts(position, stages)).collect()
    }

    fn findings_of(&self, verdicts: &[Arc<Verdicts>]) -> Vec<Finding> {
        let mut findings: Vec<_> = verdicts.iter().flat_map(|it| it.findings.clone()).collect();
        // A callee's loops are judged with each caller.
        let mut seen = FxHashSet::default();
        findings.retain(|finding| seen.insert((finding.code, finding.origin)));
        for finding in &mut findings {
            finding.cause = finding.cause.map(|cause| {
                if self.raw.sources.is_in_prelude(cause) { finding.origin } else { cause }
            });
        }
        findings
    }

    pub(crate) fn is_exported(&self, position: usize) -> bool {
        self.raw.exports.values().any(|id| *id == self.raw.functions[position].id())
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
