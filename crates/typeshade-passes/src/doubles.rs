//! Rule 4.4: on the GPU, an `f64` is a pair of `f32` and its operations are calls.

mod library;
mod operations;
mod types;

use std::sync::Arc;

use rustc_hash::FxHashMap;
use typeshade_ir::*;

use self::operations::{Instance, Operation};
use self::types::{Types, has_doubles, lower_value};
use crate::compose::relink;
use crate::edit;

fn uses_doubles(function: &Function) -> bool {
    // An operation on doubles has one among its operands or as its result.
    function.exprs.values().any(|expr| has_doubles(&expr.ty))
        || function.locals.values().any(|local| has_doubles(&local.ty))
        || has_doubles(&function.signature.result)
}

/// Removes `f64` from a desugared module. If any arithmetic needs it, the texture `_fp64` is bound
/// at the next slot (Rule 6.11). A `console` call that shows a double is dropped.
pub fn emulate_doubles(module: &mut Module) {
    let mut pass = Emulation::default();
    for Declared { global, .. } in module.globals.values_mut().filter(|d| has_doubles(&d.global.ty))
    {
        let Global { ty, kind, .. } = Arc::make_mut(global);
        if let GlobalKind::Constant(value) | GlobalKind::Private(Some(value)) = kind {
            *value = lower_value(value, ty);
        }
        *ty = pass.types.lower(ty);
    }
    let mut changed = false;
    for function in module.functions.values_mut().filter(|function| uses_doubles(function)) {
        *function = Arc::new(pass.function(function, &module.globals));
        changed = true;
    }
    if !changed {
        return;
    }
    let guard = pass.guarded.then(|| library::routine("guard").id);
    let mut called: Vec<_> = pass.callees.values().map(|callee| callee.id).chain(guard).collect();
    for expansion in &pass.expansions {
        called.extend(expansion.exprs.values().filter_map(|expr| match &expr.kind {
            ExprKind::Call(callee, _) => Some(callee.id),
            _ => None,
        }));
    }
    let routines = (!called.is_empty()).then(|| library::routines(called.into_iter()));
    let added = routines.into_iter().flatten().cloned().chain(pass.expansions);
    let own = std::mem::take(&mut module.functions);
    module.functions = added.map(|function| (function.id(), function)).chain(own).collect();
    if pass.guarded {
        module.declare(library::guard_texture().clone(), Some(module.next_slot()), false);
    }
    relink(module);
}

#[derive(Default)]
struct Emulation {
    types: Types,
    callees: OrderedMap<Instance, Arc<Signature>>,
    expansions: Vec<Arc<Function>>,
    /// Whether some function loads the guard.
    guarded: bool,
}

impl Emulation {
    fn function(
        &mut self,
        source: &Function,
        globals: &OrderedMap<GlobalId, Declared>,
    ) -> Function {
        let mut function = source.clone();
        let mut body = std::mem::take(&mut function.body);
        let mut lane_stores = FxHashMap::default();
        walk_statements_mut(&mut body, &mut |stmt| simplify(&mut function, stmt, &mut lane_stores));

        let mut edits = Vec::new();
        function.walk_exprs(&body, &mut |id, _| edits.push((id, instance(&function, id))));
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
                (ExprKind::Global(global), _) => *global = globals[&global.id].global.clone(),
                (ExprKind::Literal(literal @ Literal::F64(_)), _) => {
                    let value = lower_value(&(*literal).into(), &ty);
                    let pair = function.constant(&value, &types::PAIR, origin);
                    edit::replace(&mut function, id, pair);
                }
                _ => {}
            }
        }
        function.locals.values_mut().for_each(|local| local.ty = self.types.lower(&local.ty));
        walk_statements_mut(&mut body, &mut |stmt| {
            store_planes(&mut function, stmt, &mut lane_stores)
        });
        if let Some(guard) = guard {
            let load = function.call(library::routine("guard"), Args::new(), source.origin);
            body.insert(0, StmtKind::Let(guard, Some(load)).at(source.origin));
            self.guarded = true;
        }
        function.body = body;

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

/// The operation of an expression, if it is more than moving whole doubles about.
fn instance(function: &Function, id: ExprId) -> Option<Instance> {
    let Expr { kind, ty, .. } = &function[id];
    let is_vector = |ty: &Type| matches!(ty, Type::Vector(..));
    let operation = match *kind {
        ExprKind::Unary(op, _) => Operation::Unary(op),
        ExprKind::Binary(op, ..) => Operation::Binary(op),
        ExprKind::Builtin(builtin, _) if builtin.is_pure() => Operation::Builtin(builtin),
        ExprKind::Convert(_) => Operation::Convert,
        ExprKind::Construct(ref args) if ty.lanes().is_some() && !args.is_empty() => {
            Operation::Construct
        }
        ExprKind::Swizzle(_, lanes) => Operation::Swizzle(lanes),
        ExprKind::Index(base, _) if is_vector(&function[base].ty) => Operation::Lane,
        ExprKind::Conditional(..) if is_vector(ty) => Operation::Choose,
        _ => return None,
    };
    let mut operands = Vec::new();
    kind.for_each_operand(|operand| operands.push(function[*operand].ty.clone()));
    (has_doubles(ty) || operands.iter().any(has_doubles)).then(|| Instance {
        operation,
        operands,
        result: ty.clone(),
    })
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
            let (place, value) = (*place, *value);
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
                shows_doubles |= function.any_expr(*id, |e| has_doubles(&e.ty))
            });
            if shows_doubles {
                *kind = StmtKind::Block(Block::new());
            }
        }
        _ => {}
    }
}

/// Turns the store of a lane, which ends its block, into a store to each plane.
fn store_planes(function: &mut Function, stmt: &mut Stmt, lane_stores: &mut LaneStores) {
    let StmtKind::Block(block) = &mut stmt.kind else { return };
    let Some(&Stmt { kind: StmtKind::Assign(place, ..), origin }) = block.last() else { return };
    let Some(pair) = lane_stores.remove(&place) else { return };
    block.pop();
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
