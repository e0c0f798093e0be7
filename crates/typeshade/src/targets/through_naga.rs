//! The program's WGSL as naga reads it, and the languages that naga writes.

use std::error::Error;

use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};

use super::error::TargetError;
use crate::Program;

/// naga recurses over the program, and callers may have little stack.
const STACK: usize = 32 * 1024 * 1024;

/// An error with all its causes.
fn failure(target: &'static str, error: impl Error) -> TargetError {
    let causes = std::iter::successors(error.source(), |cause| (*cause).source());
    let reason = causes.fold(error.to_string(), |reason, cause| format!("{reason}: {cause}"));
    TargetError::Translation { target, reason }
}

impl Program {
    /// The program as a validated naga module, for `wgpu::ShaderSource::Naga`.
    ///
    /// # Errors
    ///
    /// If the program enables an extension that naga lacks.
    pub fn naga_module(&self) -> Result<naga::Module, TargetError> {
        stacker::grow(STACK, || Ok(self.validated("naga")?.0))
    }

    fn validated(&self, target: &'static str) -> Result<(naga::Module, ModuleInfo), TargetError> {
        let text = typeshade_wgsl::for_naga(self.wgsl());
        let module = naga::front::wgsl::parse_str(&text).map_err(|e| failure(target, e))?;
        let info = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module);
        Ok((module, info.map_err(|error| failure(target, error))?))
    }

    /// Hands `write` the module with one entry or all of them, and each override at its default.
    #[cfg(any(feature = "spirv", feature = "msl", feature = "hlsl"))]
    fn translate<R>(
        &self,
        target: &'static str,
        capabilities: Capabilities,
        entry: Option<&str>,
        write: impl FnOnce(&naga::Module, &ModuleInfo) -> Result<R, TargetError>,
    ) -> Result<R, TargetError> {
        use naga::back::pipeline_constants::process_overrides;
        let names = &self.0.naming.names;
        let entry = entry.map(|entry| self.entry_named(entry)).transpose()?;
        stacker::grow(STACK, || {
            let (mut module, _) = self.validated(target)?;
            if let Some(entry) = entry {
                module
                    .entry_points
                    .retain(|point| point.name == **names.function(&entry.signature));
                naga::compact::compact(&mut module, naga::compact::KeepUnused::No);
            }
            let mut validator = Validator::new(ValidationFlags::all(), capabilities);
            let info = validator.validate(&module).map_err(|error| failure(target, error))?;
            let fixed = process_overrides(&module, &info, None, &Default::default());
            let (module, info) = fixed.map_err(|error| failure(target, error))?;
            write(&module, &info)
        })
    }

    /// One entry, or all, as SPIR-V words for Vulkan. A group is a descriptor set.
    ///
    /// # Errors
    ///
    /// If there is no such entry, or SPIR-V cannot express the program.
    #[cfg(feature = "spirv")]
    pub fn spirv(&self, entry: Option<&str>) -> Result<Vec<u32>, TargetError> {
        use naga::back::spv;
        const TARGET: &str = "SPIR-V";
        if self.entry_names().next().is_none() {
            let reason = format!("it has no entry; {}", super::error::list_entries(&[]));
            return Err(TargetError::Translation { target: TARGET, reason });
        }
        let mut options = spv::Options { bounds_check_policies: CHECKED, ..Default::default() };
        if self.reflect().device_features.contains(&"subgroups") {
            options.lang_version = (1, 3);
        }
        // The default depends on the build profile.
        options.flags.insert(spv::WriterFlags::DEBUG);
        self.translate(TARGET, spv::supported_capabilities(), entry, |module, info| {
            let words = spv::write_vec(module, info, &options, None);
            Ok(super::spirv::mend_size_queries(&words.map_err(|error| failure(TARGET, error))?))
        })
    }

    /// One entry, or all, in the Metal Shading Language 2.4.
    ///
    /// Buffers, textures and samplers are each numbered from 0 in the order of their slots. The
    /// buffer after the last holds the byte size of each storage buffer with an unsized array.
    ///
    /// # Errors
    ///
    /// If there is no such entry, or Metal cannot express the program.
    #[cfg(feature = "msl")]
    pub fn msl(&self, entry: Option<&str>) -> Result<String, TargetError> {
        use naga::back::msl;
        const TARGET: &str = "MSL";
        let resources = self.metal_resources()?;
        self.translate(TARGET, msl::supported_capabilities(), entry, |module, info| {
            let entries = module.entry_points.iter();
            let options = msl::Options {
                lang_version: (2, 4),
                per_entry_point_map: entries.map(|e| (e.name.clone(), resources.clone())).collect(),
                bounds_check_policies: CHECKED,
                ..Default::default()
            };
            let written = msl::write_string(module, info, &options, &Default::default());
            let (text, translation) = written.map_err(|error| failure(TARGET, error))?;
            let refused = translation.entry_point_names.into_iter().find_map(Result::err);
            refused.map_or(Ok(text), |error| Err(failure(TARGET, error)))
        })
    }

    #[cfg(feature = "msl")]
    fn metal_resources(&self) -> Result<naga::back::msl::EntryPointResources, TargetError> {
        use naga::back::msl::{BindSamplerTarget, BindTarget, EntryPointResources};
        use typeshade_ir::Type;
        let globals = self.lowered().globals.values();
        let mut bound: Vec<_> = globals.filter_map(|each| Some((each.slot?, each))).collect();
        bound.sort_by_key(|(slot, _)| *slot);
        let [mut buffers, mut textures, mut samplers] = [0usize; 3];
        let next = |count: &mut usize| {
            *count += 1;
            u8::try_from(*count - 1).map_err(|_| TargetError::Translation {
                target: "MSL",
                reason: "it has more than 256 resources of one kind".into(),
            })
        };
        let mut all = EntryPointResources::default();
        for (slot, declared) in bound {
            let mut target = BindTarget { mutable: declared.writable, ..Default::default() };
            match declared.global.ty {
                Type::Texture(_) => target.texture = Some(next(&mut textures)?),
                Type::Sampler { .. } => {
                    target.sampler = Some(BindSamplerTarget::Resource(next(&mut samplers)?));
                }
                _ => target.buffer = Some(next(&mut buffers)?),
            }
            let slot = naga::ResourceBinding { group: slot.group, binding: slot.binding };
            all.resources.insert(slot, target);
        }
        all.sizes_buffer = Some(next(&mut buffers)?);
        Ok(all)
    }

    /// One entry, or all, as HLSL. A group is a register space, and a binding a register.
    ///
    /// # Errors
    ///
    /// If there is no such entry, or HLSL cannot express the program.
    #[cfg(feature = "hlsl")]
    pub fn hlsl(&self, entry: Option<&str>) -> Result<String, TargetError> {
        use naga::back::hlsl;
        const TARGET: &str = "HLSL";
        self.translate(TARGET, hlsl::supported_capabilities(), entry, |module, info| {
            let mut text = String::new();
            let options = hlsl::Options::default();
            let pipeline = hlsl::PipelineOptions::default();
            let written = hlsl::Writer::<&mut String>::new(&mut text, &options, &pipeline)
                .write(module, info, None);
            let names = written.map_err(|error| failure(TARGET, error))?.entry_point_names;
            let refused = names.into_iter().find_map(Result::err);
            refused.map_or(Ok(text), |error| Err(failure(TARGET, error)))
        })
    }
}

/// An index out of range stays inside its array, as WGSL promises.
#[cfg(any(feature = "spirv", feature = "msl"))]
const CHECKED: naga::proc::BoundsCheckPolicies = {
    use naga::proc::BoundsCheckPolicy::Restrict;
    naga::proc::BoundsCheckPolicies {
        index: Restrict,
        buffer: Restrict,
        image_load: Restrict,
        binding_array: Restrict,
    }
};
