//! Bytes that a call owns.

use std::ops::{Deref, DerefMut};

use typeshade_ir::layout::Rules;
use typeshade_ir::{Type, Value};
use typeshade_runtime::encode;

/// Any number of bytes, aligned as a binding must be.
#[derive(Clone, Debug, Default)]
pub(crate) struct Aligned {
    words: Vec<u32>,
    size: usize,
}

impl Aligned {
    pub fn zeroed(size: usize) -> Aligned {
        Aligned { words: vec![0; size.div_ceil(4)], size }
    }

    pub fn copy_of(bytes: &[u8]) -> Aligned {
        Aligned { words: bytemuck::pod_collect_to_vec(bytes), size: bytes.len() }
    }

    /// So many bytes from the start of some words.
    pub fn of_words(words: Vec<u32>, size: usize) -> Aligned {
        let mut aligned = Aligned { size: 4 * words.len(), words };
        aligned.resize(size);
        aligned
    }

    /// A value as it lies in a storage buffer.
    pub fn of(value: &Value, ty: &Type) -> Aligned {
        let size = encode::size_of(value, ty, Rules::Storage);
        Aligned { words: encode::to_words(value, ty, Rules::Storage), size }
    }

    /// The whole words among the bytes.
    pub fn words(&mut self) -> &mut [u32] {
        &mut self.words[..self.size / 4]
    }

    /// Cuts it short, or adds zeros.
    pub fn resize(&mut self, size: usize) {
        let kept = self.size.min(size);
        self.words.resize(size.div_ceil(4), 0);
        bytemuck::cast_slice_mut::<_, u8>(&mut self.words)[kept..kept.next_multiple_of(4)].fill(0);
        self.size = size;
    }
}

impl Deref for Aligned {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &bytemuck::cast_slice(&self.words)[..self.size]
    }
}

impl DerefMut for Aligned {
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut bytemuck::cast_slice_mut(&mut self.words)[..self.size]
    }
}
