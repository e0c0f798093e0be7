//! Classes and interfaces: what they inherit, and the struct that they make.

mod instances;
mod lineage;
mod shape;

pub use instances::only_written_instance;
pub use lineage::{Lineage, Member, applies_mixin};
pub use shape::{Owner, Shape};
