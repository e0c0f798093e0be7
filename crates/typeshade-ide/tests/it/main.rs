//! The editor queries, on programs with `‸` where the cursor is.

mod catalog;
mod completion;
mod editor;
mod fixes;
mod hints;
mod hover;
mod names;
mod output;
mod rename;
mod running;
mod signature;
mod typing;
