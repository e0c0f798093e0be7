//! The queries over one unit.

use typeshade_ir::{Origin, Role, with_stack};

use super::lowered::{Differentiation, Lowered, Summary};
use super::lowering::Lowering;
use super::unit::{ArrayLoop, Code, Environment, Unit};
use crate::Db;
use crate::check::check;
use crate::faults::Found;
use crate::infer::{Assumptions, infer};
use crate::syntax::DeclKind;
use crate::typed::{FunctionId, Gradient, Instance, Outcome, Tree};

/// The IR of a unit. A cycle through this query is recursion (Rule 8.4).
#[salsa::tracked(cycle_result = recursive_body)]
pub fn lower<'db>(db: &'db dyn Db, unit: Unit<'db>) -> Lowered<'db> {
    lower_uncached(db, unit)
}

/// As [`lower`], but for a member of a cycle it gives what can be lowered outside the cycle.
pub fn lower_uncached<'db>(db: &'db dyn Db, unit: Unit<'db>) -> Lowered<'db> {
    with_stack(|| match unit {
        Unit::Plain(instance) => {
            typed_unit(db, unit, instance, FunctionId::MAIN, &Environment::default())
        }
        Unit::Bound(bound) => match bound.code(db) {
            Code::Typed(instance, function) => {
                typed_unit(db, unit, *instance, *function, bound.environment(db))
            }
            Code::Loop(code) => loop_unit(db, unit, code, bound.environment(db)),
            Code::Gradient(code) => {
                Lowering::new(db, unit, &Tree::default(), origin_of(db, &code.of))
                    .gradient_function(code, bound.environment(db))
            }
        },
    })
}

fn origin_of<'db>(db: &'db dyn Db, code: &Code<'db>) -> Origin {
    match code {
        Code::Typed(instance, function) => {
            let own = infer(db, *instance).tree.functions.get(function.position());
            own.map_or(Origin::GENERATED, |function| function.origin)
        }
        Code::Loop(code) => code.origin,
        Code::Gradient(gradient) => origin_of(db, &gradient.of),
    }
}

fn loop_unit<'db>(
    db: &'db dyn Db,
    unit: Unit<'db>,
    code: &ArrayLoop,
    environment: &Environment<'db>,
) -> Lowered<'db> {
    let no_code = Tree::default();
    let mut lowering = Lowering::new(db, unit, &no_code, code.origin);
    lowering.bind_slots(environment);
    lowering.name_loop(code, environment);
    lowering.loop_function(code, environment);
    lowering.finish(code.result.clone())
}

fn typed_unit<'db>(
    db: &'db dyn Db,
    unit: Unit<'db>,
    instance: Instance<'db>,
    source: FunctionId,
    environment: &Environment<'db>,
) -> Lowered<'db> {
    let inferred = infer(db, instance);
    let is_main = source == FunctionId::MAIN;
    let function = inferred.tree.functions.get(source.position());
    let Some(function) = function.filter(|_| !is_main || inferred.outcome != Outcome::Failed)
    else {
        return Lowered {
            text: inferred.text,
            reporting: Some(instance),
            ..Lowered::without_code(Summary::Failed)
        };
    };
    let checks = check(db, instance);
    let mut lowering = Lowering::new(db, unit, &inferred.tree, function.origin);
    lowering.instance = Some(instance);
    lowering.callees = &inferred.callees;
    lowering.source = source;
    lowering.budget.is_endless = inferred.budget.is_endless;
    lowering.is_whole = inferred.is_sound() && !checks.findings.iter().any(Found::is_error);
    if is_main {
        let is_exported = inferred
            .text
            .is_some_and(|decl| decl.kind(db) == DeclKind::Function && decl.header(db).exported);
        lowering.notes.faces_host = is_exported || checks.role != Role::Plain;
        lowering.output.role = checks.role.clone();
    }
    lowering.reserve();
    lowering.bind_slots(environment);
    lowering.typed_function(instance, environment);
    let rule =
        inferred.tree.derivative.filter(|_| is_main).and_then(|rule| lowering.bound_to(rule));
    let is_stop = inferred.text.is_some_and(|decl| {
        decl.name(db) == Gradient::STOP && decl.file(db) == Assumptions::get(db).prelude(db)
    });
    let differentiation = rule.map(|rule| Differentiation::Rule(rule.unit));
    let differentiation = differentiation.or(is_stop.then_some(Differentiation::Stop));
    let is_reporting =
        inferred.has_news() || !checks.findings.is_empty() || !checks.learned.is_empty();
    Lowered {
        text: inferred.text,
        reporting: is_reporting.then_some(instance),
        differentiation: differentiation.map(Box::new),
        ..lowering.finish(function.result.clone())
    }
}

/// The part of [`lower`] that callers read, so that an edit to a body stops here.
#[salsa::tracked(cycle_result = recursive_summary)]
pub fn summary<'db>(db: &'db dyn Db, unit: Unit<'db>) -> Summary {
    lower(db, unit).summary.clone()
}

fn recursive_summary<'db>(_: &'db dyn Db, _: salsa::Id, _: Unit<'db>) -> Summary {
    Summary::Recursive
}

fn recursive_body<'db>(_: &'db dyn Db, _: salsa::Id, _: Unit<'db>) -> Lowered<'db> {
    Lowered::without_code(Summary::Recursive)
}
