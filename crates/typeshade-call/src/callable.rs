//! An export that a host can run.

use std::sync::Arc;

use typeshade_ir::{Io, Type};

use crate::input::input_kind;
use crate::prepared::{Prepared, is_vertex};
use crate::{CallableKind, Input};

/// An exported function, kernel function or entry. Cloning is cheap, and shares the compiled code.
#[derive(Clone)]
pub struct Callable(pub(crate) Arc<Prepared>);

impl Callable {
    /// Its source name.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// What sort of export it is.
    pub fn kind(&self) -> CallableKind {
        self.0.kind
    }

    /// Its parameters in order, then the bindings and overrides that it reaches.
    pub fn inputs(&self) -> &[Input] {
        &self.0.inputs
    }

    /// The type of a function's result; `void` for a compute or fragment entry.
    pub fn result_type(&self) -> &Type {
        let function = &self.0.function;
        if function.entry().is_some() && !is_vertex(function) {
            &Type::Void
        } else {
            &function.signature.result
        }
    }

    /// Whether it is a fragment entry with inputs from a vertex stage, which no full-screen draw has.
    pub fn has_varyings(&self) -> bool {
        let mut inputs = self.0.function.entry().into_iter().flat_map(|entry| &entry.inputs);
        inputs.any(|input| matches!(input.io, Io::Location { .. }))
    }

    /// Whether the program has a binding or an override of this name, reached or not.
    pub(crate) fn declares(&self, name: &str) -> bool {
        let mut globals = self.0.reference.globals.values().map(|declared| &declared.global);
        globals.any(|global| global.source_name == name && input_kind(global).is_some())
    }
}

impl std::fmt::Debug for Callable {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Callable").field("name", &self.0.name).finish_non_exhaustive()
    }
}
