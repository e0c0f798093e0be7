//! Kernel functions (Rules 8.22 and 8.23): which loops run in parallel, and as what.
//!
//! [`analyse`] gives the verdicts as diagnostics. [`split`] turns a kernel function into a [`Kernel`]:
//! plain functions over globals, and the order in which a driver runs them on any tier.
//!
//! Both take IR with or without sugar. They see more in the raw form, where a call that logs has not
//! yet split the update that it stands in.

mod counted;
mod extract;
mod fuel;
mod geometry;
mod indices;
mod lift;
mod lists;
mod parallel;
mod plan;
mod polynomial;
mod proof;
mod refusal;
mod separation;
mod serial;
mod skipping;
mod split;
mod survey;
mod update;

use typeshade_diagnostics::{Code, Finding};
use typeshade_ir::*;

pub(crate) use counted::{Counted, is_short};
pub use counted::{Stepping, Trips};
pub(crate) use extract::Extractor;
pub use geometry::{Geometry, IndexSite, Sizes};
pub(crate) use parallel::suits_uniform;
pub use plan::*;
use proof::{Scope, judge};
use refusal::Reason;
pub use skipping::Hazards;
pub use split::split;
pub(crate) use survey::{Survey, Use, Variable, atomic_builtin};

/// TS8070 for each loop of a kernel function that runs serially, and TS8077.
pub fn analyse(module: &Module) -> Vec<Finding> {
    let mut findings = Vec::new();
    for function in module.functions.values() {
        let Role::Kernel { workgroup_size } = function.role else { continue };
        let function = &*lift::lifted(function);
        let scope = Scope { module, function };
        let mut sized = workgroup_size.is_some();
        for (stmt, verdict) in judge(scope) {
            match verdict {
                Err(refusal) => findings.push(refusal.finding(stmt.origin)),
                Ok(proof) if !proof.reductions.is_empty() && std::mem::take(&mut sized) => {
                    let name = scope.name(proof.reductions[0].0);
                    findings.push(Finding::error(
                        Code::ReducingWorkgroup,
                        stmt.origin,
                        format!("This loop reduces `{name}`, so its workgroup size cannot be set."),
                        Code::ReducingWorkgroup.remedy(),
                    ));
                }
                Ok(_) => {}
            }
        }
        for stmt in function.body.iter().filter(|stmt| !matches!(stmt.kind, StmtKind::Loop(_))) {
            report_nested_loops(scope, stmt, &mut findings);
        }
    }
    findings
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

/// The reductions of a kernel function whose tree order can be seen: float sums and products.
pub(crate) fn ordered_reductions(
    module: &Module,
    function: &Function,
) -> Vec<(Origin, Combine, Scalar)> {
    let function = &*lift::lifted(function);
    let scope = Scope { module, function };
    let mut found = Vec::new();
    for (stmt, proof) in judge(scope) {
        for (variable, combine) in proof.map(|proof| proof.reductions).unwrap_or_default() {
            let float = scope.ty(variable).scalar().filter(|scalar| scalar.is_float());
            let ordered = float.filter(|_| matches!(combine, Combine::Add | Combine::Multiply));
            found.extend(ordered.map(|scalar| (stmt.origin, combine, scalar)));
        }
    }
    found
}
