//! Guesses at how long a GPU takes over an iteration, in operations of one lane.

use rustc_hash::FxHashMap;
use typeshade_ir::layout::Rules;
use typeshade_ir::*;

use super::facts::{Along, Facts};
use crate::Bound;

/// The trips that a loop is assumed to make.
const ASSUMED_TRIPS: f64 = 64.0;
/// The lanes that issue one load together.
pub(super) const WARP: u32 = 32;
/// The bytes of a cache line, and what it costs each lane of a warp to touch one.
const LINE_BYTES: f64 = 128.0;
const LINE: f64 = 4.0;

/// The operations of each function that one calls.
pub(super) struct Costs(FxHashMap<FuncId, f64>);

impl Costs {
    pub fn new(module: &Module, caller: FuncId) -> Costs {
        let mut costs = Costs(FxHashMap::default());
        for callee in module.reachable([caller]).into_iter().filter(|it| it.id() != caller) {
            let trips = |repeat: &Loop| {
                Some(crate::kernel::Counted::of(callee, repeat)?.trips(callee)?.count)
            };
            let cost = costs.block(callee, &callee.body, &trips);
            costs.0.insert(callee.id(), cost.min(1e9));
        }
        costs
    }

    pub fn of_call(&self, facts: &Facts<'_>) -> f64 {
        self.of_block(facts, &facts.function.body).max(1.0)
    }

    pub fn of_block(&self, facts: &Facts<'_>, block: &[Stmt]) -> f64 {
        self.block(facts.function, block, &|repeat| facts.trips(repeat))
    }

    pub fn of_expr(&self, function: &Function, id: ExprId) -> f64 {
        let mut cost = 0.0;
        function.walk_expr(id, &mut |_, expr| {
            cost += match &expr.kind {
                ExprKind::Literal(_) | ExprKind::Local(_) | ExprKind::Global(_) => 0.0,
                ExprKind::Call(callee, _) => self.0.get(&callee.id).copied().unwrap_or(1.0),
                ExprKind::Builtin(builtin, _) if Bound::of(*builtin) != Bound::Exact => 12.0,
                _ => 1.0,
            }
        });
        cost
    }

    fn block(
        &self,
        function: &Function,
        block: &[Stmt],
        trips: &dyn Fn(&Loop) -> Option<u32>,
    ) -> f64 {
        let cost = |stmt: &Stmt| {
            let mut cost = f64::from(matches!(stmt.kind, StmtKind::Assign(_, Some(_), _)));
            stmt.kind.for_each_expr(|id| cost += self.of_expr(function, *id));
            stmt.kind.for_each_block(|it| cost += with_stack(|| self.block(function, it, trips)));
            match &stmt.kind {
                StmtKind::Loop(repeat) => cost * trips(repeat).map_or(ASSUMED_TRIPS, f64::from),
                _ => cost,
            }
        };
        block.iter().map(cost).sum()
    }
}

/// The element of a storage array that an expression is, as the array and the index.
pub(super) fn element_of(function: &Function, id: ExprId) -> Option<(&Global, ExprId)> {
    let ExprKind::Index(base, index) = function[id].kind else { return None };
    match &function[base].kind {
        ExprKind::Global(array) if array.kind == GlobalKind::Storage => Some((array, index)),
        _ => None,
    }
}

/// What the loads and stores of some statements cost, if a warp covers so many steps of each direction.
pub(super) fn traffic(facts: &Facts<'_>, block: &[Stmt], warp: [(Along, u32); 2]) -> f64 {
    let function = facts.function;
    let of_expr = |id: ExprId| {
        let mut cost = 0.0;
        function.walk_expr(id, &mut |id, _| {
            let Some((array, index)) = element_of(function, id) else { return };
            let size = f64::from(array.ty.stride(Rules::Storage));
            let lines = warp.map(|(along, steps)| {
                let steps = f64::from(steps);
                let bytes = |stride: i64| steps * stride.unsigned_abs() as f64 * size;
                let stride = facts.of(index).stride(along);
                stride.map_or(steps, |stride| (bytes(stride) / LINE_BYTES).clamp(1.0, steps))
            });
            cost += LINE * lines[0] * lines[1];
        });
        cost
    };
    let cost = |stmt: &Stmt| {
        let mut cost = 0.0;
        stmt.kind.for_each_expr(|id| cost += of_expr(*id));
        stmt.kind.for_each_block(|inner| cost += with_stack(|| traffic(facts, inner, warp)));
        match &stmt.kind {
            StmtKind::Loop(repeat) => cost * facts.trips(repeat).map_or(ASSUMED_TRIPS, f64::from),
            _ => cost,
        }
    };
    block.iter().map(cost).sum()
}
