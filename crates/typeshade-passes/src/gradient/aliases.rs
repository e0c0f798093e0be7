//! Reads the original in place of a copy, where neither changes while the copy is in use.

use rustc_hash::FxHashMap;
use typeshade_ir::*;

use super::copies::Sources;
use super::mentions::Mentions;
use crate::compose::Composer;

/// Leaves such copies unread, for pruning to drop.
pub(super) fn read_originals(
    code: &Composer,
    body: &[Stmt],
    sources: &Sources,
    out_of_range: OutOfRange,
) {
    let mut finder = Finder { sources, out_of_range, aliases: Sources::default() };
    let mut uses = Vec::new();
    code.edit(|function| {
        finder.block(function, body);
        walk_statements(body, &mut |stmt| {
            let mut note = |id, expr: &Expr| match expr.kind {
                ExprKind::Local(copy) => {
                    uses.extend(finder.aliases.get(&copy).map(|(it, _)| (id, Err(*it))))
                }
                ExprKind::Index(array, index)
                    if let ExprKind::Local(copy) = function[array].kind =>
                {
                    uses.extend(
                        finder
                            .aliases
                            .get(&copy)
                            .and_then(|(_, first)| Some((index, Ok((*first)?)))),
                    )
                }
                _ => {}
            };
            super::mentions::for_each_operand(function, stmt, |id| {
                function.walk_expr(id, &mut note)
            });
        });
    });
    // An index is copied as it is moved, so those inside it go first.
    for (id, change) in uses.into_iter().rev() {
        match change {
            Err(original) => code.local(original).replace(id),
            Ok(first) => code.edit(|function| {
                let moved = crate::edit::relocate(function, id);
                let (first, moved) =
                    (function.duplicate(first), function.convert(moved, Scalar::U32));
                let sum = function.binary(BinaryOp::Add, first, moved);
                crate::edit::replace(function, id, sum);
            }),
        }
    }
}

struct Finder<'s> {
    sources: &'s Sources,
    out_of_range: OutOfRange,
    aliases: Sources,
}

impl Finder<'_> {
    /// The copy that a statement declares, its source, and how many statements make it.
    fn copy(
        &self,
        function: &Function,
        stmt: &Stmt,
    ) -> Option<(LocalId, (LocalId, Option<ExprId>), usize)> {
        let StmtKind::Let(copy, Some(value)) = stmt.kind else { return None };
        match function[value].kind {
            ExprKind::Local(source)
                if function[copy].generated || function[copy].name == function[source].name =>
            {
                Some((copy, (source, None), 1))
            }
            _ => Some((copy, *self.sources.get(&copy)?, 2)),
        }
    }

    fn block(&mut self, function: &Function, block: &[Stmt]) {
        let mut last_read = FxHashMap::default();
        let mut writes: FxHashMap<LocalId, Vec<usize>> = FxHashMap::default();
        if block.iter().any(|stmt| self.copy(function, stmt).is_some()) {
            for (at, stmt) in block.iter().enumerate() {
                let mentions = Mentions::of_block(function, std::slice::from_ref(stmt));
                last_read.extend(mentions.read.into_iter().map(|local| (local, at)));
                mentions
                    .written
                    .into_iter()
                    .for_each(|local| writes.entry(local).or_default().push(at));
            }
        }
        let is_written = |local: LocalId, from: usize, to: usize| {
            let writes = writes.get(&local).map_or(&[][..], Vec::as_slice);
            writes.get(writes.partition_point(|at| *at < from)).is_some_and(|at| *at <= to)
        };
        for (at, stmt) in block.iter().enumerate() {
            if let Some((copy, (source, first), length)) = self.copy(function, stmt)
                && let Some(&last) = last_read.get(&copy)
            {
                let (source, outer) = self.aliases.get(&source).copied().unwrap_or((source, None));
                // An index that is clamped would stop at the end of the whole, not of the part.
                let keeps_ends = first.is_none() || self.out_of_range == OutOfRange::Trap;
                if keeps_ends
                    && !is_written(copy, at + length, block.len())
                    && !is_written(source, at, last)
                {
                    self.aliases.insert(copy, (source, first.or(outer)));
                }
            }
            with_stack(|| stmt.kind.for_each_block(|inner| self.block(function, inner)));
        }
    }
}
