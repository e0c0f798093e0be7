//! The types of declarations: written types, classes and module-level values.

mod globals;
mod instances;
mod leaves;
mod lineage;
mod predeclared_types;
mod resources;
mod shape;
mod signatures;
mod types;

pub use instances::only_written_instance;
pub use signatures::FunctionType;
