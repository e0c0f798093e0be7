//! What makes runnable code of the vector builder's functions, on this target.

#[cfg(not(target_arch = "wasm32"))]
pub(crate) use crate::code_memory::CodeMemory;
#[cfg(not(target_arch = "wasm32"))]
pub(crate) use crate::machine::{Assembler, MachineCode};
#[cfg(target_arch = "wasm32")]
pub(crate) use crate::wasm::{Assembler, CodeMemory, MachineCode};
