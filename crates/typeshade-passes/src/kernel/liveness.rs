//! Finds the locals whose earlier values some statements may read.

use rustc_hash::FxHashSet;
use typeshade_ir::*;

pub(super) type Locals = FxHashSet<LocalId>;

/// The locals that may be read before the statements have assigned the whole of them.
pub(super) fn exposed<'s>(
    function: &Function,
    block: impl IntoIterator<Item = &'s Stmt>,
) -> Locals {
    let mut finder = Finder { function, exposed: Locals::default() };
    let mut assigned = Locals::default();
    block.into_iter().for_each(|stmt| finder.statement(stmt, &mut assigned));
    finder.exposed
}

struct Finder<'a> {
    function: &'a Function,
    exposed: Locals,
}

impl Finder<'_> {
    fn read(&mut self, id: ExprId, assigned: &Locals) {
        self.function.walk_expr(id, &mut |_, expr| match expr.kind {
            ExprKind::Local(local) if !assigned.contains(&local) => _ = self.exposed.insert(local),
            _ => {}
        });
    }

    /// The locals that are assigned after a block.
    fn block(&mut self, block: &[Stmt], before: &Locals) -> Locals {
        let mut assigned = before.clone();
        with_stack(|| block.iter().for_each(|stmt| self.statement(stmt, &mut assigned)));
        assigned
    }

    fn statement(&mut self, stmt: &Stmt, assigned: &mut Locals) {
        match &stmt.kind {
            &StmtKind::Let(local, value) => {
                value.inspect(|value| self.read(*value, assigned));
                assigned.insert(local);
            }
            &StmtKind::Assign(place, None, value)
                if let ExprKind::Local(local) = self.function[place].kind =>
            {
                self.read(value, assigned);
                assigned.insert(local);
            }
            StmtKind::If(test, then, otherwise) => {
                self.read(*test, assigned);
                *assigned = &self.block(then, assigned) & &self.block(otherwise, assigned);
            }
            StmtKind::Block(block) => *assigned = self.block(block, assigned),
            StmtKind::Loop(repeat) => {
                *assigned = self.block(&repeat.init, assigned);
                stmt.kind.for_each_expr(|id| self.read(*id, assigned));
                self.block(&repeat.body, assigned);
                self.block(&repeat.update, assigned);
            }
            kind => {
                kind.for_each_expr(|id| self.read(*id, assigned));
                kind.for_each_block(|block| _ = self.block(block, assigned));
            }
        }
    }
}
