//! What a call takes.

use typeshade_ir::{Global, GlobalKind, Name, Type};

/// Something that a call takes.
#[derive(Clone, Debug)]
pub struct Input {
    /// Its source name.
    pub name: Name,
    /// Its type.
    pub ty: Type,
    /// What it is to the program.
    pub kind: InputKind,
    /// Whether the call may change it, so that it must be lent mutably.
    pub written: bool,
    /// Whether it is a written parameter or a `read_write` binding.
    pub is_output: bool,
    /// Whether it is an array that a kernel function pushes to.
    pub pushed: bool,
    pub(crate) target: Target,
}

/// What an input is to the program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InputKind {
    /// A parameter.
    Parameter,
    /// A buffer, texture or sampler that the code reaches. A sampler may be left out.
    Binding,
    /// An override that the code reaches. It may be left out.
    Override,
    /// A builtin input of a vertex entry, such as its index. If it is left out, it is 0.
    Builtin,
    /// In a draw, an array with an input of the vertex entry for each vertex. A `vec3` takes 12 bytes.
    Attribute,
    /// The same for each instance.
    InstanceAttribute,
    /// In a draw, the vertices to take in turn. It may be left out.
    Indices,
}

/// Where a call puts an input.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Target {
    /// Among a function's arguments, or a kernel function's registers.
    Value(usize),
    Memory(usize),
}

pub(crate) fn input_kind(global: &Global) -> Option<InputKind> {
    match global.kind {
        GlobalKind::Override(_) => Some(InputKind::Override),
        _ => global.is_resource().then_some(InputKind::Binding),
    }
}

impl Input {
    /// Whether a call may leave it out.
    pub fn is_optional(&self) -> bool {
        matches!(self.kind, InputKind::Override | InputKind::Builtin | InputKind::Indices)
            || matches!(self.ty, Type::Sampler { .. })
            || self.ty.payload().is_some()
    }

    /// Whether a host with ordered arguments passes it by its position, and not by its name.
    pub fn is_positional(&self) -> bool {
        matches!(self.kind, InputKind::Parameter | InputKind::Builtin)
    }

    /// For a field of a parameter that holds several unsized arrays, such as `matrix.values`, or for such an attribute, that parameter.
    pub fn owner(&self) -> Option<&str> {
        Some(
            self.name
                .split_once('.')
                .filter(|_| !matches!(self.kind, InputKind::Binding | InputKind::Override))?
                .0,
        )
    }
}
