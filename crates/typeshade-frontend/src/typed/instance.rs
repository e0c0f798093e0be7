//! One typed copy of a function (Rule 8.9).

use typeshade_ir::{Scalar, Type};

use super::classes::{Owner, TypeArgs};
use super::traits::NumberKind;
use crate::syntax::Decl;
use crate::{Db, limits};

/// A function with the types that a call gives it, but never the call's site.
#[salsa::interned]
pub struct Instance<'db> {
    #[returns(copy)]
    pub(crate) def: Def<'db>,
    #[returns(copy)]
    pub(crate) owner: Option<Owner<'db>>,
    /// `None` for the plain copy.
    pub(crate) specialisation: Option<Box<Specialisation>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, salsa::SalsaValue)]
pub enum Def<'db> {
    /// A function, method or accessor.
    Function(Decl<'db>),
    /// Builds an object of the owner.
    New,
    /// What `super(...)` runs: the construction from the owner's level up, on an existing object.
    Initialise,
}

/// The types that a call gives to a function.
#[derive(Clone, Default, PartialEq, Eq, Hash, salsa::SalsaValue)]
pub struct Specialisation {
    pub type_args: TypeArgs,
    /// The types of the parameters that have none written.
    pub param_types: Vec<Type>,
    /// How the `number` parameters are passed, by position. The others are `f32`.
    pub numbers: Vec<(u32, NumberKind)>,
    pub number_result: ResultChoice,
    /// The arrays that are passed to parameters with no length or no lane type, by position.
    pub sized_lists: Vec<(u32, Type)>,
    /// The type of a result that has none written.
    pub result: Option<Type>,
    pub caller: Caller,
}

/// Where a function that is given an unsized array is called from (Rule 8.23).
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Caller {
    #[default]
    Any,
    /// Code that runs on the host, so that it can make arrays too.
    Host,
    /// Shader code, which passes a binding's struct.
    Shader,
}

/// The type of a result that is a `number`, or a number that has none written.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum ResultChoice {
    /// Its own, but `f32` for an exported `number`.
    #[default]
    ForHost,
    Own,
    As(Scalar),
}

impl<'db> Instance<'db> {
    pub(crate) fn plain(db: &'db dyn Db, def: Def<'db>, owner: Option<Owner<'db>>) -> Self {
        Instance::new(db, def, owner, None)
    }

    /// How deeply its type arguments nest. Endless specialisation makes this grow.
    pub(crate) fn depth(self, db: &'db dyn Db) -> u32 {
        let of_class = self.owner(db).into_iter().flat_map(|owner| owner.class.args(db));
        let own = self.specialisation(db).iter().flat_map(|own| &own.type_args).map(|(_, ty)| ty);
        of_class.chain(own).map(Type::depth).max().unwrap_or(0)
    }
}

/// How far one function's calls specialise others, which must come to an end (Rule 12.8).
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Budget {
    /// The number of deeper specialisations that it sets off.
    pub weight: u32,
    /// Whether they go on without end, so that its callers give up too.
    pub is_endless: bool,
}

impl Budget {
    /// Counts a callee, which is deeper if it is more specialised and was not counted before.
    pub fn include(&mut self, callee: Budget, is_deeper: bool) {
        self.is_endless |= callee.is_endless;
        self.weight =
            self.weight.saturating_add(if is_deeper { callee.weight.saturating_add(1) } else { 0 });
    }

    /// Marks it as endless if it is past the limit, and tells whether that is news.
    pub fn runs_out(&mut self) -> bool {
        self.weight > limits::SPECIALISATIONS && !std::mem::replace(&mut self.is_endless, true)
    }
}
