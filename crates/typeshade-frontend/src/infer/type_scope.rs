//! What the names in a written type can stand for.

use typeshade_ir::{Name, Type};

use crate::Db;
use crate::resolve::{Scope, file_scope};
use crate::syntax::{Decl, TypeParam};
use crate::typed::TypeArgs;

/// Where a type is written.
#[derive(Clone)]
pub struct TypeScope<'db> {
    pub decl: Decl<'db>,
    pub names: &'db Scope<'db>,
    pub args: TypeArgs,
    /// What `this` means as a type.
    pub this: Option<Type>,
    /// Local constants that can size an array.
    pub lengths: Vec<(Name, f64)>,
}

impl<'db> TypeScope<'db> {
    pub fn of(db: &'db dyn Db, decl: Decl<'db>, args: TypeArgs) -> Self {
        Self { args, ..Self::within(decl, file_scope(db, decl.file(db))) }
    }

    /// The scope of a declaration without type arguments, given the names of its file.
    pub fn within(decl: Decl<'db>, names: &'db Scope<'db>) -> Self {
        Self { decl, names, args: Vec::new(), this: None, lengths: Vec::new() }
    }

    pub fn arg(&self, name: &str) -> Option<&Type> {
        self.args.iter().rev().find(|(known, _)| known == name).map(|(_, ty)| ty)
    }
}

/// Pairs a declaration's type parameters with arguments.
pub fn bind(params: &[TypeParam], args: &[Type]) -> TypeArgs {
    params.iter().map(|param| param.name.clone()).zip(args.iter().cloned()).collect()
}
