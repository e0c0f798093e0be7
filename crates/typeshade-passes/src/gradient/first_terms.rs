//! Spares the pass that clears a gradient's array, where the first loop to add to it could store instead.

use typeshade_ir::*;

use super::invariants::Invariants;
use super::mentions::{Locals, Mentions, root_local, target};
use crate::compose::Composer;
use crate::kernel::{Counted, Stepping};

/// If the first loop that adds to an array of zeros gives each element its own term, it stores that
/// instead, and only the elements past it are cleared.
pub(super) fn store_first_terms(code: &Composer, body: &mut [Stmt], array: LocalId) -> Option<()> {
    let uses =
        |stmt: &Stmt| code.edit(|it| Mentions::of_statement(it, stmt)).used().any(|it| it == array);
    let at = body.iter().position(|stmt| matches!(stmt.kind, StmtKind::Loop(_)) && uses(stmt))?;
    let (before, [clearing, rest @ ..]) = body.split_at_mut(at) else { return None };
    let adding = rest.iter_mut().find(|stmt| uses(stmt))?;
    let known: Locals = code.edit(|function| {
        let declared = before.iter().filter_map(|stmt| target(function, stmt));
        declared
            .chain(function.params.iter().copied())
            .filter(|it| !function[*it].mutable)
            .collect()
    });
    let invariants = Invariants::of(code, std::slice::from_ref(adding), None);
    let (StmtKind::Loop(clearing), StmtKind::Loop(adding)) = (&mut clearing.kind, &mut adding.kind)
    else {
        return None;
    };
    let Counted { counter, start, bound, stepping } =
        code.edit(|function| Counted::of(function, adding))?;
    let is_plain = matches!(stepping, Stepping { step: 1, inclusive: false, .. })
        && code.term(start).as_count() == Some(0);
    let (first, is_own) = code.edit(|function| {
        let is_counter = |mut index: ExprId| loop {
            match function[index].kind {
                ExprKind::Local(local) if local != counter => {
                    index = *invariants.constants.get(&local)?
                }
                ref kind => return (*kind == ExprKind::Local(counter)).then_some(()),
            }
        };
        let mut places = Vec::new();
        walk_statements(&adding.body, &mut |stmt| match stmt.kind {
            StmtKind::Assign(place, ..) if root_local(function, place) == Some(array) => {
                places.push(place)
            }
            _ => {}
        });
        let is_own = places.iter().all(|place| is_counter(function.indices(*place)[0]).is_some());
        (
            places.first().copied().filter(|place| {
                function.base(*place).is_some_and(|it| function.base(it).is_none())
            }),
            is_own,
        )
    });
    // The clearing comes first, so the bound must be known by then.
    let is_known =
        code.edit(|it| Mentions::of_expr(it, bound)).read.iter().all(|it| known.contains(it));
    (is_plain && is_own && is_known && !invariants.whole.read.contains(&array)).then_some(())?;
    let op = adding.body.iter_mut().find_map(|stmt| match &mut stmt.kind {
        StmtKind::Assign(place, op, _) if Some(*place) == first => Some(op),
        _ => None,
    });
    *op? = None;
    let end = code.term(bound).apply(Builtin::Max, [code.term(start)]).convert(Scalar::U32);
    clearing.init[0].kind.for_each_expr_mut(|start| *start = end.copy());
    Some(())
}
