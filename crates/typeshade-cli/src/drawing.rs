//! The options that say what `render` and `debug` draw, and how.

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde_json::Value as Json;
use typeshade::Program;
use typeshade::runtime::{
    Callable, CallableKind, Compare, Cull, DepthTest, Draw, Topology, Winding,
};

use crate::execute::Subject;

#[derive(clap::Args)]
#[command(next_help_heading = "Drawing")]
pub struct Drawing {
    /// The vertex entry. It may be left out if there is only one.
    #[arg(long, value_name = "NAME")]
    vertex: Option<String>,
    /// The number of vertices, or of `indices` if the input has those [default: as many as the input holds, or 3].
    #[arg(long, value_name = "N")]
    vertices: Option<u32>,
    /// The number of instances [default: as many as their attributes hold, or 1].
    #[arg(long, value_name = "N")]
    instances: Option<u32>,
    /// An attribute that has an element for each instance, not for each vertex. May be repeated.
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    per_instance: Vec<String>,
    /// How vertices make primitives [default: triangle-list].
    #[arg(long, value_parser = one_of(&Topology::NAMED))]
    topology: Option<Topology>,
    /// The side of triangles that is not drawn.
    #[arg(long, default_value = "none", value_parser = one_of(&Cull::NAMED))]
    cull: std::option::Option<Cull>,
    /// The winding of a triangle's front.
    #[arg(long, default_value = "ccw", value_parser = one_of(&Winding::NAMED))]
    front: Winding,
    /// The depth test. Depths start at 1, or at 0 for the two tests that keep the greater.
    #[arg(long, value_name = "TEST", default_value = "less-equal", value_parser = one_of(&Compare::NAMED))]
    depth: Compare,
}

/// Parses one of some names.
pub fn one_of<T: Copy + Send + Sync + 'static>(
    choices: &'static [(&'static str, T)],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(choices.iter().map(|(name, _)| *name)).try_map(|given| {
        choices
            .iter()
            .find(|(name, _)| *name == given)
            .map(|(_, value)| *value)
            .ok_or("no such name")
    })
}

impl Drawing {
    /// A fragment entry without varyings covers the picture, unless an option or an input is about vertices.
    pub fn callable(&self, subject: &Subject, program: &Program, json: &Json) -> Result<Callable> {
        let name = subject.name(program, &[CallableKind::Fragment])?;
        let per_instance = Vec::from_iter(self.per_instance.iter().map(String::as_str));
        let is_asked = self.vertices.or(self.instances).is_some() || self.topology.is_some();
        let is_given = |input: &str| subject.gives(json, input);
        Ok(program.drawable(self.vertex.as_deref(), &name, &per_instance, is_asked, is_given)?)
    }

    pub fn draw(&self) -> Draw {
        Draw {
            vertices: self.vertices,
            instances: self.instances,
            topology: self.topology.unwrap_or_default(),
            front: self.front,
            cull: self.cull,
            depth: Some(DepthTest { compare: self.depth, writes: true }),
            ..Draw::default()
        }
    }

    /// The depth that each pixel starts at.
    pub fn farthest(&self) -> f32 {
        self.draw().farthest()
    }
}
