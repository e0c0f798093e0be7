//! Textures and samplers on a device.

use std::borrow::Cow;

use typeshade_ir::{Channel, Dimension, TextureClass};
use typeshade_runtime::{Codec, Compare, Filter, Sampler, Texture, TextureFormat};
use wgpu::{TextureFormat as Format, TextureUsages as Usage};

use crate::handles::Need;
use crate::{Gpu, GpuError};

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

/// The format in which the host holds a device's texels, if it can.
pub(crate) fn host_format(format: Format) -> Option<TextureFormat> {
    let known = FORMATS.iter().position(|known| *known == format).map(|at| TextureFormat::ALL[at]);
    known.or((format == Format::Depth32Float).then_some(TextureFormat::R32Float))
}

pub(crate) fn texture_dimension(dimension: Dimension) -> wgpu::TextureDimension {
    match dimension {
        Dimension::D1 => wgpu::TextureDimension::D1,
        Dimension::D3 => wgpu::TextureDimension::D3,
        _ => wgpu::TextureDimension::D2,
    }
}

fn can_filter(gpu: &Gpu, format: TextureFormat) -> bool {
    FILTERABLE.contains(&format)
        || gpu.device().features().contains(wgpu::Features::FLOAT32_FILTERABLE)
}

/// A device decodes a normalised number in its own way, which shows unless it is blended.
fn must_widen(format: TextureFormat, need: Need) -> bool {
    !need.filtered && !need.is_decoded && is_normalised(format)
}

/// Whether a copy of a texture in its own format and shape meets a need, whatever its texels are.
pub(crate) fn suits_as_it_is(gpu: &Gpu, texture: &Texture, need: Need, holds_depths: bool) -> bool {
    let own = texture.format();
    let is_declared = need.declared.format().is_none_or(|declared| declared == own.layout());
    let fits = match need.bound.class {
        TextureClass::Depth => holds_depths,
        TextureClass::Storage(..) => true,
        TextureClass::Sampled(_) if need.filtered => can_filter(gpu, own) && !holds_depths,
        TextureClass::Sampled(_) => !must_widen(own, need),
    };
    fits && is_declared && texture.samples() == 1
}

fn is_normalised(format: TextureFormat) -> bool {
    matches!(format.layout().channel(), Channel::Unorm8 | Channel::Snorm8)
}

pub(crate) fn view_dimension(dimension: Dimension) -> wgpu::TextureViewDimension {
    use wgpu::TextureViewDimension::*;
    [D1, D2, D2Array, D3, Cube, CubeArray][dimension as usize]
}

/// The texels that shaders can see, in the shape of the type that is bound.
pub(crate) fn as_bound(texture: &Texture, Need { declared, .. }: Need) -> Cow<'_, Texture> {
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

pub(crate) fn in_format(texture: Cow<'_, Texture>, format: TextureFormat) -> Cow<'_, Texture> {
    if texture.format() == format { texture } else { Cow::Owned(texture.to_format(format)) }
}

/// A format that meets a need and holds every texel exactly. Mostly that is the texture's own.
pub(crate) fn exact_format(
    gpu: &Gpu,
    name: &str,
    texture: &Texture,
    need: Need,
) -> Result<TextureFormat, GpuError> {
    let own = texture.format();
    match need.bound.class {
        TextureClass::Sampled(_) if need.filtered && !can_filter(gpu, own) => {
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
        TextureClass::Sampled(_) if must_widen(own, need) => Ok(TextureFormat::Rgba32Float),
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
    ) -> Result<wgpu::Texture, GpuError> {
        let limits = &self.0.limits;
        let (side, layers) = match dimension {
            Dimension::D1 => (limits.max_texture_dimension_1d, 1),
            Dimension::D3 => (limits.max_texture_dimension_3d, limits.max_texture_dimension_3d),
            _ => (limits.max_texture_dimension_2d, limits.max_texture_array_layers),
        };
        GpuError::check(width.max(height), side, || format!("the longer side of `{name}`"))?;
        GpuError::check(depth, layers, || format!("the number of layers of `{name}`"))?;
        Ok(self.device().create_texture(&wgpu::TextureDescriptor {
            label: Some(name),
            size: wgpu::Extent3d { width, height, depth_or_array_layers: depth },
            mip_level_count: levels as u32,
            sample_count: 1,
            dimension: texture_dimension(dimension),
            format,
            usage,
            view_formats: &[],
            texture_binding_view_dimension: None,
        }))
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
