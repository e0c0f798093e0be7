//! The choices of one draw.

use std::borrow::Cow;

use super::Blend;
use crate::{Compare, TextureFormat};

/// The most colour targets, as in WebGPU.
pub const MOST_TARGETS: usize = 8;

/// How vertices make primitives.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Topology {
    /// Each is a square of one pixel.
    PointList,
    /// Each two are a line, one pixel wide.
    LineList,
    /// Each is joined to the one before. The index `u32::MAX` starts a new strip.
    LineStrip,
    /// Each three are a triangle.
    #[default]
    TriangleList,
    /// Each makes a triangle with the two before. The index `u32::MAX` starts a new strip.
    TriangleStrip,
}

/// A side of triangles that is not drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cull {
    /// The front.
    Front,
    /// The back.
    Back,
}

/// The way that a triangle's corners go round in the picture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Winding {
    /// Counter-clockwise.
    #[default]
    Ccw,
    /// Clockwise.
    Cw,
}

/// How a fragment's depth is held against its pixel's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DepthTest {
    /// The fragment is kept if its depth compares so with the pixel's.
    pub compare: Compare,
    /// Whether its depth then becomes the pixel's.
    pub writes: bool,
}

/// A target that an entry writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    /// Its number.
    pub location: u32,
    /// How it holds its texels.
    pub format: TextureFormat,
    /// How a colour joins the one that is there.
    pub blend: Option<Blend>,
}

/// How to draw. The default is a list of triangles, none culled or blended. The nearer fragment wins,
/// and of two that are as near the later.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Draw {
    /// The number of vertices, or of indices if there are any. By default it is as many as the
    /// indices or the attributes hold, or else 3.
    pub vertices: Option<u32>,
    /// The number of instances. By default it is as many as their attributes hold, or else 1.
    pub instances: Option<u32>,
    /// How vertices make primitives.
    pub topology: Topology,
    /// The winding of a triangle's front.
    pub front: Winding,
    /// The side that is not drawn.
    pub cull: Option<Cull>,
    /// The depth test.
    pub depth: Option<DepthTest>,
    /// For each target, how a colour joins the one that is there. With `None` it replaces that.
    pub blends: [Option<Blend>; MOST_TARGETS],
}

impl Draw {
    /// [`Draw::default`], as a constant.
    pub const DEFAULT: Draw = Draw {
        vertices: None,
        instances: None,
        topology: Topology::TriangleList,
        front: Winding::Ccw,
        cull: None,
        depth: Some(DepthTest { compare: Compare::LessEqual, writes: true }),
        blends: [None; MOST_TARGETS],
    };

    /// The depth that a frame starts at, so that any other passes the test.
    pub fn farthest(&self) -> f32 {
        let compare = self.depth.map(|test| test.compare);
        if matches!(compare, Some(Compare::Greater | Compare::GreaterEqual)) { 0.0 } else { 1.0 }
    }
}

impl Default for Draw {
    fn default() -> Draw {
        Draw::DEFAULT
    }
}

impl Cull {
    /// Each choice, with its name in WebGPU.
    pub const NAMED: [(&str, Option<Cull>); 3] =
        [("none", None), ("front", Some(Cull::Front)), ("back", Some(Cull::Back))];
}

impl Winding {
    /// Each winding, with its name in WebGPU.
    pub const NAMED: [(&str, Winding); 2] = [("ccw", Winding::Ccw), ("cw", Winding::Cw)];
}

impl Topology {
    /// Each topology, with its name in WebGPU.
    pub const NAMED: [(&str, Topology); 5] = [
        ("point-list", Topology::PointList),
        ("line-list", Topology::LineList),
        ("line-strip", Topology::LineStrip),
        ("triangle-list", Topology::TriangleList),
        ("triangle-strip", Topology::TriangleStrip),
    ];

    /// The vertices of one primitive.
    pub fn corners(self) -> usize {
        match self {
            Topology::PointList => 1,
            Topology::LineList | Topology::LineStrip => 2,
            Topology::TriangleList | Topology::TriangleStrip => 3,
        }
    }

    /// Whether primitives share vertices with those before them.
    pub fn is_strip(self) -> bool {
        matches!(self, Topology::LineStrip | Topology::TriangleStrip)
    }

    /// The corners of one whole primitive after another. Its first gives a flat varying its value.
    pub fn assemble(self, indices: &[u32]) -> Cow<'_, [u32]> {
        let strips = indices.split(|index| *index == u32::MAX);
        match self {
            Topology::LineStrip => {
                strips.flat_map(|strip| strip.windows(2)).flatten().copied().collect()
            }
            Topology::TriangleStrip => strips
                .flat_map(|strip| strip.array_windows().enumerate())
                .flat_map(
                    |(number, &[a, b, c])| if number % 2 == 0 { [a, b, c] } else { [a, c, b] },
                )
                .collect(),
            _ => Cow::Borrowed(&indices[..indices.len() - indices.len() % self.corners()]),
        }
    }
}
