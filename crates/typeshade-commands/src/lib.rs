//! The commands that only compile: `check`, `build`, `explain` and `types`.
//!
//! They reach files and the terminal through a [`Shell`], so `typeshade` and `npx typeshade-rs`
//! run the same code. Each gives its exit status; an `Err` stands for [`WRONG_CALL`].

pub mod build;
pub mod check;
pub mod explain;
pub mod files;
mod options;
mod report;
mod shell;
pub mod types;
mod watch;

pub use options::{CompileArgs, ConsoleChoice, Format, RangeChoice};
pub use report::{FAILURE, SUCCESS, WRONG_CALL, diagnostics_json, outcome, report};
pub use shell::{Named, Route, Shell};
