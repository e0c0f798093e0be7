//! Lets the number of a check say which calls led to it.
//!
//! The site is in the lowest bits, then the innermost call, and so on for as many as fit. Each
//! function is handed the calls so far, which costs nothing once a driver has put it in place.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use typeshade_diagnostics::Location;
use typeshade_ir::*;

use crate::compose::Composer;

/// The bits of a number from 1 to `count`.
fn bits_for(count: usize) -> u32 {
    usize::BITS - count.leading_zeros()
}

/// Adds the calls to the last argument of each check, and gives the place of each such call.
pub(super) fn number(
    module: &mut Module,
    root: FuncId,
    checks: &[Function],
    sites: usize,
) -> Vec<Location> {
    let is_check = |id: FuncId| checks.iter().any(|check| check.id() == id);
    let mut checking = FxHashSet::default();
    let mut found = Vec::new();
    for function in module.functions.values() {
        let mut calls = Vec::new();
        function.walk_exprs(&function.body, &mut |id, expr| match &expr.kind {
            ExprKind::Call(callee, _) if is_check(callee.id) || checking.contains(&callee.id) => {
                calls.push((id, is_check(callee.id)))
            }
            _ => {}
        });
        if !calls.is_empty() {
            checking.insert(function.id());
            found.push((function.id(), calls));
        }
    }
    let call_bits =
        bits_for(found.iter().flat_map(|(_, calls)| calls).filter(|(_, checks)| !checks).count());
    let mut places = Vec::new();
    for (id, calls) in found {
        let (code, body) = Composer::reopen(module.function(id));
        let path = (id != root).then(|| code.param("calls", Type::U32));
        for (call, checks) in calls {
            let Expr { kind: ExprKind::Call(callee, args), origin, .. } =
                code.edit(|it| it[call].clone())
            else {
                continue;
            };
            let (own, bits, callee) = match args.last().filter(|_| checks) {
                Some(site) => (code.term(*site), bits_for(sites), callee),
                None => {
                    places.push(module.sources.locate(origin).unwrap_or_default());
                    (
                        code.uint(places.len() as u32),
                        call_bits,
                        module.function(callee.id).signature.clone(),
                    )
                }
            };
            let both = path
                .map_or(own, |path| {
                    path.binary(BinaryOp::ShiftLeft, bits).binary(BinaryOp::Or, own)
                })
                .copy();
            code.edit(|function| {
                if let ExprKind::Call(signature, args) = &mut function[call].kind {
                    args.truncate(args.len() - usize::from(checks));
                    args.push(both);
                    *signature = callee;
                }
            });
        }
        code.extend(body);
        module.functions[&id] = Arc::new(code.finish());
    }
    places
}

/// The position of a check's site, and the calls that led to it.
pub(super) fn read(number: u32, sites: usize, places: &[Location]) -> (usize, Vec<Location>) {
    let (site_bits, call_bits) = (bits_for(sites), bits_for(places.len()).max(1));
    let field =
        |first: u32, bits: u32| ((number >> first) as usize & ((1 << bits) - 1)).wrapping_sub(1);
    let starts = (site_bits..=u32::BITS - call_bits).step_by(call_bits as usize);
    (
        field(0, site_bits),
        starts.map_while(|first| places.get(field(first, call_bits)).cloned()).collect(),
    )
}
