//! Rule 11.2: the operations whose results the targets leave open.
//!
//! The report never claims more than WGSL promises, so whatever cannot be shown to be the same on
//! every device is listed.

mod floats;
mod occurrence;
mod row;
mod schedule;
mod subgroups;
mod texels;

use std::sync::Arc;

use typeshade_ir::*;

use self::occurrence::{Found, Occurrence, Operation};
pub use self::row::{DeterminismRow, Variation};
use self::schedule::{Accesses, Sharing};
use crate::desugar::Desugared;
use crate::kernel::KernelProof;
use crate::stage::{Afresh, Ask, Stage};

/// Finds what may differ in one function (Rule 11.2).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Determinism;

/// One function's part of the determinism report.
#[derive(Debug)]
pub struct Survey {
    /// What may differ whatever the rest of the program does.
    found: Found,
    accesses: Accesses,
}

impl Stage for Determinism {
    type Output = Arc<Survey>;

    fn run(&self, function: &Arc<Function>) -> Arc<Survey> {
        let mut found = Found::default();
        floats::survey(function, &mut found);
        texels::survey(function, &mut found);
        subgroups::survey(function, &mut found);
        Arc::new(Survey { found, accesses: Accesses::of(function) })
    }
}

/// The operations of a module whose results may vary, by first appearance, and then what holds of
/// any operation. Constants are folded once for all tiers, so they never count.
pub fn determinism(module: &Module) -> Vec<DeterminismRow> {
    Desugared::afresh(module).determinism(false, &mut Afresh)
}

/// What is left of [`determinism`] in exact code (Rule 11.24).
pub fn exact_determinism(module: &Module) -> Vec<DeterminismRow> {
    Desugared::afresh(module).determinism(true, &mut Afresh)
}

impl Desugared {
    /// [`determinism`], from a survey of each function in its raw form.
    pub fn determinism(
        &self,
        exact: bool,
        stages: &mut (impl Ask<Determinism> + Ask<KernelProof>),
    ) -> Vec<DeterminismRow> {
        let module = &*self.raw;
        let Module { functions, sources, .. } = module;
        let surveys: Vec<_> = functions.values().map(|it| stages.ask(&Determinism, it)).collect();
        let sharing = Sharing::of(module, surveys.iter().map(|survey| &survey.accesses));
        let mut positions: Vec<_> = (0..functions.len()).collect();
        positions.sort_by_cached_key(|position| sources.locate(functions[*position].origin));
        let mut rows = OrderedMap::default();
        for position in positions {
            let function = &functions[position];
            let mut found = surveys[position].found.clone();
            sharing.judge(function.id(), &surveys[position].accesses, &mut found);
            found.0.sort_by_cached_key(|it| sources.span(it.site.0).map(|(_, span)| span.start));
            if function.is_kernel() && self.is_exported(position) {
                add_reductions(&self.verdicts(position, stages).ordered_reductions, &mut found);
            }
            let left =
                found.0.into_iter().filter_map(|it| if exact { it.when_exact() } else { Some(it) });
            for Occurrence { site: (origin, op, scalar), kind, accuracy } in left {
                let key = (op, scalar, accuracy.clone());
                let row = rows.entry(key).or_insert_with(|| DeterminismRow {
                    op: op.name(),
                    elem: scalar.name(),
                    kind,
                    accuracy,
                    count: 0,
                    functions: Vec::new(),
                    sites: Vec::new(),
                    note: (op == Operation::Builtin(Builtin::Fma))
                        .then_some("GLSL computes a * b + c"),
                });
                row.count += 1;
                let name = function.signature.source_name.as_str();
                let is_first = row.functions.last().is_none_or(|last| last != name);
                if is_first {
                    row.functions.push(name.to_owned());
                }
                if is_first || op != Operation::Any {
                    row.sites.extend(sources.locate(origin));
                }
            }
        }
        // The copies of a generic function share their source.
        for row in rows.values_mut() {
            row.sites.sort();
            row.sites.dedup();
        }
        rows.sort_by_cached_key(|(op, ..), _| *op == Operation::Any);
        rows.into_values().collect()
    }
}

fn add_reductions(reductions: &[(Origin, Combine, Scalar)], found: &mut Found) {
    for &(origin, combine, scalar) in reductions {
        let op = Operation::Spelled(if combine == Combine::Add { "+=" } else { "*=" });
        let tree = "folded as a 256-wide tree on every tier, not from left to right";
        found.add((origin, op, scalar), Variation::Order, tree);
    }
}
