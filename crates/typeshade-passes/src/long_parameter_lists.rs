//! Rule 12.6: a function with more parameters than a browser allows takes the rest in structs.
//! Captures are parameters, so a closure can come to this without a long list in the source.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use typeshade_ir::*;

use crate::compose::struct_type;
use crate::draft::Draft;
use crate::summary::Work;

/// The most parameters that WGSL and WebGL allow.
pub const PARAMETERS: usize = 255;

/// The most that go into one struct. It is within every limit on fields.
const BUNDLE_LENGTH: usize = 512;

/// A struct, and the positions of the parameters that became its fields.
type Bundle = (Type, Vec<usize>);

/// Bundles the parameters that are copies. References must stay as they are.
pub(crate) fn run(draft: &mut Draft<'_>) {
    let large = draft.functions_with(Work::NEAR_LIMITS);
    if large.iter().all(|function| function.params.len() <= PARAMETERS) {
        return;
    }
    let mut changed = FxHashMap::<FuncId, (Arc<Signature>, Vec<Bundle>)>::default();
    for function in draft.edit().functions.values_mut() {
        let calls = function.exprs.iter().filter_map(|(id, expr)| match &expr.kind {
            ExprKind::Call(callee, args) => Some((id, args.clone(), changed.get(&callee.id)?)),
            _ => None,
        });
        for (call, args, (callee, bundles)) in calls.collect::<Vec<_>>() {
            let function = Arc::make_mut(function);
            let origin = function[call].origin;
            let mut kept: Args = unbundled(&args, bundles).collect();
            for (ty, positions) in bundles {
                let fields = positions.iter().map(|position| args[*position]).collect();
                kept.push(function.add(ExprKind::Construct(fields), ty.clone(), origin));
            }
            function[call].kind = ExprKind::Call(callee.clone(), kept);
        }
        if function.params.len() > PARAMETERS && function.role == Role::Plain {
            let bundles = take_bundles(Arc::make_mut(function));
            changed.insert(function.id(), (function.signature.clone(), bundles));
        }
    }
}

fn unbundled<T: Clone>(all: &[T], bundles: &[Bundle]) -> impl Iterator<Item = T> {
    let is_bundled = |position| bundles.iter().any(|(_, taken)| taken.contains(&position));
    (0..all.len()).filter(move |position| !is_bundled(*position)).map(|at| all[at].clone())
}

/// Replaces the parameters, and gives each its old name again at the start of the body.
fn take_bundles(function: &mut Function) -> Vec<Bundle> {
    let signature = function.signature.clone();
    let locals = function.params.clone();
    let origin = function.origin;
    let is_copy = |position: &usize| {
        let param = &signature.params[*position];
        param.passing == Passing::Value && param.ty.is_value()
    };
    let copies: Vec<_> = (0..locals.len()).filter(is_copy).collect();
    let bundle = |positions: &[usize]| {
        let params = positions.iter().map(|position| &signature.params[*position]);
        let fields = params.map(|param| Field::new(param.name.clone(), param.ty.clone()));
        (struct_type(format!("{}_arguments", signature.name), fields.collect()), positions.to_vec())
    };
    let bundles: Vec<Bundle> = copies.chunks(BUNDLE_LENGTH).map(bundle).collect();

    function.params = unbundled(&locals, &bundles).collect();
    function.signature_mut().params = unbundled(&signature.params, &bundles).collect();
    let mut unpacked = Block::new();
    for (ty, positions) in &bundles {
        let arguments = function.add_param("arguments", ty.clone(), Passing::Value);
        for (field, position) in (0..).zip(positions) {
            let whole = function.local(arguments, origin);
            let value = function.part(whole, field);
            unpacked.push(StmtKind::Let(locals[*position], Some(value)).at(origin));
        }
    }
    function.body.splice(..0, unpacked);
    bundles
}
