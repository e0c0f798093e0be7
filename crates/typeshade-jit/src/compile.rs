//! The machine code of one job, ready to run.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use typeshade_ir::layout::Rules;
use typeshade_ir::{Function, Type, Value};
use typeshade_runtime::{RunError, encode};

use crate::backend::CodeMemory;
use crate::context::Code;
use crate::fast::Fast;
use crate::mode::Mode;
use crate::options::Statistics;
use crate::ssa::{Site, Slot, SlotId, words_of};
use crate::tuning::Tuner;

/// The most bytes of private memory that one thread uses.
pub(crate) const FRAME_LIMIT: u64 = 1 << 30;

/// The machine code of one job, and what it takes to run it.
pub(crate) struct Compiled {
    pub(crate) code: Code,
    /// Has the faster versions, for whole batches.
    pub(crate) tuner: Tuner,
    /// Whether the time that a position takes may depend much on the data.
    pub(crate) has_loops: bool,
    pub(crate) mode: Mode,
    pub(crate) width: u32,
    /// For a call, the offset and type of each parameter.
    pub(crate) params: Vec<(usize, Type)>,
    pub(crate) slots: Vec<Slot>,
    pub(crate) sites: Vec<Site>,
    /// The buffers that some instruction stores to.
    pub(crate) written: FxHashSet<SlotId>,
    /// The buffers that each thread adds to in a copy of its own, for the driver to add up.
    pub(crate) tallies: FxHashSet<SlotId>,
    /// The size of private memory for one invocation.
    pub(crate) private_words: u64,
    /// For the thorough code.
    pub(crate) frame_bytes: usize,
    pub(crate) stack_bytes: usize,
    pub(crate) statistics: Statistics,
    pub(crate) _memory: CodeMemory,
}

impl Compiled {
    /// The stack that its thorough code and some fast code take.
    pub fn stack_with(&self, fast: Option<&Fast>) -> usize {
        self.stack_bytes + fast.map_or(0, |fast| fast.stack_bytes)
    }

    /// The words of a call's arguments, if each is there and of its type.
    pub fn encode_arguments<'v>(
        &self,
        mut args: impl Iterator<Item = Option<&'v Value>>,
    ) -> Option<SmallVec<[u32; 32]>> {
        let count =
            self.params.last().map_or(0, |(offset, ty)| offset.div_ceil(4) + words_of(ty) as usize);
        let mut words = SmallVec::from_elem(0, count);
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut words);
        for (offset, ty) in &self.params {
            let value = args.next()?.filter(|value| encode::has_type(value, ty))?;
            encode::write(&mut bytes[*offset..], value, ty, Rules::Storage);
        }
        Some(words)
    }
}

pub(crate) fn too_much_memory(function: &Function) -> RunError {
    let name = &function.signature.source_name;
    RunError::Unsupported(format!(
        "the local variables of `{name}` need over 1 GiB; keep large arrays in storage buffers"
    ))
}
