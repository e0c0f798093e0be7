//! A loop that only looks for a greatest or least value becomes a search, and its winning trip.
//!
//! No gradient passes through the search, which can run in parallel, and the one trip keeps nothing.

use typeshade_ir::*;

use super::copies::Copier;
use super::mentions::Mentions;
use super::rules::number;
use crate::compose::Composer;
use crate::kernel::{Counted, same};

/// A statement that keeps the best so far: `if (value op best) best = value`.
struct Contest {
    best: LocalId,
    op: BinaryOp,
    value: ExprId,
    /// Whether any number beats a NaN, as with `min` and `max`.
    passes_nan: bool,
}

impl Contest {
    fn of(function: &Function, stmt: &Stmt) -> Option<Contest> {
        let is_best = |id: ExprId, best: LocalId| function[id].kind == ExprKind::Local(best);
        let against = |test: ExprId, best: LocalId, value: ExprId| {
            let ExprKind::Binary(op, left, right) = function[test].kind else { return None };
            let (op, own, rival) =
                if is_best(left, best) { (op.mirrored(), right, left) } else { (op, left, right) };
            let is_order = op.is_comparison() && op != op.mirrored();
            (is_order && is_best(rival, best) && same(function, own, value)).then_some(Contest {
                best,
                op,
                value,
                passes_nan: false,
            })
        };
        let stored = |stmt: &Stmt| match stmt.kind {
            StmtKind::Assign(place, None, value)
                if let ExprKind::Local(local) = function[place].kind =>
            {
                Some((local, value))
            }
            _ => None,
        };
        let contest = match &stmt.kind {
            StmtKind::If(test, then, otherwise) if otherwise.is_empty() => {
                let stores: Vec<_> = then.iter().map(stored).collect::<Option<_>>()?;
                let is_once = |it: &Contest| {
                    stores.iter().filter(|(local, _)| *local == it.best).count() == 1
                };
                stores
                    .iter()
                    .find_map(|(best, value)| against(*test, *best, *value))
                    .filter(is_once)
            }
            _ => match stored(stmt).map(|(best, value)| (best, &function[value].kind))? {
                (best, ExprKind::Builtin(builtin @ (Builtin::Min | Builtin::Max), args)) => {
                    let op =
                        if *builtin == Builtin::Min { BinaryOp::Less } else { BinaryOp::Greater };
                    let own = args.iter().position(|arg| is_best(*arg, best))?;
                    Some(Contest { best, op, value: args[1 - own], passes_nan: true })
                }
                (best, &ExprKind::Conditional(test, value, other)) if is_best(other, best) => {
                    against(test, best, value)
                }
                _ => None,
            },
        };
        contest.filter(|it| matches!(function[it.best].ty, Type::F32 | Type::F64))
    }
}

/// The block with its one contest, at any depth of branches, replaced.
fn replaced(code: &Composer, block: &[Stmt], write: &mut impl FnMut(Contest, &Stmt)) -> Block {
    code.block(|| {
        for stmt in block {
            match (code.edit(|function| Contest::of(function, stmt)), &stmt.kind) {
                (Some(contest), _) => write(contest, stmt),
                (None, StmtKind::If(test, then, otherwise)) => {
                    let [then, otherwise] =
                        [then, otherwise].map(|arm| with_stack(|| replaced(code, arm, write)));
                    code.extend([StmtKind::If(*test, then, otherwise).at(stmt.origin)]);
                }
                _ => code.extend([stmt.clone()]),
            }
        }
    })
}

/// Writes a flat statement, or what it becomes.
pub(super) fn separate(code: &Composer, stmt: Stmt) {
    if split(code, &stmt).is_none() {
        code.extend([stmt]);
    }
}

fn split(code: &Composer, stmt: &Stmt) -> Option<()> {
    let StmtKind::Loop(repeat) = &stmt.kind else { return None };
    let Counted { counter, start, .. } = code.edit(|function| Counted::of(function, repeat))?;
    let mut contests = Vec::new();
    let rest = replaced(code, &repeat.body, &mut |contest, written| {
        contests.push((contest, written.clone()))
    });
    let [(Contest { best, op, value, passes_nan }, contest)] = &contests[..] else { return None };
    let is_search = code.edit(|function| {
        let rest = Mentions::of_block(function, &rest);
        let declared = Mentions::of_block(function, &repeat.body).declared;
        let mut reads = Mentions::of_expr(function, *value).read;
        // What else the winner records must not build on an earlier winner's.
        contest.kind.for_each_block(|arm| reads.extend(Mentions::of_block(function, arm).read));
        reads.extend(rest.read);
        let records = Mentions::of_statement(function, contest).written;
        let is_kept = |it: &LocalId| !declared.contains(it) && !reads.contains(it);
        !rest.shows && rest.written.is_empty() && records.iter().all(is_kept)
    });
    is_search.then_some(())?;
    code.locate(stmt.origin);
    let first = code.local(*best);
    let worst = number(
        code,
        &first.ty(),
        if *op == BinaryOp::Less { f64::INFINITY } else { -f64::INFINITY },
    );
    let leading = code.variable(
        "leading",
        if *passes_nan { first.equals(first).pick(first, worst) } else { first },
    );
    let winner = code.variable("winner", code.term(start));
    let has_winner = code.variable("has_winner", code.boolean(false));
    let body = replaced(code, &repeat.body, &mut |Contest { op, value, .. }, _| {
        let value = code.bind("value", code.term(value));
        code.when(value.binary(op, leading), || {
            leading.set(value);
            winner.set(code.local(counter));
            has_winner.set(code.boolean(true));
        });
    });
    // A copy has locals of its own, so that those of the search need no gradient.
    Copier::new(code, &[])
        .statement(&StmtKind::Loop(Box::new(Loop { body, ..*repeat.clone() })).at(stmt.origin));
    code.edit(|function| function[counter].mutable = false);
    code.locate(stmt.origin);
    code.when(has_winner, || {
        code.push(StmtKind::Let(counter, Some(winner.copy())));
        code.extend(repeat.body.clone());
    });
    Some(())
}
