//! What the texture builtins need of a machine, beyond arithmetic.

use typeshade_ir::eval::{Lanes, Machine};

use super::TextureFormat;

/// The most mip levels, so that a level's number is also a count to shift by.
pub(super) const LEVEL_LIMIT: usize = 32;

/// The positions of the words of [`TextureSizes`].
pub(super) mod size_word {
    /// The width, the height, and the depth or the layers.
    pub const EXTENTS: usize = 0;
    pub const CUBES: usize = 3;
    pub const SAMPLES: usize = 4;
    pub const LEVELS: usize = 5;
    /// The number of texels before each level.
    pub const STARTS: usize = 6;
    pub const COUNT: usize = STARTS + super::LEVEL_LIMIT;
}

/// The shape of a texture, as words that code reads when it runs.
pub type TextureSizes = [u32; size_word::COUNT];

/// The part of a texture that code is made for. Textures that agree in it share their code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TextureState {
    /// How its texels are stored.
    pub format: TextureFormat,
    /// Whether it has more than one level.
    pub has_mips: bool,
}

/// A machine that reads one texture.
///
/// If [`Texture::check`](super::Texture::check) accepts the texture for the type that a call
/// declares, every position and offset is in range, whatever the operands of the call are.
pub trait TextureMachine: Machine + Sized {
    /// A word of its [`TextureSizes`], as an `i32`.
    fn size_word(&mut self, position: usize) -> Self::Lane;

    /// The same, at a position that is a `u32` past `first`.
    fn size_word_past(&mut self, first: usize, distance: Self::Lane) -> Self::Lane;

    /// So many `u32` words of its [bytes](super::Texture::bytes), from a `u32` offset in words.
    fn texel_words(&mut self, offset: Self::Lane, count: usize) -> Lanes<Self::Lane>;

    /// What `compute` gives if a condition holds, and otherwise `lanes`, without that work.
    fn replace_if(
        &mut self,
        condition: Self::Lane,
        lanes: &[Self::Lane],
        compute: impl FnOnce(&mut Self) -> Lanes<Self::Lane>,
    ) -> Lanes<Self::Lane>;
}
