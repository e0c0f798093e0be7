//! From text to owned syntax. Nothing outside this module sees oxc.

mod bodies;
mod classes;
mod declarations;
mod expressions;
mod file;
mod functions;
mod part;
mod scan;
mod statements;
mod tree;
mod types;

pub use file::{Decl, File, members, parse};
pub use tree::*;
