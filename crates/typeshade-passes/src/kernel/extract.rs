//! Copies statements of a kernel function into a function of their own.

use rustc_hash::FxHashMap;
use typeshade_ir::*;

use super::counted::Counted;
use super::survey::{Depth, Part, Survey, Variable, atomic_builtin};
use super::update::Update;
use crate::compose::{Composer, Term};

/// Writes what `array.push(value)` at some place in the source becomes.
pub(crate) type Pusher<'a> = Box<dyn Fn(Variable, Term<'a>, Origin) + 'a>;
/// Writes what `return` becomes, inside so many statements that `break` can leave.
pub(crate) type Return<'a> = Box<dyn Fn(Option<Term<'a>>, u32) + 'a>;
/// Writes what a `break` or `continue` becomes that leaves the statements. It gets the jump as it is
/// written, and as it would be directly among them.
pub(crate) type Jump<'a> = Box<dyn Fn(&StmtKind, StmtKind) + 'a>;

pub(crate) struct Extractor<'a> {
    source: &'a Function,
    code: &'a Composer,
    /// What stands for each variable. A global that is not here stands for itself.
    pub places: FxHashMap<Variable, Term<'a>>,
    /// What stands for the length of an array.
    pub lengths: FxHashMap<Variable, Term<'a>>,
    /// What stands for single expressions.
    pub replaced: FxHashMap<ExprId, Term<'a>>,
    /// The places whose updates become atomics.
    pub scatters: &'a [(Variable, Vec<Part>)],
    /// Without one, a push stays a push.
    pub push: Option<Pusher<'a>>,
    pub leave: Return<'a>,
    pub jump: Jump<'a>,
    /// The locals that are declared as given ones instead of new ones.
    pub renamed: FxHashMap<LocalId, LocalId>,
    depth: Depth,
}

impl<'a> Extractor<'a> {
    pub fn new(source: &'a Function, code: &'a Composer) -> Extractor<'a> {
        Extractor {
            source,
            code,
            places: FxHashMap::default(),
            lengths: FxHashMap::default(),
            replaced: FxHashMap::default(),
            scatters: &[],
            push: None,
            leave: Box::new(|result, _| code.leave(result)),
            // These name the loop whose body is being copied. Only a search breaks.
            jump: Box::new(|_, jump| {
                if matches!(jump, StmtKind::Continue(_)) {
                    code.leave(None);
                }
            }),
            renamed: FxHashMap::default(),
            depth: Depth::default(),
        }
    }

    /// For statements that stay where their jumps lead.
    pub fn copying(source: &'a Function, code: &'a Composer) -> Extractor<'a> {
        let jump: Jump<'a> = Box::new(|written, _| code.push(written.clone()));
        Extractor { jump, ..Extractor::new(source, code) }
    }

    /// Declares the copy of a local.
    pub fn declare(&mut self, local: LocalId, value: Option<ExprId>, mutable: bool) {
        let copy = Local { mutable, ..self.source[local].clone() };
        let given = self.renamed.get(&local).copied();
        let copy = given.unwrap_or_else(|| self.code.edit(|function| function.locals.alloc(copy)));
        self.code.push(StmtKind::Let(copy, value));
        self.places.insert(Variable::Local(local), self.code.local(copy));
    }

    /// `const counter = start + trip * step`.
    pub fn declare_counter(&mut self, counted: Counted, start: Term<'a>, trip: Term<'a>) {
        let step = counted.stepping.step;
        let scalar = if counted.stepping.signed { Scalar::I32 } else { Scalar::U32 };
        let moved =
            if step.abs() == 1 { trip } else { trip * step.unsigned_abs() as u32 }.convert(scalar);
        let value = match start.as_literal() {
            _ if step < 0 => start - moved,
            Some(first) if first.bits() == 0 => moved,
            _ => start + moved,
        };
        self.declare(counted.counter, Some(value.copy()), false);
    }

    pub fn statements(&mut self, block: &[Stmt]) {
        with_stack(|| block.iter().for_each(|stmt| self.statement(stmt)));
    }

    fn block(&mut self, block: &[Stmt]) -> Block {
        self.code.block(|| self.statements(block))
    }

    fn statement(&mut self, stmt: &Stmt) {
        let code = self.code;
        code.locate(stmt.origin);
        if let Some(update) = self.as_scatter(stmt) {
            return self.scatter(update);
        }
        let outer = self.depth;
        self.depth = outer.inside(&stmt.kind);
        let kind = match &stmt.kind {
            &StmtKind::Let(local, value) => {
                let value = value.map(|value| self.expr(value));
                code.locate(stmt.origin);
                return self.declare(local, value, self.source[local].mutable);
            }
            &StmtKind::Push(array, value) => {
                let value = self.term(value);
                let Some(push) = &self.push else {
                    let list =
                        self.places.get(&Variable::Local(array)).and_then(|list| list.as_local());
                    return code.extend([
                        StmtKind::Push(list.unwrap_or(array), value.copy()).at(stmt.origin)
                    ]);
                };
                let value = code.bind("pushed", value);
                code.locate(stmt.origin);
                return push(Variable::Local(array), value, stmt.origin);
            }
            StmtKind::Return(value) => {
                let value = value.filter(|value| self.source[*value].ty.is_value());
                let value = value.map(|value| self.term(value));
                return (self.leave)(value, outer.breakables);
            }
            jump @ StmtKind::Break(skipped) if *skipped >= outer.breakables => {
                return (self.jump)(jump, StmtKind::Break(skipped - outer.breakables));
            }
            jump @ StmtKind::Continue(skipped) if *skipped >= outer.loops => {
                return (self.jump)(jump, StmtKind::Continue(skipped - outer.loops));
            }
            StmtKind::If(test, then, otherwise) => {
                StmtKind::If(self.expr(*test), self.block(then), self.block(otherwise))
            }
            StmtKind::Switch(selector, cases) => {
                let selector = self.expr(*selector);
                let case = |case: &Case| Case {
                    labels: case.labels.iter().map(|label| self.expr(*label)).collect(),
                    default: case.default,
                    body: self.block(&case.body),
                };
                StmtKind::Switch(selector, cases.iter().map(case).collect())
            }
            StmtKind::Loop(repeat) => StmtKind::Loop(Box::new(Loop {
                init: self.block(&repeat.init),
                condition: repeat.condition.map(|id| self.expr(id)),
                body: self.block(&repeat.body),
                update: self.block(&repeat.update),
                repeat_if: repeat.repeat_if.map(|id| self.expr(id)),
            })),
            StmtKind::Block(block) => StmtKind::Block(self.block(block)),
            simple => {
                let mut copy = simple.clone();
                copy.for_each_expr_mut(|id| *id = self.expr(*id));
                copy
            }
        };
        self.depth = outer;
        code.extend([kind.at(stmt.origin)]);
    }

    pub fn term(&mut self, id: ExprId) -> Term<'a> {
        self.code.term(self.expr(id))
    }

    fn expr(&mut self, id: ExprId) -> ExprId {
        let source = self.source;
        let Expr { kind, ty, origin } = &source[id];
        let stand_in = match kind {
            _ if let Some(term) = self.replaced.get(&id) => Some(term),
            ExprKind::Local(local) => self.places.get(&Variable::Local(*local)),
            ExprKind::Global(global) => self.places.get(&Variable::Global(global.id)),
            ExprKind::Builtin(Builtin::ArrayLength, args) if source.as_literal(id).is_none() => {
                Variable::at_root(source, args[0]).and_then(|array| self.lengths.get(&array))
            }
            _ => None,
        };
        if let Some(term) = stand_in {
            let copy = term.copy();
            self.code.edit(|function| function[copy].origin = *origin);
            return copy;
        }
        let mut kind = kind.clone();
        with_stack(|| {
            if let ExprKind::Sequence(block, _) = &mut kind {
                *block = self.block(block);
            }
            kind.for_each_operand_mut(|operand| *operand = self.expr(*operand));
        });
        self.code.edit(|function| {
            // On the way to a scatter, the types hold atomics.
            let part = match kind {
                ExprKind::Field(base, field) => function[base].ty.part(field),
                ExprKind::Index(base, _) => function[base].ty.part(0),
                _ => None,
            };
            function.add(kind, part.unwrap_or_else(|| ty.clone()), *origin)
        })
    }

    fn as_scatter(&self, stmt: &Stmt) -> Option<Update> {
        if self.scatters.is_empty() {
            return None;
        }
        let update = Update::of(self.source, stmt)?;
        let accesses = Survey::of_expr(self.source, update.place).accesses;
        let target = accesses.into_iter().rfind(|access| access.place == Some(update.place))?;
        self.scatters.contains(&(target.variable, target.path)).then_some(update)
    }

    /// Rule 7.2, row 33: an update at a colliding index becomes an atomic.
    fn scatter(&mut self, update: Update) {
        let code = self.code;
        let place = self.term(update.place).with_bound_indices();
        let shows =
            |(term, _): &(ExprId, bool)| !Effects::of_expr(self.source, *term).flags.is_empty();
        if update.terms.iter().any(shows) {
            // An atomic would check its index after the operand, but an update does so before.
            place.run();
        }
        for (term, subtracted) in update.terms {
            let value = self.term(term);
            match atomic_builtin(update.combine) {
                Some(_) if subtracted => place.atomic(Builtin::AtomicSub, [value]).run(),
                Some(builtin) => place.atomic(builtin, [value]).run(),
                None => multiply_atomically(code, place, value),
            }
        }
    }
}

/// No target has an atomic product, so it is tried until no other iteration comes between.
fn multiply_atomically<'a>(code: &'a Composer, place: Term<'a>, factor: Term<'a>) {
    let seen = code.variable("seen", place.atomic(Builtin::AtomicLoad, []));
    let factor = code.bind("factor", factor);
    let body = code.block(|| {
        let exchange = place.atomic(Builtin::AtomicCompareExchangeWeak, [seen, seen * factor]);
        let swap = code.bind("swap", exchange);
        code.when(swap.part(1), || code.push(StmtKind::Break(0)));
        seen.set(swap.part(0));
    });
    code.push(StmtKind::Loop(Box::new(Loop { body, ..Loop::default() })));
}
