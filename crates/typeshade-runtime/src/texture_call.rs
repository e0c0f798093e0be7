//! The texture builtins, for one invocation at a time.

use typeshade_ir::*;

use crate::sample::{Image, View};
use crate::{Codec, Filter, Sampler, Texture};

/// A call of a texture builtin, with its operands sorted out.
///
/// A tier hands over *words*: the bits of each lane of each operand that is not a handle, in order.
/// If the builtin takes derivatives, those of the coordinates along x and then y follow.
#[derive(Clone, Debug)]
pub struct TextureCall {
    builtin: Builtin,
    ty: TextureType,
    /// That of a storage texture.
    codec: Option<Codec>,
    words: usize,
    result_lanes: usize,
    /// The first word and the type of each operand, by its role.
    operands: [Option<(usize, Scalar)>; TextureOperand::Value as usize + 1],
}

impl TextureCall {
    /// Sorts out a call with the given operand types, or gives `None` if they do not suit it.
    pub fn new(builtin: Builtin, types: &[&Type]) -> Option<TextureCall> {
        let ty = types
            .iter()
            .find_map(|ty| if let Type::Texture(ty) = ty { Some(*ty) } else { None })?;
        let (roles, result) = ty.signature(builtin)?;
        let result_lanes = result.lane_count();
        let codec = ty.format().map(Codec::of);
        let mut call = TextureCall {
            builtin,
            ty,
            codec,
            words: 0,
            result_lanes,
            operands: Default::default(),
        };
        let mut next = 0;
        for (role, ty) in roles.into_iter().zip(types) {
            if let Some((lanes, scalar)) = ty.lanes() {
                call.operands[role as usize] = Some((next, scalar));
                next += usize::from(lanes);
            }
        }
        if let Some(coordinates) = call.differentiated() {
            call.operands[TextureOperand::GradientX as usize] = Some((next, Scalar::F32));
            call.operands[TextureOperand::GradientY as usize] =
                Some((next + coordinates.len(), Scalar::F32));
            next += 2 * coordinates.len();
        }
        Some(TextureCall { words: next, ..call })
    }

    /// The words whose derivatives must follow the others, if any.
    pub fn differentiated(&self) -> Option<std::ops::Range<usize>> {
        let (first, _) = self.operands[TextureOperand::Coordinates as usize]?;
        let implicit = self.builtin.effect().contains(Effect::DERIVATIVES);
        implicit.then(|| first..first + usize::from(self.ty.dimension.coordinates()))
    }

    /// The number of the result's lanes.
    pub fn result_lanes(&self) -> usize {
        self.result_lanes
    }

    /// The type of the result's lanes.
    pub fn scalar(&self) -> Scalar {
        use Builtin::*;
        match self.builtin {
            TextureDimensions | TextureNumLayers | TextureNumLevels | TextureNumSamples => {
                Scalar::U32
            }
            _ => self.ty.scalar(),
        }
    }

    /// Whether it is `textureStore`.
    pub fn stores(&self) -> bool {
        self.builtin == Builtin::TextureStore
    }

    #[inline]
    fn float(&self, words: &[u32], role: TextureOperand) -> Option<f32> {
        self.operands[role as usize].map(|(at, _)| f32::from_bits(words[at]))
    }

    #[inline]
    fn integer(&self, words: &[u32], role: TextureOperand, lane: usize) -> i64 {
        match self.operands[role as usize] {
            Some((at, Scalar::I32)) => (words[at + lane] as i32).into(),
            Some((at, _)) => words[at + lane].into(),
            None => 0,
        }
    }

    #[inline]
    fn vector(&self, words: &[u32], role: TextureOperand) -> [f32; 3] {
        let lanes = usize::from(self.ty.dimension.coordinates());
        std::array::from_fn(|lane| match self.operands[role as usize] {
            Some((at, _)) if lane < lanes => f32::from_bits(words[at + lane]),
            _ => 0.0,
        })
    }

    /// The column, row, and layer or slice that a load or store names.
    fn position(&self, words: &[u32]) -> [i64; 3] {
        let lanes = usize::from(self.ty.dimension.coordinates());
        std::array::from_fn(|lane| match lane {
            _ if lane < lanes => self.integer(words, TextureOperand::Texel, lane),
            2 => self.integer(words, TextureOperand::Layer, 0),
            _ => 0,
        })
    }

    /// The bits of the result's lanes. Whatever is out of range is clamped.
    #[inline]
    pub fn read(&self, texture: &Texture, sampler: Sampler, words: &[u32]) -> [u32; 4] {
        use TextureOperand as Role;
        let dimension = self.ty.dimension;
        let within = |at: i64, count: u32| at.clamp(0, i64::from(count) - 1) as usize;
        let mip = within(self.integer(words, Role::Mip, 0), texture.levels.len() as u32);
        let view = View {
            texture,
            dimension,
            sampler,
            layer: self.integer(words, Role::Layer, 0).max(0) as u32,
            reference: self.float(words, Role::Reference),
            offset: std::array::from_fn(|axis| match axis < usize::from(dimension.coordinates()) {
                true => self.integer(words, Role::Offset, axis),
                false => 0,
            }),
        };
        let at = self.vector(words, Role::Coordinates);
        match self.builtin {
            Builtin::TextureNumLevels => [texture.levels.len() as u32; 4],
            Builtin::TextureNumSamples => [texture.samples; 4],
            Builtin::TextureNumLayers => {
                [texture.size[2] / if dimension.is_cube() { 6 } else { 1 }; 4]
            }
            Builtin::TextureDimensions => {
                let [width, height, depth] = texture.level_size(dimension, mip);
                [width, height, depth, 0]
            }
            Builtin::TextureLoad => {
                let size = texture.level_size(dimension, mip);
                let position = self.position(words);
                let sample = within(self.integer(words, Role::Sample, 0), texture.samples);
                let texel =
                    texel_index(std::array::from_fn(|k| within(position[k], size[k])), size);
                let texel = texture.levels[mip][texel * texture.samples as usize + sample];
                // A host's texture that is only read stays as the host made it.
                self.codec.map_or(texel, |codec| codec.convert(texel))
            }
            Builtin::TextureGather | Builtin::TextureGatherCompare => {
                view.gather(at, within(self.integer(words, Role::Component, 0), 4))
            }
            _ => {
                let level = if self.operands[Role::GradientX as usize].is_some() {
                    let gradients =
                        [self.vector(words, Role::GradientX), self.vector(words, Role::GradientY)];
                    view.level_for(at, gradients) + self.float(words, Role::Bias).unwrap_or(0.0)
                } else {
                    self.float(words, Role::Level).unwrap_or(mip as f32)
                };
                view.sample(at, level).map(f32::to_bits)
            }
        }
    }

    /// Does [`TextureCall::read`] for many invocations. `word` gives one of an invocation's words,
    /// and `give` takes its result.
    #[inline]
    pub fn read_each(
        &self,
        (texture, sampler): (&Texture, Sampler),
        invocations: impl Iterator<Item = usize>,
        word: impl Fn(usize, usize) -> u32,
        give: impl Fn(usize, [u32; 4]),
    ) {
        use Builtin::*;
        let plain = matches!(
            self.builtin,
            TextureSample | TextureSampleBias | TextureSampleGrad | TextureSampleLevel
        ) && (self.ty.dimension, sampler.filter, texture.levels.len())
            == (Dimension::D2, Filter::Linear, 1)
            && self.operands[TextureOperand::Offset as usize].is_none();
        if plain {
            // With a single level only the coordinates count, and they come first.
            let image =
                Image { texels: &texture.levels[0], size: [texture.size[0], texture.size[1]] };
            return invocations.for_each(|it| {
                let at = [0, 1].map(|axis| f32::from_bits(word(it, axis)));
                give(it, bytemuck::cast(image.bilinear(at, sampler.address)));
            });
        }
        let mut words = [0; 16];
        for it in invocations {
            words[..self.words].iter_mut().enumerate().for_each(|(at, slot)| *slot = word(it, at));
            give(it, self.read(texture, sampler, &words));
        }
    }

    /// The number of words that an invocation hands over.
    pub fn words(&self) -> usize {
        self.words
    }

    /// Stores a texel as its format would keep it. One out of range is dropped.
    pub fn store(&self, texture: &mut Texture, words: &[u32]) {
        let (Some(codec), Some((value, _))) =
            (self.codec, self.operands[TextureOperand::Value as usize])
        else {
            return;
        };
        let position = self.position(words);
        if position.iter().zip(texture.size).all(|(at, extent)| (0..extent.into()).contains(at)) {
            let texel = std::array::from_fn(|lane| words[value + lane]);
            let index = texel_index(position.map(|at| at as usize), texture.size);
            texture.levels[0][index] = codec.convert(texel);
        }
    }
}

fn texel_index([x, y, z]: [usize; 3], [width, height, _]: [u32; 3]) -> usize {
    (z * height as usize + y) * width as usize + x
}
