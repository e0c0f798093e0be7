//! From a [`Function`] to AVX2 or AVX-512 code. regalloc2 gives the registers, and iced-x86 the bytes.

mod assemble;
mod encode;
mod floats;
mod integers;
mod listing;
mod memory;
mod select;
mod shuffles;

pub(crate) use self::assemble::{ALIGNMENT, Assembled, trampoline};
use crate::target::Allocator;
use crate::vector::Function;

pub(crate) fn generate(function: &Function, allocator: Allocator) -> Result<Assembled, String> {
    let listing = select::select(function);
    let allocation = listing.allocate(allocator)?;
    assemble::assemble(&listing, &allocation)
}
