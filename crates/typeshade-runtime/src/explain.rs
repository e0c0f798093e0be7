//! Puts what a tier knows of a trap in the author's terms.

use typeshade_diagnostics::Location;
use typeshade_ir::*;

use crate::trap::{Caller, Iteration, Trap};

/// The counter of the loop whose iterations a job runs.
#[derive(Clone, Debug)]
pub struct Counter {
    /// The loop.
    pub origin: Origin,
    /// The author's name for it.
    pub name: Option<Name>,
    /// Its first value.
    pub start: i64,
    /// What each iteration adds to it.
    pub step: i64,
    /// The axis of an invocation's id that counts the iterations.
    pub axis: usize,
    /// How far that goes in each.
    pub cells: u32,
}

impl Trap {
    /// Fills in its scene, unless that has been done. `module` is what the run's export reaches, with
    /// all its sugar.
    #[must_use]
    pub fn explained(mut self, module: &Module, counter: Option<&Counter>) -> Trap {
        let scene = &mut *self.scene;
        if std::mem::replace(&mut scene.sighting.is_explained, true) {
            return self;
        }
        scene.iteration = counter.and_then(|Counter { origin, name, start, step, axis, cells }| {
            let number = scene.sighting.id[*axis] / cells;
            let counter =
                name.as_ref().map(|name| (name.to_string(), start + i64::from(number) * step));
            Some(Iteration { number, line: module.sources.locate(*origin)?.line, counter })
        });
        let (mut homes, mut arrays) = (Vec::new(), Vec::new());
        for function in module.functions.values() {
            let is_there =
                |expr: &&Expr| module.sources.locate(expr.origin).as_ref() == Some(&self.location);
            for expr in function.exprs.values().filter(is_there) {
                homes.push(&**function);
                if let (&ExprKind::Index(base, index), Some(length)) =
                    (&expr.kind, scene.sighting.length)
                    && function[base].ty.part_count().is_none_or(|count| count == length)
                    && function.may_be_out_of_range(base, index)
                {
                    arrays.extend(name_of(function, base));
                }
            }
        }
        // The steps of `a[i][j]` start at one place. Where several would fit, `a` stands for them all.
        scene.array = arrays.into_iter().min_by_key(String::len);
        scene.calls = callers(module, homes, &scene.sighting.calls);
        self
    }
}

fn name_of(function: &Function, place: ExprId) -> Option<String> {
    with_stack(|| match &function[function.bare(place)].kind {
        ExprKind::Local(local) => {
            (!function[*local].generated).then(|| function[*local].source_name().to_owned())
        }
        ExprKind::Global(global) => Some(global.source_name.to_string()),
        ExprKind::Field(base, position) => match &function[*base].ty {
            ty @ Type::Struct(def) if ty.wrapper().is_none() => Some(format!(
                "{}.{}",
                name_of(function, *base)?,
                def.fields[*position as usize].name
            )),
            _ => name_of(function, *base),
        },
        ExprKind::Index(base, index) => {
            let index = name_of(function, *index)
                .or_else(|| Some(function.as_literal(*index)?.as_integer()?.to_string()));
            Some(format!("{}[{}]", name_of(function, *base)?, index.as_deref().unwrap_or("...")))
        }
        _ => None,
    })
}

/// The calls that lead to one of some functions. A tier does not know those that it has put in
/// place or compiled apart, so a function that is called from one place only is taken to have been.
fn callers<'m>(
    module: &'m Module,
    mut callees: Vec<&'m Function>,
    mut known: &[Location],
) -> Vec<Caller> {
    let mut chain = Vec::new();
    // A callback is shown as called where its array method is.
    let mut callback = None;
    loop {
        let mut calls = Vec::new();
        for caller in module.functions.values() {
            caller.walk_exprs(&caller.body, &mut |_, expr| {
                if let ExprKind::Call(callee, _) = &expr.kind
                    && callees.iter().any(|it| it.id() == callee.id)
                {
                    calls.push((
                        module.sources.locate(expr.origin),
                        expr.origin,
                        &**caller,
                        callee.source_name.clone(),
                    ));
                }
            });
        }
        let is_among =
            |seen: &Location| calls.iter().any(|(location, ..)| location.as_ref() == Some(seen));
        if let Some(at) = known.iter().position(is_among) {
            calls.retain(|(location, ..)| location.as_ref() == Some(&known[at]));
            known = &known[at + 1..];
        }
        let Some((location, origin, caller, name)) =
            calls.first().filter(|first| calls.iter().all(|it| it.0 == first.0))
        else {
            return chain;
        };
        let function = callback.take().unwrap_or_else(|| name.to_string());
        if caller.signature.is_array_method() {
            callback = Some(function);
        } else if !module.sources.is_in_prelude(*origin) {
            chain.extend(location.clone().map(|location| Caller { function, location }));
        }
        callees = calls.iter().map(|(_, _, caller, _)| *caller).collect();
    }
}
