//! A module for each pipeline that a host can make of the entries, with its bind groups by name.

use typeshade::Program;
use typeshade::ir::{Function, Stage};
use typeshade::reflect::{Binding, Entry, Resource};
use typeshade::stages::passes::draw::check_pair;
use typeshade::stages::runtime::draw::MOST_TARGETS;

use crate::code::Code;
use crate::layouts::write_groups;
use crate::names::{Names, quoted};
use crate::types::Types;
use crate::vertices::{VertexBuffer, Vertices};

/// What all pipelines have, between their `Settings` and the end of `Pipeline`.
const COMMON: &str = r#"/// A pipeline, with the layouts of its bind groups.
#[derive(Clone, Debug)]
pub struct Pipeline {
    /// The pipeline itself.
    pub raw: $wgpu::$KindPipeline,
    /// By group.
    pub layouts: [$wgpu::BindGroupLayout; BIND_GROUP_LAYOUTS.len()],
}
/// The bind groups, by number.
#[derive(Clone, Debug)]
pub struct Groups(pub [$wgpu::BindGroup; BIND_GROUP_LAYOUTS.len()]);
impl Settings<'_> {
    /// Makes the pipeline. wgpu reports what is wrong with it in its usual way.
    pub fn build(self, device: &$wgpu::Device) -> Pipeline {
        let layouts = ::core::array::from_fn(|group| {
            device.create_bind_group_layout(&$wgpu::BindGroupLayoutDescriptor { label: LABEL, entries: BIND_GROUP_LAYOUTS[group] })
        });
        let groups = layouts.each_ref().map(::core::option::Option::Some);
        let layout = device.create_pipeline_layout(&$wgpu::PipelineLayoutDescriptor { bind_group_layouts: &groups, ..::core::default::Default::default() });
        let source = $wgpu::ShaderSource::Wgsl(::typeshade::stages::wgsl::for_naga(self.wgsl));
        let module = &device.create_shader_module($wgpu::ShaderModuleDescriptor { label: LABEL, source });
        let options = $wgpu::PipelineCompilationOptions { constants: self.constants, ..::core::default::Default::default() };
$create
        Pipeline { raw, layouts }
    }
}"#;

const CREATE_COMPUTE: &str = r#"        let raw = device.create_compute_pipeline(&$wgpu::ComputePipelineDescriptor {
            label: LABEL,
            layout: Some(&layout),
            module,
            entry_point: Some($first),
            compilation_options: options,
            cache: None,
        });"#;

const CREATE_RENDER: &str = r#"        let raw = device.create_render_pipeline(&$wgpu::RenderPipelineDescriptor {
            label: LABEL,
            layout: Some(&layout),
            vertex: $wgpu::VertexState { module, entry_point: Some($first), compilation_options: options.clone(), buffers: &[$buffers] },
            fragment: $fragment,
            primitive: self.primitive,
            depth_stencil: self.depth_stencil,
            multisample: self.multisample,
            multiview_mask: None,
            cache: None,
        });"#;

/// A field of `Settings`.
struct Setting {
    doc: String,
    name: String,
    ty: String,
    /// Without one, `new` takes it.
    default: Option<String>,
}

/// A compute entry, a vertex entry alone, or a vertex and a fragment entry.
struct Pipeline<'p> {
    entries: Vec<&'p Entry>,
    buffers: &'p [VertexBuffer],
    /// The location and the source name of each target.
    targets: Vec<(u32, &'p str)>,
    bindings: Vec<&'p Binding>,
    wgpu: &'p str,
}

pub(crate) fn write(code: &mut Code, program: &Program, types: &mut Types, wgpu: &str) {
    let (reflection, mut vertices) = (program.reflect(), Vertices::default());
    let at = |stage| {
        program
            .module()
            .entries()
            .filter(move |(_, entry)| entry.stage == stage)
            .map(|(function, _)| &**function)
    };
    let fed = Vec::from_iter(
        at(Stage::Vertex).filter_map(|vertex| Some((vertex, vertices.of(vertex, types, wgpu)?))),
    );
    code.append(&vertices.code);
    let mut all = Vec::from_iter(at(Stage::Compute).map(|entry| (vec![entry], &[][..])));
    for (vertex, buffers) in &fed {
        let pairs = at(Stage::Fragment)
            .filter(|fragment| check_pair(vertex, fragment).is_ok())
            .map(|fragment| vec![*vertex, fragment]);
        all.extend(pairs.chain([vec![*vertex]]).map(|entries| (entries, &buffers[..])));
    }
    code.line("/// A pipeline for each compute entry, each vertex entry alone, and each with a fragment entry that it can feed.");
    code.block("pub mod pipelines", |code| {
        let mut names = Names::default();
        for (functions, buffers) in all {
            let reflected = |function: &&Function| {
                reflection.entries.iter().find(|entry| function.signature.source_name == entry.name)
            };
            let entries = Vec::from_iter(functions.iter().filter_map(reflected));
            let colours =
                functions.get(1).and_then(|it| it.entry()).into_iter().flat_map(|entry| {
                    (0..MOST_TARGETS as u32)
                        .filter_map(|at| Some((at, entry.colour(at)?.name.as_str())))
                });
            let is_used = |binding: &&Binding| {
                entries.iter().any(|entry| entry.bindings.contains(&binding.name))
            };
            let bindings = reflection.bindings.iter().filter(is_used).collect();
            let title = Vec::from_iter(entries.iter().map(|entry| entry.name.as_str()));
            code.line(format!(
                "/// The pipeline of {}.",
                Vec::from_iter(title.iter().copied().map(quoted)).join(" and ")
            ));
            let pipeline =
                Pipeline { targets: colours.collect(), bindings, entries, buffers, wgpu };
            code.block(format!("pub mod {}", names.value(&title.join("_"))), |code| {
                code.line(format!("const LABEL: Option<&str> = Some({:?});", title.join(" ")));
                write_groups(code, "it uses", &pipeline.bindings, wgpu);
                pipeline.write_settings(code);
                pipeline.write_binding(code);
            });
        }
    });
}

impl Pipeline<'_> {
    fn kind(&self) -> &'static str {
        if self.entries[0].stage == "compute" { "Compute" } else { "Render" }
    }

    fn write_settings(&self, code: &mut Code) {
        let wgpu = self.wgpu;
        let mut names = Names::default();
        let mut settings = Vec::new();
        let mut add = |doc: &str, name: &str, ty: &str, default: Option<String>| {
            let name = names.value(name);
            settings.push(Setting {
                doc: doc.to_owned(),
                name: name.clone(),
                ty: ty.replace("$wgpu", wgpu),
                default,
            });
            name
        };
        let usual = || Some("::core::default::Default::default()".to_owned());
        add(
            "The shader. Another text must have the same interface.",
            "wgsl",
            "&'a str",
            Some("super::super::WGSL".to_owned()),
        );
        add(
            "The values of overrides, by their keys.",
            "constants",
            "&'a [(&'a str, f64)]",
            usual(),
        );
        let mut create = CREATE_COMPUTE.to_owned();
        if self.kind() == "Render" {
            add("How vertices make primitives.", "primitive", "$wgpu::PrimitiveState", usual());
            add(
                "The depth and stencil tests.",
                "depth_stencil",
                "Option<$wgpu::DepthStencilState>",
                usual(),
            );
            add("The samples of each pixel.", "multisample", "$wgpu::MultisampleState", usual());
            let layouts = self.buffers.iter().map(|VertexBuffer { name, ty }| {
                let doc = format!("The layout of the buffer of {}. `{ty}::INSTANCE_LAYOUT` steps with the instance.", quoted(name));
                format!("Some(self.{})", add(&doc, name, "$wgpu::VertexBufferLayout<'a>", Some(format!("super::super::{ty}::LAYOUT"))))
            });
            let layouts = Vec::from_iter(layouts).join(", ");
            let mut targets = Vec::new();
            for (location, name) in &self.targets {
                targets.resize(*location as usize, "None".to_owned());
                let doc = format!("The target at location {location}.");
                targets.push(format!(
                    "Some(self.{})",
                    add(
                        &doc,
                        if name.is_empty() { "target" } else { name },
                        "$wgpu::ColorTargetState",
                        None
                    )
                ));
            }
            let fragment = self.entries.get(1).map_or("None".to_owned(), |Entry { wgsl_name, .. }| {
                format!("Some({wgpu}::FragmentState {{ module, entry_point: Some({wgsl_name:?}), compilation_options: options, targets: &[{}] }})", targets.join(", "))
            });
            create = CREATE_RENDER.replace("$buffers", &layouts).replace("$fragment", &fragment);
        }
        code.line("/// What a host can choose of the pipeline.");
        code.line("#[derive(Clone, Debug)]");
        code.block("pub struct Settings<'a>", |code| {
            for Setting { doc, name, ty, .. } in &settings {
                code.line(format!("/// {doc}"));
                code.line(format!("pub {name}: {ty},"));
            }
        });
        let taken = settings
            .iter()
            .filter(|it| it.default.is_none())
            .map(|Setting { name, ty, .. }| format!("{name}: impl Into<{ty}>"));
        code.block("impl Settings<'_>", |code| {
            code.line("/// The defaults, for the format or the state of each target.");
            code.block(
                format!("pub fn new({}) -> Self", Vec::from_iter(taken).join(", ")),
                |code| {
                    code.block("Self", |code| {
                        for Setting { name, default, .. } in &settings {
                            code.line(format!(
                                "{name}: {},",
                                default.clone().unwrap_or(format!("{name}.into()"))
                            ));
                        }
                    });
                },
            );
        });
        let text =
            COMMON.replace("$create", &create).replace("$Kind", self.kind()).replace("$wgpu", wgpu);
        text.replace("$first", &format!("{:?}", self.entries[0].wgsl_name))
            .lines()
            .for_each(|line| code.line(line));
    }

    fn write_binding(&self, code: &mut Code) {
        let wgpu = self.wgpu;
        let mut names = Names::default();
        let fields = Vec::from_iter(self.bindings.iter().map(|binding| {
            let (ty, variant) = match binding.resource {
                Resource::Uniform { .. } | Resource::Storage { .. } => {
                    (format!("{wgpu}::BufferBinding<'a>"), "Buffer")
                }
                Resource::Sampler { .. } => (format!("&'a {wgpu}::Sampler"), "Sampler"),
                Resource::Texture { .. } | Resource::StorageTexture { .. } => {
                    (format!("&'a {wgpu}::TextureView"), "TextureView")
                }
            };
            (binding, names.value(&binding.name), ty, variant)
        }));
        code.line("/// What the pipeline binds.");
        code.line("#[derive(Clone, Debug)]");
        code.block(
            format!("pub struct Resources{}", if fields.is_empty() { "" } else { "<'a>" }),
            |code| {
                for (binding, name, ty, _) in &fields {
                    code.line(format!(
                        "/// {}.",
                        quoted(&format!("{}: {}", binding.name, binding.ty))
                    ));
                    code.line(format!("pub {name}: {ty},"));
                }
            },
        );
        let mut names = Names::reserving(&["pass", "groups"]);
        let buffers = Vec::from_iter(self.buffers.iter().map(|buffer| names.value(&buffer.name)));
        code.block("impl Pipeline", |code| {
            code.line("/// Makes the bind groups. They also suit a pipeline that is built again.");
            code.line("#[allow(unused_variables, elided_lifetimes_in_paths)]");
            code.block(format!("pub fn bind(&self, device: &{wgpu}::Device, resources: Resources) -> Groups"), |code| {
                code.line("Groups([");
                for group in 0..self.bindings.iter().map(|binding| binding.group + 1).max().unwrap_or(0) {
                    code.line(format!("    device.create_bind_group(&{wgpu}::BindGroupDescriptor {{ label: LABEL, layout: &self.layouts[{group}], entries: &["));
                    for (Binding { binding, .. }, name, _, variant) in fields.iter().filter(|field| field.0.group == group) {
                        code.line(format!("        {wgpu}::BindGroupEntry {{ binding: {binding}, resource: {wgpu}::BindingResource::{variant}(resources.{name}) }},"));
                    }
                    code.line("    ] }),");
                }
                code.line("])");
            });
            let taken = String::from_iter(buffers.iter().map(|name| format!(", {name}: {wgpu}::BufferSlice<'_>")));
            code.line("/// Gives a pass the pipeline, its bind groups and any vertex buffers.");
            code.block(format!("pub fn set(&self, pass: &mut {wgpu}::{}Pass<'_>, groups: &Groups{taken})", self.kind()), |code| {
                code.line("pass.set_pipeline(&self.raw);");
                code.line("(0..).zip(&groups.0).for_each(|(number, group)| pass.set_bind_group(number, group, &[]));");
                buffers.iter().enumerate().for_each(|(slot, name)| code.line(format!("pass.set_vertex_buffer({slot}, {name});")));
            });
        });
    }
}
