//! Spares whole passes over memory, at the turn from the way forwards to the way back.

use typeshade_ir::*;

use super::invariants::Invariants;
use super::mentions::{Locals, Mentions, root_local, target};
use crate::compose::Composer;
use crate::kernel::{Counted, Stepping};

/// A sum of the last loop, and the same sum as the way back through that loop adds it up again.
pub(super) type Twin = (LocalId, LocalId);

fn mentions(code: &Composer, stmt: &Stmt) -> Mentions {
    code.edit(|function| {
        let mut mentions = Mentions::of_block(function, std::slice::from_ref(stmt));
        mentions.written.extend(target(function, stmt));
        mentions
    })
}

/// Drops the last loop and takes its sums from the way back, unless that needs them first.
pub(super) fn sum_on_the_way_back(code: &Composer, body: &mut Block, twins: &[Twin]) -> Option<()> {
    let (sum, again) = twins.first()?;
    let adds_to = |sum| {
        body.iter().rposition(|it| {
            matches!(it.kind, StmtKind::Loop(_)) && mentions(code, it).written.contains(sum)
        })
    };
    let (forwards, back) = (adds_to(sum)?, adds_to(again)?);
    let mut written: Locals = twins.iter().map(|(sum, _)| *sum).collect();
    let mut read = Locals::default();
    let (mut early, mut late) = (Block::new(), Block::new());
    for stmt in &body[forwards + 1..=back] {
        let own = mentions(code, stmt);
        let mut logs = false;
        walk_statements(std::slice::from_ref(stmt), &mut |it| {
            logs |= matches!(it.kind, StmtKind::Log(..))
        });
        let mut named = own.used().chain(own.measured.iter().copied());
        let must_wait =
            named.any(|it| written.contains(&it)) || own.written.iter().any(|it| read.contains(it));
        if logs || must_wait && std::ptr::eq(stmt, &body[back]) {
            return None;
        }
        if must_wait {
            written.extend(&own.written);
            read.extend(&own.read);
        }
        if must_wait { &mut late } else { &mut early }.push(stmt.clone());
    }
    early.extend(
        code.block(|| {
            twins.iter().for_each(|(sum, again)| code.local(*sum).set(code.local(*again)))
        }),
    );
    body.splice(forwards..=back, early.into_iter().chain(late));
    Some(())
}

/// If the first loop that adds to an array of zeros gives each element its own term, it stores that
/// instead, and only the elements past it are cleared.
pub(super) fn store_first_terms(code: &Composer, body: &mut [Stmt], array: LocalId) -> Option<()> {
    let uses = |stmt: &Stmt| mentions(code, stmt).used().any(|it| it == array);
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
        && code.term(start).as_literal()?.bits() == 0;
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
    let is_known = mentions(code, &StmtKind::Eval(bound).at(Origin::GENERATED))
        .read
        .iter()
        .all(|it| known.contains(it));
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
