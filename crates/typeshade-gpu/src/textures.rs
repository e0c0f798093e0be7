//! Textures and samplers on a device.

use std::borrow::Cow;
use std::sync::PoisonError;

use typeshade_ir::{Dimension, Scalar, TexelFormat, TextureClass};
use typeshade_runtime::{Cancel, Codec, Filter, Sampler, Texture};
use wgpu::{TextureFormat as Format, TextureUsages as Usage};

use crate::batch::{Batch, Reading};
use crate::handles::Need;
use crate::image::DeviceTexture;
use crate::{Gpu, GpuError, Image};

/// Each format of [`TexelFormat::NAMES`], in that order.
const FORMATS: [Format; TexelFormat::NAMES.len()] = [
    Format::Rgba8Unorm,
    Format::Rgba8Snorm,
    Format::Rgba8Uint,
    Format::Rgba8Sint,
    Format::Rgba16Uint,
    Format::Rgba16Sint,
    Format::Rgba16Float,
    Format::R32Uint,
    Format::R32Sint,
    Format::R32Float,
    Format::Rg32Uint,
    Format::Rg32Sint,
    Format::Rg32Float,
    Format::Rgba32Uint,
    Format::Rgba32Sint,
    Format::Rgba32Float,
    Format::Bgra8Unorm,
];

/// The formats that every device filters.
const FILTERABLE: [Format; 3] = [Format::Rgba16Float, Format::Rgba8Unorm, Format::Rgba8Snorm];

pub(crate) fn storage_format(format: TexelFormat) -> Format {
    FORMATS[TexelFormat::NAMES.iter().position(|name| *name == format.name()).unwrap_or(0)]
}

fn codec_of(format: Format) -> Codec {
    let position = FORMATS.iter().position(|known| *known == format);
    let named = position.and_then(|at| TexelFormat::named(TexelFormat::NAMES[at]));
    Codec::of(named.expect("texels are only copied in the formats of storage textures"))
}

pub(crate) fn view_dimension(dimension: Dimension) -> wgpu::TextureViewDimension {
    use wgpu::TextureViewDimension::*;
    [D1, D2, D2Array, D3, Cube, CubeArray][dimension as usize]
}

impl Image {
    /// The copy of `texture` that meets a need.
    pub(crate) fn view(
        &self,
        gpu: &Gpu,
        name: &str,
        texture: &Texture,
        need: Need,
    ) -> Result<wgpu::TextureView, GpuError> {
        // Where the widest format can be filtered, one copy serves both uses.
        let filters_all = gpu.device().features().contains(wgpu::Features::FLOAT32_FILTERABLE);
        let need = Need { filtered: need.filtered && !filters_all, ..need };
        let mut copies = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, copy)) = copies.iter().find(|(met, _)| *met == need) {
            return Ok(copy.view.clone());
        }
        let copy = gpu.upload_texture(name, &as_bound(texture, need), need)?;
        copies.push((need, copy.clone()));
        Ok(copy.view)
    }

    /// The copy that shaders store to, if there is one.
    fn written(&self) -> Option<DeviceTexture> {
        let copies = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        copies.iter().find(|(need, _)| need.bound.is_writable()).map(|(_, copy)| copy.clone())
    }
}

/// The texels that shaders can see, in the shape of the type that is bound.
fn as_bound(texture: &Texture, Need { declared, .. }: Need) -> Cow<'_, Texture> {
    if declared.has_levels() {
        return Cow::Borrowed(texture);
    }
    let [width, height, depth] = texture.size;
    let samples = texture.samples as usize;
    let layers = (0..samples).flat_map(|first| texture.levels[0][first..].iter().step_by(samples));
    let mut bound = Texture {
        size: [width, height, depth * texture.samples],
        samples: 1,
        levels: vec![layers.copied().collect()],
    };
    declared.format().into_iter().for_each(|format| bound.convert_to(format));
    Cow::Owned(bound)
}

/// A format that meets a need and holds every texel exactly.
fn exact_format(name: &str, texture: &Texture, need: Need) -> Result<Format, GpuError> {
    let texels = || texture.levels.iter().flatten();
    match need.bound.class {
        TextureClass::Storage(format, _) => Ok(storage_format(format)),
        TextureClass::Sampled(Scalar::U32) => Ok(Format::Rgba32Uint),
        TextureClass::Sampled(Scalar::I32) => Ok(Format::Rgba32Sint),
        TextureClass::Sampled(_) if !need.filtered => Ok(Format::Rgba32Float),
        TextureClass::Sampled(_) => {
            let holds_all = |format: &Format| {
                let codec = codec_of(*format);
                texels().all(|texel| codec.convert(*texel) == *texel)
            };
            FILTERABLE.into_iter().find(holds_all).ok_or_else(|| {
                GpuError::Refused(format!(
                    "it cannot filter 32-bit floats, and neither 16-bit floats nor 8 bits hold the \
                     texels of `{name}`; round them, use a nearest sampler or `textureLoad`, request \
                     the feature `FLOAT32_FILTERABLE`, or use the `cpu` tier"
                ))
            })
        }
        TextureClass::Depth => {
            let mut depths = texels().map(|texel| f32::from_bits(texel[0]));
            match depths.find(|depth| !(0.0..=1.0).contains(depth)) {
                None => Ok(Format::Depth32Float),
                Some(depth) => Err(GpuError::Refused(format!(
                    "a depth that a sampler reads lies from 0 to 1, but `{name}` holds {depth}; \
                     scale the depths, or use the `cpu` tier"
                ))),
            }
        }
    }
}

impl Gpu {
    pub(crate) fn create_texture(
        &self,
        name: &str,
        shape: &Texture,
        dimension: Dimension,
        format: Format,
        usage: Usage,
    ) -> Result<DeviceTexture, GpuError> {
        let limits = &self.0.limits;
        let [width, height, depth] = shape.size;
        let (kind, side, layers) = match dimension {
            Dimension::D1 => (wgpu::TextureDimension::D1, limits.max_texture_dimension_1d, 1),
            Dimension::D3 => (
                wgpu::TextureDimension::D3,
                limits.max_texture_dimension_3d,
                limits.max_texture_dimension_3d,
            ),
            _ => (
                wgpu::TextureDimension::D2,
                limits.max_texture_dimension_2d,
                limits.max_texture_array_layers,
            ),
        };
        GpuError::check(width.max(height), side, || format!("the longer side of `{name}`"))?;
        GpuError::check(depth, layers, || format!("the number of layers of `{name}`"))?;
        let texture = self.device().create_texture(&wgpu::TextureDescriptor {
            label: Some(name),
            size: wgpu::Extent3d { width, height, depth_or_array_layers: depth },
            mip_level_count: shape.levels.len().max(1) as u32,
            sample_count: 1,
            dimension: kind,
            format,
            usage,
            view_formats: &[],
            texture_binding_view_dimension: None,
        });
        let view = wgpu::TextureViewDescriptor {
            dimension: Some(view_dimension(dimension)),
            ..Default::default()
        };
        Ok(DeviceTexture { view: texture.create_view(&view), texture })
    }

    fn upload_texture(
        &self,
        name: &str,
        texture: &Texture,
        need: Need,
    ) -> Result<DeviceTexture, GpuError> {
        let ty = need.bound;
        let format = exact_format(name, texture, need)?;
        let usage = match ty.class {
            TextureClass::Depth => Usage::TEXTURE_BINDING | Usage::RENDER_ATTACHMENT,
            TextureClass::Storage(..) => Usage::STORAGE_BINDING | Usage::COPY_DST | Usage::COPY_SRC,
            TextureClass::Sampled(_) => Usage::TEXTURE_BINDING | Usage::COPY_DST,
        };
        let upload = |batch: &mut Batch<'_>| {
            let image = self.create_texture(name, texture, ty.dimension, format, usage)?;
            // Depths cannot be copied into a texture, only drawn.
            if ty.class == TextureClass::Depth {
                batch.draw_depths(&image, texture, ty.dimension);
                return Ok(image);
            }
            let codec = codec_of(format);
            for (level, texels) in texture.levels.iter().enumerate() {
                let [width, height, depth] = texture.level_size(ty.dimension, level);
                let mut bytes = Vec::with_capacity(texels.len() * codec.size());
                texels.iter().for_each(|texel| codec.encode(*texel, &mut bytes));
                self.queue().write_texture(
                    wgpu::TexelCopyTextureInfo {
                        mip_level: level as u32,
                        ..image.texture.as_image_copy()
                    },
                    &bytes,
                    wgpu::TexelCopyBufferLayout {
                        offset: 0,
                        bytes_per_row: Some(width * codec.size() as u32),
                        rows_per_image: Some(height),
                    },
                    wgpu::Extent3d { width, height, depth_or_array_layers: depth },
                );
            }
            Ok(image)
        };
        Ok(self.batch(upload)?.0)
    }

    /// Waits for all work on an image, and copies what shaders stored to the host.
    pub fn download_texture(&self, image: &Image, texels: &mut [[u32; 4]]) -> Result<(), GpuError> {
        let Some(written) = image.written() else { return Ok(()) };
        let (reading, _) = self.batch(|batch| batch.read_texels(&written))?;
        reading.wait(&Cancel::default(), texels)
    }

    pub(crate) fn sampler(&self, sampler: Sampler, comparison: bool) -> wgpu::Sampler {
        use wgpu::{AddressMode::*, CompareFunction::*};
        let address = [ClampToEdge, Repeat, MirrorRepeat][sampler.address as usize];
        let compare = [Never, Less, Equal, LessEqual, Greater, NotEqual, GreaterEqual, Always]
            [sampler.compare as usize];
        let (filter, mipmap_filter) = match sampler.filter {
            Filter::Nearest => (wgpu::FilterMode::Nearest, wgpu::MipmapFilterMode::Nearest),
            Filter::Linear => (wgpu::FilterMode::Linear, wgpu::MipmapFilterMode::Linear),
        };
        self.device().create_sampler(&wgpu::SamplerDescriptor {
            address_mode_u: address,
            address_mode_v: address,
            address_mode_w: address,
            mag_filter: filter,
            min_filter: filter,
            mipmap_filter,
            compare: comparison.then_some(compare),
            ..Default::default()
        })
    }

    /// The texture that keeps a driver from simplifying emulated doubles (Rule 4.4).
    pub(crate) fn double_guard(&self, need: Need) -> Result<wgpu::TextureView, GpuError> {
        let one = Texture { size: [1; 3], samples: 1, levels: vec![vec![[1f32.to_bits(); 4]]] };
        self.0.double_guard.view(self, "_fp64", &one, need)
    }
}

/// Texels on their way to the host.
pub(crate) struct TexelReading {
    reading: Reading,
    codec: Codec,
    width: usize,
    /// The bytes from one row to the next.
    pitch: usize,
}

impl Batch<'_> {
    pub fn read_texels(&mut self, image: &DeviceTexture) -> Result<TexelReading, GpuError> {
        let codec = codec_of(image.texture.format());
        let extent = image.texture.size();
        let pitch = (extent.width * codec.size() as u32)
            .next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let size =
            u64::from(pitch) * u64::from(extent.height) * u64::from(extent.depth_or_array_layers);
        GpuError::check(size, self.gpu.0.limits.max_buffer_size, || {
            "the size of the picture in bytes".to_owned()
        })?;
        let layout = wgpu::TexelCopyBufferLayout {
            offset: 0,
            bytes_per_row: Some(pitch),
            rows_per_image: Some(extent.height),
        };
        let reading = self.read_with(size, |encoder, buffer| {
            encoder.copy_texture_to_buffer(
                image.texture.as_image_copy(),
                wgpu::TexelCopyBufferInfo { buffer, layout },
                extent,
            );
        });
        Ok(TexelReading { reading, codec, width: extent.width as usize, pitch: pitch as usize })
    }
}

impl TexelReading {
    pub fn wait(&self, cancel: &Cancel, texels: &mut [[u32; 4]]) -> Result<(), GpuError> {
        self.reading.wait(cancel, |bytes| {
            for (row, bytes) in texels.chunks_mut(self.width).zip(bytes.chunks(self.pitch)) {
                let read = row.iter_mut().zip(bytes.chunks(self.codec.size()));
                read.for_each(|(texel, bytes)| *texel = self.codec.decode(bytes));
            }
        })
    }
}
