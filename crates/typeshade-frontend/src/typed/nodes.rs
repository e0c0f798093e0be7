//! The nodes of a typed tree.
//!
//! They follow the source, but every choice is made: each call has its target, each implicit
//! conversion its node, and each default its copy. Nothing here has a temporary or a fixed order
//! of evaluation; `lower` adds those.

use std::sync::Arc;

use smallvec::SmallVec;
use typeshade_diagnostics::Origin;
use typeshade_ir::{BinaryOp, Builtin, Global, LogMethod, Name, Scalar, Type, UnaryOp};

use super::ids::{Block, ExprId, FunctionId, Operands, Unknown, VariableId};
use super::number::Number;

#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: Type,
    pub origin: Origin,
    pub lane: Lane,
    pub constancy: Constancy,
}

/// Where the type of a number comes from, or of the numbers in an array.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Lane {
    /// A declaration or a position.
    Fixed,
    /// Nowhere: a written number that no position has taken.
    Unplaced,
    /// Its uses (Rule 5.1). Until they are solved, the node's type is only a stand-in.
    Open(Unknown),
    /// It stands for one of [some strings](super::Tree::choices).
    Choice(u32),
}

/// Whether a value is known at compile time (Rule 7.4). An operation has the greatest of its operands'.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Constancy {
    Constant,
    /// Constant once its unknowns are solved.
    Unsolved,
    Varying,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind {
    /// Stands for code with an error.
    Broken,
    Number(Number),
    Bool(bool),
    Variable(VariableId),
    Global(Arc<Global>),

    /// A field, lane, column or element at a fixed position.
    Part(ExprId, u32),
    /// One to four lanes of a vector; the type says how many of the four count.
    Swizzle(ExprId, [u8; 4]),
    Index(ExprId, ExprId),
    Length(ExprId),

    Unary(UnaryOp, ExprId),
    Binary(BinaryOp, ExprId, ExprId),
    /// A number to a small whole power, by multiplying (Rule 7.2, row 4).
    Power(ExprId, i32),
    Conditional(ExprId, ExprId, ExprId),
    /// The operand with this node's lane type, which it may have already.
    Convert(ExprId),
    Builtin(Builtin, Operands),

    /// As the IR's constructor.
    Construct(Operands),
    /// A struct whose literal sets its fields out of order, or some twice.
    Object(Box<[(u32, ExprId)]>),
    /// An array of one value, with the count of `new Array(count)`.
    Repeat {
        value: ExprId,
        count: Option<ExprId>,
    },
    /// The first use of a value whose parts are spread.
    Share(ExprId),
    /// A later use of a value that a [`ExprKind::Share`] evaluated.
    Again(ExprId),
    /// `undefined` or `null`.
    Absent,

    /// The operands are the receiver, if there is one, and an argument for each parameter.
    Call {
        callee: Callable,
        has_receiver: bool,
        operands: Operands,
    },
    /// An argument that is a place.
    Reference(ExprId, Mode),
    /// An argument that is a function.
    Callback(Callable),
    /// An argument that the call leaves out, if its default can name others.
    Default(Box<DefaultArgument>),
    ArrayMethod(Box<ArrayCall>),
    Push(ExprId, ExprId),
    Log(LogMethod, Box<[LogArg]>),

    Assign(Assignment),
    /// The value that the enclosing assignment finds in this target, or gets from this getter.
    Previous(ExprId),
    /// The target of an assignment that calls a setter.
    Accessor(Box<Accessor>),
    /// Statements, and then the value if there is one.
    Sequence(Block, Option<ExprId>),
}

impl ExprKind {
    /// Whether it works out a new value, instead of naming one or putting one together.
    pub fn computes(&self) -> bool {
        use ExprKind::*;
        matches!(self, Unary(..) | Binary(..) | Power(..) | Convert(_) | Builtin(..))
    }

    pub fn makes_array(&self) -> bool {
        matches!(self, ExprKind::Construct(_) | ExprKind::Repeat { .. })
    }
}

/// What a call or a callback runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Callable {
    /// By its position in [`super::Inferred::callees`].
    Instance(u32),
    /// The same, for `new`.
    Constructor(u32),
    Local(FunctionId),
    /// Whatever function the caller passes for a parameter.
    Parameter(VariableId),
    /// By its position in [`super::Tree::gradients`].
    Gradient(u32),
}

/// One use of `grad` (Rule 8.25).
#[derive(Clone, Debug, PartialEq)]
pub struct Gradient {
    pub of: Callable,
    pub varied: Varied,
}

impl Gradient {
    /// The function of the prelude through which no gradient passes.
    pub const STOP: &str = "stopGradient";
}

/// The parameters that a gradient is for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Varied {
    /// None stands for the first.
    pub names: Vec<Name>,
    /// The type of the list that the gradient fills for each, if it fills any.
    pub outputs: Vec<Type>,
    /// Whether the host calls it, so that it can make arrays.
    pub is_on_host: bool,
}

impl Varied {
    /// The name of the array that takes a parameter's gradient.
    pub fn output_name(param: &str, is_taken: impl Fn(&str) -> bool) -> Name {
        let mut name = format!("d_{param}");
        while is_taken(&name) {
            name.insert(0, 'd');
        }
        name.into()
    }
}

/// How a parameter gets its argument (Rule 8.8).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Copy,
    /// An array for a parameter without a length, or anything else that cannot be copied.
    InPlace,
    InOut,
    Out,
}

impl Mode {
    /// The mode that a decorator gives.
    pub fn marked_by(decorator: &str) -> Option<Mode> {
        match decorator {
            "inout" => Some(Mode::InOut),
            "out" => Some(Mode::Out),
            _ => None,
        }
    }

    /// Whether the author wrote `@inout` or `@out`.
    pub fn is_marked(self) -> bool {
        matches!(self, Mode::InOut | Mode::Out)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct DefaultArgument {
    pub value: ExprId,
    /// What the default calls the receiver.
    pub receiver: Option<VariableId>,
    /// What it calls each earlier argument that is a value.
    pub earlier: Vec<VariableId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ArrayMethod {
    Map,
    ForEach,
    Some,
    Every,
    Reduce,
    FindIndex,
    FindLastIndex,
    IndexOf,
    LastIndexOf,
    Includes,
    Fill,
    Sum,
    Zip,
}

impl ArrayMethod {
    /// All but the folds, which are free functions.
    pub const AFTER_A_DOT: [ArrayMethod; 11] = {
        use ArrayMethod::*;
        [
            Map,
            ForEach,
            Some,
            Every,
            Reduce,
            FindIndex,
            FindLastIndex,
            IndexOf,
            LastIndexOf,
            Includes,
            Fill,
        ]
    };

    pub fn name(self) -> &'static str {
        match self {
            ArrayMethod::Map => "map",
            ArrayMethod::ForEach => "forEach",
            ArrayMethod::Some => "some",
            ArrayMethod::Every => "every",
            ArrayMethod::Reduce => "reduce",
            ArrayMethod::FindIndex => "findIndex",
            ArrayMethod::FindLastIndex => "findLastIndex",
            ArrayMethod::IndexOf => "indexOf",
            ArrayMethod::LastIndexOf => "lastIndexOf",
            ArrayMethod::Includes => "includes",
            ArrayMethod::Fill => "fill",
            ArrayMethod::Sum => "sum",
            ArrayMethod::Zip => "zip",
        }
    }
}

/// A call of an array method or a fold (Rule 8.18).
#[derive(Clone, Debug, PartialEq)]
pub struct ArrayCall {
    pub method: ArrayMethod,
    pub array: ExprId,
    /// The start of `reduce`, the value to search for or fill with, or the second array of `zip`.
    pub extra: Option<ExprId>,
    pub callback: Option<Callable>,
    /// Whether its loop stays in a kernel function, where it may run in parallel (Rule 8.22).
    pub in_kernel: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum LogArg {
    Label(Arc<str>),
    Value(ExprId),
    Template(Vec<LogArg>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Assignment {
    pub target: ExprId,
    pub value: ExprId,
    pub form: AssignForm,
    pub yields: Yields,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AssignForm {
    Plain,
    /// The value is one operator with [`ExprKind::Previous`] on its left, as for `+=`.
    Operator,
    /// The value is some other expression over [`ExprKind::Previous`], as for `**=`.
    Computed,
    /// `&&=` or `||=`.
    Logical(BinaryOp),
}

/// The value of an assignment.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Yields {
    Nothing,
    OldValue,
    NewValue,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Accessor {
    /// The object, and what the two calls name it; `None` for a static.
    pub object: Option<(ExprId, VariableId)>,
    /// The call of the getter, if the assignment reads.
    pub get: Option<ExprId>,
    pub set: ExprId,
    /// What the call of the setter names the new value.
    pub argument: VariableId,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Stmt {
    pub kind: StmtKind,
    pub origin: Origin,
}

#[derive(Clone, Debug, PartialEq)]
pub enum StmtKind {
    /// Declares a variable with its initial value.
    Let(VariableId),
    /// Declares one without a value. Unless that is `asserted`, it must get one first (Rule 7.6).
    Declare {
        variable: VariableId,
        asserted: bool,
    },
    /// Evaluates what an alias or a held value stands for.
    Hold(VariableId),
    Eval(ExprId),
    /// Gives a field its first value, which even a `readonly` one gets.
    Initialise {
        field: ExprId,
        value: ExprId,
    },
    If(ExprId, Block, Block),
    Loop(Box<Loop>),
    /// The body starts by reading the element of the alias `list` at `counter`.
    ForOf {
        list: VariableId,
        counter: VariableId,
        body: Block,
    },
    Switch(ExprId, Box<[Clause]>),
    Block(Block),
    /// A block that a labelled `break` leaves.
    Labelled(Block),
    /// Leaves a loop, a `switch` or a labelled block, after skipping so many inner ones.
    Break(u32),
    /// Continues a loop, after skipping so many inner loops.
    Continue(u32),
    Return(Option<ExprId>),
    Discard,
    /// Ends the scope of a local function that nothing calls, which is checked all the same.
    Uncalled(FunctionId),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Loop {
    pub init: Block,
    pub condition: Option<ExprId>,
    pub update: Block,
    pub body: Block,
    pub tests_last: bool,
    /// Whether any of it has an error.
    pub is_broken: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Clause {
    /// `None` for `default`.
    pub label: Option<ExprId>,
    /// `None` if it has no statements, and so shares the next clause's.
    pub body: Option<Block>,
    pub is_broken: bool,
    pub origin: Origin,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    pub name: Name,
    pub ty: Type,
    pub kind: VariableKind,
    pub access: Access,
    pub lane: Lane,
    pub constancy: Constancy,
    /// Its first value, or what it stands for.
    pub initial: Option<ExprId>,
    /// The type that a parameter's argument has, if the parameter starts by converting it.
    pub passed_as: Option<Scalar>,
    /// The function that it lives in.
    pub function: FunctionId,
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VariableKind {
    Local,
    /// The unannotated counter of a `for` (Rule 7.5).
    Counter,
    /// A `const` of a written number, which each use types anew (Rule 5.1).
    Number,
    Parameter(Mode),
    /// A parameter that takes a function.
    Callback,
    /// `this`.
    Receiver,
    /// Another name for a place, or for a value that has none.
    Alias,
    /// A value that the enclosing construct evaluates once.
    Held,
}

/// What may be written of a variable (Rules 6.10 and 8.8).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// All of it.
    Variable,
    /// Its parts: a `const` that built its own value, or `this`.
    Fresh,
    /// Nothing: a `const` whose value TypeScript might share.
    Shared,
    /// Nothing: a parameter that is never assigned whole.
    Parameter,
    /// Its elements, which are the caller's: a parameter that is written without a length.
    List,
    /// Nothing: a `readonly` array parameter.
    Readonly,
}

impl Access {
    /// Whether two reads of the variable may give different values.
    pub fn may_change(self) -> bool {
        matches!(self, Access::Variable | Access::Fresh | Access::List)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Function {
    pub kind: FunctionKind,
    pub origin: Origin,
    /// Its `this`, which a local function shares with the function around it.
    pub receiver: Option<VariableId>,
    pub params: SmallVec<[VariableId; 4]>,
    /// The outer variables that it and the local functions that it calls use at run time.
    pub captures: Vec<VariableId>,
    pub result: Type,
    pub result_lane: Lane,
    pub body: Block,
    /// Whether any of it has an error.
    pub is_broken: bool,
    /// Whether it is a callback that must give a value, and has no `return` at all.
    pub is_wrong_callback: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum FunctionKind {
    Declared,
    /// A kernel function (Rule 8.22).
    Kernel,
    Constructor(Construction),
    /// With its name after those of the local functions around it, and its own type arguments.
    Local {
        name: Name,
        type_args: Vec<Type>,
    },
    /// An arrow that is called or passed where it stands, named after its role.
    Inline {
        role: Name,
        type_args: Vec<Type>,
    },
    /// A callback whose code becomes the body of a kernel function's loop.
    LoopBody,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Construction {
    /// Whether it makes the object and returns it, instead of working on an heir's.
    pub makes_object: bool,
    /// The initializers of the heirs that have no constructor, which run before each return.
    pub epilogue: Block,
    pub lacks_super_call: bool,
}
