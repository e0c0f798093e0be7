//! Rule 11.21 on the GPU: an index out of range is noted, and reported as the CPU's trap.
//!
//! A shader cannot stop, so an invocation keeps its first fault in a variable and runs on, which
//! WGSL makes safe. From then on it logs nothing, and leaves the loops that might not end.
//!
//! On the CPU a trap ends its workgroup at the next barrier. So in an entry with barriers, only the
//! fault that a workgroup meets first counts, and nothing is logged after the barrier that follows.

use std::sync::{Arc, LazyLock};

use rustc_hash::FxHashSet;
use typeshade_diagnostics::Location;
use typeshade_ir::*;

use super::call_paths;
use super::request::{Form, Request, is_slab};
use crate::compose::{self, Composer, Term, struct_type};
use crate::kernel::is_short;
use crate::{Target, core_type_inference, edit};

/// The reports that the buffer keeps. Only an iteration that is the first so far makes one.
const RECORDS: u32 = 255;

/// The size of the buffer of faults.
pub const FAULT_WORDS: usize = 4 + 8 * RECORDS as usize;

/// The most invocations in a workgroup of any device.
const WORKGROUP_INVOCATIONS: u32 = 1 << 11;

/// The trips after which invocations that must stay together look for a fault.
const PATIENCE: u32 = 1 << 10;

const RECORD: Type = Type::Vector(4, Scalar::U32);

/// The running invocation's first fault: its site from 1 with its calls, the index, the length and the iteration.
/// In the buffer, the id of an entry's invocation follows each.
static FAULT: LazyLock<Arc<Global>> =
    LazyLock::new(|| Global::generated("_fault", RECORD, GlobalKind::Private(None)));

/// The id of the running invocation of an entry.
static INVOCATION: LazyLock<Arc<Global>> =
    LazyLock::new(|| Global::generated("_invocation", RECORD, GlobalKind::Private(None)));

/// When the CPU would be running this invocation: by the barriers passed, then by its local index.
static TURN: LazyLock<Arc<Global>> =
    LazyLock::new(|| Global::generated("_turn", Type::U32, GlobalKind::Private(None)));

/// The complement of the earliest turn in which an invocation of the workgroup had a fault.
static FIRST_TURN: LazyLock<Arc<Global>> = LazyLock::new(|| {
    let kind = GlobalKind::Workgroup { length: None };
    Global::generated("_first_turn", Type::Atomic(Scalar::U32), kind)
});

/// A copy of [`FIRST_TURN`] that a workgroup can load as one.
static SHARED_TURN: LazyLock<Arc<Global>> = LazyLock::new(|| {
    Global::generated("_shared_turn", Type::U32, GlobalKind::Workgroup { length: None })
});

/// The number of the running iteration, or of an entry's invocation in z, y, x order.
pub(super) static ITERATION: LazyLock<Arc<Global>> =
    LazyLock::new(|| Global::generated("_iteration", Type::U32, GlobalKind::Private(None)));

pub(super) static BUFFER: LazyLock<Arc<Global>> = LazyLock::new(|| {
    let counters = ["first", "reports", "cut_short", "zero"]
        .map(|name| Field::new(name, Type::Atomic(Scalar::U32)));
    let records = Field::new("records", Type::array(RECORD, Some(2 * RECORDS)));
    let fields = counters.into_iter().chain([records]).collect();
    Global::generated("_faults", struct_type("_Faults", fields), GlobalKind::Storage)
});

/// What a shader can report.
#[derive(Clone, Debug, Default)]
pub struct Faults {
    /// Each checked index, and whether it is an `i32`.
    sites: Vec<(Location, bool)>,
    /// Each call on the way to one.
    calls: Vec<Location>,
    guards_loops: bool,
    is_entry: bool,
    /// Whether the invocations of a workgroup agree on which of them had the first fault.
    takes_turns: bool,
}

/// What a shader reported.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The first iteration or invocation to index out of range.
    OutOfRange {
        /// The index.
        index: i64,
        /// The length of what it indexed.
        length: u32,
        /// The expression at fault.
        location: Location,
        /// The calls in progress, the innermost first, as far as there was room for them.
        calls: Vec<Location>,
        /// The id of an entry's invocation.
        invocation: Option<[u32; 3]>,
        /// The iteration's number, which is 0 for a call.
        iteration: u32,
    },
    /// The driver ended a loop before its time.
    LoopCutShort,
}

impl Faults {
    /// Reads the buffer after a run.
    pub fn read(&self, words: &[u32]) -> Option<Fault> {
        let ([first, reports, cut_short, _], records) = words.as_chunks().0.split_first()?;
        if reports | cut_short == 0 {
            return None;
        }
        let reported = || records.as_chunks().0.iter().filter(|[[site, ..], _]| *site != 0);
        let record =
            reported().find(|[fault, _]| fault[3] == !*first).or_else(|| reported().next());
        let Some(&[[site, index, length, iteration], [x, y, z, _]]) =
            record.filter(|_| *cut_short == 0)
        else {
            return (*cut_short != 0).then_some(Fault::LoopCutShort);
        };
        let (site, calls) = call_paths::read(site, self.sites.len(), &self.calls);
        let (location, signed) = self.sites.get(site)?;
        let index = if *signed { i64::from(index as i32) } else { index.into() };
        let invocation = self.is_entry.then_some([x, y, z]);
        Some(Fault::OutOfRange {
            index,
            length,
            location: location.clone(),
            calls,
            invocation,
            iteration,
        })
    }

    /// Writes the first statements of an entry, which note where it stands among its invocations.
    pub(super) fn name_invocation(&self, code: &Composer, entry: &Entry) {
        let id = code.bind("id", code.invocation_id(entry.stage));
        let [x, y, z] = [0, 1, 2].map(|axis| id.part(axis));
        let number = if entry.stage == Stage::Fragment {
            y * (1 << 16) + x
        } else {
            let groups = code.input("_groups", BuiltinValue::NumWorkgroups);
            let [width, height] = [0, 1].map(|axis| {
                groups.part(axis)
                    * match &entry.workgroup_size[axis as usize] {
                        Extent::Fixed(size) => code.uint(*size),
                        Extent::Override(size) => code.global(size).convert(Scalar::U32),
                    }
            });
            ((z * height + y) * width + x).apply(Builtin::Min, [code.uint(u32::MAX - 1)])
        };
        code.global(&ITERATION).set(number);
        code.global(&INVOCATION).set(code.construct(RECORD, [id, code.uint(0)]));
        if self.takes_turns {
            code.global(&TURN).set(code.input("_lane", BuiltinValue::LocalInvocationIndex));
        }
    }

    pub(super) fn checks_indices(&self) -> bool {
        !self.sites.is_empty()
    }

    pub(super) fn guards_loops(&self) -> bool {
        self.guards_loops
    }

    fn report_fault(&self, code: &Composer) {
        let [first, reports, records] = [0, 1, 4].map(|at| code.global(&BUFFER).part(at));
        let rank = code.bind("rank", !code.global(&FAULT).part(3));
        code.when(code.bind("best", first.atomic(Builtin::AtomicMax, [rank])).less(rank), || {
            let number = code.bind("number", reports.atomic(Builtin::AtomicAdd, [code.uint(1)]));
            let at = code.bind("at", number % RECORDS * 2);
            records.at(at).set(code.global(&FAULT));
            if self.is_entry {
                records.at(at + 1).set(code.global(&INVOCATION));
            }
        });
    }

    /// Writes the last statements of an invocation.
    pub(super) fn report(&self, code: &Composer) {
        let [cut_short, zero] = [2, 3].map(|at| code.global(&BUFFER).part(at));
        if self.takes_turns {
            code.barrier();
            let lane = code.global(&TURN) % WORKGROUP_INVOCATIONS;
            code.when(has_faulted(code), || {
                let is_first = (first_turn(code) % WORKGROUP_INVOCATIONS).equals(lane);
                code.when(is_first, || self.report_fault(code));
            });
        } else if self.checks_indices() {
            code.when(has_faulted(code), || self.report_fault(code));
        }
        if self.guards_loops {
            // lavapipe has one budget of trips for all loops, and then lets each run only once.
            let wanted = code.bind("wanted", zero.atomic(Builtin::AtomicLoad, []));
            let trips = code.variable("trips", code.uint(0));
            code.repeat("i", (0, wanted + 2, 1), |_| {
                trips.update(
                    BinaryOp::Add,
                    code.bind("none", zero.atomic(Builtin::AtomicLoad, [])) + 1,
                );
            });
            code.when(trips.less(2), || {
                cut_short.atomic(Builtin::AtomicStore, [code.uint(1)]).run()
            });
        }
    }
}

fn has_faulted(code: &Composer) -> Term<'_> {
    code.global(&FAULT).part(0).binary(BinaryOp::NotEqual, 0)
}

/// The earliest turn with a fault so far, or else the last turn that there can be.
fn first_turn(code: &Composer) -> Term<'_> {
    !code.bind("first_turn", code.global(&FIRST_TURN).atomic(Builtin::AtomicLoad, []))
}

impl Request {
    fn leaves_unproven(&self, function: &Function, expr: &Expr) -> bool {
        is_unproven(
            function,
            expr,
            if function.id() == self.function { &self.in_range } else { &[] },
        )
    }
}

fn is_unproven(function: &Function, expr: &Expr, in_range: &[(GlobalId, Origin)]) -> bool {
    let ExprKind::Index(base, index) = expr.kind else { return false };
    let proven = matches!(&function[base].kind, ExprKind::Global(array) if in_range.contains(&(array.id, expr.origin)) || is_slab(array));
    !proven && function.may_be_out_of_range(base, index)
}

/// Whether a function can neither trap nor log, if these of its indexings are in range.
pub fn is_unchecked(function: &Function, in_range: &[(GlobalId, Origin)]) -> bool {
    !function.signature.effects.flags.contains(Effect::LOGS)
        && !may_fault(function, &function.body, in_range)
}

/// Whether some statements may trap, if these of the function's indexings are in range.
pub(super) fn may_fault(
    function: &Function,
    block: &[Stmt],
    in_range: &[(GlobalId, Origin)],
) -> bool {
    let mut found = false;
    function.walk_exprs(block, &mut |_, expr| {
        found |= is_unproven(function, expr, in_range)
            || matches!(&expr.kind, ExprKind::Call(callee, _) if callee.effects.flags.contains(Effect::MAY_TRAP));
    });
    found
}

/// The indices that core type inference proves to be in range (Rule 11.20).
fn indices_in_bounds(module: &Module) -> FxHashSet<(FuncId, ExprId)> {
    let mut proved = FxHashSet::default();
    let may_trap =
        |function: &&Arc<Function>| function.signature.effects.flags.contains(Effect::MAY_TRAP);
    for function in module.functions.values().filter(may_trap) {
        let tagged = core_type_inference(function, Target::Lenient);
        for (id, _) in function.exprs.iter() {
            if matches!(&tagged[id].kind, ExprKind::Known(_, known) if known.in_bounds) {
                proved.insert((function.id(), id));
            }
        }
    }
    proved
}

/// Passes every index that may be out of range through a check.
pub(super) fn check_indices(module: &mut Module, request: &Request) -> Faults {
    let mut has_loop = false;
    for function in module.functions.values() {
        walk_statements(&function.body, &mut |stmt| {
            has_loop |= matches!(stmt.kind, StmtKind::Loop(_))
        });
    }
    let is_entry = request.form == Form::Entry;
    let guards_loops = request.guard_loops && has_loop;
    let mut faults =
        Faults { sites: Vec::new(), calls: Vec::new(), guards_loops, is_entry, takes_turns: false };
    let in_bounds = request.out_of_range.map(|_| indices_in_bounds(module)).unwrap_or_default();
    let unproven = |function: &Function, expr: &Expr| {
        request.leaves_unproven(function, expr)
            && !matches!(expr.kind, ExprKind::Index(_, index) if in_bounds.contains(&(function.id(), index)))
    };
    let unproven_in = |function: &Function| {
        let mut found = Vec::new();
        function.walk_exprs(&function.body, &mut |id, expr| {
            found.extend(unproven(function, expr).then_some(id))
        });
        found
    };
    let needed = || module.functions.values().any(|function| !unproven_in(function).is_empty());
    let Some(policy) = request.out_of_range.filter(|_| needed()) else { return faults };

    let flags = module.function(request.function).signature.effects.flags;
    faults.takes_turns = is_entry && flags.contains(Effect::BARRIER) && request.has_room;
    let checks =
        [Scalar::U32, Scalar::I32].map(|scalar| check_function(scalar, policy, faults.takes_turns));
    for function in module.functions.values_mut() {
        let mut checked = stop_after_fault(function, &faults, &unproven);
        for id in unproven_in(&checked) {
            let (ExprKind::Index(base, index), origin) =
                (checked[id].kind.clone(), checked[id].origin)
            else {
                continue;
            };
            let signed = checked[index].ty == Type::I32;
            faults.sites.push((module.sources.locate(origin).unwrap_or_default(), signed));
            let length = match checked[base].ty.part_count() {
                Some(length) => checked.literal(Literal::U32(length), origin),
                None => {
                    let array = [checked.duplicate(base)].into_iter().collect();
                    checked.add(ExprKind::Builtin(Builtin::ArrayLength, array), Type::U32, origin)
                }
            };
            let site = checked.literal(Literal::U32(faults.sites.len() as u32), origin);
            let args = [index, length, site].into_iter().collect();
            checked[id].kind = ExprKind::Index(
                base,
                checked.call(&checks[usize::from(signed)].signature, args, origin),
            );
        }
        checked.refresh_effects();
        *function = Arc::new(checked);
    }
    for global in [&FAULT, &ITERATION, &INVOCATION, &TURN, &FIRST_TURN, &SHARED_TURN] {
        module.declare(Arc::clone(global), None, false);
    }
    faults.calls = call_paths::number(module, request.function, &checks, faults.sites.len());
    checks.into_iter().for_each(|check| compose::insert_first(module, check));
    crate::relink::relink(module);
    faults
}

/// `_checked(index, length, site)`, which gives the index to use.
fn check_function(scalar: Scalar, policy: OutOfRange, takes_turns: bool) -> Function {
    let code = Composer::new(format!("_checked_{}", scalar.name()), Type::U32);
    let index = code.param("index", Type::Scalar(scalar));
    let length = code.param("count", Type::U32);
    let site = code.param("site", Type::U32);
    let bits = index.convert(Scalar::U32);
    let (at_fault, used) = match policy {
        OutOfRange::Trap => (bits.at_least(length), bits),
        OutOfRange::Clamp => {
            let raised = index.apply(Builtin::Max, [code.literal(Literal::from_bits(scalar, 0))]);
            (length.equals(0), raised.convert(Scalar::U32).apply(Builtin::Min, [length - 1]))
        }
    };
    code.when(at_fault & !has_faulted(&code), || {
        let record = code.construct(RECORD, [site, bits, length, code.global(&ITERATION)]);
        code.global(&FAULT).set(record);
        if takes_turns {
            code.global(&FIRST_TURN).atomic(Builtin::AtomicMax, [!code.global(&TURN)]).run();
        }
    });
    code.leave(Some(used));
    code.finish()
}

/// Makes a function check in the CPU's order, and fall silent and end soon after a fault.
fn stop_after_fault(
    function: &Function,
    faults: &Faults,
    unproven: &impl Fn(&Function, &Expr) -> bool,
) -> Function {
    let may_fault = |expr: &Expr| match &expr.kind {
        ExprKind::Call(callee, _) => {
            callee.effects.flags.intersects(Effect::MAY_TRAP | Effect::LOGS)
        }
        _ => unproven(function, expr),
    };
    let mut endless = Vec::new();
    walk_statements(&function.body, &mut |stmt| {
        let StmtKind::Loop(repeat) = &stmt.kind else { return };
        let mut may_trap = false;
        function.walk_exprs(&repeat.body, &mut |_, expr| may_trap |= may_fault(expr));
        // Short loops can add up to a long time, but one alone need not look.
        let mut is_innermost = !function.signature.effects.flags.contains(Effect::LOGS);
        walk_statements(&repeat.body, &mut |inner| {
            is_innermost &= !matches!(inner.kind, StmtKind::Loop(_))
        });
        function.walk_exprs(&repeat.body, &mut |_, expr| {
            is_innermost &= !matches!(expr.kind, ExprKind::Call(..))
        });
        if may_trap && !is_innermost || !is_short(function, repeat) {
            let flags = Effects::of_block(function, std::slice::from_ref(stmt)).flags;
            endless.push(((repeat.condition, stmt.origin), flags));
        }
    });
    let (code, body) = Composer::reopen(function);
    let bind = |id: ExprId| code.extend([code.edit(|function| edit::bind(function, id))]);
    code.rewrite(body, &mut |mut stmt| {
        match &mut stmt.kind {
            // The place's indices are evaluated before the value, but checked after it.
            &mut StmtKind::Assign(place, None, value)
                if function.any_expr(place, may_fault) && function.any_expr(value, may_fault) =>
            {
                code.extend(code.edit(|function| edit::bind_before_store(function, place, value)));
            }
            kind @ StmtKind::Log(..) => {
                kind.for_each_expr(|id| {
                    if function[*id].ty.is_value() {
                        bind(*id);
                    }
                });
                let mut is_heard = !has_faulted(&code);
                if faults.takes_turns {
                    is_heard = is_heard & first_turn(&code).at_least(code.global(&TURN));
                }
                return code.when(is_heard, || code.extend([stmt]));
            }
            // Nothing that a fragment writes after this is kept.
            StmtKind::Discard => code.when(has_faulted(&code), || faults.report_fault(&code)),
            StmtKind::Loop(repeat) => {
                let key = (repeat.condition, stmt.origin);
                if let Some((_, effects)) = endless.iter().find(|(other, _)| *other == key) {
                    repeat.body.splice(..0, way_out(&code, *effects, faults.takes_turns));
                }
            }
            _ => {}
        }
        let mut waits = false;
        stmt.kind.for_each_expr(|id| waits |= faults.takes_turns && is_barrier(&function[*id]));
        code.extend([stmt]);
        if waits {
            code.global(&TURN).update(BinaryOp::Add, WORKGROUP_INVOCATIONS);
        }
    });
    code.finish()
}

/// The first statements of a loop's body, which leave it after a fault. Declares what they need.
fn way_out(code: &Composer, effects: Effect, takes_turns: bool) -> Block {
    let leave = || code.push(StmtKind::Break(0));
    if !effects.intersects(Effect::BARRIER | Effect::DERIVATIVES | Effect::SUBGROUP) {
        return code.block(|| code.when(has_faulted(code), leave));
    }
    if effects.contains(Effect::BARRIER) && !takes_turns {
        return Block::new();
    }
    let trips = code.variable("trips", code.uint(0));
    if !effects.contains(Effect::BARRIER) {
        // The rest of its quad or subgroup still needs an invocation that has faulted.
        return code.block(|| {
            code.when(has_faulted(code), || {
                trips.update(BinaryOp::Add, 1);
                code.when(trips.above(PATIENCE), leave);
            });
        });
    }
    // All leave together, and one look late, so that an earlier turn can still have its fault.
    let seen = code.variable("seen", code.uint(0));
    code.block(|| {
        trips.update(BinaryOp::Add, 1);
        code.when((trips % PATIENCE).equals(0), || {
            code.when(seen.above(0), leave);
            let shared = code.global(&SHARED_TURN);
            code.when((code.global(&TURN) % WORKGROUP_INVOCATIONS).equals(0), || {
                shared.set(code.global(&FIRST_TURN).atomic(Builtin::AtomicLoad, []));
            });
            seen.set(code.builtin(Builtin::WorkgroupUniformLoad, Type::U32, [shared]));
        });
    })
}

fn is_barrier(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Builtin(builtin, _) if builtin.effect().contains(Effect::BARRIER))
}
