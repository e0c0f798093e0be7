//! What a host needs to know about a program's WGSL, as plain data (Rules 6.8 and 10.2).
//!
//! Everything that WGSL declares has two names: `name` is the author's, and `wgsl_name` is the one
//! to give to WebGPU. They differ where WGSL forbids the first (Rule 3.2).

mod bindings;
mod usage;

use serde::Serialize;
use typeshade_console::{SiteTable, Value};
use typeshade_ir::{self as ir, Extent, GlobalKind, Io, Module};
pub use typeshade_passes::{DeterminismRow, Variation};
use typeshade_wgsl::Names;

pub(crate) use self::bindings::layout;
pub use self::bindings::{Binding, FieldLayout, Resource, TypeLayout};
use self::usage::Usage;
use crate::product::Product;
use crate::program::Program;

/// The interface of a program. Kernel functions are not part of it (Rule 8.23).
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Reflection {
    /// The entries, in source order.
    pub entries: Vec<Entry>,
    /// The resources, by group and binding, with those that the compiler adds.
    pub bindings: Vec<Binding>,
    /// The constants that a pipeline may set.
    pub overrides: Vec<Override>,
    /// The operations whose results may differ between devices.
    pub determinism: Vec<DeterminismRow>,
    /// The capabilities that the module needs, such as `storageTexture`.
    pub required_features: Vec<&'static str>,
    /// Those of them that must be requested from WebGPU, in its words.
    pub device_features: Vec<&'static str>,
    /// The language features that WGSL must have.
    pub required_language_features: Vec<&'static str>,
    /// The table that decodes the console buffer, if the WGSL has one.
    pub console: Option<SiteTable>,
}

/// A pipeline stage.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Entry {
    /// The author's name.
    pub name: String,
    /// The `entryPoint` of a pipeline.
    pub wgsl_name: String,
    /// `vertex`, `fragment` or `compute`.
    pub stage: &'static str,
    /// The extents of a compute entry's workgroup.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub workgroup_size: Option<[WorkgroupExtent; 3]>,
    /// What the pipeline supplies.
    pub inputs: Vec<StageValue>,
    /// What the pipeline consumes.
    pub outputs: Vec<StageValue>,
    /// The names of the resources that its WGSL uses, which are those of an `auto` layout.
    pub bindings: Vec<String>,
    /// The names of the overrides that it uses.
    pub overrides: Vec<String>,
    /// The capabilities that it needs.
    pub required_features: Vec<&'static str>,
}

/// One extent of a workgroup.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(untagged)]
pub enum WorkgroupExtent {
    /// A number.
    Fixed(u32),
    /// The name of an override.
    Override(String),
}

/// An input or output of an entry.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct StageValue {
    /// The parameter's or field's name; empty for a bare result.
    pub name: String,
    /// Its type in the source.
    #[serde(rename = "type")]
    pub ty: String,
    /// The builtin value that it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub builtin: Option<&'static str>,
    /// Its attribute, varying or target number.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub location: Option<u32>,
    /// The type and sampling of its interpolation, unless they are the default.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub interpolate: Vec<String>,
    /// Its half of a dual-source pair.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub blend_src: Option<u32>,
}

/// A constant that a pipeline may set.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Override {
    /// The author's name.
    pub name: String,
    /// Its key among a pipeline's `constants`.
    pub wgsl_name: String,
    /// `f32`, `i32`, `u32` or `bool`.
    #[serde(rename = "type")]
    pub ty: String,
    /// Its value unless it is set.
    pub default: Value,
}

impl Reflection {
    /// The entry with the author's name.
    pub fn entry(&self, name: &str) -> Option<&Entry> {
        self.entries.iter().find(|entry| entry.name == name)
    }

    /// The resource with the author's name.
    pub fn binding(&self, name: &str) -> Option<&Binding> {
        self.bindings.iter().find(|binding| binding.name == name)
    }
}

/// A type, with the fields and offsets of its structs in place of their names.
fn spelled_out(ty: &ir::Type) -> String {
    match ty {
        ir::Type::Struct(def) => {
            let fields = def.fields.iter().zip(def.offsets(ir::layout::Rules::Storage));
            fields
                .map(|(field, at)| format!("({at} {:?} {})", field.name, spelled_out(&field.ty)))
                .collect()
        }
        ir::Type::Array(array) => format!("[{}; {:?}]", spelled_out(&array.element), array.length),
        _ => ty.to_string(),
    }
}

impl Program {
    /// Whether a host that was built for another program can use this one: their resources, their
    /// entries and the inputs and results of their exports are laid out alike.
    pub fn has_interface_of(&self, other: &Program) -> bool {
        let interface = |program: &Program| {
            let (Reflection { entries, bindings, .. }, module) =
                (program.reflect(), program.module());
            let export = |id: &ir::FuncId| {
                let ir::Signature { params, result, .. } = &*module.function(*id).signature;
                let named = params
                    .iter()
                    .map(|param| (param.name.clone(), &param.ty))
                    .chain([(Default::default(), result)]);
                Vec::from_iter(named.map(|(name, ty)| (name, spelled_out(ty))))
            };
            let exports = module.exports.iter().map(|(name, id)| (name.clone(), export(id)));
            (entries, bindings, std::collections::BTreeMap::from_iter(exports))
        };
        interface(self) == interface(other)
    }

    /// Describes the entries, resources and overrides of [`Program::wgsl`].
    pub fn reflect(&self) -> Reflection {
        let source = self.module();
        let lowered = self.lowered();
        let names = &*self.0.naming.names;
        let usage = Usage::of(lowered);
        let mut functions: Vec<_> = lowered.entries().collect();
        functions.sort_by_cached_key(|(function, _)| source.sources.locate(function.origin));
        let entries: Vec<_> = functions
            .into_iter()
            .map(|(function, _)| entry(source, lowered, function, names, &usage))
            .collect();
        let mut resources: Vec<_> =
            lowered.globals.values().filter(|declared| declared.slot.is_some()).collect();
        resources.sort_by_key(|declared| declared.slot);
        let bindings = resources
            .into_iter()
            .filter_map(|declared| bindings::binding(source, lowered, declared, names, &usage));
        let features = usage.features_of_module(lowered);
        Reflection {
            entries,
            bindings: bindings.collect(),
            overrides: overrides(lowered, names),
            determinism: self.0.recall.make(Product::Report, |session| {
                self.0.desugared.determinism(self.options().exact, session)
            }),
            required_features: features.iter().filter_map(|feature| feature.capability).collect(),
            device_features: features.iter().filter_map(|feature| feature.device).collect(),
            required_language_features: features
                .iter()
                .filter_map(|feature| feature.language)
                .collect(),
            console: self.console_sites().cloned(),
        }
    }
}

fn entry(
    source: &Module,
    lowered: &Module,
    function: &ir::Function,
    names: &Names,
    usage: &Usage,
) -> Entry {
    // Lowering adds inputs for logging and changes the type of an `f64` attribute.
    let stage = source.function(function.id()).entry().expect("lowering keeps the roles");
    let used = |wanted: fn(&ir::Global) -> bool| {
        let globals = lowered.globals.values().map(|declared| &*declared.global);
        let used =
            globals.filter(|global| wanted(global) && usage.reaches(function.id(), global.id));
        used.map(|global| global.source_name.to_string()).collect()
    };
    let extent = |extent: &Extent| match extent {
        Extent::Fixed(count) => WorkgroupExtent::Fixed(*count),
        Extent::Override(global) => WorkgroupExtent::Override(global.source_name.to_string()),
    };
    let exported = source.exports.iter().find(|(_, id)| **id == function.id());
    Entry {
        name: exported.map_or(&function.signature.source_name, |(name, _)| name).to_string(),
        wgsl_name: names.function(&function.signature).to_string(),
        stage: stage.stage.name(),
        workgroup_size: (stage.stage == ir::Stage::Compute)
            .then(|| stage.workgroup_size.each_ref().map(extent)),
        inputs: stage.inputs.iter().map(stage_value).collect(),
        outputs: stage.outputs.iter().map(stage_value).collect(),
        bindings: used(ir::Global::is_resource),
        overrides: used(|global| matches!(global.kind, GlobalKind::Override(_))),
        required_features: usage
            .features(function.id())
            .filter_map(|feature| feature.capability)
            .collect(),
    }
}

fn stage_value(value: &ir::StageValue) -> StageValue {
    let (builtin, location, interpolate, blend_src) = match &value.io {
        Io::Builtin { value, .. } => (Some(value.name()), None, &[][..], None),
        Io::Location { location, interpolate, blend_src } => {
            (None, Some(*location), &interpolate[..], *blend_src)
        }
    };
    let interpolate = interpolate.iter().map(ToString::to_string).collect();
    let name = value.name.to_string();
    let ty = value.ty.to_string();
    StageValue { name, ty, builtin, location, interpolate, blend_src }
}

fn overrides(module: &Module, names: &Names) -> Vec<Override> {
    let describe = |ir::Declared { global, .. }: &ir::Declared| {
        let GlobalKind::Override(default) = global.kind else { return None };
        Some(Override {
            name: global.source_name.to_string(),
            wgsl_name: names.global(global).to_string(),
            ty: global.ty.to_string(),
            default: typeshade_runtime::encode::to_host(&default.into(), &global.ty),
        })
    };
    module.globals.values().filter_map(describe).collect()
}
