//! Executable memory.

use std::sync::Mutex;

use cranelift_jit::JITModule;

/// Frees the code when it is dropped. The lock only makes it shareable.
pub(crate) struct CodeMemory(Mutex<Option<JITModule>>);

impl Drop for CodeMemory {
    fn drop(&mut self) {
        if let Ok(Some(module)) = self.0.get_mut().map(Option::take) {
            // SAFETY: the code is only called through the `Compiled` or `Fast` that owns this.
            unsafe { module.free_memory() };
        }
    }
}

impl CodeMemory {
    pub fn new(module: JITModule) -> CodeMemory {
        CodeMemory(Mutex::new(Some(module)))
    }

    pub fn module(&mut self) -> &mut JITModule {
        let Ok(Some(module)) = self.0.get_mut() else { unreachable!("only dropping takes it") };
        module
    }
}
