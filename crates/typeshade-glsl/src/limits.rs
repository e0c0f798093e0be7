//! The sizes past which WebGL2 refuses a shader (Rule 12.6). They are ANGLE's, which browsers use.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use typeshade_diagnostics::{Code, Finding};
use typeshade_ir::*;
use typeshade_passes::PARAMETERS;

/// Structs inside structs. A uniform block counts as one.
pub(crate) const STRUCT_DEPTH: u32 = 4;
/// A variable or constant must be smaller, at four bytes a lane.
const VARIABLE_BYTES: usize = 65536;
/// The limit is 256, of which `main` and the helpers need a few.
const CALL_DEPTH: u32 = 250;

/// Whether a type has more levels of struct. An array inside an array is wrapped in one.
pub(crate) fn nests_deeper(ty: &Type, room: u32) -> bool {
    let inside = |ty: &Type| room == 0 || nests_deeper(ty, room - 1);
    ty.depth() > room
        && match ty {
            Type::Struct(def) => room == 0 || def.fields.iter().any(|field| inside(&field.ty)),
            Type::Array(array) if matches!(array.element, Type::Array(_)) => inside(&array.element),
            Type::Array(array) => nests_deeper(&array.element, room),
            _ => false,
        }
}

fn is_too_deep_for_a_block(global: &Global) -> bool {
    global.kind == GlobalKind::Uniform && nests_deeper(&global.ty, STRUCT_DEPTH - 1)
}

/// The struct of a uniform whose fields are the members of its block, which saves a level.
pub(crate) fn spread_struct(global: &Global) -> Option<&StructType> {
    match &global.ty {
        Type::Struct(def) if is_too_deep_for_a_block(global) => Some(def),
        _ => None,
    }
}

fn refusal(at: Origin, fault: String, remedy: &str) -> Result<(), Finding> {
    Err(Finding::error(Code::TargetLimit, at, format!("{fault}, which WebGL2 refuses."), remedy))
}

fn check_size(name: &str, ty: &Type, at: Origin) -> Result<(), Finding> {
    match ty.lane_count().saturating_mul(4) {
        bytes @ VARIABLE_BYTES.. => refusal(
            at,
            format!("`{name}` takes {bytes} bytes"),
            "Keep it below 64 KiB, or read it from a texture.",
        ),
        _ => Ok(()),
    }
}

fn check_global(global: &Global) -> Result<(), Finding> {
    let Global { source_name, ty, kind, origin, .. } = global;
    if is_too_deep_for_a_block(global) && spread_struct(global).is_none() {
        let fault = format!("`{source_name}` is a uniform array whose elements nest four deep");
        return refusal(*origin, fault, "Move some inner fields further out.");
    }
    if *kind == GlobalKind::Uniform { Ok(()) } else { check_size(source_name, ty, *origin) }
}

/// Refuses the first thing that is too large. `functions` come after their callees.
pub(crate) fn check(functions: &[&Arc<Function>]) -> Result<(), Finding> {
    let mut depths = FxHashMap::<FuncId, u32>::default();
    for function in functions {
        let name = &function.signature.source_name;
        if function.params.len() > PARAMETERS {
            let count = function.params.len();
            let fault = format!("`{name}` takes or captures {count} variables that it cannot copy");
            return refusal(function.origin, fault, "Gather them into a struct or an array.");
        }
        for param in &function.signature.params {
            check_size(&param.name, &param.ty, function.origin)?;
        }
        let mut verdict = Ok(());
        walk_statements(&function.body, &mut |stmt| {
            if let (StmtKind::Let(local, _), Ok(())) = (&stmt.kind, &verdict) {
                verdict = check_size(&function[*local].name, &function[*local].ty, stmt.origin);
            }
        });
        let mut depth = 1;
        function.walk_unlogged(&mut |_, expr| match &expr.kind {
            ExprKind::Global(global) if verdict.is_ok() => verdict = check_global(global),
            ExprKind::Call(callee, _) => depth = depth.max(depths[&callee.id] + 1),
            _ => {}
        });
        verdict?;
        if depth > CALL_DEPTH {
            let fault = format!("`{name}` starts a chain of more than {CALL_DEPTH} calls");
            return refusal(function.origin, fault, "Merge some of the functions, or use a loop.");
        }
        depths.insert(function.id(), depth);
    }
    Ok(())
}
