//! The `check_flow` query: the checks that follow control flow or depend on what callees write.
//!
//! They read IR, where the order of evaluation is explicit, with the [`crate::lower::Notes`] that
//! say what the author wrote.

mod aliases;
mod assigned;
mod copies;
mod forward;
mod links;
mod lost_writes;
mod paths;
mod query;

pub use query::check_flow;
