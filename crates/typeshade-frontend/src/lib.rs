//! Parses, resolves and checks TypeShade source, and lowers it to IR.
//!
//! This is the only crate that knows TypeScript. Its work is split into salsa queries:
//!
//! 1. `parse` turns a file into declarations, whose headers and bodies change apart.
//! 2. `file_scope`, `shape` and `global` read headers and constants.
//! 3. `infer` types one *instance* of a function and gives its IR; callers read only its `summary`.
//! 4. `link` walks from the root file and assembles the module.

mod builtin_types;
mod checks;
mod classes;
mod context;
mod facts;
mod globals;
mod infer;
#[expect(missing_docs, reason = "salsa generates the constructor of `Instance`")]
mod instance;
pub mod limits;
mod link;
mod predeclared;
mod resolver;
mod scope;
mod suggest;
mod syntax;
mod types;
mod workspace;

use std::path::Path;
use std::sync::Arc;

pub use instance::Instance;
pub use link::{Linked, diagnostics};
pub use predeclared::is_type as is_predeclared_type;
pub use resolver::{Disk, Host};
pub use salsa::Database as Db;
use typeshade_diagnostics::Diagnostic;
use typeshade_ir::{Function, Module};
pub use workspace::{Observer, Workspace};

/// The path of a source that is given as text alone.
pub const DEFAULT_PATH: &str = "main.shade.ts";

/// The IR of an instance, with all its sugar; `None` if it has an error.
pub fn function<'db>(db: &'db dyn Db, instance: Instance<'db>) -> Option<&'db Arc<Function>> {
    instance::infer(db, instance).function.as_ref()
}

/// Compiles one source to IR, with all its sugar.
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
