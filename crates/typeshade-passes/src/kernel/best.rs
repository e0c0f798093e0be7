//! An argmin or argmax: `if (value < best) { best = value; at = i; }` (Rule 8.22).
//!
//! Each iteration notes its own best value. The loop reduces the best of all, a second loop finds
//! the iteration that TypeScript would have kept, and the host makes that one's assignments.

use indexmap::IndexSet;
use typeshade_ir::*;

use super::carried::fixed_path;
use super::rewrite::Rewrite;
use super::scope::is_own;
use super::survey::{Access, Survey, Variable};
use super::update::{conjuncts, outline, same};
use crate::compose::{Term, struct_type};

/// One branch that keeps the best so far.
struct Contest {
    /// The branch's condition, which may ask more than the comparison does.
    test: ExprId,
    value: ExprId,
    /// What the value is compared with: a variable, or the value at the best index so far.
    rival: ExprId,
    op: BinaryOp,
    /// The variable of the best value, if there is one.
    best: Option<LocalId>,
    /// The assignments to other variables.
    records: Block,
    /// The locals of the loop that these read, but for its counter.
    saved: IndexSet<LocalId>,
}

fn without_casts(function: &Function, id: ExprId) -> ExprId {
    match function[id].kind {
        ExprKind::Convert(inner) if function[inner].ty.scalar().is_some_and(Scalar::is_integer) => {
            without_casts(function, inner)
        }
        _ => id,
    }
}

/// Whether `rival` is `value` with the local `at` in the place of the counter.
fn is_value_at(
    function: &Function,
    value: ExprId,
    rival: ExprId,
    [counter, at]: [LocalId; 2],
) -> bool {
    if function[without_casts(function, value)].kind == ExprKind::Local(counter) {
        return function[without_casts(function, rival)].kind == ExprKind::Local(at);
    }
    let [(own, lefts), (other, rights)] = [value, rival].map(|id| outline(&function[id]));
    own == other
        && own != ExprKind::Local(at)
        && !own.is_writing()
        && with_stack(|| {
            lefts
                .iter()
                .zip(&rights)
                .all(|(left, right)| is_value_at(function, *left, *right, [counter, at]))
        })
}

impl Contest {
    fn of(function: &Function, stmt: &Stmt, counter: LocalId, whole: &Survey) -> Option<Contest> {
        let StmtKind::If(test, then, otherwise) = &stmt.kind else { return None };
        let stores = then.iter().map(|stmt| match stmt.kind {
            StmtKind::Assign(place, None, value)
                if let Some(Root::Local(local)) = function.root(place) =>
            {
                (is_own(function, local)
                    && !whole.declared.contains(&local)
                    && fixed_path(function, place).is_some())
                .then_some((local, place, value))
            }
            _ => None,
        });
        let stores: Vec<_> = stores.collect::<Option<_>>().filter(|_| otherwise.is_empty())?;
        let sides = conjuncts(function, *test).into_iter().flat_map(|id| match function[id].kind {
            ExprKind::Binary(op, left, right) if op.is_comparison() => {
                vec![(op, left, right), (op.mirrored(), right, left)]
            }
            _ => Vec::new(),
        });
        let contest = |(op, value, rival): (BinaryOp, ExprId, ExprId)| {
            let keeps = |&(_, place, stored): &(_, ExprId, ExprId)| {
                function.base(place).is_none()
                    && same(function, place, rival)
                    && same(function, stored, value)
            };
            let names_index = |&(at, place, stored): &(LocalId, ExprId, ExprId)| {
                function.base(place).is_none()
                    && function[without_casts(function, stored)].kind == ExprKind::Local(counter)
                    && function.any_expr(rival, |expr| expr.kind == ExprKind::Local(at))
                    && is_value_at(function, value, rival, [counter, at])
            };
            let kept = stores.iter().position(keeps);
            if kept.is_none() && !stores.iter().any(names_index)
                || matches!(op, BinaryOp::Equal | BinaryOp::NotEqual)
            {
                return None;
            }
            let records: Block = then
                .iter()
                .enumerate()
                .filter(|(at, _)| Some(*at) != kept)
                .map(|(_, stmt)| stmt.clone())
                .collect();
            let best = kept.map(|at| stores[at].0);
            // A second store would change what later iterations have to beat.
            let decides = |(local, ..): &&(LocalId, _, _)| {
                function.any_expr(rival, |expr| expr.kind == ExprKind::Local(*local))
            };
            (stores.iter().filter(decides).count() == 1).then_some(())?;
            Some(Contest { test: *test, value, rival, op, best, records, saved: IndexSet::new() })
        };
        let mut contest = { sides }.find_map(contest).filter(|found| !found.records.is_empty())?;
        let is_plain =
            matches!(function[contest.value].ty, Type::F32 | Type::F64 | Type::I32 | Type::U32);

        // Only the comparison and the assignments may name what is assigned.
        let rival = Survey::of_expr(function, contest.rival);
        let is_stored = |access: &&Access| {
            stores.iter().any(|(local, ..)| access.variable == Variable::Local(*local))
        };
        let named = stores.len() + rival.accesses.iter().filter(is_stored).count();
        let records = Survey::of_block(function, &contest.records);
        let reads = records.accesses.iter().filter(|access| !access.kind.writes());
        for access in reads.chain(rival.accesses.iter().filter(|access| !is_stored(access))) {
            match access.variable {
                Variable::Local(local) if local == counter => {}
                Variable::Local(local)
                    if whole.declared.contains(&local) && contest.best.is_some() =>
                {
                    _ = contest.saved.insert(local)
                }
                Variable::Local(local) if whole.declared.contains(&local) => return None,
                variable if whole.written.contains(&variable) => return None,
                _ => {}
            }
        }
        let is_quiet =
            (Effects::of_block(function, &contest.records).flags - Effect::MAY_TRAP).is_empty();
        (is_plain && is_quiet && whole.accesses.iter().filter(is_stored).count() == named)
            .then_some(contest)
    }
}

impl<'a> Rewrite<'a> {
    /// Rewrites each argmin and argmax in the body.
    pub fn separate_best(&mut self) {
        let survey = self.survey();
        let mut contests = Vec::new();
        self.code.edit(|function| {
            walk_statements(&self.repeat.body, &mut |stmt| {
                contests.extend(Contest::of(function, stmt, self.counted.counter, &survey));
            })
        });
        contests.into_iter().for_each(|contest| self.decide(contest));
    }

    fn decide(&mut self, Contest { test, value, rival, op, best, records, saved }: Contest) {
        let code = self.code;
        let trips = self.trips();
        let is_strict = matches!(op, BinaryOp::Less | BinaryOp::Greater);
        let better = if matches!(op, BinaryOp::Less | BinaryOp::LessEqual) {
            Builtin::Min
        } else {
            Builtin::Max
        };
        let ty = code.term(value).ty();
        let first = self.add_before(|| {
            let first = code.zeroed("first", ty.clone());
            code.when(trips.count.above(0), || first.set(code.term(rival)));
            first
        });
        let overall = self.add_before(|| code.variable("best", first));
        let keys = self.scratch("keys", ty, trips.count);
        // With `<=` an iteration can win with the first value, so a flag tells whether it took part.
        let mut noted: Vec<Term<'a>> = saved.iter().map(|local| code.local(*local)).collect();
        noted.extend((!is_strict).then(|| code.literal(Literal::Bool(true))));
        let fields =
            noted.iter().enumerate().map(|(at, term)| Field::new(format!("v{at}"), term.ty()));
        let note = struct_type("_Note", fields.collect());
        let notes = (!noted.is_empty()).then(|| self.scratch("notes", note.clone(), trips.count));

        let own = self.add_first(|| {
            keys.at(trips.number).set(first);
            code.variable("own", first)
        });
        // Each iteration compares with the first value, so it gets further than it might have.
        let (later, checked) = code.edit(|function| {
            let mut parts = conjuncts(function, test);
            let compares = |part: &ExprId| matches!(function[*part].kind, ExprKind::Binary(_, left, right) if [left, right].contains(&rival));
            let later = parts.split_off(parts.iter().position(compares).map_or(0, |at| at + 1));
            let stored = records.iter().filter_map(|stmt| if let StmtKind::Assign(_, _, value) = stmt.kind { Some(value) } else { None });
            (later, Vec::from_iter(stored.filter(|value| Effects::of_expr(function, *value).flags.contains(Effect::MAY_TRAP))))
        });
        let checked = Vec::from_iter(checked.into_iter().map(|value| code.term(value).copy()));
        self.guessed.extend(later.into_iter().chain(checked.iter().copied()));
        own.replace(rival);
        self.map_body(|stmt| {
            let is_it = matches!(stmt.kind, StmtKind::If(id, ..) if id == test);
            if is_it {
                code.when(code.term(test), || {
                    checked.iter().for_each(|value| code.term(*value).run());
                    own.set(code.term(value));
                    keys.at(trips.number).set(own);
                    notes.inspect(|notes| {
                        notes
                            .at(trips.number)
                            .set(code.construct(note.clone(), noted.iter().copied()))
                    });
                    overall.set(overall.apply(better, [own]));
                });
            }
            is_it
        });

        let (finding, winner) = self.written(|| {
            // One more than its number. Of equals, `<` keeps the first and `<=` the last.
            let winner = code.variable("winner", code.uint(if is_strict { u32::MAX } else { 0 }));
            code.repeat("trip", (0, trips.count, 1), |trip| {
                let ties = keys.at(trip).equals(overall);
                let took_part = notes
                    .filter(|_| !is_strict)
                    .map(|notes| notes.at(trip).part(saved.len() as u32));
                let earlier = if is_strict { Builtin::Min } else { Builtin::Max };
                code.when(took_part.map_or(ties, |took_part| ties & took_part), || {
                    winner.set(winner.apply(earlier, [trip + 1]))
                });
            });
            winner
        });
        let (counting, counter) =
            self.written(|| code.bind("counter", trips.counter_at(winner - 1)));
        self.substitute(&records, self.counted.counter, counter);
        for (position, local) in (0..).zip(&saved) {
            notes.inspect(|notes| {
                self.substitute(&records, *local, notes.at(winner - 1).part(position))
            });
        }
        self.add_after(|| {
            code.when(overall.binary(op, first), || {
                code.extend(finding);
                code.when(winner.above(0), || {
                    code.extend(counting.into_iter().chain(records));
                    best.inspect(|best| code.local(*best).set(overall));
                });
            });
        });
    }
}
