//! How the iterations of a loop are spread over a GPU. No choice here changes a result.

use rustc_hash::FxHashMap;
use typeshade_ir::layout::Rules;
use typeshade_ir::*;

use super::interleave;
use super::request::{BLOCK, Form};
use crate::Bound;
use crate::kernel::{Survey, Use, Variable};

/// The invocations in a workgroup that every WebGPU device allows.
const LANES: u32 = 256;
/// The bytes of workgroup memory that every WebGPU device has.
const WORKGROUP_BYTES: u32 = 16384;
/// The trips that a loop is assumed to make.
const ASSUMED_TRIPS: f64 = 64.0;
/// An iteration with more operations than this hides the latency of its own loads.
const LIGHT: f64 = 100.0;
/// A function with fewer expressions than this can be written out dozens of times.
const SHORT: usize = 80;
/// With fewer iterations than this, a large GPU has an idle lane for each.
const PLENTY: u32 = 1 << 20;

/// A guess at the work of one call of a function.
#[derive(Clone, Copy, Debug)]
pub struct Cost {
    /// Its operations, with those of its callees.
    pub operations: f64,
    /// Whether it is short, with a loop that several iterations can share.
    shares_loop: bool,
}

/// Guesses the work of one call of a function.
pub fn cost_of(module: &Module, function: FuncId) -> Cost {
    fn block(function: &Function, body: &[Stmt], known: &FxHashMap<FuncId, f64>) -> f64 {
        let cost = |stmt: &Stmt| {
            let mut cost = 0.0;
            stmt.kind.for_each_expr(|id| {
                function.walk_expr(*id, &mut |_, expr| {
                    cost += match &expr.kind {
                        ExprKind::Literal(_) | ExprKind::Local(_) | ExprKind::Global(_) => 0.0,
                        ExprKind::Call(callee, _) => known.get(&callee.id).copied().unwrap_or(1.0),
                        ExprKind::Builtin(builtin, _) if Bound::of(*builtin) != Bound::Exact => {
                            12.0
                        }
                        _ => 1.0,
                    }
                });
            });
            stmt.kind.for_each_block(|inner| cost += with_stack(|| block(function, inner, known)));
            if matches!(stmt.kind, StmtKind::Loop(_)) { cost * ASSUMED_TRIPS } else { cost }
        };
        body.iter().map(cost).sum()
    }
    let mut known = FxHashMap::default();
    for callee in module.reachable([function]) {
        known.insert(callee.id(), block(callee, &callee.body, &known).min(1e9));
    }
    let body = module.function(function);
    let shares_loop = body.exprs.len() < SHORT && interleave::merges_a_loop(body);
    Cost { operations: known[&function].max(1.0), shares_loop }
}

/// The unsized arrays of atomics that an iteration only combines into, each with its one operator.
pub fn privatisable(iteration: &Function) -> Vec<(GlobalId, Combine)> {
    let accesses = Survey::of_block(iteration, &iteration.body).accesses;
    let mut found = Vec::new();
    for access in &accesses {
        let (Variable::Global(id), Use::Atomic(combine)) = (access.variable, access.kind) else {
            continue;
        };
        let array =
            access.place.and_then(|place| iteration.base(place)).map(|array| &iteration[array]);
        let flat = array.is_some_and(|array| {
            matches!(array.kind, ExprKind::Global(_)) && array.ty.part_count().is_none()
        });
        let mut uses = accesses.iter().filter(|other| other.variable == access.variable);
        if flat
            && !found.contains(&(id, combine))
            && uses.all(|other| [access.kind, Use::Measure].contains(&other.kind))
        {
            found.push((id, combine));
        }
    }
    found
}

impl Form {
    /// For so many iterations of a loop. `lanes` is what `@workgroup_size` asks for, and `scattered`
    /// gives the length of each array that is [`privatisable`].
    pub fn for_loop(
        iteration: &Signature,
        cost: Cost,
        count: u32,
        combines: Vec<Combine>,
        lanes: Option<u32>,
        scattered: &[(GlobalId, u32)],
    ) -> Form {
        let unroll = cost.operations < LIGHT && count >= PLENTY;
        if !combines.is_empty() {
            let sizes = iteration.params[1..].iter().map(|param| param.ty.layout(Rules::Storage));
            let size: u32 = sizes.map(|layout| layout.size + 2 * (layout.align - 4)).sum();
            // Half the memory is for the later levels, and a little of each half is padding.
            let room = WORKGROUP_BYTES / (3 * size);
            let lanes = 1 << room.clamp(16, LANES).ilog2();
            let unrolled = (BLOCK / lanes).max(if unroll { 8 } else { 1 });
            let rounds = if unroll && count >= 8 * PLENTY {
                1 << (room / lanes).clamp(1, 4).ilog2()
            } else {
                1
            };
            return Form::Tree { lanes, unrolled, rounds, combines };
        }
        let mut room = WORKGROUP_BYTES / 4;
        let fits = |&(array, length): &(GlobalId, u32)| {
            let length = length.checked_next_power_of_two().filter(|_| length > 0)?;
            room = room.checked_sub(length)?;
            Some((array, length))
        };
        let private: Vec<_> = scattered.iter().filter(|_| unroll).filter_map(fits).collect();
        let rounds =
            if private.is_empty() { 1 } else { (count / PLENTY).clamp(4, 64).next_power_of_two() };
        let lanes = lanes.unwrap_or(if unroll { LANES } else { 64 });
        Form::Rows { lanes, unrolled: if unroll { 4 } else { 1 }, rounds, private }
    }

    /// For a nest with these trips along x, y and z. It is `unchecked` if it can neither trap nor log.
    pub fn for_grid(
        cost: Cost,
        [width, height, depth]: [u32; 3],
        lanes: Option<u32>,
        unchecked: bool,
    ) -> Form {
        let plenty = u64::from(width) * u64::from(height) * u64::from(depth) >= PLENTY.into();
        if plenty && unchecked && cost.shares_loop && lanes.is_none() && width.min(height) >= 512 {
            return Form::Grid { lanes: [16, 16], unrolled: [8, 8] };
        }
        let rows = if cost.operations < LIGHT && plenty && height >= 16 { 4 } else { 1 };
        let unrolled = [1, rows];
        let lanes = lanes.map(|lanes| [lanes, 1]).unwrap_or(match (width, height / rows) {
            (..=4, _) => [4, 32],
            (..=16, _) => [16, 8],
            (_, ..4) => [128, 1],
            _ => [64, 4],
        });
        Form::Grid { lanes, unrolled }
    }
}
