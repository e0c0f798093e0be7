//! The scalar routines of emulated `f64`, compiled from TypeShade once for each process.

use std::sync::{Arc, LazyLock};

use typeshade_ir::*;

use crate::compose::relink;

static LIBRARY: LazyLock<Module> = LazyLock::new(|| {
    let compiled = typeshade_frontend::compile_source(include_str!("df64.shade.ts"));
    detach(&crate::desugar(&compiled.expect("a test compiles the library")))
});

/// The texture whose texel no driver can predict (Rule 6.11).
pub(super) fn guard_texture() -> &'static Arc<Global> {
    &LIBRARY.globals[0].global
}

/// The routine `df64_{name}`. If it has a parameter more than its operands, that is the guard.
pub(super) fn routine(name: &str) -> &'static Arc<Signature> {
    &LIBRARY.function(FuncId::generated(Name::from(format!("df64_{name}")))).signature
}

/// The given routines and those that they call, each after its callees. Other ids are ignored.
pub(super) fn routines(called: impl Iterator<Item = FuncId>) -> Vec<&'static Arc<Function>> {
    LIBRARY.reachable(called.filter(|id| LIBRARY.functions.contains_key(id)))
}

/// The module with ids and origins that cannot be mistaken for a program's.
fn detach(module: &Module) -> Module {
    let mut detached = Module::default();
    for Declared { global, .. } in module.globals.values() {
        let Global { name, ty, kind, .. } = Global::clone(global);
        detached.declare(Global::generated(name, ty, kind), None, false);
    }
    for function in module.functions.values() {
        let mut function = Function::clone(function);
        function.origin = Origin::GENERATED;
        function.signature_mut().id = FuncId::generated(&function.signature.name);
        walk_statements_mut(&mut function.body, &mut |stmt| stmt.origin = Origin::GENERATED);
        for expr in function.exprs.values_mut() {
            expr.origin = Origin::GENERATED;
            match &mut expr.kind {
                ExprKind::Global(global) => {
                    *global = detached.globals[&GlobalId::generated(&global.name)].global.clone();
                }
                ExprKind::Call(callee, _) => {
                    Arc::make_mut(callee).id = FuncId::generated(&callee.name)
                }
                _ => {}
            }
        }
        function.refresh_effects();
        detached.insert(function);
    }
    relink(&mut detached);
    detached
}
