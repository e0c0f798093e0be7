//! One compiled copy of a function (Rule 8.9), and the queries about it.
//!
//! Whatever a copy reaches of its caller's variables, through captures, callbacks or its receiver,
//! is a *slot*: a leading parameter, passed by reference if the copy writes it. Each variable is
//! one slot however many ways lead to it, so references never alias (Rule 8.18).

use std::sync::Arc;

use salsa::plumbing::{AsId, FromId};
use typeshade_diagnostics::{Finding, Origin};
use typeshade_ir::{self as ir, FuncId, Global, Literal, Name, Type, with_stack};

use crate::checks::copies::Sharing;
use crate::classes::Owner;
use crate::facts::{Demands, World};
use crate::infer::{Access, ArrayMethod, Written};
use crate::syntax::{ClosureId, Decl, LocalId};
use crate::types::TypeArgs;
use crate::{Db, infer as inference};

/// A function with all that is fixed at compile time about a call of it, but never the call's site.
#[salsa::interned]
pub struct Instance<'db> {
    #[returns(copy)]
    pub(crate) world: World<'db>,
    #[returns(copy)]
    pub(crate) def: Def<'db>,
    #[returns(copy)]
    pub(crate) owner: Option<Owner<'db>>,
    /// `None` for the plain copy.
    pub(crate) special: Option<Box<Special<'db>>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, salsa::SalsaValue)]
pub enum Def<'db> {
    /// A function, method or accessor.
    Function(Decl<'db>),
    /// A local function or inline callback of a declaration.
    Closure(Decl<'db>, ClosureId),
    /// Builds an object of the owner.
    New,
    /// What `super(...)` runs: the construction from the owner's level up, on an existing object.
    Initialise,
    /// The loop of an array method. Any declaration serves as its home, since it has no text.
    Array(ArrayMethod, Decl<'db>),
}

#[derive(Clone, Default, PartialEq, Eq, Hash, salsa::SalsaValue)]
pub struct Special<'db> {
    /// The function's type arguments, after those of the functions around it.
    pub type_args: TypeArgs,
    pub slots: Vec<Slot>,
    /// Where the receiver is, if it is not a parameter of its own.
    pub this: Option<Route>,
    pub captures: Vec<Capture<'db>>,
    /// One for each parameter that takes a function.
    pub callbacks: Vec<Callback<'db, u16>>,
    /// The types that the call gives to parameters without one.
    pub param_types: Vec<Type>,
    /// The sized arrays that the call passes to parameters without a length, by position.
    pub sized_lists: Vec<(u32, Type)>,
    /// The type that the call gives to a result without one.
    pub result: Option<Type>,
    /// A closure's output name, without its own specialisation.
    pub name: Name,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Slot {
    pub name: Name,
    pub ty: Type,
    pub access: Access,
    /// Whether the copy's uses may still decide its type (Rule 5.1).
    pub open: bool,
    pub inferred: bool,
}

/// A place, spelled with slots.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Route {
    pub root: RouteRoot,
    pub steps: Vec<Step>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum RouteRoot {
    Slot(u16),
    Global(GlobalKey),
}

/// A global as part of a key.
#[derive(Clone, PartialEq, Eq)]
pub struct GlobalKey(pub Arc<Global>);

impl std::hash::Hash for GlobalKey {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.0.id.hash(state);
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Step {
    Fixed(u32),
    /// An index that a slot holds.
    Slot(u16),
}

#[derive(Clone, PartialEq, Eq, Hash, salsa::SalsaValue)]
pub struct Capture<'db>(pub LocalId, pub Captured<'db>);

#[derive(Clone, Copy, PartialEq, salsa::SalsaValue)]
pub struct CallSite<'db>(pub Instance<'db>, pub Origin);

/// What an outer local is to a closure.
#[derive(Clone, PartialEq, Eq, Hash, salsa::SalsaValue)]
pub enum Captured<'db> {
    Variable(u16),
    Place(Route),
    Number(Written),
    Constant(Literal),
    Callback(Callback<'db, u16>),
    Math(Name),
}

/// A function that was passed as an argument. `V` names a variable: a slot in a key, a local while
/// a body is inferred.
#[derive(Clone, PartialEq, Eq, Hash, salsa::SalsaValue)]
pub struct Callback<'db, V: 'static> {
    pub instance: Instance<'db>,
    /// The variable for each of the instance's slots.
    pub slots: Vec<V>,
    /// The parameters that calls supply; the instance may take fewer.
    pub offered: Vec<Type>,
    /// How many callbacks it is handed down through.
    pub depth: u32,
}

impl<'db> Callback<'db, u16> {
    pub fn bound(&self, slots: &[ir::LocalId]) -> Callback<'db, ir::LocalId> {
        let slots = self.slots.iter().map(|slot| slots[usize::from(*slot)]).collect();
        Callback {
            instance: self.instance,
            slots,
            offered: self.offered.clone(),
            depth: self.depth,
        }
    }
}

impl Special<'_> {
    /// How deeply its types and callbacks nest. Endless specialisation makes this grow.
    pub fn depth(&self) -> u32 {
        let captured = self.captures.iter().filter_map(|Capture(_, captured)| match captured {
            Captured::Callback(callback) => Some(callback),
            _ => None,
        });
        let callbacks = self.callbacks.iter().chain(captured).map(|callback| callback.depth + 1);
        let steps = self.this.iter().map(|route| route.steps.len() as u32);
        callbacks
            .chain(steps)
            .chain(self.type_args.iter().map(|(_, ty)| ty.depth()))
            .max()
            .unwrap_or(0)
    }
}

impl<'db> Instance<'db> {
    pub(crate) fn func_id(self) -> FuncId {
        FuncId(self.as_id().as_bits())
    }

    /// The instance of a function of the module that was linked last; `None` if a pass made it.
    pub fn of(id: FuncId) -> Option<Self> {
        (id.0 >> 63 == 0).then(|| Self::from_id(salsa::Id::from_bits(id.0)))
    }

    pub(crate) fn depth(self, db: &'db dyn Db) -> u32 {
        let class =
            self.owner(db).into_iter().flat_map(|owner| owner.class.args(db)).map(Type::depth);
        class.chain(self.special(db).as_ref().map(|special| special.depth())).max().unwrap_or(0)
    }
}

/// What a caller learns of an instance.
#[derive(Clone, PartialEq)]
pub enum Summary {
    Ready(Callee),
    /// Its signature has a fault, which it reports itself.
    Failed,
    /// It is part of a call cycle.
    Recursive,
    /// It sets off specialisations without end, so its callers give up too.
    Endless,
}

#[derive(Clone, PartialEq)]
pub struct Callee {
    pub signature: Arc<ir::Signature>,
    pub is_kernel: bool,
    /// Whether its calls decide its result type (Rule 8.19).
    pub open_result: bool,
    /// Whether it always returns `this` (Rule 8.10).
    pub chainable: bool,
    /// The number of deeper specialisations that it sets off.
    pub weight: u32,
    pub sharing: Option<Arc<Sharing>>,
}

#[derive(PartialEq, salsa::SalsaValue)]
pub struct Inferred<'db> {
    pub summary: Summary,
    /// `None` if it has an error.
    pub function: Option<Arc<ir::Function>>,
    /// The declaration whose code it is.
    pub text: Option<Decl<'db>>,
    /// What it calls, and where.
    pub calls: Vec<CallSite<'db>>,
    /// Local functions that it never calls, which are checked but not emitted.
    pub uncalled: Vec<Instance<'db>>,
    pub globals: Vec<Arc<Global>>,
    pub learned: Vec<(Decl<'db>, Demands)>,
    pub constants: inference::ConstantUses,
    pub findings: Vec<Finding>,
}

/// Types an instance and lowers it to IR. A cycle through it is recursion (Rule 8.4).
#[salsa::tracked(cycle_result = recursive_body)]
pub fn infer<'db>(db: &'db dyn Db, instance: Instance<'db>) -> Inferred<'db> {
    with_stack(|| inference::instance(db, instance))
}

/// The part of [`infer`] that callers read, so that an edit to a body stops here.
#[salsa::tracked(cycle_result = recursive_summary)]
pub fn summary<'db>(db: &'db dyn Db, instance: Instance<'db>) -> Summary {
    infer(db, instance).summary.clone()
}

fn recursive_summary<'db>(_: &'db dyn Db, _: salsa::Id, _: Instance<'db>) -> Summary {
    Summary::Recursive
}

fn recursive_body<'db>(_: &'db dyn Db, _: salsa::Id, _: Instance<'db>) -> Inferred<'db> {
    let (calls, uncalled, globals, learned, constants, findings) = Default::default();
    Inferred {
        summary: Summary::Recursive,
        function: None,
        text: None,
        calls,
        uncalled,
        globals,
        learned,
        constants,
        findings,
    }
}
