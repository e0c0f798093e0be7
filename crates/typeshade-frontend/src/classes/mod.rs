//! Classes and interfaces: what they inherit, and the struct that they make.

mod lineage;
mod shape;

pub use lineage::{Lineage, Member, applies_mixin};
pub use shape::{Owner, Shape};
