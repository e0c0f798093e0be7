//! How a call draws: its counts, its vertex stage and its fragments.

use std::borrow::Cow;

use typeshade_ir::layout::Rules;
use typeshade_passes::draw::{VERTEX_WORKGROUP, VertexStage};
use typeshade_runtime::Job;
use typeshade_runtime::draw::{Mesh, Pass};

use crate::aligned::Aligned;
use crate::geometry::Geometry;
use crate::host::Host;
use crate::input::Target;
use crate::memory::Memory;
use crate::run::Run;
use crate::sink::Numbering;
use crate::{CallError, Canvas, Draw, Input, InputKind, Topology};

/// The most workgroups along an axis of any device.
const GRID_SIDE: u32 = 65_535;
/// The most bytes that the vertex stage of one draw leaves.
const VERTEX_BYTES: u64 = 1 << 31;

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

/// The number of vertices up to the greatest of some indices, which the attributes must hold.
fn reach_of(
    name: &str,
    indices: &[u32],
    topology: Topology,
    attributes: &[(&str, u32)],
) -> Result<u32, CallError> {
    // In a strip the index that starts anew reaches no vertex.
    let reach = match topology.is_strip() {
        true => indices.iter().fold(0, |most, index| index.wrapping_add(1).max(most)),
        false => indices.iter().copied().reduce(u32::max).map_or(0, |last| last.saturating_add(1)),
    };
    let Some((attribute, length)) = attributes.iter().find(|(_, length)| *length < reach) else {
        return Ok(reach);
    };
    let at = indices
        .iter()
        .position(|index| index >= length && (*index != u32::MAX || !topology.is_strip()))
        .unwrap_or(0);
    let problem = format!("it is {}, but `{attribute}` has {length} elements", indices[at]);
    Err(CallError::input(&format!("{name}[{at}]"), problem))
}

struct Counts<'i> {
    /// Of one instance.
    vertices: u32,
    instances: u32,
    indices: Cow<'i, [u32]>,
}

impl Run<'_, '_, '_> {
    /// Runs the vertex stage, if there is one, and then the fragments.
    pub fn draw(&mut self, canvas: &mut Canvas, draw: &Draw) -> Result<(), CallError> {
        let Some(Geometry { stage, .. }) = &self.prepared.geometry else {
            let entry = self.prepared.function.id();
            return self.whole(Job::Draw { entry, pass: Pass { mesh: None, draw, canvas } });
        };
        // The mesh borrows them while jobs are lent the other memories.
        let mut given = std::mem::take(&mut self.memories[Geometry::INDICES]);
        let drawn = self.draw_mesh(stage, &mut given, canvas, draw);
        self.memories[Geometry::INDICES] = given;
        self.keep_scratch([Geometry::OUTPUT]);
        drawn
    }

    fn draw_mesh(
        &mut self,
        stage: &VertexStage,
        given: &mut Memory<'_>,
        canvas: &mut Canvas,
        draw: &Draw,
    ) -> Result<(), CallError> {
        given.mirror.wait()?;
        let given = given.on_host(false)?.bytes().map(bytemuck::cast_slice);
        let Counts { vertices, instances, indices } =
            self.count(draw, given, stage.layout.words())?;
        self.run_vertices(stage, vertices, instances)?;
        let (entry, corners) = (self.prepared.function.id(), draw.topology.corners());
        let indices = &draw.topology.assemble(&indices);
        let mesh = Mesh { words: &[], layout: stage.layout, vertices, instances, indices, corners };
        if self.try_on_device(&mut Job::Draw {
            entry,
            pass: Pass { mesh: Some(mesh), draw, canvas },
        })? {
            return Ok(());
        }
        self.session.settle(&self.options)?;
        let mut output = std::mem::take(&mut self.memories[Geometry::OUTPUT]);
        let words = bytemuck::cast_slice(output.on_host(false)?.bytes().unwrap_or_default());
        let drawn = self.whole_on_host(Job::Draw {
            entry,
            pass: Pass { mesh: Some(Mesh { words, ..mesh }), draw, canvas },
        });
        self.memories[Geometry::OUTPUT] = output;
        drawn
    }

    /// `words` are those of one vertex.
    fn count<'i>(
        &self,
        draw: &Draw,
        given: Option<&'i [u32]>,
        words: usize,
    ) -> Result<Counts<'i>, CallError> {
        let inputs = &self.prepared.inputs;
        let lengths = |kind: InputKind| {
            let length = |input: &Input| match input.target {
                Target::Memory(at) => {
                    (self.memories[at].size() / input.ty.stride(Rules::Storage) as usize) as u32
                }
                Target::Value(_) => 0,
            };
            let own = inputs.iter().filter(|input| input.kind == kind);
            Vec::from_iter(own.map(|input| (input.name.as_str(), length(input))))
        };
        let attributes = lengths(InputKind::Attribute);
        let instances =
            count_of(draw.instances, 1, "instances", &lengths(InputKind::InstanceAttribute))?;
        let (vertices, indices) = match given.zip(lengths(InputKind::Indices).pop()) {
            Some((given, (name, _))) => {
                let taken =
                    &given[..count_of(draw.vertices, 0, "indices", &[(name, given.len() as u32)])?
                        as usize];
                (reach_of(name, taken, draw.topology, &attributes)?, Some(taken))
            }
            None => (count_of(draw.vertices, 3, "vertices", &attributes)?, None),
        };
        let bytes = u128::from(vertices) * u128::from(instances.max(1)) * 4 * words as u128;
        if bytes > VERTEX_BYTES.into() {
            let problem = format!(
                "{vertices} in each of {instances} instances take {bytes} bytes between the stages, but a draw has 2 GiB; draw them in parts"
            );
            return Err(CallError::input("vertices", problem));
        }
        Ok(Counts {
            vertices,
            instances,
            indices: indices.map_or_else(|| (0..vertices).collect(), Cow::Borrowed),
        })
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
        self.scratch(Geometry::OUTPUT).renew(4 * stage.layout.words() * all as usize);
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
