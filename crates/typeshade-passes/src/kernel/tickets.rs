//! The `next[key]++` of a counting sort, whose value is the counter's first one plus the number of
//! earlier iterations with that key (Rule 8.22).

use indexmap::IndexSet;
use typeshade_ir::*;

use super::claims::{extent, slot};
use super::rewrite::{Rewrite, Ticket};
use super::survey::{Access, Survey, Use, Variable};
use super::update::same;
use crate::compose::Term;

/// The statements of one block that use a counter, from the first to the last.
struct Draw {
    place: ExprId,
    op: BinaryOp,
    step: ExprId,
    span: std::ops::RangeInclusive<usize>,
    update: usize,
}

/// Finds the one step of a counter among statements, if they hold all `uses` of its array.
fn draw_in(function: &Function, block: &[Stmt], array: Variable, uses: usize) -> Option<Draw> {
    let is_use = |access: &Access| access.variable == array && access.kind != Use::Measure;
    let (update, place, op, step) =
        block.iter().enumerate().find_map(|(at, stmt)| match stmt.kind {
            StmtKind::Assign(place, Some(op @ (BinaryOp::Add | BinaryOp::Subtract)), step)
                if Variable::at_root(function, place) == Some(array) =>
            {
                Some((at, place, op, step))
            }
            _ => None,
        })?;
    let ExprKind::Index(whole, index) = function[place].kind else { return None };
    let has_use = |stmt: &Stmt| {
        Survey::of_block(function, std::slice::from_ref(stmt)).accesses.iter().any(is_use)
    };
    let span = block.iter().position(has_use)?..=block.iter().rposition(has_use)?;
    let inside = Survey::of_block(function, &block[span.clone()]);
    let accesses: Vec<_> = inside.accesses.iter().filter(|access| is_use(access)).collect();
    let is_steady =
        |read: &Access| !inside.written.contains(&read.variable) && !inside.declares(read.variable);
    let is_straight = |stmt: &Stmt| matches!(stmt.kind, StmtKind::Let(..) | StmtKind::Assign(..));
    let is_draw = matches!(function[place].ty, Type::I32 | Type::U32)
        && function.base(whole).is_none()
        && function.as_literal(step).is_some()
        && accesses.len() == uses
        && uses > 1
        && accesses.iter().filter(|access| access.kind.writes()).count() == 1
        && accesses
            .iter()
            .all(|access| access.place.is_some_and(|other| same(function, other, place)))
        && block[span.clone()].iter().all(is_straight)
        && Survey::of_expr(function, index).accesses.iter().all(is_steady);
    is_draw.then_some(Draw { place, op, step, span, update })
}

fn is_stepped(access: &&Access) -> bool {
    access.kind == Use::Combine(Combine::Add) && access.element.is_some()
}

impl<'a> Rewrite<'a> {
    /// Makes the count leave each iteration's key, and gives the arrays of them.
    pub fn leave_keys(&mut self, is_counting: Term<'a>) -> Vec<Variable> {
        let code = self.code;
        let tickets = std::mem::take(&mut self.tickets);
        for &Ticket { ranks, key } in &tickets {
            let number = self.trips().number;
            self.map_body(|stmt| {
                let is_key = matches!(stmt.kind, StmtKind::Let(local, _) if local == key);
                if is_key {
                    code.extend([stmt.clone()]);
                    code.when(is_counting, || ranks.at(number).set(code.local(key)));
                }
                is_key
            });
        }
        tickets.iter().filter_map(Ticket::variable).collect()
    }

    pub fn steps_counters(&self) -> bool {
        self.survey().accesses.iter().any(|access| is_stepped(&access))
    }

    /// Makes the reads of each such counter independent of the other iterations' steps.
    pub fn draw_tickets(&mut self) {
        let survey = self.survey();
        let arrays: IndexSet<_> =
            survey.accesses.iter().filter(is_stepped).map(|access| access.variable).collect();
        for array in arrays {
            let is_use = |access: &&Access| access.variable == array && access.kind != Use::Measure;
            let mut body = std::mem::take(&mut self.repeat.body);
            self.draw_from(&mut body, array, survey.accesses.iter().filter(is_use).count());
            self.repeat.body = body;
        }
    }

    /// Inner loops are left out, since an iteration has one rank.
    fn draw_from(&mut self, block: &mut Block, array: Variable, uses: usize) {
        let code = self.code;
        let Some(Draw { place, op, step, span, update }) =
            code.edit(|function| draw_in(function, block, array, uses))
        else {
            for stmt in block.iter_mut().filter(|stmt| !matches!(stmt.kind, StmtKind::Loop(_))) {
                stmt.kind
                    .for_each_block_mut(|inner| with_stack(|| self.draw_from(inner, array, uses)));
            }
            return;
        };
        let ExprKind::Index(whole, index) = code.edit(|function| function[place].kind.clone())
        else {
            return;
        };
        let [whole, index, step] = [whole, index, step].map(|id| code.term(code.term(id).copy()));
        let scalar = step.ty().scalar().unwrap_or(Scalar::U32);
        let trips = self.trips();
        let ranks = self.scratch("ranks", Type::U32, trips.count);
        let length = extent(code, whole);
        let firsts = self.scratch("firsts", step.ty(), length);
        self.add_before(|| code.repeat("at", (0, length, 1), |at| firsts.at(at).set(whole.at(at))));

        code.locate(block[update].origin);
        let mut own = step;
        let start = code.block(|| {
            let index = code.bind("index", index);
            let first = code.bind("first", firsts.at(index));
            // An iteration that draws nothing leaves the key 0.
            let key = code.bind("key", slot(code, whole.at(index).copy()) + 1);
            self.tickets.extend(key.as_local().map(|key| Ticket { ranks, key }));
            whole.at(index).update(op, step);
            own = code.variable(
                "ticket",
                first.binary(op, ranks.at(trips.number).convert(scalar) * step),
            );
        });
        let mut mentions = Vec::new();
        code.edit(|function| {
            function.walk_exprs(&block[span.clone()], &mut |id, _| {
                mentions.extend(same(function, id, place).then_some(id))
            });
        });
        mentions.into_iter().for_each(|id| own.replace(id));
        block.splice(*span.start()..*span.start(), start);
    }
}
