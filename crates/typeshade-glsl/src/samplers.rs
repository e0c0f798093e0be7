//! GLSL has one uniform for a texture together with its sampler.

use std::sync::Arc;

use typeshade_emit::Names;
use typeshade_ir::*;

/// A texture, and the sampler that reads it if any does.
pub(crate) type Pair = (GlobalId, Option<GlobalId>);

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Merged {
    pub name: String,
    pub texture: Arc<Global>,
    pub sampler: Option<Arc<Global>>,
}

impl Merged {
    pub fn compares(&self) -> bool {
        self.sampler
            .as_ref()
            .is_some_and(|sampler| sampler.ty == Type::Sampler { comparison: true })
    }

    /// The name of the uniform that takes its number of mip levels.
    pub fn level_count(&self) -> String {
        format!("_levels_{}", self.name.trim_start_matches('_'))
    }

    /// Its type, such as `usampler2DArray`.
    pub fn type_name(&self) -> String {
        let Type::Texture(texture) = self.texture.ty else { return String::new() };
        let shape = match texture.dimension {
            Dimension::D2Array => "2DArray",
            Dimension::D3 => "3D",
            Dimension::Cube => "Cube",
            _ => "2D",
        };
        let prefix = crate::spelling::prefix(texture.scalar());
        format!("{prefix}sampler{shape}{}", if self.compares() { "Shadow" } else { "" })
    }
}

/// The merged uniforms of a whole module, so that both stages agree on their names.
#[derive(Debug, Default)]
pub(crate) struct Samplers(OrderedMap<Pair, Merged>);

/// Text refers to them by position, so their order counts.
impl PartialEq for Samplers {
    fn eq(&self, other: &Samplers) -> bool {
        self.0.values().eq(other.0.values())
    }
}

type Handles<'a> = (&'a Arc<Global>, Option<&'a Arc<Global>>);

impl Samplers {
    /// The first uniform of each texture has the texture's name.
    pub fn new<'a>(functions: impl Iterator<Item = &'a Function>, names: &Names) -> Samplers {
        let mut samplers = Samplers::default();
        let mut calls = Vec::new();
        for function in functions {
            calls.extend(function.exprs.values().filter_map(|expr| match &expr.kind {
                ExprKind::Builtin(builtin, args) => Some((*builtin, function.handles(args)?)),
                _ => None,
            }));
        }
        // A call without a sampler shares the uniform of one that has.
        calls.sort_by_key(|(_, (_, sampler))| sampler.is_none());
        for (builtin, (texture, sampler)) in calls {
            if samplers.find(builtin, (texture, sampler)).is_none() {
                let own = names.global(texture);
                let name = match samplers.0.keys().filter(|(id, _)| *id == texture.id).count() {
                    0 => own.to_string(),
                    others => format!("_sampler{others}_{own}"),
                };
                let merged = Merged { name, texture: texture.clone(), sampler: sampler.cloned() };
                samplers.0.insert((texture.id, sampler.map(|sampler| sampler.id)), merged);
            }
        }
        samplers
    }

    fn find(&self, builtin: Builtin, (texture, sampler): Handles<'_>) -> Option<usize> {
        if let Some(sampler) = sampler {
            return self.0.get_index_of(&(texture.id, Some(sampler.id)));
        }
        let loads = builtin == Builtin::TextureLoad;
        self.0
            .values()
            .position(|each| each.texture.id == texture.id && !(loads && each.compares()))
    }

    /// The number of the uniform that a texture builtin reads.
    pub fn of_call(&self, function: &Function, builtin: Builtin, args: &[ExprId]) -> Option<usize> {
        self.find(builtin, function.handles(args)?)
    }

    pub fn get(&self, number: usize) -> &Merged {
        &self.0[number]
    }
}
