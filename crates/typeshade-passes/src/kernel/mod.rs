//! Kernel functions (Rules 8.22 and 8.23): which loops run in parallel, and as what.
//!
//! [`analyse`] gives the verdicts as diagnostics. [`split`] turns a kernel function into a [`Kernel`]:
//! plain functions over globals, and the order in which a driver runs them on any tier.
//!
//! Both take IR with or without sugar. They see more in the raw form, where a call that logs has not
//! yet split the update that it stands in.

mod apart;
mod arrange;
mod arranger;
mod best;
mod candidate;
mod carried;
mod claims;
mod counted;
mod extract;
mod fuel;
mod fusion;
mod geometry;
mod indices;
mod inline;
mod lists;
mod liveness;
mod parallel;
mod parity;
mod plan;
mod polynomial;
mod prefix;
mod proof;
mod rewrite;
mod scope;
mod separation;
mod serial;
mod skipping;
mod sorting;
mod split;
mod stages;
mod staging;
mod stores;
mod survey;
mod tickets;
mod update;

pub(crate) use counted::{Counted, compare_unsigned, is_short, step_of};
pub use counted::{Stepping, Trips};
pub(crate) use extract::Extractor;
pub use geometry::{Footprint, Geometry, IndexSite, Sizes};
pub(crate) use inline::{Inliner, MOST_EXPRESSIONS, Reach};
pub(crate) use parallel::suits_uniform;
pub use plan::*;
pub(crate) use polynomial::{Polynomial, Symbol};
pub use skipping::Hazards;
pub use split::split;
pub use stages::{JudgedLoop, KernelProof, KernelSplit, analyse, split_with};
pub use stores::without_stores;
pub(crate) use survey::{Access, Survey, Use, Variable, atomic_builtin};
pub(crate) use update::{overwrites, same};
