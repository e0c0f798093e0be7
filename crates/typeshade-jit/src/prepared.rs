//! Calls that look nothing up and allocate nothing.

use std::sync::Arc;

use smallvec::SmallVec;
use typeshade_ir::layout::Rules;
use typeshade_ir::{Signature, Type, Value};
use typeshade_runtime::encode;

use crate::buffer::Buffer;
use crate::compile::Compiled;
use crate::context::Context;
use crate::ssa::{Slot, SlotId, words_of};
use crate::worker::{Line, lines};

/// The most machine stack that a call uses without first making sure that it is there.
const SMALL_STACK: usize = 16 * 1024;

/// A compiled function that reaches no resource. It keeps its code alive.
#[derive(Clone)]
pub struct PreparedCall {
    compiled: Arc<Compiled>,
    /// With the constants filled in.
    buffers: SmallVec<[Buffer; 4]>,
    /// The slot and the size in bytes of the arguments, and of the result.
    ends: [(usize, usize); 2],
    result: Type,
}

impl std::fmt::Debug for PreparedCall {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("PreparedCall").finish_non_exhaustive()
    }
}

impl PreparedCall {
    /// Gives `None` if the code needs anything from the host.
    pub(crate) fn new(compiled: Arc<Compiled>, signature: &Signature) -> Option<PreparedCall> {
        let mut buffers = SmallVec::new();
        let mut ends = [(0, 0); 2];
        for (at, slot) in compiled.slots.iter().enumerate() {
            let is_written = compiled.written.contains(&(at as SlotId));
            assert!(!is_written || matches!(slot, Slot::Output), "only the result is written");
            buffers.push(Buffer::NONE);
            match slot {
                Slot::Global(_) | Slot::TextureSizes(_) => return None,
                Slot::Constant(words) => {
                    buffers[at] = Buffer::new(words.as_ptr().cast_mut(), words.len())
                }
                Slot::Arguments => {
                    // The padding after the last argument is never read.
                    let end = |(offset, ty): &(usize, Type)| offset + 4 * words_of(ty) as usize;
                    ends[0] = (at, compiled.params.last().map_or(0, end));
                }
                Slot::Output => ends[1] = (at, 4 * words_of(&signature.result) as usize),
            }
        }
        Some(PreparedCall { compiled, buffers, ends, result: signature.result.clone() })
    }

    /// Whether it has no loop, and so ends before anyone could want to cancel it.
    pub fn is_brief(&self) -> bool {
        !self.compiled.has_loops && self.compiled.statistics.units == 1
    }

    /// As [`PreparedCall::call`], with values. It gives nothing if one is missing or of another type.
    pub fn call_with_values<'v>(
        &self,
        args: impl Iterator<Item = Option<&'v Value>>,
    ) -> Option<Value> {
        let args = self.compiled.encode_arguments(args)?;
        let mut result = SmallVec::<[u8; 128]>::from_elem(0, self.ends[1].1);
        self.call(bytemuck::cast_slice(&args), &mut result)
            .then(|| encode::read(&result, &self.result, Rules::Storage))
    }

    /// Calls the function. `args` holds its parameters as the fields of a struct, and `result` gets
    /// its value, both under [`typeshade_ir::layout::Rules::Storage`].
    ///
    /// Gives `false` if either is too short, or if the call trapped or logged. It has no other
    /// effect, so the caller can run it again as a job to learn more.
    #[inline]
    pub fn call(&self, args: &[u8], result: &mut [u8]) -> bool {
        let [(args_slot, args_bytes), (result_slot, result_bytes)] = self.ends;
        if args.len() < args_bytes || result.len() < result_bytes {
            return false;
        }
        let compiled = &*self.compiled;
        let args = args.as_ptr().cast_mut().cast();
        let result = result.as_mut_ptr().cast();
        let run = |buffers: &mut [Buffer], frame: &mut [Line]| {
            buffers[args_slot].start = args;
            buffers[result_slot].start = result;
            let mut context = Context::new(buffers.as_ptr());
            #[cfg(target_arch = "wasm32")]
            let mut stack = lines(compiled.stack_bytes / 4);
            #[cfg(target_arch = "wasm32")]
            (context.stack = stack.as_mut_ptr().cast());
            // SAFETY: the slots are constants that `compiled` keeps alive, and the two slices, whose
            // sizes were just tested. Only the result is written. Neither need be aligned, as they
            // hold no atomic and there is no host to read them. The frame is as large as it must be.
            unsafe { (compiled.code)(&raw mut context, frame.as_mut_ptr().cast()) };
            !context.unheard && context.mask != 0
        };
        match self.buffers[..] {
            [first, second] if compiled.frame_bytes == 0 && compiled.stack_bytes <= SMALL_STACK => {
                run(&mut [first, second], &mut [])
            }
            _ => compiled.with_stack(None, || {
                run(&mut self.buffers.clone(), &mut lines(compiled.frame_bytes / 4))
            }),
        }
    }
}
