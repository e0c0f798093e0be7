//! What tools ask of a file, whether or not it compiles: the type of a node, and what a name means.

mod names;
mod snapshot;
mod tables;
mod types;

pub use snapshot::{Cancelled, Snapshot, Snapshots};
pub use tables::{Definition, Tables};
