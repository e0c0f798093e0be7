//! Rules 6.11 and 11.9: `console` calls append records to a storage buffer.

use std::sync::{Arc, LazyLock};

use rustc_hash::{FxHashMap, FxHashSet};
use typeshade_console::{Method, RECORD_HEADER_WORDS, Shape, Site, SiteArg, SiteTable};
use typeshade_diagnostics::Finding;
use typeshade_ir::*;

use crate::compose::{Composer, Term, struct_type};
use crate::doubles::Doubles;
use crate::draft::Draft;
use crate::findings::console::Obstacle;
use crate::relink::{self, Relink};
use crate::stage::{self, Afresh, Ask};
use crate::summary::Work;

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
    let mut module = module.clone();
    let Recording { table, findings } = record_calls(&mut module, STORAGE_BUFFERS, Doubles::Pairs);
    (module, table, findings)
}

/// [`console_buffer`] for a device that gives a stage so many storage buffers.
pub(crate) fn record_calls(
    module: &mut Module,
    storage_buffers: usize,
    doubles: Doubles,
) -> Recording {
    Draft::apply(module, |draft| run(draft, storage_buffers, doubles, &mut Afresh))
}

/// The calls that are recorded, and the warnings about the others.
#[derive(Default)]
pub(crate) struct Recording {
    pub table: Option<SiteTable>,
    pub findings: Vec<Finding>,
}

/// Turns the recordable `console` calls of a function into stores (Rules 6.11 and 11.9).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ConsoleBuffer {
    /// The number of its first call in the whole program's table.
    first_site: u32,
    /// The length of each of its records.
    words: Vec<u32>,
    reserve: Arc<Signature>,
    doubles: Doubles,
}

pub(crate) fn run(
    draft: &mut Draft<'_>,
    storage_buffers: usize,
    doubles: Doubles,
    stages: &mut (impl Ask<ConsoleBuffer> + Ask<Relink>),
) -> Recording {
    let logging = draft.functions_with(Work::CONSOLE);
    let reach = reach_of_entries(draft, &logging, storage_buffers);
    let mut findings = Vec::new();
    // The copies of a generic function share their calls.
    let mut reported = FxHashSet::default();
    let mut sites = Vec::new();
    let mut recording = Vec::new();
    for function in &logging {
        let first = sites.len();
        let reached = reach.get(&function.id());
        walk_statements(&function.body, &mut |stmt| {
            let StmtKind::Log(method, args) = &stmt.kind else { return };
            match reached.cloned().flatten().or_else(|| unrecordable(function, args)) {
                Some(obstacle) if reported.insert(stmt.origin) => {
                    findings.push(obstacle.finding(stmt.origin));
                }
                None if reached.is_some() => {
                    sites.push(site(&draft.module, function, *method, args, stmt.origin, doubles));
                }
                _ => {}
            }
        });
        if sites.len() > first {
            recording.push((function, first..sites.len()));
        }
    }
    let Some(longest) = sites.iter().map(|site| site.words).max() else {
        return Recording { table: None, findings };
    };

    let slot = draft.module.next_slot();
    draft.edit().declare(BUFFER.clone(), Some(slot), true);
    draft.edit().declare(INVOCATION.clone(), None, false);
    let reserve = reserve_function(longest);
    for (function, own) in recording {
        let stage = ConsoleBuffer {
            first_site: own.start as u32,
            words: sites[own].iter().map(|site| site.words).collect(),
            reserve: reserve.signature.clone(),
            doubles,
        };
        draft.replace(&stages.ask(&stage, function));
    }
    draft.prepend([Arc::new(reserve)]);
    relink::run(draft, stages);
    for original in &logging {
        let Some(entry) = original.entry() else { continue };
        let function = draft.module.function(original.id());
        let Effects { uses, writes, .. } = &function.signature.effects;
        if uses.contains(BUFFER.id) && !writes.contains(INVOCATION.id) {
            draft.replace(&Arc::new(name_invocation(function, entry.stage)));
        }
    }
    let table = SiteTable { group: slot.group, binding: slot.binding, sites };
    Recording { table: Some(table), findings }
}

/// The logging functions that entries reach, each with what stops it from recording, if anything.
fn reach_of_entries(
    draft: &Draft<'_>,
    logging: &[Arc<Function>],
    storage_buffers: usize,
) -> FxHashMap<FuncId, Option<Obstacle>> {
    let mut entries: Vec<_> =
        logging.iter().filter_map(|function| Some((function, function.entry()?.stage))).collect();
    entries.sort_by_key(|(_, stage)| *stage != Stage::Vertex);
    let mut reach: FxHashMap<FuncId, Option<Obstacle>> = FxHashMap::default();
    for (function, stage) in entries {
        let entry = function.signature.source_name.clone();
        let reached = draft.module.globals_reached(function);
        let buffers = reached.iter().filter(|used| used.global.kind == GlobalKind::Storage).count();
        let obstacle = match stage {
            Stage::Vertex => Some(Obstacle::VertexEntry(entry)),
            _ => (buffers >= storage_buffers).then_some(Obstacle::NoBindingLeft { entry, buffers }),
        };
        for callee in draft.module.reachable([function.id()]) {
            let known = reach.entry(callee.id()).or_default();
            *known = known.take().or_else(|| obstacle.clone());
        }
    }
    reach
}

fn unrecordable(function: &Function, args: &[LogArg]) -> Option<Obstacle> {
    let ty = values(args).into_iter().map(|id| &function[id].ty).find(|ty| !ty.is_value())?;
    Some(Obstacle::Argument(ty.clone()))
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
    doubles: Doubles,
) -> Site {
    let span = log_position(&module.sources, origin);
    Site::new(
        method,
        span,
        args.iter().map(|arg| site_arg(function, method, arg, doubles)).collect(),
    )
}

fn site_arg(function: &Function, method: Method, arg: &LogArg, doubles: Doubles) -> SiteArg {
    let shape = |ty: &Type| shape(ty, doubles);
    match arg {
        LogArg::Label(text) => SiteArg::Label(text.clone()),
        LogArg::Template(parts) => SiteArg::Template(
            parts.iter().map(|part| site_arg(function, method, part, doubles)).collect(),
        ),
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

fn shape(ty: &Type, doubles: Doubles) -> Shape {
    let shape = |ty: &Type| shape(ty, doubles);
    let list = |length: u32, element: &Type| Shape::List(length, Box::new(shape(element)));
    match ty {
        Type::Scalar(Scalar::Bool) => Shape::Bool,
        Type::Scalar(Scalar::I32) => Shape::I32,
        Type::Scalar(Scalar::F32) => Shape::F32,
        Type::Scalar(Scalar::F64) if doubles == Doubles::Native => Shape::NativeF64,
        Type::Scalar(Scalar::F64) => Shape::F64,
        Type::Scalar(Scalar::Narrow(narrow)) => shape(&Type::Scalar(narrow.wide())),
        Type::Vector(lanes, scalar) => list((*lanes).into(), &Type::Scalar(*scalar)),
        Type::Matrix(columns, rows, scalar) => {
            list((columns * rows).into(), &Type::Scalar(*scalar))
        }
        Type::Array(array) => list(array.length.unwrap_or(0), &array.element),
        Type::Struct(_) if let Some(wrapper) = ty.wrapper() => {
            Shape::Wrapped(wrapper, ty.parts().map(|part| shape(&part)).collect())
        }
        Type::Struct(def) => Shape::Struct(
            def.fields.iter().map(|field| (field.name.as_str().into(), shape(&field.ty))).collect(),
        ),
        _ => Shape::U32,
    }
}

/// `_console_reserve(site, n)`: where the values of a record of `n` words go, or [`NO_ROOM`].
fn reserve_function(longest_record: u32) -> Function {
    let code = Composer::new("_console_reserve", Type::U32);
    let site = code.param("site", Type::U32);
    let n = code.param("n", Type::U32);
    let [cursor, dropped, words] = [0, 1, 2].map(|field| code.global(&BUFFER).part(field));
    let capacity = code.bind("capacity", words.length());
    // A full buffer stops the cursor, so it never wraps round onto good records.
    let at = code.variable("at", cursor.atomic(Builtin::AtomicLoad, []));
    let add = || code.when(at.less(capacity), || at.set(cursor.atomic(Builtin::AtomicAdd, [n])));
    if longest_record > ADDED_WORDS {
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

impl stage::Stage for ConsoleBuffer {
    type Output = Arc<Function>;

    fn run(&self, function: &Arc<Function>) -> Arc<Function> {
        Arc::new(write_records(function, self))
    }
}

fn write_records(function: &Function, stage: &ConsoleBuffer) -> Function {
    let mut sites = (stage.first_site..).zip(&stage.words);
    let (code, body) = Composer::reopen(function);
    code.rewrite(body, &mut |stmt| match &stmt.kind {
        StmtKind::Log(_, args) if unrecordable(function, args).is_none() => {
            let (site, words) = sites.next().expect("each recordable call has a site");
            let name = format!("_console_{site}");
            let bind = |(at, value)| code.bind(&format!("{name}_{at}"), code.term(value));
            let values: Vec<_> = values(args).into_iter().enumerate().map(bind).collect();
            let call = code.call(&stage.reserve, [code.uint(site), code.uint(*words)]);
            if values.is_empty() {
                return call.run();
            }
            let start = code.bind(&name, call);
            code.when(start.binary(BinaryOp::NotEqual, NO_ROOM), || {
                values
                    .into_iter()
                    .fold(0, |offset, value| store(&code, value, (start, offset), stage.doubles));
            });
        }
        _ => code.extend([stmt]),
    });
    code.finish()
}

/// Stores a value from `offset` words past `start`, and returns the offset after it.
fn store<'a>(
    code: &'a Composer,
    value: Term<'a>,
    (start, offset): (Term<'a>, u32),
    doubles: Doubles,
) -> u32 {
    let store = |value, start, offset| store(code, value, (start, offset), doubles);
    let at = || if offset == 0 { start } else { start + offset };
    let ty = value.ty();
    let word = match ty {
        Type::U32 => value,
        Type::BOOL => value.convert(Scalar::U32),
        Type::I32 | Type::F32 => code.builtin(Builtin::Bitcast, Type::U32, [value]),
        Type::Scalar(Scalar::Narrow(narrow)) => {
            return store(value.convert(narrow.wide()), start, offset);
        }
        Type::F64 if doubles == Doubles::Native => {
            let words = code.builtin(Builtin::Bitcast, Type::Vector(2, Scalar::U32), [value]);
            return store(code.bind("words", words), start, offset);
        }
        Type::F64 => {
            let high = value.convert(Scalar::F32);
            let low = (value - high.convert(Scalar::F64)).convert(Scalar::F32);
            return [high, low].into_iter().fold(offset, |at, half| store(half, start, at));
        }
        Type::Array(ref array) if array.length > Some(UNROLLED_ELEMENTS) => {
            let length = array.length.unwrap_or(0);
            let stride = shape(&array.element, doubles).words();
            // Indexing a constant by a variable would copy it on every trip, on some drivers.
            let elements = code.variable("elements", value);
            code.repeat("i", (0, length, 1), |i| {
                let first = code.bind("at", at() + if stride == 1 { i } else { i * stride });
                store(elements.at(i), first, 0);
            });
            return offset.saturating_add(length.saturating_mul(stride));
        }
        _ => {
            let parts = 0..ty.part_count().unwrap_or(0);
            return parts.fold(offset, |at, part| store(value.part(part), start, at));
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
