//! Which functions get units of their own, so that code grows no faster than its source.

use rustc_hash::{FxHashMap, FxHashSet};
use typeshade_ir::*;

/// The most expressions that inlining may copy, over a whole job.
const COPY_BUDGET: usize = 40_000;
/// However many functions share that budget, each may have so many expressions copied.
const LEAST_COPIES: usize = 60;
/// A function of so few expressions costs less than a call of it.
const ALWAYS_INLINED: usize = 40;
/// The most expressions that are inlined at once, since Cranelift slows down on huge functions.
const INLINE_LIMIT: usize = 4_000;
/// A job of more expressions takes long enough to compile that an edit should redo little of it.
const LARGE_JOB: usize = 4 * INLINE_LIMIT;
/// The limit within such a job. A call still costs only a few percent of a unit of this size.
const LARGE_JOB_INLINE_LIMIT: usize = 300;

pub(crate) struct Cuts {
    pub outlined: FxHashSet<FuncId>,
    /// The globals that those reach, which must live in memory.
    pub shared: GlobalSet,
}

#[derive(Default)]
struct Body {
    callees: Vec<FuncId>,
    expressions: usize,
}

impl Body {
    fn of(function: &Function) -> Body {
        let mut body = Body::default();
        function.walk_exprs(&function.body, &mut |_, expr| {
            body.expressions += 1;
            if let ExprKind::Call(callee, _) = &expr.kind {
                body.callees.push(callee.id);
            }
        });
        body
    }
}

impl Cuts {
    pub fn of(module: &Module, root: &Function) -> Cuts {
        let mut calls = FxHashMap::<_, usize>::default();
        let mut bodies = Vec::new();
        // Callers come after their callees.
        for (id, function) in module.functions.iter().rev() {
            if *id == root.id() || calls.contains_key(id) {
                let body = Body::of(function);
                body.callees.iter().for_each(|callee| *calls.entry(*callee).or_default() += 1);
                bodies.push((function, body));
            }
        }
        let total: usize = bodies.iter().map(|(_, body)| body.expressions).sum();
        let limit = if total > LARGE_JOB { LARGE_JOB_INLINE_LIMIT } else { INLINE_LIMIT };
        let budget = (COPY_BUDGET / bodies.len()).clamp(LEAST_COPIES, INLINE_LIMIT);

        let mut cuts = Cuts { outlined: FxHashSet::default(), shared: GlobalSet::default() };
        let mut inlined_sizes = FxHashMap::default();
        for (function, body) in bodies.iter().rev() {
            let Some(calls) = calls.get(&function.id()) else { continue };
            let inner = body.callees.iter().filter_map(|callee| inlined_sizes.get(callee));
            let size = body.expressions + inner.sum::<usize>();
            if size > limit || (size > ALWAYS_INLINED && size * (calls - 1) > budget) {
                cuts.outlined.insert(function.id());
                cuts.shared.extend(&function.signature.effects.uses);
            } else {
                inlined_sizes.insert(function.id(), size);
            }
        }
        cuts
    }
}
