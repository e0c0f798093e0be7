//! Variables that a loop writes but does not really carry: scratch values, and the parts of a
//! struct, a small array or a matrix that it reduces (Rule 8.22).

use std::ops::Deref;

use indexmap::IndexSet;
use typeshade_ir::*;

use super::liveness::Locals;
use super::rewrite::Rewrite;
use super::scope::is_own;
use super::survey::{Access, Survey, Use, Variable};
use crate::compose::Term;

/// The most parts of one variable that become reductions of their own.
const MOST_PARTS: usize = 16;

/// The positions that lead from a variable to a place, if they are constants that exist.
pub(super) fn fixed_path(function: &Function, mut place: ExprId) -> Option<Vec<u32>> {
    let mut path = Vec::new();
    while let Some(base) = function.base(place) {
        path.push(match function[place].kind {
            ExprKind::Field(_, field) => field,
            ExprKind::Swizzle(_, [lane, ..]) => lane.into(),
            ExprKind::Index(_, index) if !function.may_be_out_of_range(base, index) => {
                function.as_literal(index)?.bits() as u32
            }
            _ => return None,
        });
        place = base;
    }
    path.reverse();
    Some(path)
}

impl<'a> Rewrite<'a> {
    /// The function's own locals that the body writes, in source order.
    fn written_locals(&self, survey: &Survey) -> IndexSet<LocalId> {
        let local = |access: &Access| match access.variable {
            Variable::Local(local) if access.kind.writes() && local != self.counted.counter => {
                Some(local)
            }
            _ => None,
        };
        let locals = survey.accesses.iter().filter_map(local);
        locals.filter(|local| self.code.edit(|function| is_own(function, *local))).collect()
    }

    /// Gives each iteration its own copy of the locals that it assigns before it reads them, which
    /// `carried` does not hold. Those that are `live` get the last value back afterwards, if it `keeps` any.
    pub fn privatise_scratch(
        &mut self,
        carried: &Locals,
        live: &impl Deref<Target = Locals>,
        keeps: bool,
    ) {
        let code = self.code;
        let survey = self.survey();
        let exposed = code.edit(|function| super::liveness::exposed(function, &self.repeat.body));
        for local in self.written_locals(&survey) {
            let is_it = |access: &&Access| access.variable == Variable::Local(local);
            let only_combines = survey
                .accesses
                .iter()
                .filter(is_it)
                .all(|access| matches!(access.kind, Use::Combine(_)));
            if carried.contains(&local)
                || exposed.contains(&local)
                || only_combines
                || !keeps && live.contains(&local)
            {
                continue;
            }
            let own = code.edit(|function| function.locals.alloc(function[local].clone()));
            self.substitute(&self.repeat.body, local, code.local(own));
            if live.contains(&local) {
                self.keep_last(code.local(local), own);
            }
            self.add_first(|| code.push(StmtKind::Let(own, None)));
        }
    }

    fn keep_last(&mut self, outer: Term<'a>, own: LocalId) {
        let code = self.code;
        let trips = self.trips();
        let kept = self.scratch("kept", outer.ty(), trips.count);
        let writers = self.add_before(|| code.variable("writers", code.uint(0)));
        self.map_body(|stmt| {
            let writes = matches!(stmt.kind, StmtKind::Assign(place, ..)
                if code.edit(|function| function.root(place) == Some(Root::Local(own))));
            if writes {
                code.extend([stmt.clone()]);
                kept.at(trips.number).set(code.local(own));
                writers.set(writers.apply(Builtin::Max, [trips.number + 1]));
            }
            writes
        });
        self.add_after(|| code.when(writers.above(0), || outer.set(kept.at(writers - 1))));
    }

    /// Gives each fixed part of a local that the body only combines into a variable of its own.
    pub fn separate_parts(&mut self) {
        self.update_by_columns();
        let code = self.code;
        let survey = self.survey();
        for local in self.written_locals(&survey) {
            let part = |access: &Access| {
                let place = access.place.filter(|_| matches!(access.kind, Use::Combine(_)))?;
                code.edit(|function| fixed_path(function, place)).filter(|path| !path.is_empty())
            };
            let accesses =
                survey.accesses.iter().filter(|access| access.variable == Variable::Local(local));
            let Some(paths) = accesses.map(part).collect::<Option<IndexSet<_>>>() else { continue };
            let nests = |outer: &Vec<u32>| {
                paths.iter().any(|inner| inner != outer && inner.starts_with(outer))
            };
            if paths.len() > MOST_PARTS || paths.iter().any(nests) {
                continue;
            }
            let name = code.edit(|function| function[local].name.clone());
            for path in &paths {
                let place =
                    path.iter().fold(code.local(local), |whole, position| whole.part(*position));
                let own = self.add_before(|| code.variable(&name, place));
                let mut mentions = Vec::new();
                code.edit(|function| {
                    function.walk_exprs(&self.repeat.body, &mut |id, _| {
                        let is_it = function.root(id) == Some(Root::Local(local))
                            && fixed_path(function, id).as_ref() == Some(path);
                        mentions.extend(is_it.then_some(id));
                    })
                });
                mentions.into_iter().for_each(|id| own.replace(id));
                self.add_after(|| place.set(own));
            }
        }
    }

    /// Spells a sum of matrices as sums of their columns.
    fn update_by_columns(&mut self) {
        let code = self.code;
        self.map_body(|stmt| {
            let StmtKind::Assign(place, op, value) = stmt.kind else { return false };
            let Type::Matrix(columns, ..) = code.term(place).ty() else { return false };
            let (op, term) = match (op, code.edit(|function| function[value].kind.clone())) {
                (Some(op), _) => (op, value),
                (None, ExprKind::Binary(op, left, term))
                    if code.edit(|function| super::update::same(function, left, place)) =>
                {
                    (op, term)
                }
                _ => return false,
            };
            let is_sum = matches!(op, BinaryOp::Add | BinaryOp::Subtract);
            if is_sum {
                let place = code.term(place).with_bound_indices();
                let term = code.bind("term", code.term(term));
                (0..columns.into())
                    .for_each(|column| place.part(column).update(op, term.part(column)));
            }
            is_sum
        });
    }
}
