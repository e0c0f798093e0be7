//! From a [`Function`](crate::vector::Function) to WebAssembly, whose vectors are one quad wide.
//! wasm-encoder gives the bytes, and the engine that runs this program makes machine code of them.

mod assemble;
mod constants;
mod instructions;
mod locals;
mod memory;
mod nesting;
mod operations;
mod translate;
mod writer;

pub(crate) use self::assemble::{Assembler, CodeMemory};
pub(crate) use self::writer::MachineCode;
