//! The typed, structured intermediate representation of TypeShade.
//!
//! Every back end reads this one IR (Rule 11.1). It knows nothing of TypeScript: generics, classes
//! and closures are gone, and the call graph has no cycle.
//!
//! A [`Function`] stands alone. Its nodes hold the types, globals and callee signatures that they
//! use, so most passes need nothing but the function. [`ExprKind`] and [`StmtKind`] fix the order
//! of evaluation, and name the *sugar* that a pass removes before a text emitter runs.
//!
//! Ids are stable across edits, but their numeric values are arbitrary: no output may depend on
//! them, or on the order of a table keyed by them.

mod build;
mod builtin;
mod effects;
pub mod eval;
mod function;
mod io;
pub mod layout;
mod module;
mod reduction;
mod text;
mod texture;
mod types;
mod value;
mod verify;
mod visit;

pub use builtin::{Builtin, Domain, Shape};
pub use effects::{Effect, Effects, GlobalSet};
pub use function::*;
pub use io::*;
pub use module::*;
pub use reduction::{Combine, REDUCTION_BLOCK};
pub use texture::*;
pub use types::*;
pub use typeshade_console::Method as LogMethod;
pub use typeshade_diagnostics::Origin;
pub use value::{Literal, Value};
pub use verify::{Sugar, VerifyError, verify};
pub use visit::{Root, walk_statements, walk_statements_mut};

/// An identifier.
pub type Name = smol_str::SmolStr;

/// Runs `step` with room on the stack. Every function that recurses over a program calls this, so
/// that deep input is safe on a small thread.
#[inline]
pub fn with_stack<R>(step: impl FnOnce() -> R) -> R {
    stacker::maybe_grow(192 * 1024, 4 * 1024 * 1024, step)
}

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(pub u64);

        impl $name {
            /// The id of something that a pass makes, from whatever tells it apart.
            pub fn generated(key: impl std::hash::Hash) -> Self {
                use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
                // The front end's ids have the top bit clear.
                Self(BuildHasherDefault::<DefaultHasher>::default().hash_one(key) | 1 << 63)
            }
        }
    )*};
}

ids! {
    /// Names a function.
    FuncId,
    /// Names a module constant, variable or resource.
    GlobalId,
    /// Names a struct type.
    StructId,
}
