//! The scalar routines of `f64`. `cargo xtask library` builds their IR from the `.shade.ts` files.

use std::sync::{Arc, LazyLock};

use typeshade_ir::*;

use super::types::Doubles;

static OF_PAIRS: LazyLock<Module> = LazyLock::new(|| {
    Module::parse("df64.ir", include_str!("df64.ir")).expect("a test reads the library")
});

static NATIVE: LazyLock<Module> = LazyLock::new(|| {
    Module::parse("f64.ir", include_str!("f64.ir")).expect("a test reads the library")
});

/// The texture whose texel no driver can predict (Rule 6.11).
pub(super) fn guard_texture() -> &'static Arc<Global> {
    &OF_PAIRS.globals[0].global
}

impl Doubles {
    fn library(self) -> &'static Module {
        if self == Doubles::Native { &NATIVE } else { &OF_PAIRS }
    }

    /// What the names of its functions and types start with.
    pub(super) fn prefix(self) -> &'static str {
        if self == Doubles::Native { "f64" } else { "df64" }
    }

    /// A routine by the rest of its name. If it has a parameter more than its operands, that is the guard.
    pub(crate) fn routine(self, name: &str) -> &'static Arc<Signature> {
        let name = Name::from(format!("{}_{name}", self.prefix()));
        &self.library().function(FuncId::generated(name)).signature
    }

    /// The given routines and those that they call, each after its callees. Other ids are ignored.
    pub(crate) fn routines(
        self,
        called: impl Iterator<Item = FuncId>,
    ) -> Vec<&'static Arc<Function>> {
        let library = self.library();
        library.reachable(called.filter(|id| library.functions.contains_key(id)))
    }
}
