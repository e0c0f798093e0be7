//! From text to owned syntax. Nothing outside this module sees oxc.

mod bodies;
mod classes;
mod declarations;
mod expressions;
mod file;
mod functions;
mod lexing;
mod mistakes;
mod part;
mod recovery;
mod scan;
mod statements;
mod tree;
mod types;
mod written_types;

pub use file::{Decl, File, Parsed, is_shader, members, parse};
pub use lexing::tokens;
pub use tree::*;
pub use written_types::{all_written_types, written_types};
