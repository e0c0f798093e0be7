//! The folds of a reduction's blocks in WebAssembly. They are generated, since a program that is built
//! for its size gets no vector code from Rust.

use std::sync::Mutex;

use typeshade_ir::{Combine, Scalar};
use typeshade_runtime::RunError;
use typeshade_runtime::tree::BLOCK;

use crate::context::Code;
use crate::emit;
use crate::ssa::ROOT;
use crate::target::{Allocator, InstructionSet};
use crate::thread::lock;
use crate::wasm::{Assembler, CodeMemory};

/// There are only a few, so none is ever freed.
static MADE: Mutex<Vec<(Combine, Scalar, Code, CodeMemory)>> = Mutex::new(Vec::new());

/// Folds blocks of lanes in tree order, and leaves the results at the start.
pub(crate) struct BlockFold {
    code: Code,
    words: usize,
}

impl BlockFold {
    pub fn new(combine: Combine, scalar: Scalar) -> Result<BlockFold, RunError> {
        let scalar = if scalar == Scalar::Bool { Scalar::U32 } else { scalar };
        let words = if scalar == Scalar::F64 { 2 } else { 1 };
        let mut made = lock(&MADE);
        if let Some((_, _, code, _)) = made.iter().find(|it| (it.0, it.1) == (combine, scalar)) {
            return Ok(BlockFold { code: *code, words });
        }
        let mut assembler = Assembler::new(InstructionSet::Portable, Allocator::Backtracking, 1)?;
        assembler.unit(ROOT, &emit::block_fold(combine, scalar))?;
        let (code, memory) = assembler.finish()?;
        made.push((combine, scalar, code, memory));
        Ok(BlockFold { code, words })
    }

    /// # Safety
    ///
    /// The memory holds so many blocks of its lanes, and nothing else refers to it.
    pub unsafe fn run(&self, memory: *mut u32, blocks: usize) {
        for at in (0..blocks).map(|number| number * self.words) {
            // SAFETY: the code touches one block, and then a lane that is in no later block.
            unsafe { (self.code)(memory.add(at * BLOCK).cast(), memory.add(at)) };
        }
    }
}
