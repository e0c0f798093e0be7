//! Reads the original in place of a copy, where neither changes while the copy is in use.

use rustc_hash::FxHashMap;
use typeshade_ir::*;

use super::copies::{Source, Sources};
use super::mentions::{Mentions, for_each_operand};
use crate::compose::Composer;

/// Leaves such copies unread, for pruning to drop.
pub(super) fn read_originals(
    code: &Composer,
    body: &[Stmt],
    sources: &Sources,
    out_of_range: OutOfRange,
) {
    let mut finder = Finder { sources, out_of_range, aliases: Sources::default() };
    let (mut names, mut indices) = (Vec::new(), Vec::new());
    code.edit(|function| {
        finder.block(function, body);
        let source = |id: ExprId| match function[id].kind {
            ExprKind::Local(copy) => finder.aliases.get(&copy),
            _ => None,
        };
        let mut note = |id, expr: &Expr| match expr.kind {
            ExprKind::Index(array, index) => {
                indices.extend(source(array).and_then(|it| Some((index, it.first?))))
            }
            _ => names.extend(source(id).map(|it| (id, it.variable))),
        };
        walk_statements(body, &mut |stmt| {
            for_each_operand(function, stmt, |id| function.walk_expr(id, &mut note))
        });
    });
    names.into_iter().for_each(|(id, original)| code.local(original).replace(id));
    // An index is copied as it is moved, so those inside it go first.
    for (index, first) in indices.into_iter().rev() {
        (code.term(first) + code.term(index).convert(Scalar::U32)).replace(index);
    }
}

struct Finder<'s> {
    sources: &'s Sources,
    out_of_range: OutOfRange,
    aliases: Sources,
}

impl Finder<'_> {
    /// The copy that a statement declares, and its source.
    fn copy(&self, function: &Function, stmt: &Stmt) -> Option<(LocalId, Source)> {
        let StmtKind::Let(copy, Some(value)) = stmt.kind else { return None };
        match function[value].kind {
            ExprKind::Local(variable)
                if function[copy].generated || function[copy].name == function[variable].name =>
            {
                Some((copy, Source { variable, first: None }))
            }
            _ => Some((copy, *self.sources.get(&copy)?)),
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
            if let Some((copy, own)) = self.copy(function, stmt)
                && let Some(&last) = last_read.get(&copy)
            {
                let outer = self.aliases.get(&own.variable).unwrap_or(&own);
                let source = Source { variable: outer.variable, first: own.first.or(outer.first) };
                // An index that is clamped would stop at the end of the whole, not of the part.
                let keeps_ends = own.first.is_none() || self.out_of_range == OutOfRange::Trap;
                // A loop fills the copy of an array.
                let filled = at + 1 + usize::from(self.sources.contains_key(&copy));
                if keeps_ends
                    && !is_written(copy, filled, block.len())
                    && !is_written(source.variable, at, last)
                {
                    self.aliases.insert(copy, source);
                }
            }
            with_stack(|| stmt.kind.for_each_block(|inner| self.block(function, inner)));
        }
    }
}
