//! What a run of statements reads and writes outside itself.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use typeshade_ir::*;

use super::counted::{Counted, is_short};
use super::parity::Guard;
use super::update::Update;

/// A local or a global.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Variable {
    Local(LocalId),
    Global(GlobalId),
}

impl Variable {
    /// The variable that a place starts from, unless that is a constant.
    pub fn at_root(function: &Function, place: ExprId) -> Option<Variable> {
        match function.root(place)? {
            Root::Local(local) => Some(Variable::Local(local)),
            Root::Global(global) => global.constant().is_none().then_some(Self::Global(global.id)),
        }
    }
}

/// What is done with a place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Use {
    Read,
    /// Only its length or dimensions are read.
    Measure,
    Write,
    /// An [`Update`].
    Combine(Combine),
    /// An atomic whose result is dropped.
    Atomic(Combine),
    /// An atomic whose result is used.
    Exchange,
    Push,
    /// A texel is loaded from these coordinates.
    Load(ExprId),
    /// A texel is stored at these coordinates.
    Store(ExprId),
}

impl Use {
    pub fn writes(self) -> bool {
        !matches!(self, Use::Read | Use::Measure | Use::Load(_))
    }
}

/// One step from a variable to a part of it. Which element is not said, and lanes are left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Part {
    Field(u32),
    Element,
}

#[derive(Clone, Debug)]
pub(crate) struct Access {
    pub variable: Variable,
    pub kind: Use,
    pub path: Vec<Part>,
    /// Whether the place ends in a lane of a vector or a column of a matrix.
    pub in_lane: bool,
    /// The indexing of an array that is nearest to the variable.
    pub element: Option<ExprId>,
    /// The place, unless a callee names the variable itself.
    pub place: Option<ExprId>,
    /// The nearest test that lets only iterations of one parity get here.
    pub guard: Option<Guard>,
    pub origin: Origin,
}

impl Access {
    /// Whether the two may touch the same memory of one variable, whatever their indices.
    pub fn overlaps(&self, other: &Access) -> bool {
        self.path.iter().zip(&other.path).all(|(a, b)| a == b)
    }
}

#[derive(Default)]
pub(crate) struct Survey {
    /// The accesses to variables that the statements do not declare, in source order.
    pub accesses: Vec<Access>,
    /// The variables that they may write.
    pub written: FxHashSet<Variable>,
    pub declared: FxHashSet<LocalId>,
    /// The value of each constant that they declare.
    pub definitions: FxHashMap<LocalId, ExprId>,
    /// The counted loops among them whose bodies leave the counter alone.
    pub counted: FxHashMap<LocalId, Counted>,
    /// The places that a plain `=` writes with a value that does not come from them.
    pub stored: FxHashSet<ExprId>,
    /// The first `return`, or `break` out of the statements.
    pub exit: Option<Stmt>,
    /// Whether a `continue` skips out to a loop beyond the one that holds the statements.
    pub continues_outer: bool,
    /// The first call of a function that writes a global by name.
    pub writing_call: Option<(Origin, Arc<Signature>)>,
    /// The arrays that they push to, whoever declares them.
    pub pushed: FxHashSet<Variable>,
    /// The operands that a logical update of a variable may skip.
    pub skippable: Vec<(Variable, ExprId)>,
    /// Whether one of their own loops might not end.
    pub may_spin: bool,
    /// The first barrier.
    pub barrier: Option<Origin>,
}

impl Survey {
    /// Whether a variable is one of the statements' own.
    pub fn declares(&self, variable: Variable) -> bool {
        matches!(variable, Variable::Local(local) if self.declared.contains(&local))
    }

    /// The declarations of the statements' constants that some values need, in order.
    pub fn definitions_for(&self, function: &Function, values: &[ExprId]) -> Block {
        let mut found = (FxHashSet::default(), Block::new());
        values.iter().for_each(|id| self.define(function, *id, &mut found));
        found.1
    }

    fn define(&self, function: &Function, id: ExprId, found: &mut (FxHashSet<LocalId>, Block)) {
        function.walk_expr(id, &mut |_, expr| {
            if let ExprKind::Local(local) = expr.kind
                && let Some(&value) = self.definitions.get(&local)
                && found.0.insert(local)
            {
                with_stack(|| self.define(function, value, found));
                found.1.push(StmtKind::Let(local, Some(value)).at(expr.origin));
            }
        });
    }

    pub fn of_block(function: &Function, block: &[Stmt]) -> Survey {
        Survey::with(function, |surveyor| surveyor.block(block))
    }

    pub fn of_expr(function: &Function, id: ExprId) -> Survey {
        Survey::with(function, |surveyor| surveyor.expr(id, false))
    }

    fn with(function: &Function, walk: impl FnOnce(&mut Surveyor<'_>)) -> Survey {
        let mut surveyor =
            Surveyor { function, survey: Survey::default(), depth: Depth::default(), guard: None };
        walk(&mut surveyor);
        surveyor.survey
    }
}

/// The enclosing statements that a jump can name.
#[derive(Clone, Copy, Default)]
pub(super) struct Depth {
    pub loops: u32,
    pub breakables: u32,
}

impl Depth {
    /// The depth inside a statement.
    pub fn inside(self, kind: &StmtKind) -> Depth {
        let is_loop = matches!(kind, StmtKind::Loop(_));
        let breakable = is_loop || matches!(kind, StmtKind::Switch(..));
        Depth {
            loops: self.loops + u32::from(is_loop),
            breakables: self.breakables + u32::from(breakable),
        }
    }
}

/// The atomics whose order among their like does not matter.
const ATOMICS: [(Combine, Builtin); 7] = [
    (Combine::Add, Builtin::AtomicAdd),
    (Combine::Add, Builtin::AtomicSub),
    (Combine::And, Builtin::AtomicAnd),
    (Combine::Or, Builtin::AtomicOr),
    (Combine::Xor, Builtin::AtomicXor),
    (Combine::Min, Builtin::AtomicMin),
    (Combine::Max, Builtin::AtomicMax),
];

pub(crate) fn atomic_builtin(combine: Combine) -> Option<Builtin> {
    ATOMICS.iter().find(|(known, _)| *known == combine).map(|(_, builtin)| *builtin)
}

fn atomic_combine(builtin: Builtin) -> Option<Combine> {
    ATOMICS.iter().find(|(_, known)| *known == builtin).map(|(combine, _)| *combine)
}

struct Surveyor<'a> {
    function: &'a Function,
    survey: Survey,
    depth: Depth,
    guard: Option<Guard>,
}

impl Surveyor<'_> {
    fn block(&mut self, block: &[Stmt]) {
        self.guarded(block, self.guard);
    }

    fn guarded(&mut self, block: &[Stmt], guard: Option<Guard>) {
        let outer = self.guard;
        self.guard = guard.or(outer);
        with_stack(|| block.iter().for_each(|stmt| self.statement(stmt)));
        self.guard = outer;
    }

    fn statement(&mut self, stmt: &Stmt) {
        let function = self.function;
        if let Some(update) = Update::of(function, stmt) {
            self.place(update.place, Use::Combine(update.combine));
            self.survey.stored.extend(update.terms.is_empty().then_some(update.place));
            if let Some(variable) = Variable::at_root(function, update.place) {
                self.survey.skippable.extend(update.skippable.iter().map(|term| (variable, *term)));
            }
            return update.terms.iter().for_each(|(term, _)| self.expr(*term, false));
        }
        let outer = self.depth;
        self.depth = outer.inside(&stmt.kind);
        match &stmt.kind {
            &StmtKind::Let(local, value) => {
                self.survey.declared.insert(local);
                if let Some(value) = value {
                    self.expr(value, false);
                    if !function[local].mutable {
                        self.survey.definitions.insert(local, value);
                    }
                }
            }
            &StmtKind::Assign(place, op, value) => {
                self.survey.stored.extend(op.is_none().then_some(place));
                self.place(place, Use::Write);
                self.expr(value, false);
            }
            &StmtKind::Eval(place) if matches!(function[place].ty, Type::Atomic(_)) => {
                self.place(place, Use::Measure);
            }
            &StmtKind::Eval(value) => self.expr(value, true),
            &StmtKind::Push(array, value) => {
                self.expr(value, false);
                self.survey.pushed.insert(Variable::Local(array));
                self.whole(Variable::Local(array), Use::Push, stmt.origin);
            }
            StmtKind::Loop(repeat) => self.repeat(repeat),
            StmtKind::If(test, then, otherwise) => {
                self.expr(*test, false);
                let [holds, fails] =
                    [true, false].map(|outcome| Guard::of(function, *test, outcome));
                self.guarded(then, holds);
                self.guarded(otherwise, fails);
                if then.last().is_some_and(|last| matches!(last.kind, StmtKind::Continue(_))) {
                    self.guard = fails.or(self.guard);
                }
            }
            kind => {
                match *kind {
                    StmtKind::Break(skipped) if skipped < outer.breakables => {}
                    StmtKind::Break(_) | StmtKind::Return(_) => {
                        self.survey.exit.get_or_insert_with(|| stmt.clone());
                    }
                    StmtKind::Continue(skipped) => {
                        self.survey.continues_outer |= skipped > outer.loops;
                    }
                    _ => {}
                }
                kind.for_each_expr(|id| self.expr(*id, false));
                kind.for_each_block(|inner| self.block(inner));
            }
        }
        self.depth = outer;
    }

    fn repeat(&mut self, repeat: &Loop) {
        self.block(&repeat.init);
        repeat.condition.iter().for_each(|id| self.expr(*id, false));
        self.block(&repeat.body);
        let counted = Counted::of(self.function, repeat)
            .filter(|counted| !self.survey.written.contains(&Variable::Local(counted.counter)));
        self.survey.may_spin |= !is_short(self.function, repeat);
        self.survey.counted.extend(counted.map(|counted| (counted.counter, counted)));
        self.block(&repeat.update);
        repeat.repeat_if.iter().for_each(|id| self.expr(*id, false));
    }

    fn expr(&mut self, id: ExprId, dropped: bool) {
        let function = self.function;
        if function.root(id).is_some() {
            return self.place(id, Use::Read);
        }
        let Expr { kind, origin, .. } = &function[id];
        with_stack(|| match kind {
            ExprKind::Call(callee, args) => self.call(callee, args, *origin),
            ExprKind::Builtin(builtin, args) => self.builtin(*builtin, args, dropped, *origin),
            ExprKind::Sequence(block, value) => {
                self.block(block);
                self.expr(*value, dropped);
            }
            _ => kind.for_each_operand(|operand| self.expr(*operand, false)),
        });
    }

    fn call(&mut self, callee: &Arc<Signature>, args: &[ExprId], origin: Origin) {
        let effects = &callee.effects;
        for (param, arg) in callee.params.iter().zip(args) {
            let stores =
                effects.flags.contains(Effect::STORES_TEXEL) && param.ty.is_writable_texture();
            let writes = stores || param.passing == Passing::Write;
            self.place(*arg, if writes { Use::Write } else { Use::Read });
        }
        // The order of the set means nothing, and no verdict depends on it.
        for global in effects.uses.iter() {
            let kind = if effects.writes.contains(global) { Use::Write } else { Use::Read };
            self.whole(Variable::Global(global), kind, origin);
        }
        if !effects.writes.is_empty() {
            self.survey.writing_call.get_or_insert_with(|| (origin, callee.clone()));
        }
        if effects.flags.contains(Effect::BARRIER) {
            self.survey.barrier.get_or_insert(origin);
        }
    }

    fn builtin(&mut self, builtin: Builtin, args: &[ExprId], dropped: bool, origin: Origin) {
        if builtin.effect().contains(Effect::BARRIER) {
            self.survey.barrier.get_or_insert(origin);
        }
        let Some((first, rest)) = args.split_first() else { return };
        let kind = match builtin {
            Builtin::ArrayLength | Builtin::TextureDimensions | Builtin::TextureNumLayers => {
                Use::Measure
            }
            Builtin::TextureLoad => Use::Load(rest[0]),
            Builtin::TextureStore => Use::Store(rest[0]),
            Builtin::AtomicLoad => Use::Read,
            _ if !builtin.writes_first_operand() => Use::Read,
            _ if dropped => atomic_combine(builtin).map_or(Use::Write, Use::Atomic),
            _ => Use::Exchange,
        };
        self.place(*first, kind);
        rest.iter().for_each(|operand| self.expr(*operand, false));
    }

    /// Notes a use of a place. Any other expression is only read.
    fn place(&mut self, place: ExprId, kind: Use) {
        let function = self.function;
        if function.root(place).is_none() {
            return self.expr(place, false);
        }
        let mut path = Vec::new();
        let mut in_lane = false;
        let mut element = None;
        let mut step = place;
        while let Some(base) = function.base(step) {
            match (&function[step].kind, &function[base].ty) {
                (ExprKind::Field(_, field), _) => path.push(Part::Field(*field)),
                (_, Type::Array(_)) => {
                    path.push(Part::Element);
                    element = Some(step);
                }
                _ => in_lane = true,
            }
            if let ExprKind::Index(_, index) = function[step].kind {
                with_stack(|| self.expr(index, false));
            }
            step = base;
        }
        path.reverse();
        if let Some(variable) = Variable::at_root(function, place) {
            let origin = function[place].origin;
            self.note(Access {
                variable,
                kind,
                path,
                in_lane,
                element,
                place: Some(place),
                guard: self.guard,
                origin,
            });
        }
    }

    fn whole(&mut self, variable: Variable, kind: Use, origin: Origin) {
        let path = Vec::new();
        self.note(Access {
            variable,
            kind,
            path,
            in_lane: false,
            element: None,
            place: None,
            guard: None,
            origin,
        });
    }

    fn note(&mut self, access: Access) {
        if access.kind.writes() {
            self.survey.written.insert(access.variable);
        }
        if !self.survey.declares(access.variable) {
            self.survey.accesses.push(access);
        }
    }
}

/// Whether a statement is or holds a `break` or `continue`.
pub(super) fn jumps(stmt: &Stmt) -> bool {
    let mut found = false;
    walk_statements(std::slice::from_ref(stmt), &mut |inner| {
        found |= matches!(inner.kind, StmtKind::Break(_) | StmtKind::Continue(_));
    });
    found
}
