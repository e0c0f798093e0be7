//! The walk over the call graph, which also finds its cycles (Rule 8.4).

use std::collections::hash_map::Entry;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use typeshade_diagnostics::{Code, Finding, Origin};
use typeshade_ir::{FuncId, Function, Global, OrderedMap};

use super::roots::Roots;
use crate::Db;
use crate::facts::Demands;
use crate::instance::{CallSite, Def, Inferred, Instance, Summary, infer};
use crate::scope::qualified_name;
use crate::syntax::Decl;

#[derive(Default)]
pub struct Walk<'db> {
    /// Each after its callees.
    pub functions: OrderedMap<FuncId, Arc<Function>>,
    pub globals: Vec<Arc<Global>>,
    /// The declarations whose code was read.
    pub compiled: FxHashSet<Decl<'db>>,
    pub learned: Vec<(Decl<'db>, Demands)>,
    pub findings: Vec<Finding>,
    pub failed: bool,
    /// For each instance met, whether the walk is still inside it.
    pub open: FxHashMap<Instance<'db>, bool>,
    /// Instances to check once everything that is emitted has been walked.
    unemitted: Vec<Instance<'db>>,
    constants: crate::infer::ConstantUses,
    /// The caller and callee of each reported cycle, so that a second such call adds nothing.
    closing_calls: FxHashSet<(Instance<'db>, Instance<'db>)>,
}

/// An instance's result: salsa's, or a fresh one if salsa only knows that it is in a cycle.
#[derive(Clone)]
enum Body<'db> {
    Cached(&'db Inferred<'db>),
    Cyclic(Rc<Inferred<'db>>),
}

impl<'db> std::ops::Deref for Body<'db> {
    type Target = Inferred<'db>;

    fn deref(&self) -> &Inferred<'db> {
        match self {
            Body::Cached(inferred) => inferred,
            Body::Cyclic(inferred) => inferred,
        }
    }
}

fn source_name<'db>(db: &'db dyn Db, instance: Instance<'db>) -> String {
    match (instance.def(db), instance.owner(db)) {
        (Def::Function(decl), _) => qualified_name(db, decl, '.').to_string(),
        (Def::Closure(decl, closure), _) if !decl.body(db).closures[closure].name.is_empty() => {
            decl.body(db).closures[closure].name.to_string()
        }
        (Def::New | Def::Initialise, Some(owner)) => {
            format!("new {}", owner.class.decl(db).name(db))
        }
        _ => "a callback".to_owned(),
    }
}

impl<'db> Walk<'db> {
    pub fn from_roots(db: &'db dyn Db, roots: &'db Roots<'db>) -> Self {
        let mut walk = Walk { unemitted: roots.checked.clone(), ..Walk::default() };
        walk.open.reserve(roots.emitted.len());
        walk.compiled.reserve(roots.emitted.len());
        walk.functions.reserve(roots.emitted.len());
        let mut path = Vec::new();
        roots.emitted.iter().for_each(|root| walk.visit(db, *root, &mut path));
        let (functions, globals) = (walk.functions.len(), walk.globals.len());
        while let Some(instance) = walk.unemitted.pop() {
            walk.visit(db, instance, &mut path);
        }
        walk.functions.truncate(functions);
        walk.globals.truncate(globals);
        walk.check_quotients();
        walk
    }

    fn enter(&mut self, db: &'db dyn Db, instance: Instance<'db>) -> Body<'db> {
        let body = match infer(db, instance) {
            inferred if inferred.summary == Summary::Recursive => {
                Body::Cyclic(Rc::new(crate::infer::instance(db, instance)))
            }
            inferred => Body::Cached(inferred),
        };
        self.compiled.extend(body.text);
        self.findings.extend_from_slice(&body.findings);
        self.learned.extend_from_slice(&body.learned);
        self.globals.extend_from_slice(&body.globals);
        self.constants.as_integer.extend_from_slice(&body.constants.as_integer);
        self.constants.divided.extend_from_slice(&body.constants.divided);
        self.unemitted.extend_from_slice(&body.uncalled);
        body
    }

    /// `path` holds the instances being walked, each with the number of its calls that are done.
    fn visit(
        &mut self,
        db: &'db dyn Db,
        root: Instance<'db>,
        path: &mut Vec<(Instance<'db>, Body<'db>, usize)>,
    ) {
        let mut next = Some(CallSite(root, Origin::GENERATED));
        loop {
            if let Some(CallSite(instance, at)) = next {
                match self.open.entry(instance) {
                    Entry::Vacant(unseen) => {
                        unseen.insert(true);
                        path.push((instance, self.enter(db, instance), 0));
                    }
                    Entry::Occupied(seen) if *seen.get() => {
                        if !self.closing_calls.insert((path[path.len() - 1].0, instance)) {
                            next = None;
                            continue;
                        }
                        let cycle = path
                            .iter()
                            .map(|(caller, ..)| *caller)
                            .skip_while(|caller| *caller != instance);
                        self.report_cycle(
                            cycle
                                .take(12)
                                .chain([instance])
                                .map(|member| source_name(db, member))
                                .collect(),
                            at,
                        );
                    }
                    Entry::Occupied(_) => {}
                }
            }
            let Some((instance, body, done)) = path.last_mut() else { return };
            next = body.calls.get(*done).copied();
            *done += 1;
            if next.is_none() {
                self.open.insert(*instance, false);
                match &body.function {
                    Some(function) if matches!(body, Body::Cached(_)) => {
                        _ = self.functions.insert(function.id(), function.clone())
                    }
                    _ => self.failed = true,
                }
                path.pop();
            }
        }
    }

    fn check_quotients(&mut self) {
        if self.constants.divided.is_empty() {
            return;
        }
        let integers: FxHashSet<_> = self.constants.as_integer.iter().collect();
        for [_, at] in
            self.constants.divided.iter().filter(|[constant, _]| integers.contains(constant))
        {
            self.findings.push(Finding::error(
                Code::TypeMismatch,
                *at,
                "the division leaves a remainder, and another use makes its constant an integer",
                "annotate the constant to truncate, or write `f32(n) / ...`",
            ));
        }
    }

    fn report_cycle(&mut self, names: Vec<String>, at: Origin) {
        let message =
            format!("the call closes a cycle, {}, but a GPU has no call stack", names.join(" → "));
        self.findings.push(Finding::error(
            Code::Recursion,
            at,
            message,
            "rewrite the recursion as a loop",
        ));
    }
}
