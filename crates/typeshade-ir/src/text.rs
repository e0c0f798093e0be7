//! The text form of the IR, which people read, tests are written in, and bindings carry.
//!
//! [`crate::Module::parse`] describes it.

mod cursor;
mod labels;
mod print_body;
mod print_module;
mod read_body;
mod read_module;
mod read_scope;
mod spelling;

pub use cursor::ParseError;
