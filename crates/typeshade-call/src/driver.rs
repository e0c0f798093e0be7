//! The state of a kernel function's call: its registers, and the routines that change them.

use rustc_hash::FxHashMap;
use typeshade_ir::Value;
use typeshade_passes::kernel::{Kernel, Label, Push, Register, Routine};
use typeshade_runtime::{Job, Outcome};

use crate::CallError;
use crate::memory::Memory;
use crate::run::{Audience, Run};

/// Memories that can stand in for the call's own, by their positions.
pub(crate) type Copies<'a> = Vec<(usize, Memory<'a>)>;

pub(crate) struct Driver<'d, 'r, 'a, 's> {
    pub run: &'d mut Run<'r, 'a, 's>,
    pub kernel: &'d Kernel,
    pub registers: Vec<Option<Value>>,
    /// Set once a list of the host's is full. The call has then trapped, and only counts on.
    pub overflow: Option<Overflow<'a, 's>>,
    /// The row among the call's reports of each parallel step that has one.
    pub rows: FxHashMap<usize, usize>,
    /// The iterations that have run in parallel, where one with a loop of its own counts as many.
    pub work: u64,
    /// During a [`typeshade_passes::kernel::Step::Attempt`], its loop's step and where to go if it fails.
    pub attempt: Option<(usize, Label)>,
}

/// A push that did not fit the host's buffer. To say how much room it needs, the call goes on
/// unheard, on copies of all that it writes, which can grow.
pub(crate) struct Overflow<'a, 's> {
    pub push: Push,
    /// The memories and the registers as the push left them.
    pub displaced: Copies<'a>,
    pub registers: Vec<Option<Value>>,
    pub audience: Audience<'s>,
    /// The length at which counting stops.
    pub limit: usize,
}

impl<'a> Driver<'_, '_, 'a, '_> {
    /// Swaps copies with the memories that they stand in for.
    pub fn exchange(&mut self, copies: &mut Copies<'a>) {
        for (position, copy) in copies {
            std::mem::swap(&mut self.run.memories[*position], copy);
        }
    }

    pub fn value(&self, register: Register) -> Value {
        self.registers[register].clone().unwrap_or(Value::Composite(Vec::new()))
    }

    pub fn bits(&self, register: Register) -> u32 {
        self.registers[register]
            .as_ref()
            .and_then(Value::literal)
            .map_or(0, |lane| lane.bits() as u32)
    }

    /// Runs a routine that only computes, without making a job of it. Gives whether it could.
    pub fn call_briefly(&mut self, routine: &Routine) -> bool {
        #[cfg(feature = "jit")]
        if self.run.host_tier == crate::Tier::Cpu
            && let Some(call) = self.run.prepared.brief_call(routine.function)
            && let args = routine.inputs.iter().map(|register| self.registers[*register].as_ref())
            && let Some(result) = call.call_with_values(args)
        {
            self.store(routine, Some(result));
            return true;
        }
        _ = routine;
        false
    }

    pub fn call(&mut self, routine: &Routine) -> Result<Outcome, CallError> {
        let args: Vec<Value> =
            routine.inputs.iter().map(|register| self.value(*register)).collect();
        let Run { session, memories, options, .. } = &mut *self.run;
        if routine.is_brief
            && let Some(outcome) =
                session.try_routine(routine.function, &args, memories, options)?
        {
            return Ok(outcome);
        }
        self.run.on_host(Job::Call { function: routine.function, args: &args })
    }

    pub fn store(&mut self, routine: &Routine, result: Option<Value>) {
        if let Some(Value::Composite(fields)) = result {
            routine
                .outputs
                .iter()
                .zip(fields)
                .for_each(|(at, value)| self.registers[*at] = Some(value));
        }
    }
}
