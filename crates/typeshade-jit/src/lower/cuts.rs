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
/// The most calls that are inlined one inside another. WebAssembly's stack cannot be made to grow.
const DEPTH_LIMIT: Option<usize> = if cfg!(target_arch = "wasm32") { Some(32) } else { None };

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
        // The size and the depth of each function that is inlined.
        let mut inlined = FxHashMap::<_, (usize, usize)>::default();
        for (function, body) in bodies.iter().rev() {
            let Some(calls) = calls.get(&function.id()) else { continue };
            let inner = body.callees.iter().filter_map(|callee| inlined.get(callee));
            let size = body.expressions + inner.clone().map(|(size, _)| size).sum::<usize>();
            let depth = inner.map(|(_, depth)| depth + 1).max().unwrap_or(1);
            if size > limit
                || DEPTH_LIMIT.is_some_and(|limit| depth > limit)
                || (size > ALWAYS_INLINED && size * (calls - 1) > budget)
            {
                cuts.outlined.insert(function.id());
                cuts.shared.extend(&function.signature.effects.uses);
            } else {
                inlined.insert(function.id(), (size, depth));
            }
        }
        cuts
    }
}
