//! Drops the statements of a derived function that its result does not need.

use bit_set::BitSet;
use rustc_hash::{FxHashMap, FxHashSet};
use typeshade_ir::*;

use super::mentions::{for_each_operand, target};

/// One expression of each statement that may trap, unless it only fills one of `keeping`.
pub(super) fn trapping(
    function: &Function,
    block: &[Stmt],
    keeping: &FxHashSet<LocalId>,
) -> FxHashSet<ExprId> {
    let mut trapping = FxHashSet::default();
    walk_statements(block, &mut |stmt| {
        if target(function, stmt).is_none_or(|local| !keeping.contains(&local)) {
            stmt.kind.for_each_expr(|id| {
                let traps = Effects::of_expr(function, *id).flags.contains(Effect::MAY_TRAP);
                trapping.extend(traps.then_some(*id));
            });
        }
    });
    trapping
}

/// The block has no jump but a last `return`. A statement with one of `pinned` stays.
pub(super) fn prune(function: &mut Function, body: &mut Block, pinned: &FxHashSet<ExprId>) {
    let params = function.params.iter().zip(&function.signature.params);
    let mut live =
        params.filter(|(_, it)| it.passing == Passing::Write).map(|(it, _)| bit(*it)).collect();
    let mut pruner =
        Pruner { function, pinned, at_loops: FxHashMap::default(), assigned: BitSet::new() };
    pruner.block(body, &mut live, true);
}

fn bit(local: LocalId) -> usize {
    local.into_raw().into_u32() as usize
}

struct Pruner<'f> {
    function: &'f mut Function,
    pinned: &'f FxHashSet<ExprId>,
    /// What is live before a trip of each loop, by its condition. It only grows, so no nest is slow.
    at_loops: FxHashMap<Option<ExprId>, BitSet>,
    /// The locals that a statement which stays stores to.
    assigned: BitSet,
}

impl Pruner<'_> {
    /// Takes `live` from the end of a block to its start, and tells whether any of it is needed.
    fn block(&mut self, block: &mut Block, live: &mut BitSet, drops: bool) -> bool {
        let mut needed = vec![false; block.len()];
        for (stmt, needed) in block.iter_mut().zip(&mut needed).rev() {
            *needed = with_stack(|| self.statement(stmt, live, drops));
        }
        if drops {
            let mut needed = needed.iter();
            block.retain(|_| needed.next() == Some(&true));
        }
        needed.contains(&true)
    }

    fn read(&self, id: ExprId, live: &mut BitSet) {
        self.function.walk_expr(id, &mut |_, expr| {
            if let ExprKind::Local(local) = expr.kind {
                live.insert(bit(local));
            }
        });
    }

    fn statement(&mut self, stmt: &mut Stmt, live: &mut BitSet, drops: bool) -> bool {
        let mut needed = false;
        stmt.kind.for_each_expr(|id| needed |= self.pinned.contains(id));
        let variable = target(self.function, stmt).map(bit);
        needed |= variable.is_some_and(|variable| live.contains(variable));
        match &mut stmt.kind {
            StmtKind::Let(local, value) => {
                live.remove(bit(*local));
                let is_assigned = self.assigned.contains(bit(*local));
                let local = &mut self.function[*local];
                if drops && !needed && is_assigned {
                    *value = None;
                    return true;
                }
                local.mutable &= !drops || is_assigned || value.is_none() || !local.ty.is_value();
            }
            &mut StmtKind::Assign(place, ..) | &mut StmtKind::Push(_, place) => {
                let is_whole = matches!(stmt.kind, StmtKind::Assign(_, None, _))
                    && self.function.base(place).is_none();
                match variable {
                    None => needed = true,
                    Some(_) if !needed => {}
                    Some(variable) => {
                        _ = if is_whole { live.remove(variable) } else { live.insert(variable) };
                        self.assigned.extend(drops.then_some(variable));
                    }
                }
            }
            StmtKind::If(_, then, otherwise) => {
                let mut other = live.clone();
                needed |= self.block(then, live, drops) | self.block(otherwise, &mut other, drops);
                live.union_with(&other);
            }
            StmtKind::Loop(repeat) => return self.repeat(repeat, needed, live, drops),
            StmtKind::Eval(_) => {}
            _ => needed = true,
        }
        if needed {
            for_each_operand(self.function, stmt, |id| self.read(id, live));
        }
        needed
    }

    fn repeat(
        &mut self,
        repeat: &mut Loop,
        mut needed: bool,
        live: &mut BitSet,
        drops: bool,
    ) -> bool {
        live.union_with(&self.at_loops.remove(&repeat.condition).unwrap_or_default());
        let trip = |this: &mut Self, repeat: &mut Loop, live: &BitSet, drops: bool| {
            let mut before = live.clone();
            let needed = this.block(&mut repeat.update, &mut before, drops)
                | this.block(&mut repeat.body, &mut before, drops);
            (before, needed)
        };
        loop {
            let (mut before, has_work) = trip(self, repeat, live, false);
            needed |= has_work;
            repeat.condition.filter(|_| needed).inspect(|test| self.read(*test, &mut before));
            if before.is_subset(live) {
                break;
            }
            live.union_with(&before);
        }
        if drops {
            trip(self, repeat, live, true);
        }
        self.at_loops.insert(repeat.condition, live.clone());
        self.block(&mut repeat.init, live, drops) | needed
    }
}
