//! Rule 4.4: on the GPU, an `f64` is a pair of `f32` or the device's own, and its operations are calls.

mod library;
mod operations;
pub(crate) mod types;

use std::sync::Arc;

use rustc_hash::FxHashMap;
use typeshade_ir::*;

pub use self::types::Doubles;
use self::types::{Types, has_doubles};
use crate::draft::Draft;
use crate::edit;
use crate::instance::Instance;
use crate::relink::{self, Relink};
use crate::stage::{Afresh, Ask, Stage};
use crate::summary::Work;

/// Removes `f64` from a desugared module. If any arithmetic needs it, the texture `_fp64` is bound
/// at the next slot (Rule 6.11). A `console` call that shows a double is dropped.
pub fn emulate_doubles(module: &mut Module) {
    Draft::apply(module, |draft| run(draft, Doubles::Pairs, &mut Afresh));
}

/// A function with its doubles lowered, and what it calls for them.
#[derive(Debug)]
pub struct Emulated {
    function: Arc<Function>,
    /// The routine or expansion of each of its operations, in the order of their first use.
    callees: Vec<FuncId>,
    expansions: Vec<Arc<Function>>,
    loads_guard: bool,
}

impl Stage for Doubles {
    type Output = Arc<Emulated>;

    fn run(&self, function: &Arc<Function>) -> Arc<Emulated> {
        let mut pass = Emulation::new(*self);
        let function = Arc::new(pass.function(function));
        let callees = pass.callees.values().map(|callee| callee.id).collect();
        let Emulation { expansions, loads_guard, .. } = pass;
        Arc::new(Emulated { function, callees, expansions, loads_guard })
    }
}

pub(crate) fn run(
    draft: &mut Draft<'_>,
    doubles: Doubles,
    stages: &mut (impl Ask<Doubles> + Ask<Relink>),
) {
    let mut pass = Emulation::new(doubles);
    for position in 0..draft.module.globals.len() {
        let global = &draft.module.globals[position].global;
        if has_doubles(&global.ty) {
            let lowered = pass.global(global);
            draft.edit().globals[position].global = lowered;
        }
    }
    if !draft.start.work().contains(Work::DOUBLES) {
        return;
    }
    let mut called = Vec::new();
    let mut expansions = OrderedMap::default();
    let mut loads_guard = false;
    for function in draft.functions_with(Work::DOUBLES) {
        let emulated = stages.ask(&doubles, &function);
        draft.replace(&emulated.function);
        called.extend_from_slice(&emulated.callees);
        for expansion in &emulated.expansions {
            expansions.entry(expansion.id()).or_insert_with(|| expansion.clone());
        }
        loads_guard |= emulated.loads_guard;
    }
    if loads_guard {
        provide_guard(draft);
    }
    for expr in expansions.values().flat_map(|expansion| expansion.exprs.values()) {
        if let ExprKind::Call(callee, _) = &expr.kind {
            called.push(callee.id);
        }
    }
    let routines = (!called.is_empty()).then(|| doubles.routines(called.into_iter()));
    draft.prepend(routines.into_iter().flatten().cloned().chain(expansions.into_values()));
    relink::run(draft, stages);
}

/// Adds the function that gives a zero which no driver can know, and its texture (Rule 6.11).
pub(crate) fn provide_guard(draft: &mut Draft<'_>) {
    let texture = library::guard_texture();
    if !draft.module.globals.contains_key(&texture.id) {
        let module = draft.edit();
        module.declare(texture.clone(), Some(module.next_slot()), false);
    }
    draft.prepend(Doubles::Pairs.routines([guard().id].into_iter()).into_iter().cloned());
}

pub(crate) fn guard() -> &'static Arc<Signature> {
    Doubles::Pairs.routine("guard")
}

/// Makes a function start by loading the guard, if it has come to name it.
pub(crate) fn load_guard(function: &mut Function, local: Option<LocalId>) -> bool {
    let Some(local) = local else { return false };
    let load = function.call(guard(), Args::new(), function.origin);
    function.body.insert(0, StmtKind::Let(local, Some(load)).at(function.origin));
    true
}

#[derive(Default)]
struct Emulation {
    types: Types,
    globals: FxHashMap<GlobalId, Arc<Global>>,
    callees: OrderedMap<Instance, Arc<Signature>>,
    expansions: Vec<Arc<Function>>,
    loads_guard: bool,
}

impl Emulation {
    fn new(doubles: Doubles) -> Emulation {
        Emulation { types: Types::new(doubles), ..Emulation::default() }
    }

    fn global(&mut self, global: &Global) -> Arc<Global> {
        let lowered = self.globals.entry(global.id).or_insert_with(|| {
            let mut kind = global.kind.clone();
            if let GlobalKind::Constant(value) | GlobalKind::Private(Some(value)) = &mut kind {
                *value = self.types.value(value, &global.ty);
            }
            Arc::new(Global { ty: self.types.lower(&global.ty), kind, ..global.clone() })
        });
        lowered.clone()
    }

    fn function(&mut self, source: &Function) -> Function {
        let mut function = source.clone();
        let mut body = std::mem::take(&mut function.body);
        let mut lane_stores = FxHashMap::default();
        walk_statements_mut(&mut body, &mut |stmt| simplify(&mut function, stmt, &mut lane_stores));

        let mut edits = Vec::new();
        function.walk_exprs(&body, &mut |id, _| {
            edits.push((id, Instance::of(&function, id, has_doubles)))
        });
        let mut guard = None;
        for (id, instance) in edits {
            let Expr { ty, origin, .. } = function[id].clone();
            function[id].ty = self.types.lower(&ty);
            let mut args = Args::new();
            function[id].kind.for_each_operand(|operand| args.push(*operand));
            match (&mut function[id].kind, instance) {
                _ if lane_stores.contains_key(&id) => {}
                (_, Some(instance)) => {
                    let callee = self.callee(instance);
                    if callee.params.len() > args.len() {
                        let guard = *guard
                            .get_or_insert_with(|| function.temporary("guard", Type::U32, false));
                        args.push(function.local(guard, origin));
                    }
                    function[id].kind = ExprKind::Call(callee, args);
                }
                (ExprKind::Global(global), _) if has_doubles(&ty) => *global = self.global(global),
                (ExprKind::Literal(literal @ Literal::F64(_)), _) => {
                    let value = self.types.value(&(*literal).into(), &ty);
                    let lowered = function.constant(&value, &self.types.lower(&ty), origin);
                    edit::replace(&mut function, id, lowered);
                }
                _ => {}
            }
        }
        function.locals.values_mut().for_each(|local| local.ty = self.types.lower(&local.ty));
        walk_statements_mut(&mut body, &mut |stmt| {
            store_lane(&mut function, stmt, &mut lane_stores, self.types.doubles)
        });
        function.body = body;
        self.loads_guard |= load_guard(&mut function, guard);

        let Signature { params, result, .. } = function.signature_mut();
        let declared = params.iter_mut().map(|param| &mut param.ty).chain([result]);
        declared.for_each(|ty| *ty = self.types.lower(ty));
        if let Role::Entry(entry) = &mut function.role {
            entry.inputs.iter_mut().for_each(|input| input.ty = self.types.lower(&input.ty));
        }
        function.refresh_effects();
        function
    }

    fn callee(&mut self, instance: Instance) -> Arc<Signature> {
        let callee = self.callees.entry(instance).or_insert_with_key(|instance| {
            let (callee, expansion) = instance.expand(&mut self.types);
            self.expansions.extend(expansion.map(Arc::new));
            callee
        });
        callee.clone()
    }
}

/// The places that are one lane of a vector of doubles, each with the local that holds its value.
type LaneStores = FxHashMap<ExprId, LocalId>;

/// Leaves only plain assignments of doubles, and gives a stored lane's value and index a name.
fn simplify(function: &mut Function, stmt: &mut Stmt, lane_stores: &mut LaneStores) {
    match &mut stmt.kind {
        StmtKind::Assign(place, op, value)
            if has_doubles(&function[*place].ty) && !lane_stores.contains_key(place) =>
        {
            if let Some(op) = op.take() {
                let old = function.duplicate(*place);
                *value = function.binary(op, old, *value);
            }
            let place = *place;
            let value = *value;
            if function
                .base(place)
                .is_some_and(|base| matches!(function[base].ty, Type::Vector(..)))
            {
                let mut named = function.indices(place);
                named.retain(|index| function.as_literal(*index).is_none());
                let mut block: Block =
                    named.into_iter().chain([value]).map(|id| edit::bind(function, id)).collect();
                if let ExprKind::Local(pair) = function[value].kind {
                    lane_stores.insert(place, pair);
                }
                block.push(stmt.clone());
                stmt.kind = StmtKind::Block(block);
            }
        }
        kind @ StmtKind::Log(..) => {
            let mut shows_doubles = false;
            kind.for_each_expr(|id| {
                shows_doubles |= function.any_expr(*id, |expr| has_doubles(&expr.ty))
            });
            if shows_doubles {
                *kind = StmtKind::Block(Block::new());
            }
        }
        _ => {}
    }
}

/// Lowers the store of a lane, which ends its block.
fn store_lane(
    function: &mut Function,
    stmt: &mut Stmt,
    lane_stores: &mut LaneStores,
    doubles: Doubles,
) {
    let StmtKind::Block(block) = &mut stmt.kind else { return };
    let Some(&Stmt { kind: StmtKind::Assign(place, ..), origin }) = block.last() else { return };
    let Some(value) = lane_stores.remove(&place) else { return };
    block.pop();
    match doubles {
        Doubles::Pairs => store_planes(function, block, place, value, origin),
        Doubles::Native => store_field(function, block, place, value, origin),
    }
}

/// Stores to the one field that the place means, since other invocations may write the others.
fn store_field(
    function: &mut Function,
    block: &mut Block,
    place: ExprId,
    value: LocalId,
    origin: Origin,
) {
    let Some(vector) = function.base(place) else { return };
    let last = function[vector].ty.part_count().unwrap_or(1) - 1;
    let store = |function: &mut Function, lane| {
        let vector = function.duplicate(vector);
        StmtKind::Assign(function.part(vector, lane), None, function.local(value, origin))
            .at(origin)
    };
    block.push(match function[place].kind {
        ExprKind::Swizzle(_, [lane, ..]) => store(function, lane.into()),
        ExprKind::Index(_, index) => {
            (0..last).rev().fold(store(function, last), |otherwise, lane| {
                let scalar = function[index].ty.scalar().unwrap_or(Scalar::U32);
                let wanted = function.literal(Literal::from_bits(scalar, lane.into()), origin);
                let index = function.duplicate(index);
                let test = function.binary(BinaryOp::Equal, index, wanted);
                StmtKind::If(test, vec![store(function, lane)], vec![otherwise]).at(origin)
            })
        }
        _ => return,
    });
}

fn store_planes(
    function: &mut Function,
    block: &mut Block,
    place: ExprId,
    pair: LocalId,
    origin: Origin,
) {
    for plane in 0..2 {
        let lane = function.duplicate(place);
        function[lane].ty = Type::F32;
        if let Some(vector) = function.base(lane) {
            let moved = edit::relocate(function, vector);
            let plane = function.part(moved, plane);
            edit::replace(function, vector, plane);
        }
        let pair = function.local(pair, origin);
        block.push(StmtKind::Assign(lane, None, function.part(pair, plane)).at(origin));
    }
}
