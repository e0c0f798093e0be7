//! What one look at a function tells every later pass, so that most of them need not look again.

use std::sync::Arc;

use bitflags::bitflags;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use typeshade_ir::layout::Rules;
use typeshade_ir::*;

use crate::doubles::types::has_doubles;
use crate::references::Unpassable;
use crate::{composite_conditionals, evaluation_order, labelled_jumps, written_parameters};

bitflags! {
    /// What a function holds for the passes. Without its flag, a pass would change or find nothing.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Work: u16 {
        /// It writes a by-value parameter (Rule 8.8).
        const WRITTEN_PARAMETERS = 1;
        /// It has a `?:` that `select` cannot take (Rule 7.2).
        const COMPOSITE_CONDITIONALS = 1 << 1;
        /// It has a writing call or statements inside an expression (Rule 7.9).
        const EVALUATION_ORDER = 1 << 2;
        /// It has a jump that skips a statement (Rule 7.5).
        const LABELLED_JUMPS = 1 << 3;
        /// It is a kernel function (Rule 8.22).
        const KERNEL = 1 << 4;
        /// It or a callee takes a derivative, waits at a barrier or uses its subgroup (Rule 8.5).
        const UNIFORMITY = 1 << 5;
        /// It or a callee calls `console` (Rule 11.9).
        const CONSOLE = 1 << 6;
        /// It takes or names a texture or a sampler (Rule 11.23).
        const HANDLES = 1 << 7;
        /// It takes or passes a reference that WGSL cannot (Rule 8.10).
        const PLACES = 1 << 8;
        /// It holds an `f64` (Rule 4.4).
        const DOUBLES = 1 << 9;
        /// It divides or shifts integers, which GLSL guards (Rule 11.5).
        const GUARDS = 1 << 10;
        /// It is large enough to be measured against a browser's limits (Rule 12.6).
        const NEAR_LIMITS = 1 << 11;
        /// It holds a lane of fewer than 32 bits (Rule 4.9).
        const NARROW = 1 << 12;
    }
}

/// With fewer expressions, no `switch` has too many labels and no constructor too many operands.
const FEW_EXPRESSIONS: usize = 1000;
/// With fewer bytes in all its locals, no variable is too large and no struct has too many fields.
const FEW_BYTES: u64 = 4000;
/// Types of fewer levels stay within the limit, although emulating doubles adds some.
const FEW_LEVELS: u32 = 10;
/// Parameters stay within their limit up to here, and specialising looks at those that it adds.
const FEW_PARAMETERS: usize = 200;

/// The summary of one function.
#[derive(Clone, Debug)]
pub struct Summary {
    /// What it holds for the passes.
    pub work: Work,
    /// What it calls, in no order. Calls that no statement reaches may be among them.
    pub(crate) callees: SmallVec<[FuncId; 4]>,
}

#[inline]
fn work_of_type(ty: &Type) -> Work {
    match ty {
        Type::Texture(_) | Type::Sampler { .. } => Work::HANDLES,
        _ => {
            let mut work = Work::empty();
            work.set(Work::DOUBLES, has_doubles(ty));
            work.set(Work::NARROW, ty.has_narrow());
            work
        }
    }
}

#[inline]
fn work_of_operator(op: BinaryOp, result: &Type) -> Work {
    let is_guarded = op.is_shift() || matches!(op, BinaryOp::Divide | BinaryOp::Remainder);
    match is_guarded && result.scalar().is_some_and(Scalar::is_integer) {
        true => Work::GUARDS,
        false => Work::empty(),
    }
}

fn work_of_declarations(function: &Function) -> Work {
    let signature = &*function.signature;
    let effects = signature.effects.flags;
    let mut work = Work::empty();
    work.set(Work::WRITTEN_PARAMETERS, written_parameters::written(function).next().is_some());
    work.set(Work::KERNEL, function.is_kernel());
    work.set(
        Work::UNIFORMITY,
        effects.intersects(Effect::BARRIER | Effect::DERIVATIVES | Effect::SUBGROUP),
    );
    work.set(Work::CONSOLE, effects.contains(Effect::LOGS));
    work.set(Work::PLACES, Unpassable::References.is_template(signature));

    let mut bytes = 0;
    let mut levels = 0;
    for ty in function.locals.values().map(|local| &local.ty).chain([&signature.result]) {
        work |= work_of_type(ty);
        bytes += u64::from(ty.layout(Rules::Storage).size);
        levels = ty.depth().max(levels);
    }
    let is_small = function.exprs.len() < FEW_EXPRESSIONS
        && function.params.len() < FEW_PARAMETERS
        && bytes < FEW_BYTES
        && levels < FEW_LEVELS;
    work.set(Work::NEAR_LIMITS, !is_small);
    work
}

impl Summary {
    /// Looks at each expression and statement once.
    pub fn of(function: &Function) -> Summary {
        let mut work = work_of_declarations(function);
        let mut callees = SmallVec::new();
        let mut writing = 0;
        for expr in function.exprs.values() {
            work |= work_of_type(&expr.ty);
            writing += usize::from(expr.kind.is_writing());
            match &expr.kind {
                ExprKind::Binary(op, ..) => work |= work_of_operator(*op, &expr.ty),
                ExprKind::Call(callee, _) => {
                    callees.push(callee.id);
                    if Unpassable::References.is_awkward_call(function, expr) {
                        work |= Work::PLACES;
                    }
                }
                _ if composite_conditionals::is_composite(expr) => {
                    work |= Work::COMPOSITE_CONDITIONALS;
                }
                _ => {}
            }
        }
        let mut settled = 0;
        walk_statements(&function.body, &mut |stmt| {
            settled += usize::from(writing > 0 && evaluation_order::is_lone_call(function, stmt));
            if labelled_jumps::skips(stmt) {
                work |= Work::LABELLED_JUMPS;
            } else if let StmtKind::Assign(place, Some(op), _) = stmt.kind {
                work |= work_of_operator(op, &function[place].ty);
            }
        });
        work.set(Work::EVALUATION_ORDER, settled < writing);
        callees.sort_unstable();
        callees.dedup();
        Summary { work, callees }
    }
}

/// A module with the summary of each of its functions.
#[derive(Debug, Default)]
pub struct Summarised {
    module: Arc<Module>,
    /// In the order of the module's functions.
    summaries: Vec<Summary>,
    work: Work,
}

impl Summarised {
    /// Sums up every function of a module.
    pub fn new(module: &Module) -> Summarised {
        let summaries = module.functions.values().map(|function| Summary::of(function)).collect();
        Summarised::from_parts(Arc::new(module.clone()), summaries)
    }

    pub(crate) fn from_parts(module: Arc<Module>, summaries: Vec<Summary>) -> Summarised {
        let work = summaries.iter().map(|summary| summary.work).collect();
        Summarised { module, summaries, work }
    }

    /// The module.
    pub fn module(&self) -> &Arc<Module> {
        &self.module
    }

    /// What any of its functions holds.
    pub fn work(&self) -> Work {
        self.work
    }

    pub(crate) fn summaries(&self) -> &[Summary] {
        &self.summaries
    }

    /// The summary of a function, if it is the very one that the module holds.
    pub fn summary(&self, id: FuncId, function: &Arc<Function>) -> Option<&Summary> {
        let (position, _, own) = self.module.functions.get_full(&id)?;
        Arc::ptr_eq(own, function).then(|| &self.summaries[position])
    }

    /// The positions of the functions that hold some of the given work.
    pub(crate) fn positions_with(&self, work: Work) -> impl Iterator<Item = usize> {
        let candidates = if self.work.intersects(work) { &self.summaries[..] } else { &[] };
        (0..candidates.len()).filter(move |at| candidates[*at].work.intersects(work))
    }

    /// The given positions and those of all that their functions may call, in rising order.
    pub(crate) fn reach(&self, roots: impl IntoIterator<Item = usize>) -> Vec<usize> {
        let mut reached: Vec<_> = roots.into_iter().collect();
        let mut seen: FxHashSet<_> = reached.iter().copied().collect();
        let mut next = 0;
        while let Some(&caller) = reached.get(next) {
            let callees = self.summaries[caller].callees.iter();
            let positions = callees.filter_map(|id| self.module.functions.get_index_of(id));
            reached.extend(positions.filter(|position| seen.insert(*position)));
            next += 1;
        }
        reached.sort_unstable();
        reached
    }
}
