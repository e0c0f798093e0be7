//! Textures and samplers on a device.

use std::borrow::Cow;
use std::sync::PoisonError;

use typeshade_ir::{Channel, Dimension, TexelFormat, TextureClass, TextureType};
use typeshade_runtime::{Cancel, Codec, Filter, Sampler, Texture, TextureFormat};
use wgpu::{TextureFormat as Format, TextureUsages as Usage};

use crate::batch::{Batch, Reading};
use crate::handles::Need;
use crate::image::DeviceTexture;
use crate::{Gpu, GpuError, Image};

/// Each format of [`TextureFormat::ALL`], in that order.
const FORMATS: [Format; TextureFormat::ALL.len()] = [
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
const FILTERABLE: [TextureFormat; 4] = [
    TextureFormat::Rgba16Float,
    TextureFormat::Rgba8Unorm,
    TextureFormat::Rgba8Snorm,
    TextureFormat::Bgra8Unorm,
];

pub(crate) fn storage_format(format: TexelFormat) -> Format {
    FORMATS[TextureFormat::from(format) as usize]
}

fn host_format(format: Format) -> TextureFormat {
    let position = FORMATS.iter().position(|known| *known == format);
    TextureFormat::ALL[position.expect("texels are only copied in the formats of storage textures")]
}

fn is_normalised(format: TextureFormat) -> bool {
    matches!(format.layout().channel(), Channel::Unorm8 | Channel::Snorm8)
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
        // Where the texture's own format can be filtered, one copy serves both uses.
        let filters_all = gpu.device().features().contains(wgpu::Features::FLOAT32_FILTERABLE);
        let is_shared = filters_all && !is_normalised(texture.format());
        let need = Need { filtered: need.filtered && !is_shared, ..need };
        let mut copies = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, copy)) = copies.iter().find(|(met, _)| *met == need) {
            return Ok(copy.view.clone());
        }
        let texture = as_bound(texture, need);
        let format = exact_format(name, &texture, need)?;
        let copy = gpu.upload_texture(name, &in_format(texture, format), need.bound)?;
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
    let [width, height, depth] = texture.size();
    let samples = texture.samples();
    let mut bound = Cow::Borrowed(texture);
    if samples > 1 || texture.level_count() > 1 {
        let texels = texture.level(0).chunks(Codec::of(texture.format()).size());
        let layer = |first| texels.clone().skip(first).step_by(samples as usize).flatten();
        let layers: Vec<u8> = (0..samples as usize).flat_map(layer).copied().collect();
        bound =
            Cow::Owned(Texture::new(texture.format(), [width, height, depth * samples], &layers));
    }
    in_format(bound, declared.format().map_or(texture.format(), TextureFormat::from))
}

fn in_format(texture: Cow<'_, Texture>, format: TextureFormat) -> Cow<'_, Texture> {
    if texture.format() == format { texture } else { Cow::Owned(texture.to_format(format)) }
}

/// A format that meets a need and holds every texel exactly. Mostly that is the texture's own.
fn exact_format(name: &str, texture: &Texture, need: Need) -> Result<TextureFormat, GpuError> {
    let own = texture.format();
    match need.bound.class {
        TextureClass::Sampled(_) if need.filtered && !FILTERABLE.contains(&own) => {
            let holds_all = |format: &TextureFormat| {
                let narrowed = texture.to_format(*format);
                (0..texture.level_count())
                    .all(|level| narrowed.texels(level).eq(texture.texels(level)))
            };
            FILTERABLE.into_iter().find(holds_all).ok_or_else(|| {
                GpuError::Refused(format!(
                    "it cannot filter 32-bit floats, and neither 16-bit floats nor 8 bits hold the \
                     texels of `{name}`; round them, use a nearest sampler or `textureLoad`, request \
                     the feature `FLOAT32_FILTERABLE`, or use the `cpu` tier"
                ))
            })
        }
        // A device decodes a normalised number in its own way, which shows unless it is blended.
        TextureClass::Sampled(_) if !need.filtered && !need.is_decoded && is_normalised(own) => {
            Ok(TextureFormat::Rgba32Float)
        }
        TextureClass::Sampled(_) | TextureClass::Storage(..) => Ok(own),
        TextureClass::Depth => {
            let texels = (0..texture.level_count()).flat_map(|level| texture.texels(level));
            let mut depths = texels.map(|texel| f32::from_bits(texel[0]));
            match depths.find(|depth| !(0.0..=1.0).contains(depth)) {
                None => Ok(TextureFormat::R32Float),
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
        ([width, height, depth], levels): ([u32; 3], usize),
        dimension: Dimension,
        format: Format,
        usage: Usage,
    ) -> Result<DeviceTexture, GpuError> {
        let limits = &self.0.limits;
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
            mip_level_count: levels as u32,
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
        ty: TextureType,
    ) -> Result<DeviceTexture, GpuError> {
        let format = match ty.class {
            TextureClass::Depth => Format::Depth32Float,
            _ => FORMATS[texture.format() as usize],
        };
        let shape = (texture.size(), texture.level_count());
        let usage = match ty.class {
            TextureClass::Depth => Usage::TEXTURE_BINDING | Usage::RENDER_ATTACHMENT,
            TextureClass::Storage(..) => Usage::STORAGE_BINDING | Usage::COPY_DST | Usage::COPY_SRC,
            TextureClass::Sampled(_) => Usage::TEXTURE_BINDING | Usage::COPY_DST,
        };
        let upload = |batch: &mut Batch<'_>| {
            let image = self.create_texture(name, shape, ty.dimension, format, usage)?;
            // Depths cannot be copied into a texture, only drawn.
            if ty.class == TextureClass::Depth {
                batch.draw_depths(&image, texture, ty.dimension);
                return Ok(image);
            }
            let codec = Codec::of(texture.format());
            for level in 0..texture.level_count() {
                let [width, height, depth] = texture.level_size(ty.dimension, level);
                let row = width as usize * codec.size();
                let pitch = row.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT as usize);
                let from = batch.stage(texture.level(level).chunks(row), pitch)?;
                let layout = wgpu::TexelCopyBufferLayout {
                    offset: 0,
                    bytes_per_row: Some(pitch as u32),
                    rows_per_image: Some(height),
                };
                batch.encoder().copy_buffer_to_texture(
                    wgpu::TexelCopyBufferInfo { buffer: &from.buffer, layout },
                    wgpu::TexelCopyTextureInfo {
                        mip_level: level as u32,
                        ..image.texture.as_image_copy()
                    },
                    wgpu::Extent3d { width, height, depth_or_array_layers: depth },
                );
            }
            Ok(image)
        };
        Ok(self.batch(upload)?.0)
    }

    /// Waits for all work on an image, and copies what shaders stored to the host.
    pub fn download_texture(&self, image: &Image, texture: &mut Texture) -> Result<(), GpuError> {
        let Some(written) = image.written() else { return Ok(()) };
        let (reading, _) = self.batch(|batch| batch.read_texels(&written))?;
        texture.convert_to(host_format(written.texture.format()));
        let rows = texture.bytes_mut().chunks_exact_mut(reading.width * reading.codec.size());
        reading.wait_for_rows(&Cancel::default(), rows, <[u8]>::copy_from_slice)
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
        let codec = Codec::of(host_format(image.texture.format()));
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
    /// Gives the lanes of each texel.
    pub fn wait(&self, cancel: &Cancel, texels: &mut [[u32; 4]]) -> Result<(), GpuError> {
        self.wait_for_rows(cancel, texels.chunks_mut(self.width), |row, bytes| {
            let read = row.iter_mut().zip(bytes.chunks(self.codec.size()));
            read.for_each(|(texel, bytes)| *texel = self.codec.decode(bytes));
        })
    }

    /// Fills each of the host's rows from the bytes of the device's.
    fn wait_for_rows<Row>(
        &self,
        cancel: &Cancel,
        rows: impl Iterator<Item = Row>,
        fill: impl Fn(Row, &[u8]),
    ) -> Result<(), GpuError> {
        let row_size = self.width * self.codec.size();
        self.reading.wait(cancel, |bytes| {
            rows.zip(bytes.chunks(self.pitch))
                .for_each(|(row, bytes)| fill(row, &bytes[..row_size]));
        })
    }
}
