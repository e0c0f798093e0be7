//! Why a job could not run.

use typeshade_ir::VerifyError;

/// Why a job could not run.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RunError {
    /// A resource or argument is missing or does not fit.
    #[error("`{name}`: {problem}")]
    Input {
        /// Its source name.
        name: String,
        /// What is wrong, and what is expected.
        problem: String,
    },
    /// The job is not one that the function or the tier can do.
    #[error("{0}")]
    Unsupported(String),
    /// The module breaks an invariant of the IR.
    #[error(transparent)]
    Invalid(VerifyError),
    /// The host stopped the run.
    #[error("the run was cancelled")]
    Cancelled,
}
