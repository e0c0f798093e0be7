//! Walks from the root file's declarations to all that they reach, and assembles the module.

mod assembly;
mod bindings;
mod bundles;
mod knowledge;
mod locations;
mod reporting;
mod roots;
mod stages;
mod walk;

pub use assembly::{Linked, Round, link};
pub use knowledge::Knowledge;
pub use reporting::diagnostics;
pub use roots::file_roots;
