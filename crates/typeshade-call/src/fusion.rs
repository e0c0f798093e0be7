//! Runs neighbouring loops over one range as one dispatch. None of them can trap or log, and each
//! iteration reads only what the same iteration of an earlier loop wrote, so no result changes.

use std::sync::Arc;

use typeshade_ir::{Effect, FuncId, GlobalId};
use typeshade_passes::device::is_unchecked;
use typeshade_passes::kernel::*;
use typeshade_runtime::Reduction;

use crate::compiled::{Chain, Fused};
use crate::device::Subject;
use crate::driver::Driver;
use crate::iterations::Iterations;
use crate::prepared::Prepared;
use crate::run::Run;
use crate::uses::Use;
use crate::{CallError, Tier};

/// The most loops in one dispatch, and the most buffers. WebGPU allows 8, and a reduction takes one.
const LOOPS: usize = 8;
const BUFFERS: usize = 7;

impl Fused {
    fn new(
        prepared: &Prepared,
        kernel: &Kernel,
        (steps, single): &Chain,
        loops: &[&ParallelLoop],
    ) -> Fused {
        let is_scratch = |array: &GlobalId| {
            let memory = kernel.bound[array];
            let is_used_by =
                |job: FuncId| prepared.uses[&job].iter().any(|used| used.memory == memory);
            let is_used_in = |step: &Step| match step {
                Step::Serial(routine) => is_used_by(routine.function),
                Step::Parallel(step) => {
                    let routines = step.measure.iter().chain(&step.in_order);
                    is_used_by(step.iteration)
                        || routines.into_iter().any(|it| is_used_by(it.function))
                }
                Step::Sort { keys, list } => memory == *keys || memory == *list,
                _ => false,
            };
            // A later trip may have other ranges, and read what this one has written.
            let is_made =
                |step: &Step| matches!(step, Step::Make { memory: made, .. } if *made == memory);
            let last = steps[steps.len() - 1];
            let comes_back = |step: &Step| {
                matches!(step, Step::Jump(label) if kernel.labels[*label] <= last
                    && !kernel.steps[kernel.labels[*label]..last].iter().any(is_made))
            };
            kernel.is_scratch(memory)
                && !kernel.steps[last..].iter().any(comes_back)
                && kernel
                    .steps
                    .iter()
                    .enumerate()
                    .all(|(at, step)| steps.contains(&at) || !is_used_in(step))
        };
        let function =
            kernel.fuse(loops, &Vec::from_iter(single.iter().copied().filter(is_scratch)));
        let mut module = kernel.module.clone();
        let (id, uses) = (function.id(), Use::all_of(&module, &function, &kernel.bound));
        module.insert(function);
        Fused { module, function: id, uses }
    }
}

/// One of the loops, with the numbers of this call.
struct Member<'k> {
    number: usize,
    step: &'k ParallelLoop,
    count: u32,
    invariants: Vec<Option<u32>>,
    reductions: Vec<Reduction>,
}

impl Member<'_> {
    fn sizes(&self) -> Sizes<'_> {
        self.step.geometry.sizes(self.count, &self.invariants)
    }

    fn iterations<'m>(&'m self, sizes: &'m Sizes<'m>) -> Iterations<'m> {
        Iterations::of(self.step, self.count, sizes, &self.reductions)
    }

    fn reduces(&self, register: Register) -> bool {
        self.step.reductions.iter().any(|(reduced, _)| *reduced == register)
    }
}

impl<'d> Driver<'d, '_, '_, '_> {
    /// Runs a loop together with those that follow it, and gives the step after them.
    pub fn try_fused(&mut self, first: usize) -> Result<Option<usize>, CallError> {
        if !self.has_neighbour(first) {
            return Ok(None);
        }
        let before = (self.registers.clone(), self.run.session.remotes.clone());
        let (members, single) = self.gather(first)?;
        if members.len() > 1 && self.run_together(&members, single)? {
            return Ok(members.last().map(|last| last.number + 1));
        }
        (self.registers, self.run.session.remotes) = before;
        Ok(None)
    }

    fn has_neighbour(&self, first: usize) -> bool {
        let is_between = |step: &&Step| matches!(step, Step::Serial(_) | Step::Make { .. });
        let next = first + 1 + self.kernel.steps[first + 1..].iter().take_while(is_between).count();
        matches!(self.kernel.steps.get(next), Some(Step::Parallel(_)))
            && self.run.session.may_use_device()
            && self.attempt.is_none()
            && self.overflow.is_none()
            && [first, next].iter().all(|step| self.forecast().fusible.contains_key(step))
    }

    /// Takes the steps from a loop on for as long as they can join it, and runs those between the
    /// loops ahead of their turn. It also gives the arrays of a [`Chain`].
    fn gather(&mut self, first: usize) -> Result<(Vec<Member<'d>>, Vec<GlobalId>), CallError> {
        let kernel = self.kernel;
        let (mut members, mut single) = (Vec::<Member<'_>>::new(), Vec::new());
        let mut at_last_loop = None;
        for (number, step) in kernel.steps.iter().enumerate().skip(first) {
            let is_awaited = |register: &Register| members.iter().any(|it| it.reduces(*register));
            let remotes = &self.run.session.remotes;
            match step {
                Step::Serial(routine) => {
                    let is_free = !routine.inputs.iter().chain(&routine.outputs).any(is_awaited)
                        && !routine.inputs.iter().any(|input| remotes.contains_key(input))
                        && self.forecast().flows.contains_key(&routine.function);
                    if !is_free || self.serial(routine)? != Status::Finished {
                        break;
                    }
                }
                &Step::Make { memory, length } => {
                    let is_used = members.iter().any(|it| self.use_of(it, memory).is_some());
                    if is_used || length.iter().any(is_awaited) || !self.fits(memory, length) {
                        break;
                    }
                    self.make(memory, length)?;
                }
                Step::Parallel(step)
                    if members.len() < LOOPS
                        && !self.registers_of(step).any(|it| is_awaited(&it)) =>
                {
                    let Some(member) = self.member(number, step)? else { break };
                    members.push(member);
                    let Some(shared) = self.shared_by(&members) else {
                        members.pop();
                        break;
                    };
                    single = shared;
                    self.lend_all(step);
                    at_last_loop = Some((self.registers.clone(), self.run.session.remotes.clone()));
                }
                _ => break,
            }
        }
        if let Some(state) = at_last_loop {
            (self.registers, self.run.session.remotes) = state;
        }
        Ok((members, single))
    }

    fn registers_of(&self, step: &'d ParallelLoop) -> impl Iterator<Item = Register> {
        let arguments =
            step.lent.iter().flat_map(|lent| match &self.kernel.memories[*lent].source {
                Source::Arguments(registers) => &registers[..],
                _ => &[],
            });
        let reduced = step.reductions.iter().map(|(register, _)| register);
        arguments.chain(reduced).chain(&step.ends).chain(step.invariants.iter().flatten()).copied()
    }

    fn use_of(&self, member: &Member<'_>, memory: usize) -> Option<&Use> {
        self.run.prepared.uses[&member.step.innermost()].iter().find(|used| used.memory == memory)
    }

    fn member(
        &mut self,
        number: usize,
        step: &'d ParallelLoop,
    ) -> Result<Option<Member<'d>>, CallError> {
        if !self.forecast().fusible.contains_key(&number) {
            return Ok(None);
        }
        self.fetch_for(step)?;
        let Trips { count, wraps } = self.trips(step);
        let member = Member {
            number,
            step,
            count,
            invariants: self.invariants(step),
            reductions: self.reductions(step),
        };
        let sizes = member.sizes();
        let function = self.kernel.module.function(step.innermost());
        let in_range = member
            .iterations(&sizes)
            .in_range(&self.run.prepared.uses[&function.id()], self.run.memories);
        let suits = count > 0
            && !wraps
            && sizes.independent()
            && (step.grid.is_none() || sizes.grid().is_some_and(|trips| !trips.contains(&0)))
            && Effect::MAY_TRAP.contains(function.signature.effects.flags)
            && is_unchecked(function, &in_range);
        Ok(suits.then_some(member))
    }

    /// If some loops may run as one, the arrays that they share by single elements.
    fn shared_by(&self, members: &[Member<'_>]) -> Option<Vec<GlobalId>> {
        let sizes = Vec::from_iter(members.iter().map(Member::sizes));
        let range =
            |at: usize| (members[at].count, members[at].step.grid.as_ref().and(sizes[at].grid()));
        (range(0) == range(members.len() - 1)).then_some(())?;
        let mut single = Vec::new();
        let mut buffers = 0;
        for (memory, described) in self.kernel.memories.iter().enumerate() {
            let users = members
                .iter()
                .zip(&sizes)
                .filter_map(|(member, sizes)| Some((self.use_of(member, memory)?, member, sizes)));
            let users = Vec::from_iter(users);
            let Some((first, ..)) = users.first() else { continue };
            let array = first.global.id;
            buffers += usize::from(!matches!(described.source, Source::Arguments(_)));
            users.iter().all(|(used, ..)| used.global.id == array).then_some(())?;
            if users.len() > 1 && users.iter().any(|(used, ..)| used.written) {
                let footprints = users.iter().map(|(_, member, sizes)| {
                    sizes
                        .footprint(memory)
                        .filter(|_| self.forecast().fusible[&member.number].contains(&array))
                });
                let all =
                    footprints.reduce(|all, one| all?.joined(one?))?.filter(Footprint::is_apart)?;
                single.extend(all.is_single().then_some(array));
            }
        }
        (buffers <= BUFFERS).then_some(single)
    }

    fn run_together(
        &mut self,
        members: &[Member<'_>],
        single: Vec<GlobalId>,
    ) -> Result<bool, CallError> {
        let (kernel, prepared) = (self.kernel, self.run.prepared);
        let loops = Vec::from_iter(members.iter().map(|member| member.step));
        let chain = (Vec::from_iter(members.iter().map(|member| member.number)), single);
        let kept = self.kept_reductions(&loops, chain.0[members.len() - 1]);
        let fuse = |chain: &Chain| Arc::new(Fused::new(prepared, kernel, chain, &loops));
        let fused = prepared.compiled.lock().fused.entry(chain).or_insert_with_key(fuse).clone();
        let Fused { module, function, uses } = &*fused;

        let Run { session, memories, options, .. } = &mut *self.run;
        let sizes = Vec::from_iter(members.iter().map(Member::sizes));
        let in_range = members
            .iter()
            .zip(&sizes)
            .flat_map(|(it, sizes)| it.iterations(sizes).in_range(uses, memories))
            .collect();
        let reductions =
            Vec::from_iter(members.iter().flat_map(|member| member.reductions.clone()));
        let iterations =
            Iterations { reductions: &reductions, kept: &kept, ..members[0].iterations(&sizes[0]) };
        let subject = Subject { module, function: *function, uses };
        let Some(outcome) = session.try_fused(subject, &iterations, in_range, memories, options)?
        else {
            return Ok(false);
        };
        self.run.output.tier = Tier::Gpu;
        let mut roots = self.run.accept(outcome)?.into_iter();
        for member in members {
            self.count_work(member.step, member.count);
            self.report_tier(member.number, Tier::Gpu);
            self.combine_roots(member.step, &mut roots);
        }
        Ok(true)
    }
}
