//! What a nest of loops computes that could be computed before it.

use rustc_hash::FxHashMap;
use typeshade_ir::*;

use super::mentions::Mentions;
use super::range::Range;
use crate::compose::{Composer, Term};
use crate::kernel::Counted;

/// The most nodes that such an expression may have, with its constants spelled out.
const MOST_NODES: u32 = 64;

pub(super) struct Invariants<'a> {
    code: &'a Composer,
    pub whole: Mentions,
    /// The value of each constant that the nest declares.
    pub constants: FxHashMap<LocalId, ExprId>,
}

impl<'a> Invariants<'a> {
    /// For a nest, or for a body with the counter of its loop.
    pub fn of(code: &'a Composer, block: &[Stmt], counter: Option<LocalId>) -> Invariants<'a> {
        code.edit(|function| {
            let mut whole = Mentions::of_block(function, block);
            whole.declared.extend(counter);
            let mut constants = FxHashMap::default();
            walk_statements(block, &mut |stmt| match stmt.kind {
                StmtKind::Let(local, Some(value)) if !function[local].mutable => {
                    _ = constants.insert(local, value)
                }
                _ => {}
            });
            Invariants { code, whole, constants }
        })
    }

    /// An expression that gives the same value before the nest, and cannot trap there.
    pub fn before(&self, id: ExprId) -> Option<Term<'a>> {
        self.within(id, &mut MOST_NODES.clone())
    }

    fn within(&self, id: ExprId, budget: &mut u32) -> Option<Term<'a>> {
        let code = self.code;
        *budget = budget.checked_sub(1)?;
        if let Some(literal) = code.term(id).as_literal() {
            return Some(code.literal(literal));
        }
        let Expr { mut kind, ty, origin } = code.edit(|function| function[id].clone());
        match kind {
            ExprKind::Local(local) if let Some(value) = self.constants.get(&local) => {
                return self.within(*value, budget);
            }
            ExprKind::Local(local) if ty.is_value() && self.whole.written.contains(&local) => {
                return None;
            }
            ExprKind::Local(local) if self.whole.declared.contains(&local) => return None,
            ExprKind::Index(..) | ExprKind::Call(..) => return None,
            _ => {}
        }
        let mut is_invariant = true;
        kind.for_each_operand_mut(|operand| match self.within(*operand, budget) {
            Some(own) => *operand = own.id(),
            None => is_invariant = false,
        });
        is_invariant.then(|| code.term(code.edit(|function| function.add(kind, ty, origin))))
    }

    /// The counter and the range of a loop whose trips are known before the nest.
    pub fn range(&self, repeat: &Loop) -> Option<(LocalId, Range<'a>)> {
        let code = self.code;
        let Counted { counter, start, bound, stepping } =
            code.edit(|it| Counted::of(it, repeat))?;
        Some((
            counter,
            Range { code, start: self.before(start)?, bound: self.before(bound)?, stepping },
        ))
    }
}
