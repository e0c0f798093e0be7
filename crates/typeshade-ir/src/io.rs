//! Entries and the values that pass between stages (Rule 6.6).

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

impl StageValue {
    /// Which builtin value it is, if it is one of those about subgroups (Rule 9.21).
    pub fn subgroup_value(&self) -> Option<BuiltinValue> {
        use BuiltinValue::*;
        let Io::Builtin { value, .. } = self.io else { return None };
        matches!(value, SubgroupSize | SubgroupInvocationId | SubgroupId | NumSubgroups)
            .then_some(value)
    }
}
