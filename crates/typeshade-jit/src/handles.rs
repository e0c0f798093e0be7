//! What a job's textures and samplers tell about the code that it needs.

use rustc_hash::FxHashSet;
use typeshade_ir::{Effect, ExprKind, Function, GlobalId, Module, Shape};
use typeshade_runtime::{Bindings, Resource, Sampler, TextureState};

/// The state of each texture and sampler that a function reaches. Code is made for one such.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Handles {
    textures: Vec<(GlobalId, TextureState)>,
    samplers: Vec<(GlobalId, Sampler)>,
}

/// The first binding of a global is the one that was validated.
fn first_for<T: Copy>(states: &[(GlobalId, T)], id: GlobalId) -> Option<T> {
    states.iter().find(|(bound, _)| *bound == id).map(|(_, state)| *state)
}

impl Handles {
    pub(crate) fn of(function: &Function, bindings: &Bindings<'_>) -> Handles {
        let mut handles = Handles::default();
        let is_reached = |id: GlobalId| function.signature.effects.uses.contains(id);
        for (id, resource) in bindings {
            match (resource, resource.texture()) {
                (_, Some(texture)) if is_reached(*id) => {
                    handles.textures.push((*id, texture.state()))
                }
                (Resource::Sampler(sampler), _) if is_reached(*id) => {
                    handles.samplers.push((*id, *sampler))
                }
                _ => {}
            }
        }
        handles
    }

    pub(crate) fn texture(&self, id: GlobalId) -> Option<TextureState> {
        first_for(&self.textures, id)
    }

    pub(crate) fn sampler(&self, id: GlobalId) -> Option<Sampler> {
        first_for(&self.samplers, id)
    }

    /// Whether a draw can depend on derivatives. Sampling needs them only to choose among levels.
    pub(crate) fn need_quads(&self, module: &Module, entry: &Function) -> bool {
        if !entry.signature.effects.flags.contains(Effect::DERIVATIVES) {
            return false;
        }
        let mut needed = self.textures.iter().any(|(_, state)| state.has_mips);
        let mut seen = FxHashSet::default();
        let mut pending = vec![entry];
        while !needed && let Some(function) = pending.pop() {
            function.walk_exprs(&function.body, &mut |_, expr| match &expr.kind {
                ExprKind::Builtin(builtin, _) => needed |= builtin.shape() == Shape::Derivative,
                ExprKind::Call(callee, _)
                    if callee.effects.flags.contains(Effect::DERIVATIVES)
                        && seen.insert(callee.id) =>
                {
                    pending.push(module.function(callee.id));
                }
                _ => {}
            });
        }
        needed
    }
}
