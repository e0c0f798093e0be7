//! Rules 6.11 and 11.9: `console` calls append records to a storage buffer.

use std::sync::{Arc, LazyLock};

use rustc_hash::FxHashMap;
use typeshade_console::{Method, RECORD_HEADER_WORDS, Shape, Site, SiteArg, SiteTable};
use typeshade_diagnostics::{Code, Finding};
use typeshade_ir::*;

use crate::compose::{self, Composer, Term, struct_type};

/// The storage buffers that every WebGPU device gives a stage.
pub(crate) const STORAGE_BUFFERS: usize = 8;
/// Arrays longer than this are stored by a loop.
const UNROLLED_ELEMENTS: u32 = 4;
/// Records up to this long are reserved by an add. A million invocations could all pass the test
/// of the cursor at once and still not wrap it.
const ADDED_WORDS: u32 = 1024;
/// What a reservation gives when the record does not fit.
const NO_ROOM: u32 = u32::MAX;

/// The console buffer.
pub(crate) static BUFFER: LazyLock<Arc<Global>> = LazyLock::new(|| {
    let fields = vec![
        Field::new("cursor", Type::Atomic(Scalar::U32)),
        Field::new("dropped", Type::Atomic(Scalar::U32)),
        Field::new("words", Type::array(Type::U32, None)),
    ];
    Global::generated("_console", struct_type("_Console", fields), GlobalKind::Storage)
});

/// The id that the running invocation's records carry.
pub(crate) static INVOCATION: LazyLock<Arc<Global>> = LazyLock::new(|| {
    Global::generated("_console_inv", Type::Vector(3, Scalar::U32), GlobalKind::Private(None))
});

/// Makes the `console` calls of a desugared module write to the console buffer.
///
/// Without a call to record, the module stays as it is and there is no table. A call that cannot be
/// recorded stays a [`StmtKind::Log`], and is reported as TS8071.
pub fn console_buffer(module: &Module) -> (Module, Option<SiteTable>, Vec<Finding>) {
    record_calls(module, STORAGE_BUFFERS)
}

/// [`console_buffer`] for a device that gives a stage so many storage buffers.
pub(crate) fn record_calls(
    module: &Module,
    storage_buffers: usize,
) -> (Module, Option<SiteTable>, Vec<Finding>) {
    let reach = reach_of_entries(module, storage_buffers);
    let mut findings = Vec::new();
    let mut sites = Vec::new();
    let mut recording = Vec::new();
    for function in module.functions.values().filter(|function| logs(function)) {
        let first = sites.len();
        walk_statements(&function.body, &mut |stmt| {
            let StmtKind::Log(method, args) = &stmt.kind else { return };
            let reached = reach.get(&function.id());
            let obstacle = reached.cloned().flatten().or_else(|| unrecordable(function, args));
            if let Some(Obstacle { reason, remedy }) = obstacle {
                let message = format!("The GPU cannot record this `console` call: {reason}.");
                let code = Code::ConsoleNotRecorded;
                findings.push(Finding::warning(code, stmt.origin, message, remedy));
            } else if reached.is_some() {
                sites.push(site(module, function, *method, args, stmt.origin));
            }
        });
        if sites.len() > first {
            recording.push((function, first));
        }
    }
    // The copies of a generic function share their calls.
    let mut seen = rustc_hash::FxHashSet::default();
    findings.retain(|finding| seen.insert(finding.origin));
    let Some(longest) = sites.iter().map(|site| site.words).max() else {
        return (module.clone(), None, findings);
    };

    let mut lowered = module.clone();
    let slot = module.next_slot();
    lowered.declare(BUFFER.clone(), Some(slot), true);
    lowered.declare(INVOCATION.clone(), None, false);
    let reserve = reserve_function(longest > ADDED_WORDS);
    for (function, first) in recording {
        lowered.insert(write_records(function, &reserve.signature, &sites, first));
    }
    compose::insert_first(&mut lowered, reserve);
    compose::relink(&mut lowered);
    for function in lowered.functions.values_mut() {
        let Effects { uses, writes, .. } = &function.signature.effects;
        let unnamed = uses.contains(BUFFER.id) && !writes.contains(INVOCATION.id);
        if let Some(entry) = function.entry().filter(|_| unnamed) {
            *function = Arc::new(name_invocation(function, entry.stage));
        }
    }
    (lowered, Some(SiteTable { group: slot.group, binding: slot.binding, sites }), findings)
}

fn logs(function: &Function) -> bool {
    function.signature.effects.flags.contains(Effect::LOGS)
}

/// Why a call is not recorded.
#[derive(Clone)]
struct Obstacle {
    reason: String,
    remedy: &'static str,
}

/// The logging functions that entries reach, each with what stops it from recording, if anything.
fn reach_of_entries(
    module: &Module,
    storage_buffers: usize,
) -> FxHashMap<FuncId, Option<Obstacle>> {
    let mut entries: Vec<_> = module.entries().filter(|(function, _)| logs(function)).collect();
    entries.sort_by_key(|(_, entry)| entry.stage != Stage::Vertex);
    let mut reach: FxHashMap<FuncId, Option<Obstacle>> = FxHashMap::default();
    for (function, entry) in entries {
        let name = &function.signature.source_name;
        let reached = module.globals_reached(function);
        let bound = reached.iter().filter(|used| used.global.kind == GlobalKind::Storage).count();
        let obstacle = if entry.stage == Stage::Vertex {
            Some(Obstacle {
                reason: format!(
                    "the vertex entry `{name}` reaches it, and that stage cannot write storage"
                ),
                remedy: "Pass the value on and log it in the fragment stage.",
            })
        } else {
            (bound >= storage_buffers).then(|| Obstacle {
                reason: format!(
                    "the entry `{name}` already binds {bound} storage buffers, \
                     which leaves no room for the console's"
                ),
                remedy: "Merge two of the buffers, or run the entry on the CPU to see its events.",
            })
        };
        for callee in module.reachable([function.id()]).into_iter().filter(|callee| logs(callee)) {
            let known = reach.entry(callee.id()).or_default();
            *known = known.take().or_else(|| obstacle.clone());
        }
    }
    reach
}

fn unrecordable(function: &Function, args: &[LogArg]) -> Option<Obstacle> {
    let ty = values(args).into_iter().map(|id| &function[id].ty).find(|ty| !ty.is_value())?;
    let (fault, remedy) = match ty.contents() {
        held if held.contains(Contents::UNSIZED) => {
            ("has no fixed size", "Log its length or single elements.")
        }
        held if held.contains(Contents::ATOMIC) => ("is not a value", "Log `atomicLoad` of it."),
        _ => ("is not a value", "Log what you read from it."),
    };
    Some(Obstacle { reason: format!("its argument of type `{ty}` {fault}"), remedy })
}

fn values(args: &[LogArg]) -> Vec<ExprId> {
    let mut values = Vec::new();
    args.iter().for_each(|arg| arg.for_each_value(&mut |value| values.push(*value)));
    values
}

fn site(
    module: &Module,
    function: &Function,
    method: LogMethod,
    args: &[LogArg],
    origin: Origin,
) -> Site {
    let span = log_position(&module.sources, origin);
    Site::new(method, span, args.iter().map(|arg| site_arg(function, method, arg)).collect())
}

fn site_arg(function: &Function, method: Method, arg: &LogArg) -> SiteArg {
    match arg {
        LogArg::Label(text) => SiteArg::Label(text.clone()),
        LogArg::Template(parts) => {
            SiteArg::Template(parts.iter().map(|part| site_arg(function, method, part)).collect())
        }
        LogArg::Value(value) | LogArg::List(value, _) => {
            SiteArg::Value(match function[*value].ty {
                Type::Matrix(columns, rows, scalar) if method == Method::Table => {
                    shape(&Type::array(Type::Vector(rows, scalar), Some(columns.into())))
                }
                ref ty => shape(ty),
            })
        }
    }
}

fn shape(ty: &Type) -> Shape {
    let list = |length: u32, element: &Type| Shape::List(length, Box::new(shape(element)));
    match ty {
        Type::Scalar(Scalar::Bool) => Shape::Bool,
        Type::Scalar(Scalar::I32) => Shape::I32,
        Type::Scalar(Scalar::F32) => Shape::F32,
        Type::Scalar(Scalar::F64) => Shape::F64,
        Type::Vector(lanes, scalar) => list((*lanes).into(), &Type::Scalar(*scalar)),
        Type::Matrix(columns, rows, scalar) => {
            list((columns * rows).into(), &Type::Scalar(*scalar))
        }
        Type::Array(array) => list(array.length.unwrap_or(0), &array.element),
        Type::Struct(def) => Shape::Struct(
            def.fields.iter().map(|field| (field.name.as_str().into(), shape(&field.ty))).collect(),
        ),
        _ => Shape::U32,
    }
}

/// `_console_reserve(site, n)`: where the values of a record of `n` words go, or [`NO_ROOM`].
fn reserve_function(long_records: bool) -> Function {
    let code = Composer::new("_console_reserve", Type::U32);
    let (site, n) = (code.param("site", Type::U32), code.param("n", Type::U32));
    let [cursor, dropped, words] = [0, 1, 2].map(|field| code.global(&BUFFER).part(field));
    let capacity = code.bind("capacity", words.length());
    // A full buffer stops the cursor, so it never wraps round onto good records.
    let at = code.variable("at", cursor.atomic(Builtin::AtomicLoad, []));
    let add = || code.when(at.less(capacity), || at.set(cursor.atomic(Builtin::AtomicAdd, [n])));
    if long_records {
        code.either(n.less(ADDED_WORDS + 1), add, || {
            exchange_cursor(&code, cursor, at, n, capacity)
        });
    } else {
        add();
    }
    code.when(at.less(capacity), || {
        words.at(at).set(site);
        code.when((capacity - at).at_least(n), || {
            for axis in 0..3 {
                words.at(at + (axis + 1)).set(code.global(&INVOCATION).part(axis));
            }
            code.leave(Some(at + RECORD_HEADER_WORDS));
        });
    });
    let so_far = code.bind("so_far", dropped.atomic(Builtin::AtomicLoad, []));
    code.when(so_far.less(1 << 31), || dropped.atomic(Builtin::AtomicAdd, [code.uint(1)]).run());
    code.leave(Some(code.uint(NO_ROOM)));
    code.finish()
}

/// Reserves a long record from `at` on, without ever moving the cursor far past the end.
fn exchange_cursor<'a>(
    code: &'a Composer,
    cursor: Term<'a>,
    at: Term<'a>,
    n: Term<'a>,
    capacity: Term<'a>,
) {
    let won = code.zeroed("won", Type::BOOL);
    // A lost attempt means that another record went in, so the buffer is full before these run out.
    code.repeat("attempt", (0, capacity, 1), |_| {
        code.when(won | at.at_least(capacity), || code.push(StmtKind::Break(0)));
        let end = at + n.apply(Builtin::Min, [capacity + 1]);
        let swap = code.bind("swap", cursor.atomic(Builtin::AtomicCompareExchangeWeak, [at, end]));
        at.set(swap.part(0));
        won.set(swap.part(1));
    });
    code.when(!won, || at.set(capacity));
}

/// Turns the recordable calls of a function, whose sites start at `next`, into stores.
fn write_records(
    function: &Function,
    reserve: &Arc<Signature>,
    sites: &[Site],
    mut next: usize,
) -> Function {
    let (code, body) = Composer::reopen(function);
    code.rewrite(body, &mut |stmt| match &stmt.kind {
        StmtKind::Log(_, args) if unrecordable(function, args).is_none() => {
            let name = format!("_console_{next}");
            let bind = |(at, value)| code.bind(&format!("{name}_{at}"), code.term(value));
            let values: Vec<_> = values(args).into_iter().enumerate().map(bind).collect();
            let call = code.call(reserve, [code.uint(next as u32), code.uint(sites[next].words)]);
            next += 1;
            if values.is_empty() {
                return call.run();
            }
            let start = code.bind(&name, call);
            code.when(start.binary(BinaryOp::NotEqual, NO_ROOM), || {
                values.into_iter().fold(0, |offset, value| store(&code, value, start, offset));
            });
        }
        _ => code.extend([stmt]),
    });
    code.finish()
}

/// Stores a value from `offset` words past `start`, and returns the offset after it.
fn store<'a>(code: &'a Composer, value: Term<'a>, start: Term<'a>, offset: u32) -> u32 {
    let at = || if offset == 0 { start } else { start + offset };
    let ty = value.ty();
    let word = match ty {
        Type::U32 => value,
        Type::BOOL => value.convert(Scalar::U32),
        Type::I32 | Type::F32 => code.builtin(Builtin::Bitcast, Type::U32, [value]),
        Type::F64 => {
            let high = value.convert(Scalar::F32);
            let low = (value - high.convert(Scalar::F64)).convert(Scalar::F32);
            return [high, low].into_iter().fold(offset, |at, half| store(code, half, start, at));
        }
        Type::Array(ref array) if array.length > Some(UNROLLED_ELEMENTS) => {
            let (length, stride) = (array.length.unwrap_or(0), shape(&array.element).words());
            // Indexing a constant by a variable would copy it on every trip, on some drivers.
            let elements = code.variable("elements", value);
            code.repeat("i", (0, length, 1), |i| {
                let first = code.bind("at", at() + if stride == 1 { i } else { i * stride });
                store(code, elements.at(i), first, 0);
            });
            return offset.saturating_add(length.saturating_mul(stride));
        }
        _ => {
            let parts = 0..ty.part_count().unwrap_or(0);
            return parts.fold(offset, |at, part| store(code, value.part(part), start, at));
        }
    };
    code.global(&BUFFER).part(2).at(at()).set(word);
    offset + 1
}

/// Makes an entry begin by noting its global invocation id, or its pixel.
fn name_invocation(entry: &Function, stage: Stage) -> Function {
    let (code, body) = Composer::reopen(entry);
    code.global(&INVOCATION).set(code.invocation_id(stage));
    code.extend(body);
    code.finish()
}
