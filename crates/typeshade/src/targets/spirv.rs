//! Mends what naga writes that is not valid SPIR-V.

use std::collections::HashSet;

const HEADER_WORDS: usize = 5;
const OP_TYPE_IMAGE: u32 = 25;
const OP_FUNCTION_PARAMETER: u32 = 55;
const OP_LOAD: u32 = 61;
const OP_IMAGE_QUERY_SIZE_LOD: u32 = 103;
const OP_IMAGE_QUERY_SIZE: u32 = 104;
/// The `Sampled` operand of a storage image's type.
const STORAGE: u32 = 2;

/// naga asks for the layers of any image at level 0, but a storage image has no levels.
pub(super) fn mend_size_queries(words: &[u32]) -> Vec<u32> {
    let (header, mut rest) = words.split_at(HEADER_WORDS);
    let mut mended = header.to_vec();
    // The types of storage images, and the values of those types.
    let mut storage = HashSet::new();
    while let Some(first) = rest.first() {
        let instruction;
        (instruction, rest) = rest.split_at((first >> 16) as usize);
        match (first & 0xffff, &instruction[1..]) {
            (OP_TYPE_IMAGE, &[id, _, _, _, _, _, STORAGE, ..]) => _ = storage.insert(id),
            (OP_LOAD | OP_FUNCTION_PARAMETER, &[ty, id, ..]) if storage.contains(&ty) => {
                storage.insert(id);
            }
            (OP_IMAGE_QUERY_SIZE_LOD, &[ty, id, image, _]) if storage.contains(&image) => {
                mended.extend([4 << 16 | OP_IMAGE_QUERY_SIZE, ty, id, image]);
                continue;
            }
            _ => {}
        }
        mended.extend(instruction);
    }
    mended
}
