//! The render pipeline around a fragment entry.

use typeshade_ir::{Channel, Entry, Function, VertexLayout};
use typeshade_passes::draw::Attachments;
use typeshade_runtime::Compare;
use typeshade_runtime::draw::{
    Cull, DepthTest, Equation, Factor, Operation, Pass, Target, Winding,
};

use crate::layout::{buffer_type, group_layout};
use crate::textures::{compare_function, device_format};
use crate::{Gpu, GpuError};

pub(crate) const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

/// It winds counter-clockwise, so that it faces front.
const COVER: &str = "
struct Corner { @builtin(position) position: vec4f, @location(0) @interpolate(flat) primitive: vec2u }
@vertex fn cover(@builtin(vertex_index) corner: u32) -> Corner {
  return Corner(vec4f(f32(corner & 1u) * 4.0 - 1.0, f32(corner >> 1u) * 4.0 - 1.0, 0.0, 1.0), vec2u());
}";

/// What decides a render pipeline, besides its fragment shader.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct RenderState {
    pub targets: Vec<Target>,
    pub depth: Option<DepthTest>,
    /// Without it, one triangle covers the targets.
    pub mesh: Option<MeshState>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct MeshState {
    /// The vertex shader.
    text: String,
    primitive: wgpu::PrimitiveState,
}

/// A vertex shader that only hands on what the vertex stage has left.
fn passing_on(fragment: &Entry, layout: VertexLayout, corners: usize) -> String {
    let mut next = 0..;
    let mut read = |ty: &str, lane: &str, lanes: usize| {
        let lanes = Vec::from_iter(
            next.by_ref().take(lanes).map(|word| format!("bitcast<{lane}>(words[at + {word}u])")),
        );
        (ty.to_owned(), format!("{ty}({})", lanes.join(", ")))
    };
    let mut fields = vec![("@builtin(position)".to_owned(), read("vec4f", "f32", 4))];
    for (location, varying) in fragment.varyings().enumerate() {
        let (lane, lanes) =
            (varying.ty.scalar().map_or("", |lane| lane.name()), varying.ty.lane_count());
        let ty = if lanes == 1 { lane.to_owned() } else { format!("vec{lanes}<{lane}>") };
        let interpolate = String::from_iter(
            varying.interpolation().words().iter().map(|kind| format!("@interpolate({kind})")),
        );
        fields.push((format!("@location({location}) {interpolate}"), read(&ty, lane, lanes)));
    }
    let own = format!("corner / {corners}u");
    let primitive = ("vec2u".to_owned(), format!("vec2u(instance * counts.y + {own}, {own})"));
    fields.push((format!("@location({}) @interpolate(flat)", fields.len() - 1), primitive));
    let (distances, words) = (layout.clip_distances, layout.words());
    if distances > 0 {
        fields.push((
            "@builtin(clip_distances)".to_owned(),
            read(&format!("array<f32, {distances}>"), "f32", distances),
        ));
    }
    let declared =
        fields.iter().enumerate().map(|(at, (io, (ty, _)))| format!("{io} field{at}: {ty}, "));
    let values = fields.iter().map(|(_, (_, value))| format!("{value}, "));
    format!(
        "{}struct Corner {{ {} }}
@group(1) @binding(0) var<storage> words: array<u32>;
@group(1) @binding(1) var<storage> indices: array<u32>;
@group(1) @binding(2) var<uniform> counts: vec2u;
@vertex fn pass_on(@builtin(vertex_index) corner: u32, @builtin(instance_index) instance: u32) -> Corner {{
  let at = (instance * counts.x + indices[corner]) * {words}u;
  return Corner({});
}}",
        if distances > 0 { "enable clip_distances;\n" } else { "" },
        declared.collect::<String>(),
        values.collect::<String>(),
    )
}

fn blend_component(Equation { source, target, operation }: Equation) -> wgpu::BlendComponent {
    macro_rules! by_name {
        ($value:expr, $own:ident, $theirs:ident: $($name:ident)*) => {
            match $value { $($own::$name => wgpu::$theirs::$name),* }
        };
    }
    // WebGPU wants no other factor for these.
    let factors = if matches!(operation, Operation::Min | Operation::Max) {
        [Factor::One; 2]
    } else {
        [source, target]
    };
    let [src_factor, dst_factor] = factors.map(|factor| {
        by_name!(factor, Factor, BlendFactor: Zero One Src OneMinusSrc SrcAlpha OneMinusSrcAlpha
            Dst OneMinusDst DstAlpha OneMinusDstAlpha SrcAlphaSaturated)
    });
    let operation =
        by_name!(operation, Operation, BlendOperation: Add Subtract ReverseSubtract Min Max);
    wgpu::BlendComponent { src_factor, dst_factor, operation }
}

impl RenderState {
    pub fn of(gpu: &Gpu, pass: &Pass<'_>, function: &Function) -> Result<RenderState, GpuError> {
        let targets = pass.targets(function);
        let blends_floats = |target: &Target| {
            target.blend.is_some() && target.format.layout().channel() == Channel::Float32
        };
        if targets.iter().any(blends_floats)
            && !gpu.device().features().contains(wgpu::Features::FLOAT32_BLENDABLE)
        {
            return Err(GpuError::Refused(
                "it does not blend 32-bit floats; draw on rgba16float, or use the `cpu` tier"
                    .to_owned(),
            ));
        }
        let mesh = pass.mesh.zip(function.entry()).map(|(mesh, entry)| {
            use wgpu::PrimitiveTopology::*;
            let primitive = wgpu::PrimitiveState {
                topology: [PointList, LineList, TriangleList][mesh.corners - 1],
                front_face: if pass.draw.front == Winding::Ccw {
                    wgpu::FrontFace::Ccw
                } else {
                    wgpu::FrontFace::Cw
                },
                cull_mode: pass.draw.cull.map(|side| {
                    if side == Cull::Front { wgpu::Face::Front } else { wgpu::Face::Back }
                }),
                ..Default::default()
            };
            MeshState { text: passing_on(entry, mesh.layout, mesh.corners), primitive }
        });
        Ok(RenderState { targets, depth: pass.depth_test(), mesh })
    }

    /// A render pass needs some attachment.
    pub fn has_depth(&self) -> bool {
        self.depth.is_some() || self.targets.is_empty()
    }

    pub fn attachments(&self) -> Attachments {
        let rounded = |target: &Target| {
            (target.location, target.blend.is_none().then(|| target.format.layout()))
        };
        Attachments {
            targets: self.targets.iter().map(rounded).collect(),
            has_depth: self.depth.is_some(),
        }
    }
}

impl Gpu {
    /// With it comes the layout of a mesh's bind group, which is the second.
    pub(crate) fn render_pipeline(
        &self,
        group: &wgpu::BindGroupLayout,
        (module, entry): (&wgpu::ShaderModule, &str),
        constants: &[(&str, f64)],
        state: &RenderState,
    ) -> (wgpu::RenderPipeline, Option<wgpu::BindGroupLayout>) {
        use wgpu::BufferBindingType::*;
        let types =
            [Storage { read_only: true }, Storage { read_only: true }, Uniform].map(buffer_type);
        let mesh = state
            .mesh
            .as_ref()
            .map(|_| group_layout(self.device(), wgpu::ShaderStages::VERTEX, &types).0);
        let groups = Vec::from_iter([group].into_iter().chain(&mesh).map(Some));
        let layout =
            wgpu::PipelineLayoutDescriptor { bind_group_layouts: &groups, ..Default::default() };
        let mut targets = Vec::new();
        for Target { location, format, blend } in &state.targets {
            targets.resize(*location as usize, None);
            let blend = blend.map(|it| wgpu::BlendState {
                color: blend_component(it.colour),
                alpha: blend_component(it.alpha),
            });
            targets.push(Some(wgpu::ColorTargetState { blend, ..device_format(*format).into() }));
        }
        let test = state.depth.unwrap_or(DepthTest { compare: Compare::Always, writes: false });
        let pipeline = self.device().create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(entry),
            layout: Some(&self.device().create_pipeline_layout(&layout)),
            vertex: wgpu::VertexState {
                module: &self.shader_module(state.mesh.as_ref().map_or(COVER, |mesh| &mesh.text)),
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[],
            },
            primitive: state.mesh.as_ref().map(|mesh| mesh.primitive).unwrap_or_default(),
            depth_stencil: state.has_depth().then(|| wgpu::DepthStencilState {
                format: DEPTH_FORMAT,
                depth_write_enabled: Some(test.writes),
                depth_compare: Some(compare_function(test.compare)),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: Default::default(),
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: Some(entry),
                compilation_options: wgpu::PipelineCompilationOptions {
                    constants,
                    ..Default::default()
                },
                targets: &targets,
            }),
            multiview_mask: None,
            cache: None,
        });
        (pipeline, mesh)
    }
}
