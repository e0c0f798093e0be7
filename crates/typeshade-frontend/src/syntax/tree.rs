//! The syntax of one declaration, without positions and with its locals resolved.

use std::sync::Arc;

use la_arena::{Arena, Idx};
use typeshade_ir::{BinaryOp, Name};

use crate::faults::HostType;

/// A node's number within its declaration.
pub type Node = u32;
pub type ExprId = Idx<Expr>;
pub type LocalId = Idx<Local>;
pub type ClosureId = Idx<Closure>;

/// The node of a declaration's own name.
pub const NAME_NODE: Node = 0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DeclKind {
    Function,
    Constant,
    Variable,
    Class,
    /// An interface, or an alias of an object type.
    Interface,
    Mixin,
    Alias,
    Enum,
    EnumMember,
    Namespace,
    Field,
    Method,
    Getter,
    Setter,
    Constructor,
    Import,
    /// `export { a as b }`, with or without `from`, or `export * as b from`.
    Export,
    ExportAll,
    /// A declaration that was refused. It keeps its name, so that its uses stay silent.
    Refused,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Visibility {
    #[default]
    Public,
    Protected,
    Private,
}

/// What other declarations may depend on.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Header {
    pub exported: bool,
    pub declared: bool,
    pub is_static: bool,
    pub is_abstract: bool,
    pub readonly: bool,
    /// A field that a constructor parameter declares.
    pub from_parameter: bool,
    /// A method written as a field that holds a function (Rule 8.16).
    pub function_field: bool,
    pub visibility: Visibility,
    pub decorators: Vec<Decorator>,
    /// For a value or alias, `result` is its type. A mixin's parameter stands for its base.
    pub signature: Signature,
    pub links: Option<Box<Links>>,
}

/// The names that a class, interface, import or export leads to.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Links {
    /// A class's base, which may be a mixin application, and its type arguments.
    pub base: Option<(ExprId, Vec<TypeRef>)>,
    /// An interface's bases.
    pub extends: Vec<TypeRef>,
    pub implements: Vec<TypeRef>,
    /// The specifier of an import or re-export, and its node.
    pub specifier: Option<(Name, Node)>,
    /// The name that an import or export takes; `None` for a whole module.
    pub original: Option<Name>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Signature {
    pub type_params: Vec<TypeParam>,
    pub params: Vec<Param>,
    pub result: Option<TypeRef>,
    /// Whether it has a `this` parameter, whose type parameters are erased (Rule 8.13).
    pub types_this: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TypeParam {
    pub name: Name,
    pub default: Option<TypeRef>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Param {
    pub name: Name,
    /// `None` if its form was refused.
    pub local: Option<LocalId>,
    pub ty: Option<TypeRef>,
    pub default: Option<ExprId>,
    pub decorators: Vec<Decorator>,
    /// Whether it also declares a field (Rule 8.14).
    pub property: bool,
    /// Whether it takes all the remaining arguments.
    pub is_rest: bool,
    pub node: Node,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Decorator {
    pub name: Name,
    /// `None` without brackets.
    pub args: Option<Vec<ExprId>>,
    pub node: Node,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TypeRef {
    pub kind: TypeKind,
    pub node: Node,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TypeKind {
    /// The namespaces before the name, the name, and its arguments.
    Named(Box<[Name]>, Name, Box<[TypeRef]>),
    Void,
    This,
    /// `number`.
    AnyNumber,
    /// `undefined` or `null`.
    Absent,
    Number(WrittenNumber),
    Bool(bool),
    Text(Name),
    /// `T[]`.
    Unsized(Box<TypeRef>),
    Readonly(Box<TypeRef>),
    Tuple(Box<[TypeRef]>),
    Union(Box<[TypeRef]>),
    Intersection(Box<[TypeRef]>),
    Function(Box<[TypeRef]>, Box<TypeRef>),
    Object(Box<[(Name, TypeRef)]>),
    /// A type without a GPU form. It is only reported if it is used.
    Refused(HostType),
}

/// A numeric literal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WrittenNumber {
    /// The bits of its value as a double.
    pub bits: u64,
    /// Whether it has a point or an exponent.
    pub float: bool,
}

/// The code of a declaration, with that of the functions inside it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Body {
    pub exprs: Arena<Expr>,
    pub locals: Arena<Local>,
    pub closures: Arena<Closure>,
    pub code: Code,
    /// Whether it has a name that is no local.
    pub has_names: bool,
    /// Whether it spells `undefined` or `null`.
    pub has_absent: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Code {
    #[default]
    Absent,
    Block(Vec<Stmt>),
    /// An initializer, or the body of an arrow without braces.
    Value(ExprId),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Local {
    pub name: Name,
    pub constant: bool,
    /// Whether anything assigns it as a whole after its declaration.
    pub assigned: bool,
    /// Whether a `!` promises that it is assigned before it is read.
    pub asserted: bool,
    /// Whether anything pushes to it or takes from it.
    pub grows: bool,
    pub shrinks: bool,
    /// Whether anything tests it in a way that `undefined` can pass.
    pub may_be_absent: bool,
    /// The local function that it names (Rule 8.17).
    pub function: Option<ClosureId>,
    /// Its written type, if that may be a typed array, and its first value.
    pub array_name: Option<Name>,
    pub first: Option<ExprId>,
    pub node: Node,
}

impl TypeRef {
    /// The name that it consists of, if a typed array could have that.
    pub fn array_name(&self) -> Option<Name> {
        self.bare_name().filter(|name| name.ends_with("Array")).cloned()
    }

    /// The name that it consists of.
    pub fn bare_name(&self) -> Option<&Name> {
        match &self.kind {
            TypeKind::Named(path, name, args) if path.is_empty() && args.is_empty() => Some(name),
            _ => None,
        }
    }
}

/// A local function or an inline callback.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Closure {
    /// The names of the local functions around it and its own; empty if it is inline.
    pub name: Name,
    pub signature: Signature,
    pub code: Code,
    /// The outer locals that its text names, in order of first use.
    pub captures: Vec<LocalId>,
    pub uses_this: bool,
    pub node: Node,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Expr {
    pub kind: ExprKind,
    pub node: Node,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ExprKind {
    /// Refused, and already reported.
    Missing,
    Number(WrittenNumber),
    Bool(bool),
    Text(Arc<str>),
    /// The texts and substitutions of a template, in order.
    Template(Box<[ExprId]>),
    /// A name that is no local.
    Name(Name),
    Local(LocalId),
    This,
    Super,
    /// `undefined` or `null`.
    Absent,
    /// `value!`.
    Present(ExprId),
    /// An expression with `?.` in it.
    Chain(ExprId),
    /// What stands before a `?.`.
    IfPresent(ExprId),
    /// The object, the member with any `#`, and the member's node.
    Member(ExprId, Name, Node),
    Index(ExprId, ExprId),
    Call(Call),
    New(Call),
    Unary(Prefix, ExprId),
    Binary(Operator, ExprId, ExprId),
    Conditional(ExprId, ExprId, ExprId),
    Assign(ExprId, Option<Operator>, ExprId),
    Destructure(Box<Pattern>, ExprId),
    Update {
        target: ExprId,
        op: BinaryOp,
        prefix: bool,
    },
    Comma(Box<[ExprId]>),
    Array(Box<[ExprId]>),
    Spread(ExprId),
    Object(Box<[Property]>),
    /// `as T`, `<T>` or `satisfies T`.
    Claim(ExprId, Box<TypeRef>),
    Closure(ClosureId),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Call {
    pub callee: ExprId,
    pub type_args: Box<[TypeRef]>,
    pub args: smallvec::SmallVec<[ExprId; 4]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Prefix {
    Plus,
    Minus,
    Not,
    Complement,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Plain(BinaryOp),
    Power,
    UnsignedShift,
    /// `??`.
    Coalesce,
}

/// `name: value`, or a spread if it has no name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Property {
    pub name: Option<Name>,
    pub value: ExprId,
    pub node: Node,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Pattern {
    /// A hole, or a part that was refused.
    Skip,
    Declare(LocalId),
    Assign(ExprId),
    Object(Vec<(Name, Node, Pattern)>),
    Array(Vec<Pattern>, Node),
    /// The last part of a pattern, which takes the remaining elements or fields.
    Rest(Box<Pattern>),
    /// A part with the value that it takes instead of `undefined`.
    Default(Box<Pattern>, ExprId),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stmt {
    pub kind: StmtKind,
    pub node: Node,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum StmtKind {
    Let(Pattern, Option<Box<TypeRef>>, Option<ExprId>),
    /// Where a local function is written.
    Function(LocalId),
    Expr(ExprId),
    /// The arms of an `if ... else if` chain, and its `else`.
    If(Vec<Arm>, Vec<Stmt>),
    Loop(Box<Loop>),
    ForOf(Pattern, ExprId, Vec<Stmt>),
    Switch(ExprId, Vec<Clause>),
    Block(Vec<Stmt>),
    Labelled(Name, Vec<Stmt>),
    Break(Option<Name>),
    Continue(Option<Name>),
    Return(Option<ExprId>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Arm {
    pub condition: ExprId,
    pub body: Vec<Stmt>,
    pub node: Node,
}

/// `for`, `while` or `do...while`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Loop {
    pub init: Vec<Stmt>,
    pub condition: Option<ExprId>,
    pub update: Option<ExprId>,
    pub body: Vec<Stmt>,
    pub tests_last: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Clause {
    /// `None` for `default`.
    pub label: Option<ExprId>,
    pub body: Vec<Stmt>,
    pub node: Node,
}

impl Closure {
    /// What a message calls it.
    pub fn spelling(&self) -> Name {
        if self.name.is_empty() { "a callback".into() } else { self.name.clone() }
    }
}

impl WrittenNumber {
    pub fn value(self) -> f64 {
        f64::from_bits(self.bits)
    }
}

impl TypeRef {
    /// Whether it is `T[][]`, whose rows take their length from a value.
    pub fn is_nested_list(&self) -> bool {
        let rows = match &self.kind {
            TypeKind::Readonly(inner) => return inner.is_nested_list(),
            TypeKind::Unsized(rows) => rows,
            _ => return false,
        };
        matches!(rows.kind, TypeKind::Unsized(_))
    }

    /// `T | undefined`, as a `?` makes it.
    pub fn or_absent(self) -> TypeRef {
        let node = self.node;
        TypeRef {
            kind: TypeKind::Union([self, TypeRef { kind: TypeKind::Absent, node }].into()),
            node,
        }
    }

    /// Whether it is `readonly T[]` or `ReadonlyArray<T>`.
    pub fn is_readonly(&self) -> bool {
        matches!(&self.kind, TypeKind::Readonly(_))
            || matches!(&self.kind, TypeKind::Named(_, name, _) if name == "ReadonlyArray")
    }
}

impl Code {
    /// Visits its statements at every depth, but not those of its local functions.
    pub fn for_each_statement<'c>(&'c self, mut visit: impl FnMut(&'c Stmt)) {
        let Code::Block(statements) = self else { return };
        let mut blocks = vec![statements];
        while let Some(block) = blocks.pop() {
            for statement in block {
                visit(statement);
                match &statement.kind {
                    StmtKind::If(arms, otherwise) => {
                        blocks.extend(arms.iter().map(|arm| &arm.body).chain([otherwise]))
                    }
                    StmtKind::Switch(_, clauses) => {
                        blocks.extend(clauses.iter().map(|clause| &clause.body))
                    }
                    StmtKind::Loop(repeat) => blocks.extend([&repeat.init, &repeat.body]),
                    StmtKind::ForOf(_, _, inner)
                    | StmtKind::Block(inner)
                    | StmtKind::Labelled(_, inner) => blocks.push(inner),
                    _ => {}
                }
            }
        }
    }
}

impl Body {
    /// Whether an expression is a literal number, with or without a sign.
    pub fn is_written_number(&self, expr: ExprId) -> bool {
        match self.exprs[expr].kind {
            ExprKind::Unary(Prefix::Minus, operand) => {
                matches!(self.exprs[operand].kind, ExprKind::Number(_))
            }
            ref kind => matches!(kind, ExprKind::Number(_)),
        }
    }

    /// Whether the code ends by returning a local.
    pub fn returns(&self, local: LocalId) -> bool {
        let Code::Block(statements) = &self.code else { return false };
        matches!(statements.last(), Some(Stmt { kind: StmtKind::Return(Some(value)), .. }) if self.exprs[*value].kind == ExprKind::Local(local))
    }

    /// The initializer of a value.
    pub fn initializer(&self) -> Option<ExprId> {
        match self.code {
            Code::Value(value) => Some(value),
            _ => None,
        }
    }
}

impl Header {
    pub fn decorator(&self, name: &str) -> Option<&Decorator> {
        self.decorators.iter().find(|decorator| decorator.name == name)
    }

    /// The stage decorator of an entry (Rule 8.1).
    pub fn stage(&self) -> Option<(typeshade_ir::Stage, &Decorator)> {
        use typeshade_ir::Stage::*;
        [Vertex, Fragment, Compute]
            .into_iter()
            .find_map(|stage| Some((stage, self.decorator(stage.name())?)))
    }
}

impl Pattern {
    /// Visits the locals that it declares.
    pub fn for_each_local(&self, visit: &mut impl FnMut(LocalId)) {
        match self {
            Pattern::Declare(local) => visit(*local),
            Pattern::Object(fields) => {
                fields.iter().for_each(|(_, _, field)| field.for_each_local(visit))
            }
            Pattern::Array(elements, _) => {
                elements.iter().for_each(|element| element.for_each_local(visit))
            }
            Pattern::Rest(rest) | Pattern::Default(rest, _) => rest.for_each_local(visit),
            Pattern::Skip | Pattern::Assign(_) => {}
        }
    }
}

impl ExprKind {
    /// Visits the expressions directly inside it, but not those of patterns and closures.
    pub fn for_each_operand(&self, mut visit: impl FnMut(ExprId)) {
        use ExprKind::*;
        match self {
            Missing | Number(_) | Bool(_) | Text(_) | Name(_) | Local(_) | This | Super
            | Absent | IfPresent(_) | Closure(_) => {}
            Member(operand, ..)
            | Unary(_, operand)
            | Destructure(_, operand)
            | Update { target: operand, .. }
            | Spread(operand)
            | Present(operand)
            | Chain(operand)
            | Claim(operand, _) => visit(*operand),
            Index(left, right) | Binary(_, left, right) | Assign(left, _, right) => {
                [*left, *right].into_iter().for_each(visit)
            }
            Conditional(test, yes, no) => [*test, *yes, *no].into_iter().for_each(visit),
            Call(call) | New(call) => {
                [&call.callee].into_iter().chain(&call.args).copied().for_each(visit)
            }
            Template(parts) | Comma(parts) | Array(parts) => parts.iter().copied().for_each(visit),
            Object(properties) => properties.iter().for_each(|property| visit(property.value)),
        }
    }
}
