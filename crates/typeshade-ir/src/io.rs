//! Entries and the values that pass between stages (Rule 6.6).

use std::ops::Range;
use std::sync::Arc;

use crate::{Global, Name, Origin, Scalar, Type};

/// A pipeline stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stage {
    /// Runs once for each vertex.
    Vertex,
    /// Runs once for each pixel.
    Fragment,
    /// Runs in workgroups.
    Compute,
}

impl Stage {
    /// Its decorator, without the `@`.
    pub fn name(self) -> &'static str {
        match self {
            Stage::Vertex => "vertex",
            Stage::Fragment => "fragment",
            Stage::Compute => "compute",
        }
    }
}

/// What makes a function an entry.
///
/// A struct's fields have the same [`Io`] in every entry that uses the struct.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// Its stage.
    pub stage: Stage,
    /// The extents of a workgroup; all 1 outside the compute stage (Rule 8.7).
    pub workgroup_size: [Extent; 3],
    /// One for each bare parameter and each field of a struct parameter, in order.
    pub inputs: Vec<StageValue>,
    /// One for a bare result, or one for each field of a struct result.
    pub outputs: Vec<StageValue>,
}

/// One extent of a workgroup.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Extent {
    /// A positive number.
    Fixed(u32),
    /// A `u32` override.
    Override(Arc<Global>),
}

/// An input or output of an entry.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StageValue {
    /// The position of its parameter; 0 for an output.
    pub param: u32,
    /// Its position in the parameter's or result's struct, if it is a field.
    pub field: Option<u32>,
    /// The author's name; empty for a bare result.
    pub name: Name,
    /// Its type.
    pub ty: Type,
    /// How it is passed.
    pub io: Io,
    /// Its declaration.
    pub origin: Origin,
}

/// How a value enters or leaves a stage.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Io {
    /// The pipeline supplies or consumes it.
    Builtin {
        /// Which value.
        value: BuiltinValue,
        /// Whether it is marked `@invariant`.
        invariant: bool,
    },
    /// An attribute, a varying or a render target.
    Location {
        /// Its number.
        location: u32,
        /// WGSL's words for the type and, if given, the sampling; empty for the default. An integer
        /// varying always has `flat`.
        interpolate: Vec<Name>,
        /// Its half of a dual-source pair.
        blend_src: Option<u32>,
    },
}

macro_rules! builtin_values {
    ($($variant:ident $name:literal $ty:expr, [$($input:ident)*] [$($output:ident)*];)*) => {
        /// A value that the pipeline supplies or consumes.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum BuiltinValue {
            $(#[doc = concat!("`", $name, "`.")] $variant,)*
        }

        impl BuiltinValue {
            /// Every builtin value.
            pub const ALL: &[BuiltinValue] = &[$(BuiltinValue::$variant),*];

            /// Its spelling in source and in WGSL.
            pub fn name(self) -> &'static str {
                match self {
                    $(BuiltinValue::$variant => $name,)*
                }
            }

            /// Its type. The author gives the length of `clip_distances`.
            pub fn ty(self) -> Type {
                match self {
                    $(BuiltinValue::$variant => $ty,)*
                }
            }

            /// The stages that can read it, or that can write it.
            pub fn stages(self, output: bool) -> &'static [Stage] {
                match (self, output) {
                    $((BuiltinValue::$variant, false) => &[$(Stage::$input),*],
                      (BuiltinValue::$variant, true) => &[$(Stage::$output),*],)*
                }
            }
        }
    };
}

builtin_values! {
    VertexIndex "vertex_index" Type::U32, [Vertex] [];
    InstanceIndex "instance_index" Type::U32, [Vertex] [];
    ClipDistances "clip_distances" Type::array(Type::F32, None), [] [Vertex];
    Position "position" Type::Vector(4, Scalar::F32), [Fragment] [Vertex];
    FrontFacing "front_facing" Type::BOOL, [Fragment] [];
    FragDepth "frag_depth" Type::F32, [] [Fragment];
    PrimitiveIndex "primitive_index" Type::U32, [Fragment] [];
    SampleIndex "sample_index" Type::U32, [Fragment] [];
    SampleMask "sample_mask" Type::U32, [Fragment] [Fragment];
    LocalInvocationId "local_invocation_id" Type::Vector(3, Scalar::U32), [Compute] [];
    LocalInvocationIndex "local_invocation_index" Type::U32, [Compute] [];
    GlobalInvocationId "global_invocation_id" Type::Vector(3, Scalar::U32), [Compute] [];
    WorkgroupId "workgroup_id" Type::Vector(3, Scalar::U32), [Compute] [];
    NumWorkgroups "num_workgroups" Type::Vector(3, Scalar::U32), [Compute] [];
    SubgroupSize "subgroup_size" Type::U32, [Fragment Compute] [];
    SubgroupInvocationId "subgroup_invocation_id" Type::U32, [Fragment Compute] [];
    SubgroupId "subgroup_id" Type::U32, [Compute] [];
    NumSubgroups "num_subgroups" Type::U32, [Compute] [];
}

/// How a varying changes across a primitive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interpolation {
    /// Evenly in space.
    Perspective,
    /// Evenly in the picture.
    Linear,
    /// Not at all.
    Flat,
}

impl Interpolation {
    /// How [`Io::Location`] spells it.
    pub fn words(self) -> Vec<Name> {
        match self {
            Interpolation::Perspective => Vec::new(),
            Interpolation::Linear => vec!["linear".into()],
            Interpolation::Flat => vec!["flat".into()],
        }
    }
}

/// The words that the vertex stage of a draw leaves for one vertex: its position, the lanes of the
/// fragment entry's varyings in their order, and its clip distances.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct VertexLayout {
    /// The number of those lanes.
    pub varyings: usize,
    /// The number of those distances.
    pub clip_distances: usize,
}

impl VertexLayout {
    /// The most clip distances, as in WGSL.
    pub const MOST_DISTANCES: usize = 8;

    /// The layout for a fragment entry.
    pub fn new(fragment: &Entry, clip_distances: usize) -> VertexLayout {
        VertexLayout {
            varyings: fragment.varyings().map(|it| it.ty.lane_count()).sum(),
            clip_distances,
        }
    }

    /// Where the varyings are.
    #[inline]
    pub fn varying_words(self) -> Range<usize> {
        4..4 + self.varyings
    }

    /// Where the clip distances are.
    #[inline]
    pub fn distances(self) -> Range<usize> {
        self.varying_words().end..self.words()
    }

    /// The number of words.
    #[inline]
    pub fn words(self) -> usize {
        self.varying_words().end + self.clip_distances
    }
}

impl Entry {
    /// Whether it has any [`Entry::varyings`].
    pub fn has_varyings(&self) -> bool {
        self.varyings().next().is_some()
    }

    /// Its inputs that have a location: a fragment's varyings, or a vertex's attributes.
    pub fn varyings(&self) -> impl Iterator<Item = &StageValue> {
        self.inputs.iter().filter(|input| input.location().is_some())
    }

    /// Its output at a location; of a dual-source pair, the first.
    pub fn colour(&self, location: u32) -> Option<&StageValue> {
        self.outputs.iter().find(|output| {
            matches!(output.io, Io::Location { location: own, blend_src: None | Some(0), .. } if own == location)
        })
    }
}

impl StageValue {
    /// Its location, unless it is a builtin.
    pub fn location(&self) -> Option<u32> {
        if let Io::Location { location, .. } = self.io { Some(location) } else { None }
    }

    /// Which builtin it is, if it is one.
    pub fn builtin(&self) -> Option<BuiltinValue> {
        if let Io::Builtin { value, .. } = self.io { Some(value) } else { None }
    }

    /// How it is interpolated, as a varying.
    pub fn interpolation(&self) -> Interpolation {
        let Io::Location { interpolate, .. } = &self.io else { return Interpolation::Perspective };
        match interpolate.first().map(Name::as_str) {
            _ if self.ty.scalar() != Some(Scalar::F32) => Interpolation::Flat,
            Some("flat") => Interpolation::Flat,
            Some("linear") => Interpolation::Linear,
            _ => Interpolation::Perspective,
        }
    }

    /// Whether it is a scalar or vector of 32-bit numbers.
    pub fn is_words(&self) -> bool {
        matches!(self.ty.lanes(), Some((_, Scalar::F32 | Scalar::I32 | Scalar::U32)))
    }

    /// Which builtin value it is, if it is one of those about subgroups (Rule 9.21).
    pub fn subgroup_value(&self) -> Option<BuiltinValue> {
        use BuiltinValue::*;
        let value = self.builtin()?;
        matches!(value, SubgroupSize | SubgroupInvocationId | SubgroupId | NumSubgroups)
            .then_some(value)
    }
}
