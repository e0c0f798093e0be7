//! Facts that only the whole program decides: which statics are written, and what type its uses
//! give an unannotated field or module variable (Rules 5.1 and 8.13).
//!
//! They are an input, which the linker sets from what the functions have learned. A function asks
//! only for the facts of the declarations that it names, so a new fact reruns only their users.

use rustc_hash::FxHashMap;
use salsa::plumbing::AsId;

use crate::Db;
use crate::syntax::{Decl, File};
use crate::typed::NumberKind;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Fact {
    pub kind: NumberKind,
    pub is_written: bool,
}

/// The facts that differ from the default, by the id of their declaration.
pub type Facts = FxHashMap<salsa::Id, Fact>;

/// What every program in a database shares.
#[salsa::input(singleton)]
pub struct Assumptions {
    /// The file of the builtins that are written in TypeShade.
    #[returns(copy)]
    pub prelude: File,
    pub facts: Facts,
}

/// A query, so that a change to one declaration's fact stops at those that ask for another's.
#[salsa::tracked(returns(copy))]
pub fn fact<'db>(db: &'db dyn Db, decl: Decl<'db>) -> Fact {
    Assumptions::get(db).facts(db).get(&decl.as_id()).copied().unwrap_or_default()
}
