//! What each function's WGSL uses, through all that it calls (Rule 10.2).

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use typeshade_ir::*;

/// Something that a device or its WGSL must offer, by its name in each list.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Feature {
    pub capability: Option<&'static str>,
    pub device: Option<&'static str>,
    pub language: Option<&'static str>,
}

const fn core(capability: &'static str) -> Feature {
    Feature { capability: Some(capability), device: None, language: None }
}

const fn optional(capability: &'static str, device: &'static str) -> Feature {
    Feature { device: Some(device), ..core(capability) }
}

const PACKED: Feature =
    Feature { language: Some("packed_4x8_integer_dot_product"), ..core("packed4x8Dot") };
const READS_TEXELS: Feature = Feature {
    capability: None,
    device: None,
    language: Some("readonly_and_readwrite_storage_textures"),
};

const SUBGROUP_ID: Feature =
    Feature { capability: None, device: None, language: Some("subgroup_id") };

fn of_extension(name: &str) -> Feature {
    match name {
        "clip_distances" => optional("clipDistances", "clip-distances"),
        "dual_source_blending" => optional("dualSourceBlending", "dual-source-blending"),
        "primitive_index" => optional("primitiveIndex", "primitive-index"),
        "f16" => optional("f16", "shader-f16"),
        _ => optional("subgroups", "subgroups"),
    }
}

fn of_global(global: &Global) -> impl Iterator<Item = Feature> {
    let texture = if let Type::Texture(texture) = global.ty { Some(texture) } else { None };
    let has = |test: fn(TextureType) -> bool| texture.is_some_and(test);
    let stored = texture.and_then(|texture| match texture.class {
        TextureClass::Storage(format, access) => Some((format.name(), access)),
        _ => None,
    });
    [
        (global.kind == GlobalKind::Storage, core("storageBuffer")),
        (stored.is_some(), core("storageTexture")),
        (stored.is_some_and(|(_, access)| access != TexelAccess::Write), READS_TEXELS),
        (
            matches!(stored, Some(("bgra8unorm", _))),
            optional("bgra8unormStorage", "bgra8unorm-storage"),
        ),
        (has(|texture| texture.multisampled), core("msaaTextureLoad")),
        (has(|texture| texture.dimension == Dimension::D1), core("texture1d")),
        (has(|texture| texture.dimension == Dimension::CubeArray), core("textureCubeArray")),
    ]
    .into_iter()
    .filter_map(|(needed, feature)| needed.then_some(feature))
}

fn of_builtin(builtin: Builtin) -> Option<Feature> {
    match builtin {
        Builtin::TextureGather | Builtin::TextureGatherCompare => Some(core("textureGather")),
        Builtin::TextureBarrier => Some(READS_TEXELS),
        _ if builtin.effect() == Effect::SUBGROUP => Some(of_extension("subgroups")),
        _ => builtin.packs_integers().then_some(PACKED),
    }
}

#[derive(Default)]
struct Reach {
    globals: GlobalSet,
    features: BTreeSet<Feature>,
}

#[derive(Default)]
pub(super) struct Usage {
    functions: FxHashMap<FuncId, Reach>,
    /// The textures that a sampler reads.
    sampled: FxHashSet<GlobalId>,
    /// The samplers that read a texture which WebGPU cannot filter.
    unfiltered: FxHashSet<GlobalId>,
}

impl Usage {
    pub fn of(module: &Module) -> Usage {
        let mut usage = Usage::default();
        for function in module.functions.values() {
            let reach = usage.reach(function);
            usage.functions.insert(function.id(), reach);
        }
        // With no handle parameters left, each call names its texture and its sampler.
        let mut direct = module.clone();
        typeshade_passes::specialise_handles(&mut direct);
        for function in direct.functions.values() {
            for expr in function.exprs.values() {
                if let ExprKind::Builtin(_, args) = &expr.kind
                    && let Some((texture, Some(sampler))) = function.handles(args)
                {
                    usage.sampled.insert(texture.id);
                    let filterable = TextureClass::Sampled(Scalar::F32);
                    if !matches!(texture.ty, Type::Texture(ty) if ty.class == filterable) {
                        usage.unfiltered.insert(sampler.id);
                    }
                }
            }
        }
        usage
    }

    fn reach(&self, function: &Function) -> Reach {
        let mut reach = Reach::default();
        let mut visit = |_, expr: &Expr| match &expr.kind {
            ExprKind::Global(global) if global.constant().is_none() => {
                reach.globals.insert(global.id);
                reach.features.extend(of_global(global));
                if let GlobalKind::Workgroup { length: Some(length) } = &global.kind {
                    reach.globals.insert(length.id);
                }
            }
            ExprKind::Builtin(builtin, _) => reach.features.extend(of_builtin(*builtin)),
            ExprKind::Call(callee, _) => {
                reach.globals.extend(&self.functions[&callee.id].globals);
                reach.features.extend(&self.functions[&callee.id].features);
            }
            _ => {}
        };
        function.walk_unlogged(&mut visit);
        if let Some(entry) = function.entry() {
            reach.features.extend((entry.stage == Stage::Compute).then_some(core("compute")));
            reach.features.extend(typeshade_wgsl::extensions_of(entry).map(of_extension));
            let mut values = entry.inputs.iter().filter_map(StageValue::subgroup_value);
            if values
                .any(|value| matches!(value, BuiltinValue::SubgroupId | BuiltinValue::NumSubgroups))
            {
                reach.features.insert(SUBGROUP_ID);
            }
            for extent in &entry.workgroup_size {
                if let Extent::Override(global) = extent {
                    reach.globals.insert(global.id);
                }
            }
        }
        reach
    }

    pub fn reaches(&self, function: FuncId, global: GlobalId) -> bool {
        self.functions[&function].globals.contains(global)
    }

    pub fn features(&self, function: FuncId) -> impl Iterator<Item = &Feature> {
        self.functions[&function].features.iter()
    }

    /// All that the module needs, whether an entry reaches it or not.
    pub fn features_of_module(&self, module: &Module) -> BTreeSet<Feature> {
        let used = self.functions.values().flat_map(|reach| reach.features.iter().copied());
        let declared = module.globals.values().flat_map(|declared| of_global(&declared.global));
        used.chain(declared).chain(module.enables.iter().map(|name| of_extension(name))).collect()
    }

    pub fn is_sampled(&self, texture: GlobalId) -> bool {
        self.sampled.contains(&texture)
    }

    pub fn may_filter(&self, sampler: GlobalId) -> bool {
        !self.unfiltered.contains(&sampler)
    }
}
