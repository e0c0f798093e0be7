//! The rows of the report.

use std::borrow::Cow;

use serde::Serialize;
use typeshade_diagnostics::Location;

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
    /// In the sign and the payload of a NaN, which is all that exact code leaves of [`Variation::Domain`].
    Nan,
    /// A double is a pair of `f32` on the GPU (Rule 4.4).
    Emulated,
    /// With the order in which invocations run.
    Schedule,
    /// With the size and the members of a subgroup, which is one invocation on the CPU (Rule 9.21).
    Subgroup,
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

/// A heading with the operation and its bound, then a line for each occurrence.
impl std::fmt::Display for DeterminismRow {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let kind = format!("{:?}", self.kind).to_lowercase();
        write!(f, "{} on {} ({kind}): {}", self.op, self.elem, self.accuracy)?;
        write!(f, "\n  in {}", self.functions.join(", "))?;
        self.sites.iter().try_for_each(|site| write!(f, "\n  at {site}"))
    }
}

impl DeterminismRow {
    /// The `op` of a row that holds of all operations on its type.
    pub const ANY: &str = "any operation";
}
