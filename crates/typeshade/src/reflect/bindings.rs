//! Resources, and the bytes of buffers (Rule 6.8).

use serde::Serialize;
use typeshade_ir::layout::Rules;
use typeshade_ir::*;
use typeshade_runtime::encode::unsized_tail;
use typeshade_wgsl::Names;

use super::usage::Usage;

/// A resource that the host binds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Binding {
    /// The author's name, or `_console` or `_fp64`.
    pub name: String,
    /// Its name in WGSL.
    pub wgsl_name: String,
    /// Its bind group.
    pub group: u32,
    /// Its binding within the group.
    pub binding: u32,
    /// Its type in the source.
    #[serde(rename = "type")]
    pub ty: String,
    /// The stages whose entries use it.
    pub visibility: Vec<&'static str>,
    /// Whether the compiler added it (Rule 6.11).
    pub generated: bool,
    /// What to bind.
    #[serde(flatten)]
    pub resource: Resource,
}

/// The kind of a resource, with what its entry in a bind group layout needs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case", rename_all_fields = "camelCase")]
pub enum Resource {
    /// A uniform buffer.
    Uniform {
        /// The least size of the buffer.
        min_binding_size: u32,
        /// Its contents, by std140's rules.
        layout: TypeLayout,
    },
    /// A storage buffer.
    Storage {
        /// `read` or `read_write`.
        access: &'static str,
        /// The least size of the buffer, with one element of an unsized array.
        min_binding_size: u32,
        /// Its contents, by std430's rules.
        layout: TypeLayout,
    },
    /// A texture that is sampled or loaded.
    Texture {
        /// WebGPU's view dimension, such as `2d-array`.
        view_dimension: &'static str,
        /// WebGPU's sample type. A float texture that no sampler reads is `unfilterable-float`.
        sample_type: &'static str,
        /// Whether each texel has several samples.
        multisampled: bool,
    },
    /// A texture that is loaded and stored.
    StorageTexture {
        /// WebGPU's view dimension.
        view_dimension: &'static str,
        /// Its format.
        storage_format: &'static str,
        /// `read-only`, `write-only` or `read-write`.
        storage_access: &'static str,
    },
    /// A sampler.
    Sampler {
        /// `filtering` or `comparison`; or `non-filtering` if it reads a depth or integer texture.
        sampler_type: &'static str,
    },
}

/// Where the parts of a value lie, in bytes.
///
/// On the GPU an `f64` is two `f32`, the rounded value and then the rest. A vector of them is a
/// vector of the first words and then, `size / 2` bytes on, a vector of the second.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct TypeLayout {
    /// The type in the source.
    #[serde(rename = "type")]
    pub ty: String,
    /// Its size. An array without a length counts as empty.
    pub size: u32,
    /// Its alignment.
    pub alignment: u32,
    /// The distance between an array's elements or a matrix's columns.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stride: Option<u32>,
    /// The number of those, if it is fixed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub length: Option<u32>,
    /// The layout of each of those.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub element: Option<Box<TypeLayout>>,
    /// A struct's fields.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub fields: Vec<FieldLayout>,
}

/// A field of a struct in a buffer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct FieldLayout {
    /// The author's name.
    pub name: String,
    /// Its name in WGSL.
    pub wgsl_name: String,
    /// Its distance from the start of the struct.
    pub offset: u32,
    /// Its own layout.
    #[serde(flatten)]
    pub layout: TypeLayout,
}

pub(super) fn binding(
    source: &Module,
    lowered: &Module,
    Declared { global, slot, writable }: &Declared,
    names: &Names,
    usage: &Usage,
) -> Option<Binding> {
    let written = source.globals.get(&global.id);
    let ty = written.map_or(&global.ty, |declared| &declared.global.ty);
    let resource = match (&global.kind, ty) {
        (_, Type::Texture(texture)) => texture_resource(*texture, usage.is_sampled(global.id)),
        (_, Type::Sampler { comparison }) => Resource::Sampler {
            sampler_type: match (comparison, usage.may_filter(global.id)) {
                (true, _) => "comparison",
                (false, true) => "filtering",
                (false, false) => "non-filtering",
            },
        },
        (GlobalKind::Uniform, _) => Resource::Uniform {
            min_binding_size: ty.layout(Rules::Uniform).size.next_multiple_of(if ty.has_narrow() {
                16
            } else {
                4
            }),
            layout: layout(ty, &global.ty, Rules::Uniform, names),
        },
        _ => {
            let whole = ty.layout(Rules::Storage);
            let tail = unsized_tail(ty, Rules::Storage);
            let least = tail.map_or(whole.size, |(offset, stride)| (offset + stride) as u32);
            Resource::Storage {
                access: if *writable { "read_write" } else { "read" },
                min_binding_size: if tail.is_some() {
                    least.next_multiple_of(whole.align.max(4))
                } else {
                    least.next_multiple_of(4)
                },
                layout: layout(ty, &global.ty, Rules::Storage, names),
            }
        }
    };
    let is_visible = |stage: &Stage| {
        let mut entries = lowered.entries().filter(|(_, entry)| entry.stage == *stage);
        entries.any(|(function, _)| usage.reaches(function.id(), global.id))
    };
    let stages = [Stage::Vertex, Stage::Fragment, Stage::Compute];
    Some(Binding {
        name: global.source_name.to_string(),
        wgsl_name: names.global(global).to_string(),
        group: slot.as_ref()?.group,
        binding: slot.as_ref()?.binding,
        ty: ty.to_string(),
        visibility: stages.into_iter().filter(is_visible).map(Stage::name).collect(),
        generated: written.is_none(),
        resource,
    })
}

fn texture_resource(texture: TextureType, is_sampled: bool) -> Resource {
    let view_dimension = match texture.dimension {
        Dimension::D2Array => "2d-array",
        Dimension::CubeArray => "cube-array",
        other => Dimension::NAMED[other as usize].1,
    };
    let sample_type = match texture.class {
        TextureClass::Storage(format, access) => {
            let storage_access = match access {
                TexelAccess::Read => "read-only",
                TexelAccess::Write => "write-only",
                TexelAccess::ReadWrite => "read-write",
            };
            let storage_format = format.name();
            return Resource::StorageTexture { view_dimension, storage_format, storage_access };
        }
        TextureClass::Depth => "depth",
        TextureClass::Sampled(Scalar::I32) => "sint",
        TextureClass::Sampled(Scalar::U32) => "uint",
        TextureClass::Sampled(_) if is_sampled => "float",
        TextureClass::Sampled(_) => "unfilterable-float",
    };
    Resource::Texture { view_dimension, sample_type, multisampled: texture.multisampled }
}

/// The layout of the source's type. `lowered` is WGSL's type for it, which names the fields.
pub(crate) fn layout(ty: &Type, lowered: &Type, rules: Rules, names: &Names) -> TypeLayout {
    // A buffer with narrow lanes is an array of words in WGSL, which names none of its fields.
    if ty.has_narrow() {
        describe(ty, ty, rules, None)
    } else {
        describe(ty, lowered, rules, Some(names))
    }
}

fn describe(ty: &Type, mut lowered: &Type, rules: Rules, names: Option<&Names>) -> TypeLayout {
    let whole = ty.layout(rules);
    let mut described = TypeLayout {
        ty: ty.to_string(),
        size: whole.size,
        alignment: whole.align,
        stride: None,
        length: None,
        element: None,
        fields: Vec::new(),
    };
    // Only the struct that pads an element has a field with a size.
    if let Type::Struct(def) = lowered
        && let [Field { ty, size: Some(_), .. }] = &def.fields[..]
    {
        lowered = ty;
    }
    match (ty, lowered, ty.part(0).zip(lowered.part(0))) {
        (Type::Struct(def), Type::Struct(twin), _) => {
            let fields = (0..).zip(def.fields.iter().zip(&twin.fields)).zip(def.offsets(rules));
            let fields = fields.map(|((position, (field, lowered)), offset)| FieldLayout {
                name: field.name.to_string(),
                wgsl_name: names
                    .map_or(field.name.as_str(), |names| names.field(twin, position))
                    .to_string(),
                offset,
                layout: describe(&field.ty, &lowered.ty, rules, names),
            });
            described.fields = fields.collect();
        }
        (Type::Array(_) | Type::Matrix(..), _, Some((element, lowered))) => {
            described.stride = Some(ty.stride(rules));
            described.length = ty.part_count();
            described.element = Some(Box::new(describe(&element, &lowered, rules, names)));
        }
        _ => {}
    }
    described
}
