//! Calls. Most are inlined; the rest go to units of their own, through private memory.

use std::borrow::Cow;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use typeshade_ir::eval::{Operators, Primitive as P};
use typeshade_ir::*;
use typeshade_passes::{Target, specialised_core_types};
use typeshade_runtime::OutOfRange;

use super::expression::{known, range};
use super::place::{Computed, Place};
use super::{Frame, Lowering};
use crate::graph::Structure;
use crate::mode::Mode;
use crate::ssa::{Memory, Node, SlotId, words_of};

/// The most expressions that inlining may copy, over a whole job.
const COPY_BUDGET: usize = 40_000;
/// The most expressions that are inlined at once, since Cranelift slows down on huge functions.
const INLINE_LIMIT: usize = 4_000;

/// The functions that get units of their own, so that code grows no faster than its source.
pub(super) fn too_large_to_inline(module: &Module, root: &Function) -> FxHashSet<FuncId> {
    let functions = module.reachable([root.id()]);
    let callees = |function: &Function| {
        let (mut callees, mut size) = (Vec::new(), 0);
        function.walk_exprs(&function.body, &mut |_, expr| {
            size += 1;
            if let ExprKind::Call(callee, _) = &expr.kind {
                callees.push(callee.id);
            }
        });
        (callees, size)
    };
    let bodies: Vec<_> = functions.iter().map(|function| callees(function)).collect();
    let mut calls = FxHashMap::<_, usize>::default();
    bodies
        .iter()
        .flat_map(|body| &body.0)
        .for_each(|callee| *calls.entry(*callee).or_default() += 1);
    let budget = (COPY_BUDGET / functions.len()).clamp(60, INLINE_LIMIT);
    let (mut inlined_sizes, mut too_large) = (FxHashMap::default(), FxHashSet::default());
    for (function, (callees, own)) in functions.iter().zip(&bodies) {
        let size =
            own + callees.iter().filter_map(|callee| inlined_sizes.get(callee)).sum::<usize>();
        let Some(calls) = calls.get(&function.id()) else { continue };
        if size > INLINE_LIMIT || (size > 40 && size * (calls - 1) > budget) {
            too_large.insert(function.id());
        } else {
            inlined_sizes.insert(function.id(), size);
        }
    }
    too_large
}

/// How an argument gets to a unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Channel {
    /// As a copy, which is copied back if it is written. No alias can tell the difference.
    Copy,
    /// As an offset into this memory.
    Offset(Memory),
    Handle(SlotId),
}

/// A function with a unit of its own. Nothing recurses, so one set of private words serves all calls.
#[derive(Debug)]
pub(super) struct Outlined {
    function: Arc<Function>,
    channels: Vec<Channel>,
    /// The private word at which each argument starts.
    arguments: Vec<u32>,
    result: u32,
}

impl Lowering<'_> {
    pub(super) fn call(
        &mut self,
        caller: &Function,
        callee: &Signature,
        args: &[ExprId],
    ) -> Computed {
        // The place of a reference is checked after the last operand.
        let mut evaluate = |(param, arg): (&Param, &ExprId)| match param.passing {
            Passing::Value => Ok(match self.expr(caller, *arg) {
                value if callee.is_writing() => self.keep(value, &param.ty, false),
                value => self.hold(value),
            }),
            _ => Err(self.path(caller, *arg)),
        };
        let evaluated: Vec<_> = callee.params.iter().zip(args).map(&mut evaluate).collect();
        let places = evaluated
            .into_iter()
            .map(|arg| arg.unwrap_or_else(|path| self.resolve(caller, path)))
            .collect();
        let function = self.module.function(callee.id);
        let result = self.temporary(&callee.result);
        if self.too_large.contains(&callee.id) {
            self.call_unit(function, places, &result);
        } else {
            let tags = |arg: &ExprId| Known {
                range: range(caller, *arg),
                ..known(caller, *arg).cloned().unwrap_or_default()
            };
            self.inline(function, places, &args.iter().map(tags).collect::<Vec<_>>(), &result);
        }
        self.read(&result, &callee.result)
    }

    /// Lowers a function's body in place, knowing the tags of its arguments.
    pub(super) fn inline(
        &mut self,
        function: &Function,
        arguments: Vec<Place>,
        tags: &[Known],
        result: &Place,
    ) {
        let mut function = Cow::Borrowed(function);
        if self.options.core_type_inference {
            // A large value is read where it lies, and another thread may write it there. Inference
            // must take it for the reference that it is, and remember no read of it.
            for (position, place) in arguments.iter().enumerate() {
                if function.signature.params[position].passing == Passing::Value
                    && self.may_race(place)
                {
                    function.to_mut().signature_mut().params[position].passing = Passing::Read;
                }
            }
            let target = match self.options.out_of_range {
                OutOfRange::Trap => Target::Trapping,
                OutOfRange::Clamp => Target::Lenient,
            };
            function = Cow::Owned(specialised_core_types(&function, target, tags));
        }
        self.block(|this, end| {
            let locals = function.params.iter().copied().zip(arguments).collect();
            let frame = Frame { locals, targets: Vec::new(), exit: Some((end, result.clone())) };
            let caller = std::mem::replace(&mut this.frame, frame);
            this.statements(&function, &function.body);
            this.frame = caller;
        });
    }

    fn call_unit(&mut self, function: &Arc<Function>, places: Vec<Place>, result: &Place) {
        let signature = &function.signature;
        let channel = |(param, place): (&Param, &Place)| match place {
            Place::Handle(slot) => Channel::Handle(*slot),
            Place::Memory(memory, ..)
                if param.passing != Passing::Value || !super::place::is_small(&param.ty) =>
            {
                Channel::Offset(*memory)
            }
            _ => Channel::Copy,
        };
        let channels: Vec<_> = signature.params.iter().zip(&places).map(channel).collect();
        let same =
            |unit: &Arc<Outlined>| unit.function.id() == function.id() && unit.channels == channels;
        let number =
            self.outlined.iter().position(same).unwrap_or_else(|| self.outline(function, channels));
        let unit = self.outlined[number].clone();
        let params =
            || signature.params.iter().zip(&places).zip(unit.channels.iter().zip(&unit.arguments));
        for ((param, place), (channel, word)) in params() {
            let argument = self.at_word(Memory::Private, *word);
            match (channel, place) {
                (Channel::Copy, _) => self.fill(&argument, &param.ty, Some(place)),
                (_, Place::Memory(_, offset, start)) => {
                    let offset = self.graph.with_number(P::Add, *offset, (*start).into());
                    self.store(&argument, &Type::U32, &[offset]);
                }
                _ => {}
            }
        }
        let waits = signature.effects.flags.contains(Effect::BARRIER)
            && matches!(self.mode, Mode::Workgroups(_));
        self.graph.push(Node::Call(number + 1, waits));
        self.graph.forget_memory();
        for ((param, place), (channel, word)) in params() {
            if (*channel, param.passing) == (Channel::Copy, Passing::Write) {
                let argument = self.at_word(Memory::Private, *word);
                self.fill(place, &param.ty, Some(&argument));
            }
        }
        let returned = self.at_word(Memory::Private, unit.result);
        self.fill(result, &signature.result, Some(&returned));
    }

    fn outline(&mut self, function: &Arc<Function>, channels: Vec<Channel>) -> usize {
        let signature = &function.signature;
        let words = |(param, channel): (&Param, &Channel)| {
            if *channel == Channel::Copy { words_of(&param.ty) } else { 1 }
        };
        let arguments = signature
            .params
            .iter()
            .zip(&channels)
            .map(|param| self.reserve(words(param)))
            .collect();
        let result = self.reserve(words_of(&signature.result));
        self.outlined.push(Arc::new(Outlined {
            function: function.clone(),
            channels,
            arguments,
            result,
        }));
        self.outlined.len() - 1
    }

    pub(super) fn outlined_body(&mut self, unit: &Outlined) {
        let place = |(channel, word): (&Channel, &u32)| {
            let argument = self.at_word(Memory::Private, *word);
            match channel {
                Channel::Copy => argument,
                Channel::Offset(memory) => {
                    Place::Memory(*memory, self.load(&argument, &Type::U32)[0], 0)
                }
                Channel::Handle(slot) => Place::Handle(*slot),
            }
        };
        let arguments = unit.channels.iter().zip(&unit.arguments).map(place).collect();
        let result = self.at_word(Memory::Private, unit.result);
        self.inline(&unit.function, arguments, &[], &result);
    }
}
