//! A scan that keeps its total in the array, as `sums[i] = sums[i - 1] + x` does (Rule 8.22).

use rustc_hash::FxHashMap;
use typeshade_ir::*;

use super::counted::Counted;
use super::indices::Indices;
use super::rewrite::Rewrite;
use super::survey::{Access, Survey, Use, Variable};

/// The reads, up to a store at the top level of a body, of what the previous iteration stored there.
fn previous_elements(
    function: &Function,
    body: &[Stmt],
    at: usize,
    counted: Counted,
) -> Option<Vec<ExprId>> {
    let StmtKind::Assign(place, ..) = body[at].kind else { return None };
    let ExprKind::Index(whole, index) = function[place].kind else { return None };
    let array = Variable::at_root(function, whole).filter(|_| function.base(whole).is_none())?;
    matches!(function[place].ty, Type::I32 | Type::U32).then_some(())?;
    let survey = Survey::of_block(function, body);
    let writes =
        survey.accesses.iter().filter(|access| access.variable == array && access.kind.writes());
    let mut jumps = false;
    walk_statements(&body[..at], &mut |stmt| jumps |= matches!(stmt.kind, StmtKind::Continue(_)));
    (writes.count() == 1 && !jumps).then_some(())?;

    let above = FxHashMap::default();
    let mut indices = Indices::new(function, &survey, &above, counted);
    indices.reads_floats = false;
    let stored = indices.polynomial(index)?.linear().filter(|form| form.factors.len() == 1)?;
    let stride = stored.factors.get(&0)?.as_constant().filter(|factor| *factor != 0)?;
    let stride = stride.checked_mul(i32::try_from(counted.stepping.step.abs()).ok()?)?;
    // The first total is read before the loop, where the body's own constants do not exist.
    let is_outside = |read: &Access| !survey.declares(read.variable);
    let previous = |access: &Access| {
        let read = access.place.filter(|_| access.variable == array && access.kind == Use::Read)?;
        let ExprKind::Index(_, index) = function[read].kind else { return None };
        let form = indices.polynomial(index)?.linear()?;
        let is_previous = form.factors == stored.factors
            && stored.offset.clone().plus(&form.offset, -1).as_constant() == Some(stride)
            && Survey::of_expr(function, index).accesses.iter().all(is_outside);
        is_previous.then_some(read)
    };
    let earlier = Survey::of_block(function, &body[..=at]).accesses;
    let reads: Vec<_> = earlier.iter().filter_map(previous).collect();
    // The store itself reads it, so the first iteration is sure to.
    let own = Survey::of_block(function, &body[at..=at]).accesses;
    own.iter().any(|access| access.place.is_some_and(|read| reads.contains(&read))).then_some(reads)
}

impl Rewrite<'_> {
    /// Keeps the last element that such a loop has stored in a variable, which can be a running total.
    pub fn carry_prefixes(&mut self) {
        let code = self.code;
        for at in (0..self.repeat.body.len()).rev() {
            let body = &self.repeat.body;
            let Some(reads) =
                code.edit(|function| previous_elements(function, body, at, self.counted))
            else {
                continue;
            };
            let Stmt { kind: StmtKind::Assign(place, op, value), origin } = body[at] else {
                continue;
            };
            let is_conditional = |expr: &Expr| matches!(expr.kind, ExprKind::Conditional(..));
            if code.edit(|function| function.any_expr(value, is_conditional)) {
                continue;
            }
            let trips = self.trips();
            let first = code.term(reads[0]).copy();
            self.substitute(
                &[StmtKind::Eval(first).at(origin)],
                self.counted.counter,
                trips.counter_at(code.uint(0)),
            );
            let name = self.name_at_root(place);
            let total = self.add_before(|| {
                let total = code.zeroed(&name, code.term(place).ty());
                code.when(trips.count.above(0), || total.set(code.term(first)));
                total
            });
            reads.into_iter().for_each(|read| total.replace(read));
            code.locate(origin);
            let (place, value) = (code.term(place), code.term(value));
            let store = code.block(|| {
                total.set(op.map_or(value, |op| place.binary(op, value)));
                place.set(total);
            });
            self.repeat.body.splice(at..=at, store);
        }
    }
}
