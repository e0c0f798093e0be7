//! Which locals some flat code names, and how.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashSet};
use typeshade_ir::*;

/// In the order of their first mention.
pub(super) type Locals = IndexSet<LocalId, FxBuildHasher>;

/// Only the locals that are declared outside the code.
#[derive(Default)]
pub(super) struct Mentions {
    /// A store reads its indices, but not its place, even if it adds to that.
    pub read: Locals,
    pub written: Locals,
    /// The arrays without a size whose length is asked for.
    pub measured: Locals,
    pub pushed: Locals,
    /// The arrays that it reads only through tapes.
    pub taped: Locals,
    pub declared: FxHashSet<LocalId>,
    /// Whether it logs, writes a module variable, or evaluates something only for its traps.
    pub shows: bool,
}

pub(super) fn root_local(function: &Function, place: ExprId) -> Option<LocalId> {
    match function.root(place)? {
        Root::Local(local) => Some(local),
        Root::Global(_) => None,
    }
}

/// The local that a statement declares, stores to or pushes to.
pub(super) fn target(function: &Function, stmt: &Stmt) -> Option<LocalId> {
    match stmt.kind {
        StmtKind::Let(local, _) | StmtKind::Push(local, _) => Some(local),
        StmtKind::Assign(place, ..) => root_local(function, place),
        _ => None,
    }
}

/// Visits the expressions whose values a statement itself takes.
pub(super) fn for_each_operand(function: &Function, stmt: &Stmt, mut visit: impl FnMut(ExprId)) {
    match stmt.kind {
        StmtKind::Assign(place, _, value) => {
            function.indices(place).into_iter().chain([value]).for_each(visit)
        }
        _ => stmt.kind.for_each_expr(|id| visit(*id)),
    }
}

impl Mentions {
    pub fn of_block(function: &Function, block: &[Stmt]) -> Mentions {
        let mut all = Mentions::default();
        walk_statements(block, &mut |stmt| {
            for_each_operand(function, stmt, |id| all.add(function, id));
            match (&stmt.kind, target(function, stmt)) {
                (StmtKind::Let(..), local) => all.declared.extend(local),
                (StmtKind::Push(list, _), _) => {
                    all.pushed.insert(*list);
                    all.written.insert(*list);
                }
                (StmtKind::Log(..) | StmtKind::Eval(_), _) | (StmtKind::Assign(..), None) => {
                    all.shows = true
                }
                (_, local) => all.written.extend(local),
            }
        });
        for locals in [&mut all.read, &mut all.written, &mut all.measured] {
            locals.retain(|local| !all.declared.contains(local));
        }
        all
    }

    /// A declaration counts as a write.
    pub fn of_statement(function: &Function, stmt: &Stmt) -> Mentions {
        let mut mentions = Mentions::of_block(function, std::slice::from_ref(stmt));
        mentions.written.extend(target(function, stmt));
        mentions
    }

    pub fn of_expr(function: &Function, id: ExprId) -> Mentions {
        let mut all = Mentions::default();
        all.add(function, id);
        all
    }

    fn add(&mut self, function: &Function, id: ExprId) {
        match &function[id].kind {
            ExprKind::Local(local) => _ = self.read.insert(*local),
            ExprKind::Builtin(Builtin::ArrayLength, args)
                if let Expr { kind: ExprKind::Local(array), ty, .. } = &function[args[0]]
                    && !ty.is_value() =>
            {
                self.measured.insert(*array);
            }
            kind => with_stack(|| kind.for_each_operand(|operand| self.add(function, *operand))),
        }
    }

    /// Those that it reads or writes.
    pub fn used(&self) -> impl Iterator<Item = LocalId> {
        self.read.union(&self.written).copied()
    }

    /// Those that one trip of a loop may leave to the next.
    pub fn carried(&self) -> impl Iterator<Item = LocalId> {
        self.read.intersection(&self.written).copied()
    }
}
