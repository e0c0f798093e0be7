//! Runs a texture builtin at once, for one invocation.

use typeshade_ir::eval::{Direct, Lanes, Machine, Primitive};
use typeshade_ir::{Literal, Scalar};

use super::{Sampler, Texture, TextureCall, TextureMachine, TextureSizes};

struct DirectReader<'a> {
    words: &'a [u32],
    sizes: TextureSizes,
}

impl DirectReader<'_> {
    fn of(texture: &Texture) -> DirectReader<'_> {
        DirectReader { words: &texture.words, sizes: texture.sizes() }
    }
}

impl Machine for DirectReader<'_> {
    type Lane = Literal;

    #[inline]
    fn constant(&mut self, literal: Literal) -> Literal {
        literal
    }

    #[inline]
    fn scalar(&self, lane: Literal) -> Scalar {
        lane.scalar()
    }

    #[inline]
    fn apply(&mut self, op: Primitive, operands: &[Literal]) -> Literal {
        Direct.apply(op, operands)
    }
}

impl TextureMachine for DirectReader<'_> {
    fn size_word(&mut self, position: usize) -> Literal {
        Literal::I32(self.sizes[position].cast_signed())
    }

    fn size_word_past(&mut self, first: usize, distance: Literal) -> Literal {
        self.size_word(first + distance.bits() as usize)
    }

    fn texel_words(&mut self, offset: Literal, count: usize) -> Lanes<Literal> {
        self.words[offset.bits() as usize..][..count].iter().copied().map(Literal::U32).collect()
    }

    fn replace_if(
        &mut self,
        condition: Literal,
        lanes: &[Literal],
        compute: impl FnOnce(&mut Self) -> Lanes<Literal>,
    ) -> Lanes<Literal> {
        if condition == Literal::Bool(true) { compute(self) } else { lanes.into() }
    }
}

impl Texture {
    /// The result of [`TextureCall::read`] on it.
    ///
    /// # Panics
    ///
    /// It may, unless [`Texture::check`] accepts it for the type that the call declares.
    pub fn read(
        &self,
        call: &TextureCall,
        sampler: Sampler,
        operands: &[Literal],
    ) -> Lanes<Literal> {
        call.read(&mut DirectReader::of(self), self.state(), sampler, operands)
    }

    /// Does what [`TextureCall::store`] says.
    ///
    /// # Panics
    ///
    /// As for [`Texture::read`].
    pub fn store(&mut self, call: &TextureCall, operands: &[Literal]) {
        let store = call.store(&mut DirectReader::of(self), self.state(), operands);
        if store.is_inside == Literal::Bool(true) {
            let places = self.words[store.offset.bits() as usize..].iter_mut();
            places.zip(store.words).for_each(|(place, word)| *place = word.bits() as u32);
        }
    }
}
