//! What depends on the order in which invocations run: atomics, and memory that they may race on.

use rustc_hash::{FxHashMap, FxHashSet};
use typeshade_ir::*;

use super::occurrence::{Found, Operation, each_statement};
use super::row::Variation;
use crate::value_range::Ranges;

/// How the invocations of a module's entries share memory.
pub(super) struct Sharing {
    /// The kind of update that each atomic variable gets, or `None` if it gets several.
    updates: FxHashMap<GlobalId, Option<Builtin>>,
    /// For each function, the variables in which it may meet another invocation.
    contested: FxHashMap<FuncId, GlobalSet>,
}

fn is_shared(global: &Global) -> bool {
    matches!(global.kind, GlobalKind::Storage | GlobalKind::Workgroup { .. } | GlobalKind::Handle)
}

fn root_global(function: &Function, place: ExprId) -> Option<&Global> {
    match function.root(place)? {
        Root::Global(global) => Some(global),
        Root::Local(_) => None,
    }
}

/// What one function does to memory that invocations share.
#[derive(Debug, Default)]
pub(super) struct Accesses {
    atomics: Vec<AtomicCall>,
    writes: Vec<Write>,
    /// For an entry, the variables in which its invocations may meet.
    contested: Option<GlobalSet>,
}

#[derive(Debug)]
struct AtomicCall {
    origin: Origin,
    builtin: Builtin,
    scalar: Scalar,
    /// `None` if it is reached through a parameter, and so could be any.
    global: Option<GlobalId>,
    uses_result: bool,
}

#[derive(Debug)]
struct Write {
    origin: Origin,
    scalar: Scalar,
    /// `None` for a texture that is a parameter, and so could be any.
    global: Option<GlobalId>,
}

impl Accesses {
    pub fn of(function: &Function) -> Accesses {
        let mut dropped = FxHashSet::default();
        let mut written = Vec::new();
        each_statement(function, |stmt| match stmt.kind {
            StmtKind::Eval(value) => _ = dropped.insert(value),
            StmtKind::Assign(place, ..) => written.push(place),
            _ => {}
        });
        let mut atomics = Vec::new();
        function.walk_exprs(&function.body, &mut |id, expr| {
            function.for_each_written_place(expr, |place| written.push(place));
            if let ExprKind::Builtin(builtin, args) = &expr.kind
                && let Shape::Atomic(_) = builtin.shape()
                && let Type::Atomic(scalar) = function[args[0]].ty
            {
                atomics.push(AtomicCall {
                    origin: expr.origin,
                    builtin: *builtin,
                    scalar,
                    global: root_global(function, args[0]).map(|global| global.id),
                    uses_result: !dropped.contains(&id),
                });
            }
        });
        let shared_write = |place: ExprId| {
            let Expr { ty, origin, .. } = &function[place];
            let global = root_global(function, place);
            let may_race = global.map_or(ty.is_writable_texture(), is_shared)
                && !matches!(ty, Type::Atomic(_));
            let global = global.map(|global| global.id);
            may_race.then(|| Write { origin: *origin, scalar: first_lane(ty), global })
        };
        Accesses {
            atomics,
            writes: written.into_iter().filter_map(shared_write).collect(),
            contested: function.entry().map(|entry| contested_in(function, entry)),
        }
    }
}

impl Sharing {
    /// Takes the accesses of each of a module's functions, in order.
    pub fn of<'a>(module: &Module, accesses: impl Iterator<Item = &'a Accesses>) -> Sharing {
        let mut updates = FxHashMap::default();
        let mut contested = FxHashMap::<_, GlobalSet>::default();
        for (id, accesses) in module.functions.keys().zip(accesses) {
            for call in &accesses.atomics {
                let update = match call.builtin {
                    Builtin::AtomicLoad => continue,
                    Builtin::AtomicSub => Builtin::AtomicAdd,
                    other => other,
                };
                let mut note = |global: GlobalId| {
                    let known = updates.entry(global).or_insert(Some(update));
                    *known = known.filter(|known| *known == update);
                };
                match call.global {
                    Some(global) => note(global),
                    None => module.globals.keys().copied().for_each(note),
                }
            }
            if let Some(met) = &accesses.contested {
                for callee in module.reachable([*id]) {
                    contested.entry(callee.id()).or_default().extend(met);
                }
            }
        }
        Sharing { updates, contested }
    }

    /// Adds those of a function's accesses whose order can be seen.
    pub fn judge(&self, function: FuncId, accesses: &Accesses, found: &mut Found) {
        for call in &accesses.atomics {
            let is_mixed = match call.global {
                Some(global) => self.updates.get(&global).is_some_and(Option::is_none),
                None => self.updates.values().any(Option::is_none),
            };
            let accuracy = match call.builtin {
                Builtin::AtomicCompareExchangeWeak => {
                    "depends on the order of invocations, and may fail although the values are equal"
                }
                _ if call.uses_result => "its result depends on the order of invocations",
                Builtin::AtomicLoad => continue,
                Builtin::AtomicStore | Builtin::AtomicExchange => {
                    "the last invocation's value stays"
                }
                _ if is_mixed => "the atomic has other kinds of update, so their order matters",
                _ => continue,
            };
            let site = (call.origin, Operation::Builtin(call.builtin), call.scalar);
            found.add(site, Variation::Schedule, accuracy);
        }

        let Some(contested) = self.contested.get(&function) else { return };
        for write in &accesses.writes {
            if write.global.is_none_or(|global| contested.contains(global)) {
                let accuracy =
                    "any value, if another invocation uses the place with no barrier between";
                let site = (write.origin, Operation::Spelled("write"), write.scalar);
                found.add(site, Variation::Schedule, accuracy);
            }
        }
    }
}

fn first_lane(ty: &Type) -> Scalar {
    match ty {
        Type::Texture(texture) => texture.scalar(),
        _ => {
            ty.scalar().or_else(|| ty.part(0).map(|part| first_lane(&part))).unwrap_or(Scalar::U32)
        }
    }
}

/// The variables that an entry writes, but for the arrays of which each invocation uses only the
/// element at its own `global_invocation_id.x`.
fn contested_in(function: &Function, entry: &Entry) -> GlobalSet {
    let ranges = Ranges::new(function);
    let is_row = entry.workgroup_size[1..].iter().all(|extent| *extent == Extent::Fixed(1))
        && !reads_other_axes(function, entry);
    let mut harmless = FxHashSet::default();
    let mut met = GlobalSet::default();
    function.walk_exprs(&function.body, &mut |id, expr| match &expr.kind {
        ExprKind::Index(array, index) if is_row && is_own_index(&ranges, entry, *index) => {
            harmless.insert(*array);
        }
        ExprKind::Builtin(Builtin::ArrayLength, args) => _ = harmless.insert(args[0]),
        ExprKind::Global(global) if !harmless.contains(&id) => met.insert(global.id),
        ExprKind::Call(callee, _) => met.extend(&callee.effects.uses),
        _ => {}
    });
    let mut contested = GlobalSet::default();
    let written = function.signature.effects.writes.iter();
    written.filter(|id| met.contains(*id)).for_each(|id| contested.insert(id));
    contested
}

/// Whether an entry uses more of a built-in vector than its x, and so expects rows in its dispatch.
fn reads_other_axes(function: &Function, entry: &Entry) -> bool {
    let is_vector = |id: ExprId| {
        let mut inputs = entry.inputs.iter().filter(|input| matches!(input.ty, Type::Vector(..)));
        inputs.any(|input| {
            function[id].kind == ExprKind::Local(function.params[input.param as usize])
        })
    };
    let mut other_reads = 0;
    function.walk_exprs(&function.body, &mut |id, expr| match expr.kind {
        ExprKind::Swizzle(vector, [0, ..]) if is_vector(vector) && expr.ty == Type::U32 => {
            other_reads -= 1;
        }
        _ => other_reads += i32::from(is_vector(id)),
    });
    other_reads > 0
}

/// Whether an index is `global_invocation_id.x`, perhaps named or cast.
fn is_own_index(ranges: &Ranges<'_>, entry: &Entry, mut index: ExprId) -> bool {
    let function = ranges.function;
    let is_id = |local: LocalId| {
        entry.inputs.iter().any(|input| {
            matches!(input.io, Io::Builtin { value: BuiltinValue::GlobalInvocationId, .. })
                && input.field.is_none()
                && function.params[input.param as usize] == local
        })
    };
    loop {
        index = match function[index].kind {
            ExprKind::Swizzle(vector, [0, ..]) => {
                return matches!(function[vector].kind, ExprKind::Local(local)
                    if is_id(local) && !function[local].mutable);
            }
            ExprKind::Convert(inner) if function[index].ty == Type::I32 => inner,
            ExprKind::Local(local) if let Some(value) = ranges.value_of(local) => value,
            _ => return false,
        };
    }
}
