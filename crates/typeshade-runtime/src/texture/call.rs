//! The texture builtins. The oracle runs them at once, and the code generator as it emits code.

use std::ops::Range;

use typeshade_ir::eval::Primitive::*;
use typeshade_ir::eval::{Lanes, Operators};
use typeshade_ir::{
    Builtin, Dimension, Effect, Literal, Scalar, TextureOperand as Role, TextureType, Type,
};

use super::filter::View;
use super::level::{Level, clamp_below, is_below};
use super::machine::size_word;
use super::{Codec, Sampler, TextureFormat, TextureMachine, TextureState};

/// A call of a texture builtin, with its operands sorted out.
///
/// A tier hands over the lanes of each operand that is not a handle, in order. If the builtin takes
/// derivatives, those of the coordinates along x and then y follow.
#[derive(Clone, Debug)]
pub struct TextureCall {
    builtin: Builtin,
    ty: TextureType,
    result_lanes: usize,
    /// The lanes of each operand, by its role.
    roles: [Option<Range<usize>>; Role::Value as usize + 1],
}

/// What a `textureStore` does to memory.
#[derive(Clone, Debug)]
pub struct TexelStore<L> {
    /// Whether the texel is in range. If it is not, nothing may be stored.
    pub is_inside: L,
    /// The `u32` offset of its words.
    pub offset: L,
    /// The `u32` words to store.
    pub words: Lanes<L>,
}

impl TextureCall {
    /// Sorts out a call with the given operand types, or gives `None` if they do not suit it.
    pub fn new(builtin: Builtin, types: &[&Type]) -> Option<TextureCall> {
        let ty = types
            .iter()
            .find_map(|ty| if let Type::Texture(ty) = ty { Some(*ty) } else { None })?;
        let (roles, result) = ty.signature(builtin)?;
        let result_lanes = result.lane_count();
        let mut call = TextureCall { builtin, ty, result_lanes, roles: Default::default() };
        let mut end = 0;
        let mut next = |lanes: usize| {
            end += lanes;
            end - lanes..end
        };
        for (role, ty) in roles.into_iter().zip(types) {
            call.roles[role as usize] = ty.lanes().map(|(lanes, _)| next(lanes.into()));
        }
        if let Some(coordinates) = call.differentiated() {
            for role in [Role::GradientX, Role::GradientY] {
                call.roles[role as usize] = Some(next(coordinates.len()));
            }
        }
        Some(call)
    }

    /// The lanes whose derivatives must follow the others, if any.
    pub fn differentiated(&self) -> Option<Range<usize>> {
        let implicit = self.builtin.effect().contains(Effect::DERIVATIVES);
        self.roles[Role::Coordinates as usize].clone().filter(|_| implicit)
    }

    /// Whether it is `textureStore`.
    pub fn stores(&self) -> bool {
        self.builtin == Builtin::TextureStore
    }

    /// The column, row, and layer or slice that a load or a store names, as far as it has those.
    pub fn texel<L: Copy>(&self, operands: &[L]) -> Option<Lanes<L>> {
        let layer = self.lane(Role::Layer, operands);
        Some(self.lanes(Role::Texel, operands)?.iter().copied().chain(layer).collect())
    }

    /// The lanes of the result of any builtin but a store. Whatever is out of range is clamped.
    pub fn read<M: TextureMachine>(
        &self,
        m: &mut M,
        state: TextureState,
        sampler: Sampler,
        operands: &[M::Lane],
    ) -> Lanes<M::Lane> {
        let count = |m: &mut M, position: usize| {
            let count = m.size_word(position);
            [m.convert_lane(count, Scalar::U32); 4]
        };
        let lanes = match self.builtin {
            Builtin::TextureNumLevels => count(m, size_word::LEVELS),
            Builtin::TextureNumSamples => count(m, size_word::SAMPLES),
            Builtin::TextureNumLayers => count(m, self.layers_word()),
            Builtin::TextureDimensions => {
                let size = self.named_level(m, state, operands).size;
                let extents = size[..self.result_lanes].iter();
                return extents.map(|extent| m.convert_lane(*extent, Scalar::U32)).collect();
            }
            Builtin::TextureLoad => self.load(m, state, operands),
            Builtin::TextureGather | Builtin::TextureGatherCompare => {
                let texels = self.view(m, state, sampler, operands).gather(m);
                texels.map(|texel| self.component(m, texel, operands))
            }
            _ => {
                let view = self.view(m, state, sampler, operands);
                let detail = if state.has_mips { self.detail(m, &view, operands) } else { None };
                view.sample(m, detail)
            }
        };
        lanes[..self.result_lanes].into()
    }

    /// What a store does to a texture, which has the format that is declared.
    pub fn store<M: TextureMachine>(
        &self,
        m: &mut M,
        state: TextureState,
        operands: &[M::Lane],
    ) -> TexelStore<M::Lane> {
        let codec = Codec::of(state.format);
        let level = Level::first(m);
        let mut is_inside = m.constant(Literal::Bool(true));
        let position = self.position(m, &level, operands, |m, at, extent| {
            let is_below = is_below(m, at, extent);
            is_inside = m.apply(And, &[is_inside, is_below]);
            m.convert_lane(at, Scalar::I32)
        });
        let texel = self.lanes(Role::Value, operands).expect("a store has a value");
        TexelStore {
            is_inside,
            offset: level.offset(m, codec, position),
            words: codec.pack(m, texel),
        }
    }

    fn lanes<'a, L>(&self, role: Role, operands: &'a [L]) -> Option<&'a [L]> {
        self.roles[role as usize].clone().map(|lanes| &operands[lanes])
    }

    fn lane<L: Copy>(&self, role: Role, operands: &[L]) -> Option<L> {
        self.lanes(role, operands).map(|lanes| lanes[0])
    }

    /// The position of the size that counts layers, or cubes.
    fn layers_word(&self) -> usize {
        if self.ty.dimension == Dimension::CubeArray {
            size_word::CUBES
        } else {
            size_word::EXTENTS + 2
        }
    }

    /// The level that an integer operand names, or else the first.
    fn named_level<M: TextureMachine>(
        &self,
        m: &mut M,
        state: TextureState,
        operands: &[M::Lane],
    ) -> Level<M::Lane> {
        match self.lane(Role::Mip, operands) {
            Some(number) if state.has_mips => Level::nearest(m, self.ty.dimension, number),
            _ => Level::first(m),
        }
    }

    /// The column, row, and layer or slice of a load or store. `confine` takes each that the call
    /// gives, with its extent. The others are 0.
    fn position<M: TextureMachine>(
        &self,
        m: &mut M,
        level: &Level<M::Lane>,
        operands: &[M::Lane],
        mut confine: impl FnMut(&mut M, M::Lane, M::Lane) -> M::Lane,
    ) -> [M::Lane; 3] {
        let given = self.texel(operands).unwrap_or_default();
        let mut given = given.iter();
        level.size.map(|extent| match given.next() {
            Some(at) => confine(m, *at, extent),
            None => m.constant(Literal::I32(0)),
        })
    }

    fn load<M: TextureMachine>(
        &self,
        m: &mut M,
        state: TextureState,
        operands: &[M::Lane],
    ) -> [M::Lane; 4] {
        let codec = Codec::of(state.format);
        let mut level = self.named_level(m, state, operands);
        let mut position = self.position(m, &level, operands, clamp_below);
        if let Some(sample) = self.lane(Role::Sample, operands) {
            // The samples lie as the columns of a wider texture would.
            let samples = m.size_word(size_word::SAMPLES);
            let sample = clamp_below(m, sample, samples);
            let first = m.apply(Multiply, &[position[0], samples]);
            position[0] = m.apply(Add, &[first, sample]);
            level.size[0] = m.apply(Multiply, &[level.size[0], samples]);
        }
        let offset = level.offset(m, codec, position);
        let words = m.texel_words(offset, codec.words());
        let texel = codec.unpack(m, &words);
        // A host's texture that is only read stays as the host made it.
        let declared = self.ty.format().map(TextureFormat::from);
        let Some(declared) = declared.filter(|it| *it != state.format).map(Codec::of) else {
            return texel;
        };
        let words = declared.pack(m, &texel);
        declared.unpack(m, &words)
    }

    fn view<'a, M: TextureMachine>(
        &self,
        m: &mut M,
        state: TextureState,
        sampler: Sampler,
        operands: &'a [M::Lane],
    ) -> View<'a, M::Lane> {
        let layer = match self.lane(Role::Layer, operands) {
            Some(layer) => {
                let layers = m.size_word(self.layers_word());
                clamp_below(m, layer, layers)
            }
            None => m.constant(Literal::I32(0)),
        };
        View {
            codec: Codec::of(state.format),
            dimension: self.ty.dimension,
            sampler,
            at: self.lanes(Role::Coordinates, operands).expect("a sampler goes with coordinates"),
            layer,
            reference: self.lane(Role::Reference, operands),
            offset: self.lanes(Role::Offset, operands),
        }
    }

    /// The level of detail to sample at, unless the builtin always reads the first level.
    fn detail<M: TextureMachine>(
        &self,
        m: &mut M,
        view: &View<'_, M::Lane>,
        operands: &[M::Lane],
    ) -> Option<M::Lane> {
        let gradients = [Role::GradientX, Role::GradientY].map(|role| self.lanes(role, operands));
        let [Some(along_x), Some(along_y)] = gradients else {
            let given = self.lane(Role::Level, operands).or(self.lane(Role::Mip, operands))?;
            return Some(m.convert_lane(given, Scalar::F32));
        };
        let detail = view.detail_for(m, [along_x, along_y]);
        Some(self.lane(Role::Bias, operands).map_or(detail, |bias| m.apply(Add, &[detail, bias])))
    }

    /// The lane of a texel that a gather asks for.
    fn component<M: TextureMachine>(
        &self,
        m: &mut M,
        texel: [M::Lane; 4],
        operands: &[M::Lane],
    ) -> M::Lane {
        let Some(component) = self.lane(Role::Component, operands) else { return texel[0] };
        (1..4).fold(texel[0], |earlier, lane| {
            let is_earlier = m.with_number(Less, component, lane as f64);
            m.apply(Select, &[is_earlier, earlier, texel[lane]])
        })
    }
}
