//! The state of lowering one unit.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use typeshade_diagnostics::Origin;
use typeshade_ir::{self as ir, ExprId, Global, LocalId, Name, Root, StmtKind, Type};

use super::lowered::{CallSite, Notes, Overrun};
use super::unit::{Callback, Unit};
use crate::Db;
use crate::typed::{self, Budget, FunctionId, Instance, Tree, VariableId};

/// How many of the last globals are searched for a repeat. The linker drops the rest.
const RECENT_GLOBALS: usize = 16;

/// What a typed variable is in the IR.
#[derive(Clone, Default)]
pub enum Binding<'db> {
    /// Nothing, as for an outer constant.
    #[default]
    Unset,
    Local(LocalId),
    /// An expression that is copied at each use.
    Place(ExprId),
    /// An expression that has one use.
    Once(ExprId),
    Callback(Rc<Callback<'db, LocalId>>),
}

/// What lowering knows of an IR local.
#[derive(Clone, Copy, Default)]
pub struct LocalState {
    /// Whether two reads of it may give different values.
    pub may_change: bool,
    /// Whether it only names an untyped constant, and no read has used that name yet.
    pub is_unused_name: bool,
    /// Whether it is a parameter that becomes a reference if it is written.
    pub is_reference: bool,
}

/// The state of lowering a chain of methods that return `this` (Rule 8.10).
#[derive(Default)]
pub struct Chain {
    /// The call that is a whole statement, initializer or result, or a link of such a chain.
    pub whole: Option<typed::ExprId>,
    /// The last call that returned its receiver, and that receiver.
    pub last: Option<(ExprId, Receiver)>,
}

#[derive(Clone, Copy)]
pub struct Receiver {
    pub value: ExprId,
    /// What the author wrote for it, if the callee's writes to it are to be checked.
    pub source: Option<typed::ExprId>,
}

pub struct Lowering<'db, 't> {
    pub db: &'db dyn Db,
    pub tree: &'t Tree,
    /// The instance that the tree is of, and those that it calls.
    pub instance: Option<Instance<'db>>,
    pub callees: &'t [Instance<'db>],
    pub source: FunctionId,
    pub output: ir::Function,
    /// The statements of the block being built.
    pub block: ir::Block,
    bindings: SmallVec<[Binding<'db>; 12]>,
    locals: SmallVec<[LocalState; 16]>,
    /// The place of the receiver.
    pub this: Option<ExprId>,
    /// The output name that local functions are named after.
    pub prefix: Name,
    /// What the later uses of each shared value copy.
    pub shared: FxHashMap<typed::ExprId, ExprId>,
    /// The old value of the target of the assignment being lowered.
    pub previous: Option<ExprId>,
    pub chain: Chain,
    /// `None` before the first `return`; then whether all so far returned `this`.
    pub returns_this: Option<bool>,
    /// In a callback that has become a loop's body, the number of loops inside it.
    pub loops_in_callback: Option<u32>,
    /// The number of writing calls and assignments so far, to tell whether an operand has one.
    pub writes: u32,
    /// Whether a constant does more than give its value, as `rows[i].length` does.
    pub has_acting_constant: bool,
    pub has_unused_names: bool,
    /// The arrays that are pushed to.
    pub pushed: Vec<LocalId>,
    pub depth: u32,
    pub budget: Budget,
    pub overrun: Option<Overrun>,
    /// Whether every callee had a signature.
    pub is_whole: bool,
    pub calls: SmallVec<[CallSite<'db>; 2]>,
    pub uncalled: Vec<Unit<'db>>,
    pub globals: SmallVec<[Arc<Global>; 1]>,
    pub notes: Notes,
}

impl<'db, 't> Lowering<'db, 't> {
    pub fn new(db: &'db dyn Db, unit: Unit<'db>, tree: &'t Tree, origin: Origin) -> Self {
        Lowering {
            db,
            tree,
            instance: None,
            callees: &[],
            source: FunctionId::MAIN,
            output: ir::Function::new(unit.func_id(), "", Type::Void, origin),
            block: Vec::new(),
            bindings: SmallVec::new(),
            locals: SmallVec::new(),
            this: None,
            prefix: Name::default(),
            shared: FxHashMap::default(),
            previous: None,
            chain: Chain::default(),
            returns_this: None,
            loops_in_callback: None,
            writes: 0,
            has_acting_constant: false,
            has_unused_names: false,
            pushed: Vec::new(),
            depth: unit.depth(db),
            budget: Budget::default(),
            overrun: None,
            is_whole: true,
            calls: SmallVec::new(),
            uncalled: Vec::new(),
            globals: SmallVec::new(),
            notes: Notes::default(),
        }
    }

    /// Makes room for the code of a tree that holds no other function.
    pub fn reserve(&mut self) {
        if self.tree.functions.len() == 1 {
            self.output.exprs = la_arena::Arena::with_capacity(self.tree.exprs.len() + 2);
            self.output.locals = la_arena::Arena::with_capacity(self.tree.variables.len());
        }
    }

    #[inline]
    pub fn ty(&self, id: ExprId) -> &Type {
        &self.output[id].ty
    }

    pub fn bind(&mut self, variable: VariableId, binding: Binding<'db>) {
        if variable.position() >= self.bindings.len() {
            self.bindings.resize(variable.position() + 1, Binding::Unset);
        }
        self.bindings[variable.position()] = binding;
    }

    #[inline]
    pub fn binding(&self, variable: VariableId) -> &Binding<'db> {
        self.bindings.get(variable.position()).unwrap_or(&Binding::Unset)
    }

    pub fn state_mut(&mut self, local: LocalId) -> &mut LocalState {
        let position = local.into_raw().into_u32() as usize;
        if position >= self.locals.len() {
            self.locals.resize(position + 1, LocalState::default());
        }
        &mut self.locals[position]
    }

    pub fn state(&self, local: LocalId) -> LocalState {
        self.locals.get(local.into_raw().into_u32() as usize).copied().unwrap_or_default()
    }

    /// Adds the local for a variable that the author declared.
    pub fn declare(&mut self, variable: VariableId) -> LocalId {
        let source = &self.tree[variable];
        let local = ir::Local {
            name: source.name.clone(),
            ty: source.ty.clone(),
            mutable: false,
            generated: false,
        };
        let local = self.output.locals.alloc(local);
        self.state_mut(local).may_change = source.access.may_change();
        self.bind(variable, Binding::Local(local));
        local
    }

    #[inline]
    pub fn push(&mut self, kind: StmtKind, at: Origin) {
        self.block.push(kind.at(at));
    }

    /// The statements that `build` pushes.
    pub fn nested(&mut self, build: impl FnOnce(&mut Self)) -> ir::Block {
        let outer = std::mem::take(&mut self.block);
        build(self);
        std::mem::replace(&mut self.block, outer)
    }

    /// Pushes the statements at the head of an expression, and returns the rest.
    #[inline]
    pub fn flatten(&mut self, mut id: ExprId) -> ExprId {
        while let ir::ExprKind::Sequence(block, value) = &mut self.output[id].kind {
            self.block.append(block);
            id = *value;
        }
        id
    }

    /// The zero of a type. For `void`, the value of something that gives none.
    pub fn zero(&mut self, ty: Type, at: Origin) -> ExprId {
        self.output.add(ir::ExprKind::Construct(ir::Args::new()), ty, at)
    }

    /// Stands for something with an error.
    pub fn hole(&mut self, ty: Type, at: Origin) -> ExprId {
        self.is_whole = false;
        self.zero(ty, at)
    }

    pub fn mention(&mut self, global: &Arc<Global>, at: Origin) -> ExprId {
        if !self.globals.iter().rev().take(RECENT_GLOBALS).any(|known| known.id == global.id) {
            self.globals.push(global.clone());
        }
        self.output.global(global, at)
    }

    /// Notes that a place is written. Whether it may be is for the checks to say.
    pub fn mark_written(&mut self, place: ExprId) {
        self.writes += 1;
        if let Some(Root::Local(local)) = self.output.root(place) {
            self.output[local].mutable = true;
        }
    }

    pub fn is_writing(&self, id: ExprId) -> bool {
        self.output.any_expr(id, |expr| expr.kind.is_writing())
    }

    pub fn may_trap(&self, id: ExprId) -> bool {
        ir::Effects::of_expr(&self.output, id).flags.contains(ir::Effect::MAY_TRAP)
    }
}
