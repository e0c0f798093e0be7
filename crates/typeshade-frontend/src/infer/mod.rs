//! Types the body of one instance and lowers it to IR, in one walk.
//!
//! Callees come first: a call reads the callee's summary, so it knows at once which of its
//! arguments are written. A value whose type its uses decide is tried as `f32`; if a use asks for
//! another type, the walk runs again (see [`open`]).

mod arguments;
mod array_loops;
mod array_methods;
mod assignments;
mod builtins;
mod calls;
mod closures;
mod composites;
mod console;
mod constants;
mod construction;
mod constructors;
mod entries;
mod expansions;
mod expressions;
mod functions;
mod loops;
mod members;
mod numbers;
mod open;
mod operators;
mod places;
mod statements;
mod switches;
mod textures;

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use typeshade_diagnostics::{Code, Origin};
use typeshade_ir::{self as ir, ExprId, FuncId, Global, Name, Type, Value};

pub use array_methods::ArrayMethod;
pub use entries::{UNASSIGNED_LOCATION, diagnostic_filter};
pub use functions::instance;
pub use numbers::{ConstantUses, Written};

use self::numbers::Number;
use self::open::{OpenId, OpenValues};
use crate::Db;
use crate::checks::assigned::ArgumentRoles;
use crate::checks::copies::Sharing;
use crate::classes::Owner;
use crate::context::{Checked, Context};
use crate::instance::{CallSite, Callback, Instance};
use crate::syntax::{self, DeclKind, Node};
use crate::types::TypeScope;

/// An expression whose type may still depend on where it is used.
#[derive(Clone, Copy)]
enum Operand {
    /// A written number, which has no IR until it has a type.
    Number(Number),
    Typed(Typed),
}

#[derive(Clone, Copy)]
struct Typed {
    id: ExprId,
    /// Whether its value is known at compile time.
    constant: bool,
    /// Set while its type is only provisional.
    open: Option<OpenId>,
    /// Whether it is an integer only because its uses made it one.
    inferred: bool,
}

impl Typed {
    fn plain(id: ExprId) -> Typed {
        Typed { id, constant: false, open: None, inferred: false }
    }
}

impl From<Typed> for Operand {
    fn from(typed: Typed) -> Operand {
        Operand::Typed(typed)
    }
}

impl From<ExprId> for Operand {
    fn from(id: ExprId) -> Operand {
        Typed::plain(id).into()
    }
}

/// What may be written of a variable (Rules 6.10 and 8.8).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Access {
    /// All of it.
    Variable,
    /// Its parts: a `const` that built its own value, or `this`.
    Fresh,
    /// Nothing: a `const` whose value TypeScript might share.
    #[default]
    Shared,
    /// Nothing: a parameter that is never assigned whole.
    Parameter,
    /// Its elements, which are the caller's: a parameter that is written without a length.
    List,
    /// Nothing: a `readonly` array parameter.
    Readonly,
}

/// What inference knows of an IR local.
#[derive(Clone, Default)]
struct Variable {
    access: Access,
    open: Option<OpenId>,
    inferred: bool,
    /// The number of statements and calls that write it.
    writes: u32,
    /// Whether it only names an untyped constant, and no read has used that name yet.
    unused_name: bool,
    value: Option<Value>,
    /// Its first value, for a remedy to name.
    initial: Option<ExprId>,
}

/// What a source local stands for.
#[derive(Clone, Default)]
enum Binding<'db> {
    /// Its declaration has not been reached.
    #[default]
    Unset,
    /// Its declaration had an error.
    Poisoned,
    Variable(ir::LocalId),
    /// Another name for a place; the expression is copied at each use.
    Place(ExprId),
    /// An untyped constant, and the local that names it where it is an `f32`.
    Number(Written, Option<ir::LocalId>),
    Constant(ir::Literal),
    Callback(Rc<Callback<'db, ir::LocalId>>),
    /// A function of `Math`.
    Math(Name),
}

/// The declaration whose text is being read. A default argument or a field's initializer is read
/// in a frame of its own.
#[derive(Clone)]
struct Frame<'db> {
    types: TypeScope<'db>,
    body: &'db syntax::Body,
    locals: Vec<Binding<'db>>,
    owner: Option<Owner<'db>>,
    /// The place of the receiver.
    this: Option<ExprId>,
}

impl<'db> Frame<'db> {
    fn new(db: &'db dyn Db, types: TypeScope<'db>, owner: Option<Owner<'db>>) -> Self {
        let body = types.decl.body(db);
        Self { types, body, locals: vec![Binding::Unset; body.locals.len()], owner, this: None }
    }

    fn bind(&mut self, local: syntax::LocalId, binding: Binding<'db>) {
        self.locals[local.into_raw().into_u32() as usize] = binding;
    }

    fn binding(&self, local: syntax::LocalId) -> &Binding<'db> {
        &self.locals[local.into_raw().into_u32() as usize]
    }
}

/// What the walk gathers besides the function itself.
#[derive(Default)]
struct Gathered<'db> {
    calls: Vec<CallSite<'db>>,
    uncalled: Vec<Instance<'db>>,
    called_closures: FxHashSet<syntax::ClosureId>,
    globals: Vec<Arc<Global>>,
    sharing: FxHashMap<FuncId, Arc<Sharing>>,
    roles: ArgumentRoles,
    /// The arrays that are pushed to.
    pushed: Vec<ir::LocalId>,
    constants: ConstantUses,
    /// The number of writing calls and assignments so far, to tell whether an operand has one.
    writes: u32,
    weight: u32,
    /// Whether something failed, with or without a finding here.
    failed: bool,
    endless: bool,
    /// Whether a constant holds an index to check, as `rows[i].length` does.
    has_checked_constant: bool,
}

struct Infer<'db> {
    cx: Context<'db>,
    db: &'db dyn Db,
    f: ir::Function,
    frame: Frame<'db>,
    /// The statements of the block being built.
    block: ir::Block,
    /// By IR local.
    variables: Vec<Variable>,
    open: OpenValues<'db>,
    /// The values of constant operations that stay in the IR.
    folded: FxHashMap<ExprId, Value>,
    gathered: Gathered<'db>,
    /// How deeply this instance is specialised.
    depth: u32,
    /// The output name that local functions are named after.
    prefix: Name,
    /// Whether only a constant will do, so that no function is called.
    constant_only: bool,
    exit: functions::Exit<'db>,
    jumps: Vec<loops::JumpTarget>,
    chain: members::Chain,
    /// Whether the code being read is sure to run when a top-level statement of a kernel does.
    at_kernel_top: bool,
    /// The initializer of the declaration that was begun last.
    initializer: Option<Origin>,
    /// The defaults that are being expanded.
    defaults: Vec<Origin>,
}

impl<'db> Infer<'db> {
    /// Runs `walk` until the types that uses decide have settled.
    fn solve<R>(
        outer: &Context<'db>,
        frame: impl Fn() -> Frame<'db>,
        id: FuncId,
        mut walk: impl FnMut(&mut Self) -> R,
    ) -> (Self, R) {
        let mut open = OpenValues::default();
        loop {
            let frame = frame();
            let mut f = ir::Function::new(id, "", Type::Void, frame.types.decl.origin());
            if frame.body.closures.is_empty() {
                f.exprs = la_arena::Arena::with_capacity(frame.body.exprs.len() + 4);
                f.locals = la_arena::Arena::with_capacity(frame.locals.len() + 1);
            }
            let mut infer = Infer {
                cx: Context::new(outer.db, outer.world),
                db: outer.db,
                f,
                variables: Vec::with_capacity(frame.locals.len().min(64) + 1),
                frame,
                block: Vec::new(),
                open,
                folded: FxHashMap::default(),
                gathered: Gathered::default(),
                depth: 0,
                prefix: Name::default(),
                constant_only: false,
                exit: Default::default(),
                jumps: Vec::new(),
                chain: Default::default(),
                at_kernel_top: false,
                initializer: None,
                defaults: Vec::new(),
            };
            let outcome = walk(&mut infer);
            if !infer.open.decide() {
                return (infer, outcome);
            }
            open = infer.open.for_next_walk();
        }
    }

    fn at(&self, node: Node) -> Origin {
        self.frame.types.decl.at(node)
    }

    fn syntax(&self, expr: syntax::ExprId) -> &'db syntax::ExprKind {
        &self.frame.body.exprs[expr].kind
    }

    fn origin(&self, expr: syntax::ExprId) -> Origin {
        self.at(self.frame.body.exprs[expr].node)
    }

    fn ty(&self, id: ExprId) -> &Type {
        &self.f[id].ty
    }

    fn fail<T>(
        &mut self,
        code: Code,
        at: Origin,
        message: impl Into<String>,
        remedy: impl Into<String>,
    ) -> Checked<T> {
        self.cx.fail(code, at, message, remedy)
    }

    /// Runs a check that is shared with a construct whose faults have another code.
    fn recoded<R>(&mut self, from: Code, to: Code, check: impl FnOnce(&mut Self) -> R) -> R {
        let mark = self.cx.findings.len();
        let outcome = check(self);
        self.cx.recode(mark, from, to);
        outcome
    }

    fn resolve(&mut self, written: &syntax::TypeRef) -> Checked<Type> {
        self.cx.resolve_value_type(&self.frame.types, written)
    }

    fn in_frame<R>(&mut self, frame: Frame<'db>, read: impl FnOnce(&mut Self) -> R) -> R {
        let outer = std::mem::replace(&mut self.frame, frame);
        let outcome = read(self);
        self.frame = outer;
        outcome
    }

    fn variable(&mut self, local: ir::LocalId) -> &mut Variable {
        let position = local.into_raw().into_u32() as usize;
        if position >= self.variables.len() {
            self.variables.resize_with(position + 1, Variable::default);
        }
        &mut self.variables[position]
    }

    fn known(&self, local: ir::LocalId) -> Option<&Variable> {
        self.variables.get(local.into_raw().into_u32() as usize)
    }

    fn push(&mut self, kind: ir::StmtKind, at: Origin) {
        self.block.push(kind.at(at));
    }

    /// The statements that `build` pushes.
    fn nested<R>(&mut self, build: impl FnOnce(&mut Self) -> R) -> (ir::Block, R) {
        let outer = std::mem::take(&mut self.block);
        let outcome = build(self);
        (std::mem::replace(&mut self.block, outer), outcome)
    }

    /// Pushes the statements at the head of an expression, and returns the rest.
    fn flatten(&mut self, mut id: ExprId) -> ExprId {
        while let ir::ExprKind::Sequence(block, value) = &mut self.f[id].kind {
            self.block.append(block);
            id = *value;
        }
        id
    }

    /// Pushes a generated local with a value, and returns a read of it.
    fn keep(&mut self, name: &str, value: ExprId, access: Access) -> ExprId {
        let value = self.flatten(value);
        let (ty, at) = (self.ty(value).clone(), self.f[value].origin);
        let local = self.f.temporary(name, ty, false);
        self.variable(local).access = access;
        self.push(ir::StmtKind::Let(local, Some(value)), at);
        self.f.local(local, at)
    }

    /// The operand of something that gives no value.
    fn nothing(&mut self, at: Origin) -> Operand {
        self.f.add(ir::ExprKind::Construct(ir::Args::new()), Type::Void, at).into()
    }

    fn mention(&mut self, global: &Arc<Global>, at: Origin) -> ExprId {
        if !self.gathered.globals.iter().rev().take(16).any(|known| known.id == global.id) {
            self.gathered.globals.push(global.clone());
        }
        self.f.global(global, at)
    }
}

/// What an initializer outside any function comes to.
pub struct Initial {
    pub ty: Type,
    pub value: Option<Value>,
    /// Set if it is a written number that nothing gave a type.
    pub written: Option<Written>,
}

impl Initial {
    /// Whether the uses of a variable that starts with it decide the variable's type (Rule 5.1).
    pub fn is_open(&self) -> bool {
        self.written.is_some_and(|written| !written.float && !written.bitwise)
    }
}

/// Types an initializer. Unless `constant_only`, it is a field's, and only the type matters.
pub fn initial_value<'db>(
    cx: &mut Context<'db>,
    scope: TypeScope<'db>,
    expr: syntax::ExprId,
    expected: Option<&Type>,
    constant_only: bool,
) -> Checked<Initial> {
    let db = cx.db;
    let class =
        scope.decl.parent(db).filter(|_| scope.decl.kind(db) == DeclKind::Field && constant_only);
    let owner = class.map(|class| Owner { class: cx.apply(class, Vec::new()), level: 0 });
    let frame = || Frame::new(db, scope.clone(), owner);
    let (mut infer, initial) = Infer::solve(cx, frame, FuncId(0), |infer| {
        infer.constant_only = constant_only;
        if let Some(earlier) = scope.this.clone() {
            infer.bind_receiver(earlier);
        }
        if let Some(ty) = infer.constructed_type(expr).filter(|_| !constant_only) {
            return Ok(Initial { ty: ty?, value: None, written: None });
        }
        let operand = infer.expr(expr, expected)?;
        let (typed, written) = match (expected, operand) {
            (Some(ty), _) => (infer.coerce_declared(operand, ty)?, None),
            (None, Operand::Number(number)) => {
                (infer.concrete(operand)?, Some(number.written.named()))
            }
            (None, Operand::Typed(typed)) => (typed, None),
        };
        let value =
            infer.constant(typed.id).filter(|_| typed.constant).map(std::borrow::Cow::into_owned);
        Ok(Initial { ty: infer.ty(typed.id).clone(), value, written })
    });
    cx.findings.append(&mut infer.cx.findings);
    initial
}
