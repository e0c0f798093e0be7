//! What a host with its own wgpu pipelines needs: names, slots and bind group layouts.

use heck::ToUpperCamelCase;
use typeshade::reflect::{Binding, Entry, Reflection, Resource, WorkgroupExtent};

use crate::code::Code;
use crate::names::{Names, quoted};

pub(crate) fn write(code: &mut Code, reflection: &Reflection, wgpu: Option<&str>) {
    code.line("/// The group and binding of each resource.");
    code.block("pub mod bindings", |code| {
        let mut names = Names::default();
        for Binding { name, ty, group, binding, .. } in &reflection.bindings {
            code.line(format!("/// {}.", quoted(&format!("{name}: {ty}"))));
            code.line(format!(
                "pub const {}: (u32, u32) = ({group}, {binding});",
                names.constant(name)
            ));
        }
    });
    code.line("");
    code.line("/// The key of each override among a pipeline's constants.");
    code.block("pub mod overrides", |code| {
        let mut names = Names::default();
        for constant in &reflection.overrides {
            code.line(format!(
                "/// {}.",
                quoted(&format!("{}: {} = {}", constant.name, constant.ty, constant.default))
            ));
            code.line(format!(
                "pub const {}: &str = {:?};",
                names.constant(&constant.name),
                constant.wgsl_name
            ));
        }
    });
    code.line("");
    code.line("/// What a pipeline needs to know of each entry.");
    code.block("pub mod entries", |code| {
        let mut names = Names::default();
        for entry in &reflection.entries {
            code.line(format!("/// The {} entry {}.", entry.stage, quoted(&entry.name)));
            code.block(format!("pub mod {}", names.value(&entry.name)), |code| {
                write_entry(code, reflection, entry, wgpu)
            });
        }
    });
    code.line("");
    let used: Vec<_> =
        reflection.bindings.iter().filter(|binding| !binding.visibility.is_empty()).collect();
    code.with_wgpu(wgpu, |code, wgpu| write_groups(code, "any entry uses", &used, wgpu));
}

fn write_entry(code: &mut Code, reflection: &Reflection, entry: &Entry, wgpu: Option<&str>) {
    code.line("/// Its name in the WGSL.");
    code.line(format!("pub const ENTRY_POINT: &str = {:?};", entry.wgsl_name));
    use WorkgroupExtent::Fixed;
    if let Some([Fixed(x), Fixed(y), Fixed(z)]) = entry.workgroup_size {
        code.line("/// The extents of its workgroup.");
        code.line(format!("pub const WORKGROUP_SIZE: [u32; 3] = [{x}, {y}, {z}];"));
    }
    let used: Vec<_> = reflection
        .bindings
        .iter()
        .filter(|binding| entry.bindings.contains(&binding.name))
        .collect();
    code.with_wgpu(wgpu, |code, wgpu| write_groups(code, "it uses", &used, wgpu));
}

pub(crate) fn write_groups(code: &mut Code, users: &str, bindings: &[&Binding], wgpu: &str) {
    code.line(format!("/// For each bind group, the resources that {users}."));
    code.line(format!("pub const BIND_GROUP_LAYOUTS: &[&[{wgpu}::BindGroupLayoutEntry]] = &["));
    for group in 0..bindings.iter().map(|binding| binding.group + 1).max().unwrap_or(0) {
        code.line("    &[");
        for binding in bindings.iter().filter(|binding| binding.group == group) {
            let stages = binding
                .visibility
                .iter()
                .map(|stage| format!("{wgpu}::ShaderStages::{}", stage.to_uppercase()));
            let stages = stages.reduce(|all, stage| format!("{all}.union({stage})"));
            code.line(format!("        {wgpu}::BindGroupLayoutEntry {{"));
            code.line(format!("            binding: {},", binding.binding));
            code.line(format!(
                "            visibility: {},",
                stages.unwrap_or(format!("{wgpu}::ShaderStages::NONE"))
            ));
            code.line(format!(
                "            ty: {wgpu}::BindingType::{},",
                binding_type(&binding.resource, wgpu)
            ));
            code.line("            count: None,");
            code.line("        },");
        }
        code.line("    ],");
    }
    code.line("];");
}

fn binding_type(resource: &Resource, wgpu: &str) -> String {
    let buffer = |kind: &str, size: &u32| {
        format!(
            "Buffer {{ ty: {wgpu}::BufferBindingType::{kind}, has_dynamic_offset: false, \
             min_binding_size: {wgpu}::BufferSize::new({size}) }}"
        )
    };
    let view = |dimension: &str| {
        let name = dimension
            .replace("1d", "d1")
            .replace("2d", "d2")
            .replace("3d", "d3")
            .to_upper_camel_case();
        format!("view_dimension: {wgpu}::TextureViewDimension::{name}")
    };
    match resource {
        Resource::Uniform { min_binding_size, .. } => buffer("Uniform", min_binding_size),
        Resource::Storage { access, min_binding_size, .. } => {
            buffer(&format!("Storage {{ read_only: {} }}", *access == "read"), min_binding_size)
        }
        Resource::Sampler { sampler_type } => {
            format!("Sampler({wgpu}::SamplerBindingType::{})", sampler_type.to_upper_camel_case())
        }
        Resource::Texture { view_dimension, sample_type, multisampled } => {
            let sample = match sample_type.strip_suffix("float") {
                Some(prefix) => format!("Float {{ filterable: {} }}", prefix.is_empty()),
                None => sample_type.to_upper_camel_case(),
            };
            format!(
                "Texture {{ sample_type: {wgpu}::TextureSampleType::{sample}, {}, multisampled: {multisampled} }}",
                view(view_dimension)
            )
        }
        Resource::StorageTexture { view_dimension, storage_format, storage_access } => {
            // `rgba8unorm` is `Rgba8Unorm`: a new word starts after the digits.
            let digits_end =
                storage_format.rfind(|c: char| c.is_ascii_digit()).map_or(0, |at| at + 1);
            let (channels, encoding) = storage_format.split_at(digits_end);
            format!(
                "StorageTexture {{ access: {wgpu}::StorageTextureAccess::{}, format: {wgpu}::TextureFormat::{}, {} }}",
                storage_access.to_upper_camel_case(),
                format!("{channels}-{encoding}").to_upper_camel_case(),
                view(view_dimension)
            )
        }
    }
}
