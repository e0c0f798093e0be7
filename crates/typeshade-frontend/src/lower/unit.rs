//! One function of the output.
//!
//! Whatever it reaches of its caller's variables, through captures, callbacks or its receiver, is
//! a *slot*: a leading parameter, passed by reference if it is written. Each variable is one slot
//! however many ways lead to it, so references never alias (Rule 8.18).

use std::sync::Arc;

use salsa::plumbing::{AsId, FromId};
use typeshade_diagnostics::Origin;
use typeshade_ir::{FuncId, Global, Name, Type};

use crate::Db;
use crate::typed::{ArrayMethod, FunctionId, Instance, VariableId, Varied};

/// Set in the id of a [`Unit::Bound`]. Salsa's ids never reach it, and a pass's have the next bit.
const BOUND_BIT: u64 = 1 << 62;

/// One function of the output, as a key of the queries.
#[derive(Clone, Copy, PartialEq, Eq, Hash, salsa::Supertype, salsa::SalsaValue)]
pub enum Unit<'db> {
    /// An instance that reaches nothing of its caller.
    Plain(Instance<'db>),
    /// Any other.
    Bound(Bound<'db>),
}

/// Code, with the way in which it reaches its caller's variables.
#[salsa::interned]
pub struct Bound<'db> {
    pub(crate) code: Code<'db>,
    pub(crate) environment: Environment<'db>,
}

#[derive(Clone, PartialEq, Eq, Hash, salsa::SalsaValue)]
pub enum Code<'db> {
    /// An instance's own function, or one inside it.
    Typed(Instance<'db>, FunctionId),
    Loop(ArrayLoop),
    Gradient(Box<GradientCode<'db>>),
}

/// The gradient of other code, which reaches the same variables.
#[derive(Clone, PartialEq, Eq, Hash, salsa::SalsaValue)]
pub struct GradientCode<'db> {
    pub of: Code<'db>,
    pub varied: Varied,
}

impl<'db> Code<'db> {
    fn depth(&self, db: &'db dyn Db) -> u32 {
        match self {
            Code::Typed(instance, _) => instance.depth(db),
            Code::Loop(_) => 0,
            Code::Gradient(gradient) => gradient.of.depth(db) + 1,
        }
    }
}

/// The loop of an array method, as a function of its own.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct ArrayLoop {
    pub method: ArrayMethod,
    pub array: Type,
    /// The type of the method's other value, such as the start of `reduce`.
    pub extra: Option<Type>,
    pub result: Type,
    /// Some declaration nearby, since it has no text.
    pub origin: Origin,
}

#[derive(Clone, Default, PartialEq, Eq, Hash, salsa::SalsaValue)]
pub struct Environment<'db> {
    pub slots: Vec<Slot>,
    /// Where the receiver is, if it is not a parameter of its own.
    pub this: Option<Route>,
    pub captures: Vec<Capture<'db>>,
    /// One for each parameter that takes a function.
    pub callbacks: Vec<Callback<'db, u16>>,
    /// The output name that a closure's own is added to.
    pub prefix: Name,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Slot {
    pub name: Name,
    pub ty: Type,
    pub may_change: bool,
    /// Whether the author calls it `this`.
    pub is_receiver: bool,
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

/// What an outer variable is to a closure.
#[derive(Clone, PartialEq, Eq, Hash, salsa::SalsaValue)]
pub enum Capture<'db> {
    Place(VariableId, Route),
    Callback(VariableId, Callback<'db, u16>),
}

/// A function that was passed as an argument. `V` names a variable: a slot in a key, and a local
/// while a body is lowered.
#[derive(Clone, PartialEq, Eq, Hash, salsa::SalsaValue)]
pub struct Callback<'db, V: 'static> {
    pub unit: Unit<'db>,
    /// The variable for each of the unit's slots.
    pub slots: Vec<V>,
    /// How deeply the unit is specialised.
    pub depth: u32,
}

impl Environment<'_> {
    fn depth(&self) -> u32 {
        let captured = self.captures.iter().filter_map(|capture| match capture {
            Capture::Callback(_, callback) => Some(callback),
            Capture::Place(..) => None,
        });
        let callbacks = self.callbacks.iter().chain(captured).map(|callback| callback.depth + 1);
        callbacks.chain(self.this.iter().map(|route| route.steps.len() as u32)).max().unwrap_or(0)
    }
}

impl<'db> Unit<'db> {
    pub(super) fn new(db: &'db dyn Db, code: &Code<'db>, environment: &Environment<'db>) -> Self {
        match code {
            Code::Typed(instance, FunctionId::MAIN) if *environment == Environment::default() => {
                Unit::Plain(*instance)
            }
            _ => Unit::Bound(Bound::new(db, code, environment)),
        }
    }

    pub(crate) fn func_id(self) -> FuncId {
        match self {
            Unit::Plain(instance) => FuncId(instance.as_id().as_bits()),
            Unit::Bound(bound) => FuncId(bound.as_id().as_bits() | BOUND_BIT),
        }
    }

    /// The unit of a function of the module that was linked last; `None` if a pass made it.
    pub fn of(id: FuncId) -> Option<Self> {
        let key = || salsa::Id::from_bits(id.0 & !BOUND_BIT);
        match id.0 / BOUND_BIT {
            0 => Some(Unit::Plain(Instance::from_id(key()))),
            1 => Some(Unit::Bound(Bound::from_id(key()))),
            _ => None,
        }
    }

    pub(crate) fn code(self, db: &'db dyn Db) -> Code<'db> {
        match self {
            Unit::Plain(instance) => Code::Typed(instance, FunctionId::MAIN),
            Unit::Bound(bound) => bound.code(db).clone(),
        }
    }

    pub(super) fn environment(self, db: &'db dyn Db) -> Environment<'db> {
        match self {
            Unit::Plain(_) => Environment::default(),
            Unit::Bound(bound) => bound.environment(db).clone(),
        }
    }

    /// How deeply its types and callbacks nest. Endless specialisation makes this grow.
    pub(super) fn depth(self, db: &'db dyn Db) -> u32 {
        match self {
            Unit::Plain(instance) => instance.depth(db),
            Unit::Bound(bound) => bound.code(db).depth(db).max(bound.environment(db).depth()),
        }
    }
}
