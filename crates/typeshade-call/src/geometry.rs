//! The vertex entry that feeds a callable's fragment entry.

use typeshade_ir::{Global, Name, Type};
use typeshade_passes::draw::VertexStage;

use crate::input::Target;
use crate::{Input, InputKind};

/// What feeds a fragment entry.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Feeder {
    /// The source name of the vertex entry.
    pub vertex: Name,
    /// The attributes that step with the instance.
    pub per_instance: Vec<Name>,
}

/// The vertex stage of a callable, and the memories that only a draw has.
pub(crate) struct Geometry {
    pub feeder: Feeder,
    pub stage: VertexStage,
}

impl Geometry {
    /// The positions of the memories of its counts, its output and the indices.
    pub const COUNTS: usize = 0;
    pub const OUTPUT: usize = 1;
    pub const INDICES: usize = 2;
    pub const MEMORIES: usize = 3;

    /// Which way an attribute steps, if the global is one.
    pub fn steps_with_instance(&self, global: &Global) -> Option<bool> {
        self.stage
            .attributes
            .iter()
            .find(|(array, _)| array.id == global.id)
            .map(|(_, steps)| *steps)
    }

    /// The input of the indices, under a name that no other has.
    pub fn indices(others: &[Input]) -> Input {
        let mut name = "indices".to_owned();
        while others.iter().any(|other| other.name == name) {
            name.insert(0, '_');
        }
        Input {
            name: name.into(),
            ty: Type::array(Type::U32, None),
            kind: InputKind::Indices,
            written: false,
            is_output: false,
            pushed: false,
            target: Target::Memory(Geometry::INDICES),
        }
    }
}
