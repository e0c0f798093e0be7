//! Why a call failed.

use typeshade_runtime::{RunError, Trap};

use crate::{Input, Output};

/// Why a call gave no result.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum CallError {
    /// The program exports nothing of that name that a host can run.
    #[error("{problem}; {}", offer(candidates))]
    NoSuchEntry {
        /// What was asked for.
        problem: String,
        /// What can be run.
        candidates: Vec<String>,
    },
    /// An argument, binding or override is missing, unknown or does not fit.
    #[error("input `{name}`: {problem}")]
    Input {
        /// Its source name, with the path to the part at fault.
        name: String,
        /// What is wrong, and what is expected.
        problem: String,
    },
    /// The function or the tier cannot do what was asked.
    #[error("{0}")]
    Unsupported(String),
    /// The program trapped. What its written arrays hold is unspecified.
    #[error("{trap}")]
    Trap {
        /// The fault and its place.
        trap: Trap,
        /// What happened before it.
        output: Box<Output>,
    },
    /// The host stopped the call.
    #[error("the run was cancelled")]
    Cancelled,
    /// There is no GPU, the work is beyond its limits, or it was lost.
    #[cfg(feature = "gpu")]
    #[error(transparent)]
    Gpu(crate::GpuError),
}

fn offer(candidates: &[String]) -> String {
    match candidates {
        [] => "export a function or an entry".to_owned(),
        names if names.len() > 12 => format!("choose one of `{}`, ...", names[..12].join("`, `")),
        names => format!("choose one of `{}`", names.join("`, `")),
    }
}

impl CallError {
    /// The error of one array that is given for two inputs, of which one is written.
    #[doc(hidden)]
    pub fn aliased(first: &Input, second: &Input) -> CallError {
        let problem = format!(
            "it is the same array as `{}`, and one of them is written; pass a copy",
            first.name
        );
        CallError::input(&second.name, problem)
    }

    pub(crate) fn input(name: &str, problem: impl Into<String>) -> CallError {
        CallError::Input { name: name.to_owned(), problem: problem.into() }
    }
}

impl From<Trap> for CallError {
    fn from(trap: Trap) -> CallError {
        CallError::Trap { trap, output: Box::default() }
    }
}

impl From<RunError> for CallError {
    fn from(error: RunError) -> CallError {
        match error {
            RunError::Input { name, problem } => CallError::Input { name, problem },
            RunError::Cancelled => CallError::Cancelled,
            other => CallError::Unsupported(other.to_string()),
        }
    }
}
