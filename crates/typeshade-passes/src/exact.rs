//! Rule 11.24: each operation on `f32` becomes a call that gives the oracle's bits on any driver.

mod flatten;
mod machine;
mod wide;

use std::sync::Arc;

use rustc_hash::FxHashMap;
use typeshade_ir::*;

use self::machine::{Expansions, LIBRARY};
use crate::doubles::{load_guard, provide_guard};
use crate::draft::Draft;
use crate::instance::{Instance, Operation};
use crate::relink::{self, Relink};
use crate::stage::{Ask, Rewritten, Stage};

/// What exact code may rely on. As a stage, it makes one function exact (Rule 11.24).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Exact {
    /// Whether the device's `fma` is known to round once, and its reciprocals and inverse roots to be
    /// near enough for one step of that to correct them.
    pub fuses: bool,
}

fn has_floats(ty: &Type) -> bool {
    ty.scalar() == Some(Scalar::F32)
}

/// The operation of an expression, if drivers may differ on it.
fn instance(function: &Function, id: ExprId) -> Option<Instance> {
    let instance = Instance::of(function, id, has_floats)?;
    // The passes for doubles and for narrow lanes convert those exactly.
    let is_plain = |ty: &Type| !ty.has_narrow() && !ty.contents().contains(Contents::F64);
    let computes = match instance.operation {
        Operation::Builtin(Builtin::Select | Builtin::Bitcast | Builtin::Transpose) => false,
        Operation::Unary(_) | Operation::Binary(_) | Operation::Builtin(_) => true,
        Operation::Convert => instance.operands[0] != instance.result,
        Operation::Construct | Operation::Swizzle(_) | Operation::Lane | Operation::Choose => false,
    };
    (computes && instance.operands.iter().chain([&instance.result]).all(is_plain))
        .then_some(instance)
}

impl Stage for Exact {
    type Output = Arc<Rewritten>;

    fn run(&self, source: &Arc<Function>) -> Arc<Rewritten> {
        let mut function = Function::clone(source);
        let mut body = std::mem::take(&mut function.body);
        walk_statements_mut(&mut body, &mut |stmt| {
            if let StmtKind::Assign(place, op, value) = &mut stmt.kind
                && let Some(op) = op.take_if(|_| has_floats(&function[*place].ty))
            {
                let old = function.duplicate(*place);
                *value = function.binary(op, old, *value);
            }
        });
        function.body = body;
        let mut found = Vec::new();
        function
            .walk_unlogged(&mut |id, _| found.extend(instance(&function, id).map(|it| (id, it))));
        if found.is_empty() {
            return Arc::new(Rewritten { function: source.clone(), helpers: Vec::new() });
        }
        let expansions = Expansions::new(self.fuses);
        let mut callees = FxHashMap::default();
        let mut guard = None;
        for (id, instance) in found {
            let callee = callees.entry(instance).or_insert_with_key(|it| expansions.of(it));
            let mut args = Args::new();
            function[id].kind.for_each_operand(|operand| args.push(*operand));
            if callee.params.len() > args.len() {
                let guard =
                    *guard.get_or_insert_with(|| function.temporary("guard", Type::U32, false));
                args.push(function.local(guard, function[id].origin));
            }
            function[id].kind = ExprKind::Call(callee.clone(), args);
        }
        load_guard(&mut function, guard);
        function.refresh_effects();
        Arc::new(Rewritten { function: Arc::new(function), helpers: expansions.finish() })
    }
}

pub(crate) fn run(
    draft: &mut Draft<'_>,
    exact: Option<Exact>,
    stages: &mut (impl Ask<Exact> + Ask<Relink>),
) {
    let Some(exact) = exact else { return };
    let mut helpers = Vec::new();
    for function in Vec::from_iter(draft.module.functions.values().cloned()) {
        let rewritten = stages.ask(&exact, &function);
        draft.replace(&rewritten.function);
        helpers.extend_from_slice(&rewritten.helpers);
    }
    draft.prepend(helpers);
    let exprs = draft.module.functions.values().flat_map(|function| function.exprs.values());
    let called = Vec::from_iter(exprs.filter_map(|expr| match &expr.kind {
        ExprKind::Call(callee, _) => Some(callee.id),
        _ => None,
    }));
    let routines = called.iter().copied().filter(|id| LIBRARY.functions.contains_key(id));
    draft.prepend(LIBRARY.reachable(routines).into_iter().cloned());
    if called.contains(&crate::doubles::guard().id) {
        provide_guard(draft);
    }
    relink::run(draft, stages);
}
