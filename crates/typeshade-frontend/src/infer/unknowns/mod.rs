//! Inference variables: the types of the numbers that have none written (Rule 5.1).
//!
//! Each such value has an unknown, with a link to those that are computed from it. What a number is
//! made from spreads along the links, and what it is used as spreads against them. Once a body has
//! been read, the two decide each type, and a link between two types becomes a conversion.

mod graph;
mod roles;
mod solver;

pub use graph::{Class, Unknowns};
pub use roles::Role;
