//! Writes generated code in a notation that reads like the code itself.

use std::cell::{Cell, RefCell};
use std::ops;
use std::sync::Arc;

use typeshade_ir::*;

use crate::edit;

/// The varying that a device's fragment entry gets besides its own: the number of its primitive
/// among all, and within its instance.
pub(crate) const PRIMITIVE: &str = "_primitive";

/// Adds statements to one function.
pub(crate) struct Composer {
    function: RefCell<Function>,
    /// The blocks being written, innermost last.
    open: RefCell<Vec<Block>>,
    origin: Cell<Origin>,
}

/// An expression. Like text, it is evaluated wherever it is used.
///
/// Terms share their nodes, which no statement holds and nothing edits. Only [`Term::copy`] lets an
/// expression out, so an edit to one use can never show in another.
#[derive(Clone, Copy)]
pub(crate) struct Term<'a> {
    composer: &'a Composer,
    id: ExprId,
}

/// A term, or a `u32` literal.
pub(crate) trait Operand<'a> {
    fn term(self, composer: &'a Composer) -> Term<'a>;
}

impl<'a> Operand<'a> for Term<'a> {
    fn term(self, _: &'a Composer) -> Term<'a> {
        self
    }
}

impl<'a> Operand<'a> for u32 {
    fn term(self, composer: &'a Composer) -> Term<'a> {
        composer.literal(Literal::U32(self))
    }
}

/// `base + offset`.
pub(crate) fn past(base: Term<'_>, offset: u32) -> Term<'_> {
    if offset == 0 { base } else { base + offset }
}

/// A struct type that a pass makes. Its name and fields are its identity.
pub(crate) fn struct_type(name: impl Into<Name>, fields: Vec<Field>) -> Type {
    let name = name.into();
    let key: Vec<_> = fields.iter().map(|field| (&field.name, &field.ty)).collect();
    Type::Struct(StructType::new(StructId::generated((&name, key)), name.clone(), name, fields))
}

impl Composer {
    /// Starts a new function.
    pub fn new(name: impl Into<Name>, result: Type) -> Composer {
        let name = name.into();
        Composer::over(Function::new(FuncId::generated(&name), name, result, Origin::GENERATED))
    }

    /// Starts a new body for a function, which may use its expressions and locals.
    pub fn over(function: Function) -> Composer {
        Composer {
            function: RefCell::new(function),
            open: RefCell::new(vec![Block::new()]),
            origin: Cell::new(Origin::GENERATED),
        }
    }

    /// The function, with the statements written as its body.
    pub fn finish(self) -> Function {
        let mut function = self.finish_keeping_all();
        edit::blank_unreached(&mut function);
        function
    }

    /// The same, with the expressions that no statement of its own reaches.
    pub fn finish_keeping_all(self) -> Function {
        let mut function = self.function.into_inner();
        function.body = self.open.into_inner().pop().unwrap_or_default();
        function.refresh_effects();
        function
    }

    /// Gives what is written from now on a place in the source.
    pub fn locate(&self, origin: Origin) {
        self.origin.set(origin);
    }

    /// Reads or changes the function itself.
    pub fn edit<R>(&self, change: impl FnOnce(&mut Function) -> R) -> R {
        change(&mut self.function.borrow_mut())
    }

    /// Takes over an expression that no statement holds.
    pub fn term(&self, id: ExprId) -> Term<'_> {
        Term { composer: self, id }
    }

    fn make(&self, make: impl FnOnce(&mut Function, Origin) -> ExprId) -> Term<'_> {
        self.term(self.edit(|function| make(function, self.origin.get())))
    }

    fn node(&self, kind: ExprKind, ty: Type) -> Term<'_> {
        self.make(|function, origin| function.add(kind, ty, origin))
    }

    pub fn param(&self, name: &str, ty: Type) -> Term<'_> {
        self.local(self.edit(|function| function.add_param(name, ty, Passing::Value)))
    }

    /// A parameter that a debugger does not show.
    pub fn hidden_param(&self, name: &str, ty: Type) -> Term<'_> {
        self.local(self.edit(|function| {
            let param = function.add_param(name, ty, Passing::Value);
            function[param].generated = true;
            param
        }))
    }

    /// Makes the function a compute entry.
    pub fn make_compute_entry(&self, size: [u32; 3]) {
        let workgroup_size = size.map(Extent::Fixed);
        let entry =
            Entry { stage: Stage::Compute, workgroup_size, inputs: vec![], outputs: vec![] };
        self.edit(|function| function.role = Role::Entry(Box::new(entry)));
    }

    /// A builtin input of the entry. Unless it has that already, a parameter is added.
    pub fn input(&self, name: &str, wanted: BuiltinValue) -> Term<'_> {
        let is_wanted =
            |input: &&StageValue| matches!(input.io, Io::Builtin { value, .. } if value == wanted);
        let known = self.edit(|function| {
            let input = function.entry()?.inputs.iter().find(is_wanted)?;
            Some((function.params[input.param as usize], input.field))
        });
        if let Some((param, field)) = known {
            return field.map_or(self.local(param), |field| self.local(param).part(field));
        }
        let io = Io::Builtin { value: wanted, invariant: false };
        self.add_input(StageValue {
            param: 0,
            field: None,
            name: name.into(),
            ty: wanted.ty(),
            io,
            origin: Origin::GENERATED,
        })
    }

    /// Adds a parameter to the entry for an input.
    pub fn add_input(&self, input: StageValue) -> Term<'_> {
        let added = self.param(&input.name, input.ty.clone());
        self.edit(|function| {
            let param = function.params.len() as u32 - 1;
            if let Role::Entry(entry) = &mut function.role {
                entry.inputs.push(StageValue { param, ..input });
            }
        });
        added
    }

    /// The global id of a compute entry's invocation, or a fragment's pixel and then its primitive,
    /// which is 0 unless the entry was fitted for a device.
    pub fn invocation_id(&self, stage: Stage) -> Term<'_> {
        if stage != Stage::Fragment {
            return self.input("_console_id", BuiltinValue::GlobalInvocationId);
        }
        let position = self.input("_console_id", BuiltinValue::Position);
        let [x, y] = [0, 1].map(|lane| position.part(lane).convert(Scalar::U32));
        let primitive = self.edit(|function| {
            let is_it =
                |input: &&StageValue| input.name == PRIMITIVE && input.origin == Origin::GENERATED;
            Some(function.params[function.entry()?.inputs.iter().find(is_it)?.param as usize])
        });
        let z = primitive.map_or(self.uint(0), |param| self.local(param).part(0));
        self.construct(Type::Vector(3, Scalar::U32), [x, y, z])
    }

    pub fn local(&self, local: LocalId) -> Term<'_> {
        self.make(|function, origin| function.local(local, origin))
    }

    pub fn global(&self, global: &Arc<Global>) -> Term<'_> {
        self.make(|function, origin| function.global(global, origin))
    }

    pub fn literal(&self, literal: Literal) -> Term<'_> {
        self.make(|function, origin| function.literal(literal, origin))
    }

    pub fn uint(&self, value: u32) -> Term<'_> {
        self.literal(Literal::U32(value))
    }

    pub fn boolean(&self, value: bool) -> Term<'_> {
        self.literal(Literal::Bool(value))
    }

    pub fn construct<'a>(
        &'a self,
        ty: Type,
        parts: impl IntoIterator<Item = Term<'a>>,
    ) -> Term<'a> {
        self.node(ExprKind::Construct(parts.into_iter().map(|part| part.id).collect()), ty)
    }

    pub fn builtin<'a>(
        &'a self,
        builtin: Builtin,
        ty: Type,
        args: impl IntoIterator<Item = Term<'a>>,
    ) -> Term<'a> {
        self.node(ExprKind::Builtin(builtin, args.into_iter().map(|arg| arg.id).collect()), ty)
    }

    pub fn call<'a>(
        &'a self,
        callee: &Arc<Signature>,
        args: impl IntoIterator<Item = Term<'a>>,
    ) -> Term<'a> {
        let args = args.into_iter().map(|arg| arg.id).collect();
        self.make(|function, origin| function.call(callee, args, origin))
    }

    pub fn push(&self, kind: StmtKind) {
        self.extend([kind.at(self.origin.get())]);
    }

    pub fn extend(&self, statements: impl IntoIterator<Item = Stmt>) {
        if let Some(block) = self.open.borrow_mut().last_mut() {
            block.extend(statements);
        }
    }

    /// The statements that `write` adds, kept apart.
    pub fn block(&self, write: impl FnOnce()) -> Block {
        self.open.borrow_mut().push(Block::new());
        write();
        self.open.borrow_mut().pop().unwrap_or_default()
    }

    fn declare(&self, name: &str, ty: Type, mutable: bool, value: Option<Term<'_>>) -> Term<'_> {
        let local = self.edit(|function| function.temporary(name, ty, mutable));
        self.push(StmtKind::Let(local, value.map(Term::copy)));
        self.local(local)
    }

    /// Evaluates a term now, into a constant.
    pub fn bind(&self, name: &str, value: Term<'_>) -> Term<'_> {
        self.declare(name, value.ty(), false, Some(value))
    }

    /// The same, unless it is a literal or a constant already.
    pub fn steady<'a>(&'a self, name: &str, value: Term<'a>) -> Term<'a> {
        let is_steady = self.edit(|function| match &function[value.id].kind {
            ExprKind::Local(local) => !function[*local].mutable,
            ExprKind::Global(global) => global.constant().is_some(),
            kind => matches!(kind, ExprKind::Literal(_)),
        });
        if is_steady { value } else { self.bind(name, value) }
    }

    /// Declares an array without a size, of zeros unless `fill` says otherwise.
    pub fn make_array<'a>(&'a self, array: LocalId, length: Term<'a>, fill: Option<Term<'a>>) {
        let ty = self.local(array).ty();
        let fill = fill.unwrap_or_else(|| self.construct(ty.part(0).unwrap_or(Type::Void), []));
        self.push(StmtKind::Let(array, Some(self.construct(ty, [length, fill]).copy())));
    }

    pub fn variable(&self, name: &str, value: Term<'_>) -> Term<'_> {
        self.declare(name, value.ty(), true, Some(value))
    }

    pub fn zeroed(&self, name: &str, ty: Type) -> Term<'_> {
        self.declare(name, ty, true, None)
    }

    pub fn when(&self, condition: Term<'_>, then: impl FnOnce()) {
        self.either(condition, then, || ());
    }

    pub fn either(&self, condition: Term<'_>, then: impl FnOnce(), otherwise: impl FnOnce()) {
        self.push(StmtKind::If(condition.copy(), self.block(then), self.block(otherwise)));
    }

    /// `for (var name = start; name < end; name += step)`.
    pub fn repeat<'a>(
        &'a self,
        name: &str,
        (start, end, step): (impl Operand<'a>, impl Operand<'a>, u32),
        body: impl FnOnce(Term<'a>),
    ) {
        let mut counter = start.term(self);
        let init = self.block(|| counter = self.variable(name, counter));
        let repeat = Loop {
            init,
            condition: Some(counter.less(end).copy()),
            body: self.block(|| body(counter)),
            update: self.block(|| counter.update(BinaryOp::Add, step)),
            repeat_if: None,
        };
        self.push(StmtKind::Loop(Box::new(repeat)));
    }

    pub fn leave(&self, result: Option<Term<'_>>) {
        self.push(StmtKind::Return(result.map(Term::copy)));
    }

    pub fn barrier(&self) {
        self.builtin(Builtin::WorkgroupBarrier, Type::Void, []).run();
    }
}

impl<'a> Term<'a> {
    /// A tree of its own for one use, which the caller may edit.
    pub fn copy(self) -> ExprId {
        self.composer.edit(|function| function.duplicate(self.id))
    }

    /// Its node, to build another term over. No statement may hold it.
    pub fn id(self) -> ExprId {
        self.id
    }

    pub fn ty(self) -> Type {
        self.composer.edit(|function| function[self.id].ty.clone())
    }

    pub fn as_literal(self) -> Option<Literal> {
        self.composer.edit(|function| function.as_literal(self.id))
    }

    /// The value of a literal that is a whole number and not negative.
    pub fn as_count(self) -> Option<u32> {
        self.as_literal()?.as_integer()?.try_into().ok()
    }

    pub fn as_local(self) -> Option<LocalId> {
        self.composer.edit(|function| match function[self.id].kind {
            ExprKind::Local(local) => Some(local),
            _ => None,
        })
    }

    /// Puts a copy in the place of an expression, at the same place in the source.
    pub fn replace(self, id: ExprId) {
        let copy = self.copy();
        self.composer.edit(|function| {
            function[copy].origin = function[id].origin;
            edit::replace(function, id, copy);
        });
    }

    /// Lets the local that this is be written.
    pub fn make_mutable(self) {
        self.composer.edit(|function| {
            if let ExprKind::Local(local) = function[self.id].kind {
                function[local].mutable = true;
            }
        });
    }

    /// The same place, with its indices evaluated now.
    pub fn with_bound_indices(self) -> Term<'a> {
        let place = self.copy();
        let bound: Block = self.composer.edit(|function| {
            let mut indices = function.indices(place);
            indices.retain(|index| function.as_literal(*index).is_none());
            indices.into_iter().map(|index| edit::bind(function, index)).collect()
        });
        self.composer.extend(bound);
        self.composer.term(place)
    }

    fn derive(self, make: impl FnOnce(&mut Function, ExprId) -> ExprId) -> Term<'a> {
        self.composer.make(|function, _| make(function, self.id))
    }

    /// A field, lane, column or element at a fixed position.
    pub fn part(self, position: u32) -> Term<'a> {
        self.derive(|function, base| function.part(base, position))
    }

    pub fn at(self, index: impl Operand<'a>) -> Term<'a> {
        let index = index.term(self.composer).id;
        let origin = self.composer.origin.get();
        self.derive(|function, base| function.element(base, index, origin))
    }

    pub fn convert(self, scalar: Scalar) -> Term<'a> {
        if self.ty().scalar() == Some(scalar) {
            return self;
        }
        self.derive(|function, operand| function.convert(operand, scalar))
    }

    pub fn binary(self, op: BinaryOp, right: impl Operand<'a>) -> Term<'a> {
        let right = right.term(self.composer).id;
        self.derive(|function, left| function.binary(op, left, right))
    }

    pub fn less(self, right: impl Operand<'a>) -> Term<'a> {
        self.binary(BinaryOp::Less, right)
    }

    pub fn above(self, right: impl Operand<'a>) -> Term<'a> {
        self.binary(BinaryOp::Greater, right)
    }

    pub fn at_least(self, right: impl Operand<'a>) -> Term<'a> {
        self.binary(BinaryOp::GreaterEqual, right)
    }

    pub fn equals(self, right: impl Operand<'a>) -> Term<'a> {
        self.binary(BinaryOp::Equal, right)
    }

    /// A builtin whose result has the type of this, its first operand.
    pub fn apply<const N: usize>(self, builtin: Builtin, rest: [Term<'a>; N]) -> Term<'a> {
        self.composer.builtin(builtin, self.ty(), [self].into_iter().chain(rest))
    }

    /// One of two values, both of which are evaluated, by this `bool` or mask.
    pub fn pick(self, then: Term<'a>, otherwise: Term<'a>) -> Term<'a> {
        otherwise.apply(Builtin::Select, [then, self])
    }

    pub fn combined(self, combine: Combine, other: Term<'a>) -> Term<'a> {
        match combine {
            Combine::Add => self + other,
            Combine::Multiply => self * other,
            Combine::And => self.binary(BinaryOp::And, other),
            Combine::Or => self.binary(BinaryOp::Or, other),
            Combine::Xor => self.binary(BinaryOp::Xor, other),
            Combine::Min => self.apply(Builtin::Min, [other]),
            Combine::Max => self.apply(Builtin::Max, [other]),
        }
    }

    /// The length of the unsized array that this place is.
    pub fn length(self) -> Term<'a> {
        self.composer.builtin(Builtin::ArrayLength, Type::U32, [self])
    }

    /// An atomic builtin on this place.
    pub fn atomic<const N: usize>(self, builtin: Builtin, operands: [Term<'a>; N]) -> Term<'a> {
        let result = match (builtin, self.ty()) {
            (Builtin::AtomicCompareExchangeWeak, Type::Atomic(of)) => Type::exchange_result(of),
            (_, Type::Atomic(of)) if builtin != Builtin::AtomicStore => Type::Scalar(of),
            _ => Type::Void,
        };
        self.composer.builtin(builtin, result, [self].into_iter().chain(operands))
    }

    /// Evaluates it as a statement.
    pub fn run(self) {
        self.composer.push(StmtKind::Eval(self.copy()));
    }

    pub fn set(self, value: impl Operand<'a>) {
        self.composer.push(StmtKind::Assign(self.copy(), None, value.term(self.composer).copy()));
    }

    pub fn update(self, op: BinaryOp, value: impl Operand<'a>) {
        let value = value.term(self.composer).copy();
        self.composer.push(StmtKind::Assign(self.copy(), Some(op), value));
    }
}

macro_rules! operators {
    ($($name:ident $method:ident $op:ident,)*) => {$(
        impl<'a, R: Operand<'a>> ops::$name<R> for Term<'a> {
            type Output = Term<'a>;

            fn $method(self, right: R) -> Term<'a> {
                self.binary(BinaryOp::$op, right)
            }
        }
    )*};
}

operators! {
    Add add Add,
    Sub sub Subtract,
    Mul mul Multiply,
    Div div Divide,
    Rem rem Remainder,
    BitAnd bitand LogicalAnd,
    BitOr bitor LogicalOr,
}

impl<'a> ops::Neg for Term<'a> {
    type Output = Term<'a>;

    fn neg(self) -> Term<'a> {
        self.composer.node(ExprKind::Unary(UnaryOp::Negate, self.id), self.ty())
    }
}

impl<'a> ops::Not for Term<'a> {
    type Output = Term<'a>;

    /// The negation of a `bool`, or the complement of an integer.
    fn not(self) -> Term<'a> {
        let ty = self.ty();
        let op = if ty.scalar() == Some(Scalar::Bool) { UnaryOp::Not } else { UnaryOp::Complement };
        self.composer.node(ExprKind::Unary(op, self.id), ty)
    }
}

impl Composer {
    /// Adds `block` again, with `rewrite` writing the replacement of each statement, innermost
    /// first. It does not look into expressions.
    pub fn rewrite(&self, block: Block, rewrite: &mut impl FnMut(Stmt)) {
        for mut stmt in block {
            stmt.kind.for_each_block_mut(|inner| {
                let old = std::mem::take(inner);
                *inner = with_stack(|| self.block(|| self.rewrite(old, rewrite)));
            });
            self.locate(stmt.origin);
            rewrite(stmt);
        }
    }

    /// Starts to rewrite a function, whose old body is handed back.
    pub fn reopen(function: &Function) -> (Composer, Block) {
        let mut function = function.clone();
        let body = std::mem::take(&mut function.body);
        (Composer::over(function), body)
    }
}

/// Adds a function that calls nothing, ahead of all its callers.
pub(crate) fn insert_first(module: &mut Module, function: Function) {
    module.functions.shift_insert(0, function.id(), Arc::new(function));
}
