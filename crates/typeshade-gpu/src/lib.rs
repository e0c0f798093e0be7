//! The GPU tier of TypeShade: runs functions, kernel loops and entries through wgpu.
//!
//! A [`Gpu`] is a device. [`Buffer`] and [`Image`] are data on it, and [`Shaders`] holds the pipelines
//! of one module. Which loops run here, and when data moves, is for the caller to decide.

mod batch;
mod buffer;
mod device;
mod disposal;
mod draw;
mod error;
mod handles;
mod image;
mod iterate;
mod layout;
mod modules;
mod pending;
mod pipeline;
mod pool;
mod queue;
mod recording;
mod remote;
mod render_state;
mod repack;
mod routines;
mod scan;
mod screen;
mod shaders;
mod sort;
mod texels;
mod textures;
mod transfer;
#[cfg_attr(target_family = "wasm", path = "waiting_in_browser.rs")]
mod waiting;

pub use buffer::{Buffer, usage_names};
pub use device::{Adapter, Gpu, swiftshader_manifest};
pub use error::GpuError;
pub use image::Image;
pub use iterate::Iterations;
pub use pending::Pending;
pub use pipeline::{Bindings, Resource};
pub use queue::Submitter;
pub use recording::Unrecorded;
pub use remote::{Patches, Remote};
pub use screen::Screen;
pub use shaders::{Answer, Shaders};
pub use transfer::Download;
pub use typeshade_passes::device::Doubles;
#[cfg(target_family = "wasm")]
pub use waiting::pause_with;
pub use wgpu;
