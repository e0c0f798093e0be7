//! The `check` queries: the rules that typed code and declarations must keep.
//!
//! Each check is a plain function that reads what `infer` gave and adds [`crate::faults`]. None
//! changes a type, so one that fails costs nothing else. Checks that follow control flow, or need
//! to know what a callee writes, come after lowering, in [`crate::flow`].

mod classes;
mod decorators;
mod entries;
mod files;
mod instances;
mod loops;
mod names;
mod signatures;
mod switches;
mod visibility;
mod writes;

pub use decorators::diagnostic_filter;
pub use entries::UNASSIGNED_LOCATION;
pub use files::{check_file, is_module_value, unknown_names};
pub use instances::{Checks, check, check_inferred};
pub use writes::check_write;
