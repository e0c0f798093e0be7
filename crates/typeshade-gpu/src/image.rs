//! Textures and samplers on a device.

use half::f16;
use typeshade_ir::{Dimension, Scalar, TexelFormat, TextureClass, TextureType};
use typeshade_runtime::{Cancel, Filter, Sampler, Texture};
use wgpu::{TextureFormat as Format, TextureUsages as Usage};

use crate::batch::{Batch, Reading};
use crate::{Gpu, GpuError};

/// How one channel of a texel is stored.
#[derive(Clone, Copy)]
enum Channel {
    Unorm8,
    Snorm8,
    /// An integer of so many bytes, and whether it is signed.
    Integer(usize, bool),
    Float16,
    Float32,
}

/// Each format of [`TexelFormat::NAMES`], in that order.
const FORMATS: [(Format, Channel); 17] = [
    (Format::Rgba8Unorm, Channel::Unorm8),
    (Format::Rgba8Snorm, Channel::Snorm8),
    (Format::Rgba8Uint, Channel::Integer(1, false)),
    (Format::Rgba8Sint, Channel::Integer(1, true)),
    (Format::Rgba16Uint, Channel::Integer(2, false)),
    (Format::Rgba16Sint, Channel::Integer(2, true)),
    (Format::Rgba16Float, Channel::Float16),
    (Format::R32Uint, Channel::Integer(4, false)),
    (Format::R32Sint, Channel::Integer(4, true)),
    (Format::R32Float, Channel::Float32),
    (Format::Rg32Uint, Channel::Integer(4, false)),
    (Format::Rg32Sint, Channel::Integer(4, true)),
    (Format::Rg32Float, Channel::Float32),
    (Format::Rgba32Uint, Channel::Integer(4, false)),
    (Format::Rgba32Sint, Channel::Integer(4, true)),
    (Format::Rgba32Float, Channel::Float32),
    (Format::Bgra8Unorm, Channel::Unorm8),
];

pub(crate) fn storage_format(format: TexelFormat) -> Format {
    FORMATS[TexelFormat::NAMES.iter().position(|name| *name == format.name()).unwrap_or(0)].0
}

pub(crate) fn view_dimension(dimension: Dimension) -> wgpu::TextureViewDimension {
    use wgpu::TextureViewDimension::*;
    [D1, D2, D2Array, D3, Cube, CubeArray][dimension as usize]
}

/// Converts the texels of one format.
#[derive(Clone, Copy)]
struct Codec {
    channel: Channel,
    /// The bytes of a channel.
    width: usize,
    /// The lane of each channel.
    lanes: &'static [usize],
}

impl Codec {
    fn of(format: Format) -> Codec {
        let channel = FORMATS
            .iter()
            .find(|(known, _)| *known == format)
            .map_or(Channel::Float32, |(_, channel)| *channel);
        let count = usize::from(format.components());
        let order: &[usize] =
            if format == Format::Bgra8Unorm { &[2, 1, 0, 3] } else { &[0, 1, 2, 3] };
        Codec {
            channel,
            width: format.block_copy_size(None).unwrap_or(16) as usize / count,
            lanes: &order[..count],
        }
    }

    fn size(self) -> usize {
        self.width * self.lanes.len()
    }

    fn encode(self, texel: &[u32; 4], out: &mut Vec<u8>) {
        for lane in self.lanes {
            let float = f32::from_bits(texel[*lane]);
            let bits = match self.channel {
                Channel::Unorm8 => (float * 255.0).round() as u8 as u32,
                Channel::Snorm8 => (float.max(-1.0) * 127.0).round() as i8 as u32,
                Channel::Float16 => f16::from_f32(float).to_bits().into(),
                Channel::Integer(..) | Channel::Float32 => texel[*lane],
            };
            out.extend(&bits.to_le_bytes()[..self.width]);
        }
    }

    fn decode(self, bytes: &[u8]) -> [u32; 4] {
        let one = if matches!(self.channel, Channel::Integer(..)) { 1 } else { 1f32.to_bits() };
        let mut texel = [0, 0, 0, one];
        for (lane, bytes) in self.lanes.iter().zip(bytes.chunks(self.width)) {
            let bits = bytes.iter().rev().fold(0, |bits, byte| bits << 8 | u32::from(*byte));
            texel[*lane] = match self.channel {
                Channel::Unorm8 => (bits as f32 / 255.0).to_bits(),
                Channel::Snorm8 => (f32::from(bits as i8) / 127.0).max(-1.0).to_bits(),
                Channel::Float16 => f16::from_bits(bits as u16).to_f32().to_bits(),
                Channel::Integer(width, true) => {
                    ((bits << (32 - 8 * width)) as i32 >> (32 - 8 * width)) as u32
                }
                Channel::Integer(..) | Channel::Float32 => bits,
            };
        }
        texel
    }
}

/// A texture in device memory. Clones share it.
#[derive(Clone, Debug)]
pub struct Image {
    pub(crate) texture: wgpu::Texture,
    pub(crate) view: wgpu::TextureView,
}

impl Gpu {
    /// The most precise format that can be bound as a type.
    fn format_for(&self, ty: TextureType) -> Format {
        let filters = self.device().features().contains(wgpu::Features::FLOAT32_FILTERABLE);
        match (ty.class, ty.multisampled) {
            (TextureClass::Storage(format, _), _) => storage_format(format),
            (TextureClass::Depth, _) => Format::Depth32Float,
            (TextureClass::Sampled(Scalar::U32), false) => Format::Rgba32Uint,
            (TextureClass::Sampled(Scalar::I32), false) => Format::Rgba32Sint,
            (TextureClass::Sampled(Scalar::U32), true) => Format::Rgba16Uint,
            (TextureClass::Sampled(Scalar::I32), true) => Format::Rgba16Sint,
            (TextureClass::Sampled(_), false) if filters => Format::Rgba32Float,
            (TextureClass::Sampled(_), _) => Format::Rgba16Float,
        }
    }

    pub(crate) fn create_texture(
        &self,
        name: &str,
        shape: &Texture,
        dimension: Dimension,
        format: Format,
        usage: Usage,
    ) -> Result<Image, GpuError> {
        let (limits, [width, height, depth]) = (&self.0.limits, shape.size);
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
            sample_count: shape.samples,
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
        Ok(Image { view: texture.create_view(&view), texture })
    }

    /// A copy of a host texture that can be bound as a type.
    pub fn upload_texture(
        &self,
        name: &str,
        texture: &Texture,
        ty: TextureType,
    ) -> Result<Image, GpuError> {
        let format = self.format_for(ty);
        // Depths and samples cannot be copied into a texture, only drawn.
        let drawn = ty.multisampled || ty.class == TextureClass::Depth;
        let usage = match ty.class {
            _ if drawn => Usage::TEXTURE_BINDING | Usage::RENDER_ATTACHMENT,
            TextureClass::Storage(..) => Usage::STORAGE_BINDING | Usage::COPY_DST | Usage::COPY_SRC,
            _ => Usage::TEXTURE_BINDING | Usage::COPY_DST,
        };
        let upload = |batch: &mut Batch<'_>| {
            let image = self.create_texture(name, texture, ty.dimension, format, usage)?;
            if drawn {
                batch.draw_texels(&image, texture, ty);
                return Ok(image);
            }
            let codec = Codec::of(format);
            for (level, texels) in texture.levels.iter().enumerate() {
                let [width, height, depth] = texture.level_size(ty.dimension, level);
                let mut bytes = Vec::with_capacity(texels.len() * codec.size());
                texels.iter().for_each(|texel| codec.encode(texel, &mut bytes));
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

    /// Waits for all work on an image, and copies its first level to the host.
    pub fn download_texture(&self, image: &Image, texels: &mut [[u32; 4]]) -> Result<(), GpuError> {
        let (reading, _) = self.batch(|batch| batch.read_texels(image))?;
        reading.wait(&Cancel::default(), texels, |texel| texel)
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
    pub(crate) fn double_guard(&self) -> Result<&Image, GpuError> {
        if let Some(made) = self.0.double_guard.get() {
            return Ok(made);
        }
        let one = Texture { size: [1; 3], samples: 1, levels: vec![vec![[1f32.to_bits(); 4]]] };
        let ty = TextureType {
            dimension: Dimension::D2,
            class: TextureClass::Sampled(Scalar::F32),
            multisampled: false,
        };
        let image = self.upload_texture("_fp64", &one, ty)?;
        Ok(self.0.double_guard.get_or_init(|| image))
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
    pub fn read_texels(&mut self, image: &Image) -> Result<TexelReading, GpuError> {
        let (codec, extent) = (Codec::of(image.texture.format()), image.texture.size());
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
    pub fn wait<T>(
        &self,
        cancel: &Cancel,
        texels: &mut [T],
        convert: impl Fn([u32; 4]) -> T,
    ) -> Result<(), GpuError> {
        self.reading.wait(cancel, |bytes| {
            for (row, bytes) in texels.chunks_mut(self.width).zip(bytes.chunks(self.pitch)) {
                let read = row.iter_mut().zip(bytes.chunks(self.codec.size()));
                match self.codec.size() {
                    16 => read.for_each(|(texel, bytes)| {
                        *texel = convert(bytemuck::pod_read_unaligned(bytes))
                    }),
                    _ => read.for_each(|(texel, bytes)| *texel = convert(self.codec.decode(bytes))),
                }
            }
        })
    }
}
