//! Decides how a shader's textures and samplers are bound, so that no texel loses bits (Rule 11.23).
//!
//! A device keeps only 16 bits of a sample, clamps a depth, and decodes a normalised number in its
//! own way. So a texture that is only loaded is bound as a plain one of 32-bit lanes, or else
//! the shader gets each byte back and decodes it as the host does.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use typeshade_ir::*;

/// How one shader needs a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Need {
    /// The type that the author declared.
    pub declared: TextureType,
    /// The type that is bound in its place. A texel's samples become layers.
    pub bound: TextureType,
    /// Whether a sampler blends its texels.
    pub filtered: bool,
    /// Whether the shader decodes its bytes.
    pub is_decoded: bool,
}

/// What a shader does with its textures and samplers.
#[derive(Debug, Default)]
pub(crate) struct Handles {
    textures: FxHashMap<GlobalId, Need>,
    /// The samplers that blend texels. WebGPU lets only the others read any texture.
    blending: GlobalSet,
}

impl Handles {
    /// Changes a lowered module to use the bound types. The samplers in `nearest` never blend, and
    /// the textures in `unorm` hold bytes.
    pub fn rebind(module: &mut Module, nearest: &[GlobalId], unorm: &[GlobalId]) -> Handles {
        typeshade_passes::specialise_handles(module);
        let mut handles = Handles::default();
        let mut pairs = Vec::new();
        for call in module.functions.values().flat_map(texture_calls) {
            let (builtin, texture, Some(sampler)) = call else { continue };
            pairs.push((texture, sampler));
            let gathers = matches!(builtin, Builtin::TextureGather | Builtin::TextureGatherCompare);
            if !gathers && !nearest.contains(&sampler) {
                handles.blending.insert(sampler);
            }
        }
        for Declared { global, .. } in module.globals.values_mut() {
            let Type::Texture(declared) = global.ty else { continue };
            let mut samplers = pairs.iter().filter(|(texture, _)| *texture == global.id).peekable();
            let is_sampled = samplers.peek().is_some();
            let bound = if is_sampled { declared } else { plain(declared) };
            let filtered = samplers.any(|(_, sampler)| handles.blends(*sampler));
            let is_decoded = !filtered
                && unorm.contains(&global.id)
                && bound.class == TextureClass::Sampled(Scalar::F32);
            handles.textures.insert(global.id, Need { declared, bound, filtered, is_decoded });
            Arc::make_mut(global).ty = Type::Texture(bound);
        }
        if handles.textures.values().any(|need| need.bound != need.declared || need.is_decoded) {
            for function in module.functions.values_mut() {
                handles.retype(Arc::make_mut(function), &module.globals);
            }
        }
        handles
    }

    pub fn need(&self, texture: GlobalId) -> Option<Need> {
        self.textures.get(&texture).copied()
    }

    pub fn blends(&self, sampler: GlobalId) -> bool {
        self.blending.contains(sampler)
    }

    fn retype(&self, function: &mut Function, globals: &OrderedMap<GlobalId, Declared>) {
        let mut reached = Vec::new();
        function.walk_exprs(&function.body, &mut |id, _| reached.push(id));
        for id in reached {
            match function[id].kind.clone() {
                ExprKind::Global(global) if self.textures.contains_key(&global.id) => {
                    let global = globals[&global.id].global.clone();
                    function[id].ty = global.ty.clone();
                    function[id].kind = ExprKind::Global(global);
                }
                ExprKind::Builtin(Builtin::TextureNumSamples, args) => {
                    function[id].kind = ExprKind::Builtin(Builtin::TextureNumLayers, args);
                }
                ExprKind::Builtin(builtin, args) => {
                    let Some(need) = function.handles(&args).and_then(|(it, _)| self.need(it.id))
                    else {
                        continue;
                    };
                    if builtin == Builtin::TextureLoad && need.bound != need.declared {
                        function[id].kind = plain_load(function, args, need.declared);
                    }
                    if need.is_decoded && function[id].ty == Type::Vector(4, Scalar::F32) {
                        decode(function, id);
                    }
                }
                _ => {}
            }
        }
    }
}

/// The builtin, the texture and any sampler of each call that takes a texture.
fn texture_calls(function: &Arc<Function>) -> Vec<(Builtin, GlobalId, Option<GlobalId>)> {
    let mut calls = Vec::new();
    function.walk_unlogged(&mut |_, expr| {
        if let ExprKind::Builtin(builtin, args) = &expr.kind
            && let Some((texture, sampler)) = function.handles(args)
        {
            calls.push((*builtin, texture.id, sampler.map(|sampler| sampler.id)));
        }
    });
    calls
}

/// What stands in for a texture that no sampler reads.
fn plain(ty: TextureType) -> TextureType {
    if ty.is_writable() {
        return ty;
    }
    TextureType {
        dimension: if ty.multisampled { Dimension::D2Array } else { ty.dimension },
        class: TextureClass::Sampled(ty.scalar()),
        multisampled: false,
    }
}

/// Makes an unblended read of bytes give the host's floats: three times each, by the nearest to 1 / 765.
fn decode(function: &mut Function, load: ExprId) {
    let Expr { kind, ty, origin } = function[load].clone();
    let times = |function: &mut Function, texel, factor| {
        let factor = function.literal(Literal::F32(factor), origin);
        function.binary(BinaryOp::Multiply, texel, factor)
    };
    let near = function.add(kind, ty.clone(), origin);
    let scaled = times(function, near, 255.0);
    let bytes = function.add(
        ExprKind::Builtin(Builtin::Round, [scaled].into_iter().collect()),
        ty.clone(),
        origin,
    );
    // As integers, so that a driver cannot merge the two factors.
    let bytes = function.add(ExprKind::Convert(bytes), ty.with_scalar(Scalar::I32), origin);
    let three = function.literal(Literal::I32(3), origin);
    let tripled = function.binary(BinaryOp::Multiply, bytes, three);
    let tripled = function.add(ExprKind::Convert(tripled), ty, origin);
    let texel = times(function, tripled, 765f32.recip());
    function[load] = function[texel].clone();
}

/// A load from the plain texture that stands in for one of a declared type.
fn plain_load(function: &mut Function, mut args: Args, declared: TextureType) -> ExprKind {
    if !declared.has_levels() {
        args.push(function.literal(Literal::I32(0), Origin::GENERATED));
    }
    let load = ExprKind::Builtin(Builtin::TextureLoad, args);
    if declared.class != TextureClass::Depth {
        return load;
    }
    ExprKind::Swizzle(function.add(load, Type::Vector(4, Scalar::F32), Origin::GENERATED), [0; 4])
}
