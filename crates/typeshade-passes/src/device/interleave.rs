//! Runs several independent iterations in one invocation, statement by statement.
//!
//! A driver does not know that the iterations are independent, so it keeps each one's loads behind
//! the stores of the one before. Here all the loads of a statement come first. And an inner loop
//! that is the same for all of them runs once, so that a value which several load is loaded once.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use typeshade_ir::*;

use super::slabs::{Slabs, Tile};
use super::specialise::continues;
use crate::compose::{Composer, Term};
use crate::kernel::{Counted, Extractor, Survey, Variable};

/// Whether a function's statements can be interleaved: it never returns early.
pub(super) fn is_possible(function: &Function) -> bool {
    Survey::of_block(function, &function.body).exit.is_none()
}

/// Whether interleaving would merge a loop of the function.
pub(super) fn merges_a_loop(function: &Function) -> bool {
    let mut common = Common::default();
    is_possible(function) && function.body.iter().any(|stmt| common.note(function, stmt).is_some())
}

/// Writes the body of a function once for each list of arguments. With a `tile`, those are its cells
/// row by row, and the workgroup variables that are given back must be declared.
pub(super) fn interleave<'c>(
    code: &'c Composer,
    function: &'c Function,
    calls: Vec<Vec<Term<'c>>>,
    tile: Option<Tile<'c>>,
) -> Vec<Arc<Global>> {
    let copy = |args: Vec<Term<'c>>| {
        let mut extractor = Extractor::new(function, code);
        let params = function.params.iter().map(|param| Variable::Local(*param));
        extractor.places.extend(params.zip(args.into_iter().map(|arg| code.bind("trip", arg))));
        extractor
    };
    let copies = calls.into_iter().map(copy).collect();
    let mut interleaver =
        Interleaver { code, function, copies, common: Common::default(), tile, slabs: Vec::new() };
    interleaver.block(&function.body);
    interleaver.slabs
}

/// The locals that have one value in all the iterations.
#[derive(Default)]
struct Common(FxHashSet<LocalId>);

impl Common {
    fn holds(&self, function: &Function, id: ExprId) -> bool {
        !function.any_expr(id, |expr| match &expr.kind {
            ExprKind::Local(local) => !self.0.contains(local),
            ExprKind::Global(global) => matches!(global.kind, GlobalKind::Private(_)),
            kind => matches!(kind, ExprKind::Index(..) | ExprKind::Call(..)) || kind.is_writing(),
        })
    }

    /// Takes in a statement, and gives it back if it is a loop that all the iterations run alike.
    fn note<'s>(&mut self, function: &Function, stmt: &'s Stmt) -> Option<(&'s Loop, LocalId)> {
        match &stmt.kind {
            &StmtKind::Let(local, Some(value))
                if !function[local].mutable && self.holds(function, value) =>
            {
                self.0.insert(local);
                None
            }
            StmtKind::Loop(repeat) if repeat.init.len() == 1 => {
                let Counted { counter, start, bound, .. } = Counted::of(function, repeat)?;
                let inside = Survey::of_block(function, &repeat.body);
                let steady = !continues(&repeat.body)
                    && inside.exit.is_none()
                    && !inside.written.contains(&Variable::Local(counter));
                let alike = steady && self.holds(function, start) && self.holds(function, bound);
                alike.then(|| self.0.insert(counter)).map(|_| (&**repeat, counter))
            }
            _ => None,
        }
    }
}

struct Interleaver<'c> {
    code: &'c Composer,
    function: &'c Function,
    copies: Vec<Extractor<'c>>,
    common: Common,
    /// The workgroup's cells, until the first loop has had the chance to use its memory.
    tile: Option<Tile<'c>>,
    slabs: Vec<Arc<Global>>,
}

impl<'c> Interleaver<'c> {
    fn slab_loop(&mut self, slabs: &Slabs<'c>, repeat: &Loop) {
        let Counted { counter, start, bound, .. } = slabs.counted;
        self.slabs.extend(slabs.globals());
        slabs.write(
            self.code,
            [start, bound].map(|end| self.copies[0].term(end)),
            |value, loads| {
                for (copy, loads) in self.copies.iter_mut().zip(loads) {
                    copy.places.insert(Variable::Local(counter), value);
                    copy.replaced.extend(loads);
                }
                self.block(&repeat.body);
            },
        );
    }

    fn block(&mut self, block: &[Stmt]) {
        with_stack(|| block.iter().for_each(|stmt| self.statement(stmt)));
    }

    /// Declares a local in the first copy, for all of them.
    fn share(&mut self, declaration: &[Stmt], local: LocalId) {
        self.copies[0].statements(declaration);
        let place = self.copies[0].places[&Variable::Local(local)];
        self.copies
            .iter_mut()
            .for_each(|copy| _ = copy.places.insert(Variable::Local(local), place));
    }

    fn statement(&mut self, stmt: &Stmt) {
        let code = self.code;
        let function = self.function;
        let alone = std::slice::from_ref(stmt);
        if let Some((repeat, counter)) = self.common.note(function, stmt) {
            if let Some(slabs) =
                self.tile.take().and_then(|tile| Slabs::plan(function, repeat, tile))
            {
                return self.slab_loop(&slabs, repeat);
            }
            let merged = Loop {
                init: code.block(|| self.share(&repeat.init, counter)),
                condition: repeat.condition.map(|condition| self.copies[0].term(condition).copy()),
                body: code.block(|| self.block(&repeat.body)),
                update: code.block(|| self.copies[0].statements(&repeat.update)),
                repeat_if: None,
            };
            return code.push(StmtKind::Loop(Box::new(merged)));
        }
        match stmt.kind {
            StmtKind::Let(local, _) if self.common.0.contains(&local) => self.share(alone, local),
            // Desugared, the value cannot change which place is meant.
            StmtKind::Assign(place, op, value)
                if matches!(function.root(place), Some(Root::Global(_)))
                    && !function[value].kind.is_writing() =>
            {
                let values = self.copies.iter_mut().map(|copy| {
                    let value = copy.term(value);
                    code.bind("value", op.map_or(value, |op| copy.term(place).binary(op, value)))
                });
                let values: Vec<_> = values.collect();
                self.copies
                    .iter_mut()
                    .zip(values)
                    .for_each(|(copy, value)| copy.term(place).set(value));
            }
            _ => self.copies.iter_mut().for_each(|copy| copy.statements(alone)),
        }
    }
}
