//! The queries over one instance.

use typeshade_ir::with_stack;

use super::frame::Frame;
use super::inference::Inference;
use crate::Db;
use crate::faults::CallFault;
use crate::infer::type_scope::TypeScope;
use crate::typed::{Budget, Def, Inferred, Instance, Outcome};

/// Types an instance. A call needs only its callee's header, unless that has no result type, so a
/// cycle through this query is recursion among such functions (Rule 8.4).
#[salsa::tracked(cycle_result = recursive_body)]
pub fn infer<'db>(db: &'db dyn Db, instance: Instance<'db>) -> Inferred<'db> {
    infer_uncached(db, instance)
}

/// As [`infer`], but for a member of a cycle it gives what can be typed outside the cycle.
pub fn infer_uncached<'db>(db: &'db dyn Db, instance: Instance<'db>) -> Inferred<'db> {
    let home = match (instance.def(db), instance.owner(db)) {
        (Def::Function(decl), _) => decl,
        (Def::New | Def::Initialise, owner) => {
            owner.expect("a constructor has a class").class.decl(db)
        }
    };
    with_stack(|| {
        let frame = Frame::new(db, TypeScope::of(db, home, Vec::new()), instance.owner(db));
        let mut inference = Inference::new(db, frame);
        inference.depth = instance.depth(db);
        let has_result = inference.instance(instance);
        let number = inference.solve();
        let outcome = if has_result { inference.outcome(number) } else { Outcome::Failed };
        if inference.answer.budget.runs_out() {
            inference.cx.report(home.origin(), CallFault::TooManySpecialisations);
        }
        let text = Some(inference.frame.types.decl);
        Inferred {
            tree: inference.tree,
            findings: inference.cx.findings,
            outcome,
            text,
            ..inference.answer
        }
    })
}

#[derive(PartialEq, salsa::SalsaValue)]
pub struct Offered {
    pub outcome: Outcome,
    pub budget: Budget,
}

/// The part of [`infer`] that callers read, so that an edit to a body stops here.
#[salsa::tracked(cycle_result = recursive_result)]
pub fn inferred_result<'db>(db: &'db dyn Db, instance: Instance<'db>) -> Offered {
    let inferred = infer(db, instance);
    Offered { outcome: inferred.outcome.clone(), budget: inferred.budget }
}

fn recursive_result<'db>(_: &'db dyn Db, _: salsa::Id, _: Instance<'db>) -> Offered {
    Offered { outcome: Outcome::Recursive, budget: Budget::default() }
}

fn recursive_body<'db>(_: &'db dyn Db, _: salsa::Id, _: Instance<'db>) -> Inferred<'db> {
    Inferred { outcome: Outcome::Recursive, ..Inferred::default() }
}
