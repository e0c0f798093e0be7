//! The sizes past which WebGL2 refuses a shader (Rule 12.6). They are ANGLE's, which browsers use.

use typeshade_ir::*;
use typeshade_passes::PARAMETERS;

use crate::refusal::{Fault, Refusal};

/// Structs inside structs. A uniform block counts as one.
pub(crate) const STRUCT_DEPTH: u32 = 4;
/// A variable or constant must be smaller, at four bytes a lane.
const VARIABLE_BYTES: usize = 65536;
/// The limit is 256, of which `main` and the helpers need a few.
pub(crate) const CALL_DEPTH: u32 = 250;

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

fn of_variable(name: &Name, ty: &Type, origin: Origin) -> Option<Refusal> {
    let bytes = ty.lane_count().saturating_mul(4);
    (bytes >= VARIABLE_BYTES).then(|| Refusal {
        name: name.clone(),
        origin,
        fault: Fault::Bytes(bytes),
    })
}

pub(crate) fn of_global(global: &Global) -> Option<Refusal> {
    let Global { source_name, ty, kind, origin, .. } = global;
    if *kind != GlobalKind::Uniform {
        return of_variable(source_name, ty, *origin);
    }
    (is_too_deep_for_a_block(global) && spread_struct(global).is_none()).then(|| Refusal {
        name: source_name.clone(),
        origin: *origin,
        fault: Fault::DeepUniform,
    })
}

/// The first thing that is too large among a function's parameters and variables.
pub(crate) fn of_declarations(function: &Function) -> Option<Refusal> {
    let Signature { source_name, params, .. } = &*function.signature;
    let origin = function.origin;
    if params.len() > PARAMETERS {
        let fault = Fault::Parameters(params.len());
        return Some(Refusal { name: source_name.clone(), origin, fault });
    }
    let mut found = params.iter().find_map(|param| of_variable(&param.name, &param.ty, origin));
    walk_statements(&function.body, &mut |stmt| {
        if let (StmtKind::Let(local, _), None) = (&stmt.kind, &found) {
            found = of_variable(&function[*local].name, &function[*local].ty, stmt.origin);
        }
    });
    found
}
