//! Hands WGSL to wgpu.

use typeshade_passes::device::Shader;

use crate::Gpu;

fn descriptor(wgsl: &str) -> wgpu::ShaderModuleDescriptor<'_> {
    // A browser compiles the text itself.
    let text =
        if cfg!(target_family = "wasm") { wgsl.into() } else { typeshade_wgsl::for_naga(wgsl) };
    wgpu::ShaderModuleDescriptor { label: None, source: wgpu::ShaderSource::Wgsl(text) }
}

impl Gpu {
    pub(crate) fn shader_module(&self, wgsl: &str) -> wgpu::ShaderModule {
        self.device().create_shader_module(descriptor(wgsl))
    }

    /// Compiles a shader without those of wgpu's checks that it does not need.
    pub(crate) fn trusted_module(&self, shader: &mut Shader) -> wgpu::ShaderModule {
        shader.bound_loops();
        let wgsl = typeshade_wgsl::module(&shader.module).text;
        let checks = wgpu::ShaderRuntimeChecks {
            force_loop_bounding: self.needs_loop_counters(),
            bounds_checks: !(shader.indexes_only_storage
                && self.0.checks_indices
                && self.has_robust_buffers()),
            ..wgpu::ShaderRuntimeChecks::checked()
        };
        #[expect(unsafe_code, reason = "wgpu's checks keep a driver from unrolling loops")]
        // SAFETY: `bound_loops` has just made every loop end. Bounds checks go only where each index
        // that an author works out is into a storage buffer, which the device keeps within that
        // buffer's own memory. Our own checks then make a trap of whatever it read or wrote.
        unsafe {
            self.device().create_shader_module_trusted(descriptor(&wgsl), checks)
        }
    }
}
