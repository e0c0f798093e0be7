//! Registers whose values are on the device, so that one loop's reduction reaches the next with no
//! wait. The host's copy of such a register is stale: it is fetched before anything reads it.

use typeshade_gpu::Remote;
use typeshade_ir::{Combine, Literal, Type, Value};
use typeshade_passes::kernel::*;

use crate::CallError;
use typeshade_runtime::Outcome;

use crate::driver::Driver;
use crate::forecast::{Forecast, Storeless};
use crate::run::Run;

/// Whether a device can read a value where another job has left it.
fn can_stay(ty: &Type) -> bool {
    ty.lanes().is_some() && !ty.has_narrow()
}

/// Whether a reduction gives the same result however often its start is combined with it.
fn is_absorbed(combine: Combine, start: &Value) -> bool {
    let neutral = match combine {
        Combine::Add | Combine::Xor => 0.0,
        Combine::Multiply => 1.0,
        Combine::Min | Combine::Max | Combine::And | Combine::Or => return true,
    };
    !start.any_lane(|lane: Literal| lane.to_f64() != neutral)
}

impl<'r> Driver<'_, 'r, '_, '_> {
    pub fn forecast(&self) -> &'r Forecast {
        self.run
            .prepared
            .compiled
            .forecast
            .get_or_init(|| Forecast::new(self.kernel, self.run.prepared.settings.out_of_range))
    }

    /// Brings the wanted registers to the host.
    pub fn fetch(&mut self, is_wanted: impl Fn(Register) -> bool) -> Result<(), CallError> {
        let Run { session, options, .. } = &mut *self.run;
        if session.remotes.is_empty() {
            return Ok(());
        }
        let wanted = Vec::from_iter(session.remotes.extract_if(|register, _| is_wanted(*register)));
        let values =
            Remote::fetch(&Vec::from_iter(wanted.iter().map(|(_, it)| it)), &options.cancel)?;
        for ((register, _), value) in wanted.iter().zip(values) {
            self.registers[*register] = Some(value);
        }
        // Nothing that follows a trap may decide what the host does next.
        if wanted.is_empty() { Ok(()) } else { session.settle(options) }
    }

    /// Fetches what a loop needs on the host. Its arguments can stay.
    pub fn fetch_for(&mut self, step: &ParallelLoop) -> Result<(), CallError> {
        let memories = &self.kernel.memories;
        self.fetch(|register| {
            !step.is_direct()
                || step.ends.contains(&register)
                || step.invariants.contains(&Some(register))
                || step.reductions.iter().any(|(reduced, _)| *reduced == register)
                || step.lent.iter().any(|lent| memories[*lent].source == Source::Variable(register))
        })
    }

    /// Comes before the host runs a routine. It either fetches the inputs, or has the device work
    /// out the outputs that need them.
    pub fn prepare_routine(&mut self, routine: &Routine) -> Result<(), CallError> {
        if self.run.session.remotes.is_empty() {
            return Ok(());
        }
        let derived = self.derive(routine)?;
        if derived.is_none() {
            // An overflow puts all the registers back.
            self.fetch(|register| {
                routine.inputs.contains(&register) || !routine.pushes.is_empty()
            })?;
        }
        let remotes = &mut self.run.session.remotes;
        remotes.retain(|register, _| !routine.outputs.contains(register));
        remotes.extend(derived.into_iter().flatten());
        Ok(())
    }

    /// Has the device make a routine's stores while the host works out its outputs, if the host can.
    pub fn try_storing(&mut self, routine: &Routine) -> Result<Option<Outcome>, CallError> {
        if !self.run.session.may_use_device() {
            return Ok(None);
        }
        let is_known = |it: &&Storeless| {
            !it.inputs.iter().any(|input| self.run.session.remotes.contains_key(input))
        };
        let Some(storeless) = self.forecast().storeless.get(&routine.function).filter(is_known)
        else {
            return Ok(None);
        };
        let args = Vec::from_iter(routine.inputs.iter().map(|register| self.value(*register)));
        let patches = self.patches(&routine.inputs);
        let Run { session, memories, options, .. } = &mut *self.run;
        let outcome = session.try_stores(
            routine.function,
            &storeless.oracle,
            (&args, &patches),
            memories,
            options,
        )?;
        session
            .remotes
            .retain(|register, _| outcome.is_none() || !routine.outputs.contains(register));
        Ok(outcome)
    }

    fn derive(&mut self, routine: &Routine) -> Result<Option<Vec<(Register, Remote)>>, CallError> {
        let remotes = &self.run.session.remotes;
        let forecast = self.forecast();
        let Some(found) = forecast.dependants(routine, |it| remotes.contains_key(&it)) else {
            return Ok(None);
        };
        let flow = &forecast.flows[&routine.function];
        let copy = |at: &usize| {
            Some((
                routine.outputs[*at],
                remotes[&routine.inputs[flow.outputs[*at].copy_of?]].clone(),
            ))
        };
        if let Some(copies) = found.iter().map(copy).collect() {
            return Ok(Some(copies));
        }
        let result = &self.kernel.module.function(routine.function).signature.result;
        if !found.iter().all(|at| result.part(*at as u32).is_some_and(|ty| can_stay(&ty))) {
            return Ok(None);
        }
        let args = Vec::from_iter(routine.inputs.iter().map(|register| self.value(*register)));
        let patches = self.patches(&routine.inputs);
        let Run { session, options, .. } = &mut *self.run;
        let result = session.try_remotely(routine.function, &args, &patches, options)?;
        Ok(result.map(|result| {
            found.iter().map(|at| (routine.outputs[*at], result.field(*at as u32))).collect()
        }))
    }

    fn patches(&self, fields: &[Register]) -> Vec<(u32, Remote)> {
        let remote = |(at, register)| Some((at, self.run.session.remotes.get(register)?.clone()));
        (0..).zip(fields).filter_map(remote).collect()
    }

    /// Notes which fields of a loop's arguments only the device has.
    pub fn patch(&mut self, memory: usize, fields: &[Register]) {
        if !self.run.session.remotes.is_empty() {
            let patches = self.patches(fields);
            self.run.memories[memory].mirror.patch(&self.kernel.memories[memory].ty, patches);
        }
    }

    /// Whether the registers that a step sets are better left on the device, if it runs there.
    pub fn keeps(&self, step: usize, registers: impl IntoIterator<Item = Register>) -> bool {
        self.run.session.may_use_device()
            && self.overflow.is_none()
            && self.forecast().is_worth_keeping(self.kernel, step, registers.into_iter().collect())
    }

    /// The reductions of some loops that end at a step, with their starts, if they are to stay.
    pub fn kept_reductions(&self, loops: &[&ParallelLoop], last: usize) -> Vec<(Register, Value)> {
        let reductions = || loops.iter().flat_map(|step| &step.reductions);
        let suits = |step: &&ParallelLoop| {
            let params = &self.kernel.module.function(step.iteration).signature.params;
            step.is_direct() && params.iter().all(|param| can_stay(&param.ty))
        };
        let stays = reductions().next().is_some()
            && self.attempt.is_none()
            && self.keeps(last, reductions().map(|(register, _)| *register))
            && loops.iter().all(suits)
            && reductions()
                .all(|(register, combine)| is_absorbed(*combine, &self.value(*register)));
        reductions()
            .filter(|_| stays)
            .map(|(register, _)| (*register, self.value(*register)))
            .collect()
    }
}
