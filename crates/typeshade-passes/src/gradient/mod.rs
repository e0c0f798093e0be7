//! Rule 8.25: writes the body of each gradient, by reverse mode.
//!
//! A function is [flattened](flatten) to stores, branches and loops without jumps. A [`Sweep`] then
//! runs a block forwards and undoes it statement by statement. Going forwards it keeps every value
//! that going backwards could want, and [`prune`] drops those that it turned out not to. A branch or
//! a loop is run again on copies, so nothing that the author's code wrote is ever changed back.

mod activity;
mod adjoints;
mod aliases;
mod builtins;
mod check;
mod checkpoints;
mod copies;
mod extremes;
mod first_terms;
mod flatten;
mod gather;
mod invariants;
mod jumps;
mod last_loop;
mod loops;
mod mentions;
mod pass;
mod poles;
mod prune;
mod range;
mod rules;
mod statements;
mod sweep;
mod tapes;
mod trace;
mod trip;
mod widen;

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use typeshade_diagnostics::Finding;
use typeshade_ir::*;

pub use self::check::Sample;
use self::flatten::{Calls, flatten};
use self::pass::{Goal, Pass, Wanted, compact};
pub(crate) use self::range::COUNTER;
use self::sweep::Sweep;
use crate::compose::{Composer, struct_type};
use crate::findings::gradients::Obstacle;

/// Writes the gradients that a module lacks. After an error the module is of no use.
pub fn differentiate(module: &mut Module, out_of_range: OutOfRange) -> Vec<Finding> {
    run(module, out_of_range, |_, _| ())
}

/// The same, but each gradient also logs [`Sample`]s.
pub fn differentiate_and_check(module: &mut Module, out_of_range: OutOfRange) -> Vec<Finding> {
    run(module, out_of_range, |pass, wanted| pass.check(wanted))
}

fn run(
    module: &mut Module,
    out_of_range: OutOfRange,
    then: fn(&mut Pass<'_>, &Wanted),
) -> Vec<Finding> {
    let derivatives = std::mem::take(&mut module.derivatives);
    if derivatives.wanted.is_empty() {
        return Vec::new();
    }
    let wanted = derivatives.wanted.clone();
    let inner = derivatives.wanted.values().map(|gradient| gradient.of);
    let inner = module.reachable(inner.chain(derivatives.rules.values().copied()));
    let inner: FxHashSet<_> = inner.into_iter().map(|function| function.id()).collect();
    let roots = module.functions.keys().filter(|id| !inner.contains(id));
    let roots: Vec<_> = roots.chain(module.exports.values()).copied().collect();
    let mut pass = Pass {
        read_again: inner,
        module,
        derivatives,
        out_of_range,
        open: Vec::new(),
        findings: Vec::new(),
    };
    wanted.keys().for_each(|id| pass.complete(*id));
    if pass.findings.is_empty() {
        then(&mut pass, &wanted);
    }
    let mut findings = pass.findings;
    let mut seen = FxHashSet::default();
    findings.retain(|finding| seen.insert(finding.origin));
    if findings.is_empty() {
        relink(module, roots);
    }
    findings
}

impl Pass<'_> {
    /// Writes every gradient that a function reaches, itself included.
    fn complete(&mut self, root: FuncId) {
        let reached = self.module.reachable([root]).into_iter().map(|function| function.id());
        let lacking: Vec<_> =
            reached.filter(|id| self.derivatives.wanted.contains_key(id)).collect();
        for id in lacking {
            let stub = self.module.function(id).clone();
            if self.open.contains(&id) {
                let name = stub.signature.source_name.clone();
                self.findings.push(Obstacle::RuleNeedsItself(name).at(stub.origin));
            } else if let Some(gradient) = self.derivatives.wanted.get(&id).cloned() {
                self.open.push(id);
                with_stack(|| self.write(&stub, &gradient));
                self.open.pop();
                self.derivatives.wanted.shift_remove(&id);
            }
        }
    }

    fn write(&mut self, stub: &Function, gradient: &Gradient) {
        let of = &self.module.function(gradient.of).signature;
        let (own, outputs) = stub.params.split_at(of.params.len());
        let (code, _) = Composer::reopen(stub);
        code.locate(stub.origin);
        let goal = Goal {
            of: gradient.of,
            varied: gradient.positions(of).into_iter().map(|position| own[position]).collect(),
            seed: rules::number(&code, &of.result, 1.0),
            outputs: outputs.iter().map(|output| code.local(*output)).collect(),
            is_call: true,
            is_read_again: self.read_again.contains(&stub.id()),
        };
        let body = self.derive(&code, goal);
        self.module.insert(compact(code, &body));
    }

    /// The function that takes a callee's arguments and the gradient of its result, and gives those
    /// of some parameters: one as it is, and several as a struct.
    fn pullback(&mut self, of: FuncId, varied: &[usize], is_read_again: bool) -> Arc<Signature> {
        let id = FuncId::generated(("pullback", of, varied, is_read_again));
        if !self.module.functions.contains_key(&id) {
            let source = self.module.function(of).clone();
            let Signature { name, params, result, .. } = &*source.signature;
            let fields =
                varied.iter().map(|at| Field::new(format!("d{at}"), params[*at].ty.clone()));
            let gives = match varied {
                [only] => params[*only].ty.clone(),
                _ => struct_type(format!("{name}_gradients"), fields.collect()),
            };
            let mut function = Function::new(id, format!("{name}_backwards"), gives, source.origin);
            let own = params
                .iter()
                .map(|it| function.add_param(it.name.clone(), it.ty.clone(), it.passing));
            let own: Vec<_> = own.collect();
            let code = Composer::over(function);
            code.locate(source.origin);
            let goal = Goal {
                of,
                varied: varied.iter().map(|at| own[*at]).collect(),
                seed: code.param("d", result.clone()),
                outputs: Vec::new(),
                is_call: false,
                is_read_again,
            };
            let body = with_stack(|| self.derive(&code, goal));
            self.module.insert(compact(code, &body));
        }
        self.module.function(id).signature.clone()
    }

    /// The body of a derived function. After a refusal it is any that has the right type.
    fn derive<'a>(&mut self, code: &'a Composer, goal: Goal<'a>) -> Block {
        let known = self.findings.len();
        let out_of_range = self.out_of_range;
        let derived = flatten(self, code, goal.of, Calls::SomeKept)
            .map(|flat| Sweep::new(self, code, &flat, &goal).function(&flat, &goal));
        match derived.filter(|_| self.findings.len() == known) {
            Some(derived) => derived.tidied(code, out_of_range),
            None => code.block(|| {
                let result = code.edit(|function| function.signature.result.clone());
                code.leave(Some(code.construct(result, [])));
            }),
        }
    }
}

/// Keeps what some roots call, each function after its callees, and tells callers the effects that
/// those now have.
fn relink(module: &mut Module, roots: Vec<FuncId>) {
    let order = module.reachable(roots);
    let mut functions: OrderedMap<FuncId, Arc<Function>> = OrderedMap::default();
    for function in order {
        let mut stale = FxHashMap::default();
        function.walk_exprs(&function.body, &mut |id, expr| {
            if let ExprKind::Call(callee, _) = &expr.kind
                && functions[&callee.id].signature != *callee
            {
                stale.insert(id, functions[&callee.id].signature.clone());
            }
        });
        let mut function = function.clone();
        if !stale.is_empty() {
            let function = Arc::make_mut(&mut function);
            for (id, current) in stale {
                if let ExprKind::Call(callee, _) = &mut function[id].kind {
                    *callee = current;
                }
            }
            function.refresh_effects();
        }
        functions.insert(function.id(), function);
    }
    module.functions = functions;
}
