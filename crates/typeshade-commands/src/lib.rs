//! The commands that only compile: `check`, `build` and `explain`.
//!
//! They reach files and the terminal through a [`Shell`], so `typeshade` and `npx typeshade-rs`
//! run the same code. Each gives its exit status; an `Err` stands for [`WRONG_CALL`].

pub mod build;
pub mod check;
mod explain;
mod options;
mod report;
mod shell;
mod watch;

pub use explain::explain;
pub use options::{CompileArgs, Format};
pub use report::{FAILURE, SUCCESS, WRONG_CALL, diagnostics_json, outcome, report};
pub use shell::Shell;
