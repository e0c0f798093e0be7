//! The order in which the invocations of a job take their turns (Rule 1.3).

use std::sync::atomic::Ordering;

use smallvec::SmallVec;
use typeshade_ir::eval::{self, Direct, Lanes, Primitive};
use typeshade_ir::*;
use typeshade_runtime::stage::{Difference, Ids};
use typeshade_runtime::tree::Tree;
use typeshade_runtime::*;

use crate::code::{Op, lanes_of};
use crate::invocation::{Fault, Invocation, Pause};
use crate::memory::Place;
use crate::run::Run;
use crate::stepper::Stepper;

/// A job in progress, with whoever steps through it.
pub(crate) struct Schedule<'a, 'b> {
    pub(crate) run: Run<'a, 'b>,
    pub(crate) stepper: Option<Stepper<'a>>,
}

/// Where an invocation stands between its turns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum State {
    Ready,
    Barrier(Origin),
    Quad,
    Done,
    /// It trapped, or need not run as an earlier one did.
    Dead,
}

/// The points of a grid, by z, then y, then x.
fn grid([width, height, depth]: [u32; 3]) -> impl Iterator<Item = [u32; 3]> {
    let depth = if width == 0 || height == 0 { 0 } else { depth };
    (0..depth).flat_map(move |z| (0..height).flat_map(move |y| (0..width).map(move |x| [x, y, z])))
}

impl<'a> Schedule<'a, '_> {
    pub(crate) fn complete(&mut self, job: Job<'_>) -> Result<Outcome, RunError> {
        let mut values = self.perform(job);
        let outcome =
            self.run.report.finish(values.as_mut().map(std::mem::take).unwrap_or_default());
        values.map(|_| outcome)
    }

    fn perform(&mut self, job: Job<'_>) -> Result<Vec<Value>, RunError> {
        match job {
            Job::Call { args, .. } => return self.call(args),
            Job::Loop { count, reductions, .. } => return self.iterate(count, reductions),
            Job::Dispatch { workgroups, .. } => self.dispatch(workgroups)?,
            Job::Draw { pass, .. } => self.draw(pass)?,
        }
        Ok(Vec::new())
    }

    fn call(&mut self, args: &[Value]) -> Result<Vec<Value>, RunError> {
        let mut invocation = Invocation::default();
        self.start(&mut invocation, [0; 3], args.iter().flat_map(lanes_of));
        let result = &self.run.code.function.signature.result;
        let returned = self.run_alone(&mut invocation)? && *result != Type::Void;
        Ok(returned
            .then(|| eval::from_lanes(result, &mut invocation.stack.into_iter()))
            .into_iter()
            .collect())
    }

    fn iterate(&mut self, count: u32, reductions: &[Reduction]) -> Result<Vec<Value>, RunError> {
        let mut trees = Tree::for_each_lane(reductions);
        // The reduction variables live beside the private ones.
        let first = self.run.memory.private.len();
        let mut references = SmallVec::new();
        for reduction in reductions {
            references.push(Place::own(self.run.memory.private.len()));
            self.run.memory.private.extend(lanes_of(&reduction.identity));
        }
        let mut invocation = Invocation::default();
        for number in 0..count {
            self.run.report.reach(|| Turn::of([number, 0, 0]));
            self.start(&mut invocation, [number, 0, 0], [Literal::U32(number)]);
            invocation.frames[0].references.clone_from(&references);
            if !self.run_alone(&mut invocation)? {
                break;
            }
            trees
                .iter_mut()
                .zip(&invocation.lanes[first..])
                .for_each(|(tree, lane)| tree.push(0, *lane));
            self.progress(1)?;
        }
        Ok(Tree::roots(reductions, trees))
    }

    fn dispatch(&mut self, workgroups: [u32; 3]) -> Result<(), RunError> {
        let size = validate::workgroup_size(&self.run.code.function, self.run.memory.bindings());
        let mut team: Vec<_> = grid(size).map(|_| (Invocation::default(), State::Ready)).collect();
        let corner = |workgroup: [u32; 3]| Turn::of([0, 1, 2].map(|at| workgroup[at] * size[at]));
        let mut later_corners = grid(workgroups).skip(1).map(corner);
        for workgroup in grid(workgroups) {
            let global =
                |local: [u32; 3]| [0, 1, 2].map(|axis| workgroup[axis] * size[axis] + local[axis]);
            if self.run.report.has_trap_before(corner(workgroup)) {
                break;
            }
            self.run.memory.clear_workgroup();
            self.run.memory.races.iter_mut().for_each(|races| races.start_workgroup());
            for (((invocation, state), local), index) in team.iter_mut().zip(grid(size)).zip(0..) {
                let ids = Ids {
                    global: global(local).map(Literal::U32),
                    local: local.map(Literal::U32),
                    local_index: Literal::U32(index),
                    workgroup: workgroup.map(Literal::U32),
                    workgroups: workgroups.map(Literal::U32),
                    invocations: Literal::U32(size.iter().product()),
                };
                self.start_entry(invocation, global(local), &ids);
                *state = State::Ready;
            }
            let next = later_corners.next();
            while self.run_phase(&mut team, next)? {}
            self.progress(1)?;
        }
        Ok(())
    }

    /// Runs each invocation to its next barrier, and says whether they all go on from there.
    /// `next` is the first turn of the workgroups that are still to come.
    fn run_phase(
        &mut self,
        team: &mut [(Invocation<'a>, State)],
        next: Option<Turn>,
    ) -> Result<bool, RunError> {
        let mut trapped = false;
        let mut all_done = true;
        for (invocation, state) in team.iter_mut() {
            if all_done {
                let own = Turn::of(invocation.id);
                self.run.report.reach(|| next.map_or(own, |next| next.min(own)));
            }
            *state = if trapped { State::Dead } else { self.advance(invocation)? };
            trapped |= *state == State::Dead;
            all_done &= *state == State::Done;
        }
        let waiting = team.iter().find_map(|(invocation, state)| match state {
            State::Barrier(origin) if !trapped => Some((invocation, *origin)),
            _ => None,
        });
        let Some((first, origin)) = waiting else { return Ok(false) };
        let together = team.iter().all(|(other, _)| position(other).eq(position(first)));
        if let (Some(races), Op::Barrier(barrier, _)) =
            (&mut self.run.memory.races, first.frame().current())
        {
            races.pass(*barrier);
        }
        if !together {
            let location = self.run.program.module.sources.locate(origin).unwrap_or_default();
            self.run.report.trap(Turn::of(first.id), Trap::diverging_barrier(first.id, location));
        }
        Ok(together)
    }

    /// Runs invocations to their ends. Those furthest behind go first, so that a quad meets again
    /// after a branch. A difference is zero unless both its ends meet at it.
    pub(crate) fn run_quad(
        &mut self,
        team: &mut [(Invocation<'a>, State)],
    ) -> Result<(), RunError> {
        loop {
            for (invocation, state) in team.iter_mut() {
                while matches!(state, State::Ready | State::Barrier(_)) {
                    *state = self.advance(invocation)?;
                }
            }
            let waiting = team.iter().filter(|(_, state)| *state == State::Quad);
            let Some(hindmost) = waiting.map(|(it, _)| position(it).collect::<Vec<_>>()).min()
            else {
                return Ok(());
            };
            let is_there = |(_, (it, state)): &(usize, &mut (Invocation<'a>, State))| {
                *state == State::Quad && position(it).eq(hindmost.iter().copied())
            };
            let mut met: SmallVec<[_; 4]> = team.iter_mut().enumerate().filter(is_there).collect();
            let frame = met[0].1.0.frame();
            let Op::Differences { builtin, depth, lanes } = frame.code.ops[frame.next - 1] else {
                unreachable!("only that operation waits for a quad")
            };
            let mut values = [const { None }; 4];
            for (corner, (it, _)) in &met {
                values[*corner] =
                    Some(Lanes::from_slice(&it.stack[it.stack.len() - depth..][..lanes]));
            }
            for (corner, (invocation, state)) in &mut met {
                for difference in Difference::of(builtin) {
                    let ends = difference.between(*corner).map(|end| values[end].as_ref());
                    invocation.stack.extend((0..lanes).map(|lane| match ends {
                        [Some(to), Some(from)] => {
                            Primitive::Subtract.apply(&[to[lane], from[lane]])
                        }
                        _ => Literal::F32(0.0),
                    }));
                }
                *state = State::Ready;
            }
        }
    }

    /// Runs an invocation that has no company, and says whether it returned.
    fn run_alone(&mut self, invocation: &mut Invocation<'a>) -> Result<bool, RunError> {
        let mut team = [(std::mem::take(invocation), State::Ready)];
        self.run_quad(&mut team)?;
        let [(finished, state)] = team;
        *invocation = finished;
        Ok(state == State::Done && !invocation.helper)
    }

    pub(crate) fn start(
        &self,
        invocation: &mut Invocation<'a>,
        id: [u32; 3],
        params: impl IntoIterator<Item = Literal>,
    ) {
        invocation.id = id;
        invocation.helper = false;
        invocation.frames.clear();
        invocation.stack.clear();
        invocation.lanes.clone_from(&self.run.memory.private);
        invocation.lanes.extend(params);
        invocation.enter(self.run.code, self.run.memory.private.len(), SmallVec::new());
    }

    fn start_entry(&self, invocation: &mut Invocation<'a>, id: [u32; 3], ids: &Ids<Literal>) {
        let inputs = self.run.code.function.entry().into_iter().flat_map(|entry| &entry.inputs);
        self.start(invocation, id, inputs.flat_map(|input| ids.input(&mut Direct, input)));
    }

    /// Gives an invocation one turn.
    fn advance(&mut self, invocation: &mut Invocation<'a>) -> Result<State, RunError> {
        let turn = Turn::of(invocation.id);
        // One that an earlier invocation may be waiting for runs on, whatever has trapped.
        let meets = Effect::BARRIER | Effect::DERIVATIVES;
        let alone = !self.run.code.function.signature.effects.flags.intersects(meets);
        if alone && self.run.report.has_trap_before(turn) {
            return Ok(State::Dead);
        }
        let fault = loop {
            match invocation.run(&mut self.run) {
                Pause::Done => return Ok(State::Done),
                Pause::Barrier(origin) => return Ok(State::Barrier(origin)),
                Pause::Quad => return Ok(State::Quad),
                Pause::Statement(origin) => self.watch(invocation, origin, None)?,
                Pause::Fault(fault) => break fault,
                Pause::Failed(error) => return Err(error),
            }
        };
        let (Fault::OutOfRange { origin, .. } | Fault::FalseTag { origin, .. }) = fault;
        let location = self.run.program.module.sources.locate(origin).unwrap_or_default();
        let trap = match fault {
            Fault::OutOfRange { .. } if invocation.helper => return Ok(State::Dead),
            Fault::OutOfRange { index, length, .. } => Trap::out_of_range(
                index,
                length,
                self.run.names_invocations.then_some(invocation.id),
                location,
            ),
            Fault::FalseTag { message, .. } => Trap::new(message, None, location),
        };
        let calls =
            invocation.frames.iter().rev().skip(1).filter_map(|frame| match frame.current() {
                Op::Call(.., origin) => self.run.program.module.sources.locate(*origin),
                _ => None,
            });
        let trap = trap.called_from(calls.collect());
        self.watch(invocation, origin, Some(&trap))?;
        self.run.report.trap(turn, trap);
        Ok(State::Dead)
    }

    fn watch(
        &mut self,
        invocation: &Invocation<'a>,
        origin: Origin,
        trap: Option<&Trap>,
    ) -> Result<(), RunError> {
        let Some(stepper) = &mut self.stepper else { return Ok(()) };
        stepper.observe(&self.run, invocation, origin, trap)
    }

    pub(crate) fn progress(&self, finished: u32) -> Result<(), RunError> {
        self.run.cancel.progress().fetch_add(finished.into(), Ordering::Relaxed);
        if self.run.cancel.flag().load(Ordering::Relaxed) {
            Err(RunError::Cancelled)
        } else {
            Ok(())
        }
    }
}

/// How far an invocation has come in each of its calls.
fn position(invocation: &Invocation<'_>) -> impl Iterator<Item = usize> {
    invocation.frames.iter().map(|frame| frame.next)
}
