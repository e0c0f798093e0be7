//! The state of typing one instance, and the ways to add to its tree.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use typeshade_diagnostics::{Code, Origin};
use typeshade_ir::{Name, Type};

use super::conversion_notes::Conversion;
use super::frame::{Frame, OpenFunction};
use super::target::{ClosureCopy, Deferred, Instantiated, Offer};
use crate::faults::{Checked, Fault};
use crate::infer::context::{Context, Purpose};
use crate::infer::unknowns::Unknowns;
use crate::syntax::{self, ClosureId, Decl, Node, TypeRef};
use crate::typed::{
    Access, Block, Constancy, Expr, ExprId, ExprKind, FunctionId, Inferred, Lane, Stmt, StmtKind,
    Tree, Unknown, Variable, VariableId, VariableKind,
};
use crate::{Db, constants};

pub struct Inference<'db> {
    pub db: &'db dyn Db,
    pub cx: Context<'db>,
    pub tree: Tree,
    /// The answer, but for its tree and its findings.
    pub answer: Inferred<'db>,
    pub unknowns: Unknowns<'db>,
    pub conversions: Vec<Conversion>,
    /// The products that have no declared operand.
    pub open_products: FxHashSet<Origin>,
    /// Each `number` parameter, with the unknown of what is passed for it.
    pub number_parameters: Vec<(VariableId, Unknown)>,
    pub choice_positions: FxHashMap<Arc<[Name]>, u32>,
    /// The variables that their first store will give a type, each with the first node that may read it.
    pub waiting: FxHashMap<VariableId, usize>,
    /// The `?.` that was passed last, with the value before it.
    pub chained: Option<(syntax::ExprId, ExprId)>,
    pub deferred: Vec<Deferred<'db>>,
    pub frame: Frame<'db>,
    pub function: OpenFunction<'db>,
    /// Set outside any function.
    pub purpose: Option<Purpose>,
    /// How deeply the instance is specialised.
    pub depth: u32,
    /// The copies of local functions; `None` for one without a result.
    pub closures: FxHashMap<ClosureCopy<'db>, Option<Instantiated>>,
    /// The local functions that are being read, the outermost first.
    pub entered: Vec<(Decl<'db>, ClosureId)>,
    pub called: FxHashSet<(Decl<'db>, ClosureId)>,
    /// The types of the parameters that take functions.
    pub offers: FxHashMap<VariableId, Offer>,
    /// The defaults that are being read.
    pub defaults: Vec<Origin>,
    /// The type of the place that the value being read is assigned to, if that is open.
    pub storing: Option<Unknown>,
    /// The expression that failed last.
    pub last_failed: Option<syntax::ExprId>,
    /// The statements of the blocks that are still open.
    pending: Vec<Stmt>,
}

impl<'db> Inference<'db> {
    pub fn new(db: &'db dyn Db, frame: Frame<'db>) -> Self {
        Inference {
            db,
            cx: Context::new(db),
            tree: Tree::with_capacity(frame.body.exprs.len(), frame.body.locals.len()),
            answer: Inferred::default(),
            unknowns: Unknowns::default(),
            conversions: Vec::new(),
            open_products: FxHashSet::default(),
            number_parameters: Vec::new(),
            choice_positions: FxHashMap::default(),
            waiting: FxHashMap::default(),
            chained: None,
            deferred: Vec::new(),
            frame,
            function: OpenFunction::new(FunctionId::MAIN),
            purpose: None,
            depth: 0,
            closures: FxHashMap::default(),
            entered: Vec::new(),
            called: FxHashSet::default(),
            offers: FxHashMap::default(),
            defaults: Vec::new(),
            storing: None,
            last_failed: None,
            pending: Vec::new(),
        }
    }

    /// Whether only a constant will do, so that no function is called.
    pub fn wants_constant(&self) -> bool {
        matches!(self.purpose, Some(Purpose::Constant | Purpose::Attribute))
    }

    #[inline]
    pub fn at(&self, node: Node) -> Origin {
        self.frame.types.decl.at(node)
    }

    #[inline]
    pub fn syntax(&self, expr: syntax::ExprId) -> &'db syntax::ExprKind {
        &self.frame.body.exprs[expr].kind
    }

    #[inline]
    pub fn origin(&self, expr: syntax::ExprId) -> Origin {
        self.at(self.frame.body.exprs[expr].node)
    }

    #[inline]
    pub fn ty(&self, id: ExprId) -> &Type {
        self.tree.ty(id)
    }

    pub fn fail<T>(&mut self, at: Origin, fault: impl Into<Fault>) -> Checked<T> {
        self.cx.fail(at, fault)
    }

    /// Runs a rule that is shared with a construct whose faults have another code.
    pub fn recoded<R>(&mut self, from: Code, to: Code, rule: impl FnOnce(&mut Self) -> R) -> R {
        let mark = self.cx.findings.len();
        let outcome = rule(self);
        self.cx.recode(mark, from, to);
        outcome
    }

    /// Runs a trial, whose faults are not the program's.
    pub fn silently<R>(&mut self, trial: impl FnOnce(&mut Self) -> R) -> R {
        let mark = self.cx.findings.len();
        let outcome = trial(self);
        self.cx.findings.truncate(mark);
        outcome
    }

    pub fn resolve_type(&mut self, written: &TypeRef) -> Checked<Type> {
        self.cx.resolve_value_type(&self.frame.types, written)
    }

    /// A written type, with the lane of a value that has settled on it.
    pub fn written_type(&mut self, written: &TypeRef) -> Checked<(Type, Lane)> {
        let ty = self.resolve_type(written)?;
        let leaf = self.cx.leaf(&self.frame.types, written);
        let lane = self.lane_for(&leaf, &ty);
        Ok((ty, lane))
    }

    pub fn in_frame<R>(&mut self, frame: Frame<'db>, read: impl FnOnce(&mut Self) -> R) -> R {
        let outer = std::mem::replace(&mut self.frame, frame);
        let outcome = read(self);
        self.frame = outer;
        outcome
    }

    /// Reads code that may not run, so that no array method in it becomes a kernel loop.
    pub fn conditionally<R>(&mut self, read: impl FnOnce(&mut Self) -> R) -> R {
        let outer = std::mem::take(&mut self.function.at_kernel_top);
        let outcome = read(self);
        self.function.at_kernel_top = outer;
        outcome
    }

    #[inline]
    pub fn add_node(&mut self, expr: Expr) -> ExprId {
        self.tree.exprs.push(expr);
        ExprId::at(self.tree.exprs.len() - 1)
    }

    /// Adds a node whose value only the run knows.
    #[inline]
    pub fn add(&mut self, kind: ExprKind, ty: Type, origin: Origin) -> ExprId {
        self.add_open(kind, ty, Lane::Fixed, origin)
    }

    #[inline]
    pub fn add_open(&mut self, kind: ExprKind, ty: Type, lane: Lane, origin: Origin) -> ExprId {
        self.add_node(Expr { kind, ty, origin, lane, constancy: Constancy::Varying })
    }

    #[inline]
    pub fn add_constant(&mut self, kind: ExprKind, ty: Type, origin: Origin) -> ExprId {
        self.add_node(Expr { kind, ty, origin, lane: Lane::Fixed, constancy: Constancy::Constant })
    }

    /// Adds a node that is constant if its operands are.
    #[inline]
    pub fn derive(&mut self, kind: ExprKind, ty: Type, lane: Lane, origin: Origin) -> ExprId {
        let id = self.add_open(kind, ty, lane, origin);
        let mut constancy =
            if matches!(lane, Lane::Open(_)) { Constancy::Unsolved } else { Constancy::Constant };
        self.tree.for_each_constant_operand(id, |operand| {
            constancy = constancy.max(self.tree[operand].constancy)
        });
        self.tree[id].constancy = constancy;
        if constancy == Constancy::Constant && self.tree[id].kind.computes() {
            constants::evaluate(&mut self.tree, id);
        }
        id
    }

    pub fn construct(&mut self, ty: Type, parts: &[ExprId], at: Origin) -> ExprId {
        self.construct_open(ty, Lane::Fixed, parts, at)
    }

    pub fn construct_open(&mut self, ty: Type, lane: Lane, parts: &[ExprId], at: Origin) -> ExprId {
        let parts = self.tree.add_operands(parts);
        let ty = self.shown(&ty, lane);
        self.derive(ExprKind::Construct(parts), ty, lane, at)
    }

    /// The first use of a value that is evaluated once. It must be lowered before the others.
    pub fn share(&mut self, value: ExprId) -> ExprId {
        self.derive(
            ExprKind::Share(value),
            self.ty(value).clone(),
            self.tree[value].lane,
            self.tree[value].origin,
        )
    }

    /// A later use of what [`Self::share`] evaluated.
    pub fn again(&mut self, value: ExprId) -> ExprId {
        self.derive(
            ExprKind::Again(value),
            self.ty(value).clone(),
            self.tree[value].lane,
            self.tree[value].origin,
        )
    }

    /// Stands for an expression with an error, so that the statement around it is still read.
    pub fn broken(&mut self, ty: Type, at: Origin) -> ExprId {
        self.function.failures += 1;
        self.add(ExprKind::Broken, ty, at)
    }

    pub fn add_variable(
        &mut self,
        name: Name,
        ty: Type,
        kind: VariableKind,
        access: Access,
        origin: Origin,
    ) -> VariableId {
        self.tree.variables.push(Variable {
            name,
            ty,
            kind,
            access,
            lane: Lane::Fixed,
            constancy: Constancy::Varying,
            initial: None,
            passed_as: None,
            function: self.function.home,
            origin,
        });
        VariableId::at(self.tree.variables.len() - 1)
    }

    /// Adds an alias or a held value that stands for an expression.
    pub fn name_value(&mut self, name: &str, value: ExprId, kind: VariableKind) -> VariableId {
        let Expr { ty, origin, lane, constancy, .. } = &self.tree[value];
        let function = self.function.home;
        let access = Access::Shared;
        let has_name = matches!(ty, Type::Scalar(_)) || self.tree.is_place(value);
        let variable = Variable {
            name: name.into(),
            ty: ty.clone(),
            kind,
            access,
            lane: *lane,
            constancy: if has_name { *constancy } else { Constancy::Varying },
            initial: Some(value),
            passed_as: None,
            function,
            origin: *origin,
        };
        self.tree.variables.push(variable);
        VariableId::at(self.tree.variables.len() - 1)
    }

    #[inline]
    pub fn push(&mut self, kind: StmtKind, origin: Origin) {
        if self.pending.capacity() == 0 {
            self.pending.reserve(self.tree.statement_capacity());
        }
        self.pending.push(Stmt { kind, origin });
    }

    /// The statements that `read` pushes.
    pub fn block<R>(&mut self, read: impl FnOnce(&mut Self) -> R) -> (Block, R) {
        let start = self.pending.len();
        let outcome = read(self);
        (self.tree.add_block(self.pending.drain(start..)), outcome)
    }

    /// An expression of the statements that `read` pushes, and then of its value.
    pub fn sequence(
        &mut self,
        at: Origin,
        read: impl FnOnce(&mut Self) -> Checked<Option<ExprId>>,
    ) -> Checked<ExprId> {
        let (block, value) = self.block(read);
        let value = value?;
        let ty = value.map_or(Type::Void, |value| self.ty(value).clone());
        let lane = value.map_or(Lane::Fixed, |value| self.tree[value].lane);
        Ok(self.add_open(ExprKind::Sequence(block, value), ty, lane, at))
    }
}
