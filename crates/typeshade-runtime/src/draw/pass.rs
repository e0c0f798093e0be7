//! One draw, as a job.

use typeshade_ir::{Function, Io, Stage};

use super::{Canvas, DepthTest, Draw, MOST_TARGETS, Mesh, Target};
use crate::{RunError, TextureFormat};

/// The longest side of a picture that is drawn in tiles.
const SIDE_LIMIT: u32 = 1 << 14;

/// What a fragment entry is run for, and where its results go.
#[derive(Debug)]
pub struct Pass<'a> {
    /// The primitives. Without them, each pixel has one fragment, at depth 0.
    pub mesh: Option<Mesh<'a>>,
    /// How they are culled, tested and blended.
    pub draw: &'a Draw,
    /// What is drawn on.
    pub canvas: &'a mut Canvas,
}

impl Pass<'_> {
    /// The targets that the canvas has and the entry writes, in the order of their locations.
    pub fn targets(&self, entry: &Function) -> Vec<Target> {
        let written =
            |location: &u32| entry.entry().is_some_and(|it| it.colour(*location).is_some());
        let target = |location: u32| {
            let format = self.canvas.target(location)?.format();
            Some(Target { location, format, blend: self.draw.blends[location as usize] })
        };
        (0..MOST_TARGETS as u32).filter(written).filter_map(target).collect()
    }

    /// The depth test, unless no fragment has another's depth to meet.
    pub fn depth_test(&self) -> Option<DepthTest> {
        self.draw.depth.filter(|_| self.mesh.is_some() || self.canvas.depth().is_some())
    }

    /// Whether it needs a [`Raster`]. Otherwise each pixel goes straight to its one target.
    pub(crate) fn is_tiled(&self, entry: &Function) -> bool {
        self.mesh.is_some() || self.depth_test().is_some() || self.targets(entry).len() > 1
    }

    pub(crate) fn check(&self, function: &Function) -> Result<(), RunError> {
        let name = &function.signature.source_name;
        let refuse =
            |name: &str, problem: String| Err(RunError::Input { name: name.to_owned(), problem });
        let Some(entry) = function.entry().filter(|entry| entry.stage == Stage::Fragment) else {
            return Err(RunError::Unsupported(format!("`{name}` is not a fragment entry")));
        };
        if let Some(varying) = entry.varyings().next().filter(|_| self.mesh.is_none()) {
            let why = "comes from a vertex stage, which a full-screen draw does not have";
            return refuse(
                &varying.name,
                format!("{why}; add a vertex entry, or derive it from `position`"),
            );
        }
        self.canvas.check().or_else(|problem| refuse("canvas", problem))?;
        if self.is_tiled(function) && self.canvas.size().iter().any(|side| *side > SIDE_LIMIT) {
            return refuse(
                "size",
                format!("a side of this picture has at most {SIDE_LIMIT} pixels"),
            );
        }
        let mut values = entry.inputs.iter().chain(&entry.outputs);
        if let Some(value) =
            values.find(|it| matches!(it.io, Io::Location { .. }) && !it.is_words())
        {
            let ty = &value.ty;
            return Err(RunError::Unsupported(format!(
                "no {ty} can pass into or out of `{name}`; use `f32`, `i32` or `u32`"
            )));
        }
        for Target { location, format, blend } in self.targets(function) {
            let (shown, scalar) = (format.name(), format.layout().scalar());
            let problem = match entry.colour(location).map(|colour| &colour.ty) {
                Some(ty) if ty.scalar() != Some(scalar) => {
                    format!("{shown} cannot hold the {ty} that `{name}` returns")
                }
                _ if format == TextureFormat::Rgba8Snorm => {
                    format!("WebGPU does not draw on {shown}; use rgba16float")
                }
                _ if blend.is_some() && scalar.is_integer() => {
                    format!("{shown} holds integers, which are not blended")
                }
                _ => continue,
            };
            return refuse(&format!("target {location}"), problem);
        }
        self.mesh
            .as_ref()
            .map_or(Ok(()), |mesh| mesh.check(entry))
            .or_else(|problem| refuse("mesh", problem))
    }
}
