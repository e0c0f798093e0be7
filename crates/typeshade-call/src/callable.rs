//! An export that a host can run.

use std::sync::Arc;

use typeshade_ir::{Entry, Type};
use typeshade_runtime::draw::MOST_TARGETS;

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

    /// Whether it is an entry with inputs at locations, which no full-screen draw has.
    pub fn has_varyings(&self) -> bool {
        self.0.function.entry().is_some_and(Entry::has_varyings)
    }

    /// For a fragment entry, the vertex entry that it is drawn through. Without one it covers the picture.
    pub fn vertex_entry(&self) -> Option<&str> {
        Some(&self.0.geometry.as_ref()?.feeder.vertex)
    }

    /// For a fragment entry, the location, the source name and the type of each colour that it returns.
    pub fn colours(&self) -> impl Iterator<Item = (u32, &str, &Type)> {
        let entry = self.0.function.entry().filter(|_| self.0.kind == CallableKind::Fragment);
        let colours = (0..MOST_TARGETS as u32).filter_map(move |at| Some((at, entry?.colour(at)?)));
        colours.map(|(location, colour)| (location, colour.name.as_str(), &colour.ty))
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
