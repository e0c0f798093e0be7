//! Frees a browser's buffers and textures, for which its garbage collector may take long.

use std::sync::PoisonError;

use crate::Gpu;
use crate::pool::Dropped;

/// Has a texture destroyed once this is dropped and the job under way has been submitted.
#[derive(Debug)]
pub(crate) struct Disposal {
    gpu: Gpu,
    texture: Option<wgpu::Texture>,
}

impl Disposal {
    pub fn of(gpu: &Gpu, texture: &wgpu::Texture) -> Disposal {
        Disposal { gpu: gpu.clone(), texture: Some(texture.clone()) }
    }

    /// Leaves the texture to a host that has been given it.
    pub fn cancel(mut self) {
        self.texture = None;
    }
}

impl Drop for Disposal {
    fn drop(&mut self) {
        if let Some(texture) = self.texture.take() {
            self.gpu.destroy_later(Dropped::Texture(texture));
        }
    }
}

impl Gpu {
    /// Elsewhere than in a browser, dropping frees it.
    pub(crate) fn destroy_later(&self, dropped: Dropped) {
        if cfg!(target_family = "wasm") {
            self.0.pool.dropped.lock().unwrap_or_else(PoisonError::into_inner).push(dropped);
        }
    }

    /// In a browser, frees the buffers and textures that have been dropped. No job may be under way.
    pub fn destroy_dropped(&self) {
        // A failure loses the device, which the next call reports.
        _ = self.flush();
        for dropped in self.0.pool.dropped.lock().unwrap_or_else(PoisonError::into_inner).drain(..)
        {
            match dropped {
                Dropped::Buffer(buffer) => buffer.destroy(),
                Dropped::Texture(texture) => texture.destroy(),
            }
        }
    }
}
