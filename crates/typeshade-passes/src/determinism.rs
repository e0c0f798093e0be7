//! Rule 11.2: the operations whose results the targets leave open.
//!
//! The report never claims more than WGSL promises, so whatever cannot be shown to be the same on
//! every device is listed.

mod floats;
mod schedule;
mod texels;

use std::borrow::Cow;

use serde::Serialize;
use typeshade_diagnostics::Location;
use typeshade_ir::*;

use crate::kernel;

/// In what way a result may differ between tiers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Variation {
    /// By being rounded the other way, or fused or reordered with the operations around it.
    Rounding,
    /// By a bounded number of units in the last place.
    Ulp,
    /// By a bounded absolute error.
    Absolute,
    /// As much as the formula that WGSL defines it by.
    Inherited,
    /// Without a bound.
    Unbounded,
    /// With the precision of the device's texture filter or rasteriser.
    Filtered,
    /// With the target's choice between the two nearest values of a type or format.
    Target,
    /// In any way, where an operand or the result is not a finite number that the operation takes.
    Domain,
    /// By taking a subnormal number for zero, or one zero for the other.
    Subnormal,
    /// A double is a pair of `f32` on the GPU (Rule 4.4).
    Emulated,
    /// With the order in which invocations run.
    Schedule,
    /// Not between tiers, but from TypeScript's left-to-right order (Rule 8.22).
    Order,
}

/// One way in which one operation on one type may differ, and where the program uses it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct DeterminismRow {
    /// The builtin, operator or cast; or `any operation`, for what holds of all on the type.
    pub op: &'static str,
    /// The lane type, such as `f32`.
    pub elem: &'static str,
    /// In what way it may differ.
    pub kind: Variation,
    /// The bound, in words.
    pub accuracy: Cow<'static, str>,
    /// The number of occurrences.
    pub count: usize,
    /// The functions that hold one, by their source names.
    #[serde(rename = "where")]
    pub functions: Vec<String>,
    /// The occurrences in the source; for `any operation`, the first in each function.
    pub sites: Vec<Location>,
    /// How GLSL spells it, where that matters.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<&'static str>,
}

/// The `op` of the rows that hold for every operation on a type.
const ANY_OPERATION: &str = "any operation";

/// One place where a result may differ.
struct Occurrence {
    origin: Origin,
    op: &'static str,
    scalar: Scalar,
    kind: Variation,
    accuracy: Cow<'static, str>,
}

/// The occurrences in one function.
#[derive(Default)]
struct Found(Vec<Occurrence>);

impl Found {
    fn add(
        &mut self,
        (origin, op, scalar): (Origin, &'static str, Scalar),
        kind: Variation,
        accuracy: impl Into<Cow<'static, str>>,
    ) {
        self.0.push(Occurrence { origin, op, scalar, kind, accuracy: accuracy.into() });
    }
}

/// Visits every statement of a function, those of sequences included.
fn each_statement(function: &Function, mut visit: impl FnMut(&Stmt)) {
    walk_statements(&function.body, &mut visit);
    function.walk_exprs(&function.body, &mut |_, expr| {
        if let ExprKind::Sequence(block, _) = &expr.kind {
            walk_statements(block, &mut visit);
        }
    });
}

/// The operations of a module whose results may vary, by first appearance, and then what holds of
/// any operation. Constants are folded once for all tiers, so they never count.
pub fn determinism(module: &Module) -> Vec<DeterminismRow> {
    let mut rows = OrderedMap::default();
    let place = |origin| module.sources.locate(origin);
    let sharing = schedule::Sharing::of(module);
    let mut functions: Vec<_> = module.functions.values().collect();
    functions.sort_by_cached_key(|function| place(function.origin));
    for function in functions {
        let mut found = Found::default();
        floats::survey(function, &mut found);
        texels::survey(function, &mut found);
        sharing.survey(function, &mut found);
        found.0.sort_by_cached_key(|it| module.sources.span(it.origin).map(|(_, span)| span.start));
        if function.is_kernel() {
            for (origin, combine, scalar) in kernel::ordered_reductions(module, function) {
                let op = if combine == Combine::Add { "+=" } else { "*=" };
                let tree = "folded as a 256-wide tree on every tier, not from left to right";
                found.add((origin, op, scalar), Variation::Order, tree);
            }
        }
        for Occurrence { origin, op, scalar, kind, accuracy } in found.0 {
            let row =
                rows.entry((op, scalar, accuracy.clone())).or_insert_with(|| DeterminismRow {
                    op,
                    elem: scalar.name(),
                    kind,
                    accuracy,
                    count: 0,
                    functions: Vec::new(),
                    sites: Vec::new(),
                    note: (op == "fma").then_some("GLSL computes a * b + c"),
                });
            row.count += 1;
            let name = function.signature.source_name.as_str();
            let is_first = row.functions.last().is_none_or(|last| last != name);
            if is_first {
                row.functions.push(name.to_owned());
            }
            if is_first || op != ANY_OPERATION {
                row.sites.extend(place(origin));
            }
        }
    }
    let mut rows: Vec<_> = rows.into_values().collect();
    // The copies of a generic function share their source.
    for row in &mut rows {
        row.sites.sort();
        row.sites.dedup();
    }
    rows.sort_by_key(|row| row.op == ANY_OPERATION);
    rows
}

/// A heading with the operation and its bound, then a line for each occurrence.
impl std::fmt::Display for DeterminismRow {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let kind = format!("{:?}", self.kind).to_lowercase();
        write!(f, "{} on {} ({kind}): {}", self.op, self.elem, self.accuracy)?;
        write!(f, "\n  in {}", self.functions.join(", "))?;
        self.sites.iter().try_for_each(|site| write!(f, "\n  at {site}"))
    }
}
