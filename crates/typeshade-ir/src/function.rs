//! Functions, statements and expressions, and the order in which they run.

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use la_arena::{Arena, Idx};
use smallvec::SmallVec;

use crate::{Builtin, Effects, Entry, FuncId, Global, Literal, LogMethod, Name, Origin, Type};

/// Names an expression of one function. Each is used at most once: expressions form trees. The
/// arena may also hold expressions that no statement reaches.
pub type ExprId = Idx<Expr>;
/// Names a parameter or local variable of one function.
pub type LocalId = Idx<Local>;
/// The operands of a call or constructor.
pub type Args = SmallVec<[ExprId; 4]>;
/// Statements that run in order and share a scope.
pub type Block = Vec<Stmt>;

/// A function with its body.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Function {
    /// What callers know of it.
    pub signature: Arc<Signature>,
    /// How the host reaches it.
    pub role: Role,
    /// Its declaration.
    pub origin: Origin,
    /// The local of each parameter in the signature.
    pub params: Vec<LocalId>,
    /// Its parameters and variables.
    pub locals: Arena<Local>,
    /// Its expressions.
    pub exprs: Arena<Expr>,
    /// Its statements. With a result, no path reaches their end.
    pub body: Block,
}

/// All that a caller may depend on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature {
    /// The function's identity.
    pub id: FuncId,
    /// The preferred output name, such as `Ray_at`. It may clash with others or be reserved.
    pub name: Name,
    /// The author's spelling, such as `Ray.at`.
    pub source_name: Name,
    /// The parameters.
    pub params: Vec<Param>,
    /// The result, or [`Type::Void`].
    pub result: Type,
    /// What a call does besides giving its result, through all callees.
    pub effects: Effects,
}

/// A parameter as callers see it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Param {
    /// The author's name.
    pub name: Name,
    /// The type of the value or place.
    pub ty: Type,
    /// How the argument is handed over.
    pub passing: Passing,
}

/// How an argument is handed over.
///
/// The front end refuses a call that could reach one variable twice and writes it (TS8074), so a
/// written reference has no alias. A vector lane is never passed by reference.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Passing {
    /// A copy, or a texture or sampler handle.
    Value,
    /// A place that is only read, of a type that cannot be copied, such as an unsized array.
    Read,
    /// A place that the callee may write.
    Write,
}

/// How the host reaches a function.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Role {
    /// By a call, if at all.
    Plain,
    /// As a pipeline stage.
    Entry(Box<Entry>),
    /// As a kernel function (Rule 8.22), whose unsized arrays are reference parameters; or from one,
    /// if it makes an array or calls one. Shader code never calls it, and it is left out of the
    /// module's text.
    Kernel {
        /// The size that `@workgroup_size` asks for.
        workgroup_size: Option<u32>,
    },
}

/// A parameter or variable.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Local {
    /// The author's name, or a hint. Several locals may share it.
    pub name: Name,
    /// Its type; for a reference parameter, the type of the place.
    pub ty: Type,
    /// Whether anything writes it after its declaration. Sugar on a by-value parameter (Rule 8.8).
    pub mutable: bool,
    /// Whether the compiler made it up. A debugger hides it, and it yields its name.
    pub generated: bool,
}

impl Local {
    /// What the output calls `this`.
    pub const RECEIVER: &str = "self_";

    /// Its name as the author writes it.
    pub fn source_name(&self) -> &str {
        if self.name == Local::RECEIVER { "this" } else { &self.name }
    }
}

impl Signature {
    /// The source name of a function that the front end writes for an array method.
    pub const ARRAY_METHOD: &str = "array method";

    /// Whether it is such a function. One serves many calls, so its code has no place in the source.
    pub fn is_array_method(&self) -> bool {
        self.source_name == Signature::ARRAY_METHOD
    }
}

/// A typed expression.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Expr {
    /// What it computes.
    pub kind: ExprKind,
    /// Its type.
    pub ty: Type,
    /// The source it came from.
    pub origin: Origin,
}

/// What an expression computes. Operands are evaluated left to right (Rule 7.9).
///
/// A *place* is a local or global followed by fields, indices and single lanes. Naming a place
/// evaluates its indices, from the root outward. Only then is it read, written or passed by
/// reference, and only at that moment are the indices checked: out of range, the CPU traps.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ExprKind {
    /// A lane. A float may be infinite, NaN or a negative zero.
    Literal(Literal),
    /// A parameter or variable.
    Local(LocalId),
    /// A module constant, variable or resource.
    Global(Arc<Global>),
    /// A field of a struct, by position.
    Field(ExprId, u32),
    /// A lane, column or element, chosen by an `i32` or `u32`.
    Index(ExprId, ExprId),
    /// One to four lanes of a vector; the type says how many of the four count.
    Swizzle(ExprId, [u8; 4]),
    /// An operator with one operand.
    Unary(UnaryOp, ExprId),
    /// An operator with two operands, typed as in WGSL.
    Binary(BinaryOp, ExprId, ExprId),
    /// The condition, then only the arm that it picks.
    ///
    /// WGSL computes both arms, so this is sugar unless they are scalars or vectors without
    /// effects.
    Conditional(ExprId, ExprId, ExprId),
    /// A value of the expression's type, or its zero without operands. A vector takes one scalar
    /// to repeat, or scalars and vectors of its lane type; a matrix takes its columns; an array
    /// its elements; a struct its fields.
    ///
    /// An unsized array, which only a `Let` of a kernel function makes, takes nothing
    /// if it grows by `Push`, and else its `u32` length and the value of every element.
    Construct(Args),
    /// A scalar or vector converted lane by lane to the expression's type (Rule 11.5).
    ///
    /// A narrow lane becomes only its wide type. An `f16` is made only from an `f32`, and a narrow
    /// integer from any 32-bit number, as a typed array would store it (Rule 4.9).
    Convert(ExprId),
    /// A builtin, with WGSL's operands in WGSL's order. Where WGSL takes a pointer, the operand is
    /// a place.
    Builtin(Builtin, Args),
    /// A call. The operand of a reference parameter is a place, checked after the last operand.
    ///
    /// A call with effects is sugar unless it is all that its statement computes (Rule 7.9).
    Call(Arc<Signature>, Args),
    /// Sugar: statements, then a value that may use their locals. No jump leaves the statements.
    /// Their locals stay visible to the rest of the enclosing statement.
    Sequence(Block, ExprId),
    /// An index, checked against a `u32` length as [`ExprKind::Index`] would check it, as a `u32`.
    /// Only the steps of a kernel function that run on the host hold one, so it has no text.
    Bounded(ExprId, ExprId),
    /// The operand, with what core type inference proved of it (Rule 11.20).
    Known(ExprId, Box<Known>),
}

/// What an index out of range does (Rule 11.21).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum OutOfRange {
    /// The run stops.
    #[default]
    Trap,
    /// The nearest element is used. An empty array has none, so it still traps.
    Clamp,
}

/// What is proved of an operand beyond its type (Rule 11.20).
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Known {
    /// The least and greatest value of any lane of an integer.
    pub range: Option<(i64, i64)>,
    /// No lane is zero.
    pub non_zero: bool,
    /// As an index, it is in range for the place that it indexes.
    pub in_bounds: bool,
    /// As an argument, it is in range for each of these unsized arrays.
    pub within: Vec<Arc<Global>>,
    /// No lane of a float is infinite or NaN.
    pub finite: bool,
    /// It is the same in all invocations that reach it on the same trip of the enclosing loops.
    pub uniform: bool,
    /// Among those invocations, it rises by one, wrapping, with each step along x.
    pub consecutive: bool,
}

/// An operator with one operand. It works lane by lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    /// `-`, on floats and `i32`.
    Negate,
    /// `!`, on `bool`.
    Not,
    /// `~`, on integers.
    Complement,
}

/// An operator with two operands.
///
/// Arithmetic takes two of one type, a vector and a scalar of its lane type in either order, or one
/// of WGSL's matrix forms. The others take two of one type, except that a shift count is unsigned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "`symbol` spells each one")]
pub enum BinaryOp {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    /// `&`, on integers or `bool`.
    And,
    /// `|`, on integers or `bool`.
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    /// `&&`: the right side runs only if the left is true.
    LogicalAnd,
    /// `||`: the right side runs only if the left is false.
    LogicalOr,
}

impl UnaryOp {
    /// Its spelling in WGSL.
    pub fn symbol(self) -> &'static str {
        match self {
            UnaryOp::Negate => "-",
            UnaryOp::Not => "!",
            UnaryOp::Complement => "~",
        }
    }
}

impl BinaryOp {
    /// Every operator.
    pub const ALL: [BinaryOp; 18] = {
        use BinaryOp::*;
        [
            Add,
            Subtract,
            Multiply,
            Divide,
            Remainder,
            And,
            Or,
            Xor,
            ShiftLeft,
            ShiftRight,
            Equal,
            NotEqual,
            Less,
            LessEqual,
            Greater,
            GreaterEqual,
            LogicalAnd,
            LogicalOr,
        ]
    };

    /// Its spelling in WGSL.
    pub fn symbol(self) -> &'static str {
        use BinaryOp::*;
        match self {
            Add => "+",
            Subtract => "-",
            Multiply => "*",
            Divide => "/",
            Remainder => "%",
            And => "&",
            Or => "|",
            Xor => "^",
            ShiftLeft => "<<",
            ShiftRight => ">>",
            Equal => "==",
            NotEqual => "!=",
            Less => "<",
            LessEqual => "<=",
            Greater => ">",
            GreaterEqual => ">=",
            LogicalAnd => "&&",
            LogicalOr => "||",
        }
    }

    /// Whether it is one of `+ - * / %`.
    pub fn is_arithmetic(self) -> bool {
        use BinaryOp::*;
        matches!(self, Add | Subtract | Multiply | Divide | Remainder)
    }

    /// Whether it is an equality or an ordering.
    pub fn is_comparison(self) -> bool {
        use BinaryOp::*;
        matches!(self, Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual)
    }

    /// Whether it is `<<` or `>>`.
    pub fn is_shift(self) -> bool {
        matches!(self, BinaryOp::ShiftLeft | BinaryOp::ShiftRight)
    }

    /// Whether the right side may be skipped.
    pub fn short_circuits(self) -> bool {
        matches!(self, BinaryOp::LogicalAnd | BinaryOp::LogicalOr)
    }

    /// The comparison that gives the same answer with its operands swapped.
    pub fn mirrored(self) -> BinaryOp {
        use BinaryOp::*;
        match self {
            Less => Greater,
            LessEqual => GreaterEqual,
            Greater => Less,
            GreaterEqual => LessEqual,
            other => other,
        }
    }
}

/// A statement.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stmt {
    /// What it does.
    pub kind: StmtKind,
    /// The source it came from.
    pub origin: Origin,
}

/// What a statement does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum StmtKind {
    /// Declares a local, with a value or zeroed, anew each time it runs.
    Let(LocalId, Option<ExprId>),
    /// The place's indices, then its old value if there is an operator, then the value, then the
    /// store.
    Assign(ExprId, Option<BinaryOp>, ExprId),
    /// Evaluates an expression and drops any value. Of an atomic, it only checks the indices.
    Eval(ExprId),
    /// A condition and its two arms.
    If(ExprId, Block, Block),
    /// An integer and its clauses. None falls through, and at most one is the default.
    Switch(ExprId, Vec<Case>),
    /// A loop.
    Loop(Box<Loop>),
    /// A nested scope.
    Block(Block),
    /// Leaves a loop or `switch`, after skipping so many inner ones. Sugar unless 0.
    Break(u32),
    /// Goes to the update of a loop, after skipping so many inner loops. Sugar unless 0.
    Continue(u32),
    /// Leaves the function.
    Return(Option<ExprId>),
    /// Turns a fragment invocation into a helper, whose writes and events are dropped.
    Discard,
    /// Sugar: evaluates the arguments and reports an event (Rule 11.9).
    Log(LogMethod, Vec<LogArg>),
    /// Sugar: appends a value to an array parameter of a kernel function. `arrayLength` of such an
    /// array counts the pushes, and its indices are checked against that (Rule 8.23).
    Push(LocalId, ExprId),
}

/// A clause of a `switch`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Case {
    /// Constant labels of the selector's type, each a literal or a module constant.
    pub labels: Vec<ExprId>,
    /// Whether it also takes every value that has no label.
    pub default: bool,
    /// Its statements.
    pub body: Block,
}

/// Runs `init`, then repeats: `condition`, `body`, `update`, `repeat_if`.
///
/// Only `body` holds jumps. The other parts cannot see its locals.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Loop {
    /// Runs once; its locals last for the loop.
    pub init: Block,
    /// Ends the loop before a trip if it is false.
    pub condition: Option<ExprId>,
    /// One trip.
    pub body: Block,
    /// Runs after each trip, and after `continue`.
    pub update: Block,
    /// Ends the loop after a trip if it is false, as in `do...while`.
    pub repeat_if: Option<ExprId>,
}

/// An argument of a `console` call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LogArg {
    /// Text that stays on the host.
    Label(Arc<str>),
    /// A value; or a place or handle, if its type cannot be copied.
    Value(ExprId),
    /// The place of an unsized array, and how many of its elements to show.
    List(ExprId, ExprId),
    /// A template string: labels and values that arrive joined into one text.
    Template(Vec<LogArg>),
}

impl Function {
    /// Its identity.
    pub fn id(&self) -> FuncId {
        self.signature.id
    }

    /// Its stage data, if it is an entry.
    pub fn entry(&self) -> Option<&Entry> {
        match &self.role {
            Role::Entry(entry) => Some(entry),
            _ => None,
        }
    }

    /// Whether it is a kernel function.
    pub fn is_kernel(&self) -> bool {
        matches!(self.role, Role::Kernel { .. })
    }
}

macro_rules! index_arena {
    ($id:ty, $node:ty, $arena:ident) => {
        impl Index<$id> for Function {
            type Output = $node;

            #[inline]
            fn index(&self, id: $id) -> &$node {
                &self.$arena[id]
            }
        }

        impl IndexMut<$id> for Function {
            #[inline]
            fn index_mut(&mut self, id: $id) -> &mut $node {
                &mut self.$arena[id]
            }
        }
    };
}

index_arena!(ExprId, Expr, exprs);
index_arena!(LocalId, Local, locals);
