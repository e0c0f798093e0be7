//! Rule 11.21 on the GPU: an index out of range is noted, and reported as the CPU's trap.
//!
//! A shader cannot stop, so an invocation keeps its first fault in a variable and runs on, which
//! WGSL makes safe. From then on it logs nothing, and leaves the loops that might not end.

use std::sync::{Arc, LazyLock};

use typeshade_diagnostics::Location;
use typeshade_ir::*;
use typeshade_runtime::{OutOfRange, Trap};

use super::{Form, Request};
use crate::compose::{self, Composer, Term, struct_type};
use crate::edit;
use crate::kernel::{Counted, Survey, Variable};

/// The reports that the buffer keeps. Only an iteration that is the first so far makes one.
const RECORDS: u32 = 255;

/// The size of the buffer of faults.
pub const FAULT_WORDS: usize = 4 + 4 * RECORDS as usize;

const RECORD: Type = Type::Vector(4, Scalar::U32);

/// The running invocation's first fault: its site from 1, the index, the length and the iteration.
static FAULT: LazyLock<Arc<Global>> =
    LazyLock::new(|| Global::generated("_fault", RECORD, GlobalKind::Private(None)));

/// The number of the running iteration.
pub(super) static ITERATION: LazyLock<Arc<Global>> =
    LazyLock::new(|| Global::generated("_iteration", Type::U32, GlobalKind::Private(None)));

pub(super) static BUFFER: LazyLock<Arc<Global>> = LazyLock::new(|| {
    let counters = ["first", "reports", "cut_short", "zero"]
        .map(|name| Field::new(name, Type::Atomic(Scalar::U32)));
    let records = Field::new("records", Type::array(RECORD, Some(RECORDS)));
    let fields = counters.into_iter().chain([records]).collect();
    Global::generated("_faults", struct_type("_Faults", fields), GlobalKind::Storage)
});

/// What a shader can report.
#[derive(Clone, Debug, Default)]
pub struct Faults {
    /// Each checked index, and whether it is an `i32`.
    sites: Vec<(Location, bool)>,
    guards_loops: bool,
}

/// What a shader reported.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The trap of the first iteration to have one.
    Trap {
        /// The trap.
        trap: Trap,
        /// The iteration's number; 0 for a call.
        iteration: u32,
    },
    /// The driver ended a loop before its time.
    LoopCutShort,
}

impl Faults {
    /// Reads the buffer after a run.
    pub fn read(&self, words: &[u32]) -> Option<Fault> {
        let ([first, _, cut_short, _], records) = words.as_chunks().0.split_first()?;
        let reported = || records.iter().filter(|[site, ..]| *site != 0);
        let record = reported().find(|record| record[3] == !*first).or_else(|| reported().next());
        let Some(&[site, index, length, iteration]) = record.filter(|_| *cut_short == 0) else {
            return (*cut_short != 0).then_some(Fault::LoopCutShort);
        };
        let (location, signed) = self.sites.get(site as usize - 1)?;
        let index = if *signed { i64::from(index as i32) } else { index.into() };
        Some(Fault::Trap {
            trap: Trap::out_of_range(index, length, None, location.clone()),
            iteration,
        })
    }

    pub(super) fn checks_indices(&self) -> bool {
        !self.sites.is_empty()
    }

    pub(super) fn guards_loops(&self) -> bool {
        self.guards_loops
    }

    /// Writes the last statements of an invocation.
    pub(super) fn report(&self, code: &Composer) {
        let [first, reports, cut_short, zero, records] =
            [0, 1, 2, 3, 4].map(|at| code.global(&BUFFER).part(at));
        if self.checks_indices() {
            code.when(has_faulted(code), || {
                let rank = code.bind("rank", !code.global(&FAULT).part(3));
                code.when(
                    code.bind("best", first.atomic(Builtin::AtomicMax, [rank])).less(rank),
                    || {
                        let at =
                            code.bind("at", reports.atomic(Builtin::AtomicAdd, [code.uint(1)]));
                        records.at(at % RECORDS).set(code.global(&FAULT));
                    },
                );
            });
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
    let proven = matches!(&function[base].kind, ExprKind::Global(array) if in_range.contains(&(array.id, expr.origin)));
    !proven && function.may_be_out_of_range(base, index)
}

/// Whether a function can neither trap nor log, if these of its indexings are in range.
pub fn is_unchecked(function: &Function, in_range: &[(GlobalId, Origin)]) -> bool {
    let mut checked = function.signature.effects.flags.contains(Effect::LOGS);
    function.walk_exprs(&function.body, &mut |_, expr| {
        checked |= is_unproven(function, expr, in_range)
            || matches!(&expr.kind, ExprKind::Call(callee, _) if callee.effects.flags.contains(Effect::MAY_TRAP));
    });
    !checked
}

/// Passes every index that may be out of range through a check.
pub(super) fn check_indices(module: &mut Module, request: &Request) -> Faults {
    let mut has_loop = false;
    for function in module.functions.values() {
        walk_statements(&function.body, &mut |stmt| {
            has_loop |= matches!(stmt.kind, StmtKind::Loop(_))
        });
    }
    let mut faults = Faults { sites: Vec::new(), guards_loops: request.guard_loops && has_loop };
    let reports = request.form != Form::Entry;
    let policy = request.out_of_range.filter(|policy| reports || *policy == OutOfRange::Clamp);
    let unproven = |function: &Function, expr: &Expr| request.leaves_unproven(function, expr);
    let unproven_in = |function: &Function| {
        let mut found = Vec::new();
        function.walk_exprs(&function.body, &mut |id, expr| {
            found.extend(unproven(function, expr).then_some(id))
        });
        found
    };
    let needed = || module.functions.values().any(|function| !unproven_in(function).is_empty());
    let Some(policy) = policy.filter(|_| needed()) else { return faults };

    let checks = [Scalar::U32, Scalar::I32].map(|scalar| check_function(scalar, policy, reports));
    for function in module.functions.values_mut() {
        let mut checked =
            if reports { stop_after_fault(function, &unproven) } else { (**function).clone() };
        for id in unproven_in(&checked) {
            let (ExprKind::Index(base, index), origin) =
                (checked[id].kind.clone(), checked[id].origin)
            else {
                continue;
            };
            let signed = checked[index].ty == Type::I32;
            if reports {
                faults.sites.push((module.sources.locate(origin).unwrap_or_default(), signed));
            }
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
    for global in [&FAULT, &ITERATION] {
        module.declare(Arc::clone(global), None, false);
    }
    checks.into_iter().for_each(|check| compose::insert_first(module, check));
    compose::relink(module);
    faults
}

/// `_checked(index, length, site)`, which gives the index to use.
fn check_function(scalar: Scalar, policy: OutOfRange, reports: bool) -> Function {
    let code = Composer::new(format!("_checked_{}", scalar.name()), Type::U32);
    let index = code.param("index", Type::Scalar(scalar));
    let (length, site) = (code.param("count", Type::U32), code.param("site", Type::U32));
    let bits = index.convert(Scalar::U32);
    let (at_fault, used) = match policy {
        OutOfRange::Trap => (bits.at_least(length), bits),
        OutOfRange::Clamp => {
            let raised = index.apply(Builtin::Max, [code.literal(Literal::from_bits(scalar, 0))]);
            (length.equals(0), raised.convert(Scalar::U32).apply(Builtin::Min, [length - 1]))
        }
    };
    if reports {
        let record = code.construct(RECORD, [site, bits, length, code.global(&ITERATION)]);
        code.when(at_fault & !has_faulted(&code), || code.global(&FAULT).set(record));
    }
    code.leave(Some(used));
    code.finish()
}

/// Makes a function check in the CPU's order, and fall silent and end soon after a fault.
fn stop_after_fault(function: &Function, unproven: &impl Fn(&Function, &Expr) -> bool) -> Function {
    let may_fault = |expr: &Expr| match &expr.kind {
        ExprKind::Call(callee, _) => {
            callee.effects.flags.intersects(Effect::MAY_TRAP | Effect::LOGS)
        }
        _ => unproven(function, expr),
    };
    let mut endless = Vec::new();
    walk_statements(&function.body, &mut |stmt| {
        let StmtKind::Loop(repeat) = &stmt.kind else { return };
        let mut faults = false;
        function.walk_exprs(&repeat.body, &mut |_, expr| faults |= may_fault(expr));
        if faults || !is_bounded(function, repeat) {
            endless.push((repeat.condition, stmt.origin));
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
                let indices = edit::indices(function, place).into_iter();
                indices
                    .filter(|index| function.as_literal(*index).is_none())
                    .chain([value])
                    .for_each(bind);
            }
            kind @ StmtKind::Log(..) => {
                kind.for_each_expr(|id| {
                    if function[*id].ty.is_value() {
                        bind(*id);
                    }
                });
                return code.when(!has_faulted(&code), || code.extend([stmt]));
            }
            StmtKind::Loop(repeat) if endless.contains(&(repeat.condition, stmt.origin)) => {
                let leave =
                    code.block(|| code.when(has_faulted(&code), || code.push(StmtKind::Break(0))));
                repeat.body.splice(..0, leave);
            }
            _ => {}
        }
        code.extend([stmt]);
    });
    code.finish()
}

/// Whether a loop ends whatever values it meets.
fn is_bounded(function: &Function, repeat: &Loop) -> bool {
    Counted::of(function, repeat).is_some_and(|Counted { counter, stepping, .. }| {
        let written = Survey::of_block(function, &repeat.body).written;
        stepping.step.abs() == 1
            && !stepping.inclusive
            && !written.contains(&Variable::Local(counter))
    })
}
