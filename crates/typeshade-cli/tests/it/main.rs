//! The command, as a user calls it.

mod compiling;
mod drawing;
mod events;
mod faults;
mod files;
mod lsp;
mod pictures;
mod project;
mod running;
mod watching;
