//! What tools ask of a file, whether or not it compiles: the type of a node, and what a name means.

mod locals;
mod names;
mod outline;
mod places;
mod receivers;
mod site;
mod snapshot;
mod symbols;
mod tables;
mod types;

pub use places::tokens;
pub use site::Site;
pub use snapshot::{Cancelled, Snapshot, Snapshots};
pub use symbols::{Definition, Symbol, SymbolKind};
pub use tables::Tables;
