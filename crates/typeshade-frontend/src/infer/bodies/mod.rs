//! Types code. `inference` holds the state, and each other file adds the rules of one construct.

mod arguments;
mod array_methods;
mod assignments;
mod builtins;
mod calls;
mod closures;
mod coercion;
mod composite_results;
mod construction;
mod constructors;
mod declarations;
mod expressions;
mod frame;
mod functions;
mod generics;
mod inference;
mod initial;
mod lists;
mod loops;
mod math;
mod members;
mod names;
mod narrow;
mod numbers;
mod objects;
mod operators;
mod query;
mod solve;
mod statements;
mod subgroups;
mod target;
mod textures;

pub use initial::Initial;
pub use query::{infer, infer_uncached};
