//! The operands that each texture builtin takes for each type of texture.

use smallvec::SmallVec;

use crate::{Builtin, Dimension, Scalar, TexelAccess, TextureClass, TextureType, Type};

/// What an operand of a texture builtin is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TextureOperand {
    /// The constant channel of a gather.
    Component,
    /// The texture.
    Texture,
    /// The sampler.
    Sampler,
    /// A float coordinate to sample at.
    Coordinates,
    /// An integer coordinate to load or store at.
    Texel,
    /// The integer layer.
    Layer,
    /// The integer mip level.
    Mip,
    /// The integer sample of a multisampled texel.
    Sample,
    /// The float level to sample at.
    Level,
    /// The float added to the implicit level.
    Bias,
    /// The coordinate's change along x.
    GradientX,
    /// The coordinate's change along y.
    GradientY,
    /// The float depth to compare with.
    Reference,
    /// The constant texels that are added to a coordinate before it wraps.
    Offset,
    /// The texel to store.
    Value,
}

impl TextureOperand {
    /// The values that a lane of an offset may have.
    pub const OFFSETS: std::ops::RangeInclusive<i64> = -8..=7;

    /// Whether a call of a builtin may leave it out. Only a last operand can be.
    pub fn is_optional(self, builtin: Builtin) -> bool {
        self == TextureOperand::Offset
            || self == TextureOperand::Mip && builtin == Builtin::TextureDimensions
    }
}

impl TextureType {
    /// Whether an operand of a builtin on this texture may have a type.
    pub fn takes(self, role: TextureOperand, ty: &Type) -> bool {
        use TextureOperand::*;
        let width = self.dimension.coordinates();
        let is_integer =
            |count| ty.lanes().is_some_and(|(lanes, lane)| lanes == count && lane.is_integer());
        match role {
            Texture => *ty == Type::Texture(self),
            Sampler => matches!(ty, Type::Sampler { .. }),
            Value => *ty == Type::Vector(4, self.scalar()),
            Coordinates | GradientX | GradientY => *ty == Type::with_lanes(width, Scalar::F32),
            Level | Bias | Reference => *ty == Type::F32,
            Texel => is_integer(width),
            Offset => *ty == Type::with_lanes(width, Scalar::I32),
            Component | Layer | Mip | Sample => is_integer(1),
        }
    }

    /// The operands and result of a builtin on this texture, or `None` if the two do not go
    /// together. The last operand may be [optional](TextureOperand::is_optional).
    pub fn signature(self, builtin: Builtin) -> Option<(SmallVec<[TextureOperand; 8]>, Type)> {
        use Builtin::*;
        use TextureOperand::*;
        let depth = self.class == TextureClass::Depth;
        let mipped = self.has_levels();
        let filtered = mipped && self.scalar() == Scalar::F32;
        let flat = self.dimension != Dimension::D1;
        let gathered = mipped && flat && self.dimension != Dimension::D3;
        let four = Type::Vector(4, self.scalar());
        let texel = if depth { Type::F32 } else { four.clone() };
        let sampling = &[Texture, Sampler, Coordinates, Layer][..];
        let fetching = &[Texture, Texel, Layer][..];
        let write_only = matches!(self.class, TextureClass::Storage(_, TexelAccess::Write));
        let loadable = !self.dimension.is_cube() && !write_only;
        let (allowed, head, tail, result): (bool, _, &[_], _) = match builtin {
            TextureSample => (filtered, sampling, &[], texel),
            TextureSampleLevel => {
                (filtered, sampling, if depth { &[Mip] } else { &[Level] }, texel)
            }
            TextureSampleBias => (filtered && !depth && flat, sampling, &[Bias], texel),
            TextureSampleGrad => {
                (filtered && !depth && flat, sampling, &[GradientX, GradientY], texel)
            }
            TextureSampleCompare | TextureSampleCompareLevel => {
                (mipped && depth, sampling, &[Reference], texel)
            }
            TextureGather if depth => (gathered, sampling, &[], four),
            TextureGather => (gathered, &[Component][..], sampling, four),
            TextureGatherCompare => (gathered && depth, sampling, &[Reference], four),
            TextureLoad if self.multisampled => (true, fetching, &[Sample], texel),
            TextureLoad => (loadable, fetching, if mipped { &[Mip] } else { &[] }, texel),
            TextureStore => (self.is_writable(), fetching, &[Value], Type::Void),
            TextureDimensions => {
                let lanes = if self.dimension.is_cube() { 2 } else { self.dimension.coordinates() };
                (
                    true,
                    &[Texture][..],
                    if mipped { &[Mip] } else { &[] },
                    Type::with_lanes(lanes, Scalar::U32),
                )
            }
            TextureNumLayers => (self.dimension.is_layered(), &[Texture][..], &[], Type::U32),
            TextureNumLevels => (mipped, &[Texture][..], &[], Type::U32),
            TextureNumSamples => (self.multisampled, &[Texture][..], &[], Type::U32),
            _ => return None,
        };
        let operands = head
            .iter()
            .chain(tail)
            .filter(|operand| **operand != Layer || self.dimension.is_layered());
        let mut operands: SmallVec<_> = operands.copied().collect();
        if operands.contains(&Sampler) && flat && !self.dimension.is_cube() {
            operands.push(Offset);
        }
        allowed.then_some((operands, result))
    }
}

impl Type {
    /// Whether it is a texture that shaders can store to.
    pub fn is_writable_texture(&self) -> bool {
        matches!(self, Type::Texture(texture) if texture.is_writable())
    }
}
