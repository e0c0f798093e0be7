//! Rewrites an iteration for what the numbers of a call allow.

use rustc_hash::FxHashMap;
use typeshade_ir::*;

use super::cost::element_of;
use super::facts::{Facts, Varies, count_and_limit};
use super::request::Specialisation;
use crate::compose::Composer;
use crate::edit;
use crate::kernel::{Extractor, Survey, Use, Variable, overwrites};

/// The shaping integers that are known, but not yet literals.
pub(super) fn fixable(facts: &Facts<'_>) -> Vec<(ExprId, Literal)> {
    let known = facts.shaping.iter().filter(|id| facts.function.as_literal(**id).is_none());
    // WGSL refuses a literal divisor of zero, and a load may be there for its trap.
    let suits = |&(id, value): &(ExprId, Literal)| {
        value.to_f64() > 0.0
            && (value.as_integer().is_some() || is_countable(value))
            && Effects::of_expr(facts.function, id).flags.is_empty()
    };
    known.filter_map(|id| Some((*id, facts.of(*id).value?))).filter(suits).collect()
}

/// Whether an integer compares with this number as its nearest `f32` does.
fn is_countable(limit: Literal) -> bool {
    limit.to_f64().fract() == 0.0
        && (0.0..f64::from(1 << f32::MANTISSA_DIGITS)).contains(&limit.to_f64())
}

/// Compares counts as integers, which spares a conversion and shows that their loops end.
fn compare_as_integers(function: &mut Function) {
    let mut found = Vec::new();
    function.walk_exprs(&function.body, &mut |id, _| found.extend(count_and_limit(function, id)));
    for (count, limit) in found {
        if let Some(value) = function.as_literal(limit).filter(|value| is_countable(*value))
            && let ExprKind::Convert(integer) = function[count].kind
            && let Type::Scalar(scalar) = function[integer].ty
        {
            function[count] = function[integer].clone();
            function[limit].kind = ExprKind::Literal(Literal::from_f64(scalar, value.to_f64()));
            function[limit].ty = Type::Scalar(scalar);
        }
    }
}

/// If all that some statements do with an array is to use one element, each mention of that.
pub(super) fn mentions_of_one_element(
    facts: &Facts<'_>,
    survey: &Survey,
    array: GlobalId,
) -> Option<Vec<ExprId>> {
    let function = facts.function;
    let accesses = survey.accesses.iter().filter(|it| it.variable == Variable::Global(array));
    let elements = accesses.filter(|it| it.kind != Use::Measure).map(|access| access.element);
    let first = elements.clone().next()??;
    let number = |element| facts.of(element_of(function, element)?.1).number;
    let ty = &function[first].ty;
    (ty.is_value() && !ty.has_narrow()).then_some(())?;
    let wanted = number(first)?;
    elements.map(|element| element.filter(|it| number(*it) == Some(wanted))).collect()
}

/// A store to each element that is all that the iteration uses of its array, in a loop.
pub(super) fn holdable(facts: &Facts<'_>, in_range: &[(GlobalId, Origin)]) -> Vec<ExprId> {
    /// The stores that are sure to happen, so that the element exists and is the iteration's own.
    fn sure_stores(facts: &Facts<'_>, block: &[Stmt], found: &mut Vec<ExprId>) {
        for stmt in block {
            match &stmt.kind {
                StmtKind::Assign(place, ..) => found.push(*place),
                StmtKind::Loop(repeat)
                    if facts.trips(repeat) > Some(0) && !jumps_out(facts.function, repeat) =>
                {
                    with_stack(|| sure_stores(facts, &repeat.body, found))
                }
                _ => {}
            }
        }
    }
    let function = facts.function;
    let survey = Survey::of_block(function, &function.body);
    let loops = function.body.iter().filter(|stmt| matches!(stmt.kind, StmtKind::Loop(_)));
    let in_loops = Effects::of_block(function, &Vec::from_iter(loops.cloned())).writes;
    let mut stores = Vec::new();
    sure_stores(facts, &function.body, &mut stores);
    let store_to = |array: GlobalId| {
        let mentions = mentions_of_one_element(facts, &survey, array)?;
        let store = mentions.iter().find(|mention| stores.contains(mention))?;
        let (_, index) = element_of(function, *store)?;
        let is_proven = |mention: &ExprId| in_range.contains(&(array, function[*mention].origin));
        (Varies::CELL.contains(facts.of(index).varies) && mentions.iter().all(is_proven))
            .then_some(*store)
    };
    in_loops.iter().filter(|_| survey.exit.is_none()).filter_map(store_to).collect()
}

/// Whether the body of a loop may skip the rest of a trip.
pub(super) fn continues(body: &[Stmt]) -> bool {
    let mut found = false;
    walk_statements(body, &mut |stmt| found |= matches!(stmt.kind, StmtKind::Continue(_)));
    found
}

/// Whether a trip of a loop may end early.
pub(super) fn jumps_out(function: &Function, repeat: &Loop) -> bool {
    continues(&repeat.body) || Survey::of_block(function, &repeat.body).exit.is_some()
}

impl Specialisation {
    pub(super) fn apply(&self, function: &Function) -> Function {
        let mut function = function.clone();
        self.fixed.iter().for_each(|(id, value)| function[*id].kind = ExprKind::Literal(*value));
        compare_as_integers(&mut function);
        if !self.held.is_empty() {
            function = self.hold(&function);
        }
        edit::blank_unreached(&mut function);
        function.refresh_effects();
        function
    }

    fn hold(&self, function: &Function) -> Function {
        let survey = Survey::of_block(function, &function.body);
        let (code, body) = Composer::reopen(function);
        let mut variables = FxHashMap::default();
        let mut stores = Vec::new();
        for store in &self.held {
            let Some((array, index)) = element_of(function, *store) else { continue };
            let mut extractor = Extractor::new(function, &code);
            extractor.statements(&survey.definitions_for(function, &[index]));
            let element = extractor.term(*store);
            let first = survey.accesses.iter().find(|access| {
                access.variable == Variable::Global(array.id) && access.kind != Use::Measure
            });
            let is_overwritten = first.and_then(|access| access.element).is_some_and(|first| {
                body.iter().any(|stmt| overwrites(function, stmt, array.id, first))
            });
            let variable = match is_overwritten {
                true => code.zeroed(&array.name, element.ty()),
                false => code.variable(&array.name, element),
            };
            variables.insert(array.id, variable);
            stores.push((element, variable));
        }
        function.walk_exprs(&body, &mut |id, _| {
            let variable = element_of(function, id).and_then(|(array, _)| variables.get(&array.id));
            variable.inspect(|variable| variable.replace(id));
        });
        code.extend(body);
        stores.into_iter().for_each(|(element, variable)| element.set(variable));
        code.finish()
    }
}
