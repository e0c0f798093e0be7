//! The `infer` query: gives every node of an instance its type, and every call its target.
//!
//! A body is read once. A number whose type nobody wrote gets an [unknown](unknowns), and the
//! unknowns are solved when the body ends. A statement with an error is left out, but its sound
//! parts keep their types.
//!
//! Declarations and bodies are typed by one stage because they need each other: an array's length
//! may be a constant, and a field may take its type from its initializer.

mod bodies;
mod context;
mod facts;
mod items;
mod type_scope;
mod unknowns;

pub use bodies::{Initial, infer, infer_uncached};
pub use context::{Context, Purpose};
pub use facts::{Assumptions, Fact, Facts};
pub use type_scope::TypeScope;
pub use unknowns::Unknowns;
