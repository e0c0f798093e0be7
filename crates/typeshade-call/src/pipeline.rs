//! A fragment entry with the vertex entry that feeds it, and how a call draws the two.

use typeshade_ir::layout::Rules;
use typeshade_ir::{Function, Module, Name, Type};
use typeshade_passes::draw::{self, VERTEX_WORKGROUP, VertexStage};
use typeshade_runtime::Job;
use typeshade_runtime::draw::{Mesh, Pass};

use crate::aligned::Aligned;
use crate::host::Host;
use crate::input::Target;
use crate::memory::Memory;
use crate::prepared::Parts;
use crate::run::Run;
use crate::sink::Numbering;
use crate::{CallError, Canvas, Draw, Input, InputKind};

/// The most workgroups along an axis of any device.
const GRID_SIDE: u32 = 65_535;
/// The most bytes that the vertex stage of one draw leaves.
const VERTEX_BYTES: u64 = 1 << 31;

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
    const INDICES: usize = 2;
    pub const MEMORIES: usize = 3;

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

impl Parts {
    /// The code of a fragment entry and a vertex entry.
    pub fn of_pair(
        raw: &Module,
        desugared: &Module,
        [vertex, fragment]: [&Function; 2],
        feeder: Feeder,
    ) -> Result<Parts, CallError> {
        draw::check_pair(vertex, fragment).map_err(CallError::Unsupported)?;
        let [Some(own), Some(entry)] = [vertex.entry(), fragment.entry()] else {
            unreachable!("they are entries")
        };
        let attributes = Vec::from_iter(own.varyings().map(|attribute| &attribute.name));
        if let Some(stray) = feeder.per_instance.iter().find(|name| !attributes.contains(name)) {
            let known: String = attributes.iter().map(|name| format!(" `{name}`")).collect();
            let problem = format!(
                "`{}` has no such attribute; it has{}",
                feeder.vertex,
                if known.is_empty() { " none" } else { &known }
            );
            return Err(CallError::input(stray, problem));
        }
        let mut parts = Parts::of_functions(raw, desugared, &[vertex.id(), fragment.id()]);
        let [stage, _] = [&mut parts.reference, &mut parts.module]
            .map(|module| draw::add_vertex_stage(module, vertex.id(), entry, &feeder.per_instance));
        Ok(Parts { geometry: Some(Geometry { feeder, stage }), ..parts })
    }
}

/// How many elements a draw takes of some arrays, which it must not run past.
fn count_of(
    asked: Option<u32>,
    otherwise: u32,
    noun: &str,
    arrays: &[(&str, u32)],
) -> Result<u32, CallError> {
    let count = asked.or(arrays.iter().map(|(_, length)| *length).max()).unwrap_or(otherwise);
    match arrays.iter().find(|(_, length)| *length < count) {
        Some((name, length)) => Err(CallError::input(
            name,
            format!("it has {length} elements, but the draw has {count} {noun}"),
        )),
        None => Ok(count),
    }
}

impl Run<'_, '_, '_> {
    /// Runs the vertex stage, if there is one, and then the fragments.
    pub fn draw(&mut self, canvas: &mut Canvas, draw: &Draw) -> Result<(), CallError> {
        let entry = self.prepared.function.id();
        let Some(Geometry { stage, .. }) = &self.prepared.geometry else {
            return self.whole(Job::Draw { entry, pass: Pass { mesh: None, draw, canvas } });
        };
        let (indices, vertices, instances) = self.count(draw)?;
        self.run_vertices(stage, vertices, instances)?;
        let corners = draw.topology.corners();
        let indices = &draw.topology.assemble(indices);
        let mesh = Mesh { words: &[], layout: stage.layout, vertices, instances, indices, corners };
        let mut job = Job::Draw { entry, pass: Pass { mesh: Some(mesh), draw, canvas } };
        if self.try_on_device(&mut job)? {
            return Ok(());
        }
        self.session.settle(&self.options)?;
        let mut output = std::mem::take(&mut self.memories[Geometry::OUTPUT]);
        let words = bytemuck::cast_slice(output.on_host(false)?.bytes().unwrap_or_default());
        self.whole_on_host(Job::Draw {
            entry,
            pass: Pass { mesh: Some(Mesh { words, ..mesh }), draw, canvas },
        })
    }

    /// The indices, the vertices of one instance, and the instances.
    fn count(&mut self, draw: &Draw) -> Result<(Vec<u32>, u32, u32), CallError> {
        let inputs = &self.prepared.inputs;
        let lengths = |kind: InputKind| {
            let length = |input: &Input| match input.target {
                Target::Memory(at) => {
                    (self.memories[at].size() / input.ty.stride(Rules::Storage) as usize) as u32
                }
                Target::Value(_) => 0,
            };
            Vec::from_iter(
                inputs
                    .iter()
                    .filter(|input| input.kind == kind)
                    .map(|input| (input.name.as_str(), length(input))),
            )
        };
        let [attributes, of_instances, given] =
            [InputKind::Attribute, InputKind::InstanceAttribute, InputKind::Indices].map(lengths);
        let instances = count_of(draw.instances, 1, "instances", &of_instances)?;
        let mut indices = None;
        let mut vertices = 0;
        if let Some(bytes) = self.memories[Geometry::INDICES].on_host(false)?.bytes() {
            let count = count_of(draw.vertices, 0, "indices", &given)? as usize;
            let listed =
                indices.insert(bytemuck::pod_collect_to_vec::<u8, u32>(&bytes[..4 * count]));
            let counts =
                |(_, index): &(usize, &u32)| **index != u32::MAX || !draw.topology.is_strip();
            if let Some((at, last)) =
                listed.iter().enumerate().filter(counts).max_by_key(|(_, index)| **index)
            {
                if let Some((name, length)) = attributes.iter().find(|(_, length)| length <= last) {
                    let problem = format!("it is {last}, but `{name}` has {length} elements");
                    return Err(CallError::input(&format!("{}[{at}]", given[0].0), problem));
                }
                vertices = last.saturating_add(1);
            }
        } else {
            vertices = count_of(draw.vertices, 3, "vertices", &attributes)?;
        }
        let words = self.prepared.geometry.as_ref().map_or(0, |it| it.stage.layout.words());
        let bytes = u128::from(vertices) * u128::from(instances.max(1)) * 4 * words as u128;
        if bytes > VERTEX_BYTES.into() {
            let problem = format!(
                "{vertices} in each of {instances} instances take {bytes} bytes between the stages, but a draw has 2 GiB; draw them in parts"
            );
            return Err(CallError::input("vertices", problem));
        }
        Ok((indices.unwrap_or_else(|| (0..vertices).collect()), vertices, instances))
    }

    fn run_vertices(
        &mut self,
        stage: &VertexStage,
        each: u32,
        instances: u32,
    ) -> Result<(), CallError> {
        let all = each * instances;
        // A stepper follows an invocation by its id, so there each instance has a row.
        let row = if self.stepper.is_some() { each } else { all.min(GRID_SIDE * VERTEX_WORKGROUP) }
            .max(1);
        self.memories[Geometry::COUNTS] =
            Memory::new(Host::Owned(Aligned::copy_of(bytemuck::bytes_of(&[each, all, row, 0]))));
        self.memories[Geometry::OUTPUT] = Memory::zeroed(4 * stage.layout.words() * all as usize);
        let workgroups = [row.div_ceil(VERTEX_WORKGROUP), all.div_ceil(row), 1];
        // Progress counts the rows of the picture.
        let cancel =
            std::mem::replace(&mut self.options.cancel, self.runtime.options.cancel.uncounted());
        self.numbering = Some(Numbering { row, each: each.max(1) });
        let ran = self.whole(Job::Dispatch { entry: stage.entry, workgroups });
        (self.numbering, self.options.cancel) = (None, cancel);
        ran
    }
}
