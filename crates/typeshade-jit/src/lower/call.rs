//! Calls. Most are inlined; the rest go to units of their own, through private memory.

use std::borrow::Cow;
use std::sync::Arc;

use typeshade_ir::eval::{Operators, Primitive};
use typeshade_ir::*;
use typeshade_passes::{Target, specialised_core_types};
use typeshade_runtime::OutOfRange;

use super::place::{Computed, Path};
use super::state::{Channel, Frame, Lowering, Outlined, Place};
use super::tags::{known, range};
use crate::graph::Structure;
use crate::mode::Mode;
use crate::ssa::{Memory, Node, words_of};

/// An argument, before the places among them are checked.
enum Argument {
    Value(Place),
    Reference(Path),
}

impl Lowering<'_> {
    pub(super) fn call(
        &mut self,
        caller: &Function,
        callee: &Signature,
        args: &[ExprId],
        origin: Origin,
    ) -> Computed {
        // The place of a reference is checked after the last operand.
        let mut evaluate = |(param, arg): (&Param, &ExprId)| match param.passing {
            Passing::Value => Argument::Value(match self.expr(caller, *arg) {
                value if callee.is_writing() => self.keep(value, &param.ty, false),
                value => self.hold(value),
            }),
            _ => Argument::Reference(self.path(caller, *arg)),
        };
        let evaluated: Vec<_> = callee.params.iter().zip(args).map(&mut evaluate).collect();
        let places = evaluated
            .into_iter()
            .map(|arg| match arg {
                Argument::Value(place) => place,
                Argument::Reference(path) => self.resolve(caller, path),
            })
            .collect();
        let function = self.module.function(callee.id);
        let result = self.temporary(&callee.result);
        if self.cuts.outlined.contains(&callee.id) {
            self.call_unit(&function.signature, places, &result);
        } else {
            let tags = |arg: &ExprId| Known {
                range: range(caller, *arg),
                ..known(caller, *arg).cloned().unwrap_or_default()
            };
            self.calls.push(origin);
            self.inline(function, places, &args.iter().map(tags).collect::<Vec<_>>(), &result);
            self.calls.pop();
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
        self.graph.unit.inlined.push(function.id());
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

    fn call_unit(&mut self, signature: &Arc<Signature>, places: Vec<Place>, result: &Place) {
        let stays =
            |param: &Param| param.passing != Passing::Value || !super::place::is_small(&param.ty);
        let channel = |(param, place): (&Param, &Place)| match place {
            Place::Handle(slot) => Channel::Handle(*slot),
            Place::Memory(memory, ..) if stays(param) => Channel::Offset(*memory),
            Place::Bytes { memory, .. } if stays(param) => Channel::ByteOffset(*memory),
            _ => Channel::Copy,
        };
        let channels: Vec<_> = signature.params.iter().zip(&places).map(channel).collect();
        let same = |unit: &Arc<Outlined>| {
            unit.signature.id == signature.id
                && unit.signature == *signature
                && unit.channels == channels
        };
        let number = self
            .homes
            .outlined
            .iter()
            .position(same)
            .unwrap_or_else(|| self.outline(signature, channels));
        let unit = self.homes.outlined[number].clone();
        let params =
            || signature.params.iter().zip(&places).zip(unit.channels.iter().zip(&unit.arguments));
        for ((param, place), (channel, word)) in params() {
            let argument = self.at_word(Memory::Private, *word);
            match (channel, place) {
                (Channel::Copy, _) => self.fill(&argument, &param.ty, Some(place)),
                (_, Place::Memory(_, offset, start)) => {
                    let offset = self.graph.with_number(Primitive::Add, *offset, (*start).into());
                    self.store(&argument, &Type::U32, &[offset]);
                }
                (_, Place::Bytes { .. }) => {
                    let (_, offset) = self.byte_offset(place);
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

    fn outline(&mut self, signature: &Arc<Signature>, channels: Vec<Channel>) -> usize {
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
        self.homes.outlined.push(Arc::new(Outlined {
            signature: signature.clone(),
            channels,
            arguments,
            result,
        }));
        self.homes.outlined.len() - 1
    }

    pub(super) fn outlined_body(&mut self, unit: &Outlined) {
        let place = |(channel, word): (&Channel, &u32)| {
            let argument = self.at_word(Memory::Private, *word);
            match channel {
                Channel::Copy => argument,
                Channel::Offset(memory) => {
                    Place::Memory(*memory, self.load(&argument, &Type::U32)[0], 0)
                }
                Channel::ByteOffset(memory) => {
                    let offset = self.load(&argument, &Type::U32)[0];
                    Place::Bytes { memory: *memory, offset, unit: 1, byte: 0 }
                }
                Channel::Handle(slot) => Place::Handle(*slot),
            }
        };
        let arguments = unit.channels.iter().zip(&unit.arguments).map(place).collect();
        let result = self.at_word(Memory::Private, unit.result);
        self.inline(self.module.function(unit.signature.id), arguments, &[], &result);
    }
}
