//! What each operation does to an invocation.

use std::sync::atomic::Ordering;

use smallvec::SmallVec;
use typeshade_ir::eval::{self, Direct, Lanes, Operators};
use typeshade_ir::*;
use typeshade_runtime::stage::{self, Difference};
use typeshade_runtime::{OutOfRange, Resource, RunError, Sampler, TextureCall, Turn};

use crate::code::*;
use crate::invocation::{Fault, Frame, Invocation, Pause};
use crate::memory::{Place, push_zero};
use crate::races::Deed;
use crate::run::Run;
use crate::trace::AccessKind;

impl<'a> Invocation<'a> {
    pub(crate) fn run(&mut self, run: &mut Run<'a, '_>) -> Pause {
        run.memory.invocation = self.id;
        while let Some(frame) = self.frames.last_mut() {
            let op = &frame.code.ops[frame.next];
            frame.next += 1;
            if let Err(pause) = self.step(op, run) {
                return *pause;
            }
        }
        Pause::Done
    }

    /// The position of the top `lanes` lanes.
    fn top(&self, lanes: usize) -> usize {
        self.stack.len() - lanes
    }

    fn pop(&mut self) -> Literal {
        self.stack.pop().expect("an operand on the stack")
    }

    fn replace(&mut self, from: usize, lanes: &[Literal]) {
        self.stack.truncate(from);
        self.stack.extend_from_slice(lanes);
    }

    fn jump(&mut self, target: usize) {
        if let Some(frame) = self.frames.last_mut() {
            frame.next = target;
        }
    }

    #[inline]
    fn step(&mut self, op: &'a Op, run: &mut Run<'a, '_>) -> Result<(), Box<Pause>> {
        match op {
            Op::Push(literal) => self.stack.push(*literal),
            Op::Zero(ty) => push_zero(ty, &mut self.stack),
            Op::Drop(lanes) => self.stack.truncate(self.top(*lanes)),
            Op::Duplicate(lanes) => self.stack.extend_from_within(self.top(*lanes)..),
            Op::Load(path) => {
                let from = self.top(path.steps.len());
                let place = self.resolve(path, from, run)?;
                self.stack.truncate(from);
                self.record(run, place, path, AccessKind::Read);
                run.memory.load(place, (&path.ty, path.lanes), &self.lanes, &mut self.stack);
            }
            Op::Store(path) => {
                let from = self.top(path.steps.len() + path.lanes);
                let value = self.top(path.lanes);
                let place = self.resolve(path, from, run)?;
                if !self.helper || place.global.is_none() {
                    self.record(run, place, path, AccessKind::Write);
                    run.memory.store(place, &path.ty, &mut self.lanes, &self.stack[value..]);
                }
                self.stack.truncate(from);
            }
            Op::Shuffle(lanes, order) => {
                let from = self.top(*lanes);
                let picked: Lanes<_> =
                    order.iter().map(|at| self.stack[from + usize::from(*at)]).collect();
                self.replace(from, &picked);
            }
            Op::Unary(op, lanes) => self.map_top(*lanes, |lane| Direct.unary_lane(*op, lane)),
            Op::Convert(to, lanes) => self.map_top(*lanes, |lane| eval::convert_literal(lane, *to)),
            Op::BinaryLane(op) => {
                let right = self.pop();
                self.map_top(1, |left| Direct.binary_lane(*op, left, right));
            }
            Op::Binary(op, operands) => {
                let [(left_ty, left_lanes), (right_ty, right_lanes)] = &**operands;
                let from = self.top(left_lanes + right_lanes);
                let (left, right) = self.stack[from..].split_at(*left_lanes);
                let result = Direct.binary(*op, (left_ty, left), (right_ty, right));
                self.replace(from, &result);
            }
            Op::Builtin(builtin, types) => self.builtin(*builtin, &types.0, &types.1),
            Op::Length(path) => {
                let from = self.top(path.steps.len());
                let place = self.resolve(path, from, run)?;
                let length = match path.ty.part_count() {
                    Some(length) => Literal::I32(length as i32),
                    None => Literal::U32(run.memory.length(place, stride_of(&path.ty))),
                };
                self.replace(from, &[length]);
            }
            Op::Bounded(origin) => {
                let length = self.pop().bits() as u32;
                let index = self.pop().as_integer().expect("an index is an integer");
                let position = position_within(index, length, *origin, run)?;
                self.stack.push(Literal::U32(position));
            }
            Op::Atomic(builtin, path, operands) => self.atomic(*builtin, path, *operands, run)?,
            Op::Texture(call) => self.texture(&call.0, &call.1, call.2, run),
            Op::Barrier(_, origin) => return Err(Pause::Barrier(*origin).into()),
            Op::Differences { .. } => return Err(Pause::Quad.into()),
            Op::Derivative { lanes, differences } => {
                let from = self.top(lanes * (1 + differences));
                let derivative = |lane: usize| {
                    let differences: Lanes<_> =
                        self.stack[from + lanes + lane..].iter().step_by(*lanes).copied().collect();
                    Difference::finish(&mut Direct, &differences)
                };
                let result: Lanes<_> = (0..*lanes).map(derivative).collect();
                self.replace(from, &result);
            }
            Op::Jump(target) => {
                poll(run)?;
                self.jump(*target);
            }
            Op::JumpUnless(target) => {
                if self.pop().bits() == 0 {
                    self.jump(*target);
                }
            }
            Op::Switch(labels, default) => {
                let selector = self.pop().bits();
                self.jump(
                    labels
                        .iter()
                        .find(|(label, _)| *label == selector)
                        .map_or(*default, |case| case.1),
                );
            }
            Op::Call(callee, arguments, _) => {
                self.call(run.program.code(*callee), arguments, run)?
            }
            Op::Return => {
                if let Some(frame) = self.frames.pop() {
                    self.lanes.truncate(frame.start);
                }
            }
            Op::Log(site, arguments) => {
                let from = self.top(arguments.iter().map(Argument::stack_lanes).sum());
                let mut sources = self.arguments(arguments, from, run)?.into_iter();
                let mut next = |ty: &Type| match sources.next().expect("an argument for each value")
                {
                    Source::Stack(lanes) => {
                        eval::from_lanes(ty, &mut self.stack[lanes].iter().copied())
                    }
                    Source::Place(place) => run.memory.value(place, ty, &self.lanes),
                };
                if !self.helper {
                    let id = run.names_invocations.then_some(self.id);
                    run.report.log(Turn::of(self.id), || site.event(id, &mut next));
                }
                self.stack.truncate(from);
            }
            Op::Discard => {
                self.helper = true;
                if !run.in_quads {
                    self.frames.clear();
                }
            }
            Op::Assert(claim) => {
                if let Some(message) = run.claims.refute(claim, self, run.program, &run.memory) {
                    return Err(
                        Pause::Fault(Fault::FalseTag { message, origin: claim.origin }).into()
                    );
                }
            }
            Op::Statement(origin, _) => return Err(Pause::Statement(*origin).into()),
            Op::Unsupported(why) => {
                return Err(Pause::Failed(RunError::Unsupported((*why).into())).into());
            }
        }
        Ok(())
    }

    /// Notes a load or a store, for whoever follows those.
    #[inline]
    fn record(&self, run: &mut Run<'_, '_>, place: Place, path: &Path, kind: AccessKind) {
        if let (Some(races), Some(global)) = (&mut run.memory.races, place.global) {
            let global = &run.program.module.globals[global].global;
            let deed = self.deed(path.origin, kind == AccessKind::Write);
            races.note_value(global, place.at.bytes, &path.ty, deed);
        }
        run.memory.record(place, &path.ty, kind);
    }

    /// An access by an array method is put down to its call.
    fn deed(&self, origin: Origin, writes: bool) -> Deed {
        let origin = match &self.frames[..] {
            [.., caller, frame]
                if frame.code.function.signature.is_array_method()
                    && let Op::Call(.., call) = caller.current() =>
            {
                *call
            }
            _ => origin,
        };
        Deed { invocation: self.id, origin, writes }
    }

    #[inline]
    fn map_top(&mut self, lanes: usize, change: impl Fn(Literal) -> Literal) {
        let from = self.top(lanes);
        self.stack[from..].iter_mut().for_each(|lane| *lane = change(*lane));
    }

    /// Checks the indices that wait from a position of the stack on (Rule 11.21).
    #[inline]
    fn resolve(&self, path: &Path, from: usize, run: &Run<'_, '_>) -> Result<Place, Box<Pause>> {
        let mut place = self.frame().place_of(path.base, run);
        for (step, index) in path.steps.iter().zip(&self.stack[from..]) {
            place.advance(step.before, 1);
            let length = step.length.unwrap_or_else(|| run.memory.length(place, step.stride));
            let index = index.as_integer().expect("an index is an integer");
            if step.claimed_in_bounds && !(0..length.into()).contains(&index) {
                let message = format!("`in_bounds` is false of {index} for length {length}");
                return Err(Pause::Fault(Fault::FalseTag { message, origin: step.origin }).into());
            }
            place.advance(step.stride, position_within(index, length, step.origin, run)? as usize);
        }
        place.advance(path.after, 1);
        Ok(place)
    }

    fn arguments(
        &self,
        arguments: &[Argument],
        mut from: usize,
        run: &Run<'_, '_>,
    ) -> Result<SmallVec<[Source; 4]>, Box<Pause>> {
        let source = |argument: &Argument| {
            let start = from;
            from += argument.stack_lanes();
            match argument {
                Argument::Value(_) => Ok(Source::Stack(start..from)),
                Argument::Place(path) => self.resolve(path, start, run).map(Source::Place),
            }
        };
        arguments.iter().map(source).collect()
    }

    fn call(
        &mut self,
        callee: &'a Code,
        arguments: &[Argument],
        run: &Run<'_, '_>,
    ) -> Result<(), Box<Pause>> {
        poll(run)?;
        let from = self.top(arguments.iter().map(Argument::stack_lanes).sum());
        let start = self.lanes.len();
        let mut references = SmallVec::new();
        for source in self.arguments(arguments, from, run)? {
            match source {
                Source::Stack(lanes) => self.lanes.extend_from_slice(&self.stack[lanes]),
                Source::Place(place) => references.push(place),
            }
        }
        self.stack.truncate(from);
        self.enter(callee, start, references);
        Ok(())
    }

    fn builtin(&mut self, builtin: Builtin, types: &[(Type, usize)], result: &Type) {
        let from = self.top(types.iter().map(|(_, lanes)| lanes).sum());
        let mut rest = &self.stack[from..];
        let mut operands = SmallVec::<[_; 4]>::new();
        for (ty, lanes) in types {
            operands.push((ty, rest.split_off(..*lanes).unwrap_or_default()));
        }
        let lanes = eval::apply_builtin(&mut Direct, builtin, &operands, result);
        drop(operands);
        self.replace(from, &lanes);
    }

    fn atomic(
        &mut self,
        builtin: Builtin,
        path: &Path,
        operands: usize,
        run: &mut Run<'_, '_>,
    ) -> Result<(), Box<Pause>> {
        let from = self.top(path.steps.len() + operands);
        let place = self.resolve(path, from, run)?;
        let operands = Lanes::from_slice(&self.stack[self.top(operands)..]);
        self.stack.truncate(from);
        if self.helper {
            push_zero(&path.ty, &mut self.stack);
        } else {
            run.memory.record(place, &path.ty, AccessKind::Atomic);
            run.memory.load(place, (&path.ty, 1), &self.lanes, &mut self.stack);
            let new = stage::atomic_update(&mut Direct, builtin, self.stack[from], &operands);
            run.memory.store(place, &path.ty, &mut self.lanes, &[new]);
        }
        match builtin {
            Builtin::AtomicStore => self.stack.truncate(from),
            Builtin::AtomicCompareExchangeWeak => {
                self.stack.push(Literal::Bool(self.stack[from] == operands[0]))
            }
            _ => {}
        }
        Ok(())
    }

    fn texture(
        &mut self,
        call: &TextureCall,
        is_handle: &[bool],
        origin: Origin,
        run: &mut Run<'_, '_>,
    ) {
        let from = self.top(is_handle.len());
        let mut handles = Lanes::new();
        let mut operands = SmallVec::<[Literal; 16]>::new();
        for (lane, is_handle) in self.stack.drain(from..).zip(is_handle) {
            if *is_handle { handles.push(lane.bits() as usize) } else { operands.push(lane.wide()) }
        }
        let sampler = match handles.get(1).and_then(|global| run.memory.resource(*global)) {
            Some(Resource::Sampler(sampler)) => *sampler,
            _ => Sampler::default(),
        };
        if run.memory.races.is_some()
            && let Some(at) = call.texel(&operands)
            && let Some(Resource::TextureMut(texture)) = run.memory.resource(handles[0])
            && let size = texture.size()
            && let Some(races) = &mut run.memory.races
        {
            let global = &run.program.module.globals[handles[0]].global;
            races.note_texel(global, &at, size, self.deed(origin, call.stores()));
        }
        match run.memory.resource(handles[0]) {
            Some(Resource::TextureMut(texture)) if call.stores() => {
                if !self.helper {
                    texture.store(call, &operands);
                }
            }
            resource => {
                let texture =
                    resource.and_then(|lent| lent.texture()).expect("a job has its textures");
                self.stack.extend(texture.read(call, sampler, &operands));
            }
        }
    }
}

impl Frame<'_> {
    #[inline]
    pub(crate) fn place_of(&self, base: Base, run: &Run<'_, '_>) -> Place {
        match base {
            Base::Local(lane) => Place::own(self.start + lane),
            Base::Reference(number) => self.references[number],
            Base::Global(number) => run.memory.place_of(number),
        }
    }
}

/// Where an argument is, once its place has been checked.
enum Source {
    Stack(std::ops::Range<usize>),
    Place(Place),
}

/// The element that an index means (Rule 11.21).
#[inline]
fn position_within(
    index: i64,
    length: u32,
    origin: Origin,
    run: &Run<'_, '_>,
) -> Result<u32, Box<Pause>> {
    let clamps = run.program.settings.out_of_range == OutOfRange::Clamp && length > 0;
    if clamps || (0..length.into()).contains(&index) {
        Ok(index.clamp(0, i64::from(length) - 1) as u32)
    } else {
        Err(Pause::Fault(Fault::OutOfRange { index, length, origin }).into())
    }
}

#[inline]
fn poll(run: &Run<'_, '_>) -> Result<(), Box<Pause>> {
    match run.cancel.flag().load(Ordering::Relaxed) {
        true => Err(Pause::Failed(RunError::Cancelled).into()),
        false => Ok(()),
    }
}
