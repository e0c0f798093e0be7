//! Textures that outlive one job.

use std::sync::{Arc, Mutex};

use crate::handles::Need;

/// A device's copies of one host texture. Each is made when a shader first needs it in that form.
/// Clones share them.
#[derive(Clone, Debug, Default)]
pub struct Image(pub(crate) Arc<Mutex<Vec<(Need, DeviceTexture)>>>);

#[derive(Clone, Debug)]
pub(crate) struct DeviceTexture {
    pub texture: wgpu::Texture,
    pub view: wgpu::TextureView,
}
