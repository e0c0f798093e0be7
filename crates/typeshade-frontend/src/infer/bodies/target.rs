//! Things to call, before and after their arguments are known.

use smallvec::SmallVec;
use typeshade_ir::{Contents, Name, Type};

use super::frame::Binding;
use crate::infer::type_scope::TypeScope;
use crate::syntax::{self, ClosureId, Decl, LocalId, Param, Signature};
use crate::typed::{
    Callable, Def, ExprId, Lane, Mode, NumberResult, Owner, Specialisation, TypeArgs, Unknown,
    VariableId,
};

/// Something to call. Its arguments fill in its specialisation.
#[derive(Clone)]
pub struct Target<'db> {
    pub code: TargetCode<'db>,
    pub signature: &'db Signature,
    /// Where the types of its signature are written.
    pub scope: TypeScope<'db>,
    pub owner: Option<Owner<'db>>,
    pub receiver: Option<ExprId>,
    pub specialisation: Specialisation,
}

#[derive(Clone)]
pub enum TargetCode<'db> {
    Declared(Def<'db>),
    Closure(Box<Closure>),
    /// The function that is being read, whose defaults see its own frame.
    Enclosing,
}

/// A local function or an inline callback, with what the names around it stand for.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Closure {
    pub id: ClosureId,
    /// What it is called if it has no name.
    pub role: Name,
    pub captures: Vec<(LocalId, Binding)>,
    pub this: Option<VariableId>,
    /// The lanes of what it is offered as a callback, and of what is wanted back.
    pub offered: SmallVec<[Lane; 4]>,
    pub result_lane: Lane,
}

/// All that tells one copy of a local function from another.
#[derive(PartialEq, Eq, Hash)]
pub struct ClosureCopy<'db> {
    pub decl: Decl<'db>,
    pub closure: Closure,
    pub type_args: TypeArgs,
    pub specialisation: Specialisation,
}

/// One copy of a target, and what a call of it gives.
#[derive(Clone)]
pub struct Instantiated {
    pub callable: Callable,
    pub result: Type,
    pub lane: Lane,
    /// Set if each call may choose the type of the result (Rule 8.19).
    pub number: Option<NumberResult>,
    /// Whether the type of the result was inferred, and so may depend on the `number` arguments.
    pub is_inferred: bool,
    /// For a local function, where the argument of each parameter goes.
    pub params: SmallVec<[Lane; 4]>,
}

impl Instantiated {
    pub fn new(callable: Callable, result: Type, lane: Lane) -> Instantiated {
        Instantiated {
            callable,
            result,
            lane,
            number: None,
            is_inferred: false,
            params: SmallVec::new(),
        }
    }
}

/// A call whose copy depends on unknowns, and is picked once they are solved.
pub struct Deferred<'db> {
    pub call: ExprId,
    pub target: Target<'db>,
    pub type_args: Vec<(Name, Unknown)>,
    /// The arguments for `number` parameters, in the order of the target's.
    pub numbers: Vec<Unknown>,
    pub result: Option<Unknown>,
}

/// What the calls of a callback pass to it, and what they want back.
#[derive(Clone)]
pub struct Offer {
    pub params: Vec<(Type, Lane)>,
    /// `None` if the callback decides.
    pub result: Option<(Type, Lane)>,
}

/// An argument, or a value to assign, which may have been typed already.
#[derive(Clone, Copy)]
pub enum Operand {
    Syntax(syntax::ExprId),
    Typed(ExprId),
}

pub type Arguments = SmallVec<[Operand; 4]>;
pub type ExprIds = SmallVec<[ExprId; 4]>;

pub fn arguments_of(args: &[syntax::ExprId]) -> Arguments {
    args.iter().map(|arg| Operand::Syntax(*arg)).collect()
}

/// How a value of a written type reaches a parameter that has no decorator.
pub fn plain_mode(ty: &Type) -> Mode {
    if ty.is_value() || ty.contents().contains(Contents::HANDLE) {
        Mode::Copy
    } else {
        Mode::InPlace
    }
}

/// How an argument reaches a parameter whose written type is `ty`.
pub fn mode_of(param: &Param, ty: &Type) -> Mode {
    let marked = param.decorators.iter().find_map(|decorator| Mode::marked_by(&decorator.name));
    marked.unwrap_or_else(|| plain_mode(ty))
}
