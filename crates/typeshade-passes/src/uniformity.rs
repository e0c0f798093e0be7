//! Rule 8.5: derivatives, barriers and subgroup builtins need uniform control flow.
//!
//! This is WGSL's own analysis, run on the functions that WGSL will hold. So it refuses what a
//! browser would refuse, and nothing else, but in the author's terms.

mod flow;
mod graph;
mod variables;

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use typeshade_diagnostics::{Finding, Severity};
use typeshade_ir::*;

pub use self::flow::Uniformity;
use self::flow::{Contract, Failure};
use crate::draft::Draft;
use crate::findings::uniformity::Divergence;
use crate::places::{self, Places};
use crate::relink::Relink;
use crate::stage::{Afresh, Ask};
use crate::summary::{Summarised, Work};

/// Finds the control flow of a desugared module that could keep some invocations from a call that
/// needs them all (TS8052). Each such construct is one finding.
pub fn uniformity(module: &Module) -> Vec<Finding> {
    Summarised::new(module).uniformity(&mut Afresh)
}

/// What `@diagnostic` makes of a derivative in such flow.
fn severity_of_derivatives(module: &Module) -> Option<Severity> {
    match module.derivative_uniformity.as_deref() {
        Some("off") => None,
        Some("info" | "warning") => Some(Severity::Warning),
        _ => Some(Severity::Error),
    }
}

impl Summarised {
    /// [`uniformity`], one function at a time. Each depends on its callees' contracts alone.
    pub fn uniformity(
        &self,
        stages: &mut (impl Ask<Uniformity> + Ask<Places> + Ask<Relink>),
    ) -> Vec<Finding> {
        let whole = self.module();
        let derivatives = severity_of_derivatives(whole);
        let is_root = |position: &usize| {
            let function = &whole.functions[*position];
            let waits =
                function.signature.effects.flags.intersects(Effect::BARRIER | Effect::SUBGROUP);
            (waits || derivatives.is_some()) && !function.is_kernel()
        };
        let reached = self.reach(self.positions_with(Work::UNIFORMITY).filter(is_root));
        if reached.is_empty() {
            return Vec::new();
        }
        let mut draft = Draft::new(self);
        if reached.len() < whole.functions.len() {
            let kept = reached.iter().map(|position| &whole.functions[*position]);
            draft.edit().functions = kept.map(|it| (it.id(), it.clone())).collect();
        }
        places::run_for_wgsl(&mut draft, stages);

        let mut failures = Vec::new();
        let mut contracts = FxHashMap::<_, Arc<Contract>>::default();
        for (id, function) in &draft.module.functions {
            let summary = draft.summary(*id, function);
            let callees = summary.callees.iter();
            let used = function.signature.effects.uses.iter();
            let stage = Uniformity {
                callees: callees.filter_map(|id| Some((*id, contracts.get(id)?.clone()))).collect(),
                writable: used.filter(|id| whole.globals[id].writable).collect(),
            };
            let analysis = stages.ask_about(&stage, *id, function);
            failures.extend_from_slice(&analysis.failures);
            contracts.insert(*id, analysis.contract.clone());
        }
        by_cause(failures, derivatives).map(|divergence| divergence.finding()).collect()
    }
}

/// Gathers the calls that one construct puts at fault (Rule 12.4).
fn by_cause(
    mut failures: Vec<Failure>,
    derivatives: Option<Severity>,
) -> impl Iterator<Item = Divergence> {
    // `@diagnostic` exempts only derivatives, so the others are named first.
    failures.sort_by_key(|failure| !failure.need.synchronises());
    let mut divergences = OrderedMap::default();
    // The copies of a generic function share their source.
    let mut seen = FxHashSet::default();
    for Failure { need, source, via } in failures {
        let severity = if need.synchronises() { Some(Severity::Error) } else { derivatives };
        let cause = via.map_or(need.origin, |(_, construct)| construct);
        if let Some(severity) = severity.filter(|_| seen.insert((cause, need))) {
            let first = || Divergence { source, via, needs: Vec::new(), severity };
            divergences.entry(cause).or_insert_with(first).needs.push(need);
        }
    }
    divergences.into_values()
}
