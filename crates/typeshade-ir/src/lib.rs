//! The typed, structured intermediate representation of TypeShade.
//!
//! Every back end reads this one IR (Rule 11.1). It knows nothing of TypeScript: generics, classes
//! and closures are gone, and the call graph has no cycle.
//!
//! A [`Function`] stands alone. Its nodes hold the types, globals and callee signatures that they
//! use, so most passes need nothing but the function. [`ExprKind`] and [`StmtKind`] fix the order
//! of evaluation, and name the *sugar* that a pass removes before a text emitter runs.
//!
//! A [`Module`] prints as text, which [`Module::parse`] reads back. [`Module::to_stored`] adds the
//! source positions, so that a program can be shipped without its source.
//!
//! Ids are stable across edits, but their numeric values are arbitrary: no output may depend on
//! them, or on the order of a table keyed by them.

mod accuracy;
mod build;
mod builtin;
mod derivatives;
mod effects;
pub mod eval;
mod find_effects;
mod function;
mod global;
mod io;
pub mod layout;
mod module;
mod reduction;
mod scalar;
mod text;
mod texture;
mod texture_operands;
mod types;
mod typing;
mod value;
mod verify;
mod visit;
mod wrappers;

pub use accuracy::Bound;
pub use builtin::{Builtin, Collective, Domain, Shape};
pub use derivatives::{Derivatives, Gradient};
pub use effects::{Effect, Effects, GlobalSet};
pub use function::*;
pub use global::{Global, GlobalKind};
pub use io::*;
pub use module::*;
pub use reduction::{Combine, REDUCTION_BLOCK};
pub use scalar::{Narrow, Scalar};
pub use text::ParseError;
pub use texture::*;
pub use texture_operands::TextureOperand;
pub use types::{ArrayType, Contents, Field, StructType, Type};
pub use typeshade_console::{Method as LogMethod, Wrapper};
pub use typeshade_diagnostics::Origin;
pub use value::{Literal, Value};
pub use verify::{Sugar, VerifyError, verify, verify_functions};
pub use visit::{Root, walk_statements, walk_statements_mut};
pub use wrappers::{FULL_INDEX, TUPLE_BIT, UNDEFINED_INDEX, UNUSED_INDEX};

/// An identifier.
pub type Name = smol_str::SmolStr;

/// Runs `step` with room on the stack. Every function that recurses over a program calls this, so
/// that deep input is safe on a small thread.
#[inline]
pub fn with_stack<R>(step: impl FnOnce() -> R) -> R {
    /// More than the frames between two calls of this function take, even unoptimised.
    const LEAST_FREE: usize = 192 * 1024;
    /// Large enough that deep input seldom allocates another.
    const SEGMENT: usize = 4 * 1024 * 1024;
    stacker::maybe_grow(LEAST_FREE, SEGMENT, step)
}

/// The front end's ids have this bit clear, so none equals a generated one.
const GENERATED_BIT: u64 = 1 << 63;

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(pub u64);

        impl $name {
            /// The id of something that a pass makes, from whatever tells it apart.
            pub fn generated(key: impl std::hash::Hash) -> Self {
                use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
                Self(BuildHasherDefault::<DefaultHasher>::default().hash_one(key) | GENERATED_BIT)
            }

            /// Whether [`Self::generated`] made it.
            pub fn is_generated(self) -> bool {
                self.0 & GENERATED_BIT != 0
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
