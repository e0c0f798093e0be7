//! One compiled shader, and the bind groups of its jobs.

use typeshade_console::{HEADER_WORDS, SiteTable};
use typeshade_ir::layout::Rules;
use typeshade_ir::*;
use typeshade_passes::device::{self, Faults, Form, Purpose, Request};
use typeshade_runtime::{Filter, Sampler, Texture, encode};

use crate::batch::{Batch, Reading};
use crate::handles::Handles;
use crate::layout::{binding_type, group_layout};
use crate::pool::Slice;
use crate::remote::{Patches, fields_of, rules_of};
use crate::render_state::RenderState;
use crate::{Buffer, Gpu, GpuError, Image};

/// The most words in a console buffer: 64 MiB.
const CONSOLE_WORDS: u64 = 1 << 24;

/// What the host gives for one global.
#[derive(Debug)]
pub enum Resource<'a> {
    /// A storage buffer, or one that suits a uniform.
    Buffer(Buffer),
    /// The host's bytes of a small value that is only read, and the fields that they lack.
    Bytes(&'a [u8], &'a Patches),
    /// A host's texture, and its copies on the device.
    Image(&'a Texture, Image),
    /// A sampler.
    Sampler(Sampler),
    /// The value of an override, in place of its default.
    Override(Literal),
}

/// The resources of one job.
pub type Bindings<'a> = [(GlobalId, Resource<'a>)];

/// Everything that decides a pipeline.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Key {
    pub request: Request,
    /// For a fragment entry.
    pub render: Option<RenderState>,
    overrides: Vec<(GlobalId, Literal)>,
    /// The samplers that never blend.
    nearest: Vec<GlobalId>,
    /// The textures whose texels are bytes from 0 to 1.
    unorm: Vec<GlobalId>,
}

impl Key {
    pub fn new(mut request: Request, module: &Module, bindings: &Bindings<'_>) -> Key {
        let mut overrides = Vec::new();
        let mut nearest = Vec::new();
        let mut unorm = Vec::new();
        for (id, resource) in bindings {
            match resource {
                Resource::Buffer(buffer) => {
                    let spare = buffer.spare_elements(&module.globals[id].global.ty);
                    request.spare.extend((spare > 0).then_some((*id, spare)));
                }
                Resource::Image(texture, _)
                    if texture.format().layout().channel() == Channel::Unorm8 =>
                {
                    unorm.push(*id)
                }
                Resource::Bytes(_, patches) => request.remote.extend(fields_of(Some(*id), patches)),
                Resource::Override(value) => overrides.push((*id, *value)),
                Resource::Sampler(sampler) if sampler.filter == Filter::Nearest => {
                    nearest.push(*id)
                }
                _ => {}
            }
        }
        Key { request, render: None, overrides, nearest, unorm }
    }

    fn value_of(&self, global: &Global) -> u64 {
        let given = self.overrides.iter().find(|(id, _)| *id == global.id);
        match (given, &global.kind) {
            (Some((_, value)), _) | (_, GlobalKind::Override(value)) => value.bits(),
            _ => 0,
        }
    }
}

/// The pipeline that folds a level of partials, and how many of them a workgroup takes.
pub(crate) type Fold = (wgpu::ComputePipeline, u32);

#[derive(Debug)]
pub(crate) enum Stages {
    Compute {
        main: wgpu::ComputePipeline,
        fold: Option<Fold>,
    },
    /// With the layout of its mesh's bind group.
    Render(wgpu::RenderPipeline, Option<wgpu::BindGroupLayout>),
}

#[derive(Debug)]
pub(crate) struct Pipeline {
    pub stages: Stages,
    layout: wgpu::BindGroupLayout,
    bindings: Vec<device::Binding>,
    handles: Handles,
    tables: Option<Buffer>,
    pub console: Option<SiteTable>,
    pub faults: Faults,
}

impl Pipeline {
    pub fn new(gpu: &Gpu, source: &Module, key: &Key) -> Result<Pipeline, GpuError> {
        let name = &source.function(key.request.function).signature.source_name;
        let mut shader = device::shader(source, &key.request);
        if check_limits(gpu, &shader, key, name).is_err() {
            let request = Request { has_room: false, ..key.request.clone() };
            shader = device::shader(source, &request);
        }
        let handles = Handles::rebind(&mut shader.module, &key.nearest, &key.unorm);
        check_limits(gpu, &shader, key, name)?;
        check_subgroups(gpu, shader.module.function(shader.entry), key, name)?;
        let module = gpu.guarded_with(true, || Ok(gpu.trusted_module(&mut shader)))?;
        let names = typeshade_wgsl::names(&shader.module);
        let declared = |(id, value): &(GlobalId, Literal)| {
            Some((names.global(&shader.module.globals.get(id)?.global).to_string(), value.to_f64()))
        };
        let constants: Vec<_> = key.overrides.iter().filter_map(declared).collect();
        let constants: Vec<_> =
            constants.iter().map(|(name, value)| (name.as_str(), *value)).collect();
        let type_of = |device::Binding { global, writable, .. }: &device::Binding| {
            binding_type(global, *writable, &handles)
        };
        let types: Vec<_> = shader.bindings.iter().map(type_of).collect();
        let visibility = if key.render.is_some() {
            wgpu::ShaderStages::FRAGMENT
        } else {
            wgpu::ShaderStages::COMPUTE
        };

        let (stages, layout) = gpu.guarded_with(true, || {
            let (layout, whole) = group_layout(gpu.device(), visibility, &types);
            let spelled = |id| names.function(&shader.module.function(id).signature).to_string();
            // Generated entries set all the workgroup memory that they add.
            let zeroed = matches!(key.request.form, Form::Entry | Form::Call);
            let compute =
                |id| gpu.compute_pipeline(&whole, &module, &spelled(id), &constants, zeroed);
            let stages = match &key.render {
                Some(state) => {
                    let entry = (&module, &*spelled(shader.entry));
                    let (pipeline, mesh) = gpu.render_pipeline(&layout, entry, &constants, state);
                    Stages::Render(pipeline, mesh)
                }
                None => Stages::Compute {
                    main: compute(shader.entry),
                    fold: shader.fold.map(|fold| (compute(fold), shader.fold_tile)),
                },
            };
            Ok((stages, layout))
        })?;
        let bound = shader.bindings.iter().find(|binding| binding.purpose == Purpose::Tables);
        let tables = bound.zip(shader.tables).map(|(device::Binding { global, .. }, tables)| {
            let mut bytes = vec![0; global.ty.layout(Rules::Storage).size as usize];
            encode::write(&mut bytes, &tables, &global.ty, Rules::Storage);
            gpu.upload("the constant tables", &bytes, &global.ty)
        });
        Ok(Pipeline {
            tables: tables.transpose()?,
            stages,
            layout,
            bindings: shader.bindings,
            handles,
            console: shader.console,
            faults: shader.faults,
        })
    }

    /// The compute pipeline of the entry, and that of its fold.
    pub fn compute(&self) -> Result<(&wgpu::ComputePipeline, Option<&Fold>), GpuError> {
        match &self.stages {
            Stages::Compute { main, fold } => Ok((main, fold.as_ref())),
            Stages::Render(..) => {
                Err(GpuError::Refused("a fragment entry is drawn, not dispatched".to_owned()))
            }
        }
    }

    pub fn draws(&self) -> bool {
        matches!(self.stages, Stages::Render(..))
    }

    /// An invocation's id as the author sees it. In the shader, a fragment's z is its primitive.
    pub fn shown(&self, [x, y, z]: [u32; 3]) -> [u32; 3] {
        [x, y, if self.draws() { 0 } else { z }]
    }

    /// Whether it computes, and uses no texture.
    pub fn binds_only_buffers(&self) -> bool {
        !self.draws()
            && self.bindings.iter().all(|binding| binding.global.kind != GlobalKind::Handle)
    }

    /// The binding that a generated entry has for a purpose.
    pub fn global_for(&self, purpose: Purpose) -> Option<&Global> {
        self.bindings
            .iter()
            .find(|binding| binding.purpose == purpose)
            .map(|binding| &*binding.global)
    }

    /// Finds or makes what each binding needs, except the buffers that only the job can describe.
    pub fn gather<'p>(
        &'p self,
        batch: &mut Batch<'_>,
        given: &Bindings<'_>,
        event_limit: usize,
    ) -> Result<Bound<'p>, GpuError> {
        let gpu = batch.gpu;
        let mut faults = None;
        let remotes = given.iter().flat_map(|(_, resource)| match resource {
            Resource::Bytes(_, patches) => *patches,
            _ => &[],
        });
        let mut gather = |device::Binding { global, purpose, .. }: &device::Binding| {
            let given = given.iter().find(|(id, _)| *id == global.id).map(|(_, resource)| resource);
            let need = self.handles.need(global.id);
            Ok(match (purpose, given) {
                (_, Some(Resource::Buffer(buffer))) => {
                    if global.kind == GlobalKind::Storage {
                        buffer.require(wgpu::BufferUsages::STORAGE, || {
                            format!("be bound as `{}`", global.source_name)
                        })?;
                    }
                    Held::Slice(buffer.slice())
                }
                (_, Some(Resource::Bytes(bytes, _))) => {
                    let bytes = gpu.bytes_to_device(bytes, &global.ty, rules_of(global));
                    Held::Slice(batch.lend(global, &bytes))
                }
                (_, Some(Resource::Image(texture, image))) if let Some(need) = need => {
                    Held::View(image.view(&global.source_name, texture, need)?)
                }
                (_, Some(Resource::Sampler(sampler))) => {
                    let blends = self.handles.blends(global.id);
                    let filter = if blends { sampler.filter } else { Filter::Nearest };
                    let comparison = global.ty == Type::Sampler { comparison: true };
                    Held::Sampler(gpu.sampler(Sampler { filter, ..*sampler }, comparison))
                }
                (Purpose::Zero, _) => Held::Slice(batch.uniform(&[0; 4])),
                (Purpose::Tables, _) if let Some(tables) = &self.tables => {
                    Held::Slice(tables.slice())
                }
                (Purpose::Remote(at), _) => remotes
                    .clone()
                    .nth(*at)
                    .map_or(Held::Later, |(_, it)| Held::Slice(batch.reach(it))),
                (Purpose::Faults, _) => {
                    let (slot, reading) = batch.faults();
                    faults = Some(reading);
                    Held::Slice(slot)
                }
                (Purpose::Result, _) => {
                    Held::Slice(batch.scratch(global.ty.layout(Rules::Storage).size.into(), 0))
                }
                (Purpose::Console, _) => Held::Slice(
                    batch.scratch(self.console_size(gpu, event_limit), 4 * HEADER_WORDS as u64),
                ),
                (
                    Purpose::Resource | Purpose::Offsets | Purpose::Tables | Purpose::DoubleGuard,
                    _,
                ) => {
                    return Err(GpuError::Refused(format!(
                        "`{}` is not bound",
                        global.source_name
                    )));
                }
                (Purpose::Arguments | Purpose::Launch | Purpose::Partials, _) => Held::Later,
            })
        };
        let held = self.bindings.iter().map(&mut gather).collect::<Result<_, _>>()?;
        Ok(Bound { pipeline: self, held, faults })
    }

    fn console_size(&self, gpu: &Gpu, event_limit: usize) -> u64 {
        let longest =
            self.console.iter().flat_map(|table| &table.sites).map(|site| site.words).max();
        let words = (event_limit as u64)
            .saturating_mul(longest.unwrap_or(0).into())
            .clamp(1, CONSOLE_WORDS);
        (4 * (words + HEADER_WORDS as u64).min(CONSOLE_WORDS))
            .min(gpu.0.limits.max_storage_buffer_binding_size & !3)
    }
}

/// Says in the author's terms what wgpu would refuse in its own.
/// Rule 9.21.
fn check_subgroups(gpu: &Gpu, function: &Function, key: &Key, name: &str) -> Result<(), GpuError> {
    let Some(entry) = function.entry() else { return Ok(()) };
    let mut values = entry.inputs.iter().filter_map(StageValue::subgroup_value).peekable();
    let uses_subgroups =
        values.peek().is_some() || function.signature.effects.flags.contains(Effect::SUBGROUP);
    if uses_subgroups && !gpu.device().features().contains(wgpu::Features::SUBGROUP) {
        return Err(GpuError::Refused(format!(
            "`{name}` uses subgroups, which the device lacks; open it with `Features::SUBGROUP`, or use the `cpu` tier"
        )));
    }
    let is_one_row = entry.workgroup_size[1..].iter().all(|extent| match extent {
        Extent::Fixed(size) => *size == 1,
        Extent::Override(global) => key.value_of(global) == 1,
    });
    let id = values.find(|value| {
        matches!(value, BuiltinValue::SubgroupId | BuiltinValue::SubgroupInvocationId)
    });
    match id.filter(|_| !is_one_row) {
        Some(id) => Err(GpuError::Refused(format!(
            "wgpu gives `{}` only to a workgroup of one row; give `{name}` a size such as `@compute([64])`",
            id.name()
        ))),
        None => Ok(()),
    }
}

fn check_limits(gpu: &Gpu, shader: &device::Shader, key: &Key, name: &str) -> Result<(), GpuError> {
    let limits = &gpu.0.limits;
    let count =
        |kind| shader.bindings.iter().filter(|binding| binding.global.kind == kind).count() as u64;
    GpuError::check(
        count(GlobalKind::Storage),
        limits.max_storage_buffers_per_shader_stage,
        || {
            format!(
                "the number of storage buffers that `{name}` needs, with those for its result, traps and events,"
            )
        },
    )?;
    GpuError::check(
        count(GlobalKind::Uniform),
        limits.max_uniform_buffers_per_shader_stage,
        || format!("the number of uniforms that `{name}` needs"),
    )?;
    let mut workgroup_bytes = 0;
    for Declared { global, .. } in shader.module.globals.values() {
        match &global.kind {
            GlobalKind::Uniform => GpuError::check(
                global.ty.layout(Rules::Uniform).size,
                limits.max_uniform_buffer_binding_size,
                || format!("the size of the uniform `{}` in bytes", global.source_name),
            )?,
            GlobalKind::Workgroup { length: Some(length) } => {
                workgroup_bytes +=
                    key.value_of(length) * u64::from(global.ty.stride(Rules::Storage));
            }
            GlobalKind::Workgroup { .. } => {
                workgroup_bytes +=
                    u64::from(global.ty.layout(Rules::Storage).size.next_multiple_of(16))
            }
            _ => {}
        }
    }
    GpuError::check(workgroup_bytes, limits.max_compute_workgroup_storage_size, || {
        format!("the workgroup memory of `{name}` in bytes")
    })?;
    let allowed = [
        limits.max_compute_workgroup_size_x,
        limits.max_compute_workgroup_size_y,
        limits.max_compute_workgroup_size_z,
    ];
    let extents = shader
        .module
        .function(shader.entry)
        .entry()
        .into_iter()
        .flat_map(|entry| &entry.workgroup_size);
    let mut invocations = 1u64;
    for ((extent, allowed), axis) in extents.zip(allowed).zip(["x", "y", "z"]) {
        let extent = match extent {
            Extent::Fixed(extent) => u64::from(*extent),
            Extent::Override(global) => key.value_of(global),
        };
        GpuError::check(extent, allowed, || {
            format!("the workgroup size of `{name}` along {axis}")
        })?;
        invocations *= extent;
    }
    GpuError::check(invocations, limits.max_compute_invocations_per_workgroup, || {
        format!("the number of invocations in a workgroup of `{name}`")
    })
}

enum Held {
    Slice(Slice),
    View(wgpu::TextureView),
    Sampler(wgpu::Sampler),
    Later,
}

/// What one job binds.
pub(crate) struct Bound<'p> {
    pipeline: &'p Pipeline,
    held: Vec<Held>,
    pub faults: Option<Reading>,
}

impl Bound<'_> {
    fn position(&self, purpose: Purpose) -> Option<usize> {
        self.pipeline.bindings.iter().position(|binding| binding.purpose == purpose)
    }

    pub fn slice(&self, purpose: Purpose) -> Option<&Slice> {
        match &self.held[self.position(purpose)?] {
            Held::Slice(slice) => Some(slice),
            _ => None,
        }
    }

    pub fn set(&mut self, purpose: Purpose, slice: Slice) {
        if let Some(position) = self.position(purpose) {
            self.held[position] = Held::Slice(slice);
        }
    }

    /// Binds a value for a purpose, if the shader has a binding for it.
    pub fn set_value(&mut self, batch: &mut Batch<'_>, purpose: Purpose, value: &Value) {
        let Some(global) = self.pipeline.global_for(purpose) else { return };
        let bytes = batch.gpu.value_to_device(value, &global.ty, rules_of(global));
        self.set(purpose, batch.lend(global, &bytes));
    }

    pub fn group(&self, gpu: &Gpu) -> wgpu::BindGroup {
        let resources = self.held.iter().filter_map(|held| match held {
            Held::Slice(slice) => Some(slice.binding()),
            Held::View(view) => Some(wgpu::BindingResource::TextureView(view)),
            Held::Sampler(sampler) => Some(wgpu::BindingResource::Sampler(sampler)),
            Held::Later => None,
        });
        let make = || gpu.bind_group(&self.pipeline.layout, resources);
        let slices = self.held.iter().map(|held| match held {
            Held::Slice(slice) => Some(slice.clone()),
            _ => None,
        });
        match slices.collect() {
            Some(slices) => gpu.0.pool.group((self.pipeline.layout.clone(), slices), make),
            None => make(),
        }
    }
}
