//! The walk over the call graph, which also finds its cycles (Rule 8.4).

use std::borrow::Cow;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use typeshade_diagnostics::Origin;
use typeshade_ir::{
    Contents, Derivatives, FuncId, Function, Global, Local, LocalId, Name, OrderedMap, Role,
    StmtKind, walk_statements,
};

use super::roots::Roots;
use crate::Db;
use crate::check::{Checks, check, check_inferred};
use crate::faults::{CallFault, Found};
use crate::flow::check_flow;
use crate::infer::{infer, infer_uncached};
use crate::lower::{
    CallSite, Code, Differentiation, Lowered, Overrun, Summary, Unit, lower, lower_uncached,
};
use crate::resolve::qualified_name;
use crate::syntax::Decl;
use crate::typed::{Def, FunctionKind, Inferred, Instance, Learned, Outcome};

/// The most functions of a cycle that its message names.
const NAMED_IN_CYCLE: usize = 12;

#[derive(Clone, Copy, PartialEq)]
pub enum Progress {
    /// The walk is still inside it.
    Open,
    Done,
    /// Done, and only the host or a kernel function can call it.
    Kernel,
}

#[derive(Default)]
pub struct Walk<'db> {
    /// Each after its callees.
    pub functions: OrderedMap<FuncId, Arc<Function>>,
    pub globals: Vec<Arc<Global>>,
    pub derivatives: Derivatives,
    /// The authors' own derivatives. Each may call its function, so none counts as a callee.
    rules: Vec<Unit<'db>>,
    /// The declarations whose code was read.
    pub compiled: FxHashSet<Decl<'db>>,
    pub learned: Vec<Learned<'db>>,
    pub findings: Vec<Found>,
    pub has_unsound_unit: bool,
    pub units: FxHashMap<Unit<'db>, Progress>,
    exports: FxHashSet<FuncId>,
    /// The instances whose findings have been taken.
    reported: FxHashSet<Instance<'db>>,
    /// Units to check once everything that is emitted has been walked.
    unemitted: Vec<Unit<'db>>,
    /// The members of the reported cycles. Functions that all call each other are one fault.
    in_cycles: FxHashSet<Unit<'db>>,
}

/// A unit that the walk is inside.
struct Visit<'db> {
    unit: Unit<'db>,
    function: Option<&'db Arc<Function>>,
    calls: Cow<'db, [CallSite<'db>]>,
    calls_done: usize,
    calls_kernel: bool,
}

fn source_name<'db>(db: &'db dyn Db, unit: Unit<'db>) -> Name {
    code_name(db, unit.code(db))
}

fn code_name<'db>(db: &'db dyn Db, code: Code<'db>) -> Name {
    let (instance, function) = match code {
        Code::Typed(instance, function) => (instance, function),
        Code::Loop(_) => return "a callback".into(),
        Code::Gradient(gradient) => return format!("grad({})", code_name(db, gradient.of)).into(),
    };
    let kind =
        infer(db, instance).tree.functions.get(function.position()).map(|function| &function.kind);
    match (kind, instance.def(db), instance.owner(db)) {
        (Some(FunctionKind::Local { name, .. }), ..) => name.clone(),
        (Some(FunctionKind::Inline { .. }), ..) | (_, Def::New | Def::Initialise, None) => {
            "a callback".into()
        }
        (_, Def::Function(decl), _) => qualified_name(db, decl, '.'),
        (_, _, Some(owner)) => format!("new {}", owner.class.decl(db).name(db)).into(),
    }
}

/// Whether a function is a kernel function, or makes an array as one does.
fn needs_host(function: &Function) -> bool {
    let is_made = |(local, made): (LocalId, &Local)| {
        made.ty.contents().contains(Contents::UNSIZED) && !function.params.contains(&local)
    };
    let mut pushes = false;
    if function.signature.params.iter().any(|param| !param.ty.is_value()) {
        walk_statements(&function.body, &mut |stmt| {
            pushes |= matches!(stmt.kind, StmtKind::Push(..))
        });
    }
    function.is_kernel() || pushes || function.locals.iter().any(is_made)
}

impl<'db> Walk<'db> {
    /// Whether a host runs a function as it is, with no kernel function above it.
    fn is_shader_root(&self, function: &Function) -> bool {
        function.entry().is_some() || !function.is_kernel() && self.exports.contains(&function.id())
    }

    pub fn from_roots(db: &'db dyn Db, roots: &'db Roots<'db>) -> Self {
        let mut walk = Walk {
            unemitted: roots.checked.iter().copied().map(Unit::Plain).collect(),
            exports: roots.exports.iter().map(|(_, id)| *id).collect(),
            ..Walk::default()
        };
        walk.units.reserve(roots.emitted.len());
        walk.compiled.reserve(roots.emitted.len());
        walk.functions.reserve(roots.emitted.len());
        let mut path = Vec::new();
        roots.emitted.iter().for_each(|root| walk.visit(db, Unit::Plain(*root), &mut path));
        while let Some(rule) = walk.rules.pop_if(|_| !walk.derivatives.wanted.is_empty()) {
            walk.visit(db, rule, &mut path);
        }
        let emitted_functions = walk.functions.len();
        let emitted_globals = walk.globals.len();
        while let Some(unit) = walk.unemitted.pop().or_else(|| walk.rules.pop()) {
            walk.visit(db, unit, &mut path);
        }
        walk.functions.truncate(emitted_functions);
        walk.globals.truncate(emitted_globals);
        walk.derivatives.wanted.retain(|id, _| walk.functions.contains_key(id));
        walk.derivatives.rules.retain(|_, rule| walk.functions.contains_key(rule));
        walk
    }

    /// The first declaration that anything was learned of.
    pub fn first_learned(&self) -> Option<Origin> {
        self.learned.iter().find_map(|lesson| match lesson {
            Learned::Number(decl, ..) | Learned::Flows(decl, _) | Learned::Written(decl) => {
                Some(decl.origin())
            }
            Learned::Unreliable => None,
        })
    }

    fn enter(&mut self, db: &'db dyn Db, unit: Unit<'db>) -> Visit<'db> {
        let lowered = lower(db, unit);
        if lowered.summary == Summary::Recursive {
            // Salsa only knows that it is in a cycle.
            let fresh = lower_uncached(db, unit);
            self.has_unsound_unit = true;
            let calls = self.take_news(db, &fresh).into_owned().into();
            return Visit { unit, function: None, calls, calls_done: 0, calls_kernel: false };
        }
        if lowered.notes.is_some() {
            let flow = check_flow(db, unit);
            self.findings.extend_from_slice(&flow.findings);
            self.learned.extend_from_slice(&flow.learned);
        }
        self.has_unsound_unit |= !lowered.is_sound;
        let Derivatives { wanted, rules, stops } = &mut self.derivatives;
        match lowered.differentiation.as_deref() {
            Some(Differentiation::Gradient(of)) => _ = wanted.insert(unit.func_id(), of.clone()),
            Some(Differentiation::Rule(rule)) => {
                rules.insert(unit.func_id(), rule.func_id());
                self.rules.push(*rule);
            }
            Some(Differentiation::Stop) => stops.push(unit.func_id()),
            None => {}
        }
        Visit {
            unit,
            function: lowered.function.as_ref(),
            calls: self.take_news(db, lowered),
            calls_done: 0,
            calls_kernel: false,
        }
    }

    /// Takes what the stages found in a unit, and gives the calls to follow.
    fn take_news<'l>(
        &mut self,
        db: &'db dyn Db,
        lowered: &'l Lowered<'db>,
    ) -> Cow<'l, [CallSite<'db>]> {
        self.compiled.extend(lowered.text);
        self.globals.extend_from_slice(&lowered.globals);
        self.unemitted.extend_from_slice(&lowered.uncalled);
        self.findings.extend(lowered.overrun.map(|overrun| match overrun {
            Overrun::TooDeep(at) => Found::new(at, CallFault::EndlessSpecialisation),
            Overrun::TooMany(at) => Found::new(at, CallFault::TooManySpecialisations),
        }));
        let mut calls = Cow::Borrowed(&lowered.calls[..]);
        if let Some(instance) = lowered.reporting.filter(|instance| self.reported.insert(*instance))
        {
            match infer(db, instance) {
                inferred if inferred.outcome == Outcome::Recursive => {
                    let fresh = infer_uncached(db, instance);
                    self.take_findings(&fresh, &check_inferred(db, &fresh), &mut calls);
                }
                inferred => self.take_findings(inferred, check(db, instance), &mut calls),
            }
        }
        calls
    }

    fn take_findings(
        &mut self,
        inferred: &Inferred<'db>,
        checks: &Checks<'db>,
        calls: &mut Cow<'_, [CallSite<'db>]>,
    ) {
        self.compiled.extend(inferred.text);
        self.findings.extend(inferred.findings.iter().chain(&checks.findings).cloned());
        self.learned.extend(inferred.learned.iter().chain(&checks.learned));
        for failed in &inferred.failed_calls {
            calls
                .to_mut()
                .push(CallSite { callee: Unit::Plain(failed.callee), origin: failed.origin });
        }
    }

    /// `path` holds the units being walked.
    fn visit(&mut self, db: &'db dyn Db, root: Unit<'db>, path: &mut Vec<Visit<'db>>) {
        self.reach(db, root, path);
        while let Some(visit) = path.last_mut() {
            let Some(&call) = visit.calls.get(visit.calls_done) else {
                let needs_host = visit.calls_kernel
                    || visit.function.is_some_and(|function| needs_host(function));
                self.units
                    .insert(visit.unit, if needs_host { Progress::Kernel } else { Progress::Done });
                let with_role = |function: &Arc<Function>| match function.role {
                    Role::Plain if needs_host => Arc::new(Function {
                        role: Role::Kernel { workgroup_size: None },
                        ..Function::clone(function)
                    }),
                    _ => function.clone(),
                };
                self.functions
                    .extend(visit.function.map(|function| (function.id(), with_role(function))));
                path.pop();
                continue;
            };
            let caller = path.len() - 1;
            match self.reach(db, call.callee, path) {
                // The call is looked at again once its callee is done.
                None => continue,
                Some(Progress::Done) => {}
                Some(Progress::Open) => self.report_cycle(db, path, call),
                Some(Progress::Kernel)
                    if !path[caller]
                        .function
                        .is_some_and(|function| self.is_shader_root(function)) =>
                {
                    path[caller].calls_kernel = true;
                }
                Some(Progress::Kernel) => {
                    self.findings.push(Found::new(
                        call.origin,
                        CallFault::KernelCalled { name: source_name(db, call.callee) },
                    ));
                }
            }
            path[caller].calls_done += 1;
        }
    }

    /// How far the walk is with a unit. One that it has not met is entered.
    fn reach(
        &mut self,
        db: &'db dyn Db,
        unit: Unit<'db>,
        path: &mut Vec<Visit<'db>>,
    ) -> Option<Progress> {
        match self.units.entry(unit) {
            Entry::Occupied(seen) => Some(*seen.get()),
            Entry::Vacant(unseen) => {
                unseen.insert(Progress::Open);
                path.push(self.enter(db, unit));
                None
            }
        }
    }

    fn report_cycle(&mut self, db: &'db dyn Db, path: &[Visit<'db>], call: CallSite<'db>) {
        let cycle = path.iter().map(|visit| visit.unit).skip_while(|caller| *caller != call.callee);
        let is_new = cycle.clone().all(|member| !self.in_cycles.contains(&member));
        self.in_cycles.extend(cycle.clone());
        if is_new {
            let names = cycle
                .take(NAMED_IN_CYCLE)
                .chain([call.callee])
                .map(|member| source_name(db, member))
                .collect();
            self.findings.push(Found::new(call.origin, CallFault::Cycle { names }));
        }
    }
}
