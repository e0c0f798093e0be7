//! Textures that outlive one job.

use std::borrow::Cow;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use typeshade_ir::{Dimension, TextureClass};
use typeshade_runtime::{Cancel, Texture};
use wgpu::TextureUsages as Usage;

use crate::disposal::Disposal;
use crate::handles::Need;
use crate::textures::{
    as_bound, device_format, exact_format, host_format, in_format, suits_as_it_is,
    texture_dimension, view_dimension,
};
use crate::{Gpu, GpuError, Unrecorded};

/// A device's copies of one host texture. Each is made when a shader first needs it in that form.
/// Clones share them.
#[derive(Clone, Debug)]
pub struct Image {
    gpu: Gpu,
    copies: Arc<Mutex<Copies>>,
}

#[derive(Debug, Default)]
struct Copies {
    /// The one in the host's format and shape, which shaders store to.
    main: Option<wgpu::Texture>,
    /// That of the main copy, unless the host has it too.
    disposal: Option<Disposal>,
    /// Whether that copy may be newer than the host's.
    is_ahead: bool,
    /// With each, the disposal of its own texture, unless it is of the main copy.
    views: Vec<(Need, wgpu::TextureView, Option<Disposal>)>,
}

impl PartialEq for Image {
    fn eq(&self, other: &Image) -> bool {
        Arc::ptr_eq(&self.copies, &other.copies)
    }
}

impl Image {
    /// No copy yet.
    pub fn new(gpu: &Gpu) -> Image {
        Image { gpu: gpu.clone(), copies: Arc::default() }
    }

    /// The host's own texture, and a blank one of its shape for the CPU to hold its texels in.
    pub fn wrap(gpu: &Gpu, main: wgpu::Texture) -> Result<(Image, Texture), GpuError> {
        let (Some(format), 1) = (host_format(main.format()), main.sample_count()) else {
            return Err(GpuError::Unfit(format!(
                "a resident texture has one sample, and is depth32float or of a format of storage textures, but this is {:?} with {}; copy or draw it to such a texture",
                main.format(),
                main.sample_count()
            )));
        };
        let size = |level| main.size().mip_level_size(level, main.dimension());
        let sizes = (0..main.mip_level_count())
            .map(size)
            .map(|it| [it.width, it.height, it.depth_or_array_layers]);
        let blank = Texture::blank(format, &Vec::from_iter(sizes));
        let copies = Copies { main: Some(main), is_ahead: true, ..Copies::default() };
        Ok((Image { gpu: gpu.clone(), copies: Arc::new(Mutex::new(copies)) }, blank))
    }

    /// The device that it is on.
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    fn lock(&self) -> MutexGuard<'_, Copies> {
        self.copies.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The main copy, which is made with these dimensions if there is none.
    pub fn main(
        &self,
        name: &str,
        texture: &Texture,
        dimension: Dimension,
    ) -> Result<wgpu::Texture, GpuError> {
        let mut copies = self.lock();
        if let Some(main) = &copies.main {
            return Ok(main.clone());
        }
        let format = device_format(texture.format());
        let mut usage =
            Usage::TEXTURE_BINDING | Usage::STORAGE_BINDING | Usage::COPY_SRC | Usage::COPY_DST;
        usage.set(
            Usage::RENDER_ATTACHMENT,
            texture_dimension(dimension) == wgpu::TextureDimension::D2,
        );
        usage &= format.guaranteed_format_features(self.gpu.device().features()).allowed_usages;
        let main = self.gpu.upload_texture(name, texture, dimension, format, usage)?;
        copies.disposal = Some(Disposal::of(&self.gpu, &main));
        Ok(copies.main.insert(main).clone())
    }

    /// Notes that the host has the main copy too, so that it outlives this.
    pub fn share(&self) {
        if let Some(disposal) = self.lock().disposal.take() {
            disposal.cancel();
        }
    }

    /// Whether both have one wgpu texture as their main copy.
    pub fn is_one_with(&self, other: &Image) -> bool {
        let own = self.lock().main.clone();
        own.is_some() && own == other.lock().main
    }

    /// Notes that the main copy may have changed.
    pub fn advance(&self) {
        let mut copies = self.lock();
        copies.is_ahead = true;
        copies.views.retain(|(.., own)| own.is_none());
    }

    /// Waits for all work on the main copy, and brings the host's texture up to date with it.
    pub fn download(&self, texture: &mut Texture) -> Result<(), GpuError> {
        let Some(main) = self.lock().main.clone() else { return Ok(()) };
        require(&main, Usage::COPY_SRC, "be read back")?;
        (0..main.mip_level_count()).try_for_each(|level| {
            self.gpu.read_texels(
                &main,
                (level, texture.format()),
                texture.level_mut(level as usize),
                &Cancel::default(),
            )
        })
    }

    /// Gives the main copy the texels of a texture of its shape.
    pub fn write(&self, texture: &Texture) -> Result<(), GpuError> {
        let Some(main) = self.lock().main.clone() else { return Ok(()) };
        let usage = if main.format().has_depth_aspect() {
            Usage::RENDER_ATTACHMENT
        } else {
            Usage::COPY_DST
        };
        require(&main, usage, "be written from the CPU")?;
        self.gpu.write_texels(&main, texture)
    }

    /// A view of a copy of `texture` that meets a need.
    pub(crate) fn view(
        &self,
        name: &str,
        texture: &Texture,
        need: Need,
    ) -> Result<wgpu::TextureView, GpuError> {
        let copies = self.lock();
        if let Some((_, view, _)) = copies.views.iter().find(|(met, ..)| *met == need) {
            return Ok(view.clone());
        }
        let (gpu, dimension, is_ahead) = (&self.gpu, need.bound.dimension, copies.is_ahead);
        let holds_depths =
            copies.main.as_ref().is_some_and(|main| main.format().has_depth_aspect());
        let has_other_shape = copies
            .main
            .as_ref()
            .is_some_and(|main| main.dimension() != texture_dimension(dimension));
        drop(copies);
        let is_main = suits_as_it_is(gpu, texture, need, holds_depths) && !has_other_shape;
        let copy = if is_main {
            self.main(name, texture, dimension)?
        } else if need.bound.is_writable() {
            return Err(GpuError::Unfit(format!(
                "`{name}` is on the GPU in another shape than {}; copy it to a texture of its own",
                need.declared
            )));
        } else {
            let mut current = Cow::Borrowed(texture);
            if is_ahead {
                self.download(current.to_mut())?;
            }
            let shaped = as_bound(&current, need);
            let format = exact_format(gpu, name, &shaped, need)?;
            let (stored, usage) = match need.bound.class {
                TextureClass::Depth => {
                    (wgpu::TextureFormat::Depth32Float, Usage::RENDER_ATTACHMENT)
                }
                _ => (device_format(format), Usage::COPY_DST),
            };
            gpu.upload_texture(
                name,
                &in_format(shaped, format),
                dimension,
                stored,
                usage | Usage::TEXTURE_BINDING,
            )?
        };
        let disposal = (!is_main).then(|| Disposal::of(gpu, &copy));
        require(
            &copy,
            if need.bound.is_writable() { Usage::STORAGE_BINDING } else { Usage::TEXTURE_BINDING },
            &format!("be bound as `{name}`"),
        )?;
        let view = copy.create_view(&wgpu::TextureViewDescriptor {
            dimension: Some(view_dimension(dimension)),
            mip_level_count: (!need.declared.has_levels()).then_some(1),
            ..Default::default()
        });
        self.lock().views.push((need, view.clone(), disposal));
        Ok(view)
    }
}

fn require(texture: &wgpu::Texture, usage: Usage, purpose: &str) -> Result<(), GpuError> {
    let lack = || {
        GpuError::Unfit(format!(
            "a texture of {:?} needs {} to {purpose}; create it with that",
            texture.format(),
            String::from_iter(usage.iter_names().map(|(name, _)| name))
        ))
    };
    texture.usage().contains(usage).then_some(()).ok_or_else(lack)
}

impl Gpu {
    fn upload_texture(
        &self,
        name: &str,
        texture: &Texture,
        dimension: Dimension,
        format: wgpu::TextureFormat,
        usage: Usage,
    ) -> Result<wgpu::Texture, GpuError> {
        let _at_once = Unrecorded::begin();
        let shape = (texture.size(), texture.level_count());
        let copy = self.guarded(|| self.create_texture(name, shape, dimension, format, usage))?;
        self.write_texels(&copy, texture).map(|()| copy)
    }
}
