//! Checks that read finished IR or whole declarations.

pub mod assigned;
pub mod classes;
pub mod copies;
pub mod flow;
mod links;
pub mod lost_writes;
pub mod names;
pub mod paths;
