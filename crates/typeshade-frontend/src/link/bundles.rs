//! Rule 8.23: a parameter whose struct holds several unsized arrays becomes one parameter for each field.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use typeshade_ir::{Args, ExprKind, Function, LocalId, Module, Param, Passing, Type};

use crate::faults::{ClassFault, Found};

pub fn unbundle(module: &mut Module, faults: &mut Vec<Found>) {
    for position in 0..module.functions.len() {
        let function = &module.functions[position];
        if function.signature.params.iter().any(|param| param.ty.is_bundle()) {
            module.functions[position] =
                Arc::new(with_fields(module, Function::clone(function), faults));
        }
    }
}

/// Its callees have had theirs taken apart.
fn with_fields(module: &Module, mut function: Function, faults: &mut Vec<Found>) -> Function {
    let params = std::mem::take(&mut function.signature_mut().params);
    let mut fields: FxHashMap<LocalId, Vec<LocalId>> = FxHashMap::default();
    for (local, param) in std::mem::take(&mut function.params).into_iter().zip(params) {
        let (Type::Struct(def), true) = (&param.ty, param.ty.is_bundle()) else {
            function.params.push(local);
            function.signature_mut().params.push(param);
            continue;
        };
        let own = def.fields.iter().map(|field| {
            let own = function.add_param(
                format!("{}_{}", param.name, field.name),
                field.ty.clone(),
                Passing::Value,
            );
            let added = function.signature_mut().params.last_mut();
            added
                .into_iter()
                .for_each(|added| added.name = format!("{}.{}", param.name, field.name).into());
            own
        });
        fields.insert(local, own.collect::<Vec<_>>());
    }
    let fields_of = |function: &Function, id: typeshade_ir::ExprId| match function[id].kind {
        ExprKind::Local(local) => fields.get(&local),
        _ => None,
    };
    let mut reached = Vec::new();
    function.walk_exprs(&function.body, &mut |id, _| reached.push(id));
    for id in reached {
        function[id].kind = match function[id].kind.clone() {
            ExprKind::Field(base, field) if let Some(own) = fields_of(&function, base) => {
                ExprKind::Local(own[field as usize])
            }
            ExprKind::Call(callee, args) => {
                let mut spread = Args::new();
                for arg in args {
                    let at = function[arg].origin;
                    match fields_of(&function, arg) {
                        Some(own) => {
                            spread.extend(own.iter().map(|field| function.local(*field, at)))
                        }
                        None => spread.push(arg),
                    }
                }
                ExprKind::Call(module.function(callee.id).signature.clone(), spread)
            }
            _ => continue,
        };
    }
    function.walk_exprs(&function.body, &mut |_, expr| {
        faults.extend(
            expr.ty
                .is_bundle()
                .then(|| Found::new(expr.origin, ClassFault::WholeBundle { ty: expr.ty.clone() })),
        );
    });
    // Nothing names the old parameters now, and their types would not verify.
    fields.keys().for_each(|old| function[*old].ty = Type::U32);
    for unreached in function.exprs.values_mut().filter(|expr| expr.ty.is_bundle()) {
        (unreached.kind, unreached.ty) = (ExprKind::Construct(Args::new()), Type::Void);
    }
    let mut written = FxHashSet::default();
    function.for_each_written_local(&function.body, &mut |local| _ = written.insert(local));
    for position in 0..function.params.len() {
        let local = function.params[position];
        if fields.values().any(|own| own.contains(&local)) {
            function[local].mutable = written.contains(&local);
            let Param { ty, passing, .. } = &mut function.signature_mut().params[position];
            *passing = match written.contains(&local) {
                true => Passing::Write,
                false if ty.is_value() => Passing::Value,
                false => Passing::Read,
            };
        }
    }
    function
}
