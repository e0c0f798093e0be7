//! Module constants, variables and resources.

use std::sync::Arc;

use crate::{GlobalId, Literal, Name, Origin, Type, Value};

/// A module constant, variable or resource.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Global {
    /// Its identity.
    pub id: GlobalId,
    /// The preferred output name, such as `Pool_used`.
    pub name: Name,
    /// The author's spelling, such as `Pool.used`.
    pub source_name: Name,
    /// The type of its value.
    pub ty: Type,
    /// Where it lives.
    pub kind: GlobalKind,
    /// Its declaration.
    pub origin: Origin,
}

/// Where a global lives.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum GlobalKind {
    /// A constant, already folded (Rule 6.3).
    Constant(Value),
    /// A scalar that the host may set, with its default (Rule 6.4).
    Override(Literal),
    /// A variable of each invocation, with its first value or zeroed (Rule 6.5).
    Private(Option<Value>),
    /// A variable of each workgroup, zeroed.
    Workgroup {
        /// The override that gives its length; its type is then an unsized array.
        length: Option<Arc<Global>>,
    },
    /// A uniform buffer.
    Uniform,
    /// A storage buffer.
    Storage,
    /// A texture or sampler.
    Handle,
}

impl Global {
    /// A global that a pass makes, named the same in source and output.
    pub fn generated(name: impl Into<Name>, ty: Type, kind: GlobalKind) -> Arc<Global> {
        let name = name.into();
        let id = GlobalId::generated(&name);
        Arc::new(Global {
            id,
            source_name: name.clone(),
            name,
            ty,
            kind,
            origin: Origin::GENERATED,
        })
    }

    /// Its value, if it is a constant.
    pub fn constant(&self) -> Option<&Value> {
        match &self.kind {
            GlobalKind::Constant(value) => Some(value),
            _ => None,
        }
    }

    /// Whether the host binds it (Rule 6.1).
    pub fn is_resource(&self) -> bool {
        matches!(self.kind, GlobalKind::Uniform | GlobalKind::Storage | GlobalKind::Handle)
    }
}
