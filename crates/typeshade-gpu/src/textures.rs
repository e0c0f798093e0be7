//! Textures and samplers on a device.

use std::borrow::Cow;
use std::sync::PoisonError;

use typeshade_ir::{Channel, Dimension, TextureClass, TextureType};
use typeshade_runtime::{Cancel, Codec, Compare, Filter, Sampler, Texture, TextureFormat};
use wgpu::{TextureFormat as Format, TextureUsages as Usage};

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

pub(crate) fn device_format(format: TextureFormat) -> Format {
    FORMATS[format as usize]
}

pub(crate) fn compare_function(compare: Compare) -> wgpu::CompareFunction {
    use wgpu::CompareFunction::*;
    [Never, Less, Equal, LessEqual, Greater, NotEqual, GreaterEqual, Always][compare as usize]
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
            _ => device_format(texture.format()),
        };
        let shape = (texture.size(), texture.level_count());
        let usage = match ty.class {
            TextureClass::Depth => Usage::TEXTURE_BINDING | Usage::RENDER_ATTACHMENT,
            TextureClass::Storage(..) => Usage::STORAGE_BINDING | Usage::COPY_DST | Usage::COPY_SRC,
            TextureClass::Sampled(_) => Usage::TEXTURE_BINDING | Usage::COPY_DST,
        };
        let image =
            self.guarded(|| self.create_texture(name, shape, ty.dimension, format, usage))?;
        self.write_texels(&image.texture, texture).map(|()| image)
    }

    /// Waits for all work on an image, and copies what shaders stored to the host.
    pub fn download_texture(&self, image: &Image, texture: &mut Texture) -> Result<(), GpuError> {
        let Some(written) = image.written() else { return Ok(()) };
        let format = host_format(written.texture.format());
        texture.convert_to(format);
        self.read_texels(&written.texture, (0, format), texture.level_mut(0), &Cancel::default())
    }

    pub(crate) fn sampler(&self, sampler: Sampler, comparison: bool) -> wgpu::Sampler {
        use wgpu::AddressMode::*;
        let address = [ClampToEdge, Repeat, MirrorRepeat][sampler.address as usize];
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
            compare: comparison.then_some(compare_function(sampler.compare)),
            ..Default::default()
        })
    }
}
