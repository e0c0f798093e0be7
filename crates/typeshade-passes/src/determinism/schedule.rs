//! What depends on the order in which invocations run: atomics, and memory that they may race on.

use rustc_hash::{FxHashMap, FxHashSet};
use typeshade_ir::*;

use super::{Found, Variation, each_statement};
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

/// Visits each call of an atomic builtin, with its place.
fn each_atomic(function: &Function, mut visit: impl FnMut(ExprId, Builtin, ExprId)) {
    function.walk_exprs(&function.body, &mut |id, expr| match &expr.kind {
        ExprKind::Builtin(builtin, args) if matches!(builtin.shape(), Shape::Atomic(_)) => {
            visit(id, *builtin, args[0]);
        }
        _ => {}
    });
}

impl Sharing {
    pub fn of(module: &Module) -> Sharing {
        let mut updates = FxHashMap::default();
        // An atomic that is reached through a parameter could be any.
        let mut through_parameters = Vec::new();
        let mut note = |id, update| {
            let known = updates.entry(id).or_insert(Some(update));
            *known = known.filter(|known| *known == update);
        };
        for function in module.functions.values() {
            each_atomic(function, |_, builtin, place| {
                let update =
                    if builtin == Builtin::AtomicSub { Builtin::AtomicAdd } else { builtin };
                match root_global(function, place) {
                    _ if builtin == Builtin::AtomicLoad => {}
                    Some(global) => note(global.id, update),
                    None => through_parameters.push(update),
                }
            });
        }
        for update in through_parameters {
            module.globals.keys().for_each(|id| note(*id, update));
        }

        let mut contested = FxHashMap::<_, GlobalSet>::default();
        for (function, entry) in module.entries() {
            let met = contested_in(function, entry);
            for callee in module.reachable([function.id()]) {
                contested.entry(callee.id()).or_default().extend(&met);
            }
        }
        Sharing { updates, contested }
    }

    pub fn survey(&self, function: &Function, found: &mut Found) {
        let mut dropped = FxHashSet::default();
        let mut written = Vec::new();
        each_statement(function, |stmt| match stmt.kind {
            StmtKind::Eval(value) => _ = dropped.insert(value),
            StmtKind::Assign(place, ..) => written.push(place),
            _ => {}
        });
        each_atomic(function, |id, builtin, place| {
            let Type::Atomic(scalar) = function[place].ty else { return };
            let is_mixed = |update: &Option<Builtin>| update.is_none();
            let is_mixed = match root_global(function, place) {
                Some(global) => self.updates.get(&global.id).is_some_and(is_mixed),
                None => self.updates.values().any(is_mixed),
            };
            let accuracy = match builtin {
                Builtin::AtomicCompareExchangeWeak => {
                    "depends on the order of invocations, and may fail although the values are equal"
                }
                _ if !dropped.contains(&id) => "its result depends on the order of invocations",
                Builtin::AtomicLoad => return,
                Builtin::AtomicStore | Builtin::AtomicExchange => {
                    "the last invocation's value stays"
                }
                _ if is_mixed => "the atomic has other kinds of update, so their order matters",
                _ => return,
            };
            found.add((function[id].origin, builtin.name(), scalar), Variation::Schedule, accuracy);
        });

        let Some(contested) = self.contested.get(&function.id()) else { return };
        function.walk_exprs(&function.body, &mut |_, expr| {
            function.for_each_written_place(expr, |place| written.push(place));
        });
        for place in written {
            let Expr { ty, origin, .. } = &function[place];
            let is_contested = match root_global(function, place) {
                Some(global) => is_shared(global) && contested.contains(global.id),
                // A texture that is a parameter could be any.
                None => ty.is_writable_texture(),
            };
            if is_contested && !matches!(ty, Type::Atomic(_)) {
                let accuracy =
                    "any value, if another invocation uses the place with no barrier between";
                found.add((*origin, "write", first_lane(ty)), Variation::Schedule, accuracy);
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
