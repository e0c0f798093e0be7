//! The text that is being read, and the function that it belongs to.

use smallvec::{SmallVec, smallvec};
use typeshade_ir::{Name, Type};

use crate::Db;
use crate::infer::type_scope::TypeScope;
use crate::resolve::Names;
use crate::resolve::predeclared::MathFunction;
use crate::syntax::{self, Body, LocalId};
use crate::typed::{ExprId, FunctionId, Lane, Owner, VariableId};

/// What a source local stands for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Binding {
    /// Its declaration has not been reached.
    Unset,
    /// Its declaration had an error.
    Poisoned,
    Variable(VariableId),
    Math(MathFunction),
    /// This call of `grad`.
    Gradient(syntax::ExprId),
}

/// The declaration whose text is being read. A default argument, a field's initializer and each
/// copy of a local function are read in a frame of their own.
#[derive(Clone)]
pub struct Frame<'db> {
    pub types: TypeScope<'db>,
    pub body: &'db Body,
    /// Asked for at the first name.
    pub names: Option<&'db Names<'db>>,
    pub owner: Option<Owner<'db>>,
    pub this: Option<VariableId>,
    /// As far as the last that has been bound.
    locals: SmallVec<[Binding; 8]>,
}

impl<'db> Frame<'db> {
    pub fn new(db: &'db dyn Db, types: TypeScope<'db>, owner: Option<Owner<'db>>) -> Self {
        Self {
            body: types.decl.body(db),
            types,
            names: None,
            owner,
            this: None,
            locals: smallvec![],
        }
    }

    /// A frame over the same text and variables, in which other type arguments hold.
    pub fn with_types(&self, types: TypeScope<'db>) -> Self {
        Self { types, locals: self.locals.clone(), ..*self }
    }

    pub fn bind(&mut self, local: LocalId, binding: Binding) {
        let position = local.into_raw().into_u32() as usize;
        if position >= self.locals.len() {
            self.locals.resize(position + 1, Binding::Unset);
        }
        self.locals[position] = binding;
    }

    pub fn binding(&self, local: LocalId) -> Binding {
        self.locals.get(local.into_raw().into_u32() as usize).copied().unwrap_or(Binding::Unset)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Breakable {
    Loop,
    Switch,
    /// A labelled statement, which only a labelled `break` leaves.
    Block,
}

pub struct JumpTarget {
    pub kind: Breakable,
    pub labels: Vec<Name>,
}

/// What a function's caller does with its result.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum ResultUse {
    /// It takes the type that is written, or that the first `return` gives (Rule 8.19).
    #[default]
    Own,
    /// It wants the type of the parameter that this callback is passed to.
    Imposed,
    /// It wants no value, so one that is returned is dropped.
    Dropped,
    /// The written type has an error, so any value will do.
    Faulty,
}

/// The state of a constructor's body.
#[derive(Clone, Copy)]
pub struct Constructing<'db> {
    /// The class, and the level whose constructor is being read.
    pub level: Owner<'db>,
    pub called_super: bool,
}

/// What is known so far of the function that is being read.
pub struct OpenFunction<'db> {
    pub id: FunctionId,
    /// The function that its variables live in, which for a loop's body is the one around it.
    pub home: FunctionId,
    pub params: SmallVec<[VariableId; 4]>,
    /// `None` until an annotation or the first `return` gives it.
    pub result: Option<Type>,
    pub result_lane: Lane,
    pub result_use: ResultUse,
    pub has_return: bool,
    pub is_entry: bool,
    /// Whether it is a kernel function, a helper that one calls on the host, or the body of a loop in either.
    pub is_kernel: bool,
    /// Whether the statements being read are a kernel's own, outside any loop over elements.
    pub is_host_flow: bool,
    /// Whether the code being read is sure to run when such a statement does.
    pub at_kernel_top: bool,
    /// At the top of a kernel, the operands that have been read but whose operations have not.
    pub waiting_operands: Vec<ExprId>,
    /// The left operands of the subtractions that the `return` being read gives as a `number`.
    pub returned_differences: Vec<crate::syntax::ExprId>,
    /// The element of a written result without a length, which the returned value gives its own.
    pub result_list: Option<(Type, Lane)>,
    /// The `return`s of `undefined` that came before any with a value.
    pub absent_returns: Vec<ExprId>,
    /// Whether it has no written result, and some `return` gives `undefined`.
    pub may_return_absent: bool,
    /// Where the arguments of its parameters go.
    pub passed: SmallVec<[Lane; 4]>,
    /// The array that it made and returns (Rule 8.23).
    pub returned_list: Option<VariableId>,
    pub constructing: Option<Constructing<'db>>,
    pub jumps: SmallVec<[JumpTarget; 2]>,
    /// The number of its statements and conditions that have had an error.
    pub failures: u32,
}

impl OpenFunction<'_> {
    pub fn new(id: FunctionId) -> Self {
        Self {
            id,
            home: id,
            params: SmallVec::new(),
            result: None,
            result_lane: Lane::Fixed,
            result_use: ResultUse::Own,
            has_return: false,
            is_entry: false,
            is_kernel: false,
            is_host_flow: false,
            at_kernel_top: false,
            waiting_operands: Vec::new(),
            returned_differences: Vec::new(),
            result_list: None,
            absent_returns: Vec::new(),
            may_return_absent: false,
            passed: SmallVec::new(),
            returned_list: None,
            constructing: None,
            jumps: SmallVec::new(),
            failures: 0,
        }
    }

    pub fn run_on_host(&mut self) {
        self.is_kernel = true;
        self.at_kernel_top = true;
        self.is_host_flow = true;
    }

    pub fn is_loop_body(&self) -> bool {
        self.home != self.id
    }
}
