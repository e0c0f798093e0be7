//! What a module-level value is.

use std::sync::Arc;

use salsa::plumbing::{AsId, FromId};
use typeshade_ir::{Global, GlobalId, GlobalKind, Type, Value};

use super::number::Number;
use super::traits::{Leaf, Traits};
use crate::Db;
use crate::resolve::qualified_name;
use crate::syntax::Decl;

#[derive(PartialEq)]
pub struct Defined {
    pub global: Arc<Global>,
    /// Set for a constant that takes its type from each use (Rule 5.1).
    pub untyped: Option<Number>,
    /// Set for a constant array of such numbers.
    pub table: Option<Table>,
    pub leaf: Leaf,
    /// What its first value is made from, if the uses in the whole program decide its type.
    pub open: Option<Traits>,
    /// Whether a storage buffer may be written, if its declaration says.
    pub writable: Option<bool>,
    /// The group and the binding that the call form asks for.
    pub group: Option<u32>,
    pub binding: Option<u32>,
}

#[derive(PartialEq)]
pub struct Table {
    pub traits: Traits,
    /// Its numbers as doubles.
    pub exact: Value,
}

impl Defined {
    pub fn new<'db>(db: &'db dyn Db, decl: Decl<'db>, ty: Type, kind: GlobalKind) -> Defined {
        let global = Global {
            id: GlobalId(decl.as_id().as_bits()),
            name: qualified_name(db, decl, '_'),
            source_name: qualified_name(db, decl, '.'),
            ty,
            kind,
            origin: decl.origin(),
        };
        Defined {
            global: Arc::new(global),
            untyped: None,
            table: None,
            leaf: Leaf::Declared,
            open: None,
            writable: None,
            group: None,
            binding: None,
        }
    }

    /// Its value, if it is a constant number.
    pub fn number(&self) -> Option<f64> {
        self.untyped
            .map(Number::value)
            .or_else(|| Some(self.global.constant()?.literal()?.to_f64()))
    }
}

/// The declaration of a global that the front end made.
pub fn declaration_of<'db>(id: GlobalId) -> Decl<'db> {
    Decl::from_id(salsa::Id::from_bits(id.0))
}
