//! Parses, resolves and checks TypeShade source, and lowers it to IR.
//!
//! This is the only crate that knows TypeScript. Each stage is a module with its salsa queries, and
//! uses only those before it:
//!
//! 1. `syntax` turns a file into declarations, whose headers and bodies change apart.
//! 2. `resolve` says what each name stands for.
//! 3. `infer` gives each node of an instance its type, as a `typed` tree.
//! 4. `check` finds the rules that typed code breaks.
//! 5. `lower` turns a typed tree into IR, and cannot fail.
//! 6. `flow` checks the paths through that IR.
//! 7. `link` walks from the root file and assembles the module.
//!
//! What they find wrong is data, which `faults` words. `analysis` reads their tables for tools.

mod analysis;
mod check;
mod constants;
mod database;
mod faults;
mod first_round;
mod flow;
mod infer;
pub mod limits;
mod link;
mod loader;
mod lower;
mod output_names;
mod resolve;
mod syntax;
mod typed;
mod workspace;

use std::path::Path;

pub use analysis::{Cancelled, Definition, Site, Snapshot, Symbol, SymbolKind, Tables, tokens};
pub use database::Observer;
pub use link::{Linked, diagnostics};
pub use loader::{Disk, Host, normalised};
pub use resolve::predeclared::is_type as is_predeclared_type;
pub use salsa::Database as Db;
use typeshade_diagnostics::Diagnostic;
use typeshade_ir::Module;
pub use workspace::{Workspace, standard_modules};

/// The path of a source that is given as text alone.
pub const DEFAULT_PATH: &str = "main.shade.ts";

/// Compiles one source to IR, with all its sugar. Any gradients are still for a pass to write.
pub fn compile_source(source: &str) -> Result<Module, Vec<Diagnostic>> {
    let mut workspace = Workspace::new(None, None);
    workspace.set_file(Path::new(DEFAULT_PATH), source.into());
    let (linked, _) = workspace.link(Path::new(DEFAULT_PATH)).expect("the file was just set");
    if linked.has_errors() {
        Err(diagnostics(&linked.findings, &linked.module.sources))
    } else {
        Ok(linked.module)
    }
}
