//! Why a target has no output.

use typeshade_diagnostics::Diagnostic;

/// Why a program that compiled has no output for a target.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TargetError {
    /// The program has no entry of that name.
    #[error("there is no entry `{name}`; {}", list_entries(.entries))]
    UnknownEntry {
        /// The name asked for.
        name: String,
        /// The names that there are.
        entries: Vec<String>,
    },
    /// GLSL lacks a capability that the entry needs (TS8015), or there is no shader code (TS8120).
    #[error("{0}")]
    Unsupported(Box<Diagnostic>),
    /// naga cannot translate the program.
    #[error("{target} cannot express this program: {reason}")]
    Translation {
        /// The output language.
        target: &'static str,
        /// What naga says.
        reason: String,
    },
}

pub(super) fn list_entries(entries: &[String]) -> String {
    match entries {
        [] => "mark a function with `@vertex`, `@fragment` or `@compute`".into(),
        _ => format!("the entries are `{}`", entries.join("`, `")),
    }
}
