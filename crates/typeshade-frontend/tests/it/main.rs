//! The front end on its own: its stages, its tables, and what it makes of broken code.

mod incremental;
mod inference;
mod project;
mod recovery;
mod snapshots;
mod tables;
