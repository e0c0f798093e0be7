//! The scalar routines of emulated `f64`. `cargo xtask library` builds their IR from `df64.shade.ts`.

use std::sync::{Arc, LazyLock};

use typeshade_ir::*;

static LIBRARY: LazyLock<Module> = LazyLock::new(|| {
    Module::parse("df64.ir", include_str!("df64.ir")).expect("a test reads the library")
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
