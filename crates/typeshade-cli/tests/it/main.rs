//! The command, as a user calls it.

mod compiling;
mod project;
mod running;
