//! Outputs other than WGSL: GLSL ES 3.00 from the IR, and the rest through naga.

mod error;
#[cfg(feature = "spirv")]
mod spirv;
#[cfg(feature = "naga")]
mod through_naga;

use typeshade_diagnostics::{Code, Finding, Origin};
use typeshade_glsl::{Glsl, Guards};
pub use typeshade_glsl::{SamplerUniform, Shader as GlslShader, UniformBlock};
use typeshade_ir::Function;

pub use self::error::TargetError;
use crate::product::Product;
use crate::program::Program;

impl Program {
    /// The names of the vertex, fragment and compute entries.
    pub fn entry_names(&self) -> impl Iterator<Item = &str> {
        let module = self.module();
        let exports = module.exports.iter();
        exports.filter(|(_, id)| module.function(**id).entry().is_some()).map(|(name, _)| &**name)
    }

    /// Checks that a shader of the whole program would hold something of use.
    ///
    /// # Errors
    ///
    /// If it exports only kernel functions, which no such shader holds (Rule 8.23), or has no code.
    pub fn require_shader_code(&self) -> Result<(), TargetError> {
        let module = self.module();
        let exports = || module.exports.values().map(|id| module.function(*id));
        let (origin, message, remedy) = match exports().next() {
            Some(first) if exports().all(|function| function.is_kernel()) => (
                first.origin,
                "only kernel functions are exported, and a shader of the whole program holds none",
                "build the target `kernels` for each loop's WGSL, or `rust` for bindings; or run it",
            ),
            None if self.wgsl().trim().is_empty() => (
                Origin::GENERATED,
                "the program has no code to emit",
                "export a function that is not generic, or an entry",
            ),
            _ => return Ok(()),
        };
        let finding = Finding::error(Code::NothingToEmit, origin, message, remedy);
        Err(TargetError::Unsupported(Box::new(module.sources.diagnostic(&finding))))
    }

    fn entry_named(&self, name: &str) -> Result<&Function, TargetError> {
        let module = self.module();
        let function = module.exports.get(name).map(|id| &**module.function(*id));
        function.filter(|function| function.entry().is_some()).ok_or_else(|| {
            let entries = self.entry_names().map(str::to_owned).collect();
            TargetError::UnknownEntry { name: name.into(), entries }
        })
    }

    /// One vertex or fragment entry as GLSL ES 3.00, for WebGL2.
    ///
    /// # Errors
    ///
    /// If there is no such entry, or it needs something that GLSL lacks (Rule 10.3).
    pub fn glsl(&self, entry: &str) -> Result<GlslShader, TargetError> {
        let id = self.entry_named(entry)?.id();
        let guards =
            if self.options().infers_core_types() { Guards::Unproved } else { Guards::All };
        let shader = self.0.recall.make(Product::Glsl, |session| {
            let glsl = self.0.glsl.get_or_init(|| {
                let desugared = self.0.desugared.summarised.clone();
                session.renew_glsl(|earlier, session| {
                    Glsl::after(earlier, desugared, self.options().lowering().exact, session)
                })
            });
            glsl.entry(id, guards, session)
        });
        shader.map_err(|finding| {
            TargetError::Unsupported(Box::new(self.module().sources.diagnostic(&finding)))
        })
    }
}
